//! Bakes a source again, in the background, whenever one of its files is saved.
//!
//! It compares time stamps a few times a second. That sees every way in which editors save (in place, by renaming,
//! through a link, on a network drive), and costs nothing that shows.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, SendError, Sender};
use std::thread;
use std::time::{Duration, SystemTime};

use anyhow::Result;
use postern_bake::Lighting;

use crate::source::{Loaded, Source};

const POLL_TIME: Duration = Duration::from_millis(200);

pub enum News {
    Baking,
    Baked(Result<Loaded>),
}

/// A file's time and size; `None` while it is missing.
type Stamp = Option<(SystemTime, u64)>;

fn stamp(path: &Path) -> Stamp {
    let metadata = path.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

/// The files that a source is made from, as they were when it was last baked.
pub struct Watch {
    source: Source,
    stamps: BTreeMap<PathBuf, Stamp>,
}

impl Watch {
    /// Call this before the first bake, so that a save during it is not missed.
    pub fn new(source: &Source) -> Self {
        Self { source: source.clone(), stamps: [(source.file.clone(), stamp(&source.file))].into() }
    }

    /// Starts to watch the source, and the `inputs` that its first bake read.
    pub fn start(mut self, inputs: &[PathBuf]) -> Receiver<News> {
        self.add(inputs);
        let (sender, receiver) = mpsc::channel();
        thread::spawn(move || self.run(&sender));
        receiver
    }

    fn add(&mut self, inputs: &[PathBuf]) {
        for input in inputs {
            self.stamps.entry(input.clone()).or_insert_with(|| stamp(input));
        }
    }

    /// Waits a moment, and says whether any file has changed since the last look.
    fn poll(&mut self) -> bool {
        thread::sleep(POLL_TIME);
        let mut changed = false;
        for (path, known) in &mut self.stamps {
            changed |= std::mem::replace(known, stamp(path)) != *known;
        }
        changed
    }

    fn run(mut self, sender: &Sender<News>) -> Result<(), SendError<News>> {
        loop {
            while !self.poll() {}
            // A file that is still changing is only half saved.
            while self.poll() {}
            sender.send(News::Baking)?;
            let baked = self.source.load(Lighting::Fast);
            match baked.as_ref().map_err(|error| error.downcast_ref::<postern_bake::Error>()) {
                Ok(loaded) => self.add(&loaded.inputs),
                // The mend may be made in a file that no good bake has read yet.
                Err(Some(error)) => self.add(std::slice::from_ref(&error.file)),
                Err(None) => {}
            }
            sender.send(News::Baked(baked))?;
        }
    }
}
