//! Planes and convex polygons, in f64 metres.

use glam::DVec3;

/// Points nearer to a plane than this are on it.
pub const ON_PLANE: f64 = 1e-4;

/// The points `p` with `normal · p == offset`. The normal has length 1 and points to the front.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plane {
    pub normal: DVec3,
    pub offset: f64,
}

impl Plane {
    pub fn through(normal: DVec3, point: DVec3) -> Self {
        Self { normal, offset: normal.dot(point) }
    }

    pub fn distance(&self, point: DVec3) -> f64 {
        self.normal.dot(point) - self.offset
    }

    pub fn flipped(&self) -> Self {
        Self { normal: -self.normal, offset: -self.offset }
    }
}

/// Where a polygon lies from a plane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Front,
    Back,
    On,
    Both,
}

/// A convex polygon, anticlockwise seen from the front.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Polygon(pub Vec<DVec3>);

impl Polygon {
    /// A square on `plane` that is larger than the world.
    pub fn covering(plane: &Plane) -> Self {
        let across = plane.normal.cross(DVec3::AXES[plane.normal.abs().min_position()]).normalize() * 4096.0;
        let (up, centre) = (plane.normal.cross(across), plane.normal * plane.offset);
        Self(vec![centre - across - up, centre + across - up, centre + across + up, centre - across + up])
    }

    pub fn edges(&self) -> impl Iterator<Item = (DVec3, DVec3)> + '_ {
        self.0.iter().copied().zip(self.0.iter().copied().cycle().skip(1))
    }

    /// The normal, as long as the area.
    pub fn area_vector(&self) -> DVec3 {
        self.edges().map(|(a, b)| (a - self.0[0]).cross(b - self.0[0])).sum::<DVec3>() / 2.0
    }

    pub fn area(&self) -> f64 {
        self.area_vector().length()
    }

    pub fn centre(&self) -> DVec3 {
        self.0.iter().sum::<DVec3>() / self.0.len() as f64
    }

    pub fn reversed(&self) -> Self {
        Self(self.0.iter().rev().copied().collect())
    }

    pub fn side(&self, plane: &Plane) -> Side {
        self.side_within(ON_PLANE, plane)
    }

    /// The same, where corners within `tolerance` of the plane are on it.
    pub fn side_within(&self, tolerance: f64, plane: &Plane) -> Side {
        let (mut front, mut back) = (false, false);
        for distance in self.0.iter().map(|&point| plane.distance(point)) {
            front |= distance > tolerance;
            back |= distance < -tolerance;
        }
        match (front, back) {
            (true, true) => Side::Both,
            (true, false) => Side::Front,
            (false, true) => Side::Back,
            (false, false) => Side::On,
        }
    }

    /// The parts in front of `plane` and behind it. A polygon in the plane counts as behind.
    pub fn split(self, plane: &Plane) -> [Option<Self>; 2] {
        match self.side(plane) {
            Side::Front => return [Some(self), None],
            Side::Back | Side::On => return [None, Some(self)],
            Side::Both => {}
        }
        let (mut front, mut back) = (Vec::new(), Vec::new());
        for (a, b) in self.edges() {
            let (from, to) = (plane.distance(a), plane.distance(b));
            if from >= -ON_PLANE {
                front.push(a);
            }
            if from <= ON_PLANE {
                back.push(a);
            }
            if from.min(to) < -ON_PLANE && from.max(to) > ON_PLANE {
                let cut = a + (b - a) * (from / (from - to));
                front.push(cut);
                back.push(cut);
            }
        }
        [Some(Self(front)), Some(Self(back))]
    }

    /// The part behind `plane`.
    pub fn behind(self, plane: &Plane) -> Option<Self> {
        let [_, back] = self.split(plane);
        back
    }
}

/// A box along the axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aabb {
    pub min: DVec3,
    pub max: DVec3,
}

impl Aabb {
    pub const EMPTY: Self = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };

    pub fn around(points: impl IntoIterator<Item = DVec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |bounds, point| bounds.union(&Self { min: point, max: point }))
    }

    pub fn union(&self, other: &Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn grown(&self, margin: f64) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    pub fn touches(&self, other: &Self) -> bool {
        self.min.cmple(other.max).all() && other.min.cmple(self.max).all()
    }

    pub fn centre(&self) -> DVec3 {
        (self.min + self.max) / 2.0
    }

    pub fn size(&self) -> DVec3 {
        self.max - self.min
    }
}
