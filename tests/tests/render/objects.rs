//! Models, sprites and see-through faces, with a depth buffer and as a painter.

use postern::{DrawState, Instance, Movers, Stencil, StencilTest, Subject, Vec3};
use postern_bake::Options;
use postern_tests::maps;
use postern_tests::shot::{Camera, looking, random_pose};

use crate::scenes::{BALL, HOUSE, chequers, furnished};

#[test]
fn a_sprite_sliding_off_each_edge_and_corner_keeps_its_outline() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("square.facing.png");
    chequers().save(&path).unwrap();
    let sprite =
        maps::open(&postern_bake::bake(&path, &Options::default(), &|_, _| {}).unwrap().bytes).model_at(0).unwrap();
    let viewpoint = looking(Vec3::ZERO, 0.0, 0.0);
    for (aside, up) in (0..9).map(|way| ((way % 3 - 1) as f32, (way / 3 - 1) as f32)) {
        for step in 0..40 {
            let centre = Vec3::new(3.0, 0.0, 0.0) + Vec3::new(0.0, aside * 0.09, up * 0.07) * step as f32;
            let shot = Camera::new(64, 48).shoot(|frame| {
                frame.look(viewpoint);
                frame.model(&sprite, &Instance::at(centre));
            });
            for sample in shot.shown() {
                let outside_by = (shot.ray(&viewpoint, f32::from(sample.x) + 0.5, f32::from(sample.y) + 0.5) * 3.0
                    - centre)
                    .abs()
                    .max_element()
                    - 1.0;
                assert!(
                    outside_by.abs() < 0.01 || (outside_by < 0.0) == (sample.subject == Subject::Object(0)),
                    "{centre}: {sample:?}"
                );
            }
        }
    }
}

#[test]
fn a_fence_shows_what_is_behind_it_through_its_holes() {
    let viewpoint = looking(Vec3::new(2.0, 4.0, 1.0), 180.0, 0.0);
    for camera in Camera::new(96, 72).both_modes() {
        let with_ball = |x: f32| {
            camera.shoot(|frame| {
                frame.look(viewpoint);
                frame.level(&HOUSE, &Movers::new(&HOUSE));
                frame.model(&BALL, &Instance::at(Vec3::new(x, 4.0, 1.0)).scaled(0.4));
            })
        };
        let (bare, behind, before) = (camera.level(&HOUSE, viewpoint), with_ball(0.25), with_ball(0.9));
        let row: Vec<_> = bare
            .shown()
            .filter(|sample| sample.y == 36 && (20..76).contains(&sample.x))
            .map(|sample| sample.depth)
            .collect();
        assert!(
            row.iter().filter(|&&depth| depth < 1.6).count() > 20
                && row.iter().filter(|&&depth| depth > 1.95).count() > 15,
            "{row:?}"
        );
        let covers_fence = |shot: &postern_tests::shot::Shot| {
            shot.shown()
                .zip(bare.shown())
                .filter(|(shown, bare)| shown.subject == Subject::Object(0) && bare.depth < 1.6)
                .count()
        };
        assert!(behind.count(Subject::Object(0)) > 20);
        assert_eq!(covers_fence(&behind), 0);
        assert!(covers_fence(&before) > 50);
    }
}

#[test]
fn a_painter_shows_what_a_depth_buffer_does() {
    let (mut random, mut differences, mut objects) = (fastrand::Rng::with_seed(3), 0, 0);
    for _ in 0..150 {
        let viewpoint = random_pose(&HOUSE, &mut random);
        let [tested, painted] =
            Camera::new(96, 72).both_modes().map(|camera| camera.shoot(|frame| furnished(frame, viewpoint)));
        differences += tested.shown().zip(painted.shown()).filter(|(one, other)| one.subject != other.subject).count();
        objects += tested.shown().filter(|sample| matches!(sample.subject, Subject::Object(_))).count();
    }
    assert!(objects > 10_000 && differences * 100 < objects, "{differences} of {objects}");
}

