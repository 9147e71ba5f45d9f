use postern_core::format::{MAX_CORNERS, Texture};

use super::*;

/// A room full of blocks that pass through each other, half of them turned, with their sides cut at random.
fn clutter(seed: u64, centre: DVec3) -> Scene {
    let random = &mut Rng::with_seed(seed);
    let mut sides: Vec<_> = block(centre, DVec3::splat(24.0), DQuat::IDENTITY).iter().map(Polygon::reversed).collect();
    for index in 0..40 {
        let turn = DQuat::from_scaled_axis(random_point(random) * f64::from(index % 2));
        sides.extend(block(centre + random_point(random) * 8.0, random_point(random) * 1.5 + 2.0, turn));
    }
    let mut faces = Vec::new();
    for side in sides {
        let (whole, cut) = (face(side.clone()), Plane::through(random_point(random).normalize(), side.centre()));
        for polygon in side.split(&cut).into_iter().flatten() {
            faces.push(Face { polygon, ..whole.clone() });
            // Textures that are out of step keep the parts from being merged again.
            paint(faces.last_mut().unwrap()).uv[0].w = f64::from(random.u8(..3)) / 3.0;
        }
    }
    scene(faces)
}

#[test]
fn faces_come_from_near_to_far_from_any_eye() {
    for seed in 0..6 {
        let (packed, random) = (Packed::new(clutter(seed, DVec3::ZERO)), &mut Rng::with_seed(seed));
        let judged: usize = (0..20).map(|_| packed.assert_near_to_far(random_point(random) * 11.0, random)).sum();
        assert!(judged > 100);
    }
}

#[test]
fn closed_surfaces_stay_closed_on_the_grid() {
    for seed in 0..20 {
        let packed = Packed::new(clutter(seed, DVec3::splat(50.0 * seed as f64)));
        assert_eq!(packed.open_edges(DVec3::ZERO), [], "seed {seed}");
    }
}

#[test]
fn planes_and_textures_fit_their_faces_a_kilometre_out() {
    let centre = DVec3::new(1000.0, -1000.0, 900.0);
    let mut faces: Vec<_> =
        block(centre, DVec3::splat(9.0), DQuat::from_scaled_axis(DVec3::ONE)).into_iter().map(face).collect();
    let uv = [DVec4::new(0.731, 0.113, -0.377, 0.4), DVec4::new(-0.219, 0.893, 0.057, 0.1)];
    faces.iter_mut().for_each(|face| paint(face).uv = uv);
    let packed = Packed::new(scene(faces));
    for (index, face) in packed.all::<format::Face>().iter().enumerate() {
        for &corner in &packed.polygons[index].0 {
            let distance = packed.all::<format::Plane>()[face.plane as usize / 2].distance(writer::point(corner));
            assert!(distance.abs() < Point::METRE / 700);
            for (axis, exact) in packed.mapping(index).axes.iter().zip(uv) {
                let error = f64::from(axis.at(writer::point(corner))) / 4096.0 - 32.0 * exact.dot(corner.extend(1.0));
                assert!((error - (error / 32.0).round() * 32.0).abs() < 0.15);
            }
        }
    }
}

#[test]
fn a_room_of_triangles_is_six_faces_in_one_node() {
    let sides = block(DVec3::ZERO, DVec3::new(12.0, 8.0, 4.0), DQuat::from_rotation_z(0.3));
    let halves = sides.iter().flat_map(|side| [[2, 1, 0], [3, 2, 0]].map(|corners| corners.map(|at| side.0[at])));
    let packed = Packed::new(scene(halves.map(|corners| face(Polygon(corners.to_vec()))).collect()));
    assert_eq!((packed.polygons.len(), packed.all::<DrawNode>().len()), (6, 1));
}

#[test]
fn an_edge_with_many_neighbours_is_shared_out_among_faces() {
    let mut faces = vec![floor([0.0, -5.0], [60.0, 0.0])];
    for step in (0..60).map(f64::from) {
        faces.push(floor([step, 0.0], [step + 1.0, 1.0]));
        paint(faces.last_mut().unwrap()).uv[0].w = (step + 1.0) / 64.0;
    }
    let packed = Packed::new(scene(faces));
    assert!(packed.polygons.iter().all(|polygon| polygon.0.len() <= MAX_CORNERS));
    assert_eq!(packed.polygons.iter().map(Polygon::area).sum::<f64>(), 360.0);
    assert!(packed.open_edges(DVec3::ZERO).iter().all(|(a, b)| a.y != 0.0 || b.y != 0.0));
}

#[test]
fn a_see_through_face_goes_before_the_wall_that_it_lies_on() {
    let mut scene = clutter(1, DVec3::ZERO);
    scene.materials.push(Material { flags: Texture::BLEND, ..scene.materials[0].clone() });
    let faces = &mut scene.level.as_mut().unwrap().faces;
    let mut films = faces.clone();
    films.iter_mut().for_each(|film| paint(film).material = 1);
    faces.extend(films);
    let (packed, random) = (Packed::new(scene), &mut Rng::with_seed(1));
    for _ in 0..100 {
        let eye = random_point(random) * 11.0;
        let hits = packed.hits(&packed.order_from(eye), eye, random_point(random).normalize());
        if let [first, second, ..] = hits[..]
            && (first.1 - second.1).abs() < 0.005
        {
            assert_eq!([first.0, second.0].map(|face| packed.mapping(face).texture), [1, 0]);
        }
    }
}

#[test]
fn a_ball_of_many_faces_stays_within_the_depth_limit() {
    let at = |ring: u32, step: u32| {
        DQuat::from_rotation_z(f64::from(step) * std::f64::consts::TAU / 60.0)
            * DQuat::from_rotation_y(0.05 + f64::from(ring) * 0.1)
            * DVec3::Z
            * 9.0
    };
    let quad = |index: u32| {
        Polygon([[0, 0], [1, 0], [1, 1], [0, 1]].map(|[x, y]| at(index / 60 + x, index % 60 + y)).to_vec())
    };
    let packed = Packed::new(scene((0..1800).map(quad).map(face).collect()));
    assert_eq!(packed.order_from(DVec3::ZERO).len(), 1800);
}

#[test]
fn any_number_of_threads_gives_the_same_bytes() {
    let [one, two] = [1, 2].map(|threads| {
        let mut scene = clutter(3, DVec3::ZERO);
        scene.level.as_mut().unwrap().entities = light::lamp_at(DVec3::ZERO);
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| Packed::new(scene))
    });
    assert!(!one.all::<format::LightSample>().is_empty() && one.words == two.words);
}

#[test]
fn a_level_without_faces_is_refused() {
    let (result, _) = with_context(|context| crate::pack::pack(scene(Vec::new()), context));
    assert_eq!(result.unwrap_err().to_string(), "test.map: there is nothing to draw: it has no visible faces");
}

#[test]
fn a_floor_whose_parts_share_no_whole_edge_still_becomes_one_face() {
    let pinwheel = [([0, 0], [2, 1]), ([2, 0], [3, 2]), ([1, 2], [3, 3]), ([0, 1], [1, 3]), ([1, 1], [2, 2])];
    let packed = Packed::new(scene(pinwheel.map(|(from, to)| floor(from.map(f64::from), to.map(f64::from))).into()));
    assert_eq!(packed.polygons.iter().map(Polygon::area).collect::<Vec<_>>(), [9.0]);
}
