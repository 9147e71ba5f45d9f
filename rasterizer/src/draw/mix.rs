//! Mixing colours: fog, blending and coloured light.

use super::ink::{self, Cursor, Even, Ink};
use crate::hint::keep_rolled;

/// Where the channels of a pixel lie once they are spread.
const SPREAD: u32 = 0x07e0_f81f;
/// Half of the last bit of each channel that has been spread and scaled by 32.
const HALVES: u32 = 0x0200_8010;

/// Spreads a pixel's channels apart, so that one multiplication scales all three.
#[inline(always)]
fn spread(pixel: u16) -> u32 {
    (u32::from(pixel) << 16 | u32::from(pixel)) & SPREAD
}

/// Some fog, ready to mix in.
#[derive(Clone, Copy)]
pub struct Haze {
    /// The share of a colour that is left, in 32nds, and the rest, spread and scaled.
    kept: u32,
    added: u32,
}

impl Haze {
    /// `amount` 32nds of `colour`.
    #[inline(always)]
    pub fn new(colour: u16, amount: u32) -> Self {
        Self { kept: 32u32.wrapping_sub(amount), added: spread(colour).wrapping_mul(amount).wrapping_add(HALVES) }
    }

    #[inline(always)]
    pub fn over(self, pixel: u16) -> u16 {
        let channels = (spread(pixel).wrapping_mul(self.kept).wrapping_add(self.added) >> 5) & SPREAD;
        (channels >> 16 | channels) as u16
    }

    /// Mixes it into all of `pixels`. Half of the channels of two pixels are spread already.
    #[inline(always)]
    pub fn cover(self, pixels: &mut [u16]) {
        if self.kept == 0 {
            return ink::fill(pixels, self.over(0));
        }
        let (before, pairs, after) = bytemuck::pod_align_to_mut::<u16, u32>(pixels);
        for single in [before.first_mut(), after.first_mut()].into_iter().flatten() {
            *single = self.over(*single);
        }
        let mixed = |pair: u32| ((pair & SPREAD).wrapping_mul(self.kept).wrapping_add(self.added) >> 5) & SPREAD;
        for pair in pairs {
            *pair = mixed(*pair) | mixed(pair.rotate_left(16)).rotate_left(16);
            keep_rolled();
        }
    }
}

/// Half of each of two pixels, rounded up.
#[inline(always)]
pub fn blend(one: u16, other: u16) -> u16 {
    (one | other) - (((one ^ other) & 0xf7de) >> 1)
}

/// An ink behind some fog.
#[derive(Clone, Copy)]
pub struct Fogged<I>(pub I, pub Haze);

impl<I: Ink> Ink for Fogged<I> {
    #[inline(always)]
    fn colour(&self, at: Cursor, beneath: u16) -> Option<u16> {
        self.0.colour(at, beneath).map(|colour| self.1.over(colour))
    }
}

/// An ink that is mixed half and half with what is already there.
#[derive(Clone, Copy)]
pub struct Blended<I>(pub I);

impl<I: Ink> Ink for Blended<I> {
    #[inline(always)]
    fn colour(&self, at: Cursor, beneath: u16) -> Option<u16> {
        self.0.colour(at, beneath).map(|colour| blend(colour, beneath))
    }
}

/// An ink that leaves out the pixels whose place is odd.
#[derive(Clone, Copy)]
pub struct Stippled<I>(pub I);

impl<I: Ink> Ink for Stippled<I> {
    #[inline(always)]
    fn colour(&self, at: Cursor, beneath: u16) -> Option<u16> {
        if at.place & 1 == 0 { self.0.colour(at, beneath) } else { None }
    }
}

/// A texture under coloured light. In place of light, cursors count the pixels along it.
#[derive(Clone, Copy)]
pub struct Tinted<'t>(pub Even<'t>, pub &'t Tint);

impl Ink for Tinted<'_> {
    #[inline(always)]
    fn colour(&self, at: Cursor, beneath: u16) -> Option<u16> {
        self.0.colour(at, beneath).map(|colour| self.1.after((at.shade & 0xfff) as i32).on(colour))
    }
}

/// Red, green and blue light along a row, in Q16 of full light.
#[derive(Clone, Copy)]
pub struct Tint {
    at: [i32; 3],
    step: [i32; 3],
}

impl Tint {
    /// From each channel's light and its step, in sixteenths, 7 bits finer.
    #[inline(always)]
    pub fn new([red, green, blue]: [[i32; 2]; 3]) -> Self {
        let scaled = |light: i32| (light >> 2).wrapping_mul(205) >> 8;
        Self {
            at: [scaled(red[0]), scaled(green[0]), scaled(blue[0])],
            step: [scaled(red[1]), scaled(green[1]), scaled(blue[1])],
        }
    }

    /// The same, `count` pixels on.
    #[inline(always)]
    pub fn after(self, count: i32) -> Self {
        let moved = |channel: usize| self.at[channel].wrapping_add(self.step[channel].wrapping_mul(count));
        Self { at: [moved(0), moved(1), moved(2)], ..self }
    }

    /// `pixel` under the first of this light.
    #[inline(always)]
    pub fn on(&self, pixel: u16) -> u16 {
        let channel = |shift: u32, top: i32, light: i32| {
            ((i32::from(pixel >> shift) & top).wrapping_mul(light).wrapping_add(1 << 15) >> 16).clamp(0, top) << shift
        };
        (channel(11, 31, self.at[0]) | channel(5, 63, self.at[1]) | channel(0, 31, self.at[2])) as u16
    }
}

/// The red, green and blue light, in sixteenths, that `light` leaves on a vertex of this RGB565 colour.
#[inline]
pub fn tint_of(colour: u16, light: i32) -> [i32; 3] {
    crate::rgb888(colour).map(|channel| ((i32::from(channel) + 1) * light) >> 8)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn channels(pixel: u16) -> [u32; 3] {
        [pixel >> 11, pixel >> 5 & 63, pixel & 31].map(u32::from)
    }

    /// `amount` 32nds of `other` and the rest of `one`, to the nearest.
    fn mixed(one: u16, other: u16, amount: u32) -> [u32; 3] {
        core::array::from_fn(|at| (channels(one)[at] * (32 - amount) + channels(other)[at] * amount + 16) / 32)
    }

    #[test]
    fn fog_and_blending_mix_each_channel_to_the_nearest() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let (colour, amount, start) = (random.u16(..), random.u32(..=32), random.usize(..4));
            let clear: [u16; 9] = core::array::from_fn(|_| random.u16(..));
            let (mut covered, places) = (clear, start..random.usize(start..=9));
            Haze::new(colour, amount).cover(&mut covered[places.clone()]);
            for (place, pixel) in clear.into_iter().enumerate() {
                assert_eq!(channels(blend(pixel, colour)), mixed(pixel, colour, 16));
                assert_eq!(channels(Haze::new(colour, amount).over(pixel)), mixed(pixel, colour, amount));
                assert_eq!(channels(covered[place]), mixed(pixel, colour, amount * u32::from(places.contains(&place))));
            }
        }
    }
}
