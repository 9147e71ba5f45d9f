//! Measures how the leaves of a partition are walled in and joined.

use std::collections::BTreeMap;

use glam::DVec3;

use super::flat;
use super::partition::{Contact, Partition};
use super::planes::{PlaneId, Planes};
use crate::polygon::{Aabb, Polygon};

/// A gap narrower than this is a flaw in the modelling, and joins nothing.
const CRACK: f64 = 0.001;
/// A wall claims the space this far in front of it for its room, if that is within the room's bounds.
const CLAIM_DEPTH: f64 = 0.02;

pub struct Survey {
    pub leaves: Vec<Leaf>,
    pub links: Vec<Link>,
}

#[derive(Clone)]
pub struct Leaf {
    /// For each room, the area of its walls that face into the leaf.
    pub claims: BTreeMap<usize, f64>,
    /// The area of the walls that face into it, and of those that only turn their backs on it.
    pub walls: [f64; 2],
    pub bounds: Aabb,
}

/// What lies between two leaves that meet.
pub struct Link {
    pub plane: PlaneId,
    /// In front of the plane, and behind it.
    pub leaves: [usize; 2],
    /// From each leaf, the width of the widest part that no wall blocks the view through.
    pub views: [f64; 2],
    /// The parts without a wall.
    pub gaps: Vec<Polygon>,
    /// Whether some of those have no portal either.
    pub is_open: bool,
}

impl Link {
    pub fn has_wide_view(&self, side: usize) -> bool {
        self.views[side] > CRACK
    }
}

impl Survey {
    pub fn new(partition: &Partition, rooms: &[Aabb], planes: &Planes) -> Self {
        let empty = Leaf { claims: BTreeMap::new(), walls: [0.0; 2], bounds: Aabb::EMPTY };
        let mut survey = Self { leaves: vec![empty; partition.leaves], links: Vec::new() };
        partition.for_each_contact(planes, &mut |contact| survey.take(&contact, rooms, planes));
        survey
    }

    fn take(&mut self, contact: &Contact, rooms: &[Aabb], planes: &Planes) {
        let area = |polygons: &[Polygon]| polygons.iter().map(Polygon::area).sum::<f64>();
        let normal = planes.get(contact.plane).normal;
        let facing = |direction: DVec3| {
            let faces = move |plane| planes.get(plane).normal.dot(direction) > 0.0;
            contact.barriers.iter().filter(move |barrier| !barrier.is_portal && faces(barrier.plane))
        };
        let (mut views, mut gaps) = ([0.0; 2], Vec::new());
        for (side, inward) in [normal, -normal].into_iter().enumerate() {
            let leaf = &mut self.leaves[contact.leaves[side]];
            leaf.bounds = leaf.bounds.union(&flat::bounds(&contact.polygon));
            gaps = vec![contact.polygon.clone()];
            for wall in facing(inward) {
                for covered in flat::subtract(&mut gaps, &wall.polygon) {
                    leaf.walls[0] += covered.area();
                    let before = Aabb::around([covered.centre() + inward * CLAIM_DEPTH]);
                    if let Some(room) = wall.room.filter(|&room| rooms[room].touches(&before)) {
                        *leaf.claims.entry(room).or_default() += covered.area();
                    }
                }
            }
            views[side] = gaps.iter().map(flat::width).fold(0.0, f64::max);
            facing(-inward).for_each(|wall| leaf.walls[1] += area(&flat::subtract(&mut gaps, &wall.polygon)));
        }
        gaps.retain(|gap| flat::width(gap) > CRACK);
        let mut open = gaps.clone();
        for portal in contact.barriers.iter().filter(|barrier| barrier.is_portal) {
            flat::subtract(&mut open, &portal.polygon);
        }
        let is_open = open.iter().any(|gap| flat::width(gap) > CRACK);
        self.links.push(Link { plane: contact.plane, leaves: contact.leaves, views, gaps, is_open });
    }

    /// For each leaf, the leaves that it is joined to by links that `count`.
    pub fn neighbours(&self, count: impl Fn(&Link) -> bool) -> Vec<Vec<usize>> {
        let mut neighbours = vec![Vec::new(); self.leaves.len()];
        for &Link { leaves: [front, back], .. } in self.links.iter().filter(|link| count(link)) {
            neighbours[front].push(back);
            neighbours[back].push(front);
        }
        neighbours
    }
}
