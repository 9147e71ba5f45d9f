//! A map's `light*` entities and its worldspawn's light keys, with the meanings that ericw-tools gives them.

use glam::DVec3;

use super::sources::{Falloff, Lamp, Sources, Spot, Sun, brightness_of, direction};
use crate::Error;
use crate::options::Context;
use crate::polygon::{Aabb, Plane, Polygon};
use crate::scene::{Entity, LevelSource, Look, Material};

/// Metres in a map unit.
const UNIT: f64 = 1.0 / 32.0;
/// A face that glows gets a lamp for each piece of at most this size, in metres.
const SURFACE_PIECE: f64 = 128.0 * UNIT;
const START_OFF: u32 = 1;

pub fn add(sources: &mut Sources, level: &LevelSource, materials: &[Material], context: &Context) {
    let Some(world) = level.entities.first() else { return };
    let reader = Reader { level, world, context };
    reader.add_world(sources);
    for entity in level.entities.iter().filter(|entity| entity.class().starts_with("light") && !starts_off(entity)) {
        let (light, aim) = (light_of(entity), reader.aim(entity));
        if entity.number("_sun").is_some_and(|on| on != 0.0) {
            sources.suns.push(reader.sun(entity, light, aim.unwrap_or(DVec3::NEG_Z), entity.number("_deviance")));
        } else if let Some(texture) = entity.get("_surface") {
            sources.lamps.extend(reader.on_faces(entity, reader.lamp(entity, light, aim), texture, materials));
        } else {
            sources.lamps.push(reader.lamp(entity, light, aim));
        }
    }
}

struct Reader<'a> {
    level: &'a LevelSource,
    world: &'a Entity,
    context: &'a Context<'a>,
}

impl Reader<'_> {
    fn add_world(&self, sources: &mut Sources) {
        let world = self.world;
        let light =
            |keys: &[&str], colour| first(world, keys).unwrap_or(0.0).max(0.0) * colour_brightness(world, colour);
        sources.least = light(&["_minlight", "light"], "_minlight_color");
        sources.sky = [light(&["_sunlight2"], "_sunlight2_color"), light(&["_sunlight3"], "_sunlight3_color")];
        let sunlight = light(&["_sunlight", "_sun_light"], "_sunlight_color");
        if sunlight > 0.0 {
            let aim = ["_sun_mangle", "_sunlight_mangle", "_sun_angle"].iter().find_map(|key| mangle(world, key));
            sources.suns.push(self.sun(
                world,
                sunlight,
                aim.unwrap_or(DVec3::NEG_Z),
                world.number("_sunlight_penumbra"),
            ));
        }
    }

    fn sun(&self, entity: &Entity, light: f64, aim: DVec3, penumbra: Option<f64>) -> Sun {
        let radius = penumbra.unwrap_or(0.0).clamp(1.0, 45.0).to_radians();
        Sun { towards: -aim, light, slant: self.slant(entity), radius }
    }

    fn slant(&self, entity: &Entity) -> f64 {
        let keys = ["_anglescale", "_anglesense"];
        first(entity, &keys).filter(|&slant| slant >= 0.0).or(first(self.world, &keys)).unwrap_or(0.5).clamp(0.0, 1.0)
    }

    /// Where a spot or a sun shines.
    fn aim(&self, entity: &Entity) -> Option<DVec3> {
        let Some(name) = entity.get("target").filter(|name| !name.is_empty()) else { return mangle(entity, "mangle") };
        let target = self.level.entities.iter().find(|target| target.get("targetname") == Some(name));
        if target.is_none() {
            self.warn(entity, format!("nothing has the targetname `{name}`, so this light is not aimed at it"));
        }
        target.and_then(|target| (target.origin - entity.origin).try_normalize()).or_else(|| mangle(entity, "mangle"))
    }

    fn lamp(&self, entity: &Entity, light: f64, aim: Option<DVec3>) -> Lamp {
        let falloff = match entity.number("delay").unwrap_or(0.0) as i32 {
            0 => Falloff::Linear,
            1 => Falloff::Inverse,
            2 => Falloff::InverseSquare,
            3 => Falloff::None,
            4 => Falloff::Fill,
            5 => Falloff::SoftInverseSquare,
            delay => {
                self.warn(entity, format!("a light's delay is from 0 to 5, not {delay}; 0 is used"));
                Falloff::Linear
            }
        };
        let positive = |entity: &Entity, key| entity.number(key).filter(|&number| number > 0.0);
        let fade = positive(entity, "wait").unwrap_or(1.0) * positive(self.world, "_dist").unwrap_or(1.0);
        // A dimmer colour lowers the light at each distance, and leaves its reach.
        let colour = colour_brightness(entity, "_color");
        let units = match falloff {
            Falloff::Linear => {
                positive(entity, "_falloff").map_or(1.0 / fade, |reach| reach / (light / colour).abs()) / colour
            }
            _ => 128.0 / fade,
        };
        Lamp {
            position: entity.origin,
            light,
            falloff,
            unit: units * UNIT,
            range: f64::INFINITY,
            slant: if falloff == Falloff::Fill { 0.0 } else { self.slant(entity) },
            spot: aim.map(|aim| spot(entity, aim)),
        }
    }

    /// Copies of `lamp` just in front of each face with this texture.
    fn on_faces(&self, entity: &Entity, lamp: Lamp, texture: &str, materials: &[Material]) -> Vec<Lamp> {
        let offset = entity.number("_surface_offset").filter(|&offset| offset != 0.0).unwrap_or(2.0) * UNIT;
        let is_spot = entity.number("_surface_spotlight").is_some_and(|on| on != 0.0);
        let has_texture = |look: &Look| match look {
            Look::Textured(paint) => {
                last_part(&materials[paint.material].name).eq_ignore_ascii_case(last_part(texture))
            }
            _ => false,
        };
        let faces = self.level.faces.iter().chain(self.level.entities.iter().flat_map(|entity| &entity.faces));
        let mut lamps: Vec<Lamp> = Vec::new();
        let mut taken = rustc_hash::FxHashSet::default();
        for face in faces.filter(|face| has_texture(&face.look)) {
            let normal = face.plane.normal;
            let spot = if is_spot { Some(spot(entity, normal)) } else { lamp.spot };
            let places = pieces(face.polygon.clone()).into_iter().map(|piece| piece.centre() + normal * offset);
            // One lamp in each square, however many faces the square was cut into.
            let square = |place: DVec3| ((place / SURFACE_PIECE).floor().as_ivec3(), (normal * 2.0).round().as_ivec3());
            lamps.extend(places.filter(|&place| taken.insert(square(place))).map(|position| Lamp {
                position,
                spot,
                ..lamp
            }));
        }
        if lamps.is_empty() {
            self.warn(entity, format!("no face has this light's _surface texture, `{texture}`"));
        }
        lamps
    }

    fn warn(&self, entity: &Entity, message: String) {
        self.context.warn(Error::at_line(self.context.source, entity.line, message));
    }
}

