//! Cuts a model into clusters, and rounds their vertices.

use std::collections::BTreeMap;

use glam::{DVec2, DVec3, Vec3};
use optimesh::clusterizer::{self, Meshlet, MeshletBuffers, Positions};
use postern_core::format::{self, CLUSTER_VERTICES, Cluster, MeshVertex};
use rustc_hash::FxHashMap;

use super::ball::Ball;
use crate::mesh::document::{Triangle, Vertex};

/// More triangles than a cluster's vertices can carry in a flat mesh.
const CLUSTER_TRIANGLES: usize = 64;
/// How much a narrow cone of normals counts against a round patch, from 0 to 1.
const CONE_WEIGHT: f32 = 0.5;
/// Fewer plain triangles than this are not worth a cluster of their own.
const LEAST_PLAIN: usize = 8;
/// Triangles share a cluster only within a square of this many repeats, which keeps a quarter of a texel of the
/// largest texture within 16 bits.
const UV_TILE: f64 = 32.0;

/// Where a model's own units lie in metres.
#[derive(Clone, Copy)]
pub struct Units {
    pub centre: DVec3,
    pub metres: f64,
}

impl Units {
    pub fn of(&self, point: DVec3) -> DVec3 {
        ((point - self.centre) / self.metres).round()
    }
}

/// A cluster before its records are made.
pub struct Patch {
    pub material: usize,
    /// `Cluster` flags.
    pub flags: u8,
    pub vertices: Vec<Vertex>,
    pub triangles: Vec<[u8; 3]>,
}

pub fn cut(triangles: &[Triangle], units: Units) -> Vec<Patch> {
    let mut groups: BTreeMap<_, Vec<&Triangle>> = BTreeMap::new();
    for triangle in triangles {
        let [a, b, c] = triangle.positions().map(|point| units.of(point));
        if a == b || b == c || c == a {
            continue;
        }
        let tinted = triangle.corners.iter().any(|corner| !is_grey(corner.colour));
        let posed = triangle.corners.iter().flat_map(Vertex::shares).any(|(joint, _)| joint != 0);
        let flags = (u8::from(triangle.two_sided) * Cluster::TWO_SIDED)
            | (u8::from(tinted) * Cluster::TINTED)
            | (u8::from(posed) * Cluster::POSED);
        // Keeping to one joint keeps a cluster small in every pose.
        let joint = triangle.corners.iter().map(|corner| corner.weights[0].0).min();
        let tile = (triangle.corners[0].uv / UV_TILE).round().as_ivec2().to_array();
        groups.entry((triangle.look, flags, joint, tile)).or_default().push(triangle);
    }
    let cut_apart = |((material, flags, ..), group): ((usize, u8, _, _), Vec<&Triangle>)| {
        let (mut plain, mut textured): (Vec<_>, Vec<_>) = group.into_iter().partition(|triangle| triangle.plain);
        if plain.len() < LEAST_PLAIN && !textured.is_empty() {
            textured.append(&mut plain);
        }
        [cut_group(&plain, material, flags | Cluster::PLAIN, units), cut_group(&textured, material, flags, units)]
    };
    groups.into_iter().flat_map(cut_apart).flatten().collect()
}

/// The distinct vertices of some triangles, and each triangle's corners among them.
fn shared_vertices(triangles: &[&Triangle], flags: u8, units: Units) -> (Vec<Vertex>, Vec<[u32; 3]>) {
    let (mut vertices, mut known) = (Vec::new(), FxHashMap::default());
    let mut index_of = |vertex: Vertex| {
        let rounded: [u32; 4] = bytemuck::cast(record(&vertex, units, flags));
        let uv = (vertex.uv * 65536.0).round().as_i64vec2();
        *known.entry((rounded, uv, vertex.weights.map(|(joint, share)| (joint, share.to_bits())))).or_insert_with(
            || {
                vertices.push(vertex);
                vertices.len() as u32 - 1
            },
        )
    };
    let corners = triangles.iter().map(|triangle| triangle.corners.map(&mut index_of)).collect();
    (vertices, corners)
}

