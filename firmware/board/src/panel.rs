//! Starting the panel.

use embedded_graphics::pixelcolor::Rgb565;
use embedded_graphics::prelude::*;
use embedded_hal::delay::DelayNs;
use mipidsi::interface::Interface;
use mipidsi::options::{self, ColorInversion, Orientation};
use postern_flash::{Panel, Rotation};

/// The command after which the panel takes a picture's pixels, from the top left, high byte first.
pub const WRITE_PICTURE: u8 = 0x2c;

/// Wakes and clears the panel, and leaves its address window on the whole picture. `None` if the interface failed,
/// or the panel's size is more than the controller has.
pub fn start(panel: &Panel, interface: impl Interface<Word = u8>, delay: &mut impl DelayNs) -> Option<()> {
    let rotation = match panel.rotation {
        Rotation::None => options::Rotation::Deg0,
        Rotation::Quarter => options::Rotation::Deg90,
        Rotation::Half => options::Rotation::Deg180,
        Rotation::ThreeQuarters => options::Rotation::Deg270,
    };
    let [columns, rows] = panel.glass();
    let builder = mipidsi::Builder::new(mipidsi::models::ST7789, interface)
        .display_size(columns, rows)
        .orientation(Orientation::new().rotate(rotation))
        .invert_colors(ColorInversion::Inverted);
    builder.init(delay).ok()?.clear(Rgb565::BLACK).ok()
}
