//! What the desktop and the image each provide.

/// Measures the work between `start` and `stop`.
pub trait Meter {
    /// A frame's work begins.
    fn start(&mut self);
    /// It ends.
    fn stop(&mut self);
    /// Takes the pixels of that frame, a band at a time, before `finish`.
    fn see(&mut self, _pixels: &[u16]) {}
    /// Takes what came of it.
    fn finish(&mut self, outcome: Outcome);
}

/// What came of a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Outcome {
    /// The FNV-1a hash of its pixels, or of whatever else it worked out.
    pub hash: u32,
    /// What there was no room for.
    pub dropped: u32,
}

impl Outcome {
    pub(crate) const EMPTY: Self = Self { hash: 0x811c_9dc5, dropped: 0 };

    pub(crate) fn mix(&mut self, value: u32) {
        self.hash = (self.hash ^ value).wrapping_mul(0x0100_0193);
    }
}
