//! Makes a brush as typed into a volume with painted faces.

use glam::{DAffine3, DVec3, DVec4};
use postern_core::format::Texture;

use super::geometry::{Brush, BrushFace, Filling, PlanePool, shape};
use super::parse::{TypedBrush, TypedFace};
use super::placed::Placed;
use super::projection::Projection;
use super::textures::{Library, plain_name};
use super::tools::Surface;
use crate::options::Context;
use crate::polygon::Aabb;
use crate::scene::{Entity, Look, Paint, UNITS_PER_METRE, WORLD_REACH};
use crate::{Error, Result};

pub struct Shaper<'a, 'b> {
    pub context: &'a Context<'a>,
    pub library: &'b mut Library<'a>,
    pub world: &'b Entity,
    pub pool: PlanePool,
    /// The texture of each sky face.
    pub skies: Vec<usize>,
}

/// A brush whose faces have no look yet, and each face as it was typed.
pub struct Shaped<'a> {
    pub brush: Brush,
    pub typed: Vec<(&'a TypedFace, Surface)>,
}

impl Shaped<'_> {
    pub fn has(&self, wanted: Surface) -> bool {
        self.typed.iter().any(|&(_, surface)| surface == wanted)
    }
}

impl Shaper<'_, '_> {
    /// `None`, with a warning, if the brush is degenerate.
    pub fn shape<'a>(&mut self, typed: &'a TypedBrush, placed: &Placed, entity: usize) -> Result<Option<Shaped<'a>>> {
        let in_metres = |point: DVec3| placed.transform.transform_point3(point) / UNITS_PER_METRE;
        let mut planes = Vec::new();
        for face in &typed.faces {
            let points = face.points.map(in_metres);
            match normal(points) {
                Some(normal) => planes.push((self.pool.through(normal, points[1]), face)),
                None => self.warn(placed, face.line, "this face is skipped: its three points lie in a line"),
            }
        }
        let is_far = |point: DVec3| point.abs().max_element() > WORLD_REACH;
        let too_far = || {
            let reach = WORLD_REACH * UNITS_PER_METRE;
            Error::at_line(&placed.file, typed.line, format!("this brush reaches beyond the limit of ±{reach} units"))
        };
        let polygons = match shape(&planes.iter().map(|&(plane, _)| plane).collect::<Vec<_>>()) {
            Ok(polygons) => polygons,
            Err(_) if planes.iter().any(|(plane, _)| is_far(plane.normal * plane.offset)) => return Err(too_far()),
            Err(cause) => {
                self.warn(placed, typed.line, &format!("this brush is skipped: {cause}"));
                return Ok(None);
            }
        };
        let (faces, kept): (Vec<_>, Vec<_>) = (planes.into_iter().zip(polygons))
            .filter_map(|((plane, face), polygon)| {
                Some((
                    BrushFace { plane, polygon: polygon?, look: None, opaque: false },
                    (face, Surface::of(&face.texture)),
                ))
            })
            .unzip();
        let bounds = Aabb::around(faces.iter().flat_map(|face| face.polygon.0.iter().copied()));
        if is_far(bounds.min) || is_far(bounds.max) {
            return Err(too_far());
        }
        let brush = Brush { faces, bounds, filling: Filling::Hollow, two_sided: false, source: (entity, typed.line) };
        Ok(Some(Shaped { brush, typed: kept }))
    }

    /// Gives a look to each face that is drawn. A paint's material is an entry of the library.
    pub fn paint(&mut self, shaped: &mut Shaped, placed: &Placed, casts_shadow: bool) -> Result<()> {
        for (face, &(typed, surface)) in shaped.brush.faces.iter_mut().zip(&shaped.typed) {
            if surface == Surface::Sky {
                self.skies.push(self.library.find(&typed.texture, 0, &placed.file, typed.line)?);
                (face.look, face.opaque) = (Some(Look::Sky), true);
            } else if surface.is_drawn() {
                let lit = surface != Surface::Liquid;
                let flags = self.flags(&typed.texture, surface, &placed.entity);
                let material = self.library.find(&typed.texture, flags, &placed.file, typed.line)?;
                let uv = self.uv(typed, material, placed);
                face.opaque = self.library.is_opaque(material);
                let casts_shadow = casts_shadow && lit && face.opaque;
                face.look = Some(Look::Textured(Paint { material, uv, colour: None, lit, casts_shadow }));
            }
        }
        Ok(())
    }

    fn flags(&self, texture: &str, surface: Surface, entity: &Entity) -> u8 {
        let name = plain_name(texture);
        let of_world =
            |kind: &str| self.world.number(&format!("_{kind}alpha")).or(self.world.number(&format!("{kind}alpha")));
        let of_liquid = || match ["lava", "tele", "slime"].into_iter().find(|kind| name[1..].starts_with(kind)) {
            Some("slime") => of_world("slime").or(of_world("water")),
            kind => of_world(kind.unwrap_or("water")),
        };
        let is_liquid = surface == Surface::Liquid;
        let alpha = entity.number("alpha").or(entity.number("_alpha")).or_else(|| is_liquid.then(of_liquid)?);
        // To Quake's engines an alpha of 0 is no alpha, and one near 1 looks more opaque than half and half.
        let is_faint = alpha.is_some_and(|alpha| alpha > 0.0 && alpha < 0.9);
        let stipples = |entity: &Entity| entity.number("_stipple").is_some_and(|value| value != 0.0);
        let is_own_stipple = entity.class() != "worldspawn" && stipples(entity);
        let see_through = match is_faint {
            _ if is_own_stipple || is_faint && stipples(self.world) => Texture::STIPPLE,
            true => Texture::BLEND,
            false => 0,
        };
        see_through
            | if is_liquid { Texture::RIPPLE } else { 0 }
            | if name.starts_with('{') { Texture::CUT_OUT } else { 0 }
    }

    /// The texture's repeats as functions of a place in the level, locked to the brush however its map is placed.
    fn uv(&self, face: &TypedFace, material: usize, placed: &Placed) -> [DVec4; 2] {
        let normal = normal(face.points).unwrap_or(DVec3::Z);
        let texels = face.projection.texels(normal).or_else(|| {
            self.warn(placed, face.line, "this face's texture axes do not span it, and are reset");
            Projection::PLAIN.texels(normal)
        });
        let to_typed = placed.transform.inverse() * DAffine3::from_scale(DVec3::splat(UNITS_PER_METRE));
        let size = self.library.size(material);
        [0, 1].map(|index| {
            let axis = texels.unwrap_or_default()[index] / size[index];
            let offset = axis.dot(to_typed.translation.extend(1.0));
            (to_typed.matrix3.transpose() * axis.truncate()).extend(offset.rem_euclid(1.0))
        })
    }

    pub fn warn(&self, placed: &Placed, line: usize, cause: &str) {
        self.context.warn(Error::at_line(&placed.file, line, cause));
    }
}

/// The outward normal of a face's three points; `None` if they lie in a line.
fn normal([a, b, c]: [DVec3; 3]) -> Option<DVec3> {
    let normal = (a - b).try_normalize()?.cross((c - b).try_normalize()?);
    (normal.length() > 1e-9).then(|| normal.normalize())
}
