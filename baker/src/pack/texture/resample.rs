//! Brings a picture to another size, keeping its brightness and the share of it that is holes.

use glam::Vec3;

use crate::scene::Picture;

/// A texel glows if at least this share of what it covers does. It is under a half so that thin lamps survive.
const GLOWING_SHARE: f32 = 0.4;

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Colour {
    pub glows: bool,
    pub rgb: [u8; 3],
}

/// The texels of a picture in rows. A hole is `None`.
pub type Texels = Vec<Option<Colour>>;

pub fn colours(picture: &Picture, is_cut_out: bool) -> impl Iterator<Item = Option<Colour>> {
    (0..picture.image.len() / 4).map(move |index| colour(picture, is_cut_out, index))
}

fn colour(picture: &Picture, is_cut_out: bool, index: usize) -> Option<Colour> {
    let [red, green, blue, alpha] = picture.image.as_raw().as_chunks().0[index];
    (!is_cut_out || alpha >= 128)
        .then(|| Colour { glows: picture.glows.get(index) == Some(&true), rgb: [red, green, blue] })
}

/// Each new texel is the mean of the old ones that it covers.
pub fn resample(picture: &Picture, is_cut_out: bool, [width, height]: [u32; 2]) -> Texels {
    let image = &picture.image;
    if image.dimensions() == (width, height) {
        return colours(picture, is_cut_out).collect();
    }
    let (columns, rows) = (footprints(image.width(), width), footprints(image.height(), height));
    let mean = |rows: &Footprint, columns: &Footprint| {
        let (mut squares, mut cover, mut glow) = (Vec3::ZERO, 0.0, 0.0);
        for &(row, row_share) in rows {
            for &(column, column_share) in columns {
                if let Some(colour) = colour(picture, is_cut_out, row * image.width() as usize + column) {
                    // Squares stand for the light given off, which is what the eye averages.
                    let (share, rgb) = (row_share * column_share, Vec3::from_array(colour.rgb.map(f32::from)));
                    squares += rgb * rgb * share;
                    cover += share;
                    glow += if colour.glows { share } else { 0.0 };
                }
            }
        }
        let rgb = (squares / cover).to_array().map(|square| (square.sqrt() + 0.5) as u8);
        (cover, Colour { glows: glow >= GLOWING_SHARE * cover, rgb })
    };
    let means: Vec<_> = rows.iter().flat_map(|rows| columns.iter().map(|columns| mean(rows, columns))).collect();
    let mut texels: Vec<_> = means.iter().map(|&(_, colour)| Some(colour)).collect();
    if is_cut_out {
        let holes = means.iter().map(|&(cover, _)| f64::from(1.0 - cover)).sum::<f64>().round() as usize;
        let mut emptiest: Vec<_> = (0..means.len()).collect();
        let rank = |index: usize| {
            ((means[index].0 * 256.0).round() as u32, dither(index as u32 % width, index as u32 / width))
        };
        emptiest.sort_by_cached_key(|&index| rank(index));
        emptiest.into_iter().take(holes).for_each(|index| texels[index] = None);
    }
    texels
}

/// An order of texels in which every beginning is evenly spread.
fn dither(x: u32, y: u32) -> u32 {
    (0..9).fold(0, |rank, bit| rank << 2 | ((x ^ y) >> bit & 1) << 1 | y >> bit & 1)
}

/// The old texels under a new one along one axis, each with its share.
type Footprint = Vec<(usize, f32)>;

fn footprints(old: u32, new: u32) -> Vec<Footprint> {
    let (old, new) = (old as usize, new as usize);
    let footprint = |texel: usize| {
        let (start, end) = (texel * old, (texel + 1) * old);
        let overlap = |under: usize| end.min((under + 1) * new) - start.max(under * new);
        (start / new..end.div_ceil(new)).map(|under| (under, overlap(under) as f32 / old as f32)).collect()
    };
    (0..new).map(footprint).collect()
}

#[cfg(test)]
mod tests {
    use image::{Rgba, RgbaImage};

    use super::*;

    #[test]
    fn a_fence_keeps_its_colour_and_its_share_of_holes() {
        let bars = RgbaImage::from_fn(32, 32, |x, _| Rgba(if x % 4 == 0 { [200, 40, 0, 255] } else { [0, 0, 255, 0] }));
        for side in [16, 8, 4] {
            let texels = resample(&Picture { image: bars.clone(), glows: Vec::new() }, true, [side, side]);
            assert_eq!(texels.iter().flatten().count() as u32, side * side / 4);
            assert!(texels.iter().flatten().all(|colour| colour.rgb == [200, 40, 0]));
        }
    }
}
