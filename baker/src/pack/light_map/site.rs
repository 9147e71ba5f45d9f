//! Chooses where in the world each light sample is taken.
//!
//! A sample past the edge of its piece is taken on the neighbour in the same plane that lies there, so both get the
//! same light. If there is none, or a wall stands between, it is pulled back to the nearest point that can be reached.

use glam::DVec3;

use crate::bvh::Bvh;
use crate::pack::cells::locate;
use crate::pack::piece::{Origin, Piece, edge_planes};
use crate::polygon::{Aabb, Plane, Polygon};
use crate::scene::LevelSource;

/// How far samples keep from the edges of pieces, where they would be in the next wall.
const INSET: f64 = 0.03;
/// A gap between pieces that is narrower than this is rounding.
const GAP: f64 = 0.002;

#[derive(Clone, Copy)]
pub struct Site {
    pub point: DVec3,
    pub normal: DVec3,
    pub layer: u8,
}

impl Site {
    /// Whether it is in a wall or in another layer, so that its light says nothing of what shows.
    pub fn is_buried(&self, level: &LevelSource) -> bool {
        let cell = locate(&level.cell_tree, self.point + self.normal * GAP);
        cell.is_none_or(|cell| level.cells[cell].layer != self.layer)
    }
}

/// The pieces of one tree, ready to be searched.
pub struct Sites<'a> {
    pieces: &'a [Piece<'a>],
    level: &'a LevelSource,
    tree: Bvh,
}

impl<'a> Sites<'a> {
    pub fn new(pieces: &'a [Piece<'a>], level: &'a LevelSource) -> Self {
        Self { pieces, level, tree: Bvh::new(pieces.iter().map(|piece| piece.bounds)) }
    }

    /// The sites for points on the plane of a piece.
    pub fn find(&self, index: usize, points: &[Option<DVec3>]) -> Vec<Option<Site>> {
        let piece = &self.pieces[index];
        let site = |point, normal| Site { point, normal, layer: piece.layer };
        if let Some((terrain, _)) = self.level.terrain.as_ref().filter(|_| piece.origin != Origin::Brushwork) {
            let on_ground =
                |point: DVec3| site(terrain.ground_near(point.truncate()), terrain.normal_at(point.truncate()));
            return points.iter().map(|point| point.map(on_ground)).collect();
        }
        let continues = |other: &Piece| {
            (other.layer, other.precedence, other.origin) == (piece.layer, piece.precedence, piece.origin)
                && other.plane.normal.dot(piece.plane.normal) > 0.9999
                && piece.plane.distance(other.polygon.0[0]).abs() < GAP
        };
        let mut near = self.tree.touching(&Aabb::around(points.iter().flatten().copied()).grown(INSET));
        near.retain(|&other| other != index && continues(&self.pieces[other]));
        let mut floors: Vec<_> = [index].into_iter().chain(near).map(|at| Floor::new(at, &self.pieces[at])).collect();
        floors[1..].sort_by_key(|floor| floor.index);
        points.iter().map(|point| point.map(|point| site(reach(&floors, point), piece.plane.normal))).collect()
    }
}

/// A piece as somewhere for a sample to stand.
struct Floor {
    index: usize,
    bounds: Aabb,
    edges: Vec<Plane>,
    /// The part that is clear of the edges.
    inner: Polygon,
}

impl Floor {
    fn new(index: usize, piece: &Piece) -> Self {
        let edges: Vec<_> = edge_planes(&piece.polygon, piece.plane.normal).collect();
        let shrink = |polygon: Polygon, edge: &Plane| polygon.behind(&Plane { offset: edge.offset - INSET, ..*edge });
        let inner = edges.iter().try_fold(piece.polygon.clone(), shrink);
        Self {
            index,
            bounds: piece.bounds,
            edges,
            inner: inner.unwrap_or_else(|| Polygon(vec![piece.polygon.centre()])),
        }
    }

    fn nearest(&self, point: DVec3) -> DVec3 {
        if self.edges.iter().all(|edge| edge.distance(point) <= -INSET) {
            return point;
        }
        let on_edge = |(a, b): (DVec3, DVec3)| {
            a.lerp(b, ((point - a).dot(b - a) / a.distance_squared(b).max(f64::MIN_POSITIVE)).clamp(0.0, 1.0))
        };
        let by_distance = |a: &DVec3, b: &DVec3| a.distance_squared(point).total_cmp(&b.distance_squared(point));
        self.inner.edges().map(on_edge).min_by(by_distance).unwrap_or(point)
    }

    /// The shares of the way from `from` to `to` between which the line is on it.
    fn stretch(&self, from: DVec3, to: DVec3) -> Option<(f64, f64)> {
        self.edges.iter().try_fold((0.0, 1.0), |(start, end): (f64, f64), edge| {
            let (before, after) = (edge.distance(from) - GAP, edge.distance(to) - GAP);
            let crossing = before / (before - after);
            let stretch = match (before > 0.0, after > 0.0) {
                (true, true) => return None,
                (true, false) => (start.max(crossing), end),
                (false, true) => (start, end.min(crossing)),
                (false, false) => (start, end),
            };
            (stretch.0 <= stretch.1).then_some(stretch)
        })
    }
}

/// The point nearest to `wanted` that a straight walk over `floors` reaches from the first of them.
fn reach(floors: &[Floor], wanted: DVec3) -> DVec3 {
    let start = floors[0].nearest(wanted);
    if start == wanted || floors.len() == 1 {
        return start;
    }
    let region = Aabb::around([wanted]).grown(start.distance(wanted) + GAP);
    let near: Vec<_> = floors.iter().filter(|floor| floor.bounds.touches(&region)).collect();
    let mut goals: Vec<_> = near.iter().map(|floor| (floor.nearest(wanted), floor.index)).collect();
    // Neighbours must break ties alike.
    goals.sort_by_key(|&(goal, index)| ((goal.distance(wanted) * 1e5).round() as u64, index));
    let is_reached = |&goal: &DVec3| {
        let mut stretches: Vec<_> = near.iter().filter_map(|floor| floor.stretch(start, goal)).collect();
        stretches.sort_by(|a, b| a.0.total_cmp(&b.0));
        stretches.iter().fold(0.0, |walked: f64, &(from, to)| if from <= walked { walked.max(to) } else { walked })
            >= 1.0
    };
    goals.into_iter().map(|(goal, _)| goal).find(|goal| *goal == start || is_reached(goal)).unwrap_or(start)
}
