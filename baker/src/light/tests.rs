use std::path::Path;

use glam::{DVec3, DVec4};

use super::*;
use crate::Options;
use crate::polygon::{Plane, Polygon};
use crate::scene::{self, Cell, Entity, Face, Look, Paint};

const UP: DVec3 = DVec3::Z;

fn stone() -> Look {
    Look::Textured(Paint { material: 0, uv: [DVec4::ZERO; 2], colour: None, lit: true, casts_shadow: true })
}

/// The outward faces of a box, in the order -X, +X, -Y, +Y, -Z, +Z.
fn block(min: [f64; 3], max: [f64; 3]) -> Vec<Face> {
    let sides = |axis: DVec3| [Plane::through(-axis, min.into()), Plane::through(axis, max.into())];
    let planes = DVec3::AXES.map(sides).concat();
    let face = |&plane: &Plane| {
        let mut others = planes.iter().filter(|other| **other != plane);
        let polygon = others.try_fold(Polygon::covering(&plane), Polygon::behind).unwrap();
        Face { polygon, plane, cell: 0, look: stone() }
    };
    planes.iter().map(face).collect()
}

/// A room 32 m square and 8 m high, whose floor has the origin in its middle.
fn room() -> Vec<Face> {
    let inward = |face: Face| Face { polygon: face.polygon.reversed(), plane: face.plane.flipped(), ..face };
    block([-16.0, -16.0, 0.0], [16.0, 16.0, 8.0]).into_iter().map(inward).collect()
}

fn entity(origin: [f64; 3], keys: &[(&str, &str)]) -> Entity {
    let keys = keys.iter().map(|&(key, value)| (key.to_owned(), value.to_owned())).collect();
    Entity { keys, origin: origin.into(), ..Entity::default() }
}

/// A lamp 128 map units above the origin.
fn lamp(keys: &[(&str, &str)]) -> Entity {
    entity([0.0, 0.0, 4.0 + LIFT], &[&[("classname", "light")], keys].concat())
}

fn level(faces: Vec<Face>, world: &[(&str, &str)], others: Vec<Entity>) -> LevelSource {
    let entities = [vec![entity([0.0; 3], world)], others].concat();
    LevelSource { faces, entities, cells: vec![Cell::default()], ..LevelSource::default() }
}

fn lighter(level: &LevelSource, lighting: Lighting) -> Lighter {
    let materials = ["stone", "*lava"].map(|name| Material { name: name.into(), ..Material::default() });
    let options = Options { lighting, ..Options::default() };
    Lighter::new(&materials, level, &[], &Context::new(Path::new("test.map"), &options, &|_, _| {}))
}

fn on_floor(level: &LevelSource, x: f64, y: f64) -> f64 {
    lighter(level, Lighting::Fast).sample(DVec3::new(x, y, 0.0), UP, 0)
}

#[track_caller]
fn assert_light(found: f64, light: f64) {
    assert!((found - brightness(light, UP)).abs() < 0.006, "{found} is not {}", brightness(light, UP));
}

#[test]
fn a_level_without_lights_is_fully_bright() {
    let off = lamp(&[("spawnflags", "1"), ("targetname", "switch")]);
    for (lamps, lighting) in [(vec![], Lighting::Full), (vec![off], Lighting::Full), (vec![lamp(&[])], Lighting::None)]
    {
        let lighter = lighter(&level(room(), &[], lamps), lighting);
        assert!(!lighter.is_lit());
        assert_eq!(lighter.sample(DVec3::ZERO, UP, 0), 1.0);
    }
}

#[test]
fn keys_mean_what_they_do_in_quake() {
    let cases: &[(&[(&str, &str)], f64)] = &[
        (&[], 172.0),
        (&[("light", "200")], 72.0),
        (&[("wait", "2")], 44.0),
        (&[("wait", "0")], 172.0),
        (&[("_falloff", "256")], 150.0),
        (&[("delay", "1"), ("wait", "2")], 150.0),
        (&[("delay", "2"), ("wait", "2")], 75.0),
        (&[("delay", "3")], 300.0),
        (&[("delay", "4"), ("light", "90")], 90.0),
        (&[("delay", "5")], 75.0),
        (&[("_color", "0.5 0.5 0.5")], 86.0),
        (&[("color", "255 0 0")], 172.0 * 2.0 / 3.0),
        (&[("spawnflags", "1")], 172.0),
        (&[("mangle", "0 -90 0")], 172.0),
        (&[("mangle", "0 90 0")], 0.0),
    ];
    for (keys, light) in cases {
        assert_light(on_floor(&level(room(), &[], vec![lamp(keys)]), 0.0, 0.0), *light);
    }
    assert_light(on_floor(&level(room(), &[], vec![lamp(&[]), lamp(&[("light", "-200")])]), 0.0, 0.0), 100.0);
    assert_light(on_floor(&level(room(), &[("_minlight", "50")], vec![lamp(&[])]), 15.0, 0.0), 50.0);
    assert_light(1.0, FULL);
}

