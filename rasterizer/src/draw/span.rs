//! Drawing a surface's spans, one patch at a time.

use postern_core::fixed::Reciprocal;
use postern_core::format::{HOLE, Texel, Texture};
use postern_core::texture::Texels;

use super::exact::{Corner, Sampler, mode};
use super::fill::{self, Pixels};
use super::ink::{self, Cursor, CutOut, Ink, Lit, Packing, Stretch};
use super::layout::{BATCH, Layout, Reach, STRIP};
use super::patch::{self, Blend, Patch, WIDTH};
use super::pen::{Canvas, Pen, Source};
use crate::hint::keep_rolled;
use crate::record::{Head, Rules, Span, Surface, SurfaceParts};
use crate::stage::{self, FULL_FOG, NEAREST, Stage};

/// A patch whose corners' light is all this near the first's, a quarter of a level, takes their mean.
const EVEN_ENOUGH: i32 = 32;
/// The longest stretch of a surface of one colour.
const PLAIN_STRETCH: i32 = 48;

/// Room for the upper and lower corners of a row of patches.
pub type CornerRows = [[Corner; BATCH + 1]; 2];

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
    pub fn draw_solid(&self, canvas: &mut Canvas, corners: &mut CornerRows) -> Option<()> {
        const NEED_PEN: u16 = Surface::TINTED | Surface::PLAIN | Surface::UNTEXTURED;
        match (self.parts.surface.flags, self.parts.surface.lights) {
            (flags, _) if flags & NEED_PEN != 0 || canvas.probe.is_some() => None,
            (0, 0) => self.draw_solid_as::<{ mode::EVEN }>(canvas, corners),
            (Surface::MAPPED, 0) => self.draw_solid_as::<{ mode::MAPPED }>(canvas, corners),
            _ => self.draw_solid_as::<{ mode::RICH }>(canvas, corners),
        }
    }

    #[inline(never)]
    fn draw_solid_as<const MODE: u8>(&self, canvas: &mut Canvas, corners: &mut CornerRows) -> Option<()> {
        let area = canvas.area;
        let mut pixels = self.pixels(canvas);
        self.each_patch::<MODE>(area.top, area.bottom, corners, |patch, Found { spans, is_whole, width, .. }| {
            let [first, last] = [spans.first(), spans.last()].map(|span| span.map_or(0, |span| span.row()));
            let fog = if MODE == mode::RICH { [patch.fog(first), patch.fog(last)] } else { [0; 2] };
            match is_whole {
                _ if fog[0].min(fog[1]) >= FULL_FOG => {}
                true if MODE == mode::EVEN && width > WIDTH => {
                    _ = fill::whole_even::<32>(patch, first, last + 1 - first, &mut pixels)
                }
                true if MODE == mode::EVEN || patch.down.shade | patch.across.shade | patch.twist.shade == 0 => {
                    _ = fill::whole_even::<16>(patch, first, last + 1 - first, &mut pixels)
                }
                true => _ = fill::whole(patch, first, last + 1 - first, &mut pixels),
                false => fill::parts(patch, spans, &mut pixels),
            }
            if fog != [0; 2] {
                fill::fog(patch, spans, &mut pixels, self.stage.fog.colour);
            }
        })
    }

    /// Draws those in the canvas, whatever the surface.
    #[inline(never)]
    pub fn draw_with_pen(&self, canvas: &mut Canvas, corners: &mut CornerRows, pen: Pen<'p>) -> Option<()> {
        let (surface, area) = (self.parts.surface, canvas.area);
        let mut pen = Pen { surface: Some(surface), ..pen };
        if surface.flags & Surface::PLAIN != 0 {
            let effects = if surface.flags & Surface::BLEND == 0 { 0 } else { Texture::BLEND };
            self.draw_plain(canvas, Pen { source: Source::Colour(surface.texture), effects, ..pen });
            return Some(());
        }
        if surface.flags & Surface::SKY == 0 {
            let flags = self.stage.files.get(self.head.file())?.images.get(surface.texture)?.texture().flags;
            pen.effects = if surface.flags & Surface::UNTEXTURED == 0 { flags } else { flags & !Texture::CUT_OUT };
        }
        let is_unmixed = pen.is_unmixed(canvas) && surface.flags & (Surface::TINTED | Surface::UNTEXTURED) == 0;
        let (has_holes, has_depth) = (
            pen.effects & Texture::CUT_OUT != 0,
            !canvas.depth.is_empty() && pen.rules.has(Rules::DEPTH_TEST | Rules::DEPTH_WRITE),
        );
        let is_tested = has_depth && pen.is_plain(canvas);
        self.each_patch::<{ mode::GENERAL }>(area.top, area.bottom, corners, |patch, found| {
            let is_unmixed = is_unmixed && patch.fog.first | patch.fog.down == 0;
            match (is_unmixed && is_tested, is_unmixed && !has_depth, has_holes) {
                (true, _, false) => self.fill_tested(&Lit(patch.texels, patch.table), patch, found.spans, canvas),
                (true, _, true) => self.fill_tested(&CutOut(patch.texels, patch.table), patch, found.spans, canvas),
                (_, true, false) => fill::parts(patch, found.spans, &mut self.pixels(canvas)),
                (_, true, true) => fill::cut_out(patch, found.spans, &mut self.pixels(canvas)),
                _ => self.fill_with_pen(patch, found, canvas, &pen),
            }
        })
    }

    #[inline(always)]
    fn pixels<'c>(&self, canvas: &'c mut Canvas) -> Pixels<'c> {
        Pixels {
            colour: canvas.colour,
            width: canvas.area.right,
            origin: (self.first_row - canvas.area.top) * canvas.area.right,
        }
    }

    #[inline(never)]
    fn fill_tested(&self, ink: &impl Ink, patch: &Patch, spans: &[Span], canvas: &mut Canvas) {
        patch.each_row(spans, |row, start, end, at, step| {
            let row_start = canvas.row_start(self.first_row + row);
            self.with_depth(Stretch { y: self.first_row + row, start, end, at, step, tint: None }, |it| {
                let range = row_start + it.start as usize..row_start + it.end as usize;
                if let (Some(pixels), Some(depths)) =
                    (canvas.colour.get_mut(range.clone()), canvas.depth.get_mut(range))
                {
                    ink::paint_tested(ink, pixels, depths, it.at, it.step);
                }
            });
        });
    }

    #[inline(never)]
    fn fill_with_pen(&self, patch: &Patch, found: Found, canvas: &mut Canvas, pen: &Pen) {
        let (flags, top) = (self.parts.surface.flags, self.first_row + patch.top);
        let texels = if flags & Surface::UNTEXTURED == 0 { patch.texels } else { Texels::plain(&Texel(HOLE)) };
        let mut pen = Pen { source: Source::Texture(texels, patch.table), ..*pen };
        let tints: Option<[Blend; 3]> = (flags & Surface::TINTED != 0).then(|| {
            let side = |x: i32| [top, top + (1 << found.height_bits)].map(|y| found.sampler.tint(x, y));
            let (left, right) = (side(patch.left), side(patch.left + found.width));
            core::array::from_fn(|channel| {
                Blend::new(
                    left.map(|tint| tint[channel]),
                    right.map(|tint| tint[channel]),
                    found.width,
                    found.height_bits,
                )
            })
        });
        patch.each_row(found.spans, |row, start, end, at, step| {
            let y = self.first_row + row;
            let tint = tints.map(|tints| {
                [0, 1].map(|part| tints.map(|light| light.at(start - patch.left, row - patch.top)[part] << 1))
            });
            pen.rules.fog = patch.fog(row).min(FULL_FOG) as u8;
            self.with_depth(Stretch { y, start, end, at, step, tint }, |stretch| pen.draw(canvas, stretch));
        });
    }

    fn draw_plain(&self, canvas: &mut Canvas, mut pen: Pen) {
        let (surface, area) = (self.parts.surface, canvas.area);
        for span in self.parts.spans_in(area.top - self.first_row, area.bottom - self.first_row) {
            let (y, mut start) = (self.first_row + span.row(), span.start());
            while start < span.end() {
                let end = span.end().min(start + PLAIN_STRETCH);
                if surface.flags & Surface::FOGGED != 0 {
                    let inverse = Reciprocal::of(surface.nearness.at(start, y).max(1) as u32);
                    pen.rules.fog = self.stage.fog.before(stage::distance(inverse, surface.exponent)) as u8;
                }
                let (at, step) = Default::default();
                self.with_depth(Stretch { y, start, end, at, step, tint: None }, |stretch| pen.draw(canvas, stretch));
                start = end;
            }
        }
    }

    /// Gives `stretch` to `draw` with its depth added. Where depth stops growing part of the way along, near the eye,
    /// no one step is right, so it goes a pixel at a time.
    #[inline(always)]
    fn with_depth(&self, mut stretch: Stretch, mut draw: impl FnMut(&Stretch)) {
        let (surface, y, end) = (self.parts.surface, stretch.y, stretch.end);
        let depth = |x: i32| self.stage.depth(surface.nearness_at(x, y), surface.exponent);
        let with =
            |cursor: Cursor, depth: i32| Cursor { shade: cursor.shade.wrapping_add((depth as u32) << 12), ..cursor };
        let last = depth(end);
        loop {
            let (start, first) = (stretch.start, depth(stretch.start));
            let until = if (first == NEAREST) == (last == NEAREST) { end } else { start + 1 };
            let step = with(stretch.step, (patch::per_pixel(last - first, end - start) + 8) >> 4);
            draw(&Stretch { end: until, at: with(stretch.at, first), step, ..stretch });
            if until >= end {
                return;
            }
            stretch = stretch.part(until, end);
        }
    }

    /// Calls `fill` with each patch that shows in the picture's rows from `top` up to `bottom`.
    #[inline(always)]
    fn each_patch<const MODE: u8>(
        &self,
        top: i32,
        bottom: i32,
        rows: &mut CornerRows,
        mut fill: impl FnMut(&Patch, Found),
    ) -> Option<()> {
        let (file, surface, first_row) = (self.stage.files.get(self.head.file())?, self.parts.surface, self.first_row);
        let image = file.images.get(surface.texture)?;
        let (sampler, texture) =
            (Sampler::new(self.stage, file.samples, image.texture(), &self.parts), image.texture());
        let is_even = MODE == mode::EVEN || MODE == mode::GENERAL && surface.flags == 0 && surface.lights == 0;
        let (mut patch, packing, mut rest) =
            (Patch::new(file.table, first_row), Packing::of(texture), self.parts.spans_from(top - first_row));
        let (mut layout, mut strip) = (Layout { columns: 0..0, width_bits: 0, height_bits: 0 }, -1);
        // Which corners `lower` holds: their row, first column and count.
        let (mut known, [upper, lower]) = ((-1, 0, 0), rows);
        let (mut upper, mut lower) = (upper, lower);
        while let Some(y) = rest.first().map(|span| first_row + span.row()).filter(|&y| y < bottom) {
            if strip != y & -STRIP {
                (strip, known.0) = (y & -STRIP, -1);
                layout = Layout::of(self.head, surface, strip, texture.width_bits.max(texture.height_bits), is_even);
            }
            let Layout { ref columns, width_bits, height_bits } = layout;
            let (y, width, height) = (y >> height_bits << height_bits, 1 << width_bits, 1 << height_bits);
            let spans = take_rows(&mut rest, (y + height).min(bottom) - first_row);
            patch.top = y - first_row;
            let mut next = columns.start;
            while next < columns.end {
                let (origin, count) = (next, ((columns.end - next + width - 1) >> width_bits).min(BATCH as i32));
                next += count << width_bits;
                let Reach { touched, whole } = if count == 1 {
                    Reach { touched: 1, whole: 0 }
                } else {
                    Reach::of(spans, origin, width_bits, count)
                };
                let skip = touched.trailing_zeros().min(31);
                let (mut left, count) =
                    (origin + (skip << width_bits) as i32, (33 - touched.leading_zeros() - skip) as usize);
                if known == (y, left, count) {
                    core::mem::swap(&mut upper, &mut lower);
                } else {
                    sampler.along::<MODE>(y, [left, columns.end], width, upper.get_mut(..count)?);
                }
                known = (if height > 1 { y + height } else { -1 }, left, count);
                // The bottom of a single row is never reached.
                if height > 1 {
                    sampler.along::<MODE>(y + height, [left, columns.end], width, lower.get_mut(..count)?);
                }
                let mut bit = 1 << skip;
                for (above, below) in
                    upper[..count].array_windows().zip(if height > 1 { &*lower } else { &*upper }.array_windows())
                {
                    let right = (left + width).min(columns.end);
                    if touched & bit != 0 {
                        // The outer patches also take any pixel that rounding has put beyond them.
                        patch.start = if left == columns.start { self.head.left.into() } else { left };
                        (patch.left, patch.end) =
                            (left, if right == columns.end { self.head.right.into() } else { right });
                        patch.span_between::<MODE>([above, below], right - left, height_bits, &sampler, &packing);
                        patch.texels = image.mip(i32::from(above[0].mip) + i32::from(surface.mip_bias));
                        let is_whole = whole & bit != 0 && patch.end - patch.start == width && patch.start == left;
                        fill(&patch, Found { spans, is_whole, width: right - left, height_bits, sampler: &sampler });
                    }
                    (left, bit) = (right, bit << 1);
                    keep_rolled();
                }
            }
        }
        Some(())
    }
}

