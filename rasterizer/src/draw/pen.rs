//! Drawing a stretch of a row with any mix of effects. The plain cases go on to the fast loops.

use postern_core::format::{FULL_LIGHT, HOLE, LightTable, Texture};
use postern_core::texture::Texels;

use super::ink::{Cursor, Holed, Lit, Solid, Stretch};
use super::layout::STRIP;
use super::mix::{self, Blended, Fogged, Haze, Tint};
use super::occluders::Occluders;
use super::target::{BOTH, paint_all};
use crate::Sample;
use crate::hint::keep_rolled;
use crate::record::{Head, Rules, Surface};
use crate::screen::{Rect, power_of_two};

/// The effects that leave some of what is behind.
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
        if !self.writes_only_pixels(canvas) {
            return self.draw_each_pixel::<true>(canvas, stretch, uses);
        }
        if stretch.tint.is_some() || self.effects & Texture::STIPPLE != 0 {
            return self.draw_each_pixel::<false>(canvas, stretch, uses);
        }
        let (cursors, row) = (&[stretch.at, stretch.step], canvas.row_start(stretch.y));
        let range = row + stretch.start as usize..row + stretch.end as usize;
        let (pixels, depths) = (canvas.colour.get_mut(range.clone())?, canvas.depth.get_mut(range).unwrap_or_default());
        let (is_blended, has_holes) = (self.effects & Texture::BLEND != 0, self.effects & Texture::CUT_OUT != 0);
        let haze = self.haze();
        match self.source {
            Source::Colour(colour) => match (Solid(haze.over(colour)), is_blended, uses) {
                (ink, false, 0) => pixels.fill(ink.0),
                (ink, false, BOTH) => paint_all::<BOTH>(&ink, pixels, depths, cursors),
                (ink, true, 0) => paint_all::<0>(&Blended(ink), pixels, depths, cursors),
                (ink, true, TEST) => paint_all::<TEST>(&Blended(ink), pixels, depths, cursors),
                _ => self.draw_each_pixel::<false>(canvas, stretch, uses)?,
            },
            Source::Texture(texels, table) => {
                let lit = Lit(texels, table);
                match (has_holes, is_blended, self.rules.fog, uses) {
                    (false, false, 0, 0) => paint_all::<0>(&lit, pixels, depths, cursors),
                    (false, false, 0, BOTH) => paint_all::<BOTH>(&lit, pixels, depths, cursors),
                    (false, false, _, BOTH) => paint_all::<BOTH>(&Fogged(lit, haze), pixels, depths, cursors),
                    (false, true, 0, 0) => paint_all::<0>(&Blended(lit), pixels, depths, cursors),
                    (false, true, 0, TEST) => paint_all::<TEST>(&Blended(lit), pixels, depths, cursors),
                    (true, false, 0, 0) => paint_all::<0>(&Holed(lit), pixels, depths, cursors),
                    (true, false, 0, BOTH) => paint_all::<BOTH>(&Holed(lit), pixels, depths, cursors),
                    (true, false, _, 0) => paint_all::<0>(&Fogged(Holed(lit), haze), pixels, depths, cursors),
                    (true, false, _, BOTH) => paint_all::<BOTH>(&Fogged(Holed(lit), haze), pixels, depths, cursors),
                    _ => self.draw_each_pixel::<false>(canvas, stretch, uses)?,
                }
            }
        }
        Some(())
    }

    #[inline(always)]
    fn haze(&self) -> Haze {
        Haze::new(self.fog_colour, self.rules.fog.into())
    }

    /// The slow way, which knows every effect. `IS_WATCHED` adds the stencil, the colour mask and the probe.
    #[inline(never)]
    fn draw_each_pixel<const IS_WATCHED: bool>(&self, canvas: &mut Canvas, stretch: &Stretch, uses: u8) -> Option<()> {
        let (row, stencil, haze) = (canvas.row_start(stretch.y), self.rules.stencil(), self.haze());
        let has_stencil = IS_WATCHED && self.rules.has(Rules::STENCIL) && !canvas.stencil.is_empty();
        let is_stippled = i32::from(self.effects & Texture::STIPPLE != 0);
        let mut x = stretch.start + ((stretch.start ^ stretch.y) & is_stippled);
        while x < stretch.end {
            keep_rolled();
            let (column, skip, place) = (x, x - stretch.start, row + x as usize);
            let at = stretch.at.after(stretch.step, skip);
            x += 1 + is_stippled;
            if uses & Rules::DEPTH_TEST != 0 && at.depth() < *canvas.depth.get(place)?
                || has_stencil && !stencil.test.passes(*canvas.stencil.get(place)?)
            {
                continue;
            }
            let Some(mut colour) = self.colour(at, stretch.tint.as_ref(), skip) else { continue };
            if uses & Rules::DEPTH_WRITE != 0 {
                *canvas.depth.get_mut(place)? = at.depth();
            }
            if let Some(value) = stencil.write.filter(|_| has_stencil) {
                *canvas.stencil.get_mut(place)? = value;
            }
            if IS_WATCHED && !self.rules.has(Rules::COLOUR_WRITE) {
                continue;
            }
            if self.rules.fog != 0 {
                colour = haze.over(colour);
            }
            let pixel = canvas.colour.get_mut(place)?;
            *pixel = if self.effects & Texture::BLEND == 0 { colour } else { mix::blend(colour, *pixel) };
            if let Some(probe) = canvas.probe.as_mut().filter(|_| IS_WATCHED) {
                probe(self.sample(column, stretch.y, at));
            }
        }
        Some(())
    }

    /// The colour at `at`, which is `skip` pixels along any `tint`. A hole has none.
    #[inline(always)]
    fn colour(&self, at: Cursor, tint: Option<&Tint>, skip: i32) -> Option<u16> {
        let (texels, table) = match &self.source {
            Source::Texture(texels, table) => (texels, table),
            Source::Colour(colour) => return Some(*colour),
        };
        let index = usize::from(texels.at(at.place));
        (index != usize::from(HOLE) || self.effects & Texture::CUT_OUT == 0).then(|| match tint {
            Some(tint) => tint.after(skip).on(table.0[usize::from(FULL_LIGHT / 8)][index]),
            None => table.0[at.level()][index],
        })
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
