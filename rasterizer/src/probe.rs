//! What the rasterizer knew about each pixel that it drew, for tools and tests.

/// One pixel, as it was drawn. A pixel that is drawn over is reported again.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sample {
    /// Its column.
    pub x: u16,
    /// Its row in the picture.
    pub y: u16,
    /// Metres along the direction of view; infinite for the sky and the background.
    pub depth: f32,
    /// What it shows.
    pub subject: Subject,
}

/// What a pixel shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    /// The sky or the background.
    Nothing,
    /// This [`Face`](crate::format::Face) of the level, or of a door or lift.
    Face(u32),
    /// This [`Prop`](crate::format::Prop) of the level.
    Prop(u16),
    /// The game's own object: 0 for the first model, particle, shadow or line that it drew, and so on.
    Object(u16),
}
