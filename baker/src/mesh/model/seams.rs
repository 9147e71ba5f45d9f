//! Mends the texture coordinates and normals of simplified triangles.
//!
//! Holding every seam in place leaves too little to take out of a model that has many. So a triangle may end up with
//! its corners on several islands of its texture, and is then moved to the one that it lies closest to.

use glam::{DVec3, Vec3};
use rustc_hash::FxHashMap;

use crate::mesh::document::{Triangle, Vertex, welded};

/// Equal for vertices that differ in their normals at most.
pub type Key = ([i64; 3], [i64; 2], [u8; 3]);

/// The stretches of a mesh over which texture and colour run on without a seam.
pub struct Islands<'a> {
    triangles: Vec<Vec<&'a Triangle>>,
    /// Each vertex's island, and the normals that it has.
    vertices: FxHashMap<Key, (usize, Vec<Vec3>)>,
}

impl<'a> Islands<'a> {
    pub fn key(vertex: &Vertex) -> Key {
        let uv = (vertex.uv * 4096.0).round().as_i64vec2();
        (welded(vertex.position), uv.into(), (vertex.colour * 255.0).as_u8vec3().into())
    }

    pub fn new(triangles: &'a [Triangle]) -> Self {
        let mut users: FxHashMap<Key, Vec<(usize, Vec3)>> = FxHashMap::default();
        for (index, triangle) in triangles.iter().enumerate() {
            triangle.corners.iter().for_each(|it| users.entry(Self::key(it)).or_default().push((index, it.normal)));
        }
        let mut islands = Self { triangles: Vec::new(), vertices: FxHashMap::default() };
        let mut seen = vec![false; triangles.len()];
        for first in 0..triangles.len() {
            let (mut island, mut waiting) = (Vec::new(), vec![first]);
            while let Some(index) = waiting.pop() {
                if std::mem::replace(&mut seen[index], true) {
                    continue;
                }
                island.push(&triangles[index]);
                for (key, users) in triangles[index].corners.iter().filter_map(|it| users.remove_entry(&Self::key(it)))
                {
                    waiting.extend(users.iter().map(|user| user.0));
                    islands.vertices.insert(key, (islands.triangles.len(), users.iter().map(|user| user.1).collect()));
                }
            }
            islands.triangles.push(island);
        }
        islands
    }

    /// `triangle` is made of vertices of this mesh.
    pub fn mend(&self, triangle: &mut Triangle) {
        let (flat, centre) = (triangle.area_vector().normalize().as_vec3(), triangle.polygon().centre());
        let known = triangle.corners.each_ref().map(|corner| &self.vertices[&Self::key(corner)]);
        for (corner, (_, normals)) in triangle.corners.iter_mut().zip(known) {
            // Smoothing over a slight crease lets triangles share the vertex.
            let smooth = normals.iter().sum::<Vec3>().normalize_or(flat);
            let nearest = normals.iter().copied().max_by(|a, b| a.dot(flat).total_cmp(&b.dot(flat)));
            corner.normal = nearest.filter(|_| smooth.dot(flat) < 0.5).unwrap_or(smooth);
        }
        let islands = known.map(|(island, _)| *island);
        if islands == [islands[0]; 3] {
            return;
        }
        let middles = |island: usize| self.triangles[island].iter().map(move |it| (island, it.polygon().centre()));
        let Some(home) = nearest(islands.into_iter().flat_map(middles), centre) else { return };
        for (corner, _) in triangle.corners.iter_mut().zip(islands).filter(|&(_, island)| island != home) {
            let natives = self.triangles[home].iter().flat_map(|it| &it.corners).map(|it| (it, it.position));
            if let Some(native) = nearest(natives, corner.position) {
                (corner.uv, corner.colour) = (native.uv, native.colour);
            }
        }
    }
}

fn nearest<T>(candidates: impl Iterator<Item = (T, DVec3)>, point: DVec3) -> Option<T> {
    candidates.min_by(|a, b| a.1.distance_squared(point).total_cmp(&b.1.distance_squared(point))).map(|it| it.0)
}
