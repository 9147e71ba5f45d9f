//! Runs a job. Every buffer is on the stack, so the stack's high-water mark counts it.

use core::hint::black_box;

use bytemuck::Zeroable;
use postern::format::LightTable;
use postern::{Baked, Band, Frame, FrameList, OpenError, Renderer, Settings, Stats};

use crate::scene::Scene;
use crate::{Job, Task};

/// The picture's width.
pub const WIDTH: u16 = 320;
/// The picture's height.
pub const HEIGHT: u16 = 240;

/// A level has 32 KiB more than the default's 64, of which 1 KiB is left to the stack.
const LONG_LIST: usize = FrameList::WORDS + 31 * 1024 / 4;

/// Measures the work between `start` and `stop`.
pub trait Meter {
    /// A frame's work begins.
    fn start(&mut self);
    /// It ends.
    fn stop(&mut self);
    /// Takes the pixels of that frame, a band at a time, before `finish`.
    fn see(&mut self, _pixels: &[u16]) {}
    /// Takes what came of it.
    fn finish(&mut self, outcome: Outcome);
}

/// What came of a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Outcome {
    /// The FNV-1a hash of its pixels.
    pub hash: u32,
    /// What there was no room for.
    pub dropped: u32,
}

impl Outcome {
    const EMPTY: Self = Self { hash: 0x811c_9dc5, dropped: 0 };

    fn mix(&mut self, value: u32) {
        self.hash = (self.hash ^ value).wrapping_mul(0x0100_0193);
    }
}

/// Runs `job`, and tells `meter` of each frame.
pub fn run(job: &Job, meter: &mut dyn Meter) -> Result<(), OpenError> {
    match job.case.task {
        Task::Open => open(job, meter),
        _ if job.case.long_list => with_depth_or_none(Renderer::<LONG_LIST>::with_capacities, job, meter),
        _ => with_depth_or_none(Renderer::new, job, meter),
    }
}

#[inline(never)]
fn open(job: &Job, meter: &mut dyn Meter) -> Result<(), OpenError> {
    meter.start();
    let file = black_box(Baked::open(black_box(job.file)));
    meter.stop();
    meter.finish(Outcome { hash: file?.bytes().len() as u32, dropped: 0 });
    Ok(())
}

/// The first argument only names the capacities.
fn with_depth_or_none<const WORDS: usize, const PIXELS: usize>(
    _: fn() -> Renderer<WORDS, PIXELS>,
    job: &Job,
    meter: &mut dyn Meter,
) -> Result<(), OpenError> {
    if job.case.painter {
        with_buffers::<WORDS, PIXELS, 0>(job, meter)
    } else {
        with_buffers::<WORDS, PIXELS, PIXELS>(job, meter)
    }
}

#[inline(never)]
fn with_buffers<const WORDS: usize, const PIXELS: usize, const DEPTH: usize>(
    job: &Job,
    meter: &mut dyn Meter,
) -> Result<(), OpenError> {
    let mut renderer = Renderer::<WORDS, PIXELS, DEPTH>::with_capacities();
    let mut band_in_flight = [0u16; PIXELS];
    let mut table = LightTable::zeroed();
    black_box(&mut band_in_flight);
    let file = Baked::open(job.file)?.with_table_in(&mut table);
    draw_poses(&mut renderer, file, job, meter);
    black_box(&mut band_in_flight);
    Ok(())
}

/// A [`Renderer`] of any capacity.
trait Render {
    fn picture<'a>(
        &mut self,
        settings: &Settings,
        draw: &dyn Fn(&mut Frame<'_, 'a>),
        show: &mut dyn FnMut(&mut Band),
    ) -> Stats;
}

impl<const WORDS: usize, const PIXELS: usize, const DEPTH: usize> Render for Renderer<WORDS, PIXELS, DEPTH> {
    fn picture<'a>(
        &mut self,
        settings: &Settings,
        draw: &dyn Fn(&mut Frame<'_, 'a>),
        show: &mut dyn FnMut(&mut Band),
    ) -> Stats {
        self.render(settings, draw, show)
    }
}

#[inline(never)]
fn draw_poses<'a>(renderer: &mut dyn Render, file: Baked<'a>, job: &Job, meter: &mut dyn Meter) {
    let scene = Scene::new(job.case.task, file);
    for (index, pose) in job.poses.iter().enumerate() {
        measure(renderer, job, &|frame: &mut Frame<'_, 'a>| scene.draw(frame, pose, index), meter);
    }
}

/// Draws a picture twice through the same code: once on the meter, and once for its hash.
fn measure<'a>(renderer: &mut dyn Render, job: &Job, draw: &dyn Fn(&mut Frame<'_, 'a>), meter: &mut dyn Meter) {
    let settings = job.case.settings(WIDTH, HEIGHT);
    meter.start();
    let stats = renderer.picture(&settings, draw, &mut |band| {
        black_box(band);
    });
    meter.stop();
    let mut outcome = Outcome { dropped: stats.dropped, ..Outcome::EMPTY };
    renderer.picture(&settings, draw, &mut |band| {
        band.pixels().iter().for_each(|&pixel| outcome.mix(pixel.into()));
        meter.see(band.pixels());
    });
    meter.finish(outcome);
}
