//! Baked light: what falls on any point of a level, from lamps, suns and the sky, with shadows.
//!
//! Light adds up in the units of Quake's `light` key, and [`brightness`] maps the sum to what the panel shows.

mod entities;
mod exposure;
mod punctual;
mod shadows;
mod sources;
#[cfg(test)]
mod tests;
mod tracer;

use glam::DVec3;

use crate::mesh::ModelSource;
use crate::options::{Context, Lighting};
use crate::polygon::Aabb;
use crate::scene::{LevelSource, Material};
pub use exposure::expose;
use shadows::Shadows;
use sources::{Lamp, Sources, Sun};
use tracer::Boxes;

/// The light that shows a texture in its own colours.
const FULL: f64 = 200.0;
/// The brightness without any light. Black would hide the level on a small panel.
const DARKEST: f64 = 0.35;
/// How far rays start from their surface, in metres.
const LIFT: f64 = 1.0 / 32.0;
/// Where `Lighting::Full` looks around a sample, in metres along the surface: a rotated grid over half a metre.
const TAPS: [[f64; 2]; 4] = [[0.0625, 0.1875], [0.1875, -0.0625], [-0.0625, -0.1875], [-0.1875, 0.0625]];
/// The faintest lamps get no rays, once together they could add no more than this share of `FULL` and the rest.
const NEGLIGIBLE: f64 = 0.01;

/// Says how much light falls on any point of a level.
pub struct Lighter {
    lamps: Boxes<Lamp>,
    /// For each tap, the suns and its share of the sky.
    suns: Vec<Vec<Sun>>,
    least: f64,
    /// `None` if the level is not lit.
    shadows: Option<Shadows>,
}

impl Lighter {
    pub fn new(materials: &[Material], level: &LevelSource, models: &[ModelSource], context: &Context) -> Self {
        let mut sources = Sources::default();
        if context.options.lighting != Lighting::None {
            entities::add(&mut sources, level, materials, context);
        }
        let has_lamps = !level.lamps.is_empty() && context.options.lighting != Lighting::None;
        let shadows = (has_lamps || !sources.is_empty()).then(|| Shadows::new(level, models));
        if let Some(shadows) = &shadows {
            punctual::add(&mut sources, level, shadows);
        }
        let taps = if context.options.lighting == Lighting::Full { TAPS.len() } else { 1 };
        Self {
            suns: (0..taps).map(|tap| sources.suns_for(tap, taps)).collect(),
            least: sources.least,
            lamps: Boxes::new(sources.lamps, Lamp::bounds),
            shadows,
        }
    }

    /// False if the level has no lights, or none were asked for.
    pub fn is_lit(&self) -> bool {
        self.shadows.is_some()
    }

    /// The light at a point on a surface that is seen from `layer`. 1.0 is `FULL_LIGHT`.
    pub fn sample(&self, point: DVec3, normal: DVec3, layer: u8) -> f64 {
        let Some(shadows) = &self.shadows else { return 1.0 };
        let point = point + normal * LIFT;
        let around = |point| self.around(shadows, point, normal, layer);
        let mut light = around(point);
        // A sample under a pillar would spread its black to the floor around, so it takes the light from there.
        if light == 0.0 {
            light = mean(shadows.ways_out(point, normal).into_iter().map(around));
        }
        brightness(light.max(self.least), normal)
    }

    /// The light for a prop: that on its two brightest sides, since the others are in its own shadow.
    pub fn sample_prop(&self, bounds: Aabb, layer: u8) -> f64 {
        let sides = [DVec3::Z, DVec3::X, DVec3::Y, DVec3::NEG_X, DVec3::NEG_Y];
        let mut lights = sides.map(|side| self.sample(bounds.centre() + side * bounds.size() / 2.0, side, layer));
        lights.sort_by(|a, b| b.total_cmp(a));
        lights[0].midpoint(lights[1])
    }

    /// The mean of the taps around `centre`.
    fn around(&self, shadows: &Shadows, centre: DVec3, normal: DVec3, layer: u8) -> f64 {
        let (across, along) = normal.any_orthonormal_pair();
        mean(self.suns.iter().zip(TAPS).map(|(suns, [x, y])| {
            let moved = centre + across * x + along * y;
            let point = if self.suns.len() > 1 && shadows.is_clear(centre, moved, layer) { moved } else { centre };
            let sunlight = suns.iter().map(|sun| sun.light_on(point, normal, layer, shadows)).sum();
            self.add_lamps(sunlight, shadows, point, normal, layer)
        }))
    }

    fn add_lamps(&self, mut light: f64, shadows: &Shadows, point: DVec3, normal: DVec3, layer: u8) -> f64 {
        let mut near = Vec::new();
        self.lamps.each_at(point, |lamp| near.extend(lamp.light_on(point, normal).map(|light| (light, lamp))));
        near.sort_by(|a, b| b.0.abs().total_cmp(&a.0.abs()));
        let mut untraced: f64 = near.iter().map(|(light, _)| light.abs()).sum();
        let mut least: f64 = 0.0;
        for (added, lamp) in near {
            if untraced < NEGLIGIBLE * (FULL + light) {
                break;
            }
            untraced -= added.abs();
            if lamp.shines_on(point, layer, shadows) {
                if lamp.only_fills() { least = least.max(added) } else { light += added }
            }
        }
        light.max(least)
    }
}

/// Maps light to a share of the texture's colour. The curve is steep in the dark, so that dim rooms can be read, and
/// flattens towards the table's brightest row, so that lamps do not burn out. Where no light falls, the direction of
/// a surface still shows.
fn brightness(light: f64, normal: DVec3) -> f64 {
    const BRIGHTEST: f64 = 1.85;
    const HALF_WAY: f64 = FULL * (BRIGHTEST - 1.0) / (1.0 - DARKEST);
    let darkest = DARKEST + 0.05 * (normal.dot(DVec3::new(0.5, 0.2, 0.6)) - 0.6);
    (darkest + (BRIGHTEST - darkest) * light / (light + HALF_WAY)).min(1.54)
}

/// 0 if there are no values.
fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len().max(1);
    values.sum::<f64>() / count as f64
}
