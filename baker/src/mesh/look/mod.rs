//! Turns a document's surfaces into materials that are cheap to store and to draw.

mod atlas;
mod surface;
mod texels;
mod wrap;

use std::ops::ControlFlow;

use glam::{DVec2, UVec2, Vec3};
use postern_core::format::Texture;
use rustc_hash::FxHashMap;
pub use surface::{Alpha, Surface, Wrap, displayed, linear};
use texels::Texel;

use super::document::Triangle;
use crate::scene::{Material, Picture};

/// A triangle whose texels all lie this close to those at its corners is drawn in one colour.
const PLAIN_TOLERANCE: u8 = 10;
/// A surface is replaced by flat colours if no triangle's texels differ by more than this.
const FLAT_TOLERANCE: u8 = 1;
/// Vertex colours are folded into copies of a texture if that takes no more than this many.
const MAX_TEXTURE_TINTS: usize = 4;
/// They are folded into flat colours if that takes no more than this many.
const MAX_FLAT_TINTS: usize = 128;
/// The most colours in one picture of swatches.
const SWATCH_SIDE: u32 = 16;

/// Makes the materials for `triangles`, whose `look` is then an index among them. A flat colour has one texel.
pub fn dress(surfaces: &[Surface], triangles: &mut Vec<Triangle>) -> Vec<Material> {
    let mut by_surface = vec![Vec::new(); surfaces.len()];
    triangles.drain(..).for_each(|triangle| by_surface[triangle.look].push(triangle));
    let mut materials = Vec::new();
    for (surface, mut own) in surfaces.iter().zip(by_surface).filter(|(_, own)| !own.is_empty()) {
        let mut picture = surface.picture();
        wrap::make_repeating(surface.wrap, &mut picture, &mut own);
        let shown = atlas::shown(texels::size(&picture), &own);
        let flags = settle_alpha(&mut picture, &shown);
        atlas::shrink(&mut picture, &shown, &mut own);

        let flat: Option<Vec<Texel>> = own.iter().map(|it| sole_texel(&picture, it, FLAT_TOLERANCE)).collect();
        let tints = take_tints(&mut own, if flat.is_some() { MAX_FLAT_TINTS } else { MAX_TEXTURE_TINTS });
        let mut made = FxHashMap::default();
        for (index, triangle) in own.iter_mut().enumerate() {
            let (texel, tint) = (flat.as_ref().map(|texels| texels[index]), tints[index]);
            triangle.plain = texel.is_some() || is_plain(&picture, triangle);
            if texel.is_some() {
                triangle.corners.iter_mut().for_each(|corner| corner.uv = DVec2::splat(0.5));
            }
            triangle.look = *made.entry((texel, tint)).or_insert_with(|| {
                let size = if texel.is_some() { UVec2::ONE } else { texels::size(&picture) };
                let source = |place| texel.unwrap_or_else(|| texels::get(&picture, texels::index(size, place)));
                let frames = vec![texels::build(size, |place| tinted(source(place), tint))];
                materials.push(Material { name: surface.name.clone(), frames, flags });
                materials.len() - 1
            });
        }
        triangles.append(&mut own);
    }
    materials
}

/// Gathers flat colours into shared pictures, so that triangles of several colours can share a cluster.
/// Returns those pictures, which count on from the end of `materials`.
pub fn gather_swatches(materials: &[Material], triangles: &mut [Triangle]) -> Vec<Material> {
    let mut flat: Vec<usize> = triangles.iter().map(|triangle| triangle.look).collect();
    flat.retain(|&look| texels::size(&materials[look].frames[0]) == UVec2::ONE);
    flat.sort_unstable_by_key(|&look| (materials[look].flags, look));
    flat.dedup();
    let (mut moved, mut pictures) = (FxHashMap::default(), Vec::new());
    let alike = flat.chunk_by(|&a, &b| materials[a].flags == materials[b].flags);
    for looks in alike.flat_map(|looks| looks.chunks(SWATCH_SIDE.pow(2) as usize)).filter(|looks| looks.len() > 1) {
        let count = looks.len() as u32;
        let size = UVec2::new(count.min(SWATCH_SIDE), count.div_ceil(SWATCH_SIDE)).map(u32::next_power_of_two);
        let picture = texels::build(size, |place| {
            let look = looks[texels::index(size, place) % looks.len()];
            let uv = (place.as_dvec2() + 0.5) / size.as_dvec2();
            moved.entry(look).or_insert((materials.len() + pictures.len(), uv));
            texels::get(&materials[look].frames[0], 0)
        });
        pictures.push(Material { frames: vec![picture], ..materials[looks[0]].clone() });
    }
    for triangle in triangles {
        if let Some(&(look, uv)) = moved.get(&triangle.look) {
            triangle.look = look;
            triangle.corners.iter_mut().for_each(|corner| corner.uv = uv);
        }
    }
    pictures
}

