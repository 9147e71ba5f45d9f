//! A tree of planes that cuts space into convex leaves, none of which a wall passes through.

use glam::DVec3;
use postern_core::format::MAX_TREE_DEPTH;

use super::merge::grouped;
use super::planes;
use crate::polygon::{Aabb, ON_PLANE, Plane, Polygon, Side};

/// How many of the largest planes are tried at a node.
const CANDIDATES: usize = 24;
/// From this depth on, even halves matter more than large walls.
const DEEP: usize = MAX_TREE_DEPTH / 2;
/// A node with more walls than this is halved as well, so that the work stays near linear.
const LARGE: usize = 2048;

/// A polygon that must end up between leaves.
#[derive(Clone)]
pub struct Wall {
    pub plane: Plane,
    pub polygon: Polygon,
    /// How early its plane should split: its area, or 0 to confine the split to the wall's surroundings.
    pub weight: f64,
}

#[derive(Clone, Copy)]
pub enum Link {
    Node(usize),
    Leaf(usize),
}

pub struct Node {
    pub plane: Plane,
    /// In front and behind.
    pub children: [Link; 2],
}

pub struct Bsp {
    pub nodes: Vec<Node>,
    pub root: Link,
    pub leaves: usize,
    /// Holds every wall, with room to spare.
    pub bounds: Aabb,
}

impl Wall {
    pub fn new(plane: Plane, polygon: Polygon) -> Self {
        Self { plane, weight: polygon.area(), polygon }
    }
}

impl Bsp {
    pub fn new(mut walls: Vec<Wall>) -> Self {
        let corners = walls.iter().flat_map(|wall| wall.polygon.0.iter().copied());
        let bounds = Aabb::around(corners.chain(walls.is_empty().then_some(DVec3::ZERO))).grown(1.0);
        let mut tree = Self { nodes: Vec::new(), root: Link::Leaf(0), leaves: 0, bounds };
        walls.iter_mut().for_each(|wall| wall.plane = planes::upright(&wall.plane));
        tree.root = tree.build(walls, 0);
        tree
    }

    fn build(&mut self, walls: Vec<Wall>, depth: usize) -> Link {
        if walls.is_empty() || depth + 1 == MAX_TREE_DEPTH {
            self.leaves += 1;
            return Link::Leaf(self.leaves - 1);
        }
        let plane = choose_plane(&walls, depth);
        let mut sides = [Vec::new(), Vec::new()];
        for wall in walls.into_iter().filter(|wall| wall.plane != plane && wall.polygon.side(&plane) != Side::On) {
            let (own, density) = (wall.plane, if wall.weight > 0.0 { 1.0 } else { 0.0 });
            for (side, part) in sides.iter_mut().zip(wall.polygon.split(&plane)) {
                side.extend(part.map(|polygon| Wall { plane: own, weight: density * polygon.area(), polygon }));
            }
        }
        let children = sides.map(|walls| self.build(walls, depth + 1));
        self.nodes.push(Node { plane, children });
        Link::Node(self.nodes.len() - 1)
    }

    /// Calls `visit` with each piece of `polygon` and the leaf under `link` that holds it. A piece in a node's plane
    /// goes the way that `facing` points.
    pub fn scatter(&self, link: Link, polygon: Polygon, facing: DVec3, visit: &mut dyn FnMut(usize, Polygon)) {
        match link {
            Link::Leaf(leaf) => visit(leaf, polygon),
            Link::Node(node) => {
                let Node { plane, children } = &self.nodes[node];
                for (&child, part) in children.iter().zip(split_facing(polygon, facing, plane)) {
                    if let Some(part) = part {
                        self.scatter(child, part, facing, visit);
                    }
                }
            }
        }
    }

    /// The leaves that `point` is in or on.
    pub fn leaves_at(&self, point: DVec3) -> Vec<usize> {
        let (mut leaves, mut pending) = (Vec::new(), vec![self.root]);
        while let Some(link) = pending.pop() {
            match link {
                Link::Leaf(leaf) => leaves.push(leaf),
                Link::Node(node) => {
                    let Node { plane, children } = &self.nodes[node];
                    let distance = plane.distance(point);
                    pending.extend((distance <= ON_PLANE).then_some(children[1]));
                    pending.extend((distance >= -ON_PLANE).then_some(children[0]));
                }
            }
        }
        leaves
    }
}

