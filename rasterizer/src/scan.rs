//! From polygons to rows of pixels.
//!
//! A pixel belongs to a polygon if its centre is inside, or on a top or left edge. An edge's column on each row is
//! worked out from its two ends alone, so polygons that share it leave no gap and do not overlap.

use core::ops::Range;

use postern_core::fixed::{self, Reciprocal};
use postern_core::format::MAX_CORNERS;

use crate::screen::{Rect, SubPixel, first_centre};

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
        // In Q16 pixels for each sixteenth of a row.
        let inverse = Reciprocal::of(((bottom.y - top.y) << 2) as u32);
        let slope =
            fixed::mul_q17((bottom.x - top.x) << 14, inverse.mantissa).wrapping_shr(30u32.wrapping_sub(inverse.zeros));
        let x = ((top.x << 12) + 0x7fff).wrapping_add(slope.wrapping_mul((row << 4) + 8 - top.y));
        Self { x, step: slope << 4 }
    }

    /// The same edge, this many sixteenths of a pixel to the right.
    #[inline(always)]
    pub fn moved(self, sixteenths: i32) -> Self {
        Self { x: self.x.wrapping_add(sixteenths << 12), ..self }
    }

    /// The first column at or right of the edge on this row. Moves on to the next row.
    #[inline(always)]
    pub fn advance(&mut self) -> i32 {
        let column = self.x >> 16;
        self.x = self.x.wrapping_add(self.step);
        column
    }
}

/// A polygon whose sides both run straight down from its top corner.
pub struct Shape<'p> {
    pub corners: &'p [SubPixel],
    top_corner: usize,
    /// The pixels that it may cover, on the screen or off it, even if its sides are moved out by a sixteenth.
    pub rect: Rect,
}

impl<'p> Shape<'p> {
    /// Calls `take` with `corners` as one shape, or as a fan of triangles if rounding has put a zigzag in a side.
    #[inline(always)]
    pub fn each(corners: &[SubPixel], mut take: impl FnMut(&Shape)) {
        let (whole, is_plain) = Shape::new(corners);
        let mut triangle;
        for piece in 0..if is_plain { 1 } else { corners.len() - 2 } {
            let part;
            take(if is_plain {
                &whole
            } else {
                triangle = [corners[0], corners[piece + 1], corners[piece + 2]];
                part = Shape::new(&triangle).0;
                &part
            });
        }
    }

    fn new(corners: &'p [SubPixel]) -> (Self, bool) {
        let last = corners.last().copied().unwrap_or_default();
        let (mut left, mut right, mut previous) = (last.x, last.x, first_centre(last.y));
        let (mut top, mut bottom, mut top_corner, mut travel) = (i32::MAX, previous, 0, 0);
        for (index, corner) in corners.iter().enumerate() {
            let row = first_centre(corner.y);
            if row < top {
                (top, top_corner) = (row, index);
            }
            (left, right, bottom) = (left.min(corner.x), right.max(corner.x), bottom.max(row));
            (travel, previous) = (travel + (row - previous).max(0), row);
        }
        let rect = Rect { left: first_centre(left - 1), right: first_centre(right + 1), top, bottom };
        (Self { corners, top_corner, rect }, corners.len() < 4 || travel == bottom - top)
    }

    /// Calls `row` with each row from `top` to `bottom`, which lie within [`Self::rect`], and the shape's columns on it.
    /// They are reversed if it faces away. Stops if `row` fails.
    #[inline(always)]
    pub fn rows(&self, top: i32, bottom: i32, mut row: impl FnMut(i32, i32, i32) -> Option<()>) -> Option<()> {
        self.slabs(top, bottom, |rows, [left, right]| {
            rows.into_iter().try_for_each(|y| row(y, left.advance(), right.advance()))
        })
    }

    /// The same, for each run of rows that has the same left and right edge. `slab` advances both over its rows.
    #[inline(always)]
    pub fn slabs(
        &self,
        top: i32,
        bottom: i32,
        mut slab: impl FnMut(Range<i32>, &mut [Edge; 2]) -> Option<()>,
    ) -> Option<()> {
        let (mut corners, mut until, mut edges, mut y) = ([self.top_corner; 2], [top; 2], [Edge::default(); 2], top);
        while y < bottom {
            for (side, stride) in [1, self.corners.len() - 1].into_iter().enumerate() {
                if until[side] <= y {
                    Side { corner: corners[side], until: until[side], edge: edges[side] } =
                        self.next_side(corners[side], stride, y);
                }
            }
            let end = until[0].min(until[1]).min(bottom);
            slab(y..end, &mut edges)?;
            y = end;
        }
        Some(())
    }

    /// Goes on from `corner`, `stride` at a time, to the edge that crosses `row`.
    #[inline(always)]
    fn next_side(&self, mut corner: usize, stride: usize, row: i32) -> Side {
        let mut from = self.corners[corner];
        loop {
            corner += stride;
            if corner >= self.corners.len() {
                corner -= self.corners.len();
            }
            let to = self.corners[corner];
            let until = first_centre(to.y);
            if until > row {
                return Side { corner, until, edge: Edge::new(from, to, row) };
            }
            from = to;
        }
    }
}

#[derive(Clone, Copy)]
struct Side {
    /// The corner at the bottom of `edge`, and its row.
    corner: usize,
    until: i32,
    edge: Edge,
}

#[cfg(test)]
mod tests {
    use super::*;

    fn add(counts: &mut [[u8; 8]; 8], corners: &[(i32, i32)]) {
        let corners: ScreenPolygon = corners.iter().map(|&(x, y)| SubPixel { x, y }).collect();
        Shape::each(&corners, |shape| {
            shape.rows(shape.rect.top, shape.rect.bottom, |y, left, right| {
                (left..right).for_each(|x| counts[y as usize][x as usize] += 1);
                Some(())
            });
        });
    }

    #[test]
    fn polygons_that_share_edges_cover_each_pixel_once() {
        for (x, y) in (0..129 * 129).map(|place| (place % 129, place / 129)) {
            let mut counts = [[0; 8]; 8];
            for [a, b] in [[(0, 0), (0, 128)], [(0, 128), (128, 128)], [(128, 128), (128, 0)], [(128, 0), (0, 0)]] {
                add(&mut counts, &[a, b, (x, y)]);
            }
            assert_eq!(counts, [[1; 8]; 8], "with the hub at {x}, {y}");
        }
    }

    #[test]
    fn a_zigzag_side_leaves_no_gap() {
        let mut counts = [[0; 8]; 8];
        add(&mut counts, &[(0, 0), (0, 73), (40, 71), (90, 73), (128, 71), (128, 0)]);
        for [a, b] in [[(0, 73), (40, 71)], [(40, 71), (90, 73)], [(90, 73), (128, 71)]] {
            add(&mut counts, &[a, (a.0, 128), (b.0, 128), b]);
        }
        assert!(counts.as_flattened().iter().all(|&count| count >= 1), "{counts:?}");
    }
}
