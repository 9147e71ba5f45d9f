//! Helpers shared by the tests in `tests/`.

pub mod maps;
