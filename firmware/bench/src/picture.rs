//! Measures one picture.

use core::convert::Infallible;
use core::hint::black_box;

use embedded_graphics_core::pixelcolor::Rgb565;
use embedded_graphics_core::prelude::*;
use embedded_graphics_core::primitives::Rectangle;
use postern::{Band, Frame, Renderer, Settings, Stats};

use crate::{Case, Meter, Outcome};

/// The picture's width.
pub const WIDTH: u16 = 320;
/// The picture's height.
pub const HEIGHT: u16 = 240;

/// A [`Renderer`] of any capacity.
pub trait Render {
    fn picture<'a>(
        &mut self,
        settings: &Settings,
        draw: &dyn Fn(&mut Frame<'_, 'a>),
        show: &mut dyn FnMut(&mut Band),
    ) -> Stats;
}

impl<const WORDS: usize, const PIXELS: usize, const DEPTH: usize> Render for Renderer<WORDS, PIXELS, DEPTH> {
    fn picture<'a>(
        &mut self,
        settings: &Settings,
        draw: &dyn Fn(&mut Frame<'_, 'a>),
        show: &mut dyn FnMut(&mut Band),
    ) -> Stats {
        self.render(settings, draw, show)
    }
}

/// Draws a picture twice through the same code: once on the meter, and once for its hash.
pub fn measure<'a>(
    renderer: &mut dyn Render,
    case: Case,
    draw: &dyn Fn(&mut Frame<'_, 'a>),
    overlay: &dyn Fn(&mut Band),
    meter: &mut dyn Meter,
) {
    let settings = case.settings(WIDTH, HEIGHT);
    meter.start();
    let stats = renderer.picture(&settings, draw, &mut |band| {
        overlay(band);
        if case.draw_target {
            let Ok(()) = band.copy_to(&mut Panel);
        }
        black_box(band);
    });
    meter.stop();
    let mut outcome = Outcome { dropped: stats.dropped, ..Outcome::EMPTY };
    renderer.picture(&settings, draw, &mut |band| {
        overlay(band);
        band.pixels().iter().for_each(|&pixel| outcome.mix(pixel.into()));
        meter.see(band.pixels());
    });
    meter.finish(outcome);
}

/// Takes each pixel with one store, as a driver does that feeds a FIFO.
struct Panel;

impl OriginDimensions for Panel {
    fn size(&self) -> Size {
        Size::new(WIDTH.into(), HEIGHT.into())
    }
}

impl DrawTarget for Panel {
    type Color = Rgb565;
    type Error = Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<Rgb565>>>(&mut self, pixels: I) -> Result<(), Infallible> {
        pixels.into_iter().for_each(|pixel| _ = black_box(pixel));
        Ok(())
    }

    fn fill_contiguous<I: IntoIterator<Item = Rgb565>>(&mut self, _: &Rectangle, colours: I) -> Result<(), Infallible> {
        colours.into_iter().for_each(|colour| _ = black_box(colour));
        Ok(())
    }
}
