//! Makes planes that differ only by rounding equal, so that they can be compared and hashed.

use glam::DVec3;
use rustc_hash::FxHashMap;

use crate::polygon::Plane;

/// Equal for planes that are equal bit for bit.
pub type PlaneKey = [u64; 4];

pub fn key(plane: &Plane) -> PlaneKey {
    // Adding zero makes a negative zero positive.
    plane.normal.extend(plane.offset).to_array().map(|part| (part + 0.0).to_bits())
}

/// The one of `plane` and its flip that both of them give.
pub fn upright(plane: &Plane) -> Plane {
    if plane.normal[plane.normal.abs().max_position()] < 0.0 { plane.flipped() } else { *plane }
}

#[derive(Default)]
pub struct PlanePool(FxHashMap<[i64; 4], Plane>);

impl PlanePool {
    /// The plane with this unit `normal` through `point`, or an earlier one that is all but the same.
    pub fn through(&mut self, normal: DVec3, point: DVec3) -> Plane {
        let normal = DVec3::select(normal.abs().cmplt(DVec3::splat(1e-9)), DVec3::ZERO, normal).normalize();
        let plane = Plane::through(normal, point);
        let [x, y, z] = (normal * f64::from(1 << 24)).round().as_i64vec3().to_array();
        let rounded = [x, y, z, (plane.offset * f64::from(1 << 15)).round() as i64];
        match self.0.get(&rounded.map(i64::wrapping_neg)) {
            Some(flip) => flip.flipped(),
            None => *self.0.entry(rounded).or_insert(plane),
        }
    }
}
