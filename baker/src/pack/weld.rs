//! Makes one point of points that differ only by rounding.

use glam::{DVec3, IVec3};
use rustc_hash::FxHashMap;

/// Points that are this near on every axis are the same.
pub const RADIUS: f64 = 2.5e-4;

#[derive(Default)]
pub struct Welder {
    pub points: Vec<DVec3>,
    /// The newest point in each bucket, and for each point the one before it in its bucket.
    newest: FxHashMap<IVec3, u32>,
    older: Vec<Option<u32>>,
}

impl Welder {
    /// The index of the first point seen that is the same as this one.
    pub fn index(&mut self, point: DVec3) -> u32 {
        // Round coordinates fall in the middle of a bucket, so most searches look in only one.
        let bucket = |point: DVec3| (point * 128.0).round().as_ivec3();
        let (low, high) = (bucket(point - RADIUS), bucket(point + RADIUS));
        for x in low.x..=high.x {
            for y in low.y..=high.y {
                for z in low.z..=high.z {
                    let newest = self.newest.get(&IVec3::new(x, y, z)).copied();
                    let mut chain = std::iter::successors(newest, |&index| self.older[index as usize]);
                    if let Some(index) = chain.find(|&index| self.points[index as usize].abs_diff_eq(point, RADIUS)) {
                        return index;
                    }
                }
            }
        }
        let index = self.points.len() as u32;
        self.points.push(point);
        self.older.push(self.newest.insert(bucket(point), index));
        index
    }
}

/// Each item of a ring with the one after it.
pub fn ring_edges<T: Copy>(ring: &[T]) -> impl Iterator<Item = (T, T)> + '_ {
    ring.iter().copied().zip(ring.iter().copied().cycle().skip(1))
}
