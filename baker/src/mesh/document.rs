//! What every mesh format is read into. It is in metres, with Z up.

use std::path::{Path, PathBuf};

use glam::{DAffine3, DMat4, DVec2, DVec3, Vec3};
use rustc_hash::FxHashMap;

use super::clip::{Clip, Placement};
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
/// The cosine of the widest angle between a face and a normal that is made up for it: 25°.
const SLIGHT: f32 = 0.9;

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
    pub clips: Vec<Clip>,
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
    /// Its place against its parent at rest, and the same in the parts that clips move.
    pub local: DAffine3,
    pub placement: Placement,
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
    /// Whether the texel at any of its corners can stand for all of it.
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

    /// Puts the triangles in the rest pose for good.
    pub fn settle(&mut self) -> Result<()> {
        self.triangles = self.at_rest(&self.triangles);
        self.rest_pose().into_iter().zip(&mut self.nodes).for_each(|(rest, node)| node.bound = rest);
        self.check()
    }

    /// Moves triangles of this document from the pose that they are stored in to the rest pose.
    pub fn at_rest(&self, triangles: &[Triangle]) -> Vec<Triangle> {
        let change = |(rest, node): (DAffine3, &Node)| (rest != node.bound).then(|| rest * node.bound.inverse());
        let changes: Vec<_> = self.rest_pose().into_iter().zip(&self.nodes).map(change).collect();
        let moved = |vertex: Vertex| match vertex.shares().any(|(node, _)| changes[node].is_some()) {
            true => vertex.moved(
                vertex
                    .shares()
                    .map(|(node, share)| (changes[node].filter(DAffine3::is_finite).unwrap_or_default(), share)),
            ),
            false => vertex,
        };
        triangles.iter().map(|triangle| Triangle { corners: triangle.corners.map(moved), ..*triangle }).collect()
    }

    /// Each node's place in the world at rest.
    fn rest_pose(&self) -> Vec<DAffine3> {
        let mut pose: Vec<DAffine3> = Vec::new();
        for node in &self.nodes {
            pose.push(node.parent.map_or(node.local, |parent| pose[parent] * node.local));
        }
        pose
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
        self.fill_in_normals();
        Ok(())
    }

    /// Smooths over slight creases, so that the triangles along them can share vertices.
    fn fill_in_normals(&mut self) {
        let mut sums: FxHashMap<_, Vec3> = FxHashMap::default();
        let flat = |triangle: &Triangle| triangle.area_vector().normalize().as_vec3();
        for triangle in &self.triangles {
            for corner in triangle.corners.iter().filter(|corner| corner.normal.try_normalize().is_none()) {
                *sums.entry(welded(corner.position)).or_default() += flat(triangle);
            }
        }
        for triangle in &mut self.triangles {
            let flat = flat(triangle);
            for corner in &mut triangle.corners {
                let smooth = || sums.get(&welded(corner.position))?.try_normalize().filter(|it| it.dot(flat) > SLIGHT);
                corner.normal = corner.normal.try_normalize().or_else(smooth).unwrap_or(flat);
            }
        }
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
}

impl Vertex {
    /// A white vertex that moves with `node` alone.
    pub fn new(position: DVec3, node: usize) -> Self {
        Self { position, normal: Vec3::ZERO, uv: DVec2::ZERO, colour: Vec3::ONE, weights: Self::carried_by(node) }
    }

    /// The weights of a vertex that moves with `node` alone.
    pub fn carried_by(node: usize) -> [(u16, f32); 4] {
        [(node as u16, 1.0), (0, 0.0), (0, 0.0), (0, 0.0)]
    }

    /// The weights that are not 0.
    pub fn shares(&self) -> impl Iterator<Item = (usize, f64)> + use<> {
        self.weights.into_iter().filter(|&(_, share)| share > 0.0).map(|(node, share)| (node.into(), share.into()))
    }

    /// Moves it by a mix of transforms, whose shares add up to 1.
    pub fn moved(self, mix: impl IntoIterator<Item = (DAffine3, f64)>) -> Self {
        let add = |sum: DMat4, (transform, share): (DAffine3, f64)| sum + DMat4::from(transform) * share;
        let transform = DAffine3::from_mat4(mix.into_iter().fold(DMat4::ZERO, add));
        let normal = (transform.matrix3.inverse().transpose() * self.normal.as_dvec3()).normalize_or_zero();
        Self { position: transform.transform_point3(self.position), normal: normal.as_vec3(), ..self }
    }
}

pub fn bounds<'a>(triangles: impl IntoIterator<Item = &'a Triangle>) -> Aabb {
    Aabb::around(triangles.into_iter().flat_map(Triangle::positions))
}

/// A key that is equal for points a hundredth of a millimetre apart or so.
pub fn welded(point: DVec3) -> [i64; 3] {
    (point * 65536.0).round().as_i64vec3().to_array()
}
