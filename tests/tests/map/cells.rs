//! Cells follow the rooms, and part at hints and doors.

use postern::format::{self, NONE, Portal};
use postern::{Level, Point};
use postern_tests::maps::{Brush, Map, metres};

use crate::support::*;

/// Two small rooms, with a doorway between x = 256 and 288.
fn two_rooms() -> Map {
    let mut map = Map::new();
    map.room([0, 0, 0], [256, 256, 128]).room([288, 0, 0], [544, 256, 128]);
    map.doorway([256, 64, 0], [288, 192, 112]).start([64, 128, 0], 0);
    map
}

fn name_at(level: &Level<'static>, place: [i32; 3]) -> Option<&'static str> {
    level.cell_name(level.cell_at(Point::from(metres(place)))?)
}

#[test]
fn furnished_rooms_become_cells_with_a_portal_in_each_doorway() {
    let mut map = Map::new();
    for room in 0..6 {
        let (x, y) = (room * 528, room % 2 * 400);
        map.room([x, 0, 0], [x + 512, 512, 128]);
        if room > 0 {
            map.doorway([x - 16, y + 16, 0], [x, y + 80, 96]);
        }
        let crates = (0..16).map(|index| [x + 80 + index % 4 * 96, 100 + index / 4 * 80]);
        map.entity("func_detail", &[], crates.map(|[x, y]| Brush::block([x, y, 0], [x + 32, y + 32, 32], "wall")));
    }
    let level = level(&bake(map.start([32, 32, 0], 0)));
    assert_eq!([count::<format::Cell>(&level), count::<Portal>(&level)], [6, 5]);
    assert!(Shot::of(&level, [32, 450, 64], [512, 450, 64]).stats.cells <= 3);
}

#[test]
fn a_hint_face_parts_cells_that_info_cells_name() {
    let mut map = two_rooms();
    map.point("info_cell", [64, 64, 64], &[("name", "hall")]).point("info_cell", [400, 64, 64], &[("name", "study")]);
    assert!(matches!(&bake(&map).warnings[..], [only] if only.contains("`study` names no cell: this is `hall`")));
    let hint = Block::new([200, 0, 0], [208, 256, 128])
        .text_with(|normal| format!("{} 0 0 0 1 1", if normal.x < 0.0 { "hint" } else { "skip" }));
    let output = Folder::new().bake(map.text() + &entity("func_group", &[], &hint));
    assert_eq!(output.warnings, [""; 0]);
    assert_eq!([199, 201].map(|x| name_at(&level(&output), [x, 30, 30])), [Some("hall"), Some("study")]);
}

#[test]
fn a_door_closes_its_portal_only_if_it_hides_all_of_it() {
    let leaf = |from, to, texture| [Brush::block([268, from, 0], [276, to, 112], texture)];
    let closes = |furnish: &dyn Fn(&mut Map) -> &mut Map| {
        let level = level(&bake(furnish(&mut two_rooms())));
        let closes = level.file().section::<Portal>().iter().any(|portal| portal.outline.owner != NONE);
        let (eye, forward) = (glam::DVec3::new(99.0, 120.0, 60.0), glam::DVec3::X);
        let shot = Shot::new(&level, eye, forward, true);
        assert_eq!((shot.stats.cells, shot.differences(&Shot::new(&level, eye, forward, false))), (1, 0));
        closes
    };
    let unlinked = [("spawnflags", "4")];
    assert!(closes(&|map| map.entity("func_door", &[], leaf(64, 192, "wall"))));
    assert!(closes(&|map| map.entity("func_door", &[], leaf(64, 128, "wall")).entity(
        "func_door",
        &[],
        leaf(128, 192, "wall")
    )));
    assert!(closes(&|map| map.entity("func_door", &[], leaf(64, 160, "wall")).entity(
        "func_detail",
        &[],
        leaf(160, 192, "wall")
    )));
    assert!(!closes(&|map| map.entity("func_door", &[], leaf(64, 191, "wall"))));
    assert!(!closes(&|map| map.entity("func_door", &[], leaf(64, 192, "{bars"))));
    assert!(!closes(&|map| map.entity("func_door", &[("alpha", "0.5")], leaf(64, 192, "wall"))));
    assert!(!closes(&|map| map.entity("func_door", &unlinked, leaf(64, 128, "wall")).entity(
        "func_door",
        &unlinked,
        leaf(128, 192, "wall")
    )));
}

#[test]
fn what_can_be_seen_through_seals_nothing() {
    for (class, keys, texture) in [
        ("func_group", &[][..], "{bars"),
        ("func_group", &[("alpha", "0.5")], "wall"),
        ("func_group", &[], "*water"),
        ("func_group", &[], "clip"),
        ("func_detail", &[], "wall"),
    ] {
        let level =
            level(&bake(two_rooms().entity(class, keys, [Brush::block([256, 64, 0], [288, 192, 112], texture)])));
        assert!(level.cell_at(Point::from(metres([400, 64, 64]))).is_some(), "{class} {texture}");
    }
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let mut map = two_rooms();
    for index in 0..40 {
        let [x, y] = [index * 13, index * 37 % 240];
        map.brush(Brush::block([x, y, 0], [x + 30, y + 30, 20 + index], "wall").cut([x, y, 20], [index, 3, 9]));
    }
    let on =
        |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| bake(&map).bytes);
    assert!(on(1) == on(3));
}
