//! `postern view`.

use std::path::{Path, PathBuf};
use std::sync::mpsc::Receiver;

use anyhow::{Result, anyhow, ensure};
use clap::Args;
use postern::TICKS_PER_SECOND;
use postern::walk::{OrbitPlace, Place};
use postern_bake::Lighting;
use postern_desktop::{Key, NoDisplay, Window};

use crate::flags::PictureFlags;
use crate::play::{Play, Step};
use crate::script::Script;
use crate::source::{Loaded, Source};
use crate::terminal;
use crate::watch::{News, Watch};

const WALK_HELP: &[(&str, &str)] = &[("V", "first person"), ("F", "free flight")];
const ORBIT_HELP: &[(&str, &str)] = &[("E, Enter", "next clip")];
/// How often a recording is saved, so that little is lost if the program is killed.
const SAVE_TICKS: u32 = 2 * TICKS_PER_SECOND;

#[derive(Args)]
pub struct View {
    /// Save the controls, for `postern replay`
    #[arg(long, value_name = "INPUT.csv")]
    record: Option<PathBuf>,
    #[command(flatten)]
    source: Source,
    #[command(flatten)]
    picture: PictureFlags,
}

/// What outlasts one bake of the file.
struct Viewer<'v> {
    source: &'v Source,
    window: Window,
    news: Option<Receiver<News>>,
    recording: Option<(&'v Path, Script)>,
    step: Step,
    place: Option<Place>,
    orbit_place: Option<OrbitPlace>,
}

impl View {
    pub fn demo() -> Self {
        Self { record: None, source: Source::demo(), picture: PictureFlags::default() }
    }

    pub fn run(self) -> Result<()> {
        let watch = Watch::new(&self.source);
        let mut loaded = self.source.load_for(Lighting::Fast, self.record.as_deref().as_slice())?;
        let is_level = loaded.open()?.level().is_some();
        ensure!(
            is_level || self.record.is_none(),
            "{}: is a model, and --record is for walks",
            self.source.file.display()
        );
        let mut viewer = Viewer {
            source: &self.source,
            window: self.open_window()?,
            // A walk through a level that changes on the way could not be replayed.
            news: (!self.source.is_demo() && self.record.is_none()).then(|| watch.start(&loaded.inputs)),
            recording: self.record.as_deref().map(|path| (path, Script::default())),
            step: Step::default(),
            place: None,
            orbit_place: None,
        };
        while let Some(newer) = viewer.play(&loaded)? {
            loaded = newer;
        }
        viewer.save_recording()
    }

    fn open_window(&self) -> Result<Window> {
        let file = &self.source.file;
        let title = format!("{} - Postern", file.file_name().unwrap_or_default().display());
        Window::open(&title, self.picture.settings()).map_err(|error| match error.downcast::<NoDisplay>() {
            Ok(error) => anyhow!("{error}; `postern render {} -o frame.png` draws without one", file.display()),
            Err(other) => other,
        })
    }
}

impl Viewer<'_> {
    /// Plays `loaded` until there is a newer bake, which it returns, or the user quits.
    fn play(&mut self, loaded: &Loaded) -> Result<Option<Loaded>> {
        let mut play = Play::new(self.source, loaded.open()?, self.recording.is_none())?;
        if let Some((walk, place)) = play.walk_mut().zip(self.place) {
            walk.resume(place);
        }
        if let (Play::Orbit(orbit), Some(place)) = (&mut play, self.orbit_place) {
            orbit.resume(place);
        }
        let mut shown_clip = None;
        self.window.set_help(if play.walk().is_some() { WALK_HELP } else { ORBIT_HELP });
        while self.window.wait() {
            match &play {
                Play::Orbit(orbit) => {
                    let clip = orbit.animation().clip().map(|clip| orbit.model().clip_name(clip));
                    if let Some(name) = clip.filter(|&name| shown_clip.replace(name) != Some(name)) {
                        self.window.notify(format!("Clip: {name}. Press E for the next, H for help"));
                    }
                }
                _ => self.switch_modes(),
            }
            while let Some(controls) = self.window.next_tick() {
                self.step.controls = controls;
                play.set_modes(&self.step);
                self.window.tick(&mut play, controls);
                self.record()?;
            }
            self.window.show(&play)?;
            if let Some(newer) = self.newer_bake() {
                self.place = play.walk().map(|walk| walk.place());
                if let Play::Orbit(orbit) = &play {
                    self.orbit_place = Some(orbit.place());
                }
                return Ok(Some(newer));
            }
        }
        Ok(None)
    }

    fn switch_modes(&mut self) {
        for key in self.window.pressed() {
            let (mode, names) = match key {
                Key::V => (&mut self.step.first_person, ["Chase camera", "First person"]),
                Key::F => (&mut self.step.flying, ["Walking", "Free flight: look where you want to go; Space rises"]),
                _ => continue,
            };
            *mode ^= true;
            self.window.notify(names[usize::from(*mode)]);
        }
    }

    fn record(&mut self) -> Result<()> {
        let Some((_, script)) = &mut self.recording else { return Ok(()) };
        script.push(self.step);
        if script.ticks().is_multiple_of(SAVE_TICKS) { self.save_recording() } else { Ok(()) }
    }

    fn save_recording(&self) -> Result<()> {
        self.recording.as_ref().map_or(Ok(()), |(path, script)| postern_desktop::save(path, script.to_csv().as_bytes()))
    }

    /// A new bake that can be played. One that cannot is reported, and the last good one stays.
    fn newer_bake(&mut self) -> Option<Loaded> {
        let News::Baked(baked) = self.news.as_ref()?.try_recv().ok()? else {
            self.window.notify("Baking...");
            return None;
        };
        let playable = baked.and_then(|loaded| {
            Play::new(self.source, loaded.open()?, false)?;
            Ok(loaded)
        });
        let error = playable.as_ref().err().map(|error| format!("error: {error:#}"));
        error.iter().for_each(terminal::note);
        self.window.set_error(error);
        playable.ok().inspect(|_| self.window.notify("Reloaded"))
    }
}
