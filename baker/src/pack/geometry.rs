//! Writes planes and outlines, sharing the records that can be shared.

use std::collections::BTreeMap;

use glam::{DVec3, IVec3};
use postern_core::Point;
use postern_core::format::{self, Corner, MAX_CORNERS, Outline, Vertex};
use rustc_hash::FxHashMap;

use crate::polygon::Plane;
use crate::writer::{self, Writer};

/// A plane record serves for another plane while it is off by no more than this at that plane's anchor, in Q16 metres.
const PLANE_TOLERANCE: i32 = 16;
/// An outline's corners count from a multiple of this, and reach twice as far.
const VERTEX_PAGE: u32 = 1 << 15;
/// The most vertices that outlines can reach.
pub const MAX_VERTICES: u32 = 256 * VERTEX_PAGE;

#[derive(Default)]
pub struct Geometry {
    planes: BTreeMap<([i16; 3], i32), u32>,
    vertices: FxHashMap<IVec3, u32>,
}

/// A plane in the file.
#[derive(Clone, Copy)]
pub struct PlaneRef {
    pub index: u32,
    pub record: format::Plane,
    /// Whether the record faces the other way.
    pub flipped: bool,
}

impl PlaneRef {
    /// Turns the things in front and behind into those in front of the record and behind it.
    pub fn sides<T>(&self, [front, back]: [T; 2]) -> [T; 2] {
        if self.flipped { [back, front] } else { [front, back] }
    }
}

impl Geometry {
    /// The record for `plane`. Its normal is rounded, so it is truest near `anchor`.
    pub fn plane(&mut self, plane: &Plane, anchor: DVec3, writer: &mut Writer) -> PlaneRef {
        let (normal, opposite) = (writer::direction(plane.normal), writer::direction(-plane.normal));
        let anchor = writer::point(anchor - plane.normal * plane.distance(anchor));
        let found = self.share(format::Plane::through(normal.max(opposite), anchor), writer);
        PlaneRef { flipped: normal < opposite, ..found }
    }

    /// The plane that has every point in front of it.
    pub fn plane_behind_all(&mut self, writer: &mut Writer) -> PlaneRef {
        self.share(format::Plane { normal: [0; 3], reserved: 0, offset: -Point::METRE }, writer)
    }

    fn share(&mut self, wanted: format::Plane, writer: &mut Writer) -> PlaneRef {
        // Planes along the axes are exact, and stay so.
        let is_axial = wanted.normal.iter().filter(|&&part| part == 0).count() == 2;
        let tolerance = if is_axial { 0 } else { PLANE_TOLERANCE };
        let key = |change: i32| (wanted.normal, wanted.offset.saturating_add(change));
        // Taking the oldest gives the same plane and anchor the same record every time.
        let near = self.planes.range(key(-tolerance)..=key(tolerance)).min_by_key(|&(_, index)| index);
        let (offset, index) = near.map_or_else(|| (wanted.offset, writer.push(wanted)), |(key, &index)| (key.1, index));
        self.planes.insert((wanted.normal, offset), index);
        PlaneRef { index, record: format::Plane { offset, ..wanted }, flipped: false }
    }

    /// Writes a ring's corners. Vertices are numbered in order of first use, so neighbours get nearby numbers.
    pub fn outline(&mut self, ring: &[IVec3], owner: u16, writer: &mut Writer) -> Outline {
        let base = ((writer.count::<Vertex>() + MAX_CORNERS as u32) / VERTEX_PAGE).saturating_sub(1);
        let first = writer.count::<Corner>();
        for &corner in ring {
            let known = self.vertices.get(&corner).copied().filter(|&index| index >= base * VERTEX_PAGE);
            let index = known.unwrap_or_else(|| writer.push(Vertex::new(corner.to_array())));
            self.vertices.insert(corner, index);
            writer.push(Corner((index - base * VERTEX_PAGE) as u16));
        }
        Outline { first, count: ring.len() as u8, base: base as u8, owner }
    }

    /// Gives the outlines that follow vertices of their own, as those of a thing that moves need.
    pub fn forget_vertices(&mut self) {
        self.vertices = FxHashMap::default();
    }
}
