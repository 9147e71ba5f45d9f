//! The terrain is solid outdoors, and only there.

use postern::walk::Walk;
use postern::{Controls, Movers, Point, Vec3};
use postern_tests::maps::{Map, metres};
use postern_tests::roam::{self, AHEAD, BACK, IDLE, hold, watch};
use postern_tests::walls::Walls;

use crate::levels::{add_terrain, assert_near, cottage, feet};

/// Heights here are multiples of 4 units, too coarse for the baker to smooth away.
fn hills(x: i32, y: i32) -> u8 {
    (128.0 + 24.0 * (x as f32 / 90.0).sin() * (y as f32 / 130.0).cos() + 30.0 * ((x + y) as f32 / 300.0).sin()) as u8
        & !3
}

/// The height in metres of terrain made from `samples`, whose squares are cut along alternate diagonals.
fn height(samples: impl Fn(i32, i32) -> u8, place: Vec3) -> f32 {
    let grid = (place.truncate() + 32.0) / 2.0;
    let (square, [mut east, north]) = (grid.floor().as_ivec2(), grid.fract_gl().to_array());
    let mirror = (square.x + square.y) % 2;
    east = (east - mirror as f32).abs();
    let corner = |x: i32, y: i32| f32::from(samples((square.x + (x ^ mirror)) * 64 - 1024, (square.y + y) * 64 - 1024));
    let side = if east > north { corner(1, 0) } else { corner(0, 1) };
    let units = corner(0, 0) * (1.0 - east.max(north)) + side * (east - north).abs() + corner(1, 1) * east.min(north);
    (units - 64.0) / 32.0
}

#[test]
fn feet_keep_to_the_hills_at_full_speed_and_the_eye_above_them() {
    let mut walk = Walk::new(add_terrain(&mut Map::new(), hills).start([0, 0, 0], 0).level());
    hold(&mut walk, AHEAD, 30);
    let mut last = walk.feet().metres();
    watch(&mut walk, Controls { turn: 0.16, pitch: 0.02, ..AHEAD }, 1500, |walk| {
        let (feet, eye) = (walk.feet().metres(), walk.eye().metres());
        assert_near(feet.z, height(hills, feet), 0.005);
        assert!(eye.z - height(hills, eye) > 0.299 && walk.body.is_on_ground());
        assert!((feet - std::mem::replace(&mut last, feet)).truncate().length() > 0.07, "slowed at {feet}");
    });
}

#[test]
fn among_cliffs_nothing_goes_under_and_all_comes_to_rest() {
    let crags = |x: i32, y: i32| fastrand::Rng::with_seed((x * 4096 + y) as u64).u8(10..35) * 4;
    let mut map = Map::new();
    let level = add_terrain(&mut map, crags).start([0, 0, 0], 0).level();
    for seed in 0..12 {
        let mut walk = Walk::new(level);
        walk.body.gait.speed = [4.5, 40.0, 900.0][seed as usize % 3];
        let controls = Controls { turn: seed as f32 / 40.0, pitch: 0.05, jump: seed % 2 == 0, ..AHEAD };
        watch(&mut walk, controls, 900, |walk| {
            for point in [walk.feet().metres(), walk.eye().metres() - Vec3::Z * 0.3] {
                assert!(
                    point.z > height(crags, point) - 0.001 && point.truncate().abs().max_element() < 31.7,
                    "{point}"
                );
            }
        });
        walk.body.gait.speed = 4.5;
        assert_eq!(roam::check_random_walk(&walk, &Walls::read(&map.text(), &level), seed, 5), Ok(true));
    }
}

#[test]
fn a_ray_meets_the_hills_where_they_are() {
    let (level, mut random) = (add_terrain(&mut Map::new(), hills).level(), fastrand::Rng::with_seed(2));
    for _ in 0..500 {
        let [from, to] = [6.0, -2.0].map(|z| Vec3::new(random.f32() * 60.0 - 30.0, random.f32() * 60.0 - 30.0, z));
        let hit = level.cast_ray(&Movers::new(&level), from.into(), to.into()).unwrap().point.metres();
        assert_near(hit.z, height(hills, hit), 0.001);
        assert!((0..100).map(|step| from.lerp(hit, step as f32 / 100.0)).all(|point| point.z > height(hills, point)));
    }
    assert_eq!(level.cast_ray(&Movers::new(&level), Point::new(40.0, 0.0, 9.0), Point::new(40.0, 0.0, -9.0)), None);
}

#[test]
fn the_ground_is_not_solid_in_a_cellar_even_to_a_ray_from_outdoors() {
    let level = cottage(0).level();
    let hit = level.cast_ray(&Movers::new(&level), metres([-64, 0, 100]).into(), metres([736, 0, -90]).into());
    assert_eq!(hit, None);
    let mut walk = Walk::new(level);
    hold(&mut walk, AHEAD, 600);
    assert_near(feet(&walk)[2], -128.0, 0.1);
    assert!(walk.eye().metres().z < -1.5 && walk.eye().metres().x < 24.5);
}

#[test]
fn a_body_steps_out_onto_ground_that_is_above_the_sill() {
    let mut walk = Walk::new(cottage(6).level());
    for (controls, floor) in [(AHEAD, 0.0), (BACK, 6.0)] {
        watch(&mut walk, controls, 140, |walk| assert!(feet(walk)[0] > -16.0 || feet(walk)[2] > 6.0));
        assert_near(feet(&walk)[2], floor, 0.1);
    }
    assert!(feet(&walk)[0] < -100.0);
}

#[test]
fn neither_body_nor_eye_leaves_by_a_door_that_the_ground_covers() {
    let mut walk = Walk::new(cottage(100).level());
    walk.put(metres([128, 0, 0]), 0.0);
    let indoors = walk.level().layer_of(walk.player_cell().unwrap());
    for controls in [BACK, IDLE] {
        watch(&mut walk, controls, 200, |walk| {
            let layers = [walk.player_cell(), walk.viewer_cell()].map(|cell| walk.level().layer_of(cell?));
            assert_eq!(layers, [indoors; 2]);
        });
    }
    assert!(feet(&walk)[0] < 8.0 && walk.camera.is_at_rest());
}
