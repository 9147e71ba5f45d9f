//! What stands in the way of light.

use std::f64::consts::TAU;

use glam::DVec3;
use postern_core::format::OUTDOORS;

use super::sources::FAR;
use super::tracer::{Boxes, Segment, Tracer};
use crate::mesh::ModelSource;
use crate::polygon::{Aabb, Polygon};
use crate::scene::{LevelSource, Look};

/// The share of sunlight that a sprite stops through its middle.
const SPRITE_SHADE: f64 = 0.75;
/// A buried sample can darken what lies within this many metres: the diagonal of a light map's square.
const BLEED: f64 = 0.72;
/// Nobody sees into a gap lower than this, in metres.
const CRACK: f64 = 0.125;

#[derive(Clone, Copy, PartialEq)]
enum Solid {
    Face,
    Prop,
}

/// What matters only to a ray in some layer.
#[derive(Clone, Copy)]
enum Layered {
    Terrain,
    Opening { layer: u8 },
}

/// A sprite turns, so it shades as a soft ball.
struct Blob {
    centre: DVec3,
    radius: f64,
}

pub struct Shadows {
    solids: Tracer<Solid>,
    sky_faces: Tracer<()>,
    layered: Tracer<Layered>,
    blobs: Boxes<Blob>,
    /// Whether a ray that meets nothing has reached the sky, and not the void around a sealed level.
    is_open: bool,
}

impl Shadows {
    pub fn new(level: &LevelSource, models: &[ModelSource]) -> Self {
        let (mut solids, mut sky_faces, mut layered, mut blobs) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let movers = level.entities.iter().filter(|entity| entity.number("_shadow") == Some(1.0));
        for face in level.faces.iter().chain(movers.flat_map(|entity| &entity.faces)) {
            match face.look {
                Look::Textured(ref paint) if paint.casts_shadow => solids.extend(fan(&face.polygon, Solid::Face)),
                Look::Textured(_) => {}
                Look::Sky => sky_faces.extend(fan(&face.polygon, ())),
                Look::Opening { layer } => layered.extend(fan(&face.polygon, Layered::Opening { layer })),
            }
        }
        let is_open = sky_faces.is_empty() || !layered.is_empty() || level.terrain.is_some();
        match &level.terrain {
            Some((terrain, _)) => {
                layered.extend(terrain.triangles().into_iter().map(|corners| (corners, Layered::Terrain)))
            }
            None => layered.clear(),
        }
        let shapes: Vec<_> = models.iter().map(ModelSource::triangles).collect();
        for prop in &level.props {
            let placed =
                shapes[prop.model].iter().map(|corners| corners.map(|corner| prop.transform.transform_point3(corner)));
            if models[prop.model].is_sprite() {
                blobs.push(Blob::within(Aabb::around(placed.flatten())));
            } else {
                solids.extend(placed.map(|corners| (corners, Solid::Prop)));
            }
        }
        let blobs = Boxes::new(blobs, |blob| Aabb::around([blob.centre]).grown(blob.radius));
        Self {
            solids: Tracer::new(solids),
            sky_faces: Tracer::new(sky_faces),
            layered: Tracer::new(layered),
            blobs,
            is_open,
        }
    }

    /// Whether light passes between a point in `layer` and another.
    pub fn is_clear(&self, from: DVec3, to: DVec3, layer: u8) -> bool {
        let (direction, length) = (to - from).normalize_and_length();
        let segment = Segment { from, direction, length };
        length == 0.0 || self.passes(segment, layer) && self.sky_faces.misses(segment)
    }

    /// The share of the light from a direction of the sky that reaches a point in `layer`.
    pub fn sky(&self, from: DVec3, direction: DVec3, layer: u8) -> f64 {
        let endless = Segment { from, direction, length: FAR };
        let segment = match self.sky_faces.crossings(endless).iter().find(|crossing| crossing.from_front) {
            Some(crossing) => Segment { length: crossing.distance, ..endless },
            None if self.is_open => endless,
            None => return 0.0,
        };
        if !self.passes(segment, layer) {
            return 0.0;
        }
        let mut share = 1.0;
        self.blobs.each_along(segment, |blob| share *= blob.lets_through(segment));
        share
    }

