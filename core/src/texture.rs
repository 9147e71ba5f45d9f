//! Reading texels.

use crate::baked::check;
use crate::format::{Texel, Texture};
use crate::{Baked, OpenError};

pub(crate) fn validate(file: Baked) -> Result<(), OpenError> {
    let (texels, textures) = (file.section::<Texel>().len() as u64, file.section::<Texture>());
    check("texture", textures, |index, texture| {
        let Texture { mips, width_bits, height_bits, frames, flags } = *texture;
        let last =
            |mip: &crate::format::Mip| u64::from(mip.first) + u64::from(mip.mask.wrapping_mul(mip.spread) >> mip.shift);
        *texture == Texture::new(mips[0].first, width_bits, height_bits, frames, flags)
            && mips.iter().all(|mip| last(mip) < texels)
            && (1..=textures.len() - index).contains(&usize::from(frames))
    })
}
