//! A surface's texture place, light and fog at the corners of patches, with true perspective.
//!
//! Effects that need only this, such as light maps, moving lights, water and the sky, cost nothing for each pixel. Each
//! is a pass of its own over the corners, so a surface pays only for those that it has.

use postern_core::fixed::{self, Reciprocal};
use postern_core::format::{self, LightSample, MAX_LIGHT, Texture};

use crate::hint::{keep_rolled, opaque};
use crate::record::{Ramp, Surface, SurfaceParts};
use crate::screen::Gradient;
use crate::stage::{self, FULL_FOG, Stage};

const MOST_LIGHT: i32 = (MAX_LIGHT as i32) << 4;

/// The exact values at a corner of a patch.
#[derive(Clone, Copy, Default)]
pub struct Corner {
    /// The texture's column and row, in Q10 texels from the light map's origin.
    pub place: [i32; 2],
    /// At least 1.
    pub nearness: i32,
    /// In sixteenths.
    pub light: i16,
    pub fog: i16,
}

impl Corner {
    #[inline(always)]
    fn inverse(&self) -> Reciprocal {
        Reciprocal::of(self.nearness as u32)
    }
}

/// Where some corners are: in rows `height` apart from `top` on, each with `count` corners that are `width` apart from
/// `left` on, but no farther than `right`.
#[derive(Clone, Copy)]
pub struct Lattice {
    pub left: i32,
    pub right: i32,
    pub width: i32,
    pub count: usize,
    pub top: i32,
    pub height: i32,
}

impl Lattice {
    /// Calls `visit` with each of `corners`, its column, and what `on_row` has made of its row.
    #[inline(always)]
    fn each<T>(&self, mut corners: &mut [Corner], on_row: impl Fn(i32) -> T, visit: impl Fn(&mut Corner, i32, &T)) {
        let mut y = self.top;
        while let Some(row) = corners.split_off_mut(..self.count).filter(|row| !row.is_empty()) {
            let (mut x, shared) = (self.left, on_row(y));
            for corner in row {
                keep_rolled();
                visit(corner, x, &shared);
                x = opaque((x + self.width).min(self.right) as u32) as i32;
            }
            y += self.height;
        }
    }
}

/// A surface's nearness, column and row along one row of the picture.
struct Line {
    nearness: Gradient,
    place: [Ramp; 2],
    shift: i8,
    least_nearness: i32,
}

impl Line {
    #[inline(always)]
    fn set<const UNBOUNDED: bool>(&self, corner: &mut Corner, x: i32, nearness: i32) {
        corner.nearness = nearness.max(self.least_nearness);
        let inverse = corner.inverse();
        let along = |axis: usize| value::<UNBOUNDED>(&self.place[axis], self.shift, x, 0, inverse);
        corner.place = [along(0), along(1)];
    }
}

#[inline(always)]
fn on_row(gradient: &Gradient, y: i32) -> Gradient {
    Gradient { origin: gradient.at(0, y), across: gradient.across, down: 0 }
}

/// What `ramp` comes to at a pixel whose nearness has this reciprocal.
#[inline(always)]
fn value<const UNBOUNDED: bool>(ramp: &Ramp, shift: i8, x: i32, y: i32, inverse: Reciprocal) -> i32 {
    let (ratio, shift) =
        (fixed::mul_q17(ramp.gradient.at(x, y), inverse.mantissa), i32::from(shift) - inverse.zeros as i32);
    if UNBOUNDED { fixed::scale(ratio, -shift) } else { ratio.wrapping_shr(shift as u32) }.wrapping_add(ramp.base)
}

pub struct Sampler<'p> {
    surface: &'p Surface,
    ramps: &'p [Ramp],
    stage: &'p Stage<'p>,
    texture: &'p Texture,
    /// The file's light maps.
    samples: &'p [LightSample],
    /// The least nearness at which a ramp's result still fits.
    least_nearness: i32,
}

