//! Progress and messages on standard error.

use std::fmt::Display;
use std::io::{self, Write};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// The length of the progress bar.
const STEPS: u64 = 1000;

/// Writes a line to standard error. Unlike `eprintln!`, it survives a reader that has gone away.
pub fn note(line: impl Display) {
    let _ = writeln!(io::stderr(), "{line}");
}

/// Whether the reader of the results has stopped reading, as `head` does.
pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

/// A progress bar that shows only on a terminal, and is wiped when dropped.
pub struct Progress(ProgressBar);

impl Progress {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{spinner} {msg:24} {bar:30} {elapsed}");
        let bar = ProgressBar::new(STEPS).with_style(style.expect("a valid template"));
        bar.enable_steady_tick(Duration::from_millis(100));
        Self(bar.with_finish(ProgressFinish::AndClear))
    }

    /// Shows that the share `done` of `stage` is done.
    pub fn show(&self, stage: &str, done: f32) {
        self.0.set_message(stage.to_owned());
        self.0.set_position((done * STEPS as f32) as u64);
    }
}
