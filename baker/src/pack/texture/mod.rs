//! Turns materials into textures with mips, in one palette.

mod palette;
mod resample;

use glam::DVec2;
use postern_core::format::{HOLE, MAX_TEXTURE_BITS, MIP_LEVELS, NONE, Texel, Texture};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use self::palette::Palette;
pub use self::palette::rgb565;
use self::resample::{Colour, colours, resample};
use super::piece::size_of_material;
use crate::options::Context;
use crate::scene::Material;
use crate::writer::Writer;
use crate::{Error, Result};

/// A material's texture in the file.
#[derive(Clone, Copy)]
pub struct Placed {
    pub index: u16,
    pub size: DVec2,
}

/// Writes the light table and the materials that are `used`, and says where each is. The others are at [`NONE`].
pub fn write(materials: &[Material], used: &[bool], writer: &mut Writer, context: &Context) -> Result<Vec<Placed>> {
    let wanted: Vec<_> = materials.iter().enumerate().filter(|&(index, _)| used[index]).collect();
    let bits: Vec<_> = wanted.iter().map(|(_, material)| side_bits(material, context)).collect();
    let reduced = wanted.par_iter().zip(&bits).map(|((_, material), &bits)| mips_of(material, bits));
    let reduced: Vec<Vec<Vec<Option<Colour>>>> = reduced.collect();
    let sources = wanted.iter().flat_map(|(_, material)| {
        material.frames.iter().map(|picture| colours(picture, is_cut_out(material)).flatten().collect())
    });
    let mut palette = Palette::new(sources, reduced.iter().flatten());
    writer.push(palette.light_table());

    let mut placed = vec![Placed { index: NONE, size: DVec2::ONE }; materials.len()];
    let (mut pictures, mut textures) = (FxHashMap::default(), FxHashMap::default());
    for (((index, material), [width, height]), frames) in wanted.into_iter().zip(bits).zip(reduced) {
        let has_holes = frames.iter().flatten().any(Option::is_none);
        let flags = if has_holes { material.flags } else { material.flags & !Texture::CUT_OUT };
        let mut first_texel = |frame: &Vec<Option<Colour>>| {
            let texels: Vec<_> = frame.iter().map(|texel| texel.map_or(HOLE, |colour| palette.index(colour))).collect();
            *pictures.entry(texels).or_insert_with_key(|texels| writer.extend::<Texel>(bytemuck::cast_slice(texels)))
        };
        let firsts: Vec<u32> = frames.iter().map(&mut first_texel).collect();
        let first = *textures.entry((firsts, width, height, flags)).or_insert_with_key(|(firsts, ..)| {
            let remaining = (1..=firsts.len()).rev();
            let record = |(&first, frames)| Texture::new(first, width, height, frames as u8, flags);
            writer.extend(&firsts.iter().zip(remaining).map(record).collect::<Vec<_>>())
        });
        if frames.len() > usize::from(u8::MAX) {
            let cause = format!("texture {} has {} frames; the limit is {}", material.name, frames.len(), u8::MAX);
            return Err(Error::in_file(context.source, cause));
        }
        placed[index] = Placed { index: first as u16, size: DVec2::new((1 << width).into(), (1 << height).into()) };
    }
    super::limit::check(writer.count::<Texture>() as usize, NONE.into(), "textures", context)?;
    Ok(placed)
}

fn is_cut_out(material: &Material) -> bool {
    material.flags & Texture::CUT_OUT != 0
}

/// The powers of two for a texture's sides: the next above its own, so that no texel is lost.
fn side_bits(material: &Material, context: &Context) -> [u8; 2] {
    let size = size_of_material(material).as_uvec2();
    let bits = size.to_array().map(|side| side.next_power_of_two().ilog2() as u8);
    let kept = bits.map(|bits| bits.min(MAX_TEXTURE_BITS));
    if kept != bits {
        let (name, [width, height]) = (&material.name, kept.map(|bits| 1 << bits));
        let cause = format!("texture {name} is reduced from {}x{} to {width}x{height}", size.x, size.y);
        context.warn(Error::in_file(context.source, cause));
    }
    kept
}

/// For each frame, the texels of its mips, one after another. A hole is `None`.
fn mips_of(material: &Material, bits: [u8; 2]) -> Vec<Vec<Option<Colour>>> {
    let sizes = (0..MIP_LEVELS as u8).map(|level| bits.map(|bits| 1 << bits.saturating_sub(level)));
    let frame = |picture| sizes.clone().flat_map(|size| resample(picture, is_cut_out(material), size)).collect();
    material.frames.iter().map(frame).collect()
}
