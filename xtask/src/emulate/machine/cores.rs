//! What the machine needs of either chip's processors.

use super::system::System;
use crate::emulate::profile::Profile;

/// The bit of the ICSR register that makes SysTick pending.
pub const SYSTICK_PENDING: u32 = 1 << 26;

#[derive(Clone, Copy)]
pub enum Interrupt {
    SysTick,
    Line(u8),
}

pub trait Cores {
    fn start(&mut self, core: usize, vectors: u32, stack: u32, entry: u32);

    /// Runs the system's current core until the cycle `end`, and returns its stack pointer. `None` if it is asleep.
    fn run(&mut self, system: &mut System, end: u64, profile: Option<&mut Profile>) -> Option<u32>;

    /// Interrupts core 0, and wakes it.
    fn interrupt(&mut self, interrupt: Interrupt);

    /// The control and reload registers of core 0's SysTick.
    fn systick(&mut self) -> [u32; 2];

    /// Where each core is in the program.
    fn addresses(&self) -> [u32; 2];

    /// The system clock, as the firmware has set it up.
    fn hertz(&self) -> u32;

    /// The cycles between SysTick interrupts, once it is set to raise them from the core's clock.
    fn systick_period(&mut self) -> Option<u32> {
        let [control, reload] = self.systick();
        (control & 7 == 7).then_some(reload + 1)
    }
}

/// Calls `step` until the cycle `end` or until it says that the core sleeps. It returns the address that it ran.
#[inline(always)]
pub fn run_steps(
    system: &mut System,
    end: u64,
    mut profile: Option<&mut Profile>,
    mut step: impl FnMut(&mut System) -> Option<u32>,
) {
    while system.memory.now < end {
        let (then, misses) = (system.memory.now, system.memory.cache.misses);
        let Some(address) = step(system) else { break };
        if let Some(profile) = &mut profile {
            profile.record(address, system.memory.now - then, system.memory.cache.misses - misses);
        }
    }
}
