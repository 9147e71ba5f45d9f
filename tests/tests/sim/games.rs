//! What `Walk` and `Orbit` show, and levels made of meshes.

use std::fmt::Write;

use postern::walk::{Orbit, Walk};
use postern::{Baked, Controls, Game, Model, Renderer, Settings};
use postern_bake::{Kind, Options, Up};
use postern_tests::maps;
use postern_tests::roam::{AHEAD, BACK, IDLE, hold, watch};

use crate::levels::{assert_near, hall};

const SIDE: usize = 64;

fn character() -> Model<'static> {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../demo/assets/models/player.glb");
    let output = postern_bake::bake(path.as_ref(), &Options::default(), &|_, _| {}).unwrap();
    maps::open(&output.bytes).model("player").unwrap()
}

fn picture<'a>(game: &impl Game<'a>) -> Vec<u16> {
    let mut pixels = Vec::new();
    let settings = Settings::new(SIDE as u16, SIDE as u16);
    Renderer::new().render(&settings, |frame| game.draw(frame), |band| pixels.extend_from_slice(band.pixels()));
    pixels
}

/// Bakes an OBJ file of these triangles, with Z up.
fn mesh(triangles: impl IntoIterator<Item = [[f32; 3]; 3]>, kind: Kind) -> Baked<'static> {
    let (folder, mut text) = (tempfile::tempdir().unwrap(), String::new());
    for triangle in triangles {
        triangle.iter().for_each(|[x, y, z]| writeln!(text, "v {x} {y} {z}").unwrap());
        text += "f -3 -2 -1\n";
    }
    let path = folder.path().join("mesh.obj");
    std::fs::write(&path, text).unwrap();
    let options = Options { kind: Some(kind), up: Up::Z, ..Options::default() };
    maps::open(&postern_bake::bake(&path, &options, &|_, _| {}).unwrap().bytes)
}

#[test]
fn a_walk_is_still_only_when_its_picture_has_not_changed() {
    let mut walk = Walk::new(hall().level()).with_character(character());
    let changes: [fn(&mut Walk); 5] = [
        |walk| hold(walk, Controls { strafe: 1.0, jump: true, ..AHEAD }, 5),
        |walk| walk.set_first_person(true),
        |walk| _ = walk.put(postern::Vec3::ONE, 1.0),
        |walk| walk.camera.fov = 1.5,
        |walk| walk.set_flying(true),
    ];
    for change in changes {
        let mut last = picture(&walk);
        change(&mut walk);
        watch(&mut walk, IDLE, 180, |walk| {
            assert!(std::mem::replace(&mut last, picture(walk)) == last || !walk.is_still());
        });
        assert!(walk.is_still());
    }
}

#[test]
fn the_character_shows_unless_the_eye_is_nearly_inside_it() {
    let mut plain = Walk::new(hall().level());
    assert_ne!(picture(&plain.clone().with_character(character())), picture(&plain));
    hold(&mut plain, BACK, 300);
    assert_eq!(picture(&plain.clone().with_character(character())), picture(&plain));
}

#[test]
fn an_orbit_frames_a_model_of_any_size() {
    for size in [0.004, 1.0, 900.0] {
        let [a, b, c, d] =
            [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]].map(|it| it.map(|at| at * size));
        let mut orbit =
            Orbit::new(mesh([[a, c, b], [a, b, d], [a, d, c], [b, c, d]], Kind::Model).model_at(0).unwrap());
        for _ in 0..8 {
            let pixels = picture(&orbit);
            let shown: Vec<_> = (0..SIDE * SIDE).filter(|&at| pixels[at] != Orbit::BACKGROUND).collect();
            assert!(shown.len() > SIDE * SIDE / 20, "{size}: {}", shown.len());
            assert!(shown.iter().all(|at| [at / SIDE, at % SIDE].iter().all(|at| (1..SIDE - 1).contains(at))));
            orbit.tick(Controls { look: [0.8, 0.0], ..IDLE });
        }
        orbit.tick(Controls { zoom: f32::NAN, look: [f32::NAN; 2], ..IDLE });
        assert!(orbit.is_still());
    }
}

#[test]
fn each_press_of_action_plays_the_next_clip() {
    let mut orbit = Orbit::new(character());
    for clip in character().clips().cycle().take(7) {
        assert!(orbit.animation().clip() == Some(clip) && !orbit.is_still());
        [true, true, false].into_iter().for_each(|action| orbit.tick(Controls { action, ..IDLE }));
    }
}

#[test]
fn a_bowl_of_triangles_is_walked_without_snagging_or_falling_through() {
    let height = |x: f32, y: f32| (x * x + y * y) / 60.0;
    let corner = |x: i32, y: i32| {
        let [x, y] = [x as f32 + y as f32 * 0.2, y as f32 - x as f32 * 0.2];
        [x, y, height(x, y)]
    };
    let squares = (-14..14).flat_map(|x| (-14..14).map(move |y| [(x, y), (x + 1, y), (x + 1, y + 1), (x, y + 1)]));
    let triangles =
        squares.map(|square| square.map(|(x, y)| corner(x, y))).flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]);
    let mut walk = Walk::new(mesh(triangles, Kind::Level).level().unwrap());
    walk.put(postern::Vec3::Z * 0.2, 0.0);
    let controls = Controls { turn: 0.33, ..AHEAD };
    hold(&mut walk, controls, 30);
    let mut last = walk.feet().metres();
    watch(&mut walk, controls, 900, |walk| {
        let feet = walk.feet().metres();
        // A box rests on its uphill corner.
        assert_near(feet.z, height(feet.x.abs() + 0.45, feet.y.abs() + 0.45), 0.02);
        assert!((feet - std::mem::replace(&mut last, feet)).truncate().length() > 0.07, "slowed at {feet}");
    });
}
