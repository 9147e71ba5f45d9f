//! The window's own pixels: the picture enlarged, with panels of text over it.

use std::convert::Infallible;

use embedded_graphics::mono_font::MonoTextStyle;
use embedded_graphics::mono_font::iso_8859_1::FONT_8X13;
use embedded_graphics::pixelcolor::Rgb888;
use embedded_graphics::prelude::*;
use embedded_graphics::text::{Baseline, Text};
use postern::rgb888;

use crate::Picture;

const LINE_HEIGHT: usize = 16;
const CHARACTER_WIDTH: usize = FONT_8X13.character_size.width as usize;
const PADDING: usize = 6;

/// Where a panel of text goes.
#[derive(Clone, Copy)]
pub enum Anchor {
    Top,
    Middle,
    Bottom,
}

#[derive(Default)]
pub struct Canvas {
    /// 0RGB, in rows from the top.
    pub pixels: Vec<u32>,
    pub size: [usize; 2],
}

impl Canvas {
    /// Becomes `size` large, with `picture` in the middle at `scale` times its size.
    pub fn show(&mut self, size: [usize; 2], picture: &Picture, scale: usize) {
        self.size = size;
        self.pixels.clear();
        self.pixels.resize(size[0] * size[1], 0);
        let [left, top] = [0, 1].map(|axis| size[axis].saturating_sub(picture.size()[axis] * scale) / 2);
        let blocks = self.pixels[top * size[0]..].chunks_mut(size[0] * scale);
        for (block, row) in blocks.zip(picture.pixels().chunks(picture.size()[0])) {
            let (first, rest) = block.split_at_mut(size[0]);
            for (run, &pixel) in first[left..].chunks_mut(scale).zip(row) {
                let [red, green, blue] = rgb888(pixel);
                run.fill(u32::from_be_bytes([0, red, green, blue]));
            }
            rest.chunks_mut(size[0]).for_each(|copy| copy.copy_from_slice(first));
        }
    }

    /// Darkens a panel and writes `text` on it, breaking lines that are too long for the window.
    pub fn panel(&mut self, anchor: Anchor, text: &str, colour: Rgb888) {
        let [width, height] = self.size;
        let lines = wrap(text, (width.saturating_sub(2 * PADDING) / CHARACTER_WIDTH).max(1));
        let Some(longest) = lines.iter().map(|line| line.chars().count()).max() else { return };
        let panel = [longest * CHARACTER_WIDTH + 2 * PADDING, lines.len() * LINE_HEIGHT + PADDING];
        let spare = [width.saturating_sub(panel[0]), height.saturating_sub(panel[1])];
        let [left, top] = match anchor {
            Anchor::Top => [0, 0],
            Anchor::Middle => spare.map(|spare| spare / 2),
            Anchor::Bottom => [0, spare[1]],
        };
        for row in self.pixels.chunks_mut(width).skip(top).take(panel[1]) {
            row.iter_mut().skip(left).take(panel[0]).for_each(|pixel| *pixel = *pixel >> 2 & 0x3f3f3f);
        }
        for (index, line) in lines.iter().enumerate() {
            let corner = Point::new((left + PADDING) as i32, (top + PADDING - 1 + index * LINE_HEIGHT) as i32);
            let Ok(_) =
                Text::with_baseline(line, corner, MonoTextStyle::new(&FONT_8X13, colour), Baseline::Top).draw(self);
        }
    }
}

/// The lines of `text`, broken at a space where there is one so that none has more than `columns` characters.
fn wrap(text: &str, columns: usize) -> Vec<&str> {
    let mut lines = Vec::new();
    for mut rest in text.lines() {
        while let Some((limit, _)) = rest.char_indices().nth(columns) {
            let (line, after) = rest.split_at(rest[..limit].rfind(' ').map_or(limit, |space| space + 1));
            lines.push(line);
            rest = after;
        }
        lines.push(rest);
    }
    lines
}

impl OriginDimensions for Canvas {
    fn size(&self) -> Size {
        Size::new(self.size[0] as u32, self.size[1] as u32)
    }
}

impl DrawTarget for Canvas {
    type Color = Rgb888;
    type Error = Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<Rgb888>>>(&mut self, pixels: I) -> Result<(), Infallible> {
        let bounds = self.bounding_box();
        for Pixel(at, colour) in pixels.into_iter().filter(|pixel| bounds.contains(pixel.0)) {
            self.pixels[at.y as usize * self.size[0] + at.x as usize] = colour.into_storage();
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use postern::Settings;

    use super::*;

    #[test]
    fn each_pixel_becomes_a_whole_square_in_the_middle() {
        let mut picture = Picture::draw(&Settings::new(2, 1), |_| {});
        picture.band().pixels_mut().copy_from_slice(&[0xf800, 0x001f]);
        let mut canvas = Canvas::default();
        canvas.show([6, 4], &picture, 2);
        let row = [0, 0xff0000, 0xff0000, 0xff, 0xff, 0];
        assert_eq!(canvas.pixels, [[0; 6], row, row, [0; 6]].concat());
    }

    #[test]
    fn long_lines_break_without_losing_a_character() {
        assert_eq!(wrap("één twee\nabcdefgh", 5), ["één ", "twee", "abcde", "fgh"]);
    }
}
