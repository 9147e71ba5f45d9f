//! Turns a scene into the records of a baked file.

use crate::options::Context;
use crate::scene::Scene;
use crate::{Error, Result};

pub fn pack(_scene: Scene, context: &Context) -> Result<Vec<u8>> {
    Err(Error::in_file(context.source, "scenes cannot be packed yet"))
}
