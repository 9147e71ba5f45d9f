//! Lamps, suns and the sky, and what each gives a surface.

use std::f64::consts::{PI, TAU};

use glam::DVec3;

use super::shadows::Shadows;
use crate::polygon::Aabb;

/// A lamp reaches as far as it gives this much light.
const FAINTEST: f64 = 1.0;
/// Farther than any two points of the world are apart, in metres.
pub const FAR: f64 = 4096.0;
/// Authors put lamps in the plane of a ceiling, or just inside it, so rays stop this many metres short of them.
const LAMP_RADIUS: f64 = 2.0 / 32.0;
/// The directions that stand for half of the sky in one tap.
const SKY_RAYS: usize = 12;

#[derive(Default)]
pub struct Sources {
    pub lamps: Vec<Lamp>,
    pub suns: Vec<Sun>,
    /// The light from the upper half of the sky, and from the lower.
    pub sky: [f64; 2],
    /// The least light anywhere.
    pub least: f64,
}

impl Sources {
    pub fn is_empty(&self) -> bool {
        self.lamps.is_empty() && self.suns.is_empty() && self.sky == [0.0; 2]
    }

    /// What one of several taps takes to be in the sky. Each sees other points of it, and of each sun's disc.
    pub fn suns_for(&self, tap: usize, taps: usize) -> Vec<Sun> {
        let on_disc = |sun: &Sun| {
            let (across, along) = sun.towards.any_orthonormal_pair();
            let (sin, cos) = libm::sincos(TAU * tap as f64 / taps as f64);
            let aside = if taps > 1 { (across * cos + along * sin) * sun.radius } else { DVec3::ZERO };
            Sun { towards: (sun.towards + aside).normalize(), ..*sun }
        };
        let mut suns: Vec<Sun> = self.suns.iter().map(on_disc).collect();
        for (light, up) in self.sky.into_iter().zip([1.0, -1.0]).filter(|&(light, _)| light > 0.0) {
            suns.extend((0..SKY_RAYS).map(|ray| {
                // Even steps in elevation, as in ericw-tools, and golden-angle steps around.
                let elevation = PI / 2.0 * (ray as f64 + (tap as f64 + 0.5) / taps as f64) / SKY_RAYS as f64;
                let heading = PI * (3.0 - 5f64.sqrt()) * ray as f64 + TAU * tap as f64 / taps as f64;
                let towards = direction(heading, up * elevation);
                Sun { towards, light: light / SKY_RAYS as f64, slant: 0.5, radius: 0.0 }
            }));
        }
        suns
    }
}

/// Half-way between a colour's mean and its strongest channel: the mean alone leaves a red room dark.
pub fn brightness_of(colour: DVec3) -> f64 {
    colour.max_element().midpoint(colour.element_sum() / 3.0)
}

/// The unit vector at these angles, in radians.
pub fn direction(heading: f64, elevation: f64) -> DVec3 {
    let ((north, east), (up, level)) = (libm::sincos(heading), libm::sincos(elevation));
    DVec3::new(east * level, north * level, up)
}

/// The share of light that a surface takes from the unit direction `towards`. `slant` is how much the angle matters.
fn share(normal: DVec3, towards: DVec3, slant: f64) -> Option<f64> {
    let cosine = normal.dot(towards);
    (cosine > 0.0).then_some(1.0 - slant + slant * cosine)
}

/// Light from infinitely far away.
#[derive(Clone, Copy)]
pub struct Sun {
    pub towards: DVec3,
    pub light: f64,
    pub slant: f64,
    /// Of its disc, in radians.
    pub radius: f64,
}

impl Sun {
    pub fn light_on(&self, point: DVec3, normal: DVec3, layer: u8, shadows: &Shadows) -> f64 {
        share(normal, self.towards, self.slant)
            .map_or(0.0, |share| self.light * share * shadows.sky(point, self.towards, layer))
    }
}

/// How a lamp's light falls with `d`, the distance in units of [`Lamp::unit`].
#[derive(Clone, Copy, PartialEq)]
pub enum Falloff {
    /// `light - d`
    Linear,
    /// `light / d`
    Inverse,
    /// `light / d²`
    InverseSquare,
    /// `light / (d + 1)²`
    SoftInverseSquare,
    None,
    /// It adds nothing, but what it sees has at least its light.
    Fill,
}

#[derive(Clone, Copy)]
pub struct Spot {
    pub direction: DVec3,
    /// The cosines of the half angles at which it starts to fade, and is gone.
    pub cone: [f64; 2],
}

#[derive(Clone, Copy)]
pub struct Lamp {
    pub position: DVec3,
    /// A negative light darkens.
    pub light: f64,
    pub falloff: Falloff,
    /// In metres.
    pub unit: f64,
    /// The distance in metres by which it has faded out, whatever its falloff.
    pub range: f64,
    pub slant: f64,
    pub spot: Option<Spot>,
}

impl Lamp {
    /// Holds all that it lights.
    pub fn bounds(&self) -> Aabb {
        let ratio = self.light.abs() / FAINTEST;
        let units = match self.falloff {
            Falloff::Linear => self.light.abs(),
            Falloff::Inverse => ratio,
            Falloff::InverseSquare | Falloff::SoftInverseSquare => ratio.sqrt(),
            Falloff::None | Falloff::Fill => f64::INFINITY,
        };
        Aabb::around([self.position]).grown((units * self.unit).min(self.range).min(FAR))
    }

    pub fn only_fills(&self) -> bool {
        self.falloff == Falloff::Fill
    }

    /// What it gives a surface if nothing is in the way.
    pub fn light_on(&self, point: DVec3, normal: DVec3) -> Option<f64> {
        let metres = self.position.distance(point).max(1e-3);
        let towards = (self.position - point) / metres;
        let share = share(normal, towards, self.slant)?;
        let (light, distance) = (self.light.abs(), metres / self.unit);
        let light = match self.falloff {
            Falloff::Linear => light - distance,
            Falloff::Inverse => light / distance - FAINTEST,
            Falloff::InverseSquare => light / (distance * distance) - FAINTEST,
            Falloff::SoftInverseSquare => light / ((distance + 1.0) * (distance + 1.0)) - FAINTEST,
            Falloff::None | Falloff::Fill => light,
        };
        let spread = self.spot.map_or(1.0, |Spot { direction, cone: [inner, outer] }| {
            ((-direction.dot(towards) - outer) / (inner - outer).max(1e-9)).clamp(0.0, 1.0)
        });
        let out = (metres / self.range) * (metres / self.range);
        let light = light.min(1e6) * share * spread * (1.0 - out * out).max(0.0);
        (light > 0.0).then_some(light.copysign(self.light))
    }

    pub fn shines_on(&self, point: DVec3, layer: u8, shadows: &Shadows) -> bool {
        shadows.is_clear(point, self.position.move_towards(point, LAMP_RADIUS), layer)
    }
}
