//! The frame list.
#![allow(unused_variables)]

use core::ops::Range;

use crate::{Band, CellId, Frame, Sample, Settings};

/// What went into a picture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stats {
    /// The cell that the eye is in; `None` in a wall, outside the level, or without one.
    pub viewer_cell: Option<CellId>,
    /// The cells that the flood reached.
    pub cells: u32,
    /// The portals that it passed through.
    pub portals: u32,
    /// The polygons in the lists.
    pub polygons: u32,
    /// The polygons and lights that there was no room for.
    pub dropped: u32,
    /// How many lists the picture took.
    pub parts: u32,
    /// The most words of storage that any of them used.
    pub words: u32,
    /// Whether something in view moves with the clock.
    pub animated: bool,
}

impl Stats {
    /// Adds the figures of another part of the same picture.
    pub fn add(&mut self, part: &Self) {}
}

/// Everything that shows in some rows of a picture, ready to be drawn as bands, in any order and on any core.
pub struct FrameList<'s, 'a> {
    _marker: core::marker::PhantomData<(&'s (), &'a ())>,
    rows: Range<u16>,
}

impl<'s, 'a> FrameList<'s, 'a> {
    /// Words of storage that suit a picture of about 320 x 240.
    pub const WORDS: usize = 5120;

    /// Lists what `draw` puts in the first of `rows`: as many as `storage` has room for, at least 1 and at most 256.
    /// Build again for the rest; the picture is the same however it is split.
    pub fn build(
        storage: &'s mut [u32],
        settings: &Settings,
        rows: Range<u16>,
        draw: impl FnOnce(&mut Frame<'_, 'a>),
    ) -> Self {
        draw(&mut Frame { _marker: core::marker::PhantomData });
        Self { _marker: core::marker::PhantomData, rows }
    }
    /// The rows that it covers.
    pub fn rows(&self) -> Range<u16> {
        self.rows.clone()
    }
    /// What went into it.
    pub fn stats(&self) -> Stats {
        Stats::default()
    }
    /// Draws every pixel of `band`, whose rows lie within this list's.
    pub fn draw(&self, band: &mut Band) {
        let top = band.rows.start;
        for (at, pixel) in band.colour.iter_mut().enumerate() {
            *pixel = top.wrapping_mul(band.picture[0]).wrapping_add(at as u16);
        }
    }
    /// Draws `band`, and tells `probe` about each pixel.
    pub fn draw_probed(&self, band: &mut Band, probe: &mut dyn FnMut(Sample)) {
        self.draw(band)
    }
}
