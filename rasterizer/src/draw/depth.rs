//! Filling the depth buffer, only where a face of the level could hide something that will test it.

use core::ops::Range;

use super::ink;
use super::pen::Canvas;
use crate::hint::{keep_rolled, opaque};
use crate::record::SurfaceParts;
use crate::screen::Rect;
use crate::stage::Stage;

/// The columns of a band are counted in this many groups.
const GROUPS: usize = 32;

/// The pixels of a band in which depths are compared.
pub struct Tested {
    /// Holds them all.
    pub rect: Rect,
    /// For each group of `2^group_bits` columns, the farthest depth that is tested there, as a buffer holds it.
    farthest: [u16; GROUPS],
    group_bits: u32,
}

impl Tested {
    /// None of a band that is `width` pixels wide.
    #[inline(always)]
    pub fn new(width: i32) -> Self {
        Self {
            rect: Rect::NOTHING,
            farthest: [u16::MAX; _],
            group_bits: 32 - ((width - 1) as u32 >> 5).leading_zeros(),
        }
    }

    /// Adds `rect`, in which nothing is farther than `depth`.
    #[inline(always)]
    pub fn add(&mut self, rect: Rect, depth: u16) {
        // The margin is for the rounding of depths on the way to a pixel.
        let (depth, groups) = ((depth - depth / 32).saturating_sub(4), self.groups_of(rect));
        self.rect = self.rect.union(rect);
        for farthest in self.farthest.get_mut(groups).unwrap_or_default() {
            *farthest = depth.min(*farthest);
            keep_rolled();
        }
    }

    #[inline(always)]
    fn groups_of(&self, rect: Rect) -> Range<usize> {
        (rect.left >> self.group_bits) as usize..((rect.right - 1) >> self.group_bits) as usize + 1
    }

    /// Sets them to the depth of nothing.
    #[inline(always)]
    pub fn clear(&self, canvas: &mut Canvas) {
        let Rect { left, right, top, bottom } = self.rect;
        let range = canvas.row_start(top) + left as usize..canvas.row_start(bottom - 1) + right as usize;
        ink::fill(canvas.depth.get_mut(range).unwrap_or_default(), 0);
    }

    /// Sets those that a solid surface within `rect` shows in to its depth, unless it is behind all that tests them.
    #[inline(never)]
    pub fn write(&self, canvas: &mut Canvas, stage: &Stage, parts: &SurfaceParts, rect: Rect) {
        let surface = parts.surface;
        let shift = (i32::from(surface.exponent) - stage.depth_bits + 4).clamp(0, 30);
        let nearest =
            (surface.nearness.greatest_in(rect).min(surface.range()[1]).max(surface.range()[0]) >> shift).min(0xfffe);
        let (groups, mut run_start) = (self.groups_of(rect), None);
        for group in groups.start..=groups.end {
            let may_hide =
                group < groups.end && self.farthest.get(group).is_some_and(|&depth| i32::from(depth) <= nearest);
            let column = (group << self.group_bits) as i32;
            match (run_start, may_hide) {
                (None, true) => run_start = Some(column.max(rect.left)),
                (Some(left), false) => {
                    write_depths(canvas, parts, Rect { left, right: column.min(rect.right), ..rect }, shift);
                    run_start = None;
                }
                _ => {}
            }
        }
    }
}

/// Sets the depths in `rect` where a surface shows to its nearness, shifted right by `shift`.
#[inline(never)]
fn write_depths(canvas: &mut Canvas, parts: &SurfaceParts, rect: Rect, shift: i32) {
    let (surface, step, first_row) = (parts.surface, parts.surface.nearness.across, canvas.first_row);
    let farthest = ((surface.range()[0] >> shift) - 1).max(0);
    let held = |nearness: i32| (nearness >> shift).max(farthest).min(0xffff);
    for span in parts.spans_in(rect.top - first_row, rect.bottom - first_row) {
        let (y, start, end) = (first_row + span.row(), rect.left.max(span.start()), rect.right.min(span.end()));
        let row_start = canvas.row_start(y);
        let Some(depths) = canvas.depth.get_mut(row_start + start as usize..row_start + end as usize) else { continue };
        // One step back, so that what lies flush with the face is drawn, and does not flicker.
        let first = surface.nearness.at(start, y).wrapping_sub(1 << shift);
        let is_free = |nearness: i32| held(nearness) == nearness >> shift;
        if is_free(first) && is_free(first.wrapping_add(step.wrapping_mul(end - start))) {
            write_each(depths, first, step, |nearness| nearness >> shift);
        } else {
            write_each(depths, first, step, held);
        }
    }
}

#[inline(always)]
fn write_each(depths: &mut [u16], mut nearness: i32, step: i32, depth_of: impl Fn(i32) -> i32) {
    for depth in depths {
        (*depth, nearness) = (depth_of(nearness) as u16, opaque(nearness.wrapping_add(step) as u32) as i32);
    }
}
