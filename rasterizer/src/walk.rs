//! Ready-made games: walking a level, and orbiting a model.
