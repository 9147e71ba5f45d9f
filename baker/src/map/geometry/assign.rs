//! Gives each face the cell in front of it, and cuts it only where that cell changes.

use glam::DVec3;
use rayon::prelude::*;

use super::bsp::split_facing;
use super::merge::merge_faces;
use crate::polygon::{ON_PLANE, Polygon};
use crate::scene::{CellTree, Face};

/// Leaves out the faces that no cell lies before.
pub fn assign(faces: Vec<Face>, tree: &CellTree) -> Vec<Face> {
    let place = |face: Face| {
        let normal = face.plane.normal;
        let mut parts = parts(tree, face.polygon.clone(), normal);
        // A leaf too thin to count as air may lie on the face.
        let clear = Polygon(vec![face.polygon.centre() + normal * 4.0 * ON_PLANE]);
        let any_cell = |parts: &[(Option<usize>, Polygon)]| parts.iter().find_map(|(cell, _)| *cell);
        let fallback = any_cell(&parts).or_else(|| any_cell(&self::parts(tree, clear, normal)));
        parts.retain(|_| fallback.is_some());
        let part = move |(cell, polygon): (Option<usize>, Polygon)| Face {
            polygon,
            plane: face.plane,
            cell: cell.or(fallback).unwrap_or_default(),
            look: face.look.clone(),
        };
        parts.into_iter().map(part)
    };
    merge_faces(faces.into_par_iter().flat_map_iter(place).collect())
}

/// A face has been cut wherever a wall crosses it. So if part of it is before a cell, any part that seems to be in a
/// wall is there by rounding, and stays with the rest.
fn parts(tree: &CellTree, polygon: Polygon, normal: DVec3) -> Vec<(Option<usize>, Polygon)> {
    let (plane, children) = match tree {
        CellTree::NoCell => return vec![(None, polygon)],
        CellTree::Cell(cell) => return vec![(Some(*cell), polygon)],
        CellTree::Split(plane, children) => (plane, children),
    };
    match split_facing(polygon.clone(), normal, plane) {
        [Some(front), Some(back)] => {
            let both = [parts(&children[0], front, normal), parts(&children[1], back, normal)].concat();
            let mut cells = both.iter().filter_map(|(cell, _)| *cell);
            let first = cells.next();
            if cells.all(|cell| Some(cell) == first) { vec![(first, polygon)] } else { both }
        }
        [front, _] => parts(&children[usize::from(front.is_none())], polygon, normal),
    }
}
