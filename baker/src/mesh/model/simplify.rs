//! Takes triangles out of a mesh where they are missed least.

use std::collections::BTreeMap;

use glam::{DVec3, Vec3};
use optimesh::simplifier::{self, Attributes, SimplifyTarget, VertexData};
use rustc_hash::FxHashMap;

use crate::mesh::document::{Document, Triangle, Vertex, bounds};

/// How much a change of normal counts against a move by the whole size of the model.
const NORMAL_WEIGHT: f32 = 0.02;
/// The same for a change of texture coordinates, colour or joints.
const COLOUR_WEIGHT: f32 = 0.2;
/// The numbers of a vertex besides its position.
const ATTRIBUTES: usize = 11;

/// At most `most` triangles that look like `triangles`. Their vertices are among the originals, so each keeps its
/// weights and its place in its texture.
pub fn to_count(triangles: &[Triangle], most: usize, document: &Document) -> Vec<Triangle> {
    let size = bounds(triangles).size().max_element();
    let moves = f64::from(u8::from(!document.clips.is_empty()));
    let pivots: Vec<_> = document.nodes.iter().map(|node| node.bound.translation * moves / size).collect();
    let parts = parts(triangles, &pivots);
    let within = |error: f64| parts.iter().flat_map(|part| part.within(error, size)).collect::<Vec<_>>();
    // One bound on the error shares the triangles out among the parts.
    let (mut too_fine, mut enough, mut best) = (size * 1e-5, size * 4.0, Vec::new());
    for _ in 0..14 {
        let error = (too_fine * enough).sqrt();
        let simpler = within(error);
        if simpler.len() > most {
            too_fine = error;
        } else {
            (enough, best) = (error, simpler);
        }
    }
    best
}

/// As few triangles as stay within `error` metres of the shape of `triangles`.
pub fn shape(triangles: &[Triangle], error: f64) -> Vec<Triangle> {
    let bare = |triangle: &Triangle| Triangle::new(triangle.positions().map(|point| Vertex::new(point, 0)), 0, 0);
    Part::new(&triangles.iter().map(bare).collect::<Vec<_>>(), &[], &[DVec3::ZERO]).within(error, 1.0)
}

/// Triangles that are drawn alike, with shared vertices.
struct Part {
    like: Triangle,
    vertices: Vec<Vertex>,
    indices: Vec<u32>,
    positions: Vec<f32>,
    attributes: Vec<[f32; ATTRIBUTES]>,
    locks: Vec<u8>,
    size: f64,
}

fn parts(triangles: &[Triangle], pivots: &[DVec3]) -> Vec<Part> {
    let mut groups: BTreeMap<_, Vec<Triangle>> = BTreeMap::new();
    let mut owners = FxHashMap::default();
    for triangle in triangles {
        groups.entry((triangle.node, triangle.look)).or_default().push(*triangle);
        for point in triangle.positions() {
            let owner = owners.entry((triangle.node, bits(point))).or_insert(Some(triangle.look));
            *owner = owner.filter(|&look| look == triangle.look);
        }
    }
    let part = |group: &Vec<Triangle>| {
        let points = group.iter().flat_map(Triangle::positions);
        let shared: Vec<_> = points.filter(|&point| owners[&(group[0].node, bits(point))].is_none()).collect();
        Part::new(group, &shared, pivots)
    };
    groups.values().map(part).collect()
}

impl Part {
    /// The `shared` points stay, so that no gap opens towards the other parts that have them.
    fn new(triangles: &[Triangle], shared: &[DVec3], pivots: &[DVec3]) -> Self {
        let (mut vertices, mut attributes, mut known) = (Vec::new(), Vec::new(), FxHashMap::default());
        let mut index_of = |vertex: &Vertex| {
            let (normal, uv, colour) = (vertex.normal, vertex.uv.as_vec2(), vertex.colour);
            // The mean of its joints' pivots changes where the mesh bends, and so keeps triangles there.
            let pivot = vertex.shares().map(|(node, share)| pivots[node] * share).sum::<DVec3>().as_vec3();
            let values =
                [normal.x, normal.y, normal.z, uv.x, uv.y, colour.x, colour.y, colour.z, pivot.x, pivot.y, pivot.z];
            *known.entry((bits(vertex.position), values.map(f32::to_bits))).or_insert_with(|| {
                vertices.push(*vertex);
                attributes.push(values);
                vertices.len() as u32 - 1
            })
        };
        let indices = triangles.iter().flat_map(|triangle| &triangle.corners).map(&mut index_of).collect();

        // Creases may be smoothed over, but not seams in the texture or the colour.
        let mut locks: FxHashMap<_, _> = FxHashMap::default();
        for vertex in &vertices {
            let (first, lock) = locks.entry(bits(vertex.position)).or_insert((vertex, 0));
            if !first.uv.abs_diff_eq(vertex.uv, 1e-3) || !first.colour.abs_diff_eq(vertex.colour, 0.02) {
                *lock = simplifier::SIMPLIFY_VERTEX_PROTECT;
            }
        }
        for &point in shared {
            locks.entry(bits(point)).and_modify(|(_, lock)| *lock = simplifier::SIMPLIFY_VERTEX_LOCK);
        }
        let locks = vertices.iter().map(|vertex| locks[&bits(vertex.position)].1).collect();
        let bounds = bounds(triangles);
        let positions = vertices.iter().flat_map(|it| (it.position - bounds.min).as_vec3().to_array()).collect();
        let like = Triangle { two_sided: triangles.iter().any(|triangle| triangle.two_sided), ..triangles[0] };
        Self { like, vertices, indices, positions, attributes, locks, size: bounds.size().max_element() }
    }

    fn within(&self, error: f64, model_size: f64) -> Vec<Triangle> {
        let mut weights = [COLOUR_WEIGHT; ATTRIBUTES];
        weights[..3].fill(NORMAL_WEIGHT);
        let weights = weights.map(|weight| weight * (model_size / self.size) as f32);
        let mut kept = vec![0; self.indices.len()];
        let options =
            simplifier::SIMPLIFY_ERROR_ABSOLUTE | simplifier::SIMPLIFY_PERMISSIVE | simplifier::SIMPLIFY_PRUNE;
        let (count, _) = simplifier::simplify_with_attributes(
            &mut kept,
            &self.indices,
            &VertexData { positions: &self.positions, count: self.vertices.len(), stride: size_of::<Vec3>() },
            &Attributes {
                data: self.attributes.as_flattened(),
                stride: 4 * weights.len(),
                weights: &weights,
                count: ATTRIBUTES,
            },
            Some(&self.locks),
            &SimplifyTarget { target_index_count: 0, target_error: error as f32, options },
        );
        let corners = kept[..count].as_chunks().0.iter().map(|it: &[u32; 3]| it.map(|at| self.vertices[at as usize]));
        corners.map(|corners| Triangle { corners, ..self.like }).collect()
    }
}

fn bits(point: DVec3) -> [u64; 3] {
    (point + 0.0).to_array().map(f64::to_bits)
}
