//! From `.map` files to pictures: their syntax, textures, geometry, cells and buildings.

mod buildings;
mod cells;
mod geometry;
mod support;
mod syntax;
mod textures;
