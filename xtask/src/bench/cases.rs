//! The cases: their names, their inputs, and how each is run.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use postern::Baked;
use postern::format::MeshVertex;
use postern_bench::{Case, HEIGHT, Task, WIDTH};

use super::inputs::Source;

/// The rooms in the `rooms` workload.
const ROOMS: u32 = 64;

/// A case, before anything is baked.
#[derive(Clone)]
pub struct Spec {
    pub name: String,
    pub case: Case,
    pub source: Source,
    pub rate: Rate,
}

/// What to say about a case's mean, beyond the number.
#[derive(Clone)]
pub enum Rate {
    None,
    /// The cost of each of some things, beyond the mean of another case if one is named.
    Each(Things, Option<&'static str>),
    /// Its size beside the mean of another case.
    ShareOf(String),
}

#[derive(Clone, Copy)]
pub enum Things {
    Pixels,
    Vertices,
    Bytes,
    Crowd,
}

pub fn workloads() -> Vec<Spec> {
    let names = ["hall/lit", "hall/textured", "rooms/lit", "knot-small/lit", "knot/lit", "knot/gouraud", "knot/flat"];
    names.map(|name| workload(name, ROOMS)).into()
}

fn workload(name: &'static str, rooms: u32) -> Spec {
    let (scene, shading) = name.split_once('/').expect("a scene and a shading");
    let shading = Case::SHADINGS.iter().position(|&(_, known)| known == shading).expect("a known shading") as u8;
    let source = Source::Workload { scene, rooms };
    Spec { name: name.to_owned(), case: Case { shading, ..Case::default() }, source, rate: Rate::None }
}

pub fn features() -> Vec<Spec> {
    let scene = |name: &str, file, task, rate| {
        let spec = Spec::new(name, Source::Feature(file), task);
        Spec { rate, ..spec }
    };
    let added = |things, to| Rate::Each(things, Some(to));
    let surface = |file: &'static str| {
        let name = format!("surface/{}", Path::new(file).with_extension("").display());
        scene(&name, file, Task::Draw, added(Things::Pixels, "surface/plain"))
    };
    let surfaces =
        ["light-map.map", "cut-out.map", "water.map", "sky.map", "stipple.map", "blend.map", "fog.map", "tint.obj"];
    let grown = workload("rooms/lit", 10 * ROOMS);
    let mut specs = vec![scene("surface/plain", "plain.map", Task::Draw, Rate::Each(Things::Pixels, None))];
    specs.extend(surfaces.map(surface));
    specs.extend([
        scene("surface/moving-light", "light-map.map", Task::Torch, added(Things::Pixels, "surface/light-map")),
        scene("room/empty", "room.map", Task::Draw, Rate::None),
        scene("room/sprites", "room.map", Task::Crowd, added(Things::Crowd, "room/empty")),
        scene("room/particles", "room.map", Task::Particles, added(Things::Crowd, "room/empty")),
        scene("tube/rigid", "rigid.gltf", Task::Draw, Rate::Each(Things::Vertices, None)),
        scene("tube/skinned", "skinned.gltf", Task::Draw, added(Things::Vertices, "tube/rigid")),
        scene("terrain", "terrain.map", Task::Draw, Rate::None),
        Spec::new("player", Source::BuiltIn(postern_demo::CHARACTER), Task::Draw),
        Spec { name: "rooms/tenfold".into(), rate: Rate::ShareOf("rooms/lit".into()), ..grown },
    ]);
    specs.extend(demo().with_variants(Some(Task::TourTicks)));
    specs
}

fn demo() -> Spec {
    Spec::new("demo", Source::BuiltIn(postern_demo::FILE), Task::Tour)
}

/// A file's case, and if `all`, its variants.
pub fn of_file(path: &Path, all: bool) -> Result<Vec<Spec>> {
    let (spec, ticks) = if path == Path::new("demo") {
        (demo(), Some(Task::TourTicks))
    } else {
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        let mut spec = Spec::new(&name, Source::File(path.to_owned()), Task::Draw);
        let is_level = spec.source.load()?.has_level;
        spec.case.long_list = is_level;
        (spec, is_level.then_some(Task::Walk))
    };
    Ok(if all { spec.with_variants(ticks) } else { vec![spec] })
}

impl Spec {
    fn new(name: &str, source: Source, task: Task) -> Self {
        Self { name: name.to_owned(), case: Case { task, mips: true, ..Case::default() }, source, rate: Rate::None }
    }

    fn with_variants(self, ticks: Option<Task>) -> Vec<Self> {
        let variant = |name, case, rate| Self { name: format!("{}/{name}", self.name), case, rate, ..self.clone() };
        let (case, share) = (self.case, Rate::ShareOf(self.name.clone()));
        let mut specs = vec![
            self.clone(),
            variant("painter", Case { painter: true, ..case }, share.clone()),
            variant("draw-target", Case { draw_target: true, ..case }, share.clone()),
            variant("open", Case { task: Task::Open, ..case }, Rate::Each(Things::Bytes, None)),
        ];
        specs.extend(ticks.map(|_| variant("light-at", Case { task: Task::LightAt, ..case }, Rate::None)));
        specs.extend(ticks.map(|task| variant("two-ticks", Case { task, ..case }, share)));
        specs
    }

    pub fn answers_to(&self, name: &str) -> bool {
        self.name.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }

    /// In bytes.
    pub fn ram_limit(&self) -> u64 {
        if self.case.long_list { 96 << 10 } else { 64 << 10 }
    }
}

impl Rate {
    /// `None` if it rests on a case that is not among `means`.
    pub fn describe(&self, mean: u64, means: &BTreeMap<String, u64>, file: &[u8]) -> Option<String> {
        let (things, base) = match self {
            Self::None => return None,
            Self::ShareOf(base) => {
                return Some(format!("{:.1}% of {base}", 100.0 * mean as f64 / *means.get(base)? as f64));
            }
            Self::Each(things, base) => (things, base),
        };
        let (count, each) = match things {
            Things::Pixels => (usize::from(WIDTH) * usize::from(HEIGHT), "a pixel"),
            Things::Vertices => (Baked::open(file).ok()?.section::<MeshVertex>().len(), "a vertex"),
            Things::Bytes => (file.len(), "a byte"),
            Things::Crowd => (Case::CROWD.into(), "each"),
        };
        Some(match *base {
            Some(base) => format!("{:+.1} {each} on {base}", (mean as f64 - *means.get(base)? as f64) / count as f64),
            None => format!("{:.1} {each}", mean as f64 / count as f64),
        })
    }
}
