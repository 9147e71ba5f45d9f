//! Works out from an entity's keys how a door, lift or button moves. The keys and their defaults are Quake's.

use glam::DVec3;
use postern_core::Point;
use postern_core::format::{MAP_UNITS_PER_METRE, MAX_MOVERS, MoverInfo, NONE};
use postern_core::sim::TICKS_PER_SECOND;
use rustc_hash::FxHashSet;

use super::hull;
use crate::options::Context;
use crate::polygon::Aabb;
use crate::scene::Entity;
use crate::writer;
use crate::{Error, Result};

/// A map unit in metres.
pub const UNIT: f64 = 1.0 / MAP_UNITS_PER_METRE as f64;

const DOOR_STARTS_OPEN: u32 = 1;
const DOOR_NOT_LINKED: u32 = 4;
const DOOR_NEEDS_KEY: u32 = 8 | 16;
const DOOR_TOGGLES: u32 = 32;
const SECRET_STAYS_OPEN: u32 = 1;
const SECRET_GOES_LEFT: u32 = 2;
const SECRET_GOES_DOWN: u32 = 4;

pub struct Mover {
    pub entity: usize,
    pub bounds: Aabb,
    pub legs: [DVec3; 2],
    pub info: MoverInfo,
}

/// How something moves: its legs in metres, its default speed in units a second, its wait in seconds, and its flags.
struct Motion([DVec3; 2], f64, f64, u16);

/// The movers among `entities`, in order.
pub fn plan(entities: &[Entity], draw_roots: &[u32], context: &Context) -> Result<Vec<Mover>> {
    let moving = entities.iter().enumerate().filter(|(_, entity)| !entity.faces.is_empty());
    if let Some((_, entity)) = moving.clone().nth(MAX_MOVERS) {
        let cause = format!("a level may have at most {MAX_MOVERS} doors, lifts and buttons");
        return Err(Error::at_line(context.source, entity.line, cause));
    }
    let is_doomed = doomed(entities);
    let (leaders, mut movers) = (door_leaders(entities), Vec::<Mover>::new());
    for ((index, entity), &draw_root) in moving.zip(draw_roots) {
        let (number, bounds) = (movers.len() as u16, bounds(entity));
        let Motion(legs, speed, wait, flags) = motion(entity, bounds.size(), is_doomed(entity));
        if legs.iter().any(|leg| leg.abs().max_element() > f64::from(MoverInfo::MAX_LEG / Point::METRE)) {
            return Err(Error::at_line(context.source, entity.line, "this entity would move more than 16,384 units"));
        }
        let speed = setting(entity, "speed", speed).abs() * UNIT;
        let ticks = |seconds: f64| (seconds * f64::from(TICKS_PER_SECOND)).ceil().min(i16::MAX.into()) as u16;
        let mut first_leaf = number;
        if let Some(last) = movers.iter_mut().rfind(|earlier| leaders[earlier.entity] == leaders[index]) {
            (last.info.next_leaf, first_leaf) = (number, last.info.first_leaf);
        }
        let info = MoverInfo {
            draw_root,
            bounds: writer::bounds(&bounds),
            legs: legs.map(|leg| writer::point(leg).0),
            ticks: if flags == MoverInfo::VANISHES { [1, 0] } else { legs.map(|leg| ticks(leg.length() / speed)) },
            wait: if wait < 0.0 { MoverInfo::FOR_EVER } else { ticks(wait) },
            next_leaf: NONE,
            first_leaf,
            flags,
        };
        movers.push(Mover { entity: index, bounds, legs, info });
    }
    Ok(movers)
}

/// For each entity, the first of the doors that it is linked to by touching them; itself if there is none.
pub fn door_leaders(entities: &[Entity]) -> Vec<usize> {
    let links = |entity: &Entity| entity.class() == "func_door" && !has_flag(entity, DOOR_NOT_LINKED);
    let doors = entities.iter().enumerate().filter(|(_, entity)| links(entity)).rev();
    let mut loose: Vec<_> = doors.map(|(index, door)| (index, bounds(door).grown(UNIT / 4.0))).collect();
    let mut leaders: Vec<_> = (0..entities.len()).collect();
    while let Some(first) = loose.pop() {
        let mut joined = vec![first];
        while let Some((door, bounds)) = joined.pop() {
            leaders[door] = first.0;
            joined.extend(loose.extract_if(.., |(_, other)| other.touches(&bounds)));
        }
    }
    leaders
}

