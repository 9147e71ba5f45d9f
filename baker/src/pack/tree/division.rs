//! Divides a set of pieces by a plane, and estimates what a frame then pays for them.

use super::candidates::{candidates, last_resort};
use super::hiding::{FEW, Hiding};
use crate::pack::piece::Piece;
use crate::pack::recut::seam_cost;
use crate::polygon::{Aabb, Plane, Side};

/// The price of a node, of one more piece, and of a metre of upright seam, where 1 is that of looking at a piece.
const NODE: f64 = 2.5;
const CUT: f64 = 2.0;
const SEAM: f64 = 3.0;
/// A box is about as likely to be in view as its surface is large, once it is this many metres longer on each side.
const VIEW_MARGIN: f64 = 2.0;
/// Likewise for the number of cells that a subtree holds.
const CELL_MARGIN: f64 = 3.0;
/// In larger sets than this, every piece that crosses the plane is cut.
const MAX_SPARING: usize = 2048;
/// In larger sets than this, pieces in the plane go down to the side that they face, where they can be culled.
const MAX_KEEPING: usize = 16;

pub fn leaf_cost(pieces: usize) -> f64 {
    pieces as f64
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    /// In front, or behind.
    Side(usize),
    On,
    Cut,
    Before,
    After,
}

pub struct Division {
    pub plane: Plane,
    pub cost: f64,
    places: Vec<Place>,
}

/// The pieces of a divided set. Those `before` and `after` the rest are in order, and so are those `on` the plane.
#[derive(Default)]
pub struct Parts<'a> {
    pub sides: [Vec<Piece<'a>>; 2],
    pub on: Vec<Piece<'a>>,
    pub before: Vec<Piece<'a>>,
    pub after: Vec<Piece<'a>>,
    pub cuts: usize,
}

impl Division {
    /// The cheapest division of `pieces`, which are sorted by cell; or the most even, if they `must_halve`.
    pub fn best(pieces: &[Piece], hiding: &Hiding, must_halve: bool) -> Option<Self> {
        let mut whole = Tally::EMPTY;
        pieces.iter().for_each(|piece| whole.add(piece, &piece.bounds));
        let judge = |mut division: Self| {
            if pieces.len() <= FEW {
                division.spare(hiding);
            }
            let larger = division.larger_side();
            division.cost = if must_halve { larger as f64 } else { division.estimate(pieces, &whole) };
            (larger < pieces.len()).then_some(division)
        };
        let best = candidates(pieces)
            .into_iter()
            .filter_map(|plane| judge(Self::by(plane, pieces)))
            .min_by(|a, b| a.cost.total_cmp(&b.cost));
        let mut best = best.or_else(|| {
            let piece = last_resort(pieces);
            let mut division = Self::by(pieces[piece].plane, pieces);
            // Even a piece that is slightly bent leaves the set here.
            division.places[piece] = Place::On;
            judge(division)
        })?;
        if (FEW + 1..=MAX_SPARING).contains(&pieces.len()) {
            best.spare(hiding);
        }
        Some(best)
    }

    fn by(plane: Plane, pieces: &[Piece]) -> Self {
        let place = |piece: &Piece| match piece.side(&plane) {
            Side::Front => Place::Side(0),
            Side::Back => Place::Side(1),
            Side::On => Place::On,
            Side::Both => Place::Cut,
        };
        let mut division = Self { plane, cost: 0.0, places: pieces.iter().map(place).collect() };
        if pieces.len() > MAX_KEEPING && division.places.contains(&Place::On) {
            let sunk = |(&place, piece): (&Place, &Piece)| match place {
                Place::On => Place::Side(usize::from(piece.plane.normal.dot(plane.normal) < 0.0)),
                place => place,
            };
            let other = Self { places: division.places.iter().zip(pieces).map(sunk).collect(), ..division };
            if other.larger_side() < pieces.len() {
                division = other;
            }
        }
        division
    }

    fn larger_side(&self) -> usize {
        let count =
            |side| self.places.iter().filter(|&&place| place == Place::Side(side) || place == Place::Cut).count();
        count(0).max(count(1))
    }

