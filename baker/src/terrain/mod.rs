//! A height field.

use std::path::Path;

use glam::DVec3;

use crate::options::Context;
use crate::scene::{Entity, Material};
use crate::{Error, Result};

pub struct Terrain {}

impl Terrain {
    /// Reads a `misc_terrain` entity of the map at `map`. `material` finds a texture by name; `materials` may be added to.
    pub fn read(
        entity: &Entity,
        map: &Path,
        _materials: &mut Vec<Material>,
        _material: &mut dyn FnMut(&str, &mut Vec<Material>) -> usize,
        _context: &Context,
    ) -> Result<Self> {
        Err(Error::at_line(map, entity.line, "terrain cannot be read yet"))
    }

    /// Its upward triangles at the finest detail drawn.
    pub fn triangles(&self) -> Vec<[DVec3; 3]> {
        Vec::new()
    }
}
