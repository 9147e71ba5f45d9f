//! Reads the triangles of a glTF primitive.

use glam::{DAffine3, DVec2, DVec3};
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked;

use super::accessor::Accessor;
use super::file::File;
use super::material::Coat;
use crate::Result;
use crate::mesh::document::{MAX_TRIANGLES, Triangle, Vertex};
use crate::mesh::look::displayed;

/// One node's use of a mesh.
pub struct Use<'a> {
    pub node: usize,
    pub name: &'a str,
    /// Takes the mesh into the world, unless it has a skin.
    pub transform: DAffine3,
    /// For each joint of its skin, the node, and what takes the mesh into the world for it.
    pub skin: &'a [(usize, DAffine3)],
    /// How much of each morph target it shows.
    pub morph_weights: &'a [f32],
}

struct Attributes<'a> {
    positions: Accessor<'a>,
    normals: Option<Accessor<'a>>,
    uvs: Option<Accessor<'a>>,
    colours: Option<Accessor<'a>>,
    /// Pairs of joints and weights.
    skinning: Vec<[Accessor<'a>; 2]>,
    morphs: Vec<(Accessor<'a>, f64)>,
}

pub fn read(file: &File, primitive: &Primitive, coat: Coat, usage: &Use, triangles: &mut Vec<Triangle>) -> Result<()> {
    let name = usage.name;
    let mode = file.valid(primitive.mode, format_args!("the mode of a primitive of \"{name}\""))?;
    let is_surface = matches!(mode, Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan);
    let Some(attributes) = Attributes::new(file, primitive, coat, usage)?.filter(|_| is_surface) else {
        file.warn(format!("a part of \"{name}\" is left out: only triangles are drawn"));
        return Ok(());
    };
    let indices = primitive.indices.map(|index| Accessor::new(file, index)).transpose()?;
    let corners = indices.as_ref().unwrap_or(&attributes.positions).count;
    if mode == Mode::Triangles && !corners.is_multiple_of(3) {
        return Err(file.error(format!("\"{name}\" has a list of triangles with {corners} corners")));
    }
    let count = if mode == Mode::Triangles { corners / 3 } else { corners.saturating_sub(2) };
    if count > MAX_TRIANGLES - triangles.len() {
        return Err(file.error(format!("\"{name}\" takes the file over the limit of {MAX_TRIANGLES} triangles")));
    }
    let mirrors = usage.skin.first().map_or(usage.transform, |joint| joint.1).matrix3.determinant() < 0.0;
    let vertex = |corner: usize| {
        let index =
            indices.as_ref().map_or(Ok(corner), |indices| indices.get(corner, [0.0]).map(|[it]| it as usize))?;
        attributes.vertex(index, file, coat, usage)
    };
    for first in 0..count {
        let [a, b, c] = match mode {
            Mode::TriangleStrip => [first, first + 1 + first % 2, first + 2 - first % 2],
            Mode::TriangleFan => [first + 1, first + 2, 0],
            _ => [3 * first, 3 * first + 1, 3 * first + 2],
        };
        let (b, c) = if mirrors { (c, b) } else { (b, c) };
        let triangle = Triangle::new([vertex(a)?, vertex(b)?, vertex(c)?], coat.surface, usage.node);
        triangles.push(Triangle { two_sided: coat.two_sided, lit: coat.lit, ..triangle });
    }
    Ok(())
}

impl<'a> Attributes<'a> {
    /// `None` if the primitive has no positions.
    fn new(file: &'a File, primitive: &Primitive, coat: Coat, usage: &Use) -> Result<Option<Self>> {
        let open = |semantic| {
            primitive.attributes.get(&Checked::Valid(semantic)).map(|&index| Accessor::new(file, index)).transpose()
        };
        let Some(positions) = open(Semantic::Positions)? else { return Ok(None) };
        let mut skinning = Vec::new();
        while !usage.skin.is_empty()
            && let Some(joints) = open(Semantic::Joints(skinning.len() as u32))?
            && let Some(weights) = open(Semantic::Weights(skinning.len() as u32))?
        {
            skinning.push([joints, weights]);
        }
        let mut morphs = Vec::new();
        for (target, &weight) in primitive.targets.iter().flatten().zip(usage.morph_weights) {
            if let Some(index) = target.positions.filter(|_| weight != 0.0) {
                morphs.push((Accessor::new(file, index)?, weight.into()));
            }
        }
        let (normals, uvs) = (open(Semantic::Normals)?, open(Semantic::TexCoords(coat.uv_set))?);
        Ok(Some(Self { positions, normals, uvs, colours: open(Semantic::Colors(0))?, skinning, morphs }))
    }

    fn vertex(&self, index: usize, file: &File, coat: Coat, usage: &Use) -> Result<Vertex> {
        let vector = |accessor: &Accessor| accessor.get(index, [0.0; 3]).map(DVec3::from);
        let mut vertex = Vertex::new(vector(&self.positions)?, usage.node);
        for (offsets, weight) in &self.morphs {
            vertex.position += vector(offsets)? * *weight;
        }
        if let Some(normals) = &self.normals {
            vertex.normal = vector(normals)?.as_vec3();
        }
        let uv = self.uvs.as_ref().map_or(Ok([0.0; 2]), |uvs| uvs.get(index, [0.0; 2]))?;
        vertex.uv = coat.uv_transform.transform_point2(DVec2::from(uv));
        if let Some(colours) = &self.colours {
            vertex.colour = vector(colours)?.as_vec3().map(displayed);
        }

        let mut shares = Vec::new();
        for [joints, weights] in &self.skinning {
            let pairs = joints.get(index, [0.0; 4])?.into_iter().zip(weights.get(index, [0.0; 4])?);
            for (joint, weight) in pairs.filter(|&(_, weight)| weight > 0.0) {
                let missing = || file.error(format!("\"{}\" uses joint {joint}, which its skin lacks", usage.name));
                shares.push((usage.skin.get(joint as usize).ok_or_else(missing)?, weight));
            }
        }
        if shares.is_empty() {
            return Ok(vertex.moved([(usage.transform, 1.0)]));
        }
        shares.sort_by(|a, b| b.1.total_cmp(&a.1));
        shares.truncate(vertex.weights.len());
        let total: f64 = shares.iter().map(|share| share.1).sum();
        for (slot, (joint, weight)) in vertex.weights.iter_mut().zip(&shares) {
            *slot = (joint.0 as u16, (weight / total) as f32);
        }
        Ok(vertex.moved(shares.iter().map(|(joint, weight)| (joint.1, weight / total))))
    }
}