    /// Finds places for crossing pieces in which they can stay whole.
    fn spare(&mut self, hiding: &Hiding) {
        for piece in 0..self.places.len() {
            if self.places[piece] != Place::Cut {
                continue;
            }
            let (mut hides, mut is_hidden, mut bound_to) = (false, false, [false; 2]);
            for (other, &place) in self.places.iter().enumerate().filter(|&(other, _)| other != piece) {
                let (over, under) = (hiding.can_hide(piece, other), hiding.can_hide(other, piece));
                (hides, is_hidden) = (hides || over, is_hidden || under);
                match place {
                    _ if !over && !under => continue,
                    Place::Side(side) => bound_to[side] = true,
                    Place::Cut | Place::On => bound_to = [true; 2],
                    Place::Before | Place::After => {}
                }
                if hides && is_hidden && bound_to == [true; 2] {
                    break;
                }
            }
            self.places[piece] = match bound_to {
                _ if !hides => Place::After,
                _ if !is_hidden => Place::Before,
                [_, false] => Place::Side(0),
                [false, _] => Place::Side(1),
                _ => Place::Cut,
            };
        }
    }

    fn estimate(&self, pieces: &[Piece], whole: &Tally) -> f64 {
        let (mut sides, mut cost) = ([Tally::EMPTY; 2], 0.0);
        for (piece, place) in pieces.iter().zip(&self.places) {
            match *place {
                Place::Side(side) => sides[side].add(piece, &piece.bounds),
                Place::On | Place::Before | Place::After => cost += 1.0,
                Place::Cut => {
                    let (parts, seam) = bounds_of_parts(piece, &self.plane);
                    cost += CUT + SEAM * seam_cost(seam.min, seam.max);
                    for (tally, bounds) in sides.iter_mut().zip(parts) {
                        tally.add(piece, &bounds);
                    }
                }
            }
        }
        let lists = [Place::Before, Place::After].iter().filter(|place| self.places.contains(place)).count();
        let below = |side: &Tally| NODE + side.pieces as f64 * side.exposure() / whole.exposure();
        cost + NODE * lists as f64 + sides.iter().filter(|side| side.pieces > 0).map(below).sum::<f64>()
    }

    pub fn apply(self, pieces: Vec<Piece>) -> Parts {
        let mut parts = Parts::default();
        for (piece, place) in pieces.into_iter().zip(self.places) {
            match place {
                Place::Side(side) => parts.sides[side].push(piece),
                Place::On => parts.on.push(piece),
                Place::Before => parts.before.push(piece),
                Place::After => parts.after.push(piece),
                Place::Cut => {
                    parts.cuts += 1;
                    parts.sides.iter_mut().zip(piece.split(&self.plane)).for_each(|(side, part)| side.extend(part));
                }
            }
        }
        parts.on.sort_by_key(|piece| piece.precedence);
        parts
    }
}

/// The boxes around the parts of a piece that `plane` cuts, and around the seam between them.
fn bounds_of_parts(piece: &Piece, plane: &Plane) -> ([Aabb; 2], Aabb) {
    let (mut parts, mut seam) = ([Aabb::EMPTY; 2], Aabb::EMPTY);
    for (a, b) in piece.polygon.edges() {
        let (from, to) = (plane.distance(a), plane.distance(b));
        let part = &mut parts[usize::from(from < 0.0)];
        *part = part.union(&Aabb::around([a]));
        if (from < 0.0) != (to < 0.0) {
            let crossing = a.lerp(b, from / (from - to));
            seam = seam.union(&Aabb::around([crossing]));
        }
    }
    (parts.map(|part| part.union(&seam)), seam)
}

/// What one subtree would hold.
#[derive(Clone, Copy)]
struct Tally {
    pieces: usize,
    bounds: Aabb,
    cells: usize,
    last_cell: Option<usize>,
}

impl Tally {
    const EMPTY: Self = Self { pieces: 0, bounds: Aabb::EMPTY, cells: 0, last_cell: None };

    fn add(&mut self, piece: &Piece, bounds: &Aabb) {
        self.pieces += 1;
        self.bounds = self.bounds.union(bounds);
        self.cells += usize::from(self.last_cell.replace(piece.cell) != Some(piece.cell));
    }

    /// In proportion to the chance that a frame goes into it.
    fn exposure(&self) -> f64 {
        let size = self.bounds.size() + VIEW_MARGIN;
        (size.x * size.y + size.y * size.z + size.z * size.x) * (self.cells as f64 + CELL_MARGIN).sqrt()
    }
}
