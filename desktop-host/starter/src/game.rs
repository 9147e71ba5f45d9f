//! The game: walk through the door, and find your friend. The window and the board both run this code.

use embedded_graphics::mono_font::{MonoTextStyle, ascii::FONT_8X13_BOLD};
use embedded_graphics::pixelcolor::Rgb565;
use embedded_graphics::prelude::*;
use embedded_graphics::text::{Alignment, Text};
use postern::walk::Walk;
use postern::{Baked, Band, Controls, Frame, Game, Instance, Model};

/// How near the player must come to be greeted, in metres.
const GREETING_DISTANCE: f32 = 2.5;

#[derive(Clone)]
pub struct MyGame<'a> {
    /// The player, the camera, and the level's doors and lifts.
    walk: Walk<'a>,
    friend_model: Model<'a>,
    friend: Instance,
    is_near: bool,
}

impl<'a> MyGame<'a> {
    pub fn new(file: Baked<'a>) -> Result<Self, &'static str> {
        let level = file.level().ok_or("the file has no level")?;
        let spot = level.entity("friend").ok_or("the map has no entity whose targetname is friend")?;
        Ok(Self {
            walk: Walk::new(level),
            friend_model: file.model("player").ok_or("the map's _models has no player")?,
            friend: Instance::at(spot.origin()).facing(spot.heading()).scaled(0.8),
            is_near: false,
        })
    }
}

impl<'a> Game<'a> for MyGame<'a> {
    /// Runs 60 times a second.
    fn tick(&mut self, controls: Controls) {
        self.walk.tick(controls);
        self.is_near = self.walk.feet().metres().distance(self.friend.position.metres()) < GREETING_DISTANCE;
        let clip = self.friend_model.clip(if self.is_near { "walk" } else { "idle" });
        self.friend.animation.play(clip, 0.2);
        self.friend.animation.tick();
    }

    fn draw(&self, frame: &mut Frame<'_, 'a>) {
        self.walk.draw(frame);
        frame.shadow(self.friend.position, 0.3);
        frame.model(&self.friend_model, &self.friend);
    }

    /// Draws over the finished picture, with anything from embedded-graphics.
    fn overlay(&self, band: &mut Band) {
        if self.is_near {
            let middle = Point::new(i32::from(band.picture_size()[0] / 2), 24);
            let style = MonoTextStyle::new(&FONT_8X13_BOLD, Rgb565::WHITE);
            let Ok(_) = Text::with_alignment("You found me!", middle, style, Alignment::Center).draw(band);
        }
    }
}
