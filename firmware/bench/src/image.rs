//! Runs the job that QEMU has loaded, and prints what it cost over semihosting. It links no allocator.
#![no_std]
#![no_main]

use core::hint::black_box;
use core::panic::PanicInfo;

use cortex_m::peripheral::{SYST, syst::SystClkSource};
use cortex_m_rt::{ExceptionFrame, STACK_PAINT_VALUE, entry, exception};
use cortex_m_semihosting::{debug, heprintln, hprintln};
use postern_bench::{JOB_BYTES, Job, Meter, Outcome};

/// SysTick counts down from here.
const LAST_TICK: u32 = (1 << 24) - 1;
const CALIBRATION_INSTRUCTIONS: u32 = 4_000_000;

// SAFETY: The linker script defines these. QEMU fills `JOB_MEMORY` before reset, and nothing writes to it.
unsafe extern "C" {
    safe static JOB_MEMORY: [u8; JOB_BYTES];
    safe static _ram_start: u32;
    safe static _stack_end: u32;
    safe static _stack_start: u32;
}

/// Semihosting needs a critical section.
struct Uninterrupted;
critical_section::set_impl!(Uninterrupted);

// SAFETY: There is one core, and no interrupt is ever enabled.
unsafe impl critical_section::Impl for Uninterrupted {
    unsafe fn acquire() -> critical_section::RawRestoreState {
        Default::default()
    }

    unsafe fn release(_: critical_section::RawRestoreState) {}
}

struct Clock {
    timer: SYST,
    instructions_per_tick: u32,
    ticks: u32,
}

impl Clock {
    fn new(mut timer: SYST) -> Self {
        timer.set_clock_source(SystClkSource::Core);
        timer.set_reload(LAST_TICK);
        timer.enable_counter();
        let mut clock = Self { timer, instructions_per_tick: 0, ticks: 0 };
        clock.restart();
        // SAFETY: The loop touches only its own register and the flags.
        unsafe {
            core::arch::asm!("2: subs {0}, #1", "bne 2b", inout(reg) CALIBRATION_INSTRUCTIONS / 2 => _, options(nostack));
        }
        let ticks = clock.elapsed();
        Self { instructions_per_tick: (CALIBRATION_INSTRUCTIONS + ticks / 2) / ticks, ..clock }
    }

    fn restart(&mut self) {
        self.timer.clear_current();
    }

    fn elapsed(&mut self) -> u32 {
        let ticks = SYST::get_current().wrapping_neg() & LAST_TICK;
        assert!(!self.timer.has_wrapped(), "a frame took longer than SysTick can count");
        ticks
    }
}

/// The profiler counts from this function's entry to that of [`profile_off`].
#[unsafe(no_mangle)]
#[inline(never)]
fn profile_on() {
    black_box(true);
}

#[unsafe(no_mangle)]
#[inline(never)]
fn profile_off() {
    black_box(false);
}

impl Meter for Clock {
    fn start(&mut self) {
        self.restart();
        profile_on();
    }

    fn stop(&mut self) {
        profile_off();
        self.ticks = self.elapsed();
    }

    fn finish(&mut self, outcome: Outcome) {
        hprintln!("frame {} {} {}", self.ticks * self.instructions_per_tick, outcome.hash, outcome.dropped);
    }
}

/// The statics, and the stack down to the deepest word that was written.
fn ram_used() -> usize {
    let [ram, bottom, top] =
        [&raw const _ram_start, &raw const _stack_end, &raw const _stack_start].map(|at| at as usize);
    // SAFETY: All of the stack's region is readable, and the start-up code has painted it.
    let is_painted = |&at: &usize| unsafe { (at as *const u32).read_volatile() } == STACK_PAINT_VALUE;
    top - ram - 4 * (bottom..top).step_by(4).take_while(is_painted).count()
}

#[entry]
fn main() -> ! {
    let core = cortex_m::Peripherals::take().expect("they are taken only here");
    // QEMU runs the Cortex-M0+ build on an M3, which forgives unaligned accesses unless told not to.
    if cfg!(not(target_has_atomic = "32")) {
        const TRAP_UNALIGNED: u32 = 1 << 3;
        // SAFETY: It only turns accesses that a Cortex-M0+ refuses into faults.
        unsafe { core.SCB.ccr.modify(|bits| bits | TRAP_UNALIGNED) };
    }
    let job = Job::read(&JOB_MEMORY).expect("no job was loaded");
    if let Err(error) = postern_bench::run(&job, &mut Clock::new(core.SYST)) {
        panic!("{error}");
    }
    hprintln!("ram {}", ram_used());
    exit(debug::EXIT_SUCCESS)
}

fn exit(status: debug::ExitStatus) -> ! {
    loop {
        debug::exit(status);
    }
}

#[panic_handler]
fn panic(info: &PanicInfo) -> ! {
    heprintln!("{}", info);
    exit(debug::EXIT_FAILURE)
}

#[exception]
unsafe fn HardFault(frame: &ExceptionFrame) -> ! {
    panic!("hard fault at {:#x}", frame.pc())
}
