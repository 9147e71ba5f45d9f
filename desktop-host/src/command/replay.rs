//! `postern replay`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use postern::walk::Walk;
use postern::{CellId, Game, Point, TICKS_PER_SECOND};
use postern_bake::Lighting;
use postern_desktop::{Picture, cell_name};

use crate::flags::{PictureFlags, number_within};
use crate::play::Play;
use crate::script::Script;
use crate::source::Source;

const HEADER: &str =
    "frame,feet_x,feet_y,feet_z,eye_x,eye_y,eye_z,player_cell,viewer_cell,cells,portals,dropped,hash,tick,heading";

#[derive(Args)]
pub struct Replay {
    #[command(flatten)]
    source: Source,
    /// The controls: seconds,forward,strafe,turn,pitch and perhaps more columns
    #[arg(value_name = "INPUT.csv")]
    input: PathBuf,
    /// Frames a second. The walk is the same at any rate
    #[arg(long, default_value = "60", value_parser = number_within(0.01, 1000.0))]
    fps: f64,
    /// Print only the viewer's cells, as runs of frames: outside x173, porch x8
    #[arg(long)]
    runs: bool,
    #[command(flatten)]
    picture: PictureFlags,
}

impl Replay {
    pub fn run(self) -> Result<()> {
        let script = Script::read(&self.input)?;
        let loaded = self.source.load(Lighting::Fast)?;
        let mut play = Play::new(&self.source, loaded.open()?, false)?;
        let (mut steps, mut played) = (script.steps(), 0);
        let mut runs: Vec<(String, u32)> = Vec::new();
        let mut out = io::stdout().lock();
        self.walk_of(&play)?;
        if !self.runs {
            writeln!(out, "{HEADER}")?;
        }
        for (frame, tick) in frame_ends(script.ticks(), self.fps).enumerate() {
            for step in steps.by_ref().take((tick - std::mem::replace(&mut played, tick)) as usize) {
                play.set_modes(&step);
                play.tick(step.controls);
            }
            let walk = self.walk_of(&play)?;
            if self.runs {
                let name = cell_name(walk.level(), walk.viewer_cell());
                match runs.last_mut() {
                    Some((last, frames)) if *last == name => *frames += 1,
                    _ => runs.push((name, 1)),
                }
            } else {
                let picture = Picture::of(&play, &self.picture.settings());
                writeln!(out, "{frame},{},{tick},{}", describe(walk, &picture), walk.heading())?;
            }
        }
        if self.runs {
            let runs: Vec<_> = runs.iter().map(|(name, frames)| format!("{name} x{frames}")).collect();
            writeln!(out, "{}", runs.join(", "))?;
        }
        Ok(())
    }

    fn walk_of<'p, 'a>(&self, play: &'p Play<'a>) -> Result<&'p Walk<'a>> {
        let name = self.source.file.display();
        play.walk().with_context(|| format!("{name}: is a model, not a level; to walk on a mesh, give --as level"))
    }
}

/// How many of `ticks` have passed at the end of each frame. The last frame is cut short where they run out.
pub fn frame_ends(ticks: u32, fps: f64) -> impl Iterator<Item = u32> {
    /// Keeps a frame that ends exactly on a tick from being rounded to the wrong side of it.
    const NUDGE: f64 = 1e-6;
    let frame_ticks = f64::from(TICKS_PER_SECOND) / fps;
    let frames = ((f64::from(ticks) - NUDGE) / frame_ticks).ceil() as u32;
    (1..=frames).map(move |frame| ((f64::from(frame) * frame_ticks + NUDGE) as u32).min(ticks))
}

/// The columns from `feet_x` to `hash`.
fn describe(walk: &Walk, picture: &Picture) -> String {
    // An f32 would lose the last bits of a place that is far from the origin.
    let metres = |point: Point| point.0.map(|steps| (f64::from(steps) / f64::from(Point::METRE)).to_string()).join(",");
    let number = |cell: Option<CellId>| cell.map_or(-1, |cell| i32::from(cell.0));
    let (stats, hash) = (picture.stats(), crc32fast::hash(bytemuck::cast_slice(picture.pixels())));
    format!(
        "{},{},{},{},{},{},{},{hash}",
        metres(walk.feet()),
        metres(walk.eye()),
        number(walk.player_cell()),
        number(walk.viewer_cell()),
        stats.cells,
        stats.portals,
        stats.dropped
    )
}
