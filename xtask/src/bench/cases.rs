//! The cases: their names, their inputs, and how each is run.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use postern::Baked;
use postern_bake::{Kind, Options, Up};
use postern_bench::{Case, Job, Pose};

use super::tools::{digest, output, root, scratch};
use super::{bakes, poses};

/// The rooms in the `rooms` workload.
const ROOMS: u32 = 64;

/// A case, before anything is baked.
pub struct Spec {
    pub name: String,
    pub case: Case,
    source: Source,
}

enum Source {
    /// A scene of `workloads/generate.py`.
    Workload {
        scene: &'static str,
        rooms: u32,
    },
    File(PathBuf),
}

/// A case, ready to run.
pub struct Input {
    case: Case,
    poses: Vec<Pose>,
    /// Words, so that it is aligned.
    file: Vec<u32>,
    /// A workload's OBJ file, which the peer draws too.
    pub workload: Option<PathBuf>,
}

impl Input {
    pub fn job(&self) -> Job<'_> {
        Job { case: self.case, poses: &self.poses, file: bytemuck::cast_slice(&self.file) }
    }
}

pub fn workloads() -> Vec<Spec> {
    let names = ["hall/lit", "hall/textured", "rooms/lit", "knot-small/lit", "knot/lit", "knot/gouraud", "knot/flat"];
    names.map(Spec::workload).into()
}

impl Spec {
    fn workload(name: &'static str) -> Self {
        let (scene, shading) = name.split_once('/').expect("a scene and a shading");
        let shading = Case::SHADINGS.iter().position(|&(_, known)| known == shading).expect("a known shading") as u8;
        let source = Source::Workload { scene, rooms: ROOMS };
        Self { name: name.to_owned(), case: Case { shading, ..Case::default() }, source }
    }

    pub fn file(path: &Path) -> Self {
        let name = path.file_stem().unwrap_or_default().display().to_string();
        Self {
            name,
            case: Case { mips: true, long_list: true, ..Case::default() },
            source: Source::File(path.to_owned()),
        }
    }

    pub fn answers_to(&self, name: &str) -> bool {
        self.name.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }

    pub fn load(&self) -> Result<Input> {
        match &self.source {
            Source::Workload { scene, rooms } => {
                let obj = generated(*rooms)?.join(scene).with_extension("obj");
                let kind = if scene.starts_with("knot") { Kind::Model } else { Kind::Level };
                let file =
                    aligned(&bakes::baked(&obj, &Options { up: Up::Z, kind: Some(kind), ..Options::default() })?);
                let poses = poses::read(&obj.with_extension("cameras.csv"))?;
                Ok(Input { case: self.case, poses, file, workload: Some(obj) })
            }
            Source::File(path) => {
                let file = aligned(&bakes::baked(path, &Options::default())?);
                let baked = Baked::open(bytemuck::cast_slice(&file)).with_context(|| path.display().to_string())?;
                let case = Case { long_list: self.case.long_list && baked.level().is_some(), ..self.case };
                Ok(Input { case, poses: poses::choose(baked), file, workload: None })
            }
        }
    }
}

fn aligned(bytes: &[u8]) -> Vec<u32> {
    let mut words = vec![0; bytes.len().div_ceil(4)];
    bytemuck::cast_slice_mut(&mut words)[..bytes.len()].copy_from_slice(bytes);
    words
}

/// The folder of workloads with this many rooms.
fn generated(rooms: u32) -> Result<PathBuf> {
    let (script, folder) = (root().join("workloads/generate.py"), scratch(&format!("workloads-{rooms}"))?);
    let (stamp, version) = (folder.join("stamp"), digest([script.clone()]).to_le_bytes());
    if !std::fs::read(&stamp).is_ok_and(|stamp| stamp == version) {
        let remedy = "the workloads are written by Python 3, with numpy and pillow";
        output(Command::new("python3").arg(script).arg(&folder).arg(format!("--rooms={rooms}")), remedy)
            .context(remedy)?;
        std::fs::write(stamp, version)?;
    }
    Ok(folder)
}
