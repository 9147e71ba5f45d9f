//! Makes entities of the objects that have custom properties, and of the empty ones.

use glam::{DAffine3, DVec3};

use super::faces;
use super::planes::Planes;
use super::roles::{self, Role, Roles};
use crate::mesh::document::{Document, Node, Triangle, bounds};
use crate::polygon::{Aabb, Plane, Polygon};
use crate::scene::{Entity, Material, Solid};

/// The least thickness of a door's or a trigger's box.
const LEAST_THICKNESS: f64 = 0.02;

/// The world, with the scene's own properties, and then the others. `moving` holds the triangles of doors, lifts
/// and triggers.
pub fn gather(document: &Document, roles: &Roles, moving: &[Triangle], materials: &[Material]) -> Vec<Entity> {
    let mut is_empty = vec![true; document.nodes.len()];
    document.nodes.iter().filter_map(|node| node.parent).for_each(|parent| is_empty[parent] = false);
    let mut owned = vec![Vec::new(); document.nodes.len()];
    for triangle in moving {
        if let Role::Moving(owner) = roles.role_of[triangle.node] {
            owned[owner].push(*triangle);
        }
    }
    let mut entities =
        vec![Entity { keys: with_defaults(&document.nodes[0], &[("classname", "worldspawn")]), ..Entity::default() }];
    for (index, node) in document.nodes.iter().enumerate().skip(1) {
        if !node.keys.is_empty() || (is_empty[index] && node.is_marker) {
            entities.push(entity(node, &owned[index], materials));
        }
    }
    entities
}

/// Which way a node's front, its -Y side in Blender, faces: in radians anticlockwise from +X.
pub fn heading(node: &Node) -> f64 {
    let front = node.bound.transform_vector3(DVec3::Z);
    libm::atan2(front.y, front.x)
}

fn entity(node: &Node, triangles: &[Triangle], materials: &[Material]) -> Entity {
    let class = if roles::is_start(node) { "info_player_start".to_owned() } else { node.plain_name() };
    let angle = format!("{}", (heading(node).to_degrees() * 100.0).round().rem_euclid(36_000.0) / 100.0);
    // A door's angle is the way that it slides, and -1 is up.
    let angle = if roles::class(node) == Some("func_door") { "-1".to_owned() } else { angle };
    let keys = with_defaults(node, &[("classname", &class), ("name", &node.name), ("angle", &angle)]);
    let mut entity = Entity { keys, origin: node.bound.translation, ..Entity::default() };
    if !triangles.is_empty() {
        entity.origin = bounds(triangles).centre();
        entity.solids.push(box_around(triangles, heading(node)));
        if !roles::is_volume(entity.class()) {
            let mut planes = Planes::default();
            entity.faces = faces::paint(faces::with_backs(faces::fronts(triangles, &mut planes)), &planes, materials);
        }
    }
    entity
}

fn with_defaults(node: &Node, defaults: &[(&str, &str)]) -> Vec<(String, String)> {
    let missing = defaults.iter().filter(|(key, _)| node.keys.iter().all(|(other, _)| other != key));
    missing.map(|&(key, value)| (key.to_owned(), value.to_owned())).chain(node.keys.iter().cloned()).collect()
}

/// The upright box that holds the triangles and is turned to `heading`.
fn box_around(triangles: &[Triangle], heading: f64) -> Solid {
    let turn = DAffine3::from_rotation_z(heading);
    let back = turn.inverse();
    let local = Aabb::around(triangles.iter().flat_map(Triangle::positions).map(|point| back.transform_point3(point)));
    let half = local.size().max(DVec3::splat(LEAST_THICKNESS)) / 2.0;
    let side = |normal: DVec3| {
        Plane::through(turn.transform_vector3(normal), turn.transform_point3(local.centre() + half * normal))
    };
    let planes: Vec<_> = DVec3::AXES.into_iter().flat_map(|axis| [side(axis), side(-axis)]).collect();
    let face = |plane: &Plane| Some((*plane, planes.iter().try_fold(Polygon::covering(plane), Polygon::behind)?));
    Solid { sides: planes.iter().filter_map(face).collect(), bodies_only: false }
}
