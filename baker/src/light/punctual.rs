//! glTF's lights. They come in candela and lux, at whatever scale the exporter chose, so the level is exposed as a
//! camera would expose it: only their ratios matter.

use glam::DVec3;
use rayon::prelude::*;

use super::FULL;
use super::shadows::Shadows;
use super::sources::{Falloff, Lamp, Sources, Spot, Sun};
use crate::scene::{self, Face, LevelSource};

/// The points at which the light is metered.
const READINGS: usize = 2048;
/// This share of the area that any light reaches comes out darker than `FULL`.
const BELOW_FULL: f64 = 0.6;

pub fn add(sources: &mut Sources, level: &LevelSource, shadows: &Shadows) {
    let Some(strongest) = level.lamps.iter().map(|lamp| lamp.intensity).max_by(f64::total_cmp) else { return };
    // Bright enough that no lamp is cut off for faintness while it is metered.
    let trial_scale = 1e5 / strongest.max(f64::MIN_POSITIVE);
    let mut trial = Sources::default();
    add_scaled(&mut trial, &level.lamps, trial_scale);
    let reading = |(point, face): &(DVec3, &Face)| {
        let (normal, layer) = (face.plane.normal, level.cells.get(face.cell).map_or(0, |cell| cell.layer));
        let point = *point + normal * super::LIFT;
        let lamps = trial
            .lamps
            .iter()
            .filter_map(|lamp| lamp.light_on(point, normal).filter(|_| lamp.shines_on(point, layer, shadows)));
        lamps.chain(trial.suns.iter().map(|sun| sun.light_on(point, normal, layer, shadows))).sum::<f64>()
    };
    let mut readings: Vec<f64> =
        spread_over(&level.faces).par_iter().map(reading).filter(|&light| light > 0.0).collect();
    readings.sort_by(f64::total_cmp);
    let typical = readings.get((readings.len() as f64 * BELOW_FULL) as usize).copied().unwrap_or(FULL);
    add_scaled(sources, &level.lamps, trial_scale * FULL / typical);
}

fn add_scaled(sources: &mut Sources, lamps: &[scene::Lamp], scale: f64) {
    for lamp in lamps {
        let (light, direction) = (lamp.intensity * scale, lamp.direction.normalize_or(DVec3::NEG_Z));
        match lamp.position {
            None => sources.suns.push(Sun { towards: -direction, light, slant: 1.0, radius: 1f64.to_radians() }),
            Some(position) => sources.lamps.push(Lamp {
                position,
                light,
                falloff: Falloff::InverseSquare,
                unit: 1.0,
                range: lamp.range.unwrap_or(f64::INFINITY),
                slant: 1.0,
                spot: lamp.cone.map(|cone| Spot { direction, cone: cone.map(libm::cos) }),
            }),
        }
    }
}

/// About `READINGS` points, with as many on each face as its area earns.
fn spread_over(faces: &[Face]) -> Vec<(DVec3, &Face)> {
    let per_area = READINGS as f64 / faces.iter().map(|face| face.polygon.area()).sum::<f64>();
    let (mut points, mut earned) = (Vec::new(), 0.0);
    for face in faces {
        earned += face.polygon.area() * per_area;
        let (centre, corners) = (face.polygon.centre(), &face.polygon.0);
        while (points.len() as f64) < earned.min(READINGS as f64) {
            // An additive low-discrepancy sequence, folded onto the fan around the centre.
            let [around, out] = [0.754_877_666, 0.569_840_291].map(|step| (step * points.len() as f64).fract());
            let around = around * corners.len() as f64;
            let edge = corners[around as usize].lerp(corners[(around as usize + 1) % corners.len()], around.fract());
            points.push((centre.lerp(edge, 0.95 * out.sqrt()), face));
        }
    }
    points
}
