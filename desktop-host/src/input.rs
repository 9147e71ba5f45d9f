//! Turns keys and the mouse into a game's controls.

use minifb::Key;
use postern::Controls;

/// Radians of turn for each window pixel dragged.
const DRAG_TURN: f32 = 0.005;
/// How many ticks of full zoom one unit of the wheel is worth. On X11 a notch is two units.
const NOTCH_TICKS: f32 = 3.0;

/// The keys that [`Input::controls`] reads, for the help.
pub const HELP: &[(&str, &str)] = &[
    ("W A S D", "walk"),
    ("Arrows", "walk and turn"),
    ("Drag, PgUp, PgDn", "look"),
    ("Wheel, Z, X", "zoom"),
    ("Shift", "run"),
    ("Space", "jump"),
    ("E, Enter", "action"),
];

#[derive(Default)]
pub struct Input {
    held: Vec<Key>,
    /// Pressed since the last tick. A tap that is over by then still counts for that tick.
    tapped: Vec<Key>,
    drag: Option<(f32, f32)>,
    look: [f32; 2],
    zoom_ticks: f32,
}

impl Input {
    /// Notes that a key went down or up. Returns whether this is a new press, rather than a repeat or a release.
    pub fn key(&mut self, key: Key, down: bool) -> bool {
        let is_new = down && !self.held.contains(&key);
        if is_new {
            self.held.push(key);
            self.tapped.push(key);
        } else if !down {
            self.held.retain(|&held| held != key);
        }
        is_new
    }

    /// Lets go of everything, since a window without the focus hears of no releases.
    pub fn release_all(&mut self) {
        self.held.clear();
        self.drag = None;
    }

    /// Notes where the pointer is if a button is down.
    pub fn drag(&mut self, pointer: Option<(f32, f32)>) {
        if let (Some(from), Some(to)) = (self.drag, pointer) {
            self.look[0] += (to.0 - from.0) * DRAG_TURN;
            self.look[1] += (from.1 - to.1) * DRAG_TURN;
        }
        self.drag = pointer;
    }

    /// Notes a turn of the wheel. Systems disagree on its units, so a frame counts for a few notches at most.
    pub fn scroll(&mut self, notches: f32) {
        self.zoom_ticks += notches.clamp(-3.0, 3.0) * NOTCH_TICKS;
    }

    /// The controls for the next tick.
    pub fn controls(&mut self) -> Controls {
        let is_down = |keys: &[Key]| keys.iter().any(|key| self.held.contains(key) || self.tapped.contains(key));
        let axis = |more: &[Key], less: &[Key]| f32::from(i8::from(is_down(more)) - i8::from(is_down(less)));
        let wheel = self.zoom_ticks.clamp(-1.0, 1.0);
        let controls = Controls {
            forward: axis(&[Key::W, Key::Up], &[Key::S, Key::Down]),
            strafe: axis(&[Key::D], &[Key::A]),
            turn: axis(&[Key::Right], &[Key::Left]),
            pitch: axis(&[Key::PageUp], &[Key::PageDown]),
            zoom: (axis(&[Key::Z], &[Key::X]) + wheel).clamp(-1.0, 1.0),
            look: std::mem::take(&mut self.look),
            run: is_down(&[Key::LeftShift, Key::RightShift]),
            jump: is_down(&[Key::Space]),
            action: is_down(&[Key::E, Key::Enter]),
        };
        self.zoom_ticks -= wheel;
        self.tapped.clear();
        controls
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tap_between_ticks_lasts_one_tick() {
        let mut input = Input::default();
        assert!(input.key(Key::Space, true));
        assert!(!input.key(Key::Space, true), "a repeat is no new press");
        input.key(Key::Space, false);
        assert!(input.controls().jump);
        assert_eq!(input.controls(), Controls::default());
    }

    #[test]
    fn a_drag_turns_once_and_a_click_elsewhere_does_not() {
        let mut input = Input::default();
        for pointer in [Some((10.0, 50.0)), Some((110.0, 30.0)), None, Some((900.0, 900.0))] {
            input.drag(pointer);
        }
        assert_eq!(input.controls().look, [100.0 * DRAG_TURN, 20.0 * DRAG_TURN]);
        assert_eq!(input.controls(), Controls::default());
    }

    #[test]
    fn a_notch_of_the_wheel_zooms_and_then_stops() {
        let mut input = Input::default();
        input.scroll(-1.0);
        assert_eq!((0..60).map(|_| input.controls().zoom).sum::<f32>(), -NOTCH_TICKS);
    }
}
