//! Turns a convex solid into a box and the planes that cut it.
//!
//! A sweep pushes each plane out by the moving box. With the faces alone, that would leave unseen spikes at sharp
//! edges, so planes are added that touch each slanted edge and run along an axis. They also bound a sheet.

use glam::DVec3;
use postern_core::Point;
use postern_core::format::{Side, Solid};

use crate::polygon::{Aabb, ON_PLANE};
use crate::{scene, writer};

/// A bevel adds nothing worth its bytes if its normal is this near that of another plane through its edge: 1.8°.
const ALMOST_PARALLEL: f64 = 0.9995;
/// How far from a plane an edge may be and still lie in it, in metres.
const IN_PLANE: f64 = 10.0 * ON_PLANE;

pub struct Hull {
    /// Its record, but for where its sides are; `None` if it is too large for one.
    pub record: Option<Solid>,
    pub sides: Vec<Side>,
    /// Holds it wherever it goes.
    pub range: Aabb,
}

pub fn corners(solid: &scene::Solid) -> impl Iterator<Item = DVec3> {
    solid.sides.iter().flat_map(|(_, polygon)| polygon.0.iter().copied())
}

impl Hull {
    pub fn of(solid: &scene::Solid, kind: u8, owner: u16) -> Self {
        let corners: Vec<_> = corners(solid).collect();
        Self::new(&corners, &slanted_normals(solid, &corners), kind, owner)
    }

    pub fn filling(bounds: &Aabb, kind: u8, owner: u16) -> Self {
        Self::new(&[bounds.min, bounds.max], &[], kind, owner)
    }

    /// The same, as part of a mover that goes along `legs`.
    pub fn moving(self, legs: &[DVec3]) -> Self {
        let swept = |range: Aabb, &leg: &DVec3| range.union(&Aabb { min: range.min + leg, max: range.max + leg });
        Self { range: legs.iter().fold(self.range, swept), ..self }
    }

    fn new(corners: &[DVec3], normals: &[[i16; 3]], kind: u8, owner: u16) -> Self {
        let bounds = Aabb::around(corners.iter().copied());
        let (record, sides) =
            (0..=Solid::MAX_SHIFT).find_map(|shift| quantise(&bounds, corners, normals, shift)).unzip();
        let record = record.map(|record| Solid { kind, owner, ..record });
        Self { record, sides: sides.unwrap_or_default(), range: bounds }
    }
}

/// The solid in units of `2^shift` steps, rounded outwards, if its numbers then fit.
fn quantise(bounds: &Aabb, corners: &[DVec3], normals: &[[i16; 3]], shift: u8) -> Option<(Solid, Vec<Side>)> {
    let unit = f64::from(1 << shift) / f64::from(Point::METRE);
    let round_up = |metres: f64| (metres / unit - 0.01).ceil() as i64;
    let half = (bounds.size() / 2.0).to_array().map(|half| u16::try_from(round_up(half)).ok());
    let half = [half[0]?, half[1]?, half[2]?];
    // The top stays exact, as it is the side that is walked on.
    let middle = bounds.max - DVec3::from_array(half.map(f64::from)) * unit;
    let side = |&normal: &[i16; 3]| {
        let direction = DVec3::from_array(normal.map(f64::from)) / 16384.0;
        Some(Side { normal, offset: round_up(support(corners, direction) - direction.dot(middle)).try_into().ok()? })
    };
    let sides: Vec<_> = normals.iter().map(side).collect::<Option<_>>()?;
    let side_count = sides.len().try_into().ok().filter(|&count| count <= Solid::MAX_SIDES)?;
    let centre = Some(writer::point(middle)).filter(|&centre| centre == centre.clamped())?;
    Some((Solid { centre, half, owner: 0, first_side: 0, side_count, shift, kind: 0 }, sides))
}

/// How far the farthest of `corners` lies along `direction`.
fn support(corners: &[DVec3], direction: DVec3) -> f64 {
    corners.iter().map(|corner| corner.dot(direction)).fold(f64::MIN, f64::max)
}

/// The normals of the faces and bevels that the box around `solid` does not already have.
fn slanted_normals(solid: &scene::Solid, corners: &[DVec3]) -> Vec<[i16; 3]> {
    let mut normals: Vec<_> = DVec3::AXES.iter().flat_map(|&axis| [axis, -axis]).collect();
    normals.extend(solid.sides.iter().map(|(plane, _)| plane.normal));
    if let [(sheet, _)] = &solid.sides[..] {
        normals.push(-sheet.normal);
    }
    for (from, to) in solid.sides.iter().flat_map(|(_, polygon)| polygon.edges()) {
        let touches_edge = |normal: DVec3| {
            let limit = normal.dot(from).min(normal.dot(to)) + IN_PLANE;
            corners.iter().all(|corner| corner.dot(normal) <= limit)
        };
        let across = DVec3::AXES.into_iter().map(|axis| (to - from).cross(axis)).filter(|it| it.length() > IN_PLANE);
        for bevel in across.map(DVec3::normalize).flat_map(|normal| [normal, -normal]) {
            if touches_edge(bevel) && !normals.iter().any(|&it| it.dot(bevel) > ALMOST_PARALLEL && touches_edge(it)) {
                normals.push(bevel);
            }
        }
    }
    let is_slanted = |normal: &[i16; 3]| normal.iter().filter(|&&part| part != 0).count() > 1;
    normals.into_iter().map(writer::direction).filter(is_slanted).collect()
}
