//! Files to bake, pictures of the result, and brushes that can be traced without the baker.

use std::path::PathBuf;

use glam::{DMat3, DVec3};
use image::{Rgba, RgbaImage};
use postern::{Band, FrameList, Level, Movers, Settings, Shading, Stats, Viewpoint, format, rgb888};
use postern_bake::{Lighting, Options, Output};
use postern_tests::maps::{Map, open};

pub const WIDTH: usize = 96;
pub const HEIGHT: usize = 72;
pub const PLAIN: &str = "wall 0 0 0 1 1";

pub fn unlit() -> Options {
    Options { lighting: Lighting::None, ..Options::default() }
}

/// A folder that is removed when the test ends.
pub struct Folder(tempfile::TempDir);

impl Folder {
    /// It starts with the texture `wall`.
    pub fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.image("textures/wall.png", &letter_f());
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        std::fs::write(self.path(name), bytes).unwrap();
        self.path(name)
    }

    pub fn image(&self, name: &str, image: &RgbaImage) {
        image.save(self.path(name)).unwrap();
    }

    pub fn try_bake(&self, text: impl AsRef<[u8]>) -> postern_bake::Result<Output> {
        postern_bake::bake(&self.write("level.map", text), &unlit(), &|_, _| {})
    }

    pub fn bake(&self, text: impl AsRef<[u8]>) -> Output {
        self.try_bake(text).unwrap()
    }

    /// The line and the cause of the error that baking gives.
    pub fn refusal(&self, text: impl AsRef<[u8]>) -> (Option<usize>, String) {
        let error = self.try_bake(text).err().expect("it should be refused");
        (error.line, error.cause)
    }
}

pub fn bake(map: &Map) -> Output {
    map.bake_with(&unlit()).unwrap()
}

pub fn level(output: &Output) -> Level<'static> {
    open(&output.bytes).level().unwrap()
}

pub fn count<T: format::Record>(level: &Level) -> usize {
    level.file().section::<T>().len()
}

/// The map units of the place that the only warning names.
pub fn place_in_warning(output: &Output) -> DVec3 {
    let [warning] = &output.warnings[..] else { panic!("{:?} should be one warning", output.warnings) };
    let numbers = warning.rsplit_once('(').unwrap().1.trim_end_matches(')').split(' ');
    DVec3::from_slice(&numbers.map(|number| number.parse().unwrap()).collect::<Vec<_>>())
}

pub fn plain(colour: [u8; 3]) -> RgbaImage {
    RgbaImage::from_pixel(16, 16, Rgba([colour[0], colour[1], colour[2], 255]))
}

/// A white F on blue, 32 texels square.
pub fn letter_f() -> RgbaImage {
    RgbaImage::from_fn(32, 32, |x, y| match (x / 4, y / 4) {
        (1..3, 1..7) | (1..7, 1) | (1..5, 3) => Rgba([255; 4]),
        _ => Rgba([0, 0, 255, 255]),
    })
}

pub fn entity(class: &str, keys: &[(&str, &str)], brushes: &str) -> String {
    let keys: String = keys.iter().map(|(key, value)| format!("\"{key}\" \"{value}\"\n")).collect();
    format!("{{\n\"classname\" \"{class}\"\n{keys}{brushes}}}\n")
}

pub fn world(brushes: &str) -> String {
    entity("worldspawn", &[], brushes)
}

/// A box in map units, which can be turned.
#[derive(Clone, Copy)]
pub struct Block {
    pub centre: DVec3,
    pub half: DVec3,
    pub turn: DMat3,
}

impl Block {
    pub fn new(min: [i32; 3], max: [i32; 3]) -> Self {
        let [min, max] = [min, max].map(|corner| DVec3::from_array(corner.map(f64::from)));
        Self { centre: (min + max) / 2.0, half: (max - min) / 2.0, turn: DMat3::IDENTITY }
    }

    /// The six walls around this box.
    pub fn shell(&self) -> Vec<Self> {
        let wall = |axis: DVec3| Self {
            centre: self.centre + axis * (self.half + 8.0),
            half: DVec3::select(axis.cmpeq(DVec3::ZERO), self.half + 16.0, DVec3::splat(8.0)),
            turn: DMat3::IDENTITY,
        };
        DVec3::AXES.into_iter().flat_map(|axis| [wall(-axis), wall(axis)]).collect()
    }

    pub fn text(&self, texture: &str) -> String {
        self.text_with(|_| texture.to_owned())
    }

    /// `texture` gives what follows a face's points, from its normal before turning.
    pub fn text_with(&self, texture: impl Fn(DVec3) -> String) -> String {
        let face = |(axis, sign): (usize, f64)| {
            let [normal, first, second] = [0, 1, 2].map(|step| DVec3::AXES[(axis + step) % 3]);
            let points = [DVec3::ZERO, second * sign, first].map(|step| {
                let DVec3 { x, y, z } = self.centre + self.turn * ((normal * sign + step) * self.half);
                format!("( {x} {y} {z} )")
            });
            format!("{} {}\n", points.join(" "), texture(normal * sign))
        };
        format!("{{\n{}}}\n", (0..3).flat_map(|axis| [(axis, -1.0), (axis, 1.0)]).map(face).collect::<String>())
    }

