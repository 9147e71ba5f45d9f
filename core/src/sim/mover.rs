//! Where doors, lifts and buttons are, and where they are going.
//!
//! A mover at rest costs one bit, which says at which end it is. Only those that are on their way, or waiting to
//! come back, have a record.

use heapless::Vec;

use super::steps::{Region, Steps, portion, sum};
use crate::Level;
use crate::fixed::fraction;
use crate::format::{Bounds, MAX_MOVERS, MoverInfo};

/// Where a level's doors and lifts are now. Each is known by its number: see [`Entity::mover`](super::Entity::mover).
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Movers {
    /// Those that rest away from where they were baked. It says nothing of those in `journeys`.
    away: Set,
    locked: Set,
    pub(super) journeys: Vec<Journey, { Self::AT_ONCE }>,
    pub(super) moved: bool,
}

/// A door or lift, ready to draw.
#[derive(Clone, Copy, Debug)]
pub struct PlacedMover {
    /// Its number.
    pub mover: u16,
    /// The root of its own draw tree.
    pub draw_root: u32,
    /// Holds its faces where they were baked.
    pub bounds: Bounds,
    /// How far it is from there, in Q16 metres.
    pub offset: [i32; 3],
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Journey {
    pub mover: u16,
    /// Ticks of travel from where it was baked.
    pub progress: u16,
    /// The ticks left to wait at the end, or [`MoverInfo::FOR_EVER`].
    pub wait: u16,
    /// Whether it is bound away from where it was baked.
    pub outward: bool,
}

impl Movers {
    /// How many can be moving or waiting at once. Another does not start until there is room.
    pub const AT_ONCE: usize = 48;

    /// All of them where the file puts them.
    pub fn new(_level: &Level) -> Self {
        Self::default()
    }

    /// All of them as a game begins: lifts are down, and doors that start open are open.
    pub fn at_start(level: &Level) -> Self {
        let mut movers = Self::default();
        for (mover, info) in (0..).zip(infos(level)) {
            movers.away.put(mover, info.has(MoverInfo::STARTS_AWAY));
        }
        movers
    }

    /// Each of them, but for walls that have vanished.
    pub fn placed(&self, level: &Level) -> impl Iterator<Item = PlacedMover> {
        (0..).zip(infos(level)).filter_map(|(mover, info)| {
            Some(PlacedMover {
                mover,
                draw_root: info.draw_root,
                bounds: info.bounds,
                offset: self.offset(mover, info)?,
            })
        })
    }

    /// Whether this mover and every leaf linked to it is exactly where it was baked, and so fills any portal that
    /// names it.
    pub fn is_shut(&self, level: &Level, mover: u16) -> bool {
        info(level, mover).is_some() && leaves(level, mover).all(|(leaf, info)| self.progress(leaf, info) == 0)
    }

    /// Whether this mover has gone all the way from where it was baked.
    pub fn is_open(&self, level: &Level, mover: u16) -> bool {
        info(level, mover).is_some_and(|info| self.progress(mover, info) == info.duration())
    }

    /// Whether none of them moved in the last tick.
    pub fn are_still(&self) -> bool {
        !self.moved
    }

    /// Opens a door with its linked leaves, or lowers a lift, to stay so. Says whether there was room to start.
    pub fn open(&mut self, level: &Level, mover: u16) -> bool {
        self.send_leaves(level, mover, true)
    }

    /// Sends a mover with its linked leaves back to where it was baked. Says whether there was room to start.
    pub fn shut(&mut self, level: &Level, mover: u16) -> bool {
        self.send_leaves(level, mover, false)
    }

    /// Makes a mover and its linked leaves ignore bodies, buttons and triggers, or heed them again.
    pub fn set_locked(&mut self, level: &Level, mover: u16, locked: bool) {
        leaves(level, mover).for_each(|(leaf, _)| self.locked.put(leaf, locked));
    }

    /// Does to a mover what a touched trigger does; `anew` if the touch has just begun.
    pub(super) fn set_off(&mut self, level: &Level, mover: u16, anew: bool) {
        let Some(info) = info(level, mover).filter(|_| !self.locked.has(mover)) else { return };
        let (outward, wait) = match self.journey(mover) {
            Some(journey) => (journey.outward, journey.wait),
            None => (self.away.has(mover), MoverInfo::FOR_EVER),
        };
        let goal = !info.has(MoverInfo::STARTS_AWAY);
        if info.has(MoverInfo::TOGGLES) {
            self.send(mover, info, outward != anew, MoverInfo::FOR_EVER);
        } else if (outward, wait) != (goal, MoverInfo::FOR_EVER) {
            self.send(mover, info, goal, info.wait);
        }
    }

