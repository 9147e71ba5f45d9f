//! Filling the depth buffer, in only those columns where something will test it.

use core::ops::Range;

use super::ink;
use super::pen::Canvas;
use crate::record::SurfaceParts;
use crate::screen::Rect;
use crate::stage::Stage;

/// The pixels of a band in which depths are compared.
#[derive(Clone, Copy)]
pub struct Tested {
    /// Holds them all.
    pub rect: Rect,
    /// One bit for each group of `2^group_bits` columns that has any.
    groups: u32,
    group_bits: u32,
}

impl Tested {
    /// The parts of `rects` that are in `band`, if there are any.
    #[inline(always)]
    pub fn among(rects: impl Iterator<Item = Rect>, band: Rect) -> Option<Self> {
        let mut tested =
            Self { rect: Rect::NOTHING, groups: 0, group_bits: 32 - ((band.right - 1) as u32 >> 5).leading_zeros() };
        for rect in rects {
            (tested.rect, tested.groups) = (tested.rect.union(rect), tested.groups | tested.groups_of(rect));
        }
        tested.rect.overlap(band).map(|rect| Self { rect, ..tested })
    }

    #[inline(always)]
    fn groups_of(&self, rect: Rect) -> u32 {
        let from = |column: i32| u32::MAX << ((column >> self.group_bits) & 31);
        from(rect.left) & !(from(rect.right - 1) << 1)
    }

    /// Calls `take` with each run of tested columns in `rect`.
    #[inline(always)]
    fn each_run(&self, rect: Rect, mut take: impl FnMut(Range<i32>)) {
        let mut groups = self.groups & self.groups_of(rect);
        while groups != 0 {
            let first = groups.trailing_zeros();
            let end = first + (groups >> first).trailing_ones();
            take(rect.left.max((first << self.group_bits) as i32)..rect.right.min((end << self.group_bits) as i32));
            groups &= u32::MAX.unbounded_shl(end);
        }
    }

    /// Sets them to the depth of nothing.
    #[inline(never)]
    pub fn clear(&self, canvas: &mut Canvas) {
        self.each_run(self.rect, |columns| {
            (self.rect.top..self.rect.bottom).for_each(|y| ink::fill(depths(canvas, y, columns.clone()), 0))
        });
    }

    /// Sets those that a solid surface within `rect` shows in to its depth.
    #[inline(never)]
    pub fn write(&self, canvas: &mut Canvas, stage: &Stage, parts: &SurfaceParts, rect: Rect, first_row: i32) {
        let (surface, step) = (parts.surface, parts.surface.nearness.across);
        let shift = (i32::from(surface.exponent) - stage.depth_bits + 4).clamp(0, 30);
        let farthest = ((surface.range()[0] >> shift) - 1).max(0);
        self.each_run(rect, |columns| {
            for span in parts.spans_in(rect.top - first_row, rect.bottom - first_row) {
                let (y, start) = (first_row + span.row(), columns.start.max(span.start()));
                let depths = depths(canvas, y, start..columns.end.min(span.end()));
                // One step back, so that what lies flush with the face is drawn, and does not flicker.
                let mut nearness = surface.nearness.at(start, y).wrapping_sub(1 << shift);
                let depth = |nearness: i32| (nearness >> shift).max(farthest).min(0xffff) as u16;
                if step == 0 {
                    depths.fill(depth(nearness));
                } else {
                    for slot in depths {
                        (*slot, nearness) = (depth(nearness), nearness.wrapping_add(step));
                    }
                }
            }
        });
    }
}

#[inline(always)]
fn depths<'c>(canvas: &'c mut Canvas, y: i32, columns: Range<i32>) -> &'c mut [u16] {
    let start = canvas.row_start(y);
    canvas.depth.get_mut(start + columns.start as usize..start + columns.end as usize).unwrap_or_default()
}
