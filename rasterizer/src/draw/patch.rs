//! A patch: a small rectangle of a surface, with exact values at its corners and even steps between.

use postern_core::fixed;
use postern_core::format::{LightTable, Texel};
use postern_core::texture::Texels;

use super::ink::{Cursor, Packing};
use crate::hint::keep_rolled;
use crate::record::Span;

/// The usual width of a patch.
pub const WIDTH: i32 = 16;

/// 2¹⁶ over each width.
const INVERSE_WIDTHS: [u16; 64] = {
    let (mut table, mut width) = ([u16::MAX; 64], 2);
    while width < 64 {
        table[width] = ((1 << 16) / width) as u16;
        width += 1;
    }
    table
};

/// Sixteen times the change from one pixel to the next, for a `change` over `width` pixels, which are under 64.
#[inline(always)]
pub fn per_pixel(change: i32, width: i32) -> i32 {
    if width == WIDTH {
        change
    } else if width == 2 * WIDTH {
        change >> 1
    } else {
        fixed::mul_q17(change << 5, INVERSE_WIDTHS[width as usize & 63])
    }
}

/// One quantity across a patch, in units 7 bits finer than it was given.
#[derive(Clone, Copy, Default)]
pub struct Blend {
    pub first: i32,
    pub down: i32,
    pub across: i32,
    /// How `across` changes from row to row.
    pub twist: i32,
}

impl Blend {
    /// From the values at the top and bottom of the patch's left and right side.
    #[inline(always)]
    pub fn new(left: [i32; 2], right: [i32; 2], width: i32, height_bits: u32) -> Self {
        let (top, bottom) = (right[0].wrapping_sub(left[0]), right[1].wrapping_sub(left[1]));
        let spare = 3u32.wrapping_sub(height_bits);
        Self {
            first: left[0] << 7,
            down: (left[1].wrapping_sub(left[0]) << 4).wrapping_shl(spare),
            across: per_pixel(top, width) << 3,
            twist: per_pixel(bottom.wrapping_sub(top), width).wrapping_shl(spare),
        }
    }

    /// The value at `column` and `row` from the patch's top left, and the step along that row.
    #[inline(always)]
    pub fn at(&self, column: i32, row: i32) -> [i32; 2] {
        let step = self.across.wrapping_add(self.twist.wrapping_mul(row));
        [self.first.wrapping_add(self.down.wrapping_mul(row)).wrapping_add(step.wrapping_mul(column)), step]
    }
}

/// A patch that is ready to fill. The `shade` of its cursors is light alone, 7 bits finer than usual.
pub struct Patch<'p> {
    /// The cursor and the step along a row at the top left, and how each changes from row to row.
    pub first: Cursor,
    pub down: Cursor,
    pub across: Cursor,
    pub twist: Cursor,
    /// Its left column, and its top row in the list.
    pub left: i32,
    pub top: i32,
    /// The columns that it fills.
    pub start: i32,
    pub end: i32,
    pub texels: Texels<'p>,
    pub table: &'p LightTable,
    /// The row in the picture of the list's first.
    pub first_row: i32,
    pub fog: Blend,
}

impl<'p> Patch<'p> {
    /// How [`Self::rounding`] differs from one row to the next.
    pub const ROUNDING_CHANGE: u32 = 64;

    #[inline(always)]
    pub fn new(table: &'p LightTable, first_row: i32) -> Self {
        let (none, texels, even) = (Cursor::default(), Texels::plain(&Texel(0)), Blend::default());
        Self {
            first: none,
            down: none,
            across: none,
            twist: none,
            left: 0,
            top: 0,
            start: 0,
            end: 0,
            texels,
            table,
            first_row,
            fog: even,
        }
    }

    /// Takes the steps of its texture's column and row, in Q10 texels, and of its light.
    #[inline(always)]
    pub fn set(&mut self, packing: &Packing, [column, row, light]: [Blend; 3]) {
        let cursor = |part: fn(&Blend) -> i32| Cursor {
            place: packing.pack([part(&column), part(&row)]),
            shade: part(&light) as u32,
        };
        (self.first, self.down) = (cursor(|blend| blend.first), cursor(|blend| blend.down));
        (self.across, self.twist) = (cursor(|blend| blend.across), cursor(|blend| blend.twist));
    }

    /// The cursor at the left of a row of the list, and its step.
    #[inline(always)]
    pub fn cursors(&self, row: i32) -> [Cursor; 2] {
        [self.first.after(self.down, row - self.top), self.across.after(self.twist, row - self.top)]
    }

    /// Alternate rows round light up and down, which hides the steps between its levels.
    #[inline(always)]
    pub fn rounding(&self, row: i32) -> u32 {
        32 + ((row + self.first_row) as u32 & 1) * Self::ROUNDING_CHANGE
    }

    /// The fog on a row of the list.
    #[inline(always)]
    pub fn fog(&self, row: i32) -> u32 {
        (self.fog.at(0, row - self.top)[0] >> 7) as u32
    }

    /// Calls `fill` with the row in the list, the columns, the first cursor and the step of each span's part in it.
    #[inline(always)]
    pub fn each_row(&self, spans: &[Span], mut fill: impl FnMut(i32, i32, i32, Cursor, Cursor)) {
        for span in spans {
            keep_rolled();
            if span.start() >= self.end || span.end() <= self.start {
                continue;
            }
            let (start, [at, step]) = (span.start().max(self.start), self.cursors(span.row()));
            let step = step.coarse_light();
            fill(
                span.row(),
                start,
                span.end().min(self.end),
                at.with_light(self.rounding(span.row())).after(step, start - self.left),
                step,
            );
        }
    }
}
