//! Drawing a stretch of a row with any mix of effects. The plain cases go on to the fast loops.

use postern_core::format::{FULL_LIGHT, HOLE, LightTable, Texture};
use postern_core::texture::Texels;

use super::ink::{self, Cursor, CutOut, Ink, Lit, Solid, Stretch};
use super::occluders::Occluders;
use crate::record::{Rules, Surface};
use crate::screen::{Rect, power_of_two};
use crate::{Sample, Subject};

/// The buffers of a band.
pub struct Canvas<'c> {
    pub area: Rect,
    pub colour: &'c mut [u16],
    /// Empty in painter mode.
    pub depth: &'c mut [u16],
    pub stencil: &'c mut [u8],
    pub probe: Option<&'c mut dyn FnMut(Sample)>,
}

impl Canvas<'_> {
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
        const BOTH: u8 = Rules::DEPTH_TEST | Rules::DEPTH_WRITE;
        self.has_only_ink(canvas)
            && self.rules.fog == 0
            && self.occluders.is_none()
            && (canvas.depth.is_empty() || self.rules.flags & BOTH == BOTH)
    }

    #[inline(always)]
    fn has_only_ink(&self, canvas: &Canvas) -> bool {
        self.effects & (Texture::STIPPLE | Texture::BLEND) == 0
            && self.rules.flags & (Rules::COLOUR_WRITE | Rules::STENCIL) == Rules::COLOUR_WRITE
            && canvas.probe.is_none()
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
        let uses =
            if canvas.depth.is_empty() { 0 } else { self.rules.flags & (Rules::DEPTH_TEST | Rules::DEPTH_WRITE) };
        let (has_holes, fog) = (self.effects & Texture::CUT_OUT != 0, u32::from(self.rules.fog));
        if !self.has_only_ink(canvas)
            || stretch.tint.is_some()
            || uses == Rules::DEPTH_TEST
            || fog != 0 && (has_holes || uses != 0)
        {
            return self.draw_each_pixel(canvas, stretch, uses);
        }
        let pixels = canvas.colour.get_mut(range.clone())?;
        if uses == 0 {
            match self.source {
                Source::Texture(texels, table) if has_holes => _ = ink::paint(CutOut(texels, table), pixels, at, step),
                Source::Texture(texels, table) => _ = ink::paint(Lit(texels, table), pixels, at, step),
                Source::Colour(colour) => pixels.fill(colour),
            }
            ink::add_fog(pixels, self.fog_colour, fog);
            return Some(());
        }
        let depths = canvas.depth.get_mut(range)?;
        match (self.source, uses == Rules::DEPTH_WRITE, has_holes) {
            (Source::Texture(texels, table), true, true) => {
                ink::paint_with_depth::<false>(CutOut(texels, table), pixels, depths, at, step)
            }
            (Source::Texture(texels, table), false, true) => {
                ink::paint_with_depth::<true>(CutOut(texels, table), pixels, depths, at, step)
            }
            (Source::Texture(texels, table), false, false) => {
                ink::paint_with_depth::<true>(Lit(texels, table), pixels, depths, at, step)
            }
            (Source::Colour(colour), false, _) => {
                ink::paint_with_depth::<true>(Solid(colour), pixels, depths, at, step)
            }
            _ => return self.draw_each_pixel(canvas, stretch, uses),
        }
        Some(())
    }

    #[inline(never)]
    fn draw_each_pixel(&self, canvas: &mut Canvas, stretch: &Stretch, uses: u8) -> Option<()> {
        let (row, stencil) = (canvas.row_start(stretch.y), self.rules.stencil());
        let (mut next, has_stencil) = (stretch.at, self.rules.has(Rules::STENCIL) && !canvas.stencil.is_empty());
        for x in stretch.start..stretch.end {
            let (at, index) = (next, row + x as usize);
            next = at.after(stretch.step, 1);
            if self.effects & Texture::STIPPLE != 0 && (x ^ stretch.y) & 1 != 0
                || uses & Rules::DEPTH_TEST != 0 && at.depth() < *canvas.depth.get(index)?
                || has_stencil && !stencil.test.passes(*canvas.stencil.get(index)?)
            {
                continue;
            }
            let Some(mut colour) = self.colour(stretch, x, at) else { continue };
            if uses & Rules::DEPTH_WRITE != 0 {
                *canvas.depth.get_mut(index)? = at.depth();
            }
            if let Some(value) = stencil.write.filter(|_| has_stencil) {
                *canvas.stencil.get_mut(index)? = value;
            }
            if !self.rules.has(Rules::COLOUR_WRITE) {
                continue;
            }
            if self.rules.fog != 0 {
                colour = ink::mix(colour, self.fog_colour, self.rules.fog.into());
            }
            let pixel = canvas.colour.get_mut(index)?;
            *pixel = if self.effects & Texture::BLEND == 0 { colour } else { ink::mix(*pixel, colour, 16) };
            if let Some(probe) = &mut canvas.probe {
                probe(self.sample(x, stretch.y, at));
            }
        }
        Some(())
    }

    #[inline(always)]
    fn colour(&self, stretch: &Stretch, x: i32, at: Cursor) -> Option<u16> {
        let (texels, table) = match self.source {
            Source::Texture(texels, table) => (texels, table),
            Source::Colour(colour) => return Some(colour),
        };
        let index = Some(texels.at(at.place)).filter(|&index| index != HOLE || self.effects & Texture::CUT_OUT == 0)?;
        match stretch.part(x, x).tint {
            Some([light, _]) => Some(ink::tinted(
                table.0[usize::from(FULL_LIGHT / 8)][usize::from(index)],
                light.map(|light| light >> 8),
            )),
            None => ink::Shaded(index, table).colour(at),
        }
    }

    #[inline(never)]
    fn sample(&self, x: i32, y: i32, at: Cursor) -> Sample {
        let depth = match self.surface {
            Some(surface) if surface.flags & Surface::SKY != 0 => f32::INFINITY,
            Some(surface) => power_of_two(surface.exponent.into()) / surface.nearness.at(x, y).max(1) as f32,
            None => power_of_two(self.depth_bits) / (at.shade >> 12) as f32,
        };
        Sample { x: x as u16, y: y as u16, depth, subject: self.subject }
    }
}