/// Only a light that something can switch can start off.
fn starts_off(entity: &Entity) -> bool {
    let flags = entity.number("spawnflags").unwrap_or(0.0) as u32;
    flags & START_OFF != 0 && entity.get("targetname").is_some_and(|name| !name.is_empty())
}

/// A texture's name without its folder.
fn last_part(name: &str) -> &str {
    name.rsplit('/').next().unwrap_or(name)
}

fn first(entity: &Entity, keys: &[&str]) -> Option<f64> {
    keys.iter().find_map(|key| entity.number(key))
}

fn light_of(entity: &Entity) -> f64 {
    let light = first(entity, &["light", "_light"]).filter(|&light| light != 0.0).unwrap_or(300.0);
    light.clamp(-1e6, 1e6) * colour_brightness(entity, "_color")
}

/// The key may lack its underscore, and the colour may be from 0 to 1 or from 0 to 255.
fn colour_brightness(entity: &Entity, key: &str) -> f64 {
    let colour = [key, &key[1..]].iter().find_map(|key| entity.numbers(key).first_chunk().copied());
    let colour = colour.map(DVec3::from_array).filter(|colour| colour.max_element() > 0.0).unwrap_or(DVec3::ONE);
    brightness_of((if colour.max_element() > 1.0 { colour / 255.0 } else { colour }).clamp(DVec3::ZERO, DVec3::ONE))
}

/// The direction that a key gives as heading and elevation, in degrees.
fn mangle(entity: &Entity, key: &str) -> Option<DVec3> {
    entity
        .numbers(key)
        .first_chunk()
        .map(|[heading, elevation]| direction(heading.to_radians(), elevation.to_radians()))
}

fn spot(entity: &Entity, direction: DVec3) -> Spot {
    let outer = entity.number("angle").filter(|&angle| angle > 0.0).unwrap_or(40.0).min(360.0);
    // A hard edge would show the light map's squares.
    let inner = entity.number("_softangle").filter(|&angle| angle > 0.0 && angle < outer).unwrap_or(0.8 * outer);
    Spot { direction, cone: [inner, outer].map(|angle| libm::cos(angle.to_radians() / 2.0)) }
}

/// Cuts a polygon along a grid of [`SURFACE_PIECE`].
fn pieces(polygon: Polygon) -> Vec<Polygon> {
    let bounds = Aabb::around(polygon.0.iter().copied());
    let middle = (bounds.centre() / SURFACE_PIECE).round() * SURFACE_PIECE;
    let room = (bounds.max - middle).min(middle - bounds.min);
    if room.max_element() < 8.0 * UNIT {
        return vec![polygon];
    }
    let halves = polygon.split(&Plane::through(DVec3::AXES[room.max_position()], middle));
    halves.into_iter().flatten().flat_map(pieces).collect()
}
