//! A small triangle on the screen, across which values change evenly.

use postern_core::fixed::{self, Reciprocal};

use crate::record::Projected;
use crate::scan::Edge;
use crate::screen::{SubPixel, first_centre};

/// A value at one pixel, and its steps across and down.
pub type Plane<T> = [T; 3];

pub struct Triangle {
    pub corners: [SubPixel; 3],
    /// In Q16: how the second and third corners' weights change across and down.
    across: [i32; 2],
    down: [i32; 2],
}

impl Triangle {
    #[inline(always)]
    pub fn new(vertices: &[Projected; 3]) -> Self {
        let place = |at: usize| SubPixel {
            x: i32::from(vertices[at].x) - Projected::BIAS,
            y: i32::from(vertices[at].y) - Projected::BIAS,
        };
        let corners @ [a, b, c] = [place(0), place(1), place(2)];
        let area = (b.x - a.x) * (c.y - a.y) - (c.x - a.x) * (b.y - a.y);
        let inverse = Reciprocal::of(area.unsigned_abs().max(2));
        let unit = if area < 0 { -1 << 20 } else { 1 << 20 };
        let over_area = |length: i32| fixed::mul_q17(length * unit, inverse.mantissa) >> (30 - inverse.zeros);
        Self {
            corners,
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

    /// Two results of [`Self::spread`] in one word each, from the picture's top left pixel.
    #[inline(always)]
    pub fn pack(&self, high: Plane<i32>, shift: u32, low: Plane<i32>) -> Plane<u32> {
        let word = |part: usize| (high[part] << shift).wrapping_add(low[part]);
        let (across, down, corner) = (word(1), word(2), self.corners[0]);
        let origin =
            word(0).wrapping_sub(across.wrapping_mul(corner.x >> 4)).wrapping_sub(down.wrapping_mul(corner.y >> 4));
        [origin as u32, across as u32, down as u32]
    }

    /// Calls `row` with its columns on each row from `top` up to `bottom`, all of which it reaches.
    #[inline(always)]
    pub fn rows(&self, top: i32, bottom: i32, mut row: impl FnMut(i32, i32)) {
        let [mut a, mut b, mut c] = self.corners;
        if a.y > b.y {
            (a, b) = (b, a);
        }
        if b.y > c.y {
            (b, c) = (c, b);
            if a.y > b.y {
                (a, b) = (b, a);
            }
        }
        let is_bent_left = (b.x - a.x) * (c.y - a.y) < (c.x - a.x) * (b.y - a.y);
        let (mut y, middle) = (top, first_centre(b.y));
        let (long, mut short, mut until) = (Edge::new(a, c, y), (a, b), middle.min(bottom));
        if until <= y {
            (short, until) = ((b, c), bottom);
        }
        let (mut left, mut right) = (long, long);
        loop {
            let edge = Edge::new(short.0, short.1, y);
            (left, right) = if is_bent_left { (edge, right) } else { (left, edge) };
            for _ in y..until {
                row(left.advance(), right.advance());
            }
            if until >= bottom {
                return;
            }
            (y, short, until) = (until, (b, c), bottom);
        }
    }
}
