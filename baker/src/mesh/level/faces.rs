//! Turns triangles into a level's faces and into the sheets that stop bodies.

use std::collections::BTreeMap;

use glam::{DVec3, DVec4, Vec3};
use postern_core::format::Texture;

use super::flat;
use super::planes::{PlaneId, Planes};
use crate::bvh::Bvh;
use crate::mesh::document::Triangle;
use crate::planar;
use crate::polygon::Polygon;
use crate::scene::{Face, Look, Material, Paint, Solid};

/// A part of one side of a triangle.
#[derive(Clone)]
pub struct Piece<'a> {
    pub triangle: &'a Triangle,
    pub polygon: Polygon,
    pub plane: PlaneId,
    pub cell: usize,
    /// Whether this is the back of the triangle.
    pub back: bool,
}

impl Piece<'_> {
    pub fn reversed(&self) -> Self {
        Self { polygon: self.polygon.reversed(), plane: self.plane.flipped(), back: !self.back, ..*self }
    }

    pub fn is_opaque(&self, materials: &[Material]) -> bool {
        materials[self.triangle.look].flags & Texture::SEE_THROUGH == 0
    }
}

/// The front of each triangle, in cell 0.
pub fn fronts<'a>(triangles: &'a [Triangle], planes: &mut Planes) -> Vec<Piece<'a>> {
    let polygons: Vec<_> = triangles.iter().map(Triangle::polygon).collect();
    let ids = planes.of_all(&polygons);
    let piece = |((triangle, polygon), plane)| Piece { triangle, polygon, plane, cell: 0, back: false };
    triangles.iter().zip(polygons).zip(ids).map(piece).collect()
}

/// Adds the backs of those that are two-sided.
pub fn with_backs(mut fronts: Vec<Piece>) -> Vec<Piece> {
    let backs: Vec<_> = fronts.iter().filter(|piece| piece.triangle.two_sided).map(Piece::reversed).collect();
    fronts.extend(backs);
    fronts
}

/// Paints the pieces. Where two overlap in a plane, a front hides a back, and a small triangle hides a large one.
pub fn paint(mut pieces: Vec<Piece>, planes: &Planes, materials: &[Material]) -> Vec<Face> {
    pieces.sort_by_cached_key(|piece| (piece.plane, piece.back, (piece.triangle.area_vector().length() * 1e6) as u64));
    let mut faces = Vec::new();
    for group in pieces.chunk_by(|a, b| a.plane == b.plane) {
        let boxes = Bvh::new(group.iter().map(|piece| flat::bounds(&piece.polygon)));
        for (index, piece) in group.iter().enumerate() {
            let mut polygons = vec![piece.polygon.clone()];
            for over in boxes.touching(&flat::bounds(&piece.polygon)).into_iter().filter(|&over| over < index) {
                if group[over].is_opaque(materials) && piece.is_opaque(materials) {
                    flat::subtract(&mut polygons, &group[over].polygon);
                }
            }
            let (plane, look) = (planes.get(piece.plane), Look::Textured(paint_of(piece.triangle, materials)));
            faces.extend(polygons.into_iter().map(|polygon| Face {
                polygon,
                plane,
                cell: piece.cell,
                look: look.clone(),
            }));
        }
    }
    faces
}

fn paint_of(triangle: &Triangle, materials: &[Material]) -> Paint {
    let [a, b, c] = triangle.positions();
    let normal = (b - a).cross(c - a);
    let slopes: [DVec3; 2] = [(c - a).cross(normal), normal.cross(b - a)].map(|it| it / normal.length_squared());
    let through = |[first, second, third]: [f64; 3]| -> DVec4 {
        let slope = slopes[0] * (second - first) + slopes[1] * (third - first);
        slope.extend(first - slope.dot(a))
    };
    let channel = |channel: usize| through(triangle.corners.map(|corner| corner.colour[channel].into()));
    let is_white = triangle.corners.iter().all(|corner| corner.colour.abs_diff_eq(Vec3::ONE, 0.002));
    Paint {
        material: triangle.look,
        uv: [0, 1].map(|axis| through(triangle.uvs().map(|uv| uv[axis]))),
        colour: (!is_white).then(|| [0, 1, 2].map(channel)),
        lit: triangle.lit,
        casts_shadow: materials[triangle.look].flags & Texture::SEE_THROUGH == 0,
    }
}

/// Joins the polygons that share a plane and a key.
pub fn merged_by<K: Ord + Copy>(
    polygons: impl IntoIterator<Item = (PlaneId, K, Polygon)>,
    planes: &Planes,
) -> Vec<(PlaneId, K, Polygon)> {
    let mut groups: BTreeMap<_, Vec<Polygon>> = BTreeMap::new();
    polygons.into_iter().for_each(|(plane, key, polygon)| groups.entry((plane, key)).or_default().push(polygon));
    let merge = |((plane, key), group): ((PlaneId, K), Vec<Polygon>)| {
        planar::merge(group, planes.get(plane).normal).into_iter().map(move |polygon| (plane, key, polygon))
    };
    groups.into_iter().flat_map(merge).collect()
}

pub fn sheets(pieces: &[Piece], planes: &Planes) -> Vec<Solid> {
    let merged = merged_by(pieces.iter().map(|piece| (piece.plane, (), piece.polygon.clone())), planes);
    let sheet = |(plane, (), polygon)| Solid { sides: vec![(planes.get(plane), polygon)], bodies_only: false };
    merged.into_iter().map(sheet).collect()
}
