//! The stencil: a small number on each pixel that says who may draw there.
//!
//! A band can hold one for each pixel. The level's own is resolved before any pixel is textured, and is kept as runs:
//! each run is pixels that nothing has covered yet, and its value is the layer that their rays are passing through.
//! Faces arrive from near to far, and each touches only the runs of its own layer. That one gate does three jobs:
//!
//! - **Mark:** an opening writes the layer behind it on the runs that it covers, which are those that nothing hides.
//! - **Punch:** the farther faces of the old layer, such as the ground under a house, no longer pass there.
//! - **Seal:** seen from indoors, nor do the walls beyond an exit; and the ground never passes before one.

use core::cell::Cell;
use core::ops::Range;

use crate::hint::{keep_rolled, opaque};
use crate::scan::traced;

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

/// The number of a run, or [`NO_RUN`].
type Link = Cell<u16>;

/// It is past the end of any storage, so one comparison checks a link and finds the end of a row.
const NO_RUN: u16 = u16::MAX;

/// Uncovered pixels of one row and one layer.
#[derive(Clone, Copy)]
struct Run<'s> {
    start: &'s Cell<u16>,
    end: &'s Cell<u16>,
    /// The next run to the right.
    next: &'s Link,
    /// See [`tag_of`].
    tag: &'s Cell<u16>,
}

impl<'s> Run<'s> {
    #[inline(always)]
    fn of([start, end, next, tag]: &'s [Cell<u16>; 4]) -> Self {
        Self { start, end, next, tag }
    }
}

/// A value and a row in one number, which the loop over rows keeps in one register.
#[inline(always)]
fn tag_of(value: u8, row: usize) -> u32 {
    u32::from(value) << 8 | row as u32
}

/// All runs, in use or not.
#[derive(Clone, Copy)]
struct Pool<'s>(&'s [[Cell<u16>; 4]]);

impl<'s> Pool<'s> {
    #[inline(always)]
    fn get(self, number: u16) -> Option<Run<'s>> {
        self.0.get(usize::from(number)).map(Run::of)
    }

    /// Leads to the runs that are not in use. It is that of run 0, so it takes no register of its own.
    #[inline(always)]
    fn spare(self) -> Option<&'s Link> {
        Some(self.get(0)?.next)
    }

    /// Makes two runs of `run`, which meet at `column`.
    #[inline(always)]
    fn split(self, run: Run, column: i32) -> Option<()> {
        let number = self.spare()?.get();
        let new = self.get(number)?;
        self.spare()?.set(new.next.get());
        new.next.set(run.next.replace(number));
        new.tag.set(run.tag.get());
        new.start.set(column as u16);
        new.end.set(run.end.replace(column as u16));
        Some(())
    }

    /// Takes `run`, which `link` leads to, out of its row.
    #[inline(always)]
    fn remove(self, link: &Link, run: Run) -> Option<()> {
        run.next.set(self.spare()?.replace(link.replace(run.next.get())));
        Some(())
    }
}

/// The columns of the face that is being listed, and then the link to the row's first run.
type Row = [u16; 3];

/// The level's stencil: for each row, a list of runs from left to right.
pub(crate) struct Runs<'s> {
    rows: &'s mut [Row],
    pool: Pool<'s>,
    /// The rows outside these are covered.
    open: Range<usize>,
}

impl<'s> Runs<'s> {
    /// The most rows that `storage` is worth trying for: those for which it has a run and a half.
    pub fn most_rows(storage: &[u16]) -> usize {
        storage.len().saturating_sub(4) / 9
    }

