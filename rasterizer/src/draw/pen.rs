//! Drawing a stretch of a row with any mix of effects. The plain cases go on to the fast loops.

use postern_core::format::{FULL_LIGHT, LightTable, Texture};
use postern_core::texture::Texels;

use super::ink::{self, Cursor, Holed, Lit, Mixture, Solid, Stretch};
use super::layout::STRIP;
use super::occluders::Occluders;
use super::target::paint_tested;
use crate::record::{Rules, Surface};
use crate::screen::{Rect, power_of_two};
use crate::{Sample, Subject};

const BOTH: u8 = Rules::DEPTH_TEST | Rules::DEPTH_WRITE;
/// The effects that take a [`Mixture`].
const MIXED: u8 = Texture::STIPPLE | Texture::BLEND;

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
    pub subject: Subject,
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
        let (Stretch { at, step, .. }, row) = (*stretch, canvas.row_start(stretch.y));
        let range = row + stretch.start as usize..row + stretch.end as usize;
        let uses = if canvas.depth.is_empty() { 0 } else { self.rules.flags & BOTH };
        if !self.writes_only_pixels(canvas) || stretch.tint.is_some() {
            return self.draw_each_pixel(canvas, stretch, uses);
        }
        let (pixels, depths) = (canvas.colour.get_mut(range.clone())?, canvas.depth.get_mut(range).unwrap_or_default());
        let (is_mixed, has_holes) =
            (self.rules.fog != 0 || self.effects & MIXED != 0, self.effects & Texture::CUT_OUT != 0);
        match (self.source, uses) {
            (Source::Texture(texels, table), 0) if !is_mixed && has_holes => {
                _ = ink::paint(Holed(Lit(texels, table)), pixels, at, step)
            }
            (Source::Texture(texels, table), 0) if !is_mixed => _ = ink::paint(Lit(texels, table), pixels, at, step),
            (Source::Colour(colour), 0) if !is_mixed => pixels.fill(colour),
            (Source::Texture(texels, table), BOTH) if !is_mixed && has_holes => {
                paint_tested(&Holed(Lit(texels, table)), pixels, depths, at, step)
            }
            (Source::Texture(texels, table), BOTH) if !is_mixed => {
                paint_tested(&Lit(texels, table), pixels, depths, at, step)
            }
            (Source::Colour(colour), BOTH) if !is_mixed => paint_tested(&Solid(colour), pixels, depths, at, step),
            (_, 0) => self.mixture().paint::<false, false>(pixels, depths, stretch, self.pattern(stretch)),
            (_, Rules::DEPTH_TEST) => {
                self.mixture().paint::<true, false>(pixels, depths, stretch, self.pattern(stretch))
            }
            (_, Rules::DEPTH_WRITE) => {
                self.mixture().paint::<false, true>(pixels, depths, stretch, self.pattern(stretch))
            }
            _ => self.mixture().paint::<true, true>(pixels, depths, stretch, self.pattern(stretch)),
        }
        Some(())
    }

    #[inline(always)]
    fn mixture(&self) -> Mixture<'_> {
        let (texture, colour) = match self.source {
            Source::Texture(texels, table) => (Some(Lit(texels, table)), 0),
            Source::Colour(colour) => (None, colour),
        };
        Mixture::new(texture, colour, self.effects, (self.fog_colour, self.rules.fog.into()))
    }

    /// One bit for each pixel of `stretch` that stippling leaves.
    #[inline(always)]
    fn pattern(&self, stretch: &Stretch) -> u32 {
        if self.effects & Texture::STIPPLE == 0 { u32::MAX } else { 0x5555_5555 << ((stretch.start ^ stretch.y) & 1) }
    }

    /// The slow way, which also knows the stencil, coloured light and the probe.
    #[inline(never)]
    fn draw_each_pixel(&self, canvas: &mut Canvas, stretch: &Stretch, uses: u8) -> Option<()> {
        let (row, stencil, mixture) = (canvas.row_start(stretch.y), self.rules.stencil(), self.mixture());
        let (has_stencil, pattern) =
            (self.rules.has(Rules::STENCIL) && !canvas.stencil.is_empty(), self.pattern(stretch));
        for x in (stretch.start..stretch.end).filter(|x| pattern >> ((x - stretch.start) & 1) & 1 != 0) {
            let (Stretch { at, tint, .. }, place) = (stretch.part(x, x), row + x as usize);
            if uses & Rules::DEPTH_TEST != 0 && at.depth() < *canvas.depth.get(place)?
                || has_stencil && !stencil.test.passes(*canvas.stencil.get(place)?)
            {
                continue;
            }
            let Some(index) = mixture.index(at) else { continue };
            if uses & Rules::DEPTH_WRITE != 0 {
                *canvas.depth.get_mut(place)? = at.depth();
            }
            if let Some(value) = stencil.write.filter(|_| has_stencil) {
                *canvas.stencil.get_mut(place)? = value;
            }
            if !self.rules.has(Rules::COLOUR_WRITE) {
                continue;
            }
            let colour = match tint {
                Some([light, _]) => {
                    ink::tinted(mixture.colour(usize::from(FULL_LIGHT / 8), index), light.map(|light| light >> 8))
                }
                None => mixture.colour(at.level(), index),
            };
            let pixel = canvas.colour.get_mut(place)?;
            *pixel = mixture.over(colour, *pixel);
            if let Some(probe) = &mut canvas.probe {
                probe(self.sample(x, stretch.y, at));
            }
        }
        Some(())
    }

    #[inline(never)]
    fn sample(&self, x: i32, y: i32, at: Cursor) -> Sample {
        let depth = match self.surface {
            Some(surface) if surface.flags & Surface::SKY != 0 => f32::INFINITY,
            Some(surface) => power_of_two(surface.exponent.into()) / surface.nearness_at(x, y).max(1) as f32,
            None => power_of_two(self.depth_bits) / (at.shade >> 12) as f32,
        };
        Sample { x: x as u16, y: y as u16, depth, subject: self.subject }
    }
}
