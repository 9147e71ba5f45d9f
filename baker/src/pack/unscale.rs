//! Undoes the enlargement of a picture whose texels come in equal pairs, and whose side is not a power of two.
//!
//! Stretching such a side to a power of two would blur it as well as store each texel twice. If no face shows it
//! repeat, it is padded instead, and every face shows exactly the source's texels.

use image::RgbaImage;

use super::piece::value_at;
use super::trim::{GRAZE, texel};
use crate::scene::{Face, Look, Material, Picture};

/// `faces` are all that show `material`, whose frames have this `size`. Gives the new size.
pub fn unscale(material: &mut Material, faces: &mut [&mut Face], mut size: [usize; 2]) -> [usize; 2] {
    for axis in 0..2 {
        let (side, stride) = (size[axis], [1, size[0]][axis]);
        let has_runs_of = |length: usize| {
            let first = |at: usize| at - at / stride % side % length * stride;
            let repeats = |frame| (0..size[0] * size[1]).all(|at| texel(frame, at) == texel(frame, first(at)));
            !side.is_power_of_two() && side.is_multiple_of(length) && material.frames.iter().all(repeats)
        };
        let Some(run) = [4, 2].into_iter().find(|&length| has_runs_of(length)) else { continue };
        let repeats: Option<Vec<_>> = faces.iter().map(|face| only_repeat(face, axis, side)).collect();
        let Some(repeats) = repeats else { continue };

        let (used, width) = (side / run, size[0]);
        let padded = used.next_power_of_two();
        size[axis] = padded;
        let source = |at: usize| {
            let mut place = [at % size[0], at / size[0]];
            // Each half of the padding carries on from the edge that it touches.
            let wrapped = if place[axis] < used.midpoint(padded) { place[axis] } else { place[axis] + used - padded };
            place[axis] = wrapped % used * run;
            place[1] * width + place[0]
        };
        material.frames.iter_mut().for_each(|frame| *frame = rearranged(frame, size, source));
        for (face, repeat) in faces.iter_mut().zip(repeats) {
            if let Look::Textured(paint) = &mut face.look {
                paint.uv[axis].w -= repeat;
                paint.uv[axis] *= used as f64 / padded as f64;
            }
        }
    }
    size
}

/// The repeat of its texture along an axis that a face lies in, unless it shows more than one.
fn only_repeat(face: &Face, axis: usize, side: usize) -> Option<f64> {
    let Look::Textured(paint) = &face.look else { return None };
    let repeat = value_at(paint.uv[axis], face.polygon.centre()).floor();
    let is_inside = |&point: &_| (value_at(paint.uv[axis], point) - repeat - 0.5).abs() <= 0.5 + GRAZE / side as f64;
    face.polygon.0.iter().all(is_inside).then_some(repeat)
}

/// A picture of `size`, each of whose texels is the one of `picture` that `source` gives.
pub fn rearranged(picture: &Picture, size: [usize; 2], source: impl Fn(usize) -> usize + Copy) -> Picture {
    let texels = (0..size[0] * size[1]).map(|at| texel(picture, source(at)));
    let mut image = RgbaImage::new(size[0] as u32, size[1] as u32);
    image.pixels_mut().zip(texels.clone()).for_each(|(pixel, (rgba, _))| pixel.0 = rgba);
    Picture { image, glows: texels.filter_map(|(_, glows)| glows).collect() }
}
