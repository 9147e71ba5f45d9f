//! Cutting pictures into strips, and leaving out pictures that have not changed.
//!
//! Every list repeats some of the work of finding what is visible, so fewer are better. But one that overflows has
//! wasted work, and holds up the other core. So each strip is as tall as the last lists suggest will just fit.

use core::ops::Range;

/// Strips begin on multiples of this many rows, as the renderer's patches do.
const STEP: u16 = 8;
const STEPS: usize = 320 / STEP as usize;
/// The share that is a whole list.
const FULL: u32 = 256 << 4;

pub struct Strips {
    height: u16,
    /// The first row of the current picture that has not been handed out.
    row: u16,
    /// The share of a list that each step of rows is thought to take.
    shares: [u32; STEPS],
    pub is_animated: bool,
    /// How many rows have been listed since `is_animated` was last confirmed.
    calm_rows: u16,
}

impl Strips {
    pub const fn new(height: u16) -> Self {
        Self { height, row: height, shares: [FULL / 64; STEPS], is_animated: false, calm_rows: 0 }
    }

    pub fn is_between_pictures(&self) -> bool {
        self.row == self.height
    }

    /// The next strip, unless it would begin a picture that is the same as the last.
    pub fn next(&mut self, changed: bool) -> Option<Range<u16>> {
        if self.is_between_pictures() {
            if !changed {
                return None;
            }
            self.row = 0;
        }
        // The view changes from one picture to the next, so some room is kept.
        let (top, room, mut share) = (self.row, FULL - FULL / 12, 0);
        for step in &self.shares[usize::from(top / STEP)..] {
            share += step;
            if share > room && self.row > top {
                break;
            }
            self.row = self.height.min(self.row + STEP);
        }
        Some(top..self.row)
    }

    /// Takes note of a list that was asked for `rows`, had room down to `end`, and is `load` 256ths full.
    pub fn listed(&mut self, rows: Range<u16>, end: u16, load: u32, is_animated: bool) {
        let steps = &mut self.shares[usize::from(rows.start / STEP)..usize::from(rows.end.div_ceil(STEP))];
        let expected = steps.iter().sum::<u32>().max(1);
        let found = if end == rows.end { load << 4 } else { expected.max(FULL + FULL / 8) };
        // Scaling keeps what earlier lists have shown of which rows are busy. The limits let any row catch up.
        let scale = ((found << 8) / expected).min(8 << 8);
        for step in steps {
            *step = ((*step * scale) >> 8).clamp(FULL / 128, FULL);
        }

        // Lists of two pictures can finish out of order, so it takes two calm pictures' rows to be sure of one.
        self.calm_rows = if is_animated { 0 } else { self.calm_rows.saturating_add(end - rows.start) };
        self.is_animated = is_animated || (self.is_animated && self.calm_rows < 2 * self.height);
    }
}
