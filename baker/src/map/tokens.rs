//! Cuts a map's text into words, numbers and quoted strings, and keeps count of lines.

use std::path::Path;

use crate::{Error, Result};

pub struct Tokens<'a> {
    file: &'a Path,
    rest: &'a str,
    line: usize,
}

impl<'a> Tokens<'a> {
    pub fn new(file: &'a Path, text: &'a str) -> Self {
        Self { file, rest: text.trim_start_matches('\u{feff}'), line: 1 }
    }

    /// The line of the next token.
    pub fn line(&mut self) -> usize {
        self.peek();
        self.line
    }

    /// The first character of the next token.
    pub fn peek(&mut self) -> Option<char> {
        loop {
            let next = self.rest.chars().next()?;
            if starts_comment(self.rest) {
                self.rest = &self.rest[self.rest_of_line().len()..];
            } else if is_blank(next) {
                self.line += usize::from(next == '\n' || next == '\r' && !self.rest.starts_with("\r\n"));
                self.rest = &self.rest[next.len_utf8()..];
            } else {
                return Some(next);
            }
        }
    }

    /// Passes `mark` if it comes next.
    pub fn take(&mut self, mark: char) -> bool {
        let found = self.peek() == Some(mark);
        if found {
            self.rest = &self.rest[mark.len_utf8()..];
        }
        found
    }

    pub fn expect(&mut self, mark: char) -> Result<()> {
        if self.take(mark) { Ok(()) } else { Err(self.unexpected(&format!("`{mark}`"))) }
    }

    /// The error for finding the next token where `wanted` should be.
    pub fn unexpected(&mut self, wanted: &str) -> Error {
        let found = match self.peek() {
            Some(_) => format!("`{}`", self.until(is_blank).chars().take(40).collect::<String>()),
            None => "the end of the file".to_owned(),
        };
        Error::at_line(self.file, self.line, format!("expected {wanted}, but found {found}"))
    }

    /// Passes a finite number if one comes next.
    pub fn take_number(&mut self) -> Option<f64> {
        self.peek();
        let word = self.until(|next| is_blank(next) || "()[]{}/;".contains(next));
        let number = word.parse().ok().filter(|number: &f64| number.is_finite())?;
        self.rest = &self.rest[word.len()..];
        Some(number)
    }

    pub fn numbers<const N: usize>(&mut self) -> Result<[f64; N]> {
        let mut numbers = [0.0; N];
        for number in &mut numbers {
            *number = self.take_number().ok_or_else(|| self.unexpected("a number"))?;
        }
        Ok(numbers)
    }

    /// Everything up to the next blank.
    pub fn word(&mut self) -> &'a str {
        self.peek();
        let word = self.until(is_blank);
        self.rest = &self.rest[word.len()..];
        word
    }

    /// A texture's name: quoted, or the words before the numbers that follow it on its line.
    pub fn texture(&mut self) -> Result<String> {
        if self.peek() == Some('"') {
            return self.name();
        }
        let line = self.line;
        let mut name = self.word().to_owned();
        while self.peek().is_some_and(|next| !"[(}".contains(next))
            && self.line == line
            && self.until(is_blank).parse::<f64>().is_err()
        {
            name.push(' ');
            name.push_str(self.word());
        }
        Ok(name)
    }

    /// A quoted string that holds no quotes.
    pub fn name(&mut self) -> Result<String> {
        self.quoted(|_, _| true)
    }

    /// A quoted value. Editors write inner quotes with or without a backslash, and leave a path's final backslash as
    /// it is, so what follows a quote decides whether it closes the value.
    pub fn value(&mut self) -> Result<String> {
        let value = self.quoted(|before, after| {
            let next = after.trim_start_matches([' ', '\t']);
            let at_line_end = next.is_empty() || next.starts_with(['\n', '\r']);
            let at_structure = next.starts_with(['{', '}']) || starts_comment(next);
            if before.ends_with('\\') {
                at_line_end || at_structure && !next[1..].split(['\n', '\r']).take(1).any(|line| line.contains('"'))
            } else {
                at_line_end || at_structure || next.starts_with('"') && next.len() < after.len()
            }
        })?;
        Ok(value.replace("\\\"", "\""))
    }

    /// The text up to the first quote on this line that `closes`, which is given the text before and after it.
    fn quoted(&mut self, closes: impl Fn(&str, &str) -> bool) -> Result<String> {
        self.expect('"')?;
        let text = self.rest;
        let mut quotes = text.match_indices(['"', '\n', '\r']).take_while(|(_, mark)| *mark == "\"");
        let (end, _) = quotes
            .find(|&(at, _)| closes(&text[..at], &text[at + 1..]))
            .ok_or_else(|| Error::at_line(self.file, self.line, "a quote is not closed on this line"))?;
        self.rest = &text[end + 1..];
        Ok(text[..end].to_owned())
    }

    fn rest_of_line(&self) -> &'a str {
        self.until(|next| next == '\n' || next == '\r')
    }

    fn until(&self, ends: impl Fn(char) -> bool) -> &'a str {
        self.rest.split(ends).next().unwrap_or_default()
    }
}

fn starts_comment(text: &str) -> bool {
    text.starts_with("//") || text.starts_with(';')
}

fn is_blank(character: char) -> bool {
    character <= ' '
}
