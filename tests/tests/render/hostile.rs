//! Nothing that the runtime is given makes it panic or hang. Tests run with overflow checks on.

use postern::format::{self, Header};
use postern::glam::Mat3;
use postern::walk::Walk;
use postern::{
    Animation, Baked, Controls, Frame, Game, Instance, Movers, MovingLight, OpenError, Point, Renderer, Settings,
    Shading, Vec3, Viewpoint,
};
use postern_tests::shot::{Camera, looking};
use rayon::prelude::*;

use crate::scenes::{BALL, HOUSE, furnished};

fn wild(random: &mut fastrand::Rng) -> f32 {
    const ODD: [f32; 10] = [f32::NAN, f32::INFINITY, f32::MAX, f32::MIN_POSITIVE, 0.0, 1e-6, 1e9, 1024.0, 2048.0, 1.0];
    let size = match random.u8(..8) {
        0 => ODD[random.usize(..ODD.len())],
        1 => f32::from_bits(random.u32(..)),
        2 => random.f32() * 3000.0,
        3 => random.u8(..32) as f32 / 2.0,
        _ => random.f32() * 9.0,
    };
    if random.u8(..5) == 0 { -size } else { size }
}

fn wild_vector(random: &mut fastrand::Rng) -> Vec3 {
    Vec3::from_array(std::array::from_fn(|_| wild(random)))
}

fn wild_point(random: &mut fastrand::Rng) -> Point {
    if random.u8(..16) == 0 { Point(std::array::from_fn(|_| random.i32(..))) } else { wild_vector(random).into() }
}

fn wild_camera(random: &mut fastrand::Rng) -> Camera {
    let (width, height) = match random.u8(..40) {
        0 => (Settings::MAX_SIZE, random.u16(1..3)),
        1 => (random.u16(1..3), Settings::MAX_SIZE),
        _ => (random.u16(1..80), random.u16(1..40)),
    };
    let shading = [Shading::Lit, Shading::Lit, Shading::Textured, Shading::Gouraud, Shading::Flat][random.usize(..5)];
    let settings =
        Settings { shading, painter: random.bool(), portals: random.u8(..4) > 0, ..Settings::new(width, height) };
    let words = if height < 40 && random.u8(..8) == 0 { random.usize(..300) } else { 5000 };
    Camera { settings, words, band_rows: random.usize(1..20), probed: random.u8(..8) == 0 }
}

fn wild_frame(frame: &mut Frame<'_, 'static>, file: Baked<'static>, seed: u64) {
    let random = &mut fastrand::Rng::with_seed(seed);
    let cell = (random.u8(..4) == 0).then(|| postern::CellId(random.u16(..5)));
    let fov = if random.bool() { Viewpoint::FOV } else { wild(random) };
    frame.look(Viewpoint { eye: wild_point(random), forward: wild_vector(random) - 3.0, fov, cell });
    frame.set_time(random.u32(..));
    frame.light(MovingLight { position: wild_point(random), radius: wild(random), brightness: wild(random) });
    if let Some(level) = file.level().filter(|_| random.u8(..8) > 0) {
        frame.level(&level, &Movers::new(&level));
    }
    for model in [Some(*BALL), file.model_at(random.usize(..4))].into_iter().flatten() {
        let mut animation = Animation::looped(model.clip_at(0));
        animation.advance(wild(random));
        let axes = if random.bool() {
            Mat3::IDENTITY * wild(random)
        } else {
            Mat3::from_cols_array(&std::array::from_fn(|_| wild(random)))
        };
        let light = random.bool().then(|| wild(random));
        frame.model(&model, &Instance { axes, light, ..Instance::at(wild_point(random)).playing(animation) });
    }
    frame.particle(wild_point(random), wild(random), 1);
    frame.shadow(wild_point(random), wild(random));
    frame.line(wild_point(random), wild_point(random), 2);
}

fn draws_hostile_poses(count: u64) {
    let files = [HOUSE.file(), Baked::open(postern_demo::FILE).unwrap()];
    (0..count).into_par_iter().for_each(|seed| {
        let camera = wild_camera(&mut fastrand::Rng::with_seed(!seed));
        let shot = camera.shoot(|frame| wild_frame(frame, files[seed as usize % 2], seed));
        assert_eq!(shot.pixels.len(), shot.size[0] * shot.size[1]);
    });
}

