//! Where textures come from, and how they lie on faces.

use glam::DVec3;
use image::{Rgba, RgbaImage};
use postern::format::{self, Texture};
use postern_bake::Options;

use crate::support::*;

const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];
const BLUE: [u8; 3] = [0, 0, 255];

fn cube() -> Block {
    Block::new([-32; 3], [32; 3])
}

fn front(output: &postern_bake::Output) -> Shot {
    Shot::of(&level(output), [0, -96, 0], [0, 0, 0])
}

/// Colour 1 is red, 2 green and the rest blue.
fn palette() -> Vec<u8> {
    (0..=255).flat_map(|index| [BLUE, RED, GREEN].get(index).copied().unwrap_or(BLUE)).collect()
}

/// A WAD of 16x16 textures, each of one palette index.
fn wad(version: u8, textures: &[(&str, u8)]) -> Vec<u8> {
    let words = |words: &[usize]| words.iter().flat_map(|&word| (word as u32).to_le_bytes()).collect::<Vec<_>>();
    let (mut lumps, mut directory) = (Vec::new(), Vec::new());
    for &(name, index) in textures {
        let name = format!("{name:\0<16}").into_bytes();
        let mut lump = [name.clone(), words(&[16, 16, 40, 296, 360, 376]), vec![index; 340]].concat();
        if version == 3 {
            lump.extend([vec![0, 1], palette()].concat());
        }
        directory
            .extend([words(&[12 + lumps.len(), lump.len(), lump.len()]), vec![0x46 - version, 0, 0, 0], name].concat());
        lumps.extend(lump);
    }
    [format!("WAD{version}").into_bytes(), words(&[textures.len(), 12 + lumps.len()]), lumps, directory].concat()
}

#[test]
fn standard_and_valve_faces_say_the_same() {
    let (sin, cos) = 30f64.to_radians().sin_cos();
    let valve = |normal: DVec3| match normal.abs().max_position() {
        0 => format!("wall [ 0 {cos} {sin} 5 ] [ 0 {sin} -{cos} -11 ] 30 0.75 1.5"),
        1 => format!("wall [ {cos} 0 {sin} 5 ] [ {sin} 0 -{cos} -11 ] 30 0.75 1.5"),
        _ => format!("wall [ {cos} {sin} 0 5 ] [ {sin} -{cos} 0 -11 ] 30 0.75 1.5"),
    };
    let standard = "wall 5 -11 30 0.75 1.5";
    let mixed = |normal: DVec3| if normal.x == 0.0 { valve(normal) } else { standard.to_owned() };
    let folder = Folder::new();
    let [standard, valve, mixed, plain] =
        [cube().text(standard), cube().text_with(valve), cube().text_with(mixed), cube().text(PLAIN)]
            .map(|brush| level(&folder.bake(world(&brush))));
    for eye in [[90, 80, 70], [-90, -80, -70]] {
        let [standard, valve, mixed, plain] =
            [&standard, &valve, &mixed, &plain].map(|level| Shot::of(level, eye, [0; 3]));
        assert_eq!([standard.differences(&valve), standard.differences(&mixed)], [0, 0]);
        assert!(standard.differences(&plain) > 200);
    }
}

#[test]
fn a_texture_lies_as_the_editor_shows_it() {
    let level = level(&Folder::new().bake(world(&cube().text("wall 8 4 0 2 0.5"))));
    // On a wall that faces south, the column is x / 2 + 8 and the row is 4 - 2z.
    let shows_letter = |column: i32, row: i32| {
        let (x, z) = ((column - 8) * 2, (4 - row) / 2);
        Shot::of(&level, [x, -40, z], [x, 0, z]).shows([255; 3])
    };
    assert_eq!(
        [(22, 6), (8, 24), (22, 24), (22, 14), (16, 14)].map(|(x, y)| shows_letter(x, y)),
        [true, true, false, false, true]
    );
}

#[test]
fn names_find_their_images_however_they_are_spelt() {
    for (file, typed) in [
        ("textures/old brick.png", "\"old brick\""),
        ("textures/old brick.png", "old brick"),
        ("textures/Town/Brick.PNG", "town/brick"),
        ("textures/town/brick.png", "TOWN\\BRICK"),
        ("textures/town/brick.png", "brick"),
        ("textures/{grate.png", "{Grate"),
        ("textures/star_lava_fbr.png", "*lava"),
        ("textures/#lava.tga", "*LAVA"),
        ("textures/plus_0lamp.bmp", "+0lamp"),
        ("Textures/Écorce.png", "écorce"),
    ] {
        let folder = Folder::new();
        std::fs::remove_dir_all(folder.path("textures")).unwrap();
        folder.image(file, &plain(RED));
        let map = folder.write("maps/my town/Café.MAP", world(&cube().text(&format!("{typed} 0 0 0 1 1"))));
        let output = postern_bake::bake(&map, &unlit(), &|_, _| {}).unwrap();
        assert!(output.warnings.is_empty() && front(&output).shows(RED), "{typed}: {:?}", output.warnings);
    }
}

#[test]
fn the_folder_in_a_name_and_in_the_options_come_first() {
    let folder = Folder::new();
    for (file, colour) in [("textures/a/brick.png", RED), ("textures/b/brick.png", GREEN), ("mine/brick.png", BLUE)] {
        folder.image(file, &plain(colour));
    }
    assert!(front(&folder.bake(world(&cube().text("b/brick 0 0 0 1 1")))).shows(GREEN));
    let options = Options { textures: Some(folder.path("mine")), ..unlit() };
    assert!(front(&postern_bake::bake(&folder.path("level.map"), &options, &|_, _| {}).unwrap()).shows(BLUE));
}

