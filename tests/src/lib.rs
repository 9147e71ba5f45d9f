//! Helpers shared by the tests in `tests/`.

pub mod corpus;
pub mod maps;
pub mod roam;
pub mod shot;
pub mod walls;

#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
#[doc = include_str!("../../docs/api.md")]
#[doc = include_str!("../../docs/games.md")]
struct ExamplesInTheManual;
