//! Cells and portals never change the picture.

use postern::{Instance, Movers, Point, Subject, Vec3, Viewpoint};
use postern_tests::shot::{Camera, Shot, looking, random_pose};

use crate::scenes::{BALL, HOUSE, furnished};

/// The picture with portals, which must equal the one without.
fn checked(viewpoint: Viewpoint, ball: Vec3) -> Shot {
    let camera = Camera::new(96, 72);
    let [culled, whole] = [camera, camera.unculled()].map(|camera| {
        camera.shoot(|frame| {
            frame.look(viewpoint);
            frame.level(&HOUSE, &Movers::new(&HOUSE));
            frame.model(&BALL, &Instance::at(ball));
        })
    });
    assert_eq!(culled.differences(&whole), 0, "{viewpoint:?}");
    culled
}

#[test]
fn random_poses_look_the_same_without_portals() {
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..200 {
        let viewpoint = random_pose(&HOUSE, &mut random);
        for camera in Camera::new(96, 72).unprobed().both_modes() {
            let [culled, whole] =
                [camera, camera.unculled()].map(|camera| camera.shoot(|frame| furnished(frame, viewpoint)));
            assert_eq!(culled.differences(&whole), 0, "{viewpoint:?}");
        }
    }
}

#[test]
fn a_room_is_seen_through_both_of_its_windows() {
    let viewpoint = looking(Vec3::new(3.0, 4.0, 1.75), 0.0, 0.0);
    for y in [0.6, 7.4] {
        let shot = checked(viewpoint, Vec3::new(10.5, y, 1.75));
        assert!(shot.count(Subject::Object(0)) > 20 && shot.stats.cells == 2, "{y}: {:?}", shot.stats);
    }
    assert_eq!(checked(looking(Vec3::new(3.0, 4.0, 1.75), 180.0, 0.0), Vec3::ZERO).stats.cells, 1);
}

#[test]
fn an_eye_that_creeps_through_a_portal_sees_both_cells_from_either() {
    let cells = [8.4, 8.6].map(|x| HOUSE.cell_at(Point::new(x, 1.5, 1.75)));
    assert_ne!(cells[0], cells[1]);
    for tenths_of_a_millimetre in -6i32..=6 {
        for heading in [0.0, 60.0, 90.0, 180.0, 270.0] {
            let viewpoint = looking(Vec3::new(8.5 + tenths_of_a_millimetre as f32 * 1e-4, 1.5, 1.75), heading, -5.0);
            let shot = checked(viewpoint, Vec3::ZERO);
            // Only the sky light, which is well above the eye, shows no face.
            assert!(shot.shown().all(|sample| sample.subject != Subject::Nothing || sample.y < 16));
            for cell in cells.into_iter().filter(|_| tenths_of_a_millimetre.abs() < 2) {
                assert_eq!(checked(Viewpoint { cell, ..viewpoint }, Vec3::ZERO).differences(&shot), 0);
            }
        }
    }
}

#[test]
fn a_jump_to_a_distant_cell_is_right_at_once() {
    let (here, there) = (Vec3::new(3.0, 4.0, 1.5), Vec3::new(21.0, 4.0, 1.5));
    let seen =
        |eye: Vec3, ball: Vec3| checked(looking(eye, 0.0, 0.0), ball + Vec3::X * 2.0).count(Subject::Object(0)) > 0;
    assert_eq!([seen(here, here), seen(here, there), seen(there, there)], [true, false, true]);
}

#[test]
fn an_eye_in_a_wall_or_outside_is_reported_and_still_gets_a_picture() {
    for eye in [Vec3::new(-0.25, 4.0, 2.0), Vec3::new(-9.0, 4.0, 2.0)] {
        let shot = checked(looking(eye, 0.0, 0.0), Vec3::ZERO);
        assert_eq!(shot.stats.viewer_cell, None);
        assert!(shot.count(Subject::Nothing) < 96 * 72 - 500);
    }
}

#[test]
fn a_shut_door_closes_its_portal() {
    let viewpoint = looking(Vec3::new(11.0, 4.0, 1.5), 0.0, 0.0);
    let (mut movers, camera, mut cells) = (Movers::new(&HOUSE), Camera::new(96, 72).unprobed(), Vec::new());
    for tick in 0..40 {
        let [culled, whole] = [camera, camera.unculled()].map(|camera| {
            camera.shoot(|frame| {
                frame.look(viewpoint);
                frame.level(&HOUSE, &movers);
            })
        });
        assert_eq!(culled.differences(&whole), 0, "tick {tick}");
        cells.push(culled.stats.cells);
        movers.open(&HOUSE, 0);
        movers.tick(&HOUSE, &mut []);
    }
    assert_eq!((cells[0], cells[39]), (1, 2));
}
