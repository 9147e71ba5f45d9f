//! The game of walking through a level.

use postern_core::cell::CellId;
use postern_core::glam::Vec3;
use postern_core::model::Model;
use postern_core::sim::{Body, Camera, Controls, Movers, Stride, sin_cos};
use postern_core::{Level, Point, Viewpoint};

use super::character::{Character, Pose};
use super::flight::Flight;
use crate::{Frame, Game};

/// A player who walks through a level behind a chase camera, with its doors, lifts and teleporters working.
///
/// It is a whole [`Game`], and the usual heart of a larger one, which passes its own `tick` and `draw` on to it.
#[derive(Clone)]
pub struct Walk<'a> {
    /// The player.
    pub body: Body,
    /// The camera that follows the player.
    pub camera: Camera,
    /// The level's doors and lifts.
    pub movers: Movers,
    level: Level<'a>,
    character: Character<'a>,
    flight: Option<Flight>,
    ticks: u32,
    /// What the picture depended on after the last tick. A game may change it between ticks too.
    shown: Option<Shown>,
    still: bool,
}

type Shown = (Point, Pose, Option<Flight>, Camera);

/// Where a player is and how they are looking, apart from any level.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Place {
    feet: Point,
    heading: f32,
    pitch: f32,
    length: f32,
    first_person: bool,
    flight: Option<Flight>,
}

impl<'a> Walk<'a> {
    /// A player at the level's start. The character is the file's model named `player`, if it has one.
    pub fn new(level: Level<'a>) -> Self {
        let (movers, body) = (Movers::at_start(&level), Body::new(&level, level.info().start));
        let camera = Camera::new(&level, &movers, &body, level.info().start_heading);
        let character = Character::new(level.file().model("player"), camera.heading());
        Self { body, camera, movers, level, character, flight: None, ticks: 0, shown: None, still: false }
    }

    /// Shows the player as `model`, which plays its clips named `walk` and `jump`, and holds the start of `idle`.
    pub fn with_character(self, model: Model<'a>) -> Self {
        Self { character: Character::new(Some(model), self.camera.heading()), shown: None, ..self }
    }

