//! A small triangle on the screen, across which values change evenly.

use postern_core::fixed::Divisor;

use crate::hint::opaque;
use crate::record::Projected;
use crate::scan::Edge;
use crate::screen::SubPixel;

/// A value at one pixel, and its steps across and down.
pub type Plane<T> = [T; 3];

/// A triangle's vertices, from the top down.
pub type Corners<'c> = [&'c Projected; 3];

/// A value at the first corner, and how much more it is at the second and at the third.
pub type Rises = [i32; 3];

/// What the columns and rows of [`Projected`] vertices are too large by.
pub const BIAS: i32 = Projected::BIAS >> 4;

/// A triangle whose texture needs some perspective is set up afresh for each strip of this many rows.
pub const STRIP: i32 = 8;

/// Some rows of a triangle, counted as its vertices are, and where their pixels lie in a buffer.
#[derive(Clone, Copy)]
pub struct Rows {
    pub top: i32,
    pub count: i32,
    /// The place of the vertices' column 0 on row `top`, and how much farther on it is on the next.
    pub origin: i32,
    pub stride: i32,
}

/// The edges of some rows of a triangle.
#[derive(Clone, Copy, Default)]
pub struct Outline {
    /// The left and the right, and how many more rows have those.
    pub edges: [Edge; 2],
    pub count: i32,
    /// The edge below the middle corner, and how many rows then have that.
    lower: Edge,
    lower_count: i32,
}

impl Outline {
    /// Goes on past the middle corner of a triangle with this signed `area`, if there are rows left.
    #[inline(always)]
    pub fn go_on(&mut self, area: i32) -> bool {
        self.count = core::mem::take(&mut self.lower_count);
        if self.count != 0 {
            self.edges[bent_side(area)] = self.lower;
        }
        self.count != 0
    }
}

/// Which of a triangle's sides has its middle corner: 0 for the left.
#[inline(always)]
fn bent_side(area: i32) -> usize {
    usize::from(area >= 0)
}

/// What turns values at a triangle's corners into a [`Plane`] that starts on the first of some rows.
#[derive(Clone, Copy, Default)]
pub struct Slopes {
    /// From the first corner to the second, and to the third.
    sides: [SubPixel; 2],
    /// Twice its area, in 256ths of a pixel; negative if the second corner is on the left.
    pub area: i32,
    /// From the first corner to the centre of the pixel on that row that is in its column, and that pixel's place.
    to_start: SubPixel,
    start: i32,
}

/// Sets up `rows` of a triangle, all of which it reaches.
#[inline(always)]
pub fn set_up(corners: &Corners, rows: Rows, outline: &mut Outline, slopes: &mut Slopes) {
    let place = |corner: usize| SubPixel { x: corners[corner].x.into(), y: corners[corner].y.into() };
    let (a, b, c) = (place(0), place(1), place(2));
    let (one, other) = (SubPixel { x: b.x - a.x, y: b.y - a.y }, SubPixel { x: c.x - a.x, y: c.y - a.y });
    let (x, drop) = (opaque((a.x + (rows.origin << 4)) as u32) as i32, (rows.top << 4) + 8 - a.y);
    let area = one.x.wrapping_mul(other.y).wrapping_sub(other.x.wrapping_mul(one.y));
    *slopes = Slopes { sides: [one, other], area, to_start: SubPixel { x: 8 - (x & 15), y: drop }, start: x >> 4 };
    outline.edges[1 - bent_side(area)] = Edge::along(x, other, drop, rows.stride);
    (outline.count, outline.lower_count) = (rows.count, 0);
    let (mut short, mut skipped) = (&mut outline.edges[bent_side(area)], 0);
    if one.y > drop {
        (*short, skipped) = (Edge::along(x, one, drop, rows.stride), (one.y - drop + 15) >> 4);
        if skipped >= rows.count {
            return;
        }
        (short, outline.count, outline.lower_count) = (&mut outline.lower, skipped, rows.count - skipped);
    }
    let (x, side) = (x + one.x + ((skipped * rows.stride) << 4), SubPixel { x: other.x - one.x, y: other.y - one.y });
    *short = Edge::along(x, side, drop - one.y + (skipped << 4), rows.stride);
}

