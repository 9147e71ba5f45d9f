//! Works out the volumes that a body can touch, and what each sets off.
//!
//! Chains of `target` and `targetname` are followed here, so that the file lists only movers. A door that nothing
//! touchable leads to, such as one that waits for a monster or a shot, opens when it is touched.

use std::collections::BTreeSet;

use bytemuck::Zeroable;
use glam::DVec3;
use postern_core::format::{MoverInfo, NONE, Solid, Trigger, TriggerTarget};
use postern_core::sim::{Movers, TICKS_PER_SECOND};
use rustc_hash::FxHashMap;

use super::hull::Hull;
use super::movers::{Mover, UNIT, angles, direction, has_flag, name, setting};
use crate::options::Context;
use crate::polygon::Aabb;
use crate::scene::Entity;
use crate::writer::{self, Writer};
use crate::{Error, Result};

/// A spawn flag of a trigger that only other entities set off.
const NO_TOUCH: u32 = 1;
/// How near a body comes to touch a mover, in metres.
const TOUCH: f64 = 4.0 * UNIT;

/// Writes the triggers, and returns their volumes.
pub fn write(entities: &[Entity], movers: &[Mover], writer: &mut Writer, context: &Context) -> Result<Vec<Hull>> {
    let mut wiring = Wiring::new(entities, movers, writer, context);
    let mut hulls = Vec::new();
    for (index, entity) in entities.iter().enumerate().filter(|(_, it)| is_volume(it)) {
        let trigger = Trigger { entity: index as u32, ..wiring.effect(entity) };
        let number = wiring.add(trigger, index, is_set_off_by_touch(entity))?;
        hulls.extend(entity.solids.iter().map(|solid| Hull::of(solid, Solid::VOLUME, number)));
    }
    // Those that need no help come first, as they may lead to the others.
    for helping in [false, true] {
        for (number, mover) in (0..).zip(movers).filter(|(number, mover)| mover.info.first_leaf == *number) {
            let space = match helping {
                false => wiring.own_space(mover),
                true if wiring.reached.contains(&number) || mover.info.ticks == [0; 2] => None,
                true => Some(wiring.joint_bounds(mover).grown(TOUCH)),
            };
            if let Some(space) = space {
                let number = wiring.add(Trigger { entity: u32::MAX, ..Trigger::zeroed() }, mover.entity, true)?;
                hulls.push(Hull::filling(&space, Solid::VOLUME, number));
            }
        }
    }
    Ok(hulls)
}

fn is_volume(entity: &Entity) -> bool {
    entity.faces.is_empty() && !entity.solids.is_empty() && entity.class() != "func_wall"
}

fn is_shot(entity: &Entity) -> bool {
    setting(entity, "health", 0.0) > 0.0
}

fn is_set_off_by_touch(entity: &Entity) -> bool {
    match entity.class() {
        "trigger_once" | "trigger_multiple" => !is_shot(entity) && !has_flag(entity, NO_TOUCH),
        class => class == "trigger_secret",
    }
}

struct Wiring<'a> {
    entities: &'a [Entity],
    movers: &'a [Mover],
    writer: &'a mut Writer,
    context: &'a Context<'a>,
    named: FxHashMap<&'a str, Vec<usize>>,
    /// The movers that some volume sets off.
    reached: BTreeSet<u16>,
}

impl<'a> Wiring<'a> {
    fn new(entities: &'a [Entity], movers: &'a [Mover], writer: &'a mut Writer, context: &'a Context) -> Self {
        let mut named = FxHashMap::<_, Vec<_>>::default();
        for (index, entity) in entities.iter().enumerate() {
            if let Some(name) = name(entity, "targetname") {
                named.entry(name).or_default().push(index);
            }
        }
        Self { entities, movers, writer, context, named, reached: BTreeSet::new() }
    }

    /// Writes `trigger` for the entity `source`, with all that this leads to if it `fires`, and returns its number.
    fn add(&mut self, trigger: Trigger, source: usize, fires: bool) -> Result<u16> {
        let fault = |cause: String| Error::at_line(self.context.source, self.entities[source].line, cause);
        let movers = if fires { self.movers_from(source) } else { BTreeSet::new() };
        if movers.len() > Movers::AT_ONCE {
            self.context.warn(fault(format!(
                "this sets off {} movers, and {} can move at once",
                movers.len(),
                Movers::AT_ONCE
            )));
        }
        let targets: Vec<_> = movers.iter().copied().map(TriggerTarget).collect();
        let first_target = self.writer.extend(&targets);
        self.reached.extend(movers);
        let number = self.writer.push(Trigger { first_target, target_count: targets.len() as u16, ..trigger });
        let number = u16::try_from(number).ok().filter(|&number| number != NONE);
        number.ok_or_else(|| fault("a level may have at most 65,535 triggers".into()))
    }

