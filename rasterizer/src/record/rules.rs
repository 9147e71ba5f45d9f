//! How an object's record uses depth, colour and stencil.

use bytemuck::{Pod, Zeroable};

use crate::{DrawState, Stencil, StencilTest};

/// Which pixels an object may touch, and how.
#[repr(C, align(4))]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Rules {
    /// Where it comes in the drawing order, least first, in 24 bits.
    pub order: u32,
    pub flags: u8,
    stencil_reference: u8,
    stencil_write: u8,
    /// How much fog lies before a batch, out of 32.
    pub fog: u8,
    /// The layers in which it shows, if it is `GATED`.
    pub layers: [u8; 4],
}

impl Rules {
    pub const DEPTH_TEST: u8 = 1;
    pub const DEPTH_WRITE: u8 = 2;
    pub const COLOUR_WRITE: u8 = 4;
    const STENCIL_EQUAL: u8 = 8;
    const STENCIL_NOT_EQUAL: u8 = 16;
    const STENCIL_WRITE: u8 = 32;
    pub const STENCIL: u8 = Self::STENCIL_EQUAL | Self::STENCIL_NOT_EQUAL | Self::STENCIL_WRITE;
    /// It reaches into a layer that it does not belong to.
    pub const GATED: u8 = 64;
    /// It is part of a door or lift, which in painter mode hides other objects as the level does.
    pub const BRUSHWORK: u8 = 128;

    pub fn new(state: &DrawState) -> Self {
        let (test, stencil_reference) = match state.stencil.test {
            StencilTest::Always => (0, 0),
            StencilTest::Equal(value) => (Self::STENCIL_EQUAL, value),
            StencilTest::NotEqual(value) => (Self::STENCIL_NOT_EQUAL, value),
        };
        let flag = |is_set: bool, flag: u8| if is_set { flag } else { 0 };
        let flags = test
            | flag(state.depth_test, Self::DEPTH_TEST)
            | flag(state.depth_write, Self::DEPTH_WRITE)
            | flag(state.colour_write, Self::COLOUR_WRITE)
            | flag(state.stencil.write.is_some(), Self::STENCIL_WRITE);
        Self { flags, stencil_reference, stencil_write: state.stencil.write.unwrap_or(0), ..Self::zeroed() }
    }

    pub fn with_flags(flags: u8) -> Self {
        Self { flags, ..Self::zeroed() }
    }

    pub fn in_fog(self, fog: u32) -> Self {
        Self { fog: fog as u8, ..self }
    }

    #[inline(always)]
    pub fn has(&self, flags: u8) -> bool {
        self.flags & flags != 0
    }

    pub fn stencil(&self) -> Stencil {
        let test = match self.flags & (Self::STENCIL_EQUAL | Self::STENCIL_NOT_EQUAL) {
            0 => StencilTest::Always,
            Self::STENCIL_EQUAL => StencilTest::Equal(self.stencil_reference),
            _ => StencilTest::NotEqual(self.stencil_reference),
        };
        Stencil { test, write: self.has(Self::STENCIL_WRITE).then_some(self.stencil_write) }
    }
}
