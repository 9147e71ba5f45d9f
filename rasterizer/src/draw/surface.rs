//! Drawing a surface: choosing the loop that fills each of its patches.

use postern_core::fixed::{self, Reciprocal};
use postern_core::format::{HOLE, Texel, Texture};
use postern_core::texture::Texels;

use super::fill;
use super::ink::{Cursor, Stretch};
use super::mix::Tint;
use super::patch::WIDTH;
use super::pen::{Canvas, Pen, Source};
use super::span::{CornerRows, Cutter, Spans};
use super::target::BOTH;
use crate::record::{Rules, Surface};
use crate::screen::Gradient;
use crate::stage::{self, FARTHEST, FULL_FOG, NEAREST};

/// The longest stretch of a surface of one colour.
const PLAIN_STRETCH: i32 = 48;

impl<'p> Spans<'p> {
    /// Whether [`Self::draw_solid`] can draw it.
    #[inline(always)]
    pub fn is_plain(&self, canvas: &Canvas) -> bool {
        self.parts.surface.flags & (Surface::TINTED | Surface::PLAIN | Surface::UNTEXTURED) == 0
            && canvas.probe.is_none()
    }

    /// Draws those in the canvas as a solid face of the level.
    #[inline(always)]
    pub fn draw_solid(&self, canvas: &mut Canvas, corners: &mut CornerRows) {
        let is_fogged = self.parts.surface.flags & Surface::FOGGED != 0;
        self.each_patch(canvas.area, corners, |cutter @ Cutter { patch, spans, .. }, is_whole| {
            let [least_fog, most_fog] = if is_fogged { cutter.fog_range() } else { [0; 2] };
            match (is_whole, patch.is_even) {
                _ if least_fog >= FULL_FOG => {}
                (false, true) => fill::parts_even(patch, spans, canvas),
                (false, false) => fill::parts::<false, false, 0>(patch, spans, canvas, &EvenDepth::NONE),
                (true, true) if cutter.lattice.width > WIDTH => {
                    fill::whole_even::<32>(patch, patch.start, spans, canvas);
                    if cutter.lattice.width > 32 {
                        fill::whole_even::<32>(patch, patch.start + 32, spans, canvas);
                    }
                }
                (true, true) => fill::whole_even::<16>(patch, patch.start, spans, canvas),
                (true, false) => fill::whole(patch, spans, canvas),
            }
            if most_fog != 0 {
                fill::fog(patch, spans, canvas, self.stage.fog.colour);
            }
        });
    }

    /// Draws those in the canvas, whatever the surface.
    #[inline(never)]
    pub fn draw_with_pen(&self, canvas: &mut Canvas, corners: &mut CornerRows, pen: Pen<'p>) -> Option<()> {
        let (surface, area) = (self.parts.surface, canvas.area);
        let mut pen = Pen { surface: Some(surface), ..pen };
        let depth = self.even_depth();
        if surface.flags & Surface::PLAIN != 0 {
            let effects = if surface.flags & Surface::BLEND == 0 { 0 } else { Texture::BLEND };
            self.draw_plain(canvas, Pen { source: Source::Colour(surface.texture), effects, ..pen }, depth.as_ref());
            return Some(());
        }
        if surface.flags & Surface::SKY == 0 {
            let flags = self.stage.files.get(self.head.file())?.images.get(surface.texture)?.texture().flags;
            pen.effects = if surface.flags & Surface::UNTEXTURED == 0 { flags } else { flags & !Texture::CUT_OUT };
        }
        let is_unmixed = pen.is_unmixed(canvas) && surface.flags & (Surface::TINTED | Surface::UNTEXTURED) == 0;
        let has_holes = pen.effects & Texture::CUT_OUT != 0;
        let has_depth = !canvas.depth.is_empty() && pen.rules.has(Rules::DEPTH_TEST | Rules::DEPTH_WRITE);
        let tested = depth.filter(|_| has_depth && pen.is_plain(canvas));
        self.each_patch(area, corners, |cutter @ Cutter { patch, spans, .. }, _| {
            if !is_unmixed || patch.fog != [0; 2] || has_depth && tested.is_none() {
                return self.fill_with_pen(cutter, canvas, &pen, depth.as_ref());
            }
            let fill = match (has_depth, patch.is_even, has_holes) {
                (true, true, true) => fill::parts::<true, true, BOTH>,
                (true, false, true) => fill::parts::<false, true, BOTH>,
                (true, true, false) => fill::parts::<true, false, BOTH>,
                (true, false, false) => fill::parts::<false, false, BOTH>,
                (false, true, true) => fill::parts::<true, true, 0>,
                (false, false, true) => fill::parts::<false, true, 0>,
                (false, true, false) => return fill::parts_even(patch, spans, canvas),
                (false, false, false) => fill::parts::<false, false, 0>,
            };
            fill(patch, spans, canvas, tested.as_ref().unwrap_or(&EvenDepth::NONE));
        })
    }

