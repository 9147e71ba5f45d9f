//! The stencil: a small number on each pixel that says who may draw there.
//!
//! A band can hold one for each pixel. The level's own is resolved before any pixel is textured, and is kept as runs:
//! each run is pixels that nothing has covered yet, and its value is the layer that their rays are passing through.
//! Faces arrive from near to far, and each touches only the runs of its own layer. That one gate does three jobs:
//!
//! - **Mark:** an opening writes the layer behind it on the runs that it covers, which are those that nothing hides.
//! - **Punch:** the farther faces of the old layer, such as the ground under a house, no longer pass there.
//! - **Seal:** seen from indoors, nor do the walls beyond an exit; and the ground never passes before one.

use bytemuck::{Pod, Zeroable};

/// Which pixels a [`Stencil`] lets through.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum StencilTest {
    /// All.
    #[default]
    Always,
    /// Those with this value.
    Equal(u8),
    /// Those with any other value.
    NotEqual(u8),
}

impl StencilTest {
    #[inline(always)]
    pub(crate) fn passes(self, value: u8) -> bool {
        match self {
            Self::Always => true,
            Self::Equal(wanted) => value == wanted,
            Self::NotEqual(unwanted) => value != unwanted,
        }
    }
}

/// How a polygon uses the stencil.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stencil {
    /// Which pixels it may touch.
    pub test: StencilTest,
    /// The value that it leaves on those that pass the depth test too.
    pub write: Option<u8>,
}

/// Uncovered pixels of one row and one layer.
#[repr(C, align(4))]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct Run {
    start: u16,
    end: u16,
    /// The next run to the right, or [`LAST`].
    next: u16,
    value: u8,
    unused: u8,
}

/// Run 0 is the first of its row, so nothing links to it.
const LAST: u16 = 0;
/// The first run of a row that is all covered.
const COVERED: Run = Run { start: u16::MAX, end: 0, next: LAST, value: 0, unused: 0 };

/// The level's stencil. Each row's first run is at the row's own index, and the others are linked from there.
pub(crate) struct Runs<'s> {
    runs: &'s mut [Run],
    /// The runs from here on have never been used.
    fresh: usize,
    free: u16,
    open_rows: usize,
}

impl<'s> Runs<'s> {
    /// `rows` uncovered rows of `width` pixels, all with `value`. `storage` holds at least a run for each.
    pub fn new(storage: &'s mut [Run], rows: usize, width: u16, value: u8) -> Self {
        storage[..rows].fill(Run { start: 0, end: width, next: LAST, value, unused: 0 });
        Self { runs: storage, fresh: rows, free: LAST, open_rows: rows }
    }

    pub fn is_covered(&self) -> bool {
        self.open_rows == 0
    }

    /// The first of `rows` that has an uncovered pixel from `left` up to `right`.
    #[inline(always)]
    pub fn first_open_row(&self, rows: core::ops::Range<usize>, left: i32, right: i32) -> Option<usize> {
        let is_open = |first: &Run| {
            let mut run = first;
            while i32::from(run.start) < right {
                if i32::from(run.end) > left {
                    return true;
                }
                let Some(next) = self.runs.get(usize::from(run.next)).filter(|_| run.next != LAST) else { break };
                run = next;
            }
            false
        };
        Some(rows.start + self.runs.get(rows)?.iter().position(is_open)?)
    }

    /// Covers the pixels of `row` from `left` up to `right` that pass `test`, and gives each stretch of them to `take`.
    /// Fails if `take` does or the storage is full; what was taken until then stays covered.
    #[inline(always)]
    pub fn cover(
        &mut self,
        row: usize,
        [left, right]: [i32; 2],
        test: StencilTest,
        mut take: impl FnMut(i32, i32) -> Option<()>,
    ) -> Option<()> {
        let (mut at, mut previous) = (row, row);
        loop {
            let run = self.runs.get_mut(at)?;
            let (start, end, next) = (i32::from(run.start), i32::from(run.end), run.next);
            if start >= right {
                return Some(());
            }
            if end > left && test.passes(run.value) {
                if end > right {
                    if start < left {
                        self.split(at, left)?;
                        at = usize::from(self.runs.get(at)?.next);
                    }
                    take(start.max(left), right)?;
                    self.runs.get_mut(at)?.start = right as u16;
                    return Some(());
                }
                take(start.max(left), end)?;
                if start < left {
                    run.end = left as u16;
                } else if next != LAST {
                    *self.runs.get_mut(at)? = *self.runs.get(usize::from(next))?;
                    self.release(next);
                    continue;
                } else if at == row {
                    *run = COVERED;
                    self.open_rows -= 1;
                } else {
                    self.runs.get_mut(previous)?.next = LAST;
                    self.release(at as u16);
                }
            }
            if next == LAST {
                return Some(());
            }
            (previous, at) = (at, usize::from(next));
        }
    }

