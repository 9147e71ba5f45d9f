//! Draws text and a bar over each band. A `Game` does the same in its `overlay`.

mod common;

use embedded_graphics::mono_font::{MonoTextStyle, ascii::FONT_5X8};
use embedded_graphics::pixelcolor::Rgb565;
use embedded_graphics::prelude::*;
use embedded_graphics::{primitives::Rectangle, text::Text};
use postern::{Band, Renderer};

/// Coordinates are the whole picture's; each band keeps its own part.
fn hud(band: &mut Band, health: u32) {
    let Ok(_) = Text::new("Health", Point::new(2, 7), MonoTextStyle::new(&FONT_5X8, Rgb565::YELLOW)).draw(band);
    let Ok(()) = band.fill_solid(&Rectangle::new(Point::new(2, 10), Size::new(health, 3)), Rgb565::RED);
}

fn main() {
    Renderer::new().render(&common::SETTINGS, common::scene, |band| {
        hud(band, 24);
        common::print(band.pixels());
    });
}
