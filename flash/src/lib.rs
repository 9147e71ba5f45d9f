//! The boards, and building UF2 images for them.
