//! Refuses what the format cannot hold.

use crate::options::Context;
use crate::{Error, Result};

pub fn check(count: usize, limit: usize, things: &str, context: &Context) -> Result<()> {
    if count > limit {
        return Err(Error::in_file(context.source, format!("it needs {count} {things}; the limit is {limit}")));
    }
    Ok(())
}
