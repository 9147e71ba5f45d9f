//! Turns `.map`, glTF and OBJ files, with their images, into one file that Postern reads in place.
//!
//! A reader (`map` or `mesh`) turns a source into a `Scene`, and `pack` turns that into bytes.

mod bvh;
mod collision;
mod error;
mod light;
mod map;
mod mesh;
mod options;
mod pack;
mod planar;
mod polygon;
mod scene;
mod terrain;
mod writer;

use std::path::{Path, PathBuf};

// Named only for their features: see Cargo.toml.
use {bitflags as _, libc as _, once_cell as _, serde_core as _};

pub use error::{Error, Result};
pub use options::{Kind, Lighting, Options, Up};

/// What a bake made.
pub struct Output {
    /// The baked file.
    pub bytes: Vec<u8>,
    /// What the author should know, each naming its file and place.
    pub warnings: Vec<String>,
    /// Every file that was read.
    pub inputs: Vec<PathBuf>,
}

/// Bakes a `.map`, `.gltf`, `.glb` or `.obj` file. `progress` is told the name of each stage as it begins, and
/// during long ones the share that is done.
pub fn bake(source: &Path, options: &Options, progress: &(dyn Fn(&str, f32) + Sync)) -> Result<Output> {
    let context = options::Context::new(source, options, progress);
    let scene = match source.extension().map(|extension| extension.to_ascii_lowercase()) {
        Some(extension) if extension == "map" => map::read(source, &context)?,
        _ => mesh::read(source, &context)?,
    };
    let bytes = pack::pack(scene, &context)?;
    let (warnings, inputs) = context.finish();
    Ok(Output { bytes, warnings, inputs })
}
