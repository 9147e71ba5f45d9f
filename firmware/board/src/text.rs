//! What the firmware itself writes on the panel.

use core::fmt::{self, Write};

use embedded_graphics::mono_font::ascii::FONT_8X13;
use embedded_graphics::mono_font::{MonoTextStyle, MonoTextStyleBuilder};
use embedded_graphics::pixelcolor::Rgb565;
use embedded_graphics::prelude::*;
use embedded_graphics::text::{Baseline, Text};
use postern::Band;

const CELL: Size = FONT_8X13.character_size;
const MARGIN: u32 = 8;

/// Draws the frame rate in the top right corner.
pub fn readout(band: &mut Band, frames_per_second: u8) {
    if u32::from(band.rows().start) >= CELL.height {
        return;
    }
    let text: heapless::String<7> = heapless::format!("{frames_per_second:2} fps").unwrap_or_default();
    let style = MonoTextStyleBuilder::new().font(&FONT_8X13).text_color(Rgb565::WHITE).background_color(Rgb565::BLACK);
    let left = band.size().width as i32 - (CELL.width as usize * text.len()) as i32;
    let Ok(_) = Text::with_baseline(&text, Point::new(left, 0), style.build(), Baseline::Top).draw(band);
}

/// Fills the picture with a message that says why the game has stopped. Long lines wrap.
pub fn message(band: &mut Band, message: fmt::Arguments) {
    band.pixels_mut().fill(postern::rgb565([96, 0, 0]));
    // Only a `Display` of the game's own can fail, and what it wrote until then is all there is to show.
    let _ = Typewriter { band, column: 0, line: 0 }.write_fmt(message);
}

struct Typewriter<'w, 'b> {
    band: &'w mut Band<'b>,
    column: u32,
    line: u32,
}

impl Write for Typewriter<'_, '_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        text.chars().try_for_each(|letter| self.write_char(letter))
    }

    fn write_char(&mut self, letter: char) -> fmt::Result {
        if letter == '\n' || (self.column + 1) * CELL.width + 2 * MARGIN > self.band.size().width {
            (self.column, self.line) = (0, self.line + 1);
        }
        if letter != '\n' {
            let at = Point::zero() + Size::new(MARGIN + self.column * CELL.width, MARGIN + self.line * CELL.height);
            let style = MonoTextStyle::new(&FONT_8X13, Rgb565::WHITE);
            let Ok(_) = Text::with_baseline(letter.encode_utf8(&mut [0; 4]), at, style, Baseline::Top).draw(self.band);
            self.column += 1;
        }
        Ok(())
    }
}
