//! Bounds where a joint can take a point, in any clip and in any mix of clips.

use std::f64::consts::FRAC_PI_2;

use glam::{DMat3, DVec3, DVec4};
use postern_core::format::Track;

use super::ball::Ball;
use super::keys::{Keys, UNMOVED};
use crate::polygon::Aabb;

pub struct Sway {
    /// The widest turn, in radians.
    angle: f64,
    shifts: Aabb,
    /// At most how far the stretch moves a point, as a share of its distance from the pivot.
    strain: f64,
    /// At most how much longer the stretch makes a line.
    pub growth: f64,
}

impl Sway {
    /// Takes the joint's keys in each clip.
    pub fn new(clips: &[[Keys; 5]]) -> Self {
        let values = |property: u8| {
            let property = usize::from(property);
            clips.iter().flat_map(move |keys| &keys[property]).map(|key| key.1).chain([UNMOVED[property]])
        };
        // The rows have keys of their own, so each element is bounded by itself.
        let norm = |less: f64| {
            let largest = |row: u8| {
                let offset = UNMOVED[usize::from(Track::STRETCH + row)] * less;
                values(Track::STRETCH + row)
                    .map(|value| (value - offset).abs())
                    .fold(DVec4::ZERO, DVec4::max)
                    .truncate()
            };
            let matrix = DMat3::from_cols(largest(0), largest(1), largest(2));
            ((matrix * DVec3::ONE).max_element() * (matrix.transpose() * DVec3::ONE).max_element()).sqrt()
        };
        Self {
            angle: 2.0 * libm::acos(values(Track::TURN).map(|turn| turn.w).fold(1.0, f64::min).max(-1.0)),
            shifts: Aabb::around(values(Track::SHIFT).map(DVec4::truncate)),
            strain: norm(1.0),
            growth: norm(0.0),
        }
    }

    /// The longest shift along any axis.
    pub fn longest_shift(&self) -> f64 {
        self.shifts.min.abs().max(self.shifts.max.abs()).max_element()
    }

    /// A ball that holds every place that the joint can take a point of `ball` to.
    pub fn spread(&self, ball: Ball, pivot: DVec3) -> Ball {
        let arm = ball.centre - pivot;
        let (sin, cos) = libm::sincos(self.angle.min(FRAC_PI_2));
        let reach = arm.length() + ball.radius;
        let near = Ball { centre: pivot + arm * cos, radius: ball.radius + self.strain * reach + arm.length() * sin };
        let whole = Ball { centre: pivot, radius: reach * self.growth };
        let turned = if near.radius < whole.radius { near } else { whole };
        Ball { centre: turned.centre + self.shifts.centre(), radius: turned.radius + self.shifts.size().length() / 2.0 }
    }
}
