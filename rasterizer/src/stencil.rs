//! The stencil.

/// Which pixels a [`Stencil`] lets through.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum StencilTest {
    /// All.
    #[default]
    Always,
    /// Those with this value.
    Equal(u8),
    /// Those with any other value.
    NotEqual(u8),
}

/// How a polygon uses the stencil.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stencil {
    /// Which pixels it may touch.
    pub test: StencilTest,
    /// The value that it leaves on those that pass the depth test too.
    pub write: Option<u8>,
}
