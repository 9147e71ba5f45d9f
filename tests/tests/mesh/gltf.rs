//! The structure of glTF files, sound and damaged.

use glam::Vec3;
use postern::Animation;
use postern_bake::Kind;
use serde_json::{Value, json};

use crate::animation::arm;
use crate::sources::{Gltf, block, triangulated};
use crate::stage::*;

fn cube() -> Gltf {
    let mut file = Gltf::new();
    let mesh = file.mesh(&triangulated(&block(Vec3::splat(-0.5), Vec3::splat(0.5))));
    file.add("nodes", json!({"mesh": mesh}));
    file
}

#[test]
fn a_mesh_used_twice_with_opposite_scales_shows_its_outside_both_times() {
    for scale in [[-1, 1, 1], [-1, -1, 1], [-1, -1, -1]] {
        let mut file = cube();
        file.add("nodes", json!({"mesh": 0}));
        file.add("nodes", json!({"children": [1], "scale": scale, "translation": [3, 0, 0]}));
        let model = model(&[("m.glb", &file.glb())]);
        let outward = |point: Vec3| point - Vec3::X * if point.x > 1.5 { 3.0 } else { 0.0 };
        let triangles = triangles(&model, &Animation::default());
        assert_eq!(triangles.len(), 24);
        assert!(triangles.iter().all(|triangle| area_vector(triangle).dot(outward(triangle[0])) > 0.0));
        for (_, vertex) in model.clusters().iter().flat_map(|cluster| vertices(&model, cluster)) {
            let point = metres(&model, vertex.position.map(i32::from));
            assert!(Vec3::from(vertex.normal.map(f32::from)).dot(outward(point)) > 0.0);
        }
    }
}

#[test]
fn children_follow_their_parents_and_the_front_turns_to_minus_y() {
    let mut file = cube();
    file.json["nodes"][0]["matrix"] = json!([1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -2, 0, 0, 1]);
    let quarter_turn = [0.0, 0.5f32.sqrt(), 0.0, 0.5f32.sqrt()];
    file.add("nodes", json!({"children": [0], "rotation": quarter_turn, "scale": [2, 2, 2], "translation": [0, 1, 0]}));
    file.add("nodes", json!({"mesh": 0, "translation": [50, 0, 0]}));
    (file.json["scene"], file.json["scenes"]) = (json!(1), json!([{}, {"nodes": [1]}]));
    let [min, max] = model(&[("m.glb", &file.glb())]).bounds();
    assert!(min.abs_diff_eq(Vec3::new(-1.0, -5.0, 0.0), 1e-4) && max.abs_diff_eq(Vec3::new(1.0, -3.0, 2.0), 1e-4));
}

#[test]
fn strips_and_fans_face_one_way() {
    let points =
        [[0.0, 1.0], [0.0, 0.0], [1.0, 1.0], [1.0, 0.0], [2.0, 1.0], [2.0, 0.0]].map(|[x, z]| Vec3::new(x, 0.0, z));
    for (mode, indices) in [(5, [0u16, 1, 2, 3, 4, 5]), (6, [3, 5, 4, 2, 0, 1])] {
        let mut file = Gltf::new();
        let mesh = file.mesh(&points);
        file.primitive(mesh)["mode"] = mode.into();
        file.primitive(mesh)["indices"] = file.accessor(indices.as_chunks::<1>().0).into();
        file.add("nodes", json!({"mesh": mesh}));
        let triangles = triangles(&model(&[("m.glb", &file.glb())]), &Animation::default());
        assert_eq!(triangles.len(), 4);
        assert!(triangles.iter().all(|triangle| (area_vector(triangle).y + 0.5).abs() < 0.01), "{mode}");
    }
}

#[test]
fn a_buffer_may_be_inside_beside_or_in_a_data_uri() {
    let mut file = Gltf::new();
    file.mesh(&[Vec3::ZERO, Vec3::X, Vec3::Z]);
    file.buffer = bytemuck::cast_slice(&[0.0f32, 0.0, 0.0, 2.0, 0.0, 0.0, 0.0, 2.0, 0.0]).to_vec();
    file.add("nodes", json!({"mesh": 0}));
    let data = "data:application/octet-stream;base64,AAAAAAAAAAAAAAAAAAAAQAAAAAAAAAAAAAAAAAAAAEAAAAAA";
    let with_mark = ["\u{feff}".as_bytes(), &file.text(Some("my%20caf%C3%A9.bin"))].concat();
    let bytes = |files: &[File]| try_bake(files, &z_up(None)).unwrap().bytes;
    let inside = bytes(&[("m.glb", &file.glb())]);
    assert!(inside == bytes(&[("m.gltf", &file.text(Some(data)))]));
    assert!(inside == bytes(&[("m.GLTF", &with_mark), ("my caf\u{e9}.bin", &file.buffer)]));
}

