//! Runs a Postern [`Game`](postern::Game) on a Raspberry Pi Pico or Pico 2 with an ST7789 panel.
//!
//! A game's program is one call of [`main!`], and `postern flash BOARD` builds it. The modules here know no
//! hardware: they build on the desktop too, where the emulator uses them to work out what the panel should show.
#![no_std]

pub mod buttons;
#[cfg(target_os = "none")]
#[expect(unsafe_code, reason = "registers, and buffers that two cores and DMA share")]
mod chip;
#[cfg(any(all(target_os = "none", target_abi = "eabi"), test))]
mod float;
pub mod panel;
#[cfg(any(target_os = "none", test))]
mod schedule;
pub mod text;

#[cfg(target_os = "none")]
pub use chip::run;

/// Makes the program's entry point, which opens the baked `file`, makes the game with `start` and runs it.
///
/// `start` takes a `Baked<'static>` and returns `Result<G, impl Display>`; an error is shown on the panel. The game
/// is `Clone + Send + Sync`, because each core draws from a copy while the next ticks run.
///
/// ```no_run
/// # static FILE: &[u8] = &[];
/// # #[cfg(target_os = "none")]
/// postern_board::main!(FILE, |file| file.level().map(postern::walk::Walk::new).ok_or("there is no level"));
/// ```
#[macro_export]
macro_rules! main {
    ($file:expr, $start:expr $(,)?) => {
        #[unsafe(export_name = "main")]
        extern "C" fn postern_main() -> ! {
            $crate::run($file, $start)
        }
    };
}
