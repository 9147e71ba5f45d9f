//! What bodies and the camera collide with.

/// How many map units make a metre.
pub const MAP_UNITS_PER_METRE: i32 = 32;