/// `file` with a few bytes of one section or of its header changed, and its checksum made right.
fn mutated(file: Baked, random: &mut fastrand::Rng) -> Vec<u32> {
    let mut words: Vec<u32> = bytemuck::cast_slice(file.bytes()).to_vec();
    let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut words);
    let header: Header = bytemuck::pod_read_unaligned(&bytes[..size_of::<Header>()]);
    let mut places: Vec<_> =
        header.sections.iter().map(|it| it.offset as usize..(it.offset + it.length) as usize).collect();
    places.push(4..size_of::<Header>());
    places.retain(|place| !place.is_empty());
    let place = places.swap_remove(random.usize(..places.len()));
    for _ in 0..1 << random.u8(..5) {
        let at = random.usize(place.clone());
        match random.u8(..4) {
            0 => bytes[at] ^= 1 << random.u8(..8),
            1 => bytes[at] = [0, 0x7f, 0x80, 0xff][random.usize(..4)],
            2 => bytes[at & !3..][..4].copy_from_slice(&[0, i32::MIN, i32::MAX, -1][random.usize(..4)].to_le_bytes()),
            _ => bytes[at] = random.u8(..),
        }
    }
    words[3] = format::checksum(bytes);
    words
}

fn refuses_or_draws_damaged_files(count: u64) {
    let files = [
        HOUSE.file(),
        HOUSE.file(),
        Baked::open(postern_demo::CHARACTER).unwrap(),
        Baked::open(postern_demo::FILE).unwrap(),
    ];
    let opens = |seed: &u64| {
        let random = &mut fastrand::Rng::with_seed(*seed);
        let words = mutated(files[*seed as usize % 4], random);
        let Ok(file) = Baked::open(bytemuck::cast_slice(&words)) else { return false };
        let mut walk = file.level().map(Walk::new);
        for _ in 0..3 {
            walk.iter_mut().for_each(|walk| {
                walk.tick(Controls { forward: 1.0, look: [random.f32() * 6.0, 0.0], jump: true, ..Controls::default() })
            });
        }
        wild_camera(random).shoot(|frame| match (&walk, file.model_at(0)) {
            (Some(walk), _) => walk.draw(frame),
            (None, Some(model)) => {
                frame.look(looking(Vec3::new(-2.0, 0.0, 1.0), 0.0, 0.0));
                frame.model(&model, &Instance::at(Vec3::ZERO).playing(Animation::looped(model.clip_at(1))));
            }
            (None, None) => {}
        });
        true
    };
    let opened = (0..count).into_par_iter().filter(opens).count() as u64;
    assert!((count / 10..count * 9 / 10).contains(&opened), "{opened} opened");
}

#[test]
fn hostile_poses_are_drawn() {
    draws_hostile_poses(3_000);
}

#[test]
fn damaged_files_are_refused_or_drawn() {
    refuses_or_draws_damaged_files(3_000);
}

#[test]
#[ignore = "long; CI runs it"]
fn a_hundred_thousand_of_each() {
    draws_hostile_poses(100_000);
    refuses_or_draws_damaged_files(100_000);
}

#[test]
fn a_file_that_is_not_whole_or_is_too_new_is_refused_by_name() {
    let whole = HOUSE.file().bytes();
    let changed = |at: usize, to: u32| {
        let mut words: Vec<u32> = bytemuck::cast_slice(whole).to_vec();
        words[at] = to;
        Baked::open(bytemuck::cast_slice(&words)).err()
    };
    assert_eq!(changed(0, 0), Some(OpenError::NotBaked));
    assert_eq!(changed(1, 2), Some(OpenError::NewerVersion(2)));
    assert_eq!(changed(500, 0x1234_5678), Some(OpenError::Checksum));
    for length in (4..whole.len()).step_by(997) {
        assert!(matches!(Baked::open(&whole[..length]), Err(OpenError::CutOff { .. })));
    }
}

#[test]
fn the_least_capacities_and_impossible_sizes_report_what_they_drop() {
    let draw = |frame: &mut Frame<'_, 'static>| furnished(frame, looking(Vec3::new(1.0, 1.0, 1.5), 30.0, 0.0));
    let mut rows = 0;
    assert!(
        Renderer::<0, 64>::with_capacities()
            .render(&Settings::new(64, 48), draw, |band| rows += band.rows().len())
            .dropped
            > 0
    );
    assert_eq!(rows, 48);
    for (width, height) in [(0, 10), (65, 48), (u16::MAX, 1), (1, u16::MAX)] {
        assert!(
            Renderer::<4000, 64>::with_capacities().render(&Settings::new(width, height), draw, |_| {}).dropped > 0
        );
    }
}
