//! A shape moving in a straight line against one convex solid.
//!
//! Each plane of the solid is pushed out by the shape's reach, which leaves a point moving against planes. The whole
//! line is tested, so no speed can tunnel. A shape stops a skin's width short, and rounding cannot use that up.

use super::steps::{Normal, Region, Steps, WHOLE, axis_normal, portion, sum};
use crate::Point;
use crate::fixed::{fraction, project};
use crate::format::{NONE, Side, Solid};

/// How far bodies and the camera stay from what stops them: 2 mm.
pub const SKIN: i32 = 128;

/// A box with rounded edges. A body has no radius, the camera no box, and a ray neither.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub half: Steps,
    pub radius: i32,
    pub skin: i32,
    /// The kinds of [`Solid`] that stop it.
    pub stopped_by: u8,
}

impl Shape {
    pub const RAY: Self = Self { half: [0; 3], radius: 0, skin: 4, stopped_by: Solid::WALL };

    /// How far it reaches along each axis.
    #[inline(always)]
    pub fn reach(&self) -> Steps {
        sum(self.half, [self.radius; 3])
    }

    /// Whether it has any size.
    pub fn is_point(&self) -> bool {
        self.reach() == [0; 3]
    }
}

/// A convex volume, where it is now.
#[derive(Clone, Copy)]
pub struct Hull<'a> {
    pub region: Region,
    pub centre: Point,
    pub sides: &'a [Side],
    pub shift: u8,
    pub owner: u16,
}

impl Hull<'_> {
    /// A plain box.
    pub fn filling(region: Region) -> Self {
        Self { region, centre: Point::default(), sides: &[], shift: 0, owner: NONE }
    }
}

/// Where a sweep is stopped.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Contact {
    /// How much of the way is free, in Q30.
    pub share: i32,
    pub normal: Normal,
    /// The mover that is in the way, or [`NONE`].
    pub mover: u16,
}

/// A shape whose centre goes by `travel` from `from`.
#[derive(Clone, Copy)]
pub struct Sweep<'s> {
    pub shape: &'s Shape,
    pub from: Point,
    pub travel: Steps,
}

impl Sweep<'_> {
    /// Holds all that it comes near.
    pub fn region(&self) -> Region {
        Region::around(self.from, sum(self.shape.reach(), [self.shape.skin; 3])).swept(self.travel)
    }

    /// Where the centre is after a Q30 `share` of the way.
    pub fn at(&self, share: i32) -> Point {
        self.from.plus(portion(self.travel, share))
    }

    /// Where `hull` stops it. A sweep that starts inside may go any way but deeper.
    pub fn contact(&self, hull: &Hull) -> Option<Contact> {
        let passage = self.passage(hull)?;
        let (share, normal) = match passage.entry {
            Some((share, _, normal)) => (share, normal),
            None => (passage.nearest.1 < passage.nearest.0).then_some((0, passage.nearest.2))?,
        };
        Some(Contact { share, normal, mover: hull.owner })
    }

    /// Whether it meets `hull` anywhere on its way.
    pub fn touches(&self, hull: &Hull) -> bool {
        self.passage(hull).is_some()
    }

    fn passage(&self, hull: &Hull) -> Option<Passage> {
        let mut passage = Passage { skin: self.shape.skin, entry: None, exit: WHOLE, nearest: (i32::MIN, 0, [0; 3]) };
        let (from, to, grown) = (self.from.0, sum(self.from.0, self.travel), hull.region.grown(self.shape.reach()));
        for axis in 0..3 {
            passage.cut(from[axis] - grown.max[axis], to[axis] - grown.max[axis], axis_normal(axis, 1))?;
            passage.cut(grown.min[axis] - from[axis], grown.min[axis] - to[axis], axis_normal(axis, -1))?;
        }
        let start = self.from.minus(hull.centre);
        for side in hull.sides {
            let slope = [side.normal[0].abs(), side.normal[1].abs(), side.normal[2].abs()];
            let offset = (i32::from(side.offset) << hull.shift) + project(slope, self.shape.half) + self.shape.radius;
            let before = project(side.normal, start) - offset;
            passage.cut(before, before + project(side.normal, self.travel), side.normal)?;
        }
        passage.entry.is_none_or(|(share, ..)| share <= passage.exit).then_some(passage)
    }
}

/// The share of the way that is free for a point whose distance in front of a plane goes from a positive `before` to
/// `after`; `None` if all is. Sliding along the plane may use up half of the skin.
#[inline(always)]
pub fn free_share(before: i32, after: i32, skin: i32) -> Option<i32> {
    (after < before.min(skin / 2)).then(|| fraction((before - skin).max(0) as u32, before.abs_diff(after)))
}

/// The part of a line that lies behind all the planes so far.
struct Passage {
    skin: i32,
    /// Of the planes that it starts in front of, the last to be reached: the share, the distance and the normal.
    entry: Option<(i32, i32, Normal)>,
    exit: i32,
    /// Of the planes that it starts behind, the nearest: the distances before and after, and the normal.
    nearest: (i32, i32, Normal),
}

impl Passage {
    /// Adds a plane, from the distances of the line's ends in front of it. `None` if it keeps the line out.
    #[inline(always)]
    fn cut(&mut self, before: i32, after: i32, normal: Normal) -> Option<()> {
        if before > 0 {
            let share = free_share(before, after, self.skin)?;
            if self.entry.is_none_or(|(last, distance, _)| (share, before) > (last, distance)) {
                self.entry = Some((share, before, normal));
            }
            return Some(());
        }
        if after > 0 {
            self.exit = self.exit.min(fraction(before.unsigned_abs(), before.abs_diff(after)));
        }
        if before > self.nearest.0 {
            self.nearest = (before, after, normal);
        }
        Some(())
    }
}
