//! What all of a frame list's records share: the files, the fog, the moving lights and the scale of depth.

use postern_core::Baked;
use postern_core::fixed::{self, Reciprocal};
use postern_core::format::{LevelInfo, LightSample, LightTable, MeshVertex, OUTDOORS};
use postern_core::texture::Images;

use postern_core::frustum::Frustum;

use crate::Settings;
use crate::record::Head;
use crate::screen::Gradient;

/// The most moving lights in one picture.
pub const MAX_LIGHTS: usize = 4;
/// The greatest 20-bit depth, for things at the nearest distance that depth tells apart, or nearer.
pub const NEAREST: i32 = (1 << 20) - 64;
/// The least 20-bit depth of anything drawn.
pub const FARTHEST: i32 = 64;
/// Fog that hides all.
pub const FULL_FOG: u32 = 32;

/// The parts of a baked file that bands read.
#[derive(Clone)]
pub struct Art<'a> {
    pub images: Images<'a>,
    pub table: &'a LightTable,
    pub samples: &'a [LightSample],
    pub vertices: &'a [MeshVertex],
}

impl<'a> Art<'a> {
    fn of(file: Baked<'a>) -> Self {
        Self { images: Images::of(file), table: file.light_table(), samples: file.section(), vertices: file.section() }
    }
}

#[derive(Clone)]
pub struct Stage<'a> {
    pub settings: Settings,
    pub files: heapless::Vec<Art<'a>, { Head::MAX_FILES }>,
    pub ticks: u32,
    pub background: u16,
    pub fog: Fog,
    /// How steeply each pixel's ray climbs, for the sky.
    pub climb: Gradient,
    pub lights: heapless::Vec<Glow, MAX_LIGHTS>,
    /// One over the focal length in pixels, in Q16.
    pub pixel_slope: i32,
    /// The layer that the eye is in.
    pub root_layer: u8,
    /// A 20-bit depth is `2^depth_bits` over the distance in metres. Buffers keep the high 16 bits.
    pub depth_bits: i32,
    /// Whether solid records cover every pixel.
    pub is_covered: bool,
}

impl<'a> Stage<'a> {
    /// Tells depths apart from 0.25 m on.
    pub const DEPTH_BITS: i32 = 18;

    pub fn new(settings: Settings) -> Self {
        Self {
            settings,
            files: heapless::Vec::new(),
            ticks: 0,
            background: 0,
            fog: Fog::NONE,
            climb: Gradient::default(),
            lights: heapless::Vec::new(),
            pixel_slope: 0,
            root_layer: OUTDOORS,
            depth_bits: Self::DEPTH_BITS,
            is_covered: false,
        }
    }

    /// The number by which records name `file`; `None` if there are too many files.
    pub fn number_of(&mut self, file: Baked<'a>) -> Option<u8> {
        let known = self.files.iter().position(|other| core::ptr::eq(other.table, file.light_table()));
        known.or_else(|| self.files.push(Art::of(file)).ok().map(|()| self.files.len() - 1)).map(|number| number as u8)
    }

    #[inline(always)]
    pub fn depth_scale(&self, frustum: &Frustum) -> DepthScale {
        DepthScale { factor: frustum.depth_factor.into(), shift: (47 - self.depth_bits) as u32 }
    }

    /// The 20-bit depth of a clip point's `w`.
    pub fn depth_at(&self, frustum: &Frustum, w: i32) -> i32 {
        let scale = self.depth_scale(frustum);
        if w < scale.nearest_w() {
            return NEAREST;
        }
        (scale.unclamped(Reciprocal::of(w as u32)) as i32).clamp(FARTHEST, NEAREST)
    }

    /// How much fog lies before something at a 20-bit depth.
    pub fn fog_at(&self, depth: i32) -> u32 {
        if self.fog.exists() {
            self.fog.before(distance(Reciprocal::of(depth as u32), self.depth_bits as i8))
        } else {
            0
        }
    }

