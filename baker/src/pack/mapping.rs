//! Rounds the way a texture lies on a piece to a record, which also fixes the grid of its light samples.

use glam::{DMat3, DVec2, DVec3, DVec4, IVec2};
use postern_core::format::{Axis, Mapping};
use rustc_hash::FxHashMap;

use super::piece::{Origin, Piece, value_at};
use super::texture::Placed;
use crate::polygon::{Aabb, Plane};
use crate::scene::Paint;
use crate::writer::{self, Writer};

/// A mapping serves for another while it is off by less than this many texels.
const TOLERANCE: f64 = 0.1;
/// How far a light map may miss a vertex colour before it is made finer, and how often it may be halved.
const COLOUR_TOLERANCE: f64 = 0.025;
const MAX_HALVINGS: u8 = 2;
/// How often one that holds only vertex colours may be doubled instead. Fewer samples are faster to draw.
const MAX_DOUBLINGS: u8 = 3;
/// The most samples along one side of a light map.
pub const MAX_SAMPLES: i32 = u8::MAX as i32;
/// One texel in Q12.
const TEXEL: f64 = 4096.0;

/// The light samples on a plane.
pub struct Grid {
    /// The sample column and row, as functions of position.
    functions: [DVec4; 2],
    offset: f64,
    inverse: DMat3,
}

impl Grid {
    pub fn new(axes: &[Axis; 2], piece: &Piece) -> Self {
        let plane = grid_plane(piece);
        let functions = axes.map(|axis| texel_function(&axis) * TEXEL / f64::from(1 << axis.light_shift));
        let inverse =
            DMat3::from_cols(functions[0].truncate(), functions[1].truncate(), plane.normal).transpose().inverse();
        Self { functions, offset: plane.offset, inverse }
    }

    pub fn place(&self, point: DVec3) -> DVec2 {
        DVec2::from_array(self.functions.map(|function| value_at(function, point)))
    }

    pub fn point(&self, sample: IVec2) -> DVec3 {
        self.inverse * (sample.as_dvec2() - self.place(DVec3::ZERO)).extend(self.offset)
    }
}

/// All the terrain shares one level grid.
fn grid_plane(piece: &Piece) -> Plane {
    if piece.origin == Origin::Brushwork { piece.plane } else { Plane { normal: DVec3::Z, offset: 0.0 } }
}

fn texel_function(axis: &Axis) -> DVec4 {
    let direction = DVec3::from_array(axis.direction.map(f64::from)) * libm::exp2(f64::from(axis.exponent) - 14.0);
    direction.extend(f64::from(axis.offset) / TEXEL)
}

pub struct Mappings {
    /// The distance wanted between light samples, in metres.
    spacing: f64,
    /// Those written, under what they are without their offsets.
    written: FxHashMap<Mapping, Vec<(u32, Mapping)>>,
}

impl Mappings {
    pub fn new(spacing: f64) -> Self {
        Self { spacing, written: FxHashMap::default() }
    }

