//! Where a model's joints are at one moment, and so its vertices.

use super::motion::{Moment, Motion};
use crate::fixed::{self, Reciprocal};
use crate::format::{Cluster, Influence, Joint, MAX_JOINTS, MeshVertex};

/// The bits after the point in a matrix.
const BITS: u32 = 12;
const HALF: i32 = 1 << (BITS - 1);

type Rows = [[i16; 3]; 3];

/// Takes points from where they are stored to where they are in a pose.
#[derive(Clone, Copy)]
struct Transform {
    rows: Rows,
    /// In model units, with `BITS` more bits.
    shift: [i32; 3],
}

/// A model's joints at one moment. It takes 2 KiB.
#[derive(Clone)]
pub struct Pose<'a> {
    /// For each joint from 0; empty if nothing has moved.
    transforms: heapless::Vec<Transform, { MAX_JOINTS + 1 }>,
    influences: &'a [Influence],
    influence_offset: u32,
    /// Whether normals may have changed their length.
    stretched: bool,
}

impl<'a> Pose<'a> {
    /// The pose that leaves every vertex where it is stored.
    pub(super) fn unmoved(influences: &'a [Influence], influence_offset: u32) -> Self {
        Self { transforms: heapless::Vec::new(), influences, influence_offset, stretched: false }
    }

    /// Moves the joints as `playing` says, mixed with a Q15 share of `fading`.
    pub(super) fn bend(&mut self, joints: &[Joint], mut playing: Moment, mut fading: Option<(Moment, i32)>) {
        let mut next = Transform::UNMOVED;
        let mut joints = joints.iter();
        while self.transforms.push(next).is_ok()
            && let Some(joint) = joints.next()
        {
            let number = self.transforms.len() as u8;
            let mut motion = playing.motion(number);
            if let Some((moment, share)) = &mut fading {
                motion.mix_in(moment.motion(number), *share);
            }
            self.stretched |= motion.stretches;
            next = self.transform(joint.parent.into()).followed_by(&motion, joint.pivot);
        }
    }

    /// The position of `vertex`, which is at `index` in the file and in a posed cluster, in model units. Each
    /// coordinate fits 16 bits.
    #[inline]
    pub fn position(&self, index: u32, vertex: &MeshVertex) -> [i32; 3] {
        let stored = widened(vertex.position);
        let Some((influence, strongest)) = self.influence(index) else { return stored };
        let mut exact = strongest.exact(stored);
        if influence.weights[1] != 0 {
            exact = self.blended(influence, stored, exact);
        }
        whole(exact)
    }

    /// Its normal, times 127.
    #[inline]
    pub fn normal(&self, index: u32, vertex: &MeshVertex) -> [i32; 3] {
        let stored = widened(vertex.normal);
        let Some((_, strongest)) = self.influence(index) else { return stored };
        let turned = each(|row| fixed::dot(strongest.rows[row], stored));
        if self.stretched { normalised(turned) } else { each(|axis| ((turned[axis] >> BITS) as i8).into()) }
    }

    /// The centre of a sphere of the cluster's radius that holds it in this pose, in model units.
    #[inline]
    pub fn centre(&self, cluster: &Cluster) -> [i32; 3] {
        whole(self.transform(cluster.joint.into()).exact(widened(cluster.centre)))
    }

    #[inline(always)]
    fn transform(&self, joint: usize) -> &Transform {
        self.transforms.get(joint).unwrap_or(&Transform::UNMOVED)
    }

    #[inline(always)]
    fn influence(&self, index: u32) -> Option<(&Influence, &Transform)> {
        let influence = self.influences.get(index.wrapping_add(self.influence_offset) as usize)?;
        Some((influence, self.transforms.get(usize::from(influence.joints[0]))?))
    }

    #[inline(always)]
    fn blended(&self, influence: &Influence, stored: [i32; 3], strongest: [i32; 3]) -> [i32; 3] {
        let weighted = |sum: i32, exact: i32, weight: u8| sum.wrapping_add((exact >> 8) * i32::from(weight));
        let mut sum = each(|axis| weighted(0, strongest[axis], influence.weights[0]));
        for place in 1..influence.weights.len() {
            let weight = influence.weights[place];
            let Some(transform) = self.transforms.get(usize::from(influence.joints[place])).filter(|_| weight != 0)
            else {
                break;
            };
            let exact = transform.exact(stored);
            sum = each(|axis| weighted(sum[axis], exact[axis], weight));
        }
        sum
    }
}

