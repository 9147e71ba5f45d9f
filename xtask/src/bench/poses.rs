//! Where the camera stands.

use std::f32::consts::TAU;
use std::path::Path;

use anyhow::{Context, Result};
use postern::{Baked, Level, Model, Movers, Point, Vec3};
use postern_bench::Pose;

const LEVEL_POSES: usize = 48;
const MODEL_POSES: usize = 16;

/// Reads a workload's cameras.
pub fn read(path: &Path) -> Result<Vec<Pose>> {
    let pose = |row: &str| {
        let numbers: Vec<f32> = row.split(',').map(str::parse).collect::<Result<_, _>>().ok()?;
        bytemuck::try_from_bytes(bytemuck::cast_slice(&numbers)).ok().copied()
    };
    let rows = std::fs::read_to_string(path)?;
    rows.lines().skip(1).map(pose).collect::<Option<_>>().with_context(|| format!("{}: a bad row", path.display()))
}

/// Seeded poses in the file's level, or else an orbit of its model.
pub fn choose(file: Baked) -> Vec<Pose> {
    match file.level() {
        Some(level) => in_level(&level),
        None => file.model_at(0).map(|model| around(&model)).unwrap_or_default(),
    }
}

fn in_level(level: &Level) -> Vec<Pose> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut eyes = eyes(level);
    random.shuffle(&mut eyes);
    let pose = |&eye: &Vec3| Pose { eye: eye.into(), at: (eye + level_direction(random.f32())).into() };
    eyes.iter().cycle().take(LEVEL_POSES).map(pose).collect()
}

/// The places at eye height above the floor under each player start and item.
fn eyes(level: &Level) -> Vec<Vec3> {
    let (movers, up) = (Movers::new(level), Vec3::Z * Pose::EYE_HEIGHT);
    let is_place = |class: &str| ["info_player_", "item_", "weapon_"].iter().any(|start| class.starts_with(start));
    let eye_above = |origin: Vec3| {
        let from = Point::from(origin + Vec3::Z * 0.25);
        let eye = level.cast_ray(&movers, from, (origin - Vec3::Z * 8.0).into())?.point.metres() + up;
        level.cell_at(eye.into()).filter(|_| level.cast_ray(&movers, from, eye.into()).is_none()).map(|_| eye)
    };
    let places = level.entities().filter(|entity| is_place(entity.class()));
    let eyes: Vec<_> = places.filter_map(|entity| eye_above(entity.origin().metres())).collect();
    if eyes.is_empty() { vec![level.info().start.metres() + up] } else { eyes }
}

/// The model's sphere just fills the picture's height.
fn around(model: &Model) -> Vec<Pose> {
    let (at, radius) = (model.info().centre, model.info().radius);
    let pose = |index: usize| {
        let away = (level_direction(index as f32 / MODEL_POSES as f32) + 0.3 * Vec3::Z).normalize();
        Pose { eye: (Vec3::from(at) + 2.0 * radius * away).into(), at }
    };
    (0..MODEL_POSES).map(pose).collect()
}

fn level_direction(turns: f32) -> Vec3 {
    postern::glam::Vec2::from_angle(turns * TAU).extend(0.0)
}
