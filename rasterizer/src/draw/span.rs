//! Drawing a surface's spans: exact values at every 16th pixel, and even steps between.

use postern_core::fixed::{self, Reciprocal};
use postern_core::format::{HOLE, LightTable, Texel, Texture};
use postern_core::texture::{Image, Texels};

use super::exact::{Sampler, mode};
use super::ink::{self, Cursor, Even, Ink, Lit, Packing, Stretch};
use super::pen::{Canvas, Pen, Source};
use crate::record::{self, Head, STRIDE, Surface, SurfaceParts};
use crate::stage::{self, FULL_FOG, Stage};

/// 2¹⁶ over each length of a stretch.
const INVERSE_LENGTHS: [u16; 16] = {
    let (mut table, mut length) = ([u16::MAX; 16], 2);
    while length < 16 {
        table[length] = ((1 << 16) / length) as u16;
        length += 1;
    }
    table
};

/// One surface of a list that starts at `first_row`.
#[derive(Clone, Copy)]
pub struct Spans<'p> {
    pub stage: &'p Stage<'p>,
    pub head: &'p Head,
    pub parts: SurfaceParts<'p>,
    pub first_row: i32,
}

impl<'p> Spans<'p> {
    /// Draws those in the canvas as a solid face of the level. Fails if that takes a pen.
    #[inline(always)]
    pub fn draw_solid(&self, canvas: &mut Canvas) -> Option<()> {
        const NEED_PEN: u16 = Surface::TINTED | Surface::PLAIN | Surface::UNTEXTURED;
        match (self.parts.surface.flags, self.parts.surface.lights) {
            (flags, _) if flags & NEED_PEN != 0 || canvas.probe.is_some() => None,
            (0, 0) => self.draw::<{ mode::EVEN }>(canvas, None),
            (Surface::MAPPED, 0) => self.draw::<{ mode::MAPPED }>(canvas, None),
            _ => self.draw::<{ mode::RICH }>(canvas, None),
        }
    }

    /// Draws those in the canvas, whatever the surface.
    #[inline(never)]
    pub fn draw_with_pen(&self, canvas: &mut Canvas, pen: Pen<'p>) {
        let surface = self.parts.surface;
        let mut pen = Pen { surface: Some(surface), ..pen };
        if surface.flags & Surface::PLAIN == 0 {
            self.draw::<{ mode::GENERAL }>(canvas, Some(&mut pen));
        } else {
            let effects = if surface.flags & Surface::BLEND == 0 { 0 } else { Texture::BLEND };
            self.draw_plain(canvas, Pen { source: Source::Colour(surface.texture), effects, ..pen });
        }
    }

    fn draw_plain(&self, canvas: &mut Canvas, mut pen: Pen) {
        let (surface, area, stage) = (self.parts.surface, canvas.area, self.stage);
        for span in self.parts.spans_in(area.top - self.first_row, area.bottom - self.first_row) {
            let (y, end) = (self.first_row + record::row_of(span), i32::from(span[1]));
            for start in (span[0].into()..end).step_by(STRIDE as usize) {
                let (length, nearness) = ((end - start).min(STRIDE), surface.nearness.at(start, y));
                let [from, to] = [nearness, surface.nearness.at(start + length, y)]
                    .map(|nearness| stage.depth(nearness, surface.exponent));
                if surface.flags & Surface::FOGGED != 0 {
                    pen.rules.fog =
                        stage.fog.before(stage::distance(Reciprocal::of(nearness.max(1) as u32), surface.exponent))
                            as u8;
                }
                let [at, step] =
                    [from, per_pixel(to - from, length)].map(|depth| Cursor { place: 0, shade: (depth as u32) << 12 });
                pen.draw(canvas, &Stretch { y, start, end: start + length, at, step, tint: None });
            }
        }
    }

