//! The RP2040's cores, from `rp2040-emu`.

use rp2040_emu::bus::ppb::Ppb;
use rp2040_emu::core::{CoreBus, Nvic};
use rp2040_emu::{Bus, CortexM0Plus};

use super::cores::{Cores, Interrupt, SYSTICK_PENDING, run_steps};
use super::quirks;
use super::system::System;
use crate::emulate::profile::Profile;

pub struct Rp2040 {
    cores: [CortexM0Plus; 2],
    bus: Bus,
}

impl Rp2040 {
    pub fn new() -> Self {
        let mut cores = [0, 1].map(CortexM0Plus::with_id);
        cores.iter_mut().for_each(CortexM0Plus::halt);
        Self { cores, bus: Bus::new() }
    }
}

impl Cores for Rp2040 {
    fn start(&mut self, index: usize, vectors: u32, stack: u32, entry: u32) {
        let core = &mut self.cores[index];
        self.bus.ppb[index].vtor = vectors;
        core.reset_control_for_launch();
        (core.regs.msp, core.regs.r[13], core.regs.r[15]) = (stack, stack, entry);
        core.wake();
    }

    fn run(&mut self, system: &mut System, end: u64, profile: Option<&mut Profile>) -> Option<u32> {
        let index = system.memory.core;
        let (core, bus) = (&mut self.cores[index], &mut self.bus);
        if core.is_halted() || (bus.wfe_waiting[index] && !std::mem::take(&mut bus.event_flag[index])) {
            return None;
        }
        bus.wfe_waiting[index] = false;
        bus.set_active_core(index);
        run_steps(system, end, profile, |system| {
            let address = (!bus.wfe_waiting[index]).then_some(core.regs.pc())?;
            let cycles = core.step(&mut Wiring { bus, system });
            system.memory.now += quirks::m0_cycles(cycles, &system.memory, address, core.regs.pc());
            Some(address)
        });
        Some(core.regs.r[13])
    }

    fn interrupt(&mut self, interrupt: Interrupt) {
        match interrupt {
            Interrupt::SysTick => self.bus.ppb[0].icsr |= SYSTICK_PENDING,
            Interrupt::Line(line) => self.bus.nvics[0].set_pending(line),
        }
        self.bus.event_flag[0] = true;
    }

    fn systick(&mut self) -> [u32; 2] {
        self.bus.set_active_core(0);
        [0xe000_e010, 0xe000_e014].map(|address| self.bus.read32(address))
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
}

impl Wiring<'_> {
    #[inline(never)]
    fn read_register(&mut self, address: u32) -> u32 {
        self.system.read(address).unwrap_or_else(|| quirks::register(self.system, address, self.bus.read32(address)))
    }

    #[inline(never)]
    fn write_register(&mut self, address: u32, value: u32) {
        if !self.system.write(address, value) {
            self.bus.write32(address, value);
        }
    }
}

impl CoreBus for Wiring<'_> {
    fn read8(&mut self, address: u32) -> u8 {
        u8::from_le_bytes(self.system.read_narrow(address))
    }
    fn read16(&mut self, address: u32) -> u16 {
        u16::from_le_bytes(self.system.read_narrow(address))
    }
    #[inline(always)]
    fn read32(&mut self, address: u32) -> u32 {
        self.system.memory.read(address).map_or_else(|| self.read_register(address), u32::from_le_bytes)
    }
    fn write8(&mut self, address: u32, value: u8) {
        self.system.write_narrow(address, [value]);
    }
    fn write16(&mut self, address: u32, value: u16) {
        self.system.write_narrow(address, value.to_le_bytes());
    }
    #[inline(always)]
    fn write32(&mut self, address: u32, value: u32) {
        self.system.memory.write(address, value.to_le_bytes()).unwrap_or_else(|| self.write_register(address, value));
    }
    fn set_active_pc(&mut self, address: u32) {
        self.system.memory.touch(address);
    }
    fn bus_fault(&self) -> bool {
        self.bus.bus_fault()
    }
    fn bus_fault_addr(&self) -> u32 {
        self.bus.bus_fault_addr()
    }
    fn clear_bus_fault(&mut self) {
        self.bus.clear_bus_fault();
    }
    fn ppb(&self, core: usize) -> &Ppb {
        &self.bus.ppb[core]
    }
    fn ppb_mut(&mut self, core: usize) -> &mut Ppb {
        &mut self.bus.ppb[core]
    }
    fn nvic(&self, core: usize) -> &Nvic {
        &self.bus.nvics[core]
    }
    fn nvic_mut(&mut self, core: usize) -> &mut Nvic {
        &mut self.bus.nvics[core]
    }
    fn active_core(&self) -> usize {
        self.system.memory.core
    }
    fn event_flag(&self, core: usize) -> bool {
        self.bus.event_flag[core]
    }
    fn consume_event_flag(&mut self, core: usize) -> bool {
        std::mem::take(&mut self.bus.event_flag[core])
    }
    fn set_wfe_waiting(&mut self, core: usize, is_waiting: bool) {
        self.bus.wfe_waiting[core] = is_waiting;
    }
    fn signal_sev(&mut self) {
        self.bus.event_flag = [true; 2];
    }
}
