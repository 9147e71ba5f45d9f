//! How many rows to ask a frame list for.
//!
//! A list that runs out of room throws away what it has done for its lower rows. One picture is much like the last, so
//! remembering where the words went avoids most of that waste.

use core::ops::Range;

/// The strips that a picture's rows are counted in.
const STRIPS: usize = 32;

/// The share of a list that each strip of rows took, in Q14, when it was last drawn.
pub struct Plan([u16; STRIPS]);

impl Plan {
    pub const fn new() -> Self {
        Self([0; STRIPS])
    }

    /// The rows from `top` on, of a picture `height` rows high, that are likely to fit in a list.
    pub fn rows(&self, top: u16, height: u16) -> Range<u16> {
        let (strip_rows, mut total) = (strip_rows(height), 0);
        let first = usize::from(top / strip_rows);
        let fits = |&&share: &&u16| {
            total += usize::from(share);
            total <= 240 << 6
        };
        let count = self.0.iter().skip(first).take_while(fits).count().max(1);
        top..((first + count) * usize::from(strip_rows)).min(height.into()) as u16
    }

    /// Notes that `rows` took `load` 256ths of a list.
    pub fn note(&mut self, rows: Range<u16>, height: u16, load: u32) {
        let strip_rows = strip_rows(height);
        let strips = usize::from(rows.start / strip_rows)..usize::from(rows.end.div_ceil(strip_rows));
        let Some(strips) = self.0.get_mut(strips).filter(|strips| !strips.is_empty()) else { return };
        strips.fill(((load << 6) / strips.len() as u32).min(u16::MAX.into()) as u16);
    }
}

fn strip_rows(height: u16) -> u16 {
    height.div_ceil(STRIPS as u16).max(1).next_multiple_of(8)
}
