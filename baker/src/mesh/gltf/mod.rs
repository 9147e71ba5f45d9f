//! Reads glTF and GLB files.

mod accessor;
mod animation;
mod file;
mod material;
mod primitive;
mod scene;
mod skin;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::Path;

use file::File;
use material::Materials;
use primitive::Use;

use super::document::Document;
use crate::Result;
use crate::options::Context;

pub fn read(path: &Path, context: &Context) -> Result<Document> {
    let file = File::open(path, context)?;
    let mut document = Document::new(path);
    let (sources, numbers) = scene::read(&file, &mut document)?;
    document.clips = animation::read(&file, &numbers)?;
    let mut skins = BTreeMap::new();
    for index in sources.iter().filter_map(|source| source.skin) {
        if let Entry::Vacant(slot) = skins.entry(index) {
            slot.insert(skin::read(&file, file.get(index, "skin")?, &numbers)?);
        }
    }
    document.is_figure = !skins.is_empty() || !document.clips.is_empty();
    skin::bind(&mut document, skins.values());
    for (node, matrix) in skins.values_mut().flatten() {
        *matrix = document.nodes[*node].bound * *matrix;
    }

    let mut materials = Materials::default();
    for (source, node) in sources.into_iter().zip(1..) {
        let Some(mesh) = source.mesh else { continue };
        let mesh = file.get(mesh, "mesh")?;
        let usage = Use {
            node,
            name: &document.nodes[node].name,
            transform: document.nodes[node].bound,
            skin: source.skin.map_or(&[], |index| &skins[&index]),
            morph_weights: source.weights.as_deref().or(mesh.weights.as_deref()).unwrap_or_default(),
        };
        for part in &mesh.primitives {
            primitive::read(&file, part, materials.coat(&file, part.material)?, &usage, &mut document.triangles)?;
        }
    }
    document.surfaces = materials.surfaces;
    Ok(document)
}
