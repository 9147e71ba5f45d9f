//! Every workaround for a fault of `rp2040-emu` 0.1.5 or `rp2350-emu` 0.2.6, with its reason.
//!
//! Their DMA, SPI, timers and launch of core 1 are not worked around but left out: DMA misses a trigger, the
//! RP2350's SPI 1 is at the wrong address, its timers run 12.5 times too fast, and neither crate has a flash cache.
//! `System` models what the firmware uses of them. What remains are the faults of the cores.
//!
//! QEMU is the trusted processor. If a frame is right in `cargo xtask bench` and wrong here, look for an instruction
//! to add to this file.

use rp2350_emu::CortexM33;

use super::memory::Memory;
use super::system::System;

const NOP: [u16; 2] = [0xf3af, 0x8000];

/// Their PLLs lock by a clock that runs only while the crates step the cores themselves. Here they lock at once.
pub fn register(system: &System, address: u32, value: u32) -> u32 {
    value | u32::from(system.registers.plls.contains(&address)) << 31
}

/// The M0+ emulator charges one cycle too many for a taken branch.
#[inline(always)]
pub fn m0_cycles(cycles: u32, memory: &Memory, from: u32, to: u32) -> u64 {
    u64::from(cycles) - u64::from(cycles > 2 && has_branched(memory, from, to))
}

/// The M33 emulator charges one cycle too few for a taken branch.
#[inline(always)]
pub fn m33_cycles(cycles: u64, memory: &Memory, from: u32, to: u32) -> u64 {
    cycles + u64::from(has_branched(memory, from, to))
}

/// The M33 emulator also charges for some branches by their target's bank of SRAM, even in flash. The cycle above
/// stands for that, so every fetch is made to look as if it followed the last.
#[inline(always)]
pub fn previous_fetch(address: u32) -> u32 {
    address.wrapping_sub(2)
}

#[inline(always)]
fn has_branched(memory: &Memory, from: u32, to: u32) -> bool {
    match to.wrapping_sub(from) {
        2 => false,
        4 => wide_instruction(memory, from).is_none(),
        _ => true,
    }
}

/// The halves of the instruction at `address`, if it has two.
#[inline(always)]
pub fn wide_instruction(memory: &Memory, address: u32) -> Option<[u16; 2]> {
    let word = u32::from_le_bytes(memory.peek(address)?);
    (word as u16 >= 0xe800).then_some([word as u16, (word >> 16) as u16])
}

/// What to give the M33 emulator's decoder in place of an instruction.
pub fn respell([first, second]: [u16; 2]) -> [u16; 2] {
    if missing([first, second]).is_some() {
        NOP
    } else if first & 0xffe0 == 0xe8c0 && second & 0x0f80 == 0x0f80 {
        // LDA, STL, LDAEX and STLEX jump to address 0. The cores run in turn, so the plain forms do as well.
        let (load_and_base, register) = (first & 0x1f, second & 0xf000);
        match second >> 4 & 7 {
            size @ 0..=2 => [0xf880 | size << 5 | load_and_base, register],
            6 => [0xe840 | load_and_base, register | (second & 15) << 8],
            _ => [first, second & !0x80],
        }
    } else if first >> 8 == 0xfe && second & 0x0f10 == 0x0a00 {
        // VSEL, VMINNM and VMAXNM: it looks for the D bit below the condition, where it is above.
        [first & !0x70 | (first & 0x30) << 1 | (first & 0x40) >> 2, second]
    } else if first >> 9 == 0x76 && second & 0x0f00 == 0x0b00 {
        // VPUSH, VPOP, VLDM and VSTM of D registers fault. The form for S registers moves the same words.
        [first, second & !0x100]
    } else {
        [first, second]
    }
}

type Operation = fn(&mut CortexM33, &mut System, Fields);

/// Our own version of an instruction that the M33 emulator lacks: it faults on these, or does nothing.
#[inline(always)]
fn missing([first, second]: [u16; 2]) -> Option<Operation> {
    let is_float = second & 0x0e00 == 0x0a00;
    Some(match first >> 8 {
        0xea if first & 0xf0 == 0xc0 => pack_halves,
        0xec if is_float && first & 0xe0 == 0x40 => move_two_words,
        0xed if is_float && first & 0x20 == 0 && second & 0x100 != 0 => load_or_store_double,
        0xee if first & 0xc0 == 0 && second & 0x0f7f == 0x0b10 => move_half_of_double,
        0xee if first & 0xba == 0xba && second & 0x0fd0 == 0x0ac0 => convert_fixed_point,
        0xf3 if first & 0x70 == 0x20 && second & 0xf0f0 == 0 => saturate_halves,
        0xfa if first & 0xb0 == 0x80 && second & 0xf080 == 0xf000 && second & 0x30 != 0 => add_bytes,
        0xfe if is_float && first & 0xb8 == 0xb8 => round_with_mode,
        _ => return None,
    })
}

/// Carries out the instruction at `address` if the core has just been given a NOP for it. `it_state` is from before.
#[inline(always)]
pub fn finish_missing(core: &mut CortexM33, system: &mut System, address: u32, it_state: u8) {
    if core.regs.pc() == address.wrapping_add(4)
        && let Some(halves) = wide_instruction(&system.memory, address)
        && let Some(operation) = missing(halves)
        && (it_state & 15 == 0 || core.regs.condition_passed(it_state >> 4))
    {
        operation(core, system, Fields(u32::from(halves[0]) << 16 | u32::from(halves[1])));
    }
}

