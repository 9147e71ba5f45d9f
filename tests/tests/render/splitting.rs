//! Pictures of any size, in lists and bands of any size.

use postern::{Frame, Level, Renderer, Settings, Shading, Subject, Vec3, Viewpoint};
use postern_tests::shot::{Camera, Shot, looking, random_pose};

use crate::scenes::{HOUSE, MISTY_HALL, furnished, misty};

/// Compares probed pictures in one piece with the same pictures as users draw them.
fn check_splits(level: &Level, scene: fn(&mut Frame<'_, 'static>, Viewpoint)) {
    let mut random = fastrand::Rng::with_seed(2);
    // Kept from one picture to the next, as it plans each from the last.
    let mut renderer = Renderer::new();
    for round in 0..48 {
        let (width, height) = [(333, 217), (1, 1), (160, 121), (7, 300), (700, 30), (64, 48), (320, 240)][round % 7];
        let shading = [Shading::Lit, Shading::Lit, Shading::Textured, Shading::Gouraud, Shading::Flat][round % 5];
        let viewpoint = random_pose(level, &mut random);
        let draw = |frame: &mut Frame<'_, 'static>| scene(frame, viewpoint);
        let settings = Settings { shading, ..Settings::new(width, height) };
        for camera in (Camera { settings, words: 1 << 16, band_rows: 400, probed: true }).both_modes() {
            let (whole, settings) = (camera.shoot(draw), camera.settings);
            assert!(!whole.pixels.contains(&Shot::UNDRAWN));
            for (words, band_rows) in [(1 << 16, 400), (6000, 7), (3000, 1)] {
                let split = Camera { words, band_rows, ..camera.unprobed() }.shoot(draw);
                let faults = (split.differences(&whole), split.stats.dropped);
                assert_eq!(faults, (0, 0), "round {round}: {words} words, {settings:?}");
            }
            let mut pixels = Vec::new();
            renderer.render(&settings, draw, |band| {
                assert_eq!(usize::from(band.rows().start) * usize::from(width), pixels.len());
                assert!(band.pixels().len() <= 2560);
                pixels.extend_from_slice(band.pixels());
            });
            assert!(pixels == whole.pixels, "round {round}: a renderer, {settings:?}");
        }
    }
}

#[test]
fn the_picture_is_the_same_however_it_is_split_and_whichever_loops_draw_it() {
    check_splits(&HOUSE, furnished);
}

#[test]
fn so_is_one_of_fogged_stippled_blended_and_tinted_pixels() {
    check_splits(&MISTY_HALL, misty);
}

#[test]
fn a_list_too_small_for_one_row_keeps_the_nearest_and_counts_the_rest() {
    let (viewpoint, camera) = (looking(Vec3::new(0.9, 1.0, 1.7), 15.0, 0.0), Camera::new(160, 120));
    let (whole, cramped) = (camera.level(&HOUSE, viewpoint), Camera { words: 120, ..camera }.level(&HOUSE, viewpoint));
    assert!(cramped.stats.dropped > 0);
    let pairs = || whole.shown().zip(cramped.shown());
    assert!(pairs().all(|(right, drawn)| drawn.subject == right.subject
        || drawn.subject == Subject::Nothing
        || right.depth < drawn.depth));
    assert!(pairs().filter(|(right, _)| right.depth < 1.5).all(|(right, drawn)| drawn == right));
}
