//! The pixel loops. One loop is written here, and the compiler makes a copy of it for each ink and use of depth.

use postern_core::format::{HOLE, LightTable, Texture};
use postern_core::texture::Texels;

/// All that changes from one pixel to the next, in two words that each step with one addition.
#[derive(Clone, Copy, Default)]
pub struct Cursor {
    /// The place in the texture, as [`Packing`] makes it.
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

    /// The row of the light table.
    #[inline(always)]
    pub fn level(self) -> usize {
        (self.shade >> 7 & 31) as usize
    }

    /// The depth as a buffer holds it.
    #[inline(always)]
    pub fn depth(self) -> u16 {
        (self.shade >> 16) as u16
    }
}

/// Packs a column and a row, in Q10 texels, into one word for a texture.
#[derive(Clone, Copy)]
pub struct Packing {
    column_shift: u32,
    row_shift: u32,
    row_field: u32,
    row_mask: u32,
}

impl Packing {
    #[inline(always)]
    pub fn of(texture: &Texture) -> Self {
        let row_field = texture.row_field();
        let shift = |bits: u8| 22 - u32::from(bits);
        Self {
            column_shift: shift(texture.width_bits),
            row_shift: shift(texture.height_bits),
            row_field,
            row_mask: !(u32::MAX >> row_field),
        }
    }

    /// Serves for steps too: a negative column borrows from the row, and its additions carry that back.
    #[inline(always)]
    pub fn place(&self, [column, row]: [i32; 2]) -> u32 {
        (((row as u32) << self.row_shift) & self.row_mask)
            .wrapping_add((column << self.column_shift >> self.row_field) as u32)
    }
}

/// A way to colour a pixel.
pub trait Ink: Copy {
    /// `None` leaves the pixel alone.
    fn colour(&self, at: Cursor) -> Option<u16>;
}

/// A texture under one level of light.
#[derive(Clone, Copy)]
pub struct Even<'i>(pub Texels<'i>, pub &'i [u16; 256]);

/// A texture under changing light.
#[derive(Clone, Copy)]
pub struct Lit<'i>(pub Texels<'i>, pub &'i LightTable);

/// The same, with holes.
#[derive(Clone, Copy)]
pub struct CutOut<'i>(pub Texels<'i>, pub &'i LightTable);

/// One colour of the palette under changing light.
#[derive(Clone, Copy)]
pub struct Shaded<'i>(pub u8, pub &'i LightTable);

#[derive(Clone, Copy)]
pub struct Solid(pub u16);

impl Ink for Even<'_> {
    #[inline(always)]
    fn colour(&self, at: Cursor) -> Option<u16> {
        Some(self.1[usize::from(self.0.at(at.place))])
    }
}

impl Ink for Lit<'_> {
    #[inline(always)]
    fn colour(&self, at: Cursor) -> Option<u16> {
        Shaded(self.0.at(at.place), self.1).colour(at)
    }
}

impl Ink for CutOut<'_> {
    #[inline(always)]
    fn colour(&self, at: Cursor) -> Option<u16> {
        Some(self.0.at(at.place)).filter(|&index| index != HOLE).and_then(|index| Shaded(index, self.1).colour(at))
    }
}

impl Ink for Shaded<'_> {
    #[inline(always)]
    fn colour(&self, at: Cursor) -> Option<u16> {
        Some(self.1.0.as_flattened()[at.level() << 8 | usize::from(self.0)])
    }
}

impl Ink for Solid {
    #[inline(always)]
    fn colour(&self, _at: Cursor) -> Option<u16> {
        Some(self.0)
    }
}

/// Colours `pixels`.
#[inline(always)]
pub fn paint(ink: impl Ink, pixels: &mut [u16], mut at: Cursor, step: Cursor) {
    for pixel in pixels {
        if let Some(colour) = ink.colour(at) {
            *pixel = colour;
        }
        at = at.after(step, 1);
    }
}

/// Colours `pixels` and sets their `depths`; with `TEST`, only where nothing nearer is there already.
#[inline(always)]
pub fn paint_with_depth<const TEST: bool>(
    ink: impl Ink,
    pixels: &mut [u16],
    depths: &mut [u16],
    mut at: Cursor,
    step: Cursor,
) {
    for (pixel, depth) in pixels.iter_mut().zip(depths) {
        if (!TEST || at.depth() >= *depth)
            && let Some(colour) = ink.colour(at)
        {
            (*pixel, *depth) = (colour, at.depth());
        }
        at = at.after(step, 1);
    }
}

/// Sets all of `values`, several at a time.
#[inline(never)]
pub fn fill(values: &mut [u16], value: u16) {
    let (before, words, after) = bytemuck::pod_align_to_mut::<u16, [u32; 8]>(values);
    before.fill(value);
    words.fill([u32::from(value) * 0x1_0001; 8]);
    after.fill(value);
}

/// Spreads a pixel's channels apart, so that one multiplication scales all three.
#[inline(always)]
fn spread(pixel: u16) -> u32 {
    (u32::from(pixel) << 16 | u32::from(pixel)) & 0x07e0_f81f
}

/// `share` 32nds of `other`, and the rest of `pixel`.
#[inline(always)]
pub fn mix(pixel: u16, other: u16, share: u32) -> u16 {
    let mixed = ((spread(pixel) * (32 - share) + (spread(other) * share + 0x0200_8010)) >> 5) & 0x07e0_f81f;
    (mixed >> 16 | mixed) as u16
}

#[inline(always)]
pub fn add_fog(pixels: &mut [u16], colour: u16, amount: u32) {
    if amount != 0 {
        fog_pixels(pixels, colour, amount);
    }
}

#[inline(never)]
fn fog_pixels(pixels: &mut [u16], colour: u16, amount: u32) {
    pixels.iter_mut().for_each(|pixel| *pixel = mix(*pixel, colour, amount));
}

/// `pixel` under red, green and blue light, each in sixteenths.
#[inline(always)]
pub fn tinted(pixel: u16, light: [i32; 3]) -> u16 {
    let channel = |shift: u32, top: i32, light: i32| {
        (((i32::from(pixel >> shift) & top) * light.clamp(0, 4095) * 410 + (1 << 19)) >> 20).min(top) << shift
    };
    (channel(11, 31, light[0]) | channel(5, 63, light[1]) | channel(0, 31, light[2])) as u16
}

/// The red, green and blue light, in sixteenths, that `light` leaves on a vertex of this RGB565 colour.
#[inline]
pub fn tint_of(colour: u16, light: i32) -> [i32; 3] {
    crate::rgb888(colour).map(|channel| ((i32::from(channel) + 1) * light) >> 8)
}

/// At most 64 pixels of row `y`.
#[derive(Clone, Copy)]
pub struct Stretch {
    pub y: i32,
    pub start: i32,
    pub end: i32,
    pub at: Cursor,
    pub step: Cursor,
    /// Red, green and blue light in Q12 at `start`, and their steps.
    pub tint: Option<[[i32; 3]; 2]>,
}

impl Stretch {
    #[inline(always)]
    pub fn part(&self, start: i32, end: i32) -> Self {
        let skip = start - self.start;
        let tint = self.tint.map(|[at, step]| {
            [core::array::from_fn(|channel| at[channel].wrapping_add(step[channel].wrapping_mul(skip))), step]
        });
        Self { start, end, at: self.at.after(self.step, skip), tint, ..*self }
    }
}
