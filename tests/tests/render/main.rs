//! What is drawn, judged by rays, by drawing it another way, or by counting.

mod hostile;
mod objects;
mod portals;
mod raster;
mod scenes;
mod splitting;
