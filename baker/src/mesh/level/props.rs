//! Makes props of a level's dense objects, which would cut its faces into thousands.

use std::collections::BTreeMap;

use glam::{DAffine3, DVec3};
use rustc_hash::FxHashMap;

use super::roles::{Roles, room_name};
use crate::mesh::document::{Document, Triangle, bounds};
use crate::mesh::model::{ModelSource, simplify};
use crate::scene::{Material, Prop, Scene};

/// How far a prop's collision may lie from its surface, in metres.
const COLLISION_ERROR: f64 = 0.04;

/// Takes the triangles of dense objects out of `scenery`, and adds models of them to `scene`. Returns the props,
/// and simpler triangles for bodies to run into.
pub fn take(
    scenery: &mut Vec<Triangle>,
    document: &Document,
    roles: &Roles,
    materials: &[Material],
    scene: &mut Scene,
) -> (Vec<Prop>, Vec<Triangle>) {
    let whole = bounds(&*scenery).size();
    let mut objects: BTreeMap<usize, Vec<Triangle>> = BTreeMap::new();
    scenery.drain(..).for_each(|triangle| objects.entry(triangle.node).or_default().push(triangle));
    let (mut props, mut collision, mut models) = (Vec::new(), Vec::new(), FxHashMap::default());
    for (index, mut triangles) in objects {
        let node = &document.nodes[index];
        if room_name(node).is_some() || !is_prop(&triangles, roles.room_of[index].is_some(), whole) {
            scenery.append(&mut triangles);
            continue;
        }
        collision.extend(simplify::shape(&triangles, COLLISION_ERROR));
        // The first use of a mesh is the model, and the others are moved from there.
        let handedness = node.bound.matrix3.determinant();
        let key = (node.mesh.filter(|_| handedness != 0.0).ok_or(index), handedness < 0.0);
        let &mut (model, first, foot) = models.entry(key).or_insert_with(|| {
            let bounds = bounds(&triangles);
            let foot = bounds.centre().with_z(bounds.min.z);
            triangles.iter_mut().flat_map(|it| &mut it.corners).for_each(|corner| corner.position -= foot);
            scene.models.push(ModelSource::still(&node.name, triangles, materials, &mut scene.materials));
            (scene.models.len() - 1, index, DAffine3::from_translation(foot))
        });
        let moved = if first == index { foot } else { node.bound * document.nodes[first].bound.inverse() * foot };
        props.push(Prop { model, transform: moved });
    }
    (props, collision)
}

/// Furniture is a prop. So are trees and wall pieces from a kit, but a room needs its walls as faces, and an object
/// that covers most of the level's `whole` size is the level.
fn is_prop(triangles: &[Triangle], is_in_room: bool, whole: DVec3) -> bool {
    let size = bounds(triangles).size();
    let middle_side = size.element_sum() - size.min_element() - size.max_element();
    let is_dense = (triangles.len() > 100 && middle_side < 2.5) || (triangles.len() > 400 && !is_in_room);
    is_dense && size.max_element() < 8.0 && size.x * size.y < whole.x * whole.y / 2.0
}
