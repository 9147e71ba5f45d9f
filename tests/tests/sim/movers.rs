//! Doors, lifts, buttons, triggers and entities.

use std::f32::consts::{FRAC_PI_2, PI};

use postern::walk::Walk;
use postern::{Controls, Gait, Game, Movers, Point};
use postern_tests::maps::{Brush, Map, metres};
use postern_tests::roam::{AHEAD, BACK, IDLE, check_clear, hold, watch};
use postern_tests::walls::Walls;

use crate::levels::{assert_near, feet, hall, two_rooms};

/// Two rooms with a door of two leaves, movers 0 and 1. The first leaf has `keys`.
fn double_door(keys: &[(&str, &str)]) -> Map {
    let mut map = two_rooms();
    map.entity("func_door", &[&[("angle", "90")], keys].concat(), [Brush::block([4, 0, 0], [12, 32, 112], "door")]);
    map.entity("func_door", &[("angle", "270"), ("speed", "50")], [Brush::block([4, -32, 0], [12, 0, 112], "door")]);
    map
}

fn trigger(min: [i32; 3], max: [i32; 3]) -> [Brush; 1] {
    [Brush::block(min, max, "trigger")]
}

/// How far a mover is from where it was baked, in map units.
fn offset(walk: &Walk, mover: usize) -> [f32; 3] {
    (Point(walk.movers.placed(walk.level()).nth(mover).unwrap().offset).metres() * 32.0).to_array()
}

fn is_shut(walk: &Walk) -> bool {
    walk.movers.is_shut(walk.level(), 0)
}

#[test]
fn a_door_opens_for_a_body_and_is_shut_again_only_when_both_leaves_are_back() {
    let mut walk = Walk::new(double_door(&[]).level());
    assert!(is_shut(&walk));
    hold(&mut walk, AHEAD, 200);
    assert!(feet(&walk)[0] > 200.0);
    assert_eq!([offset(&walk, 0), offset(&walk, 1)], [[0.0, 24.0, 0.0], [0.0, -24.0, 0.0]]);
    let mut one_leaf_back = false;
    watch(&mut walk, IDLE, 300, |walk| {
        let back = [0, 1].map(|leaf| offset(walk, leaf) == [0.0; 3]);
        one_leaf_back |= back == [true, false];
        assert_eq!([is_shut(walk), walk.movers.is_shut(walk.level(), 1)], [back == [true; 2]; 2]);
    });
    assert!(one_leaf_back && is_shut(&walk) && walk.is_still());
}

#[test]
fn a_door_does_not_close_between_a_resting_player_and_the_camera() {
    let mut walk = Walk::new(double_door(&[]).level());
    walk.camera.set_length(5.0);
    walk.camera.set_pitch(0.0);
    while feet(&walk)[0] < 100.0 {
        walk.tick(AHEAD);
    }
    hold(&mut walk, IDLE, 180);
    assert!(walk.eye().metres().x < 0.0);
    watch(&mut walk, IDLE, 600, |walk| assert!(walk.is_still()));
}

#[test]
fn a_game_can_lock_open_and_shut_a_door() {
    let level = double_door(&[("targetname", "gate")]).level();
    let (mut walk, gate) = (Walk::new(level), level.entity("gate").unwrap().mover().unwrap());
    walk.movers.set_locked(&level, gate, true);
    hold(&mut walk, AHEAD, 200);
    assert!(is_shut(&walk) && feet(&walk)[0] < 0.0);
    let ray = |movers: &Movers| level.cast_ray(movers, Point::new(-1.0, 0.2, 1.0), Point::new(2.0, 0.2, 1.0));
    assert_eq!(ray(&walk.movers).unwrap().mover, Some(gate));

    assert!(walk.movers.open(&level, gate));
    hold(&mut walk, AHEAD, 600);
    assert!(feet(&walk)[0] > 300.0 && walk.movers.is_open(&level, 1) && ray(&walk.movers).is_none());
    assert!(walk.movers.shut(&level, gate));
    hold(&mut walk, IDLE, 60);
    assert!(is_shut(&walk));
}

#[test]
fn doors_that_wait_for_a_key_a_shot_or_a_monster_open_at_a_touch() {
    for key in [("spawnflags", "16"), ("health", "1"), ("targetname", "ambush")] {
        let mut walk = Walk::new(double_door(&[key]).level());
        hold(&mut walk, AHEAD, 240);
        assert!(feet(&walk)[0] > 100.0, "{key:?}");
    }
}

