//! The boom, the snap and the firewall.

use std::f32::consts::PI;

use postern::walk::Walk;
use postern::{Controls, Game, Vec3};
use postern_tests::maps::{Brush, Map, metres};
use postern_tests::roam::{AHEAD, BACK, IDLE, hold, watch};

use crate::levels::{assert_near, feet, hall, two_rooms};

/// How far the eye is from the nearest surface of a room between `min` and `max`.
fn clearance(walk: &Walk, min: [i32; 3], max: [i32; 3]) -> f32 {
    (walk.eye().metres() - metres(min)).min(metres(max) - walk.eye().metres()).min_element()
}

#[test]
fn at_rest_the_eye_is_at_the_end_of_the_boom() {
    let walk = Walk::new(hall().level());
    let forward = Vec3::new(0.291f32.cos(), 0.0, -0.291f32.sin());
    assert!(walk.viewpoint().forward.abs_diff_eq(forward, 1e-6));
    assert!(walk.eye().metres().abs_diff_eq(walk.feet().metres() + Vec3::Z * 1.5 - forward * 2.61, 1e-4));
}

#[test]
fn each_tick_closes_seven_and_a_half_percent_of_the_gap() {
    let mut walk = Walk::new(hall().level());
    let before = walk.eye().metres();
    walk.tick(Controls { look: [-1.0, 0.0], ..IDLE });
    let mut arrived = walk.clone();
    arrived.put(walk.feet(), walk.heading());
    assert!(walk.eye().metres().abs_diff_eq(before.lerp(arrived.eye().metres(), 0.075), 1e-4));
    assert_near(walk.viewpoint().forward.truncate().to_angle(), 0.075, 1e-5);
}

#[test]
fn the_camera_snaps_exactly_onto_its_target_within_three_seconds_also_a_kilometre_out() {
    for out in [0, 32_000] {
        let mut map = Map::new();
        map.room([out - 512, out - 512, 0], [out + 512, out + 512, 256]).start([out, out, 0], 0);
        let mut walk = Walk::new(map.level());
        hold(&mut walk, Controls { turn: 0.7, pitch: -0.2, strafe: 0.3, ..AHEAD }, 70);
        hold(&mut walk, IDLE, 180);
        let mut arrived = walk.clone();
        arrived.put(walk.feet(), walk.heading());
        watch(&mut walk, IDLE, 300, |walk| {
            assert_eq!(walk.viewpoint(), arrived.viewpoint());
            assert!(walk.camera.is_at_rest() && walk.is_still());
        });
    }
}

#[test]
fn the_firewall_keeps_the_eye_clear_in_a_half_turn_in_a_corner() {
    let mut walk = Walk::new(hall().level());
    walk.put(metres([240, 240, 0]), PI / 4.0);
    walk.tick(Controls { look: [PI, 0.0], ..IDLE });
    watch(&mut walk, IDLE, 180, |walk| assert!(clearance(walk, [-256, -256, 0], [256; 3]) >= 0.3));
    assert_near(clearance(&walk, [-256, -256, 0], [256; 3]), 0.3, 0.01);
}

#[test]
fn the_firewall_keeps_the_eye_clear_in_a_jump_under_a_low_ceiling() {
    let (min, max) = ([-256, -256, 0], [256, 256, 64]);
    let mut walk = Walk::new(Map::new().room(min, max).start([0, 0, 0], 0).level());
    for first_person in [false, true] {
        walk.set_first_person(first_person);
        watch(&mut walk, Controls { jump: true, ..IDLE }, 90, |walk| assert!(clearance(walk, min, max) >= 0.3));
    }
}

#[test]
fn after_backing_into_a_wall_the_eye_eases_out_to_the_same_rest_pose() {
    let mut walk = Walk::new(hall().level());
    let (boom, forward) = (walk.eye().minus(walk.feet()), walk.viewpoint().forward);
    let mut last = walk.eye().metres();
    for (controls, ticks) in [(BACK, 200), (IDLE, 100), (AHEAD, 100), (IDLE, 180)] {
        watch(&mut walk, controls, ticks, |walk| {
            assert!(clearance(walk, [-256, -256, 0], [256; 3]) >= 0.3);
            assert!(std::mem::replace(&mut last, walk.eye().metres()).distance(last) < 0.2);
        });
    }
    assert_eq!((walk.eye().minus(walk.feet()), walk.viewpoint().forward), (boom, forward));
}

#[test]
fn the_eye_does_not_pop_when_a_pillar_clears() {
    let mut walk = Walk::new(hall().block([-40, -8, 0], [-24, 8, 256], "pillar").level());
    let mut last = walk.eye().metres();
    assert!(last.x > -0.5);
    watch(&mut walk, Controls { strafe: 0.3, ..IDLE }, 150, |walk| {
        assert!(std::mem::replace(&mut last, walk.eye().metres()).distance(last) < 0.15);
    });
    assert!(last.x < -2.4);
}

#[test]
fn clip_brushes_stop_the_body_and_not_the_camera() {
    let mut walk = Walk::new(hall().block([-48, -256, 0], [-32, 256, 256], "clip").level());
    hold(&mut walk, BACK, 200);
    assert_near(feet(&walk)[0], -32.0 + 14.4, 0.1);
    assert!(walk.eye().metres().x < -3.0);
}

#[test]
fn first_person_is_level_at_the_pivot_and_does_not_lag() {
    let mut walk = Walk::new(hall().level());
    walk.set_first_person(true);
    watch(&mut walk, Controls { turn: 1.0, ..AHEAD }, 30, |walk| {
        assert_eq!(walk.eye().minus(walk.feet()), [0, 0, 3 << 15]);
        assert!(walk.viewpoint().forward.abs_diff_eq(walk.camera.ahead(), 1e-5));
    });
}

#[test]
fn zoom_and_pitch_are_clamped() {
    let mut walk = Walk::new(hall().level());
    for (sign, length) in [(1.0, 0.0), (-1.0, 8.0)] {
        hold(&mut walk, Controls { zoom: sign, pitch: sign, ..IDLE }, 200);
        assert_eq!((walk.camera.length(), walk.camera.pitch()), (length, 1.4 * sign));
    }
}

#[test]
fn it_can_tilt_with_a_slope_while_the_body_moves() {
    let slope = Brush::block([0, -256, 0], [256, 256, 128], "slope").cut([0, 0, 0], [-1, 0, 2]);
    let mut walk = Walk::new(hall().brush(slope).level());
    let level = walk.viewpoint().forward;
    walk.camera.follows_slope = true;
    hold(&mut walk, AHEAD, 60);
    assert!(walk.viewpoint().forward.z > level.z + 0.3);
    hold(&mut walk, IDLE, 180);
    assert_eq!(walk.viewpoint().forward, level);
}

#[test]
fn a_place_carries_over_to_another_bake_unless_it_is_walled_up() {
    let mut walk = Walk::new(two_rooms().level());
    hold(&mut walk, Controls { pitch: -0.1, zoom: 0.02, ..AHEAD }, 150);
    hold(&mut walk, IDLE, 180);
    let mut again = Walk::new(two_rooms().block([-300, 100, 0], [-280, 120, 20], "crate").level());
    again.resume(walk.place());
    assert_eq!((again.eye(), again.viewpoint().forward), (walk.eye(), walk.viewpoint().forward));
    let mut walled = Walk::new(two_rooms().block([16, -192, 0], [400, 192, 160], "wall").level());
    walled.resume(walk.place());
    assert_near(feet(&walled)[0], -192.0, 0.1);
}
