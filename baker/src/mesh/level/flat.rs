//! Joining and cutting convex polygons that lie in one plane and face one way.

use glam::DVec3;
use rustc_hash::FxHashMap;

use crate::mesh::document::welded;
use crate::polygon::{Aabb, ON_PLANE, Plane, Polygon, Side};

/// Joins polygons that share an edge, wherever the result is convex.
pub fn merged(polygons: impl IntoIterator<Item = Polygon>, normal: DVec3) -> Vec<Polygon> {
    let mut kept: Vec<Option<Polygon>> = Vec::new();
    let mut owners: FxHashMap<_, (usize, usize)> = FxHashMap::default();
    for mut polygon in polygons {
        loop {
            let join = |(edge, (from, to))| {
                let &(other, its_edge) = owners.get(&(welded(to), welded(from)))?;
                Some((other, joined(&polygon, edge, kept[other].as_ref()?, its_edge, normal)?))
            };
            let Some((other, larger)) = polygon.edges().enumerate().find_map(join) else { break };
            (kept[other], polygon) = (None, larger);
        }
        for (edge, (from, to)) in polygon.edges().enumerate() {
            owners.insert((welded(from), welded(to)), (kept.len(), edge));
        }
        kept.push(Some(polygon));
    }
    kept.into_iter().flatten().collect()
}

fn joined(a: &Polygon, a_edge: usize, b: &Polygon, b_edge: usize, normal: DVec3) -> Option<Polygon> {
    let after = |polygon: &Polygon, edge: usize| -> Vec<DVec3> {
        polygon.0.iter().copied().cycle().skip(edge + 1).take(polygon.0.len() - 1).collect()
    };
    let mut points = [after(a, a_edge), after(b, b_edge)].concat();
    for seam in [a.0.len() - 1, 0] {
        let [before, next] = [points.len() - 1, 1].map(|step| points[(seam + step) % points.len()]);
        let bulge = bulge(before, points[seam], next, normal);
        if bulge < -STRAIGHT {
            return None;
        } else if bulge < STRAIGHT {
            points.remove(seam);
        }
    }
    (points.len() >= 3).then_some(Polygon(points))
}

/// A corner that sticks out less than this is no corner.
const STRAIGHT: f64 = ON_PLANE / 4.0;

/// How far `corner` sticks out of the line from `before` to `next`.
fn bulge(before: DVec3, corner: DVec3, next: DVec3, normal: DVec3) -> f64 {
    (next - before).cross(normal).normalize_or_zero().dot(corner - before)
}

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
    let mut points: Vec<_> = points.into_iter().map(|point| point - plane.normal * plane.distance(point)).collect();
    // No edge that a person would draw is square to this direction.
    let (across, up) = plane.normal.any_orthonormal_pair();
    let along = across + up * 0.381_966;
    points.sort_by(|a, b| a.dot(along).total_cmp(&b.dot(along)));
    let half = |points: &mut dyn Iterator<Item = &DVec3>| {
        let mut chain: Vec<DVec3> = Vec::new();
        for &point in points {
            while let [.., before, corner] = chain[..]
                && bulge(before, corner, point, plane.normal) < STRAIGHT
            {
                chain.pop();
            }
            chain.push(point);
        }
        chain.pop();
        chain
    };
    Polygon([half(&mut points.iter()), half(&mut points.iter().rev())].concat())
}

pub fn bounds(polygon: &Polygon) -> Aabb {
    Aabb::around(polygon.0.iter().copied()).grown(ON_PLANE)
}
