//! Measures walking and the camera.

use postern::walk::Walk;
use postern::{Baked, Controls, Game, Vec3};

use crate::{Meter, Outcome, Pose};

/// The frames of two ticks that are walked from each pose.
const FRAMES: usize = 20;

#[inline(never)]
pub fn walk(file: Baked, poses: &[Pose], meter: &mut dyn Meter) {
    let Some(level) = file.level() else { return };
    let mut walk = Walk::new(level);
    let controls = Controls { forward: 1.0, turn: 0.3, ..Controls::default() };
    for pose in poses {
        let ahead = Vec3::from(pose.at) - Vec3::from(pose.eye);
        walk.put(Vec3::from(pose.eye) - Vec3::Z * Pose::EYE_HEIGHT, Vec3::X.truncate().angle_to(ahead.truncate()));
        for _ in 0..FRAMES {
            measure(&mut walk, controls, meter);
            meter.finish(outcome(&walk));
        }
    }
}

/// Two ticks: a frame's worth at 30 frames a second.
pub fn measure(game: &mut dyn Game, controls: Controls, meter: &mut dyn Meter) {
    meter.start();
    game.tick(controls);
    game.tick(controls);
    meter.stop();
}

pub fn outcome(walk: &Walk) -> Outcome {
    let mut outcome = Outcome::EMPTY;
    [walk.feet().0, walk.eye().0].as_flattened().iter().for_each(|&steps| outcome.mix(steps as u32));
    outcome
}
