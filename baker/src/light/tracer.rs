//! Finds what a ray or a point meets. The answers do not depend on threads or timing.

use glam::DVec3;
use obvhs::bvh2::{Bvh2, builder::build_bvh2};
use obvhs::cwbvh::{CwBvh, builder::build_cwbvh};
use obvhs::ray::Ray;
use obvhs::rt_triangle::RtTriangle;
use obvhs::{BvhBuildParams, aabb};

use crate::polygon::Aabb;

/// Triangles are grown by up to this many metres, so that no ray slips between two that share an edge.
const OVERLAP: f64 = 5e-4;

/// A stretch of a ray.
#[derive(Clone, Copy)]
pub struct Segment {
    pub from: DVec3,
    /// Of length 1.
    pub direction: DVec3,
    pub length: f64,
}

impl Segment {
    pub fn at(&self, distance: f64) -> DVec3 {
        self.from + self.direction * distance
    }

    fn ray(&self) -> Ray {
        Ray::new(narrow(self.from), narrow(self.direction), 0.0, self.length as f32)
    }
}

/// Where a segment passes through a triangle.
#[derive(Clone, Copy)]
pub struct Crossing<T> {
    pub distance: f64,
    pub from_front: bool,
    pub tag: T,
}

/// Triangles, each with a tag.
pub struct Tracer<T> {
    tree: CwBvh,
    triangles: Vec<(RtTriangle, T)>,
}

impl<T: Copy> Tracer<T> {
    /// Takes triangles that are anticlockwise from the front.
    pub fn new(triangles: impl IntoIterator<Item = ([DVec3; 3], T)>) -> Self {
        let sound = triangles.into_iter().filter_map(|(corners, tag)| Some((grown(corners)?, tag)));
        let triangles: Vec<_> =
            sound.map(|([a, b, c], tag)| (RtTriangle::new(narrow(a), narrow(b), narrow(c)), tag)).collect();
        let boxes: Vec<_> = triangles.iter().map(|(triangle, _)| triangle.aabb()).collect();
        let tree = build_cwbvh(&boxes, BvhBuildParams::medium_build(), &mut Default::default());
        Self { triangles: tree.primitive_indices.iter().map(|&index| triangles[index as usize]).collect(), tree }
    }

    pub fn is_empty(&self) -> bool {
        self.triangles.is_empty()
    }

    pub fn misses(&self, segment: Segment) -> bool {
        self.is_empty()
            || self.tree.ray_traverse_miss(segment.ray(), |ray, index| self.triangles[index].0.intersect(ray))
    }

    /// Whether the box of some triangle touches `bounds`.
    pub fn has_any_near(&self, bounds: Aabb) -> bool {
        !self.is_empty() && self.has_any_below(0, &narrow_box(bounds))
    }

    fn has_any_below(&self, node: u32, bounds: &aabb::Aabb) -> bool {
        let node = &self.tree.nodes[node as usize];
        let is_near = |&child: &usize| !node.is_child_empty(child) && node.child_aabb(child).intersect_aabb(bounds);
        (0..8).filter(is_near).any(|child| {
            if !node.is_leaf(child) {
                return self.has_any_below(node.child_node_index(child), bounds);
            }
            let (first, count) = node.child_primitives(child);
            (first..first + count).any(|index| self.triangles[index as usize].0.aabb().intersect_aabb(bounds))
        })
    }

    /// All crossings, from near to far.
    pub fn crossings(&self, segment: Segment) -> Vec<Crossing<T>> {
        let mut crossings = Vec::new();
        if !self.is_empty() {
            self.tree.ray_traverse_anyhit(segment.ray(), |ray, index| {
                let (triangle, tag) = &self.triangles[index];
                let distance = f64::from(triangle.intersect(ray));
                if distance.is_finite() {
                    // The library's `ng` points to the back.
                    crossings.push(Crossing { distance, from_front: triangle.ng.dot(ray.direction) > 0.0, tag: *tag });
                }
            });
        }
        crossings.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        crossings
    }
}

/// `None` for a triangle without area.
fn grown([a, b, c]: [DVec3; 3]) -> Option<[DVec3; 3]> {
    let sides = DVec3::new(b.distance(c), c.distance(a), a.distance(b));
    let incentre = (a * sides.x + b * sides.y + c * sides.z) / sides.element_sum();
    let inradius = (b - a).cross(c - a).length() / sides.element_sum();
    (inradius > 1e-7).then(|| [a, b, c].map(|corner| incentre.lerp(corner, 1.0 + (OVERLAP / inradius).min(0.01))))
}

/// Things, each within a box.
pub struct Boxes<T> {
    tree: Bvh2,
    things: Vec<T>,
}

impl<T> Boxes<T> {
    pub fn new(things: Vec<T>, bounds: impl Fn(&T) -> Aabb) -> Self {
        let boxes: Vec<_> = things.iter().map(bounds).map(narrow_box).collect();
        Self { tree: build_bvh2(&boxes, BvhBuildParams::fast_build(), &mut Default::default()), things }
    }

    /// Visits each thing whose box holds `point`, and perhaps some near it.
    pub fn each_at<'s>(&'s self, point: DVec3, mut visit: impl FnMut(&'s T)) {
        self.tree.point_traverse(narrow(point), |tree, node| {
            let leaf = &tree.nodes[node as usize];
            (leaf.first_index..leaf.first_index + leaf.prim_count).for_each(|slot| visit(self.thing(slot as usize)));
            true
        });
    }

    /// Visits each thing whose box `segment` passes through, and perhaps some near it.
    pub fn each_along(&self, segment: Segment, mut visit: impl FnMut(&T)) {
        if !self.things.is_empty() {
            self.tree.ray_traverse_anyhit(segment.ray(), |_, slot| visit(self.thing(slot)));
        }
    }

    fn thing(&self, slot: usize) -> &T {
        &self.things[self.tree.primitive_indices[slot] as usize]
    }
}

fn narrow_box(Aabb { min, max }: Aabb) -> aabb::Aabb {
    aabb::Aabb::new(narrow(min), narrow(max))
}

/// The library's vector, which is of another version of glam.
fn narrow<V: From<[f32; 3]>>(vector: DVec3) -> V {
    vector.as_vec3().to_array().into()
}
