//! How glTF materials come out.

use glam::Vec3;
use postern::Model;
use postern::format::{Cluster, Texture};
use serde_json::{Value, json};

use crate::sources::{Gltf, block, triangulated};
use crate::stage::*;

const REPEAT: u32 = 10497;
const CLAMP: u32 = 33071;
const MIRROR: u32 = 33648;
const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];

fn panel(image: &[u8], wrap: u32, mut material: Value, range: [f32; 2]) -> Model<'static> {
    let mut file = Gltf::new();
    material["pbrMetallicRoughness"]["baseColorTexture"]["index"] = file.texture(image, wrap).into();
    file.panel(material, range);
    model(&[("m.glb", &file.glb())])
}

/// Red on the left, and green on the right.
fn halves() -> Vec<u8> {
    png(8, 8, |x, _| if x < 4 { [255, 0, 0, 255] } else { [0, 255, 0, 255] })
}

fn texture_of(model: &Model) -> Texture {
    model.file().section::<Texture>()[usize::from(model.clusters()[0].texture)]
}

#[test]
fn factors_and_vertex_colours_are_linear_light() {
    let factor = json!({"pbrMetallicRoughness": {"baseColorFactor": [0.5, 0.216, 1, 1]}});
    assert_colour(
        colour_at(&panel(&png(1, 1, |_, _| [255, 255, 128, 255]), REPEAT, factor, [0.0, 1.0]), 0.5, 0.5),
        [188, 128, 128],
    );

    let mut file = Gltf::new();
    file.panel(json!({}), [0.0, 1.0]);
    file.primitive(0)["attributes"]["COLOR_0"] = file.accessor(&[[0.5f32, 0.216, 0.0]; 6]).into();
    let even = model(&[("m.glb", &file.glb())]);
    assert_colour(colour_at(&even, 0.5, 0.5), [188, 128, 0]);
    assert_eq!(even.clusters()[0].flags, Cluster::PLAIN);

    let [left, right] = [[1.0f32, 0.0, 0.0], [0.0, 0.0, 1.0]];
    file.primitive(0)["attributes"]["COLOR_0"] = file.accessor(&[left, right, right, left, right, left]).into();
    assert_colour(colour_at(&model(&[("m.glb", &file.glb())]), 0.25, 0.5), [191, 0, 64]);
}

#[test]
fn each_wrap_mode_shows_its_own_pattern_beyond_the_image() {
    for (wrap, expected) in [
        (REPEAT, [RED, GREEN, RED, GREEN, RED, GREEN]),
        (CLAMP, [RED, RED, RED, GREEN, GREEN, GREEN]),
        (MIRROR, [GREEN, RED, RED, GREEN, GREEN, RED]),
    ] {
        let model = panel(&halves(), wrap, json!({}), [-1.0, 2.0]);
        assert_eq!(
            [0, 1, 2, 3, 4, 5].map(|step| colour_at(&model, (step as f32 + 0.5) / 6.0, 0.4)),
            expected,
            "{wrap}"
        );
    }
}

#[test]
fn a_texture_transform_scales_then_turns_then_shifts() {
    let transform = json!({"rotation": std::f32::consts::FRAC_PI_2, "scale": [1, 0.5], "offset": [0.25, 0]});
    let material =
        json!({"pbrMetallicRoughness": {"baseColorTexture": {"extensions": {"KHR_texture_transform": transform}}}});
    let model = panel(&halves(), REPEAT, material, [0.0, 1.0]);
    assert_eq!([0.9, 0.6, 0.4, 0.1].map(|z| colour_at(&model, 0.1, z)), [RED, RED, GREEN, GREEN]);
}

#[test]
fn alpha_counts_only_as_the_mode_says() {
    let image = png(8, 8, |x, _| [255, 0, 0, if x < 4 { 100 } else { 160 }]);
    let with = |material: Value| panel(&image, REPEAT, material, [0.0, 1.0]);
    let sides = |model: Model| [0.25, 0.75].map(|x| colour_at(&model, x, 0.5));
    assert_eq!(sides(with(json!({}))), [RED, RED]);
    assert_eq!(sides(with(json!({"alphaMode": "MASK"}))), [BACKGROUND, RED]);
    assert_eq!(texture_of(&with(json!({"alphaMode": "MASK", "alphaCutoff": 0.2}))).flags, 0);
    assert_eq!(texture_of(&with(json!({"alphaMode": "BLEND"}))).flags, Texture::BLEND);
}

#[test]
fn an_emissive_surface_keeps_its_colour_in_the_dark() {
    for (emissive, expected) in [([0.0; 3], BACKGROUND), ([0.0, 1.0, 0.0], GREEN)] {
        let model = panel(&png(1, 1, |_, _| [0, 40, 0, 255]), REPEAT, json!({"emissiveFactor": emissive}), [0.0, 1.0]);
        let texel = model.file().section::<postern::format::Texel>()[texture_of(&model).mips[0].first as usize];
        assert_colour(postern::rgb888(model.file().light_table().0[0][usize::from(texel.0)]), expected);
    }
}

#[test]
fn only_what_can_be_seen_from_behind_is_two_sided() {
    let behind = |model: Model| colour_from(&model, Vec3::new(0.25, 3.0, 0.5), Vec3::new(0.25, 0.0, 0.5));
    assert_eq!(behind(panel(&halves(), REPEAT, json!({}), [0.0, 1.0])), BACKGROUND);
    assert_eq!(behind(panel(&halves(), REPEAT, json!({"doubleSided": true}), [0.0, 1.0])), RED);

    for (sides, flag) in [(6, 0), (5, Cluster::TWO_SIDED)] {
        let mut file = Gltf::new();
        let mesh = file.mesh(&triangulated(&block(Vec3::ZERO, Vec3::ONE)[..sides]));
        file.primitive(mesh)["material"] = file.add("materials", json!({"doubleSided": true})).into();
        file.add("nodes", json!({"mesh": mesh}));
        assert_eq!(model(&[("m.glb", &file.glb())]).clusters()[0].flags & Cluster::TWO_SIDED, flag);
    }
}

#[test]
fn an_atlas_of_swatches_shrinks_and_keeps_its_look() {
    let swatch = |x: u32, y: u32| [(x / 128 * 80) as u8, (y / 2) as u8, 200, 255];
    let model = panel(&png(512, 512, swatch), REPEAT, json!({}), [0.01, 0.49]);
    let texture = texture_of(&model);
    assert!(texture.width_bits + texture.height_bits <= 6, "{texture:?}");
    for (x, z) in [(0.1, 0.1), (0.45, 0.9), (0.55, 0.5), (0.9, 0.3)] {
        let [column, row] = [x, 1.0 - z].map(|share: f32| ((0.01 + 0.48 * share) * 512.0) as u32);
        let [expected @ .., _] = swatch(column, row);
        assert_colour(colour_at(&model, x, z), expected);
    }

    let detailed = panel(&png(128, 128, |x, y| [((x ^ y) & 1) as u8 * 255, 0, 0, 255]), REPEAT, json!({}), [0.0, 1.0]);
    assert_eq!((texture_of(&detailed).width_bits, texture_of(&detailed).height_bits), (7, 7));
}
