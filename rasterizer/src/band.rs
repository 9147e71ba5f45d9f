//! A run of rows of the picture, in buffers that the caller owns.

use core::ops::Range;

/// The RGB565 pixel nearest to an 8-bit colour.
pub const fn rgb565([red, green, blue]: [u8; 3]) -> u16 {
    const fn narrow(channel: u8, top: u16) -> u16 {
        (channel as u16 * top + 127) / 255
    }
    narrow(red, 31) << 11 | narrow(green, 63) << 5 | narrow(blue, 31)
}

/// The 8-bit colour of an RGB565 pixel.
pub const fn rgb888(pixel: u16) -> [u8; 3] {
    let (red, green, blue) = ((pixel >> 11) as u8, (pixel >> 5) as u8 & 63, pixel as u8 & 31);
    [red << 3 | red >> 2, green << 2 | green >> 4, blue << 3 | blue >> 2]
}

/// Whole rows of a picture: RGB565 colour, and where they are wanted, depth and stencil.
pub struct Band<'b> {
    pub(crate) picture: [u16; 2],
    pub(crate) rows: Range<u16>,
    pub(crate) colour: &'b mut [u16],
    pub(crate) depth: &'b mut [u16],
    pub(crate) stencil: &'b mut [u8],
}

impl<'b> Band<'b> {
    /// The first of `rows` of a picture, as many as `colour` holds.
    pub fn new(settings: &crate::Settings, rows: Range<u16>, colour: &'b mut [u16]) -> Self {
        let width = usize::from(settings.width);
        let count = rows.len().min(colour.len().checked_div(width).unwrap_or(0));
        Self {
            picture: [settings.width, settings.height],
            rows: rows.start..rows.start + count as u16,
            colour: &mut colour[..count * width],
            depth: &mut [],
            stencil: &mut [],
        }
    }

    /// Adds the depth buffer that moving things need outside painter mode. One shorter than the colours is not used.
    pub fn with_depth(self, depth: &'b mut [u16]) -> Self {
        Self { depth: depth.get_mut(..self.colour.len()).unwrap_or_default(), ..self }
    }

    /// Adds the buffer that a [`Stencil`](crate::Stencil) in a [`DrawState`](crate::DrawState) needs. Each pixel
    /// starts as the layer that owns it. One shorter than the colours is not used.
    pub fn with_stencil(self, stencil: &'b mut [u8]) -> Self {
        Self { stencil: stencil.get_mut(..self.colour.len()).unwrap_or_default(), ..self }
    }

    /// The width and height of the whole picture.
    pub fn picture_size(&self) -> [u16; 2] {
        self.picture
    }

    /// Which rows of the picture these are.
    pub fn rows(&self) -> Range<u16> {
        self.rows.clone()
    }

    /// The RGB565 pixels, in rows from the top.
    pub fn pixels(&self) -> &[u16] {
        self.colour
    }

    /// The pixels, to draw over.
    pub fn pixels_mut(&mut self) -> &mut [u16] {
        self.colour
    }

    /// The stencil of each pixel; empty if the band has none.
    pub fn stencil(&self) -> &[u8] {
        self.stencil
    }
}
