//! The window, its own keys, and the loop that runs a game in it.

use std::fmt;
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use embedded_graphics::pixelcolor::{Rgb888, RgbColor};
use minifb::{InputCallback, Key, MouseButton, MouseMode, ScaleMode, WindowOptions};
use postern::{Controls, Game, Pacer, Settings, TICKS_PER_SECOND};

use crate::Picture;
use crate::canvas::{Anchor, Canvas};
use crate::input::{self, Input};
use crate::inspect::{self, Inspector};

/// The window opens at the largest whole multiple of the picture that fits in this.
const OPENING_SIZE: [usize; 2] = [1280, 720];
/// The most ticks that one frame makes up for. After a longer stall the game carries on from where it stopped.
const MAX_TICKS: u32 = TICKS_PER_SECOND / 4;
/// How long a notice stays up.
const NOTICE_TIME: Duration = Duration::from_secs(3);
/// How often a still picture is sent again, since minifb does not say when the window has been uncovered.
const REFRESH_TIME: Duration = Duration::from_millis(500);
const ERROR_COLOUR: Rgb888 = Rgb888::new(255, 130, 110);
const HELP: &[(&str, &str)] =
    &[("- =", "smaller or larger pixels"), ("F12, K", "screenshot"), ("H, F1", "this help"), ("Esc", "quit")];

/// Runs `game` in a window until that is closed. `settings` gives the size of the picture at first.
pub fn run<'a>(title: &str, settings: Settings, mut game: impl Game<'a> + Sync) -> Result<()> {
    let mut window = Window::open(title, settings)?;
    while window.wait() {
        while let Some(controls) = window.next_tick() {
            window.tick(&mut game, controls);
        }
        window.show(&game)?;
    }
    Ok(())
}

/// The error for a window that cannot be opened, as on a server with no screen.
#[derive(Debug)]
pub struct NoDisplay(String);

impl fmt::Display for NoDisplay {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "there is no display to open a window on ({})", self.0)
    }
}

impl std::error::Error for NoDisplay {}

/// A window for a program that has keys of its own, or swaps its game for another. [`run`] shows the loop.
pub struct Window {
    native: minifb::Window,
    key_events: Receiver<(Key, bool)>,
    pressed: Vec<Key>,
    had_focus: bool,
    input: Input,
    pacer: Pacer,
    clock_read: Instant,
    ticks_due: u32,
    inspector: Inspector,
    /// The picture is at least this large if the window is, and fills the rest of the window too.
    least_size: [usize; 2],
    /// The side of a pixel, if the user has chosen one.
    chosen_scale: Option<usize>,
    canvas: Canvas,
    picture: Option<Picture>,
    /// Whether the canvas is out of date.
    stale: bool,
    sent: Instant,
    own_help: &'static [(&'static str, &'static str)],
    shows_help: bool,
    notice: Option<(String, Instant)>,
    error: Option<String>,
}

/// Passes on every key event. Asking minifb for a key's state would miss a tap within one frame.
struct KeyEvents(Sender<(Key, bool)>);

impl InputCallback for KeyEvents {
    fn add_char(&mut self, _character: u32) {}

    fn set_key_state(&mut self, key: Key, down: bool) {
        let _ = self.0.send((key, down));
    }
}

impl Window {
    /// Opens a window on a picture of the size in `settings`, enlarged. Fails with [`NoDisplay`].
    pub fn open(title: &str, settings: Settings) -> Result<Self> {
        let least_size = [settings.width, settings.height].map(|side| side.clamp(1, Settings::MAX_SIZE).into());
        let [width, height] = least_size.map(|side| side * fitting_scale(OPENING_SIZE, least_size));
        let options = WindowOptions { resize: true, scale_mode: ScaleMode::UpperLeft, ..WindowOptions::default() };
        let mut native = minifb::Window::new(title, width, height, options).map_err(|error| match error {
            minifb::Error::WindowCreate(cause) => NoDisplay(cause),
            other => NoDisplay(other.to_string()),
        })?;
        let (sender, key_events) = mpsc::channel();
        native.set_input_callback(Box::new(KeyEvents(sender)));
        native.set_target_fps(0);
        let now = Instant::now();
        Ok(Self {
            native,
            key_events,
            pressed: Vec::new(),
            had_focus: false,
            input: Input::default(),
            pacer: Pacer::default(),
            clock_read: now,
            ticks_due: 0,
            inspector: Inspector::new(settings),
            least_size,
            chosen_scale: None,
            canvas: Canvas::default(),
            picture: None,
            stale: true,
            sent: now,
            own_help: &[],
            shows_help: false,
            notice: Some(("Press H for help".into(), now)),
            error: None,
        })
    }

    /// Lists the program's own keys in the help, each with what it does.
    pub fn set_help(&mut self, keys: &'static [(&'static str, &'static str)]) {
        self.own_help = keys;
        self.stale = true;
    }

    /// Shows `text` for a few seconds, and has the picture drawn again.
    pub fn notify(&mut self, text: impl Into<String>) {
        self.notice = Some((text.into(), Instant::now()));
        self.stale = true;
    }

    /// Shows an error until it is replaced, or cleared by `None`.
    pub fn set_error(&mut self, text: Option<String>) {
        (self.error, self.notice, self.stale) = (text, None, true);
    }

