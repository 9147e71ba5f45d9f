//! The cottage: Postern's demo game, for the window and the boards alike.
//!
//! ```
//! use postern::{Baked, Controls, Game};
//! use postern_demo::{Cottage, FILE};
//!
//! let mut demo = Cottage::new(Baked::open(FILE).unwrap()).unwrap();
//! assert!(demo.is_touring());
//! demo.tick(Controls { forward: 1.0, ..Controls::default() });
//! assert!(!demo.is_touring());
//! ```
#![no_std]

mod life;
mod tour;

use postern::walk::Walk;
use postern::{Baked, Controls, Frame, Game, TICKS_PER_SECOND, include_baked};

use crate::life::Life;
use crate::tour::Tour;

/// The hamlet, baked.
pub static FILE: &[u8] = include_baked!(concat!(env!("BAKED_FILES"), "/hamlet.pstn"));
/// A baked file that holds only the model `player`, with the clips `idle`, `walk` and `jump`.
pub static CHARACTER: &[u8] = include_baked!(concat!(env!("BAKED_FILES"), "/player.pstn"));
/// The GLB file that [`CHARACTER`] is baked from.
pub const CHARACTER_SOURCE: &[u8] = include_bytes!("../assets/models/player.glb");

/// How long the controls are left alone before the tour starts again.
const IDLE_TICKS: u32 = 30 * TICKS_PER_SECOND;

/// Who works the controls.
#[derive(Clone)]
enum Driver<'a> {
    Tour(Tour<'a>),
    Player { idle_ticks: u32 },
    PlayerOnly,
}

/// The demo. It plays its tour until a control is touched, and again after 30 s without one.
#[derive(Clone)]
pub struct Cottage<'a> {
    walk: Walk<'a>,
    life: Life<'a>,
    driver: Driver<'a>,
}

impl<'a> Cottage<'a> {
    /// How many ticks one lap of the tour takes.
    pub const TOUR_TICKS: u32 = Tour::TICKS;

    /// The demo in `file`, which is [`FILE`] opened. `None` if the file lacks the hamlet's entities or models.
    pub fn new(file: Baked<'a>) -> Option<Self> {
        let level = file.level()?;
        let mut walk = Walk::new(level);
        let driver = Driver::Tour(Tour::from_start(&mut walk));
        Some(Self { walk, life: Life::new(&level)?, driver })
    }

    /// The same, but the tour never plays.
    pub fn without_tour(self) -> Self {
        Self { driver: Driver::PlayerOnly, ..self }
    }

    /// Whether the tour is steering.
    pub fn is_touring(&self) -> bool {
        matches!(self.driver, Driver::Tour(_))
    }

    /// The player, the camera and the doors.
    pub fn walk(&self) -> &Walk<'a> {
        &self.walk
    }

    /// The same, to change. First person and free flight hold the tour off, as a control does.
    pub fn walk_mut(&mut self) -> &mut Walk<'a> {
        &mut self.walk
    }
}

impl<'a> Game<'a> for Cottage<'a> {
    fn tick(&mut self, mut controls: Controls) {
        let is_played = controls != Controls::default() || self.walk.is_first_person() || self.walk.is_flying();
        if is_played && !matches!(self.driver, Driver::PlayerOnly) {
            self.driver = Driver::Player { idle_ticks: 0 };
        } else if let Driver::Player { idle_ticks } = &mut self.driver {
            *idle_ticks += 1;
            if *idle_ticks == IDLE_TICKS {
                self.driver = Driver::Tour(Tour::from_start(&mut self.walk));
            }
        }
        if let Driver::Tour(tour) = &mut self.driver {
            controls = tour.steer(&mut self.walk);
        }
        self.walk.tick(controls);
        self.life.tick(self.walk.feet());
    }

    fn draw(&self, frame: &mut Frame<'_, 'a>) {
        self.walk.draw_view(frame);
        self.life.light(frame, self.walk.eye(), self.walk.ticks());
        self.walk.draw_world(frame);
        self.life.draw(frame, self.walk.ticks());
    }

    fn is_still(&self) -> bool {
        self.walk.is_still() && self.life.is_unseen_from(&self.walk.viewpoint())
    }
}