    /// The level.
    pub fn level(&self) -> &Level<'a> {
        &self.level
    }

    /// Where the player stands.
    pub fn feet(&self) -> Point {
        self.body.feet()
    }

    /// The way that the player walks, in radians anticlockwise from +X.
    pub fn heading(&self) -> f32 {
        self.camera.heading()
    }

    /// Where the picture is taken from.
    pub fn eye(&self) -> Point {
        self.flight.map_or(self.camera.eye(), |flight| flight.eye)
    }

    /// The cell that the player is in.
    pub fn player_cell(&self) -> Option<CellId> {
        self.body.cell()
    }

    /// The cell that the eye is in.
    pub fn viewer_cell(&self) -> Option<CellId> {
        self.flight.map_or(self.camera.cell(), |flight| flight.cell)
    }

    /// The eye, with its direction and cell.
    pub fn viewpoint(&self) -> Viewpoint {
        self.flight.map_or_else(|| self.camera.viewpoint(), |flight| flight.viewpoint(self.camera.fov))
    }

    /// How many ticks it has run.
    pub fn ticks(&self) -> u32 {
        self.ticks
    }

    /// Whether the view is through the player's eyes.
    pub fn is_first_person(&self) -> bool {
        self.camera.is_first_person()
    }

    /// Switches between the player's eyes and the chase camera.
    pub fn set_first_person(&mut self, first_person: bool) {
        if first_person != self.is_first_person() {
            self.camera.set_first_person(first_person);
            self.cut();
        }
    }

    /// Whether the eye is in free flight.
    pub fn is_flying(&self) -> bool {
        self.flight.is_some()
    }

    /// Lets the eye fly through walls while the player waits. Afterwards the player is where the eye has flown to,
    /// if there is room there.
    pub fn set_flying(&mut self, flying: bool) {
        self.still = false;
        if flying {
            let Viewpoint { eye, forward, cell, .. } = self.viewpoint();
            self.flight = Some(Flight { eye, forward, cell });
        } else if let Some(flight) = self.flight.take() {
            let (mut landed, waist) = (self.body.clone(), self.feet().minus(self.body.centre()));
            if flight.eye != self.camera.eye()
                && landed.put(&self.level, &self.movers, flight.eye.plus(waist))
                && landed.cell().is_some()
            {
                self.body = landed;
            }
            self.face(self.heading());
        }
    }

    /// Puts the player at `feet`, facing `heading`, with the camera at rest. Says whether there was room within 2 m.
    pub fn put(&mut self, feet: impl Into<Point>, heading: f32) -> bool {
        let fits = self.body.put(&self.level, &self.movers, feet);
        self.face(heading);
        fits
    }

    /// The player's place, for [`Self::resume`].
    pub fn place(&self) -> Place {
        let Self { camera, flight, .. } = self;
        let (pitch, length, first_person) = (camera.pitch(), camera.length(), camera.is_first_person());
        Place { feet: self.feet(), heading: self.heading(), pitch, length, first_person, flight: *flight }
    }

    /// Goes on from a place in an earlier bake of the level; from the start if that place is now in a wall.
    pub fn resume(&mut self, place: Place) {
        self.camera.set_first_person(place.first_person);
        self.camera.set_pitch(place.pitch);
        self.camera.set_length(place.length);
        self.flight = place.flight.map(|flight| Flight { cell: self.level.cell_at(flight.eye), ..flight });
        if !self.put(place.feet, place.heading) || self.player_cell().is_none() {
            self.put(self.level.info().start, place.heading);
        }
    }

    /// The first half of [`Game::draw`]: sets the camera and the clock. Lights go between the halves.
    #[inline(never)]
    pub fn draw_view(&self, frame: &mut Frame<'_, 'a>) {
        frame.look(self.viewpoint());
        frame.set_time(self.ticks);
    }

    /// The second half of [`Game::draw`]: draws the level and the character.
    pub fn draw_world(&self, frame: &mut Frame<'_, 'a>) {
        self.draw_level(frame);
        if self.is_flying() || !self.is_first_person() {
            self.character.draw(frame, &self.body, self.camera.pivot(), self.eye());
        }
    }

    /// Not inlined, so that firmware can run it from RAM whatever game calls it.
    #[inline(never)]
    fn draw_level(&self, frame: &mut Frame<'_, 'a>) {
        frame.level(&self.level, &self.movers);
    }

    fn face(&mut self, heading: f32) {
        self.camera.set_heading(heading);
        self.character.pose.heading = self.heading();
        self.cut();
    }

    fn cut(&mut self) {
        self.camera.cut(&self.level, &self.movers, &self.body);
        self.still = false;
    }

    fn stride(&self, controls: &Controls) -> Stride {
        let (ahead, Controls { forward, strafe, jump, run, .. }) = (self.camera.ahead(), *controls);
        let mut direction = Vec3::new(ahead.x * forward, ahead.y * forward, 0.0);
        if self.body.is_swimming() {
            let (up, across) = sin_cos(self.camera.tilt());
            direction = (direction * across).with_z(up * forward);
        }
        if strafe != 0.0 {
            direction = (direction + Vec3::new(ahead.y * strafe, -ahead.x * strafe, 0.0)).clamp_length_max(1.0);
        }
        Stride { direction, jump, run }
    }

    fn walk(&mut self, controls: &Controls) {
        let stride = self.stride(controls);
        match self.body.tick(&self.level, &mut self.movers, stride) {
            Some(arrival) => self.face(arrival.heading),
            None => self.camera.tick(&self.level, &self.movers, &self.body),
        }
        self.character.tick(&self.body, &self.camera, controls);
    }
}

impl<'a> Game<'a> for Walk<'a> {
    #[inline(never)]
    fn tick(&mut self, controls: Controls) {
        let controls = controls.clamped();
        self.ticks = self.ticks.wrapping_add(1);
        self.camera.steer(&controls);
        self.movers.tick(&self.level, core::slice::from_mut(&mut self.body));
        match &mut self.flight {
            Some(flight) => flight.tick(&self.level, &self.camera, &controls),
            None => self.walk(&controls),
        }
        self.movers.wait_for(&self.level, &self.body, &self.camera);
        let shown = Some((self.feet(), self.character.pose, self.flight, self.camera.clone()));
        self.still = self.movers.are_still() && self.shown == shown;
        self.shown = shown;
    }

    fn draw(&self, frame: &mut Frame<'_, 'a>) {
        self.draw_view(frame);
        self.draw_world(frame);
    }

    fn is_still(&self) -> bool {
        self.still
    }
}
