//! Whole levels from a modelling tool.

use glam::{Quat, Vec3, vec3};
use postern::format::{Cell, CellNode, Face, LightSample, Portal, Prop};
use postern::walk::Walk;
use postern::{Level, Movers, Point};
use postern_tests::roam::{AHEAD, hold};
use serde_json::json;

use crate::sources::{Gltf, Quad, ball, block, obj, reversed, side, triangulated};
use crate::stage::*;

type Objects = Vec<(String, Vec<Quad>)>;

/// Rooms of 6 by 6 by 3 m in a row along X. Their walls have no thickness, and doorways at alternate ends.
fn row(count: usize) -> Objects {
    let span = |index: usize| if index.is_multiple_of(2) { [0.5, 2.0] } else { [4.0, 5.5] };
    let across = |x: f32, [left, right]: [f32; 2], [low, high]: [f32; 2], axis| {
        side(vec3(x, left, low), vec3(x, right, high), axis)
    };
    let mut objects = Vec::new();
    for index in 0..count {
        let (min, max) = (vec3(6.0 * index as f32, 0.0, 0.0), vec3(6.0 * index as f32 + 6.0, 6.0, 3.0));
        let mut quads = [5, 2, 1, 4].map(|axis| side(min, max, axis)).to_vec();
        for (x, axis, door) in [(min.x, 0, index), (max.x, 3, index + 1)] {
            let [left, right] = if door % count == 0 { [3.0; 2] } else { span(door) };
            quads.extend(
                [([0.0, left], 0.0), ([right, 6.0], 0.0), ([left, right], 2.25)]
                    .map(|(y, z)| across(x, y, [z, 3.0], axis)),
            );
        }
        objects.push((format!("r{index}-room"), reversed(&quads)));
    }
    objects.extend(
        (1..count).map(|index| {
            (format!("d-portal.{index:03}"), vec![across(6.0 * index as f32, span(index), [0.0, 2.25], 0)])
        }),
    );
    objects
}

fn level_of(objects: &Objects) -> (Level<'static>, Vec<String>) {
    let output = try_bake(&[("level.obj", &obj(objects))], &z_up(None)).unwrap();
    (postern_tests::maps::open(&output.bytes).level().expect("it should be a level"), output.warnings)
}

fn gltf_of(objects: &Objects) -> Gltf {
    let mut file = Gltf::new();
    for (name, quads) in objects {
        let mesh = file.mesh(&triangulated(quads));
        file.add("nodes", json!({"name": name, "mesh": mesh}));
    }
    file
}

fn counts(level: &Level) -> (usize, usize) {
    (level.file().section::<Cell>().len(), level.file().section::<Portal>().len())
}

