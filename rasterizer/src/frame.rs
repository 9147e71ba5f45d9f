//! What a game draws into.

use postern_core::cell::CellId;
use postern_core::model::Model;
use postern_core::sim::Movers;
use postern_core::{Level, Point, Viewpoint};

use crate::build::Builder;
use crate::{Instance, MovingLight};

/// A picture being described. Call [`Self::look`] first, then any of the settings and lights, then [`Self::level`] if
/// there is one, and then draw the things in it. Its levels and models may come from up to eight baked files.
pub struct Frame<'s, 'a>(pub(crate) Builder<'s, 'a>);

impl<'a> Frame<'_, 'a> {
    /// Sets the camera.
    pub fn look(&mut self, viewpoint: Viewpoint) {
        self.0.look(viewpoint);
    }

    /// The camera.
    pub fn viewpoint(&self) -> Viewpoint {
        self.0.viewpoint
    }

    /// Sets the clock, in ticks, for water and animated textures.
    pub fn set_time(&mut self, ticks: u32) {
        self.0.stage.ticks = ticks;
    }

    /// Sets the RGB565 colour that shows where there is no level.
    pub fn set_background(&mut self, colour: u16) {
        self.0.stage.background = colour;
    }

    /// Draws only the cells that show from `viewpoint`, to see from elsewhere what the portals cull.
    pub fn freeze_visibility(&mut self, viewpoint: Viewpoint) {
        self.0.frozen = Some(viewpoint);
    }

    /// Adds a light. Those after the fourth in view are counted as dropped.
    pub fn light(&mut self, light: MovingLight) {
        self.0.looking().light(&light);
    }

    /// Draws the level, with its props, doors and lifts.
    pub fn level(&mut self, level: &Level<'a>, movers: &Movers) {
        self.0.looking().level(level, movers);
    }

    /// The level, once it has been drawn.
    pub fn drawn_level(&self) -> Option<Level<'a>> {
        self.0.level.as_ref().map(|(level, _)| *level)
    }

    /// Whether the portals let any of `cell` be seen in the rows that are being drawn.
    pub fn is_visible(&self, cell: CellId) -> bool {
        self.0.visible.region_of([cell.0; 2]).is_some()
    }

    /// Draws a model or a sprite.
    pub fn model(&mut self, model: &Model<'a>, instance: &Instance) {
        self.0.looking().model(model, instance);
    }

    /// Draws a square of one RGB565 colour, `size` metres wide, that faces the camera.
    pub fn particle(&mut self, position: Point, size: f32, colour: u16) {
        self.0.looking().particle(position, size, colour);
    }

    /// Darkens a disc of `radius` metres on the level's ground below `position`.
    pub fn shadow(&mut self, position: Point, radius: f32) {
        self.0.looking().shadow(position, radius);
    }

    /// Draws a line, one pixel wide, in an RGB565 colour.
    pub fn line(&mut self, from: Point, to: Point, colour: u16) {
        self.0.looking().line(from, to, colour);
    }
}
