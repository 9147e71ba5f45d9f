//! A convex volume of a map, in metres.

use glam::DVec3;

use crate::polygon::{Aabb, ON_PLANE, Plane, Polygon, Side};
use crate::scene::{Look, Solid};

/// Space this near to a brush counts as solid, so that a seam between two brushes is no leak.
pub const HAIR: f64 = 3.0 * ON_PLANE;

#[derive(Clone)]
pub struct Brush {
    pub faces: Vec<BrushFace>,
    pub bounds: Aabb,
    pub filling: Filling,
    /// Whether its faces are seen from within as well.
    pub two_sided: bool,
    /// Its entity, and its line in that entity's map.
    pub source: (usize, usize),
}

#[derive(Clone)]
pub struct BrushFace {
    pub plane: Plane,
    pub polygon: Polygon,
    /// `None` if it is not drawn.
    pub look: Option<Look>,
    /// Whether it is drawn, and hides what lies behind.
    pub opaque: bool,
}

/// What a brush does to the faces of others. Of two faces in one place, that of the later kind is kept.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Filling {
    /// Water and its like. There are no faces between two of them.
    Liquid,
    /// See-through all over, with this material. There are no faces between two of the same.
    Clear(usize),
    /// Opaque, but the eye may enter. There are no faces between two of them.
    Illusion,
    /// Removes nothing.
    Hollow,
    /// Hides all that is in it.
    Detail,
    /// Hides all that is in it, and seals the level.
    Structure,
}

/// The face that each plane has in the volume behind them all, or why there is no such volume.
pub fn shape(planes: &[Plane]) -> Result<Vec<Option<Polygon>>, &'static str> {
    let face = |(index, plane): (usize, &Plane)| {
        let mut others = planes.iter().enumerate().filter(|&(other, _)| other != index);
        let polygon = others.try_fold(Polygon::covering(plane), |polygon, (_, other)| polygon.behind(other))?;
        let repeats = |earlier: &Plane| earlier.normal.dot(plane.normal) > 0.0 && polygon.side(earlier) == Side::On;
        (!planes[..index].iter().any(repeats)).then_some(polygon)
    };
    let faces: Vec<_> = planes.iter().enumerate().map(face).collect();
    let is_flat = |plane: &Plane| faces.iter().flatten().all(|face| face.side(plane) == Side::On);
    if planes.iter().any(is_flat) || planes.is_empty() {
        return Err("it has no volume");
    }
    // The faces of a closed volume cancel out.
    let area: f64 = faces.iter().flatten().map(Polygon::area).sum();
    let excess = faces.iter().flatten().map(Polygon::area_vector).sum::<DVec3>().length();
    let reach = faces.iter().flatten().flat_map(|face| &face.0).map(|corner| corner.length()).fold(0.0, f64::max);
    if excess > 0.05 * area || reach > 4000.0 {
        return Err("its faces do not enclose it");
    }
    Ok(faces)
}

impl Brush {
    pub fn hides(&self) -> bool {
        self.filling >= Filling::Detail
    }

    /// Whether `point` is inside, or within [`HAIR`] of it.
    pub fn contains(&self, point: DVec3) -> bool {
        self.faces.iter().all(|face| face.plane.distance(point) <= HAIR)
    }

    pub fn solid(&self, bodies_only: bool) -> Solid {
        Solid { sides: self.faces.iter().map(|face| (face.plane, face.polygon.clone())).collect(), bodies_only }
    }

    pub fn largest_face(&self) -> &BrushFace {
        let larger = |a: &&BrushFace, b: &&BrushFace| a.polygon.area().total_cmp(&b.polygon.area());
        self.faces.iter().max_by(larger).expect("a brush has faces")
    }
}
