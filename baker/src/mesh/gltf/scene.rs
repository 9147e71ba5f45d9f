//! Reads the nodes of a glTF scene, with their properties and lights.

use glam::{DAffine3, DVec3, Mat4, Vec3, Vec4};
use gltf::json::extensions::scene::khr_lights_punctual::Type;
use gltf::json::{self, Index};
use serde_json::Value;

use super::file::File;
use crate::Result;
use crate::mesh::clip;
use crate::mesh::document::{Document, MAX_NODES, Node, Y_UP};
use crate::scene::Lamp;

/// Adds the scene's nodes to `document`, in the pose that they rest in. Returns the file's node for each after the
/// root, and the document's node for each of the file's.
pub fn read<'a>(file: &'a File, document: &mut Document) -> Result<(Vec<&'a json::Node>, Vec<Option<usize>>)> {
    let root = &file.root;
    if root.nodes.len() > MAX_NODES {
        return Err(file.error(format!("the file is over the limit of {MAX_NODES} nodes")));
    }
    let scene = root.scene.map(|index| file.get(index, "scene")).transpose()?.or(root.scenes.first());
    let keys = scene.map(|scene| keys(&scene.extras)).unwrap_or_default();
    document.nodes[0] = Node { local: Y_UP, bound: Y_UP, keys, ..Node::default() };

    let (mut sources, mut numbers) = (Vec::new(), vec![None; root.nodes.len()]);
    let tops = scene.map_or_else(|| parentless(root), |scene| scene.nodes.clone());
    let mut waiting: Vec<_> = tops.into_iter().rev().map(|index| (index, 0)).collect();
    while let Some((index, parent)) = waiting.pop() {
        let (source, number) = (file.get(index, "node")?, document.nodes.len());
        if numbers[index.value()].replace(number).is_some() {
            return Err(file.error(format!("node {index} has two parents, or is its own ancestor")));
        }
        let mut node = node(source, index);
        (node.parent, node.bound) = (Some(parent), document.nodes[parent].bound * node.local);
        if !node.bound.is_finite() {
            return Err(file.error(format!("the transform of \"{}\" is not finite", node.name)));
        }
        document.lamps.extend(lamp(file, source, node.bound)?);
        document.nodes.push(node);
        sources.push(source);
        waiting.extend(source.children.iter().flatten().rev().map(|&child| (child, number)));
    }
    Ok((sources, numbers))
}

fn parentless(root: &json::Root) -> Vec<Index<json::Node>> {
    let children: rustc_hash::FxHashSet<_> =
        root.nodes.iter().flat_map(|node| node.children.iter().flatten()).collect();
    (0..root.nodes.len() as u32).map(Index::new).filter(|index| !children.contains(index)).collect()
}

fn node(source: &json::Node, index: Index<json::Node>) -> Node {
    let vector = |vector: Option<[f32; 3]>, default| vector.map_or(default, Vec3::from).as_dvec3().extend(0.0);
    let rotation = source.rotation.map_or(Vec4::W, |rotation| rotation.0.into()).as_dvec4();
    let mut placement = [vector(source.translation, Vec3::ZERO), rotation, vector(source.scale, Vec3::ONE)];
    let mut local = clip::matrix(placement);
    if let Some(matrix) = source.matrix {
        local = DAffine3::from_mat4(Mat4::from_cols_array(&matrix).as_dmat4());
        let (scale, rotation, translation) = local.to_scale_rotation_translation();
        placement = [translation.extend(0.0), rotation.into(), scale.extend(0.0)];
    }
    let is_lamp = source.extensions.as_ref().is_some_and(|it| it.khr_lights_punctual.is_some());
    Node {
        name: source.name.clone().unwrap_or_else(|| format!("node {index}")),
        local,
        placement,
        mesh: source.mesh.map(|mesh| mesh.value()).filter(|_| source.skin.is_none() && source.weights.is_none()),
        is_marker: source.name.is_some() && source.mesh.is_none() && source.camera.is_none() && !is_lamp,
        keys: keys(&source.extras),
        ..Node::default()
    }
}

/// Custom properties, as a map would spell them.
fn keys(extras: &json::Extras) -> Vec<(String, String)> {
    fn spell(value: &Value) -> String {
        match value {
            Value::String(text) => text.clone(),
            Value::Bool(flag) => u8::from(*flag).to_string(),
            Value::Array(items) => items.iter().map(spell).collect::<Vec<_>>().join(" "),
            other => other.to_string(),
        }
    }
    let properties = extras.as_ref().and_then(|raw| serde_json::from_str::<serde_json::Map<_, _>>(raw.get()).ok());
    properties.into_iter().flatten().map(|(key, value)| (key, spell(&value))).collect()
}

fn lamp(file: &File, source: &json::Node, world: DAffine3) -> Result<Option<Lamp>> {
    let Some(lamp) = source.extensions.as_ref().and_then(|it| it.khr_lights_punctual.as_ref()) else { return Ok(None) };
    let light = file.get(lamp.light, "light")?;
    let kind = file.valid(light.type_, format_args!("the type of light {}", lamp.light))?;
    let intensity = f64::from(light.intensity * Vec3::from(light.color).dot(Vec3::new(0.2126, 0.7152, 0.0722)));
    if !(0.0..f64::INFINITY).contains(&intensity) {
        return Err(file.error(format!("the intensity of light {} is negative or not finite", lamp.light)));
    }
    let angles = light.spot.as_ref().map(|spot| [spot.inner_cone_angle, spot.outer_cone_angle].map(f64::from));
    Ok(Some(Lamp {
        position: (kind != Type::Directional).then_some(world.translation),
        direction: world.transform_vector3(DVec3::NEG_Z).normalize_or(DVec3::NEG_Z),
        intensity,
        range: light.range.filter(|&range| range > 0.0).map(f64::from),
        cone: (kind == Type::Spot).then(|| angles.unwrap_or([0.0, std::f64::consts::FRAC_PI_4])),
    }))
}
