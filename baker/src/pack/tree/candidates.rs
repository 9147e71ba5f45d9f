//! The planes worth trying for a set of pieces.

use glam::DVec3;
use rustc_hash::FxHashSet;

use crate::pack::piece::{OVERHANG, Origin, Piece, edge_planes};
use crate::polygon::Plane;

/// Each axis is divided into this many stretches with equally many pieces, and offers one plane from each.
const STRETCHES: usize = 6;
/// How many of the pieces' own planes are tried.
const FACE_PLANES: usize = 16;
/// How many upright planes through the edges of slopes are tried.
const EDGE_PLANES: usize = 8;

pub fn candidates(pieces: &[Piece]) -> Vec<Plane> {
    let mut planes = Planes::default();
    for axis in 0..3 {
        planes.add(axis_planes(pieces, axis), STRETCHES);
    }
    let mut by_area: Vec<_> = pieces.iter().map(|piece| (piece.polygon.area(), piece)).collect();
    by_area.sort_by(|a, b| b.0.total_cmp(&a.0));
    planes.add(by_area.iter().map(|(_, piece)| piece.plane), FACE_PLANES);
    // Upright planes order a landscape without cutting it.
    let is_slope = |piece: &Piece| piece.origin != Origin::Brushwork || (0.3..0.999).contains(&piece.plane.normal.z);
    let slopes = by_area.iter().filter(|(_, piece)| is_slope(piece));
    planes.add(slopes.flat_map(|(_, piece)| edge_planes(&piece.polygon, DVec3::Z)), EDGE_PLANES);
    planes.list
}

/// A piece that can hide another, or else any. Splitting by its plane helps when nothing else does.
pub fn last_resort(pieces: &[Piece]) -> usize {
    pieces.iter().position(|piece| pieces.iter().any(|other| piece.can_hide(other))).unwrap_or_default()
}

#[derive(Default)]
struct Planes {
    list: Vec<Plane>,
    seen: FxHashSet<[i64; 4]>,
}

impl Planes {
    /// Adds the first `most` of `planes` that are new.
    fn add(&mut self, planes: impl IntoIterator<Item = Plane>, most: usize) {
        let key = |plane: &Plane| plane.normal.extend(plane.offset).to_array().map(|part| (part * 1e4).round() as i64);
        let is_new = |plane: &Plane| self.seen.insert(key(plane).max(key(&plane.flipped())));
        self.list.extend(planes.into_iter().filter(is_new).take(most));
    }
}

/// For each stretch of an axis, the plane at the end of a piece that crosses the fewest pieces.
fn axis_planes(pieces: &[Piece], axis: usize) -> Vec<Plane> {
    let sorted = |end: fn(&Piece) -> DVec3| {
        let mut ends: Vec<_> = pieces.iter().map(|piece| end(piece)[axis]).collect();
        ends.sort_unstable_by(f64::total_cmp);
        ends
    };
    let (starts, ends) = (sorted(|piece| piece.bounds.min), sorted(|piece| piece.bounds.max));
    let mut offsets = [starts.as_slice(), &ends].concat();
    offsets.sort_by(f64::total_cmp);
    offsets.dedup();
    let mut best = [None; STRETCHES];
    let inside = starts[0] + OVERHANG..ends[ends.len() - 1] - OVERHANG;
    for offset in offsets.into_iter().filter(|offset| inside.contains(offset)) {
        let begun = starts.partition_point(|&start| start < offset - OVERHANG);
        let ended = ends.partition_point(|&end| end <= offset + OVERHANG);
        // Pieces in the plane have ended without beginning, which makes their plane the better choice.
        let crossed = begun as isize - ended as isize;
        let rank = (crossed, (begun + ended).abs_diff(pieces.len()));
        let stretch = &mut best[(begun + ended) * STRETCHES / (2 * pieces.len() + 1)];
        if stretch.is_none_or(|(best, _)| rank < best) {
            *stretch = Some((rank, offset));
        }
    }
    best.into_iter().flatten().map(|(_, offset)| Plane { normal: DVec3::AXES[axis], offset }).collect()
}
