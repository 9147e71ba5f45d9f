//! Draws to an embedded-graphics `DrawTarget`. This one has one bit for a pixel, so the picture is dithered.

mod common;

use embedded_graphics::framebuffer::{Framebuffer, buffer_size};
use embedded_graphics::image::GetPixel;
use embedded_graphics::pixelcolor::raw::{LittleEndian, RawU1};
use embedded_graphics::pixelcolor::{BinaryColor, Rgb565};
use embedded_graphics::prelude::*;
use postern::Renderer;

type Display = Framebuffer<BinaryColor, RawU1, LittleEndian, 80, 48, { buffer_size::<BinaryColor>(80, 48) }>;

fn main() {
    // A display driver, such as mipidsi's or ssd1306's, goes here.
    let mut display = Display::new();
    let Ok(_stats) = Renderer::new().render_to(&mut display, &common::SETTINGS, common::scene);

    let colours = display.bounding_box().points().filter_map(|at| display.pixel(at));
    common::print(&colours.map(|colour| Rgb565::from(colour).into_storage()).collect::<Vec<_>>());
}
