//! The faces that are baked are the surface of the brushes, however these overlap.

use glam::{DMat3, DVec3, EulerRot};
use postern::{Level, Point, format};
use postern_tests::maps::{Brush, Map, metres};

use crate::support::*;

fn start_at(DVec3 { x, y, z }: DVec3) -> String {
    entity("info_player_start", &[("origin", &format!("{x} {y} {z}"))], "")
}

/// Looks about from `poses` places in `space`: every depth is that of the blocks, with portals and without.
fn assert_draws(level: &Level, blocks: &[Block], space: &Block, poses: usize, random: &mut fastrand::Rng) {
    let mut vector = || DVec3::new(random.f64(), random.f64(), random.f64()) * 2.0 - 1.0;
    let candidates =
        std::iter::repeat_with(|| (space.centre + space.half * vector(), vector().with_z(vector().z / 2.0)));
    for (eye, forward) in
        candidates.filter(|(eye, _)| blocks.iter().all(|block| block.clearance(*eye) > 2.0)).take(poses)
    {
        let shot = Shot::new(level, eye, forward, true);
        assert!(shot.wrong_depths(blocks) <= 1, "{} wrong from {eye} along {forward}", shot.wrong_depths(blocks));
        assert_eq!(shot.differences(&Shot::new(level, eye, forward, false)), 0, "from {eye} along {forward}");
    }
}

#[test]
fn a_box_crossed_by_a_slanted_brush_keeps_its_faces() {
    let room = Block::new([-160; 3], [160; 3]);
    let turn = DMat3::from_rotation_z(std::f64::consts::FRAC_PI_4);
    let slanted = Block { centre: DVec3::new(20.37, -11.113, 0.0), half: DVec3::new(70.7107, 13.25, 32.0), turn };
    let blocks = [room.shell(), vec![Block::new([-32; 3], [32; 3]), slanted]].concat();
    let output = Folder::new().bake(world(&texts(&blocks, PLAIN)) + &start_at(DVec3::splat(99.0)));
    assert_eq!(output.warnings, [""; 0]);
    assert_draws(&level(&output), &blocks, &room, 30, &mut fastrand::Rng::with_seed(1));
}

/// Blocks on a coarse grid, so that many faces coincide; some are then nudged by a hair, and some turned.
fn clutter(room: &Block, random: &mut fastrand::Rng) -> Block {
    let mut vector = || DVec3::new(random.f64(), random.f64(), random.f64());
    let centre = room.centre + (room.half * (vector() * 2.0 - 1.0) / 32.0).round() * 32.0;
    let half = (vector().powf(2.0) * 4.0).ceil() * 32.0;
    let (shift, angles) = (vector() - 0.5, vector() - 0.5);
    let [nudge, twist] =
        [[0.0, 0.0, 0.002, 0.01, 0.3], [0.0, 0.0, 1e-5, 1e-3, 6.0]].map(|sizes| random.choice(sizes).unwrap());
    let turn = DMat3::from_euler(EulerRot::XYZ, angles.x * twist, angles.y * twist, angles.z * twist);
    Block { centre: centre + shift * nudge, half, turn }
}

#[test]
fn random_brushwork_draws_as_it_traces() {
    let folder = Folder::new();
    for seed in [0, 1, 2, 3, 4, 5, 6, 7, 8, 25, 48, 97, 118] {
        let mut random = fastrand::Rng::with_seed(seed);
        let far = if seed % 4 == 0 { 30_000 } else { 0 };
        let room = Block::new([far, far, 0], [far + 1024, far + 768, 192]);
        let clutter: Vec<_> = (0..40).map(|_| clutter(&room, &mut random)).collect();
        let (structure, detail) = clutter.split_at(random.usize(10..=40));
        // Without an entity, every space is kept.
        let text = world(&(texts(&room.shell(), PLAIN) + &texts(structure, PLAIN)))
            + &entity("func_detail", &[], &texts(detail, PLAIN));
        assert_draws(&level(&folder.bake(text)), &[room.shell(), clutter].concat(), &room, 10, &mut random);
    }
}