    /// The entities that `entity` names under `key`.
    fn named_by(&self, entity: &Entity, key: &str) -> &[usize] {
        name(entity, key).and_then(|target| self.named.get(target)).map_or(&[], Vec::as_slice)
    }

    /// The doors that are linked to `mover`, counting itself, each with its number.
    fn leaves(&self, mover: &Mover) -> impl Iterator<Item = (u16, &'a Mover)> + use<'a> {
        let movers = self.movers;
        let leaf = move |number: u16| Some((number, movers.get(usize::from(number))?));
        std::iter::successors(leaf(mover.info.first_leaf), move |(_, last)| leaf(last.info.next_leaf))
    }

    fn mover_of(&self, entity: usize) -> Option<usize> {
        self.movers.binary_search_by_key(&entity, |mover| mover.entity).ok()
    }

    fn joint_bounds(&self, mover: &Mover) -> Aabb {
        self.leaves(mover).fold(Aabb::EMPTY, |all, (_, leaf)| all.union(&leaf.bounds))
    }

    /// The movers that setting off the entity `source` leads to.
    fn movers_from(&self, source: usize) -> BTreeSet<u16> {
        let (mut seen, mut pending, mut found) = (BTreeSet::new(), vec![source], BTreeSet::new());
        while let Some(index) = pending.pop() {
            if !seen.insert(index) {
                continue;
            }
            let entity = &self.entities[index];
            if let Some(number) = self.mover_of(index) {
                if found.insert(number as u16) {
                    pending.extend(self.leaves(&self.movers[number]).map(|(_, leaf)| leaf.entity));
                }
            } else if !entity.class().starts_with("trigger_") {
                continue;
            }
            pending.extend(self.named_by(entity, "target"));
            let killed = self.named_by(entity, "killtarget").iter().filter_map(|&index| self.mover_of(index));
            found.extend(
                killed.filter(|&mover| self.movers[mover].info.flags == MoverInfo::VANISHES).map(|it| it as u16),
            );
        }
        found
    }

    /// The space in which a body sets off a mover that waits for nothing else.
    fn own_space(&self, mover: &Mover) -> Option<Aabb> {
        let (entity, Aabb { min, max }) = (&self.entities[mover.entity], self.joint_bounds(mover));
        let is_named = self.leaves(mover).any(|(_, leaf)| name(&self.entities[leaf.entity], "targetname").is_some());
        match entity.class() {
            "func_door" if !is_named && !is_shot(entity) => {
                let margin = DVec3::new(60.0, 60.0, 8.0) * UNIT;
                Some(Aabb { min: min - margin, max: max + margin })
            }
            "func_button" if !is_shot(entity) => Some(mover.bounds.grown(TOUCH)),
            "func_plat" => {
                // The shaft above the lowered lift, but not its rim, which a body may brush against.
                let inset = ((max - min) / 2.0).min(DVec3::splat(25.0 * UNIT));
                let heights = [max.z + mover.legs[0].z, max.z + 8.0 * UNIT];
                Some(Aabb::around([(min + inset).with_z(heights[0]), (max - inset).with_z(heights[1])]))
            }
            _ => None,
        }
    }

    /// What the volume of `entity` does to a body.
    fn effect(&self, entity: &Entity) -> Trigger {
        let doing = |effect, vector| Trigger { effect, vector: writer::point(vector), ..Trigger::zeroed() };
        match entity.class() {
            "func_liquid" => doing(Trigger::LIQUID, DVec3::ZERO),
            "trigger_push" => {
                let speed = setting(entity, "speed", 1000.0) * 10.0 * UNIT / f64::from(TICKS_PER_SECOND);
                doing(Trigger::PUSH, direction(entity) * speed)
            }
            // One with a name waits for the game, and is usually for monsters.
            "trigger_teleport" if name(entity, "targetname").is_none() => {
                let Some(&end) = self.named_by(entity, "target").first() else {
                    let cause = "this teleporter's target names no entity, so it does nothing";
                    self.context.warn(Error::at_line(self.context.source, entity.line, cause));
                    return Trigger::zeroed();
                };
                let end = &self.entities[end];
                Trigger {
                    heading: angles(end)[1] as f32,
                    ..doing(Trigger::TELEPORT, end.origin + DVec3::Z * 3.0 * UNIT)
                }
            }
            _ => Trigger::zeroed(),
        }
    }
}
