//! Plays controls to a [`Walk`], and checks random walks.

use std::time::Duration;

use glam::DVec3;
use postern::walk::Walk;
use postern::{Controls, Game, Pacer, Point, Viewpoint};

use crate::walls::Walls;

/// Full speed ahead.
pub const AHEAD: Controls = Controls {
    forward: 1.0,
    strafe: 0.0,
    turn: 0.0,
    pitch: 0.0,
    zoom: 0.0,
    look: [0.0; 2],
    jump: false,
    run: false,
    action: false,
};
/// Full speed astern.
pub const BACK: Controls = Controls { forward: -1.0, ..AHEAD };
/// Nothing pressed.
pub const IDLE: Controls = Controls { forward: 0.0, ..AHEAD };

/// Half the side of the largest cube inside the camera's sphere, in metres.
const EYE: f64 = 0.17;

/// Holds `controls` for so many ticks, and shows `watch` the walk after each.
pub fn watch(walk: &mut Walk, controls: Controls, ticks: u32, mut watch: impl FnMut(&Walk)) {
    for _ in 0..ticks {
        walk.tick(controls);
        watch(walk);
    }
}

/// Holds `controls` for so many ticks.
pub fn hold(walk: &mut Walk, controls: Controls, ticks: u32) {
    watch(walk, controls, ticks, |_| {});
}

/// Says which brush the body or the eye is in, if either is in one.
pub fn check_clear(walk: &Walk, walls: &Walls) -> Result<(), String> {
    let gait = walk.body.gait;
    let body = DVec3::new(gait.width.into(), gait.width.into(), gait.height.into()) / 2.0;
    for (name, centre, half) in [("body", walk.body.centre(), body), ("eye", walk.eye(), DVec3::splat(EYE))] {
        if let Some(line) = walls.overlap(walk.level(), &walk.movers, centre, half, name == "body") {
            return Err(format!(
                "at tick {}, the {name} at {} is in the brush of line {line}",
                walk.ticks(),
                centre.metres()
            ));
        }
    }
    Ok(())
}

/// Walks at random for `seconds` at 30, 60 and 144 frames a second. Neither body nor eye may be in a wall in any
/// frame, the view must stop within 3 s of release on firm ground, and all three walks must end alike.
///
/// Says whether the walk ended on firm ground.
pub fn check_random_walk(start: &Walk, walls: &Walls, seed: u64, seconds: u32) -> Result<bool, String> {
    let [slow, usual, fast] = [30, 60, 144].map(|rate| {
        let mut player = Player { walk: start.clone(), walls, rate, pacer: Pacer::default(), frames: 0 };
        player
            .wander(seed, seconds)
            .and_then(|()| player.settle())
            .map_err(|fault| format!("seed {seed}, {rate} fps: {fault}"))
    });
    let usual = usual?;
    if slow? != usual || fast? != usual {
        return Err(format!("seed {seed}: the last pose depends on the frame rate"));
    }
    Ok(usual.2)
}

/// Runs a walk as a host does.
struct Player<'w, 'a> {
    walk: Walk<'a>,
    walls: &'w Walls,
    rate: u64,
    pacer: Pacer,
    frames: u64,
}

impl Player<'_, '_> {
    /// Holds `controls` for a sixth of a second, which is a whole number of frames at each rate.
    fn play(&mut self, controls: Controls, mut on_tick: impl FnMut(&Walk)) -> Result<(), String> {
        let clock = |frames: u64| Duration::from_nanos((frames * 1_000_000_000).div_ceil(self.rate));
        for _ in 0..self.rate / 6 {
            let ticks = self.pacer.ticks_due(clock(self.frames + 1) - clock(self.frames));
            self.frames += 1;
            watch(&mut self.walk, controls, ticks, &mut on_tick);
            check_clear(&self.walk, self.walls)?;
        }
        Ok(())
    }

    fn wander(&mut self, seed: u64, seconds: u32) -> Result<(), String> {
        let (mut random, mut controls) = (fastrand::Rng::with_seed(seed), AHEAD);
        for _ in 0..seconds * 6 {
            if random.u8(..4) == 0 {
                let [forward, strafe, turn, pitch, zoom] =
                    [2, 3, 2, 4, 6].map(|odds| if random.u8(..odds) == 0 { random.f32() * 2.0 - 1.0 } else { 0.0 });
                let forward = if forward == 0.0 { 1.0 } else { forward };
                controls = Controls {
                    forward,
                    strafe,
                    turn,
                    pitch,
                    zoom,
                    jump: random.u8(..5) == 0,
                    run: random.bool(),
                    ..IDLE
                };
            }
            self.play(controls, |_| {})?;
        }
        Ok(())
    }

    /// Lets go for 12 s. Returns the last pose, and whether that is on firm ground.
    fn settle(&mut self) -> Result<(Point, Viewpoint, bool), String> {
        let (mut firm_for, mut view, mut late) = (0, self.walk.viewpoint(), None);
        for _ in 0..12 * 6 {
            self.play(IDLE, |walk| {
                let is_firm = walk.body.is_on_ground() && walk.body.riding().is_none();
                firm_for = if is_firm { firm_for + 1 } else { 0 };
                if std::mem::replace(&mut view, walk.viewpoint()) != view && firm_for > 180 {
                    late = Some(format!("the view at {} changed {firm_for} ticks after release", walk.eye().metres()));
                }
            })?;
        }
        late.map_or(Ok((self.walk.feet(), view, firm_for > 180)), Err)
    }
}