/// The parts in front of `plane` and behind it. A polygon in the plane goes the way that `facing` points.
fn split_facing(polygon: Polygon, facing: DVec3, plane: &Plane) -> [Option<Polygon>; 2] {
    if facing.dot(plane.normal) > 0.0 && polygon.side(plane) == Side::On {
        return [Some(polygon), None];
    }
    polygon.split(plane)
}

/// Large walls split first, so that the leaves follow the rooms and doorways get planes of their own.
fn choose_plane(walls: &[Wall], depth: usize) -> Plane {
    let weigh = |group: Vec<&Wall>| (group[0].plane, group.iter().map(|wall| wall.weight).sum::<f64>());
    let mut candidates: Vec<_> = grouped(walls, |wall| planes::key(&wall.plane)).into_iter().map(weigh).collect();
    let must_halve = walls.len() > LARGE || depth >= DEEP && walls.len() > 4;
    let spread: Vec<_> = candidates.iter().copied().step_by(candidates.len().div_ceil(CANDIDATES)).collect();
    candidates.sort_by(|a, b| b.1.total_cmp(&a.1));
    candidates.truncate(CANDIDATES);
    let sample: Vec<_> = walls.iter().step_by(walls.len().div_ceil(256)).collect();
    if must_halve {
        candidates.extend(spread);
        let larger_half = |plane: &Plane| tally(&sample, plane).map(|count| count as f64 / sample.len() as f64);
        let larger_half = |plane: &Plane| {
            let [front, back, both] = larger_half(plane);
            front.max(back) + both
        };
        let all = candidates.clone();
        candidates.retain(|(plane, _)| larger_half(plane) < 0.8);
        if candidates.is_empty() {
            let best = halving_planes(&sample).into_iter().map(|plane| (larger_half(&plane), plane));
            match best.min_by(|a, b| a.0.total_cmp(&b.0)) {
                Some((..0.8, plane)) => return plane,
                _ => candidates = all,
            }
        }
    }
    let merit = |&(plane, weight): &(Plane, f64)| {
        let [front, back, both] = tally(&sample, &plane).map(|count| count as f64);
        let evenness = front.min(back) / sample.len() as f64;
        let axial = if plane.normal.max_element() == 1.0 { 2.0 } else { 1.0 };
        (axial * weight * (1.0 + 2.0 * evenness) / (1.0 + 0.25 * both), plane)
    };
    candidates.iter().map(merit).max_by(|a, b| a.0.total_cmp(&b.0)).map_or(walls[0].plane, |(_, plane)| plane)
}

/// How many walls lie in front of `plane`, behind it, and on both sides.
fn tally(walls: &[&Wall], plane: &Plane) -> [usize; 3] {
    let mut counts = [0; 3];
    for wall in walls {
        match wall.polygon.side(plane) {
            Side::Front => counts[0] += 1,
            Side::Back => counts[1] += 1,
            Side::Both => counts[2] += 1,
            Side::On => {}
        }
    }
    counts
}

/// Planes that hold no wall, for when every wall has all the others behind it, as on a ball or a cone.
fn halving_planes(walls: &[&Wall]) -> Vec<Plane> {
    let axial = DVec3::AXES.map(|normal| {
        let mut offsets: Vec<_> = walls.iter().map(|wall| wall.polygon.0[0].dot(normal)).collect();
        offsets.sort_by(f64::total_cmp);
        Plane { normal, offset: offsets[offsets.len() / 2] }
    });
    let along_edges = walls.iter().step_by(walls.len().div_ceil(8)).flat_map(|wall| {
        let standing_on = |(from, to): (DVec3, DVec3)| {
            Some(planes::upright(&Plane::through((to - from).cross(wall.plane.normal).try_normalize()?, from)))
        };
        wall.polygon.edges().take(4).filter_map(standing_on)
    });
    axial.into_iter().chain(along_edges).collect()
}
