//! What `cargo xtask bench` measures. The desktop and the QEMU image run this same code on the same bytes.
#![no_std]
#![deny(missing_docs, unsafe_code)]

mod job;
mod meter;
mod picture;
mod run;
mod scene;
mod ticks;
#[cfg(feature = "demo")]
mod tour;

pub use job::{Case, JOB_BYTES, Job, Pose, Task};
pub use meter::{Meter, Outcome};
pub use picture::{HEIGHT, WIDTH};
pub use run::{run, run_in_one_band};
