//! Finds the separate pieces of a mesh.

use postern_core::format::Texture;
use rustc_hash::FxHashMap;

use super::document::{Triangle, bounds, welded};
use crate::scene::Material;

/// Triangles of one node that hang together by their edges.
pub struct Shell {
    pub members: Vec<usize>,
    /// Whether every edge has a triangle on both sides.
    closed: bool,
}

pub fn find(triangles: &[Triangle]) -> Vec<Shell> {
    // For each edge, the triangles that run along it one way, and those that run the other way.
    let mut edges: FxHashMap<_, [Vec<usize>; 2]> = FxHashMap::default();
    let edges_of = |triangle: &Triangle| {
        let [a, b, c] = triangle.positions().map(welded);
        [(a, b), (b, c), (c, a)].map(|(a, b)| ((triangle.node, a.min(b), a.max(b)), usize::from(a < b)))
    };
    for (index, triangle) in triangles.iter().enumerate() {
        for (edge, way) in edges_of(triangle) {
            edges.entry(edge).or_default()[way].push(index);
        }
    }
    let (mut shells, mut seen) = (Vec::new(), vec![false; triangles.len()]);
    let mut is_new = |index: &usize| !std::mem::replace(&mut seen[*index], true);
    for first in 0..triangles.len() {
        if !is_new(&first) {
            continue;
        }
        let (mut shell, mut next) = (Shell { members: vec![first], closed: true }, 0);
        while let Some(&index) = shell.members.get(next) {
            next += 1;
            for ways in edges_of(&triangles[index]).iter().filter_map(|(edge, _)| edges.remove(edge)) {
                shell.closed &= ways[0].len() == ways[1].len();
                shell.members.extend(ways.concat().into_iter().filter(&mut is_new));
            }
        }
        shells.push(shell);
    }
    shells
}

/// Makes one-sided every opaque, closed, outward-facing shell that is thinner than `thinner_than` along some axis.
///
/// Blender marks every material as two-sided unless told otherwise, which would double the work of drawing.
pub fn drop_insides(triangles: &mut [Triangle], materials: &[Material], thinner_than: f64) {
    if !triangles.iter().any(|triangle| triangle.two_sided) {
        return;
    }
    for shell in find(triangles).into_iter().filter(|shell| shell.closed) {
        let members = || shell.members.iter().map(|&index| &triangles[index]);
        let bounds = bounds(members());
        let volume: f64 = members().map(|it| it.area_vector().dot(it.corners[0].position - bounds.centre())).sum();
        let opaque = members().all(|triangle| materials[triangle.look].flags & Texture::SEE_THROUGH == 0);
        if opaque && volume > 0.0 && bounds.size().min_element() < thinner_than {
            shell.members.iter().for_each(|&index| triangles[index].two_sided = false);
        }
    }
}
