//! Models, sprites and levels from OBJ, glTF and PNG files.

mod animation;
mod gltf;
mod levels;
mod materials;
mod obj;
mod sources;
mod stage;