#[test]
fn a_door_with_a_button_waits_for_it_through_a_relay() {
    let mut map = double_door(&[("targetname", "gate")]);
    map.entity(
        "func_button",
        &[("angle", "180"), ("target", "relay")],
        [Brush::block([-384, -16, 32], [-376, 16, 64], "button")],
    );
    map.point("trigger_relay", [-64, 0, 32], &[("targetname", "relay"), ("target", "gate")]);
    let mut walk = Walk::new(map.level());
    hold(&mut walk, AHEAD, 120);
    assert!(is_shut(&walk));
    hold(&mut walk, BACK, 220);
    assert!(walk.movers.is_open(walk.level(), 1));
    assert_eq!(offset(&walk, 2), [-4.0, 0.0, 0.0]);
}

#[test]
fn each_new_touch_sends_a_toggling_door_to_its_other_end() {
    let mut map = hall();
    let keys = [("targetname", "gate"), ("spawnflags", "33"), ("angle", "-1")];
    map.entity("func_door", &keys, [Brush::block([0, 128, 0], [32, 160, 32], "door")]);
    map.entity("trigger_multiple", &[("target", "gate")], trigger([64, -64, 0], [96, 64, 64]));
    let mut walk = Walk::new(map.level());
    assert!(!is_shut(&walk) && Movers::new(walk.level()).is_shut(walk.level(), 0));
    hold(&mut walk, AHEAD, 400);
    assert!(is_shut(&walk));
    hold(&mut walk, BACK, 400);
    assert_eq!(offset(&walk, 0), [0.0, 0.0, 24.0]);
}

#[test]
fn a_wall_vanishes_when_its_killer_is_touched() {
    let mut map = two_rooms();
    map.entity("func_wall", &[("targetname", "boards")], [Brush::block([4, -32, 0], [12, 32, 112], "wood")]);
    map.entity("trigger_once", &[("killtarget", "boards")], trigger([-300, -64, 0], [-290, 64, 64]));
    let mut walk = Walk::new(map.level());
    hold(&mut walk, AHEAD, 120);
    assert!(feet(&walk)[0] < 0.0 && walk.movers.placed(walk.level()).count() == 1);
    hold(&mut walk, BACK, 150);
    hold(&mut walk, Controls { run: true, ..AHEAD }, 140);
    assert!(feet(&walk)[0] > 200.0 && walk.movers.placed(walk.level()).count() == 0);
}

#[test]
fn a_secret_door_steps_back_and_then_aside() {
    let mut map = two_rooms();
    map.entity(
        "func_door_secret",
        &[("angle", "90"), ("spawnflags", "1")],
        [Brush::block([0, -32, 0], [16, 32, 112], "wall")],
    );
    let mut walk = Walk::new(map.level());
    watch(&mut walk, AHEAD, 600, |walk| assert!(offset(walk, 0)[0] == 16.0 || offset(walk, 0)[1] == 0.0));
    assert_eq!(offset(&walk, 0), [16.0, 64.0, 0.0]);
    assert!(feet(&walk)[0] > 300.0);
}

#[test]
fn a_lift_carries_a_body_up_stays_under_it_and_goes_back_down() {
    let mut map = hall();
    map.block([128, -256, 0], [256, 256, 128], "ledge");
    map.entity("func_plat", &[], [Brush::block([32, -48, 0], [128, 48, 128], "lift")]);
    let mut walk = Walk::new(map.level());
    assert_eq!(offset(&walk, 0), [0.0, 0.0, -120.0]);
    hold(&mut walk, AHEAD, 25);
    watch(&mut walk, IDLE, 400, |walk| {
        assert_eq!(walk.body.riding(), Some(0));
        assert_near(feet(walk)[2], 128.0 + offset(walk, 0)[2], 0.1);
    });
    assert!(is_shut(&walk) && walk.is_still());
    hold(&mut walk, AHEAD, 400);
    assert_near(feet(&walk)[2], 128.0, 0.1);
    assert_eq!(offset(&walk, 0), [0.0, 0.0, -120.0]);
}

