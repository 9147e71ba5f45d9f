//! Turns materials into textures with mips, in one palette.

mod palette;
mod resample;
mod store;

use glam::DVec2;
use postern_core::format::{HOLE, MAX_TEXTURE_BITS, MIP_LEVELS, NONE, Texture};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use self::palette::Palette;
pub use self::palette::rgb565;
use self::resample::{Texels, colours, resample};
use self::store::{Indexed, Store};
use super::limit;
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

/// Writes the light table, and says where each material will be once the store is written. `areas` holds how much
/// of the level shows each material. Those without an area are not used, and are at [`NONE`].
pub fn prepare(
    materials: &[Material],
    areas: &[Option<f64>],
    writer: &mut Writer,
    context: &Context,
) -> Result<(Vec<Placed>, Store)> {
    let wanted: Vec<_> = materials.iter().enumerate().filter(|&(index, _)| areas[index].is_some()).collect();
    let bits: Vec<_> = wanted.iter().map(|(_, material)| side_bits(material, context)).collect();
    let reduced: Vec<_> = wanted.par_iter().zip(&bits).map(|((_, material), &bits)| mips_of(material, bits)).collect();
    let pictures =
        wanted.iter().flat_map(|(_, material)| material.frames.iter().map(|frame| (frame, is_cut_out(material))));
    let sources = pictures.flat_map(|(picture, is_cut_out)| colours(picture, is_cut_out)).flatten();
    let mut palette = Palette::new(sources, reduced.iter().flatten().map(|mips| mips.concat()));
    writer.push(palette.light_table());

    let mut placed = vec![Placed { index: NONE, size: DVec2::ONE }; materials.len()];
    let (mut store, mut known, mut records) = (Store::default(), FxHashMap::default(), 0);
    for (((index, material), bits), frames) in wanted.into_iter().zip(bits).zip(reduced) {
        limit::check(frames.len(), u8::MAX.into(), &format!("frames for texture {}", material.name), context)?;
        let has_holes = frames.iter().any(|mips| mips[0].contains(&None));
        let flags = if has_holes { material.flags } else { material.flags & !Texture::CUT_OUT };
        let mut indices =
            |mip: Texels| mip.iter().map(|texel| texel.map_or(HOLE, |colour| palette.index(colour))).collect();
        let frames = frames.into_iter().map(|mips| mips.map(&mut indices)).collect();
        let (entry, first) = *known.entry(Indexed { bits, flags, frames }).or_insert_with_key(|texture| {
            store.0.push((texture.clone(), 0.0));
            records += texture.frames.len();
            (store.0.len() - 1, records - texture.frames.len())
        });
        store.0[entry].1 += areas[index].unwrap_or_default();
        placed[index] = Placed { index: first as u16, size: DVec2::from_array(bits.map(|bits| f64::from(1 << bits))) };
    }
    limit::check(records, NONE.into(), "textures", context)?;
    Ok((placed, store))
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

/// For each frame, its mips.
fn mips_of(material: &Material, bits: [u8; 2]) -> Vec<[Texels; MIP_LEVELS]> {
    let size = |level: usize| bits.map(|bits| 1 << bits.saturating_sub(level as u8));
    let frame = |picture| std::array::from_fn(|level| resample(picture, is_cut_out(material), size(level)));
    material.frames.iter().map(frame).collect()
}