#[test]
fn a_model_has_no_cracks_at_any_distance() {
    let mut random = fastrand::Rng::with_seed(4);
    for _ in 0..200 {
        let (distance, heading) = (0.55 + 6.0 * random.f32().powi(3), random.f32() * 360.0);
        let viewpoint =
            looking(Vec3::new(-distance, 0.0, 0.0), (random.f32() - 0.5) * 70.0, (random.f32() - 0.5) * 50.0);
        let shot = Camera::new(160, 120).shoot(|frame| {
            frame.look(viewpoint);
            frame.model(&BALL, &Instance::at(Vec3::ZERO).facing(heading));
        });
        for (samples, sample) in shot.samples.iter().zip(shot.shown()) {
            let ray = shot.ray(&viewpoint, f32::from(sample.x) + 0.5, f32::from(sample.y) + 0.5).normalize();
            let miss = viewpoint.eye.metres().cross(ray).length();
            assert!(miss > 0.46 || samples.len() == 2, "{viewpoint:?}: {samples:?}");
            assert!(miss < 0.51 || samples.len() == 1, "{viewpoint:?}: {samples:?}");
        }
    }
}

#[test]
fn the_stencil_confines_one_model_to_the_outline_of_another() {
    let (mask, behind) = (Instance::at(Vec3::new(3.0, 0.3, 0.0)), Instance::at(Vec3::new(6.0, -0.3, 0.0)).scaled(2.0));
    let shoot = |instances: &[Instance]| {
        Camera::new(96, 72).shoot(|frame| {
            frame.look(looking(Vec3::ZERO, 0.0, 0.0));
            instances.iter().for_each(|instance| frame.model(&BALL, instance));
        })
    };
    let unseen = DrawState {
        colour_write: false,
        depth_write: false,
        stencil: Stencil { write: Some(7), ..Stencil::default() },
        ..DrawState::default()
    };
    let (outline, whole) = (shoot(&[mask]), shoot(&[behind]));
    for (test, wants_inside) in [(StencilTest::Equal(7), true), (StencilTest::NotEqual(7), false)] {
        let gated = DrawState { stencil: Stencil { test, write: None }, ..DrawState::default() };
        let shot = shoot(&[Instance { state: unseen, ..mask }, Instance { state: gated, ..behind }]);
        assert!(shot.count(Subject::Object(1)) > 50);
        for ((shown, outline), whole) in shot.shown().zip(outline.shown()).zip(whole.shown()) {
            let shows = whole.subject != Subject::Nothing && (outline.subject != Subject::Nothing) == wants_inside;
            assert_eq!(shown.subject, if shows { Subject::Object(1) } else { Subject::Nothing });
        }
    }
}

#[test]
fn depth_can_be_ignored_or_left_unwritten() {
    let (near, far) = (Instance::at(Vec3::new(3.0, 0.0, 0.0)), Instance::at(Vec3::new(6.0, 0.0, 0.0)));
    let far_pixels = |near_state, far_state| {
        let shot = Camera::new(64, 48).shoot(|frame| {
            frame.look(looking(Vec3::ZERO, 0.0, 0.0));
            frame.model(&BALL, &Instance { state: near_state, ..near });
            frame.model(&BALL, &Instance { state: far_state, ..far });
        });
        shot.count(Subject::Object(1))
    };
    let plain = DrawState::default();
    assert_eq!(far_pixels(plain, plain), 0);
    assert!(far_pixels(plain, DrawState { depth_test: false, ..plain }) > 20);
    assert!(far_pixels(DrawState { depth_write: false, ..plain }, plain) > 20);
}

#[test]
fn a_sky_face_hides_what_is_behind_it() {
    for camera in Camera::new(64, 48).both_modes() {
        let pixels_of_ball = |height: f32| {
            let shot = camera.unculled().shoot(|frame| {
                frame.look(looking(Vec3::new(3.0, 4.0, 1.0), 0.0, 70.0));
                frame.level(&HOUSE, &Movers::new(&HOUSE));
                frame.model(&BALL, &Instance::at(Vec3::new(4.2, 4.0, height)));
            });
            shot.count(Subject::Object(0))
        };
        assert!(pixels_of_ball(3.2) > 50);
        assert_eq!(pixels_of_ball(4.45), 0);
    }
}