    #[inline(never)]
    fn fill_with_pen(&self, cutter: &Cutter, canvas: &mut Canvas, pen: &Pen, depth: Option<&EvenDepth>) {
        let (flags, patch) = (self.parts.surface.flags, &cutter.patch);
        let texels = if flags & Surface::UNTEXTURED == 0 { patch.texels } else { Texels::plain(&Texel(HOLE)) };
        let mut pen = Pen { source: Source::Texture(texels, patch.table), ..*pen };
        let tints = (flags & Surface::TINTED != 0).then(|| cutter.tints());
        patch.each_row(cutter.spans, |row, start, end| {
            let [at, step] =
                if patch.is_even { patch.cursors::<true>(start, row) } else { patch.cursors::<false>(start, row) };
            // Counted from a fixed column, so that a pixel is the same wherever its span starts.
            let left = cutter.left();
            let tint = tints.as_ref().map(|[red, green, blue]| {
                Tint::new([red.at(left, row), green.at(left, row), blue.at(left, row)]).after(start - left)
            });
            pen.rules.fog = patch.fog(row).min(FULL_FOG) as u8;
            self.draw_stretch(canvas, &pen, depth, Stretch { y: self.first_row + row, start, end, at, step, tint });
        });
    }

    fn draw_plain(&self, canvas: &mut Canvas, mut pen: Pen, depth: Option<&EvenDepth>) {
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
                self.draw_stretch(canvas, &pen, depth, Stretch { y, start, end, at, step, tint: None });
                start = end;
            }
        }
    }

    /// Draws `stretch` with its depth added.
    #[inline(always)]
    fn draw_stretch(&self, canvas: &mut Canvas, pen: &Pen, depth: Option<&EvenDepth>, stretch: Stretch) {
        let Some(depth) = depth else { return self.draw_with_held_depth(canvas, pen, stretch) };
        let [at, step] = depth.added_to([stretch.at, stretch.step], stretch.start, stretch.y - self.first_row);
        pen.draw(canvas, &Stretch { at, step, ..stretch });
    }

    /// Where depth stops growing part of the way along, near the eye, no one step is right, so this goes a pixel at a
    /// time.
    #[inline(never)]
    fn draw_with_held_depth(&self, canvas: &mut Canvas, pen: &Pen, mut stretch: Stretch) {
        let (surface, y, end) = (self.parts.surface, stretch.y, stretch.end);
        let depth = |x: i32| self.stage.depth(surface.nearness_at(x, y), surface.exponent);
        let with =
            |cursor: Cursor, depth: i32| Cursor { shade: cursor.shade.wrapping_add((depth as u32) << 12), ..cursor };
        let last = depth(end);
        loop {
            let (start, first) = (stretch.start, depth(stretch.start));
            let until = if (first == NEAREST) == (last == NEAREST) { end } else { start + 1 };
            let step = with(stretch.step, (fixed::divide((last - first) << 4, end - start) + 8) >> 4);
            pen.draw(canvas, &Stretch { end: until, at: with(stretch.at, first), step, ..stretch });
            if until >= end {
                return;
            }
            stretch = stretch.part(until, end);
        }
    }

    /// Its depth, unless that comes near a limit of the buffer, or it is seen so nearly edge on that a pixel at its
    /// edge could be far out.
    #[inline(always)]
    fn even_depth(&self) -> Option<EvenDepth> {
        let surface = self.parts.surface;
        let ([least, most], nearness) = (surface.range(), surface.nearness);
        let shift =
            u32::try_from(i32::from(surface.exponent) - self.stage.depth_bits).ok().filter(|&shift| shift < 31)?;
        let slope = (nearness.across.unsigned_abs() >> 1) + (nearness.down.unsigned_abs() >> 1);
        (slope <= least as u32 >> 4 && least >> shift >= 2 * FARTHEST && most >> shift < NEAREST - NEAREST / 8).then(
            || EvenDepth {
                nearness: Gradient { origin: nearness.at(0, self.first_row), ..nearness },
                shift,
                step: ((nearness.across + (1 << shift >> 1)) >> shift << 12) as u32,
            },
        )
    }
}

/// The depth of a surface on which it changes evenly from pixel to pixel.
#[derive(Clone, Copy)]
pub struct EvenDepth {
    /// From the list's first row on.
    nearness: Gradient,
    /// Brings that to 20 bits.
    shift: u32,
    step: u32,
}

impl EvenDepth {
    /// For loops that do not use it.
    const NONE: Self = Self { nearness: Gradient { origin: 0, across: 0, down: 0 }, shift: 0, step: 0 };

    /// Adds it to the cursor at a column and a row of the list, and to the step from there.
    #[inline(always)]
    pub fn added_to(&self, [at, step]: [Cursor; 2], x: i32, row: i32) -> [Cursor; 2] {
        let depth = (self.nearness.at(x, row) as u32).wrapping_shr(self.shift);
        [
            Cursor { shade: at.shade.wrapping_add(depth << 12), ..at },
            Cursor { shade: step.shade.wrapping_add(self.step), ..step },
        ]
    }
}
