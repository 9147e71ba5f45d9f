//! A body's size and strength, and what is asked of it.

use glam::Vec3;

use super::controls::{TICKS_PER_SECOND, within};
use super::steps::{Steps, steps};
use super::sweep::{SKIN, Shape};
use crate::Point;
use crate::format::Solid;

/// The most that a body moves along one axis in a tick: 16 m.
pub(super) const MAX_SPEED: i32 = 16 * Point::METRE;

/// A body's size and strength, in metres and seconds. By default it fits wherever Quake's player does, and jumps as high.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gait {
    /// How fast it walks, up to 960.
    pub speed: f32,
    /// How fast it leaves the ground in a jump.
    pub jump_speed: f32,
    /// How fast it gains speed as it falls.
    pub gravity: f32,
    /// The highest step that it walks up.
    pub step: f32,
    /// The side of its box, from 0.2 to 8. Under 0.6 the camera no longer fits wherever the body does.
    pub width: f32,
    /// The height of its box, from 0.2 to 8.
    pub height: f32,
}

impl Default for Gait {
    fn default() -> Self {
        Self { speed: 4.5, jump_speed: 8.5, gravity: 25.0, step: 0.5625, width: 0.9, height: 1.72 }
    }
}

/// What is asked of a body for one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Stride {
    /// Which way to go, on the world's axes; a length of 1 is full speed. Up and down count only in a liquid.
    pub direction: Vec3,
    /// Jump, or swim up.
    pub jump: bool,
    /// Go twice as fast.
    pub run: bool,
}

/// A [`Gait`] in steps and ticks.
#[derive(Clone, Copy, Debug)]
pub(super) struct Limits {
    pub jump: i32,
    pub gravity: i32,
    pub step: i32,
}

const PER_TICK: f32 = Point::METRE as f32 / TICKS_PER_SECOND as f32;

impl Gait {
    pub(super) fn shape(&self) -> Shape {
        let half = |size: f32| steps(size).clamp(steps(0.2), steps(8.0)) / 2;
        let (across, up) = (half(self.width), half(self.height));
        Shape { half: [across, across, up], radius: 0, skin: SKIN, stopped_by: Solid::WALL | Solid::CLIP }
    }

    pub(super) fn limits(&self) -> Limits {
        Limits {
            jump: ((self.jump_speed * PER_TICK) as i32).clamp(0, MAX_SPEED),
            gravity: ((self.gravity * (PER_TICK / TICKS_PER_SECOND as f32)) as i32).clamp(0, MAX_SPEED),
            step: steps(self.step).clamp(0, steps(8.0)) + 2 * SKIN,
        }
    }

    /// The velocity that `stride` asks for.
    pub(super) fn velocity(&self, stride: &Stride) -> Steps {
        let speed = self.speed * if stride.run { 2.0 * PER_TICK } else { PER_TICK };
        let rise = if stride.jump { 1.0 } else { stride.direction.z };
        [stride.direction.x, stride.direction.y, rise]
            .map(|share| ((within(share, 1.0) * speed) as i32).clamp(-MAX_SPEED, MAX_SPEED))
    }
}