/// What else is known of a patch.
#[derive(Clone, Copy)]
struct Found<'f> {
    /// The spans on its rows, and whether they cover its whole width.
    spans: &'f [Span],
    is_whole: bool,
    width: i32,
    height_bits: u32,
    sampler: &'f Sampler<'f>,
}

impl Patch<'_> {
    /// Works out its steps from its upper and lower corners.
    #[inline(never)]
    fn span_between<const MODE: u8>(
        &mut self,
        [[a, b], [c, d]]: [&[Corner; 2]; 2],
        width: i32,
        height_bits: u32,
        sampler: &Sampler,
        packing: &Packing,
    ) {
        let blend = |part: fn(&Corner) -> i32| Blend::new([part(a), part(c)], [part(b), part(d)], width, height_bits);
        let from_origin =
            |blend: Blend, axis: usize| Blend { first: blend.first.wrapping_add(sampler.phase[axis] << 7), ..blend };
        let apart = |corner: &Corner| (corner.light - a.light + EVEN_ENOUGH) as u32;
        let light = if MODE == mode::EVEN {
            Blend { first: sampler.even_light() << 7, ..Blend::default() }
        } else if (apart(b) | apart(c) | apart(d)) < 2 * EVEN_ENOUGH as u32 {
            Blend { first: (a.light + b.light + c.light + d.light) << 5, ..Blend::default() }
        } else {
            blend(|corner| corner.light)
        };
        self.set(
            packing,
            [from_origin(blend(|corner| corner.place[0]), 0), from_origin(blend(|corner| corner.place[1]), 1), light],
        );
        if MODE >= mode::RICH {
            self.fog = blend(|corner| corner.fog.into());
        }
    }
}

/// Takes the spans above row `bottom` off the front of `rest`.
#[inline(always)]
fn take_rows<'s>(rest: &mut &'s [Span], bottom: i32) -> &'s [Span] {
    let (taken, after) = rest.split_at(crate::record::count_above(rest, bottom));
    *rest = after;
    taken
}
