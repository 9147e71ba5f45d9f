//! Makes a picture as small as it can be without changing what its triangles show.
//!
//! Asset packs colour their models from an atlas of a million texels that holds a few dozen flat or shaded swatches.

use std::ops::ControlFlow;

use glam::UVec2;
use postern_core::format::MAX_TEXTURE_BITS;

use super::texels::{self, Texel};
use crate::mesh::document::Triangle;
use crate::scene::Picture;

/// How far a texel that shows may move in any channel: less than a step of RGB565.
const TOLERANCE: u8 = 6;
/// A picture with no more texels than this is kept as it was drawn.
const SMALL: u32 = 64 * 64;

/// For each texel of a picture of this size, whether one of the triangles shows it.
pub fn shown(size: UVec2, triangles: &[Triangle]) -> Vec<bool> {
    let mut shown = vec![false; size.element_product() as usize];
    // Triangles that cover the picture many times over are tiling it.
    let mut visits_left = 8 * shown.len() + 64 * triangles.len();
    let walk = triangles.iter().try_for_each(|triangle| {
        texels::under(size, triangle.uvs(), |index| {
            shown[index] = true;
            visits_left -= 1;
            if visits_left == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })
    });
    if walk.is_break() {
        shown.fill(true);
    }
    shown
}

pub fn shrink(picture: &mut Picture, shown: &[bool], triangles: &mut [Triangle]) {
    let whole = texels::size(picture);
    if whole.element_product() <= SMALL {
        return;
    }
    let places = (0..whole.y).flat_map(|y| (0..whole.x).map(move |x| UVec2::new(x, y)));
    let places: Vec<UVec2> = places.filter(|&place| shown[texels::index(whole, place)]).collect();
    let (origin, window) = window(whole, &places);
    let samples: Vec<_> =
        places.iter().map(|&place| (place - origin, texels::get(picture, texels::index(whole, place)))).collect();

    let mut size = window;
    for axis in 0..2 {
        let smaller = (0..=MAX_TEXTURE_BITS).map(|bits| 1 << bits).take_while(|&side| side < window[axis]);
        let with_side = |side: u32| if axis == 0 { size.with_x(side) } else { size.with_y(side) };
        size = smaller.map(with_side).find(|&size| reduce(&samples, window, size).is_some()).unwrap_or(size);
    }
    if size == whole {
        return;
    }
    let Some(mut reduced) = reduce(&samples, window, size) else { return };
    spread(&mut reduced, size);
    *picture = texels::build(size, |place| reduced[texels::index(size, place)].unwrap_or_default());
    for corner in triangles.iter_mut().flat_map(|triangle| &mut triangle.corners) {
        corner.uv *= (whole / window).as_dvec2();
    }
}

/// The origin and size of the smallest half, of a half, and so on, that holds all the places.
fn window(whole: UVec2, places: &[UVec2]) -> (UVec2, UVec2) {
    let least = places.iter().fold(whole, |least, &place| least.min(place));
    let most = places.iter().fold(UVec2::ZERO, |most, &place| most.max(place));
    let mut size = whole;
    for axis in 0..2 {
        while size[axis].is_multiple_of(2) && least[axis] / (size[axis] / 2) == most[axis] / (size[axis] / 2) {
            size[axis] /= 2;
        }
    }
    (least / size * size, size)
}

/// The texels of a picture of `size` that stands for the samples, if there is one. Some may stand for none.
fn reduce(samples: &[(UVec2, Texel)], window: UVec2, size: UVec2) -> Option<Vec<Option<Texel>>> {
    let mut ranges: Vec<Option<[Texel; 2]>> = vec![None; size.element_product() as usize];
    for &(place, texel) in samples {
        let [least, most] =
            ranges[texels::index(size, (2 * place + 1) * size / (2 * window))].get_or_insert([texel; 2]);
        for channel in 0..texel.len() {
            least[channel] = least[channel].min(texel[channel]);
            most[channel] = most[channel].max(texel[channel]);
        }
        if texels::difference(*least, *most) > 2 * TOLERANCE {
            return None;
        }
    }
    let middle = |[least, most]: [Texel; 2]| std::array::from_fn(|channel| least[channel].midpoint(most[channel]));
    Some(ranges.into_iter().map(|range| range.map(middle)).collect())
}

/// Fills the texels that do not show from the nearest that do, for the sake of mipmaps and of the palette.
fn spread(picture: &mut [Option<Texel>], size: UVec2) {
    let mut queue: std::collections::VecDeque<_> = (0..picture.len()).filter(|&it| picture[it].is_some()).collect();
    while let Some(index) = queue.pop_front() {
        let place = UVec2::new(index as u32 % size.x, index as u32 / size.x);
        for step in [UVec2::X, UVec2::Y, size - UVec2::X, size - UVec2::Y] {
            let next = texels::index(size, (place + step) % size);
            if picture[next].is_none() {
                picture[next] = picture[index];
                queue.push_back(next);
            }
        }
    }
}
