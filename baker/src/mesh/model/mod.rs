//! Turns a document into a model, and writes models' records.

mod ball;
mod cluster;
pub mod simplify;

use ball::Ball;
use cluster::{Patch, Units};
use glam::DVec3;
use postern_core::format::{self, Cluster, ModelInfo};

use super::document::{Document, Triangle};
use super::{look, shells};
use crate::Result;
use crate::options::Context;
use crate::scene::Material;
use crate::writer::Writer;

/// How many model units the farthest vertex is from the centre: half of what fits, which leaves room for posing.
const REACH: f64 = 16_000.0;

pub struct ModelSource {
    name: String,
    facing: u32,
    /// Their `look` is a material of the scene.
    triangles: Vec<Triangle>,
}

pub fn build(mut document: Document, scene: &mut Vec<Material>, context: &Context) -> Result<ModelSource> {
    let mut triangles = std::mem::take(&mut document.triangles);
    let materials = look::dress(&document.surfaces, &mut triangles);
    shells::drop_insides(&mut triangles, &materials, f64::INFINITY);
    let model = ModelSource::still(document.name, triangles, &materials, scene);
    let _ = context;
    Ok(ModelSource { facing: document.facing, ..model })
}

impl ModelSource {
    /// A model without joints, from dressed triangles. Adds those of its `materials` that it uses to the `scene`'s.
    pub(super) fn still(
        name: String,
        mut triangles: Vec<Triangle>,
        materials: &[Material],
        scene: &mut Vec<Material>,
    ) -> Self {
        let swatches = look::gather_swatches(materials, &mut triangles);
        look::adopt(&materials.iter().chain(&swatches).collect::<Vec<_>>(), &mut triangles, scene);
        Self { name, facing: ModelInfo::FIXED, triangles }
    }

    /// Its triangles at rest, in metres from its origin.
    pub fn triangles(&self) -> Vec<[DVec3; 3]> {
        self.triangles.iter().map(Triangle::positions).collect()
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

    fn write(&self, textures: &[u16], writer: &mut Writer) {
        let points: Vec<_> = self.triangles.iter().flat_map(Triangle::positions).map(Ball::point).collect();
        let ball = Ball::around(&points);
        let units = Units { centre: ball.centre, metres: ball.radius / REACH };
        let patches = cluster::cut(&self.triangles, units);
        let clusters: Vec<_> = patches.iter().map(|patch| write_patch(patch, units, textures, writer)).collect();
        let info = ModelInfo {
            name: writer.text(&self.name),
            first_cluster: writer.extend(&clusters),
            cluster_count: clusters.len() as u32,
            scale: units.metres as f32,
            centre: units.centre.as_vec3().to_array(),
            radius: (ball.radius + units.metres) as f32,
            facing: self.facing,
            bounds: {
                let it = super::document::bounds(&self.triangles);
                [it.min, it.max].map(|corner| corner.as_vec3().to_array())
            },
            ..bytemuck::Zeroable::zeroed()
        };
        writer.push(info);
    }
}

fn write_patch(patch: &Patch, units: Units, textures: &[u16], writer: &mut Writer) -> Cluster {
    let (vertices, uv_shift) = patch.records(units);
    let triangles: Vec<_> = patch.triangles.iter().copied().map(format::Triangle::new).collect();
    let (ball, (cone_axis, cone_cutoff)) = (patch.ball(units), patch.cone(units));
    Cluster {
        first_vertex: writer.extend(&vertices),
        first_triangle: writer.extend(&triangles),
        centre: ball.centre.as_i16vec3().to_array(),
        radius: ball.radius.ceil() as u16,
        cone_axis,
        cone_cutoff,
        texture: textures[patch.material],
        vertex_count: vertices.len() as u8,
        triangle_count: triangles.len() as u8,
        uv_shift,
        flags: patch.flags,
        joint: 0,
    }
}

/// Writes `models` in order. `textures` holds each material's index in the file.
pub fn write_models(models: &[ModelSource], textures: &[u16], writer: &mut Writer, _context: &Context) -> Result<()> {
    models.iter().for_each(|model| model.write(textures, writer));
    Ok(())
}
