//! The statements that OBJ and MTL files are made of.

use std::path::Path;

use crate::{Error, Result};

pub struct Statement<'a> {
    file: &'a Path,
    line: usize,
    /// Its first word, in lower case.
    pub keyword: &'a str,
    /// All that follows.
    pub rest: &'a str,
}

/// Hands each statement of the file at `path`, which holds `bytes`, to `take`.
pub fn for_each(path: &Path, bytes: &[u8], mut take: impl FnMut(&Statement) -> Result<()>) -> Result<()> {
    let text = String::from_utf8_lossy(bytes);
    let mut lines = text.trim_start_matches('\u{feff}').lines().map(str::trim).zip(1..);
    let mut whole = String::new();
    while let Some((first, line)) = lines.next() {
        if first.is_empty() || first.starts_with('#') {
            continue;
        }
        first.clone_into(&mut whole);
        while whole.ends_with('\\') {
            whole.pop();
            whole.extend([" ", lines.next().map_or("", |(next, _)| next)]);
        }
        let end = whole.find(char::is_whitespace).unwrap_or(whole.len());
        whole[..end].make_ascii_lowercase();
        take(&Statement { file: path, line, keyword: &whole[..end], rest: whole[end..].trim() })?;
    }
    Ok(())
}

impl Statement<'_> {
    pub fn error(&self, cause: impl ToString) -> Error {
        Error::at_line(self.file, self.line, cause)
    }

    /// The words after the keyword, up to any comment.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.rest.split('#').next().unwrap_or_default().split_whitespace()
    }

    /// What follows the keyword, up to any comment. A name may have spaces in it, and a `#` that no space follows.
    pub fn name(&self) -> &str {
        let starts_comment = |&(at, _): &(usize, &str)| {
            self.rest[..at].ends_with(char::is_whitespace) && self.rest[at + 1..].starts_with(char::is_whitespace)
        };
        self.rest[..self.rest.match_indices('#').find(starts_comment).map_or(self.rest.len(), |it| it.0)].trim_end()
    }

    /// The words after the keyword, as `least` or more finite numbers.
    pub fn numbers(&self, least: usize) -> Result<Vec<f64>> {
        let number = |word: &str| {
            let number = word.parse().ok().filter(|number: &f64| number.is_finite());
            number.ok_or_else(|| self.error(format!("\"{word}\" is not a finite number")))
        };
        let numbers: Vec<f64> = self.words().map(number).collect::<Result<_>>()?;
        if numbers.len() < least {
            return Err(self.error(format!("\"{}\" needs {least} numbers, but has {}", self.keyword, numbers.len())));
        }
        Ok(numbers)
    }
}
