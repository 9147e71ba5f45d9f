//! Cutting pictures into strips, and leaving out pictures that have not changed.

use core::ops::Range;

use postern::{Plan, Usage};

pub struct Strips {
    height: u16,
    /// The first row of the current picture that has not been handed out.
    row: u16,
    plan: Plan,
    pub is_animated: bool,
    /// How many rows have been listed since `is_animated` was last confirmed.
    calm_rows: u16,
}

impl Strips {
    pub const fn new(height: u16) -> Self {
        Self { height, row: height, plan: Plan::new(), is_animated: false, calm_rows: 0 }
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
        let rows = self.plan.rows(self.row, self.height);
        self.row = rows.end;
        Some(rows)
    }

    /// Takes note of a list of `rows`.
    pub fn listed(&mut self, rows: Range<u16>, usage: &Usage, is_animated: bool) {
        self.plan.learn(usage, self.height);
        // Lists of two pictures can finish out of order, so it takes two calm pictures' rows to be sure of one.
        self.calm_rows = if is_animated { 0 } else { self.calm_rows.saturating_add(rows.end - rows.start) };
        self.is_animated = is_animated || (self.is_animated && self.calm_rows < 2 * self.height);
    }
}
