//! What every mesh format is read into. It is in metres, with Z up.

use std::path::{Path, PathBuf};

use glam::{DAffine3, DVec2, DVec3, Vec3};

use super::look::Surface;
use crate::polygon::{Aabb, Polygon};
use crate::scene::Lamp;
use crate::{Error, Result};

/// The most triangles that a file may hold, with every use of a mesh counted.
pub const MAX_TRIANGLES: usize = 1_000_000;
/// The most nodes, or OBJ objects, that a file may hold.
pub const MAX_NODES: usize = 65_000;
/// No position or texture coordinate may be larger.
const MAX_COORDINATE: f64 = 1e6;

/// Turns Y-up coordinates to Z-up, and so a front of +Z to -Y.
pub const Y_UP: DAffine3 = DAffine3::from_cols(DVec3::X, DVec3::Z, DVec3::NEG_Y, DVec3::ZERO);

#[derive(Default)]
pub struct Document {
    pub path: PathBuf,
    /// The name of the model that it makes.
    pub name: String,
    /// The first is the root, and parents come before their children.
    pub nodes: Vec<Node>,
    pub triangles: Vec<Triangle>,
    pub surfaces: Vec<Surface>,
    pub lamps: Vec<Lamp>,
    /// Whether it is a sprite, or has a skin or clips, so that it is no level unless its names say so.
    pub is_figure: bool,
    /// As in `ModelInfo::facing`.
    pub facing: u32,
}

#[derive(Clone, Default)]
pub struct Node {
    pub name: String,
    pub parent: Option<usize>,
    /// Its place in the world in the pose that the triangles are in.
    pub bound: DAffine3,
    /// Nodes that have the same number here show the same mesh.
    pub mesh: Option<usize>,
    /// Whether it is one of Blender's empties: only a place.
    pub is_marker: bool,
    /// Its custom properties.
    pub keys: Vec<(String, String)>,
}

#[derive(Clone, Copy)]
pub struct Triangle {
    /// Anticlockwise from the front.
    pub corners: [Vertex; 3],
    /// Its surface; once the document is dressed, its material.
    pub look: usize,
    pub node: usize,
    pub two_sided: bool,
    /// Whether lights fall on it in a level.
    pub lit: bool,
    /// Whether the texel at its first corner can stand for all of it.
    pub plain: bool,
}

#[derive(Clone, Copy)]
pub struct Vertex {
    pub position: DVec3,
    /// Zero if the file gives none.
    pub normal: Vec3,
    /// Repeats of the texture across it, and down it from the top.
    pub uv: DVec2,
    /// As displayed, from 0 to 1.
    pub colour: Vec3,
    /// The nodes that move it, and their shares, which add up to 1.
    pub weights: [(u16, f32); 4],
}

impl Document {
    /// A document that holds only its root.
    pub fn new(path: &Path) -> Self {
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        Self { path: path.to_owned(), name, nodes: vec![Node::default()], ..Self::default() }
    }

    pub fn error(&self, cause: impl ToString) -> Error {
        Error::in_file(&self.path, cause)
    }

    /// `node`, its parent, and so on up to the root.
    pub fn lineage(&self, node: usize) -> impl Iterator<Item = usize> + '_ {
        std::iter::successors(Some(node), |&node| self.nodes[node].parent)
    }

    /// Refuses numbers that later stages cannot work with, and gives a normal to each vertex that has none.
    pub fn check(&mut self) -> Result<()> {
        let sound = |vertex: &Vertex| {
            vertex.position.abs().cmple(DVec3::splat(MAX_COORDINATE)).all()
                && vertex.uv.abs().cmple(DVec2::splat(MAX_COORDINATE)).all()
        };
        if let Some(triangle) = self.triangles.iter().find(|triangle| !triangle.corners.iter().all(sound)) {
            let name = &self.nodes[triangle.node].name;
            return Err(self.error(format!("\"{name}\" has a coordinate that is not within ±{MAX_COORDINATE}")));
        }
        self.triangles.retain(|triangle| triangle.area_vector().try_normalize().is_some());
        if self.triangles.is_empty() {
            return Err(self.error("there is nothing to draw: the file has no triangles"));
        }
        for triangle in &mut self.triangles {
            let flat = triangle.area_vector().normalize().as_vec3();
            for corner in &mut triangle.corners {
                corner.normal = corner.normal.normalize_or(flat);
            }
        }
        Ok(())
    }
}

impl Node {
    /// Its name in lower case, without the `.001` that Blender gives to copies.
    pub fn plain_name(&self) -> String {
        let numbered = |ending: &str| !ending.is_empty() && ending.bytes().all(|byte| byte.is_ascii_digit());
        self.name.rsplit_once('.').filter(|(_, ending)| numbered(ending)).map_or(&*self.name, |it| it.0).to_lowercase()
    }
}

impl Triangle {
    pub fn new(corners: [Vertex; 3], look: usize, node: usize) -> Self {
        Self { corners, look, node, two_sided: false, lit: true, plain: false }
    }

    pub fn positions(&self) -> [DVec3; 3] {
        self.corners.map(|corner| corner.position)
    }

    pub fn uvs(&self) -> [DVec2; 3] {
        self.corners.map(|corner| corner.uv)
    }

    pub fn polygon(&self) -> Polygon {
        Polygon(self.positions().to_vec())
    }

    /// The normal, as long as the area.
    pub fn area_vector(&self) -> DVec3 {
        let [a, b, c] = self.positions();
        (b - a).cross(c - a) / 2.0
    }

    /// Its other side.
    pub fn reversed(mut self) -> Self {
        self.corners.swap(1, 2);
        self.corners.iter_mut().for_each(|corner| corner.normal = -corner.normal);
        self
    }
}

impl Vertex {
    /// A white vertex that moves with `node` alone.
    pub fn new(position: DVec3, node: usize) -> Self {
        let weights = [(node as u16, 1.0), (0, 0.0), (0, 0.0), (0, 0.0)];
        Self { position, normal: Vec3::ZERO, uv: DVec2::ZERO, colour: Vec3::ONE, weights }
    }
}

pub fn bounds<'a>(triangles: impl IntoIterator<Item = &'a Triangle>) -> Aabb {
    Aabb::around(triangles.into_iter().flat_map(Triangle::positions))
}

/// A key that is equal for points a hundredth of a millimetre apart or so.
pub fn welded(point: DVec3) -> [i64; 3] {
    (point * 65536.0).round().as_i64vec3().to_array()
}
