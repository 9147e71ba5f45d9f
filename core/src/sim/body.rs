//! A box that walks, climbs, falls, jumps and swims.

use glam::Vec3;
use heapless::Vec;

use super::controls::TICKS_PER_SECOND;
use super::entity::Entity;
use super::gait::{Gait, Limits, MAX_SPEED, Stride};
use super::mover::{self, Movers};
use super::slide::Slider;
use super::steps::{Normal, Region, Steps, WHOLE, approach, extent, steps};
use super::surroundings::Surroundings;
use super::sweep::{Contact, SKIN, Shape, Sweep};
use crate::cell::CellId;
use crate::format::{self, MoverInfo, NONE, Solid, Trigger, TriggerTarget};
use crate::{Level, Point};

/// The share of the gap to the wanted velocity that one tick closes: on the ground, in a liquid, in the air, and in
/// the air after a push.
const GRIP: [i32; 4] = [WHOLE / 4, WHOLE / 6, WHOLE / 16, WHOLE / 128];
/// The fastest fall: 60 m/s.
const TERMINAL_SPEED: i32 = Point::METRE;
/// How far above its feet the bank may be that a swimmer climbs onto.
const BANK: i32 = steps(2.0);
/// How far below everything a body falls before it is brought back.
const ABYSS: i32 = steps(16.0);

/// The volumes that a body is in, each known by its [`Trigger`].
type Volumes = Vec<u16, 16>;

/// Something that walks through a level.
#[derive(Clone, Debug)]
pub struct Body {
    /// Its size and strength.
    pub gait: Gait,
    pub(super) shape: Shape,
    feet: Point,
    pub(super) velocity: Steps,
    cell: Option<CellId>,
    ground: Option<Contact>,
    swimming: bool,
    /// Whether a push threw it, and it has not landed since.
    thrown: bool,
    volumes: Volumes,
}

/// A body was put somewhere else: by a teleporter, or back at the start after falling out of the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Arrival {
    /// The way to face there, in radians anticlockwise from +X.
    pub heading: f32,
}

impl Body {
    /// A body of the default gait that stands at `feet`, or as near as it fits among the movers as they start.
    pub fn new(level: &Level, feet: impl Into<Point>) -> Self {
        let gait = Gait::default();
        let mut body = Self {
            gait,
            shape: gait.shape(),
            feet: Point::default(),
            velocity: [0; 3],
            cell: None,
            ground: None,
            swimming: false,
            thrown: false,
            volumes: Volumes::new(),
        };
        body.put(level, &Movers::at_start(level), feet);
        body
    }

    /// Stands it still at `feet`, or else at a place within 2 m where it fits. Says whether there was one.
    pub fn put(&mut self, level: &Level, movers: &Movers, feet: impl Into<Point>) -> bool {
        (self.shape, self.feet) = (self.gait.shape(), feet.into().clamped());
        let around = Surroundings::new(level, movers);
        let slider = Slider { around: &around, shape: &self.shape };
        let room = slider.room_near(level, self.centre());
        let floor = room.and_then(|centre| slider.floor(centre, self.gait.limits().step));
        let centre = floor.map(|(centre, _)| centre).or(room).unwrap_or(self.centre());
        (self.velocity, self.ground, self.thrown, self.cell) = ([0; 3], floor.map(|(_, floor)| floor), false, None);
        self.move_to(level, centre);
        self.notice(level, &around, centre);
        room.is_some()
    }

    /// Moves it on by one tick, and sets off the doors, lifts, teleporters and pushes that it touches.
    pub fn tick(&mut self, level: &Level, movers: &mut Movers, stride: Stride) -> Option<Arrival> {
        self.shape = self.gait.shape();
        let (limits, from) = (self.gait.limits(), self.centre());
        let step = if self.swimming { BANK } else { limits.step };
        self.accelerate(&limits, &stride);

        let mut around = Surroundings::new(level, movers);
        let reach = extent(self.velocity) as i32 * 3 / 2 + limits.gravity + 4 * SKIN;
        around.gather(Region::around(from, self.shape.half).grown([reach, reach, reach + step]));
        let centre = self.travel(&around, &limits, step);
        self.move_to(level, centre);
        let earlier = self.notice(level, &around, from);

        if self.feet.0[2] <= (around.bottom() - ABYSS).max(-Point::LIMIT) {
            self.put(level, movers, level.info().start);
            return Some(Arrival { heading: level.info().start_heading });
        }
        self.obey(level, movers, &earlier)
    }

    /// The middle of its sole.
    pub fn feet(&self) -> Point {
        self.feet
    }

    /// The middle of its box.
    pub fn centre(&self) -> Point {
        self.feet.plus([0, 0, self.shape.half[2]])
    }

    /// The cell that its centre is in.
    pub fn cell(&self) -> Option<CellId> {
        self.cell
    }

    /// Its own velocity in metres a second, without that of a lift that carries it.
    pub fn velocity(&self) -> Vec3 {
        Point(self.velocity).metres() * TICKS_PER_SECOND as f32
    }

    /// Throws it at `velocity` metres a second.
    pub fn throw(&mut self, velocity: Vec3) {
        self.push(Point::from(velocity / TICKS_PER_SECOND as f32).0);
    }

    /// Whether it stands on something.
    pub fn is_on_ground(&self) -> bool {
        self.ground.is_some()
    }

    /// Whether its centre is in a liquid.
    pub fn is_swimming(&self) -> bool {
        self.swimming
    }

    /// The mover that it stands on.
    pub fn riding(&self) -> Option<u16> {
        self.ground.map(|ground| ground.mover).filter(|&mover| mover != NONE)
    }

