//! Bounding spheres.

use glam::DVec3;

use crate::polygon::Aabb;

#[derive(Clone, Copy)]
pub struct Ball {
    pub centre: DVec3,
    pub radius: f64,
}

impl Ball {
    pub fn point(centre: DVec3) -> Self {
        Self { centre, radius: 0.0 }
    }

    /// The ball with this centre that just holds all of `balls`.
    pub fn about(centre: DVec3, balls: &[Self]) -> Self {
        Self { centre, radius: balls.iter().map(|ball| ball.reach_from(centre)).fold(0.0, f64::max) }
    }

    /// Nearly the smallest ball that holds all of `balls`, found by ever shorter steps towards the farthest.
    pub fn around(balls: &[Self]) -> Self {
        let mut centre = Aabb::around(balls.iter().map(|ball| ball.centre)).centre();
        let mut best = Self::about(centre, balls);
        for step in 8..72 {
            let reaches = balls.iter().map(|ball| (ball.reach_from(centre), ball.centre));
            let Some((radius, farthest)) = reaches.max_by(|a, b| a.0.total_cmp(&b.0)) else { break };
            if radius < best.radius {
                best = Self { centre, radius };
            }
            centre += (farthest - centre).normalize_or_zero() * radius / f64::from(step);
        }
        best
    }

    fn reach_from(&self, point: DVec3) -> f64 {
        self.centre.distance(point) + self.radius
    }
}
