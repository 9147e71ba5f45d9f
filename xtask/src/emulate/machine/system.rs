//! Everything around the cores that both chips have in common. What it does not answer for goes to the emulator
//! crates' own peripherals: the clocks, the resets and the divider.

use std::collections::VecDeque;

use anyhow::{Context, Result, ensure};
use postern_flash::Board;

use super::link::Link;
use super::memory::Memory;
use super::registers::{DMA, Registers, SIO};
use crate::emulate::script::Script;

pub struct System {
    pub memory: Memory,
    pub link: Link,
    pub registers: Registers,
    spi: usize,
    script: Script,
    /// How often the buttons have been read, which the firmware does once before each tick.
    pub ticks: u32,
    /// The watchdog's first two scratch registers, where the firmware says which picture it is sending.
    pub label: [u32; 2],
    held_in_reset: u32,
    /// Channel 0's addresses and count.
    dma: [u32; 3],
    dma_interrupts_enabled: u32,
    /// When the running transfer ends, and what its buffer held when it began.
    transfer: Option<(u64, Vec<u16>)>,
    locks: u32,
    /// The words waiting for core 0, and those that it has sent to core 1's boot ROM.
    replies: VecDeque<u32>,
    launch_words: Vec<u32>,
    /// Core 1's vector table, stack and entry, once it has been told them.
    pub launch: Option<[u32; 3]>,
    pub error: Option<anyhow::Error>,
}

impl System {
    pub fn new(board: &'static Board, flash: Vec<u8>, script: Script) -> Self {
        Self {
            memory: Memory::new(board.chip, flash),
            link: Link::new(board),
            registers: Registers::of(board.chip),
            spi: board.panel.spi().into(),
            script,
            ticks: 0,
            label: [u32::MAX; 2],
            held_in_reset: u32::MAX,
            dma: [0; 3],
            dma_interrupts_enabled: 0,
            transfer: None,
            locks: 0,
            replies: VecDeque::new(),
            launch_words: Vec::new(),
            launch: None,
            error: None,
        }
    }

    fn fail(&mut self, error: anyhow::Error) {
        self.error.get_or_insert(error);
    }

    /// Reads less than a word, which only memory allows here.
    #[inline(always)]
    pub fn read_narrow<const N: usize>(&mut self, address: u32) -> [u8; N] {
        self.memory.read(address).unwrap_or_else(|| {
            self.stray(address);
            [0; N]
        })
    }

    #[inline(always)]
    pub fn write_narrow<const N: usize>(&mut self, address: u32, bytes: [u8; N]) {
        self.memory.write(address, bytes).unwrap_or_else(|| self.stray(address));
    }

    #[cold]
    fn stray(&mut self, address: u32) {
        self.fail(anyhow::anyhow!("core {} made a bad access to {address:#010x}", self.memory.core));
    }

    pub fn read(&mut self, address: u32) -> Option<u32> {
        let (block, offset, map) = (address & !0xfff, address & 0xfff, &self.registers);
        let word = offset as usize / 4;
        Some(match (block, offset) {
            (SIO, 0) => self.memory.core as u32,
            (SIO, 4) => {
                self.ticks += 1;
                self.link.inputs(self.script.held(self.ticks - 1))
            }
            (SIO, 0x50) => 2 | u32::from(!self.replies.is_empty()),
            (SIO, 0x58) => self.replies.pop_front().unwrap_or(0),
            (SIO, 0x100..0x180) => {
                let lock = 1 << (word % 32) & !self.locks;
                self.locks |= lock;
                lock
            }
            (DMA, 0x0c) => self.transfer.as_ref().map_or(0, |_| map.dma_busy),
            (_, 0x0c) if block == map.spi[self.spi] => self.link.status(self.memory.now),
            (_, ..0x40) if block == map.spi[self.spi] => self.link.spi[word],
            (_, 4..0x7c) if block == map.pads => self.link.pads[word - 1],
            _ => return None,
        })
    }

    /// Returns whether the write was meant for a register that is modelled here.
    pub fn write(&mut self, address: u32, value: u32) -> bool {
        self.try_write(address, value).unwrap_or_else(|error| {
            self.fail(error);
            true
        })
    }

    fn try_write(&mut self, address: u32, value: u32) -> Result<bool> {
        let (block, offset, map, now) = (address & !0xfff, address & 0xfff, &self.registers, self.memory.now);
        let word = offset as usize / 4;
        match (block, offset) {
            (SIO, 0x54) => self.post(value),
            (SIO, 0x100..0x180) => self.locks &= !(1 << (word % 32)),
            (SIO, _) if map.gpio[..2].contains(&offset) => self.link.drive(value, offset == map.gpio[0], now)?,
            (SIO, _) if offset == map.gpio[2] => self.link.outputs_enabled |= value,
            (DMA, ..0x0c) => self.dma[word] = value,
            (DMA, 0x0c) => self.start_transfer(value)?,
            (DMA, 0x404) => self.dma_interrupts_enabled = value,
            (DMA, 0x40c) => {}
            (_, 8) if block == map.spi[self.spi] => {
                ensure!(self.held_in_reset & map.reset_bits[self.spi] == 0, "the SPI, pins or DMA are held in reset");
                ensure!(self.link.queue(1, now) == now, "the SPI's queue overflowed");
                self.link.deliver(&[value as u16])?;
            }
            (_, ..0x40) if block == map.spi[self.spi] => self.link.spi[word] = value,
            (_, ..0xf0) if block == map.pins && word % 2 == 1 => self.link.functions[word / 2] = value,
            (_, 4..0x7c) if block == map.pads => self.link.pads[word - 1] = value,
            (_, 0x0c | 0x10) if block == map.watchdog => self.label[word - 3] = value,
            (_, 0) if block == map.resets => {
                self.held_in_reset = value;
                return Ok(false);
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Until it is launched, core 1's boot ROM echoes each word, and listens for 0, 0, 1 and three addresses.
    fn post(&mut self, word: u32) {
        self.replies.push_back(word);
        if self.memory.core == 0 {
            self.launch_words.push(word);
            if let [.., 0, 0, 1, vectors, stack, entry] = self.launch_words[..] {
                self.launch = Some([vectors, stack, entry]);
            }
        }
    }

    fn start_transfer(&mut self, control: u32) -> Result<()> {
        ensure!(self.transfer.is_none(), "DMA was started while it was busy");
        let is_for_panel = control == self.registers.dma_control[self.spi]
            && self.dma[1] == self.registers.spi[self.spi] + 8
            && self.link.spi[9] & 2 != 0;
        ensure!(is_for_panel, "DMA is not set up to feed the panel's SPI");
        let words = self.buffer()?;
        self.transfer = Some((self.link.queue(words.len(), self.memory.now), words));
        Ok(())
    }

    fn buffer(&self) -> Result<Vec<u16>> {
        let words = (0..self.dma[2]).map(|index| self.memory.peek(self.dma[0] + 2 * index).map(u16::from_le_bytes));
        words.collect::<Option<_>>().context("DMA reads outside memory")
    }

    pub fn transfer_end(&self) -> u64 {
        self.transfer.as_ref().map_or(u64::MAX, |(end, _)| *end)
    }

    /// Ends the running transfer, and returns whether that raises an interrupt.
    pub fn finish_transfer(&mut self) -> Result<bool> {
        let Some((_, words)) = self.transfer.take() else { return Ok(false) };
        ensure!(words == self.buffer()?, "a band changed while DMA was sending it");
        self.link.deliver(&words)?;
        Ok(self.dma_interrupts_enabled & 1 != 0)
    }
}
