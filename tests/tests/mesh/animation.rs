//! Clips and poses, against the same motion worked out in floats.

use glam::{Affine3A, Mat4, Quat, Vec3};
use postern::format::{self, Cluster, Header, MAX_JOINTS};
use postern::{Animation, Baked, Instance, Model, Point, Settings, Viewpoint};
use postern_bake::Options;
use serde_json::json;

use crate::sources::{Gltf, block, triangulated, y_up};
use crate::stage::*;

const TIP: Vec3 = Vec3::new(0.0, 0.0, 2.0);
const ELBOW: Vec3 = Vec3::new(0.2, 0.0, 1.0);

/// A skin of two joints that stands along Z, with a third that moves nothing. "bend" turns the upper one a quarter
/// turn to -X in a second; "lift" raises the lower one by a metre in half a second.
pub fn arm() -> Gltf {
    let mut file = Gltf::new();
    let mesh = file.mesh(&[Vec3::ZERO, ELBOW, Vec3::Z, Vec3::Z, ELBOW, TIP]);
    let weights = [0.0f32, 0.5, 0.5, 0.5, 0.5, 1.0].map(|upper| [1.0 - upper, upper, 0.0, 0.0]);
    file.primitive(mesh)["attributes"]["JOINTS_0"] = file.accessor(&[[0u16, 1, 0, 0]; 6]).into();
    file.primitive(mesh)["attributes"]["WEIGHTS_0"] = file.accessor(&weights).into();
    file.add("nodes", json!({"children": [1, 2]}));
    file.add("nodes", json!({"translation": [0, 1, 0]}));
    file.add("nodes", json!({"translation": [1, 0, 0]}));
    file.add("nodes", json!({"mesh": mesh, "skin": 0, "translation": [9, 9, 9]}));
    let matrices =
        file.accessor(&[Vec3::ZERO, Vec3::NEG_Y, Vec3::NEG_X].map(|it| Mat4::from_translation(it).to_cols_array()));
    file.add("skins", json!({"joints": [0, 1, 2], "inverseBindMatrices": matrices}));
    let turns = [0.0, std::f32::consts::FRAC_PI_2].map(|angle| Quat::from_rotation_z(angle).to_array());
    file.animate("bend", json!({"node": 1, "path": "rotation"}), "LINEAR", &[0.0, 1.0], &turns);
    file.animate("bend", json!({"node": 2, "path": "rotation"}), "LINEAR", &[0.0, 1.0], &turns);
    file.animate(
        "lift",
        json!({"node": 0, "path": "translation"}),
        "LINEAR",
        &[0.0, 0.5],
        &[[0.0; 3], [0.0, 1.0, 0.0]],
    );
    file
}

fn baked(file: &Gltf) -> Model<'static> {
    model(&[("m.glb", &file.glb())])
}

fn at(model: &Model, clip: &str, seconds: f32) -> Animation {
    let mut animation = Animation::once(model.clip(clip).unwrap());
    animation.advance(seconds);
    animation
}

#[track_caller]
fn assert_has_point(model: &Model, animation: &Animation, point: Vec3) {
    let points = triangles(model, animation).concat();
    assert!(points.iter().any(|it| it.distance(point) < 0.006), "{point} is not among {points:?}");
}

fn bent(point: Vec3, degrees: f32) -> Vec3 {
    Vec3::Z + Quat::from_rotation_y(-degrees.to_radians()) * (point - Vec3::Z)
}

#[test]
fn a_skin_follows_its_joints_by_their_weights() {
    let model = baked(&arm());
    assert_eq!(model.info().joint_count, 2);
    assert_has_point(&model, &Animation::default(), TIP);
    for seconds in [0.0, 0.25, 0.6, 1.0] {
        assert_has_point(&model, &at(&model, "bend", seconds), bent(TIP, 90.0 * seconds));
        assert_has_point(&model, &at(&model, "bend", seconds), ELBOW.midpoint(bent(ELBOW, 90.0 * seconds)));
    }
}

#[test]
fn a_rest_pose_may_differ_from_the_pose_that_the_skin_was_bound_in() {
    let mut file = arm();
    file.json["nodes"][1]["rotation"] = json!(Quat::from_rotation_z(-1.0).to_array());
    let no_clips = Options { clips: Some(Vec::new()), ..Options::default() };
    for model in [baked(&file), bake(&[("m.glb", &file.glb())], &no_clips).model("m").unwrap()] {
        assert_has_point(&model, &Animation::default(), bent(TIP, -1f32.to_degrees()));
        assert!((model.bounds()[1].x - 1f32.sin()).abs() < 1e-3);
    }
    let model = baked(&file);
    assert_has_point(&model, &at(&model, "bend", 1.0), ELBOW.midpoint(bent(ELBOW, 90.0)));
}

