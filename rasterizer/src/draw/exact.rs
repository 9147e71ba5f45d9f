//! A surface's texture place, light and fog at one pixel, with true perspective.
//!
//! Effects that need only this, such as light maps, moving lights, water and the sky, cost nothing for each pixel.

use postern_core::fixed::{self, Reciprocal};
use postern_core::format::{self, LightSample, MAX_LIGHT, Texture};

use crate::hint::{keep_rolled, opaque};
use crate::record::{Ramp, Surface, SurfaceParts};
use crate::screen::Gradient;
use crate::stage::{self, FULL_FOG, Stage};

/// The sets of features that the span loop is compiled for. Each gives the same pixels as those after it.
pub mod mode {
    /// Solid, with the same light all over.
    pub const EVEN: u8 = 0;
    /// Solid, with a grey light map.
    pub const MAPPED: u8 = 1;
    /// Solid, with any effect that is worked out here.
    pub const RICH: u8 = 2;
    /// Anything.
    pub const GENERAL: u8 = 3;
}

/// The exact values at a corner of a patch.
#[derive(Clone, Copy, Default)]
pub struct Corner {
    /// The texture's column and row, in Q10 texels from the light map's origin.
    pub place: [i32; 2],
    /// In sixteenths.
    pub light: i32,
    pub mip: i16,
    pub fog: i16,
}

pub struct Sampler<'p> {
    surface: &'p Surface,
    ramps: &'p [Ramp],
    stage: &'p Stage<'p>,
    texture: &'p Texture,
    /// The light maps, and the greatest place in them.
    samples: &'p [LightSample],
    map_limit: [i32; 2],
    /// Brings a place to Q24 samples.
    map_shift: [u32; 2],
    /// Where the light map's origin is in the texture, in Q10 texels.
    pub phase: [i32; 2],
    /// The least nearness at which a ramp's result still fits.
    least_nearness: i32,
}

impl<'p> Sampler<'p> {
    #[inline(always)]
    pub fn new(
        stage: &'p Stage<'p>,
        samples: &'p [LightSample],
        texture: &'p Texture,
        parts: &SurfaceParts<'p>,
    ) -> Self {
        let surface = parts.surface;
        let [columns, rows] = surface.light_size.map(u32::from);
        let maps = if surface.flags & Surface::TINTED == 0 { 1 } else { 3 };
        let limit = |size: u32, axis: usize| {
            (size.wrapping_sub(1).wrapping_shl(surface.light_shift[axis].into()) as i32 - 1).max(0)
        };
        Self {
            surface,
            ramps: parts.ramps,
            stage,
            texture,
            samples: format::run(samples, surface.light, columns * rows * maps),
            map_limit: [limit(columns, 0), limit(rows, 1)],
            map_shift: surface.light_shift.map(|shift| 24u32.wrapping_sub(shift.into())),
            phase: [
                i32::from(surface.phase[0]) << texture.width_bits >> 6,
                i32::from(surface.phase[1]) << texture.height_bits >> 6,
            ],
            least_nearness: if surface.flags & Surface::UNBOUNDED == 0 {
                1 << (31 - i32::from(surface.shift)).clamp(0, 30)
            } else {
                1
            },
        }
    }

    /// Finds `corners` along row `y`: from column `left` on, `width` apart, but no farther than `right`.
    #[inline(always)]
    pub fn along<const MODE: u8>(&self, y: i32, [left, right]: [i32; 2], width: i32, corners: &mut [Corner]) {
        if MODE >= mode::RICH {
            return self.along_with_effects(y, [left, right], width, corners);
        }
        self.places_along(y, [left, right], width, corners);
        if MODE == mode::MAPPED {
            self.light_from_map(corners);
        }
    }

    #[inline(never)]
    fn places_along(&self, y: i32, [mut x, right]: [i32; 2], width: i32, corners: &mut [Corner]) {
        let surface = self.surface;
        let on_row = |gradient: &Gradient| Gradient { origin: gradient.at(0, y), across: gradient.across, down: 0 };
        let (nearness, ramps) = (
            on_row(&surface.nearness),
            surface.place.each_ref().map(|ramp| Ramp { gradient: on_row(&ramp.gradient), ..*ramp }),
        );
        for corner in corners {
            let inverse = self.inverse(nearness.at(x, 0));
            corner.place =
                [self.value::<false>(&ramps[0], x, 0, inverse), self.value::<false>(&ramps[1], x, 0, inverse)];
            corner.mip = inverse.zeros as i16;
            x = opaque((x + width).min(right) as u32) as i32;
        }
    }

    #[inline(never)]
    fn light_from_map(&self, corners: &mut [Corner]) {
        for corner in corners {
            corner.light = self.mapped_light(self.samples, corner.place);
            keep_rolled();
        }
    }

    #[inline(never)]
    fn along_with_effects(&self, y: i32, [mut x, right]: [i32; 2], width: i32, corners: &mut [Corner]) {
        let (surface, stage) = (self.surface, self.stage);
        let has = |flags: u16| surface.flags & flags != 0;
        for corner in corners {
            let (mut nearness, mut fog) = (surface.nearness.at(x, y), 0);
            if has(Surface::SKY) {
                (nearness, fog) = dome(
                    [surface.place[0].gradient.at(x, y), surface.place[1].gradient.at(x, y), stage.climb.at(x, y)],
                    has(Surface::FOGGED),
                );
            }
            let inverse = self.inverse(nearness);
            let mut place = [
                self.value::<true>(&surface.place[0], x, y, inverse),
                self.value::<true>(&surface.place[1], x, y, inverse),
            ];
            let light = self.light(0, x, y, inverse, place);
            if has(Surface::RIPPLE) {
                place = [place[0].wrapping_add(self.wave(place[1], 1)), place[1].wrapping_add(self.wave(place[0], 0))];
            }
            if has(Surface::FOGGED) && !has(Surface::SKY) {
                fog = stage.fog.before(stage::distance(inverse, surface.exponent));
            }
            *corner = Corner { place, light, mip: inverse.zeros as i16, fog: fog as i16 };
            x = (x + width).min(right);
        }
    }

