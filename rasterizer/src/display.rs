//! Bands as embedded-graphics targets, and frames sent to any such target.

use core::convert::Infallible;

use embedded_graphics_core::pixelcolor::raw::{RawData, RawU16};
use embedded_graphics_core::pixelcolor::{Gray8, Rgb565};
use embedded_graphics_core::prelude::*;
use embedded_graphics_core::primitives::Rectangle;

use crate::{Band, Frame, Renderer, Settings, Stats};

/// The order in which the pixels of a 4 x 4 square light up as it gets brighter.
const BAYER: [[u8; 4]; 4] = [[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]];

impl<const WORDS: usize, const PIXELS: usize, const DEPTH: usize> Renderer<WORDS, PIXELS, DEPTH> {
    /// Draws what `draw` describes in the top left corner of `target`, as [`Band::copy_to`] does with each band.
    /// Nothing is sent after the target's first error.
    ///
    /// ```
    /// use embedded_graphics::{mock_display::MockDisplay, pixelcolor::Rgb888};
    /// use postern::{Renderer, Settings};
    ///
    /// let mut display = MockDisplay::<Rgb888>::new();
    /// Renderer::new().render_to(&mut display, &Settings::new(64, 48), |frame| frame.set_background(0x001f))?;
    /// # Ok::<(), core::convert::Infallible>(())
    /// ```
    pub fn render_to<'a, D: DrawTarget<Color: From<Rgb565>>>(
        &mut self,
        target: &mut D,
        settings: &Settings,
        draw: impl Fn(&mut Frame<'_, 'a>),
    ) -> Result<Stats, D::Error> {
        let mut sent = Ok(());
        let stats = self.render(settings, draw, |band| {
            if sent.is_ok() {
                sent = band.copy_to(target);
            }
        });
        sent.map(|()| stats)
    }
}

impl Band<'_> {
    /// Sends these rows to their place in `target` with one `fill_contiguous`. Colours are converted to the
    /// target's, and dithered if it has one bit for a pixel.
    pub fn copy_to<D: DrawTarget<Color: From<Rgb565>>>(&self, target: &mut D) -> Result<(), D::Error> {
        let area = self.area();
        let placed = Rectangle::new(area.top_left + target.bounding_box().top_left, area.size);
        let colours = self.pixels().iter().map(|&pixel| Rgb565::from(RawU16::new(pixel)));
        if <D::Color as PixelColor>::Raw::BITS_PER_PIXEL == 1 {
            target.fill_contiguous(&placed, colours.zip(area.points()).map(|(colour, at)| dither(colour, at).into()))
        } else {
            target.fill_contiguous(&placed, colours.map(D::Color::from))
        }
    }

    /// The part of the picture that this band holds. A HUD can skip whatever lies outside it.
    pub fn area(&self) -> Rectangle {
        let rows = self.rows();
        Rectangle::new(Point::new(0, rows.start.into()), Size::new(self.picture_size()[0].into(), rows.len() as u32))
    }
}

/// Black or white. The pattern is tied to the picture, so it neither crawls nor shows where bands meet.
fn dither(colour: Rgb565, at: Point) -> Rgb565 {
    let threshold = BAYER[at.y as usize % 4][at.x as usize % 4] * 16 + 8;
    if Gray8::from(colour).luma() >= threshold { Rgb565::WHITE } else { Rgb565::BLACK }
}

/// The size of the whole picture, so that a layout is the same in every band.
impl OriginDimensions for Band<'_> {
    fn size(&self) -> Size {
        let [width, height] = self.picture_size();
        Size::new(width.into(), height.into())
    }
}

/// Takes the coordinates of the whole picture, and keeps what falls in this band's rows.
impl DrawTarget for Band<'_> {
    type Color = Rgb565;
    type Error = Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<Rgb565>>>(&mut self, pixels: I) -> Result<(), Infallible> {
        let area = self.area();
        for Pixel(at, colour) in pixels {
            let (x, y) = (at.x as u32, at.y.wrapping_sub(area.top_left.y) as u32);
            if x < area.size.width && y < area.size.height {
                self.pixels_mut()[(y * area.size.width + x) as usize] = colour.into_storage();
            }
        }
        Ok(())
    }

    /// Text and images are drawn once for each band, so those that miss it must cost next to nothing.
    fn fill_contiguous<I: IntoIterator<Item = Rgb565>>(
        &mut self,
        area: &Rectangle,
        colours: I,
    ) -> Result<(), Infallible> {
        let ([columns, rows], width) = (overlap(self.area(), area), self.area().size.width as usize);
        if columns.is_empty() || rows.is_empty() {
            return Ok(());
        }
        let top = i64::from(self.rows().start);
        let above = (top + rows.start as i64 - i64::from(area.top_left.y)) as usize;
        let left = (columns.start as i64 - i64::from(area.top_left.x)) as usize;
        let mut skip = above.saturating_mul(area.size.width as usize).saturating_add(left);
        let mut colours = colours.into_iter();
        for row in rows {
            let pixels = &mut self.pixels_mut()[row * width..][columns.clone()];
            for (pixel, colour) in pixels.iter_mut().zip(colours.by_ref().skip(skip)) {
                *pixel = colour.into_storage();
            }
            skip = area.size.width as usize - columns.len();
        }
        Ok(())
    }

    fn fill_solid(&mut self, area: &Rectangle, colour: Rgb565) -> Result<(), Infallible> {
        let ([columns, rows], width) = (overlap(self.area(), area), self.area().size.width as usize);
        for row in rows {
            self.pixels_mut()[row * width..][columns.clone()].fill(colour.into_storage());
        }
        Ok(())
    }
}

/// The columns and rows of `band` that `area` covers. `Rectangle::intersection` overflows on huge rectangles.
fn overlap(band: Rectangle, area: &Rectangle) -> [core::ops::Range<usize>; 2] {
    [0, 1].map(|axis| {
        let start = i64::from(area.top_left[axis]) - i64::from(band.top_left[axis]);
        let within = |at: i64| at.clamp(0, band.size[axis].into()) as usize;
        within(start)..within(start + i64::from(area.size[axis]))
    })
}
