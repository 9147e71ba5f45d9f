//! A face on its way into the file, where it may be merged with others and cut.

use glam::{DVec2, DVec3, DVec4};
use postern_core::format::Texture;

use crate::polygon::{Aabb, Plane, Polygon, Side};
use crate::scene::{Face, Look, Material, Paint};

/// A piece that crosses a plane by less than this is not cut. It is under half a step of the vertex grid.
pub const OVERHANG: f64 = 4e-4;

#[derive(Clone)]
pub struct Piece<'a> {
    pub polygon: Polygon,
    pub bounds: Aabb,
    pub plane: Plane,
    pub look: &'a Look,
    pub cell: usize,
    pub layer: u8,
    pub origin: Origin,
    pub precedence: Precedence,
    /// The size of its texture in the source.
    pub texels: DVec2,
    /// The faces with vertex colours that it was merged from.
    pub tints: Vec<&'a Face>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Brushwork,
    /// Terrain that is always drawn.
    Terrain,
    /// A whole triangle of the terrain, at one of several levels of detail.
    TerrainLevel,
}

/// Which goes first of two pieces that overlap in one plane.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precedence {
    SeeThrough,
    Solid,
    Opening,
}

impl<'a> Piece<'a> {
    pub fn new(polygon: Polygon, plane: Plane, look: &'a Look, cell: usize, materials: &[Material]) -> Self {
        let (precedence, texels) = match look {
            Look::Textured(paint) => {
                let material = &materials[paint.material];
                let see_through = material.flags & Texture::SEE_THROUGH != 0;
                (if see_through { Precedence::SeeThrough } else { Precedence::Solid }, size_of_material(material))
            }
            Look::Sky => (Precedence::Solid, DVec2::ONE),
            Look::Opening { .. } => (Precedence::Opening, DVec2::ONE),
        };
        let (bounds, origin) = (Aabb::around(polygon.0.iter().copied()), Origin::Brushwork);
        Self { polygon, bounds, plane, look, cell, layer: 0, origin, precedence, texels, tints: Vec::new() }
    }

    pub fn of_face(face: &'a Face, layer: u8, materials: &[Material]) -> Self {
        let piece = Self::new(face.polygon.clone(), face.plane, &face.look, face.cell, materials);
        let tints = piece.paint().and_then(|paint| paint.colour).map(|_| face).into_iter().collect();
        Self { layer, tints, ..piece }
    }

    /// The same surface with another outline.
    pub fn reshaped(&self, polygon: Polygon) -> Self {
        Self { bounds: Aabb::around(polygon.0.iter().copied()), polygon, tints: self.tints.clone(), ..*self }
    }

    pub fn paint(&self) -> Option<&'a Paint> {
        paint_of(self.look)
    }

    pub fn side(&self, plane: &Plane) -> Side {
        self.polygon.side_within(OVERHANG, plane)
    }

    /// The parts in front of `plane` and behind it. A piece in the plane goes to the side that it faces.
    pub fn split(self, plane: &Plane) -> [Option<Self>; 2] {
        match self.side(plane) {
            Side::Both => self.polygon.clone().split(plane).map(|part| part.map(|part| self.reshaped(part))),
            Side::Front => [Some(self), None],
            Side::On if self.plane.normal.dot(plane.normal) > 0.0 => [Some(self), None],
            Side::Back | Side::On => [None, Some(self)],
        }
    }

    /// Whether some ray meets the front of this piece and then the front of `other`, in a way that matters.
    pub fn can_hide(&self, other: &Self) -> bool {
        // The stencil keeps layers apart, as long as each is in order with the openings.
        if self.layer != other.layer && self.precedence.max(other.precedence) != Precedence::Opening {
            return false;
        }
        match other.side(&self.plane) {
            Side::Front => false,
            Side::Back | Side::Both => matches!(self.side(&other.plane), Side::Front | Side::Both),
            Side::On => {
                self.precedence < other.precedence
                    && self.plane.normal.dot(other.plane.normal) > 0.0
                    && self.bounds.grown(OVERHANG).touches(&other.bounds)
            }
        }
    }

    /// The vertex colour at a point of its plane, carried on past its edges.
    pub fn colour_at(&self, point: DVec3) -> DVec3 {
        let outside = |face: &Face| {
            edge_planes(&face.polygon, face.plane.normal).map(|edge| edge.distance(point)).fold(f64::MIN, f64::max)
        };
        let nearest = self.tints.iter().map(|face| (outside(face), face)).min_by(|a, b| a.0.total_cmp(&b.0));
        let colour = nearest.and_then(|(_, face)| paint_of(&face.look)?.colour);
        colour.map_or(DVec3::ONE, |colour| DVec3::from_array(colour.map(|channel| value_at(channel, point))))
    }
}

pub fn paint_of(look: &Look) -> Option<&Paint> {
    if let Look::Textured(paint) = look { Some(paint) } else { None }
}

pub fn size_of_material(material: &Material) -> DVec2 {
    material.frames.first().map_or(DVec2::ONE, |frame| glam::UVec2::from(frame.image.dimensions()).as_dvec2())
}

/// The value of a function of position.
pub fn value_at(function: DVec4, point: DVec3) -> f64 {
    function.dot(point.extend(1.0))
}

/// The planes that stand on a polygon's edges and face outwards.
pub fn edge_planes(polygon: &Polygon, normal: DVec3) -> impl Iterator<Item = Plane> + '_ {
    polygon.edges().filter_map(move |(a, b)| Some(Plane::through((b - a).cross(normal).try_normalize()?, a)))
}

pub fn bounds_of(pieces: &[Piece]) -> Aabb {
    pieces.iter().fold(Aabb::EMPTY, |bounds, piece| bounds.union(&piece.bounds))
}