#[test]
fn a_clip_loops_or_holds_its_last_pose() {
    let model = baked(&arm());
    let lift = model.clip("LIFT").unwrap();
    assert_eq!((lift.index(), lift.seconds(), model.clip_name(lift), model.clip("run")), (1, 0.5, "lift", None));
    let (mut looped, mut once) = (Animation::looped(lift), Animation::once(lift));
    for _ in 0..36 {
        looped.play(lift, 0.2);
        looped.tick();
        once.tick();
    }
    assert_has_point(&model, &looped, TIP + Vec3::Z * 0.2);
    assert_has_point(&model, &once, TIP + Vec3::Z);
    assert!(once.is_still() && once.finished() && !looped.is_still() && Animation::default().is_still());
}

#[test]
fn a_cross_fade_turns_joints_and_never_jumps() {
    let model = baked(&arm());
    let mut animation = at(&model, "bend", 1.0);
    animation.rest(1.0);
    animation.advance(0.5);
    assert_has_point(&model, &animation, bent(TIP, 45.0));
    animation.advance(0.5);
    assert_eq!(animation, Animation::default());

    let mut animation = Animation::looped(model.clip("bend"));
    animation.advance(0.5);
    animation.play(model.clip("lift"), 0.2);
    animation.advance(0.15);
    let before = triangles(&model, &animation).concat();
    animation.play(model.clip("bend"), 0.4);
    before.into_iter().for_each(|point| assert_has_point(&model, &animation, point));
}

#[test]
fn steps_jump_and_cubic_curves_ease() {
    let mut file = arm();
    let (target, up) = (json!({"node": 0, "path": "translation"}), [0.0, 1.0, 0.0]);
    file.animate("step", target.clone(), "STEP", &[0.0, 0.5, 1.0], &[[0.0; 3], up, [0.0; 3]]);
    file.animate("ease", target, "CUBICSPLINE", &[0.0, 2.0], &[up, [0.0; 3], up, [0.0; 3], up, up]);
    let model = baked(&file);
    for (clip, seconds, height) in [
        ("step", 0.49, 0.0),
        ("step", 0.5, 1.0),
        ("step", 0.99, 1.0),
        ("step", 1.0, 0.0),
        ("ease", 0.5, 0.4375),
        ("ease", 1.0, 0.75),
    ] {
        assert_has_point(&model, &at(&model, clip, seconds), TIP + Vec3::Z * height);
    }
}

#[test]
fn a_node_may_grow_from_nothing() {
    let mut file = Gltf::new();
    let mesh = file.mesh(&triangulated(&block(Vec3::ZERO, Vec3::ONE)));
    file.add("nodes", json!({"mesh": mesh, "scale": [0, 0, 0]}));
    file.animate("grow", json!({"node": 0, "path": "scale"}), "LINEAR", &[0.0, 1.0], &[[0.0; 3], [4.0; 3]]);
    let model = baked(&file);
    assert!(triangles(&model, &Animation::default()).concat().iter().all(|point| point.length() < 0.01));
    assert_has_point(&model, &at(&model, "grow", 0.5), Vec3::splat(2.0));
}

#[test]
fn chosen_clips_are_kept_in_the_order_given() {
    let with =
        |names: &[&str]| Options { clips: Some(names.iter().map(|&it| it.into()).collect()), ..Options::default() };
    let files = [("m.glb", &arm().glb()[..])];
    let model = bake(&files, &with(&["lift", "bend"])).model("m").unwrap();
    assert_eq!(model.clips().map(|clip| model.clip_name(clip)).collect::<Vec<_>>(), ["lift", "bend"]);
    assert_eq!(bake(&files, &with(&["lift"])).model("m").unwrap().info().joint_count, 1);
    assert!(try_bake(&files, &with(&["run"])).err().unwrap().contains("no clip \"run\"; the file has bend, lift"));
}

/// Scale, rotation and translation.
type Placement = (Vec3, Quat, Vec3);

/// A chain of cubes, and for each of two clips and each cube, its placement at the start and a second later.
fn chain(links: usize, stretch: f32, random: &mut fastrand::Rng) -> (Gltf, [Vec<[Placement; 2]>; 2]) {
    let mut vector = || Vec3::from([(); 3].map(|()| random.f32() * 2.0 - 1.0));
    let mut placement = || (1.0 + vector() * stretch, Quat::from_scaled_axis(vector() * 2.0), vector() * 0.5);
    let mut file = Gltf::new();
    let mesh = file.mesh(&triangulated(&block(Vec3::ZERO, Vec3::splat(0.3))));
    let mut clips = [Vec::new(), Vec::new()];
    for node in 0..links {
        let ((scale, rotation, translation), children) =
            (placement(), Vec::from_iter((node + 1 < links).then_some(node + 1)));
        let (scale, rotation, translation) = (scale.to_array(), rotation.to_array(), translation.to_array());
        file.add("nodes", json!({"mesh": mesh, "children": children, "scale": scale, "rotation": rotation, "translation": translation}));
        for (clip, name) in clips.iter_mut().zip(["a", "b"]) {
            let (ends, target) = ([placement(), placement()], |path| json!({"node": node, "path": path}));
            file.animate(name, target("scale"), "LINEAR", &[0.0, 1.0], &ends.map(|end| end.0.to_array()));
            file.animate(name, target("rotation"), "LINEAR", &[0.0, 1.0], &ends.map(|end| end.1.to_array()));
            file.animate(name, target("translation"), "LINEAR", &[0.0, 1.0], &ends.map(|end| end.2.to_array()));
            clip.push(ends);
        }
    }
    (file, clips)
}

