use postern_core::format::{FULL_LIGHT, HOLE, Texel, Texture};

use super::*;
use crate::pack::texture::rgb565;

fn noise(width: u32, height: u32, colours: u32) -> RgbaImage {
    RgbaImage::from_fn(width, height, |x, y| {
        let [red, green, blue, _] = ((y * width + x) % colours).wrapping_mul(2_654_435_761).to_be_bytes();
        Rgba([red, green, blue, 255])
    })
}

/// A floor tile for each material.
fn tiles(materials: Vec<Material>) -> Scene {
    let tile = |index: usize| {
        let mut tile = floor([index as f64, 0.0], [index as f64 + 1.0, 1.0]);
        paint(&mut tile).material = index;
        tile
    };
    Scene { level: scene((0..materials.len()).map(tile).collect()).level, materials, models: Vec::new() }
}

/// The pixel at a point of the floor, in a light.
fn pixel_at(packed: &Packed, x: f64, y: f64, light: u8) -> u16 {
    let mapping = packed.mapping(packed.face_under(x, y).unwrap());
    let texture = packed.all::<Texture>()[usize::from(mapping.texture)];
    let [column, row] = mapping.axes.map(|axis| (axis.at(writer::point(DVec3::new(x, y, 0.0))) >> 12) as u32);
    let [width, height] = [1 << texture.width_bits, 1 << texture.height_bits];
    let texel = packed.all::<Texel>()[(texture.mips[0].first + row % height * width + column % width) as usize];
    packed.all::<format::LightTable>()[0].0[usize::from(light / 8)][usize::from(texel.0)]
}

fn colour_of(image: &RgbaImage, x: u32, y: u32) -> u16 {
    let [rgb @ .., _] = image[(x, y)].0;
    rgb565(rgb, 1.0)
}

#[test]
fn up_to_255_colours_are_kept_exactly() {
    let image = noise(32, 16, 255);
    let packed = Packed::new(tiles(vec![material(image.clone())]));
    for (x, y, _) in image.enumerate_pixels() {
        let pixel = pixel_at(&packed, (f64::from(x) + 0.5) / 32.0, (f64::from(y) + 0.5) / 16.0, FULL_LIGHT);
        assert_eq!(pixel, colour_of(&image, x, y));
    }
    assert_eq!(packed.file().light_table().0[usize::from(FULL_LIGHT / 8)][usize::from(HOLE)], 0xffff);
}

#[test]
fn a_glowing_texel_keeps_its_colour_in_the_dark_among_many_colours() {
    let mut lamp = material(RgbaImage::from_pixel(2, 2, Rgba([255, 128, 0, 255])));
    lamp.frames[0].glows = vec![true, false, false, false];
    let packed = Packed::new(tiles(vec![lamp, material(noise(64, 64, 4096))]));
    assert_eq!([0.25, 0.75].map(|x| pixel_at(&packed, x, 0.25, 0)), [rgb565([255, 128, 0], 1.0), 0]);
}

#[test]
fn textures_are_shared_resized_and_left_out_as_needed() {
    let mut scene =
        tiles([(48, 20), (48, 20), (1024, 8)].map(|(width, height)| material(noise(width, height, 9))).into());
    scene.materials.push(material(noise(2048, 2, 5)));
    let packed = Packed::new(scene);
    let sizes: Vec<_> =
        packed.all::<Texture>().iter().map(|texture| (texture.width_bits, texture.height_bits)).collect();
    assert_eq!(sizes, [(6, 5), (9, 3)]);
    assert_eq!(packed.warnings, ["test.map: texture test is reduced from 1024x8 to 512x8"]);
}

#[test]
fn a_face_that_shows_one_texel_or_one_line_of_them_keeps_its_look() {
    let image = noise(8, 8, 64);
    let mut scene = tiles(vec![material(image.clone()); 2]);
    let faces = &mut scene.level.as_mut().unwrap().faces;
    paint(&mut faces[0]).uv = [DVec4::W * 0.3, DVec4::W * 0.7];
    paint(&mut faces[1]).uv = [DVec4::W * 0.3, DVec4::Y];
    let packed = Packed::new(scene);
    for row in 0..8 {
        let (x, y) = (0.1 + f64::from(row) / 10.0, (f64::from(row) + 0.5) / 8.0);
        assert_eq!(pixel_at(&packed, x, y, FULL_LIGHT), colour_of(&image, 2, 5));
        assert_eq!(pixel_at(&packed, 1.0 + x, y, FULL_LIGHT), colour_of(&image, 2, row));
    }
}

#[test]
fn a_texture_is_trimmed_to_the_part_that_shows() {
    let image = noise(128, 64, 251);
    let mut scene = tiles(vec![material(image.clone())]);
    let strip = &mut scene.level.as_mut().unwrap().faces[0];
    paint(strip).uv = [DVec4::new(30.0, 0.0, 0.0, -11.0) / 128.0, DVec4::new(0.0, 16.0, 0.0, 40.0) / 64.0];
    let packed = Packed::new(scene);
    assert_eq!(
        packed.all::<Texture>().iter().map(|texture| (texture.width_bits, texture.height_bits)).next(),
        Some((5, 4))
    );
    for (x, y) in (0..30).flat_map(|x| (0..16).map(move |y| (x, y))) {
        let pixel = pixel_at(&packed, (f64::from(x) + 0.5) / 30.0, (f64::from(y) + 0.5) / 16.0, FULL_LIGHT);
        assert_eq!(pixel, colour_of(&image, (x + 117) % 128, y + 40));
    }
}

#[test]
fn an_enlarged_picture_that_does_not_repeat_keeps_its_own_texels() {
    let small = noise(24, 16, 251);
    let mut scene = tiles(vec![material(RgbaImage::from_fn(48, 16, |x, y| small[(x / 2, y)]))]);
    paint(&mut scene.level.as_mut().unwrap().faces[0]).uv[0].w = -3.0;
    let packed = Packed::new(scene);
    assert_eq!(packed.all::<Texture>()[0].width_bits, 5);
    for (x, y, _) in small.enumerate_pixels() {
        let pixel = pixel_at(&packed, (f64::from(x) + 0.5) / 24.0, (f64::from(y) + 0.5) / 16.0, FULL_LIGHT);
        assert_eq!(pixel, colour_of(&small, x, y));
    }
}

#[test]
fn a_file_just_too_large_for_a_pico_loses_mips_but_no_resolution() {
    let packed = Packed::new(tiles((0..6).map(|index| material(noise(512, 512, 201 + 2 * index))).collect()));
    assert!(packed.file().bytes().len() <= 1792 << 10);
    assert!(
        matches!(&packed.warnings[..], [warning] if warning.contains("5 of 6 textures have fewer mips")),
        "{:?}",
        packed.warnings
    );
    assert!(packed.all::<Texture>().iter().all(|texture| texture.mips[0].shift == 32 - 18));
}