#[test]
fn sparse_accessors_replace_their_elements() {
    let mut file = cube();
    let (indices, values) = (file.view(&[1]), file.view(bytemuck::cast_slice(&[0.0f32, 7.0, 0.0])));
    file.json["accessors"][0]["sparse"] = json!({"count": 1, "indices": {"bufferView": indices, "componentType": 5121}, "values": {"bufferView": values}});
    assert_eq!(model(&[("m.glb", &file.glb())]).bounds()[1].z, 7.0);
}

#[test]
fn errors_say_what_is_wrong() {
    for (pointer, value, cause) in [
        (
            "/extensionsRequired",
            json!(["KHR_texture_transform", "KHR_draco_mesh_compression"]),
            "requires KHR_draco_mesh_compression,",
        ),
        ("/asset/version", json!("1.0"), "glTF 1.0"),
        ("/nodes/0/mesh", json!(3), "mesh 3 is used, but does not exist"),
        ("/nodes/0", json!({"children": [0]}), "node 0 has two parents, or is its own ancestor"),
        ("/nodes/0", json!({}), "nothing to draw"),
        ("/accessors/0/count", json!(39), "accessor 0: it runs past the end"),
        ("/accessors/0", json!({"componentType": 5126, "type": "VEC3", "count": 3u64 << 40}), "over the limit"),
        ("/bufferViews/0/byteOffset", json!(u64::MAX), "buffer view 0 lies outside"),
    ] {
        let mut file = cube();
        (file.json["extensionsRequired"], file.json["scenes"]) = (json!([]), json!([{"nodes": [0]}]));
        *file.json.pointer_mut(pointer).unwrap() = value;
        let error = refusal(&[("bad.glb", &file.glb())]);
        assert!(error.contains("bad.glb") && error.contains(cause), "{error}");
    }
    assert!(refusal(&[("bad.gltf", b"{\n\"asset\": {,\n}")]).contains("bad.gltf:2: "));
    assert!(refusal(&[("bad.gltf", &cube().text(Some("gone.bin")))]).contains("gone.bin"));
}

fn numbers<'a>(value: &'a mut Value, found: &mut Vec<&'a mut Value>) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| numbers(item, found)),
        Value::Object(fields) => fields.values_mut().for_each(|item| numbers(item, found)),
        Value::Number(_) => found.push(value),
        _ => {}
    }
}

#[test]
fn a_damaged_file_is_refused_or_baked_to_one_that_opens() {
    let mut baked = 0;
    for seed in 0..600 {
        let (mut file, mut random) = (arm(), fastrand::Rng::with_seed(seed));
        let texture = file.texture(&png(4, 4, |x, y| [x as u8 * 80, y as u8 * 80, 0, 255]), 33071);
        file.panel(json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": texture}}}), [-1.0, 2.0]);
        let mut places = Vec::new();
        numbers(&mut file.json, &mut places);
        let odd = [
            json!(0),
            json!(1),
            json!(2),
            json!(5),
            json!(-1),
            json!(1e30),
            json!(1e-30),
            json!(u32::MAX),
            json!(u64::MAX),
        ];
        if seed % 3 == 0 {
            *random.choice(places).unwrap() = random.choice(odd).unwrap();
        } else {
            let at = 4 * random.usize(..file.buffer.len() / 4);
            let number = random.choice([0.0, -1.0, 9e5, 1e30, 1e-30, f32::NAN, 40.0]).unwrap();
            file.buffer[at..at + 4].copy_from_slice(&number.to_le_bytes());
        }
        let mut bytes = file.glb();
        match seed % 20 {
            1 => bytes.truncate(random.usize(..bytes.len())),
            2 => bytes[random.usize(..20)] = random.u8(..16),
            _ => {}
        }
        if let Ok(output) = try_bake(&[("m.glb", &bytes)], &z_up((seed % 4 == 0).then_some(Kind::Level))) {
            postern_tests::maps::open(&output.bytes);
            baked += 1;
        }
    }
    assert!((100..550).contains(&baked), "{baked}");
}
