//! A rectangle of light samples, of which only some are needed.

use glam::{DVec2, DVec3, IVec2};
use postern_core::format::{FULL_LIGHT, MAX_LIGHT};

use crate::pack::mapping::{Grid, MAX_SAMPLES};
use crate::pack::piece::Piece;
use crate::pack::weld::ring_edges;

/// A piece may reach this many samples past its patch, so that rounding adds no row.
const OVERHANG: f64 = 0.02;

#[derive(Clone)]
pub struct Patch {
    pub first: IVec2,
    pub size: IVec2,
    /// Red, green and blue, in rows. `None` where no face reads it.
    pub values: Vec<Option<[u8; 3]>>,
}

impl Patch {
    /// The samples from which some point of `piece` is blended.
    pub fn under(piece: &Piece, grid: &Grid) -> Self {
        let outline: Vec<_> = piece.polygon.0.iter().map(|&point| grid.place(point)).collect();
        let first = (outline.iter().fold(DVec2::INFINITY, |least, &at| least.min(at)) + OVERHANG).floor();
        let last = (outline.iter().fold(DVec2::NEG_INFINITY, |most, &at| most.max(at)) - OVERHANG).ceil();
        let size = (last - first + 1.0).as_ivec2().clamp(IVec2::splat(2), IVec2::splat(MAX_SAMPLES));
        let turn = ring_edges(&outline).map(|(a, b)| (a - outline[0]).perp_dot(b - outline[0])).sum::<f64>().signum();
        let is_needed = |sample: IVec2| {
            ring_edges(&outline).all(|(a, b)| {
                let inward = (b - a).perp() * turn;
                inward.dot(sample.as_dvec2() - a) >= -inward.abs().element_sum() * (1.0 + OVERHANG)
            })
        };
        let first = first.as_ivec2();
        Self { first, size, values: places(first, size).map(|sample| is_needed(sample).then_some([0; 3])).collect() }
    }

    /// The place on the grid of each sample that is needed.
    pub fn samples(&self) -> impl Iterator<Item = Option<IVec2>> {
        places(self.first, self.size).zip(&self.values).map(|(sample, value)| value.and(Some(sample)))
    }

    /// Sets each needed sample to the colour for its index and place, where 1 leaves a texel as it is.
    pub fn shaded(self, colour: impl Fn(usize, IVec2) -> DVec3) -> Self {
        let value = |(index, sample): (usize, Option<IVec2>)| Some(colour(index, sample?).to_array().map(light_level));
        Self { values: self.samples().enumerate().map(value).collect(), ..self }
    }

    /// The first place and the size of the rectangle around both.
    pub fn union(&self, other: &Self) -> (IVec2, IVec2) {
        let first = self.first.min(other.first);
        (first, (self.first + self.size).max(other.first + other.size) - first)
    }

    /// Whether the two have the same value wherever both have one.
    pub fn agrees_with(&self, other: &Self) -> bool {
        let ours = places(other.first, other.size).map(|sample| self.get(sample));
        ours.zip(&other.values).all(|(ours, theirs)| ours.zip(*theirs).is_none_or(|(ours, theirs)| ours == theirs))
    }

    pub fn absorb(&mut self, other: &Self) {
        let (first, size) = self.union(other);
        if size != self.size {
            *self = Self { first, size, values: places(first, size).map(|sample| self.get(sample)).collect() };
        }
        for (sample, &value) in places(other.first - first, other.size).zip(&other.values) {
            let ours = &mut self.values[(sample.y * size.x + sample.x) as usize];
            *ours = ours.or(value);
        }
    }

    fn get(&self, sample: IVec2) -> Option<[u8; 3]> {
        let at = sample - self.first;
        let is_inside = at.cmpge(IVec2::ZERO).all() && at.cmplt(self.size).all();
        is_inside.then(|| self.values[(at.y * self.size.x + at.x) as usize]).flatten()
    }

    /// One channel, with a value for every sample.
    pub fn channel(&self, channel: usize) -> impl Iterator<Item = u8> {
        let mut values: Vec<_> = self.values.iter().map(|value| value.map(|rgb| rgb[channel])).collect();
        spread(&mut values, self.size.x as usize);
        values.into_iter().map(Option::unwrap_or_default)
    }
}

/// A brightness, where 1 leaves a colour as it is, on the scale of the file.
pub fn light_level(brightness: f64) -> u8 {
    (brightness * f64::from(FULL_LIGHT)).round().clamp(0.0, MAX_LIGHT.into()) as u8
}

fn places(first: IVec2, size: IVec2) -> impl Iterator<Item = IVec2> {
    (0..size.y).flat_map(move |y| (0..size.x).map(move |x| first + IVec2::new(x, y)))
}

/// Gives each missing value the mean of its neighbours, working inwards from those that are there.
pub fn spread(values: &mut [Option<u8>], width: usize) {
    let count = values.len();
    let neighbours = move |at: usize| {
        let sideways = [(!at.is_multiple_of(width)).then(|| at - 1), (at % width + 1 < width).then_some(at + 1)];
        sideways.into_iter().chain([at.checked_sub(width), Some(at + width).filter(|&below| below < count)]).flatten()
    };
    let mut front: Vec<_> = (0..count).filter(|&at| values[at].is_none()).collect();
    while !front.is_empty() {
        let mean = |&at: &usize| {
            let known = neighbours(at).filter_map(|neighbour| values[neighbour]);
            let (sum, known) = known.fold((0, 0), |(sum, known), value| (sum + u32::from(value), known + 1));
            Some((at, (sum + known / 2).checked_div(known)? as u8))
        };
        let filled: Vec<_> = front.iter().filter_map(mean).collect();
        filled.iter().for_each(|&(at, value)| values[at] = Some(value));
        front = filled.iter().flat_map(|&(at, _)| neighbours(at)).filter(|&at| values[at].is_none()).collect();
        front.sort_unstable();
        front.dedup();
    }
}
