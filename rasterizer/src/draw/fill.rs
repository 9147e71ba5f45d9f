//! Filling one patch of a surface.
//!
//! These are the hottest loops. Each is a function of its own, with few enough live values to stay in a Cortex-M's
//! registers.

use core::ops::Range;

use super::ink::{self, Cursor, Even, Holed, Ink, Lit};
use super::mix::Haze;
use super::patch::{Patch, WIDTH};
use super::pen::Canvas;
use super::surface::EvenDepth;
use super::target::Target;
use crate::hint::{keep_rolled, opaque};
use crate::record::Span;
use crate::stage::FULL_FOG;

/// Where a list's pixels lie in a band's buffers.
#[derive(Clone, Copy)]
struct Places {
    width: i32,
    /// Where the list's first row would start.
    origin: i32,
}

impl Places {
    #[inline(always)]
    fn of(canvas: &Canvas) -> Self {
        Self { width: canvas.area.right, origin: (canvas.first_row - canvas.area.top) * canvas.area.right }
    }

    /// The places of a row's columns. A band has under 2¹⁶, and knowing that spares a test for overflow.
    #[inline(always)]
    fn between(self, row: i32, start: i32, end: i32) -> Range<usize> {
        let first = (self.origin + row * self.width + start) as usize & 0xffff;
        first..first + (end - start) as usize
    }
}

/// Calls `fill` with `WIDE` pixels from column `left` of each row from `first` to `last`.
#[inline(always)]
fn each_whole<const WIDE: usize>(
    canvas: &mut Canvas,
    left: i32,
    [first, last]: [i32; 2],
    mut fill: impl FnMut(&mut [u16; WIDE]),
) -> Option<()> {
    let (start, stride) = (Places::of(canvas).between(first, left, left).start, canvas.area.right as usize);
    let mut rest = canvas.colour.get_mut(start..start + (last - first) as usize * stride + WIDE)?;
    loop {
        fill(rest.first_chunk_mut()?);
        rest = rest.get_mut(stride..)?;
    }
}

#[inline(always)]
fn rows_of(spans: &[Span]) -> Option<[i32; 2]> {
    Some([spans.first()?.row(), spans.last()?.row()])
}

/// Fills `WIDE` columns of an even `patch`, from `left` on, on the rows of `spans`.
#[inline(never)]
pub fn whole_even<const WIDE: usize>(patch: &Patch, left: i32, spans: &[Span], canvas: &mut Canvas) {
    let Some(rows @ [row, _]) = rows_of(spans) else { return };
    let ([mut at, mut step], [mut shades, mut next_shades]) = (patch.cursors::<true>(left, row), patch.shades());
    if row & 1 != 0 {
        (shades, next_shades) = (next_shades, shades);
    }
    let only_place = |place: i32| Cursor { place: place as u32, shade: 0 };
    let twist = only_place(patch.place.twist);
    let down = only_place(patch.place.down).after(twist, left);
    each_whole::<WIDE>(canvas, left, rows, |stretch| {
        unrolled(Even(patch.texels, shades), stretch, at, step);
        (at, step, shades, next_shades) = (at.next(down), step.next(twist), next_shades, shades);
    });
}

/// The same, for a patch whose light varies.
#[inline(never)]
pub fn whole(patch: &Patch, spans: &[Span], canvas: &mut Canvas) {
    let Some(rows @ [first, _]) = rows_of(spans) else { return };
    for left in (patch.start..patch.end).step_by(WIDTH as usize) {
        let mut row = first;
        each_whole::<{ WIDTH as usize }>(canvas, left, rows, |stretch| {
            let [at, step] = patch.cursors::<false>(left, row);
            // Light changes slowly, so many stretches still stay on one row of the table.
            if at.keeps_level(step, WIDTH) {
                unrolled(Even(patch.texels, &patch.table.0[at.level()]), stretch, at, step);
            } else {
                unrolled(Lit(patch.texels, patch.table), stretch, at, step);
            }
            row = opaque(row as u32 + 1) as i32;
        });
    }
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

/// Fills the parts of `spans` that lie in an even `patch`.
#[inline(never)]
pub fn parts_even(patch: &Patch, spans: &[Span], canvas: &mut Canvas) {
    let (places, colour, texels, place, shades) =
        (Places::of(canvas), &mut *canvas.colour, patch.texels, patch.place, patch.shades());
    patch.each_row(spans, |row, start, end| {
        let [mut at, step] = place.at(start, row).map(|place| Cursor { place: place as u32, shade: 0 });
        if let Some(stretch) = colour.get_mut(places.between(row, start, end)) {
            let (ink, mut rest) = (Even(texels, shades[row as usize & 1]), stretch);
            while rest.len() >= 8 {
                let (eight, after) = rest.split_at_mut(8);
                if let [a, b] = eight.as_chunks_mut().0 {
                    at = four(ink, b, four(ink, a, at, step), step);
                }
                rest = after;
                keep_rolled();
            }
            ink::paint(ink, rest, at, step);
        }
    });
}

/// The same for any patch, using `depth` as the [`Rules`](crate::record::Rules) flags in `DEPTH` say.
#[inline(never)]
pub fn parts<const IS_EVEN: bool, const HOLES: bool, const DEPTH: u8>(
    patch: &Patch,
    spans: &[Span],
    canvas: &mut Canvas,
    depth: &EvenDepth,
) {
    let places = Places::of(canvas);
    let Some(mut target) = Target::<DEPTH>::new(canvas.colour, canvas.depth) else { return };
    patch.each_row(spans, |row, start, end| {
        let (cursors, Range { start: first, end: last }) =
            (patch.cursors::<IS_EVEN>(start, row), places.between(row, start, end));
        let (even, lit) = (Even(patch.texels, &patch.table.0[cursors[0].level()]), Lit(patch.texels, patch.table));
        let [at, step] = if DEPTH != 0 { depth.added_to(cursors, start, row) } else { cursors };
        match (IS_EVEN, HOLES) {
            (true, false) => target.paint(even, first, last, at, step),
            (true, true) => target.paint(Holed(even), first, last, at, step),
            (false, false) => target.paint(lit, first, last, at, step),
            (false, true) => target.paint(Holed(lit), first, last, at, step),
        }
    });
}

/// Mixes fog of this `colour` into the parts of `spans` that lie in `patch`.
#[inline(never)]
pub fn fog(patch: &Patch, spans: &[Span], canvas: &mut Canvas, colour: u16) {
    let places = Places::of(canvas);
    patch.each_row(spans, |row, start, end| {
        if let Some(stretch) = canvas.colour.get_mut(places.between(row, start, end)) {
            let amount = patch.fog(row).min(FULL_FOG);
            if amount != 0 {
                Haze::new(colour, amount).cover(stretch);
            }
        }
    });
}
