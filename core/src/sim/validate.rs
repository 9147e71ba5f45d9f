//! Checks the records of collision and entities, so that no sweep can overflow or take unbounded time.

use super::steps::extent;
use crate::baked::check;
use crate::format::{
    EntityInfo, EntityKey, MAX_MOVERS, MoverInfo, NONE, Side, Solid, SolidNode, TerrainInfo, TerrainSample, Trigger,
    TriggerTarget,
};
use crate::{Baked, OpenError, Point};

pub fn validate(file: Baked) -> Result<(), OpenError> {
    validate_solids(file)?;
    validate_terrain(file)?;
    validate_entities(file)
}

/// Whether `count` records from `first` on are among `all`.
fn is_run(first: u32, count: impl Into<u32>, all: usize) -> bool {
    first.checked_add(count.into()).is_some_and(|end| end as usize <= all)
}

fn is_in_reach(point: Point) -> bool {
    point == point.clamped()
}

fn validate_solids(file: Baked) -> Result<(), OpenError> {
    let (nodes, solids, sides) = (file.section::<SolidNode>(), file.section::<Solid>(), file.section::<Side>());
    let (movers, triggers) = (file.section::<MoverInfo>().len(), file.section::<Trigger>().len());
    check("solid node", nodes, |index, node| match node.contents() {
        (next, 0) => (index + 1..=nodes.len()).contains(&(next as usize)),
        (first, count) => is_run(first, count, solids.len()),
    })?;
    check("solid", solids, |_, solid| {
        let is_owned = match solid.kind {
            Solid::WALL | Solid::CLIP => solid.owner == NONE || usize::from(solid.owner) < movers,
            kind => kind == Solid::VOLUME && usize::from(solid.owner) < triggers,
        };
        is_owned
            && is_in_reach(solid.centre)
            && solid.shift <= Solid::MAX_SHIFT
            && solid.side_count <= Solid::MAX_SIDES
            && is_run(solid.first_side, solid.side_count, sides.len())
    })?;
    check("side", sides, |_, side| {
        let square: u32 = side.normal.iter().map(|&part| u32::from(part.unsigned_abs()).pow(2)).sum();
        square.abs_diff(1 << 28) <= 1 << 16
    })
}

fn validate_terrain(file: Baked) -> Result<(), OpenError> {
    check("terrain", file.section::<TerrainInfo>(), |_, terrain| {
        let [columns, rows] = terrain.size.map(u32::from);
        let fits = |samples: u32| samples >= 2 && terrain.spacing <= 2 * Point::LIMIT / (samples as i32 - 1);
        is_in_reach(terrain.corner)
            && terrain.spacing >= TerrainInfo::MIN_SPACING
            && fits(columns)
            && fits(rows)
            && terrain.shift <= Solid::MAX_SHIFT.into()
            && (columns * rows) as usize == file.section::<TerrainSample>().len()
    })
}

fn validate_entities(file: Baked) -> Result<(), OpenError> {
    let (movers, targets) = (file.section::<MoverInfo>(), file.section::<TriggerTarget>());
    let keys = file.section::<EntityKey>().len();
    let is_mover = |mover: u16| usize::from(mover) < movers.len();
    // Lists that overlap could make a search of a small file take unbounded time.
    let mut listed_keys = 0;
    check("entity", file.section::<EntityInfo>(), |_, entity| {
        listed_keys += usize::from(entity.key_count);
        listed_keys <= keys
            && is_run(entity.first_key, entity.key_count, keys)
            && (entity.mover == NONE || is_mover(entity.mover))
    })?;
    check("mover", movers, |index, mover| {
        index < MAX_MOVERS
            && usize::from(mover.first_leaf) <= index
            && (mover.next_leaf == NONE || is_mover(mover.next_leaf) && usize::from(mover.next_leaf) > index)
            && mover.legs.iter().all(|&leg| extent(leg) <= MoverInfo::MAX_LEG as u32)
            && mover.ticks.iter().all(|&ticks| ticks <= i16::MAX as u16)
    })?;
    check("trigger", file.section::<Trigger>(), |_, trigger| {
        usize::from(trigger.target_count) <= MAX_MOVERS
            && is_run(trigger.first_target, trigger.target_count, targets.len())
    })?;
    check("trigger target", targets, |_, target| is_mover(target.0))
}