    /// How far a mover is from where it was baked, unless it has vanished.
    #[inline]
    pub(super) fn offset(&self, mover: u16, info: &MoverInfo) -> Option<Steps> {
        match self.progress(mover, info) {
            0 => Some([0; 3]),
            progress => (!info.has(MoverInfo::VANISHES)).then(|| info.offset(progress)),
        }
    }

    /// Ends the journey at `index`, which has arrived.
    pub(super) fn retire(&mut self, index: usize) {
        let journey = self.journeys.remove(index);
        self.away.put(journey.mover, journey.outward);
    }

    fn journey(&self, mover: u16) -> Option<&Journey> {
        self.journeys.iter().find(|journey| journey.mover == mover)
    }

    fn progress(&self, mover: u16, info: &MoverInfo) -> u16 {
        self.journey(mover).map_or_else(|| info.end(self.away.has(mover)), |journey| journey.progress)
    }

    fn send_leaves(&mut self, level: &Level, mover: u16, outward: bool) -> bool {
        let refused = leaves(level, mover).filter(|&(leaf, info)| !self.send(leaf, info, outward, MoverInfo::FOR_EVER));
        refused.count() == 0
    }

    fn send(&mut self, mover: u16, info: &MoverInfo, outward: bool, wait: u16) -> bool {
        let journey = Journey { mover, progress: self.progress(mover, info), wait, outward };
        if let Some(earlier) = self.journeys.iter_mut().find(|journey| journey.mover == mover) {
            *earlier = journey;
            return true;
        }
        (journey.progress, wait) == (info.end(outward), MoverInfo::FOR_EVER) || self.journeys.push(journey).is_ok()
    }
}

fn infos<'a>(level: &Level<'a>) -> &'a [MoverInfo] {
    level.file().section()
}

pub(super) fn info<'a>(level: &Level<'a>, mover: u16) -> Option<&'a MoverInfo> {
    infos(level).get(usize::from(mover))
}

/// A mover and those that are linked to it.
fn leaves<'a>(level: &Level<'a>, mover: u16) -> impl Iterator<Item = (u16, &'a MoverInfo)> + use<'a> {
    let all = infos(level);
    let leaf = move |leaf: u16| Some((leaf, all.get(usize::from(leaf))?));
    let first = leaf(mover).and_then(|(_, info)| leaf(info.first_leaf));
    core::iter::successors(first, move |&(last, info)| leaf(info.next_leaf).filter(|&(next, _)| next > last))
}

impl MoverInfo {
    pub(super) fn has(&self, flag: u16) -> bool {
        self.flags & flag != 0
    }

    fn duration(&self) -> u16 {
        self.ticks[0] + self.ticks[1]
    }

    /// The progress at one of its ends.
    pub(super) fn end(&self, away: bool) -> u16 {
        if away { self.duration() } else { 0 }
    }

    /// How far it is from where it was baked after `progress` ticks.
    #[inline]
    pub(super) fn offset(&self, progress: u16) -> Steps {
        let leg = |leg: usize, ticks: u16| match ticks.min(self.ticks[leg]) {
            0 => [0; 3],
            all if all == self.ticks[leg] => self.legs[leg],
            some => portion(self.legs[leg], fraction(some.into(), self.ticks[leg].into())),
        };
        sum(leg(0, progress), leg(1, progress.saturating_sub(self.ticks[0])))
    }

    /// Holds it all along its way.
    pub(super) fn range(&self) -> Region {
        Region::of(&self.bounds).swept(self.legs[0]).swept(self.legs[1])
    }
}

/// A set of movers.
#[derive(Clone, Debug, Default, PartialEq)]
struct Set([u32; MAX_MOVERS / 32]);

impl Set {
    fn has(&self, mover: u16) -> bool {
        self.0.get(usize::from(mover / 32)).is_some_and(|word| word >> (mover % 32) & 1 != 0)
    }

    fn put(&mut self, mover: u16, member: bool) {
        if let Some(word) = self.0.get_mut(usize::from(mover / 32)) {
            *word = *word & !(1 << (mover % 32)) | u32::from(member) << (mover % 32);
        }
    }
}
