//! From the frustum to pixels.

use bytemuck::{Pod, Zeroable};
use postern_core::clip::ClipPoint;
use postern_core::fixed::{self, Reciprocal};
use postern_core::frustum::{Frustum, Region, q15};

/// The bits below the pixel in the places of objects' corners.
pub const COARSE: u32 = 4;
/// The same for the level's faces, whose edges must meet even where a face between them is thinner than a hair.
pub const FINE: u32 = 8;

/// A place on the screen, from its top left corner. It is in sixteenths of a pixel, unless it is said to be [`FINE`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SubPixel {
    pub x: i32,
    pub y: i32,
}

/// The first column or row whose centre is at or past `sixteenths`: the top-left fill rule.
#[inline(always)]
pub fn first_centre(sixteenths: i32) -> i32 {
    (sixteenths + 7) >> 4
}

/// Whole pixels, from the left and top up to but not including the right and bottom.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rect {
    pub left: i32,
    pub right: i32,
    pub top: i32,
    pub bottom: i32,
}

impl Rect {
    /// Holds nothing, and leaves any other as it is in a union.
    pub const NOTHING: Self = Self { left: 1 << 20, right: -1 << 20, top: 1 << 20, bottom: -1 << 20 };

    #[inline(always)]
    pub fn overlap(self, other: Self) -> Option<Self> {
        let (left, right) = (self.left.max(other.left), self.right.min(other.right));
        let (top, bottom) = (self.top.max(other.top), self.bottom.min(other.bottom));
        (left < right && top < bottom).then_some(Self { left, right, top, bottom })
    }

    /// Whether it reaches into `other`, given that neither is empty.
    #[inline(always)]
    pub fn meets(&self, other: &Self) -> bool {
        self.left < other.right && other.left < self.right && self.top < other.bottom && other.top < self.bottom
    }

    #[inline(always)]
    pub fn union(self, other: Self) -> Self {
        let (left, right) = (self.left.min(other.left), self.right.max(other.right));
        Self { left, right, top: self.top.min(other.top), bottom: self.bottom.max(other.bottom) }
    }
}

/// A quantity that changes evenly across the screen. It may wrap away from the polygon that it belongs to.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Gradient {
    /// Its value at the centre of the top left pixel.
    pub origin: i32,
    pub across: i32,
    pub down: i32,
}

impl Gradient {
    pub fn even(value: i32) -> Self {
        Self { origin: value, across: 0, down: 0 }
    }

    #[inline(always)]
    pub fn at(&self, x: i32, y: i32) -> i32 {
        self.origin.wrapping_add(self.across.wrapping_mul(x)).wrapping_add(self.down.wrapping_mul(y))
    }

    /// Its least value in `rect`, with the column just right of it.
    pub fn least_in(&self, rect: Rect) -> i32 {
        self.at(
            if self.across < 0 { rect.right } else { rect.left },
            if self.down < 0 { rect.bottom - 1 } else { rect.top },
        )
    }

    /// Its greatest value in `rect`, with the column just right of it.
    pub fn greatest_in(&self, rect: Rect) -> i32 {
        self.at(
            if self.across < 0 { rect.left } else { rect.right },
            if self.down < 0 { rect.top } else { rect.bottom - 1 },
        )
    }
}

/// For each axis of the picture: its size in Q19 pixels, and its middle in Q16 with rounding added.
#[derive(Clone, Copy)]
pub struct Viewport<const BITS: u32 = COARSE>([[i32; 2]; 2]);

impl<const BITS: u32> Viewport<BITS> {
    /// Where a point inside the guard band falls, and its `1 / w`.
    #[inline(always)]
    pub fn project(&self, point: ClipPoint) -> (SubPixel, Reciprocal) {
        let ([x, y], inverse) = point.divide();
        let place = |ratio: i32, [size, middle]: [i32; 2]| {
            fixed::mul_high_short(ratio, size).wrapping_add(middle) >> (16 - BITS)
        };
        (SubPixel { x: place(x, self.0[0]), y: place(y, self.0[1]) }, inverse)
    }
}

/// The picture's size, and the ray through each of its pixels.
#[derive(Clone, Copy, Default)]
pub struct Screen {
    pub width: i32,
    pub height: i32,
    /// The focal length in pixels is between 2 to this power and twice that.
    pub focal_bits: i32,
    /// How many bits [`Self::rays_along`] gives up so that a wide view does not overflow.
    pub headroom: i32,
    /// In Q15: the step of a ray over `2^focal_bits` columns, the same for rows, and the central ray.
    rays: [[i32; 3]; 3],
    /// 2³¹ over the width and the height.
    inverse_size: [i32; 2],
}

