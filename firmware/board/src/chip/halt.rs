//! Stopping with a message on the panel.

use core::fmt::Arguments;
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};

use postern::Band;

use super::config::SETTINGS;
use super::link::{self, Label};
use crate::text;

/// The critical section is never left, which keeps the other core and the interrupts off the panel.
#[inline(never)]
pub fn with(message: Arguments) -> ! {
    static IS_HALTED: AtomicBool = AtomicBool::new(false);
    critical_section::with(|_| {
        // Formatting the message may itself panic.
        if !IS_HALTED.load(Relaxed) {
            IS_HALTED.store(true, Relaxed);
            show(message);
        }
        loop {
            cortex_m::asm::wfe();
        }
    })
}

/// One row at a time: the bands may be in use, and there may be little stack left.
fn show(message: Arguments) {
    link::begin_picture(Label::default());
    let mut pixels = [0; SETTINGS.width as usize];
    for row in 0..SETTINGS.height {
        text::message(&mut Band::new(&SETTINGS, row..row + 1, &mut pixels), message);
        pixels.iter().for_each(|&pixel| link::write(pixel));
    }
}

#[panic_handler]
fn panic(info: &core::panic::PanicInfo) -> ! {
    with(format_args!("The game {info}"))
}

#[cortex_m_rt::exception]
unsafe fn HardFault(frame: &cortex_m_rt::ExceptionFrame) -> ! {
    with(format_args!("The processor faulted at {:#010x}", frame.pc()))
}
