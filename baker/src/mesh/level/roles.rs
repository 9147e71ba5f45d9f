//! What the names and properties of a level's objects say that they are.

use crate::mesh::document::{Document, Node};

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Scenery,
    Portal,
    /// Part of the door, lift or trigger that this node is.
    Moving(usize),
}

pub struct Roles {
    /// The rooms' names.
    pub rooms: Vec<String>,
    /// For each node, the room that it is, or is a child of.
    pub room_of: Vec<Option<usize>>,
    pub role_of: Vec<Role>,
}

impl Roles {
    pub fn new(document: &Document) -> Self {
        let mut roles = Self { rooms: Vec::new(), room_of: Vec::new(), role_of: Vec::new() };
        for (index, node) in document.nodes.iter().enumerate() {
            let inherited = node.parent.map(|parent| (roles.room_of[parent], roles.role_of[parent]));
            let (mut room, mut role) = inherited.unwrap_or((None, Role::Scenery));
            if let Some(name) = room_name(node) {
                // Exporters repeat an object's name on its group.
                if room.is_none_or(|room| roles.rooms[room] != name) {
                    room = Some(roles.rooms.len());
                    roles.rooms.push(name);
                }
                role = Role::Scenery;
            } else if without_ending(node, "-portal").is_some() {
                role = Role::Portal;
            } else if class(node).is_some_and(|class| is_volume(class) || is_mover(class)) {
                role = Role::Moving(index);
            }
            roles.room_of.push(room);
            roles.role_of.push(role);
        }
        roles
    }
}

/// A room's name is its object's, less the `-room`.
pub fn room_name(node: &Node) -> Option<String> {
    without_ending(node, "-room")
}

/// Blender adds `.001` to the name of a copy, and in an OBJ file `_` and the name of the mesh, such as `Cube`.
fn without_ending(node: &Node, ending: &str) -> Option<String> {
    let at = node.name.to_ascii_lowercase().rfind(ending)?;
    let (before, after) = (&node.name[..at], &node.name[at + ending.len()..]);
    let copy = after.split_once('_').filter(|(_, mesh)| mesh.starts_with(char::is_uppercase)).map_or(after, |it| it.0);
    let is_number = |digits: &str| digits.bytes().all(|byte| byte.is_ascii_digit());
    (copy.is_empty() || copy.strip_prefix('.').is_some_and(is_number)).then(|| format!("{before}{copy}"))
}

pub fn class(node: &Node) -> Option<&str> {
    node.keys.iter().find(|(key, _)| key == "classname").map(|(_, class)| class.as_str())
}

pub fn is_start(node: &Node) -> bool {
    let name = class(node).map_or_else(|| node.plain_name(), str::to_owned).replace([' ', '-', '_'], "");
    node.is_marker && matches!(name.as_str(), "start" | "spawn" | "playerstart" | "infoplayerstart")
}

/// Whether a mesh of this class only marks out a space.
pub fn is_volume(class: &str) -> bool {
    class.starts_with("trigger")
}

fn is_mover(class: &str) -> bool {
    class.starts_with("func_") && !class.starts_with("func_detail") && class != "func_group"
}