    /// The red, green and blue light at a pixel of a tinted surface, in sixteenths.
    #[inline(never)]
    pub fn tint(&self, x: i32, y: i32) -> [i32; 3] {
        let inverse = self.inverse(self.surface.nearness.at(x, y));
        let place = self.surface.place.each_ref().map(|ramp| self.value::<true>(ramp, x, y, inverse));
        core::array::from_fn(|channel| self.light(channel, x, y, inverse, place))
    }

    /// The light of a surface that has no map, in sixteenths.
    #[inline(always)]
    pub fn even_light(&self) -> i32 {
        (self.surface.light as i32) << 4
    }

    #[inline(always)]
    fn inverse(&self, nearness: i32) -> Reciprocal {
        Reciprocal::of(nearness.max(self.least_nearness) as u32)
    }

    #[inline(always)]
    fn value<const UNBOUNDED: bool>(&self, ramp: &Ramp, x: i32, y: i32, inverse: Reciprocal) -> i32 {
        let (ratio, shift) = (
            fixed::mul_q17(ramp.gradient.at(x, y), inverse.mantissa),
            i32::from(self.surface.shift) - inverse.zeros as i32,
        );
        if UNBOUNDED { fixed::scale(ratio, -shift) } else { ratio.wrapping_shr(shift as u32) }.wrapping_add(ramp.base)
    }

    /// One channel of the light at a pixel, in sixteenths.
    #[inline(always)]
    fn light(&self, channel: usize, x: i32, y: i32, inverse: Reciprocal, place: [i32; 2]) -> i32 {
        let (surface, most) = (self.surface, i32::from(MAX_LIGHT) << 4);
        let baked = if surface.flags & Surface::MAPPED != 0 {
            let [columns, rows] = surface.light_size.map(usize::from);
            self.mapped_light(self.samples.get(channel * columns * rows..).unwrap_or_default(), place)
        } else if let Some(ramp) = self.ramps.get(channel) {
            (self.value::<true>(ramp, x, y, inverse) >> 6).clamp(0, most)
        } else {
            self.even_light()
        };
        if surface.lights == 0 {
            baked
        } else {
            (baked + (self.moving_light(x, y, stage::distance(inverse, surface.exponent)) << 4)).min(most)
        }
    }

    /// The light at `place`, in sixteenths, mixed from the four samples around it.
    #[inline(always)]
    fn mapped_light(&self, samples: &[LightSample], place: [i32; 2]) -> i32 {
        let along =
            |axis: usize| (place[axis].max(0).min(self.map_limit[axis]) as u32).wrapping_shl(self.map_shift[axis]);
        let (across, down, columns) = (along(0), along(1), usize::from(self.surface.light_size[0]));
        let first = (down >> 24) as usize * columns + (across >> 24) as usize;
        let Some(near) = samples.get(first..first + columns + 2) else { return 0 };
        let between = |from: i32, to: i32, share: u32| (from << 8) + (to - from) * (share >> 16 & 255) as i32;
        let row = |at: usize| between(near[at].0.into(), near[at + 1].0.into(), across);
        between(row(0), row(columns), down) >> 12
    }

    #[inline(never)]
    fn moving_light(&self, x: i32, y: i32, distance: i32) -> i32 {
        let stage = self.stage;
        let aside = |pixel: i32, size: u16| {
            (fixed::mul_wide((2 * pixel + 1 - i32::from(size)).wrapping_mul(stage.pixel_slope), distance) >> 17) as i32
        };
        let place = [aside(x, stage.settings.width), aside(y, stage.settings.height), distance];
        (0..)
            .zip(&stage.lights)
            .filter(|(bit, _)| self.surface.lights >> bit & 1 != 0)
            .map(|(_, glow)| glow.at(place))
            .sum()
    }

    /// How far water is pushed aside at `place` along `axis`: up to 2 texels, in waves as long as its texture.
    #[inline(always)]
    fn wave(&self, place: i32, axis: usize) -> i32 {
        let bits = if axis == 0 { self.texture.width_bits } else { self.texture.height_bits };
        let angle =
            (place.wrapping_add(self.phase[axis]) << (22 - bits)).wrapping_add((self.stage.ticks << 24) as i32) >> 16;
        // Two arcs of a parabola.
        (angle * (32768 - angle.abs())) >> (23 - bits.min(6))
    }
}

/// For a ray in the world: what to divide its X and Y by to land on a flattened dome, and the haze near the horizon.
#[inline(always)]
fn dome(ray: [i32; 3], is_hazy: bool) -> (i32, u32) {
    let [x, y, z] = [ray[0].unsigned_abs() >> 1, ray[1].unsigned_abs() >> 1, ray[2].unsigned_abs() >> 1];
    let (most, least) = (x.max(y), x.min(y));
    // The length of X and Y, to within 3%.
    let level = most.max(most - (most >> 3) + (least >> 1));
    let divisor = (z << 1).saturating_add(level >> 1).min((1 << 30) - 1) << 1;
    let haze = if is_hazy { FULL_FOG.saturating_sub((ray[2].max(0) as u32 >> 4) / ((level >> 10) | 1)) } else { 0 };
    (divisor as i32, haze)
}
