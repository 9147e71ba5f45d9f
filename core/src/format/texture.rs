//! Textures, and the table that turns a texel and a light level into a pixel.

use bytemuck::{Pod, Zeroable};

super::sections!(0: LightTable, 1: Texture, 2: Texel);

/// The light that leaves a colour as it is. Light is linear in the displayed value, from 0 to [`MAX_LIGHT`].
pub const FULL_LIGHT: u8 = 160;
/// The brightest light.
pub const MAX_LIGHT: u8 = 247;
/// The rows of a [`LightTable`]. Row `n` is for light `8 * n`.
pub const LIGHT_LEVELS: usize = 32;
/// The palette index of a hole in a cut-out texture. Its table column holds white, for untextured shadings.
pub const HOLE: u8 = 255;
/// The pictures that a texture has, each half the size of the one before.
pub const MIP_LEVELS: usize = 4;
/// A texture's side is at most 2 to this power.
pub const MAX_TEXTURE_BITS: u8 = 9;

/// The RGB565 pixel for each light level and palette index. A file has exactly one.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct LightTable(pub [[u16; 256]; LIGHT_LEVELS]);

/// A palette index.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Texel(pub u8);

/// A repeating picture whose sides are powers of two, stored in rows from the top.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct Texture {
    /// The picture and its reductions. Where one is left out to save room, another stands in its place.
    pub mips: [Mip; MIP_LEVELS],
    /// The width is 2 to this power.
    pub width_bits: u8,
    /// The height is 2 to this power.
    pub height_bits: u8,
    /// How many textures of this size, starting with this one, play as an animation at 5 frames a second.
    pub frames: u8,
    /// A set of the constants of this type.
    pub flags: u8,
}

impl Texture {
    /// [`HOLE`] texels are not drawn.
    pub const CUT_OUT: u8 = 1;
    /// It ripples like water.
    pub const RIPPLE: u8 = 2;
    /// Every other pixel is left out.
    pub const STIPPLE: u8 = 4;
    /// It is mixed half and half with what lies behind.
    pub const BLEND: u8 = 8;
    /// The flags of textures that do not hide what lies behind.
    pub const SEE_THROUGH: u8 = Self::CUT_OUT | Self::STIPPLE | Self::BLEND;

    /// The record for a picture whose mips follow each other from texel `first`. Mip `n` has sides of
    /// `max(1, side >> n)`.
    pub fn new(first: u32, width_bits: u8, height_bits: u8, frames: u8, flags: u8) -> Self {
        let (width_bits, height_bits) = (width_bits.min(MAX_TEXTURE_BITS), height_bits.min(MAX_TEXTURE_BITS));
        let mut texture = Self { mips: [Mip::zeroed(); MIP_LEVELS], width_bits, height_bits, frames, flags };
        let (row_field, mut offset) = (texture.row_field(), first);
        for (level, mip) in (0..).zip(&mut texture.mips) {
            let (across, down) = (width_bits.saturating_sub(level), height_bits.saturating_sub(level));
            let (across, down) = (u32::from(across), u32::from(down));
            let top_bits = |count: u32| !(u32::MAX >> count);
            *mip = Mip {
                first: offset,
                mask: top_bits(down) | top_bits(across) >> row_field,
                spread: 1 + (1 << (row_field - down)),
                shift: (32 - across - down).min(31),
            };
            offset = offset.wrapping_add(1 << (across + down));
        }
        texture
    }

    /// A place in a texture is one word: the fraction of its height in this many high bits, and the fraction of its
    /// width in the rest. One addition then steps both.
    #[inline(always)]
    pub fn row_field(&self) -> u32 {
        let (across, down) = (u32::from(self.width_bits), u32::from(self.height_bits));
        (down + across.max(down)).max(16)
    }
}

/// One size of a texture. The texel for a packed place is at `first + ((place & mask) * spread >> shift)`.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct Mip {
    /// Its first texel.
    pub first: u32,
    /// Keeps the whole row and column.
    pub mask: u32,
    /// Copies the column to just below the row.
    pub spread: u32,
    /// Brings both down.
    pub shift: u32,
}
