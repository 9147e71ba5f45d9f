//! Time, in the game's ticks.

use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

use cortex_m::peripheral::syst::SystClkSource;
use postern::TICKS_PER_SECOND;

static TICKS: AtomicU32 = AtomicU32::new(0);

pub fn start(system_hz: u32) {
    // SAFETY: nothing else uses SysTick.
    let mut timer = unsafe { cortex_m::Peripherals::steal() }.SYST;
    timer.set_clock_source(SystClkSource::Core);
    timer.set_reload(system_hz / TICKS_PER_SECOND - 1);
    timer.clear_current();
    timer.enable_interrupt();
    timer.enable_counter();
}

pub fn now() -> u32 {
    TICKS.load(Relaxed)
}

#[cortex_m_rt::exception]
fn SysTick() {
    TICKS.store(now().wrapping_add(1), Relaxed);
    cortex_m::asm::sev();
}

/// Waits asleep, for whole ticks.
pub struct Delay;

impl embedded_hal::delay::DelayNs for Delay {
    fn delay_ns(&mut self, nanoseconds: u32) {
        let (start, ticks) = (now(), nanoseconds.div_ceil(1_000_000_000 / TICKS_PER_SECOND));
        while now().wrapping_sub(start) <= ticks {
            cortex_m::asm::wfe();
        }
    }
}
