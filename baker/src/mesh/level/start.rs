//! Finds a place for the player in a level that names none.

use glam::DVec3;

use super::flat;
use crate::polygon::{Aabb, Plane, Polygon};
use crate::scene::{CellTree, LevelSource};

/// The box that must be free above the feet: a body's, with room to turn, less what it steps over.
const CLEARANCE: Aabb = Aabb { min: DVec3::new(-0.55, -0.55, 0.4), max: DVec3::new(0.55, 0.55, 1.8) };
/// A floor's normal has at least this much Z.
pub const LEAST_UPRIGHTNESS: f64 = 0.8;
/// How many floors are tried.
const FLOORS_TRIED: usize = 64;

/// The feet and heading: on a large floor with nothing in the way, indoors if there is an indoors.
pub fn find(level: &LevelSource) -> (DVec3, f64) {
    let obstacles: Vec<_> =
        level.solids.iter().flat_map(|it| &it.sides).map(|it| (flat::bounds(&it.1), &it.1)).collect();
    let whole = obstacles.iter().fold(Aabb::EMPTY, |whole, (bounds, _)| whole.union(bounds));
    // Only faces have the back of a two-sided floor, and only solids have a floor of props.
    let surfaces = level.faces.iter().map(|face| &face.polygon).chain(obstacles.iter().map(|it| it.1));
    let is_floor = |polygon: &&Polygon| {
        polygon.area_vector().normalize_or_zero().z > LEAST_UPRIGHTNESS
            && has_cell(&level.cell_tree, polygon.centre() + DVec3::Z / 2.0)
    };
    let mut floors: Vec<_> = surfaces.filter(is_floor).collect();
    floors.sort_by_cached_key(|floor| (-(floor.area() * 100.0) as i64, (floor.centre().z * 100.0) as i64));
    let spots = || floors.iter().take(FLOORS_TRIED).flat_map(|floor| spots_on(floor));

    let blocks = |feet: DVec3, space: Aabb| {
        let space = Aabb { min: feet + space.min, max: feet + space.max };
        obstacles.iter().any(|(bounds, polygon)| bounds.touches(&space) && enters(polygon, &space))
    };
    let is_free = |feet: &DVec3| !blocks(*feet, CLEARANCE);
    let is_roofed =
        |feet: &DVec3| blocks(*feet, Aabb { min: DVec3::Z, max: DVec3::new(0.01, 0.01, whole.size().z + 1.0) });
    let feet = spots().filter(is_free).find(is_roofed).or_else(|| spots().find(is_free)).or_else(|| spots().next());
    let feet = feet.unwrap_or(whole.centre().with_z(whole.max.z));
    let inward = whole.centre() - feet;
    (feet, libm::atan2(inward.y, inward.x))
}

/// The middle of a floor, and then points towards its corners and edges.
fn spots_on(floor: &Polygon) -> impl Iterator<Item = DVec3> {
    let centre = floor.centre();
    let around = floor.edges().flat_map(|(from, to)| [from, from.midpoint(to)]).map(move |rim| rim.midpoint(centre));
    std::iter::once(centre).chain(around)
}

fn enters(polygon: &Polygon, space: &Aabb) -> bool {
    let sides = DVec3::AXES.map(|axis| [Plane::through(axis, space.max), Plane::through(-axis, space.min)]);
    sides.as_flattened().iter().try_fold(polygon.clone(), Polygon::behind).is_some()
}

fn has_cell(tree: &CellTree, point: DVec3) -> bool {
    match tree {
        CellTree::Split(plane, sides) => has_cell(&sides[usize::from(plane.distance(point) < 0.0)], point),
        leaf => matches!(leaf, CellTree::Cell(_)),
    }
}
