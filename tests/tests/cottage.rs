//! Indoors and outdoors in the demo's hamlet, in both modes, against a brute-force ray caster.

mod ray_caster;

use glam::{Vec2, Vec3, vec2, vec3};
use postern::format::{Face, OUTDOORS};
use postern::walk::Walk;
use postern::{Baked, Controls, Game, Instance, Level, Movers, Point, Renderer, Settings, Subject, Viewpoint};
use ray_caster::{Comparison, Scene, compare, poses};
use rayon::prelude::*;

const SIZE: [usize; 2] = [160, 120];
const NORTH: f32 = std::f32::consts::FRAC_PI_2;
/// The cottage's doors are on the line x = 0. These are where its porch begins and ends.
const FRONT_DOOR: f32 = -5.75;
const INNER_DOOR: f32 = -4.5;
const SECOND_HOUSE: Vec3 = vec3(0.0, 21.0, 1.5);
const THIRD_HOUSE: Vec3 = vec3(36.0, 32.0, 1.5);

fn hamlet() -> Level<'static> {
    Baked::open(postern_demo::FILE).unwrap().level().unwrap()
}

fn looking(eye: Vec3, target: Vec3, degrees: f32) -> Scene<'static> {
    let (level, view) = (hamlet(), Viewpoint { fov: degrees.to_radians(), ..Viewpoint::look_at(eye, target) });
    Scene { level, movers: Movers::new(&level), characters: Vec::new(), view }
}

fn layer_at(level: &Level, place: Vec3) -> u8 {
    level.layer_of(level.cell_at(place.into()).unwrap()).unwrap()
}

/// The layer of the face that a pixel shows, if it shows one.
fn layer_of(level: &Level, subject: Subject) -> Option<u8> {
    let Subject::Face(index) = subject else { return None };
    Some(level.file().section::<Face>()[index as usize].layer)
}

fn ground(level: &Level, place: Vec2) -> Vec3 {
    let hit = level.cast_ray(&Movers::new(level), place.extend(20.0).into(), place.extend(-5.0).into());
    hit.map_or(place.extend(10.0), |hit| hit.point.metres())
}

fn describe(scene: &Scene, comparison: &Comparison) -> String {
    let Comparison { painter, wrong, judged, .. } = comparison;
    let (eye, forward) = (scene.view.eye.metres(), scene.view.forward);
    format!("from {eye} along {forward}, painter {painter}: {} of {judged} differ: {:?}", wrong.len(), wrong.first())
}

/// What each pixel shows in each mode, once both pictures have agreed with the rays.
#[track_caller]
fn checked_pictures(scene: &Scene) -> [Vec<Subject>; 2] {
    compare(scene, SIZE).map(|comparison| {
        assert!(comparison.wrong.len() * 2000 <= comparison.judged, "{}", describe(scene, &comparison));
        assert!(!comparison.has_wrong_block && comparison.judged > 0, "{}", describe(scene, &comparison));
        comparison.drawn
    })
}

fn agrees_over(seeds: std::ops::Range<u64>) {
    let (level, poses) = (hamlet(), seeds.clone().count());
    let judge = |seed| {
        let scene = poses::random(level, seed);
        compare(&scene, SIZE).map(|comparison| {
            let fault = comparison.has_wrong_block.then(|| format!("seed {seed} {}", describe(&scene, &comparison)));
            (comparison.judged, comparison.wrong.len(), fault)
        })
    };
    let results: Vec<_> = seeds.into_par_iter().map(judge).collect();
    let blocks: Vec<&str> = results.iter().flatten().filter_map(|result| result.2.as_deref()).collect();
    let totals = [0, 1].map(|mode| results.iter().fold((0, 0), |sum, all| (sum.0 + all[mode].0, sum.1 + all[mode].1)));
    println!("pixels judged and wrong, with depth and as a painter: {totals:?}");
    assert!(blocks.is_empty(), "{} pictures have a wrong block:\n{}", blocks.len(), blocks.join("\n"));
    for (judged, wrong) in totals {
        assert!(wrong * 2000 <= judged, "{wrong} of {judged} pixels differ");
        assert!(judged * 2 > poses * SIZE[0] * SIZE[1], "only {judged} pixels were judged");
    }
}

#[test]
fn both_modes_show_what_rays_meet() {
    agrees_over(0..90);
    // A small triangle so near and so slanted that its depth changes by a tenth from pixel to pixel.
    agrees_over(7974..7975);
}

#[test]
#[ignore = "long; CI runs it"]
fn both_modes_show_what_rays_meet_in_ten_thousand_poses() {
    agrees_over(0..10_000);
}

