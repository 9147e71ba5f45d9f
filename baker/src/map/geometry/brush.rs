//! A convex volume of a map, in metres.

use glam::DVec3;

use crate::polygon::{Aabb, ON_PLANE, Plane, Polygon, Side};
use crate::scene::{Look, Solid};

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

/// How a polygon meets a brush.
pub struct Overlap {
    pub polygon: Polygon,
    /// The face that it lies on; `None` if it is inside.
    pub on: Option<usize>,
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

    pub fn contains(&self, point: DVec3) -> bool {
        self.faces.iter().all(|face| face.plane.distance(point) <= ON_PLANE)
    }

    pub fn solid(&self, bodies_only: bool) -> Solid {
        Solid { sides: self.faces.iter().map(|face| (face.plane, face.polygon.clone())).collect(), bodies_only }
    }

    pub fn largest_face(&self) -> &BrushFace {
        let larger = |a: &&BrushFace, b: &&BrushFace| a.polygon.area().total_cmp(&b.polygon.area());
        self.faces.iter().max_by(larger).expect("a brush has faces")
    }

    /// The part of `polygon` in the brush or on it; `None` if at most their edges meet.
    pub fn overlap(&self, polygon: &Polygon, normal: DVec3) -> Option<Overlap> {
        if self.faces.iter().any(|face| polygon.side(&face.plane) == Side::Front) {
            return None;
        }
        // Faces that are nearly parallel come last: whether the polygon lies on one is judged where they overlap, so
        // that two faces agree about each other however their sizes differ.
        let is_parallel = |face: &BrushFace| face.plane.normal.dot(normal).abs() > 0.99;
        let across = self.faces.iter().filter(|face| !is_parallel(face));
        let mut inside = polygon.clone();
        for face in across.chain(self.faces.iter().filter(|face| is_parallel(face))) {
            inside = inside.behind(&face.plane)?;
        }
        let lies_on = |face: &BrushFace| inside.side(&face.plane) == Side::On;
        if self.faces.iter().any(|face| !is_parallel(face) && lies_on(face)) {
            return None;
        }
        Some(Overlap { on: self.faces.iter().position(lies_on), polygon: inside })
    }
}
