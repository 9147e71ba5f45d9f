//! A UF2 running beside the desktop's copy of its game, and the figures that come of it.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use postern::Game;
use postern_flash::{Image, uf2};
use serde_json::{Value, json};

use super::machine::{Counters, Machine, Picture};
use super::reference::Reference;
use super::script::Script;

/// A game that sends nothing for this many seconds is at rest.
pub const PATIENCE: u64 = 3;

pub struct Session<'a, G> {
    image: &'a Image,
    script: Script,
    pub machine: Machine,
    pub reference: Reference<G>,
    first: Counters,
    pub last: Option<Picture>,
    pub frames: u64,
    pub wrong_pixels: usize,
    longest_frame: u64,
}

/// The board's flash once `image` has been dragged onto it.
pub fn flashed(image: &Image) -> Result<Vec<u8>> {
    let decode = |file: &Path| uf2::decode(&std::fs::read(file)?, image.board.chip, image.board.flash);
    decode(&image.uf2).with_context(|| image.uf2.display().to_string())
}

impl<'a, G: Game<'static>> Session<'a, G> {
    pub fn new(image: &'a Image, game: G, script: Script) -> Result<Self> {
        Ok(Self {
            image,
            machine: Machine::boot(image.board, flashed(image)?, script.clone())?,
            reference: Reference::new(game, image.board, script.clone()),
            script,
            first: Counters::default(),
            last: None,
            frames: 0,
            wrong_pixels: 0,
            longest_frame: 0,
        })
    }

    /// Runs to the next frame and compares it. Returns false if the game is at rest and no press is to come.
    pub fn step(&mut self) -> Result<bool> {
        let picture = loop {
            let ticks = self.machine.ticks();
            if let Some(picture) = self.machine.next_picture(PATIENCE)? {
                break picture;
            }
            ensure!(self.last.is_some() && self.machine.ticks() > ticks, "the firmware hangs {}", self.machine.place());
            if !self.script.has_more(self.machine.ticks()) {
                return Ok(false);
            }
        };
        let expected = self.reference.picture(picture.ticks, picture.readout);
        self.wrong_pixels += expected.iter().zip(&picture.pixels).filter(|(expected, seen)| expected != seen).count();
        match &self.last {
            Some(last) => self.longest_frame = self.longest_frame.max(picture.counters.cycles - last.counters.cycles),
            None => self.first = picture.counters,
        }
        self.frames += 1;
        ensure!(self.last.insert(picture).ticks > 0, "the firmware stopped with a message; --png shows it");
        Ok(true)
    }

    /// Bytes of RAM in use, counting core 0's stack if it has outgrown its share.
    pub fn ram(&self) -> u32 {
        self.image.ram + self.machine.stack_depths()[0].saturating_sub(self.image.board.chip.main_stack())
    }

    /// Rates are measured from the end of the first frame to the end of the last.
    pub fn report(&self) -> Value {
        let (first, last) = (self.first, self.last.as_ref().map_or(self.first, |picture| picture.counters));
        let (cycles, frames) = (last.cycles - first.cycles, self.frames.saturating_sub(1));
        let ratio = |over: u64, under: u64| (over as f64 / under.max(1) as f64 * 100.0).round() / 100.0;
        let hertz = self.machine.hertz();
        json!({
            "board": self.image.board.name,
            "megahertz": hertz / 1_000_000,
            "frames": self.frames,
            "ticks": self.last.as_ref().map(|picture| picture.ticks),
            "fps": ratio(frames * hertz, cycles),
            "slowest_fps": ratio(hertz * frames.min(1), self.longest_frame),
            "wrong_pixels": self.wrong_pixels,
            "flash": self.image.flash,
            "ram": self.ram(),
            "ram_free": self.image.board.chip.ram() - self.ram(),
            "stacks": self.machine.stack_depths(),
            "xip_misses": (last.misses - first.misses) / frames.max(1),
            "cycles": (last.awake_cycles - first.awake_cycles) / frames.max(1),
            "cores_busy": ratio(last.awake_cycles - first.awake_cycles, 2 * cycles),
            "spi_busy": ratio(last.spi_cycles - first.spi_cycles, cycles),
            "seconds_to_first_frame": ratio(first.cycles, hertz),
        })
    }

    pub fn save_png(&self, path: &Path) -> Result<()> {
        let [width, height] = self.image.board.panel.size.map(u32::from);
        let pixels = &self.last.as_ref().context("no picture reached the panel")?.pixels;
        let bytes: Vec<u8> = pixels.iter().copied().flat_map(postern::rgb888).collect();
        image::save_buffer(path, &bytes, width, height, image::ColorType::Rgb8)
            .with_context(|| path.display().to_string())
    }
}
