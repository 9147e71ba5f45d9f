//! A brute-force ray caster to compare the renderer with.
//!
//! It reads polygons straight from the baked file and meets them with one ray for each pixel, in `f64`. It knows
//! nothing of portals, draw order or clipping: a ray keeps track of its layer, and sees what belongs to that layer.

mod compare;
mod polygon;
pub mod poses;
mod scene;
mod trace;

pub use compare::{Comparison, compare};
pub use scene::Scene;