    /// No nearness over this, on a surface with this `exponent`, has a depth of `depth` or less.
    #[inline(always)]
    pub fn nearness_beyond(&self, depth: i32, exponent: i8) -> i32 {
        let shift = i32::from(exponent) - self.depth_bits;
        if depth >= NEAREST || (depth + 1).leading_zeros() as i32 <= shift {
            i32::MAX
        } else {
            fixed::scale(depth + 1, shift)
        }
    }

    /// The 20-bit depth for a surface's `nearness`.
    #[inline(always)]
    pub fn depth(&self, nearness: i32, exponent: i8) -> i32 {
        let shift = i32::from(exponent) - self.depth_bits;
        let limited = if shift < 0 { nearness.clamp(0, (NEAREST >> (-shift).min(20)) + 1) } else { nearness };
        fixed::scale(limited, (-shift).min(20)).clamp(FARTHEST, NEAREST)
    }
}

/// Turns a clip point's `w` into a 20-bit depth.
#[derive(Clone, Copy)]
pub struct DepthScale {
    factor: u32,
    shift: u32,
}

impl DepthScale {
    /// The least `w` whose depth is not held to [`NEAREST`].
    #[inline(always)]
    pub fn nearest_w(self) -> i32 {
        let w = fixed::scale(self.factor as i32, 27 - self.shift as i32);
        w + (w >> 6) + 2
    }

    /// The depth beyond that, where `w` has this reciprocal.
    #[inline(always)]
    pub fn unclamped(self, inverse: Reciprocal) -> u32 {
        (u32::from(inverse.mantissa) * self.factor).wrapping_shr(self.shift.wrapping_sub(inverse.zeros))
    }
}

/// The depth in Q8 metres, up to 2,048 m, where a surface's nearness has this reciprocal.
#[inline(always)]
pub fn distance(inverse: Reciprocal, exponent: i8) -> i32 {
    fixed::scale(inverse.mantissa.into(), (i32::from(exponent) + inverse.zeros as i32 - 39).min(3))
}

#[derive(Clone, Copy)]
pub struct Fog {
    pub colour: u16,
    /// In Q8 metres.
    start: i32,
    /// Fog for each step past the start, in Q16.
    rate: i32,
}

impl Fog {
    pub const NONE: Self = Self { colour: 0, start: 0, rate: 0 };

    pub fn of(level: &LevelInfo) -> Self {
        let thickness = i32::from(level.fog_end.saturating_sub(level.fog_start)).max(2);
        let rate = if level.fog_end == 0 { 0 } else { ((FULL_FOG as i32) << 8) / thickness + 1 };
        Self { colour: level.fog_colour, start: i32::from(level.fog_start) << 8, rate }
    }

    pub fn exists(&self) -> bool {
        self.rate != 0
    }

    /// How much lies before something `distance` Q8 metres deep, up to [`FULL_FOG`].
    #[inline(always)]
    pub fn before(&self, distance: i32) -> u32 {
        (((distance - self.start).clamp(0, (1 << 19) - 1) as u32 * self.rate as u32) >> 16).min(FULL_FOG)
    }
}

/// A moving light, as the eye sees it.
#[derive(Clone, Copy)]
pub struct Glow {
    /// Right, down and ahead of the eye, in Q8 metres.
    pub place: [i32; 3],
    /// In Q8 metres, under 2¹³.
    pub radius: i32,
    /// 2¹⁶ over the radius.
    pub inverse_radius: i32,
    /// The light at its centre.
    pub light: i32,
}

impl Glow {
    /// The light that it adds at `place`.
    #[inline(always)]
    pub fn at(&self, place: [i32; 3]) -> i32 {
        let mut squared = 0;
        for (at, centre) in place.into_iter().zip(self.place) {
            let apart = at.wrapping_sub(centre).unsigned_abs();
            if apart >= self.radius as u32 {
                return 0;
            }
            squared += ((apart as i32 * self.inverse_radius) >> 8).pow(2);
        }
        let falloff = ((1 << 16) - squared).max(0) >> 8;
        (falloff * falloff * self.light) >> 16
    }
}
