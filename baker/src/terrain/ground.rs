//! The terrain as its author gave it.

use std::path::Path;

use glam::{DVec2, DVec3, DVec4, IVec2};
use image::{DynamicImage, ImageReader};

use super::wedge::Field;
use crate::options::Context;
use crate::scene::{Entity, Look, Material, Paint, UNITS_PER_METRE, WORLD_REACH};
use crate::{Error, Result};

/// The most samples along a side of a height map, and the most pixels along a side of a paint image.
const MAX_SAMPLES: u32 = 257;
const MAX_PAINT_PIXELS: u32 = 4096;
/// The keys for the texture of bare ground, and of each colour of paint.
const TEXTURE_KEYS: [&str; 4] = ["texture", "texture_red", "texture_green", "texture_blue"];

pub struct Ground {
    /// The south-west corner.
    pub origin: DVec2,
    pub spacing: f64,
    /// How many squares it has to the east and to the north.
    pub squares: IVec2,
    /// The next power of two. Samples past `squares` repeat those at its edge.
    pub side: i32,
    pub heights: Field<f64>,
    /// Which of the `looks` each square has, under its south-west sample.
    pub paints: Field<usize>,
    pub looks: Vec<Look>,
}

impl Ground {
    pub fn read(
        entity: &Entity,
        map: &Path,
        materials: &mut Vec<Material>,
        material: &mut dyn FnMut(&str, &mut Vec<Material>) -> usize,
        context: &Context,
    ) -> Result<Self> {
        let keys = Keys { entity, map, context };
        let heightmap = keys.image("heightmap", MAX_SAMPLES)?.ok_or_else(|| keys.fault("has no heightmap key"))?;
        let heightmap = heightmap.into_luma16();
        let squares = IVec2::new(heightmap.width() as i32, heightmap.height() as i32) - 1;
        if squares.min_element() < 1 {
            return Err(keys.fault("needs a heightmap of at least 2x2 pixels"));
        }
        let (spacing, height) = (
            keys.number("spacing", 64.0, 1.0)? / UNITS_PER_METRE,
            keys.number("height", 256.0, 0.0)? / UNITS_PER_METRE,
        );
        let far_corner = entity.origin + (squares.as_dvec2() * spacing).extend(height);
        if entity.origin.abs().max(far_corner.abs()).max_element() > WORLD_REACH {
            return Err(keys.fault(format!(
                "reaches past the end of the world, {} units from the origin",
                WORLD_REACH * UNITS_PER_METRE
            )));
        }
        let side = (squares.max_element() as u32).next_power_of_two() as i32;
        let heights = Field::new(side, |sample| {
            let sample = sample.min(squares);
            let grey = heightmap[(sample.x as u32, (squares.y - sample.y) as u32)].0[0];
            entity.origin.z + height * f64::from(grey) / f64::from(u16::MAX)
        });

        let paint = keys.image("paint", MAX_PAINT_PIXELS)?.map(DynamicImage::into_rgba8);
        let channel = |square: IVec2| {
            let Some(paint) = &paint else { return 0 };
            let share = (square.min(squares - 1).as_dvec2() + 0.5) / squares.as_dvec2();
            let pixel = DVec2::new(share.x * f64::from(paint.width()), (1.0 - share.y) * f64::from(paint.height()));
            let [rgb @ .., alpha] = paint[(pixel.x as u32, pixel.y as u32)].0;
            (0..3).rev().filter(|&at| rgb[at].min(alpha) >= 128).max_by_key(|&at| rgb[at]).map_or(0, |at| at + 1)
        };
        let (channels, texel) = (Field::new(side, channel), keys.number("texture_scale", 1.0, 0.01)? / UNITS_PER_METRE);
        let mut used: Vec<_> = channels.values().copied().collect();
        used.sort_unstable();
        used.dedup();
        let look = |&channel: &usize| {
            let key = TEXTURE_KEYS[channel];
            let name = entity.get(key).ok_or_else(|| keys.fault(format!("has squares that need a {key} key")))?;
            let material = material(name, materials);
            Ok(look_from_above(material, &materials[material], entity.origin, texel))
        };
        let looks = used.iter().map(look).collect::<Result<_>>()?;
        let paints = Field::new(side, |square| used.partition_point(|&channel| channel < channels[square]));
        Ok(Self { origin: entity.origin.truncate(), spacing, squares, side, heights, paints, looks })
    }

    pub fn point(&self, sample: IVec2) -> DVec3 {
        (self.origin + sample.as_dvec2() * self.spacing).extend(self.heights[sample])
    }
}

/// A texture laid flat with its top to the north, at `texel` metres a texel.
fn look_from_above(index: usize, material: &Material, origin: DVec3, texel: f64) -> Look {
    let (width, height) = material.frames[0].image.dimensions();
    let axis = |direction: DVec3, texels: u32| -> DVec4 {
        direction.extend(-direction.dot(origin)) / (texel * f64::from(texels))
    };
    let uv = [axis(DVec3::X, width), axis(DVec3::NEG_Y, height)];
    Look::Textured(Paint { material: index, uv, colour: None, lit: true, casts_shadow: true })
}

struct Keys<'a> {
    entity: &'a Entity,
    map: &'a Path,
    context: &'a Context<'a>,
}

impl Keys<'_> {
    fn fault(&self, cause: impl std::fmt::Display) -> Error {
        Error::at_line(self.map, self.entity.line, format!("misc_terrain {cause}"))
    }

    fn number(&self, key: &str, default: f64, least: f64) -> Result<f64> {
        let Some(text) = self.entity.get(key) else { return Ok(default) };
        let number = self.entity.number(key).filter(|&number| number >= least);
        number.ok_or_else(|| self.fault(format!("has {key} \"{text}\", which is not a number of at least {least}")))
    }

    fn image(&self, key: &str, max_side: u32) -> Result<Option<DynamicImage>> {
        let Some(name) = self.entity.get(key).filter(|name| !name.is_empty()) else { return Ok(None) };
        let path = self.map.with_file_name("").join(name.replace('\\', "/"));
        let bytes = self.context.read(&path).map_err(|cause| self.fault(format!("cannot read its {key}: {cause}")))?;
        let unreadable = |cause| Error::in_file(&path, cause);
        let format =
            image::guess_format(&bytes).or_else(|_| image::ImageFormat::from_path(&path)).map_err(unreadable)?;
        let reader = || ImageReader::with_format(std::io::Cursor::new(&bytes), format);
        let (width, height) = reader().into_dimensions().map_err(unreadable)?;
        if width.max(height) > max_side {
            return Err(self.fault(format!("has a {key} of {width}x{height} pixels; the limit is {max_side} a side")));
        }
        reader().decode().map(Some).map_err(unreadable)
    }
}
