//! The pixel loops. One loop is written here, and the compiler makes a copy of it for each ink and use of depth.

use postern_core::format::{HOLE, LightTable};
use postern_core::texture::Texels;

use super::mix::Tint;
use crate::hint::{keep_rolled, opaque};

/// All that changes from one pixel to the next, in two words that each step with one addition.
#[derive(Clone, Copy, Default)]
pub struct Cursor {
    /// The place in the texture, packed as [`Texture::row_field`](postern_core::format::Texture::row_field) says.
    pub place: u32,
    /// The depth in the high 20 bits, where nearer is greater, and the light in sixteenths in the low 12.
    pub shade: u32,
}

impl Cursor {
    /// The cursor `count` steps on.
    #[inline(always)]
    pub fn after(self, step: Self, count: i32) -> Self {
        let moved = |from: u32, step: u32| from.wrapping_add(step.wrapping_mul(count as u32));
        Self { place: moved(self.place, step.place), shade: moved(self.shade, step.shade) }
    }

    /// The cursor one step on.
    #[inline(always)]
    pub fn next(self, step: Self) -> Self {
        Self { place: opaque(self.place.wrapping_add(step.place)), shade: opaque(self.shade.wrapping_add(step.shade)) }
    }

    /// The row of the light table.
    #[inline(always)]
    pub fn level(self) -> usize {
        (self.shade >> 7 & 31) as usize
    }

    /// Whether the row of the light table stays the same for `count` steps.
    #[inline(always)]
    pub fn keeps_level(self, step: Self, count: i32) -> bool {
        (self.shade ^ self.after(step, count).shade) >> 7 == 0
    }

    /// The depth as a buffer holds it.
    #[inline(always)]
    pub fn depth(self) -> u16 {
        (self.shade >> 16) as u16
    }
}

/// A way to colour a pixel.
pub trait Ink: Copy {
    /// `None` leaves the pixel alone.
    fn colour(&self, at: Cursor, beneath: u16) -> Option<u16>;
}

/// A texture under one level of light.
#[derive(Clone, Copy)]
pub struct Even<'i>(pub Texels<'i>, pub &'i [u16; 256]);

/// A texture under changing light.
#[derive(Clone, Copy)]
pub struct Lit<'i>(pub Texels<'i>, pub &'i LightTable);

/// One of those, with holes.
#[derive(Clone, Copy)]
pub struct Holed<I>(pub I);

/// One colour of the palette under changing light.
#[derive(Clone, Copy)]
pub struct Shaded<'i>(pub u8, pub &'i LightTable);

#[derive(Clone, Copy)]
pub struct Solid(pub u16);

/// An ink that looks a texel up in a table.
pub trait Textured: Copy {
    fn texels(&self) -> &Texels<'_>;

    fn shade(&self, index: u8, at: Cursor) -> u16;
}

impl Textured for Even<'_> {
    #[inline(always)]
    fn texels(&self) -> &Texels<'_> {
        &self.0
    }

    #[inline(always)]
    fn shade(&self, index: u8, _at: Cursor) -> u16 {
        self.1[usize::from(index)]
    }
}

impl Textured for Lit<'_> {
    #[inline(always)]
    fn texels(&self) -> &Texels<'_> {
        &self.0
    }

    #[inline(always)]
    fn shade(&self, index: u8, at: Cursor) -> u16 {
        self.1.0[at.level()][usize::from(index)]
    }
}

impl<T: Textured> Ink for T {
    #[inline(always)]
    fn colour(&self, at: Cursor, _beneath: u16) -> Option<u16> {
        Some(self.shade(self.texels().at(at.place), at))
    }
}

impl<T: Textured> Ink for Holed<T> {
    #[inline(always)]
    fn colour(&self, at: Cursor, _beneath: u16) -> Option<u16> {
        Some(self.0.texels().at(at.place)).filter(|&index| index != HOLE).map(|index| self.0.shade(index, at))
    }
}

impl Ink for Shaded<'_> {
    #[inline(always)]
    fn colour(&self, at: Cursor, _beneath: u16) -> Option<u16> {
        Some(self.1.0[at.level()][usize::from(self.0)])
    }
}

impl Ink for Solid {
    #[inline(always)]
    fn colour(&self, _at: Cursor, _beneath: u16) -> Option<u16> {
        Some(self.0)
    }
}

/// Colours `pixels`, and gives the cursor after them.
#[inline(always)]
pub fn paint(ink: impl Ink, pixels: &mut [u16], mut at: Cursor, step: Cursor) -> Cursor {
    for pixel in pixels {
        if let Some(colour) = ink.colour(at, *pixel) {
            *pixel = colour;
        }
        at = at.next(step);
    }
    at
}

/// Sets all of `values`, several at a time.
#[inline(never)]
pub fn fill(values: &mut [u16], value: u16) {
    let (before, words, after) = bytemuck::pod_align_to_mut::<u16, u32>(values);
    let pair = u32::from(value) * 0x1_0001;
    before.iter_mut().take(1).chain(after.iter_mut().take(1)).for_each(|single| *single = value);
    let (blocks, rest) = words.as_chunks_mut::<16>();
    for block in blocks {
        *block = [pair; 16];
        keep_rolled();
    }
    for word in rest {
        *word = pair;
        keep_rolled();
    }
}

/// At most 64 pixels of row `y`.
#[derive(Clone, Copy)]
pub struct Stretch {
    pub y: i32,
    pub start: i32,
    pub end: i32,
    pub at: Cursor,
    pub step: Cursor,
    pub tint: Option<Tint>,
}

impl Stretch {
    #[inline(always)]
    pub fn part(&self, start: i32, end: i32) -> Self {
        let skip = start - self.start;
        Self { start, end, at: self.at.after(self.step, skip), tint: self.tint.map(|tint| tint.after(skip)), ..*self }
    }
}
