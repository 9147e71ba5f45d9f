//! What the readers hand to the packer. All of it is in world metres, with Z up.

use glam::{DAffine3, DVec3, DVec4};
use image::RgbaImage;

use crate::mesh::ModelSource;
use crate::polygon::{Plane, Polygon};
use crate::terrain::Terrain;

/// Map units in a metre.
pub const UNITS_PER_METRE: f64 = postern_core::format::MAP_UNITS_PER_METRE as f64;
/// How far the world reaches from its origin, in metres.
pub const WORLD_REACH: f64 = 1024.0;

#[derive(Default)]
pub struct Scene {
    pub materials: Vec<Material>,
    pub level: Option<LevelSource>,
    pub models: Vec<ModelSource>,
}

/// A texture at its own size and colours. A plain colour is a picture of one texel.
#[derive(Clone, Default)]
pub struct Material {
    pub name: String,
    /// One picture, or the frames of an animation.
    pub frames: Vec<Picture>,
    /// `Texture` flags. With `CUT_OUT`, texels of alpha under 128 are holes.
    pub flags: u8,
}

#[derive(Clone, Default)]
pub struct Picture {
    pub image: RgbaImage,
    /// For each texel, whether it keeps its colour in any light. Empty if none does.
    pub glows: Vec<bool>,
}

#[derive(Default)]
pub struct LevelSource {
    /// The static faces, without the terrain's. None overlaps another in its plane, unless one is see-through.
    pub faces: Vec<Face>,
    pub cells: Vec<Cell>,
    pub portals: Vec<Portal>,
    pub cell_tree: CellTree,
    /// The static things that stop bodies, without the terrain.
    pub solids: Vec<Solid>,
    /// For a map, the world is first. A map's keys are as typed, so in map units.
    pub entities: Vec<Entity>,
    /// Lights that are not entities. Those of a map come from `entities`.
    pub lamps: Vec<Lamp>,
    pub props: Vec<Prop>,
    /// The terrain, and the outdoor cell that it lies in.
    pub terrain: Option<(Terrain, usize)>,
    /// The sky's material: one square picture that repeats.
    pub sky: Option<usize>,
    pub fog: Option<Fog>,
    /// The player's feet, and the heading in radians anticlockwise from +X.
    pub start: (DVec3, f64),
}

/// A one-sided polygon that is seen from one cell.
#[derive(Clone)]
pub struct Face {
    pub polygon: Polygon,
    pub plane: Plane,
    pub cell: usize,
    pub look: Look,
}

#[derive(Clone, PartialEq)]
pub enum Look {
    Textured(Paint),
    Sky,
    /// One side of a portal between layers. Rays that pass it enter `layer`.
    Opening {
        layer: u8,
    },
}

/// Each `DVec4` here is a function of position: `f.dot(point.extend(1.0))`.
#[derive(Clone, PartialEq)]
pub struct Paint {
    pub material: usize,
    /// Repeats of the texture across it, and down it from the top.
    pub uv: [DVec4; 2],
    /// Red, green and blue vertex colour, from 0 to 1; `None` for white.
    pub colour: Option<[DVec4; 3]>,
    /// Whether lights fall on it. Liquids are always fully bright.
    pub lit: bool,
    pub casts_shadow: bool,
}

#[derive(Clone, Default)]
pub struct Cell {
    pub name: Option<String>,
    pub layer: u8,
}

#[derive(Clone)]
pub struct Portal {
    pub polygon: Polygon,
    /// Equal, bit for bit, to the plane of the cell tree's node there, or to that plane flipped.
    pub plane: Plane,
    /// In front of the plane, and behind it.
    pub cells: [usize; 2],
    /// The entity whose opaque brushes, where the file puts them, hide all of the portal from both sides.
    pub door: Option<usize>,
}

/// Finds the cell at a point. No deeper than `MAX_TREE_DEPTH`.
#[derive(Clone, Default)]
pub enum CellTree {
    #[default]
    NoCell,
    Cell(usize),
    /// The plane, and the trees in front and behind.
    Split(Plane, Box<[CellTree; 2]>),
}

/// A convex volume.
#[derive(Clone)]
pub struct Solid {
    /// Its outward faces. A single one is a sheet without thickness, solid from both sides.
    pub sides: Vec<(Plane, Polygon)>,
    /// A clip brush stops bodies, but not the camera or rays.
    pub bodies_only: bool,
}

#[derive(Clone, Default)]
pub struct Entity {
    pub keys: Vec<(String, String)>,
    /// From its `origin` key or origin brush, else the middle of its brushes.
    pub origin: DVec3,
    /// Its line in the map, or 0.
    pub line: usize,
    /// The faces of a brush entity that can move. Their `cell` is unused.
    pub faces: Vec<Face>,
    /// The brushes of such an entity, or of a trigger.
    pub solids: Vec<Solid>,
}

impl Entity {
    pub fn get(&self, key: &str) -> Option<&str> {
        self.keys.iter().rev().find(|(name, _)| name == key).map(|(_, value)| value.as_str())
    }

    pub fn class(&self) -> &str {
        self.get("classname").unwrap_or_default()
    }

    /// The finite numbers that a key's value starts with.
    pub fn numbers(&self, key: &str) -> Vec<f64> {
        let words = self.get(key).unwrap_or_default().split_whitespace();
        words.map_while(|word| word.parse().ok().filter(|number: &f64| number.is_finite())).collect()
    }

    pub fn number(&self, key: &str) -> Option<f64> {
        self.numbers(key).first().copied()
    }
}

/// One of glTF's punctual lights.
#[derive(Clone)]
pub struct Lamp {
    /// `None` for a sun.
    pub position: Option<DVec3>,
    /// Where a sun or a spot shines.
    pub direction: DVec3,
    /// Candela, or lux for a sun, times the brightness of its colour.
    pub intensity: f64,
    pub range: Option<f64>,
    /// A spot's inner and outer half angles.
    pub cone: Option<[f64; 2]>,
}

/// One of the scene's models, standing still in the level.
#[derive(Clone)]
pub struct Prop {
    pub model: usize,
    pub transform: DAffine3,
}

#[derive(Clone, Copy)]
pub struct Fog {
    pub colour: [u8; 3],
    pub start: f64,
    pub end: f64,
}