/// An instruction, with its bits numbered as in Arm's manual.
#[derive(Clone, Copy)]
struct Fields(u32);

impl Fields {
    fn bit(self, at: u32) -> bool {
        self.0 >> at & 1 != 0
    }

    fn nibble(self, at: u32) -> usize {
        (self.0 >> at & 15) as usize
    }

    fn sd(self) -> usize {
        self.nibble(12) * 2 + usize::from(self.bit(22))
    }

    fn sm(self) -> usize {
        self.nibble(0) * 2 + usize::from(self.bit(5))
    }
}

/// PKHBT and PKHTB.
fn pack_halves(core: &mut CortexM33, _: &mut System, fields: Fields) {
    let (kept, shifted) = (core.regs.r[fields.nibble(16)], core.regs.r[fields.nibble(0)]);
    let shift = fields.0 >> 10 & 0x1c | fields.0 >> 6 & 3;
    let (top, bottom) = match (fields.bit(5), shift) {
        (false, _) => (shifted << shift, kept),
        (true, 0) => (kept, (shifted as i32 >> 31) as u32),
        (true, _) => (kept, (shifted as i32 >> shift) as u32),
    };
    core.regs.r[fields.nibble(8)] = top & 0xffff_0000 | bottom & 0xffff;
}

/// SSAT16 and USAT16.
fn saturate_halves(core: &mut CortexM33, _: &mut System, fields: Fields) {
    let (value, limit) = (core.regs.r[fields.nibble(16)], 1 << fields.nibble(0));
    let least = if fields.bit(23) { 0 } else { -limit };
    let [low, high] = [value, value >> 16].map(|half| i32::from(half as i16).clamp(least, limit - 1) as u32);
    core.regs.r[fields.nibble(8)] = high << 16 | low & 0xffff;
}

/// The saturating and halving sums and differences of four bytes, such as UQADD8.
fn add_bytes(core: &mut CortexM33, _: &mut System, fields: Fields) {
    let [left, right] = [16, 0].map(|at| core.regs.r[fields.nibble(at)].to_le_bytes());
    let least = if fields.bit(6) { 0 } else { -128 };
    let widen = |byte: u8| if fields.bit(6) { i32::from(byte) } else { i32::from(byte as i8) };
    core.regs.r[fields.nibble(8)] = u32::from_le_bytes(std::array::from_fn(|lane| {
        let sum = widen(left[lane]) + if fields.bit(22) { -widen(right[lane]) } else { widen(right[lane]) };
        (if fields.bit(5) { sum >> 1 } else { sum.clamp(least, least + 255) }) as u8
    }));
}

fn move_word(core: &mut CortexM33, fields: Fields, float: usize, integer: usize) {
    if fields.bit(20) {
        core.regs.r[integer] = core.regs.s[float].to_bits();
    } else {
        core.regs.s[float] = f32::from_bits(core.regs.r[integer]);
    }
}

/// VMOV between two core registers and a D register or two S registers.
fn move_two_words(core: &mut CortexM33, _: &mut System, fields: Fields) {
    move_word(core, fields, fields.sm(), fields.nibble(12));
    move_word(core, fields, fields.sm() + 1, fields.nibble(16));
}

/// VMOV between a core register and half of a D register.
fn move_half_of_double(core: &mut CortexM33, _: &mut System, fields: Fields) {
    move_word(core, fields, fields.nibble(16) * 2 + usize::from(fields.bit(21)), fields.nibble(12));
}

/// VLDR and VSTR of a D register.
fn load_or_store_double(core: &mut CortexM33, system: &mut System, fields: Fields) {
    let base = if fields.nibble(16) == 15 { core.regs.pc() & !3 } else { core.regs.r[fields.nibble(16)] };
    let offset = (fields.0 & 255) * 4;
    let start = if fields.bit(23) { base.wrapping_add(offset) } else { base.wrapping_sub(offset) };
    for (register, address) in core.regs.s[fields.sd()..].iter_mut().zip([start, start.wrapping_add(4)]) {
        if fields.bit(20) {
            *register = f32::from_le_bytes(system.read_narrow(address));
        } else {
            system.write_narrow(address, register.to_le_bytes());
        }
        system.memory.now += 1;
    }
}

/// VCVT between a float and 32 bits of fixed point.
fn convert_fixed_point(core: &mut CortexM33, _: &mut System, fields: Fields) {
    let (scale, register) = (2f64.powi(32 - fields.sm() as i32), &mut core.regs.s[fields.sd()]);
    *register = match (fields.bit(18), fields.bit(16)) {
        (true, true) => f32::from_bits((f64::from(*register) * scale) as u32),
        (true, false) => f32::from_bits((f64::from(*register) * scale) as i32 as u32),
        (false, true) => (f64::from(register.to_bits()) / scale) as f32,
        (false, false) => (f64::from(register.to_bits() as i32) / scale) as f32,
    };
}

/// VRINTA, N, P and M, and the VCVTs that round in the same four ways.
fn round_with_mode(core: &mut CortexM33, _: &mut System, fields: Fields) {
    let rounded =
        [f32::round, f32::round_ties_even, f32::ceil, f32::floor][fields.nibble(16) % 4](core.regs.s[fields.sm()]);
    core.regs.s[fields.sd()] = match (fields.bit(18), fields.bit(7)) {
        (false, _) => rounded,
        (true, true) => f32::from_bits(rounded as i32 as u32),
        (true, false) => f32::from_bits(rounded as u32),
    };
}
