//! What `view` and `replay` play: the demo, a walk through a level, or an orbit of a model.

use anyhow::{Context, Result};
use postern::walk::{Orbit, Walk};
use postern::{Baked, Band, Controls, Frame, Game};
use postern_demo::Cottage;

use crate::source::Source;

/// All that the player decides in one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Step {
    pub controls: Controls,
    pub first_person: bool,
    pub flying: bool,
}

pub enum Play<'a> {
    Cottage(Box<Cottage<'a>>),
    Walk(Box<Walk<'a>>),
    Orbit(Box<Orbit<'a>>),
}

impl<'a> Play<'a> {
    /// Starts on `file`, which was loaded from `source`. The demo plays its tour only if `may_tour`.
    pub fn new(source: &Source, file: Baked<'a>, may_tour: bool) -> Result<Self> {
        if source.is_demo() {
            let cottage = Cottage::new(file).context("the demo has no level")?;
            return Ok(Self::Cottage(Box::new(if may_tour { cottage } else { cottage.without_tour() })));
        }
        let Some(level) = file.level() else {
            let model = file.model_at(0).with_context(|| format!("{}: has nothing to draw", source.file.display()))?;
            return Ok(Self::Orbit(Box::new(Orbit::new(model))));
        };
        let character = match file.model("player") {
            Some(own) => own,
            None => Baked::open(postern_demo::CHARACTER)?.model("player").context("the demo has no character")?,
        };
        Ok(Self::Walk(Box::new(Walk::new(level).with_character(character))))
    }

    pub fn walk(&self) -> Option<&Walk<'a>> {
        match self {
            Self::Cottage(cottage) => Some(cottage.walk()),
            Self::Walk(walk) => Some(walk),
            Self::Orbit(_) => None,
        }
    }

    pub fn walk_mut(&mut self) -> Option<&mut Walk<'a>> {
        match self {
            Self::Cottage(cottage) => Some(cottage.walk_mut()),
            Self::Walk(walk) => Some(walk),
            Self::Orbit(_) => None,
        }
    }

    /// Switches to the modes of `step`. The window and a replay both do this before the tick, and so agree.
    pub fn set_modes(&mut self, step: &Step) {
        let Some(walk) = self.walk_mut() else { return };
        if walk.is_first_person() != step.first_person {
            walk.set_first_person(step.first_person);
        }
        if walk.is_flying() != step.flying {
            walk.set_flying(step.flying);
        }
    }

    fn game(&self) -> &dyn Game<'a> {
        match self {
            Self::Cottage(cottage) => &**cottage,
            Self::Walk(walk) => &**walk,
            Self::Orbit(orbit) => &**orbit,
        }
    }
}

impl<'a> Game<'a> for Play<'a> {
    fn tick(&mut self, controls: Controls) {
        match self {
            Self::Cottage(cottage) => cottage.tick(controls),
            Self::Walk(walk) => walk.tick(controls),
            Self::Orbit(orbit) => orbit.tick(controls),
        }
    }

    fn draw(&self, frame: &mut Frame<'_, 'a>) {
        self.game().draw(frame);
    }

    fn overlay(&self, band: &mut Band) {
        self.game().overlay(band);
    }

    fn is_still(&self) -> bool {
        self.game().is_still()
    }
}