impl Screen {
    pub fn new(width: u16, height: u16, frustum: &Frustum) -> Self {
        let focal = f32::from(height) / (2.0 * frustum.spread[1]);
        let focal_bits = exponent(focal);
        let step = power_of_two(focal_bits) / focal;
        let [right, down, ahead] = frustum.axes;
        Self {
            width: width.into(),
            height: height.into(),
            focal_bits,
            headroom: (exponent(1.1 + frustum.spread[0] + frustum.spread[1]) - 1).clamp(0, 12),
            rays: [right * step, down * step, ahead].map(|ray| q15(ray).map(i32::from)),
            inverse_size: [width, height].map(|size| i32::MAX / i32::from(size)),
        }
    }

    /// Where a point inside the guard band falls, and its `1 / w`.
    #[inline(always)]
    pub fn project(&self, point: ClipPoint) -> (SubPixel, Reciprocal) {
        self.viewport::<COARSE>(0).project(point)
    }

    /// Its viewport, for places that are `bias` sixteenths of a pixel too large.
    #[inline(always)]
    pub fn viewport<const BITS: u32>(&self, bias: i32) -> Viewport<BITS> {
        let axis = |size: i32| [size << 19, (((size << 3) + bias) << 12) + (1 << (15 - BITS))];
        Viewport([axis(self.width), axis(self.height)])
    }

    /// The dot product of a Q14 `direction` with each pixel's ray, in Q29 less the headroom. A ray has depth 1.
    #[inline(always)]
    pub fn rays_along(&self, direction: [i16; 3]) -> [i32; 3] {
        self.rays.map(|ray| fixed::dot(direction, ray) >> self.headroom)
    }

    /// The gradient of a result of [`Self::rays_along`], after any scaling of its three parts.
    #[inline(always)]
    pub fn ray_gradient(&self, [across, down, centre]: [i32; 3]) -> Gradient {
        let per_pixel =
            |step: i32| step.wrapping_shr(self.focal_bits.max(0) as u32).wrapping_shl((-self.focal_bits).max(0) as u32);
        self.about_centre(per_pixel(across), per_pixel(down), centre)
    }

    /// Each pixel's ray along one of the world's axes, for the sky.
    pub fn sky_rays(&self, axis: [i16; 3]) -> Gradient {
        self.ray_gradient(self.rays_along(axis).map(|part| part >> 2))
    }

    /// The gradient of `a x/w + b y/w + c`, where each factor is under 2²⁹.
    pub fn clip_gradient(&self, [a, b, c]: [i32; 3]) -> Gradient {
        self.about_centre(
            fixed::mul_high(a << 2, self.inverse_size[0]),
            fixed::mul_high(b << 2, self.inverse_size[1]),
            c,
        )
    }

    #[inline(always)]
    fn about_centre(&self, across: i32, down: i32, centre: i32) -> Gradient {
        let to_centre =
            |step: i32, size: i32| step.wrapping_mul((size - 1) >> 1).wrapping_add((step >> 1) * (!size & 1));
        let origin = centre.wrapping_sub(to_centre(across, self.width)).wrapping_sub(to_centre(down, self.height));
        Gradient { origin, across, down }
    }

    /// The pixels that `region` touches.
    #[inline(always)]
    pub fn pixels_of(&self, region: Region) -> Rect {
        let from = |step: u8, size: i32| (i32::from(step) * size) >> 8;
        let to = |step: u8, size: i32| ((i32::from(step) + 1) * size + 255) >> 8;
        let Region { min, max } = region;
        Rect {
            left: from(min[0], self.width),
            right: to(max[0], self.width),
            top: from(min[1], self.height),
            bottom: to(max[1], self.height),
        }
    }

    /// The region that holds these whole rows.
    pub fn region_of_rows(&self, top: i32, bottom: i32) -> Region {
        let step = |row: i32| (row * 256 / self.height).min(255) as u8;
        Region { min: [0, step(top)], max: [255, step(bottom)] }
    }
}

/// The power of two at or below the size of `value`.
pub fn exponent(value: f32) -> i32 {
    (value.to_bits() >> 23 & 255) as i32 - 127
}

pub fn power_of_two(exponent: i32) -> f32 {
    f32::from_bits(((exponent.clamp(-126, 127) + 127) as u32) << 23)
}
