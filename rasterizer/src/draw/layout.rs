//! Cutting a surface into patches, which are 16 to 64 pixels wide and up to 16 high.
//!
//! A patch's place and size come from the screen's rows and the face's own edges and depth. So a pixel's colour does
//! not depend on what hides its neighbours, or on how the picture is split into lists and bands.

use postern_core::fixed;
use postern_core::format::Texture;

use crate::hint::keep_rolled;
use crate::record::{Head, Span, Surface};
use crate::screen::{Gradient, Rect};

/// Patches are laid out afresh for each strip of this many rows.
pub const STRIP: i32 = 16;

/// How one strip of a surface is cut.
#[derive(Clone, Copy)]
pub struct Layout {
    /// The strip's first row.
    pub top: i32,
    /// Patches start at the left, and the last one ends at the right.
    pub left: i32,
    pub right: i32,
    pub width_bits: u32,
    pub height_bits: u32,
}

impl Layout {
    pub const NONE: Self = Self { top: -1, left: 0, right: 0, width_bits: 0, height_bits: 0 };

    /// Makes it that of the strip that starts at row `top`.
    #[inline(always)]
    pub fn set(&mut self, head: &Head, surface: &Surface, top: i32, texture: &Texture) {
        let (mut left, mut right) = (i32::from(head.left), i32::from(head.right));
        // A large texture leaves a packed place too few bits for many steps.
        let area_bits = match texture.width_bits.max(texture.height_bits) {
            ..7 => 9,
            7 => 8,
            8 => 7,
            _ => 4,
        };
        let (mut width_bits, mut height_bits) = (5, 3);
        if surface.flags & Surface::SKY == 0 {
            let (nearness, [farthest, _]) = (&surface.nearness, surface.range());
            let least = nearness.least_in(Rect { left, right, top, bottom: top + STRIP + 1 }).max(farthest) as u32;
            let (across, down) = (nearness.across.unsigned_abs(), nearness.down.unsigned_abs());
            if across > least >> 7 {
                [left, right] = within_own_depths(surface, top, left, right);
            }
            let is_smooth = |bits: u32, step: fn(&Gradient) -> i32| {
                has_smooth_light(surface, (least >> bits) + (least >> bits >> 1), step)
            };
            // A pixel is out by up to a quarter of a patch's length times the share by which depth changes along it.
            // That is held to a pixel across, unless the patch is already narrow, and to half of one down.
            let is_wide = |bits: u32| across <= least >> (2 * bits - 2) && is_smooth(bits, |gradient| gradient.across);
            width_bits = if is_wide(5) { 5 + u32::from(right - left > 64 && is_wide(6)) } else { 4 };
            let is_straight = |bits: u32| down <= least >> (2 * bits - 1);
            height_bits = if is_straight(3) {
                3 + u32::from(is_straight(4) && is_smooth(4, |gradient| gradient.down))
            } else {
                // The lower corners may lie past the face, and must stay short of its horizon.
                u32::from(down <= least >> 2) + u32::from(is_straight(2))
            };
        }
        if width_bits + height_bits > area_bits {
            height_bits = height_bits.min(area_bits - 4);
            width_bits = area_bits - height_bits;
        }
        *self = Self { top, left, right, width_bits, height_bits };
    }
}

/// Whether nothing but perspective limits a patch's length along `step`: few samples of the light map go by.
/// `limit` is how many, times the least nearness, over that length.
#[inline(always)]
fn has_smooth_light(surface: &Surface, limit: u32, step: fn(&Gradient) -> i32) -> bool {
    let is_slow = |axis: usize| {
        let shift = i32::from(surface.shift) + i32::from(surface.light_shift[axis]) - 30;
        step(&surface.place[axis].gradient).unsigned_abs() >> shift.clamp(0, 31) <= limit && shift >= 0
    };
    surface.flags & Surface::RIPPLE == 0
        && surface.lights == 0
        && (surface.flags & Surface::MAPPED == 0 || is_slow(0) && is_slow(1))
}