/// One channel of a light map.
struct Map<'m> {
    /// From its first row on, and as many from its second.
    rows: [&'m [LightSample]; 2],
    columns: usize,
    /// The greatest place in it, and what brings a place to Q24 samples.
    limit: [i32; 2],
    shift: [u32; 2],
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
        let is_bounded = surface.flags & Surface::UNBOUNDED == 0;
        let least_nearness = if is_bounded { 1 << (31 - i32::from(surface.shift)).clamp(0, 30) } else { 1 };
        Self { surface, ramps: parts.ramps, stage, texture, samples, least_nearness }
    }

    /// Whether corners have light of their own. If not, it is [`Self::even_light`] all over.
    #[inline(always)]
    pub fn has_varying_light(&self) -> bool {
        self.surface.flags & Surface::MAPPED != 0 || self.surface.lights != 0 || !self.ramps.is_empty()
    }

    /// In sixteenths.
    #[inline(always)]
    pub fn even_light(&self) -> i32 {
        (self.surface.light as i32) << 4
    }

    #[inline(always)]
    pub fn find(&self, lattice: &Lattice, corners: &mut [Corner]) {
        let (flags, lights) = (self.surface.flags, self.surface.lights);
        match flags & (Surface::UNBOUNDED | Surface::SKY) {
            0 => self.find_places::<false>(lattice, corners),
            Surface::UNBOUNDED => self.find_places::<true>(lattice, corners),
            _ => return self.find_sky(lattice, corners),
        }
        if flags & Surface::MAPPED != 0 {
            self.light_from_map(0, corners);
        }
        if flags & Surface::RIPPLE != 0 || lights != 0 || !self.ramps.is_empty() {
            self.add_effects(0, lattice, corners);
        }
        if flags & Surface::FOGGED != 0 {
            self.find_fog(corners);
        }
    }

    /// Sets the light of the tinted surface's `corners` to that of one channel: red, green or blue.
    #[inline(never)]
    pub fn find_tint(&self, channel: usize, lattice: &Lattice, corners: &mut [Corner]) {
        self.find_places::<true>(lattice, corners);
        if self.surface.flags & Surface::MAPPED != 0 {
            self.light_from_map(channel, corners);
        }
        self.add_effects(channel, lattice, corners);
    }

    #[inline(always)]
    fn line(&self, y: i32) -> Line {
        let surface = self.surface;
        let ramp = |axis: usize| Ramp { gradient: on_row(&surface.place[axis].gradient, y), ..surface.place[axis] };
        let least_nearness = self.least_nearness;
        Line { nearness: on_row(&surface.nearness, y), place: [ramp(0), ramp(1)], shift: surface.shift, least_nearness }
    }

    #[inline(never)]
    fn find_places<const UNBOUNDED: bool>(&self, lattice: &Lattice, corners: &mut [Corner]) {
        lattice.each(
            corners,
            |y| self.line(y),
            |corner, x, line| line.set::<UNBOUNDED>(corner, x, line.nearness.at(x, 0)),
        );
    }

    #[inline(never)]
    fn find_sky(&self, lattice: &Lattice, corners: &mut [Corner]) {
        let is_hazy = self.surface.flags & Surface::FOGGED != 0;
        let line = |y: i32| (self.line(y), on_row(&self.stage.climb, y));
        lattice.each(corners, line, |corner, x, (line, climb)| {
            let ray = [line.place[0].gradient.at(x, 0), line.place[1].gradient.at(x, 0), climb.at(x, 0)];
            let (nearness, haze) = dome(ray, is_hazy);
            line.set::<true>(corner, x, nearness);
            corner.fog = haze as i16;
        });
    }

    #[inline(never)]
    fn light_from_map(&self, channel: usize, corners: &mut [Corner]) {
        let map = Map::of(self.surface, self.samples, channel as u32);
        for corner in corners {
            corner.light = map.at(corner.place) as i16;
            keep_rolled();
        }
    }

    #[inline(never)]
    fn find_fog(&self, corners: &mut [Corner]) {
        let (fog, exponent) = (self.stage.fog, self.surface.exponent);
        for corner in corners {
            corner.fog = fog.before(stage::distance(corner.inverse(), exponent)) as i16;
            keep_rolled();
        }
    }

    /// Adds one channel of the light that is not in a map, and the ripples of water.
    #[inline(never)]
    fn add_effects(&self, channel: usize, lattice: &Lattice, corners: &mut [Corner]) {
        let surface = self.surface;
        lattice.each(
            corners,
            |y| y,
            |corner, x, &y| {
                if surface.flags & Surface::MAPPED == 0 {
                    corner.light = match self.ramps.get(channel) {
                        Some(ramp) => {
                            (value::<true>(ramp, surface.shift, x, y, corner.inverse()) >> 6).clamp(0, MOST_LIGHT)
                        }
                        None => self.even_light(),
                    } as i16;
                }
                if surface.lights != 0 {
                    let added = self.moving_light(x, y, stage::distance(corner.inverse(), surface.exponent));
                    corner.light = (i32::from(corner.light) + (added << 4)).min(MOST_LIGHT) as i16;
                }
                if surface.flags & Surface::RIPPLE != 0 {
                    let [column, row] = corner.place;
                    corner.place = [column.wrapping_add(self.wave(row, 1)), row.wrapping_add(self.wave(column, 0))];
                }
            },
        );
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
        let turns = (place << (22 - bits)).wrapping_add(i32::from(self.surface.phase[axis]) << 16);
        let angle = turns.wrapping_add((self.stage.ticks << 24) as i32) >> 16;
        // Two arcs of a parabola.
        (angle * (32768 - angle.abs())) >> (23 - bits.min(6))
    }
}

