//! The pixel loops. One loop is written here, and the compiler makes a copy of it for each ink and use of depth.

use postern_core::format::{HOLE, LightTable, Texel, Texture};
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

/// Colours `pixels` and sets their `depths`, where nothing nearer is there already.
#[inline(always)]
pub fn paint_with_depth(ink: impl Ink, pixels: &mut [u16], depths: &mut [u16], mut at: Cursor, step: Cursor) {
    for (pixel, depth) in pixels.iter_mut().zip(depths) {
        if at.depth() >= *depth
            && let Some(colour) = ink.colour(at)
        {
            (*pixel, *depth) = (colour, at.depth());
        }
        at = at.next(step);
    }
}

/// [`paint_with_depth`] as a function of its own so that it has every register.
#[inline(never)]
pub fn paint_tested(ink: &impl Ink, pixels: &mut [u16], depths: &mut [u16], at: Cursor, step: Cursor) {
    paint_with_depth(*ink, pixels, depths, at, step);
}

/// A texture or a colour, mixed with fog and with what is already there.
#[derive(Clone, Copy)]
pub struct Mixture<'i> {
    texels: Texels<'i>,
    /// `None` for a colour, which is part of `added`.
    table: Option<&'i LightTable>,
    /// The index that is not drawn, or 256.
    hole: u32,
    /// In 32nds: the shares of the texture and of the pixel beneath.
    shares: [u32; 2],
    /// The rest, already scaled.
    added: u32,
}

impl<'i> Mixture<'i> {
    /// `colour` stands in where there is no `texture`. `fog` is a colour, and its share in 32nds.
    #[inline(always)]
    pub fn new(texture: Option<Lit<'i>>, colour: u16, effects: u8, fog: (u16, u32)) -> Self {
        let halving = u32::from(effects & Texture::BLEND != 0);
        let (own, fogged) = ((32 >> halving) - (fog.1 >> halving), fog.1 >> halving);
        Self {
            texels: texture.map_or(Texels::plain(&Texel(0)), |texture| texture.0),
            table: texture.map(|texture| texture.1),
            hole: if effects & Texture::CUT_OUT == 0 { 256 } else { HOLE.into() },
            shares: [own, 16 * halving],
            added: spread(fog.0) * fogged + if texture.is_some() { 0 } else { spread(colour) * own } + HALVES,
        }
    }

    /// The texture's colour for `index` at a level of light.
    #[inline(always)]
    pub fn colour(&self, level: usize, index: u8) -> u16 {
        self.table.map_or(0, |table| table.0[level][usize::from(index)])
    }

    /// The palette index at `at`, unless it is a hole.
    #[inline(always)]
    pub fn index(&self, at: Cursor) -> Option<u8> {
        Some(self.texels.at(at.place)).filter(|&index| u32::from(index) != self.hole)
    }

    #[inline(always)]
    pub fn over(&self, colour: u16, beneath: u16) -> u16 {
        gather(spread(colour) * self.shares[0] + spread(beneath) * self.shares[1] + self.added)
    }

    /// Paints those of `pixels` that have their bit set in `pattern`, which repeats, and that are not behind `depths`.
    /// `depths` is not used unless it is tested or written.
    #[inline(never)]
    pub fn paint<const TEST: bool, const WRITE: bool>(
        &self,
        pixels: &mut [u16],
        depths: &mut [u16],
        stretch: &Stretch,
        mut pattern: u32,
    ) {
        let (mut at, step, mut depths) = (stretch.at, stretch.step, depths.iter_mut());
        for pixel in pixels {
            let depth = if TEST || WRITE { depths.next() } else { None };
            if pattern & 1 != 0
                && (!TEST || depth.as_ref().is_some_and(|depth| at.depth() >= **depth))
                && let Some(index) = self.index(at)
            {
                *pixel = self.over(self.colour(at.level(), index), *pixel);
                if let Some(depth) = depth.filter(|_| WRITE) {
                    *depth = at.depth();
                }
            }
            (at, pattern) = (at.next(step), pattern.rotate_right(1));
        }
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

/// Half of the last bit of each channel that has been spread and scaled by 32.
const HALVES: u32 = 0x0200_8010;

/// The pixel for channels that have been spread and scaled by 32.
#[inline(always)]
fn gather(channels: u32) -> u16 {
    let channels = (channels >> 5) & 0x07e0_f81f;
    (channels >> 16 | channels) as u16
}

#[inline(always)]
pub fn add_fog(pixels: &mut [u16], colour: u16, amount: u32) {
    if amount != 0 {
        fog_pixels(pixels, colour, amount);
    }
}

#[inline(never)]
fn fog_pixels(pixels: &mut [u16], colour: u16, amount: u32) {
    let added = spread(colour) * amount + HALVES;
    pixels.iter_mut().for_each(|pixel| *pixel = gather(spread(*pixel) * (32 - amount) + added));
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
