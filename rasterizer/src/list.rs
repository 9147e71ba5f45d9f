//! The frame list: all that shows in some rows of a picture, found once and then drawn in bands.

use core::ops::Range;

use crate::build::{self, Builder};
use crate::draw::{Canvas, Picture};
use crate::plan::Plan;
use crate::screen::Rect;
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
    /// Adds the figures of another part of the same picture. Cells and portals are the most that any part had.
    pub fn add(&mut self, part: &Self) {
        *self = Self {
            viewer_cell: part.viewer_cell,
            cells: self.cells.max(part.cells),
            portals: self.portals.max(part.portals),
            polygons: self.polygons.saturating_add(part.polygons),
            dropped: self.dropped.saturating_add(part.dropped),
            parts: self.parts.saturating_add(part.parts),
            words: self.words.max(part.words),
            animated: self.animated || part.animated,
        };
    }
}

/// Records count their rows in a byte.
const MAX_ROWS: u16 = 256;

/// Everything that shows in some rows of a picture, ready to be drawn as bands, in any order and on any core.
pub struct FrameList<'s, 'a> {
    picture: Picture<'s, 'a>,
    stats: Stats,
    load: u32,
}

impl<'s, 'a> FrameList<'s, 'a> {
    /// Words of storage that suit a picture of about 320 x 240. Twice as many draw a large level faster.
    pub const WORDS: usize = 5504;

    /// Lists what `draw` puts in the first of `rows`: as many as `storage` has room for, at least 1 and at most 256.
    /// Build again for the rest; the picture is the same however it is split.
    pub fn build(
        storage: &'s mut [u32],
        settings: &Settings,
        rows: Range<u16>,
        draw: impl FnOnce(&mut Frame<'_, 'a>),
    ) -> Self {
        Self::build_with_scratch(storage, &mut [], settings, rows, draw)
    }

    /// The same, borrowing `scratch` meanwhile, such as an idle band's depth. That makes room for more rows if it is a
    /// quarter as long as `storage`.
    #[inline(always)]
    pub fn build_with_scratch(
        storage: &'s mut [u32],
        scratch: &mut [u32],
        settings: &Settings,
        rows: Range<u16>,
        draw: impl FnOnce(&mut Frame<'_, 'a>),
    ) -> Self {
        let end = rows.end.clamp(rows.start, rows.start.saturating_add(MAX_ROWS));
        let area = Rect { left: 0, right: settings.width.into(), top: rows.start.into(), bottom: end.into() };
        let mut frame = Frame(Builder::new(storage, scratch, *settings, area));
        let sizes = 1..=Settings::MAX_SIZE;
        let is_possible = sizes.contains(&settings.width)
            && sizes.contains(&settings.height)
            && rows.start < end
            && end <= settings.height;
        if is_possible {
            draw(&mut frame);
        }
        let (mut stats, state) = frame.0.finish();
        stats.dropped += u32::from(!is_possible && rows.start < end);
        let Builder { stencil_load, stage, .. } = frame.0;
        let words = build::divide(storage).1;
        let load = stencil_load.max(((stats.words as usize) << 8) / words.len().max(1)) as u32;
        let (records, order) = state.contents(words);
        let solids = &records[..state.solids_end.max(state.openings_end)];
        Self { picture: Picture { records, solids, order, area: state.area, stage }, stats, load }
    }

    /// The rows that it covers.
    pub fn rows(&self) -> Range<u16> {
        self.picture.area.top as u16..self.picture.area.bottom as u16
    }

    /// Tells `plan` where its words went.
    pub(crate) fn report_to(&self, plan: &mut Plan) {
        plan.note(self.rows(), self.picture.stage.settings.height, self.picture.records, self.load);
    }

    /// How full its storage is, out of 256.
    pub fn load(&self) -> u32 {
        self.load
    }

    /// What went into it.
    pub fn stats(&self) -> Stats {
        self.stats
    }

    /// Whether drawing `rows` tests any depth.
    pub(crate) fn needs_depth(&self, rows: Range<u16>) -> bool {
        !self.picture.stage.settings.painter
            && self.picture.entries_in(rows.start.into(), rows.end.into()).next().is_some()
    }

    /// Draws every pixel of `band`, whose rows lie within this list's. Unless the list is a painter's, objects need
    /// the band to have a depth buffer.
    pub fn draw(&self, band: &mut Band) {
        self.draw_onto(band, None);
    }

    /// Draws `band`, and tells `probe` about each pixel.
    pub fn draw_probed(&self, band: &mut Band, probe: &mut dyn FnMut(Sample)) {
        self.draw_onto(band, Some(probe));
    }

    fn draw_onto<'c>(&self, band: &'c mut Band, probe: Option<&'c mut dyn FnMut(Sample)>) {
        let area =
            Rect { left: 0, right: band.picture[0].into(), top: band.rows.start.into(), bottom: band.rows.end.into() };
        if area.overlap(self.picture.area) == Some(area) && area.right == self.picture.area.right {
            let depth = if self.picture.stage.settings.painter { &mut [] } else { &mut *band.depth };
            self.picture.draw(&mut Canvas {
                area,
                first_row: self.picture.area.top,
                colour: band.colour,
                depth,
                stencil: band.stencil,
                probe,
            });
        }
    }
}
