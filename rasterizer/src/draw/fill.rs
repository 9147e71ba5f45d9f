//! Filling one patch of a solid face.
//!
//! These are the hottest loops. Each is a function of its own, with few enough live values to stay in a Cortex-M's
//! registers.

use postern_core::format::LightTable;
use postern_core::texture::Texels;

use super::ink::{self, Cursor, Even, Ink, Lit};
use super::patch::Patch;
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
    #[inline(always)]
    fn get(&mut self, row: i32, start: i32, end: i32) -> Option<&mut [u16]> {
        let row_start = self.origin + row * self.width;
        self.colour.get_mut((row_start + start) as usize..(row_start + end) as usize)
    }
}

/// Fills all `WIDE` columns of `count` rows of `patch` from `row` on. With `IS_EVEN`, the light is the same all over.
#[inline(never)]
pub fn whole<const IS_EVEN: bool, const WIDE: usize>(
    patch: &Patch,
    row: i32,
    count: i32,
    pixels: &mut Pixels,
) -> Option<()> {
    let (texels, table, stride) = (patch.texels, patch.table, pixels.width as usize);
    let ([mut at, mut step], mut rounding) = (patch.cursors(row), patch.rounding(row));
    let first = (pixels.origin + row * pixels.width + patch.left) as usize;
    let mut rest = pixels.colour.get_mut(first..first + (count - 1) as usize * stride + WIDE)?;
    while let Some(stretch) = rest.first_chunk_mut::<WIDE>() {
        let start = at.with_light(rounding);
        // Light changes slowly, so most stretches stay on one row of the table.
        if IS_EVEN || start.keeps_level(step.coarse_light(), WIDE as i32) {
            unrolled(Even(texels, &table.0[start.level()]), stretch, start, step);
        } else {
            unrolled(Lit(texels, table), stretch, start, step.coarse_light());
        }
        let light = |cursor: Cursor| Cursor { shade: if IS_EVEN { 0 } else { cursor.shade }, ..cursor };
        (at, step) = (at.next(light(patch.down)), step.next(light(patch.twist)));
        (rest, rounding) = (rest.get_mut(stride..)?, rounding ^ Patch::ROUNDING_CHANGE);
    }
    Some(())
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
    patch.each_row(spans, |row, start, end, at, step| {
        if let Some(stretch) = pixels.get(row, start, end) {
            any_length(stretch, at, step, patch.texels, patch.table);
        }
    });
}

#[inline(always)]
fn any_length(stretch: &mut [u16], at: Cursor, step: Cursor, texels: Texels, table: &LightTable) {
    if at.keeps_level(step, stretch.len() as i32) {
        in_chunks(Even(texels, &table.0[at.level()]), stretch, at, step);
    } else {
        in_chunks(Lit(texels, table), stretch, at, step);
    }
}

#[inline(always)]
fn in_chunks(ink: impl Ink, stretch: &mut [u16], mut at: Cursor, step: Cursor) {
    let (fours, rest) = stretch.as_chunks_mut::<4>();
    for group in fours {
        at = four(ink, group, at, step);
    }
    ink::paint(ink, rest, at, step);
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