    /// Up to 256 uncovered `rows` of `width` pixels, all with `value`. They are at most [`Self::most_rows`].
    #[inline(always)]
    pub fn new(storage: &'s mut [u16], rows: usize, width: u16, value: u8) -> Self {
        let (firsts, rest) = storage.split_at_mut((3 * rows).min(storage.len()));
        let firsts: &mut [Row] = firsts.as_chunks_mut().0;
        let runs = rest.as_chunks_mut().0;
        let count = runs.len().min(NO_RUN.into());
        // A run that has never been used ends at 0.
        let mut number = rows as u16 + 1;
        for [_, end, next, _] in runs.get_mut(rows + 1..count).unwrap_or_default() {
            number = opaque(u32::from(number) + 1) as u16;
            (*end, *next) = (0, number);
        }
        for (row, ([.., first], run)) in firsts.iter_mut().zip(runs.iter_mut().skip(1)).enumerate() {
            (*first, *run) = (row as u16 + 1, [0, width, NO_RUN, tag_of(value, row) as u16]);
        }
        runs.iter_mut().take(1).for_each(|run| *run = [0, width, rows as u16 + 1, 0]);
        let pool = Pool(Cell::from_mut(runs[..count].as_flattened_mut()).as_slice_of_cells().as_chunks().0);
        Self { rows: firsts, pool, open: 0..rows }
    }

    /// The most runs that there have been at once, in 256ths of those that fit.
    pub fn load(&self) -> usize {
        (self.pool.0.partition_point(|[_, end, ..]| end.get() != 0) << 8) / self.pool.0.len().max(1)
    }

    /// From the first row that has an uncovered pixel to the last.
    #[inline(always)]
    pub fn open_rows(&mut self) -> Range<usize> {
        let is_covered = |row: usize| self.rows.get(row).is_some_and(|&[.., first]| first == NO_RUN);
        while is_covered(self.open.start) {
            self.open.start += 1;
        }
        while is_covered(self.open.end.wrapping_sub(1)) {
            self.open.end -= 1;
        }
        self.open.clone()
    }

    /// The first of `rows` that has an uncovered pixel from `left` up to `right`.
    #[inline(never)]
    pub fn first_open_row(&self, rows: Range<usize>, left: i32, right: i32) -> Option<usize> {
        let mut firsts = self.rows.get(rows.clone())?.iter();
        while let Some(&[.., mut number]) = firsts.next() {
            while let Some(run) = self.pool.get(number) {
                if i32::from(run.end.get()) > left {
                    if i32::from(run.start.get()) < right {
                        return Some(rows.end - firsts.len() - 1);
                    }
                    break;
                }
                number = run.next.get();
            }
        }
        None
    }

    /// Where to trace a face's columns on `rows`.
    #[inline(always)]
    pub fn columns(&mut self, rows: Range<usize>) -> &mut [Row] {
        self.rows.get_mut(rows).unwrap_or_default()
    }

    /// On each of `rows`, covers the pixels between its columns that have `value`, and gives each stretch of them to
    /// `take`, with a number whose low byte is the row. Fails if `take` does or the storage is full; what was taken
    /// until then stays covered.
    #[inline(always)]
    pub fn cover(
        &mut self,
        rows: Range<usize>,
        value: u8,
        mut take: impl FnMut(usize, i32, i32) -> Option<()>,
    ) -> Option<()> {
        let (pool, mut tag) = (self.pool, tag_of(value, rows.start));
        pool.spare()?;
        for row in self.rows.get_mut(rows)? {
            let mut before: &[Cell<u16>; 3] = Cell::from_mut(row).as_array_of_cells();
            let [mut left, right] = traced([before[0].get(), before[1].get()]);
            while let Some(cells) = pool.0.get(usize::from(before[2].get())) {
                let run = Run::of(cells);
                // Or values made from it are kept across the loop, and there are no registers for them.
                left = opaque(left as u32) as i32;
                let end = i32::from(run.end.get());
                if end <= left || u32::from(run.tag.get()) != tag {
                    before = cells.first_chunk()?;
                    continue;
                }
                let start = i32::from(run.start.get());
                if start >= left {
                    if end > right {
                        if start < right {
                            take(tag as usize, start, right)?;
                            run.start.set(right as u16);
                        }
                        break;
                    }
                    take(tag as usize, start, end)?;
                    pool.remove(&before[2], run)?;
                } else {
                    if end > right {
                        if left < right {
                            pool.split(run, right)?;
                            take(tag as usize, left, right)?;
                            run.end.set(left as u16);
                        }
                        break;
                    }
                    take(tag as usize, left, end)?;
                    run.end.set(left as u16);
                    before = cells.first_chunk()?;
                }
                tag = opaque(tag);
            }
            tag += 1;
        }
        Some(())
    }

