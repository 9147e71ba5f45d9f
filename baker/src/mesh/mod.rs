//! Reads glTF and OBJ files, as models or as levels.

use std::path::Path;

use glam::DVec3;

use crate::options::Context;
use crate::scene::{Material, Scene};
use crate::writer::Writer;
use crate::{Error, Result};

pub struct ModelSource {}

impl ModelSource {
    /// Its triangles at rest, in metres from its origin.
    pub fn triangles(&self) -> Vec<[DVec3; 3]> {
        Vec::new()
    }
}

pub fn read(path: &Path, _context: &Context) -> Result<Scene> {
    Err(Error::in_file(path, "meshes cannot be read yet"))
}

/// Reads a model that goes into another file's scene, and appends its materials to that scene's.
pub fn read_model(path: &Path, _materials: &mut Vec<Material>, _context: &Context) -> Result<ModelSource> {
    Err(Error::in_file(path, "meshes cannot be read yet"))
}

/// Writes `models` in order. `textures` holds each material's index in the file.
pub fn write_models(
    _models: &[ModelSource],
    _textures: &[u16],
    _writer: &mut Writer,
    _context: &Context,
) -> Result<()> {
    Ok(())
}
