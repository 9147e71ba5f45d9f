//! Rays, for games.

use glam::Vec3;

use super::mover::Movers;
use super::steps::{UNIT, WHOLE, extent};
use super::surroundings::Surroundings;
use super::sweep::{Shape, Sweep};
use crate::format::NONE;
use crate::{Level, Point};

/// A ray is cast in pieces no longer than this on any axis, each of which is near few solids.
const PIECE: u32 = 4 * Point::METRE as u32;

/// Where a ray met something solid.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    /// The place.
    pub point: Point,
    /// The unit normal there, in Q14.
    pub normal: [i16; 3],
    /// The door or lift that it met, if it met one.
    pub mover: Option<u16>,
}

impl Hit {
    /// The unit normal.
    pub fn facing(&self) -> Vec3 {
        Vec3::from_array(self.normal.map(f32::from)) / f32::from(UNIT)
    }
}

impl Level<'_> {
    /// The first solid thing between two points. Rays pass through clip brushes and liquids.
    pub fn cast_ray(&self, movers: &Movers, from: Point, to: Point) -> Option<Hit> {
        let (around, mut from) = (Surroundings::new(self, movers), from.clamped());
        let ray = Sweep { shape: &Shape::RAY, from, travel: to.clamped().minus(from) };
        let pieces = (extent(ray.travel) / PIECE + 1).next_power_of_two();
        (1..=pieces as i32).find_map(|count| {
            let end = ray.at(count * (WHOLE >> pieces.trailing_zeros()));
            let piece = Sweep { from, travel: end.minus(from), ..ray };
            from = end;
            around.sweep(&piece).map(|contact| Hit {
                point: piece.at(contact.share),
                normal: contact.normal,
                mover: Some(contact.mover).filter(|&mover| mover != NONE),
            })
        })
    }
}
