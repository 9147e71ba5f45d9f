//! From polygons to rows of pixels.
//!
//! A pixel belongs to a polygon if its centre is inside, or on a top or left edge. An edge's column on each row is
//! worked out from its two ends alone, so polygons that share it leave no gap and do not overlap.

use postern_core::fixed::{self, Reciprocal};
use postern_core::format::MAX_CORNERS;

use crate::hint::{keep_rolled, opaque};
use crate::screen::{COARSE, FINE, Rect, SubPixel};

/// A polygon on the screen, anticlockwise.
pub type ScreenPolygon = heapless::Vec<SubPixel, { MAX_CORNERS + 6 }>;

/// An edge, on its way down the rows.
#[derive(Clone, Copy, Default)]
pub struct Edge {
    /// In Q16 pixels, with the fill rule's rounding added.
    x: i32,
    step: i32,
}

impl Edge {
    /// The edge from `top` to `bottom`, at `row`, whose centre lies between them.
    #[inline(always)]
    pub fn new(top: SubPixel, bottom: SubPixel, row: i32) -> Self {
        let side = SubPixel { x: bottom.x - top.x, y: bottom.y - top.y };
        Self::along(top.x, side, (row << 4) + 8 - top.y, 0)
    }

    /// The edge that runs along `side` from `x`, on the row whose centre is `drop` lower, all in sixteenths of a pixel.
    /// It moves `stride` more columns on each row, so that it can count places in a buffer, which wrap at 16 bits.
    #[inline(always)]
    pub fn along(x: i32, side: SubPixel, drop: i32, stride: i32) -> Self {
        // In Q16 pixels for each sixteenth of a row.
        let slope = fixed::divide(side.x << 12, side.y);
        Self {
            x: (x << 12).wrapping_add(0x7fff).wrapping_add(slope.wrapping_mul(drop)),
            step: (slope << 4).wrapping_add(stride << 16),
        }
    }

    /// The same, for ends with [`FINE`] bits.
    #[inline(always)]
    fn fine(top: SubPixel, bottom: SubPixel, row: i32) -> Self {
        let Reciprocal { mantissa, zeros } = Reciprocal::of((bottom.y - top.y) as u32);
        let slope = fixed::mul_q17((bottom.x - top.x) << 9, mantissa);
        // An edge that is less than a row high has no use for its step, which would not fit.
        let (step, fine_step) = (slope.wrapping_shr(23u32.wrapping_sub(zeros)), slope >> (31 - zeros));
        let down = (row << 8) + 128 - top.y;
        let x = ((top.x << 8) + 0x7fff).wrapping_add(fine_step.wrapping_mul(down & 255));
        Self { x: x.wrapping_add(step.wrapping_mul(down >> 8)), step }
    }

    /// The same edge, this many Q16 pixels to the right.
    #[inline(always)]
    pub fn moved(self, by: i32) -> Self {
        Self { x: self.x.wrapping_add(by), ..self }
    }

    /// The first column at or right of the edge on this row. Moves on to the next row.
    #[inline(always)]
    pub fn advance(&mut self) -> i32 {
        let column = self.x >> 16;
        self.x = self.x.wrapping_add(self.step);
        column
    }
}

/// A polygon whose sides both run straight down from its top corner. Its corners have `BITS` bits below the pixel.
pub struct Shape<'p, const BITS: u32 = COARSE> {
    pub corners: &'p [SubPixel],
    /// The pixels that it may cover, on the screen or off it, even if its sides are moved out by a sixteenth.
    pub rect: Rect,
}

impl<'p, const BITS: u32> Shape<'p, BITS> {
    /// Calls `take` with `corners` as one shape, or as a fan of triangles if rounding has put a zigzag in a side.
    #[inline(always)]
    pub fn each(corners: &[SubPixel], mut take: impl FnMut(&Shape<BITS>)) {
        let (whole, is_plain) = Shape::new(corners);
        if is_plain { take(&whole) } else { Self::each_triangle(corners, &mut take) }
    }

    #[cold]
    #[inline(never)]
    fn each_triangle(corners: &[SubPixel], take: &mut dyn FnMut(&Shape<BITS>)) {
        let Some((&first, rest)) = corners.split_first() else { return };
        rest.array_windows().for_each(|&[second, third]| take(&Shape::new(&[first, second, third]).0));
    }

    /// The first column or row whose centre is at or past `place`.
    #[inline(always)]
    fn first_centre(place: i32) -> i32 {
        (place + (1 << (BITS - 1)) - 1) >> BITS
    }

