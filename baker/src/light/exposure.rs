//! Brightens a lit map whose textures are dark.
//!
//! Quake's textures average a fifth of white, and count on a monitor's gamma control. The light table ends at one and
//! a half times a texture's colour, so no amount of light can make up for that on a panel.

use image::RgbaImage;

use crate::scene::{LevelSource, Look, Material};

/// The brightness to which the mean of a level's surfaces is raised.
const WANTED: f64 = 0.38;
const MAX_GAIN: f64 = 3.5;

/// Applies one curve to the textures of all faces, so that they keep their order and their hues.
pub fn expose(materials: &mut [Material], level: &LevelSource) {
    let Some(world) = level.entities.first().filter(|world| world.class() == "worldspawn") else { return };
    let mut areas = vec![0.0; materials.len()];
    for face in level.faces.iter().chain(level.entities.iter().flat_map(|entity| &entity.faces)) {
        if let Look::Textured(paint) = &face.look {
            areas[paint.material] += face.polygon.area();
        }
    }
    let weighted = |(material, area): (&Material, &f64)| Some(area * mean_brightness(&material.frames.first()?.image));
    let mean = materials.iter().zip(&areas).filter_map(weighted).sum::<f64>() / areas.iter().sum::<f64>().max(1e-9);
    let metered = (WANTED * (1.0 - mean) / (mean * (1.0 - WANTED))).clamp(1.0, MAX_GAIN);
    let gain = world.number("_exposure").map_or(metered, |gain| gain.clamp(0.1, 10.0));
    let used = materials.iter_mut().zip(areas).filter(|&(_, area)| area > 0.0);
    for texel in used.flat_map(|(material, _)| &mut material.frames).flat_map(|frame| frame.image.pixels_mut()) {
        // The gain falls to 1 at white, so nothing clips.
        let colour = &mut texel.0[..3];
        let strongest = f64::from(colour[0].max(colour[1]).max(colour[2])) / 255.0;
        let scale = gain / (1.0 + (gain - 1.0) * strongest);
        colour.iter_mut().for_each(|channel| *channel = (f64::from(*channel) * scale).round() as u8);
    }
}

fn mean_brightness(image: &RgbaImage) -> f64 {
    let colours = image.pixels().map(|texel| glam::U8Vec3::from_slice(&texel.0).as_dvec3() / 255.0);
    super::mean(colours.map(super::sources::brightness_of))
}
