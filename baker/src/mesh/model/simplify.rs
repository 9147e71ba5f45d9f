//! Takes triangles out of a mesh where they are missed least.

use std::collections::BTreeMap;

use glam::{DVec3, Vec3};
use optimesh::simplifier::{self, Attributes, SimplifyTarget, VertexData};
use rustc_hash::FxHashMap;

use super::seams::Islands;
use crate::mesh::document::{Document, Triangle, Vertex, bounds, welded};

/// How much a change from black to white counts against a move by the whole size of the model.
const COLOUR_WEIGHT: f32 = 0.1;
/// How much a move of the joint that a vertex follows counts against a move of the vertex.
const JOINT_WEIGHT: f32 = 0.2;

/// What a vertex shows, and the mean of its joints' pivots, which changes where the mesh bends.
type Traits = [Vec3; 2];

/// At most `most` triangles that look like `triangles`. Their vertices are among the originals, so each keeps its
/// weights.
pub fn to_count(triangles: &[Triangle], most: usize, document: &Document) -> Vec<Triangle> {
    let size = bounds(triangles).size().max_element();
    let traits = |vertex: &Vertex, triangle: &Triangle| {
        let pivots = vertex.shares().map(|(node, share)| document.nodes[node].bound.translation * share);
        let inside = vertex.uv.lerp(triangle.uvs().iter().sum::<glam::DVec2>() / 3.0, 0.1);
        let colour = document.surfaces[triangle.look].colour_at(inside) * vertex.colour;
        [colour * COLOUR_WEIGHT * size as f32, pivots.sum::<DVec3>().as_vec3() * JOINT_WEIGHT]
    };
    let groups = groups(triangles);
    let parts: Vec<_> = groups.iter().map(|(group, shared)| Part::new(group, shared, traits)).collect();

    // One bound on the error shares the triangles out among the parts.
    let (mut too_fine, mut enough, mut best) = (size * 1e-5, size * 4.0, Vec::new());
    for _ in 0..12 {
        let error = (too_fine * enough).sqrt();
        let simpler: Vec<_> = parts.iter().map(|part| part.within(error)).collect();
        if simpler.iter().map(Vec::len).sum::<usize>() > most {
            too_fine = error;
        } else {
            (enough, best) = (error, simpler);
        }
    }
    let mended = |((group, _), mut kept): (&(Vec<Triangle>, _), Vec<Triangle>)| {
        let islands = Islands::new(group);
        kept.iter_mut().for_each(|triangle| islands.mend(triangle));
        kept
    };
    groups.iter().zip(best).flat_map(mended).collect()
}

/// As few triangles as stay within `error` metres of the shape of `triangles`.
pub fn shape(triangles: &[Triangle], error: f64) -> Vec<Triangle> {
    let bare = |triangle: &Triangle| Triangle::new(triangle.positions().map(|point| Vertex::new(point, 0)), 0, 0);
    Part::new(&triangles.iter().map(bare).collect::<Vec<_>>(), &[], |_, _| Traits::default()).within(error)
}

/// The triangles of each node and surface, with the points that they share with the node's other surfaces.
fn groups(triangles: &[Triangle]) -> Vec<(Vec<Triangle>, Vec<DVec3>)> {
    let mut groups: BTreeMap<_, Vec<Triangle>> = BTreeMap::new();
    let mut owners = FxHashMap::default();
    for triangle in triangles {
        groups.entry((triangle.node, triangle.look)).or_default().push(*triangle);
        for point in triangle.positions() {
            let owner = owners.entry((triangle.node, welded(point))).or_insert(Some(triangle.look));
            *owner = owner.filter(|&look| look == triangle.look);
        }
    }
    let with_shared = |group: Vec<Triangle>| {
        let points = group.iter().flat_map(Triangle::positions);
        let shared = points.filter(|&point| owners[&(group[0].node, welded(point))].is_none()).collect();
        (group, shared)
    };
    groups.into_values().map(with_shared).collect()
}

/// Triangles that are drawn alike, as the simplifier wants them.
struct Part {
    like: Triangle,
    vertices: Vec<Vertex>,
    indices: Vec<u32>,
    positions: Vec<f32>,
    attributes: Vec<f32>,
    locks: Vec<u8>,
    size: f64,
}

impl Part {
    /// The `shared` points stay, so that no gap opens towards the other parts that have them.
    fn new(triangles: &[Triangle], shared: &[DVec3], traits: impl Fn(&Vertex, &Triangle) -> Traits) -> Self {
        let bounds = bounds(triangles);
        let mut part = Self {
            like: triangles[0],
            vertices: Vec::new(),
            indices: Vec::new(),
            positions: Vec::new(),
            attributes: Vec::new(),
            locks: Vec::new(),
            size: bounds.size().max_element(),
        };
        let shared: rustc_hash::FxHashSet<_> = shared.iter().copied().map(welded).collect();
        let (mut known, mut points) = (FxHashMap::default(), FxHashMap::default());
        for (triangle, vertex) in triangles.iter().flat_map(|it| it.corners.iter().map(move |corner| (it, corner))) {
            let index = *known.entry(Islands::key(vertex)).or_insert_with(|| {
                let point = *points.entry(welded(vertex.position)).or_insert(vertex.position);
                part.positions.extend((point - bounds.min).as_vec3().to_array());
                part.attributes.extend(traits(vertex, triangle).into_iter().flat_map(|it| it.to_array()));
                part.locks.push(u8::from(shared.contains(&welded(point))) * simplifier::SIMPLIFY_VERTEX_LOCK);
                part.vertices.push(*vertex);
                part.vertices.len() as u32 - 1
            });
            part.indices.push(index);
        }
        part
    }

    fn within(&self, error: f64) -> Vec<Triangle> {
        // The simplifier measures positions in shares of the part's size.
        let weights = [1.0 / self.size as f32; size_of::<Traits>() / size_of::<f32>()];
        let mut kept = vec![0; self.indices.len()];
        let options =
            simplifier::SIMPLIFY_ERROR_ABSOLUTE | simplifier::SIMPLIFY_PERMISSIVE | simplifier::SIMPLIFY_PRUNE;
        let (count, _) = simplifier::simplify_with_attributes(
            &mut kept,
            &self.indices,
            &VertexData { positions: &self.positions, count: self.vertices.len(), stride: size_of::<Vec3>() },
            &Attributes {
                data: &self.attributes,
                stride: size_of::<Traits>(),
                weights: &weights,
                count: weights.len(),
            },
            Some(&self.locks),
            &SimplifyTarget { target_index_count: 0, target_error: error as f32, options },
        );
        let corners = kept[..count].as_chunks().0.iter().map(|it: &[u32; 3]| it.map(|at| self.vertices[at as usize]));
        let triangles = corners.map(|corners| Triangle { corners, ..self.like });
        triangles.filter(|triangle| triangle.area_vector().try_normalize().is_some()).collect()
    }
}