#[test]
fn a_gap_of_one_unit_is_drawn_and_reported() {
    let room = Block::new([0, 0, 0], [512, 256, 128]);
    let mut blocks = room.shell();
    blocks[1] = Block::new([512, -16, -16], [528, 100, 144]);
    blocks.extend([Block::new([512, 101, -16], [528, 272, 144]), Block::new([600, 0, 0], [616, 256, 128])]);
    let output = Folder::new().bake(world(&texts(&blocks, PLAIN)) + &start_at(DVec3::splat(40.0)));
    assert!(output.warnings[0].contains("leaks: this info_player_start"));
    let place = place_in_warning(&output);
    assert!(Block::new([512, 100, 0], [528, 101, 128]).clearance(place) <= 1.0, "{place}");
    assert_eq!(Shot::new(&level(&output), DVec3::new(500.0, 100.5, 64.0), DVec3::X, true).reach(), 100.0);
    assert_draws(&level(&output), &blocks, &room, 20, &mut fastrand::Rng::with_seed(2));
}

#[test]
fn a_room_has_six_faces_whatever_is_hidden_in_and_around_it() {
    let mut map = Map::new();
    map.room([0, 0, 0], [256, 256, 128]).start([32, 32, 0], 0).room([512, 0, 0], [640, 64, 64]);
    map.block([64, 64, -16], [128, 128, 0], "wall").block([0, 0, -99], [64, 64, -8], "unseen");
    map.entity("func_detail", &[], [Brush::block([-12, 0, 0], [-4, 64, 64], "unseen")]);
    let bare = level(&bake(&map));
    assert_eq!([count::<format::Face>(&bare), count::<format::Cell>(&bare)], [6, 1]);
    assert_eq!(bare.cell_at(Point::from(metres([600, 32, 32]))), None);
    let with_unseen = count::<format::Texture>(&bare);
    map.entity("func_detail", &[], [Brush::block([96, 96, 0], [128, 128, 128], "unseen")]);
    let pillared = level(&bake(&map));
    assert_eq!([count::<format::Face>(&pillared), count::<format::Texture>(&pillared)], [10, with_unseen + 1]);
}

#[test]
fn an_entity_on_a_floor_keeps_its_room_and_one_on_a_roof_is_no_leak() {
    let mut map = Map::new();
    map.room([0, 0, 0], [256, 256, 128]).start([32, 32, 0], 0).room([512, 0, 0], [640, 64, 64]);
    let output = bake(map.point("info_teleport_destination", [600, 32, 0], &[]).point("light", [9, 9, 144], &[]));
    assert_eq!((count::<format::Face>(&level(&output)), output.warnings.len()), (12, 0));
}

#[test]
fn a_ball_and_a_cone_of_many_faces_stay_within_the_depth_of_a_tree() {
    let ball = |index: u32| {
        let (z, angle) = (f64::from(index) / 150.0 - 0.997, f64::from(index) * 2.399_963);
        glam::DVec2::from_angle(angle).extend(0.0) * (1.0 - z * z).sqrt() + DVec3::Z * z
    };
    let cone = |index: u32| match index {
        0 => DVec3::NEG_Z,
        _ => glam::DVec2::from_angle(f64::from(index) / 299.0 * std::f64::consts::TAU).extend(0.5).normalize(),
    };
    for normal in [&ball as &dyn Fn(u32) -> DVec3, &cone] {
        let face = |normal: DVec3| {
            let (first, second) = normal.any_orthonormal_pair();
            let points = [DVec3::ZERO, second, first].map(|step| (normal + step) * 256.0);
            points.map(|DVec3 { x, y, z }| format!("( {x} {y} {z} ) ")).concat() + PLAIN + "\n"
        };
        let level = level(
            &Folder::new().bake(world(&format!("{{\n{}}}\n", (0..300).map(normal).map(face).collect::<String>()))),
        );
        assert_eq!(level.cell_at(Point::default()), None);
        for index in 0..300 {
            assert_eq!(Shot::new(&level, normal(index) * 300.0, -normal(index) + DVec3::X * 1e-3, true).reach(), 44.0);
        }
    }
}

