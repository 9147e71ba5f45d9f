//! Point-in-cell, the dead zone, and the viewer cell.

use postern::walk::Walk;
use postern::{CellId, Controls, Game, Point, Vec3};
use postern_tests::maps::metres;
use postern_tests::roam::{AHEAD, BACK, IDLE, hold, watch};

use crate::levels::{boundary, cottage, feet, hall, two_rooms};

#[test]
fn the_dead_zone_of_a_wall_is_inside_but_its_plane_elsewhere_is_not() {
    let level = hall().level();
    let inside = level.cell_at(Point::new(0.0, 0.0, 1.0));
    assert!(inside.is_some());
    for (x, y) in [(1.0, 0.0), (-1.0, 0.0), (0.0, 1.0), (0.0, -1.0)] {
        let cell = |out: f32, aside: f32| level.cell_at(Point::new(x * out + y * aside, y * out + x * aside, 1.0));
        assert_eq!(cell(8.0001, 0.0), inside);
        assert_eq!([cell(8.001, 0.0), cell(8.0001, 13.0), cell(8.0001, -13.0), cell(500.0, 0.0)], [None; 4]);
    }
}

#[test]
fn the_cell_changes_only_beyond_the_dead_zone_of_a_portal() {
    let level = two_rooms().level();
    let [far_west, far_east] = [Point::new(-3.0, 0.0, 1.0), Point::new(3.0, 0.0, 1.0)];
    let plane = boundary(&level, far_west);
    let at = |steps: i32| plane.plus([steps, 0, 0]);
    let [west, east] = [-100, 100].map(|steps| level.cell_at(at(steps)));
    assert!(west.is_some() && east.is_some() && west != east);
    for steps in -12..=12 {
        assert_eq!(level.cell_after(west, far_west, at(steps)), west);
        assert_eq!(level.cell_after(level.cell_at(far_east), far_east, at(steps)), east);
        for cell in [west, east] {
            assert_eq!(level.cell_after(cell, at(-steps), at(steps)), cell);
        }
    }
    assert_eq!(level.cell_after(west, at(0), at(16)), east);
    assert_eq!(level.cell_after(east, at(0), at(-16)), west);
}

#[test]
fn a_sphere_in_a_doorway_is_near_both_rooms() {
    let level = two_rooms().level();
    let names = |x: f32| {
        let mut names = Vec::new();
        level.cells_near(Point::new(x, 0.0, 1.0), Point::METRE, |cell| names.extend(level.cell_name(cell)));
        names.sort();
        names.dedup();
        names
    };
    assert_eq!([names(-4.0), names(0.25)], [vec!["west"], vec!["east", "west"]]);
}

#[test]
fn after_a_jump_to_a_distant_cell_the_very_next_view_is_there() {
    let mut walk = Walk::new(two_rooms().level());
    assert!(walk.put(metres([300, 0, 0]), 0.0));
    let view = walk.viewpoint();
    assert_eq!(view.cell.and_then(|cell| walk.level().cell_name(cell)), Some("east"));
    hold(&mut walk, IDLE, 1);
    assert_eq!(walk.viewpoint(), view);
}

#[test]
fn an_eye_that_flies_into_a_wall_is_in_no_cell() {
    let mut walk = Walk::new(hall().level());
    let start = walk.feet();
    walk.set_flying(true);
    hold(&mut walk, BACK, 120);
    assert_eq!(walk.viewer_cell(), None);
    walk.set_flying(false);
    assert_eq!((walk.feet(), walk.viewer_cell()), (start, walk.player_cell()));
}

#[test]
fn an_eye_at_rest_on_a_portal_keeps_the_players_cell() {
    let mut walk = Walk::new(cottage(0).level());
    let plane = boundary(walk.level(), metres([24, 0, 72]).into());
    for heading in [0.0, std::f32::consts::PI] {
        for steps in -12..=12 {
            let ahead = Vec3::X * heading.cos();
            walk.camera.set_length(1.0);
            walk.put(plane.metres().with_z(0.0) + ahead, heading);
            walk.put(walk.feet().plus([plane.0[0] + steps - walk.eye().0[0], 0, 0]), heading);
            let view = walk.viewpoint();
            assert_eq!((view.eye.0[0], view.cell), (plane.0[0] + steps, walk.player_cell()));
            hold(&mut walk, IDLE, 2);
            watch(&mut walk, IDLE, 20, |walk| assert!(walk.viewpoint() == view && walk.is_still()));
        }
    }
}

#[test]
fn down_to_the_cellar_and_back_each_crossing_changes_the_viewer_cell_once() {
    let level = cottage(0).level();
    for speed in [1.0, 0.03] {
        let mut walk = Walk::new(level);
        let mut leg = |controls: Controls, has_arrived: fn(f32) -> bool| {
            let mut cells: Vec<CellId> = Vec::new();
            while !has_arrived(feet(&walk)[0]) {
                walk.tick(Controls { forward: controls.forward * speed, ..controls });
                assert!(walk.ticks() < 40_000, "stuck at {:?}", feet(&walk));
                let is_indoors = level.layer_of(walk.player_cell().unwrap()) != Some(0);
                assert!(is_indoors || feet(&walk)[0] < 0.0);
                cells.push(walk.viewer_cell().unwrap());
            }
            cells.dedup();
            cells
        };
        let (there, mut back) = (leg(AHEAD, |x| x > 800.0), leg(BACK, |x| x < -160.0));
        let names: Vec<_> =
            there.iter().filter_map(|&cell| level.cell_name(cell)).filter(|&it| it != "outside").collect();
        assert_eq!(names, ["porch", "room", "cellar"]);
        back.reverse();
        assert_eq!(there, back);
        assert!((1..there.len()).all(|later| !there[..later].contains(&there[later])), "{there:?}");
    }
}
