//! Cuts away the parts of faces that other brushes hide.

use glam::DVec3;
use rayon::prelude::*;

use super::brush::{Brush, BrushFace, Filling, HAIR};
use super::merge::merge_faces;
use super::volume::Volume;
use crate::bvh::Bvh;
use crate::planar::merge;
use crate::polygon::{Aabb, Polygon};
use crate::scene::Face;

/// With more brushes than this on one face, the middle one cuts first, so that the work halves.
const CROWD: usize = 16;

/// Brushes that can be searched by place.
pub struct Brushes<'a> {
    pub all: Vec<&'a Brush>,
    index: Bvh,
}

impl<'a> Brushes<'a> {
    pub fn new(brushes: impl IntoIterator<Item = &'a Brush>) -> Self {
        let all: Vec<_> = brushes.into_iter().collect();
        Self { index: Bvh::new(all.iter().map(|brush| brush.bounds.grown(HAIR))), all }
    }

    /// The index of each brush whose box touches that of `points`.
    pub fn near(&self, points: &[DVec3]) -> Vec<usize> {
        self.index.touching(&Aabb::around(points.iter().copied()))
    }

    pub fn contain(&self, point: DVec3) -> bool {
        self.near(&[point]).into_iter().any(|index| self.all[index].contains(point))
    }

    /// What is left of `polygon` outside the volumes that `cutter` gives for the brushes, by their index.
    pub fn carve(&self, polygon: &Polygon, normal: DVec3, cutter: impl Fn(usize) -> Option<Volume>) -> Vec<Polygon> {
        let volumes: Vec<_> = self.near(&polygon.0).into_iter().filter_map(cutter).collect();
        let (mut left, mut pending) = (Vec::new(), vec![(polygon.clone(), Vec::from_iter(&volumes))]);
        while let Some((piece, near)) = pending.pop() {
            let mut cutters: Vec<_> =
                near.into_iter().filter_map(|volume| Some((volume, volume.overlap(&piece)?))).collect();
            let middle = (cutters.len() > CROWD).then(|| piece.centre());
            let merit =
                |overlap: &Polygon| middle.map_or_else(|| overlap.area(), |middle| -overlap.centre().distance(middle));
            let best = cutters.iter().map(|(_, overlap)| merit(overlap)).enumerate().max_by(|a, b| a.1.total_cmp(&b.1));
            let Some((best, _)) = best else {
                left.push(piece);
                continue;
            };
            let (volume, overlap) = cutters.remove(best);
            let others: Vec<_> = cutters.into_iter().map(|(other, _)| other).collect();
            pending.extend(volume.outside(piece, &overlap).into_iter().map(|part| (part, others.clone())));
        }
        merge(left, normal)
    }

    /// What is left of `polygon` that is neither in a brush nor on one.
    pub fn uncovered(&self, polygon: &Polygon, normal: DVec3) -> Vec<Polygon> {
        self.carve(polygon, normal, |index| Some(Volume::of(self.all[index], normal, |_| true)))
    }

    /// The index of each brush that some of `polygon` is in or on.
    pub fn covering(&self, polygon: &Polygon, normal: DVec3) -> Vec<usize> {
        let covers = |&index: &usize| Volume::of(self.all[index], normal, |_| true).overlap(polygon).is_some();
        self.near(&polygon.0).into_iter().filter(covers).collect()
    }

    /// The faces that are drawn and not hidden, merged. Their cell is 0.
    pub fn visible_faces(&self) -> Vec<Face> {
        let faces_of = |(index, brush): (usize, &&Brush)| {
            let mut faces = Vec::new();
            for face in &brush.faces {
                let Some(look) = &face.look else { continue };
                for polygon in self.carve(&face.polygon, face.plane.normal, |other| self.cutter(other, index, face)) {
                    let front = Face { polygon, plane: face.plane, cell: 0, look: look.clone() };
                    if brush.two_sided {
                        faces.push(Face {
                            polygon: front.polygon.reversed(),
                            plane: face.plane.flipped(),
                            ..front.clone()
                        });
                    }
                    faces.push(front);
                }
            }
            faces
        };
        merge_faces(self.all.par_iter().enumerate().flat_map_iter(faces_of).collect())
    }

    /// The space in which brush `other` removes `face` of brush `owner`.
    fn cutter(&self, other: usize, owner: usize, face: &BrushFace) -> Option<Volume> {
        let (brush, ours) = (self.all[other], self.all[owner].filling);
        let alike = brush.filling == ours && ours != Filling::Hollow;
        let covers = |flush: &BrushFace| {
            let has_precedence = (flush.opaque, brush.filling, other) > (face.opaque, ours, owner);
            flush.look.is_some() && (flush.opaque || alike) && has_precedence
        };
        match alike || brush.hides() {
            _ if other == owner => None,
            true => Some(Volume::of(brush, face.plane.normal, covers)),
            false => Volume::skin(brush, face.plane.normal, covers),
        }
    }
}
