//! How near the eye must be for each wedge to be drawn in halves.
//!
//! The two wedges that share a long side have the same box and range, so they are halved together. A wedge's range
//! covers the ranges of its halves, so no wedge is halved before its neighbour is there. No mix of detail has a crack.

use glam::DVec3;

use super::ground::Ground;
use super::wedge::{Field, Wedge};
use crate::polygon::Aabb;

/// A wedge is halved within this many times its error: about where that is 2 pixels on a panel 240 high.
const RANGE_PER_ERROR: f64 = 100.0;
/// Within this many metres the ground is always the one that bodies walk on.
const LEAST_RANGE: f64 = 5.0;

/// Under each wedge's middle: its box, and its range.
pub struct Ranges(Field<(Aabb, f64)>);

impl Ranges {
    /// `errors` says how wrong each wedge that is ever halved is when whole, in metres. Those that are `fixed`, or
    /// have a diagonal over `max_size`, are always halved.
    pub(super) fn new(ground: &Ground, errors: &Field<Option<f64>>, fixed: &[Wedge], max_size: f64) -> Self {
        let range = |error: f64| (error * RANGE_PER_ERROR).max(LEAST_RANGE).ceil();
        let mut field = Field::new(ground.side, |middle| (Aabb::EMPTY, errors[middle].map_or(0.0, range)));
        fixed.iter().filter_map(|wedge| wedge.middle()).for_each(|middle| field[middle].1 = f64::INFINITY);
        let halved = |wedge: Wedge| wedge.middle().filter(|&middle| errors[middle].is_some());
        let wedges: Vec<_> =
            Wedge::all_upwards(ground.side).into_iter().filter_map(|wedge| Some((wedge, halved(wedge)?))).collect();
        for &(wedge, middle) in &wedges {
            let bounds = Aabb::around(wedge.covered(0.0).map(|sample| ground.point(sample)));
            field[middle].0 = field[middle].0.union(&as_in_file(&bounds));
        }
        for (wedge, middle) in wedges {
            let (bounds, mut range) = field[middle];
            for (half, half_range) in wedge.halves().into_iter().filter_map(halved).map(|middle| field[middle]) {
                let overhang = (half.max - bounds.max).max(bounds.min - half.min).max(DVec3::ZERO).max_element();
                range = range.max((half_range + overhang).ceil());
            }
            let is_always = range > f64::from(ground.side) * ground.spacing || bounds.size().length() > max_size;
            field[middle].1 = if is_always { f64::INFINITY } else { range };
        }
        Self(field)
    }

    /// The box and range of a wedge that is halved only while the eye is near.
    pub fn of(&self, wedge: Wedge) -> Option<(Aabb, u16)> {
        let (bounds, range) = self.0[wedge.middle()?];
        range.is_finite().then_some((bounds, range as u16))
    }
}

/// The box as the file rounds it, with room for the rounding of what it holds.
fn as_in_file(bounds: &Aabb) -> Aabb {
    let bounds = bounds.grown(0.002);
    Aabb { min: (bounds.min * 16.0).floor() / 16.0, max: (bounds.max * 16.0).ceil() / 16.0 }
}
