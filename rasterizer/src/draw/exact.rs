//! A surface's texture place, light and fog at one pixel, with true perspective.
//!
//! Effects that need only this, such as light maps, moving lights, water and the sky, cost nothing for each pixel.

use postern_core::Baked;
use postern_core::fixed::{self, Reciprocal};
use postern_core::format::{self, LightSample, MAX_LIGHT, Texture};

use crate::record::{Ramp, Surface, SurfaceParts};
use crate::stage::{self, FULL_FOG, Stage};

/// The sets of features that the span loop is compiled for. Each gives the same pixels as those after it.
pub mod mode {
    /// Solid, with the same light all over.
    pub const EVEN: u8 = 0;
    /// Solid, with a grey light map.
    pub const MAPPED: u8 = 1;
    /// Solid, with any effect that is worked out here.
    pub const RICH: u8 = 2;
    /// Anything, with depth.
    pub const GENERAL: u8 = 3;
}

#[derive(Clone, Copy)]
pub struct Exact {
    /// In Q10 texels.
    pub place: [i32; 2],
    /// In sixteenths: grey, or red, green and blue.
    pub light: [i32; 3],
    pub mip: i32,
    pub fog: u32,
    pub depth: i32,
}

pub struct Sampler<'p> {
    surface: Surface,
    ramps: &'p [Ramp],
    stage: &'p Stage<'p>,
    texture: &'p Texture,
    /// The light maps, and the greatest place in them.
    samples: &'p [LightSample],
    map_limit: [i32; 2],
    /// Brings a place to Q24 samples.
    map_shift: [u32; 2],
    /// The least nearness at which a ramp's result still fits.
    least_nearness: i32,
}

impl<'p> Sampler<'p> {
    #[inline(always)]
    pub fn new(stage: &'p Stage<'p>, file: Baked<'p>, texture: &'p Texture, parts: &SurfaceParts<'p>) -> Self {
        let surface = parts.surface;
        let [columns, rows] = surface.light_size.map(u32::from);
        let maps = if surface.flags & Surface::TINTED == 0 { 1 } else { 3 };
        let limit = |size: u32, axis: usize| {
            (size.wrapping_sub(1).wrapping_shl(surface.light_shift[axis].into()) as i32 - 1).max(0)
        };
        Self {
            surface: *surface,
            ramps: parts.ramps,
            stage,
            texture,
            samples: format::run(file.section(), surface.light, columns * rows * maps),
            map_limit: [limit(columns, 0), limit(rows, 1)],
            map_shift: surface.light_shift.map(|shift| 24u32.wrapping_sub(shift.into())),
            least_nearness: if surface.flags & Surface::UNBOUNDED == 0 {
                1 << (31 - i32::from(surface.shift)).clamp(0, 30)
            } else {
                1
            },
        }
    }

    #[inline(always)]
    pub fn at<const MODE: u8>(&self, x: i32, y: i32) -> Exact {
        let (surface, stage) = (&self.surface, self.stage);
        let has = |flags: u16| {
            if MODE >= mode::RICH {
                surface.flags & flags != 0
            } else {
                MODE == mode::MAPPED && flags == Surface::MAPPED
            }
        };
        let (mut nearness, mut fog) = (surface.nearness.at(x, y), 0);
        let depth = if MODE == mode::GENERAL { stage.depth(nearness, surface.exponent) } else { 0 };
        if has(Surface::SKY) {
            (nearness, fog) = dome(
                [surface.place[0].gradient.at(x, y), surface.place[1].gradient.at(x, y), nearness],
                has(Surface::FOGGED),
            );
        }
        let inverse = Reciprocal::of(nearness.max(self.least_nearness) as u32);
        let shift = i32::from(surface.shift) - inverse.zeros as i32;
        let value = |ramp: &Ramp| {
            let ratio = fixed::mul_q17(ramp.gradient.at(x, y), inverse.mantissa);
            if MODE >= mode::RICH { fixed::scale(ratio, -shift) } else { ratio.wrapping_shr(shift as u32) }
                .wrapping_add(ramp.base)
        };
        let mut place = [value(&surface.place[0]), value(&surface.place[1])];

        let mut light =
            [if has(Surface::MAPPED) { self.mapped_light(self.samples, place) } else { (surface.light as i32) << 4 };
                3];
        if MODE == mode::GENERAL && has(Surface::MAPPED) && has(Surface::TINTED) {
            let map = |channel: usize| {
                self.samples
                    .get(channel * usize::from(surface.light_size[0]) * usize::from(surface.light_size[1])..)
                    .unwrap_or_default()
            };
            light = [light[0], self.mapped_light(map(1), place), self.mapped_light(map(2), place)];
        }
        for (light, ramp) in light.iter_mut().zip(if MODE == mode::GENERAL { self.ramps } else { &[] }) {
            *light = (value(ramp) >> 6).clamp(0, i32::from(MAX_LIGHT) << 4);
        }
        if MODE >= mode::RICH && surface.lights != 0 {
            let added = self.moving_light(x, y, stage::distance(inverse, surface.exponent)) << 4;
            light = light.map(|light| (light + added).min(i32::from(MAX_LIGHT) << 4));
        }
        if has(Surface::RIPPLE) {
            place = [place[0].wrapping_add(self.wave(place[1], 1)), place[1].wrapping_add(self.wave(place[0], 0))];
        }
        if has(Surface::FOGGED) && !has(Surface::SKY) {
            fog = stage.fog.before(stage::distance(inverse, surface.exponent));
        }
        Exact { place, light, mip: inverse.zeros as i32 + i32::from(surface.mip_bias), fog, depth }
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
        let (phase, texture) = (self.surface.phase, self.texture);
        let (origin, bits) =
            if axis == 0 { (phase << texture.row_field(), texture.width_bits) } else { (phase, texture.height_bits) };
        let angle =
            (place << (22 - bits)).wrapping_add(origin as i32).wrapping_add((self.stage.ticks << 24) as i32) >> 16;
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
