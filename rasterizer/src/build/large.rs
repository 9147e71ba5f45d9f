//! A model's triangles that are large, near, or cut by the edge of the view: each becomes a surface of its own.

use postern_core::clip::{ClipPoint, ClipPolygon, Sides};
use postern_core::fixed::{self, Reciprocal};
use postern_core::format::{Cluster, Texture};
use postern_core::frustum::ALL_SIDES;

use super::Builder;
use super::face::{NO_MIPS, even_nearness, nearness_of, set_range};
use super::mesh::Mesh;
use super::object::Phase;
use super::project::cut_and_project;
use crate::Shading;
use crate::draw::tint_of;
use crate::record::{Head, Kind, Ramp, Rules, Surface};
use crate::scan::{ScreenPolygon, Shape};

#[derive(Clone, Copy)]
pub struct Corner {
    pub point: ClipPoint,
    pub uv: [i16; 2],
    /// In sixteenths.
    pub light: i32,
    pub tint: u16,
}

/// How the plane of three clip points lies on the screen. Each vector is to be dotted with `(x/w, y/w, 1)`.
pub struct Flat {
    /// Gives the nearness.
    normal: [i32; 3],
    /// Give the weights of the second and third corner, times the nearness and `2^weight_shift`.
    weights: [[i32; 3]; 2],
    weight_shift: i32,
    /// The factor that both have yet to be scaled by.
    inverse: u16,
    exponent: i32,
}

impl Builder<'_, '_> {
    /// Lists a triangle, or the quadrilateral that it makes with a `fourth` corner in its plane.
    #[inline(never)]
    pub(super) fn large_polygon(
        &mut self,
        mut corners: [Corner; 3],
        fourth: Option<ClipPoint>,
        cluster: &Cluster,
        (frame, texture): (u16, &Texture),
        mesh: &Mesh,
        (mut rules, number): (Rules, u16),
    ) -> Option<()> {
        let mut points: ClipPolygon = corners.iter().map(|corner| corner.point).chain(fourth).collect();
        if points.iter().fold(ALL_SIDES, |sides, point| sides & point.outside(Sides::View)) != 0 {
            return None;
        }
        let (mut polygon, far_w) = (ScreenPolygon::new(), points.iter().map(|point| point.0[2]).max()?);
        cut_and_project(&mut points, &self.screen, &mut polygon)?;
        if is_clockwise(&polygon) {
            if cluster.flags & Cluster::TWO_SIDED == 0 {
                return None;
            }
            polygon.reverse();
        }
        let shading = self.stage.settings.shading;
        let first = corners[0];
        for corner in &mut corners {
            if cluster.flags & Cluster::PLAIN != 0 {
                corner.uv = first.uv;
            }
            if shading == Shading::Flat {
                (corner.light, corner.tint) = (first.light, first.tint);
            }
        }
        let is_tinted = mesh.is_shaded && cluster.flags & Cluster::TINTED != 0;
        let values = corners.map(|corner| {
            let texels = |axis: usize, bits: u8| {
                fixed::scale(corner.uv[axis].into(), i32::from(cluster.uv_shift.min(12) + bits) - 6)
            };
            let light = if is_tinted { tint_of(corner.tint, corner.light) } else { [corner.light; 3] };
            [texels(0, texture.width_bits), texels(1, texture.height_bits), light[0] << 6, light[1] << 6, light[2] << 6]
        });
        let is_even = corners.iter().all(|corner| corner.light == first.light);
        let ramp_count = if is_tinted { 3 } else { usize::from(!is_even) };

        let mut surface =
            Surface { texture: frame, light: (first.light >> 4) as u32, mip_bias: NO_MIPS, ..Surface::default() };
        let mut ramps = [Ramp::default(); 5];
        let flat = self.set_plane(&mut surface, corners.map(|corner| corner.point));
        surface.shift = self.set_ramps(flat.as_ref(), &values, &mut ramps[..2 + ramp_count]);
        surface.place = [ramps[0], ramps[1]];
        surface.flags = Surface::UNBOUNDED
            | Surface::flags_for(texture)
            | if is_tinted { Surface::TINTED } else { 0 }
            | if matches!(shading, Shading::Gouraud | Shading::Flat) { Surface::UNTEXTURED } else { 0 };
        if self.stage.settings.mips {
            surface.mip_bias = self.mip_bias(&surface, &corners, &values);
        }
        let w = mesh.sorting_w.unwrap_or_else(|| corners.iter().map(|corner| (corner.point.0[2] >> 8) * 85).sum());
        Phase::of(texture).apply(&mut rules, &self.stage, number, self.stage.depth_at(&self.frustum, w));
        self.add_polygon(
            &polygon,
            Head::new(Kind::Loose, mesh.file, mesh.subject),
            &rules,
            surface,
            &ramps[2..2 + ramp_count],
            far_w,
        );
        Some(())
    }

    /// Lists `polygon`, of which no part has a `w` over `far_w`, as a part of an object.
    #[inline(never)]
    pub(super) fn add_polygon(
        &mut self,
        polygon: &ScreenPolygon,
        head: Head,
        rules: &Rules,
        surface: Surface,
        ramps: &[Ramp],
        far_w: i32,
    ) {
        Shape::each(polygon, |shape| {
            let mut surface = surface;
            set_range(&mut surface, &self.stage, shape, |surface| nearness_of(&self.frustum, far_w, surface.exponent));
            self.arena.add_loose(shape, head, rules, &surface, ramps);
        });
    }

