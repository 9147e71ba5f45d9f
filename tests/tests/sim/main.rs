//! Cells, bodies, the camera, movers and terrain, on small levels of our own.

mod body;
mod camera;
mod cells;
mod games;
mod hostile;
mod levels;
mod movers;
mod terrain;
