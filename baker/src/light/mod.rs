//! Baked light.
#![allow(dead_code)]

use glam::DVec3;

use crate::mesh::ModelSource;
use crate::options::Context;
use crate::scene::LevelSource;

/// Says how much light falls on any point of a level.
pub struct Lighter {}

impl Lighter {
    pub fn new(_level: &LevelSource, _models: &[ModelSource], _context: &Context) -> Self {
        Self {}
    }

    /// False if the level has no lights, or none were asked for.
    pub fn is_lit(&self) -> bool {
        false
    }

    /// The light at a point on a surface that is seen from `layer`. 1.0 is `FULL_LIGHT`.
    pub fn sample(&self, _point: DVec3, _normal: DVec3, _layer: u8) -> f64 {
        1.0
    }
}
