//! The space that a brush cuts out of polygons that face one way.
//!
//! Where two faces all but coincide, rounding must not let each cut away the other. So the one that has precedence is
//! moved out by a hair and the other in, and both cut without tolerance: what one loses, the other keeps.

use glam::DVec3;

use super::brush::{Brush, BrushFace};
use crate::polygon::{ON_PLANE, Plane, Polygon, Side};

/// The cosine from which a plane cuts without tolerance. At such a slant a hair's depth is a wide strip.
const SLANTING: f64 = 0.99;
/// The cosine from which two faces may be meant to coincide.
const PARALLEL: f64 = 1.0 - 1e-5;
/// Multiplying a plane by this all but removes the tolerance of its cuts.
const SHARPNESS: f64 = 1e4;

/// The space behind all of some planes.
pub struct Volume(Vec<Plane>);

impl Volume {
    /// A brush, for polygons that face along `normal`. It takes those that are pressed against it, and those flush
    /// with a face that `covers` them.
    pub fn of(brush: &Brush, normal: DVec3, covers: impl Fn(&BrushFace) -> bool) -> Self {
        let limit = |face: &BrushFace| match face.plane.normal.dot(normal) {
            PARALLEL.. if !covers(face) => sharp(&face.plane, -ON_PLANE),
            cosine if cosine.abs() >= PARALLEL => sharp(&face.plane, ON_PLANE),
            cosine if cosine.abs() >= SLANTING => sharp(&face.plane, 0.0),
            _ => face.plane,
        };
        Self(brush.faces.iter().map(limit).collect())
    }

    /// Only what is flush with a face of `brush` that `covers` it; `None` if there is no such face.
    pub fn skin(brush: &Brush, normal: DVec3, covers: impl Fn(&BrushFace) -> bool) -> Option<Self> {
        let face = brush.faces.iter().find(|face| face.plane.normal.dot(normal) >= PARALLEL && covers(face))?;
        let mut volume = Self::of(brush, normal, covers);
        volume.0.push(sharp(&face.plane.flipped(), ON_PLANE));
        Some(volume)
    }

    /// The part of `polygon` inside; `None` if at most their edges meet.
    pub fn overlap(&self, polygon: &Polygon) -> Option<Polygon> {
        let reaches_in =
            |polygon: &Polygon| self.0.iter().all(|plane| matches!(polygon.side(plane), Side::Back | Side::Both));
        reaches_in(polygon).then(|| self.0.iter().try_fold(polygon.clone(), Polygon::behind))?.filter(reaches_in)
    }

    /// The parts of `polygon` around its `overlap`.
    pub fn outside(&self, polygon: Polygon, overlap: &Polygon) -> Vec<Polygon> {
        let is_on = |plane: &Plane, corner: DVec3| plane.distance(corner) > -4.0 * ON_PLANE;
        let length_along = |plane: &Plane| {
            let edges = overlap.edges().filter(|&(from, to)| is_on(plane, from) && is_on(plane, to));
            (edges.map(|(from, to)| from.distance(to)).sum::<f64>() * 1024.0).round() as u64
        };
        // Only the planes that bound the overlap need to cut. Its longest edges go first, to leave large parts.
        let mut cuts: Vec<_> =
            self.0.iter().filter(|plane| overlap.0.iter().any(|&corner| is_on(plane, corner))).collect();
        cuts.sort_by_cached_key(|plane| std::cmp::Reverse(length_along(plane)));
        let (mut parts, mut rest) = (Vec::new(), polygon);
        for plane in cuts {
            let [front, back] = rest.split(plane);
            parts.extend(front);
            let Some(back) = back else { break };
            rest = back;
        }
        parts
    }
}

/// `plane`, moved forward `by` so much, and without tolerance.
fn sharp(plane: &Plane, by: f64) -> Plane {
    Plane { normal: plane.normal * SHARPNESS, offset: (plane.offset + by) * SHARPNESS }
}
