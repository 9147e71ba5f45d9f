//! Reads glTF skins, and chooses the pose that the triangles are stored in.

use glam::{DAffine3, DMat4};
use gltf::json;

use super::accessor::Accessor;
use super::file::File;
use crate::Result;
use crate::mesh::clip::{self, SCALE};
use crate::mesh::document::Document;

/// For each joint, its node and its inverse bind matrix.
pub type Skin = Vec<(usize, DAffine3)>;

/// `nodes` holds the document's node for each of the file's that is in the scene.
pub fn read(file: &File, skin: &json::Skin, nodes: &[Option<usize>]) -> Result<Skin> {
    let matrices = skin.inverse_bind_matrices.map(|index| Accessor::new(file, index)).transpose()?;
    let identity = DMat4::IDENTITY.to_cols_array();
    let joint = |(at, index): (usize, &json::Index<json::Node>)| {
        let node = nodes.get(index.value()).copied().flatten();
        let node = node.ok_or_else(|| file.error(format!("node {index} is a joint, but is not in the scene")))?;
        let matrix = matrices.as_ref().map_or(Ok(identity), |matrices| matrices.get(at, identity))?;
        Ok((node, DAffine3::from_mat4(DMat4::from_cols_array(&matrix))))
    };
    skin.joints.iter().enumerate().map(joint).collect()
}

/// Sets each node's `bound`. Every other pose is reached from this one, so joints go where their skins were bound,
/// and a node that clips grow from little or nothing gets its full size.
pub fn bind<'a>(document: &mut Document, skins: impl Iterator<Item = &'a Skin>) {
    let mut locals: Vec<_> = document.nodes.iter().map(|node| node.local).collect();
    let mut largest: Vec<_> = document.nodes.iter().map(|node| node.placement[SCALE].abs()).collect();
    for (&node, curves) in document.clips.iter().flat_map(|clip| &clip.curves) {
        let keys = curves[SCALE].iter().flat_map(|curve| (0..curve.times.len()).map(|key| curve.key(key).abs()));
        largest[node] = keys.fold(largest[node], glam::DVec4::max);
    }
    for ((node, local), largest) in document.nodes.iter().zip(&mut locals).zip(largest) {
        let mut placement = node.placement;
        if largest.cmpgt(placement[SCALE].abs() * 1.5).any() {
            placement[SCALE] = largest * placement[SCALE].signum();
            *local = clip::matrix(placement);
        }
    }
    let mut fixed = vec![None; locals.len()];
    let place = |document: &mut Document, fixed: &[Option<DAffine3>]| {
        for (index, &local) in locals.iter().enumerate() {
            let free = document.nodes[index].parent.map_or(local, |parent| document.nodes[parent].bound * local);
            document.nodes[index].bound = fixed[index].unwrap_or(free);
        }
    };
    place(document, &fixed);
    for skin in skins {
        let Some(&(first, inverse_bind)) = skin.first() else { continue };
        let mesh_to_world = fixed[first].unwrap_or(document.nodes[first].bound) * inverse_bind;
        for &(node, inverse_bind) in skin {
            let bound = mesh_to_world * inverse_bind.inverse();
            fixed[node] = fixed[node].or(bound.inverse().is_finite().then_some(bound));
        }
    }
    place(document, &fixed);
}
