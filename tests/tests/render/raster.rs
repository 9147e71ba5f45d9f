//! Clipping, the fill rule and perspective.

use postern::{Settings, Subject, Vec3, Viewpoint};
use postern_bake::Kind;
use postern_tests::shot::{Camera, Shot, looking};

use crate::scenes::{HOUSE, bake_obj};

/// Where the ray through a place on the picture meets the plane through the origin with this `normal`, and its depth.
fn strike(shot: &Shot, viewpoint: &Viewpoint, normal: Vec3, x: f32, y: f32) -> Option<(Vec3, f32)> {
    let (eye, ray) = (viewpoint.eye.metres(), shot.ray(viewpoint, x, y));
    Some(-eye.dot(normal) / ray.dot(normal)).filter(|&depth| depth > 0.0).map(|depth| (eye + ray * depth, depth))
}

#[test]
fn a_floor_keeps_every_pixel_while_its_corners_are_behind_the_eye() {
    let floor = "v -64 -64 0\nv 64 -64 0\nv 64 64 0\nv -64 64 0\nvt 0 0\nvt 8 0\nvt 8 8\nvt 0 8\nf 1/1 2/2 3/3 4/4\n";
    let (level, model) =
        (bake_obj(floor, Kind::Level).level().unwrap(), bake_obj(floor, Kind::Model).model_at(0).unwrap());
    let camera = Camera::new(64, 48);
    for heading in 0..360 {
        let viewpoint = looking(Vec3::new(3.0, -7.0, 0.25), heading as f32, -10.0);
        let as_model = camera.shoot(|frame| {
            frame.look(viewpoint);
            frame.model(&model, &postern::Instance::at(Vec3::ZERO));
        });
        for shot in [camera.level(&level, viewpoint), as_model] {
            for sample in shot.shown() {
                match strike(&shot, &viewpoint, Vec3::Z, f32::from(sample.x) + 0.5, f32::from(sample.y) + 0.5) {
                    Some((_, depth)) if depth < 40.0 => {
                        assert!((sample.depth / depth - 1.0).abs() < 0.02, "{heading}°: {sample:?}, not {depth}")
                    }
                    Some(_) => {}
                    None => assert_eq!(sample.subject, Subject::Nothing, "{heading}°: {sample:?}"),
                }
            }
        }
    }
}

#[test]
fn a_chequered_wall_that_runs_past_the_eye_keeps_straight_lines() {
    let wall = "v -20 0 -4\nv 20 0 -4\nv 20 0 4\nv -20 0 4\nvt 0 0\nvt 20 0\nvt 20 4\nvt 0 4\nf 1/1 2/2 3/3 4/4\n";
    let level = bake_obj(wall, Kind::Level).level().unwrap();
    let camera = Camera { settings: Settings { mips: false, ..Settings::new(320, 240) }, ..Camera::new(320, 240) };
    for (heading, pitch) in [(10.0, 0.0), (35.0, 25.0), (160.0, -30.0), (80.0, 5.0)] {
        let viewpoint = looking(Vec3::new(0.3, -0.8, 0.4), heading, pitch);
        let (shot, mut judged) = (camera.level(&level, viewpoint), 0);
        for (sample, &pixel) in shot.shown().zip(&shot.pixels) {
            let square = |(x, y): (f32, f32)| {
                let (point, depth) =
                    strike(&shot, &viewpoint, Vec3::Y, f32::from(sample.x) + x, f32::from(sample.y) + y)?;
                (depth < 3.0 && point.z.abs() < 4.0).then(|| [point.x.floor(), point.z.floor()])
            };
            // Between the corners of a patch, a line seen at a slant may be up to two pixels out of place.
            let around = [(-1.5, -1.5), (2.5, -1.5), (-1.5, 2.5), (2.5, 2.5)].map(square);
            if let Some([x, z]) = around[0].filter(|_| around.iter().all(|&other| other == around[0])) {
                assert_eq!(pixel, if (x + z) as i32 & 1 != 0 { 0xffff } else { 0 }, "{heading}°: {sample:?}");
                judged += 1;
            }
        }
        assert!(judged > 20_000);
    }
}

#[test]
fn solid_faces_cover_each_pixel_exactly_once() {
    let mut random = fastrand::Rng::with_seed(1);
    let faces = HOUSE.file().section::<postern::format::Face>();
    for _ in 0..200 {
        // The second and third rooms hold nothing but the door, which is drawn over the level.
        let eye = Vec3::new(9.1 + random.f32() * 7.8, 0.1 + random.f32() * 7.8, 0.1 + random.f32() * 3.8);
        let viewpoint = looking(eye, (random.f32() - 0.5) * 90.0, (random.f32() - 0.5) * 60.0);
        let shot = Camera::new(96, 72).unculled().level(&HOUSE, viewpoint);
        for samples in &shot.samples {
            let is_door = |sample: &postern::Sample| {
                let point =
                    eye + shot.ray(&viewpoint, f32::from(sample.x) + 0.5, f32::from(sample.y) + 0.5) * sample.depth;
                (point.x - 17.25).abs() < 0.1
            };
            assert!(
                matches!(samples[0].subject, Subject::Face(face) if (face as usize) < faces.len()),
                "a hole from {viewpoint:?}"
            );
            assert!(samples.len() == 1 || samples.len() == 2 && is_door(&samples[1]), "{samples:?}");
            let last = samples[samples.len() - 1];
            let x = (eye + shot.ray(&viewpoint, f32::from(last.x) + 0.5, f32::from(last.y) + 0.5) * last.depth).x;
            assert!(x < 17.5, "a gap between the door and its frame from {viewpoint:?}: {samples:?}");
        }
    }
}

#[test]
fn an_eye_a_centimetre_from_a_wall_sees_only_the_wall() {
    for heading in [-30.0, 0.0, 20.0] {
        let shot = Camera::new(64, 48).level(&HOUSE, looking(Vec3::new(25.99, 4.0, 2.0), heading, 10.0));
        assert!(shot.shown().all(|sample| sample.depth < 0.03), "{heading}°");
    }
}

#[test]
fn a_wall_seen_edge_on_is_never_deeper_than_its_far_end() {
    for step in 0..200 {
        let viewpoint = looking(Vec3::new(18.5, 0.002 + step as f32 * 1e-4, 2.0), step as f32 * 0.037, 3.0);
        let shot = Camera::new(64, 48).level(&HOUSE, viewpoint);
        let farthest = shot.shown().map(|sample| sample.depth).fold(0.0, f32::max);
        assert!(farthest < 8.6, "{farthest} from {viewpoint:?}");
    }
}
