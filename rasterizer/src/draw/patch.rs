//! A patch: a small rectangle of a surface, with exact values at its corners and even steps between.

use postern_core::fixed::Divisor;
use postern_core::format::{LightTable, Texture};
use postern_core::texture::Texels;

use super::exact::Corner;
use super::ink::Cursor;
use crate::hint::keep_rolled;
use crate::record::{Span, Surface};

/// The usual width of a patch.
pub const WIDTH: i32 = 16;
/// A patch whose corners' light is all this near, five eighths of a level, takes their mean.
const EVEN_ENOUGH: i32 = 80;

/// 2¹³ over each width.
static INVERSE_WIDTHS: [u16; 65] = {
    let (mut table, mut width) = ([1 << 13; 65], 1);
    while width <= 64 {
        table[width] = ((1 << 14) / width as u16 + 1) >> 1;
        width += 1;
    }
    table
};

/// Where a patch is, and its size.
#[derive(Clone, Copy)]
pub struct Frame {
    /// Its left column, and its top row in the list.
    pub left: i32,
    pub top: i32,
    /// At most 64.
    pub width: i32,
    pub height_bits: u32,
}

/// One quantity across a patch, as if that reached to the list's top left corner. It wraps.
#[derive(Clone, Copy, Default)]
pub struct Blend {
    pub first: i32,
    pub down: i32,
    pub across: i32,
    /// How `across` changes from row to row.
    pub twist: i32,
}

impl Blend {
    /// From the values at the top left, top right, bottom left and bottom right. It is `2^13 * factor` times as large,
    /// has `added` added to each part, and starts at the left of the patch's middle row, which halves the error that
    /// rounding its steps can build up.
    #[inline(always)]
    fn centred([a, b, c, d]: [i32; 4], frame: Frame, factor: i32, added: i32) -> Self {
        let (unit, per_column) = (factor << 12, factor * i32::from(INVERSE_WIDTHS[(frame.width as usize).min(64)]));
        let (top, bottom, halvings) = (b.wrapping_sub(a), d.wrapping_sub(c), frame.height_bits & 7);
        let part = |value: i32, factor: i32| value.wrapping_mul(factor).wrapping_add(added);
        Self {
            first: part(a.wrapping_add(c), unit),
            down: part(c.wrapping_sub(a), unit << 1 >> halvings),
            across: part(top.wrapping_add(bottom), per_column >> 1),
            twist: part(bottom.wrapping_sub(top), per_column >> halvings),
        }
    }

    /// From 12-bit values at the corners, in units 7 bits finer.
    #[inline(always)]
    pub fn new(corners: [i32; 4], frame: Frame) -> Self {
        let fine = Self::centred(corners, frame, 1, 32);
        Self { first: fine.first >> 6, down: fine.down >> 6, across: fine.across >> 6, twist: fine.twist >> 6 }
            .placed(frame)
    }

    /// One that starts at the left of the middle row of `frame`, moved to start where it should.
    #[inline(always)]
    fn placed(self, frame: Frame) -> Self {
        let (column, row) = (-frame.left, -frame.top - (1 << (frame.height_bits & 7) >> 1));
        let [first, across] = self.at(column, row);
        Self { first, down: self.down.wrapping_add(self.twist.wrapping_mul(column)), across, twist: self.twist }
    }

    /// The value at a column and a row of the list, and the step along that row.
    #[inline(always)]
    pub fn at(&self, column: i32, row: i32) -> [i32; 2] {
        let step = self.across.wrapping_add(self.twist.wrapping_mul(row));
        [self.first.wrapping_add(self.down.wrapping_mul(row)).wrapping_add(step.wrapping_mul(column)), step]
    }
}

/// Packs a column and a row of a surface's texture into one word.
#[derive(Clone, Copy)]
pub struct Packing {
    /// 512 over each of the texture's sides.
    factors: [i32; 2],
    row_field: u32,
    /// Where the light map's origin is in the texture.
    phase: i32,
}

impl Packing {
    #[inline(always)]
    pub fn of(texture: &Texture, surface: &Surface) -> Self {
        let (row_field, [column, row]) = (texture.row_field(), surface.phase);
        Self {
            factors: [512 >> (texture.width_bits & 15), 512 >> (texture.height_bits & 15)],
            row_field,
            phase: (u32::from(row) << 16 | (u32::from(column) << 16).wrapping_shr(row_field)) as i32,
        }
    }

    /// The packed places across a patch with these upper and lower corners.
    #[inline(always)]
    pub fn blend(&self, corners: [&[Corner; 2]; 2], frame: Frame) -> Blend {
        // All but the largest textures have the same fields, and shifts by a constant are much cheaper.
        if self.row_field == 16 { self.blend_with(16, corners, frame) } else { self.blend_large(corners, frame) }
    }

    #[inline(never)]
    fn blend_large(&self, corners: [&[Corner; 2]; 2], frame: Frame) -> Blend {
        self.blend_with(self.row_field.clamp(16, 18), corners, frame)
    }

