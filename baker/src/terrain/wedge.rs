//! The right triangles that a square grid is halved into, again and again.

use glam::{DVec2, DVec3, IVec2};

/// A right triangle whose corners are samples, anticlockwise from the right angle.
#[derive(Clone, Copy)]
pub struct Wedge(pub [IVec2; 3]);

impl Wedge {
    /// The two halves of a grid of `side` squares a side: north-west of its diagonal, and south-east.
    pub fn roots(side: i32) -> [Self; 2] {
        let (south_west, north_east) = (IVec2::ZERO, IVec2::splat(side));
        [Self([IVec2::new(0, side), south_west, north_east]), Self([IVec2::new(side, 0), north_east, south_west])]
    }

    /// The wedges that can be halved, in generations from the smallest to the roots.
    pub fn all_upwards(side: i32) -> Vec<Self> {
        let (mut all, mut next) = (Vec::new(), 0);
        all.extend(Self::roots(side).into_iter().filter(|root| root.middle().is_some()));
        while let Some(&wedge) = all.get(next) {
            all.extend(wedge.halves().into_iter().filter(|half| half.middle().is_some()));
            next += 1;
        }
        all.reverse();
        all
    }

    /// The sample in the middle of its long side, which it shares with the wedge across that side. Half a square
    /// has none.
    pub fn middle(self) -> Option<IVec2> {
        let sum = self.0[1] + self.0[2];
        (sum % 2 == IVec2::ZERO).then_some(sum / 2)
    }

    /// The halves to the left and to the right of the line from its right angle to its middle.
    pub fn halves(self) -> [Self; 2] {
        let [apex, first, second] = self.0;
        let middle = (first + second) / 2;
        [Self([middle, second, apex]), Self([middle, apex, first])]
    }

    /// The least and greatest column and row of its corners.
    pub fn span(self) -> [IVec2; 2] {
        let [a, b, c] = self.0;
        [a.min(b).min(c), a.max(b).max(c)]
    }

    /// The weight of each corner at a place on the grid. One is negative if the place is outside.
    pub fn weights(self, place: DVec2) -> DVec3 {
        let [apex, first, second] = self.0.map(|corner| corner.as_dvec2());
        let along = |end: DVec2| (place - apex).dot(end - apex) / end.distance_squared(apex);
        DVec3::new(1.0 - along(first) - along(second), along(first), along(second))
    }

    /// The samples for which the place `offset` further along both axes is in it or on its edge.
    pub fn covered(self, offset: f64) -> impl Iterator<Item = IVec2> {
        let [least, most] = self.span();
        let around = (least.y..=most.y).flat_map(move |y| (least.x..=most.x).map(move |x| IVec2::new(x, y)));
        around.filter(move |sample| self.weights(sample.as_dvec2() + offset).min_element() >= 0.0)
    }
}

/// A value for each sample of a square grid.
#[derive(Clone)]
pub struct Field<T> {
    samples: i32,
    values: Vec<T>,
}

impl<T> Field<T> {
    /// For a grid of `side` squares a side.
    pub fn new(side: i32, value: impl Fn(IVec2) -> T) -> Self {
        let samples = side + 1;
        Self {
            samples,
            values: (0..samples * samples).map(|at| value(IVec2::new(at % samples, at / samples))).collect(),
        }
    }

    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.values.iter()
    }
}

impl<T> std::ops::Index<IVec2> for Field<T> {
    type Output = T;

    fn index(&self, sample: IVec2) -> &T {
        &self.values[(sample.y * self.samples + sample.x) as usize]
    }
}

impl<T> std::ops::IndexMut<IVec2> for Field<T> {
    fn index_mut(&mut self, sample: IVec2) -> &mut T {
        &mut self.values[(sample.y * self.samples + sample.x) as usize]
    }
}
