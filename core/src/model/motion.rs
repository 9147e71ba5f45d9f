//! Reads how each joint moves against its parent from the tracks of a clip.

use crate::fixed::Reciprocal;
use crate::format::{self, Key, Track};

/// Four numbers of a property, as in a [`Key`].
type Value = [i16; 4];

/// The properties of one joint at one moment, in the order of [`Track::UNMOVED`].
pub(super) struct Motion {
    pub values: [Value; 5],
    pub stretches: bool,
}

/// A clip at one moment. Its joints are read in rising order.
pub(super) struct Moment<'a> {
    pub tracks: &'a [Track],
    pub keys: &'a [Key],
    pub phase: u16,
}

impl Moment<'_> {
    #[inline(never)]
    pub fn motion(&mut self, joint: u8) -> Motion {
        let mut motion = Motion { values: Track::UNMOVED, stretches: false };
        while let [track, rest @ ..] = self.tracks
            && track.joint == joint
        {
            self.tracks = rest;
            let keys = format::run(self.keys, track.first_key, track.key_count.into());
            if let Some((slot, value)) =
                motion.values.get_mut(usize::from(track.property)).zip(sample(keys, self.phase))
            {
                *slot = value;
                motion.stretches |= track.property >= Track::STRETCH;
            }
        }
        motion
    }
}

impl Motion {
    /// Moves `share` of the way to `other`, in Q15.
    pub fn mix_in(&mut self, mut other: Self, share: i32) {
        // A quaternion and its negative are the same turn; the nearer one takes the short way round.
        let (own, its) = (self.values[0], &mut other.values[0]);
        if own.iter().zip(&*its).map(|(&a, &b)| (i32::from(a) * i32::from(b)) >> 2).sum::<i32>() < 0 {
            *its = its.map(i16::wrapping_neg);
        }
        self.stretches |= other.stretches;
        let count = if self.stretches { self.values.len() } else { Track::STRETCH.into() };
        for (value, other) in self.values[..count].iter_mut().zip(&other.values) {
            *value = between(value, other, share);
        }
    }
}

fn sample(keys: &[Key], phase: u16) -> Option<Value> {
    let next = keys.partition_point(|key| key.phase <= phase);
    let from = keys.get(next.checked_sub(1)?)?;
    let Some(to) = keys.get(next) else { return Some(from.value) };
    let span = Reciprocal::of(to.phase.wrapping_sub(from.phase).into());
    let share = (u32::from(phase.wrapping_sub(from.phase)) * u32::from(span.mantissa)) >> (32 - span.zeros);
    Some(between(&from.value, &to.value, share.min(1 << 15) as i32))
}

#[inline(always)]
fn between(from: &Value, to: &Value, share: i32) -> Value {
    let one = |at: usize| {
        let step = (i32::from(to[at]) - i32::from(from[at])).wrapping_mul(share).wrapping_add(1 << 14) >> 15;
        from[at].wrapping_add(step as i16)
    };
    [one(0), one(1), one(2), one(3)]
}