#[test]
fn a_mover_of_any_speed_pushes_a_body_and_stops_before_crushing_it() {
    for speed in ["100", "30000"] {
        let mut map = hall();
        let keys = [("targetname", "ram"), ("lip", "-500"), ("speed", speed)];
        map.entity("func_door", &keys, [Brush::block([-100, -64, 0], [-96, 64, 128], "ram")]);
        let level = map.level();
        let (mut walk, walls) = (Walk::new(level), Walls::read(&map.text(), &level));
        walk.movers.open(&level, 0);
        watch(&mut walk, IDLE, 400, |walk| check_clear(walk, &walls).unwrap());
        assert!(walk.is_still() && !walk.movers.is_open(&level, 0));
        assert!(feet(&walk)[0] > offset(&walk, 0)[0] - 96.0);
        hold(&mut walk, Controls { strafe: 1.0, ..IDLE }, 200);
        assert!(walk.movers.is_open(&level, 0));
    }
}

#[test]
fn a_sliding_floor_carries_a_body_sideways() {
    let mut map = hall();
    map.entity("func_door", &[("angle", "90")], [Brush::block([-64, -64, 0], [64, 64, 8], "raft")]);
    let mut walk = Walk::new(map.level());
    hold(&mut walk, IDLE, 120);
    assert_near(feet(&walk)[1], 120.0, 0.01);
}

#[test]
fn more_movers_than_can_move_at_once_all_open_in_turn() {
    let mut map = hall();
    for x in (-240..240).step_by(6) {
        let keys = [("targetname", "bars"), ("angle", "-1"), ("wait", "-1")];
        map.entity("func_door", &keys, [Brush::block([x, 200, 0], [x + 2, 202, 32], "bar")]);
    }
    let mut walk = Walk::new(map.entity("trigger_once", &[("target", "bars")], trigger([-8; 3], [8; 3])).level());
    hold(&mut walk, IDLE, 60);
    assert!((0..80).all(|bar| walk.movers.is_open(walk.level(), bar)));
}

#[test]
fn a_teleporter_moves_body_and_camera_at_once_at_any_speed() {
    let mut map = hall();
    map.room([2000, -256, 0], [2512, 256, 256]).point(
        "info_teleport_destination",
        [2256, 0, 8],
        &[("targetname", "far"), ("angle", "90")],
    );
    let level = map.entity("trigger_teleport", &[("target", "far")], trigger([64, -64, 0], [65, 64, 128])).level();
    for speed in [4.5, 900.0] {
        let mut walk = Walk::new(level);
        walk.body.gait = Gait { speed, ..Gait::default() };
        while feet(&walk)[0] < 64.0 {
            walk.tick(AHEAD);
        }
        assert_near(feet(&walk)[0], 2256.0, 0.01);
        assert_near(walk.heading(), FRAC_PI_2, 1e-6);
        assert!(walk.viewer_cell().is_some() && walk.viewer_cell() == level.cell_at(metres([2256, -80, 72]).into()));
        let view = walk.viewpoint();
        watch(&mut walk, IDLE, 10, |walk| assert_eq!(walk.viewpoint(), view));
    }
}

#[test]
fn a_push_throws_a_body() {
    let mut map = hall();
    map.entity("trigger_push", &[("angle", "-1"), ("speed", "50")], trigger([-32, -32, 0], [32, 32, 4]));
    let (mut walk, mut top) = (Walk::new(map.level()), 0.0f32);
    watch(&mut walk, IDLE, 60, |walk| top = top.max(feet(walk)[2]));
    assert_near(top, 500.0 * 500.0 / 1600.0, 20.0);
}

#[test]
fn a_game_reads_entities_and_the_triggers_that_a_body_is_in() {
    let mut map = hall();
    map.point("item_coin", [32, 64, 16], &[("worth", "2.5"), ("angle", "180"), ("note", "héllo")]);
    map.entity("trigger_zone", &[("targetname", "shop")], trigger([64, -64, 0], [128, 64, 64]));
    let level = map.level();
    assert_eq!(level.entities().next().unwrap().class(), "worldspawn");
    let coin = level.entities().find(|entity| entity.class() == "item_coin").unwrap();
    assert_eq!((coin.origin(), coin.heading(), coin.mover()), (Point::new(1.0, 2.0, 0.5), PI, None));
    assert_eq!(
        (coin.number("worth"), coin.number("note"), coin.get("note"), coin.get("colour")),
        (Some(2.5), None, Some("héllo"), None)
    );
    watch(&mut Walk::new(level), AHEAD, 90, |walk| {
        let names: Vec<_> = walk.body.triggers(&level).filter_map(|it| it.get("targetname")).collect();
        match feet(walk)[0] {
            ..49.0 | 146.0.. => assert!(names.is_empty()),
            50.0..142.0 => assert_eq!(names, ["shop"]),
            _ => {}
        }
    });
}
