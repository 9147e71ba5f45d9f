//! Reads glTF animations as clips.

use glam::DVec4;
use gltf::json::animation::{self, Animation, Property};

use super::accessor::Accessor;
use super::file::File;
use crate::Result;
use crate::mesh::clip::{Clip, Curve, Interpolation, ROTATION, SCALE};

/// The most keys that all of a file's clips may hold.
const MAX_KEYS: usize = 10_000_000;
/// The longest clip.
const MAX_SECONDS: f64 = 3600.0;
/// The most clips in a file.
const MAX_CLIPS: usize = 10_000;

/// `nodes` holds the document's node for each of the file's that is in the scene.
pub fn read(file: &File, nodes: &[Option<usize>]) -> Result<Vec<Clip>> {
    if file.root.animations.len() > MAX_CLIPS {
        return Err(file.error(format!("the file is over the limit of {MAX_CLIPS} clips")));
    }
    let mut keys_left = MAX_KEYS;
    let clip = |(index, animation): (usize, &Animation)| {
        let name = animation.name.clone().unwrap_or_else(|| index.to_string());
        let mut clip = Clip { name, ..Clip::default() };
        for channel in &animation.channels {
            let name = &clip.name;
            let part = match file.valid(channel.target.path, format_args!("a target of the clip \"{name}\""))? {
                Property::Translation => 0,
                Property::Rotation => ROTATION,
                Property::Scale => SCALE,
                Property::MorphTargetWeights => {
                    file.warn(format!("the clip \"{name}\" moves morph targets, which stay as they are at rest"));
                    continue;
                }
            };
            file.get(channel.target.node, "node")?;
            let sampler = animation.samplers.get(channel.sampler.value());
            let sampler =
                sampler.ok_or_else(|| file.error(format!("the clip \"{name}\" lacks a sampler that it uses")))?;
            let curve = curve(file, sampler, name, &mut keys_left)?;
            clip.seconds = curve.times.iter().copied().fold(clip.seconds, f64::max);
            if let Some(node) = nodes[channel.target.node.value()] {
                clip.curves.entry(node).or_default()[part] = Some(curve);
            }
        }
        Ok(clip)
    };
    file.root.animations.iter().enumerate().map(clip).collect()
}

fn curve(file: &File, sampler: &animation::Sampler, clip: &str, keys_left: &mut usize) -> Result<Curve> {
    let refuse = |cause: String| file.error(format!("the clip \"{clip}\" {cause}"));
    let (interpolation, values_per_key) =
        match file.valid(sampler.interpolation, format_args!("an interpolation of the clip \"{clip}\""))? {
            animation::Interpolation::Step => (Interpolation::Step, 1),
            animation::Interpolation::Linear => (Interpolation::Linear, 1),
            animation::Interpolation::CubicSpline => (Interpolation::Cubic, 3),
        };
    let (input, output) = (Accessor::new(file, sampler.input)?, Accessor::new(file, sampler.output)?);
    let left = keys_left.checked_sub(input.count);
    *keys_left = left.ok_or_else(|| refuse(format!("takes the file over the limit of {MAX_KEYS} keys")))?;
    if input.count == 0 || output.count != input.count * values_per_key {
        return Err(refuse(format!("has {} values for {} keys", output.count, input.count)));
    }
    let times: Vec<_> = (0..input.count).map(|at| input.get(at, [0.0]).map(|[time]| time)).collect::<Result<_>>()?;
    if !times.is_sorted() {
        return Err(refuse("has keys that go back in time".into()));
    }
    if times.iter().any(|time| time.abs() > MAX_SECONDS) {
        return Err(refuse(format!("is over the limit of {MAX_SECONDS} seconds")));
    }
    let values = (0..output.count).map(|at| output.get(at, [0.0; 4]).map(DVec4::from)).collect::<Result<_>>()?;
    Ok(Curve { times, values, interpolation })
}
