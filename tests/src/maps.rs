//! Builds small `.map` files. Coordinates are map units, 32 to the metre, and a box is its least and greatest corner.
//!
//! ```
//! let mut map = postern_tests::maps::Map::new();
//! map.room([0, 0, 0], [256, 256, 128]).room([272, 0, 0], [528, 256, 128]);
//! map.doorway([256, 96, 0], [272, 160, 96]).start([64, 128, 0], 0);
//! assert!(map.text().contains("info_player_start"));
//! ```

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::path::{Path, PathBuf};

use glam::{IVec3, Vec3};
use image::{DynamicImage, Rgb, RgbImage};
use postern::{Baked, Level};
use postern_bake::{Lighting, Options, Output};

/// How thick the shell of a room is.
pub const WALL: i32 = 16;

/// The metres of a place in map units.
pub fn metres(units: [i32; 3]) -> Vec3 {
    IVec3::from(units).as_vec3() / 32.0
}

/// A convex brush with one texture.
#[derive(Clone, Debug)]
pub struct Brush {
    /// Three points of each face, clockwise from outside.
    faces: Vec<[IVec3; 3]>,
    texture: String,
    /// The face that is a hint, if one is.
    hint: Option<usize>,
}

impl Brush {
    /// A box.
    pub fn block(min: [i32; 3], max: [i32; 3], texture: &str) -> Self {
        let faces = (0..3).flat_map(|axis| {
            let (first, second) = (IVec3::AXES[(axis + 1) % 3], IVec3::AXES[(axis + 2) % 3]);
            let (min, max) = (IVec3::from(min), IVec3::from(max));
            [[min, min + first, min + second], [max, max + second, max + first]]
        });
        Self { faces: faces.collect(), texture: texture.into(), hint: None }
    }

    /// What is left after cutting off all beyond the plane through `point` whose outward direction is `normal`.
    pub fn cut(mut self, point: [i32; 3], normal: [i32; 3]) -> Self {
        let (point, normal) = (IVec3::from(point), IVec3::from(normal));
        let across = normal.cross(IVec3::AXES[normal.abs().min_position()]);
        self.faces.push([point, point + normal.cross(across), point + across]);
        self
    }
}

#[derive(Clone, Debug, Default)]
struct Entity {
    keys: Vec<(String, String)>,
    brushes: Vec<Brush>,
}

/// A map being built.
#[derive(Clone, Debug, Default)]
pub struct Map {
    world: Entity,
    entities: Vec<Entity>,
    shells: Vec<[[i32; 3]; 2]>,
    hollows: Vec<[[i32; 3]; 2]>,
    images: BTreeMap<String, DynamicImage>,
}

impl Map {
    /// An empty map.
    pub fn new() -> Self {
        Self::default()
    }

    /// A hollow room with this inside, in a shell [`WALL`] thick. Rooms that overlap or touch are joined.
    pub fn room(&mut self, min: [i32; 3], max: [i32; 3]) -> &mut Self {
        self.shells.push([min.map(|side| side - WALL), max.map(|side| side + WALL)]);
        self.doorway(min, max)
    }

    /// Cuts a box out of the shells of all rooms.
    pub fn doorway(&mut self, min: [i32; 3], max: [i32; 3]) -> &mut Self {
        self.hollows.push([min, max]);
        self
    }

    /// A doorway to the outdoors, plugged with a `portal` brush.
    pub fn opening(&mut self, min: [i32; 3], max: [i32; 3]) -> &mut Self {
        self.doorway(min, max).block(min, max, "portal")
    }

    /// A boundary between cells: a box that is flat along one axis.
    pub fn hint(&mut self, min: [i32; 3], mut max: [i32; 3]) -> &mut Self {
        let axis = (0..3).find(|&axis| min[axis] == max[axis]).expect("a hint is flat");
        max[axis] += 1;
        self.brush(Brush { hint: Some(2 * axis), ..Brush::block(min, max, "skip") })
    }

    /// A box of the world, which nothing is cut out of.
    pub fn block(&mut self, min: [i32; 3], max: [i32; 3], texture: &str) -> &mut Self {
        self.brush(Brush::block(min, max, texture))
    }

    /// Any brush of the world.
    pub fn brush(&mut self, brush: Brush) -> &mut Self {
        self.world.brushes.push(brush);
        self
    }

    /// A key of the world.
    pub fn key(&mut self, name: &str, value: &str) -> &mut Self {
        self.world.keys.push((name.into(), value.into()));
        self
    }

    /// The player's start: the feet, and the heading in degrees.
    pub fn start(&mut self, [x, y, z]: [i32; 3], degrees: i32) -> &mut Self {
        self.point("info_player_start", [x, y, z + 24], &[("angle", &degrees.to_string())])
    }

    /// An entity without brushes.
    pub fn point(&mut self, class: &str, [x, y, z]: [i32; 3], keys: &[(&str, &str)]) -> &mut Self {
        self.entity(class, &[&[("origin", format!("{x} {y} {z}").as_str())], keys].concat(), [])
    }

