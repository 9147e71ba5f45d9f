//! Reads glTF, OBJ and PNG files, as models or as levels.
//!
//! Each format has a reader that makes a `Document`. `look` turns its surfaces into materials, and then `model` or
//! `level` turns its triangles into their part of a scene.

mod clip;
mod document;
mod files;
mod gltf;
mod level;
mod look;
mod model;
mod obj;
mod shells;
mod sprite;

use std::path::Path;

use document::Document;
pub use files::{chequerboard, decode as decode_image};
pub use model::{ModelSource, write_models};

use crate::options::Context;
use crate::scene::{Material, Scene};
use crate::{Error, Kind, Result};

/// Reads a file that is baked by itself, and the models that the options add to it.
pub fn read(path: &Path, context: &Context) -> Result<Scene> {
    let document = open(path, context)?;
    let mut scene = Scene::default();
    match context.options.kind.unwrap_or_else(|| level::judge(&document)) {
        Kind::Level => level::build(document, &mut scene, context)?,
        Kind::Model => scene.models.push(model::build(document, &mut scene.materials, context)?),
    }
    for path in &context.options.models {
        scene.models.push(read_model(path, &mut scene.materials, context)?);
    }
    Ok(scene)
}

/// Reads a model that goes into another file's scene, and appends its materials to that scene's.
pub fn read_model(path: &Path, materials: &mut Vec<Material>, context: &Context) -> Result<ModelSource> {
    model::build(open(path, context)?, materials, context)
}

fn open(path: &Path, context: &Context) -> Result<Document> {
    context.progress("reading meshes", 0.0);
    let mut document = match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("gltf" | "glb") => gltf::read(path, context)?,
        Some("obj") => obj::read(path, context)?,
        Some("png") => sprite::read(path, context)?,
        _ => return Err(Error::in_file(path, "unknown type of file: expected .map, .gltf, .glb, .obj or .png")),
    };
    document.check()?;
    Ok(document)
}
