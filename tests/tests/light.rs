//! Light as it comes out of a bake: in the file, and in the picture.

use image::{GrayImage, Luma, Rgb, RgbImage, Rgba, RgbaImage};
use postern::format::FULL_LIGHT;
use postern::{Level, Movers, Point, Renderer, Settings, Shading, Viewpoint, rgb888};
use postern_bake::{Lighting, Options};
use postern_tests::maps::{self, Brush, Map, metres};

/// The light where none falls, on a floor: 0.35 of full.
const DARK: u8 = 56;

fn light_at(level: &Level, place: [i32; 3]) -> u8 {
    level.light_at(metres(place).into())
}

/// The green of each pixel, looking down on a place.
fn greens(level: &Level, [x, y, z]: [i32; 3], shading: Shading) -> Vec<u8> {
    let viewpoint = Viewpoint::look_at(metres([x, y, z + 48]), metres([x + 8, y, z]));
    let (movers, mut greens) = (Movers::new(level), Vec::new());
    Renderer::new().render(
        &Settings { shading, ..Settings::new(65, 49) },
        |frame| {
            frame.look(viewpoint);
            frame.level(level, &movers);
        },
        |band| greens.extend(band.pixels().iter().map(|&pixel| rgb888(pixel)[1])),
    );
    greens
}

fn hall() -> Map {
    let mut map = Map::new();
    map.room([-512, -256, 0], [512, 256, 256]).start([-64, 0, 0], 0);
    map
}

fn flat_ground(map: &mut Map) -> &mut Map {
    let keys = [("heightmap", "ground.png"), ("texture", "grass")];
    map.image("ground.png", GrayImage::from_pixel(33, 33, Luma([0]))).point("misc_terrain", [-1024, -1024, 0], &keys)
}

#[test]
fn things_take_the_light_that_the_floor_shows() {
    let level = hall().point("light", [0, 0, 128], &[("light", "250")]).level();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..40 {
        let [x, y] = [random.i32(-300..300), random.i32(-200..200)];
        let greens = greens(&level, [x - 8, y, 0], Shading::Gouraud);
        let shown = f32::from(greens[greens.len() / 2]) / 255.0 * f32::from(FULL_LIGHT);
        let found = light_at(&level, [x, y, random.i32(0..200)]);
        assert!((f32::from(found) - shown).abs() < 12.0, "{found} at {x} {y}, where the floor shows {shown}");
    }
    assert!(light_at(&level, [0, 0, 0]) > 125 && light_at(&level, [400, 0, 0]).abs_diff(DARK) <= 2);
}

#[test]
fn the_floor_is_the_nearest_one_below() {
    let level = hall().block([-128, -128, 96], [128, 128, 112], "slab").point("light", [0, 0, 200], &[]).level();
    assert!(light_at(&level, [0, 0, 112]) > 150);
    assert!(light_at(&level, [0, 0, 40]).abs_diff(DARK) <= 2);
    for far in [[i32::MAX; 3], [i32::MIN; 3], [0, 0, i32::MIN]] {
        assert_eq!(level.light_at(Point(far)), FULL_LIGHT);
    }
}

#[test]
fn a_pillar_just_above_the_floor_leaves_no_black_patch() {
    for (class, gap) in [("func_group", 1), ("func_detail", 1), ("func_detail", 2), ("func_detail", 0)] {
        let mut map = hall();
        map.entity(class, &[], [Brush::block([-21, -21, gap], [21, 21, 200], "pillar")]);
        for [x, y] in [[128, 0], [-128, 0], [0, 128], [0, -128]] {
            map.point("light", [x, y, 96], &[]);
        }
        let level = map.level();
        for [x, y] in [[23, 0], [-23, 5], [9, 23], [0, -23], [23, 23]] {
            let light = light_at(&level, [x, y, 0]);
            assert!(light >= 125, "{class} {gap} above the floor: {light} at {x} {y}");
        }
    }
}

#[test]
fn terrain_does_not_shade_a_cellar() {
    let mut map = Map::new();
    flat_ground(&mut map)
        .room([0, 0, -96], [256, 256, 128])
        .opening([-16, 96, 0], [0, 160, 96])
        .start([-128, 128, 0], 0);
    let level = map.point("light", [128, 128, 32], &[]).level();
    assert!(light_at(&level, [128, 128, 64]) > 140, "the lamp is above the terrain, and the floor below it");
    assert!(light_at(&level, [128, -64, 16]).abs_diff(DARK) <= 2, "the walls keep it from the ground outside");
}

#[test]
fn hills_and_sprites_shade_the_ground_from_the_sun() {
    let mut map = Map::new();
    flat_ground(&mut map).key("_sunlight", "300").key("_sun_mangle", "0 -30 0").start([-512, 0, 0], 0);
    map.image("ground.png", GrayImage::from_fn(33, 33, |x, _| Luma([if x == 16 { 255 } else { 0 }])));
    map.image("tree.png", RgbaImage::from_pixel(96, 96, Rgba([0, 160, 0, 255])));
    let level = map.point("misc_model", [-512, 256, 0], &[("model", "tree.png")]).level();
    let [sunny, behind_tree, behind_hill] = [[-430, 0, 0], [-430, 256, 0], [256, 0, 0]].map(|at| light_at(&level, at));
    assert!(sunny > FULL_LIGHT && (DARK + 20..sunny - 30).contains(&behind_tree), "{sunny} {behind_tree}");
    assert!(behind_hill.abs_diff(DARK) <= 2, "{behind_hill}");
}

#[test]
fn only_a_lit_map_with_dark_textures_is_brightened() {
    let shown = |grey: u8, lighting, exposure: Option<&str>| {
        let mut map = hall();
        map.image("textures/wall.png", RgbImage::from_pixel(16, 16, Rgb([grey; 3]))).point("light", [0, 0, 128], &[]);
        exposure.map(|gain| map.key("_exposure", gain));
        let bytes = map.bake_with(&Options { lighting, ..Options::default() }).unwrap().bytes;
        greens(&maps::open(&bytes).level().unwrap(), [0, 0, 0], Shading::Textured)[0]
    };
    assert!(shown(48, Lighting::Fast, None).abs_diff(97) <= 3);
    assert!(shown(48, Lighting::Fast, Some("1")).abs_diff(48) <= 3);
    assert!(shown(48, Lighting::None, None).abs_diff(48) <= 3);
    assert!(shown(128, Lighting::Fast, None).abs_diff(128) <= 3);
}

#[test]
fn light_is_the_same_on_any_number_of_threads() {
    let mut map = hall();
    map.block([0, -64, 0], [32, 64, 128], "slab").point("light", [-96, 0, 64], &[("delay", "2")]);
    let bake = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| map.bake_with(&Options::default()).unwrap().bytes)
    };
    assert!(bake(1) == bake(3));
}
