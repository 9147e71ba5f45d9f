//! Cuts away the parts of faces that other brushes hide.

use glam::DVec3;
use rayon::prelude::*;

use super::brush::{Brush, BrushFace, Filling, Overlap};
use super::bvh::Bvh;
use super::merge::{merge, merge_faces};
use crate::polygon::{Aabb, ON_PLANE, Plane, Polygon, Side};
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
        Self { index: Bvh::new(all.iter().map(|brush| brush.bounds.grown(2.0 * ON_PLANE))), all }
    }

    /// The index of each brush whose box touches that of `points`.
    pub fn near(&self, points: &[DVec3]) -> Vec<usize> {
        self.index.touching(&Aabb::around(points.iter().copied()))
    }

    pub fn contain(&self, point: DVec3) -> bool {
        self.near(&[point]).into_iter().any(|index| self.all[index].contains(point))
    }

    /// What is left of `polygon` outside the brushes. `cuts` says whether the brush of an index takes its share, given
    /// the face of it that the polygon lies on.
    pub fn carve(
        &self,
        polygon: &Polygon,
        normal: DVec3,
        cuts: impl Fn(usize, Option<&BrushFace>) -> bool,
    ) -> Vec<Polygon> {
        let (mut left, mut pending) = (Vec::new(), vec![(polygon.clone(), self.near(&polygon.0))]);
        while let Some((piece, near)) = pending.pop() {
            let reach = Aabb::around(piece.0.iter().copied()).grown(2.0 * ON_PLANE);
            let cutter = |index: usize| {
                let brush = Some(self.all[index]).filter(|brush| brush.bounds.touches(&reach))?;
                let overlap = brush.overlap(&piece, normal)?;
                cuts(index, overlap.on.map(|on| &brush.faces[on])).then_some((index, overlap))
            };
            let mut cutters: Vec<_> = near.into_iter().filter_map(cutter).collect();
            let crowded = cutters.len() > CROWD;
            let merit = |overlap: &Overlap| match crowded {
                true => -overlap.polygon.centre().distance(reach.centre()),
                false => overlap.polygon.area(),
            };
            let best = cutters.iter().map(|(_, overlap)| merit(overlap)).enumerate().max_by(|a, b| a.1.total_cmp(&b.1));
            let Some((best, _)) = best else {
                left.push(piece);
                continue;
            };
            let (index, overlap) = cutters.remove(best);
            let others: Vec<_> = cutters.into_iter().map(|(other, _)| other).collect();
            pending.extend(outside(piece, self.all[index], &overlap).into_iter().map(|part| (part, others.clone())));
        }
        merge(left, normal)
    }

    /// What is left of `polygon` outside all the brushes.
    pub fn uncovered(&self, polygon: &Polygon, normal: DVec3) -> Vec<Polygon> {
        self.carve(polygon, normal, |_, _| true)
    }

    /// The faces that are drawn and not hidden, merged. Their cell is 0.
    pub fn visible_faces(&self) -> Vec<Face> {
        let faces_of = |(index, brush): (usize, &&Brush)| {
            let mut faces = Vec::new();
            for face in &brush.faces {
                let Some(look) = &face.look else { continue };
                let cuts = |other: usize, on: Option<&BrushFace>| self.hides(other, on, index, face);
                for polygon in self.carve(&face.polygon, face.plane.normal, cuts) {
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

    /// Whether brush `other` removes `face` of brush `owner`, which lies in it or `on` one of its faces.
    fn hides(&self, other: usize, on: Option<&BrushFace>, owner: usize, face: &BrushFace) -> bool {
        let (theirs, ours) = (self.all[other].filling, self.all[owner].filling);
        let alike = theirs == ours && ours != Filling::Hollow;
        match on.filter(|on| on.plane.normal.dot(face.plane.normal) > 0.0) {
            _ if other == owner => false,
            Some(on) => {
                on.look.is_some() && (on.opaque || alike) && (on.opaque, theirs, other) > (face.opaque, ours, owner)
            }
            None => alike || self.all[other].hides(),
        }
    }
}

/// The parts of `polygon` that lie outside `brush`.
fn outside(polygon: Polygon, brush: &Brush, overlap: &Overlap) -> Vec<Polygon> {
    // Only the faces that bound the overlap need to cut. Those along its longest edges go first, to leave large parts.
    let touches = |face: &&BrushFace| {
        overlap.polygon.side(&face.plane) != Side::On
            && overlap.polygon.0.iter().any(|&corner| face.plane.distance(corner) > -4.0 * ON_PLANE)
    };
    let mut cuts: Vec<_> = brush.faces.iter().filter(touches).map(|face| face.plane).collect();
    let (mut parts, mut rest) = (Vec::new(), polygon);
    let on_edge = |plane: &Plane| {
        let on = |corner: DVec3| plane.distance(corner).abs() <= 4.0 * ON_PLANE;
        overlap.polygon.edges().filter(|&(a, b)| on(a) && on(b)).map(|(a, b)| a.distance(b)).sum::<f64>()
    };
    cuts.sort_by_cached_key(|plane| std::cmp::Reverse((on_edge(plane) * 1024.0).round() as u64));
    for plane in &cuts {
        let [front, back] = rest.split(plane);
        parts.extend(front);
        let Some(back) = back else { break };
        rest = back;
    }
    parts
}
