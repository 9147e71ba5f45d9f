//! Cuts space into convex leaves along walls and portals, and finds where one leaf meets another.

use std::collections::BTreeMap;

use glam::DVec3;
use postern_core::format::MAX_TREE_DEPTH;

use super::flat;
use super::planes::{PlaneId, Planes};
use crate::polygon::{Aabb, Plane, Polygon, Side};

/// With more barriers than this, a node is split for balance. With fewer it is split at the largest, so that a
/// room's walls come before its furniture, whose nodes then fall away.
const FEW_BARRIERS: usize = 56;
/// How many of the planes with the most area are tried for balance.
const CANDIDATES: usize = 12;
/// Keeps a halving plane off the wall down the middle of a symmetrical level, in metres.
const OFF_CENTRE: f64 = 0.0137;

/// A wall, or a portal that the author placed.
#[derive(Clone)]
pub struct Barrier {
    pub polygon: Polygon,
    pub plane: PlaneId,
    pub is_portal: bool,
    /// The room that a wall is part of.
    pub room: Option<usize>,
}

pub enum Tree {
    Leaf(usize),
    /// The plane, the barriers in it, and the trees in front and behind.
    Split(PlaneId, Vec<Barrier>, Box<[Tree; 2]>),
}

/// The leaf for all that lies beyond the box that was cut up.
pub const BEYOND: usize = 0;

pub struct Partition {
    /// It starts with the six sides of the box, each with `BEYOND` in front.
    pub tree: Tree,
    pub leaves: usize,
}

/// Where two leaves meet.
pub struct Contact<'a> {
    pub plane: PlaneId,
    /// In front of the plane, and behind it.
    pub leaves: [usize; 2],
    pub polygon: Polygon,
    /// The barriers that may cover some of it.
    pub barriers: Vec<&'a Barrier>,
}

impl Partition {
    pub fn new(mut barriers: Vec<Barrier>, space: &Aabb, planes: &mut Planes) -> Self {
        barriers.iter_mut().for_each(|barrier| barrier.polygon = planes.flattened(&barrier.polygon, barrier.plane));
        let mut leaves = BEYOND + 1;
        let mut tree = grow(barriers, MAX_TREE_DEPTH - 8, &mut leaves, planes);
        for axis in DVec3::AXES {
            for side in [Plane::through(axis, space.max), Plane::through(-axis, space.min)] {
                tree = Tree::Split(planes.add(side), Vec::new(), Box::new([Tree::Leaf(BEYOND), tree]));
            }
        }
        Self { tree, leaves }
    }

    pub fn for_each_contact(&self, planes: &Planes, visit: &mut impl FnMut(Contact)) {
        self.tree.contacts(&mut Vec::new(), planes, visit);
    }
}

impl Tree {
    pub fn leaf_at(&self, point: DVec3, planes: &Planes) -> usize {
        match self {
            Self::Leaf(leaf) => *leaf,
            Self::Split(plane, _, sides) => {
                sides[usize::from(planes.get(*plane).distance(point) < 0.0)].leaf_at(point, planes)
            }
        }
    }

    /// Cuts a polygon that is exactly on the plane `own` into the parts that each look into one leaf.
    pub fn sort(&self, polygon: Polygon, own: PlaneId, planes: &Planes, parts: &mut Vec<(usize, Polygon)>) {
        match self {
            Self::Leaf(leaf) => parts.push((*leaf, polygon)),
            Self::Split(plane, _, sides) => {
                let halves = if own == *plane { [Some(polygon), None] } else { planes.split(polygon, own, *plane) };
                for (side, half) in sides.iter().zip(halves) {
                    half.into_iter().for_each(|half| side.sort(half, own, planes, parts));
                }
            }
        }
    }