impl Slopes {
    /// What gives the plane through values at the corners, so long as each rise, times the
    /// triangle's size, is under 2²⁷.
    #[inline(always)]
    pub fn spreader(&self) -> impl Fn(Rises) -> Plane<i32> + use<> {
        let (size, unit) = if self.area < 0 { (self.area.wrapping_neg(), -16) } else { (self.area, 16) };
        let (size, [one, other], to_start) = (Divisor::at_least_one(size), self.sides, self.to_start);
        let unit = opaque(unit as u32) as i32;
        move |[first, second, third]: Rises| {
            let slope = |a: i32, b: i32, c: i32, d: i32| {
                size.divide(a.wrapping_mul(b).wrapping_sub(c.wrapping_mul(d)).wrapping_mul(unit))
            };
            let (across, down) = (slope(second, other.y, third, one.y), slope(third, one.x, second, other.x));
            let rise = across.wrapping_mul(to_start.x).wrapping_add(down.wrapping_mul(to_start.y)) >> 4;
            [first.wrapping_add(rise), across, down]
        }
    }

    /// The same plane in places of a buffer: the value at place 0 on the first row, the step to the next place, and
    /// the step to place 0 on the next row.
    #[inline(always)]
    pub fn in_buffer(&self, [first, across, down]: Plane<i32>, stride: i32) -> Plane<i32> {
        [first.wrapping_sub(across.wrapping_mul(self.start)), across, down.wrapping_sub(across.wrapping_mul(stride))]
    }
}

#[inline(always)]
pub fn rises([first, second, third]: [i32; 3]) -> Rises {
    [first, second.wrapping_sub(first), third.wrapping_sub(first)]
}

/// Two planes in one word each.
#[inline(always)]
pub fn pack(high: Plane<i32>, shift: u32, low: Plane<i32>) -> Plane<i32> {
    let word = |part: usize| high[part].wrapping_shl(shift).wrapping_add(low[part]);
    [word(0), word(1), word(2)]
}

/// Bends 16-bit values at `corners` so that their even steps agree with true perspective in the middle of the strip
/// that holds row `y`. They come out `2^finer` times as large, which is at most 2¹⁴.
#[inline(never)]
pub fn bend(values: &mut [Rises; 2], finer: u32, corners: &Corners, y: i32) {
    let [top, middle, bottom]: [i32; 3] = [corners[0].y.into(), corners[1].y.into(), corners[2].y.into()];
    let strip = (y & -STRIP) << 4;
    let y = (strip.max(top) + (strip + (STRIP << 4)).min(bottom)) >> 1;
    // The Q14 weights of the second and third corner, half way between the edges on that row.
    let half_share = |from: i32, to: i32| Divisor::at_least_one(to - from).divide((y - from) << 13);
    let long = half_share(top, bottom);
    let centre = if y < middle {
        [half_share(top, middle), long]
    } else {
        let lower = half_share(middle, bottom);
        [(1 << 13) - lower, long + lower]
    };
    let mix = |weights: [i32; 2], [_, second, third]: Rises| {
        weights[0].wrapping_mul(second).wrapping_add(weights[1].wrapping_mul(third)) >> 14
    };
    let depth = |corner: usize| (corners[corner].shade >> 12) as i32;
    let at_centre = depth(0).wrapping_add(mix(centre, rises([depth(0), depth(1), depth(2)])));
    // Each corner's depth over that at the centre, in Q14.
    let ratio = |corner: usize| Divisor::at_least_one(at_centre >> 3).divide(depth(corner) << 11);
    let ratios = [ratio(0), ratio(1), ratio(2)];
    let truth = [centre[0].wrapping_mul(ratios[1]) >> 14, centre[1].wrapping_mul(ratios[2]) >> 14];
    for value in values {
        let at_centre = mix(truth, *value);
        let to_first = at_centre.wrapping_mul(ratios[0]);
        let rise =
            |corner: usize| value[corner].wrapping_sub(at_centre).wrapping_mul(ratios[corner]).wrapping_add(to_first);
        let first = (value[0].wrapping_add(at_centre) << 14).wrapping_sub(to_first);
        *value = [first >> (14 - finer), rise(1) >> (14 - finer), rise(2) >> (14 - finer)];
    }
}
