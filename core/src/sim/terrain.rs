//! Sweeps against the height field.
//!
//! A shape meets it with its lowest point, so that feet rest on a hillside instead of hovering over it. That point's
//! height above the ground changes linearly between the grid lines and diagonals that it crosses, and each such
//! stretch is tested like a plane. The ground runs on through cellars, so it is solid only where it is outdoors.

use super::steps::{Normal, UNIT, WHOLE, axis_normal, direction, extent, part};
use super::sweep::{Contact, Sweep, free_share};
use crate::fixed::fraction;
use crate::format::{NONE, OUTDOORS, TerrainInfo, TerrainSample};
use crate::{Baked, Level, Point};

pub struct Terrain<'a> {
    info: &'a TerrainInfo,
    samples: &'a [TerrainSample],
}

/// The triangle under a point.
struct Facet {
    height: i32,
    /// How much it rises over one square, eastwards and northwards.
    rise: [i32; 2],
}

/// A moment of a sweep: the Q30 share of the way, and the height above the ground.
#[derive(Clone, Copy)]
struct Moment {
    share: i32,
    gap: i32,
}

impl<'a> Terrain<'a> {
    pub fn of(file: Baked<'a>) -> Option<Self> {
        file.section().first().map(|info| Self { info, samples: file.section() })
    }

    pub fn bottom(&self) -> i32 {
        self.info.corner.0[2]
    }

    /// How far `point` is below the ground, if it is under solid ground.
    pub fn depth(&self, level: &Level, point: Point) -> Option<i32> {
        Some(self.facet(point).height - point.0[2]).filter(|&depth| depth >= 0 && self.is_solid_at(level, point))
    }

    /// Where the ground or its edge stops `sweep`, if that is within the Q30 share `limit` of the way.
    pub fn contact(&self, level: &Level, sweep: &Sweep, limit: i32) -> Option<Contact> {
        let sole = Sweep { from: sweep.from.plus([0, 0, -sweep.shape.reach()[2]]), ..*sweep };
        let edge = self.edge(level, &sole, limit);
        let (share, normal) = self.ground(level, &sole, edge.map_or(limit, |(share, _)| share)).or(edge)?;
        Some(Contact { share, normal, mover: NONE })
    }

    /// How far the grid reaches along an axis.
    fn width(&self, axis: usize) -> i32 {
        (i32::from(self.info.size[axis]) - 1) * self.info.spacing
    }

    fn is_solid_at(&self, level: &Level, point: Point) -> bool {
        let place = point.minus(self.info.corner);
        (0..2).all(|axis| (0..=self.width(axis)).contains(&place[axis]))
            && level.cell_at(point).and_then(|cell| level.layer_of(cell)) == Some(OUTDOORS)
    }

    /// The unseen wall around the grid, which keeps in all but rays.
    fn edge(&self, level: &Level, sole: &Sweep, limit: i32) -> Option<(i32, Normal)> {
        let (place, reach) = (sole.from.minus(self.info.corner), sole.shape.reach());
        let wall = |axis: usize| {
            let (room, sign) =
                if sole.travel[axis] < 0 { (place[axis], 1) } else { (self.width(axis) - place[axis], -1) };
            let before = (room - reach[axis]).max(1);
            let share = free_share(before, before - sole.travel[axis].abs(), sole.shape.skin)?;
            (share <= limit && self.is_solid_at(level, sole.at(share))).then_some((share, axis_normal(axis, sign)))
        };
        (0..2).filter(|_| !sole.shape.is_point()).filter_map(wall).min()
    }

