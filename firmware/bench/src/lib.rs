//! What `cargo xtask bench` measures. The desktop and the QEMU image run this same code on the same bytes.
#![no_std]
#![deny(missing_docs, unsafe_code)]

mod job;
mod run;
mod scene;

pub use job::{Case, JOB_BYTES, Job, Pose, Task};
pub use run::{HEIGHT, Meter, Outcome, WIDTH, run};
