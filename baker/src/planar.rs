//! Joins and surrounds convex polygons that lie in one plane.

use glam::{DVec3, I64Vec3};
use rustc_hash::FxHashMap;

use crate::polygon::{ON_PLANE, Plane, Polygon};

/// A corner this near to the line between its neighbours is not a corner.
const STRAIGHT: f64 = ON_PLANE / 4.0;

/// Joins polygons that share a whole edge, wherever the result is convex.
pub fn merge(polygons: Vec<Polygon>, normal: DVec3) -> Vec<Polygon> {
    if polygons.len() < 2 {
        return polygons;
    }
    let mut merged: Vec<Option<Polygon>> = Vec::new();
    let mut owners: FxHashMap<[I64Vec3; 2], (usize, usize)> = FxHashMap::default();
    for mut polygon in polygons {
        loop {
            let across = |(edge, (from, to)): (usize, (DVec3, DVec3))| {
                let &(other, other_edge) = owners.get(&[spot(to), spot(from)])?;
                Some((from.distance(to), other, joined(&polygon, edge, merged[other].as_ref()?, other_edge, normal)?))
            };
            let best = polygon.edges().enumerate().filter_map(across).max_by(|a, b| a.0.total_cmp(&b.0));
            let Some((_, other, union)) = best else { break };
            merged[other] = None;
            polygon = union;
        }
        for (edge, (from, to)) in polygon.edges().enumerate() {
            owners.insert([spot(from), spot(to)], (merged.len(), edge));
        }
        merged.push(Some(polygon));
    }
    merged.into_iter().flatten().collect()
}

/// Equal for corners that differ by rounding. The odd offset keeps round coordinates away from the steps.
fn spot(corner: DVec3) -> I64Vec3 {
    (corner / ON_PLANE + 0.37).floor().as_i64vec3()
}

/// The union of two polygons across the edge that they share, if it is convex.
fn joined(first: &Polygon, first_edge: usize, second: &Polygon, second_edge: usize, normal: DVec3) -> Option<Polygon> {
    let after = |polygon: &Polygon, edge: usize| {
        polygon.0.iter().copied().cycle().skip(edge + 1).take(polygon.0.len() - 1).collect::<Vec<_>>()
    };
    let mut corners = [after(first, first_edge), after(second, second_edge)].concat();
    for joint in [first.0.len() - 1, 0] {
        let count = corners.len();
        let [before, corner, next] = [count - 1, 0, 1].map(|step| corners[(joint + step) % count]);
        let bulge = (corner - before).cross(next - before).dot(normal) / before.distance(next);
        let goes_on = (corner - before).dot(next - corner) > 0.0;
        match bulge {
            STRAIGHT.. => {}
            _ if bulge > -STRAIGHT && goes_on && count > 3 => _ = corners.remove(joint),
            _ => return None,
        }
    }
    Some(Polygon(corners))
}

/// The least convex polygon around `polygons`.
pub fn hull<'a>(polygons: impl IntoIterator<Item = &'a Polygon>, normal: DVec3) -> Polygon {
    let mut points: Vec<_> = polygons.into_iter().flat_map(|polygon| polygon.0.iter().copied()).collect();
    // No edge is likely to be at right angles to this, so rounding does not decide the order along one.
    let (across, up) = normal.any_orthonormal_pair();
    let sweep = across + up * std::f64::consts::FRAC_1_PI;
    points.sort_by(|a, b| a.dot(sweep).total_cmp(&b.dot(sweep)));
    let mut corners: Vec<DVec3> = Vec::new();
    for _ in 0..2 {
        let start = corners.len();
        for &point in &points {
            while let [.., before, corner] = corners[start..]
                && (corner - before).cross(point - before).dot(normal) <= 1e-9 * before.distance(point)
            {
                corners.pop();
            }
            corners.push(point);
        }
        corners.pop();
        points.reverse();
    }
    Polygon(corners)
}

/// The rectangle in `plane` around `parts` that has level edges, `margin` away from them.
pub fn rectangle_around(parts: &[Polygon], plane: &Plane, margin: f64) -> Polygon {
    let across = DVec3::Z.cross(plane.normal).try_normalize().unwrap_or(DVec3::X);
    let up = plane.normal.cross(across);
    let reach = |direction: DVec3| {
        let corners = parts.iter().flat_map(|part| &part.0);
        direction * (margin + corners.map(|corner| corner.dot(direction)).fold(f64::NEG_INFINITY, f64::max))
    };
    let corners = [(-across, -up), (across, -up), (across, up), (-across, up)];
    Polygon(corners.map(|(side, end)| plane.normal * plane.offset + reach(side) + reach(end)).to_vec())
}