    /// Gives `surface` the depth of the plane through `points`. If that is seen edge on, gives it the first one's.
    #[inline(never)]
    pub(super) fn set_plane(&self, surface: &mut Surface, points: [ClipPoint; 3]) -> Option<Flat> {
        let flat = Flat::new(points, self.frustum.depth_factor);
        (surface.nearness, surface.exponent) = match &flat {
            Some(flat) => (
                self.screen.clip_gradient(flat.normal.map(|part| fixed::mul_q17(part, flat.inverse))),
                flat.exponent as i8,
            ),
            None => even_nearness(&self.frustum, points[0].0[2]),
        };
        flat
    }

    /// Fills each of `ramps` from its column of `values`, which has a row for each corner. Gives their shift.
    fn set_ramps(&self, flat: Option<&Flat>, values: &[[i32; 5]; 3], ramps: &mut [Ramp]) -> i8 {
        let rise = |corner: usize, column: usize| values[corner][column].wrapping_sub(values[0][column]);
        let largest = (0..ramps.len())
            .fold(1, |bits, column| bits | rise(1, column).unsigned_abs() | rise(2, column).unsigned_abs());
        let spare = largest.leading_zeros().saturating_sub(1);
        for (column, ramp) in ramps.iter_mut().enumerate() {
            ramp.base = values[0][column];
            let Some(flat) = flat else { continue };
            let weighted = |corner: usize, axis: usize| {
                fixed::mul_high(flat.weights[corner - 1][axis], rise(corner, column) << spare)
            };
            ramp.gradient = self.screen.clip_gradient(core::array::from_fn(|axis| {
                fixed::mul_q17(weighted(1, axis) + weighted(2, axis), flat.inverse)
            }));
        }
        flat.map_or(0, |flat| (flat.weight_shift + spare as i32 - 2).clamp(-64, 64) as i8)
    }

    /// Picks mips as the baker does for a face: by how many texels a metre of the first edge has.
    fn mip_bias(&self, surface: &Surface, corners: &[Corner; 3], values: &[[i32; 5]; 3]) -> i8 {
        let texels = values[0][0].abs_diff(values[1][0]).max(values[0][1].abs_diff(values[1][1]));
        let length = (0..3).map(|axis| corners[0].point.0[axis].abs_diff(corners[1].point.0[axis])).max().unwrap_or(0);
        let density_bits = texels.max(1).ilog2() as i32 - length.max(1).ilog2() as i32 + 6;
        (i32::from(surface.exponent) - 33 + density_bits - self.screen.focal_bits).clamp(-64, 64) as i8
    }
}

impl Flat {
    fn new([first, second, third]: [ClipPoint; 3], depth_factor: u16) -> Option<Self> {
        let from_first = |point: ClipPoint| core::array::from_fn(|axis| point.0[axis].wrapping_sub(first.0[axis]));
        let (to_second, to_third) = (from_first(second), from_first(third));
        let ([normal], normal_shift) = narrowed([cross(to_second, to_third)]);
        let (weights, weights_shift) = narrowed([cross(to_third, first.0), cross(first.0, to_second)]);
        let volume: i64 = (0..3).map(|axis| fixed::mul_wide(normal[axis], first.0[axis])).sum();
        let ([[size, ..]], volume_shift) = narrowed([[volume.abs(), 0, 0]]);
        let inverse = Reciprocal::of(size as u32);
        let exponent = 14 + volume_shift - inverse.zeros as i32;
        let signed = |vector: [i32; 3]| if volume < 0 { vector.map(i32::wrapping_neg) } else { vector };
        (volume != 0 && (14..64).contains(&exponent)).then(|| Self {
            normal: signed(normal),
            weights: weights.map(signed),
            weight_shift: normal_shift - weights_shift,
            inverse: ((u32::from(inverse.mantissa) * u32::from(depth_factor)) >> 16) as u16,
            exponent,
        })
    }
}

fn cross(a: [i32; 3], b: [i32; 3]) -> [i64; 3] {
    let part =
        |one: usize, other: usize| fixed::mul_wide(a[one], b[other]).wrapping_sub(fixed::mul_wide(a[other], b[one]));
    [part(1, 2), part(2, 0), part(0, 1)]
}

/// `vectors` shifted until the largest part has 29 bits, and how far to the right that was.
fn narrowed<const COUNT: usize>(vectors: [[i64; 3]; COUNT]) -> ([[i32; 3]; COUNT], i32) {
    let zeros = vectors.as_flattened().iter().fold(1, |bits, part| bits | part.unsigned_abs()).leading_zeros().max(1);
    (vectors.map(|vector| vector.map(|part| (part << (zeros - 1) >> 34) as i32)), 35 - zeros as i32)
}

fn is_clockwise(polygon: &ScreenPolygon) -> bool {
    let first = polygon[0];
    let turns = polygon.windows(2).map(|pair| {
        fixed::mul_wide(pair[0].x - first.x, pair[1].y - first.y)
            - fixed::mul_wide(pair[1].x - first.x, pair[0].y - first.y)
    });
    turns.sum::<i64>() > 0
}
