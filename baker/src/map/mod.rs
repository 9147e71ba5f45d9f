//! Reads a TrenchBroom map.

use std::path::Path;

use crate::options::Context;
use crate::scene::Scene;
use crate::{Error, Result};

pub fn read(path: &Path, _context: &Context) -> Result<Scene> {
    Err(Error::in_file(path, "maps cannot be read yet"))
}
