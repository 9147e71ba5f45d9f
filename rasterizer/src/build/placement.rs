//! A model's transform, from f32 into integers, and the tests that skip its clusters.

use postern_core::Point;
use postern_core::clip::ClipPoint;
use postern_core::fixed;
use postern_core::format::{Cluster, ModelInfo};
use postern_core::glam::{Mat3, Vec3};
use postern_core::model::Model;

use super::Builder;
use crate::Instance;
use crate::screen::{Rect, exponent, power_of_two};

/// Where the light on models comes from, in Q7: high, and a little to one side.
const SUN: [i16; 3] = [46, -61, 102];
/// With fewer clusters, finding the eye in the model's own space costs more than it saves.
const CLUSTERS_FOR_CONES: usize = 6;

pub struct Placement {
    pub transform: Transform,
    /// The length of the longest axis, on the scale of the transform's rows.
    unit: i32,
    /// The middle of the model, and its radius in Q16 metres.
    pub centre: Point,
    pub radius: i32,
    pub is_mirrored: bool,
    /// The way to the light in the model's own space, in Q7.
    pub sun: [i16; 3],
    /// The eye in model units, if it is worth knowing.
    eye: Option<[i32; 3]>,
}

impl Builder<'_, '_> {
    /// `None` for a model that is larger than the world, or too small to see, or has no finite transform.
    #[inline(never)]
    pub(super) fn place(&self, model: &Model, instance: &Instance) -> Option<Placement> {
        let (info, [right, down, ahead]) = (model.info(), self.frustum.axes);
        let axes = match info.facing {
            ModelInfo::UPRIGHT => {
                Mat3::from_cols(right, Vec3::new(-right.y, right.x, 0.0), Vec3::Z) * instance.axes.z_axis.length()
            }
            ModelInfo::FACING => Mat3::from_cols(right, ahead, -down) * instance.axes.z_axis.length(),
            _ => instance.axes,
        };
        let parts = axes.to_cols_array();
        let largest = exponent(f32::from_bits(parts.iter().map(|part| part.abs().to_bits()).max()?) * info.scale);
        let shift = u32::try_from(-4 - largest).ok().filter(|shift| (2..32).contains(shift))?;
        let factor = info.scale * power_of_two(12 - largest);
        let columns: [[i32; 3]; 3] = bytemuck::cast(parts.map(|part| ((part * factor) as i32).clamp(-8192, 8192)));
        let unit =
            columns.iter().map(|&column| fixed::dot(column.map(|part| part as i16), column) as u32).max()?.isqrt()
                as i32
                + 2;
        let [x, y, z] = columns.map(|column| column.map(i64::from));
        let volume = (0..3)
            .map(|axis| x[axis] * (y[(axis + 1) % 3] * z[(axis + 2) % 3] - y[(axis + 2) % 3] * z[(axis + 1) % 3]))
            .sum::<i64>();

        let centre = instance.position.clamped().plus(Point::from(axes * Vec3::from(info.centre)).0).clamped();
        let radius = (fixed::mul_wide((info.radius / info.scale) as i32, unit) >> shift).clamp(0, 1 << 27) as i32 + 64;
        let eye = (model.clusters().len() >= CLUSTERS_FOR_CONES && volume != 0).then(|| {
            let eye = axes.inverse() * Point(self.frustum.eye.minus(centre)).metres() / info.scale;
            eye.to_array().map(|part| (part as i32).clamp(-1 << 29, 1 << 29))
        });
        Some(Placement {
            transform: Transform {
                rows: self.frustum.rows.map(|row| columns.map(|column| (fixed::dot(row, column) + (1 << 14)) >> 15)),
                shift,
                origin: self.frustum.to_clip(centre).0,
            },
            unit,
            centre,
            radius,
            is_mirrored: volume < 0,
            sun: columns.map(|column| (fixed::dot(SUN, column) / unit) as i16),
            eye,
        })
    }

    /// The sides of `area`, for [`Placement::reaches`].
    pub(super) fn sides_of(&self, area: Rect) -> Sides {
        let slope = |row: i32| {
            ((row * 2 - self.screen.height) * (1 << 14) / self.screen.height).clamp(-1 << 14, 1 << 14) as i16
        };
        let one = 1 << 14;
        let factor = i32::from(self.frustum.depth_factor >> 8) + 1;
        Sides {
            normals: [[one, 0, one], [-one, 0, one], [0, one, -slope(area.top - 1)], [0, -one, slope(area.bottom + 1)]],
            length: 258 + ((factor * factor) >> 9),
        }
    }
}

/// Four planes through the eye, in clip space.
pub struct Sides {
    normals: [[i16; 3]; 4],
    /// No sphere of radius 256 reaches farther along a normal than this.
    length: i32,
}

/// Turns model units into a clip point.
#[derive(Clone, Copy)]
pub struct Transform {
    rows: [[i32; 3]; 3],
    shift: u32,
    origin: [i32; 3],
}

impl Transform {
    #[inline(always)]
    pub fn apply(&self, [x, y, z]: [i32; 3]) -> ClipPoint {
        let along = |row: usize| {
            let [a, b, c] = self.rows[row];
            let sum = a.wrapping_mul(x).wrapping_add(b.wrapping_mul(y)).wrapping_add(c.wrapping_mul(z));
            (sum >> self.shift).wrapping_add(self.origin[row])
        };
        ClipPoint([along(0), along(1), along(2)])
    }
}

impl Placement {
    /// In Q16 metres.
    #[inline(always)]
    pub fn radius_of(&self, cluster: &Cluster) -> i32 {
        (i32::from(cluster.radius) * self.unit) >> self.transform.shift
    }

    /// Where the middle of `cluster`, which is now at `centre`, is seen, if any front of it can be within `sides`.
    #[inline(never)]
    pub fn reaches(&self, cluster: &Cluster, centre: [i32; 3], sides: &Sides) -> Option<ClipPoint> {
        let radius = (self.radius_of(cluster) >> 8) * sides.length + 512;
        let middle = self.transform.apply(centre).0;
        (sides.normals.iter().all(|&normal| fixed::project(normal, middle) > radius.wrapping_neg())
            && !self.faces_away(cluster))
        .then_some(ClipPoint(middle))
    }

    #[inline(always)]
    fn faces_away(&self, cluster: &Cluster) -> bool {
        let Some(eye) = self
            .eye
            .filter(|_| cluster.cone_cutoff != 127 && cluster.flags & (Cluster::TWO_SIDED | Cluster::POSED) == 0)
        else {
            return false;
        };
        let along = |axis: usize| i32::from(cluster.centre[axis]) - eye[axis];
        let (away, radius) = ([along(0), along(1), along(2)], i32::from(cluster.radius));
        // Brought down to 7 bits, so that the squares below fit.
        let spare =
            25u32.saturating_sub(((away[0].abs() | away[1].abs() | away[2].abs() | radius) as u32).leading_zeros());
        let away = [away[0] >> spare, away[1] >> spare, away[2] >> spare];
        let behind = fixed::dot(cluster.cone_axis.map(i16::from), away) - 127 * ((radius >> spare) + 4);
        let squared = fixed::dot(away.map(|part| part as i16), away);
        behind > 0 && (behind as u32).pow(2) >= (i32::from(cluster.cone_cutoff).pow(2) * squared) as u32
    }
}
