//! Sorting a cluster's triangles into small, large and unseen.

use postern_core::format::{CLUSTER_VERTICES, Triangle};

use crate::record::{Listed, Projected};
use crate::screen::{Rect, first_centre};

/// With every corner this near the first, in sixteenths of a pixel, no triangle shows a lack of perspective.
const TINY: i32 = 256;
/// A triangle's size in sixteenths of a pixel, times its change of depth over its depth, may reach this before its
/// texture is out by a pixel and a half at the worst place.
const WARP_LIMIT: i32 = 96;

pub struct Sieve<'s> {
    pub vertices: &'s [Projected; CLUSTER_VERTICES],
    /// One bit for each vertex that is too near, or too far off the screen, for a small triangle.
    pub unfit: u32,
    /// 1 if fronts run anticlockwise, -1 if clockwise, and 0 if both sides show.
    pub facing: i32,
    /// Whether there is a texture that a lack of perspective would warp.
    pub is_textured: bool,
    pub area: Rect,
    /// Gets one bit for each triangle that needs clipping or true perspective.
    pub large: u128,
}

impl Sieve<'_> {
    /// The most triangles that it takes.
    pub const CAPACITY: u8 = 128;

    /// Writes the small triangles that face the eye and reach the area's rows to `listed`, and counts them.
    #[inline(never)]
    pub fn sift(&mut self, triangles: &[Triangle], listed: &mut [Listed]) -> usize {
        let (room, vertices, unfit, facing) = (listed.len(), self.vertices, self.unfit, self.facing);
        let mut slots = listed.iter_mut();
        for triangle in triangles {
            let [a, b, c] = triangle.corners();
            if unfit != 0 && unfit & (1 << a | 1 << b | 1 << c) != 0 {
                self.note(triangles, triangle);
                continue;
            }
            let (x, y) = (|at: usize| i32::from(vertices[at].x), |at: usize| i32::from(vertices[at].y));
            let (mut top, mut middle, mut bottom) = (y(a), y(b), y(c));
            let (one, other) = (x(b) - x(a), x(c) - x(a));
            if one.wrapping_mul(bottom - top).wrapping_sub(other.wrapping_mul(middle - top)).wrapping_mul(facing) > 0 {
                continue;
            }
            // With each corner's number below its row, sorting these sorts the corners.
            (top, middle, bottom) = (top << 5 | a as i32, middle << 5 | b as i32, bottom << 5 | c as i32);
            if top > middle {
                (top, middle) = (middle, top);
            }
            if middle > bottom {
                (middle, bottom) = (bottom, middle);
                if top > middle {
                    (top, middle) = (middle, top);
                }
            }
            let row = |key: i32| first_centre((key >> 5) - Projected::BIAS);
            let (first, end) = (row(top).max(self.area.top), row(bottom).min(self.area.bottom));
            if first >= end {
                continue;
            }
            let height = (bottom >> 5) - (top >> 5);
            if ((one + TINY) | (other + TINY) | height << 1) as u32 >= 2 * TINY as u32
                && self.is_large(*triangle, one, other, height)
            {
                self.note(triangles, triangle);
            } else if let Some(slot) = slots.next() {
                let corners = Triangle::new([top as u8, middle as u8, bottom as u8]);
                *slot = Listed { top: (first - self.area.top) as u8, last: (end - 1 - self.area.top) as u8, corners };
            }
        }
        room - slots.len()
    }

    #[inline(always)]
    fn is_large(&self, triangle: Triangle, one: i32, other: i32, height: i32) -> bool {
        let size = height.max(one.abs()).max(other.abs()).max((one - other).abs());
        let is_warped = || {
            let [a, b, c] = triangle.corners().map(|corner| (self.vertices[corner].shade >> 12) as i32);
            size.wrapping_mul(a.max(b).max(c) - a.min(b).min(c)) > WARP_LIMIT * a
        };
        size >= Projected::BIAS || self.is_textured && is_warped()
    }

    #[cold]
    #[inline(never)]
    fn note(&mut self, triangles: &[Triangle], triangle: &Triangle) {
        self.large |= 1 << (triangles.element_offset(triangle).unwrap_or(0) % 128);
    }
}
