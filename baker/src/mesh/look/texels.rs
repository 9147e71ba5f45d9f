//! Reading and rebuilding pictures, and finding the texels that a triangle shows.

use std::ops::ControlFlow;

use glam::{DVec2, I64Vec2, UVec2};
use image::{Rgba, RgbaImage};

use crate::scene::Picture;

/// Red, green, blue, alpha, and 255 if it glows.
pub type Texel = [u8; 5];

pub fn size(picture: &Picture) -> UVec2 {
    picture.image.dimensions().into()
}

/// The texel at `index`, counted in rows from the top.
pub fn get(picture: &Picture, index: usize) -> Texel {
    let [red, green, blue, alpha] = picture.image.as_raw().as_chunks().0[index];
    [red, green, blue, alpha, 255 * u8::from(picture.glows.get(index) == Some(&true))]
}

pub fn build(size: UVec2, mut texel: impl FnMut(UVec2) -> Texel) -> Picture {
    let mut glows = Vec::new();
    let image = RgbaImage::from_fn(size.x, size.y, |x, y| {
        let [colour @ .., glow] = texel(UVec2::new(x, y));
        glows.push(glow >= 128);
        Rgba(colour)
    });
    Picture { image, glows: if glows.contains(&true) { glows } else { Vec::new() } }
}

pub fn index(size: UVec2, place: UVec2) -> usize {
    (place.y * size.x + place.x) as usize
}

/// The index of the texel at `uv` in a repeating picture.
pub fn index_at(size: UVec2, uv: DVec2) -> usize {
    index(size, (uv * size.as_dvec2()).floor().as_i64vec2().rem_euclid(size.as_i64vec2()).as_uvec2())
}

/// How far apart two texels are in the channel where they differ most.
pub fn difference(a: Texel, b: Texel) -> u8 {
    a.iter().zip(b).map(|(a, b)| a.abs_diff(b)).max().unwrap_or_default()
}

/// Calls `visit` with the index of each texel that a triangle shows, some more than once, until it breaks off.
pub fn under(size: UVec2, uvs: [DVec2; 3], mut visit: impl FnMut(usize) -> ControlFlow<()>) -> ControlFlow<()> {
    // A triangle that ends on the edge of a texel does not show the next one.
    let centre = uvs.iter().sum::<DVec2>() / 3.0;
    let corners = uvs.map(|uv| uv.lerp(centre, 1e-4) * size.as_dvec2());
    let [a, b, c] = corners;
    let (first, last) = (a.min(b).min(c).floor().as_i64vec2(), a.max(b).max(c).floor().as_i64vec2());
    if (last - first).cmpgt(2 * size.as_i64vec2()).any() {
        return (0..size.element_product() as usize).try_for_each(visit);
    }
    for row in first.y..=last.y {
        let (mut left, mut right) = (f64::INFINITY, f64::NEG_INFINITY);
        for (from, to) in [(a, b), (b, c), (c, a)] {
            let (top, bottom) = (from.y.min(to.y).max(row as f64), from.y.max(to.y).min(row as f64 + 1.0));
            if top <= bottom {
                let across = |y: f64| from.x + (to.x - from.x) * ((y - from.y) / (to.y - from.y));
                let ends = if from.y == to.y { [from.x, to.x] } else { [across(top), across(bottom)] };
                (left, right) = (left.min(ends[0].min(ends[1])), right.max(ends[0].max(ends[1])));
            }
        }
        for column in left.floor() as i64..=right.floor() as i64 {
            visit(index(size, I64Vec2::new(column, row).rem_euclid(size.as_i64vec2()).as_uvec2()))?;
        }
    }
    ControlFlow::Continue(())
}