    /// The same, but the pixels stay uncovered, and get the value `write` if there is one.
    #[inline(always)]
    pub fn pass(
        &mut self,
        rows: Range<usize>,
        (value, write): (u8, Option<u8>),
        mut take: impl FnMut(usize, i32, i32) -> Option<()>,
    ) -> Option<()> {
        for (&[left, right, mut number], row) in self.rows.get(rows.clone())?.iter().zip(rows) {
            let [left, right] = traced([left, right]);
            while let Some(run) = self.pool.get(number) {
                let (start, end) = (i32::from(run.start.get()), i32::from(run.end.get()));
                if start.max(left) >= right {
                    break;
                }
                if end > left && u32::from(run.tag.get()) == tag_of(value, row) {
                    if write.is_some() && (start < left || end > right) {
                        self.pool.split(run, if start < left { left } else { right })?;
                        continue;
                    }
                    take(row, start.max(left), end.min(right))?;
                    run.tag.set(tag_of(write.unwrap_or(value), row) as u16);
                }
                number = run.next.get();
            }
        }
        Some(())
    }

    /// Gives `take` each run that is left, with its row, until it fails.
    #[inline(always)]
    pub fn each(&self, mut take: impl FnMut(usize, i32, i32) -> Option<()>) -> Option<()> {
        for &[.., mut number] in self.rows.get(self.open.clone()).unwrap_or_default() {
            while let Some(run) = self.pool.get(number) {
                take(usize::from(run.tag.get() & 255), run.start.get().into(), run.end.get().into())?;
                number = run.next.get();
                keep_rolled();
            }
        }
        Some(())
    }

    /// Covers all but the first `rows`, so that their storage serves those.
    pub fn keep_rows(&mut self, rows: usize) {
        for [.., first] in self.rows.iter_mut().skip(rows) {
            let first = Cell::from_mut(first);
            while let Some(run) = self.pool.get(first.get()) {
                self.pool.remove(first, run);
            }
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
            let mut storage = [0; 3 + 4 * 33];
            let (mut runs, mut pixels) = (Runs::new(&mut storage, 1, 32, 0), [Some(0); 32]);
            for _ in 0..12 {
                let left = random.i32(0..32);
                let columns = [left, random.i32(left + 1..=32)];
                let (value, write) = (random.u8(..2), random.bool().then(|| random.u8(..2)));
                let test = StencilTest::Equal(value);
                let (covers, mut taken) = (random.bool(), [0; 32]);
                runs.columns(0..1)[0][..2].copy_from_slice(&columns.map(|column| column as u16));
                let take = |_, start: i32, end: i32| {
                    taken[start as usize..end as usize].iter_mut().for_each(|count| *count += 1);
                    Some(())
                };
                if covers { runs.cover(0..1, value, take) } else { runs.pass(0..1, (value, write), take) }.unwrap();
                for (x, pixel) in (0..).zip(&mut pixels) {
                    let passes = (left..columns[1]).contains(&x) && pixel.is_some_and(|value| test.passes(value));
                    assert_eq!(taken[x as usize], u8::from(passes));
                    if passes {
                        *pixel = if covers { None } else { write.or(*pixel) };
                    }
                }
                assert_eq!(runs.open_rows().is_empty(), pixels == [None; 32]);
            }
        }
    }
}
