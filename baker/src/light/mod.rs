//! Baked light.
