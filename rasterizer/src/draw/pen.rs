//! Drawing a stretch of a row with any mix of effects. The plain cases go on to the fast loops.

use postern_core::format::{FULL_LIGHT, HOLE, LightTable, Texture};
use postern_core::texture::Texels;

use super::ink::{Cursor, Even, Holed, Ink, Lit, Solid, Stretch};
use super::layout::STRIP;
use super::mix::{self, Blended, Fogged, Haze, Stippled, Tint, Tinted};
use super::occluders::Occluders;
use super::target::{BOTH, paint_all};
use crate::Sample;
use crate::hint::keep_rolled;
use crate::record::{Head, Rules, Surface};
use crate::screen::{Rect, power_of_two};

/// The effects that leave some of what is behind.
const MIXED: u8 = Texture::STIPPLE | Texture::BLEND;

/// The row of a light table that leaves colours as they are.
const FULL_LEVEL: usize = FULL_LIGHT as usize / 8;

/// The buffers of a band.
pub struct Canvas<'c> {
    pub area: Rect,
    /// The row of the picture that the list starts on.
    pub first_row: i32,
    pub colour: &'c mut [u16],
    /// Empty in painter mode.
    pub depth: &'c mut [u16],
    pub stencil: &'c mut [u8],
    pub probe: Option<&'c mut dyn FnMut(Sample)>,
}

impl Canvas<'_> {
    /// Triangles count their way through the buffers in 16 bits.
    pub const MOST_PIXELS: usize = u16::MAX as usize;

    /// Calls `draw` with each run of whole strips that has no more pixels than that.
    #[inline(never)]
    pub fn each_part(&mut self, draw: &mut dyn FnMut(&mut Canvas)) {
        let (rows, mut top) = (Self::MOST_PIXELS as i32 / self.area.right, self.area.top);
        while top < self.area.bottom {
            let bottom = ((top + rows) & -STRIP).min(self.area.bottom);
            let range = self.row_start(top)..self.row_start(bottom);
            draw(&mut Canvas {
                area: Rect { top, bottom, ..self.area },
                first_row: self.first_row,
                colour: self.colour.get_mut(range.clone()).unwrap_or_default(),
                depth: self.depth.get_mut(range.clone()).unwrap_or_default(),
                stencil: self.stencil.get_mut(range).unwrap_or_default(),
                probe: self.probe.as_mut().map(|probe| probe as &mut dyn FnMut(Sample)),
            });
            top = bottom;
        }
    }

    /// Where row `y` of the picture starts in each buffer.
    #[inline(always)]
    pub fn row_start(&self, y: i32) -> usize {
        ((y - self.area.top) * self.area.right) as usize
    }
}

/// Where the colour comes from.
#[derive(Clone, Copy)]
pub enum Source<'p> {
    Texture(Texels<'p>, &'p LightTable),
    Colour(u16),
}

#[derive(Clone, Copy)]
pub struct Pen<'p> {
    pub source: Source<'p>,
    /// [`Texture`] flags.
    pub effects: u8,
    pub rules: Rules,
    pub fog_colour: u16,
    pub occluders: Option<&'p Occluders<'p>>,
    pub head: &'p Head,
    /// For the probe: the surface whose depth this is, or else the scale of the cursor's.
    pub surface: Option<&'p Surface>,
    pub depth_bits: i32,
}