    #[inline(always)]
    fn blend_with(&self, row_field: u32, [[a, b], [c, d]]: [&[Corner; 2]; 2], frame: Frame) -> Blend {
        // Even steps err to one side only, by up to a quarter of the share by which depth changes. Leaning the other
        // way by two thirds of that leaves well under half of the mean error. This is in Q12 of the change in place.
        let (total, [near, across, down]) = (
            Divisor::at_least_one((((a.nearness >> 12) + (d.nearness >> 12)) * 3) + 1),
            [a, b, c].map(|it| it.nearness),
        );
        let lean = [total.divide(across.wrapping_sub(near)), total.divide(down.wrapping_sub(near))];
        // In Q32 repeats, with half of the last bit that is kept added.
        let along = |axis: usize, dropped: u32| {
            let values = [a.place[axis], b.place[axis], c.place[axis], d.place[axis]];
            let blend = Blend::centred(values, frame, self.factors[axis], 1 << (dropped - 1));
            let change = |corner: usize| values[corner].wrapping_sub(values[0]).wrapping_mul(lean[corner - 1]);
            let shift = change(1).wrapping_add(change(2)).wrapping_mul(self.factors[axis]) << 1;
            Blend { first: blend.first.wrapping_add(shift), ..blend }
        };
        let (column, row) = (along(0, row_field), along(1, 32 - row_field));
        // A negative column borrows from the row, and adding carries that back.
        let pack = |column: i32, row: i32| (row & !(u32::MAX >> row_field) as i32).wrapping_add(column >> row_field);
        Blend {
            first: pack(column.first, row.first).wrapping_add(self.phase),
            down: pack(column.down, row.down),
            across: pack(column.across, row.across),
            twist: pack(column.twist, row.twist),
        }
        .placed(frame)
    }
}

/// A patch that is ready to fill.
#[repr(C)]
pub struct Patch<'p> {
    /// Its packed place in the texture.
    pub place: Blend,
    /// The columns that it fills.
    pub start: i32,
    pub end: i32,
    /// In sixteenths, 7 bits finer.
    pub light: Blend,
    /// The column of its left corners.
    pub left: i32,
    pub texels: Texels<'p>,
    pub table: &'p LightTable,
    /// The row in the picture of the list's first.
    pub first_row: i32,
    /// Whether the light is the same all over.
    pub is_even: bool,
    /// In 32nds, 7 bits finer. It is taken to be the same along each row.
    pub fog: [i32; 2],
}

impl<'p> Patch<'p> {
    /// Works out its light from its upper and lower corners.
    #[inline(always)]
    pub fn set_light(&mut self, [[a, b], [c, d]]: [&[Corner; 2]; 2], frame: Frame) {
        let [a, b, c, d] = [a.light, b.light, c.light, d.light].map(i32::from);
        let is_near = |one: i32, other: i32| (one - other + EVEN_ENOUGH) as u32 <= 2 * EVEN_ENOUGH as u32;
        self.is_even = is_near(a, d) && is_near(b, c) && is_near(a, b) && is_near(a, c);
        if self.is_even {
            self.light.first = (a + b + c + d) << 5;
        } else {
            (self.light, self.left) = (Blend::new([a, b, c, d], frame), frame.left);
        }
    }

    /// The same for its fog.
    #[inline(always)]
    pub fn set_fog(&mut self, [[a, b], [c, d]]: [&[Corner; 2]; 2], frame: Frame) {
        let (top, bottom) = (i32::from(a.fog) + i32::from(b.fog), i32::from(c.fog) + i32::from(d.fog));
        let down = (bottom - top) << 6 >> (frame.height_bits & 7);
        self.fog = [(top << 6) - down * frame.top, down];
    }

    /// The fog on a row of the list.
    #[inline(always)]
    pub fn fog(&self, row: i32) -> u32 {
        ((self.fog[0] + self.fog[1] * row) >> 7) as u32
    }

    /// Alternate rows round light up and down, which hides the steps between its levels.
    #[inline(always)]
    pub fn rounding(&self, row: i32) -> i32 {
        32 + ((row + self.first_row) & 1) * 64
    }

    /// If it is even: its colours on the list's even rows, and on the odd ones.
    #[inline(always)]
    pub fn shades(&self) -> [&'p [u16; 256]; 2] {
        let on = |row: i32| {
            &self.table.0[Cursor { place: 0, shade: ((self.light.first >> 7) + self.rounding(row)) as u32 }.level()]
        };
        [on(0), on(1)]
    }

    /// The cursor at a column and a row of the list, and its step. `IS_EVEN` says that it is.
    #[inline(always)]
    pub fn cursors<const IS_EVEN: bool>(&self, column: i32, row: i32) -> [Cursor; 2] {
        let [place, place_step] = self.place.at(column, row);
        // The step loses bits, so counting from a fixed column keeps a pixel the same wherever its span starts.
        let [light, step] = if IS_EVEN { [self.light.first, 0] } else { self.light.at(self.left, row) };
        let step = step.wrapping_add(64) >> 7;
        let light = (light >> 7).wrapping_add(step.wrapping_mul(column - self.left)).wrapping_add(self.rounding(row));
        [Cursor { place: place as u32, shade: light as u32 }, Cursor { place: place_step as u32, shade: step as u32 }]
    }

    /// Calls `fill` with the row in the list and the columns of each span's part in it.
    #[inline(always)]
    pub fn each_row(&self, spans: &[Span], mut fill: impl FnMut(i32, i32, i32)) {
        for span in spans {
            keep_rolled();
            let (start, end) = (span.start().max(self.start), span.end().min(self.end));
            if start < end {
                fill(span.row(), start, end);
            }
        }
    }
}
