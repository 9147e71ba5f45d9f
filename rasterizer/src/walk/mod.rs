//! Ready-made games: walking a level, and orbiting a model.

mod character;
mod flight;
mod level;
mod orbit;

pub use level::{Place, Walk};
pub use orbit::{Orbit, OrbitPlace};
