//! Walking, sliding, steps, slopes, jumps and liquids.

use std::time::Duration;

use postern::walk::Walk;
use postern::{Controls, Gait, Game, Movers, Pacer, Point, Vec3};
use postern_tests::maps::{Brush, Map, metres};
use postern_tests::roam::{self, AHEAD, IDLE, hold, watch};
use postern_tests::walls::Walls;

use crate::levels::{assert_near, feet, hall};

/// Where the feet end after walking ahead for 3 s.
fn walked(map: &Map) -> [f32; 3] {
    let mut walk = Walk::new(map.level());
    hold(&mut walk, AHEAD, 180);
    feet(&walk)
}

/// A slope from X = 64 that rises by `rise` in 4, up to a height of 96.
fn slope(rise: i32) -> Brush {
    Brush::block([64, -256, 0], [256, 256, 96], "slope").cut([64, 0, 0], [-rise, 0, 4])
}

#[test]
fn it_climbs_a_step_of_18_units_but_not_of_19() {
    assert_near(walked(hall().block([64, -256, 0], [256, 256, 18], "step"))[2], 18.0, 0.1);
    assert_near(walked(hall().block([64, -256, 0], [256, 256, 19], "step"))[0], 64.0 - 14.4, 0.1);
}

#[test]
fn it_fits_through_a_gap_of_32_by_56() {
    let mut map = hall();
    map.room([320, -64, 0], [448, 64, 128]).room([256, -16, 0], [320, 16, 56]);
    assert!(walked(&map)[0] > 400.0);
}

#[test]
fn it_fits_along_a_diagonal_passage_and_past_a_sharp_edge() {
    let mut map = Map::new();
    map.room([-256, -256, 0], [256, 256, 256]).start([-100, -100, 0], 45);
    map.brush(Brush::block([-64, -64, 0], [256, 256, 256], "wall").cut([-16, 16, 0], [1, -1, 0]));
    map.brush(Brush::block([-64, -64, 0], [256, 256, 256], "wall").cut([16, -16, 0], [-1, 1, 0]));
    assert!(walked(&map)[0] > 190.0);

    let blade =
        Brush::block([64, 16, 0], [192, 256, 256], "wall").cut([128, 16, 0], [-8, -1, 0]).cut([128, 16, 0], [8, -1, 0]);
    let [x, y, _] = walked(hall().brush(blade));
    assert!(x > 240.0 && y == 0.0, "{x} {y}");
}

#[test]
fn it_slides_along_a_slanted_wall_of_many_brushes_without_snagging() {
    let mut map = hall();
    for x in (-256..256).step_by(32) {
        map.brush(Brush::block([x, -256, 0], [x + 32, 256, 256], "wall").cut([0, 30, 0], [-2, -7, 0]));
    }
    let (mut walk, mut last) = (Walk::new(map.level()), 0.0);
    hold(&mut walk, AHEAD, 15);
    watch(&mut walk, AHEAD, 80, |walk| {
        assert!(feet(walk)[0] - std::mem::replace(&mut last, feet(walk)[0]) > 2.0, "slowed at {:?}", feet(walk));
    });
}

#[test]
fn it_walks_up_a_slope_of_45_degrees_stands_on_it_and_keeps_to_it_going_down() {
    let mut walk = Walk::new(hall().brush(slope(4)).level());
    watch(&mut walk, AHEAD, 40, |walk| assert!(walk.body.is_on_ground()));
    hold(&mut walk, IDLE, 40);
    let halfway = walk.feet();
    assert_near(feet(&walk)[2], feet(&walk)[0] - 64.0 + 14.4, 0.2);
    watch(&mut walk, IDLE, 100, |walk| assert_eq!(walk.feet(), halfway));
    watch(&mut walk, roam::BACK, 60, |walk| assert!(walk.body.is_on_ground()));
    assert_near(feet(&walk)[2], 0.0, 0.1);
}

#[test]
fn it_cannot_climb_a_steep_slope_and_slides_down_it() {
    let mut walk = Walk::new(hall().brush(slope(6)).level());
    watch(&mut walk, AHEAD, 120, |walk| assert!(feet(walk)[2] < 0.1 && walk.body.is_on_ground()));
    walk.put(metres([90, 0, 80]), 0.0);
    hold(&mut walk, IDLE, 90);
    assert_near(feet(&walk)[2], 0.0, 0.1);
}

#[test]
fn wedged_between_two_steep_slopes_it_rests_and_can_jump() {
    let facing = Brush::block([-64, -256, 0], [64, 256, 96], "slope").cut([64, 0, 0], [7, 0, 4]);
    let mut walk = Walk::new(hall().brush(slope(6)).brush(facing).level());
    walk.put(metres([80, 0, 100]), 0.0);
    hold(&mut walk, IDLE, 240);
    assert!(walk.is_still() && walk.body.is_on_ground());
    let wedged = feet(&walk)[2];
    hold(&mut walk, Controls { jump: true, ..IDLE }, 15);
    assert!(feet(&walk)[2] > wedged + 30.0);
}

#[test]
fn it_jumps_as_high_as_quakes_player() {
    let (mut walk, mut top) = (Walk::new(hall().level()), 0.0f32);
    walk.tick(Controls { jump: true, ..IDLE });
    watch(&mut walk, IDLE, 60, |walk| top = top.max(feet(walk)[2]));
    assert_near(top, 46.0, 1.0);
    assert!(walk.body.is_on_ground());
}

