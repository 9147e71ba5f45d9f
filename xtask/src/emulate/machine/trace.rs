//! A record of the lines that the cores read from flash, and from the code in RAM.

use std::ops::Range;

use postern_flash::Chip;

/// How many lines are remembered, so that loops are not recorded again and again.
const RECENT: usize = 128;

pub struct Recorder {
    watched: Range<u32>,
    recent: [u32; RECENT],
    pub addresses: Vec<u32>,
}

impl Recorder {
    /// `code_end` is the end of the code in RAM.
    pub fn new(code_end: u32) -> Self {
        Self { watched: Chip::FLASH_START..code_end, recent: [0; RECENT], addresses: Vec::new() }
    }

    #[inline(never)]
    pub fn note(&mut self, address: u32) {
        let line = address >> 3;
        if self.watched.contains(&address) && std::mem::replace(&mut self.recent[line as usize % RECENT], line) != line
        {
            self.addresses.push(address);
        }
    }
}