impl Transform {
    const UNMOVED: Self = Self { rows: [[1 << BITS, 0, 0], [0, 1 << BITS, 0], [0, 0, 1 << BITS]], shift: [HALF; 3] };

    /// Where it takes `point`, with `BITS` bits after the point.
    #[inline(always)]
    fn exact(&self, point: [i32; 3]) -> [i32; 3] {
        each(|row| fixed::dot(self.rows[row], point).wrapping_add(self.shift[row]))
    }

    /// The transform of a child joint.
    fn followed_by(&self, motion: &Motion, pivot: [i16; 3]) -> Self {
        let [turn, shift, stretch @ ..] = &motion.values;
        let mut rows = product(&self.rows, &turning(turn));
        if motion.stretches {
            rows = product(&rows, &each(|row| each(|column| stretch[row][column])));
        }
        // The pivot must land where the parent puts it, whatever rounding has done to the rows.
        let pivot = widened(pivot);
        let moved = each(|axis| pivot[axis] + i32::from(shift[axis]));
        let landing = self.exact(moved);
        Self { rows, shift: each(|row| landing[row].wrapping_sub(fixed::dot(rows[row], pivot))) }
    }
}

#[inline(always)]
fn whole(exact: [i32; 3]) -> [i32; 3] {
    each(|axis| ((exact[axis] >> BITS) as i16).into())
}

#[inline(never)]
fn product(left: &Rows, right: &Rows) -> Rows {
    let columns = each(|column| each(|row| i32::from(right[row][column])));
    each(|row| each(|column| (fixed::dot(left[row], columns[column]).wrapping_add(HALF) >> BITS) as i16))
}

/// The matrix of a Q14 quaternion, which interpolation has left shorter than 1. Dividing by its squared length
/// makes up for that without a root.
fn turning(quaternion: &[i16; 4]) -> Rows {
    let ([x, y, z], w) = (each(|axis| i32::from(quaternion[axis])), i32::from(quaternion[3]));
    let squared = ((x * x) as u32 + (y * y) as u32).wrapping_add((z * z) as u32 + (w * w) as u32);
    let Reciprocal { mantissa, zeros } = Reciprocal::of(squared);
    // Twice a part over the squared length, with 15 bits after the point.
    let doubled = |part: i32| (part * i32::from(mantissa)) >> 17_u32.saturating_sub(zeros);
    let (x2, y2, z2) = (doubled(x), doubled(y), doubled(z));
    let term = |a: i32, b: i32| a.wrapping_mul(b) >> 4;
    let (xx, yy, zz) = (term(x, x2), term(y, y2), term(z, z2));
    let (xy, xz, yz) = (term(x, y2), term(x, z2), term(y, z2));
    let (wx, wy, wz) = (term(w, x2), term(w, y2), term(w, z2));
    let one = 1 << 25;
    let rows =
        [[one - yy - zz, xy - wz, xz + wy], [xy + wz, one - xx - zz, yz - wx], [xz - wy, yz + wx, one - xx - yy]];
    each(|row| each(|column| ((rows[row][column] + (1 << 12)) >> 13) as i16))
}

/// A vector of length 127 along `vector`, which is at most 2²⁴ on each axis.
#[cold]
fn normalised(vector: [i32; 3]) -> [i32; 3] {
    let largest = vector[0].unsigned_abs() | vector[1].unsigned_abs() | vector[2].unsigned_abs();
    let short = each(|axis| fixed::scale(vector[axis], fixed::normalise(largest).1 as i32 - 22));
    let length = short.iter().map(|part| (part * part) as u32).sum::<u32>().isqrt() + 1;
    let Reciprocal { mantissa, zeros } = Reciprocal::of(length);
    each(|axis| fixed::scale(fixed::mul_q16(short[axis] * 127, mantissa), zeros as i32 - 31))
}

/// Unlike `array::from_fn` and `map`, this is inlined on every processor.
#[inline(always)]
fn each<T>(make: impl Fn(usize) -> T) -> [T; 3] {
    [make(0), make(1), make(2)]
}

#[inline(always)]
fn widened<T: Copy + Into<i32>>(vector: [T; 3]) -> [i32; 3] {
    each(|axis| vector[axis].into())
}