#[test]
fn nothing_passes_a_thin_wall_at_any_speed_or_in_a_frame_of_five_seconds() {
    let level = hall().block([64, -256, 0], [65, 256, 256], "pane").level();
    for speed in [4.5, 60.0, 900.0, f32::INFINITY] {
        let mut walk = Walk::new(level);
        walk.body.gait = Gait { speed, ..Gait::default() };
        let ticks = Pacer::default().ticks_due(Duration::from_secs(5));
        assert_eq!(ticks, 300);
        watch(&mut walk, AHEAD, ticks, |walk| assert!(feet(walk)[0] < 49.6 && walk.eye().metres().x < 1.7));
        assert_near(feet(&walk)[0], 49.6, 0.2);
    }
}

#[test]
fn it_swims_across_a_pool_dives_and_climbs_out() {
    let mut map = hall();
    map.room([64, -128, -256], [192, 128, 0]).block([64, -128, -256], [192, 128, -24], "*water");
    let mut walk = Walk::new(map.level());
    walk.put(metres([128, 0, 64]), 0.0);
    hold(&mut walk, IDLE, 240);
    assert!(walk.body.is_swimming() && walk.is_still());
    assert_eq!(walk.body.triggers(walk.level()).map(|it| it.class()).collect::<Vec<_>>(), ["func_liquid"]);
    let afloat = feet(&walk)[2];
    hold(&mut walk, Controls { pitch: -1.0, ..IDLE }, 60);
    hold(&mut walk, AHEAD, 60);
    assert!(feet(&walk)[2] < afloat - 64.0);
    hold(&mut walk, Controls { pitch: 1.0, ..IDLE }, 45);
    hold(&mut walk, AHEAD, 300);
    assert!(feet(&walk)[0] > 230.0 && feet(&walk)[2] > 0.0, "{:?}", feet(&walk));
}

#[test]
fn after_falling_out_of_the_world_it_is_back_at_the_start() {
    let mut walk = Walk::new(Map::new().block([-64, -64, -16], [64, 64, 0], "floor").start([0, 0, 0], 90).level());
    let start = walk.viewpoint();
    hold(&mut walk, AHEAD, 60);
    assert!(feet(&walk)[2] < -16.0);
    hold(&mut walk, IDLE, 120);
    assert_eq!(walk.viewpoint(), start);
}

#[test]
fn a_start_that_is_a_little_inside_a_wall_is_moved_out() {
    let walk = Walk::new(hall().block([8, -64, 0], [64, 64, 256], "pillar").level());
    assert!(feet(&walk)[0] < 8.0 - 14.4 && walk.body.is_on_ground());
}

#[test]
fn a_body_with_no_room_is_not_put_outside_the_level() {
    let mut walk = Walk::new(Map::new().room([-8, -8, 0], [8, 8, 128]).start([0, 0, 0], 0).level());
    assert!(!walk.put(Vec3::ZERO, 0.0) && walk.player_cell().is_some());
}

#[test]
fn rays_stop_at_walls_but_not_at_clip_brushes() {
    let level = hall().brush(slope(2)).block([16, -256, 0], [32, 256, 256], "clip").level();
    let cast = |to: Vec3| level.cast_ray(&Movers::new(&level), Point::new(0.0, 0.0, 1.0), to.into());
    let hit = cast(Vec3::new(2000.0, 0.0, 1.0)).unwrap();
    assert!(hit.point.metres().abs_diff_eq(Vec3::new(4.0, 0.0, 1.0), 0.001), "{hit:?}");
    assert!(hit.facing().abs_diff_eq(Vec3::new(-1.0, 0.0, 2.0).normalize(), 0.001) && hit.mover.is_none());
    assert_eq!(cast(Vec3::new(3.9, 0.0, 1.0)), None);
}

#[test]
fn random_walks_among_rocks_stay_out_of_walls_and_come_to_rest() {
    let (mut map, mut random) = (hall(), fastrand::Rng::with_seed(1));
    let rocks: Vec<_> = (0..60)
        .map(|_| {
            let centre = [random.i32(-240..240), random.i32(-240..240), random.i32(0..100)];
            let block =
                Brush::block(centre.map(|at| at - random.i32(4..40)), centre.map(|at| at + random.i32(4..40)), "rock");
            (0..random.u8(..4))
                .fold(block, |rock, _| rock.cut(centre.map(|at| at + 3), [(); 3].map(|()| random.i32(-3..8) * 2 + 1)))
        })
        .collect();
    map.entity("func_detail", &[], rocks).room([272, -128, 0], [528, 128, 72]).doorway([256, -48, 0], [272, 48, 72]);
    map.entity("func_door", &[("angle", "-1")], [Brush::block([260, -48, 0], [268, 48, 72], "door")]);
    map.entity("func_plat", &[], [Brush::block([-256, -256, 0], [-160, -160, 96], "lift")]);
    let mut walk = Walk::new(map.level());
    let walls = Walls::read(&map.text(), walk.level());
    let mut firm = 0;
    for seed in 0..24 {
        assert!(walk.put(metres([[0, 0, 160], [320, 0, 0], [-208, -208, 160]][seed % 3]), seed as f32));
        firm += u32::from(roam::check_random_walk(&walk, &walls, seed as u64, 15).unwrap());
    }
    assert!(firm >= 16, "{firm}");
}

#[test]
fn the_judge_of_random_walks_notices_a_body_in_a_wall() {
    let walk = Walk::new(hall().level());
    let blade = |x| hall().brush(Brush::block([x, -1, 0], [99, 1, 256], "wall").cut([x, 0, 0], [-1, 9, 0])).text();
    assert!(roam::check_clear(&walk, &Walls::read(&blade(14), walk.level())).is_err());
    assert!(roam::check_clear(&walk, &Walls::read(&blade(15), walk.level())).is_ok());
}