impl<'m> Map<'m> {
    #[inline(always)]
    fn of(surface: &Surface, samples: &'m [LightSample], channel: u32) -> Self {
        let [columns, rows] = [u32::from(surface.light_size[0]), u32::from(surface.light_size[1])];
        let all = format::run(samples, surface.light.wrapping_add(channel * columns * rows), columns * rows);
        let lower = all.get(columns as usize..).unwrap_or_default();
        let shift = |axis: usize| u32::from(surface.light_shift[axis]);
        let limit = |size: u32, axis: usize| (size.wrapping_sub(1).wrapping_shl(shift(axis)) as i32).wrapping_sub(1);
        Self {
            rows: [&all[..lower.len()], lower],
            columns: columns as usize,
            limit: [limit(columns, 0), limit(rows, 1)],
            shift: [24u32.wrapping_sub(shift(0)), 24u32.wrapping_sub(shift(1))],
        }
    }

    /// The light at `place`, in sixteenths, mixed from the four samples around it.
    #[inline(always)]
    fn at(&self, place: [i32; 2]) -> i32 {
        let along = |axis: usize| (place[axis].max(0).min(self.limit[axis]) as u32).wrapping_shl(self.shift[axis]);
        let (across, down) = (along(0), along(1));
        let first = (down >> 24) as usize * self.columns + (across >> 24) as usize;
        if first + 1 >= self.rows[1].len() {
            return 0;
        }
        let between = |from: i32, to: i32, share: u32| (from << 8) + (to - from) * (share >> 16 & 255) as i32;
        let row = |row: &[LightSample]| between(row[first].0.into(), row[first + 1].0.into(), across);
        between(row(self.rows[0]), row(self.rows[1]), down) >> 12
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
    let (height, unit) = (ray[2].max(0) >> 4, (level >> 10) as i32 | 1);
    let is_low = is_hazy && height < unit * FULL_FOG as i32;
    (divisor as i32, if is_low { FULL_FOG - fixed::divide(height, unit) as u32 } else { 0 })
}
