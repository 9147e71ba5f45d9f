//! Cutting a surface into patches, which are 16 or 32 pixels wide and up to 8 high.
//!
//! A patch's place and size come from the screen's rows and the face's own edges and depth. So a pixel's colour does
//! not depend on what hides its neighbours, or on how the picture is split into lists and bands.

use core::ops::Range;

use crate::hint::keep_rolled;
use crate::record::{Head, Span, Surface};
use crate::screen::Rect;

/// Patches are laid out afresh for each strip of this many rows.
pub const STRIP: i32 = 8;
/// Depth changes by at most one part in this many down a patch, unless it is a single row.
const STRAIGHTNESS: u32 = 12;

/// How one strip of a surface is cut.
pub struct Layout {
    /// Patches start at its left, and the last one ends at its right.
    pub columns: Range<i32>,
    pub width_bits: u32,
    pub height_bits: u32,
}

impl Layout {
    /// The layout of the strip that starts at row `top`, for a texture whose longer side is `2^texture_bits`.
    /// With even light, only perspective limits a patch's width.
    #[inline(always)]
    pub fn of(head: &Head, surface: &Surface, top: i32, texture_bits: u8, is_even: bool) -> Self {
        let mut columns = i32::from(head.left)..i32::from(head.right);
        // A large texture leaves a packed place too few bits to step down many rows.
        let most_bits = match texture_bits {
            ..8 => 3,
            8 => 2,
            _ => 0,
        };
        if surface.flags & Surface::SKY != 0 {
            return Self { columns, width_bits: 4, height_bits: most_bits.min(2) };
        }
        let nearness = &surface.nearness;
        let [farthest, nearest] = surface.range();
        let least = nearness
            .least_in(Rect { left: columns.start, right: columns.end, top, bottom: top + STRIP + 1 })
            .max(farthest);
        let (allowed, down) = ((least.unsigned_abs() >> 8) * (256 / STRAIGHTNESS), nearness.down.unsigned_abs());
        if nearness.across.unsigned_abs() > allowed >> 3 {
            // Past its own edge, a face seen at a slant soon reaches its horizon, so keep to its own depths.
            let ends = [nearness.at(0, top), nearness.at(0, top + STRIP)];
            let column =
                |depth: i32, at_zero: i32| depth.wrapping_sub(at_zero).checked_div(nearness.across).unwrap_or(0);
            let (far, near) = (column(farthest, ends[0].max(ends[1])), column(nearest, ends[0].min(ends[1])));
            let start = far.min(near).clamp(columns.start, columns.end - 1);
            columns = start..far.max(near).saturating_add(1).clamp(start + 1, columns.end);
        }
        let height_bits =
            u32::from(down <= allowed >> 1) + u32::from(down <= allowed >> 2) + u32::from(down <= allowed >> 3);
        let is_wide = is_even && most_bits == 3 && nearness.across.unsigned_abs() <= allowed >> 5;
        Self { columns, width_bits: 4 + u32::from(is_wide), height_bits: height_bits.min(most_bits) }
    }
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
        let (mut touched, mut whole, mut in_row, mut row) =
            (0, u32::MAX, 0, spans.first().map_or(0, |span| span.row()));
        let (from, up) = (|column: i32| u32::MAX << (column >> width_bits).clamp(0, 31), (1 << width_bits) - 1);
        for span in spans {
            if span.row() != row {
                (whole, in_row, row) = (if span.row() == row + 1 { whole & in_row } else { 0 }, 0, span.row());
            }
            let (start, end) = (span.start() - left, span.end() - left);
            touched |= from(start) & !(from(end - 1) << 1);
            in_row |= from(start + up) & !from(end);
            keep_rolled();
        }
        let last = 1 << (count - 1);
        Self { touched: touched & (last - 1) | if touched >= last { last } else { 0 }, whole: whole & in_row }
    }
}
