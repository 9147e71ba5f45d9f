//! The pixel loops. One loop is written here, and the compiler makes a copy of it for each ink and use of depth.

use postern_core::format::{HOLE, LightTable, Texture};
use postern_core::texture::Texels;

use crate::hint::opaque;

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

    /// For a patch's cursor, whose light is 7 bits finer: the usual kind.
    #[inline(always)]
    pub fn coarse_light(self) -> Self {
        self.with_light(0)
    }

    /// The same, with some light added.
    #[inline(always)]
    pub fn with_light(self, added: u32) -> Self {
        Self { shade: added.wrapping_add((self.shade as i32 >> 7) as u32), ..self }
    }

    /// The depth as a buffer holds it.
    #[inline(always)]
    pub fn depth(self) -> u16 {
        (self.shade >> 16) as u16
    }
}

/// Packs a column and a row into one word for a texture.
#[derive(Clone, Copy)]
pub struct Packing {
    /// Turn Q17 texels into Q32 repeats.
    shifts: [u32; 2],
    row_field: u32,
    row_mask: u32,
    /// Half of the last bit of each field.
    halves: [i32; 2],
}

impl Packing {
    #[inline(always)]
    pub fn of(texture: &Texture) -> Self {
        let (row_field, shift) = (texture.row_field(), |bits: u8| 15 - u32::from(bits));
        let halves = [1 << (row_field - 1), 1 << (31 - row_field)];
        Self {
            shifts: [shift(texture.width_bits), shift(texture.height_bits)],
            row_field,
            row_mask: !(u32::MAX >> row_field),
            halves,
        }
    }

    /// Takes Q17 texels. Serves for steps too: a negative column borrows from the row, and adding carries that back.
    #[inline(always)]
    pub fn pack(&self, place: [i32; 2]) -> u32 {
        let repeats = |axis: usize| (place[axis] << self.shifts[axis]).wrapping_add(self.halves[axis]);
        (repeats(1) as u32 & self.row_mask).wrapping_add((repeats(0) >> self.row_field) as u32)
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
        Some(self.1.0[at.level()][usize::from(self.0)])
    }
}

impl Ink for Solid {
    #[inline(always)]
    fn colour(&self, _at: Cursor) -> Option<u16> {
        Some(self.0)
    }
}

/// Colours `pixels`, and gives the cursor after them.
#[inline(always)]
pub fn paint(ink: impl Ink, pixels: &mut [u16], mut at: Cursor, step: Cursor) -> Cursor {
    for pixel in pixels {
        if let Some(colour) = ink.colour(at) {
            *pixel = colour;
        }
        at = at.next(step);
    }
    at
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
        at = at.next(step);
    }
}

/// [`paint_with_depth`] with the test, as a function of its own so that it has every register.
#[inline(never)]
pub fn paint_tested(ink: &impl Ink, pixels: &mut [u16], depths: &mut [u16], at: Cursor, step: Cursor) {
    paint_with_depth::<true>(*ink, pixels, depths, at, step);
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
