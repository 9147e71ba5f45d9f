//! An eye that flies through walls.

use postern_core::cell::CellId;
use postern_core::glam::Vec3;
use postern_core::sim::{Camera, Controls, TICKS_PER_SECOND, sin_cos};
use postern_core::{Level, Point, Viewpoint};

/// Metres flown in a tick.
const SPEED: f32 = 9.0 / TICKS_PER_SECOND as f32;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Flight {
    pub eye: Point,
    pub forward: Vec3,
    pub cell: Option<CellId>,
}

impl Flight {
    /// Flies for one tick, looking where `camera` is steered.
    pub fn tick(&mut self, level: &Level, camera: &Camera, controls: &Controls) {
        let (ahead, (up, across)) = (camera.ahead(), sin_cos(camera.pitch()));
        self.forward = (ahead * across).with_z(up);
        let rise = if controls.jump { Vec3::Z } else { Vec3::ZERO };
        let way = self.forward * controls.forward + ahead.cross(Vec3::Z) * controls.strafe + rise;
        let from = self.eye;
        self.eye = from.plus(Point::from(way * if controls.run { 2.0 * SPEED } else { SPEED }).0).clamped();
        self.cell = level.cell_after(self.cell, from, self.eye);
    }

    pub fn viewpoint(&self, fov: f32) -> Viewpoint {
        Viewpoint { eye: self.eye, forward: self.forward, fov, cell: self.cell }
    }
}