#[test]
fn a_spot_lights_its_target_only() {
    let target = entity([3.0, 0.0, 0.0], &[("targetname", "here")]);
    let level = level(room(), &[], vec![lamp(&[("target", "here")]), target]);
    assert_light(on_floor(&level, 3.0, 0.0), 140.0 * 0.9);
    assert_light(on_floor(&level, -3.0, 0.0), 0.0);
}

#[test]
fn a_surface_light_shines_from_its_faces() {
    let mut lava = block([10.0, 0.0, 1.0], [11.0, 1.0, 2.0]);
    if let Look::Textured(paint) = &mut lava[4].look {
        paint.material = 1;
    }
    let level = level([room(), lava].concat(), &[], vec![lamp(&[("_surface", "*LAVA")])]);
    assert_light(on_floor(&level, 10.5, 0.5), 271.0);
    assert_light(on_floor(&level, 0.0, 0.0), 0.0);
}

#[test]
fn the_sun_comes_through_sky_faces_and_no_crack() {
    let world = [("_sunlight", "200"), ("_sun_mangle", "0 -45 0")];
    let mut faces = room();
    faces[5].look = Look::Sky;
    let open = level(faces, &world, vec![]);
    assert_light(on_floor(&open, 0.0, 0.0), 200.0 * (0.5 + 0.5 * 0.5f64.sqrt()));
    assert_light(on_floor(&open, -12.0, 0.0), 0.0);
    let shut = lighter(&level(room(), &[("_sunlight", "200"), ("_sunlight2", "200")], vec![]), Lighting::Fast);
    for step in -15..=15 {
        for y in [step, -step] {
            assert_light(shut.sample(DVec3::new(step.into(), y.into(), 0.0), UP, 0), 0.0);
        }
    }
}

#[test]
fn full_light_softens_the_edge_of_a_shadow() {
    let level = level([room(), block([0.0, -4.0, 2.0], [4.0, 4.0, 2.5])].concat(), &[], vec![lamp(&[])]);
    let lighter = lighter(&level, Lighting::Full);
    let [lit, edge, shaded] = [-0.5, 0.0, 0.5].map(|x| lighter.sample(DVec3::X * x, UP, 0));
    assert!(lit > edge + 0.1 && edge > shaded + 0.1, "{lit} {edge} {shaded}");
    assert_light(shaded, 0.0);
}

#[test]
fn a_pillar_leaves_no_black_patch_around_its_foot() {
    for foot in [-1.0, 0.0, 1.0 / 64.0, 1.0 / 32.0, 1.0 / 16.0] {
        let level = level([room(), block([3.0, -1.0, foot], [5.0, 1.0, 3.0])].concat(), &[], vec![lamp(&[])]);
        let (under, beside) = (on_floor(&level, 3.25, 0.0), on_floor(&level, 2.9, 0.0));
        assert!(beside > 0.75 && (under - beside).abs() < 0.03, "{foot}: {under} under, {beside} beside");
        assert_light(on_floor(&level, 5.2, 0.0), 0.0);
    }
}

#[test]
fn gltf_lights_are_exposed_alike_at_any_scale() {
    let lit = |intensity| {
        let lamp = scene::Lamp { position: Some(UP * 4.0), direction: -UP, intensity, range: None, cone: None };
        let level = LevelSource { lamps: vec![lamp], ..level(room(), &[], vec![]) };
        [0.0, 8.0, 15.0].map(|x| on_floor(&level, x, 0.0))
    };
    let [near, middle, far] = lit(54_000.0);
    assert!(near > middle && middle > far && (0.7..1.4).contains(&middle), "{near} {middle} {far}");
    assert!(lit(1.0).iter().zip([near, middle, far]).all(|(a, b)| (a - b).abs() < 1e-6));
}
