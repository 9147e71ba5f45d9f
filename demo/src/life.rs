//! What moves in the hamlet besides the player: the villager, the smoke, the mill's sails and a lantern's flame.

use core::f32::consts::TAU;

use postern::glam::Mat3;
use postern::{Animation, Clip, Frame, Instance, Level, Model, MovingLight, Point, Viewpoint, rgb565, sin_cos};

const METRE: i32 = Point::METRE;
/// The villager waves to a player this near on every axis.
const GREETING_RANGE: i32 = 9 * METRE;
/// The flame flickers for an eye this near on every axis.
const FLAME_RANGE: i32 = 7 * METRE;
const FLAME_RADIUS: f32 = 1.9;
const PUFFS: u32 = 6;
/// How long a puff of smoke lasts. Like `SAIL_TICKS`, it divides a lap of the tour.
const PUFF_TICKS: u32 = 240;
/// How long the sails take to turn once.
const SAIL_TICKS: u32 = 900;
/// Nothing here reaches farther than this from its entity, in metres.
const REACH: f32 = 6.0;

/// A model, and where an entity puts it.
#[derive(Clone, Copy)]
struct Figure<'a> {
    model: Model<'a>,
    instance: Instance,
}

#[derive(Clone)]
pub(crate) struct Life<'a> {
    villager: Figure<'a>,
    idle: Clip,
    wave: Clip,
    sails: Figure<'a>,
    chimney: Point,
    flame: Point,
    villager_moved: bool,
}

impl<'a> Life<'a> {
    /// `None` unless the level has the entities and models for all of it.
    pub fn new(level: &Level<'a>) -> Option<Self> {
        let entity = |class| level.entities().find(|entity| entity.class() == class);
        let figure = |class, name| {
            let entity = entity(class)?;
            let instance = Instance::at(entity.origin()).facing(entity.heading());
            Some(Figure { model: level.file().model(name)?, instance })
        };
        let mut villager = figure("info_villager", "villager")?;
        let (idle, wave) = (villager.model.clip("idle")?, villager.model.clip("wave")?);
        villager.instance.animation = Animation::looped(idle);
        Some(Self {
            villager,
            idle,
            wave,
            sails: figure("info_sails", "sails")?,
            chimney: entity("info_smoke")?.origin(),
            flame: entity("info_flame")?.origin(),
            villager_moved: false,
        })
    }

    pub fn tick(&mut self, player: Point) {
        let Instance { position, animation, .. } = &mut self.villager.instance;
        let was_still = animation.is_still();
        animation.play(if is_near(player, *position, GREETING_RANGE) { self.wave } else { self.idle }, 0.3);
        animation.tick();
        self.villager_moved = !(was_still && animation.is_still());
    }

    /// Whether all that moves is behind the eye, where no shape of picture can show it.
    pub fn is_unseen_from(&self, view: &Viewpoint) -> bool {
        let forward = view.forward.normalize_or_zero();
        let is_behind = |place: Point| Point(place.minus(view.eye)).metres().dot(forward) < -REACH;
        is_behind(self.chimney)
            && is_behind(self.sails.instance.position)
            && (!self.villager_moved || is_behind(self.villager.instance.position))
            && (!is_near(view.eye, self.flame, FLAME_RANGE) || is_behind(self.flame))
    }

    /// Adds the flame's light. It goes in before the level.
    pub fn light(&self, frame: &mut Frame, eye: Point, ticks: u32) {
        if is_near(eye, self.flame, FLAME_RANGE) {
            let flicker: i32 = [23, 9, 4].map(|rate| zigzag(ticks.wrapping_mul(rate))).iter().sum();
            frame.light(MovingLight { position: self.flame, radius: FLAME_RADIUS, brightness: flicker as f32 / 512.0 });
        }
    }

    pub fn draw(&self, frame: &mut Frame<'_, 'a>, ticks: u32) {
        let Self { villager, sails, .. } = self;
        frame.model(&villager.model, &villager.instance);
        frame.shadow(villager.instance.position, 0.45);

        let (sin, cos) = sin_cos((ticks % SAIL_TICKS) as f32 * (-TAU / SAIL_TICKS as f32));
        let Mat3 { x_axis: across, y_axis: axle, z_axis: up } = sails.instance.axes;
        let axes = Mat3::from_cols(across * cos - up * sin, axle, across * sin + up * cos);
        frame.model(&sails.model, &Instance { axes, light: Some(1.0), ..sails.instance });

        for puff in 0..PUFFS {
            self.draw_puff(frame, puff, (ticks % PUFF_TICKS + puff * (PUFF_TICKS / PUFFS)) % PUFF_TICKS);
        }
    }

    /// A puff rises, pales and bends away on the wind. It swells, then thins to nothing.
    fn draw_puff(&self, frame: &mut Frame, puff: u32, age: u32) {
        let life = (age * 256 / PUFF_TICKS) as i32;
        let wander = |phase: u32| (zigzag(phase + age) - 64) * life * 3;
        let drift = [life * life * 3 + wander(puff * 97), wander(puff * 151), life * (METRE / 80)];
        let grey = 184 + (life / 4) as u8;
        let size = (48 + life).min(2 * (256 - life)) as f32 / 220.0;
        frame.particle(self.chimney.plus(drift), size, rgb565([grey + 6, grey, grey - 4]));
    }
}

fn is_near(a: Point, b: Point, range: i32) -> bool {
    a.minus(b).iter().all(|gap| gap.abs() < range)
}

/// Goes from 128 down to 0 and back as `phase` goes up by 256.
fn zigzag(phase: u32) -> i32 {
    (i32::from(phase as u8) - 128).abs()
}