    /// `fence` holds the planes that this tree lies behind.
    fn contacts(&self, fence: &mut Vec<PlaneId>, planes: &Planes, visit: &mut impl FnMut(Contact)) {
        let Self::Split(id, barriers, sides) = self else { return };
        let behind = |polygon, &limit: &PlaneId| planes.split(polygon, *id, limit)[1].take();
        let boxes: Vec<_> = barriers.iter().map(|barrier| flat::bounds(&barrier.polygon)).collect();
        let mut fronts = Vec::new();
        if let Some(whole) = fence.iter().try_fold(Polygon::covering(&planes.get(*id)), behind) {
            sides[0].sort(whole, *id, planes, &mut fronts);
        }
        for (front, part) in fronts {
            let mut backs = Vec::new();
            sides[1].sort(part, id.flipped(), planes, &mut backs);
            for (back, polygon) in backs {
                let bounds = flat::bounds(&polygon);
                let near = barriers.iter().zip(&boxes).filter(|(_, other)| other.touches(&bounds)).map(|it| it.0);
                visit(Contact { plane: *id, leaves: [front, back], polygon, barriers: near.collect() });
            }
        }
        for (side, limit) in sides.iter().zip([id.flipped(), *id]) {
            fence.push(limit);
            side.contacts(fence, planes, visit);
            fence.pop();
        }
    }
}

fn grow(barriers: Vec<Barrier>, depth_left: usize, leaves: &mut usize, planes: &mut Planes) -> Tree {
    let Some(id) = choose(&barriers, depth_left, planes).filter(|_| depth_left > 0) else {
        *leaves += 1;
        return Tree::Leaf(*leaves - 1);
    };
    let (mut within, mut sides) = (Vec::new(), [Vec::new(), Vec::new()]);
    for barrier in barriers {
        if barrier.plane.unsigned() == id {
            within.push(barrier);
            continue;
        }
        for (side, half) in sides.iter_mut().zip(planes.split(barrier.polygon, barrier.plane, id)) {
            side.extend(half.map(|polygon| Barrier { polygon, ..barrier }));
        }
    }
    Tree::Split(id, within, Box::new(sides.map(|side| grow(side, depth_left - 1, leaves, planes))))
}

fn choose(barriers: &[Barrier], depth_left: usize, planes: &mut Planes) -> Option<PlaneId> {
    let mut weights: BTreeMap<PlaneId, (bool, f64)> = BTreeMap::new();
    for barrier in barriers {
        let (has_portal, area) = weights.entry(barrier.plane.unsigned()).or_default();
        *has_portal |= barrier.is_portal;
        *area += barrier.polygon.area();
    }
    let mut ranked: Vec<_> = weights.into_iter().collect();
    ranked.sort_by(|(_, a), (_, b)| b.0.cmp(&a.0).then(b.1.total_cmp(&a.1)));
    if barriers.len() <= FEW_BARRIERS.min(depth_left) {
        return ranked.first().map(|it| it.0);
    }

    // The larger side's count, and more for each barrier that is cut.
    let cost = |plane: &Plane| {
        let mut counts = [0; 4];
        barriers.iter().for_each(|barrier| counts[barrier.polygon.side(plane) as usize] += 1);
        counts[Side::Front as usize].max(counts[Side::Back as usize]) + 3 * counts[Side::Both as usize] / 2
    };
    let portals = ranked.partition_point(|it| it.1.0);
    let tried =
        ranked[..portals].iter().step_by(portals / CANDIDATES + 1).chain(ranked[portals..].iter().take(CANDIDATES));
    let (best_cost, best) = tried.map(|it| (cost(&planes.get(it.0)), it.0)).min()?;
    // A dome or a tower has no wall that divides it evenly.
    let mean = barriers.iter().map(|barrier| barrier.polygon.centre()).sum::<DVec3>() / barriers.len() as f64;
    let halving = DVec3::AXES.map(|axis| Plane::through(axis, mean + OFF_CENTRE)).into_iter().min_by_key(cost)?;
    let is_lopsided = best_cost > barriers.len() * 7 / 8 && cost(&halving) < best_cost;
    Some(if is_lopsided { planes.add(halving) } else { best })
}