#[test]
fn wads_are_found_past_dead_paths() {
    let folder = Folder::new();
    folder.write("gfx/palette.lmp", palette());
    folder.write("wads/Quake.WAD", wad(2, &[("BRICK", 1), ("tile", 1)]));
    folder.write("half.wad", wad(3, &[("tile", 2)]));
    let wads = [("wad", r"C:\quake\gone.wad;wads\quake.wad;D:\valve\half.wad;")];
    for (name, colour) in [("brick", RED), ("tile", GREEN)] {
        let output = folder.bake(entity("worldspawn", &wads, &cube().text(&format!("{name} 0 0 0 1 1"))));
        assert!(output.warnings.is_empty() && front(&output).shows(colour), "{name}: {:?}", output.warnings);
    }
}

#[test]
fn a_cut_off_wad_is_refused_by_name() {
    let (folder, whole) = (Folder::new(), wad(3, &[("brick", 1)]));
    for length in (0..whole.len()).step_by(37) {
        let path = folder.write("cut.wad", &whole[..length]);
        let error = folder
            .try_bake(entity("worldspawn", &[("wad", "cut.wad")], &cube().text("brick 0 0 0 1 1")))
            .err()
            .unwrap();
        assert_eq!(error.file.file_name(), path.file_name());
    }
}

#[test]
fn a_missing_texture_is_a_chequerboard_and_one_warning() {
    let output = Folder::new().bake(world(&cube().text("gone 0 0 0 1 1")));
    assert!(matches!(&output.warnings[..], [only] if only.contains("level.map:4: the texture `gone` is missing")));
    let row = |shot: Shot| shot.pixels[(HEIGHT / 2 + 4) * WIDTH..][WIDTH / 4..WIDTH * 3 / 4].to_vec();
    assert_eq!(row(front(&output)).chunk_by(|a, b| a == b).count(), 4);
}

#[test]
fn full_bright_texels_glow_in_the_dark() {
    let folder = Folder::new();
    folder.write("gfx/palette.lmp", palette());
    folder.write("a.wad", wad(2, &[("dull", 0), ("bright", 240)]));
    ["masked", "masked_glow", "named_fbr"]
        .iter()
        .for_each(|name| folder.image(&format!("textures/{name}.png"), &plain(BLUE)));
    let glows = |name: &str| {
        let text = entity("worldspawn", &[("wad", "a.wad")], &cube().text(&format!("{name} 0 0 0 1 1")));
        let map = folder.write("level.map", text + &entity("light", &[("origin", "0 99 0")], ""));
        front(&postern_bake::bake(&map, &Options::default(), &|_, _| {}).unwrap()).shows(BLUE)
    };
    assert_eq!(["dull", "bright", "masked", "named"].map(glows), [false, true, true, true]);
}

#[test]
fn names_and_keys_choose_the_kind_of_surface() {
    let folder = Folder::new();
    for name in ["#water", "#lava", "+0fire", "+1fire", "+2fire", "+afire"] {
        folder.image(&format!("textures/{name}.png"), &plain(RED));
    }
    folder.image("textures/net.png", &RgbaImage::from_fn(16, 16, |x, _| Rgba([9, 9, 9, if x < 8 { 0 } else { 255 }])));
    let kind = |name: &str, world_keys: &[_], keys: &[_]| {
        let text = entity("worldspawn", world_keys, "")
            + &entity("func_wall", keys, &cube().text(&format!("{name} 0 0 0 1 1")));
        let level = level(&folder.bake(text));
        let texture = level.file().section::<format::Mapping>()[0].texture;
        let Texture { flags, frames, .. } = level.file().section::<Texture>()[usize::from(texture)];
        (flags, frames.max(1))
    };
    let clear_water = [("_wateralpha", "0.5")];
    assert_eq!(kind("*water", &[], &[]), (Texture::RIPPLE, 1));
    assert_eq!(kind("*water", &clear_water, &[]), (Texture::RIPPLE | Texture::BLEND, 1));
    assert_eq!(kind("*lava", &clear_water, &[]), (Texture::RIPPLE, 1));
    assert_eq!(kind("wall", &[], &[("alpha", "0.4")]), (Texture::BLEND, 1));
    assert_eq!(kind("wall", &[("_stipple", "1")], &[("alpha", "0.4")]), (Texture::STIPPLE, 1));
    assert_eq!(kind("wall", &[("_stipple", "1")], &[]), (0, 1));
    assert_eq!(kind("net", &[], &[]), (Texture::CUT_OUT, 1));
    assert_eq!(kind("+1fire", &[], &[]), (0, 3));
}

#[test]
fn a_quake_sky_shows_its_back_layer_between_the_clouds() {
    let folder = Folder::new();
    folder.image(
        "textures/sky1.png",
        &RgbaImage::from_fn(64, 32, |x, _| Rgba([0, if x < 32 { 0 } else { 255 }, 0, 255])),
    );
    let shot = Shot::of(&level(&folder.bake(world(&cube().text("sky1 0 0 0 1 1")))), [0, -50, -20], [0, 0, 20]);
    assert!(shot.shows(GREEN) && shot.reach().is_infinite());
}
