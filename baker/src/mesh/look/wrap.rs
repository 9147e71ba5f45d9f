//! Bakes the wrap modes away, since textures at run time only repeat.

use glam::{DVec2, UVec2};

use super::surface::Wrap;
use super::texels;
use crate::mesh::document::{Triangle, Vertex};
use crate::scene::Picture;

/// How far a clamped coordinate stays from the edge, so that rounding cannot take it round to the other side.
const INSET: f64 = 1.0 / 2048.0;

pub fn make_repeating(wraps: [Wrap; 2], picture: &mut Picture, triangles: &mut Vec<Triangle>) {
    for (axis, wrap) in wraps.into_iter().enumerate() {
        let side = texels::size(picture)[axis];
        if wrap == Wrap::Repeat || side == 1 {
            continue;
        }
        let beyond = |corner: &Vertex| (corner.uv[axis] - 0.5).abs() > 0.5 + 0.25 / f64::from(side);
        if wrap == Wrap::Mirror && triangles.iter().flat_map(|triangle| &triangle.corners).any(beyond) {
            mirror(axis, picture, triangles);
            continue;
        }
        *triangles = triangles
            .iter()
            .flat_map(|&whole| if whole.corners.iter().any(beyond) { cut_at_edges(whole, axis) } else { vec![whole] })
            .collect();
        for corner in triangles.iter_mut().flat_map(|triangle| &mut triangle.corners) {
            corner.uv[axis] = corner.uv[axis].clamp(INSET, 1.0 - INSET);
        }
    }
}

fn mirror(axis: usize, picture: &mut Picture, triangles: &mut [Triangle]) {
    let size = texels::size(picture);
    let stretch = UVec2::ONE + UVec2::AXES[axis];
    *picture = texels::build(size * stretch, |mut place| {
        place[axis] = place[axis].min(2 * size[axis] - 1 - place[axis]);
        texels::get(picture, texels::index(size, place))
    });
    triangles.iter_mut().flat_map(|triangle| &mut triangle.corners).for_each(|corner| corner.uv /= stretch.as_dvec2());
}

/// Cuts a triangle where it leaves the image, so that clamping the corners of the pieces clamps every point of them.
fn cut_at_edges(triangle: Triangle, axis: usize) -> Vec<Triangle> {
    let outline = triangle.corners.to_vec();
    let (before, rest) = split(&outline, axis, 0.0);
    let (within, after) = split(&rest, axis, 1.0);
    let fan = |piece: Vec<Vertex>| {
        (2..piece.len()).map(move |last| Triangle { corners: [piece[0], piece[last - 1], piece[last]], ..triangle })
    };
    [before, within, after].into_iter().flat_map(fan).filter(|it| it.area_vector().try_normalize().is_some()).collect()
}

/// The parts of an outline where a texture coordinate is less than `edge`, and where it is not.
fn split(outline: &[Vertex], axis: usize, edge: f64) -> (Vec<Vertex>, Vec<Vertex>) {
    let (mut less, mut more) = (Vec::new(), Vec::new());
    for (&from, &to) in outline.iter().zip(outline.iter().cycle().skip(1)) {
        let is_less = |vertex: Vertex| vertex.uv[axis] < edge;
        if is_less(from) { &mut less } else { &mut more }.push(from);
        if is_less(from) != is_less(to) {
            // Cutting from the lesser end gives both triangles along an edge the same point.
            let (low, high) = if is_less(from) { (from, to) } else { (to, from) };
            let cut = between(low, high, (edge - low.uv[axis]) / (high.uv[axis] - low.uv[axis]));
            less.push(cut);
            more.push(cut);
        }
    }
    (less, more)
}

fn between(a: Vertex, b: Vertex, share: f64) -> Vertex {
    Vertex {
        position: a.position.lerp(b.position, share),
        normal: a.normal.lerp(b.normal, share as f32).normalize_or(a.normal),
        uv: DVec2::lerp(a.uv, b.uv, share),
        colour: a.colour.lerp(b.colour, share as f32),
        weights: if share < 0.5 { a.weights } else { b.weights },
    }
}
