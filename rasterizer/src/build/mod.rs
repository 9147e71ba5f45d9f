//! Building a frame list: deciding what shows where, without touching a pixel.

mod arena;
mod cluster;
mod emit;
mod face;
mod large;
mod lens;
mod lights;
mod lister;
mod mesh;
mod object;
mod placement;
mod project;
mod scenery;
mod shapes;
mod sift;
mod sight;
mod world;

use postern_core::flood::Visible;
use postern_core::frustum::Frustum;
use postern_core::glam::Vec3;
use postern_core::sim::Movers;
use postern_core::{Level, Viewpoint};

use self::arena::{Arena, ArenaState};
use self::lights::Lamps;
use crate::screen::{Rect, Screen};
use crate::stage::Stage;
use crate::{MovingLight, Settings, Stats};

/// Records find each other by 16-bit offsets.
const MAX_WORDS: usize = u16::MAX as usize;

/// A frame list under construction.
pub struct Builder<'s, 'a> {
    arena: Arena<'s>,
    /// Words that are idle while the list is built, and spare the arena lending some.
    scratch: &'s mut [u32],
    /// How full the stencil's storage became, out of 256.
    pub stencil_load: usize,
    pub visible: Visible<'s>,
    pub stage: Stage<'a>,
    pub viewpoint: Viewpoint,
    pub frozen: Option<Viewpoint>,
    frustum: Frustum,
    screen: Screen,
    lamps: Lamps,
    pub level: Option<(Level<'a>, Movers)>,
    /// How many objects the game has drawn.
    objects: u16,
    stats: Stats,
}

impl<'s, 'a> Builder<'s, 'a> {
    #[inline(always)]
    pub fn new(storage: &'s mut [u32], scratch: &'s mut [u32], settings: Settings, area: Rect) -> Self {
        let (cells, words) = divide(storage);
        Self {
            arena: Arena::new(words, area, settings.painter),
            scratch,
            stencil_load: 0,
            visible: Visible::new(bytemuck::cast_slice_mut(cells)),
            stage: Stage::new(settings),
            viewpoint: Viewpoint {
                eye: postern_core::Point::default(),
                forward: Vec3::X,
                fov: Viewpoint::FOV,
                cell: None,
            },
            frozen: None,
            frustum: Frustum::default(),
            screen: Screen::default(),
            lamps: Lamps::default(),
            level: None,
            objects: 0,
            stats: Stats { parts: 1, ..Stats::default() },
        }
    }

    pub fn look(&mut self, viewpoint: Viewpoint) {
        self.viewpoint = viewpoint;
        self.frustum = self.frustum_of(&viewpoint);
        self.screen = Screen::new(self.stage.settings.width, self.stage.settings.height, &self.frustum);
    }

    /// This builder, once it has a camera: the default one if the game has set none.
    pub fn looking(&mut self) -> &mut Self {
        if self.screen.width == 0 {
            self.look(self.viewpoint);
        }
        self
    }

    fn frustum_of(&self, viewpoint: &Viewpoint) -> Frustum {
        Frustum::new(viewpoint, f32::from(self.stage.settings.width) / f32::from(self.stage.settings.height))
    }

    pub fn light(&mut self, light: &MovingLight) {
        self.stage.pixel_slope = (self.frustum.spread[1] * 131_072.0 / self.screen.height as f32) as i32;
        if self.lamps.add(light, &self.frustum, &mut self.stage).is_none() {
            self.arena.state.dropped += 1;
        }
    }

    /// Puts the drawing order after the records.
    #[inline(always)]
    pub fn finish(&mut self) -> (Stats, ArenaState) {
        let (state, painter) = (self.arena.state, self.stage.settings.painter);
        let words = self.stats.words.max(self.arena.demand() as u32);
        self.arena.finish(|offset, head, rest, triangle| object::order_of(painter, offset, head, rest, triangle));
        (Stats { polygons: state.polygons, dropped: state.dropped, words, ..self.stats }, state)
    }
}

/// The words of `storage` for the visible cells, and those for the records.
#[inline(always)]
pub fn divide(storage: &mut [u32]) -> (&mut [u32], &mut [u32]) {
    let (cells, words) = storage.split_at_mut((storage.len() / 64).min(4096) * 2);
    let length = words.len().min(MAX_WORDS);
    (cells, &mut words[..length])
}