    /// Applies `stencil` to the uncovered pixels of `row` from `left` up to `right`, and gives each stretch that
    /// passes to `take`. They stay uncovered. Fails as [`Self::cover`] does.
    pub fn apply(
        &mut self,
        row: usize,
        [left, right]: [i32; 2],
        stencil: Stencil,
        mut take: impl FnMut(i32, i32) -> Option<()>,
    ) -> Option<()> {
        let mut at = row;
        loop {
            let run = *self.runs.get(at)?;
            let (start, end) = (i32::from(run.start), i32::from(run.end));
            if start >= right {
                return Some(());
            }
            if end > left && stencil.test.passes(run.value) {
                if stencil.write.is_some() && start < left {
                    self.split(at, left)?;
                } else {
                    if stencil.write.is_some() && end > right {
                        self.split(at, right)?;
                    }
                    take(start.max(left), end.min(right))?;
                    self.runs[at].value = stencil.write.unwrap_or(run.value);
                }
            }
            match self.runs[at].next {
                LAST => return Some(()),
                next => at = next.into(),
            }
        }
    }

    /// Forgets `rows`, so that their storage serves the others.
    pub fn abandon(&mut self, rows: core::ops::Range<usize>) {
        for row in rows {
            self.cover(row, [0, u16::MAX.into()], StencilTest::Always, |_, _| Some(()));
        }
    }

    /// Makes two runs of the one `at`, which meet at `column`.
    #[inline]
    fn split(&mut self, at: usize, column: i32) -> Option<()> {
        let run = *self.runs.get(at)?;
        let new = if self.free == LAST { self.fresh } else { self.free.into() };
        let slot = self.runs.get_mut(new)?;
        if self.free == LAST {
            self.fresh += 1;
        } else {
            self.free = slot.next;
        }
        *slot = Run { start: column as u16, ..run };
        self.runs[at] = Run { end: column as u16, next: new as u16, ..run };
        Some(())
    }

    #[inline(always)]
    fn release(&mut self, at: u16) {
        if let Some(run) = self.runs.get_mut(usize::from(at)) {
            (run.next, self.free) = (self.free, at);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_behave_as_a_value_on_each_pixel_does() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let mut storage = [COVERED; 33];
            let (mut runs, mut pixels) = (Runs::new(&mut storage, 1, 32, 0), [Some(0); 32]);
            for _ in 0..12 {
                let left = random.i32(0..32);
                let columns = [left, random.i32(left + 1..=32)];
                let (test, write) = (StencilTest::Equal(random.u8(..2)), random.bool().then(|| random.u8(..2)));
                let (covers, mut taken) = (random.bool(), [0; 32]);
                let take = |start: i32, end: i32| {
                    taken[start as usize..end as usize].iter_mut().for_each(|count| *count += 1);
                    Some(())
                };
                if covers {
                    runs.cover(0, columns, test, take)
                } else {
                    runs.apply(0, columns, Stencil { test, write }, take)
                }
                .unwrap();
                for (x, pixel) in (0..).zip(&mut pixels) {
                    let passes = (left..columns[1]).contains(&x) && pixel.is_some_and(|value| test.passes(value));
                    assert_eq!(taken[x as usize], u8::from(passes));
                    if passes {
                        *pixel = if covers { None } else { write.or(*pixel) };
                    }
                }
                assert_eq!(runs.is_covered(), pixels == [None; 32]);
            }
        }
    }
}