/// Adds the materials that `triangles` use to a scene's, unless it has them, and points the triangles at those.
pub fn adopt<'a>(own: &[&Material], triangles: impl IntoIterator<Item = &'a mut Triangle>, scene: &mut Vec<Material>) {
    let mut adopted = vec![None; own.len()];
    for triangle in triangles {
        let material = own[triangle.look];
        let same = |other: &Material| {
            let picture = &material.frames[0];
            other.flags == material.flags
                && matches!(&other.frames[..], [only] if only.image == picture.image && only.glows == picture.glows)
        };
        triangle.look = *adopted[triangle.look].get_or_insert_with(|| {
            scene.iter().position(same).unwrap_or_else(|| {
                scene.push(material.clone());
                scene.len() - 1
            })
        });
    }
}

/// Chooses between opaque, cut out and blended by the texels that show, and makes each texel whole or a hole.
fn settle_alpha(picture: &mut Picture, shown: &[bool]) -> u8 {
    const NEARLY_CLEAR: u8 = 32;
    const NEARLY_OPAQUE: u8 = 224;
    let count = |picture: &Picture, alphas: std::ops::RangeInclusive<u8>| {
        picture.image.pixels().zip(shown).filter(|&(texel, &shown)| shown && alphas.contains(&texel[3])).count()
    };
    let blends = count(picture, NEARLY_CLEAR..=NEARLY_OPAQUE - 1) > count(picture, NEARLY_OPAQUE..=255);
    let least = if blends { NEARLY_CLEAR } else { 128 };
    let has_holes = count(picture, 0..=least - 1) > 0;
    picture.image.pixels_mut().for_each(|texel| texel[3] = if has_holes && texel[3] < least { 0 } else { 255 });
    (u8::from(blends) * Texture::BLEND) | (u8::from(has_holes) * Texture::CUT_OUT)
}

/// The texel in the middle of a triangle, if all the others that it shows are within `tolerance` of it.
fn sole_texel(picture: &Picture, triangle: &Triangle, tolerance: u8) -> Option<Texel> {
    let middle =
        texels::get(picture, texels::index_at(texels::size(picture), triangle.uvs().iter().sum::<DVec2>() / 3.0));
    shows_only(picture, triangle, middle, tolerance).then_some(middle)
}

fn is_plain(picture: &Picture, triangle: &Triangle) -> bool {
    // Rounding can move a corner into any texel that it nearly touches.
    let size = texels::size(picture);
    let nudges =
        [[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, 1.0]].map(|it| DVec2::from(it) / size.as_dvec2() / 32.0);
    let near = |uv: DVec2| nudges.map(|nudge| texels::get(picture, texels::index_at(size, uv + nudge)));
    let mut texels = triangle.uvs().map(near).concat();
    texels.dedup();
    texels.into_iter().all(|texel| texel[3] != 0 && shows_only(picture, triangle, texel, PLAIN_TOLERANCE))
}

fn shows_only(picture: &Picture, triangle: &Triangle, texel: Texel, tolerance: u8) -> bool {
    let visit = |index| match texels::difference(texels::get(picture, index), texel) <= tolerance {
        true => ControlFlow::Continue(()),
        false => ControlFlow::Break(()),
    };
    texels::under(texels::size(picture), triangle.uvs(), visit).is_continue()
}

/// Takes the hue out of each triangle whose corners share one, leaving them grey, unless there are over `most` hues.
fn take_tints(triangles: &mut [Triangle], most: usize) -> Vec<[u8; 3]> {
    const WHITE: [u8; 3] = [255; 3];
    let hue = |triangle: &Triangle| {
        let colours = triangle.corners.map(|corner| corner.colour);
        let sum: Vec3 = colours.iter().sum();
        let hue = sum / sum.max_element();
        let shared = colours.iter().all(|&colour| colour.abs_diff_eq(hue * colour.max_element(), 0.01));
        if shared { (hue * 63.0).round().to_array().map(|step| (step * 255.0 / 63.0).round() as u8) } else { WHITE }
    };
    let tints: Vec<_> = triangles.iter().map(hue).collect();
    if tints.iter().collect::<rustc_hash::FxHashSet<_>>().len() > most {
        return vec![WHITE; tints.len()];
    }
    for (triangle, _) in triangles.iter_mut().zip(&tints).filter(|&(_, &tint)| tint != WHITE) {
        triangle.corners.iter_mut().for_each(|corner| corner.colour = Vec3::splat(corner.colour.max_element()));
    }
    tints
}

fn tinted(mut texel: Texel, tint: [u8; 3]) -> Texel {
    for (channel, tint) in texel.iter_mut().zip(tint) {
        *channel = ((u16::from(*channel) * u16::from(tint) + 127) / 255) as u8;
    }
    texel
}
