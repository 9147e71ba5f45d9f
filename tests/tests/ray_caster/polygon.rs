//! The one shape that rays meet.

use glam::{DVec2, DVec3};
use postern::format::{HOLE, Texel, Texture};
use postern::{Baked, Point, Subject};
use postern_core::cell::DEAD_ZONE;

pub fn metres(point: Point) -> DVec3 {
    DVec3::from_array(point.0.map(f64::from)) / f64::from(Point::METRE)
}

/// A convex polygon, which shows from the side where its corners run anticlockwise.
#[derive(Clone)]
pub struct Polygon<'a> {
    pub corners: Vec<DVec3>,
    pub normal: DVec3,
    pub subject: Subject,
    /// The only layer that it belongs to; `None` for what may move between them.
    pub layer: Option<u8>,
    /// For an opening, the layer behind it.
    pub leads_to: Option<u8>,
    pub holes: Option<Holes<'a>>,
}

impl Polygon<'_> {
    pub fn new(corners: Vec<DVec3>, subject: Subject, layer: Option<u8>) -> Self {
        let fan = corners.windows(2).map(|pair| (pair[0] - corners[0]).cross(pair[1] - corners[0]));
        let normal = fan.sum::<DVec3>().normalize_or_zero();
        Self { corners, normal, subject, layer, leads_to: None, holes: None }
    }

    pub fn is_mesh(&self) -> bool {
        matches!(self.subject, Subject::Prop(_) | Subject::Object(_))
    }

    /// How far `point` is in front of its plane.
    pub fn distance(&self, point: DVec3) -> f64 {
        self.normal.dot(point - self.corners[0])
    }

    pub fn edges(&self) -> impl Iterator<Item = (DVec3, DVec3)> {
        self.corners.iter().copied().zip(self.corners.iter().copied().cycle().skip(1))
    }

    /// Whether `point` is straight in front of it or behind it.
    pub fn spans(&self, point: DVec3) -> bool {
        self.edges().all(|(from, to)| (to - from).cross(point - from).dot(self.normal) >= 0.0)
    }

    /// Whether `point` lies on it, to within the dead zone.
    pub fn touches(&self, point: DVec3) -> bool {
        self.distance(point).abs() <= f64::from(DEAD_ZONE + 1) / f64::from(Point::METRE) && self.spans(point)
    }

    /// Whether an edge of either passes through the other.
    pub fn cuts(&self, other: &Self) -> bool {
        let pierces = |polygon: &Self, (from, to): (DVec3, DVec3)| {
            let (near, far) = (polygon.distance(from), polygon.distance(to));
            near * far < 0.0 && polygon.spans(from.lerp(to, near / (near - far)))
        };
        self.edges().any(|edge| pierces(other, edge)) || other.edges().any(|edge| pierces(self, edge))
    }
}

/// A cut-out texture, and how it lies on a polygon.
#[derive(Clone)]
pub struct Holes<'a> {
    texels: &'a [Texel],
    size: DVec2,
    /// A point of the polygon, and its place in texels.
    anchor: (DVec3, DVec2),
    /// Texels for each metre, across and down.
    gradients: [DVec3; 2],
}

impl<'a> Holes<'a> {
    /// `None` if the texture has no holes.
    pub fn new(file: Baked<'a>, texture: &Texture, anchor: (DVec3, DVec2), gradients: [DVec3; 2]) -> Option<Self> {
        let texels = &file.section::<Texel>()[texture.mips[0].first as usize..];
        (texture.flags & Texture::CUT_OUT != 0).then_some(Self { texels, size: Self::size(texture), anchor, gradients })
    }

    pub fn size(texture: &Texture) -> DVec2 {
        DVec2::new(f64::from(1 << texture.width_bits), f64::from(1 << texture.height_bits))
    }

    pub fn place(&self, point: DVec3) -> DVec2 {
        self.anchor.1 + DVec2::from_array(self.gradients.map(|gradient| gradient.dot(point - self.anchor.0)))
    }

    pub fn is_hole(&self, place: DVec2) -> bool {
        let texel = place.floor().rem_euclid(self.size);
        self.texels[(texel.y * self.size.x + texel.x) as usize].0 == HOLE
    }

    /// Whether the rim of a hole passes within `reach` texels of `place`.
    pub fn has_rim_near(&self, place: DVec2, reach: DVec2) -> bool {
        let reach = reach.min(self.size);
        let (low, high) = ((place - reach).floor().as_i64vec2(), (place + reach).floor().as_i64vec2());
        let mut texels = (low.y..=high.y).flat_map(|y| (low.x..=high.x).map(move |x| DVec2::new(x as f64, y as f64)));
        texels.any(|texel| self.is_hole(texel) != self.is_hole(place))
    }
}
