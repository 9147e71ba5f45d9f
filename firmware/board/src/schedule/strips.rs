//! Cutting pictures into strips, and leaving out pictures that have not changed.
//!
//! Every list repeats some of the work of finding what is visible, so fewer are better. But one that overflows has
//! wasted work, and holds up the other core. So the number of strips follows how full the last lists were.

use core::ops::Range;

use postern::Stats;

const MOST_STRIPS: u16 = 8;

pub struct Strips {
    height: u16,
    list_words: u32,
    /// The first row of the current picture that has not been handed out, and the strips that it has left.
    row: u16,
    left: u16,
    /// How many strips the current picture has.
    count: u16,
    /// What lists have reported since the current picture began, if any have.
    seen: Option<Seen>,
    pub is_animated: bool,
    /// How many rows have been listed since `is_animated` was last confirmed.
    calm_rows: u16,
}

#[derive(Clone, Copy, Default)]
struct Seen {
    most_words: u32,
    overflowed: bool,
}

impl Strips {
    pub const fn new(height: u16, list_words: u32) -> Self {
        Self { height, list_words, row: 0, left: 0, count: 1, seen: None, is_animated: false, calm_rows: 0 }
    }

    pub fn is_between_pictures(&self) -> bool {
        self.left == 0
    }

    /// The next strip, unless it would begin a picture that is the same as the last.
    pub fn next(&mut self, changed: bool) -> Option<Range<u16>> {
        if self.is_between_pictures() {
            if !changed {
                return None;
            }
            self.count = self.seen.take().map_or(self.count, |seen| self.count_after(seen));
            (self.row, self.left) = (0, self.count);
        }
        let top = self.row;
        self.row += (self.height - top) / self.left;
        self.left -= 1;
        Some(top..self.row)
    }

    fn count_after(&self, seen: Seen) -> u16 {
        let count = u32::from(self.count);
        if seen.overflowed {
            MOST_STRIPS.min(self.count + 1)
        } else if seen.most_words * count < self.list_words * (count - 1) {
            self.count - 1
        } else {
            self.count
        }
    }

    /// Takes note of a list for `rows`, which may have had no room for the rest of its strip.
    pub fn listed(&mut self, rows: Range<u16>, is_whole: bool, stats: &Stats) {
        let seen = self.seen.get_or_insert_default();
        seen.most_words = seen.most_words.max(stats.words);
        seen.overflowed |= !is_whole;
        // Lists of two pictures can finish out of order, so it takes two calm pictures' rows to be sure of one.
        self.calm_rows = if stats.animated { 0 } else { self.calm_rows.saturating_add(rows.end - rows.start) };
        self.is_animated = stats.animated || (self.is_animated && self.calm_rows < 2 * self.height);
    }
}
