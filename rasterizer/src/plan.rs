//! How many rows to ask a frame list for.
//!
//! Each list repeats some of the work of finding what shows, and one that runs out of room throws away what it has
//! done for its lower rows. One picture is much like the last, so remembering where the words went avoids most of that.

use core::ops::Range;

use crate::FrameList;
use crate::record::{self, STRIP_ROWS, STRIPS};

/// All of a list.
const FULL: u32 = 1 << 12;
/// What a list spends on the records that reach down into it from the one above.
const SHARED: u32 = FULL / 10;

/// Remembers how much of a [`FrameList`] each part of the last picture took, and so how many rows to ask the next for.
///
/// A [`Renderer`](crate::Renderer) has one. It is for programs that build their own lists.
#[derive(Clone, Debug, Default)]
pub struct Plan([u16; STRIPS]);

/// Where one list's words went. Finding it reads the whole list, so a [`Plan`] that cores share need not be held then.
#[derive(Clone, Debug)]
pub struct Usage {
    rows: Range<u16>,
    shares: Plan,
}

impl Usage {
    /// That of `list`.
    pub fn of(list: &FrameList) -> Self {
        let mut shares = Plan::new();
        list.report_to(&mut shares);
        Self { rows: list.rows(), shares }
    }
}

impl Plan {
    /// A plan that begins by asking for whole pictures.
    pub const fn new() -> Self {
        Self([0; STRIPS])
    }

    /// The rows from `top` on, of a picture `height` rows high, that are likely to fit in a list.
    pub fn rows(&self, top: u16, height: u16) -> Range<u16> {
        let (step, room) = (step_rows(height), FULL - if top == 0 { 0 } else { SHARED });
        let first = usize::from(top / step);
        let shares = self.0.get(first..usize::from(height.div_ceil(step))).unwrap_or_default();
        let total: u32 = shares.iter().map(|&share| u32::from(share)).sum();
        if total <= room {
            return top..height;
        }
        // The room to spare is divided among the lists, since any of them may have grown.
        let lists = 1 + (total - room).div_ceil(FULL - SHARED);
        let (limit, mut sum) = (room - (room + (lists - 1) * (FULL - SHARED) - total) / lists, 0);
        let fits = |&&share: &&u16| {
            sum += u32::from(share);
            sum <= limit
        };
        let count = shares.iter().take_while(fits).count().max(1);
        top..((first + count) * usize::from(step)).min(height.into()) as u16
    }

    /// Learns from a list of a picture `height` rows high.
    pub fn learn(&mut self, usage: &Usage, height: u16) {
        let steps = steps_of(usage.rows.clone(), height);
        if let Some((shares, found)) = self.0.get_mut(steps.clone()).zip(usage.shares.0.get(steps)) {
            shares.copy_from_slice(found);
        }
    }

    /// Notes that the `records` of `rows` took `load` 256ths of a list.
    pub(crate) fn note(&mut self, rows: Range<u16>, height: u16, records: &[u32], load: u32) {
        let step = step_rows(height);
        let Some(shares) = self.0.get_mut(steps_of(rows.clone(), height)) else { return };
        shares.fill(0);
        if rows.len() == height.into() && load < 224 {
            return;
        }
        let scale = (load.min(256) << 16) / (records.len() as u32).max(1);
        for (words, row) in
            record::words_by_strip(records, rows.start > 0).into_iter().zip(rows.clone().step_by(STRIP_ROWS))
        {
            if let Some(share) = shares.get_mut(usize::from(row / step - rows.start / step)) {
                *share += ((u32::from(words) * scale) >> 12) as u16;
            }
        }
    }
}

fn steps_of(rows: Range<u16>, height: u16) -> Range<usize> {
    let step = step_rows(height);
    usize::from(rows.start / step)..usize::from(rows.end.div_ceil(step))
}

fn step_rows(height: u16) -> u16 {
    height.div_ceil(STRIPS as u16).max(1).next_multiple_of(STRIP_ROWS as u16)
}
