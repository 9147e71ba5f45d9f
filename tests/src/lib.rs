//! Helpers shared by the tests in `tests/`.

pub mod maps;
pub mod roam;
pub mod walls;
pub mod corpus;
pub mod shot;
