//! The record of a polygon: its planes, and the spans in which it shows.

use bytemuck::{Pod, Zeroable};
use postern_core::format::Texture;

use super::{take, take_many};
use crate::screen::Gradient;

/// Something that varies evenly over a surface in space: it is `base + gradient / nearness * 2^(30 - shift)`.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct Ramp {
    pub gradient: Gradient,
    pub base: i32,
}

/// A flat polygon, drawn with true perspective.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct Surface {
    /// One over the depth in metres, times `2^exponent`.
    pub nearness: Gradient,
    /// The texture's column and row in Q10 texels, from the light map's origin.
    pub place: [Ramp; 2],
    /// Where that origin is in the texture, in Q16 repeats.
    pub phase: [u16; 2],
    /// See [`Self::set_range`]: each is 11 bits, under a 5-bit shift.
    pub range: [u16; 2],
    /// For a light map its first sample, and otherwise the light.
    pub light: u32,
    pub light_size: [u8; 2],
    /// Light samples are `2^light_shift` apart in `place`.
    pub light_shift: [u8; 2],
    /// The texture, or the RGB565 colour if it is `PLAIN`.
    pub texture: u16,
    pub span_count: u16,
    pub exponent: i8,
    /// See [`Ramp`].
    pub shift: i8,
    /// Added to the leading zeros of the nearness, this is the mip.
    pub mip_bias: i8,
    /// For the level's faces, the layer that owns its pixels.
    pub layer: u8,
    pub flags: u16,
    /// One bit for each moving light that reaches it.
    pub lights: u8,
    /// How many [`Ramp`]s of Q10 light follow: one for grey, or three for red, green and blue.
    pub ramp_count: u8,
}

impl Surface {
    /// Its light comes from a map.
    pub const MAPPED: u16 = 1;
    /// Its map or ramps give red, green and blue.
    pub const TINTED: u16 = 2;
    /// It shows the sky, and `place` is the X and Y of each ray in the world.
    pub const SKY: u16 = 4;
    /// It is one colour.
    pub const PLAIN: u16 = 8;
    /// It is mixed half and half with what is behind.
    pub const BLEND: u16 = 16;
    pub const FOGGED: u16 = 32;
    pub const RIPPLE: u16 = 64;
    /// It shows its light alone.
    pub const UNTEXTURED: u16 = 128;
    /// Its ramps may need shifting either way, which the plainest loops do not do.
    pub const UNBOUNDED: u16 = 256;

    /// Notes the least and the greatest nearness that it has.
    #[inline(always)]
    pub fn set_range(&mut self, [least, most]: [i32; 2]) {
        let pack = |value: i32, round_up: u32| {
            let shift = 21u32.saturating_sub((value.clamp(0, 1 << 30) as u32 + 1).leading_zeros());
            (shift << 11 | (((value.clamp(0, 1 << 30) as u32) >> shift) + round_up).min(2047)) as u16
        };
        self.range = [pack(least, 0), pack(most, 1)];
    }

    #[inline(always)]
    pub fn range(&self) -> [i32; 2] {
        self.range.map(|packed| i32::from(packed & 2047) << (packed >> 11))
    }

    /// The nearness at a pixel. One that rounding has put past the far edge of a face seen edge on gets that edge's.
    #[inline(always)]
    pub fn nearness_at(&self, x: i32, y: i32) -> i32 {
        self.nearness.at(x, y).max(self.range()[0])
    }

    /// The flags that `texture` calls for.
    #[inline(always)]
    pub fn flags_for(texture: &Texture) -> u16 {
        let flag = |wanted: u8, flag: u16| if texture.flags & wanted == 0 { 0 } else { flag };
        flag(Texture::RIPPLE, Self::RIPPLE) | flag(Texture::BLEND, Self::BLEND)
    }
}

/// The pixels that a surface shows on one row: the row in the list, then the first column and the one past the last.
#[repr(transparent)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Span(u32);

impl Span {
    #[inline(always)]
    pub fn new(row: usize, start: i32, end: i32) -> Self {
        Self((row as u32) << 24 | (start as u32) << 12 | end as u32)
    }

    /// What the same columns on the next row add to a [`Self::word`].
    pub const NEXT_ROW: u32 = 1 << 24;

    /// What moving its start and its end to the right adds to that.
    #[inline(always)]
    pub fn moving(start: i32, end: i32) -> u32 {
        Self::new(0, start, end).0
    }

    #[inline(always)]
    pub fn word(self) -> u32 {
        self.0
    }

    #[inline(always)]
    pub fn row(self) -> i32 {
        (self.0 >> 24) as i32
    }

    #[inline(always)]
    pub fn start(self) -> i32 {
        (self.0 >> 12 & 0xfff) as i32
    }

    #[inline(always)]
    pub fn end(self) -> i32 {
        (self.0 & 0xfff) as i32
    }
}

/// How many of `spans` are above `row`.
#[inline(always)]
pub fn count_above(spans: &[Span], row: i32) -> usize {
    let Some(first) = spans.first().map(|span| span.row()).filter(|&first| first < row) else { return 0 };
    // Most surfaces have one span on each row.
    let guess = ((row - first) as usize).min(spans.len());
    if spans[guess - 1].row() < row && spans.get(guess).is_none_or(|span| span.row() >= row) {
        return guess;
    }
    spans.partition_point(|span| span.row() < row)
}

/// A surface's record, taken apart.
#[derive(Clone, Copy)]
pub struct SurfaceParts<'l> {
    pub surface: &'l Surface,
    pub ramps: &'l [Ramp],
    pub spans: &'l [Span],
}

impl<'l> SurfaceParts<'l> {
    #[inline(always)]
    pub fn read(mut rest: &'l [u32]) -> Option<Self> {
        let surface: &Surface = take(&mut rest)?;
        let ramps = take_many(&mut rest, surface.ramp_count.into())?;
        Some(Self { surface, ramps, spans: take_many(&mut rest, surface.span_count.into())? })
    }

    /// Its spans on the list's rows from `top` up to `bottom`.
    #[inline(always)]
    pub fn spans_in(&self, top: i32, bottom: i32) -> impl Iterator<Item = &'l Span> + use<'l> {
        self.spans_from(top).iter().take_while(move |span| span.row() < bottom)
    }

    /// Its spans from `row` down.
    #[inline(always)]
    pub fn spans_from(&self, row: i32) -> &'l [Span] {
        &self.spans[count_above(self.spans, row)..]
    }
}
