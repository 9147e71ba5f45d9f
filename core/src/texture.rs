//! Reading texels.

use crate::baked::check;
use crate::format::{MIP_LEVELS, Mip, Texel, Texture};
use crate::{Baked, OpenError};

/// The textures of an opened file.
#[derive(Clone, Copy)]
pub struct Images<'a> {
    textures: &'a [Texture],
    texels: &'a [Texel],
}

impl<'a> Images<'a> {
    /// Those of `file`.
    pub fn of(file: Baked<'a>) -> Self {
        Self { textures: file.section(), texels: file.section() }
    }

    /// The one at `index`.
    #[inline(always)]
    pub fn get(&self, index: u16) -> Option<Image<'a>> {
        Some(Image { texture: self.textures.get(usize::from(index))?, texels: self.texels })
    }
}

/// A texture of an opened file, with its texels.
#[derive(Clone, Copy)]
pub struct Image<'a> {
    texture: &'a Texture,
    texels: &'a [Texel],
}

impl<'a> Image<'a> {
    /// Its size and flags.
    #[inline(always)]
    pub fn texture(&self) -> &'a Texture {
        self.texture
    }

    /// One of its sizes: 0 is the largest. A `level` out of range gives the nearest one.
    #[inline(always)]
    pub fn mip(&self, level: i32) -> Texels<'a> {
        let Mip { first, mask, spread, shift } = self.texture.mips[level.clamp(0, MIP_LEVELS as i32 - 1) as usize];
        // SAFETY: an `Image` is only made from a `Baked`, and opening that checked that every mip lies in the texels.
        #[allow(unsafe_code)]
        let texels = unsafe { self.texels.get_unchecked(first as usize..) };
        Texels { texels, mask, spread, shift }
    }
}

/// One size of a texture, ready to read.
#[derive(Clone, Copy)]
pub struct Texels<'a> {
    texels: &'a [Texel],
    mask: u32,
    spread: u32,
    shift: u32,
}

impl Texels<'_> {
    /// A picture of the one texel `index`.
    pub fn plain(index: &Texel) -> Texels<'_> {
        Texels { texels: core::slice::from_ref(index), mask: 0, spread: 0, shift: 0 }
    }

    /// The palette index at a packed place: see [`Texture::row_field`].
    #[inline(always)]
    pub fn at(&self, place: u32) -> u8 {
        // SAFETY: opening checked that the mip is one that `Texture::new` makes. So `shift` is under 32, the bits that
        // `spread` copies never overlap, and the index is greatest when all of `mask` is set, which was checked to lie
        // in the texels. A bounds check here adds two instructions to the seven of each pixel.
        #[allow(unsafe_code)]
        unsafe {
            let index = (place & self.mask).wrapping_mul(self.spread).unchecked_shr(self.shift);
            self.texels.get_unchecked(index as usize).0
        }
    }
}

pub(crate) fn validate(file: Baked) -> Result<(), OpenError> {
    let (texels, textures) = (file.section::<Texel>().len() as u64, file.section::<Texture>());
    check("texture", textures, |index, texture| {
        let Texture { mips, width_bits, height_bits, frames, flags } = *texture;
        let last = |mip: &Mip| u64::from(mip.first) + u64::from(mip.mask.wrapping_mul(mip.spread) >> mip.shift);
        // A mip may lie anywhere, and may stand in for another.
        let usual = Texture::new(0, width_bits, height_bits, frames, flags);
        let has_a_size = |mip: &Mip| usual.mips.iter().any(|usual| *mip == Mip { first: mip.first, ..*usual });
        (usual.width_bits, usual.height_bits) == (width_bits, height_bits)
            && mips.iter().all(|mip| has_a_size(mip) && last(mip) < texels)
            && (1..=textures.len() - index).contains(&usize::from(frames))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_place_in_every_size_finds_its_own_texel() {
        for (width_bits, height_bits) in (0..100).map(|size| (size % 10, size / 10)) {
            let texture = Texture::new(0, width_bits, height_bits, 1, 0);
            for (level, mip) in (0..).zip(texture.mips) {
                let (across, down) = (width_bits.saturating_sub(level), height_bits.saturating_sub(level));
                for index in 0..1u32 << (across + down) {
                    let (column, row) = (u64::from(index) & ((1 << across) - 1), u64::from(index) >> across);
                    let place = (row << (32 - down) | column << (32 - across) >> texture.row_field()) as u32;
                    assert_eq!(((place | !mip.mask) & mip.mask).wrapping_mul(mip.spread) >> mip.shift, index);
                }
            }
        }
    }
}
