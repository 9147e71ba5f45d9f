//! Finds the gap through which a level or a building leaks.

use std::collections::BinaryHeap;

use glam::DVec3;

use super::leaves::{Border, Partition};

/// Space that should be sealed, and is not.
pub enum Leak {
    /// The entity of this index can reach the void: through a gap, unless it stands there.
    Entity(usize, Option<DVec3>),
    /// The outdoors is on both sides of the portal brush of this index, which a gap joins unless it plugs nothing.
    Plug(usize, Option<DVec3>),
}

/// The ways through the air from some leaves to all others, each with its narrowest point as wide as can be.
pub struct Ways<'a>(Vec<Option<Way<'a>>>);

#[derive(Clone, Copy)]
pub struct Way<'a> {
    /// `None` in a leaf where the ways start.
    pub narrowest: Option<&'a Border>,
}

impl Way<'_> {
    pub fn width(&self) -> f64 {
        self.narrowest.map_or(f64::INFINITY, |border| border.area)
    }

    pub fn gap(&self) -> Option<DVec3> {
        self.narrowest.map(|border| border.polygon.centre())
    }
}

impl<'a> Ways<'a> {
    pub fn new(partition: &'a Partition, is_air: impl Fn(usize) -> bool, starts: &[usize]) -> Self {
        let mut exits = vec![Vec::new(); partition.leaves.len()];
        for border in partition.borders.iter().filter(|border| border.leaves.into_iter().all(&is_air)) {
            exits[border.leaves[0]].push((border, border.leaves[1]));
            exits[border.leaves[1]].push((border, border.leaves[0]));
        }
        let mut ways = vec![None; exits.len()];
        // Positive floats order as their bits do.
        let mut queue: BinaryHeap<_> = starts.iter().map(|&leaf| (f64::INFINITY.to_bits(), leaf)).collect();
        starts.iter().for_each(|&leaf| ways[leaf] = Some(Way { narrowest: None }));
        while let Some((_, leaf)) = queue.pop() {
            let Some(here) = ways[leaf] else { continue };
            for &(border, next) in &exits[leaf] {
                let way = if border.area <= here.width() { Way { narrowest: Some(border) } } else { here };
                if ways[next].is_none_or(|known| known.width() < way.width()) {
                    ways[next] = Some(way);
                    queue.push((way.width().to_bits(), next));
                }
            }
        }
        Self(ways)
    }

    /// The widest way to any of `leaves`.
    pub fn to(&self, leaves: &[usize]) -> Option<Way<'a>> {
        leaves.iter().filter_map(|&leaf| self.0[leaf]).max_by(|a, b| a.width().total_cmp(&b.width()))
    }
}