fn cut_group(triangles: &[&Triangle], material: usize, flags: u8, units: Units) -> Vec<Patch> {
    let (vertices, corners) = shared_vertices(triangles, flags, units);
    let indices = corners.as_flattened();
    let data: Vec<f32> = vertices.iter().flat_map(|vertex| units.of(vertex.position).as_vec3().to_array()).collect();
    let most = clusterizer::build_meshlets_bound(indices.len(), CLUSTER_VERTICES, CLUSTER_TRIANGLES);
    let (mut meshlets, mut members) = (vec![Meshlet::default(); most], vec![0; indices.len()]);
    let mut local = vec![0; indices.len()];
    let count = clusterizer::build_meshlets(
        &mut MeshletBuffers { meshlets: &mut meshlets, vertices: &mut members, triangles: &mut local },
        indices,
        &Positions { data: &data, count: vertices.len(), stride: size_of::<Vec3>() },
        CLUSTER_VERTICES,
        CLUSTER_TRIANGLES,
        if flags & (Cluster::TWO_SIDED | Cluster::POSED) == 0 { CONE_WEIGHT } else { 0.0 },
    );
    let patch = |meshlet: &Meshlet| {
        let members = format::run(&members, meshlet.vertex_offset, meshlet.vertex_count);
        let triangles = format::run(&local, meshlet.triangle_offset, 3 * meshlet.triangle_count).as_chunks().0.to_vec();
        Patch { material, flags, vertices: members.iter().map(|&at| vertices[at as usize]).collect(), triangles }
    };
    meshlets[..count].iter().map(patch).collect()
}

impl Patch {
    /// Its vertices' records, and its `Cluster::uv_shift`.
    pub fn records(&self, units: Units) -> (Vec<MeshVertex>, u8) {
        let uvs = || self.vertices.iter().map(|vertex| vertex.uv);
        let origin = ((uvs().fold(DVec2::MAX, DVec2::min) + uvs().fold(DVec2::MIN, DVec2::max)) / 2.0).round();
        let reach = uvs().map(|uv| (uv - origin).abs().max_element() * 65536.0).fold(0.0, f64::max);
        let shift = (0..12).find(|&shift| reach < f64::from(i32::from(i16::MAX) << shift)).unwrap_or(12);
        let uv = |vertex: &Vertex| ((vertex.uv - origin) * f64::from(65536 >> shift)).round().as_i16vec2().to_array();
        (self.vertices.iter().map(|it| MeshVertex { uv: uv(it), ..record(it, units, self.flags) }).collect(), shift)
    }

    pub fn is_posed(&self) -> bool {
        self.flags & Cluster::POSED != 0
    }

    /// `Cluster::cone_axis` and `Cluster::cone_cutoff`.
    pub fn cone(&self, units: Units) -> ([i8; 3], i8) {
        let normal = |corners: &[u8; 3]| {
            let [a, b, c] = corners.map(|corner| units.of(self.vertices[usize::from(corner)].position));
            (b - a).cross(c - a).try_normalize().map(Ball::point)
        };
        let normals: Vec<_> = self.triangles.iter().filter_map(normal).collect();
        let axis = (Ball::around(&normals).centre.normalize_or(DVec3::Z) * 127.0).round();
        let cosine = normals.iter().map(|normal| normal.centre.dot(axis.normalize())).fold(1.0, f64::min);
        let never = cosine <= 0.0 || self.flags & (Cluster::TWO_SIDED | Cluster::POSED) != 0;
        let cutoff = if never { 127.0 } else { ((1.0 - cosine * cosine).sqrt() * axis.length() + 1.0).ceil() };
        (axis.as_i8vec3().to_array(), cutoff as i8)
    }
}

fn is_grey(colour: Vec3) -> bool {
    colour.max_element() - colour.min_element() < 0.02
}

/// All of a vertex but its texture coordinates.
fn record(vertex: &Vertex, units: Units, flags: u8) -> MeshVertex {
    let [red, green, blue] = (vertex.colour * Vec3::new(31.0, 63.0, 31.0)).round().as_u16vec3().to_array();
    let tinted = flags & Cluster::TINTED != 0;
    MeshVertex {
        position: units.of(vertex.position).as_i16vec3().to_array(),
        tint: if tinted { red << 11 | green << 5 | blue } else { u16::MAX },
        uv: [0; 2],
        normal: (vertex.normal * 127.0).round().as_i8vec3().to_array(),
        shade: if tinted { 255 } else { (vertex.colour.element_sum() * 85.0).round() as u8 },
    }
}