/// Past its own edge, a face seen at a slant soon reaches its horizon. These are the columns of a strip where it has not.
#[inline(never)]
fn within_own_depths(surface: &Surface, top: i32, left: i32, right: i32) -> [i32; 2] {
    let (nearness, [farthest, nearest]) = (&surface.nearness, surface.range());
    let ends = [nearness.at(0, top), nearness.at(0, top + STRIP)];
    let column = |depth: i32, at_zero: i32| {
        fixed::divide(depth.wrapping_sub(at_zero), nearness.across.wrapping_abs())
            .wrapping_mul(nearness.across.signum())
    };
    let (far, near) = (column(farthest, ends[0].max(ends[1])), column(nearest, ends[0].min(ends[1])));
    let start = far.min(near).min(right - 1).max(left);
    [start, far.max(near).saturating_add(1).min(right).max(start + 1)]
}

/// The most patches that are worked out together.
pub const BATCH: usize = 20;

/// Which of up to [`BATCH`] patches in a row some spans reach, at one bit each.
pub struct Reach {
    pub touched: u32,
    /// Those that are covered from side to side, on every row from the spans' first to their last.
    pub whole: u32,
}

impl Reach {
    /// For `count` patches from column `left` on. The outer ones take whatever lies beyond them.
    #[inline(never)]
    pub fn of(spans: &[Span], left: i32, width_bits: u32, count: i32) -> Self {
        let (mut touched, mut whole, mut in_row) = (0, u32::MAX, u32::MAX);
        let (from, up) = (|column: i32| u32::MAX << (column >> width_bits).clamp(0, 31), (1 << width_bits) - 1);
        // Most spans begin and end in the same patches as the one above. These show that in one comparison.
        let (aligned, kept) = (Span::moving(-left & up, -left & up), !Span::moving(up, up));
        let (mut row, mut expected) = (spans.first().map_or(0, |span| span.row() - 1), [1; 2]);
        for span in spans {
            keep_rolled();
            let word = span.word().wrapping_add(aligned);
            let seen = [word.wrapping_sub(1) & kept, word.wrapping_add(Span::moving(up, 0)) & kept];
            let is_alike = seen[0] == expected[0] && seen[1] == expected[1];
            expected = seen.map(|word| word.wrapping_add(Span::NEXT_ROW));
            if is_alike {
                (whole, row) = (whole & in_row, row + 1);
                continue;
            }
            if span.row() == row {
                expected[0] = 1;
            } else {
                (whole, in_row, row) = (if span.row() == row + 1 { whole & in_row } else { 0 }, 0, span.row());
            }
            let (start, end) = (span.start() - left, span.end() - left);
            touched |= from(start) & !(from(end - 1) << 1);
            in_row |= from(start + up) & !from(end);
        }
        let last = 1 << (count - 1);
        Self { touched: touched & (last - 1) | if touched >= last { last } else { 0 }, whole: whole & in_row }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reach_tells_which_patches_are_touched_and_which_are_whole() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut wholes = 0;
        for _ in 0..5000 {
            let (left, width_bits, count) = (random.i32(0..100), random.u32(4..7), random.i32(1..=8));
            let (mut start, mut end) = (random.i32(0..150), random.i32(200..400));
            let mut spans = heapless::Vec::<Span, 16>::new();
            for row in 0..8 {
                if row > 0 && random.u8(..) < 8 {
                    continue;
                }
                (start, end) = ((start + random.i32(-3..=3)).max(0), end + random.i32(-3..=3));
                let gap = random.i32(start + 1..end - 1);
                if random.u8(..) > 30 {
                    spans.extend([Span::new(row, start, end)]);
                } else {
                    spans.extend([Span::new(row, start, gap), Span::new(row, gap + 1, end)]);
                }
            }
            let reach = Reach::of(&spans, left, width_bits, count);
            let patch_of = |column: i32| ((column - left) >> width_bits).clamp(0, count - 1);
            for patch in 0..count {
                let is_touched =
                    spans.iter().any(|it| (patch_of(it.start())..=patch_of(it.end() - 1)).contains(&patch));
                assert_eq!(reach.touched >> patch & 1 != 0, is_touched);
                let [first, past] = [patch, patch + 1].map(|patch| left + (patch << width_bits));
                let is_covered =
                    |row| spans.iter().any(|it| it.row() == row && it.start() <= first && it.end() >= past);
                let is_whole = (0..=spans[spans.len() - 1].row()).all(is_covered);
                assert_eq!(reach.whole >> patch & 1 != 0, is_whole);
                wholes += u32::from(is_whole);
            }
        }
        assert!(wholes > 1000);
    }
}
