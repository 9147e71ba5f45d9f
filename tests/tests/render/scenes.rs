//! The levels and models that these tests draw.

use std::sync::LazyLock;

use image::{Rgba, RgbaImage};
use postern::{Affine3A, Baked, Frame, Instance, Level, Model, Movers, MovingLight, Vec3, Viewpoint};
use postern_bake::{Kind, Options, Up};
use postern_tests::maps::{self, Brush, Map};

/// Bakes OBJ text, with a texture of small squares.
pub fn bake_obj(text: &str, kind: Kind) -> Baked<'static> {
    let folder = tempfile::tempdir().unwrap();
    chequers().save(folder.path().join("squares.png")).unwrap();
    let materials = "newmtl squares\nKd 1 1 1\nmap_Kd squares.png\nnewmtl glass\nKd 1 1 1\nd 0.5\nmap_Kd squares.png\n";
    std::fs::write(folder.path().join("it.mtl"), materials).unwrap();
    std::fs::write(folder.path().join("it.obj"), format!("mtllib it.mtl\nusemtl squares\n{text}")).unwrap();
    let options = Options { kind: Some(kind), up: Up::Z, ..Options::default() };
    maps::open(&postern_bake::bake(&folder.path().join("it.obj"), &options, &|_, _| {}).unwrap().bytes)
}

/// Two black and two white squares of 32 texels.
pub fn chequers() -> RgbaImage {
    RgbaImage::from_fn(64, 64, |x, y| if (x ^ y) & 32 == 0 { Rgba([255; 4]) } else { Rgba([0, 0, 0, 255]) })
}

/// A textured ball of radius 0.5, with 192 triangles.
pub static BALL: LazyLock<Model<'static>> = LazyLock::new(|| ball("squares", |_| Vec3::ONE));

fn ball(material: &str, colour_at: fn(Vec3) -> Vec3) -> Model<'static> {
    let mut text = format!("usemtl {material}\n");
    for (ring, side) in (0..=8).flat_map(|ring| (0..=12).map(move |side| (ring, side))) {
        let turn = Affine3A::from_rotation_z(side as f32 * 30f32.to_radians())
            * Affine3A::from_rotation_y(ring as f32 * 22.5f32.to_radians());
        let point @ Vec3 { x, y, z } = turn.transform_point3(Vec3::Z * 0.5);
        let [red, green, blue] = colour_at(point).to_array();
        text += &format!("v {x:.4} {y:.4} {z:.4} {red:.3} {green:.3} {blue:.3}\n");
        text += &format!("vt {} {}\n", side as f32 / 6.0, ring as f32 / 4.0);
        if ring > 0 && side > 0 {
            let last = ring * 13 + side + 1;
            text += &format!("f {0}/{0} {1}/{1} {2}/{2} {3}/{3}\n", last - 14, last - 1, last, last - 13);
        }
    }
    bake_obj(&text, Kind::Model).model_at(0).unwrap()
}

/// Three lit rooms in a row along X, each 8 m square. Two windows join the first two, and a door the last two. The
/// first has pillars, a ramp, a fence, a pool and a sky light.
pub static HOUSE: LazyLock<Level<'static>> = LazyLock::new(|| {
    let fence = RgbaImage::from_fn(32, 32, |x, _| if x % 16 < 8 { Rgba([200, 40, 40, 255]) } else { Rgba([0; 4]) });
    let mut map = Map::new();
    for left in [0, 288, 576] {
        map.room([left, 0, 0], [left + 256, 256, 128]).point("light", [left + 100, 120, 100], &[("light", "300")]);
    }
    map.doorway([256, 24, 32], [288, 72, 80])
        .doorway([256, 184, 32], [288, 232, 80])
        .hint([272, 0, 0], [272, 256, 128]);
    map.doorway([544, 96, 0], [576, 160, 96]).entity(
        "func_door",
        &[("angle", "-1")],
        [Brush::block([552, 96, 0], [568, 160, 96], "door")],
    );
    map.entity(
        "func_detail",
        &[],
        [
            Brush::block([64, 40, 0], [88, 64, 128], "pillar").cut([64, 48, 0], [-1, -1, 0]),
            Brush::block([130, 200, 0], [200, 250, 40], "ramp").cut([130, 200, 0], [-4, 0, 7]),
        ],
    );
    map.entity("func_illusionary", &[], [Brush::block([16, 96, 0], [18, 160, 64], "{fence")])
        .image("textures/{fence.png", fence);
    map.block([180, 90, 0], [230, 150, 12], "*water")
        .block([100, 100, 124], [160, 160, 128], "sky")
        .key("_wateralpha", "0.5");
    map.start([128, 128, 0], 0).level()
});

/// The house with one of everything that a game can draw.
pub fn furnished(frame: &mut Frame<'_, 'static>, viewpoint: Viewpoint) {
    frame.look(viewpoint);
    frame.set_time(77);
    frame.light(MovingLight { position: Vec3::new(2.0, 6.0, 1.0).into(), radius: 3.0, brightness: 0.8 });
    frame.level(&HOUSE, &Movers::new(&HOUSE));
    for place in
        [Vec3::new(4.5, 2.0, 1.0), Vec3::new(1.5, 4.0, 0.6), Vec3::new(12.0, 6.5, 1.6), Vec3::new(16.0, 4.0, 1.0)]
    {
        frame.model(&BALL, &Instance::at(place).facing(place.x));
        frame.shadow(place.into(), 0.4);
    }
    frame.particle(Vec3::new(5.0, 5.0, 2.0).into(), 0.2, 0xffe0);
    frame.line(Vec3::new(1.0, 1.0, 3.0).into(), Vec3::new(14.0, 7.0, 1.5).into(), 0x07ff);
}

/// A foggy hall, with a stippled sheet and a blended one.
pub static MISTY_HALL: LazyLock<Level<'static>> = LazyLock::new(|| {
    let sheet = |x| [Brush::block([x, 64, 0], [x + 2, 192, 96], "sheet")];
    let mut map = Map::new();
    map.room([0, 0, 0], [512, 256, 128]).point("light", [256, 128, 100], &[("light", "300")]);
    map.entity("func_illusionary", &[("alpha", "0.5")], sheet(190));
    map.entity("func_illusionary", &[("alpha", "0.5"), ("_stipple", "1")], sheet(320));
    map.key("_fog", "64 384").key("_fog_color", "120 160 200").start([256, 128, 0], 0).level()
});

/// The hall, with balls whose pixels are mixed too: one of many hues, and one of glass.
pub fn misty(frame: &mut Frame<'_, 'static>, viewpoint: Viewpoint) {
    static BALLS: LazyLock<[Model<'static>; 3]> =
        LazyLock::new(|| [*BALL, ball("squares", |point| point + 0.5), ball("glass", |_| Vec3::ONE)]);
    frame.look(viewpoint);
    frame.level(&MISTY_HALL, &Movers::new(&MISTY_HALL));
    for (place, ball) in BALLS.iter().cycle().take(18).enumerate() {
        frame.model(ball, &Instance::at(Vec3::new(1.0 + place as f32 * 0.8, 1.0 + (place % 4) as f32 * 2.0, 1.2)));
    }
}
