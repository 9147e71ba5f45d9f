//! The tour, and who has the controls.

use postern::{Baked, Controls, Game, Renderer, Settings, Stats, TICKS_PER_SECOND, Vec3};
use postern_demo::{CHARACTER, Cottage, FILE};

fn demo() -> Cottage<'static> {
    Cottage::new(Baked::open(FILE).unwrap()).unwrap()
}

fn idle(demo: &mut Cottage, ticks: u32) {
    (0..ticks).for_each(|_| demo.tick(Controls::default()));
}

fn picture(demo: &Cottage) -> (Vec<u16>, Stats) {
    let mut pixels = Vec::new();
    let stats =
        Renderer::new().render(&Settings::new(320, 240), |frame| demo.draw(frame), |band| pixels.extend(band.pixels()));
    (pixels, stats)
}

#[test]
fn every_lap_crosses_each_threshold_once_each_way_and_joins_the_next() {
    let mut demo = demo();
    let (level, start) = (*demo.walk().level(), demo.walk().feet().metres());
    for _ in 0..3 {
        let mut cells = Vec::new();
        for _ in 0..Cottage::TOUR_TICKS {
            let before = demo.walk().feet().metres();
            idle(&mut demo, 1);
            assert!(demo.walk().feet().metres().distance(before) < 0.6, "the player jumped from {before}");
            cells.push(level.cell_name(demo.walk().viewer_cell().unwrap()).unwrap_or("outside"));
        }
        cells.dedup();
        let route = "outside porch room upstairs room stairwell cellar stairwell room outside";
        assert_eq!(cells.join(" "), route);
        assert!(demo.walk().feet().metres().distance(start) < 0.5);
    }
}

#[test]
fn nothing_is_dropped_on_the_tour() {
    let mut demo = demo();
    for _ in 0..Cottage::TOUR_TICKS / TICKS_PER_SECOND {
        idle(&mut demo, TICKS_PER_SECOND);
        assert_eq!(picture(&demo).1.dropped, 0);
    }
}

#[test]
fn a_control_stops_the_tour_for_thirty_seconds() {
    let mut demo = demo();
    let start = demo.walk().viewpoint();
    idle(&mut demo, 500);
    demo.tick(Controls { forward: 1.0, ..Controls::default() });
    idle(&mut demo, 30 * TICKS_PER_SECOND - 1);
    assert!(!demo.is_touring());
    idle(&mut demo, 1);
    assert!(demo.is_touring());
    assert!(demo.walk().eye().metres().distance(start.eye.metres()) < 0.1);
}

#[test]
fn first_person_holds_the_tour_off() {
    let mut demo = demo();
    demo.walk_mut().set_first_person(false);
    idle(&mut demo, 1);
    assert!(demo.is_touring());
    demo.walk_mut().set_first_person(true);
    idle(&mut demo, 31 * TICKS_PER_SECOND);
    assert!(!demo.is_touring());
}

#[test]
fn without_its_tour_the_player_is_never_moved() {
    let mut demo = demo().without_tour();
    demo.tick(Controls { forward: 1.0, ..Controls::default() });
    idle(&mut demo, 3 * TICKS_PER_SECOND);
    let feet = demo.walk().feet();
    idle(&mut demo, 60 * TICKS_PER_SECOND);
    assert!(!demo.is_touring() && demo.walk().feet() == feet);
}

#[test]
fn it_is_still_only_when_the_picture_is() {
    let mut stills = 0;
    for feet in [Vec3::new(0.0, -12.0, 0.1), Vec3::new(0.0, 13.0, 0.1), Vec3::ZERO, Vec3::new(2.0, 8.0, -3.4)] {
        for heading in 0..8 {
            let mut demo = demo().without_tour();
            assert!(demo.walk_mut().put(feet, heading as f32 * 0.8));
            idle(&mut demo, 4 * TICKS_PER_SECOND);
            let (before, stats) = picture(&demo);
            idle(&mut demo, 7);
            if demo.is_still() && !stats.animated {
                assert!(picture(&demo).0 == before, "at {feet}, heading {heading}");
                stills += 1;
            }
        }
    }
    assert!(stills > 0);
}

#[test]
fn the_files_are_small_and_the_character_has_its_clips() {
    assert!(FILE.len() <= 600 << 10, "{} bytes", FILE.len());
    let player = Baked::open(CHARACTER).unwrap().model("player").unwrap();
    assert!(["idle", "walk", "jump"].iter().all(|clip| player.clip(clip).is_some()));
}
