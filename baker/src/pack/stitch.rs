//! Puts pieces on the vertex grid so that they meet without gaps.
//!
//! Wherever a corner lies on another piece's edge, that edge gets a corner there too. Neighbours then share whole
//! edges between the same vertices, and rounding moves both alike.

use glam::{DVec3, IVec3};
use postern_core::format::{MAX_CORNERS, Vertex};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::piece::{Origin, Piece};
use super::weld::{Welder, ring_edges};
use crate::bvh::Bvh;
use crate::polygon::{Aabb, Polygon};

/// A corner this near to an edge is on it.
const ON_EDGE: f64 = 6e-4;
/// The same, for the edges that are still open after that, and their ends.
const ON_OPEN_EDGE: [f64; 2] = [1.2e-3, 2e-3];

/// Corners in steps of the vertex grid.
pub type Ring = Vec<IVec3>;

pub fn snap(point: DVec3) -> IVec3 {
    (point * f64::from(Vertex::METRE)).round().as_ivec3()
}

pub fn metres(corner: IVec3) -> DVec3 {
    corner.as_dvec3() / f64::from(Vertex::METRE)
}

/// The outline of each piece. That of a piece which rounding leaves without area is empty.
pub fn stitch(pieces: &[Piece]) -> Vec<Ring> {
    let mut welder = Welder::default();
    let mut weld = |point| {
        let index = welder.index(point);
        snap(welder.points[index as usize])
    };
    let plain: Vec<Ring> = pieces.iter().map(|piece| piece.polygon.0.iter().map(|&at| weld(at)).collect()).collect();
    // The terrain's levels of detail overlap, and already fit each other.
    let is_level = |piece: &Piece| piece.origin == Origin::TerrainLevel;
    let levels = pieces.iter().zip(&plain).filter(|(piece, _)| is_level(piece));
    let level_corners: FxHashSet<_> = levels.flat_map(|(_, ring)| ring.iter().copied()).collect();
    let may_join = |piece: &Piece, corner: &IVec3| !is_level(piece) || !level_corners.contains(corner);

    let corners = Corners::new(welder.points);
    let divided = pieces.par_iter().zip(&plain).map(|(piece, ring)| {
        let mut divided = Ring::new();
        for ((from, to), edge) in ring_edges(ring).zip(piece.polygon.edges()) {
            divided.push(from);
            let inner = corners.along(edge, ON_EDGE).into_iter();
            divided.extend(inner.filter(|corner| *corner != from && *corner != to && may_join(piece, corner)));
        }
        divided.dedup();
        divided
    });
    let mut rings: Vec<Ring> = divided.collect();
    drop_idle_corners(&mut rings, &plain);
    rings.iter_mut().for_each(drop_spikes);
    let mut fixed: Vec<_> =
        rings.iter_mut().zip(pieces).filter(|(_, piece)| !is_level(piece)).map(|pair| pair.0).collect();
    for tolerance in ON_OPEN_EDGE {
        close_gaps(&mut fixed, tolerance);
    }
    rings
}

struct Corners {
    points: Vec<DVec3>,
    tree: Bvh,
}

impl Corners {
    fn new(points: Vec<DVec3>) -> Self {
        Self { tree: Bvh::new(points.iter().map(|&point| Aabb::around([point]))), points }
    }

    /// Those within `tolerance` of an edge and between its ends, in order.
    fn along(&self, (from, to): (DVec3, DVec3), tolerance: f64) -> Ring {
        let near = self.tree.touching(&Aabb::around([from, to]).grown(tolerance)).into_iter();
        let place = |point: DVec3| {
            let share = (point - from).dot(to - from) / from.distance_squared(to);
            (share > 0.0 && share < 1.0 && from.lerp(to, share).distance(point) <= tolerance).then_some((share, point))
        };
        let mut found: Vec<_> = near.filter_map(|index| place(self.points[index])).collect();
        found.sort_by(|a, b| a.0.total_cmp(&b.0));
        found.into_iter().map(|(_, point)| snap(point)).collect()
    }
}

/// Takes out again the added corners at which no piece along that edge has a corner of its own.
fn drop_idle_corners(rings: &mut [Ring], plain: &[Ring]) {
    let mut spokes = FxHashSet::default();
    for (ring, own) in rings.iter().zip(plain) {
        let both_ways = ring_edges(ring).flat_map(|(a, b)| [(a, b), (b, a)]);
        spokes.extend(both_ways.filter(|(hub, _)| own.contains(hub)));
    }
    for ring in rings {
        let count = ring.len();
        let is_needed =
            |&at: &usize| [1, count - 1].iter().any(|step| spokes.contains(&(ring[at], ring[(at + step) % count])));
        *ring = (0..count).filter(is_needed).map(|at| ring[at]).collect();
    }
}

/// Removes repeated corners, and edges that go out and straight back.
fn drop_spikes(ring: &mut Ring) {
    while ring.len() >= 3 {
        let next = |at: usize, step: usize| ring[(at + step) % ring.len()];
        match (0..ring.len()).find(|&at| ring[at] == next(at, 1) || next(at, ring.len() - 1) == next(at, 1)) {
            Some(at) => ring.remove(at),
            None => return,
        };
    }
    ring.clear();
}

/// Divides the edges that have no partner at the ends of other such edges.
fn close_gaps(rings: &mut [&mut Ring], tolerance: f64) {
    let mut surplus = FxHashMap::<_, i32>::default();
    for (from, to) in rings.iter().flat_map(|ring| ring_edges(ring)) {
        *surplus.entry((from, to)).or_default() += 1;
        *surplus.entry((to, from)).or_default() -= 1;
    }
    let open = rings.iter().flat_map(|ring| ring_edges(ring)).filter(|edge| surplus[edge] != 0);
    let mut ends: Vec<_> = open.flat_map(<[IVec3; 2]>::from).collect();
    ends.sort_unstable_by_key(|end| end.to_array());
    ends.dedup();
    let ends = Corners::new(ends.into_iter().map(metres).collect());
    for ring in rings {
        let inner = |(from, to)| match surplus[&(from, to)] {
            0 => Ring::new(),
            _ => ends.along((metres(from), metres(to)), tolerance),
        };
        **ring = ring_edges(ring).flat_map(|edge| [edge.0].into_iter().chain(inner(edge))).collect();
        drop_spikes(ring);
    }
}

/// Cuts a ring between its corners into rings that the format can hold.
pub fn within_corner_limit(ring: &[IVec3]) -> Vec<Ring> {
    let count = ring.len();
    if count <= MAX_CORNERS {
        return vec![ring.to_vec()];
    }
    let arc =
        |start: usize, edges: usize| -> Ring { ring.iter().cycle().skip(start).take(edges + 1).copied().collect() };
    let halves = |start: usize| [arc(start, count / 2), arc(start + count / 2, count - count / 2)];
    let area = |half: &Ring| Polygon(half.iter().copied().map(metres).collect()).area();
    let lesser_area = |&start: &usize| halves(start).iter().map(area).fold(f64::INFINITY, f64::min).to_bits();
    let start = (0..count).step_by(count / MAX_CORNERS).max_by_key(lesser_area).unwrap_or_default();
    halves(start).iter().flat_map(|half| within_corner_limit(half)).collect()
}