    /// How far `point` is outside, along the block's own axes.
    pub fn clearance(&self, point: DVec3) -> f64 {
        ((self.turn.transpose() * (point - self.centre)).abs() - self.half).max_element()
    }

    /// How many times `ray` lies between `eye` and the block.
    pub fn trace(&self, eye: DVec3, ray: DVec3) -> f64 {
        let (from, along) = (self.turn.transpose() * (eye - self.centre), self.turn.transpose() * ray);
        let (low, high) = ((-self.half - from) / along, (self.half - from) / along);
        let (enters, leaves) = (low.min(high).max_element(), low.max(high).min_element());
        if 0.0 < enters && enters < leaves { enters } else { f64::INFINITY }
    }
}

pub fn texts(blocks: &[Block], texture: &str) -> String {
    blocks.iter().map(|block| block.text(texture)).collect()
}

/// A picture of a level, from an eye towards a point in map units.
pub struct Shot {
    eye: DVec3,
    forward: DVec3,
    pub pixels: Vec<u16>,
    /// In map units.
    pub depths: Vec<f64>,
    pub stats: Stats,
}

impl Shot {
    pub fn of(level: &Level, eye: [i32; 3], at: [i32; 3]) -> Self {
        let [eye, at] = [eye, at].map(|point| DVec3::from_array(point.map(f64::from)));
        Self::new(level, eye, at - eye, true)
    }

    pub fn new(level: &Level, eye: DVec3, forward: DVec3, portals: bool) -> Self {
        let size = Settings::new(WIDTH as u16, HEIGHT as u16);
        let settings = Settings { portals, mips: false, shading: Shading::Lit, ..size };
        let (mut words, movers) = (vec![0; 1 << 16], Movers::new(level));
        let list = FrameList::build(&mut words, &settings, 0..settings.height, |frame| {
            frame.look(Viewpoint::look_at((eye / 32.0).as_vec3(), (eye / 32.0 + forward.normalize()).as_vec3()));
            frame.level(level, &movers);
        });
        let (mut pixels, mut depth, mut depths) =
            (vec![0; WIDTH * HEIGHT], vec![0; WIDTH * HEIGHT], vec![f64::NAN; WIDTH * HEIGHT]);
        let mut band = Band::new(&settings, list.rows(), &mut pixels).with_depth(&mut depth);
        list.draw_probed(&mut band, &mut |sample| {
            depths[usize::from(sample.y) * WIDTH + usize::from(sample.x)] = f64::from(sample.depth) * 32.0;
        });
        Self { eye, forward: forward.normalize(), pixels, depths, stats: list.stats() }
    }

    /// Whether the middle of the picture has about this colour.
    pub fn shows(&self, colour: [u8; 3]) -> bool {
        let shown = rgb888(self.pixels[HEIGHT / 2 * WIDTH + WIDTH / 2]);
        (0..3).all(|part| shown[part].abs_diff(colour[part]) <= 16)
    }

    /// How far the middle of the picture is, in whole map units.
    pub fn reach(&self) -> f64 {
        self.depths[HEIGHT / 2 * WIDTH + WIDTH / 2].round()
    }

    /// How many pixels differ from those of `other`.
    pub fn differences(&self, other: &Self) -> usize {
        self.pixels.iter().zip(&other.pixels).filter(|(ours, theirs)| ours != theirs).count()
    }

    /// How many pixels have a depth that no ray through them finds among `blocks`.
    pub fn wrong_depths(&self, blocks: &[Block]) -> usize {
        let right = self.forward.cross(DVec3::Z).normalize();
        let (down, step) = (self.forward.cross(right), (f64::from(Viewpoint::FOV) / 2.0).tan() * 2.0 / HEIGHT as f64);
        let is_wrong = |&(index, &depth): &(usize, &f64)| {
            let (x, y) = ((index % WIDTH) as f64 - WIDTH as f64 / 2.0, (index / WIDTH) as f64 - HEIGHT as f64 / 2.0);
            let traced = [(0.5, 0.5), (0.3, 0.3), (0.7, 0.3), (0.3, 0.7), (0.7, 0.7)].map(|(across, below)| {
                let ray = self.forward + (right * (x + across) + down * (y + below)) * step;
                blocks.iter().map(|block| block.trace(self.eye, ray)).fold(f64::INFINITY, f64::min)
            });
            !traced.iter().any(|&low| depth >= 0.99 * low - 0.1)
                || !traced.iter().any(|&high| depth <= 1.01 * high + 0.1)
        };
        self.depths.iter().enumerate().filter(is_wrong).count()
    }
}
