//! The pixel loops. One loop is written here, and the compiler makes a copy of it for each ink and use of depth.

use postern_core::format::{HOLE, LightTable, Texel, Texture};
use postern_core::texture::Texels;

use crate::hint::{keep_rolled, opaque};

/// All that changes from one pixel to the next, in two words that each step with one addition.
#[derive(Clone, Copy, Default)]
pub struct Cursor {
    /// The place in the texture, packed as [`Texture::row_field`] says.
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
    fn colour(&self, at: Cursor) -> Option<u16>;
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
    fn colour(&self, at: Cursor) -> Option<u16> {
        Some(self.shade(self.texels().at(at.place), at))
    }
}

impl<T: Textured> Ink for Holed<T> {
    #[inline(always)]
    fn colour(&self, at: Cursor) -> Option<u16> {
        Some(self.0.texels().at(at.place)).filter(|&index| index != HOLE).map(|index| self.0.shade(index, at))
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

/// Mixes `amount` 32nds of `colour` into `pixels`.
#[inline(always)]
pub fn add_fog(pixels: &mut [u16], colour: u16, amount: u32) {
    let added = spread(colour) * amount + HALVES;
    for pixel in pixels {
        *pixel = gather(spread(*pixel) * (32 - amount) + added);
        keep_rolled();
    }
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