    /// The triggers and liquids that it is in, or passed through in the last tick; at most 16.
    pub fn triggers<'a>(&self, level: &Level<'a>) -> impl Iterator<Item = Entity<'a>> {
        self.volumes.iter().filter_map(|&volume| level.entity_at(trigger(level, volume)?.entity as usize))
    }

    /// The normal of what it stands on.
    pub(super) fn slope(&self) -> Option<Normal> {
        self.ground.map(|ground| ground.normal)
    }

    pub(super) fn move_to(&mut self, level: &Level, centre: Point) {
        let from = self.centre();
        self.feet = centre.plus([0, 0, -self.shape.half[2]]).clamped();
        self.cell = level.cell_after(self.cell, from, self.centre());
    }

    fn push(&mut self, velocity: Steps) {
        (self.velocity, self.ground, self.thrown) =
            (velocity.map(|part| part.clamp(-MAX_SPEED, MAX_SPEED)), None, true);
    }

    fn accelerate(&mut self, limits: &Limits, stride: &Stride) {
        let wanted = self.gait.velocity(stride);
        let (grip, axes) = match (self.swimming, self.ground, self.thrown) {
            (true, ..) => (GRIP[1], 3),
            (_, Some(_), _) => (GRIP[0], 2),
            (_, _, thrown) => (GRIP[2 + usize::from(thrown)], 2),
        };
        for (part, wanted) in self.velocity.iter_mut().zip(wanted).take(axes) {
            *part = approach(*part, wanted, grip);
        }
        if self.ground.is_some() && stride.jump {
            self.velocity[2] = limits.jump;
        }
        if self.velocity[2] > 0 {
            self.ground = None;
        }
    }

    /// Where its velocity takes its centre. A swimmer who is stopped by a wall rises along it.
    fn travel(&mut self, around: &Surroundings, limits: &Limits, step: i32) -> Point {
        let (slider, from) = (Slider { around, shape: &self.shape }, self.centre());
        let ([east, north, mut up], mut centre) = (self.velocity, from);
        let is_walking = (east, north) != (0, 0);
        if is_walking {
            // With a step on top of a jump, it would clear walls that are meant to stop it.
            let step = if self.swimming || self.ground.is_some() { step } else { step / 4 };
            let crossing = slider.walk(from, [east, north, 0], step);
            (centre, self.velocity) = (crossing.end, crossing.velocity);
            if self.swimming && crossing.hindered && up >= 0 {
                up = up.max(limits.jump / 3);
            }
        }
        let stood = self.ground.take().is_some() && up <= 0;
        if stood && let Some((end, floor)) = slider.floor(centre, limits.step) {
            (centre, self.ground, up) = (end, Some(floor), 0);
        } else {
            let gravity = if self.swimming { 0 } else { limits.gravity };
            let stop;
            (centre, stop) = slider.rise(centre, up - gravity / if stood { 1 } else { 2 });
            up = if stop.is_some() { 0 } else { (up - gravity).max(up.min(-TERMINAL_SPEED)) };
            self.ground = stop.filter(|stop| stop.normal[2] > 0);
        }
        self.velocity[2] = up;
        self.thrown &= self.ground.is_none() && !self.swimming;
        // Rounding must not make a standing body creep.
        let stands = stood && !is_walking && self.ground.is_some() && extent(centre.minus(from)) < SKIN as u32;
        if stands { from } else { centre }
    }

    /// Notes the volumes that it touched on its way from `from`, and returns those that it had touched before.
    fn notice(&mut self, level: &Level, around: &Surroundings, from: Point) -> Volumes {
        let way = Sweep { shape: &self.shape, from, travel: self.centre().minus(from) };
        let waist = Sweep { shape: &Shape::RAY, from: self.centre(), travel: [0; 3] };
        let (mut volumes, mut swimming) = (Volumes::new(), false);
        around.each(&way.region(), Solid::VOLUME, &mut |hull| {
            if !volumes.contains(&hull.owner) && way.touches(hull) {
                volumes.push(hull.owner).ok();
            }
            swimming |=
                trigger(level, hull.owner).is_some_and(|it| it.effect == Trigger::LIQUID) && waist.touches(hull);
        });
        self.swimming = swimming;
        core::mem::replace(&mut self.volumes, volumes)
    }

    /// Does what its volumes say, given those that it was in `earlier`.
    fn obey(&mut self, level: &Level, movers: &mut Movers, earlier: &Volumes) -> Option<Arrival> {
        if let Some(lift) = self.riding().filter(|&it| mover::info(level, it).is_some_and(|it| it.has(MoverInfo::LIFT)))
        {
            movers.set_off(level, lift, false);
        }
        let mut teleporter = None;
        for volume in self.volumes.clone() {
            let (Some(trigger), anew) = (trigger(level, volume), !earlier.contains(&volume)) else { continue };
            let targets: &[TriggerTarget] =
                format::run(level.file().section(), trigger.first_target, trigger.target_count.into());
            targets.iter().for_each(|target| movers.set_off(level, target.0, anew));
            match trigger.effect {
                Trigger::TELEPORT if anew => teleporter = Some(trigger),
                Trigger::PUSH => self.push(trigger.vector.0),
                _ => {}
            }
        }
        teleporter.map(|teleporter| {
            self.put(level, movers, teleporter.vector);
            Arrival { heading: teleporter.heading }
        })
    }
}

fn trigger<'a>(level: &Level<'a>, volume: u16) -> Option<&'a Trigger> {
    level.file().section().get(usize::from(volume))
}
