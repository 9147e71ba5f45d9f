//! Seeded scenes all over the hamlet.

use std::f32::consts::TAU;

use fastrand::Rng;
use glam::{DVec3, Vec3};
use postern::format::{Face, Outline, Plane, Portal};
use postern::{Animation, Body, Instance, Level, Movers, Point, Subject, Viewpoint};

use super::polygon::metres;
use super::scene::Scene;

/// Every third seed puts the eye within 1 cm of a portal's plane.
pub fn random(level: Level<'static>, seed: u64) -> Scene<'static> {
    let (file, mut rng) = (level.file(), Rng::with_seed(seed));
    let mut movers = Movers::new(&level);
    if rng.bool() {
        movers.open(&level, 0);
        (0..rng.u32(..40)).for_each(|_| movers.tick(&level, &mut []));
    }
    let eye = loop {
        let eye = if seed.is_multiple_of(3) { near_a_portal(&level, &mut rng) } else { near_a_face(&level, &mut rng) };
        if level
            .cell_at(eye)
            .and_then(|cell| level.layer_of(cell))
            .is_some_and(|layer| !is_buried(level, &movers, eye, layer))
        {
            break eye;
        }
    };
    let portal = rng.choice(file.section::<Portal>()).unwrap();
    let forward = if rng.bool() {
        (inside(&level, &portal.outline, &mut rng) - eye.metres()).normalize() + direction(&mut rng) * 0.3
    } else {
        direction(&mut rng)
    };

    // The player stands near a portal or ahead of the eye, wherever there is room.
    let place = if rng.bool() { inside(&level, &portal.outline, &mut rng) } else { eye.metres() + forward * 3.0 };
    let mut body = Body::new(&level, level.info().start);
    body.put(&level, &movers, place - Vec3::Z);
    let villager = level.entities().find(|entity| entity.class() == "info_villager").unwrap();
    let characters =
        [("player", "walk", body.feet()), ("villager", "wave", villager.origin())].map(|(name, clip, feet)| {
            let model = file.model(name).unwrap();
            let mut animation = Animation::looped(model.clip(clip).unwrap());
            animation.advance(rng.f32());
            (model, Instance::at(feet).facing(rng.f32() * TAU).playing(animation))
        });
    Scene {
        level,
        movers,
        characters: characters.into(),
        view: Viewpoint { eye, forward, fov: Viewpoint::FOV, cell: None },
    }
}

/// Whether `eye` is on a face, or inside detail brushes or the ground, which cells know nothing of. From in there,
/// the first face overhead or to a side is seen from behind.
fn is_buried(level: Level<'static>, movers: &Movers, eye: Point, layer: u8) -> bool {
    let view = Viewpoint { eye, forward: Vec3::X, fov: Viewpoint::FOV, cell: None };
    let (mut faces, eye) =
        (Scene { level, movers: movers.clone(), characters: Vec::new(), view }.polygons(), metres(eye));
    faces.retain(|face| matches!(face.subject, Subject::Face(_)));
    let is_seen_from_behind = |way: DVec3| {
        let hits = faces.iter().filter(|face| face.layer.is_none_or(|own| own == layer)).filter_map(|face| {
            let (facing, reach) = (face.normal.dot(way), -face.distance(eye) / face.normal.dot(way));
            (reach > 0.0 && reach.is_finite() && face.spans(eye + way * reach)).then_some((reach, facing))
        });
        hits.min_by(|a, b| a.0.total_cmp(&b.0)).is_some_and(|(_, facing)| facing > 0.0)
    };
    let ways = [DVec3::Z, DVec3::X, DVec3::NEG_X, DVec3::Y, DVec3::NEG_Y];
    ways.into_iter().any(is_seen_from_behind) || faces.iter().any(|face| face.touches(eye))
}

fn direction(rng: &mut Rng) -> Vec3 {
    glam::Vec2::from_angle(rng.f32() * TAU).extend(rng.f32() * 1.6 - 0.9).normalize()
}

/// A point of a face or portal.
fn inside(level: &Level, outline: &Outline, rng: &mut Rng) -> Vec3 {
    let weighted =
        level.vertex_indices(outline).map(|at| level.vertex(at).metres().extend(1.0) * (rng.f32().powi(3) + 0.01));
    let sum: glam::Vec4 = weighted.sum();
    sum.truncate() / sum.w
}

fn normal(plane: &Plane) -> Vec3 {
    Vec3::from_array(plane.normal.map(f32::from)).normalize()
}

/// Exactly in the plane, in or just beside its dead zone, or up to 1 cm from it.
fn near_a_portal(level: &Level, rng: &mut Rng) -> Point {
    let portal = rng.choice(level.file().section::<Portal>()).unwrap();
    let plane = &level.file().section::<Plane>()[portal.plane as usize];
    let (point, reach) = (Point::from(inside(level, &portal.outline, rng)), rng.choice([0, 13, 40, 650]).unwrap());
    let shift = rng.i32(-reach..=reach) - plane.distance(point);
    point.plus((normal(plane) * shift as f32).round().as_ivec3().to_array())
}

/// Up to 3 m in front of a face, and outdoors half the time.
fn near_a_face(level: &Level, rng: &mut Rng) -> Point {
    let is_outdoors = rng.bool();
    let faces = level.file().section::<Face>().iter().filter(|face| (face.layer == 0) == is_outdoors);
    let face = rng.choice(faces.collect::<Vec<_>>()).unwrap();
    let side = if face.plane.is_multiple_of(2) { 1.0 } else { -1.0 };
    let outwards = normal(&level.file().section::<Plane>()[face.plane as usize / 2]) * side;
    (inside(level, &face.outline, rng) + outwards * (0.02 + rng.f32() * 3.0)).into()
}
