//! From reset to a black, lit panel.

use super::config::{BOARD, hal};
use super::{clock, link, pins};
use hal::Clock;
use hal::multicore::{Multicore, Stack};

const CRYSTAL_HZ: u32 = 12_000_000;

/// What it takes to start core 1.
pub struct SecondCore(hal::pac::PSM, hal::pac::PPB, hal::sio::SioFifo);

impl SecondCore {
    pub fn start(mut self, work: impl FnOnce() + Send + 'static) {
        static STACK: Stack<{ BOARD.chip.stack() as usize / 4 }> = Stack::new();
        let mut multicore = Multicore::new(&mut self.0, &mut self.1, &mut self.2);
        let started = STACK.take().and_then(|stack| multicore.cores()[1].spawn(stack, work).ok());
        started.expect("core 1 does not start");
    }
}

/// Panics if it is called again.
#[inline(never)]
pub fn start() -> SecondCore {
    // SAFETY: nothing holds a lock yet, but a debugger's reset leaves them as they were.
    unsafe { hal::sio::spinlock_reset() };
    let mut chip = hal::pac::Peripherals::take().expect("the board is already running");
    let mut watchdog = hal::Watchdog::new(chip.WATCHDOG);
    let (xosc, resets) = (chip.XOSC, &mut chip.RESETS);
    let clocks = hal::clocks::init_clocks_and_plls(
        CRYSTAL_HZ,
        xosc,
        chip.CLOCKS,
        chip.PLL_SYS,
        chip.PLL_USB,
        resets,
        &mut watchdog,
    );
    let Ok(clocks) = clocks else { panic!("the clocks do not start") };
    clock::start(clocks.system_clock.freq().to_Hz());

    let sio = hal::Sio::new(chip.SIO);
    hal::gpio::Pins::new(chip.IO_BANK0, chip.PADS_BANK0, sio.gpio_bank0, resets);
    pins::set_up_buttons();
    link::start(resets);
    pins::output(BOARD.panel.backlight, true);
    SecondCore(chip.PSM, chip.PPB, sio.fifo)
}
