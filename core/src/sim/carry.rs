//! Moves doors and lifts, and the bodies that ride on them or stand in their way.

use super::body::Body;
use super::camera::Camera;
use super::mover::{self, Movers};
use super::steps::{Steps, WHOLE, difference, extent, portion, steps};
use super::surroundings::Surroundings;
use super::sweep::{Hull, SKIN, Shape, Sweep};
use crate::format::MoverInfo;
use crate::{Level, Point};

/// How much larger than a mover its bounds may be.
const BOUNDS_ROUNDING: i32 = steps(1.0 / 16.0);

impl Movers {
    /// Moves them on by one tick, carrying and pushing `bodies`. One that would crush a body waits.
    pub fn tick(&mut self, level: &Level, bodies: &mut [Body]) {
        self.moved = false;
        for index in (0..self.journeys.len()).rev() {
            let journey = self.journeys[index];
            match mover::info(level, journey.mover) {
                Some(info) if journey.progress != info.end(journey.outward) => self.advance(level, index, info, bodies),
                Some(_) if journey.wait == 0 => {
                    (self.journeys[index].outward, self.journeys[index].wait) = (!journey.outward, MoverInfo::FOR_EVER);
                }
                Some(_) if journey.wait != MoverInfo::FOR_EVER => self.journeys[index].wait -= 1,
                _ => self.retire(index),
            }
        }
    }

    /// Keeps waiting each mover that would come back through `body`, or between it and `camera`. Call it every tick,
    /// and a player who stands still keeps a still view.
    pub fn wait_for(&mut self, level: &Level, body: &Body, camera: &Camera) {
        if self.journeys.is_empty() {
            return;
        }
        let core = Shape { half: difference(body.shape.half, [BOUNDS_ROUNDING; 3]), ..body.shape };
        let sphere = Shape { radius: Camera::SPHERE.radius + 2 * SKIN, ..Camera::SPHERE };
        let sweeps = [
            Sweep { shape: &core, from: body.centre(), travel: [0; 3] },
            Sweep { shape: &sphere, from: camera.pivot(), travel: camera.eye().minus(camera.pivot()) },
        ];
        for journey in &mut self.journeys {
            if let Some(info) = mover::info(level, journey.mover)
                && journey.wait != MoverInfo::FOR_EVER
                && body.riding() != Some(journey.mover)
                && sweeps.iter().any(|sweep| sweep.touches(&Hull::filling(info.range())))
            {
                journey.wait = info.wait.max(1);
            }
        }
    }

    fn advance(&mut self, level: &Level, index: usize, info: &MoverInfo, bodies: &mut [Body]) {
        let journey = self.journeys[index];
        let progress = if journey.outward { journey.progress + 1 } else { journey.progress - 1 };
        let shift = difference(info.offset(progress), info.offset(journey.progress));
        let range = info.range();
        let is_near = |body: &Body| {
            Sweep { shape: &body.shape, from: body.centre(), travel: [0, 0, -SKIN] }.region().touches(&range)
        };
        let shoved = |body: &Body| self.shove(level, journey.mover, shift, body);
        // None moves unless all can. The first is kept, as there is seldom another.
        let mut near = bodies.iter().filter(|body| is_near(body)).map(shoved);
        let first = near.next();
        if first == Some(None) || near.any(|place| place.is_none()) {
            return;
        }
        let mut first = first.flatten();
        for body in bodies.iter_mut().filter(|body| is_near(body)) {
            if let Some(centre) = first.take().or_else(|| shoved(body)) {
                body.move_to(level, centre);
            }
        }
        self.journeys[index].progress = progress;
        self.moved = true;
    }

    /// Where the centre of `body` ends up if `mover` goes on by `shift`; `None` if it cannot get out of the way.
    fn shove(&self, level: &Level, mover: u16, shift: Steps, body: &Body) -> Option<Point> {
        let going = |travel| Sweep { shape: &body.shape, from: body.centre(), travel };
        let mut around = Surroundings::new(level, self);
        around.gather(going([0; 3]).region().grown([extent(shift) as i32; 3]));
        // Seen from the mover, it is the body that moves.
        let meets = |travel| around.sweep_among(&going(difference(travel, shift)), |other| other == mover);
        let push = if body.riding() == Some(mover) {
            going(shift)
        } else if let Some(contact) = meets([0; 3]) {
            going(portion(shift, WHOLE - contact.share))
        } else {
            return Some(body.centre());
        };
        match around.sweep_among(&push, |other| other != mover) {
            None => Some(push.at(WHOLE)),
            Some(stop) => meets(portion(push.travel, stop.share)).is_none().then(|| push.at(stop.share)),
        }
    }
}