    /// The mapping for a piece, and its index. `is_lit` says that light falls on it.
    pub fn find(
        &mut self,
        piece: &Piece,
        paint: &Paint,
        texture: &Placed,
        is_lit: bool,
        writer: &mut Writer,
    ) -> (u32, Mapping) {
        let normal = grid_plane(piece).normal;
        let exact = [0, 1].map(|axis| paint.uv[axis] * texture.size[axis]);
        let density = exact.map(|function| function.truncate().reject_from_normalized(normal).length());
        let mut axes = [0, 1].map(|axis| self.round(exact[axis], density[axis], texture.size[axis], piece));
        for _ in 0..MAX_HALVINGS {
            let finer = axes.map(|axis| Axis { light_shift: (axis.light_shift - 1).max(8), ..axis });
            if !holds_colours(&Grid::new(&axes, piece), piece) && fits(&Grid::new(&finer, piece), piece) {
                axes = finer;
            }
        }
        for axis in (0..MAX_DOUBLINGS).flat_map(|_| [0, 1]).filter(|_| !is_lit && !piece.tints.is_empty()) {
            let mut coarser = axes;
            coarser[axis].light_shift = (axes[axis].light_shift + 1).min(24);
            if holds_colours(&Grid::new(&coarser, piece), piece) {
                axes = coarser;
            }
        }
        // A texel is then 1 to 2 pixels wide on a face seen head on.
        let mip_bias = (0.25 - libm::log2(density[0] * density[1]) / 2.0).round() as i16;
        let mapping = Mapping { axes, texture: texture.index, mip_bias };

        let serves = |other: &Mapping| {
            (0..2).all(|axis| {
                let (ours, theirs) = (&axes[axis], &other.axes[axis]);
                let period = period(ours.light_shift, texture.size[axis]);
                let difference = (f64::from(ours.offset) - f64::from(theirs.offset)) / TEXEL;
                (difference - (difference / period).round() * period).abs() < TOLERANCE
            })
        };
        let family = Mapping { axes: axes.map(|axis| Axis { offset: 0, ..axis }), ..mapping };
        let family = self.written.entry(family).or_default();
        family.iter().rev().take(256).find(|(_, other)| serves(other)).copied().unwrap_or_else(|| {
            let entry = (writer.push(mapping), mapping);
            family.push(entry);
            entry
        })
    }

    /// The axis for a function that gives texels. Its rounded direction is truest at the middle of the piece.
    fn round(&self, exact: DVec4, density: f64, size: f64, piece: &Piece) -> Axis {
        // An axis that mostly points out of the plane would waste its bits there.
        let is_steep = exact.truncate().length() > 4.0 * density;
        let gradient = if is_steep { exact.truncate().reject_from(piece.plane.normal) } else { exact.truncate() };
        let exponent = (libm::log2(gradient.length()) - 1e-5).ceil().clamp(-8.0, 14.0);
        let mut axis = Axis {
            direction: writer::direction((gradient / libm::exp2(exponent)).clamp_length_max(1.0)),
            exponent: exponent as i8,
            light_shift: (libm::log2(density * self.spacing * TEXEL) + 0.58).clamp(8.0, 24.0) as u8,
            offset: 0,
        };
        let centre = piece.polygon.centre();
        let offset = value_at(exact - texel_function(&axis), centre).rem_euclid(period(axis.light_shift, size));
        axis.offset = (offset * TEXEL).round() as i32;
        axis
    }
}

/// After how many texels both the texture and the grid of light samples repeat.
fn period(light_shift: u8, size: f64) -> f64 {
    size.max(f64::from(1 << light_shift) / TEXEL)
}

fn fits(grid: &Grid, piece: &Piece) -> bool {
    let places = piece.polygon.0.iter().map(|&point| grid.place(point).extend(0.0));
    Aabb::around(places).size().max_element() < f64::from(MAX_SAMPLES - 3)
}

/// Whether blending between samples on `grid` gives the piece's vertex colours where they bend.
fn holds_colours(grid: &Grid, piece: &Piece) -> bool {
    let is_held = |point: DVec3| {
        let place = grid.place(point);
        let (first, share) = (place.floor().as_ivec2(), place - place.floor());
        let at = |x, y| piece.colour_at(grid.point(first + IVec2::new(x, y))).clamp(DVec3::ZERO, DVec3::splat(1.5));
        let blend = at(0, 0).lerp(at(1, 0), share.x).lerp(at(0, 1).lerp(at(1, 1), share.x), share.y);
        blend.abs_diff_eq(piece.colour_at(point), COLOUR_TOLERANCE)
    };
    let edges = piece.tints.iter().flat_map(|face| face.polygon.edges()).chain(piece.polygon.edges());
    let points = edges.flat_map(|(a, b)| [0.0, 0.07, 0.17, 0.27, 0.37, 0.5].map(|share| a.lerp(b, share)));
    points.filter(|&point| piece.bounds.grown(1e-3).touches(&Aabb::around([point]))).all(is_held)
}
