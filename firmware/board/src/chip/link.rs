//! The wires to the panel: SPI at half the system's clock, fed by DMA channel 0.

use core::convert::Infallible;

use embedded_hal::delay::DelayNs;
use mipidsi::interface::{Interface, InterfaceKind};
use postern_flash::Panel;

use super::clock::Delay;
use super::config::{BOARD, hal::pac};
use super::pins::{self, chip};
use crate::panel;

const PANEL: Panel = BOARD.panel;

/// Which picture is being sent. It is left in the watchdog's scratch registers 0 and 1 for a debugger, and the
/// emulator reads it there to know which frame to compare.
#[derive(Clone, Copy, Default)]
pub struct Label {
    /// How many ticks the game has had; 0 for a message.
    pub ticks: u32,
    /// The frame rate shown, if it is.
    pub readout: Option<u8>,
}

fn spi() -> &'static pac::spi0::RegisterBlock {
    // SAFETY: as for `chip`.
    unsafe { &*if PANEL.spi() == 0 { pac::SPI0::ptr() } else { pac::SPI1::ptr() } }
}

pub fn start(resets: &pac::RESETS) {
    for held in [true, false] {
        resets.reset().modify(|_, blocks| {
            if PANEL.spi() == 0 { blocks.spi0().bit(held) } else { blocks.spi1().bit(held) }.dma().bit(held)
        });
    }
    let is_up = |done: pac::resets::reset_done::R| {
        done.dma().bit() && if PANEL.spi() == 0 { done.spi0().bit() } else { done.spi1().bit() }
    };
    while !is_up(resets.reset_done().read()) {}

    // SAFETY: 2 is the least divider.
    spi().sspcpsr().write(|prescale| unsafe { prescale.cpsdvsr().bits(2) });
    spi().sspdmacr().write(|requests| requests.txdmae().set_bit());
    set_word_bits(8);
    pins::output(PANEL.select, true);
    pins::output(PANEL.command, true);
    pins::give_to_spi(PANEL.clock);
    pins::give_to_spi(PANEL.data);
    if let Some(pin) = PANEL.reset {
        pins::output(pin, false);
        Delay.delay_us(10);
        pins::set(pin, true);
        Delay.delay_ms(120);
    }
    panel::start(&PANEL, Bytes, &mut Delay).expect("the panel's size is wrong");
    // Words go out high byte first, as the panel wants its pixels.
    set_word_bits(16);

    // SAFETY: these name channel 0 and the SPI's data register, and nothing is sent until `send`.
    unsafe {
        chip().DMA.ch(0).ch_write_addr().write(|address| address.bits(spi().sspdr().as_ptr() as u32));
        chip().DMA.inte0().write(|channels| channels.bits(1));
        cortex_m::peripheral::NVIC::unmask(pac::Interrupt::DMA_IRQ_0);
    }
}

fn set_word_bits(bits: u8) {
    flush();
    spi().sspcr1().write(|control| control.sse().clear_bit());
    // SAFETY: the SPI has words of 4 to 16 bits.
    spi().sspcr0().write(|format| unsafe { format.dss().bits(bits - 1) });
    spi().sspcr1().write(|control| control.sse().set_bit());
}

/// Queues a word. What comes back is never read; the SPI drops it when its queue is full.
pub fn write(word: u16) {
    while spi().sspsr().read().tnf().bit_is_clear() {}
    // SAFETY: any word may be sent.
    spi().sspdr().write(|data| unsafe { data.data().bits(word) });
}

/// DMA is done when the last word is queued, not sent. Changing a pin before this returns would cut it off.
fn flush() {
    while spi().sspsr().read().bsy().bit_is_set() {}
}

/// With 16-bit words, the first byte is the command that does nothing.
fn command(command: u8) {
    flush();
    // Deselecting makes the panel count bits afresh, so that a glitch on the clock spoils one picture at most.
    pins::set(PANEL.select, true);
    pins::set(PANEL.command, false);
    cortex_m::asm::delay(8);
    pins::set(PANEL.select, false);
    write(command.into());
    flush();
    pins::set(PANEL.command, true);
}

/// Waits for DMA, and has the panel take what follows as a new picture.
pub fn begin_picture(label: Label) {
    while chip().DMA.ch(0).ch_ctrl_trig().read().busy().bit_is_set() {}
    command(panel::WRITE_PICTURE);
    // SAFETY: these two registers mean nothing to the chip or its boot ROM.
    unsafe {
        chip().WATCHDOG.scratch1().write(|value| value.bits(label.readout.map_or(u32::MAX, u32::from)));
        chip().WATCHDOG.scratch0().write(|value| value.bits(label.ticks));
    }
}

/// Starts sending `pixels`, which must not change until `DMA_IRQ_0` is raised.
pub fn send(pixels: &[u16]) {
    let dma = chip().DMA;
    cortex_m::asm::dmb();
    // SAFETY: DMA only reads the pixels, and writes the SPI's data register.
    dma.ch(0).ch_read_addr().write(|address| unsafe { address.bits(pixels.as_ptr() as u32) });
    dma.ch(0).ch_trans_count().write(|count| unsafe { count.bits(pixels.len() as u32) });
    dma.ch(0).ch_ctrl_trig().write(|control| {
        if PANEL.spi() == 0 {
            control.treq_sel().spi0_tx()
        } else {
            control.treq_sel().spi1_tx()
        };
        control.data_size().size_halfword().incr_read().set_bit().en().set_bit()
    });
}

pub fn acknowledge_interrupt() {
    // SAFETY: this names channel 0.
    chip().DMA.ints0().write(|channels| unsafe { channels.bits(1) });
}

/// The link while it has 8-bit words, for mipidsi to start the panel through.
struct Bytes;

impl Interface for Bytes {
    type Word = u8;
    type Error = Infallible;
    const KIND: InterfaceKind = InterfaceKind::Serial4Line;

    fn send_command(&mut self, code: u8, arguments: &[u8]) -> Result<(), Infallible> {
        command(code);
        self.send_pixels(arguments.iter().map(|&byte| [byte]))
    }

    fn send_pixels<const N: usize>(&mut self, pixels: impl IntoIterator<Item = [u8; N]>) -> Result<(), Infallible> {
        pixels.into_iter().flatten().for_each(|byte| write(byte.into()));
        Ok(())
    }

    fn send_repeated_pixel<const N: usize>(&mut self, pixel: [u8; N], count: u32) -> Result<(), Infallible> {
        self.send_pixels(core::iter::repeat_n(pixel, count as usize))
    }
}
