//! A small triangle on the screen, across which values change evenly.
//!
//! Each step of setting one up is a function of its own that writes its results straight to memory. Inlined together
//! they have more live values than a Cortex-M has registers, and cost half as much again.

use postern_core::fixed::{self, Reciprocal};

use crate::hint::keep_rolled;
use crate::record::Projected;
use crate::scan::Edge;
use crate::screen::first_centre;

/// A value at one pixel, and its steps across and down.
pub type Plane<T> = [T; 3];

/// A triangle's vertices, from the top down.
pub type Corners<'c> = [&'c Projected; 3];

/// What turns the values at a triangle's corners into a [`Plane`].
#[derive(Default)]
pub struct Weights {
    /// The Q16 weights of the second and third corner at the pixel that holds the first, and their steps.
    planes: Plane<[i32; 2]>,
    /// That pixel's column, and how many rows below it the first row to draw is.
    pub column: i32,
    pub skipped: i32,
    pub is_bent_left: bool,
}

impl Weights {
    /// Takes a triangle that is drawn from row `top`.
    #[inline(never)]
    pub fn set(&mut self, corners: &Corners, top: i32) {
        let [a, b, c] = [corners[0].place(), corners[1].place(), corners[2].place()];
        let area = (b.x - a.x) * (c.y - a.y) - (c.x - a.x) * (b.y - a.y);
        let (inverse, unit) = (Reciprocal::of(area.unsigned_abs().max(2)), if area < 0 { -1 << 20 } else { 1 << 20 });
        let over_area = |length: i32| fixed::mul_q17(length * unit, inverse.mantissa) >> (30 - inverse.zeros);
        let (across, down) =
            ([over_area(c.y - a.y), over_area(a.y - b.y)], [over_area(a.x - c.x), over_area(b.x - a.x)]);
        let at_centre = |corner: usize| {
            across[corner].wrapping_mul(8 - (a.x & 15)).wrapping_add(down[corner].wrapping_mul(8 - (a.y & 15))) >> 4
        };
        *self = Self {
            planes: [[at_centre(0), at_centre(1)], across, down],
            column: a.x >> 4,
            skipped: top - (a.y >> 4),
            is_bent_left: area < 0,
        };
    }

    /// Shifts what is drawn by its mean error from true perspective, which halves that error.
    #[inline(never)]
    pub fn lean(&mut self, corners: &Corners) {
        let [a, b, c] = corners.map(|corner| (corner.shade >> 12) as i32);
        // The error at the centre is each corner's share of the depths less a third, and its mean is three quarters of that.
        let inverse = Reciprocal::of((a + b + c) as u32 | 1 << 4);
        let excess = |depth: i32| {
            fixed::scale(fixed::mul_q17((3 * depth - (a + b + c)) << 9, inverse.mantissa), inverse.zeros as i32 - 25)
        };
        self.planes[0] = [self.planes[0][0].wrapping_add(excess(b)), self.planes[0][1].wrapping_add(excess(c))];
    }

    /// The plane through values at the corners, from the pixel that holds the first.
    #[inline(always)]
    pub fn spread(&self, [first, second, third]: [i32; 3]) -> Plane<i32> {
        let rise = [second.wrapping_sub(first), third.wrapping_sub(first)];
        let part = |weights: [i32; 2]| {
            rise[0].wrapping_mul(weights[0]).wrapping_add(rise[1].wrapping_mul(weights[1]).wrapping_add(0x8000)) >> 16
        };
        [first.wrapping_add(part(self.planes[0])), part(self.planes[1]), part(self.planes[2])]
    }

    /// [`Self::spread`] for depths, which near the eye can change by more from pixel to pixel than its products hold.
    #[inline(always)]
    pub fn spread_depths(&self, depths: [i32; 3]) -> Plane<i32> {
        let rise = [depths[1] - depths[0], depths[2] - depths[0]];
        if ((rise[0] + (1 << 14)) | (rise[1] + (1 << 14))) >> 15 == 0 {
            self.spread(depths)
        } else {
            self.spread_wide(depths[0], rise)
        }
    }

    #[inline(never)]
    fn spread_wide(&self, first: i32, rise: [i32; 2]) -> Plane<i32> {
        let part = |weights: [i32; 2]| {
            ((fixed::mul_wide(rise[0], weights[0]) + fixed::mul_wide(rise[1], weights[1]) + 0x8000) >> 16) as i32
        };
        [first.wrapping_add(part(self.planes[0])), part(self.planes[1]), part(self.planes[2])]
    }

    /// Two results of [`Self::spread`] in one word each, from the left of the first row to draw.
    #[inline(always)]
    pub fn pack(&self, high: Plane<i32>, shift: u32, low: Plane<i32>) -> Plane<u32> {
        let word = |part: usize| (high[part] << shift).wrapping_add(low[part]);
        let origin =
            word(0).wrapping_sub(word(1).wrapping_mul(self.column)).wrapping_add(word(2).wrapping_mul(self.skipped));
        [origin as u32, word(1) as u32, word(2) as u32]
    }
}

/// A triangle's rows.
#[derive(Default)]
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
    /// Takes a triangle's rows from `top` up to `bottom`, all of which it reaches.
    #[inline(never)]
    pub fn set(&mut self, corners: &Corners, top: i32, bottom: i32, is_bent_left: bool) {
        let (edge, bend) = (
            |from: usize, to: usize, row| Edge::new(corners[from].place(), corners[to].place(), row),
            usize::from(!is_bent_left),
        );
        (self.edges[bend ^ 1], self.count, self.lower_count) = (edge(0, 2, top), bottom - top, 0);
        let middle = first_centre(corners[1].place().y);
        if middle <= top {
            self.edges[bend] = edge(1, 2, top);
            return;
        }
        self.edges[bend] = edge(0, 1, top);
        if middle < bottom {
            (self.lower, self.lower_count, self.bend) = (edge(1, 2, middle), bottom - middle, bend);
        }
    }

    /// The columns of the next row.
    #[inline(always)]
    pub fn advance(&mut self) -> [i32; 2] {
        [self.edges[0].advance(), self.edges[1].advance()]
    }

    /// Ends a row, and says whether there is another.
    #[inline(always)]
    pub fn has_more(&mut self) -> bool {
        keep_rolled();
        self.count -= 1;
        if self.count > self.lower_count {
            return true;
        }
        (self.edges[self.bend & 1], self.lower_count) = (self.lower, 0);
        self.count > 0
    }
}
