use postern_core::format::{FULL_LIGHT, LightSample};

use super::*;
use crate::scene::Entity;

/// The world, and a light.
pub fn lamp_at(origin: DVec3) -> Vec<Entity> {
    let entity = |class: &str| Entity { keys: vec![("classname".into(), class.into())], origin, ..Entity::default() };
    vec![entity("worldspawn"), entity("light")]
}

fn lit(faces: Vec<Face>, lamp: DVec3) -> Packed {
    let mut scene = scene(faces);
    scene.level.as_mut().unwrap().entities = lamp_at(lamp);
    Packed::new(scene)
}

/// One channel of the light at a point of a floor, blended as the renderer does it.
fn light_at(packed: &Packed, x: f64, y: f64, channel: usize) -> Option<f64> {
    let index = packed.face_under(x, y)?;
    let face = packed.all::<format::Face>()[index];
    if face.kind == format::Face::EVEN {
        return Some(face.light.into());
    }
    let grid = face.light_grid(packed.all());
    let [width, height] = grid.size.map(usize::from);
    let [across, down] = [0, 1].map(|at| {
        let axis = packed.mapping(index).axes[at];
        let texels = axis.at(writer::point(DVec3::new(x, y, 0.0)));
        f64::from(texels.wrapping_sub(i32::from(grid.origin[at]) << axis.light_shift))
            / f64::from(1 << axis.light_shift)
    });
    assert!((0.0..(width - 1) as f64).contains(&across) && (0.0..(height - 1) as f64).contains(&down));
    let map = face.light as usize + if face.kind == format::Face::TINTED { channel * width * height } else { 0 };
    let sample = |x: usize, y: usize| {
        f64::from(packed.all::<LightSample>()[map + (down as usize + y) * width + across as usize + x].0)
    };
    let row = |y| sample(0, y) + (sample(1, y) - sample(0, y)) * across.fract();
    Some(row(0) + (row(1) - row(0)) * down.fract())
}

#[test]
fn a_pillar_just_above_a_floor_leaves_no_dark_patch_at_its_foot() {
    let (ground, lamp) = (floor([-4.0, -4.0], [4.0, 4.0]), DVec3::new(3.0, 0.0, 2.0));
    let pillar = block(DVec3::new(0.05, 0.0, 1.53), DVec3::new(1.0, 1.2, 3.0), DQuat::IDENTITY);
    let bare = lit(vec![ground.clone()], lamp);
    let with_pillar = lit(pillar.into_iter().map(face).chain([ground]).collect(), lamp);
    for y in [-0.3, 0.1, 0.3] {
        let [bare, foot] = [&bare, &with_pillar].map(|packed| light_at(packed, 0.57, y, 0).unwrap());
        assert!(foot > 0.85 * bare, "{foot} at the foot, {bare} without the pillar");
    }
}

#[test]
fn light_does_not_leak_under_a_thin_wall() {
    let wall = block(DVec3::new(0.2, 0.0, 2.0), DVec3::new(0.2, 12.0, 4.0), DQuat::IDENTITY).into_iter().map(face);
    let floors = [floor([-4.0, -4.0], [0.1, 4.0]), floor([0.3, -4.0], [4.0, 4.0])];
    let packed = lit(wall.chain(floors).collect(), DVec3::new(1.5, 0.0, 1.0));
    let [far, dark_side, bright_side] = [-3.0, 0.08, 0.32].map(|x| light_at(&packed, x, 0.1, 0).unwrap());
    assert!(dark_side == far && bright_side > 2.0 * far, "{far}, {dark_side}, {bright_side}");
}

#[test]
fn light_has_no_seam_between_faces() {
    let whole = floor([-4.1, -4.1], [4.2, 4.2]);
    let cut = Plane::through(DVec3::new(0.8, 0.6, 0.0), DVec3::X * 0.3);
    let mut faces: Vec<_> = whole.polygon.clone().split(&cut).map(|part| face(part.unwrap())).into();
    paint(&mut faces[0]).uv[0].w = 0.5;
    let packed = lit(faces, DVec3::new(1.0, 0.0, 0.7));
    assert_eq!(packed.polygons.len(), 2);
    for step in -25..25 {
        let point = DVec3::X * 0.3 + DVec3::new(-0.6, 0.8, 0.0) * f64::from(step) * 0.2;
        let [one, other] =
            [0.005, -0.005].map(|side| point + cut.normal * side).map(|at| light_at(&packed, at.x, at.y, 0).unwrap());
        assert!((one - other).abs() < 1.5, "{one} and {other} at {point}");
    }
}

#[test]
fn merged_triangles_keep_their_vertex_colours() {
    let corners = floor([0.0, 0.0], [1.0, 1.0]).polygon.0;
    let mut faces = [[0, 1, 2], [0, 2, 3]].map(|at| face(Polygon(at.map(|at| corners[at]).to_vec())));
    let red = [DVec4::new(0.3, -0.3, 0.0, 0.5), DVec4::new(-0.3, 0.3, 0.0, 0.5)];
    faces.iter_mut().zip(red).for_each(|(face, red)| paint(face).colour = Some([red, DVec4::W * 0.25, DVec4::W]));
    let (packed, random) = (Packed::new(scene(faces.into())), &mut Rng::with_seed(1));
    assert_eq!(packed.polygons.len(), 1);
    for _ in 0..100 {
        let (x, y) = (0.01 + 0.98 * random.f64(), 0.01 + 0.98 * random.f64());
        for (channel, exact) in [0.5 + 0.3 * (x - y).abs(), 0.25, 1.0].into_iter().enumerate() {
            assert!((light_at(&packed, x, y, channel).unwrap() / f64::from(FULL_LIGHT) - exact).abs() < 0.03);
        }
    }
}

#[test]
fn a_floor_too_long_for_one_light_map_is_lit_to_its_end() {
    let packed = lit(vec![floor([0.0, 0.0], [300.0, 2.0])], DVec3::new(299.0, 1.0, 1.0));
    assert!(light_at(&packed, 299.1, 1.1, 0).unwrap() > 2.0 * light_at(&packed, 1.1, 1.1, 0).unwrap());
}