    /// Sleeps until a tick is due, and takes in the keys and the mouse. Returns false once the user has quit.
    pub fn wait(&mut self) -> bool {
        std::thread::sleep(self.pacer.until_tick().saturating_sub(self.clock_read.elapsed()));
        let now = Instant::now();
        self.ticks_due = self.pacer.ticks_due(now - std::mem::replace(&mut self.clock_read, now)).min(MAX_TICKS);
        self.native.update();
        self.read_wheel();
        self.read_input();
        for key in self.pressed.clone() {
            self.press(key);
        }
        self.native.is_open() && !self.pressed.contains(&Key::Escape)
    }

    /// The keys that went down before the last [`Self::wait`] returned, in order.
    pub fn pressed(&self) -> Vec<Key> {
        self.pressed.clone()
    }

    /// The controls for the next tick, while one is due.
    pub fn next_tick(&mut self) -> Option<Controls> {
        self.ticks_due = self.ticks_due.checked_sub(1)?;
        Some(self.input.controls())
    }

    /// Ticks `game`, and notes whether that changes the picture.
    pub fn tick<'a>(&mut self, game: &mut (impl Game<'a> + ?Sized), controls: Controls) {
        game.tick(controls);
        self.stale |= !game.is_still();
    }

    /// Shows `game`, drawing it only if something has changed.
    pub fn show<'a>(&mut self, game: &(impl Game<'a> + Sync + ?Sized)) -> Result<()> {
        let size = self.size();
        self.stale |= self.notice.take_if(|(_, since)| since.elapsed() > NOTICE_TIME).is_some();
        self.stale |= size != self.canvas.size || self.picture.as_ref().is_some_and(|last| last.stats().animated);
        if self.stale {
            self.paint(game, size);
        } else if self.sent.elapsed() < REFRESH_TIME {
            return Ok(());
        }
        (self.stale, self.sent) = (false, Instant::now());
        self.native.update_with_buffer(&self.canvas.pixels, size[0], size[1]).map_err(|error| anyhow!("{error:?}"))?;
        // Sending takes in events too, and the next update would forget what the wheel did in them.
        self.read_wheel();
        Ok(())
    }

    fn paint<'a>(&mut self, game: &(impl Game<'a> + Sync + ?Sized), size: [usize; 2]) {
        let (scale, settings) = (self.scale(), &mut self.inspector.settings);
        [settings.width, settings.height] = size.map(|side| (side / scale).clamp(1, Settings::MAX_SIZE.into()) as u16);
        let (picture, caption) = self.inspector.draw(game);
        self.canvas.show(size, &picture, scale);
        self.picture = Some(picture);
        self.canvas.panel(Anchor::Top, &caption, Rgb888::WHITE);
        if self.shows_help {
            let groups = [input::HELP, self.own_help, inspect::HELP, HELP].concat();
            let lines: Vec<_> = groups.iter().map(|(keys, action)| format!("{keys:>16}  {action}")).collect();
            self.canvas.panel(Anchor::Middle, &lines.join("\n"), Rgb888::WHITE);
        }
        match (&self.notice, &self.error) {
            (Some((notice, _)), _) => self.canvas.panel(Anchor::Bottom, notice, Rgb888::WHITE),
            (None, Some(error)) => self.canvas.panel(Anchor::Bottom, error, ERROR_COLOUR),
            (None, None) => {}
        }
    }

    fn size(&self) -> [usize; 2] {
        <[usize; 2]>::from(self.native.get_size()).map(|side| side.max(1))
    }

    fn scale(&self) -> usize {
        self.chosen_scale.unwrap_or_else(|| fitting_scale(self.size(), self.least_size))
    }

    fn read_wheel(&mut self) {
        if let Some((_, notches)) = self.native.get_scroll_wheel() {
            self.input.scroll(notches);
        }
    }

    fn read_input(&mut self) {
        let presses = self.key_events.try_iter().filter(|&(key, down)| self.input.key(key, down));
        self.pressed = presses.map(|(key, _)| key).collect();
        let is_dragging =
            [MouseButton::Left, MouseButton::Right].iter().any(|&button| self.native.get_mouse_down(button));
        self.input.drag(self.native.get_unscaled_mouse_pos(MouseMode::Pass).filter(|_| is_dragging));
        let has_focus = self.native.is_active();
        if std::mem::replace(&mut self.had_focus, has_focus) && !has_focus {
            self.input.release_all();
        }
    }

    fn press(&mut self, key: Key) {
        self.stale = true;
        match key {
            Key::H | Key::F1 => self.shows_help ^= true,
            Key::Minus => self.chosen_scale = Some((self.scale() - 1).max(1)),
            Key::Equal => self.chosen_scale = Some((self.scale() + 1).min(16)),
            Key::F12 | Key::K => self.notify(self.screenshot().unwrap_or_else(|error| format!("{error:#}"))),
            _ => self.inspector.press(key).into_iter().for_each(|notice| self.notify(notice)),
        }
    }

    /// Saves the picture, without the window's own text, under a name that is not yet taken.
    fn screenshot(&self) -> Result<String> {
        let free = (1..).map(|number| PathBuf::from(format!("postern-{number:03}.png"))).find(|path| !path.exists());
        let (path, picture) = free.zip(self.picture.as_ref()).ok_or_else(|| anyhow!("nothing has been drawn yet"))?;
        picture.save(&path)?;
        Ok(format!("Saved {}", path.display()))
    }
}

/// The most times, and at least once, that `picture` fits in `window` both ways.
fn fitting_scale(window: [usize; 2], picture: [usize; 2]) -> usize {
    (window[0] / picture[0]).min(window[1] / picture[1]).max(1)
}
