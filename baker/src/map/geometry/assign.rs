//! Gives each face the cell in front of it, and cuts it only where that cell changes.

use glam::DVec3;
use rayon::prelude::*;

use super::brush::HAIR;
use crate::polygon::{Plane, Polygon};
use crate::scene::{CellTree, Face};

/// How far in front of a face its cell is looked for. A leaf too thin to count as air may lie on it.
const LIFT: f64 = 3.0 * HAIR;

/// Leaves out the faces that no cell lies before.
pub fn assign(faces: Vec<Face>, tree: &CellTree) -> Vec<Face> {
    let place = |face: Face| {
        let mut parts = parts(tree, face.polygon, face.plane.normal);
        let fallback = parts.iter().find_map(|(cell, _)| *cell);
        parts.retain(|_| fallback.is_some());
        let part = move |(cell, polygon): (Option<usize>, Polygon)| Face {
            polygon,
            plane: face.plane,
            cell: cell.or(fallback).unwrap_or_default(),
            look: face.look.clone(),
        };
        parts.into_iter().map(part)
    };
    faces.into_par_iter().flat_map_iter(place).collect()
}

/// A face has been cut wherever a wall crosses it. So if part of it is before a cell, any part that seems to be in a
/// wall is there by rounding, and stays with the rest.
fn parts(tree: &CellTree, polygon: Polygon, normal: DVec3) -> Vec<(Option<usize>, Polygon)> {
    let (plane, children) = match tree {
        CellTree::NoCell => return vec![(None, polygon)],
        CellTree::Cell(cell) => return vec![(Some(*cell), polygon)],
        CellTree::Split(plane, children) => (plane, children),
    };
    let lift = Some(normal.dot(plane.normal)).filter(|cosine| cosine.abs() > 0.999).unwrap_or(0.0) * LIFT;
    match polygon.clone().split(&Plane { offset: plane.offset - lift, ..*plane }) {
        [Some(front), Some(back)] => {
            let both = [parts(&children[0], front, normal), parts(&children[1], back, normal)].concat();
            let mut cells = both.iter().filter_map(|(cell, _)| *cell);
            let first = cells.next();
            if cells.all(|cell| Some(cell) == first) { vec![(first, polygon)] } else { both }
        }
        [front, _] => parts(&children[usize::from(front.is_none())], polygon, normal),
    }
}
