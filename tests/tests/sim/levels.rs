//! Levels and checks that several of these tests share.

use image::{GrayImage, Luma};
use postern::walk::Walk;
use postern::{Level, Point};
use postern_tests::maps::{Brush, Map};

/// A room of 16 by 16 by 8 m, with the start in the middle, facing +X.
pub fn hall() -> Map {
    let mut map = Map::new();
    map.room([-256, -256, 0], [256, 256, 256]).start([0, 0, 0], 0);
    map
}

/// Two rooms along X, named `west` and `east`, with a doorway from 0 to 16.
pub fn two_rooms() -> Map {
    let mut map = Map::new();
    map.room([-384, -192, 0], [0, 192, 160]).room([16, -192, 0], [400, 192, 160]).doorway([0, -32, 0], [16, 32, 112]);
    map.point("info_cell", [-192, 0, 64], &[("name", "west")]).point("info_cell", [192, 0, 64], &[("name", "east")]);
    map.hint([8, -32, 0], [8, 32, 112]).start([-192, 0, 0], 0);
    map
}

/// Terrain of 64 by 64 m around the origin, whose height at each sample is `height` units, less 64.
pub fn add_terrain(map: &mut Map, height: impl Fn(i32, i32) -> u8) -> &mut Map {
    let image = GrayImage::from_fn(33, 33, |x, y| Luma([height(x as i32 * 64 - 1024, 1024 - y as i32 * 64)]));
    let keys = [("heightmap", "hills.png"), ("height", "255"), ("texture", "grass")];
    map.image("hills.png", image).point("misc_terrain", [-1024, -1024, -64], &keys)
}

/// A house on level ground `ground` units above its floor. Along +X lie a porch, a room, stairs and a cellar.
pub fn cottage(ground: u8) -> Map {
    let mut map = Map::new();
    add_terrain(&mut map, |_, _| 64 + ground).start([-160, 0, ground.into()], 0);
    map.room([0, -96, 0], [48, 96, 128]).opening([-16, -32, 0], [0, 32, 112]);
    map.room([64, -128, 0], [320, 128, 128]).doorway([48, -32, 0], [64, 32, 112]);
    map.room([336, -32, -128], [592, 32, 112]).doorway([320, -32, 0], [336, 32, 112]);
    map.room([608, -128, -128], [864, 128, -16]).doorway([592, -32, -128], [608, 32, -24]);
    map.hint([56, -32, 0], [56, 32, 112]).hint([600, -32, -128], [600, 32, -24]);
    let steps = (0..7).map(|step| Brush::block([336, -32, -128], [368 + step * 32, 32, -16 - step * 16], "stair"));
    map.entity("func_detail", &[], steps);
    for (name, origin) in [("porch", [24, 0, 64]), ("room", [192, 0, 64]), ("cellar", [736, 0, -64])] {
        map.point("info_cell", origin, &[("name", name)]);
    }
    map
}

/// The feet in map units.
pub fn feet(walk: &Walk) -> [f32; 3] {
    (walk.feet().metres() * 32.0).to_array()
}

#[track_caller]
pub fn assert_near(found: f32, expected: f32, tolerance: f32) {
    assert!((found - expected).abs() <= tolerance, "{found} is not within {tolerance} of {expected}");
}

/// The last point in the cell of `inside` on the way along +X, by the planes alone.
pub fn boundary(level: &Level, inside: Point) -> Point {
    let cell = level.cell_at(inside);
    (0..16).rev().fold(inside, |point, bit| {
        let further = |point: &Point| Some(point.plus([1 << bit, 0, 0])).filter(|&it| level.cell_at(it) == cell);
        std::iter::successors(Some(point), further).last().unwrap()
    })
}