    #[inline(never)]
    fn draw<const MODE: u8>(&self, canvas: &mut Canvas, mut pen: Option<&mut Pen<'p>>) -> Option<()> {
        let (file, surface, area) = (*self.stage.files.get(self.head.file())?, self.parts.surface, canvas.area);
        let (image, table, flags) = (Image::new(file, surface.texture)?, file.light_table(), surface.flags);
        let (sampler, packing) =
            (Sampler::new(self.stage, file, image.texture(), &self.parts), Packing::of(image.texture()));
        if let Some(pen) = pen.as_deref_mut().filter(|_| MODE == mode::GENERAL && flags & Surface::SKY == 0) {
            pen.effects =
                image.texture().flags & if flags & Surface::UNTEXTURED == 0 { u8::MAX } else { !Texture::CUT_OUT };
        }
        for span in self.parts.spans_in(area.top - self.first_row, area.bottom - self.first_row) {
            let (y, start, end) = (self.first_row + record::row_of(span), i32::from(span[0]), i32::from(span[1]));
            let row_start = canvas.row_start(y);
            // Alternate rows round light up and down, which hides the steps between its levels.
            let rounding = 32 + (y as u32 & 1) * 64;
            let [mut x, reach] = record::reach_of(span);
            let mut from = sampler.at::<MODE>(x, y);
            while x < end {
                let length = (reach - x).min(STRIDE);
                let to = sampler.at::<MODE>(x + length, y);
                let step_of = |from: i32, to: i32| per_pixel(to.wrapping_sub(from), length);
                let step = Cursor {
                    place: packing.place([step_of(from.place[0], to.place[0]), step_of(from.place[1], to.place[1])]),
                    shade: step_of(from.light[0], to.light[0]).wrapping_add(step_of(from.depth, to.depth) << 12) as u32,
                };
                let place = packing.place(from.place).wrapping_add(surface.phase);
                let at = Cursor { place, shade: ((from.depth as u32) << 12) + from.light[0] as u32 + rounding };
                let (first, last) = (x.max(start), end.min(x + length));
                if let Some(pen) = pen.as_deref_mut().filter(|_| MODE == mode::GENERAL) {
                    let texels = if flags & Surface::UNTEXTURED == 0 {
                        image.mip(from.mip)
                    } else {
                        Texels::plain(&Texel(HOLE))
                    };
                    (pen.source, pen.rules.fog) = (Source::Texture(texels, table), from.fog as u8);
                    let steps =
                        || core::array::from_fn(|channel| step_of(from.light[channel] << 8, to.light[channel] << 8));
                    let tint = (flags & Surface::TINTED != 0).then(|| [from.light.map(|light| light << 8), steps()]);
                    pen.draw(canvas, &Stretch { y, start: x, end, at, step, tint }.part(first, last));
                } else if let Some(pixels) =
                    canvas.colour.get_mut(row_start + first as usize..row_start + last as usize)
                {
                    if from.fog == FULL_FOG {
                        pixels.fill(self.stage.fog.colour);
                    } else {
                        paint::<MODE>(image.mip(from.mip), table, pixels, at.after(step, first - x), step);
                        ink::add_fog(pixels, self.stage.fog.colour, from.fog);
                    }
                }
                (x, from) = (x + length, to);
            }
        }
        Some(())
    }
}

#[inline(always)]
fn per_pixel(change: i32, length: i32) -> i32 {
    if length == STRIDE { change >> 4 } else { fixed::mul_q17(change << 1, INVERSE_LENGTHS[length as usize & 15]) }
}

#[inline(always)]
fn paint<const MODE: u8>(texels: Texels, table: &LightTable, pixels: &mut [u16], at: Cursor, step: Cursor) {
    // Light changes slowly, so most stretches stay on one row of the table.
    if MODE == mode::EVEN || at.level() == at.after(step, pixels.len() as i32).level() {
        paint_unrolled(Even(texels, &table.0[at.level()]), pixels, at, step);
    } else {
        paint_unrolled(Lit(texels, table), pixels, at, step);
    }
}

#[inline(always)]
fn paint_unrolled(ink: impl Ink, pixels: &mut [u16], at: Cursor, step: Cursor) {
    match <&mut [u16; STRIDE as usize]>::try_from(&mut *pixels) {
        Ok(whole) => ink::paint(ink, whole, at, step),
        Err(_) => ink::paint(ink, pixels, at, step),
    }
}
