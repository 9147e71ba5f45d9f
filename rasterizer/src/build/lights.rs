//! Moving lights, while a list is built.

use postern_core::Point;
use postern_core::fixed;
use postern_core::format::{Bounds, FULL_LIGHT};
use postern_core::frustum::{ALL_SIDES, Frustum, q15};

use crate::MovingLight;
use crate::stage::{Glow, MAX_LIGHTS, Stage};

/// Where the stage's lights are in the world, and their radii in Q16 metres.
#[derive(Default)]
pub struct Lamps(heapless::Vec<(Point, i32), MAX_LIGHTS>);

impl Lamps {
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Adds `light` here and to `stage` if it reaches into view. Fails if there are too many.
    pub fn add(&mut self, light: &MovingLight, frustum: &Frustum, stage: &mut Stage) -> Option<()> {
        let (position, radius) = (light.position.clamped(), ((light.radius * 256.0) as i32).min(30 << 8));
        let strength = ((light.brightness * f32::from(FULL_LIGHT)) as i32).min(1024);
        if radius < 2
            || strength < 1
            || frustum.sides_crossed(&Bounds::around(position, radius << 8), ALL_SIDES).is_none()
        {
            return Some(());
        }
        self.0.push((position, radius << 8)).ok()?;
        let place = frustum.axes.map(|axis| fixed::dot_shifted::<15>(q15(axis), position.minus(frustum.eye)) >> 8);
        stage.lights.push(Glow { place, radius, inverse_radius: (1 << 16) / radius, light: strength }).ok()
    }

    /// One bit for each light that `reaches`, given its position and radius.
    pub fn reaching(&self, reaches: impl Fn(Point, i32) -> bool) -> u8 {
        (0..).zip(&self.0).map(|(bit, &(position, radius))| u8::from(reaches(position, radius)) << bit).sum()
    }

    /// The light that they add at `point`.
    pub fn at(&self, point: Point, stage: &Stage) -> i32 {
        let added = |(&(position, _), glow): (&(Point, i32), &Glow)| {
            Glow { place: [0; 3], ..*glow }.at(point.minus(position).map(|part| part >> 8))
        };
        self.0.iter().zip(&stage.lights).map(added).sum()
    }
}
