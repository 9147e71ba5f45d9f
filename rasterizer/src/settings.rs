//! How pictures are drawn.

/// What goes into a pixel's colour.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Shading {
    /// Texture times light.
    #[default]
    Lit,
    /// Texture alone.
    Textured,
    /// Light alone.
    Gouraud,
    /// One light for each polygon.
    Flat,
}

/// The size of a picture, and how it is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Settings {
    /// Pixels in a row, up to [`Self::MAX_SIZE`].
    pub width: u16,
    /// Rows, up to [`Self::MAX_SIZE`].
    pub height: u16,
    /// What goes into a pixel's colour.
    pub shading: Shading,
    /// Sorts moving things instead of testing their depth, so that bands need no depth buffer.
    pub painter: bool,
    /// Whether portals cull what cannot be seen. The picture is the same either way.
    pub portals: bool,
    /// Whether far textures are read from their smaller copies.
    pub mips: bool,
}

impl Settings {
    /// The longest side of a picture.
    pub const MAX_SIZE: u16 = 3840;

    /// The defaults for a picture of this size.
    pub const fn new(width: u16, height: u16) -> Self {
        Self { width, height, shading: Shading::Lit, painter: false, portals: true, mips: true }
    }
}