#[test]
fn random_chains_move_as_they_do_in_floats_and_stay_in_their_spheres() {
    for seed in 0..24 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (file, clips) = chain(4, if seed % 2 == 0 { 0.0 } else { 0.25 }, &mut random);
        let model = baked(&file);
        for _ in 0..20 {
            let share = random.f32();
            let mut animation = at(&model, "a", share);
            let (points, mut world) = (triangles(&model, &animation).concat(), Affine3A::IDENTITY);
            for [from, to] in &clips[0] {
                world *= Affine3A::from_scale_rotation_translation(
                    from.0.lerp(to.0, share),
                    from.1.slerp(to.1, share),
                    from.2.lerp(to.2, share),
                );
                let corner = world.transform_point3(y_up(Vec3::splat(0.3)).into());
                let corner = Vec3::new(corner.x, -corner.z, corner.y);
                assert!(points.iter().any(|point| point.distance(corner) < 0.01), "seed {seed}");
            }
            assert_within_spheres(&model, &animation);
            animation.play(model.clip("b"), 1.0);
            animation.advance(random.f32());
            assert_within_spheres(&model, &animation);
        }
    }
    let model = baked(&arm());
    (0..=10).for_each(|step| assert_within_spheres(&model, &at(&model, "bend", step as f32 / 10.0)));
}

#[track_caller]
fn assert_within_spheres(model: &Model, animation: &Animation) {
    let (pose, info) = (model.pose(animation), model.info());
    for cluster in model.clusters().iter().filter(|cluster| cluster.flags & Cluster::POSED != 0) {
        for (index, vertex) in vertices(model, cluster) {
            let point = metres(model, pose.position(index, vertex));
            assert!(point.distance(info.centre.into()) <= info.radius);
            assert!(point.distance(metres(model, pose.centre(cluster))) <= f32::from(cluster.radius) * info.scale);
            assert!((120.0..132.0).contains(&glam::IVec3::from(pose.normal(index, vertex)).as_vec3().length()));
        }
    }
}

#[test]
fn joints_over_the_limit_go_stiff_with_a_warning() {
    let (file, _) = chain(MAX_JOINTS + 3, 0.0, &mut fastrand::Rng::with_seed(1));
    let output = try_bake(&[("m.glb", &file.glb())], &Options::default()).unwrap();
    assert!(output.warnings[0].contains("66 joints move"), "{:?}", output.warnings);
    let model = postern_tests::maps::open(&output.bytes).model("m").unwrap();
    assert_eq!(usize::from(model.info().joint_count), MAX_JOINTS);
    assert_within_spheres(&model, &at(&model, "a", 0.5));
}

#[test]
fn damaged_models_are_refused_or_drawn() {
    let sound = baked(&chain(3, 0.25, &mut fastrand::Rng::with_seed(1)).0).file().bytes();
    let sections = bytemuck::from_bytes::<Header>(&sound[..size_of::<Header>()]).sections;
    let sections: Vec<_> = sections[16..28].iter().filter(|section| section.length > 0).collect();
    let (mut words, mut drawn) = (vec![0u32; sound.len() / 4], 0);
    for seed in 0..3000 {
        let (mut random, bytes) = (fastrand::Rng::with_seed(seed), bytemuck::cast_slice_mut(&mut words));
        bytes.copy_from_slice(sound);
        let section = random.choice(&sections).unwrap();
        for _ in 0..=random.u32(..section.length) >> random.u32(..8) {
            let any = random.u8(..);
            bytes[(section.offset + random.u32(..section.length)) as usize] =
                random.choice([0, 0x7f, 0x80, 0xff, any]).unwrap();
        }
        let checksum = format::checksum(bytes).to_le_bytes();
        bytes[std::mem::offset_of!(Header, checksum)..][..4].copy_from_slice(&checksum);
        let Some(model) = Baked::open(bytes).ok().and_then(|file| file.model_at(0)) else { continue };
        let mut animation = Animation::looped(model.clip_at(0));
        animation.advance(random.choice([0.3, f32::NAN, f32::INFINITY, -1.0]).unwrap());
        animation.play_once(model.clip_at(1), random.choice([1.0, f32::NAN, f32::INFINITY]).unwrap());
        animation.advance(random.f32());
        let pose = model.pose(&animation);
        for (index, vertex) in model.clusters().iter().flat_map(|cluster| vertices(&model, cluster)) {
            assert!(pose.position(index, vertex).into_iter().all(|part| i16::try_from(part).is_ok()));
            assert!(pose.normal(index, vertex).into_iter().all(|part| i8::try_from(part).is_ok()));
        }
        picture(&Settings::new(32, 24), |frame| {
            frame.look(Viewpoint::look_at(Vec3::splat(1.5), Vec3::ZERO));
            frame.model(&model, &Instance::at(Point::default()).playing(animation));
        });
        drawn += 1;
    }
    assert!(drawn > 1000, "{drawn}");
}
