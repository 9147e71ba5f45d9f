//! A small triangle on the screen, across which values change evenly.

use postern_core::fixed;

use crate::hint::keep_rolled;
use crate::record::Projected;
use crate::scan::Edge;
use crate::screen::{SubPixel, first_centre};

/// A value at one pixel, and its steps across and down.
pub type Plane<T> = [T; 3];

pub struct Triangle {
    /// From the top down.
    pub corners: [SubPixel; 3],
    is_bent_left: bool,
    /// In Q16: how the second and third corners' weights change across and down.
    across: [i32; 2],
    down: [i32; 2],
}

impl Triangle {
    #[inline(always)]
    pub fn new(vertices: &[Projected; 3]) -> Self {
        let corners @ [a, b, c] = [vertices[0].place(), vertices[1].place(), vertices[2].place()];
        let area = (b.x - a.x) * (c.y - a.y) - (c.x - a.x) * (b.y - a.y);
        let inverse = i32::MAX.checked_div(area).unwrap_or(0);
        let over_area = |length: i32| fixed::mul_high(length << 21, inverse);
        Self {
            corners,
            is_bent_left: area < 0,
            across: [over_area(c.y - a.y), over_area(a.y - b.y)],
            down: [over_area(a.x - c.x), over_area(b.x - a.x)],
        }
    }

    /// The plane through values at the corners, from the centre of the pixel that holds the first.
    #[inline(always)]
    pub fn spread(&self, [first, second, third]: [i32; 3]) -> Plane<i32> {
        let rise = [second.wrapping_sub(first), third.wrapping_sub(first)];
        let step = |weights: [i32; 2]| {
            rise[0].wrapping_mul(weights[0]).wrapping_add(rise[1].wrapping_mul(weights[1])).wrapping_add(0x8000) >> 16
        };
        let (across, down, corner) = (step(self.across), step(self.down), self.corners[0]);
        [first.wrapping_add((across * (8 - (corner.x & 15)) + down * (8 - (corner.y & 15))) >> 4), across, down]
    }

    /// Two results of [`Self::spread`] in one word each, from the left of the picture's row `top`.
    #[inline(always)]
    pub fn pack(&self, high: Plane<i32>, shift: u32, low: Plane<i32>, top: i32) -> Plane<u32> {
        let word = |part: usize| (high[part] << shift).wrapping_add(low[part]);
        let (across, down, corner) = (word(1), word(2), self.corners[0]);
        let origin = word(0)
            .wrapping_sub(across.wrapping_mul(corner.x >> 4))
            .wrapping_add(down.wrapping_mul(top - (corner.y >> 4)));
        [origin as u32, across as u32, down as u32]
    }

    /// Its edges for the rows from `top` up to `bottom`, all of which it reaches.
    #[inline(always)]
    pub fn rows(&self, top: i32, bottom: i32) -> Rows {
        let [a, b, c] = self.corners;
        let middle = first_centre(b.y).clamp(top, bottom);
        let (mut rows, bend) = (
            Rows {
                edges: [Edge::new(a, c, top); 2],
                count: bottom - top,
                lower: Edge::default(),
                lower_count: 0,
                bend: 0,
            },
            usize::from(!self.is_bent_left),
        );
        if middle == top {
            rows.edges[bend] = Edge::new(b, c, top);
        } else {
            rows.edges[bend] = Edge::new(a, b, top);
            if middle < bottom {
                (rows.lower, rows.lower_count, rows.bend) = (Edge::new(b, c, middle), bottom - middle, bend);
            }
        }
        rows
    }
}

/// A triangle's rows.
pub struct Rows {
    /// The left and the right.
    edges: [Edge; 2],
    count: i32,
    /// The edge that takes the place of number `bend` for the last `lower_count` rows.
    lower: Edge,
    lower_count: i32,
    bend: usize,
}

impl Rows {
    /// Calls `row` with the columns of each.
    #[inline(always)]
    pub fn each(&mut self, mut row: impl FnMut(i32, i32)) {
        loop {
            row(self.edges[0].advance(), self.edges[1].advance());
            self.count -= 1;
            if self.count <= self.lower_count {
                if self.count <= 0 {
                    return;
                }
                (self.edges[self.bend & 1], self.lower_count) = (self.lower, 0);
            }
            keep_rolled();
        }
    }
}
