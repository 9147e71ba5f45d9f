use image::{GrayImage, Luma};

use super::*;
use crate::scene::Entity;
use crate::terrain::Terrain;

const ORIGIN: DVec3 = DVec3::new(-40.0, -30.0, -4.0);

fn hill_height(x: u32, y: u32) -> u8 {
    (128.0
        + 70.0 * libm::sin(f64::from(x) * 0.23) * libm::cos(f64::from(y) * 0.17)
        + 30.0 * libm::sin(f64::from(x + y) * 0.1)) as u8
}

/// Hills with a painted stripe, from images of this size and with these further keys.
fn read([width, height]: [u32; 2], keys: &[(&str, &str)]) -> crate::Result<Terrain> {
    let folder = tempfile::tempdir().unwrap();
    GrayImage::from_fn(width, height, |x, y| Luma([hill_height(x, y)])).save(folder.path().join("hills.png")).unwrap();
    let stripe = RgbaImage::from_fn(width - 1, height - 1, |_, y| Rgba([0, if y == 5 { 255 } else { 0 }, 0, 255]));
    stripe.save(folder.path().join("paint.png")).unwrap();
    let usual = [("heightmap", "hills.png"), ("paint", "paint.png"), ("texture", "0"), ("texture_green", "1")];
    let keys = usual.iter().chain(keys).map(|&(key, value)| (key.into(), value.into())).collect();
    let entity = Entity { keys, origin: ORIGIN, line: 7, ..Entity::default() };
    let (map, mut materials) = (folder.path().join("hills.map"), materials());
    with_context(|context| Terrain::read(&entity, &map, &mut materials, &mut |name, _| name.parse().unwrap(), context))
        .0
}

fn materials() -> Vec<Material> {
    [0, 255].map(|green| material(RgbaImage::from_pixel(32, 32, Rgba([90, green, 0, 255])))).into()
}

/// Terrain with a few blocks standing in it.
fn village(size: [u32; 2]) -> Packed {
    let random = &mut Rng::with_seed(5);
    let house = |_| {
        block(random_point(random).with_z(0.0) * 20.0, DVec3::new(6.0, 5.0, 9.0), DQuat::from_rotation_z(random.f64()))
    };
    let mut scene = Scene { materials: materials(), ..scene((0..3).flat_map(house).map(face).collect()) };
    scene.level.as_mut().unwrap().terrain = Some((read(size, &[]).unwrap(), 0));
    Packed::new(scene)
}

#[test]
fn no_mix_of_detail_has_a_crack_or_a_face_out_of_order() {
    for size in [[65, 65], [50, 37]] {
        let (packed, random) = (village(size), &mut Rng::with_seed(2));
        let far_corner = ORIGIN + DVec3::new(f64::from(size[0] - 1), f64::from(size[1] - 1), 0.0) * 2.0;
        let is_rim = |(a, b): (DVec3, DVec3)| {
            (0..2).any(|axis| a[axis] == b[axis] && [ORIGIN[axis], far_corner[axis]].contains(&a[axis]))
        };
        let mut judged = 0;
        for _ in 0..25 {
            let eye = random_point(random) * DVec3::new(60.0, 60.0, 2.0) + DVec3::new(20.0, 20.0, 3.0);
            assert_eq!(packed.open_edges(eye).into_iter().find(|&edge| !is_rim(edge)), None, "from {eye}");
            judged += packed.assert_near_to_far(eye, random);
        }
        assert!(judged > 5);
    }
}

#[test]
fn ground_is_coarser_from_afar_and_nearby_is_what_bodies_walk_on() {
    let (terrain, packed, random) = (read([50, 37], &[]).unwrap(), village([50, 37]), &mut Rng::with_seed(3));
    assert!(packed.order_from(DVec3::splat(500.0)).len() < terrain.triangles().len() / 2);
    for _ in 0..100 {
        let ground = terrain.ground_near(random_point(random).truncate() * 29.0);
        let eye = ground + DVec3::Z * 0.5;
        let hits = packed.hits(&packed.order_from(eye + random_point(random) * 3.0), eye, DVec3::NEG_Z);
        assert!(hits.iter().all(|&(_, drop)| (drop - 0.5).abs() < 0.002), "{hits:?} under {eye}");
    }
}

#[test]
fn the_surface_follows_the_image_with_its_top_row_to_the_north() {
    let terrain = read([50, 37], &[]).unwrap();
    for (x, y) in (0..50).flat_map(|x| (0..37).map(move |y| (x, y))) {
        let height = terrain.height_at(ORIGIN.x + 2.0 * f64::from(x), ORIGIN.y + 2.0 * f64::from(36 - y));
        assert!((height - ORIGIN.z - 8.0 * f64::from(hill_height(x, y)) / 255.0).abs() <= 0.0401);
    }
    for corners in terrain.triangles() {
        let centre = corners.iter().sum::<DVec3>() / 3.0;
        assert!((terrain.height_at(centre.x, centre.y) - centre.z).abs() < 1e-9);
    }
}

#[test]
fn painted_squares_get_their_texture() {
    let packed = village([50, 37]);
    for (row, texture) in [(4, 0), (5, 1), (6, 0)] {
        let eye = ORIGIN + DVec3::new(9.3, 2.0 * f64::from(35 - row) + 0.9, 8.0);
        let (face, _) = packed.hits(&packed.order_from(eye), eye, DVec3::NEG_Z)[0];
        assert_eq!(packed.mapping(face).texture, texture);
    }
}

#[test]
fn a_bad_key_is_named_with_its_line() {
    let fault = |size, keys| read(size, keys).err().map(|error| (error.line, error.cause));
    let named = |cause: &str| Some((Some(7), format!("misc_terrain {cause}")));
    assert_eq!(fault([258, 9], &[]), named("has a heightmap of 258x9 pixels; the limit is 257 a side"));
    assert_eq!(fault([9, 9], &[("spacing", "0")]), named("has spacing \"0\", which is not a number of at least 1"));
    assert_eq!(fault([9, 9], &[("heightmap", "")]), named("has no heightmap key"));
}