    fn ground(&self, level: &Level, sole: &Sweep, limit: i32) -> Option<(i32, Normal)> {
        let ([x, y, _], [east, north, _]) = (sole.from.minus(self.info.corner), sole.travel);
        let mut lines = [(x, east), (y, north), (x + y, east + north), (x - y, east - north)]
            .map(|(start, travel)| Lines::new(start, travel, self.info.spacing));
        let moment = |share| {
            let point = sole.at(share);
            Moment { share, gap: point.0[2] - self.facet(point).height }
        };
        let mut start = moment(0);
        while start.share < limit {
            let end = moment(lines.iter().fold(limit, |least, lines| least.min(lines.next)));
            if let Some(stop) = self.stretch(level, sole, start, end) {
                return Some(stop);
            }
            lines.iter_mut().filter(|lines| lines.next == end.share).for_each(Lines::advance);
            start = end;
        }
        None
    }

    /// Tests a part of the sweep that lies over one triangle.
    fn stretch(&self, level: &Level, sole: &Sweep, start: Moment, end: Moment) -> Option<(i32, Normal)> {
        let between = |share| start.share + part(end.share - start.share, share);
        let is_solid = |share| self.is_solid_at(level, sole.at(share));
        let under = if start.gap > 0 { between(free_share(start.gap, end.gap, sole.shape.skin)?) } else { start.share };
        if is_solid(under) {
            let [east, north] = self.facet(sole.at(between(WHOLE / 2))).rise;
            let normal = || direction([-east, -north, self.info.spacing]).unwrap_or([0, 0, UNIT]);
            return (end.gap < start.gap).then(|| (under, normal()));
        }
        // It is below the ground but indoors, and must not leave by an opening that the ground covers.
        let surfaces = start.gap <= 0 && end.gap > 0;
        let mut outside =
            if surfaces { between(fraction(start.gap.unsigned_abs(), start.gap.abs_diff(end.gap))) } else { end.share };
        if !is_solid(outside) {
            return None;
        }
        let mut inside = under;
        while part(extent(sole.travel) as i32, outside - inside) > sole.shape.skin {
            let middle = inside.midpoint(outside);
            *if is_solid(middle) { &mut outside } else { &mut inside } = middle;
        }
        Some((inside, direction(sole.travel.map(|part| -part))?))
    }

    fn facet(&self, point: Point) -> Facet {
        let (place, spacing) = (point.minus(self.info.corner), self.info.spacing as u32);
        let [(column, east), (row, north)] = [0, 1].map(|axis| {
            let distance = place[axis].clamp(0, self.width(axis) - 1) as u32;
            ((distance / spacing) as usize, fraction(distance % spacing, spacing))
        });
        let columns = usize::from(self.info.size[0]);
        let sample = |step: usize| self.samples.get(row * columns + column + step).map_or(0, |sample| sample.0);
        let [south_west, south_east, north_west, north_east] =
            [0, 1, columns, columns + 1].map(|step| i32::from(sample(step) >> 1) << self.info.shift);
        let (south_side, north_side) = (south_east - south_west, north_east - north_west);
        let (west_side, east_side) = (north_west - south_west, north_east - south_east);
        let (base, rise) = match sample(0) & 1 {
            0 if east >= north => (south_west, [south_side, east_side]),
            0 => (south_west, [north_side, west_side]),
            _ if east <= WHOLE - north => (south_west, [south_side, west_side]),
            _ => (north_east - north_side - east_side, [north_side, east_side]),
        };
        Facet { height: self.bottom() + base + part(rise[0], east) + part(rise[1], north), rise }
    }
}

/// The crossings of a sweep with one family of evenly spaced lines.
struct Lines {
    /// The Q30 share of the way at which it crosses the next.
    next: i32,
    distance: u32,
    travel: u32,
    spacing: u32,
}

impl Lines {
    fn new(start: i32, travel: i32, spacing: i32) -> Self {
        let ahead = if travel == 0 { 0 } else { (-start * travel.signum()).rem_euclid(spacing) };
        let mut lines =
            Self { next: 0, distance: ahead as u32, travel: travel.unsigned_abs(), spacing: spacing as u32 };
        lines.aim();
        lines
    }

    fn advance(&mut self) {
        self.distance += self.spacing;
        self.aim();
    }

    fn aim(&mut self) {
        self.next = if self.distance < self.travel { fraction(self.distance, self.travel) } else { i32::MAX };
    }
}
