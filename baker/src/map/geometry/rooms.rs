//! Joins leaves into rooms. The widest joins come first, so that what is left between rooms is the narrow places.

use std::collections::{BTreeMap, BinaryHeap};

use super::sets::Sets;

/// A room of this many faces takes in others only where they are wide open to it.
const ROOMY: f64 = 120.0;
/// The share of its surface that such a room must have open to another.
const OPENNESS: f64 = 0.12;

#[derive(Clone, Default)]
pub struct Room {
    /// The area of its surface.
    pub surface: f64,
    /// How many faces it has.
    pub faces: f64,
    pub neighbours: BTreeMap<usize, Contact>,
}

#[derive(Clone, Copy, Default)]
pub struct Contact {
    pub area: f64,
    /// Whether the rooms must stay apart.
    pub parted: bool,
}

pub struct Rooms {
    rooms: Vec<Room>,
    sets: Sets,
}

impl Rooms {
    pub fn new(rooms: Vec<Room>) -> Self {
        Self { sets: Sets::new(rooms.len()), rooms }
    }

    pub fn touch(&mut self, a: usize, b: usize, contact: Contact) {
        for (from, to) in [(a, b), (b, a)] {
            let known = self.rooms[from].neighbours.entry(to).or_default();
            *known = Contact { area: known.area + contact.area, parted: known.parted || contact.parted };
        }
    }

    /// Joins the rooms of two leaves. Gives the room that results, and the rooms whose contact with it has changed.
    pub fn join(&mut self, a: usize, b: usize) -> (usize, Vec<usize>) {
        let (a, b) = (self.sets.find(a), self.sets.find(b));
        if a == b {
            return (a, Vec::new());
        }
        let (kept, gone) =
            if self.rooms[a].neighbours.len() >= self.rooms[b].neighbours.len() { (a, b) } else { (b, a) };
        self.sets.join(kept, gone);
        let Room { surface, faces, mut neighbours } = std::mem::take(&mut self.rooms[gone]);
        let shared = neighbours.remove(&kept).map_or(0.0, |contact| contact.area);
        let room = &mut self.rooms[kept];
        room.neighbours.remove(&gone);
        room.surface += surface - 2.0 * shared;
        room.faces += faces;
        for (&neighbour, &contact) in &neighbours {
            self.rooms[neighbour].neighbours.remove(&gone);
            self.touch(kept, neighbour, contact);
        }
        (kept, neighbours.into_keys().collect())
    }

    /// How much two rooms want to be one, if they do. Positive floats order as their bits do.
    fn merit(&self, a: usize, b: usize) -> Option<u64> {
        let contact = self.rooms[a].neighbours.get(&b).filter(|contact| !contact.parted)?;
        let (a, b) = (&self.rooms[a], &self.rooms[b]);
        let openness = contact.area / a.surface.min(b.surface).max(contact.area);
        let size = 2.0 * (a.faces + 1.0) * (b.faces + 1.0) / (a.faces + b.faces + 2.0);
        (openness > OPENNESS * size / ROOMY).then_some(openness.to_bits())
    }

    /// Joins all that should be joined, and gives the sets of leaves.
    pub fn settle(mut self) -> Sets {
        let pairs =
            self.rooms.iter().enumerate().flat_map(|(a, room)| room.neighbours.range(a..).map(move |(&b, _)| (a, b)));
        let mut queue: BinaryHeap<_> = pairs.filter_map(|(a, b)| Some((self.merit(a, b)?, a, b))).collect();
        while let Some((queued, a, b)) = queue.pop() {
            match self.merit(a, b) {
                Some(merit) if merit < queued => queue.push((merit, a, b)),
                Some(_) => {
                    let (room, changed) = self.join(a, b);
                    queue.extend(changed.into_iter().filter_map(|other| Some((self.merit(room, other)?, room, other))));
                }
                None => {}
            }
        }
        self.sets
    }
}
