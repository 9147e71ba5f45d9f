//! Runs jobs on this computer, on one thread.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use postern::rgb888;
use postern_bench::{Job, Meter, Outcome};

use super::peer::Peer;

/// Each frame is timed this often, and its best time counts: other programs only ever add to it.
const ROUNDS: usize = 25;

/// The mean time of a frame.
pub struct Timing {
    pub micros: f64,
    pub peer_micros: Option<f64>,
}

#[derive(Default)]
struct Stopwatch {
    started: Option<Instant>,
    times: Vec<Duration>,
    outcomes: Vec<Outcome>,
    last_picture: Vec<u16>,
}

impl Meter for Stopwatch {
    fn start(&mut self) {
        self.last_picture.clear();
        self.started = Some(Instant::now());
    }

    fn stop(&mut self) {
        self.times.extend(self.started.map(|started| started.elapsed()));
    }

    fn see(&mut self, pixels: &[u16]) {
        self.last_picture.extend(pixels);
    }

    fn finish(&mut self, outcome: Outcome) {
        self.outcomes.push(outcome);
    }
}

/// What each frame comes to here.
pub fn outcomes(job: &Job) -> Result<Vec<Outcome>> {
    let mut watch = Stopwatch::default();
    postern_bench::run(job, &mut watch)?;
    Ok(watch.outcomes)
}

/// Times a case, turn about with retrofire if it is a workload.
pub fn time(job: &Job, workload: Option<&Path>) -> Result<Timing> {
    let mut peer = workload.map(|obj| Peer::load(obj, job.case)).transpose()?;
    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    for _ in 0..ROUNDS {
        let mut watch = Stopwatch::default();
        postern_bench::run_in_one_band(job, &mut watch)?;
        if let Some(peer) = &mut peer {
            let time = |pose| {
                let started = Instant::now();
                peer.draw(pose);
                started.elapsed()
            };
            theirs.push(job.poses.iter().map(time).collect());
            ensure!(look_alike(&watch.last_picture, peer.pixels()), "retrofire and Postern draw different pictures");
        }
        ours.push(watch.times);
    }
    ensure!(!ours[0].is_empty(), "there is nothing to draw");
    Ok(Timing { micros: mean_of_best(&ours), peer_micros: peer.map(|_| mean_of_best(&theirs)) })
}

fn mean_of_best(rounds: &[Vec<Duration>]) -> f64 {
    let frames = rounds[0].len();
    let best = (0..frames).filter_map(|frame| rounds.iter().map(|times| times[frame]).min());
    best.sum::<Duration>().as_secs_f64() * 1e6 / frames as f64
}

/// A ratio means something only if both did the same work.
fn look_alike(ours: &[u16], theirs: &[u16]) -> bool {
    let differs = |&(&a, &b): &(&u16, &u16)| rgb888(a).iter().zip(rgb888(b)).any(|(a, b)| a.abs_diff(b) > 40);
    ours.iter().zip(theirs).filter(differs).count() < ours.len() / 20
}
