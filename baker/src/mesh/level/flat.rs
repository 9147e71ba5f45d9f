//! Cutting and measuring convex polygons that lie in one plane.

use glam::DVec3;

use crate::planar;
use crate::polygon::{Aabb, ON_PLANE, Plane, Polygon, Side};

/// Takes `cutter`, which may face either way, out of each of `pieces`. Returns what it took.
pub fn subtract(pieces: &mut Vec<Polygon>, cutter: &Polygon) -> Vec<Polygon> {
    let fence = edge_planes(cutter);
    let (mut left, mut taken) = (Vec::new(), Vec::new());
    for piece in pieces.drain(..) {
        let inside = match fence.iter().any(|plane| matches!(piece.side(plane), Side::Front | Side::On)) {
            true => None,
            false => fence.iter().try_fold(piece.clone(), Polygon::behind),
        };
        if inside.as_ref().is_none_or(|inside| width(inside) < ON_PLANE) {
            left.push(piece);
            continue;
        }
        fence.iter().try_fold(piece, |rest, plane| {
            let [outside, rest] = rest.split(plane);
            left.extend(outside);
            rest
        });
        taken.extend(inside);
    }
    *pieces = left;
    taken
}

fn edge_planes(polygon: &Polygon) -> Vec<Plane> {
    let normal = polygon.area_vector();
    let plane = |(from, to): (DVec3, DVec3)| Some(Plane::through((to - from).cross(normal).try_normalize()?, from));
    polygon.edges().filter(|(from, to)| from.distance(*to) > ON_PLANE).filter_map(plane).collect()
}

/// How wide a polygon is, if it is long and thin.
pub fn width(polygon: &Polygon) -> f64 {
    2.0 * polygon.area() / polygon.edges().map(|(from, to)| from.distance(to)).sum::<f64>()
}

/// The smallest convex polygon on `plane` that holds the shadows of `points` on it.
pub fn hull(points: impl IntoIterator<Item = DVec3>, plane: &Plane) -> Polygon {
    let shadows = points.into_iter().map(|point| point - plane.normal * plane.distance(point));
    planar::hull([&Polygon(shadows.collect())], plane.normal)
}

pub fn bounds(polygon: &Polygon) -> Aabb {
    Aabb::around(polygon.0.iter().copied()).grown(ON_PLANE)
}
