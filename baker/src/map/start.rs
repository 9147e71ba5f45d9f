//! Where the player starts.

use glam::DVec3;

use super::geometry::{Brush, Brushes};
use super::placed::yaw;
use crate::polygon::{Aabb, Polygon};
use crate::scene::{Entity, LevelSource, Look, UNITS_PER_METRE};

/// How far a start's origin is above the feet, in map units.
const HIP: u32 = 24;
/// The clear height, in metres, that a floor needs above it for the player to start there.
const HEADROOM: u32 = 2;

/// The player's feet and heading: at a start entity, or else on the largest floor with room to stand.
pub fn find(level: &LevelSource, brushes: &[Brush]) -> (DVec3, f64) {
    let solid = Brushes::new(brushes.iter().filter(|brush| brush.hides()));
    let of_class = |prefix| level.entities.iter().find(|entity| entity.class().starts_with(prefix));
    let exact = level.entities.iter().find(|entity| entity.class() == "info_player_start");
    match exact.or_else(|| of_class("info_player")) {
        Some(entity) => (feet_of(entity, &solid), yaw(entity).to_radians()),
        None => (open_floor(level, &solid), 0.0),
    }
}

/// Other games put the origin at the feet, so the feet go no lower than the floor.
fn feet_of(start: &Entity, solid: &Brushes) -> DVec3 {
    let below = |units: f64| start.origin - DVec3::Z * units / UNITS_PER_METRE;
    below((0..HIP).find(|&units| solid.contain(below(f64::from(units) + 0.5))).unwrap_or(HIP).into())
}

fn open_floor(level: &LevelSource, solid: &Brushes) -> DVec3 {
    let ground = level.terrain.iter().flat_map(|(terrain, _)| terrain.triangles());
    let mut floors: Vec<_> = ground.map(|corners| Polygon(corners.to_vec())).collect();
    let middle = Aabb::around(floors.iter().map(Polygon::centre)).centre();
    floors.sort_by(|a, b| a.centre().distance(middle).total_cmp(&b.centre().distance(middle)));

    let mut faces: Vec<_> = level.faces.iter().filter(|face| face.plane.normal.z > 0.7).collect();
    faces.retain(|face| matches!(&face.look, Look::Textured(paint) if paint.lit));
    // Without entities the outside is kept too, but a floor with a ceiling is more likely meant than a roof.
    let is_roofed =
        |floor: &Polygon| !solid.near(&[floor.centre() + DVec3::Z, floor.centre() + DVec3::Z * 2048.0]).is_empty();
    faces.sort_by_cached_key(|face| std::cmp::Reverse((is_roofed(&face.polygon), face.polygon.area().to_bits())));

    let spots = floors.iter().chain(faces.iter().map(|face| &face.polygon)).map(Polygon::centre);
    let has_room =
        |spot: &DVec3| (1..=4 * HEADROOM).all(|step| !solid.contain(*spot + DVec3::Z * f64::from(step) / 4.0));
    let above_all = || solid.all.iter().map(|brush| brush.bounds.max).reduce(DVec3::max).unwrap_or_default();
    spots.clone().find(has_room).unwrap_or_else(above_all)
}
