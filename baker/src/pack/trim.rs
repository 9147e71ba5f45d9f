//! Halves the textures of which a level shows only a part, or which repeat within themselves.
//!
//! A picture can be laid in half over itself if, wherever faces show both halves, the two are equal. Every face then
//! shows the texels that it did before.

use std::ops::Range;

use postern_core::format::{MAX_TEXTURE_BITS, MIP_LEVELS, Texture};

use super::piece::value_at;
use super::unscale::{rearranged, unscale};
use crate::scene::{Face, Look, Material, Picture};

/// No side is made shorter than this, so that the smallest mip still has a texel of its own.
const LEAST_SIDE: usize = 1 << MIP_LEVELS;
/// A face that reaches into a texel by less than this share of it does not show it.
pub const GRAZE: f64 = 0.05;

/// Leaves alone the materials that something else uses `whole`.
pub fn trim<'a>(faces: impl Iterator<Item = &'a mut Face>, materials: &mut [Material], whole: &[bool]) {
    let mut users: Vec<Vec<&mut Face>> = materials.iter().map(|_| Vec::new()).collect();
    for face in faces {
        if let Look::Textured(paint) = &face.look {
            users[paint.material].push(face);
        }
    }
    for ((material, mut faces), &whole) in materials.iter_mut().zip(users).zip(whole) {
        let Some(size) = material.frames.first().map(|frame| frame.image.dimensions()) else { continue };
        let is_plain = material.flags & Texture::RIPPLE == 0
            && size.0.max(size.1) <= 1 << MAX_TEXTURE_BITS
            && material.frames.iter().all(|frame| frame.image.dimensions() == size);
        if whole || !is_plain || faces.is_empty() {
            continue;
        }
        let size = unscale(material, &mut faces, [size.0 as usize, size.1 as usize]);
        let mut sheet = Sheet::shown_by(&faces, size);
        for axis in 0..2 {
            while let Some(folded) = sheet.folded(axis, &material.frames) {
                sheet = folded;
            }
        }
        material.frames.iter_mut().for_each(|frame| *frame = rearranged(frame, sheet.size, |at| sheet.texels[at].0));
        for face in faces {
            if let Look::Textured(paint) = &mut face.look {
                paint.uv = [0, 1].map(|axis| paint.uv[axis] * (size[axis] / sheet.size[axis]) as f64);
            }
        }
    }
}

struct Sheet {
    size: [usize; 2],
    /// In rows: which texel of the source each is, and whether a face shows it.
    texels: Vec<(usize, bool)>,
}

impl Sheet {
    fn shown_by(faces: &[&mut Face], size: [usize; 2]) -> Self {
        let mut texels: Vec<_> = (0..size[0] * size[1]).map(|source| (source, false)).collect();
        for face in faces {
            let Look::Textured(paint) = &face.look else { continue };
            let [columns, rows] = [0, 1]
                .map(|axis| covered(face.polygon.0.iter().map(|&point| value_at(paint.uv[axis], point)), size[axis]));
            let count = columns.len() * rows.len();
            for row in rows {
                columns.clone().for_each(|column| texels[row % size[1] * size[0] + column % size[0]].1 = true);
            }
            if count == texels.len() {
                break;
            }
        }
        Self { size, texels }
    }

    fn folded(&self, axis: usize, frames: &[Picture]) -> Option<Self> {
        let mut size = self.size;
        size[axis] /= 2;
        if size[axis] < LEAST_SIDE || size[axis] * 2 != self.size[axis] {
            return None;
        }
        let to_other_half = [size[0], size[0] * size[1]][axis];
        let fold = |at: usize| {
            let first = at / size[0] * self.size[0] + at % size[0];
            match (self.texels[first], self.texels[first + to_other_half]) {
                ((a, true), (b, true)) => {
                    frames.iter().all(|frame| texel(frame, a) == texel(frame, b)).then_some((a, true))
                }
                ((_, false), second @ (_, true)) => Some(second),
                (first, _) => Some(first),
            }
        };
        Some(Self { size, texels: (0..size[0] * size[1]).map(fold).collect::<Option<_>>()? })
    }
}

pub fn texel(picture: &Picture, index: usize) -> ([u8; 4], Option<bool>) {
    (picture.image.as_raw().as_chunks().0[index], picture.glows.get(index).copied())
}

/// The texels along a side of this `length` that lie between these places, which are in repeats. They may run past
/// the end, but not all the way round.
fn covered(places: impl Iterator<Item = f64> + Clone, length: usize) -> Range<usize> {
    let places = places.map(|place| place * length as f64);
    let first = (places.clone().fold(f64::INFINITY, f64::min) + GRAZE).floor();
    let count = (places.fold(f64::NEG_INFINITY, f64::max) - GRAZE).ceil() - first;
    let first = first.rem_euclid(length as f64) as usize;
    first..first + (count as usize).clamp(1, length)
}
