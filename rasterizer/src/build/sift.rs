//! Sorting a cluster's triangles into small, large and unseen.

use postern_core::format::{CLUSTER_VERTICES, MeshVertex, Triangle};

use crate::hint::keep_rolled;
use crate::record::{Listed, Projected};

/// With every corner this near the first, in sixteenths of a pixel, no triangle shows a lack of perspective.
const TINY: i32 = 256;
/// The same on both axes of a [`Projected::word`].
const TINY_STEP: i32 = TINY * 0x1_0001;
/// A length in sixteenths of a pixel, times the change of depth along it over the depth, may reach this before
/// even steps put a texture out by half a pixel.
const WARP_LIMIT: i32 = 32;
/// Within one strip of rows, five times as much is borne, as a strip holds only part of the width.
const STRIP_WARP_LIMIT: i32 = 5 * WARP_LIMIT;
/// A triangle's size times its change of depth or of place in the texture must stay under this, or setting it up would overflow.
const STEEPNESS_LIMIT: i32 = 1 << 26;
/// Depth can drift by a unit for each pixel. That shows on a triangle over this size and under this depth.
const DRIFTING: [i32; 2] = [512, 1 << 14];

pub struct Sieve<'s> {
    pub vertices: &'s [Projected; CLUSTER_VERTICES],
    /// One bit for each vertex that is too near, or too far off the screen, for a small triangle.
    pub unfit: u32,
    /// 1 if fronts run anticlockwise, -1 if clockwise, and 0 if both sides show.
    pub facing: i32,
    /// If there is a texture that a lack of perspective would warp: the vertices in the file, and their `uv_shift`.
    pub texture: Option<(&'s [MeshVertex], u8)>,
    /// The least `y` of a vertex whose triangles start on the list's first row, and the list's rows and columns.
    pub origin: i32,
    pub rows: i32,
    pub width: i32,
    /// Gets one bit for each triangle that needs clipping or true perspective.
    pub large: u128,
}

impl Sieve<'_> {
    /// The most triangles that it takes.
    pub const CAPACITY: u8 = 128;

    /// Writes the small triangles that face the eye and reach the area's rows to `listed`, and counts them.
    /// `IS_CLEAR` says that the cluster is all in the picture, well clear of the eye, and not huge.
    #[inline(never)]
    pub fn sift<const IS_CLEAR: bool>(&mut self, triangles: &[Triangle], listed: &mut [Listed]) -> usize {
        let (vertices, facing, room) = (self.vertices, self.facing, listed.len());
        let mut slots = listed.iter_mut();
        let mut rest = triangles.iter();
        while let Some(triangle) = rest.next() {
            keep_rolled();
            let [a, b, c] = triangle.corners();
            let is_long =
                |one: &Projected, other: &Projected| (one.x.abs_diff(other.x) | one.y.abs_diff(other.y)) >> 15 != 0;
            if !IS_CLEAR
                && ((self.unfit >> a | self.unfit >> b | self.unfit >> c) & 1 != 0
                    || (is_long(&vertices[a], &vertices[b]) || is_long(&vertices[a], &vertices[c])))
            {
                self.note(triangles.len() - 1 - rest.len());
                continue;
            }
            let [a_place, b_place, c_place] = [vertices[a].word(), vertices[b].word(), vertices[c].word()];
            let (one, other) = (b_place.wrapping_sub(a_place) as i32, c_place.wrapping_sub(a_place) as i32);
            if turn(one, other).wrapping_mul(facing) > 0 {
                continue;
            }
            let is_tiny =
                (one.wrapping_add(TINY_STEP) | other.wrapping_add(TINY_STEP)) & !(2 * TINY_STEP - 0x1_0001) == 0;
            // With each corner's number below its row, sorting these sorts the corners.
            let key = |place: u32, number: usize| place & !31 | number as u32;
            let (mut top, mut middle, mut bottom) = (key(a_place, a), key(b_place, b), key(c_place, c));
            if top > bottom {
                keep_rolled();
                (top, bottom) = (bottom, top);
            }
            if top > middle {
                keep_rolled();
                (top, middle) = (middle, top);
            } else if middle > bottom {
                keep_rolled();
                (middle, bottom) = (bottom, middle);
            }
            let row = |key: u32| ((key >> 16) as i32 - self.origin) >> 4;
            let (first, end) = (row(top).max(0), row(bottom).min(self.rows));
            if first >= end {
                continue;
            }
            let mut corners = Triangle::new([top as u8, middle as u8, bottom as u8]);
            if !(IS_CLEAR && is_tiny) {
                match self.judge(corners) {
                    Size::Plain => {}
                    Size::NeedsCare => corners.0 |= Listed::NEEDS_CARE,
                    Size::Large => {
                        self.note(triangles.len() - 1 - rest.len());
                        continue;
                    }
                }
            }
            if let Some(slot) = slots.next() {
                *slot = Listed { top: first as u8, last: (end - 1) as u8, corners };
            }
        }
        room - slots.len()
    }

    #[cold]
    #[inline(never)]
    fn note(&mut self, number: usize) {
        self.large |= 1 << (number % usize::from(Self::CAPACITY));
    }

    /// For a triangle whose `corners` run from the top down.
    #[inline(never)]
    fn judge(&self, corners: Triangle) -> Size {
        let [a, b, c] = corners.corners();
        let [a, b, c] = [&self.vertices[a], &self.vertices[b], &self.vertices[c]];
        let (left, right) = (i32::from(a.x.min(b.x).min(c.x)), i32::from(a.x.max(b.x).max(c.x)));
        let (width, height) = (right - left, i32::from(c.y) - i32::from(a.y));
        let depth = (a.shade.min(b.shade).min(c.shade) >> 12) as i32;
        let (size, rise) = (width.max(height), (a.shade.max(b.shade).max(c.shade) >> 12) as i32 - depth);
        if size >= Projected::BIAS || size * rise >= STEEPNESS_LIMIT || size > DRIFTING[0] && depth < DRIFTING[1] {
            return Size::Large;
        }
        if let Some((sources, uv_shift)) = self.texture {
            let uv = |at: usize, axis: usize| sources.get(corners.corners()[at]).map_or(0, |source| source.uv[axis]);
            let uv_rise =
                |axis: usize| u32::from(uv(1, axis).abs_diff(uv(0, axis)) | uv(2, axis).abs_diff(uv(0, axis)));
            let is_too_dense = || (uv_rise(0) | uv_rise(1)) * size as u32 >= STEEPNESS_LIMIT as u32 >> uv_shift;
            if width * rise > STRIP_WARP_LIMIT * depth || uv_shift > 0 && is_too_dense() {
                return Size::Large;
            }
            if size * rise > WARP_LIMIT * depth {
                return Size::NeedsCare;
            }
        }
        let is_inside = left >= Projected::BIAS && right <= Projected::BIAS + (self.width << 4);
        if is_inside { Size::Plain } else { Size::NeedsCare }
    }
}

