//! Gives every textured face two texture axes that span its plane, which its light map needs.
//!
//! A face that shows only one texel, or only a line of them, gets a material of just those texels. That material is
//! the same all along the missing axis, so any axis will do.

use glam::{DVec2, DVec3, DVec4};
use image::RgbaImage;
use rustc_hash::FxHashMap;

use super::piece::{size_of_material, value_at};
use crate::polygon::Aabb;
use crate::scene::{Face, Look, Material, Picture};

/// An axis is missing if it moves by less than this many texels across a face, and across a metre.
const LEAST_TRAVEL: f64 = 0.25;
/// Axes at a smaller angle than this, in radians, could be parallel once they are rounded.
const LEAST_ANGLE: f64 = 1e-3;
/// The texels per metre along an axis that is made up.
const DENSITY: f64 = 32.0;

pub fn complete<'a>(faces: impl Iterator<Item = &'a mut Face>, materials: &mut Vec<Material>) {
    let mut strips = FxHashMap::default();
    for face in faces {
        let Look::Textured(paint) = &mut face.look else { continue };
        let (normal, centre, size) =
            (face.plane.normal, face.polygon.centre(), size_of_material(&materials[paint.material]));
        let gradient = |axis: usize| match size[axis] {
            1.0 => DVec3::ZERO,
            texels => paint.uv[axis].truncate().reject_from_normalized(normal) * texels,
        };
        let main = usize::from(gradient(1).length() > gradient(0).length());
        let (along, across) = (gradient(main), gradient(1 - main));
        let least = LEAST_TRAVEL / Aabb::around(face.polygon.0.iter().copied()).size().length().max(1.0);
        let is_line = along.length() >= least;
        if is_line && across.reject_from(along).length() >= least.max(across.length() * LEAST_ANGLE) {
            continue;
        }

        let middle = DVec2::from_array(paint.uv.map(|function| value_at(function, centre))) * size;
        let made_up = |direction: DVec3| -> DVec4 { (direction.normalize() * DENSITY).extend(0.0) };
        let texels = if is_line {
            paint.uv = [paint.uv[main], made_up(normal.cross(along))];
            texels_on_line(middle, main, across.dot(along) / along.length_squared(), size)
        } else {
            paint.uv = [1, 2].map(|turn| made_up(DVec3::AXES[(normal.abs().max_position() + turn) % 3]));
            vec![wrapped(middle, size)]
        };
        paint.material = *strips.entry((paint.material, texels)).or_insert_with_key(|(material, texels)| {
            materials.push(strip(&materials[*material], texels));
            materials.len() - 1
        });
    }
}

fn wrapped(place: DVec2, size: DVec2) -> [u32; 2] {
    place.floor().rem_euclid(size).as_uvec2().to_array()
}

/// For each texel along the `main` axis, the one on the line through `middle`, within half a repeat of it.
fn texels_on_line(middle: DVec2, main: usize, slope: f64, size: DVec2) -> Vec<[u32; 2]> {
    let mut direction = DVec2::splat(slope);
    direction[main] = 1.0;
    let texel = |step: u32| {
        let travel =
            (f64::from(step) + 0.5 - middle[main] + size[main] / 2.0).rem_euclid(size[main]) - size[main] / 2.0;
        wrapped(middle + direction * travel, size)
    };
    (0..size[main] as u32).map(texel).collect()
}

/// A material of one row, made of these texels of another.
fn strip(material: &Material, texels: &[[u32; 2]]) -> Material {
    let frame = |picture: &Picture| {
        let (width, height) = picture.image.dimensions();
        let places = texels.iter().map(|[x, y]| (x % width, y % height));
        let mut image = RgbaImage::new(texels.len() as u32, 1);
        image.pixels_mut().zip(places.clone()).for_each(|(pixel, place)| *pixel = picture.image[place]);
        Picture {
            image,
            glows: places.filter_map(|(x, y)| picture.glows.get((y * width + x) as usize)).copied().collect(),
        }
    };
    Material { name: material.name.clone(), frames: material.frames.iter().map(frame).collect(), flags: material.flags }
}
