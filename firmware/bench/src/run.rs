//! Runs a job. Every buffer is on the stack, so the stack's high-water mark counts it.

use core::hint::black_box;

use bytemuck::Zeroable;
use postern::format::LightTable;
use postern::{Baked, Frame, FrameList, OpenError, Renderer};

use crate::picture::{self, Render};
use crate::scene::Scene;
use crate::{Job, Meter, Outcome, Task, ticks};

/// A level has 32 KiB more than the default's 64.
const LONG_LIST: usize = FrameList::WORDS + 32 * 1024 / 4;

/// Runs `job`, and tells `meter` of each frame.
pub fn run(job: &Job, meter: &mut dyn Meter) -> Result<(), OpenError> {
    match job.case.task {
        Task::Open => open(job, meter),
        _ if job.case.long_list => with_depth_or_none(Renderer::<LONG_LIST>::with_capacities, job, meter),
        _ => with_depth_or_none(Renderer::new, job, meter),
    }
}

/// Runs `job` as the desktop's window draws: with three times the default list, and the whole picture as one band.
pub fn run_in_one_band(job: &Job, meter: &mut dyn Meter) -> Result<(), OpenError> {
    const PIXELS: usize = picture::WIDTH as usize * picture::HEIGHT as usize;
    match job.case.task {
        Task::Open => open(job, meter),
        _ => with_depth_or_none(Renderer::<{ 3 * FrameList::WORDS }, PIXELS>::with_capacities, job, meter),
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
    match job.case.task {
        Task::LightAt => light_at(file, job, meter),
        Task::Walk => ticks::walk(file, job.poses, meter),
        #[cfg(feature = "demo")]
        Task::Tour | Task::TourTicks => crate::tour::run(&mut renderer, file, job.case, meter),
        _ => draw_poses(&mut renderer, file, job, meter),
    }
    black_box(&mut band_in_flight);
    Ok(())
}

#[inline(never)]
fn light_at(file: Baked, job: &Job, meter: &mut dyn Meter) {
    let Some(level) = file.level() else { return };
    for eye in job.poses.iter().map(|pose| black_box(pose.viewpoint().eye)) {
        meter.start();
        let light = black_box(level.light_at(black_box(eye)));
        meter.stop();
        meter.finish(Outcome { hash: light.into(), dropped: 0 });
    }
}

#[inline(never)]
fn draw_poses<'a>(renderer: &mut dyn Render, file: Baked<'a>, job: &Job, meter: &mut dyn Meter) {
    let scene = Scene::new(job.case.task, file);
    for (index, pose) in job.poses.iter().enumerate() {
        picture::measure(
            renderer,
            job.case,
            &|frame: &mut Frame<'_, 'a>| scene.draw(frame, pose, index),
            &|_| {},
            meter,
        );
    }
}
