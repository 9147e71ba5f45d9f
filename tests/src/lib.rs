//! Helpers shared by the tests in `tests/`.

pub mod corpus;
pub mod maps;
pub mod roam;
pub mod shot;
pub mod walls;