    fn passes(&self, segment: Segment, layer: u8) -> bool {
        self.solids.misses(segment) && !self.meets_terrain(segment, layer)
    }

    /// Terrain runs through cellars, so it stops a ray only outdoors. It does so only from above, so that a sample
    /// which rounding has left under it is still lit.
    fn meets_terrain(&self, segment: Segment, mut layer: u8) -> bool {
        for crossing in self.layered.crossings(segment).iter().filter(|crossing| crossing.from_front) {
            match crossing.tag {
                Layered::Terrain if layer == OUTDOORS => return true,
                Layered::Terrain => {}
                Layered::Opening { layer: beyond } => layer = beyond,
            }
        }
        false
    }

    /// If `point`, just above a surface, is inside something or under it: the nearest places along that surface
    /// that are not.
    pub fn ways_out(&self, point: DVec3, normal: DVec3) -> Vec<DVec3> {
        // Most dark places are in the open, which one search shows as well as nine rays do.
        let aside = (1.0 - normal * normal).max(DVec3::ZERO).map(f64::sqrt) * BLEED;
        let reach = Aabb::around([point - aside, point + aside, point + normal * CRACK]);
        if !self.solids.has_any_near(reach.grown(1e-3)) {
            return Vec::new();
        }
        let is_covered = |from| !self.solids.misses(Segment { from, direction: normal, length: CRACK });
        let in_crack = is_covered(point);
        let (across, along) = normal.any_orthonormal_pair();
        let way_out = |eighth: u8| {
            let (sin, cos) = libm::sincos(TAU * f64::from(eighth) / 8.0);
            let way = Segment { from: point, direction: across * cos + along * sin, length: BLEED };
            let crossings = self.solids.crossings(way);
            let faces = |from_front| {
                crossings
                    .iter()
                    .find(|crossing| crossing.from_front == from_front && (from_front || crossing.tag == Solid::Face))
            };
            let wall = faces(true).map_or(f64::INFINITY, |crossing| crossing.distance);
            let distance = match faces(false) {
                Some(exit) => exit.distance + super::LIFT,
                None if in_crack => {
                    (1..=6).map(|step| BLEED * f64::from(step) / 6.0).find(|&to| !is_covered(way.at(to)))?
                }
                None => return None,
            };
            (distance < wall).then(|| (distance, way.at(distance)))
        };
        let ways: Vec<_> = (0..8).filter_map(way_out).collect();
        let nearest = ways.iter().map(|&(distance, _)| distance).fold(f64::INFINITY, f64::min);
        ways.into_iter().filter(|&(distance, _)| distance < 1.1 * nearest).map(|(_, place)| place).collect()
    }
}

impl Blob {
    /// The largest ball at the top of a sprite, where a tree has its crown.
    fn within(bounds: Aabb) -> Self {
        let radius = bounds.size().truncate().max_element().min(bounds.size().z).max(1e-3) / 2.0;
        Self { centre: bounds.centre().with_z(bounds.max.z - radius), radius }
    }

    fn lets_through(&self, segment: Segment) -> f64 {
        let nearest = segment.at((self.centre - segment.from).dot(segment.direction).clamp(0.0, segment.length));
        let depth = 1.0 - nearest.distance_squared(self.centre) / (self.radius * self.radius);
        1.0 - SPRITE_SHADE * (2.0 * depth).clamp(0.0, 1.0)
    }
}

fn fan<T: Copy>(polygon: &Polygon, tag: T) -> impl Iterator<Item = ([DVec3; 3], T)> {
    polygon.0.windows(2).skip(1).map(move |pair| ([polygon.0[0], pair[0], pair[1]], tag))
}
