//! Places and directions in the world. Units are metres, Z is up, and the axes are right-handed.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

/// A place in the world, in steps of 2⁻¹⁶ m, which are as fine at 1 km as at the origin.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
pub struct Point(pub [i32; 3]);

impl Point {
    /// Steps in a metre.
    pub const METRE: i32 = 1 << 16;
    /// How far from the origin a point may lie on each axis: twice the world's reach.
    pub const LIMIT: i32 = 2048 * Self::METRE - 1;

    /// The point at these coordinates in metres, held within [`Self::LIMIT`]. NaN becomes 0.
    pub fn new(x: f32, y: f32, z: f32) -> Self {
        let steps = |metres: f32| (metres * Self::METRE as f32 + 0.5f32.copysign(metres)) as i32;
        Self([steps(x), steps(y), steps(z)]).clamped()
    }

    /// The coordinates in metres.
    pub fn metres(self) -> Vec3 {
        Vec3::from_array(self.0.map(|steps| steps as f32 / Self::METRE as f32))
    }

    /// The nearest point within [`Self::LIMIT`].
    pub fn clamped(self) -> Self {
        Self(self.0.map(|steps| steps.clamp(-Self::LIMIT, Self::LIMIT)))
    }

    /// The steps from `origin` to this point.
    #[inline(always)]
    pub fn minus(self, origin: Self) -> [i32; 3] {
        let (a, b) = (self.0, origin.0);
        [a[0].wrapping_sub(b[0]), a[1].wrapping_sub(b[1]), a[2].wrapping_sub(b[2])]
    }

    /// This point moved by `steps`.
    #[inline(always)]
    pub fn plus(self, steps: [i32; 3]) -> Self {
        let a = self.0;
        Self([a[0].wrapping_add(steps[0]), a[1].wrapping_add(steps[1]), a[2].wrapping_add(steps[2])])
    }
}

impl From<Vec3> for Point {
    fn from(metres: Vec3) -> Self {
        Self::new(metres.x, metres.y, metres.z)
    }
}

/// Where a picture is taken from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewpoint {
    /// The eye.
    pub eye: Point,
    /// The direction of view, of any length. The picture is upright.
    pub forward: Vec3,
    /// The vertical field of view in radians, held between 1° and 150°.
    pub fov: f32,
    /// The cell that the eye is in, if the camera has tracked it. Otherwise it is looked up.
    pub cell: Option<crate::cell::CellId>,
}

impl Viewpoint {
    /// The default field of view: 60°.
    pub const FOV: f32 = core::f32::consts::FRAC_PI_3;

    /// Looks from `eye` towards `target`, both in metres.
    pub fn look_at(eye: Vec3, target: Vec3) -> Self {
        Self { eye: eye.into(), forward: target - eye, fov: Self::FOV, cell: None }
    }
}