fn name_at(level: &Level<'static>, point: Vec3) -> Option<&'static str> {
    level.cell_name(level.cell_at(point.into())?)
}

/// Returns how many cells the flood reached in all.
#[track_caller]
fn assert_culling_changes_nothing(level: &Level, eyes: impl Fn(Vec3) -> Vec3, poses: u32) -> u32 {
    let (mut random, mut cells) = (fastrand::Rng::with_seed(7), 0);
    let mut vector = || Vec3::from([(); 3].map(|()| random.f32()));
    for _ in 0..poses {
        let eye = eyes(vector());
        let target = eye + (vector() - 0.5) * vec3(1.0, 1.0, 0.4);
        // Corners are rounded to a millimetre, so an eye nearer than that to a wall may be on either side of it.
        let mut near = std::collections::BTreeSet::new();
        level.cells_near(eye.into(), Point::METRE / 500, |cell| _ = near.insert(cell));
        if near.len() > 1 {
            continue;
        }
        let (culled, stats) = level_picture(level, eye, target, true);
        let differing = culled.iter().zip(level_picture(level, eye, target, false).0).filter(|&(&a, b)| a != b).count();
        assert_eq!(differing, 0, "from {eye} to {target}");
        cells += stats.cells;
    }
    cells
}

#[test]
fn rooms_are_cells_and_portals_join_them() {
    let (level, warnings) = level_of(&row(4));
    assert_eq!((counts(&level), warnings), ((4, 3), vec![]));
    assert_eq!([1.0, 5.99, 6.01, 23.0].map(|x| name_at(&level, vec3(x, 4.5, 1.0))), ["r0", "r0", "r1", "r3"].map(Some));
    for outside in [vec3(-0.001, 3.0, 1.0), vec3(3.0, 3.0, 3.001), vec3(6.0, 11.0, 1.0)] {
        assert_eq!(level.cell_at(outside.into()), None);
    }
    assert!(assert_culling_changes_nothing(&level, |share| share * vec3(24.0, 6.0, 3.0), 100) < 200);
}

#[test]
fn a_portal_may_be_two_sided_thick_too_large_too_small_or_missing() {
    let (min, max) = (vec3(6.0, 4.0, 0.0), vec3(6.0, 5.5, 2.25));
    let concave = vec![side(min, max.with_z(1.0), 0), side(min.with_z(1.0), max.with_y(4.5), 0)];
    for (shape, is_exact) in [
        (vec![side(min, max, 0), side(min, max, 3)], true),
        (block(min - Vec3::X * 0.1, max + Vec3::X * 0.1), true),
        (vec![side(min - vec3(0.0, 1.0, 1.0), max + vec3(0.0, 0.2, 0.2), 0)], true),
        (concave, false),
        (Vec::new(), false),
    ] {
        let mut objects = row(2);
        objects[2].1 = shape;
        let (level, warnings) = level_of(&objects);
        assert_eq!((counts(&level), warnings.is_empty()), ((2, 1), is_exact), "{warnings:?}");
        assert_culling_changes_nothing(&level, |share| share * vec3(12.0, 6.0, 3.0), 30);
    }
}

#[test]
fn culling_changes_nothing_however_loosely_a_level_is_modelled() {
    for seed in 0..24 {
        let (mut objects, mut random) = (row(3), fastrand::Rng::with_seed(seed));
        for (_, quads) in &mut objects[..3] {
            match random.u8(..5) {
                0 => _ = quads.remove(0),
                1 => _ = quads.remove(random.usize(..quads.len())),
                2 => *quads = reversed(quads),
                3 => quads[2].reverse(),
                _ => {}
            }
        }
        for index in 0..3 {
            let corner = vec3(random.f32() * 17.0, random.f32() * 5.0, 0.0);
            objects.push((format!("crate{index}"), block(corner, corner + vec3(1.5, 0.8, random.f32() * 4.0))));
        }
        let (turn, shift) =
            (Quat::from_rotation_z((seed % 3) as f32 * 0.4), vec3(100.0, -40.0, 5.0) * (seed % 2) as f32);
        objects.iter_mut().flat_map(|it| it.1.as_flattened_mut()).for_each(|point| *point = turn * *point + shift);
        let (level, _) = level_of(&objects);
        assert_culling_changes_nothing(
            &level,
            |share| turn * (share * vec3(20.0, 8.0, 4.0) - vec3(1.0, 1.0, 0.0)) + shift,
            40,
        );
    }
}

#[test]
fn a_round_cave_with_a_thousand_planes_is_one_cell_throughout() {
    let cave = reversed(&ball(24))
        .iter()
        .map(|quad| quad.map(|point| point * (6.0 + 0.4 * (9.0 * point.x).sin() * point.y)))
        .collect();
    let hut = reversed(&block(Vec3::splat(20.0), Vec3::splat(24.0)));
    let (level, warnings) = level_of(&vec![("hut-room".into(), hut), ("cave-room".into(), cave)]);
    assert_eq!((counts(&level), warnings), ((2, 0), vec![]));
    assert_culling_changes_nothing(&level, |share| (share - 0.5) * 6.0, 30);
    for point in ball(9).concat() {
        assert_eq!([2.0, 5.3, 7.0].map(|radius| name_at(&level, point * radius)), [Some("cave"), Some("cave"), None]);
    }
}

#[test]
fn open_hills_are_one_cell_with_the_sky_above_them() {
    let point = |x: u8, y: u8| vec3(x.into(), y.into(), (f32::from(x) * 0.4).sin() * (f32::from(y) * 0.3).cos());
    let square = |x, y| [point(x, y), point(x + 1, y), point(x + 1, y + 1), point(x, y + 1)];
    let hills = (0..20).flat_map(|x| (0..20).map(move |y| square(x, y))).collect();
    let (level, warnings) = level_of(&vec![("hills-room".into(), hills)]);
    assert_eq!((counts(&level), warnings), ((1, 0), vec![]));
    assert_eq!(name_at(&level, vec3(10.0, 10.0, 20.0)), Some("hills"));
}

#[test]
fn furniture_adds_nothing_to_the_cell_tree_and_stops_the_player() {
    let nodes = |level: &Level| level.file().section::<CellNode>().len();
    let mut objects = row(2);
    let bare = nodes(&level_of(&objects).0);
    objects.push(("crate".into(), block(vec3(1.0, 1.0, 0.0), vec3(2.0, 2.0, 1.0))));
    objects.push(("globe".into(), ball(16).iter().map(|quad| quad.map(|point| point + vec3(9.0, 3.0, 1.0))).collect()));
    let (level, _) = level_of(&objects);
    assert_eq!((nodes(&level), level.file().section::<Prop>().len()), (bare, 1));
    assert!(level.file().section::<Face>().len() < 40);
    let hit = level.cast_ray(&Movers::new(&level), vec3(6.5, 3.0, 1.0).into(), vec3(9.0, 3.0, 1.0).into()).unwrap();
    assert!((hit.point.metres().x - 8.0).abs() < 0.1);
}

#[test]
fn a_room_without_names_is_one_walkable_cell() {
    let mut objects = row(1);
    objects[0].0 = "Cube".into();
    objects.push(("table".into(), block(vec3(1.5, 1.5, 0.7), vec3(4.5, 4.5, 0.8))));
    let (level, _) = level_of(&objects);
    assert_eq!(counts(&level), (1, 0));
    let mut walk = Walk::new(level);
    hold(&mut walk, AHEAD, 300);
    let feet = walk.feet().metres();
    assert!(feet.cmpgt(vec3(0.4, 0.4, -0.01)).all() && feet.cmplt(vec3(5.6, 5.6, 0.9)).all(), "{feet}");
    assert!(bake(&[("thing.obj", &obj(&[("ball".into(), ball(8))]))], &z_up(None)).level().is_none());
}

#[test]
fn a_small_place_that_is_one_dense_object_is_no_prop() {
    let tile = |x: u8, y: u8| {
        side(vec3(x.into(), y.into(), 0.0) / 4.0, vec3(f32::from(x) + 1.0, f32::from(y) + 1.0, 0.0) / 4.0, 5)
    };
    let (level, _) =
        level_of(&vec![("dining-room_floor".into(), (0..20).flat_map(|x| (0..20).map(move |y| tile(x, y))).collect())]);
    assert!(level.file().section::<Prop>().is_empty());
    assert_eq!((name_at(&level, Vec3::ONE), level.info().start.metres().z), (None, 0.0));
}

#[test]
fn linked_copies_of_a_prop_share_one_model() {
    let mut file = gltf_of(&row(2));
    let globe = file.mesh(&triangulated(&ball(12)));
    for (x, scale) in [(2.0, 0.5), (9.0, 1.0)] {
        file.add("nodes", json!({"mesh": globe, "translation": [x, 1, -3], "scale": [scale, scale, scale]}));
    }
    let file = bake(&[("level.glb", &file.glb())], &z_up(None));
    assert!(file.model_at(1).is_none());
    let mut feet: Vec<_> =
        file.section::<Prop>().iter().map(|prop| (prop.position.metres(), prop.axes[2][2])).collect();
    feet.sort_by(|a, b| a.0.x.total_cmp(&b.0.x));
    assert_eq!(feet, [(vec3(2.0, 3.0, 0.5), 1.0), (vec3(9.0, 3.0, 0.0), 2.0)]);
}

#[test]
fn overlapping_floors_become_faces_that_do_not_overlap() {
    let floor = |min: f32, max: f32| vec![side(vec3(min, min, 0.0), vec3(max, max, 0.0), 5)];
    let (level, _) = level_of(&vec![("rug".into(), floor(2.0, 3.0)), ("floor".into(), floor(0.0, 5.0))]);
    let area = |face: &Face| {
        let points: Vec<_> = level.vertex_indices(&face.outline).map(|index| level.vertex(index).metres()).collect();
        points[1..].windows(2).map(|pair| area_vector(&[points[0], pair[0], pair[1]]).z).sum::<f32>()
    };
    assert!((level.file().section::<Face>().iter().map(area).sum::<f32>() - 25.0).abs() < 0.05);
}

#[test]
fn a_blender_scene_brings_its_start_entities_and_lights() {
    let mut file = gltf_of(&row(2));
    file.json["nodes"][1]["name"] = "Hall-room.001".into();
    file.add(
        "nodes",
        json!({"name": "Start.001", "translation": [9, 0, -2], "rotation": Quat::from_rotation_y(1.0).to_array()}),
    );
    file.add("nodes", json!({"name": "Key.002", "translation": [1, 1, -1], "extras": {"opens": "gate", "tint": [1, 0.5], "rare": true}}));
    file.add("nodes", json!({"translation": [3, 2, -3], "extensions": {"KHR_lights_punctual": {"light": 0}}}));
    file.json["extensions"] = json!({"KHR_lights_punctual": {"lights": [{"type": "point", "intensity": 500}]}});
    let level = bake(&[("level.glb", &file.glb())], &z_up(None)).level().unwrap();
    assert_eq!(name_at(&level, level.info().start.metres() + Vec3::Z), Some("Hall.001"));
    assert!((level.info().start_heading - (1.0 - std::f32::consts::FRAC_PI_2)).abs() < 1e-4);
    let key = level.entities().find(|entity| entity.class() == "key").unwrap();
    assert_eq!(["opens", "tint", "rare", "name"].map(|name| key.get(name).unwrap()), ["gate", "1 0.5", "1", "Key.002"]);
    assert_eq!(key.origin().metres(), Vec3::ONE);
    assert!(!level.file().section::<LightSample>().is_empty());
}

#[test]
fn a_shut_door_closes_the_portal_that_it_fills() {
    for (top, cells) in [(2.25, 1), (1.2, 2)] {
        let mut objects = row(2);
        objects.push(("Gate".into(), block(vec3(5.9, 4.0, 0.0), vec3(6.1, 5.5, top))));
        let mut file = gltf_of(&objects);
        file.json["nodes"][3]["extras"] = json!({"classname": "func_door"});
        let level = bake(&[("level.glb", &file.glb())], &z_up(None)).level().unwrap();
        assert_eq!(level_picture(&level, vec3(2.0, 4.7, 1.5), vec3(9.0, 4.7, 1.5), true).1.cells, cells);
        assert_culling_changes_nothing(&level, |share| share * vec3(12.0, 6.0, 3.0), 30);
        let mut walk = Walk::new(level);
        walk.put(vec3(2.0, 4.75, 0.0), 0.0);
        hold(&mut walk, AHEAD, 300);
        assert!(top < 2.0 || walk.feet().metres().x > 8.0, "the door opens as the player comes near");
    }
}
