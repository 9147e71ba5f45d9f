//! Measures how the leaves of a partition are walled in and joined.

use std::collections::BTreeMap;

use glam::DVec3;

use super::flat;
use super::partition::{Barrier, Contact, Partition};
use super::planes::{PlaneId, Planes};
use crate::bvh::Bvh;
use crate::polygon::{Aabb, ON_PLANE, Plane, Polygon};

/// A gap narrower than this is a flaw in the modelling, and joins nothing.
const CRACK: f64 = 0.001;
/// A wall this near to a gap covers it.
const GRAZING: f64 = 2.0 * ON_PLANE;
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
    pub fn new(partition: &Partition, barriers: &[Barrier], rooms: &[Aabb], planes: &Planes) -> Self {
        let empty = Leaf { claims: BTreeMap::new(), walls: [0.0; 2], bounds: Aabb::EMPTY };
        let mut survey = Self { leaves: vec![empty; partition.leaves], links: Vec::new() };
        let boxes = Bvh::new(barriers.iter().map(|barrier| flat::bounds(&barrier.polygon).grown(GRAZING)));
        let near =
            |polygon: &Polygon| boxes.touching(&flat::bounds(polygon)).into_iter().map(|at| &barriers[at]).collect();
        partition.for_each_contact(planes, &mut |contact| survey.take(&contact, &near, rooms, planes));
        survey
    }

    fn take<'a>(
        &mut self,
        contact: &Contact,
        near: &impl Fn(&Polygon) -> Vec<&'a Barrier>,
        rooms: &[Aabb],
        planes: &Planes,
    ) {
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
        if !gaps.is_empty() {
            close_grazed(&mut gaps, contact.plane, &near(&contact.polygon), planes);
        }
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

/// Two faces that meet at a slight angle can overlap by a hair's thickness, leaving a wide way out between them.
fn close_grazed(gaps: &mut Vec<Polygon>, own: PlaneId, walls: &[&Barrier], planes: &Planes) {
    let plane = planes.get(own);
    let slab = [plane, plane.flipped()].map(|side| Plane { offset: side.offset + GRAZING, ..side });
    let is_alongside =
        |wall: &&&Barrier| !wall.is_portal && planes.get(wall.plane).normal.dot(plane.normal).abs() > 0.9;
    for wall in walls.iter().filter(is_alongside) {
        if let Some(grazing) = slab.iter().try_fold(wall.polygon.clone(), Polygon::behind) {
            flat::subtract(gaps, &grazing);
        }
    }
    gaps.retain(|gap| flat::width(gap) > CRACK);
}
