//! The RP2350's cores, from `rp2350-emu`.

use std::sync::Arc;

use rp2350_emu::core::CoreBus;
use rp2350_emu::threaded::CoreAtomics;
use rp2350_emu::{Bus, CortexM33};

use super::cores::{Cores, Interrupt, SYSTICK_PENDING, run_steps};
use super::quirks;
use super::system::System;
use crate::emulate::profile::Profile;

pub struct Rp2350 {
    cores: [CortexM33; 2],
    bus: Bus,
}

impl Rp2350 {
    pub fn new() -> Self {
        let bus = Bus::new();
        let mut cores = [0, 1].map(|index| CortexM33::new(index, bus.atomics.clone()));
        cores.iter_mut().for_each(CortexM33::halt);
        Self { cores, bus }
    }
}

impl Cores for Rp2350 {
    fn start(&mut self, index: usize, vectors: u32, stack: u32, entry: u32) {
        let core = &mut self.cores[index];
        core.ppb.vtor = vectors;
        (core.regs.msp, core.regs.r[13], core.regs.r[15]) = (stack, stack, entry);
        core.wake();
    }

    fn run(&mut self, system: &mut System, end: u64, profile: Option<&mut Profile>) -> Option<u32> {
        let index = system.memory.core;
        let (core, bus) = (&mut self.cores[index], &mut self.bus);
        if core.is_wfe_waiting() && bus.atomics.event_flag_consume(index) {
            bus.atomics.clear_wfe_waiting(index);
        }
        if core.is_halted() || core.is_wfe_waiting() {
            return None;
        }
        run_steps(system, end, profile, |system| {
            let address = (!core.is_wfe_waiting() && !core.is_halted()).then_some(core.regs.pc())?;
            let (then, condition) = (core.cycles(), core.it_state());
            let mut wiring = Wiring { bus, system, instruction: None };
            core.step_no_atomics(&mut wiring);
            // Taking an interrupt runs no instruction.
            if wiring.instruction == Some(address) {
                quirks::finish_missing(core, system, address, condition);
            }
            system.memory.now += quirks::m33_cycles(core.cycles() - then, &system.memory, address, core.regs.pc());
            Some(address)
        });
        Some(core.regs.r[13])
    }

    fn interrupt(&mut self, interrupt: Interrupt) {
        let registers = &mut self.cores[0].ppb;
        match interrupt {
            Interrupt::SysTick => registers.icsr |= SYSTICK_PENDING,
            Interrupt::Line(line) => *registers.nvic_ispr[0].get_mut() |= 1 << line,
        }
        self.bus.atomics.set_event_flag(0);
    }

    fn systick(&mut self) -> [u32; 2] {
        [self.cores[0].ppb.syst_csr, self.cores[0].ppb.syst_rvr]
    }

    fn addresses(&self) -> [u32; 2] {
        self.cores.each_ref().map(|core| core.regs.pc())
    }

    fn hertz(&self) -> u32 {
        self.bus.sys_clk_hz()
    }
}

struct Wiring<'a> {
    bus: &'a mut Bus,
    system: &'a mut System,
    /// The address of the instruction that the core has begun.
    instruction: Option<u32>,
}

impl Wiring<'_> {
    #[inline(never)]
    fn read_register(&mut self, address: u32, core: u8) -> u32 {
        self.system
            .read(address)
            .unwrap_or_else(|| quirks::register(self.system, address, self.bus.read32(address, core)))
    }

    #[inline(never)]
    fn write_register(&mut self, address: u32, value: u32, core: u8) {
        if !self.system.write(address, value) {
            self.bus.write32(address, value, core);
        }
    }
}

/// Methods of `CoreBus` for the GPIO coprocessor, tracing and wait states, none of which is used.
macro_rules! unused {
    ($(fn $name:ident($($arguments:tt)*) $(-> $result:ty)?;)*) => {
        $(fn $name($($arguments)*) $(-> $result)? { Default::default() })*
    };
}

impl CoreBus for Wiring<'_> {
    fn read8(&mut self, address: u32, _: u8) -> u8 {
        u8::from_le_bytes(self.system.read_narrow(address))
    }
    fn read16(&mut self, address: u32, _: u8) -> u16 {
        let half = u16::from_le_bytes(self.system.read_narrow(address));
        match self.instruction {
            Some(start) if address.wrapping_sub(start) < 4 => quirks::wide_instruction(&self.system.memory, start)
                .map_or(half, |halves| quirks::respell(halves)[usize::from(address != start)]),
            _ => half,
        }
    }
    #[inline(always)]
    fn read32(&mut self, address: u32, core: u8) -> u32 {
        self.system.memory.read(address).map_or_else(|| self.read_register(address, core), u32::from_le_bytes)
    }
    fn write8(&mut self, address: u32, value: u8, _: u8) {
        self.system.write_narrow(address, [value]);
    }
    fn write16(&mut self, address: u32, value: u16, _: u8) {
        self.system.write_narrow(address, value.to_le_bytes());
    }
    #[inline(always)]
    fn write32(&mut self, address: u32, value: u32, core: u8) {
        let written = self.system.memory.write(address, value.to_le_bytes());
        written.unwrap_or_else(|| self.write_register(address, value, core));
    }
    fn set_active_pc(&mut self, address: u32, _: u8) {
        self.instruction = Some(address);
        self.system.memory.touch(address);
    }
    fn bus_fault(&self, core: u8) -> bool {
        self.bus.atomics.is_bus_fault(core.into())
    }
    fn bus_fault_addr(&self, core: u8) -> u32 {
        self.bus.bus_fault_addr(core.into())
    }
    fn clear_bus_fault(&mut self, core: u8) {
        self.bus.clear_bus_fault(core.into());
    }
    fn atomics(&self) -> &Arc<CoreAtomics> {
        &self.bus.atomics
    }
    fn last_fetch_addr(&self) -> u32 {
        quirks::previous_fetch(self.instruction.unwrap_or(0))
    }
    unused! {
        fn set_last_fetch_addr(&mut self, _: u32);
        fn set_burst_mode(&mut self, _: bool);
        fn add_extra_wait_states(&mut self, _: u32);
        fn take_extra_wait_states(&mut self) -> u32;
        fn extra_wait_states(&self) -> u32;
        fn reset_extra_wait_states(&mut self);
        fn gpio_read_out(&self) -> u32;
        fn gpio_write_out(&mut self, _: u32);
        fn gpio_set_out(&mut self, _: u32);
        fn gpio_clear_out(&mut self, _: u32);
        fn gpio_xor_out(&mut self, _: u32);
        fn gpio_read_oe(&self) -> u32;
        fn gpio_write_oe(&mut self, _: u32);
        fn gpio_set_oe(&mut self, _: u32);
        fn gpio_clear_oe(&mut self, _: u32);
        fn gpio_xor_oe(&mut self, _: u32);
        fn gpio_read_in(&self) -> u32;
        fn mmio_trace_enabled(&self) -> bool;
        fn emit_mmio_trace(&mut self, _: char, _: u32, _: u32, _: u32, _: u8);
    }
}
