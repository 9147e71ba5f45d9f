//! Gathers the faces that make up one surface, and joins them.

use std::hash::Hash;

use glam::DVec4;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::planes;
use crate::planar::merge;
use crate::polygon::Polygon;
use crate::scene::{Face, Look};

/// `items` in groups of equal key, each group where its first item was.
pub fn grouped<T, K: Hash + Eq>(items: impl IntoIterator<Item = T>, key: impl Fn(&T) -> K) -> Vec<Vec<T>> {
    let (mut groups, mut places) = (Vec::<Vec<T>>::new(), FxHashMap::default());
    for item in items {
        let place = *places.entry(key(&item)).or_insert(groups.len());
        groups.resize_with(groups.len().max(place + 1), Vec::new);
        groups[place].push(item);
    }
    groups
}

/// Merges the faces that share a plane, a look and a cell.
pub fn merge_faces(faces: Vec<Face>) -> Vec<Face> {
    regroup(faces, |polygons, face| merge(polygons, face.plane.normal))
}

/// Replaces the polygons of the faces that share a plane, a look and a cell. `replace` is given one of those faces too.
pub fn regroup(faces: Vec<Face>, replace: impl Fn(Vec<Polygon>, &Face) -> Vec<Polygon> + Sync) -> Vec<Face> {
    let merged = |group: Vec<Face>| {
        let first = Face { polygon: Polygon::default(), ..group[0].clone() };
        let polygons = replace(group.into_iter().map(|face| face.polygon).collect(), &first);
        polygons.into_iter().map(move |polygon| Face { polygon, ..first.clone() })
    };
    let groups = grouped(faces, |face| (planes::key(&face.plane), face.cell, look_key(&face.look)));
    groups.into_par_iter().flat_map_iter(merged).collect()
}

/// Equal for looks that no eye could tell apart, such as those a whole repeat of the texture from each other.
fn look_key(look: &Look) -> (u8, usize, [[i64; 4]; 2], [bool; 2]) {
    let rounded = |axis: DVec4| {
        let [x, y, z] = (axis.truncate() * 1e5).round().as_i64vec3().to_array();
        [x, y, z, ((axis.w * 4096.0).round() as i64).rem_euclid(4096)]
    };
    match look {
        Look::Textured(paint) => (0, paint.material, paint.uv.map(rounded), [paint.lit, paint.casts_shadow]),
        Look::Sky => (1, 0, Default::default(), Default::default()),
        Look::Opening { layer } => (2, usize::from(*layer), Default::default(), Default::default()),
    }
}
