//! How a body gets past what it meets: along walls, up slopes and steps, and down what is too steep to stand on.
//!
//! Moving across and moving up or down are kept apart, so that a body neither climbs cliffs nor drifts on slopes.

use super::steps::{Normal, Steps, UNIT, WHOLE, along, difference, direction, extent, portion, sum};
use super::surroundings::Surroundings;
use super::sweep::{Contact, SKIN, Shape, Sweep};
use crate::fixed::{mul_wide, project};
use crate::{Level, Point};

/// The least upward part of a floor's normal: 0.7, a slope of a little over 45°.
const FLOOR: i16 = 11469;
/// How many surfaces one move may be turned by.
const TURNS: usize = 4;

/// Moves one shape among its surroundings. Points here are its centre.
pub struct Slider<'r, 's, 'a> {
    pub around: &'r Surroundings<'s, 'a>,
    pub shape: &'r Shape,
}

/// The outcome of moving across.
#[derive(Clone, Copy)]
pub struct Crossing {
    pub end: Point,
    /// What is left of the velocity.
    pub velocity: Steps,
    /// Whether anything but a floor was in the way.
    pub hindered: bool,
}

impl Slider<'_, '_, '_> {
    /// Goes straight as far as it can.
    pub fn go(&self, from: Point, travel: Steps) -> (Point, Option<Contact>) {
        let sweep = Sweep { shape: self.shape, from, travel };
        let contact = self.around.sweep(&sweep);
        (contact.map_or(from.plus(travel), |contact| sweep.at(contact.share)), contact)
    }

    /// The floor within `depth` below, and where the shape stands on it.
    pub fn floor(&self, from: Point, depth: i32) -> Option<(Point, Contact)> {
        let (end, contact) = self.go(from, [0, 0, -depth]);
        contact.filter(is_floor).map(|floor| (end, floor))
    }

    /// A place at or near `centre` where the shape overlaps nothing, in a cell if there is one such.
    pub fn room_near(&self, level: &Level, centre: Point) -> Option<Point> {
        let depth =
            |centre: Point| self.around.terrain.as_ref()?.depth(level, centre.plus([0, 0, -self.shape.half[2]]));
        let fits = |&centre: &Point| {
            let (sweep, mut free) = (Sweep { shape: self.shape, from: centre, travel: [0; 3] }, true);
            self.around.each(&sweep.region(), self.shape.stopped_by, &mut |hull| free &= !sweep.touches(hull));
            free && depth(centre).is_none()
        };
        let raised = centre.plus([0, 0, depth(centre).unwrap_or_default() + SKIN]);
        let is_outside = level.cell_at(raised).is_none();
        let nudges = (0..7).flat_map(|size| {
            let ways = (0..27).map(|way| [way / 3 % 3, way / 9, way % 3].map(|digit| [0, 1, -1][digit]));
            ways.skip(1).map(move |way| way.map(|sign| sign * ((Point::METRE / 32) << size)))
        });
        let places = core::iter::once(raised).chain(nudges.map(move |nudge| raised.plus(nudge)));
        let in_cell = places.clone().find(|place| level.cell_at(*place).is_some() && fits(place));
        // What starts in the level is never nudged out through a wall.
        in_cell.or_else(|| places.take_while(|_| is_outside).find(fits))
    }

    /// Moves across by a level `velocity`, over anything up to `step` high if that gets it farther.
    pub fn walk(&self, from: Point, velocity: Steps, step: i32) -> Crossing {
        let low = self.cross(from, velocity);
        if !low.hindered {
            return low;
        }
        let (raised, _) = self.go(from, [0, 0, step]);
        let high = self.cross(raised, velocity);
        let heading = direction(velocity).unwrap_or_default();
        if project(heading, high.end.minus(low.end)) <= SKIN / 8 {
            return low;
        }
        self.floor(high.end, high.end.0[2] - from.0[2] + SKIN).map_or(low, |(end, _)| Crossing { end, ..high })
    }

    fn cross(&self, from: Point, velocity: Steps) -> Crossing {
        let mut crossing = Crossing { end: from, velocity, hindered: false };
        let (mut travel, mut last_wall) = (velocity, None);
        for _ in 0..TURNS {
            let contact;
            (crossing.end, contact) = self.go(crossing.end, travel);
            let Some(contact) = contact else { return crossing };
            travel = portion(travel, WHOLE - contact.share);
            if is_floor(&contact) {
                travel = up_slope(travel, contact.normal);
                continue;
            }
            let Some(wall) = direction([contact.normal[0].into(), contact.normal[1].into(), 0]) else { break };
            crossing.hindered = true;
            crossing.velocity = flattened(crossing.velocity, wall, 0);
            travel = flattened(travel, wall, clearance(travel));
            if last_wall.replace(wall).is_some_and(|last| project(last, travel) < 0) {
                break;
            }
        }
        Crossing { velocity: [0; 3], hindered: true, ..crossing }
    }

    /// Moves up or down by `rise`, sliding off what it cannot stand on. Gives the floor or ceiling that stopped it.
    pub fn rise(&self, from: Point, rise: i32) -> (Point, Option<Contact>) {
        let (mut end, mut travel, mut met) = (from, [0, 0, rise], None);
        for _ in 0..TURNS {
            let contact;
            (end, contact) = self.go(end, travel);
            let Some(contact) = contact else { break };
            if contact.normal[2].abs() >= FLOOR {
                return (end, Some(contact));
            }
            met = Some(contact);
            travel = flattened(portion(travel, WHOLE - contact.share), contact.normal, clearance(travel));
        }
        // One steep face lets half of a fall through. Less means that it is wedged between two, which then bear it.
        let wedged = (end.0[2] - from.0[2]) * rise.signum() < rise.abs() / 4;
        (end, met.filter(|_| wedged).map(|contact| Contact { normal: [0, 0, -UNIT * rise.signum() as i16], ..contact }))
    }
}

fn is_floor(contact: &Contact) -> bool {
    contact.normal[2] >= FLOOR
}

/// How far a move along a surface must also move away from it, so that rounding never takes it nearer.
fn clearance(travel: Steps) -> i32 {
    3 + (extent(travel) >> 11) as i32
}

/// `travel` without its part into a surface, and moving `away` steps off it.
fn flattened(travel: Steps, normal: Normal, away: i32) -> Steps {
    difference(travel, along(normal, project(normal, travel).min(0) - away))
}

/// `travel` raised to go along a floor, and as far across as before.
fn up_slope(travel: Steps, normal: Normal) -> Steps {
    let into = clearance(travel) - project(normal, travel).min(0);
    sum(travel, [0, 0, (mul_wide(into, WHOLE / i32::from(normal[2])) >> 16) as i32])
}
