//! A whole picture in memory. Large ones are drawn in strips, on all cores.

use std::ops::Range;
use std::path::Path;

use anyhow::Result;
use postern::{Band, Frame, FrameList, Game, Settings, Stats, Subject, rgb888};
use rayon::prelude::*;

/// The pixels in a strip. A board's whole picture is one strip.
const STRIP_PIXELS: usize = 320 * 240;
/// A list that holds most pictures whole, and the width that it suits.
const PRESET_WORDS: usize = 3 * FrameList::WORDS;
const PRESET_WIDTH: usize = 320;
/// How much more storage a list gets when portals do not cull.
const UNCULLED_FACTOR: usize = 16;

/// What the rasterizer knew about one pixel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Probe {
    /// Metres along the direction of view; infinite for the sky and the background.
    pub depth: f32,
    /// What it shows.
    pub subject: Subject,
    /// How many times it was drawn.
    pub writes: u8,
    /// Its stencil: the layer that owns it, unless the game wrote another value.
    pub stencil: u8,
}

/// A drawn picture.
#[derive(Clone, Debug)]
pub struct Picture {
    settings: Settings,
    pixels: Vec<u16>,
    probes: Vec<Probe>,
    stats: Stats,
}

/// Some rows of a picture, and what they were drawn from.
#[derive(Default)]
struct Strip {
    pixels: Vec<u16>,
    probes: Vec<Probe>,
    stats: Stats,
}

impl Picture {
    /// Draws a game as it stands, with its overlay.
    pub fn of<'a>(game: &(impl Game<'a> + Sync + ?Sized), settings: &Settings) -> Self {
        let mut picture = Self::draw(settings, |frame| game.draw(frame));
        game.overlay(&mut picture.band());
        picture
    }

    /// Draws what `draw` describes.
    pub fn draw<'a>(settings: &Settings, draw: impl Fn(&mut Frame<'_, 'a>) + Sync) -> Self {
        Self::from_strips(settings, &draw, false)
    }

    /// Draws what `draw` describes, and keeps a [`Probe`] of each pixel.
    pub fn draw_probed<'a>(settings: &Settings, draw: impl Fn(&mut Frame<'_, 'a>) + Sync) -> Self {
        Self::from_strips(settings, &draw, true)
    }

    fn from_strips<'a>(settings: &Settings, draw: &(dyn Fn(&mut Frame<'_, 'a>) + Sync), probed: bool) -> Self {
        let [width, height] = [settings.width, settings.height].map(|side| side.clamp(1, Settings::MAX_SIZE));
        let settings = Settings { width, height, ..*settings };
        let strip_rows = (STRIP_PIXELS / usize::from(width)).min(height.into()) as u16;
        let strips: Vec<Strip> = (0..height.div_ceil(strip_rows))
            .into_par_iter()
            .map(|index| Strip::draw(&settings, index * strip_rows..height.min((index + 1) * strip_rows), draw, probed))
            .collect();
        let mut picture = Self { settings, pixels: Vec::new(), probes: Vec::new(), stats: Stats::default() };
        for strip in strips {
            picture.pixels.extend(strip.pixels);
            picture.probes.extend(strip.probes);
            picture.stats.add(&strip.stats);
        }
        picture
    }

    /// Its width and height.
    pub fn size(&self) -> [usize; 2] {
        [self.settings.width, self.settings.height].map(usize::from)
    }

    /// Its RGB565 pixels, in rows from the top.
    pub fn pixels(&self) -> &[u16] {
        &self.pixels
    }

    /// A probe for each pixel if it came from [`Self::draw_probed`]; otherwise empty.
    pub fn probes(&self) -> &[Probe] {
        &self.probes
    }

    /// What went into it.
    pub fn stats(&self) -> Stats {
        self.stats
    }

    /// The whole picture as one band, to draw over.
    pub fn band(&mut self) -> Band<'_> {
        Band::new(&self.settings, 0..self.settings.height, &mut self.pixels)
    }

    /// Replaces each probed pixel by what `colour` makes of it.
    pub(crate) fn recolour(&mut self, colour: impl Fn(u16, &Probe) -> u16 + Sync) {
        self.pixels.par_iter_mut().zip(&self.probes).for_each(|(pixel, probe)| *pixel = colour(*pixel, probe));
    }

    /// Writes it as a PNG file.
    pub fn save(&self, path: &Path) -> Result<()> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, self.settings.width.into(), self.settings.height.into());
        encoder.set_color(png::ColorType::Rgb);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&self.pixels.iter().flat_map(|&pixel| rgb888(pixel)).collect::<Vec<u8>>())?;
        writer.finish()?;
        crate::save(path, &bytes)
    }
}

/// The words of storage that each of a picture's lists is given.
pub(crate) fn list_words(settings: &Settings) -> usize {
    let scale = usize::from(settings.width).div_ceil(PRESET_WIDTH);
    PRESET_WORDS * scale * if settings.portals { 1 } else { UNCULLED_FACTOR }
}

impl Strip {
    fn draw<'a>(settings: &Settings, rows: Range<u16>, draw: &dyn Fn(&mut Frame<'_, 'a>), probed: bool) -> Self {
        let width = usize::from(settings.width);
        let area = rows.len() * width;
        let blank = Probe { depth: f32::INFINITY, subject: Subject::Nothing, writes: 0, stencil: 0 };
        let mut strip =
            Self { pixels: vec![0; area], probes: vec![blank; if probed { area } else { 0 }], ..Self::default() };
        let mut storage = vec![0; list_words(settings)];
        let mut depth = vec![0; if settings.painter { 0 } else { area }];
        // A board's bands have no stencil buffer, and the picture must be the same as there.
        let mut stencil = vec![0; strip.probes.len()];
        let mut top = rows.start;
        while top < rows.end {
            let list = FrameList::build(&mut storage, settings, top..rows.end, draw);
            let first = usize::from(top - rows.start) * width;
            let mut band = Band::new(settings, list.rows(), &mut strip.pixels[first..])
                .with_depth(&mut depth)
                .with_stencil(stencil.get_mut(first..).unwrap_or_default());
            if probed {
                list.draw_probed(&mut band, &mut |sample| {
                    let probe = &mut strip.probes[usize::from(sample.y - rows.start) * width + usize::from(sample.x)];
                    (probe.depth, probe.subject) = (sample.depth, sample.subject);
                    probe.writes = probe.writes.saturating_add(1);
                });
            } else {
                list.draw(&mut band);
            }
            strip.stats.add(&list.stats());
            top = list.rows().end;
        }
        for (probe, stencil) in strip.probes.iter_mut().zip(stencil) {
            probe.stencil = stencil;
        }
        strip
    }
}
