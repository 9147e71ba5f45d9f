//! Joins neighbouring pieces that look like one, wherever the result is convex.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::DVec3;
use postern_core::format::MAX_CORNERS;
use rustc_hash::FxHashMap;

use super::piece::{Piece, value_at};
use super::weld::{RADIUS, Welder, ring_edges};
use crate::polygon::{ON_PLANE, Polygon};
use crate::scene::Look;

/// How far two textures may be out of step, in texels.
const TEXEL_TOLERANCE: f64 = 0.05;
/// How far two vertex colours may differ along the edge between them.
const COLOUR_TOLERANCE: f64 = 0.01;
/// Each light sample of a piece searches its tints.
const MAX_TINTS: usize = 32;

/// Merges across the longest edges first, which turns pairs of triangles back into quadrilaterals.
/// The result is sorted by cell.
pub fn merge(pieces: Vec<Piece>) -> Vec<Piece> {
    let mut mesh = Mesh::default();
    for mut piece in pieces {
        straighten(&mut piece.polygon, piece.plane.normal);
        mesh.add(piece);
    }
    while let Some((_, Reverse([(first, first_edge), (second, second_edge)]))) = mesh.seams.pop() {
        if let (Some(a), Some(b)) = (&mesh.pieces[first], &mesh.pieces[second])
            && let Some(joined) = join(a, first_edge, b, second_edge)
        {
            (mesh.pieces[first], mesh.pieces[second]) = (None, None);
            mesh.add(joined);
        }
    }
    let mut pieces: Vec<_> = mesh.pieces.into_iter().flatten().collect();
    pieces.sort_by_key(|piece| piece.cell);
    pieces
}

/// A piece, and which of its edges.
type Edge = (usize, usize);

#[derive(Default)]
struct Mesh<'a> {
    pieces: Vec<Option<Piece<'a>>>,
    welder: Welder,
    edges: FxHashMap<(u32, u32), Vec<Edge>>,
    /// Edges between pieces that are alike, by length.
    seams: BinaryHeap<(u64, Reverse<[Edge; 2]>)>,
}

impl<'a> Mesh<'a> {
    fn add(&mut self, piece: Piece<'a>) {
        let corners: Vec<_> = piece.polygon.0.iter().map(|&point| self.welder.index(point)).collect();
        for (index, ((from, to), (a, b))) in ring_edges(&corners).zip(piece.polygon.edges()).enumerate() {
            let edge = (self.pieces.len(), index);
            for &other in self.edges.get(&(to, from)).into_iter().flatten() {
                let neighbour = self.pieces.get(other.0).and_then(Option::as_ref);
                if neighbour.is_some_and(|neighbour| are_alike(&piece, neighbour)) {
                    self.seams.push(((a.distance(b) / ON_PLANE).round() as u64, Reverse([other, edge])));
                }
            }
            self.edges.entry((from, to)).or_default().push(edge);
        }
        self.pieces.push(Some(piece));
    }
}

/// The larger of two pieces, whose plane and texture the merged one keeps, and then the smaller.
fn by_size<'p, 'a>(a: &'p Piece<'a>, b: &'p Piece<'a>) -> [&'p Piece<'a>; 2] {
    if a.polygon.area() >= b.polygon.area() { [a, b] } else { [b, a] }
}

/// Whether one plane and one look would do for both, vertex colours aside.
pub fn are_alike(a: &Piece, b: &Piece) -> bool {
    if (a.cell, a.origin) != (b.cell, b.origin) || a.plane.normal.dot(b.plane.normal) < 0.999 {
        return false;
    }
    let [kept, other] = by_size(a, b);
    let corners = &other.polygon.0;
    let same_look = match (kept.look, other.look) {
        (Look::Textured(a), Look::Textured(b)) => {
            let in_step = |axis: usize| {
                let difference = a.uv[axis] - b.uv[axis];
                let repeats = value_at(difference, corners[0]).round();
                let error = |&point: &DVec3| (value_at(difference, point) - repeats).abs() * kept.texels[axis];
                kept.texels[axis] == 1.0 || corners.iter().all(|point| error(point) < TEXEL_TOLERANCE)
            };
            (a.material, a.lit, a.colour.is_some()) == (b.material, b.lit, b.colour.is_some()) && (0..2).all(in_step)
        }
        (a, b) => a == b,
    };
    same_look && corners.iter().all(|&point| kept.plane.distance(point).abs() <= ON_PLANE)
}