fn pixels(walk: &Walk, painter: bool) -> Vec<u16> {
    let (settings, mut pixels) = (Settings { painter, ..Settings::new(160, 120) }, Vec::new());
    Renderer::new().render(&settings, |frame| walk.draw(frame), |band| pixels.extend(band.pixels()));
    pixels
}

fn scene_of(walk: &Walk<'static>) -> Scene<'static> {
    Scene { level: *walk.level(), movers: walk.movers.clone(), characters: Vec::new(), view: walk.viewpoint() }
}

#[test]
fn an_eye_at_rest_between_porch_and_room_keeps_its_cell_and_its_picture() {
    let plane = Point::new(0.0, INNER_DOOR, 0.0).0[1];
    for hair in [-6, 0, 6] {
        let mut walk = Walk::new(hamlet());
        walk.put(vec3(0.4, -2.0, 0.01), NORTH);
        walk.put(walk.feet().plus([0, plane + hair - walk.eye().0[1], 0]), NORTH);
        // A glance down and back leaves the camera to find its way to the plane again.
        for tick in 0..200 {
            let glance = [(0, -0.3), (20, 0.3)].iter().find(|step| step.0 == tick).map_or(0.0, |step| step.1);
            walk.tick(Controls { look: [0.0, glance], ..Controls::default() });
        }
        assert!((walk.eye().0[1] - plane - hair).abs() <= 1);
        let state = |walk: &Walk| (walk.viewer_cell(), pixels(walk, false), pixels(walk, true));
        let at_rest = state(&walk);
        for _ in 0..20 {
            walk.tick(Controls::default());
            assert!(walk.is_still() && state(&walk) == at_rest);
        }
        checked_pictures(&scene_of(&walk));
    }
}

#[test]
fn the_viewer_cell_changes_once_for_each_crossing_at_any_speed() {
    let way_in = [vec2(0.0, -10.0), vec2(0.0, 1.5), vec2(0.8, 1.5), vec2(0.8, -2.2), vec2(2.44, -2.2), vec2(2.44, 9.0)];
    for speed in [0.3, 4.5, 9.0] {
        let level = hamlet();
        let (mut walk, mut cells) = (Walk::new(level), Vec::new());
        walk.body.gait.speed = speed;
        walk.put(way_in[0].extend(0.0), NORTH);
        for goal in way_in.iter().chain(way_in.iter().rev()) {
            let deadline = walk.ticks() + 4000;
            while walk.feet().metres().truncate().distance(*goal) > 0.15 {
                let way = (*goal - walk.feet().metres().truncate()).normalize();
                walk.tick(Controls { forward: way.y, strafe: way.x, ..Controls::default() });
                assert!(walk.ticks() < deadline, "stuck at {}", walk.feet().metres());
                if walk.feet().metres().z < -0.1 {
                    assert_ne!(level.layer_of(walk.player_cell().unwrap()), Some(OUTDOORS));
                }
                let cell = level.cell_name(walk.viewer_cell().unwrap()).unwrap_or("outside");
                if cells.last() != Some(&cell) {
                    cells.push(cell);
                    checked_pictures(&scene_of(&walk));
                }
            }
        }
        let expected = ["outside", "porch", "room", "stairwell", "cellar", "stairwell", "room", "porch", "outside"];
        assert_eq!(cells, expected, "at {speed} m/s");
    }
}

#[test]
fn no_room_shows_through_a_hill_or_another_house() {
    let level = hamlet();
    let (second_door, hill) = (vec2(0.0, 17.5), vec2(22.8, 19.0));
    // Each house, with a place on the near side of what hides it.
    for (house, door, screen) in [(SECOND_HOUSE, second_door, vec2(2.6, -4.5)), (THIRD_HOUSE, vec2(34.3, 29.0), hill)] {
        let (layer, away) = (Some(layer_at(&level, house)), (screen - door).normalize());
        let shown = |scene: Scene| {
            checked_pictures(&scene).map(|picture| picture.iter().any(|&subject| layer_of(&level, subject) == layer))
        };
        let seen_from = |place: Vec2| looking(ground(&level, place) + Vec3::Z * 1.7, door.extend(1.4), 15.0);
        assert_eq!(shown(seen_from(door + away * 5.0)), [true; 2]);
        for distance in [5.0, 10.0, 20.0, 35.0, 50.0, 75.0, 100.0] {
            assert_eq!(shown(seen_from(screen + away * distance)), [false; 2], "from {distance} m");
        }
    }
}

#[test]
fn the_cellar_stairs_show_no_grass_and_no_sky() {
    let level = hamlet();
    let cottage = Some(layer_at(&level, vec3(2.4, 3.0, -2.0)));
    let door = vec3(0.0, FRONT_DOOR, 1.8);
    for height in [-0.6, -0.3, -0.07, -0.06, -0.05, 0.0] {
        for picture in checked_pictures(&looking(vec3(2.0, 1.0, height), door, 60.0)) {
            let (above, below) = picture.split_at(picture.len() * 4 / 5);
            assert!(above.iter().any(|&subject| layer_of(&level, subject) != cottage), "the door shows the outdoors");
            assert!(below.iter().all(|&subject| layer_of(&level, subject) == cottage));
        }
    }
    for picture in checked_pictures(&looking(vec3(-0.5, FRONT_DOOR - 0.3, 2.5), vec3(2.2, 0.0, -0.5), 25.0)) {
        assert!(picture.iter().all(|&subject| layer_of(&level, subject) == cottage));
    }
}

/// The share of the player at `feet` that the level lets `scene` show, in each mode.
fn share_of_player_shown(mut scene: Scene<'static>, feet: Vec3) -> [f32; 2] {
    let (model, instance) = (scene.level.file().model("player").unwrap(), Instance::at(feet).facing(0.7));
    let (settings, mut whole) = (Settings::new(SIZE[0] as u16, SIZE[1] as u16), 0);
    let alone = |frame: &mut postern::Frame<'_, 'static>| {
        frame.look(scene.view);
        frame.set_background(1);
        frame.model(&model, &instance);
    };
    Renderer::new().render(&settings, alone, |band| whole += band.pixels().iter().filter(|&&pixel| pixel != 1).count());
    assert!(whole > 300);
    scene.characters.push((model, instance));
    let count = |picture: Vec<Subject>| picture.iter().filter(|&&subject| subject == Subject::Object(0)).count();
    checked_pictures(&scene).map(|picture| count(picture) as f32 / whole as f32)
}

#[test]
fn a_character_half_way_through_a_door_is_whole() {
    let feet = vec3(0.0, FRONT_DOOR, 0.02);
    for eye in [vec3(0.4, FRONT_DOOR - 3.0, 1.7), vec3(-0.3, FRONT_DOOR + 3.0, 1.7)] {
        assert_eq!(share_of_player_shown(looking(eye, feet + Vec3::Z, 60.0), feet), [1.0; 2]);
    }
}

#[test]
fn a_character_outside_shows_from_indoors_until_a_hill_hides_it() {
    let (level, eye) = (hamlet(), vec3(0.0, -3.0, 1.2));
    let share_at = |y: f32| {
        let feet = ground(&level, vec2(0.0, y)) + Vec3::Z * 0.06;
        share_of_player_shown(looking(eye, feet + Vec3::Z, 10.0), feet)
    };
    assert_eq!(share_at(-14.0), [1.0; 2]);
    assert!(share_at(-31.0).iter().all(|share| (0.1..0.9).contains(share)), "{:?}", share_at(-31.0));
}

#[test]
fn one_house_shows_from_another_through_both_doors() {
    let (level, room) = (hamlet(), vec3(0.0, -2.0, 1.5));
    for (eye, target) in [(room, SECOND_HOUSE), (SECOND_HOUSE, vec3(0.0, 0.0, 0.0))] {
        for picture in checked_pictures(&looking(eye, target, 50.0)) {
            for layer in [layer_at(&level, room), OUTDOORS, layer_at(&level, SECOND_HOUSE)] {
                assert!(picture.iter().filter(|&&subject| layer_of(&level, subject) == Some(layer)).count() > 20);
            }
        }
    }
}

#[test]
fn a_ray_goes_in_at_one_window_and_out_at_the_next() {
    let level = hamlet();
    let downstairs = (vec3(-4.0, -7.0, 2.1), vec3(-4.0, 0.0, 1.9));
    let upstairs = (vec3(-8.0, -1.4, 5.4), vec3(0.0, -1.4, 5.1));
    for (eye, inside) in [downstairs, upstairs, (vec3(-6.0, 21.0, 2.1), vec3(0.0, 21.0, 1.8))] {
        for picture in checked_pictures(&looking(eye, inside, 15.0)) {
            let [centre, above] = [SIZE[1] / 2, SIZE[1] / 10].map(|row| picture[row * SIZE[0] + SIZE[0] / 2]);
            assert_eq!(layer_of(&level, above), Some(layer_at(&level, inside)));
            assert!(matches!(centre, Subject::Prop(_)) || layer_of(&level, centre) == Some(OUTDOORS), "{centre:?}");
        }
    }
}