/// A test of whether some `killtarget` among `entities` names an entity.
pub fn doomed(entities: &[Entity]) -> impl Fn(&Entity) -> bool {
    let names: FxHashSet<_> = entities.iter().filter_map(|entity| name(entity, "killtarget")).collect();
    move |entity| name(entity, "targetname").is_some_and(|name| names.contains(name))
}

/// The name under `key`, unless it is empty.
pub fn name<'e>(entity: &'e Entity, key: &str) -> Option<&'e str> {
    entity.get(key).filter(|name| !name.is_empty())
}

pub fn has_flag(entity: &Entity, flags: u32) -> bool {
    entity.number("spawnflags").unwrap_or_default() as u32 & flags != 0
}

/// The number under `key`. As in Quake, 0 stands for the default.
pub fn setting(entity: &Entity, key: &str, default: f64) -> f64 {
    entity.number(key).filter(|&number| number != 0.0).unwrap_or(default)
}

/// The pitch and heading in radians, from `angles` or `angle`. An angle of -1 is up, and -2 down.
pub fn angles(entity: &Entity) -> [f64; 2] {
    let degrees = match entity.numbers("angles")[..] {
        [pitch, heading, ..] if pitch != 0.0 || heading != 0.0 => [pitch, heading],
        _ => [0.0, entity.number("angle").unwrap_or_default()],
    };
    let degrees = match degrees {
        [0.0, -1.0] => [-90.0, 0.0],
        [0.0, -2.0] => [90.0, 0.0],
        other => other,
    };
    degrees.map(|angle| (angle % 360.0).to_radians())
}

/// The unit vector along the entity's angles.
pub fn direction(entity: &Entity) -> DVec3 {
    let [(down, level), (north, east)] = angles(entity).map(libm::sincos);
    DVec3::new(east * level, north * level, -down)
}

fn bounds(entity: &Entity) -> Aabb {
    let drawn = entity.faces.iter().flat_map(|face| face.polygon.0.iter().copied());
    Aabb::around(entity.solids.iter().flat_map(hull::corners).chain(drawn))
}

fn motion(entity: &Entity, size: DVec3, is_doomed: bool) -> Motion {
    let (ahead, flag) = (direction(entity), |flag| has_flag(entity, flag));
    let clear = |way: DVec3, lip: f64| way * (way.abs().dot(size) - lip * UNIT);
    let slide = |lip: f64| [clear(ahead, setting(entity, "lip", lip)), DVec3::ZERO];
    let wait = |stays: bool, default: f64| if stays { -1.0 } else { setting(entity, "wait", default) };
    match entity.class() {
        "func_door" => {
            let flags = (u16::from(flag(DOOR_STARTS_OPEN)) * MoverInfo::STARTS_AWAY)
                | (u16::from(flag(DOOR_TOGGLES)) * MoverInfo::TOGGLES);
            Motion(slide(8.0), 100.0, wait(flag(DOOR_NEEDS_KEY), 3.0), flags)
        }
        "func_door_secret" => {
            let right = ahead.cross(DVec3::Z).normalize_or(DVec3::NEG_Y);
            let aside = match (flag(SECRET_GOES_DOWN), flag(SECRET_GOES_LEFT)) {
                (true, _) => DVec3::NEG_Z,
                (_, true) => -right,
                _ => right,
            };
            let leg = |way: DVec3, key: &str| way * setting(entity, key, way.abs().dot(size) / UNIT) * UNIT;
            Motion([leg(aside, "t_width"), leg(ahead, "t_length")], 50.0, wait(flag(SECRET_STAYS_OPEN), 5.0), 0)
        }
        "func_plat" => {
            let drop = DVec3::NEG_Z * setting(entity, "height", size.z / UNIT - 8.0) * UNIT;
            Motion([drop, DVec3::ZERO], 150.0, wait(false, 3.0), MoverInfo::STARTS_AWAY | MoverInfo::LIFT)
        }
        "func_button" => Motion(slide(4.0), 40.0, wait(false, 1.0), 0),
        _ if is_doomed => Motion([DVec3::ZERO; 2], 100.0, -1.0, MoverInfo::VANISHES),
        _ => Motion([DVec3::ZERO; 2], 100.0, -1.0, 0),
    }
}