    /// An entity with brushes.
    pub fn entity(
        &mut self,
        class: &str,
        keys: &[(&str, &str)],
        brushes: impl IntoIterator<Item = Brush>,
    ) -> &mut Self {
        let keys =
            [&[("classname", class)], keys].concat().into_iter().map(|(name, value)| (name.into(), value.into()));
        self.entities.push(Entity { keys: keys.collect(), brushes: brushes.into_iter().collect() });
        self
    }

    /// A picture to save beside the map, such as `hills.png`, or `textures/wall.png` in place of the made-up one.
    pub fn image(&mut self, path: &str, image: impl Into<DynamicImage>) -> &mut Self {
        self.images.insert(path.into(), image.into());
        self
    }

    /// The text of the `.map` file.
    pub fn text(&self) -> String {
        let mut text = String::new();
        for entity in self.all_entities() {
            text += "{\n";
            for (name, value) in &entity.keys {
                writeln!(text, "\"{name}\" \"{value}\"").unwrap();
            }
            for brush in &entity.brushes {
                text += "{\n";
                for (index, face) in brush.faces.iter().enumerate() {
                    let texture = if brush.hint == Some(index) { "hint" } else { &brush.texture };
                    let points = face.map(|IVec3 { x, y, z }| format!("( {x} {y} {z} )")).join(" ");
                    writeln!(text, "{points} {texture} 0 0 0 1 1").unwrap();
                }
                text += "}\n";
            }
            text += "}\n";
        }
        text
    }

    /// Writes the map and its pictures into `folder`, with a made-up one for each texture, and returns the map's path.
    pub fn save(&self, folder: &Path) -> PathBuf {
        std::fs::create_dir_all(folder.join("textures")).unwrap();
        let entities = self.all_entities();
        let on_brushes = entities.iter().flat_map(|entity| &entity.brushes).map(|brush| &brush.texture);
        let in_keys = entities.iter().flat_map(|entity| &entity.keys).filter(|(name, _)| name == "texture");
        for name in on_brushes.chain(in_keys.map(|(_, value)| value)).collect::<BTreeSet<_>>() {
            made_up_texture(name).save(folder.join(format!("textures/{}.png", name.replace('*', "#")))).unwrap();
        }
        for (path, image) in &self.images {
            image.save(folder.join(path)).unwrap();
        }
        let path = folder.join("test.map");
        std::fs::write(&path, self.text()).unwrap();
        path
    }

    /// Bakes it, with its own textures unless `options` names others.
    pub fn bake_with(&self, options: &Options) -> postern_bake::Result<Output> {
        let folder = tempfile::tempdir().unwrap();
        let textures = options.textures.clone().or(Some(folder.path().join("textures")));
        postern_bake::bake(&self.save(folder.path()), &Options { textures, ..options.clone() }, &|_, _| {})
    }

    /// Bakes it with fast light, and opens the level.
    pub fn level(&self) -> Level<'static> {
        let output = self.bake_with(&Options { lighting: Lighting::Fast, ..Options::default() }).unwrap();
        open(&output.bytes).level().unwrap()
    }

    fn all_entities(&self) -> Vec<Entity> {
        let mut world = self.world.clone();
        world.keys.insert(0, ("classname".into(), "worldspawn".into()));
        let carve = |blocks: Vec<_>, hollow| blocks.into_iter().flat_map(|block| without(block, hollow)).collect();
        let walls = self.hollows.iter().fold(self.shells.clone(), carve);
        world.brushes.extend(walls.into_iter().map(|[min, max]| Brush::block(min, max, "wall")));
        std::iter::once(world).chain(self.entities.iter().cloned()).collect()
    }
}

/// Opens an aligned copy of a baked file, which lasts as long as the test.
pub fn open(bytes: &[u8]) -> Baked<'static> {
    let copy: &mut [u8] = bytemuck::cast_slice_mut(vec![0u32; bytes.len().div_ceil(4)].leak());
    copy[..bytes.len()].copy_from_slice(bytes);
    Baked::open(copy).unwrap()
}

/// The boxes that make up `block` less `hollow`.
fn without(mut block: [[i32; 3]; 2], hollow: &[[i32; 3]; 2]) -> Vec<[[i32; 3]; 2]> {
    if (0..3).any(|axis| hollow[0][axis] >= block[1][axis] || hollow[1][axis] <= block[0][axis]) {
        return vec![block];
    }
    let mut pieces = Vec::new();
    for (axis, side) in [2, 1, 0].into_iter().flat_map(|axis| [(axis, 0), (axis, 1)]) {
        let (mut piece, cut) = (block, hollow[side][axis]);
        if block[0][axis] < cut && cut < block[1][axis] {
            (piece[1 - side][axis], block[side][axis]) = (cut, cut);
            pieces.push(piece);
        }
    }
    pieces
}

/// Tiles in two shades of a colour that depends on the name.
fn made_up_texture(name: &str) -> RgbImage {
    let mut random =
        fastrand::Rng::with_seed(name.bytes().fold(0, |seed: u64, byte| seed.rotate_left(7) ^ u64::from(byte)));
    let colour = [(); 3].map(|()| random.u8(80..));
    RgbImage::from_fn(32, 32, |x, y| Rgb(colour.map(|part| if (x / 16 + y / 16) % 2 == 0 { part } else { part - 48 })))
}
