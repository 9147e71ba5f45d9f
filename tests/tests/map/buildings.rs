//! Buildings with portal brushes, in the outdoors and placed from other maps.

use glam::DVec3;
use postern::format::{self, OUTDOORS};
use postern::{Level, Point};
use postern_tests::maps::{Map, metres};

use crate::support::*;

/// A room with a doorway in its south wall, between y = -16 and 0.
fn house() -> Map {
    let mut map = Map::new();
    map.room([0, 0, 0], [256, 192, 128]).opening([96, -16, 0], [160, 0, 96]);
    map
}

fn layer_at(level: &Level, place: [i32; 3]) -> Option<u8> {
    level.layer_of(level.cell_at(Point::from(metres(place)))?)
}

fn placing(file: &str, origin: &str, angle: &str) -> String {
    entity("misc_external_map", &[("_external_map", file), ("origin", origin), ("angle", angle)], "")
}

#[test]
fn each_interior_is_a_layer_that_starts_at_the_outer_face_of_its_portal_brush() {
    let mut map = house();
    map.room([512, 0, 0], [768, 192, 128]).opening([600, -16, 32], [660, 0, 96]).start([0, -200, 0], 90);
    let output = bake(&map);
    assert_eq!(output.warnings, [""; 0]);
    let level = level(&output);
    let [far, step, sill, first, second, wall] =
        [[9000, 0, 0], [128, -17, 9], [128, -15, 9], [9, 9, 9], [600, 9, 9], [9, -8, 9]]
            .map(|place| layer_at(&level, place));
    assert_eq!([far, step, sill, wall], [Some(OUTDOORS), Some(OUTDOORS), first, None]);
    assert!(first > far && second > far && first != second);
    let openings = level.file().section::<format::Face>().iter().filter(|face| face.kind == format::Face::OPENING);
    assert_eq!([count::<format::Cell>(&level), count::<format::Portal>(&level), openings.count()], [3, 2, 4]);
    assert_eq!(Shot::of(&level, [128, -100, 48], [128, 0, 48]).reach(), 292.0);
}

#[test]
fn a_sky_box_may_stand_around_the_outdoors() {
    let sky = texts(&Block::new([-512; 3], [512; 3]).shell(), "sky 0 0 0 1 1");
    let level = level(&Folder::new().bake(house().text() + &entity("func_group", &[], &sky)));
    assert_eq!(
        [[0, -99, 0], [9, 9, 9], [0, 0, 600]].map(|place| layer_at(&level, place)),
        [Some(OUTDOORS), Some(1), None]
    );
}

#[test]
fn a_building_that_leaks_is_reported_at_the_gap_and_still_drawn() {
    let output = bake(house().doorway([200, 192, 100], [201, 208, 110]));
    assert!(output.warnings[0].contains("building leaks"));
    assert!(Block::new([200, 192, 100], [201, 208, 110]).clearance(place_in_warning(&output)) <= 1.0);
    assert_eq!(Shot::of(&level(&output), [128, -100, 48], [128, 0, 48]).reach(), 292.0);

    let output = bake(house().block([400, 0, 0], [464, 8, 96], "portal"));
    assert!(place_in_warning(&output).distance(DVec3::new(432.0, 4.0, 48.0)) < 80.0);
}

#[test]
fn a_placed_map_looks_the_same_from_the_same_place_in_it() {
    let folder = Folder::new();
    folder.write("parts/House.map", house().start([40, 30, 0], 10).text());
    let alone = level(&folder.bake(house().text()));
    for degrees in [0.0f64, 90.0, 33.0] {
        let output = folder.bake(world("") + &placing(r"parts\house.map", "1000 -501 37", &degrees.to_string()));
        assert_eq!(output.warnings, [""; 0]);
        let (level, turn) = (level(&output), glam::DMat3::from_rotation_z(degrees.to_radians()));
        let moved = |point: DVec3| turn * point + DVec3::new(1000.0, -501.0, 37.0);
        let (eye, forward) = (DVec3::new(110.3, -70.1, 50.7), DVec3::new(0.2, 1.0, -0.1));
        let shot = Shot::new(&level, moved(eye), turn * forward, true);
        assert!(shot.differences(&Shot::new(&alone, eye, forward, true)) < WIDTH * HEIGHT / 50);
        assert!((level.info().start.metres().as_dvec3() * 32.0).distance(moved(DVec3::new(40.0, 30.0, 0.0))) < 0.01);
        assert!((f64::from(level.info().start_heading).to_degrees() - degrees - 10.0).abs() < 0.01);
    }
}

#[test]
fn each_copy_of_a_placed_map_has_its_own_names() {
    let folder = Folder::new();
    let mut map = house();
    map.point("bell", [9, 9, 9], &[("targetname", "bell")]).point(
        "rope",
        [9, 9, 9],
        &[("target", "bell"), ("killtarget", "town")],
    );
    folder.write("house.map", map.text());
    let level =
        level(&folder.bake(world("") + &placing("house.map", "0 0 0", "0") + &placing("house.map", "999 0 0", "0")));
    let ropes = level.entities().filter(|entity| entity.class() == "rope");
    let targets: Vec<_> = ropes.map(|rope| ["target", "killtarget"].map(|key| rope.get(key).unwrap())).collect();
    assert_eq!(targets, [["bell", "town"], ["bell.2", "town"]]);
    assert_eq!(level.entity("bell.2").unwrap().origin().metres(), metres([1008, 9, 9]));
}

#[test]
fn maps_that_place_themselves_or_multiply_without_end_are_refused() {
    let folder = Folder::new();
    folder.write("inner.map", world("") + &placing("level.map", "0 0 0", "0"));
    assert_eq!(
        folder.refusal(world("") + &placing("inner.map", "0 0 0", "0")),
        (Some(4), "`level.map` is placed inside itself".into())
    );
    assert!(folder.refusal(world("") + &placing("gone.map", "0 0 0", "0")).1.contains("`gone.map`"));
    for depth in 0..9 {
        folder.write(
            &format!("{depth}.map"),
            world("") + &placing(&format!("{}.map", depth + 1), "0 0 0", "0").repeat(10),
        );
    }
    folder.write("9.map", world(""));
    assert!(folder.refusal(world("") + &placing("0.map", "0 0 0", "0")).1.contains("limit of 60000"));
}