/// The two as one, if they are alike and share a whole edge, and the result is convex.
pub fn joined<'a>(a: &Piece<'a>, b: &Piece<'a>) -> Option<Piece<'a>> {
    let shared = |(a_edge, (from, to)): (usize, (DVec3, DVec3))| {
        let runs_back = |(start, end): (DVec3, DVec3)| start.abs_diff_eq(to, RADIUS) && end.abs_diff_eq(from, RADIUS);
        Some((a_edge, b.polygon.edges().position(runs_back)?))
    };
    let (a_edge, b_edge) = a.polygon.edges().enumerate().find_map(shared).filter(|_| are_alike(a, b))?;
    join(a, a_edge, b, b_edge)
}

fn join<'a>(a: &Piece<'a>, a_edge: usize, b: &Piece<'a>, b_edge: usize) -> Option<Piece<'a>> {
    let after = |piece: &Piece, edge: usize| -> Vec<DVec3> {
        piece.polygon.0.iter().cycle().skip(edge + 1).take(piece.polygon.0.len() - 1).copied().collect()
    };
    let mut polygon = Polygon([after(a, a_edge), after(b, b_edge)].concat());
    let (ends, [kept, other]) = ([0, a.polygon.0.len() - 1], by_size(a, b));
    if ends.iter().any(|&corner| bulge(&polygon, corner, kept.plane.normal) < -ON_PLANE) {
        return None;
    }
    let seam = (0..=4).map(|step| polygon.0[ends[0]].lerp(polygon.0[ends[1]], f64::from(step) / 4.0));
    let is_smooth = seam.into_iter().all(|point| a.colour_at(point).abs_diff_eq(b.colour_at(point), COLOUR_TOLERANCE));
    straighten(&mut polygon, kept.plane.normal);
    if !is_smooth || polygon.0.len() > MAX_CORNERS {
        return None;
    }
    let mut joined = kept.reshaped(polygon);
    if !is_one_tint(kept, other) {
        joined.tints.extend(&other.tints);
    }
    (joined.tints.len() <= MAX_TINTS).then_some(joined)
}

/// Whether the single colour function of `kept` does for `other` too.
fn is_one_tint(kept: &Piece, other: &Piece) -> bool {
    let agree = |&point: &DVec3| kept.colour_at(point).abs_diff_eq(other.colour_at(point), COLOUR_TOLERANCE / 4.0);
    kept.tints.len() == 1 && other.tints.len() == 1 && other.polygon.0.iter().all(agree)
}

/// How far a corner stands out from the line between its neighbours.
fn bulge(polygon: &Polygon, corner: usize, normal: DVec3) -> f64 {
    let at = |step: usize| polygon.0[(corner + step) % polygon.0.len()];
    let (before, after) = (at(polygon.0.len() - 1), at(1));
    (after - before).cross(normal).normalize_or_zero().dot(at(0) - before)
}

/// Removes the corners at which the outline does not turn.
fn straighten(polygon: &mut Polygon, normal: DVec3) {
    for corner in (0..polygon.0.len()).rev() {
        let count = polygon.0.len();
        let towards = |step: usize| polygon.0[(corner + step) % count] - polygon.0[corner];
        let is_between = towards(1).dot(towards(count - 1)) <= ON_PLANE * ON_PLANE;
        if count > 3 && is_between && bulge(polygon, corner, normal).abs() <= ON_PLANE {
            polygon.0.remove(corner);
        }
    }
}
