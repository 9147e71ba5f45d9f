//! Filling one patch of a solid face.
//!
//! These are the hottest loops. Each is a function of its own, with few enough live values to stay in a Cortex-M's
//! registers.

use super::ink::{self, Cursor, CutOut, Even, Ink, Lit};
use super::patch::{Patch, WIDTH};
use crate::hint::in_memory;
use crate::record::Span;
use crate::stage::FULL_FOG;

/// A band's colours, as a list's rows lie in them.
pub struct Pixels<'p> {
    pub colour: &'p mut [u16],
    pub width: i32,
    /// Where the list's first row would start.
    pub origin: i32,
}

impl Pixels<'_> {
    /// Calls `fill` with `WIDE` pixels from column `left` of each of `count` rows.
    #[inline(always)]
    fn each_whole<const WIDE: usize>(
        &mut self,
        left: i32,
        row: i32,
        count: i32,
        mut fill: impl FnMut(&mut [u16; WIDE]),
    ) -> Option<()> {
        let (first, stride) = ((self.origin + row * self.width + left) as usize, self.width as usize);
        let mut rest = self.colour.get_mut(first..first + (count - 1) as usize * stride + WIDE)?;
        loop {
            fill(rest.first_chunk_mut()?);
            rest = rest.get_mut(stride..)?;
        }
    }

    #[inline(always)]
    fn get(&mut self, row: i32, start: i32, end: i32) -> Option<&mut [u16]> {
        let row_start = self.origin + row * self.width;
        self.colour.get_mut((row_start + start) as usize..(row_start + end) as usize)
    }
}

/// Fills all `WIDE` columns of `count` rows of `patch`, whose light is the same all over, from `row` on.
#[inline(never)]
pub fn whole_even<const WIDE: usize>(patch: &Patch, row: i32, count: i32, pixels: &mut Pixels) -> Option<()> {
    let [mut at, mut step] = patch.cursors(row);
    let shades = |row: i32| &patch.table.0[at.with_light(patch.rounding(row)).level()];
    let (mut shades, mut next_shades) = (shades(row), shades(row + 1));
    pixels.each_whole::<WIDE>(patch.left, row, count, |stretch| {
        unrolled(Even(patch.texels, shades), stretch, at, step);
        (at, step, shades, next_shades) = (at.next(patch.down), step.next(patch.twist), next_shades, shades);
    })
}

/// The same, for a patch whose light varies.
#[inline(never)]
pub fn whole(patch: &Patch, row: i32, count: i32, pixels: &mut Pixels) -> Option<()> {
    let ([mut at, mut step], mut rounding) = (patch.cursors(row), patch.rounding(row));
    pixels.each_whole::<{ WIDTH as usize }>(patch.left, row, count, |stretch| {
        let start = at.with_light(rounding);
        // Light changes slowly, so many stretches still stay on one row of the table.
        if start.keeps_level(step.coarse_light(), WIDTH) {
            unrolled(Even(patch.texels, &patch.table.0[start.level()]), stretch, start, step);
        } else {
            unrolled(Lit(patch.texels, patch.table), stretch, start, step.coarse_light());
        }
        (at, step, rounding) = (at.next(patch.down), step.next(patch.twist), rounding ^ Patch::ROUNDING_CHANGE);
    })
}

/// Paints four pixels without a loop, and gives the cursor after them.
#[inline(always)]
fn four(ink: impl Ink, [a, b, c, d]: &mut [u16; 4], at: Cursor, step: Cursor) -> Cursor {
    let one = |pixel: &mut u16, at: Cursor| ink::paint(ink, core::slice::from_mut(pixel), at, step);
    one(d, one(c, one(b, one(a, at))))
}

#[inline(always)]
fn unrolled<const WIDE: usize>(ink: impl Ink, stretch: &mut [u16; WIDE], mut at: Cursor, step: Cursor) {
    for sixteen in stretch.as_chunks_mut::<16>().0 {
        if let [a, b, c, d] = sixteen.as_chunks_mut().0 {
            at = four(ink, d, four(ink, c, four(ink, b, four(ink, a, at, step), step), step), step);
        }
    }
}

/// Fills the parts of `spans` that lie in `patch`.
#[inline(never)]
pub fn parts(patch: &Patch, spans: &[Span], pixels: &mut Pixels) {
    each_stretch(patch, spans, pixels, |patch, stretch, at, step| {
        if at.keeps_level(step, stretch.len() as i32) {
            ink::paint(Even(patch.texels, &patch.table.0[at.level()]), stretch, at, step);
        } else {
            ink::paint(Lit(patch.texels, patch.table), stretch, at, step);
        }
    });
}

/// The same, for a texture with holes.
#[inline(never)]
pub fn cut_out(patch: &Patch, spans: &[Span], pixels: &mut Pixels) {
    each_stretch(patch, spans, pixels, |patch, stretch, at, step| {
        _ = ink::paint(CutOut(patch.texels, patch.table), stretch, at, step)
    });
}

#[inline(always)]
fn each_stretch(
    patch: &Patch,
    spans: &[Span],
    pixels: &mut Pixels,
    paint: impl Fn(&Patch, &mut [u16], Cursor, Cursor),
) {
    let (patch, pixels) = (in_memory(patch), in_memory(pixels));
    patch.each_row(spans, |row, start, end, at, step| {
        if let Some(stretch) = pixels.get(row, start, end) {
            paint(patch, stretch, at, step);
        }
    });
}

/// Mixes fog into the parts of `spans` that lie in `patch`.
#[inline(never)]
pub fn fog(patch: &Patch, spans: &[Span], pixels: &mut Pixels, colour: u16) {
    for span in spans {
        let (start, end) = (span.start().max(patch.start), span.end().min(patch.end));
        if let Some(stretch) = pixels.get(span.row(), start, end.max(start)) {
            match patch.fog(span.row()) {
                FULL_FOG.. => stretch.fill(colour),
                amount => ink::add_fog(stretch, colour, amount),
            }
        }
    }
}