#[test]
fn only_a_skip_face_that_seals_hides_what_is_behind_it() {
    let west_is_skip = |normal: DVec3| if normal.x < 0.0 { "skip 0 0 0 1 1" } else { PLAIN }.to_owned();
    let mut walls = Block::new([0, 0, 0], [256, 256, 128]).shell();
    let east = walls.remove(1).text_with(west_is_skip);
    let (near, far) =
        (Block::new([64, 0, 0], [96, 64, 128]).text_with(west_is_skip), Block::new([128, 0, 0], [160, 64, 128]));
    let brushes = texts(&walls, PLAIN) + &east + &near + &far.text(PLAIN);
    let output = Folder::new().bake(world(&brushes) + &start_at(DVec3::splat(32.0)));
    assert_eq!(output.warnings, [""; 0]);
    assert_eq!(Shot::of(&level(&output), [32, 32, 64], [99, 32, 64]).reach(), 96.0);
    assert_eq!(Shot::of(&level(&output), [32, 200, 64], [99, 200, 64]).reach(), f64::INFINITY);
}

#[test]
fn each_class_and_tool_is_drawn_and_solid_as_its_name_says() {
    for (class, texture, drawn, solid) in [
        ("func_group", "wall", true, true),
        ("func_detail", "wall", true, true),
        ("func_wall", "wall", true, true),
        ("func_of_another_game", "wall", true, true),
        ("func_train", "wall", true, true),
        ("func_illusionary", "wall", true, false),
        ("func_detail_illusionary", "wall", true, false),
        ("func_group", "*water", true, false),
        ("func_group", "tools/clip", false, true),
        ("func_group", "skip", false, true),
        ("func_group", "hint", false, false),
        ("func_areaportal", "wall", false, false),
        ("trigger_once", "wall", false, false),
        ("volume_of_another_game", "trigger", false, false),
        ("func_wall", "origin", false, false),
    ] {
        let mut map = Map::new();
        map.room([0, 0, 0], [256, 128, 128]).start([32, 64, 0], 0).point("light", [200, 64, 64], &[]);
        map.entity(class, &[], [Brush::block([128, 0, 0], [144, 128, 128], texture)]);
        let folder = Folder::new();
        folder.image("textures/#water.png", &plain([0, 0, 255]));
        let level = level(&folder.bake(map.text()));
        assert_eq!(Shot::of(&level, [32, 64, 64], [99, 64, 64]).reach() == 96.0, drawn, "{class} {texture}");
        let (mut body, mut movers) = (postern::Body::new(&level, metres([32, 64, 0])), postern::Movers::new(&level));
        for _ in 0..120 {
            body.tick(&level, &mut movers, postern::Stride { direction: glam::Vec3::X, ..postern::Stride::default() });
        }
        assert_eq!(body.feet().metres().x < 4.0, solid, "{class} {texture}");
    }
}

#[test]
fn a_wall_for_deathmatch_only_is_left_out() {
    for (flags, reach) in [("1792", 224.0), ("768", 96.0)] {
        let mut map = Map::new();
        map.room([0, 0, 0], [256, 128, 128]).start([32, 64, 0], 0);
        map.entity("func_wall", &[("spawnflags", flags)], [Brush::block([128, 0, 0], [144, 128, 128], "wall")]);
        assert_eq!(Shot::of(&level(&bake(&map)), [32, 64, 64], [99, 64, 64]).reach(), reach);
    }
}

#[test]
fn a_map_without_a_start_begins_on_its_floor() {
    let mut map = Map::new();
    map.room([0, 0, 64], [256, 256, 192]);
    assert_eq!(level(&bake(&map)).info().start.metres(), metres([128, 128, 64]));
    // Some games put a start's origin at the feet.
    map.point("info_player_deathmatch", [32, 32, 64], &[("angles", "0 90 0")]);
    let info = *level(&bake(&map)).info();
    assert_eq!((info.start.metres(), info.start_heading), (metres([32, 32, 64]), std::f32::consts::FRAC_PI_2));
}
