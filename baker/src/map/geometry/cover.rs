//! Lets a face run on under the brushes that stand on it, so that a floor with pillars is one face and not a dozen.

use glam::DVec3;

use super::csg::Brushes;
use super::merge::regroup;
use super::volume::Volume;
use crate::planar::{hull, merge};
use crate::polygon::{Plane, Polygon};
use crate::scene::{Face, Look};

/// How many times its visible area a face may have. What is buried still takes light samples.
const MAX_GROWTH: f64 = 2.0;
/// How many lines are tried for cutting a surface in two.
const CANDIDATES: usize = 12;
const MAX_DEPTH: usize = 24;

/// Replaces the faces of each surface with fewer, which reach no farther than into the `hiding` brushes.
pub fn cover_surfaces(faces: Vec<Face>, hiding: &Brushes) -> Vec<Face> {
    regroup(faces, |parts, Face { plane, look, .. }| {
        // What is see-through is drawn with a depth test, which is too coarse to hide it under a thin brush.
        let is_opaque = match look {
            Look::Textured(paint) => paint.casts_shadow,
            other => *other == Look::Sky,
        };
        let parts = merge(parts, plane.normal);
        if is_opaque { cover(parts, plane.normal, hiding, 0) } else { parts }
    })
}

fn area(polygons: &[Polygon]) -> f64 {
    polygons.iter().map(Polygon::area).sum()
}

fn cover(parts: Vec<Polygon>, normal: DVec3, hiding: &Brushes, depth: usize) -> Vec<Polygon> {
    if parts.len() < 2 || depth == MAX_DEPTH {
        return parts;
    }
    let (whole, visible) = (hull(&parts, normal), area(&parts));
    if whole.0.len() >= 3 && whole.area() <= MAX_GROWTH * visible {
        let bare = hiding.carve(&whole, normal, |index| Some(Volume::of(hiding.all[index], normal, |_| false)));
        if (area(&bare) - visible).abs() < 1e-6 {
            return vec![whole];
        }
    }
    let Some(halves) = halve(&parts, normal) else { return parts };
    let covered = halves.into_iter().flat_map(|half| cover(half, normal, hiding, depth + 1)).collect();
    Some(merge(covered, normal)).filter(|covered| covered.len() < parts.len()).unwrap_or(parts)
}

/// Cuts along the edge that leaves the least area in the hulls of the two halves.
fn halve(parts: &[Polygon], normal: DVec3) -> Option<[Vec<Polygon>; 2]> {
    let mut edges: Vec<_> = parts.iter().flat_map(Polygon::edges).collect();
    edges.sort_by(|a, b| b.0.distance_squared(b.1).total_cmp(&a.0.distance_squared(a.1)));
    let cut = |(from, to): (DVec3, DVec3)| {
        let line = Plane::through((to - from).cross(normal).try_normalize()?, from);
        let mut halves = [Vec::new(), Vec::new()];
        for part in parts {
            halves.iter_mut().zip(part.clone().split(&line)).for_each(|(half, piece)| half.extend(piece));
        }
        let pieces = (halves[0].len() + halves[1].len()) as f64;
        let hulls = || area(&halves.each_ref().map(|half| hull(half, normal)));
        (!halves.iter().any(Vec::is_empty)).then(|| hulls() * pieces.sqrt()).map(|cost| (cost, halves))
    };
    let best =
        edges.into_iter().take(8 * CANDIDATES).filter_map(cut).take(CANDIDATES).min_by(|a, b| a.0.total_cmp(&b.0));
    best.map(|(_, halves)| halves)
}
