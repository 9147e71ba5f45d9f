//! The pins, the SPI and the DMA channel between the chip and the panel, with the time that they take.
//!
//! It is strict: what would leave a real panel dark or garbled is an error.

use anyhow::{Result, ensure};
use postern_flash::{Board, Chip};

use crate::emulate::panel::St7789;

const QUEUE_WORDS: u64 = 8;
const SPI_FUNCTION: u32 = 1;
const SOFTWARE_FUNCTION: u32 = 5;
const PAD_PULLS: u32 = 0x0c;
const PAD_PULL_UP: u32 = 0x08;
const PAD_INPUT: u32 = 0x40;
const PAD_OUTPUT_OFF: u32 = 0x80;
const PAD_ISOLATED: u32 = 0x100;

pub struct Link {
    board: &'static Board,
    pub panel: St7789,
    /// For each pin, its control and pad registers.
    pub functions: [u32; 32],
    pub pads: [u32; 32],
    pub outputs_enabled: u32,
    levels: u32,
    /// The SPI's registers, by their offset in words.
    pub spi: [u32; 16],
    /// When the last word that was queued will have gone.
    pub idle_at: u64,
    pub busy_cycles: u64,
}

impl Link {
    pub fn new(board: &'static Board) -> Self {
        let pad = if board.chip == Chip::Rp2040 { 0x56 } else { 0x116 };
        Self {
            board,
            panel: St7789::new(),
            functions: [31; 32],
            pads: [pad; 32],
            outputs_enabled: 0,
            levels: 0,
            spi: [0; 16],
            idle_at: 0,
            busy_cycles: 0,
        }
    }

    fn is_connected(&self, pin: u8, function: u32) -> bool {
        let pin = usize::from(pin);
        self.functions[pin] == function && self.pads[pin] & (PAD_ISOLATED | PAD_OUTPUT_OFF) == 0
    }

    /// The level that software drives a pin to, if it does.
    fn level(&self, pin: u8) -> Option<bool> {
        let is_driven = self.is_connected(pin, SOFTWARE_FUNCTION) && self.outputs_enabled >> pin & 1 != 0;
        is_driven.then_some(self.levels >> pin & 1 != 0)
    }

    /// What the pins read while the buttons on `held` are down. A button's pin is high only if it is pulled up.
    pub fn inputs(&self, held: u32) -> u32 {
        let is_pulled_up = |pad: u32| pad & (PAD_ISOLATED | PAD_INPUT | PAD_PULLS) == PAD_INPUT | PAD_PULL_UP;
        (0..32).filter(|&pin| is_pulled_up(self.pads[pin])).map(|pin| 1 << pin).sum::<u32>() & !held
    }

    pub fn drive(&mut self, pins: u32, high: bool, now: u64) -> Result<()> {
        let (panel, before) = (&self.board.panel, self.levels);
        self.levels = if high { before | pins } else { before & !pins };
        let cuts_off = (before ^ self.levels) & (1 << panel.select | 1 << panel.command) != 0 && now < self.idle_at;
        ensure!(!cuts_off, "CS or DC changed while the SPI was still sending");
        if panel.reset.is_some_and(|pin| self.level(pin) == Some(false)) {
            self.panel.reset();
        }
        Ok(())
    }

    fn word_bits(&self) -> u32 {
        (self.spi[0] & 15) + 1
    }

    fn word_cycles(&self) -> u64 {
        (self.word_bits() * self.spi[4] * ((self.spi[0] >> 8 & 255) + 1)).into()
    }

    /// The SPI's status register.
    pub fn status(&self, now: u64) -> u32 {
        let (waiting, word) = (self.idle_at.saturating_sub(now), self.word_cycles());
        u32::from(waiting <= word) | u32::from(waiting <= QUEUE_WORDS * word) << 1 | u32::from(waiting > 0) << 4
    }

    /// Books the time for `count` words, and returns when the last of them finds room in the queue.
    pub fn queue(&mut self, count: usize, now: u64) -> u64 {
        let cycles = count as u64 * self.word_cycles();
        self.busy_cycles += cycles;
        self.idle_at = self.idle_at.max(now) + cycles;
        self.idle_at.saturating_sub((QUEUE_WORDS + 1) * self.word_cycles()).max(now)
    }

    /// Gives words to the panel.
    pub fn deliver(&mut self, words: &[u16]) -> Result<()> {
        let (panel, bits) = (&self.board.panel, self.word_bits());
        ensure!(self.spi[1] == 2 && self.spi[0] & 0xf0 == 0, "the SPI is not a master in mode 0");
        ensure!(matches!(bits, 8 | 16) && self.spi[4] >= 2, "the SPI's word size or divider is wrong");
        let is_wired = [panel.clock, panel.data].iter().all(|&pin| self.is_connected(pin, SPI_FUNCTION));
        ensure!(is_wired, "the SPI does not have the panel's pins");
        ensure!(self.level(panel.select) == Some(false), "the panel is not selected");
        ensure!(panel.reset.is_none_or(|pin| self.level(pin) == Some(true)), "the panel is held in reset");
        let is_data = self.level(panel.command) == Some(true);
        for word in words {
            for &byte in &word.to_be_bytes()[usize::from(bits == 8)..] {
                if is_data { self.panel.data(byte) } else { self.panel.command(byte) }
            }
        }
        Ok(())
    }

    /// What the board shows.
    pub fn picture(&self) -> Vec<u16> {
        let mut picture = self.panel.picture(&self.board.panel);
        if self.level(self.board.panel.backlight) != Some(true) {
            picture.fill(0);
        }
        picture
    }
}
