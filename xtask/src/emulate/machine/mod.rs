//! A board: two emulated cores, and our own model of the memory, SPI and DMA around them.

mod boot;
mod cache;
mod cores;
mod link;
mod m0;
mod m33;
mod memory;
mod quirks;
mod registers;
mod system;
mod trace;

use anyhow::{Result, bail};
pub use cache::FlashCache;
use cores::{Cores, Interrupt};
use postern_flash::{Board, Chip};
use system::System;
pub use trace::Recorder;

use super::profile::Profile;
use super::script::Script;

/// The cycles that one core runs before the other catches up: about one miss of the cache.
const TURN: u64 = 64;

/// Running totals. Subtract two readings to measure the time between them.
#[derive(Clone, Copy, Default)]
pub struct Counters {
    pub cycles: u64,
    pub misses: u64,
    pub spi_cycles: u64,
    /// Summed over both cores.
    pub awake_cycles: u64,
}

/// A whole picture that has reached the panel.
pub struct Picture {
    pub pixels: Vec<u16>,
    /// The ticks that the firmware says it shows; 0 for a message.
    pub ticks: u32,
    pub readout: Option<u8>,
    pub counters: Counters,
}

pub struct Machine {
    cores: Box<dyn Cores>,
    system: System,
    /// The time that both cores have reached, and how far each has run past it.
    now: u64,
    reached: [u64; 2],
    next_tick: u64,
    /// How many times too fast the game's clock runs.
    pub time_lapse: u64,
    awake_cycles: u64,
    /// Where each core's stack began, and the lowest that it has been seen.
    stacks: [[u32; 2]; 2],
    pub profile: Option<Profile>,
}

impl Machine {
    pub fn boot(board: &'static Board, flash: Vec<u8>, script: Script) -> Result<Self> {
        let system = System::new(board, flash, script);
        let start = boot::entry(board.chip, &system)?;
        let mut machine = Self {
            cores: match board.chip {
                Chip::Rp2040 => Box::new(m0::Rp2040::new()),
                Chip::Rp2350 => Box::new(m33::Rp2350::new()),
            },
            system,
            now: 0,
            reached: [0; 2],
            next_tick: 0,
            time_lapse: 1,
            awake_cycles: 0,
            stacks: [[0; 2]; 2],
            profile: None,
        };
        machine.start(0, start);
        Ok(machine)
    }

    fn start(&mut self, core: usize, [vectors, stack, entry]: [u32; 3]) {
        self.stacks[core] = [stack; 2];
        self.cores.start(core, vectors, stack, entry & !1);
    }

    pub fn hertz(&self) -> u64 {
        self.cores.hertz().into()
    }

    /// What records the cores' reads, if anything.
    pub fn recorder(&mut self) -> &mut Option<Recorder> {
        &mut self.system.memory.recorder
    }

    /// Where the cores are, for a message.
    pub fn place(&self) -> String {
        let [first, second] = self.cores.addresses();
        format!("with its cores at {first:#010x} and {second:#010x}")
    }

    /// How many ticks the game has begun.
    pub fn ticks(&self) -> u32 {
        self.system.ticks
    }

    /// The most bytes of stack that each core has been seen to use.
    pub fn stack_depths(&self) -> [u32; 2] {
        self.stacks.map(|[top, lowest]| top - lowest)
    }

    /// Runs until the panel has a new picture, or `seconds` have passed.
    pub fn next_picture(&mut self, seconds: u64) -> Result<Option<Picture>> {
        let (start, mut filled) = (self.now, self.system.link.panel.windows_filled);
        let limit = start + seconds * self.hertz().max(125_000_000);
        while self.now < limit {
            self.advance(limit)?;
            let (link, [ticks, readout]) = (&self.system.link, self.system.label);
            // Start-up clears the panel before any picture has been labelled.
            if std::mem::replace(&mut filled, link.panel.windows_filled) != filled && ticks != u32::MAX {
                let counters = Counters {
                    cycles: self.now,
                    misses: self.system.memory.cache.misses,
                    spi_cycles: link.busy_cycles,
                    awake_cycles: self.awake_cycles,
                };
                return Ok(Some(Picture { pixels: link.picture(), ticks, readout: readout.try_into().ok(), counters }));
            }
        }
        Ok(None)
    }

    /// Gives each core a turn, or sleeps until the next interrupt if neither wants one.
    fn advance(&mut self, limit: u64) -> Result<()> {
        let end = (self.now + TURN).min(self.system.transfer_end()).max(self.now);
        let mut is_asleep = true;
        for core in 0..2 {
            let start = self.reached[core].max(self.now);
            (self.system.memory.core, self.system.memory.now) = (core, start);
            if let Some(stack) = self.cores.run(&mut self.system, end, self.profile.as_mut()) {
                self.reached[core] = self.system.memory.now;
                self.awake_cycles += self.reached[core] - start;
                self.stacks[core][1] = self.stacks[core][1].min(stack);
                is_asleep = false;
            }
        }
        if let Some(error) = self.system.error.take() {
            bail!(error.context(format!("the firmware failed {}", self.place())));
        }
        if let Some(start) = self.system.launch.take() {
            self.start(1, start);
        }
        self.now = if is_asleep { end.max(self.system.transfer_end().min(self.next_tick).min(limit)) } else { end };
        self.raise_interrupts()
    }

    fn raise_interrupts(&mut self) -> Result<()> {
        if self.now >= self.system.transfer_end() && self.system.finish_transfer()? {
            self.cores.interrupt(Interrupt::Line(self.system.registers.dma_interrupt));
        }
        if self.now >= self.next_tick
            && let Some(period) = self.cores.systick_period()
        {
            if self.next_tick == 0 {
                self.next_tick = self.now;
            } else {
                self.cores.interrupt(Interrupt::SysTick);
            }
            self.next_tick += u64::from(period) / self.time_lapse;
        }
        Ok(())
    }
}
