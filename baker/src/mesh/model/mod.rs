//! Turns a document into a model.

mod ball;
mod cluster;
mod keys;
mod records;
mod rig;
mod seams;
pub mod simplify;
mod sway;

use glam::DVec3;
use postern_core::format::ModelInfo;
use rig::Rig;

use super::document::{Document, Triangle, Vertex};
use super::{look, shells};
use crate::Result;
use crate::options::Context;
use crate::polygon::Aabb;
use crate::scene::Material;
use crate::writer::Writer;

pub struct ModelSource {
    name: String,
    facing: u32,
    /// Their `look` is a material of the scene, and their weights are on the rig's joints.
    triangles: Vec<Triangle>,
    at_rest: Vec<[DVec3; 3]>,
    rig: Rig,
}

pub fn build(mut document: Document, scene: &mut Vec<Material>, context: &Context) -> Result<ModelSource> {
    choose_clips(&mut document, context)?;
    if document.clips.is_empty() {
        document.settle()?;
    }
    let (mut triangles, materials) = dress_within_budget(&mut document, context)?;
    shells::drop_insides(&mut triangles, &materials, f64::INFINITY);
    let at_rest = document.at_rest(&triangles).iter().map(Triangle::positions).collect();
    let rig = Rig::new(&document, &mut triangles, context)?;
    take_materials(&mut triangles, &materials, scene);
    Ok(ModelSource { name: document.name, facing: document.facing, triangles, at_rest, rig })
}

/// Keeps the clips that the options name, in their order.
fn choose_clips(document: &mut Document, context: &Context) -> Result<()> {
    let Some(wanted) = &context.options.clips else { return Ok(()) };
    let mut others = std::mem::take(&mut document.clips);
    let names: Vec<_> = others.iter().map(|clip| clip.name.clone()).collect();
    for name in wanted {
        let exact = others.iter().position(|clip| clip.name == *name);
        if let Some(at) = exact.or_else(|| others.iter().position(|clip| clip.name.eq_ignore_ascii_case(name))) {
            document.clips.push(others.remove(at));
        } else if !names.iter().any(|known| known.eq_ignore_ascii_case(name)) {
            let known = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
            let error = document.error(format!("there is no clip \"{name}\"; the file has {known}"));
            // The list serves every model of a bake, so one that is only added need not have them all.
            if document.path == context.source {
                return Err(error);
            } else if !names.is_empty() {
                context.warn(error);
            }
        }
    }
    Ok(())
}

fn dress_within_budget(document: &mut Document, context: &Context) -> Result<(Vec<Triangle>, Vec<Material>)> {
    let whole = std::mem::take(&mut document.triangles);
    let budget = context.options.triangles.unwrap_or(usize::MAX);
    let mut target = budget;
    loop {
        let mut triangles =
            if whole.len() > target { simplify::to_count(&whole, target, document) } else { whole.clone() };
        if triangles.is_empty() {
            return Err(document.error(format!("nothing is left of the model with only {budget} triangles")));
        }
        let undressed = triangles.len();
        let materials = look::dress(&document.surfaces, &mut triangles);
        if triangles.len() <= budget {
            return Ok((triangles, materials));
        }
        // Baking a clamped texture has cut some triangles up.
        target = undressed * budget / triangles.len();
    }
}

/// Adds those of `materials` that the triangles use to the `scene`'s.
fn take_materials(triangles: &mut [Triangle], materials: &[Material], scene: &mut Vec<Material>) {
    let swatches = look::gather_swatches(materials, triangles);
    look::adopt(&materials.iter().chain(&swatches).collect::<Vec<_>>(), triangles, scene);
}

impl ModelSource {
    /// A model without joints, from triangles that are dressed in `materials`.
    pub(super) fn still(
        name: &str,
        mut triangles: Vec<Triangle>,
        materials: &[Material],
        scene: &mut Vec<Material>,
    ) -> Self {
        triangles.iter_mut().flat_map(|it| &mut it.corners).for_each(|corner| corner.weights = Vertex::carried_by(0));
        take_materials(&mut triangles, materials, scene);
        let at_rest = triangles.iter().map(Triangle::positions).collect();
        Self { name: name.to_owned(), facing: ModelInfo::FIXED, triangles, at_rest, rig: Rig::default() }
    }

    /// Its triangles at rest, in metres from its origin.
    pub fn triangles(&self) -> Vec<[DVec3; 3]> {
        self.at_rest.clone()
    }

    /// The scene's materials that it uses.
    pub fn materials(&self) -> Vec<usize> {
        let mut materials: Vec<_> = self.triangles.iter().map(|triangle| triangle.look).collect();
        materials.sort_unstable();
        materials.dedup();
        materials
    }

    /// Whether it turns about its origin to face the camera.
    pub fn is_sprite(&self) -> bool {
        self.facing != ModelInfo::FIXED
    }
}

/// Writes `models` in order. `textures` holds each material's index in the file.
pub fn write_models(models: &[ModelSource], textures: &[u16], writer: &mut Writer, context: &Context) -> Result<()> {
    for (index, model) in models.iter().enumerate() {
        context.progress("packing models", index as f32 / models.len() as f32);
        let Aabb { min, max } = Aabb::around(model.at_rest.as_flattened().iter().copied());
        let info = ModelInfo {
            name: writer.text(&model.name),
            facing: model.facing,
            bounds: [min, max].map(|corner| corner.as_vec3().to_array()),
            ..records::write(&model.triangles, &model.rig, textures, writer)
        };
        writer.push(info);
    }
    Ok(())
}
