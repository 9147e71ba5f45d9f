//! Gives polygons that lie in one plane the very same plane.

use std::collections::BTreeSet;

use glam::DVec3;
use rustc_hash::FxHashMap;

use crate::polygon::{ON_PLANE, Plane, Polygon, Side};

/// How much narrower than `ON_PLANE` the margin of a slanting cut is.
const SHARPNESS: f64 = 1e5;

/// A plane's number, times 2, plus 1 if it is flipped.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PlaneId(usize);

impl PlaneId {
    pub fn flipped(self) -> Self {
        Self(self.0 ^ 1)
    }

    /// The same for both sides of a plane.
    pub fn unsigned(self) -> Self {
        Self(self.0 & !1)
    }
}

#[derive(Default)]
pub struct Planes {
    planes: Vec<Plane>,
    /// For each rough direction, the offsets in millimetres and the numbers of the planes that have it.
    index: FxHashMap<[i32; 3], BTreeSet<(i64, usize)>>,
}

impl Planes {
    pub fn get(&self, id: PlaneId) -> Plane {
        let plane = self.planes[id.0 / 2];
        if id == id.unsigned() { plane } else { plane.flipped() }
    }

    /// The parts of a polygon on `own` that are in front of `cutter`, and behind it.
    ///
    /// A slanting cut has next to no margin: in a cave, a strip of wall that was left on the wrong side would let a
    /// thin leaf reach through it. A square cut keeps its margin, or each corner of a building would leave slivers.
    pub fn split(&self, polygon: Polygon, own: PlaneId, cutter: PlaneId) -> [Option<Polygon>; 2] {
        let Plane { normal, offset } = self.get(cutter);
        let sharpness = if normal.dot(self.get(own).normal).abs() < ON_PLANE { 1.0 } else { SHARPNESS };
        polygon.split(&Plane { normal: normal * sharpness, offset: offset * sharpness })
    }

    /// Puts a polygon exactly on its plane.
    pub fn flattened(&self, polygon: &Polygon, own: PlaneId) -> Polygon {
        let plane = self.get(own);
        Polygon(polygon.0.iter().map(|&point| point - plane.normal * plane.distance(point)).collect())
    }

    /// The planes of many polygons. The largest come first, as they give theirs most exactly.
    pub fn of_all(&mut self, polygons: &[Polygon]) -> Vec<PlaneId> {
        let mut order: Vec<_> = polygons.iter().map(Polygon::area).zip(0..).collect();
        order.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut ids = vec![PlaneId(0); polygons.len()];
        order.into_iter().for_each(|(_, index)| ids[index] = self.of(&polygons[index]));
        ids
    }

    pub fn of(&mut self, polygon: &Polygon) -> PlaneId {
        let plane = Plane::through(polygon.area_vector().normalize_or(DVec3::Z), polygon.centre());
        let known = self.find(plane, polygon).or_else(|| self.find(plane.flipped(), polygon).map(PlaneId::flipped));
        known.unwrap_or_else(|| self.add(plane))
    }

    pub fn add(&mut self, plane: Plane) -> PlaneId {
        self.index.entry(direction(plane)).or_default().insert((millimetres(plane), self.planes.len()));
        self.planes.push(plane);
        PlaneId(2 * (self.planes.len() - 1))
    }

    fn find(&self, plane: Plane, polygon: &Polygon) -> Option<PlaneId> {
        // A slight error in the normal moves the offset more, the farther the polygon is from the origin.
        let (offset, slack) = (millimetres(plane), 2 + polygon.centre().length() as i64);
        let mut near = self.index.get(&direction(plane))?.range((offset - slack, 0)..(offset + slack, 0));
        near.find(|&&(_, number)| polygon.side(&self.planes[number]) == Side::On).map(|it| PlaneId(2 * it.1))
    }
}

fn direction(plane: Plane) -> [i32; 3] {
    (plane.normal * 100.0).round().as_ivec3().to_array()
}

fn millimetres(plane: Plane) -> i64 {
    (plane.offset * 1000.0) as i64
}
