//! Clips as their file has them.

use std::collections::BTreeMap;

use glam::{DAffine3, DQuat, DVec4};

/// A node's translation, rotation and scale against its parent.
pub type Placement = [DVec4; 3];
/// The place of the rotation in a `Placement`.
pub const ROTATION: usize = 1;
/// The place of the scale.
pub const SCALE: usize = 2;

#[derive(Default)]
pub struct Clip {
    pub name: String,
    pub seconds: f64,
    /// For each node that it moves, the curves for the parts of its placement.
    pub curves: BTreeMap<usize, [Option<Curve>; 3]>,
}

pub struct Curve {
    /// In seconds, never falling. There is at least one.
    pub times: Vec<f64>,
    /// One for each time; for a cubic curve, each between its incoming and outgoing tangents.
    pub values: Vec<DVec4>,
    pub interpolation: Interpolation,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Interpolation {
    Step,
    Linear,
    Cubic,
}

pub fn matrix([translation, rotation, scale]: Placement) -> DAffine3 {
    DAffine3::from_scale_rotation_translation(scale.truncate(), unit(rotation), translation.truncate())
}

fn unit(rotation: DVec4) -> DQuat {
    DQuat::from_vec4(rotation.normalize_or(DVec4::W))
}

/// The placement at `time` of a node that has these curves.
pub fn placement_at(curves: &[Option<Curve>; 3], rest: Placement, time: f64) -> Placement {
    std::array::from_fn(|part| curves[part].as_ref().map_or(rest[part], |curve| curve.at(time, part == ROTATION)))
}

impl Curve {
    pub fn key(&self, index: usize) -> DVec4 {
        self.values[if self.interpolation == Interpolation::Cubic { 3 * index + 1 } else { index }]
    }

    fn at(&self, time: f64, is_rotation: bool) -> DVec4 {
        let next = self.times.partition_point(|&key| key <= time);
        if next == 0 || next == self.times.len() {
            return self.key(next.saturating_sub(1));
        }
        let (from, to, span) = (self.key(next - 1), self.key(next), self.times[next] - self.times[next - 1]);
        let share = (time - self.times[next - 1]) / span;
        match self.interpolation {
            Interpolation::Step => from,
            Interpolation::Linear if is_rotation => unit(from).slerp(unit(to), share).into(),
            Interpolation::Linear => from.lerp(to, share),
            Interpolation::Cubic => {
                let (leaving, arriving) = (self.values[3 * next - 1], self.values[3 * next]);
                let bend = (leaving * (1.0 - share) - arriving * share) * (span * share * (1.0 - share));
                from.lerp(to, share * share * (3.0 - 2.0 * share)) + bend
            }
        }
    }
}