impl Pen<'_> {
    /// Whether pixels take only their ink, and depth is either both tested and written or else not there.
    #[inline(always)]
    pub fn is_plain(&self, canvas: &Canvas) -> bool {
        self.is_unmixed(canvas) && (canvas.depth.is_empty() || self.rules.flags & BOTH == BOTH)
    }

    /// Whether pixels take only their ink.
    #[inline(always)]
    pub fn is_unmixed(&self, canvas: &Canvas) -> bool {
        self.writes_only_pixels(canvas) && self.effects & MIXED == 0 && self.rules.fog == 0 && self.occluders.is_none()
    }

    #[inline(always)]
    fn writes_only_pixels(&self, canvas: &Canvas) -> bool {
        self.rules.flags & (Rules::COLOUR_WRITE | Rules::STENCIL) == Rules::COLOUR_WRITE && canvas.probe.is_none()
    }

    #[inline(always)]
    pub fn draw(&self, canvas: &mut Canvas, stretch: &Stretch) {
        match self.occluders {
            Some(occluders) => self.draw_unhidden(canvas, stretch, occluders),
            None => _ = self.draw_all(canvas, stretch),
        }
    }

    #[inline(never)]
    fn draw_unhidden(&self, canvas: &mut Canvas, stretch: &Stretch, occluders: &Occluders) {
        let (mut showing, mut start) = (occluders.showing(stretch), stretch.start);
        while showing != 0 {
            let skip = showing.trailing_zeros();
            let length = (showing >> skip).trailing_ones();
            start += skip as i32;
            self.draw_all(canvas, &stretch.part(start, start + length as i32));
            (showing, start) = ((showing >> skip).unbounded_shr(length), start + length as i32);
        }
    }

    #[inline(never)]
    fn draw_all(&self, canvas: &mut Canvas, stretch: &Stretch) -> Option<()> {
        const TEST: u8 = Rules::DEPTH_TEST;
        let uses = if canvas.depth.is_empty() { 0 } else { self.rules.flags & BOTH };
        let cursors = &self.cursors_of(stretch);
        let slowly = |canvas: &mut Canvas| self.draw_each_pixel(canvas, stretch, cursors, uses);
        if !self.writes_only_pixels(canvas) {
            return slowly(canvas);
        }
        let row = canvas.row_start(stretch.y);
        let range = row + stretch.start as usize..row + stretch.end as usize;
        let (pixels, depths) = (canvas.colour.get_mut(range.clone())?, canvas.depth.get_mut(range).unwrap_or_default());
        let (effects, haze) = (self.effects & Texture::SEE_THROUGH, self.haze());
        macro_rules! paint {
            ($depth:tt, $ink:expr) => {
                paint_all::<$depth>(&$ink, pixels, depths, cursors)
            };
        }
        match (self.source, &stretch.tint) {
            (Source::Colour(colour), _) => match (Solid(haze.over(colour)), effects, uses) {
                (ink, 0, 0) => pixels.fill(ink.0),
                (ink, 0, BOTH) => paint!(BOTH, ink),
                (ink, Texture::BLEND, 0) => paint!(0, Blended(ink)),
                (ink, Texture::BLEND, TEST) => paint!(TEST, Blended(ink)),
                _ => slowly(canvas)?,
            },
            (Source::Texture(texels, table), Some(tint)) => {
                let tinted = Tinted(Even(texels, &table.0[FULL_LEVEL]), tint);
                match (effects, self.rules.fog, uses) {
                    (0, 0, 0) => paint!(0, tinted),
                    (0, 0, BOTH) => paint!(BOTH, tinted),
                    _ => slowly(canvas)?,
                }
            }
            (Source::Texture(texels, table), None) => match (Lit(texels, table), effects, self.rules.fog, uses) {
                (lit, 0, 0, 0) => paint!(0, lit),
                (lit, 0, 0, BOTH) => paint!(BOTH, lit),
                (lit, 0, _, BOTH) => paint!(BOTH, Fogged(lit, haze)),
                (lit, Texture::BLEND, 0, 0) => paint!(0, Blended(lit)),
                (lit, Texture::BLEND, 0, TEST) => paint!(TEST, Blended(lit)),
                (lit, Texture::STIPPLE, 0, 0) => paint!(0, Stippled(lit)),
                (lit, Texture::CUT_OUT, 0, 0) => paint!(0, Holed(lit)),
                (lit, Texture::CUT_OUT, 0, BOTH) => paint!(BOTH, Holed(lit)),
                (lit, Texture::CUT_OUT, _, 0) => paint!(0, Fogged(Holed(lit), haze)),
                (lit, Texture::CUT_OUT, _, BOTH) => paint!(BOTH, Fogged(Holed(lit), haze)),
                _ => slowly(canvas)?,
            },
        }
        Some(())
    }

    /// The first cursor of `stretch` and its step, made ready for [`Stippled`] and [`Tinted`] if they apply.
    #[inline(always)]
    fn cursors_of(&self, stretch: &Stretch) -> [Cursor; 2] {
        let (mut at, mut step) = (stretch.at, stretch.step);
        if self.effects & Texture::STIPPLE != 0 {
            (at.place, step.place) = (at.place & !1 | (stretch.start ^ stretch.y) as u32 & 1, step.place | 1);
        }
        if stretch.tint.is_some() {
            // A falling light has borrowed from the step in depth.
            (at.shade, step.shade) = (at.shade & !0xfff, step.shade.wrapping_add(0x800) & !0xfff | 1);
        }
        [at, step]
    }

    #[inline(always)]
    fn haze(&self) -> Haze {
        Haze::new(self.fog_colour, self.rules.fog.into())
    }

    /// The slow way, which knows every mix of effects, and the stencil, the colour mask and the probe.
    #[inline(never)]
    fn draw_each_pixel(
        &self,
        canvas: &mut Canvas,
        stretch: &Stretch,
        [at, step]: &[Cursor; 2],
        uses: u8,
    ) -> Option<()> {
        let (row, stencil, haze) = (canvas.row_start(stretch.y), self.rules.stencil(), self.haze());
        let has_stencil = self.rules.has(Rules::STENCIL) && !canvas.stencil.is_empty();
        for x in stretch.start..stretch.end {
            keep_rolled();
            let (at, place) = (at.after(*step, x - stretch.start), row + x as usize);
            if self.effects & Texture::STIPPLE != 0 && at.place & 1 != 0
                || uses & Rules::DEPTH_TEST != 0 && at.depth() < *canvas.depth.get(place)?
                || has_stencil && !stencil.test.passes(*canvas.stencil.get(place)?)
            {
                continue;
            }
            let Some(colour) = self.colour(at, stretch.tint.as_ref()) else { continue };
            if uses & Rules::DEPTH_WRITE != 0 {
                *canvas.depth.get_mut(place)? = at.depth();
            }
            if let Some(value) = stencil.write.filter(|_| has_stencil) {
                *canvas.stencil.get_mut(place)? = value;
            }
            if !self.rules.has(Rules::COLOUR_WRITE) {
                continue;
            }
            let (pixel, colour) = (canvas.colour.get_mut(place)?, haze.over(colour));
            *pixel = if self.effects & Texture::BLEND == 0 { colour } else { mix::blend(colour, *pixel) };
            if let Some(probe) = &mut canvas.probe {
                probe(self.sample(x, stretch.y, at));
            }
        }
        Some(())
    }

    /// The colour at `at`. A hole has none.
    #[inline(always)]
    fn colour(&self, at: Cursor, tint: Option<&Tint>) -> Option<u16> {
        match (self.source, tint) {
            (Source::Colour(colour), _) => Some(colour),
            (Source::Texture(texels, _), _) if self.effects & Texture::CUT_OUT != 0 && texels.at(at.place) == HOLE => {
                None
            }
            (Source::Texture(texels, table), Some(tint)) => {
                Tinted(Even(texels, &table.0[FULL_LEVEL]), tint).colour(at, 0)
            }
            (Source::Texture(texels, table), None) => Lit(texels, table).colour(at, 0),
        }
    }

    #[inline(never)]
    fn sample(&self, x: i32, y: i32, at: Cursor) -> Sample {
        let depth = match self.surface {
            Some(surface) if surface.flags & Surface::SKY != 0 => f32::INFINITY,
            Some(surface) => power_of_two(surface.exponent.into()) / surface.nearness_at(x, y).max(1) as f32,
            None => power_of_two(self.depth_bits) / (at.shade >> 12) as f32,
        };
        Sample { x: x as u16, y: y as u16, depth, subject: self.head.subject() }
    }
}