    #[inline(always)]
    fn new(corners: &'p [SubPixel]) -> (Self, bool) {
        let last = corners.last().copied().unwrap_or_default();
        let (mut left, mut right, mut previous) = (last.x, last.x, Self::first_centre(last.y));
        let (mut top, mut bottom, mut travel) = (previous, previous, 0);
        for corner in corners {
            let row = Self::first_centre(corner.y);
            (left, right, top, bottom) = (left.min(corner.x), right.max(corner.x), top.min(row), bottom.max(row));
            (travel, previous) = (travel + (row - previous).max(0), row);
            keep_rolled();
        }
        let rect = Rect {
            left: Self::first_centre(left - (1 << (BITS - 4))),
            right: Self::first_centre(right + (1 << (BITS - 4))),
            top,
            bottom,
        };
        (Self { corners, rect }, travel == bottom - top)
    }

    /// Starts each of `rows` with the shape's first column on it and the one past its last. They are reversed if it
    /// faces away. The rows count from `top`, and lie within [`Self::rect`]. The sides are moved out by `spread` Q16
    /// pixels.
    #[inline(never)]
    pub fn trace<const LENGTH: usize>(&self, rows: &mut [[u16; LENGTH]], top: i32, spread: i32) {
        let Some(mut from) = self.corners.last() else { return };
        let count = rows.len() as i32;
        for to in self.corners {
            let (upper, lower, side, by) = if from.y < to.y { (from, to, 0, -spread) } else { (to, from, 1, spread) };
            let (first, end) =
                ((Self::first_centre(upper.y) - top).max(0), (Self::first_centre(lower.y) - top).min(count));
            if first < end {
                let mut edge = if BITS == FINE { Edge::fine } else { Edge::new }(*upper, *lower, top + first).moved(by);
                let (odd, pairs) = rows[first as usize..end as usize].as_rchunks_mut::<2>();
                if let Some(row) = odd.first_mut() {
                    row[side] = edge.advance() as u16;
                }
                for [one, other] in pairs {
                    one[side] = edge.advance() as u16;
                    edge.x = opaque(edge.x as u32) as i32;
                    other[side] = edge.advance() as u16;
                }
            }
            from = to;
        }
    }
}

/// The columns that [`Shape::trace`] has written on a row.
#[inline(always)]
pub fn traced([left, right]: [u16; 2]) -> [i32; 2] {
    [(left as i16).into(), (right as i16).into()]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn add<const BITS: u32>(counts: &mut [[u8; 8]; 8], corners: &[(i32, i32)]) {
        let corners: ScreenPolygon =
            corners.iter().map(|&(x, y)| SubPixel { x: x << (BITS - 4), y: y << (BITS - 4) }).collect();
        Shape::<BITS>::each(&corners, |shape| {
            let mut rows = [[0; 2]; 8];
            shape.trace(&mut rows[shape.rect.top as usize..shape.rect.bottom as usize], shape.rect.top, 0);
            for (counts, [left, right]) in counts.iter_mut().zip(rows.map(traced)) {
                (left..right).for_each(|x| counts[x as usize] += 1);
            }
        });
    }

    #[test]
    fn polygons_that_share_edges_cover_each_pixel_once() {
        for (x, y) in (0..129 * 129).map(|place| (place % 129, place / 129)) {
            let mut counts = [[[0; 8]; 8]; 2];
            for [a, b] in [[(0, 0), (0, 128)], [(0, 128), (128, 128)], [(128, 128), (128, 0)], [(128, 0), (0, 0)]] {
                add::<COARSE>(&mut counts[0], &[a, b, (x, y)]);
                add::<FINE>(&mut counts[1], &[a, b, (x, y)]);
            }
            assert_eq!(counts, [[[1; 8]; 8]; 2], "with the hub at {x}, {y}");
        }
    }

    #[test]
    fn a_zigzag_side_leaves_no_gap() {
        let mut counts = [[0; 8]; 8];
        add::<COARSE>(&mut counts, &[(0, 0), (0, 73), (40, 71), (90, 73), (128, 71), (128, 0)]);
        for [a, b] in [[(0, 73), (40, 71)], [(40, 71), (90, 73)], [(90, 73), (128, 71)]] {
            add::<COARSE>(&mut counts, &[a, (a.0, 128), (b.0, 128), b]);
        }
        assert!(counts.as_flattened().iter().all(|&count| count >= 1), "{counts:?}");
    }
}
