//! What a game draws into.
#![allow(unused_variables)]

use postern_core::model::Model;
use postern_core::sim::Movers;
use postern_core::{Level, Point, Viewpoint};

use crate::{Instance, MovingLight};

/// A picture being described. Call [`Self::look`] first, then any of the settings, then [`Self::level`] if there is
/// one, and then draw the things in it.
pub struct Frame<'s, 'a> {
    pub(crate) _marker: core::marker::PhantomData<(&'s mut (), &'a mut &'a ())>,
}

impl<'a> Frame<'_, 'a> {
    /// Sets the camera.
    pub fn look(&mut self, viewpoint: Viewpoint) {}
    /// Sets the clock, in ticks, for water, sky and animated textures.
    pub fn set_time(&mut self, ticks: u32) {}
    /// Sets the RGB565 colour that shows where there is no level.
    pub fn set_background(&mut self, colour: u16) {}
    /// Draws only the cells that show from `viewpoint`, to see from elsewhere what the portals cull.
    pub fn freeze_visibility(&mut self, viewpoint: Viewpoint) {}
    /// Adds a light. Those after the fourth in view are counted as dropped.
    pub fn light(&mut self, light: MovingLight) {}
    /// Draws the level, with its props, doors and lifts.
    pub fn level(&mut self, level: &Level<'a>, movers: &Movers) {}
    /// Whether the portals let any of `cell` be seen.
    pub fn is_visible(&self, cell: crate::CellId) -> bool {
        true
    }
    /// Draws a model or a sprite.
    pub fn model(&mut self, model: &Model<'a>, instance: &Instance) {}
    /// Draws a square of one RGB565 colour, `size` metres wide, that faces the camera.
    pub fn particle(&mut self, position: Point, size: f32, colour: u16) {}
    /// Darkens a disc of `radius` metres on the ground below `position`.
    pub fn shadow(&mut self, position: Point, radius: f32) {}
    /// Draws a line, one pixel wide, in an RGB565 colour.
    pub fn line(&mut self, from: Point, to: Point, colour: u16) {}
}
