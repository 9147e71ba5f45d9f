//! The places where cells must part: at hint faces, and through the middle of doors.

use super::brush::{Brush, BrushFace};
use super::bsp::Wall;
use super::csg::Brushes;
use super::leaves::{Border, section};
use super::planes::{self, PlanePool};
use crate::bvh::Bvh;
use crate::planar::rectangle_around;
use crate::polygon::{Aabb, ON_PLANE, Plane, Side};

/// How far from a door, in metres, detail can be part of its frame.
const FRAME_WIDTH: f64 = 2.0;

/// The part of a plane that lies in some brushes, or on them.
pub struct Boundary {
    plane: Plane,
    brushes: Vec<Brush>,
    /// The entity whose opaque brushes these are.
    door: Option<usize>,
}

/// What a boundary makes of a border between leaves.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Parting {
    Free,
    Hint,
    /// The door of this entity hides it.
    Door(usize),
}

impl Boundary {
    pub fn hint(brush: &Brush, face: &BrushFace) -> Self {
        Self { plane: planes::upright(&face.plane), brushes: vec![brush.clone()], door: None }
    }

    /// The plane half way through the thickness of the broadest of `brushes`.
    pub fn through(brushes: Vec<Brush>, door: Option<usize>, pool: &mut PlanePool) -> Option<Self> {
        let breadth = |brush: &Brush| brush.largest_face().polygon.area();
        let broadest = brushes.iter().max_by(|a, b| breadth(a).total_cmp(&breadth(b)))?;
        let BrushFace { plane, polygon, .. } = broadest.largest_face();
        let corners = broadest.faces.iter().flat_map(|face| &face.polygon.0);
        let depth = corners.map(|&corner| plane.distance(corner)).fold(0.0, f64::min);
        let plane = pool.through(plane.normal, polygon.0[0] + plane.normal * depth / 2.0);
        Some(Self { plane: planes::upright(&plane), brushes, door })
    }

    /// The brushes among `hiding` that frame a door, if with them it leaves no gap at its edges.
    pub fn frame(&self, hiding: &Brushes) -> Vec<usize> {
        let sections: Vec<_> = self.walls().map(|wall| wall.polygon).collect();
        if self.door.is_none() || sections.is_empty() {
            return Vec::new();
        }
        let (normal, door) = (self.plane.normal, Brushes::new(&self.brushes));
        let unframed = hiding.uncovered(&rectangle_around(&sections, &self.plane, 1.0 / 64.0), normal);
        if unframed.iter().any(|part| !door.uncovered(part, normal).is_empty()) {
            return Vec::new();
        }
        hiding.covering(&rectangle_around(&sections, &self.plane, FRAME_WIDTH), normal)
    }

    pub fn walls(&self) -> impl Iterator<Item = Wall> {
        let cut = |brush: &Brush| section(&self.plane, brush.faces.iter().map(|face| &face.plane));
        self.brushes.iter().filter_map(cut).map(|polygon| Wall { plane: self.plane, polygon, weight: 0.0 })
    }
}

/// The parting of each of `borders`. A door parts only those that it hides, and only if it hides all that it touches.
pub fn partings(borders: &[&Border], boundaries: &[Boundary]) -> Vec<Parting> {
    let index = Bvh::new(borders.iter().map(|border| Aabb::around(border.polygon.0.iter().copied())));
    let mut partings = vec![Parting::Free; borders.len()];
    for boundary in boundaries {
        let bounds = boundary.brushes.iter().fold(Aabb::EMPTY, |all, brush| all.union(&brush.bounds));
        let brushes = Brushes::new(&boundary.brushes);
        let mut touched = index.touching(&bounds.grown(ON_PLANE));
        touched.retain(|&border| {
            let Border { polygon, plane, .. } = borders[border];
            polygon.side(&boundary.plane) == Side::On
                && plane.normal.dot(boundary.plane.normal).abs() > 0.99
                && !brushes.covering(polygon, plane.normal).is_empty()
        });
        let is_hidden =
            |&border: &usize| brushes.uncovered(&borders[border].polygon, borders[border].plane.normal).is_empty();
        let parting = match boundary.door {
            Some(door) if touched.iter().all(is_hidden) => Parting::Door(door),
            Some(_) => continue,
            None => Parting::Hint,
        };
        for border in touched {
            if !matches!(partings[border], Parting::Door(_)) {
                partings[border] = parting;
            }
        }
    }
    partings
}
