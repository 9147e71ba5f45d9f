//! The baked light where something stands.

use crate::format::FULL_LIGHT;
use crate::{Level, Point};

impl Level<'_> {
    /// The light on the floor below `point`, on the scale of [`FULL_LIGHT`].
    pub fn light_at(&self, _point: Point) -> u8 {
        FULL_LIGHT
    }
}