/// Positive if the way from one side of a triangle to the other is clockwise. Each is a difference of
/// [`Projected::word`]s, and is under 2¹⁵ on both axes.
#[inline(always)]
fn turn(one: i32, other: i32) -> i32 {
    let (one_across, other_across) = (i32::from(one as i16), i32::from(other as i16));
    let (one_down, other_down) = (one.wrapping_sub(one_across) >> 16, other.wrapping_sub(other_across) >> 16);
    one_across.wrapping_mul(other_down).wrapping_sub(other_across.wrapping_mul(one_down))
}

enum Size {
    Plain,
    NeedsCare,
    Large,
}

/// Copies the `vertices` that `listed` use to `kept`, which is about half of them, and numbers the corners afresh.
/// Gives how many they are, and the first and last row that any triangle reaches.
#[inline(never)]
pub fn keep_used(
    listed: &mut [Listed],
    vertices: &[Projected; CLUSTER_VERTICES],
    kept: &mut [Projected; CLUSTER_VERTICES],
) -> (usize, [i32; 2]) {
    let (mut used, mut top, mut last) = (0u32, i32::from(u8::MAX), -1);
    for triangle in &*listed {
        keep_rolled();
        let [a, b, c] = triangle.corners.corners();
        used |= 1 << a | 1 << b | 1 << c;
        (top, last) = (top.min(triangle.top.into()), last.max(triangle.last.into()));
    }
    let (mut numbers, mut count) = ([0u8; CLUSTER_VERTICES], 0);
    for (number, vertex) in numbers.iter_mut().zip(vertices) {
        keep_rolled();
        if used & 1 != 0 {
            (*number, kept[count % CLUSTER_VERTICES], count) = (count as u8, *vertex, count + 1);
        }
        used >>= 1;
        if used == 0 {
            break;
        }
    }
    for Listed { corners, .. } in listed {
        keep_rolled();
        let [a, b, c] = corners.corners().map(|corner| u16::from(numbers[corner]));
        corners.0 = corners.0 & Listed::NEEDS_CARE | a | b << 5 | c << 10;
    }
    (count, [top, last])
}
