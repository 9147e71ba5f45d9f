//! Pins by number. The HAL gives each pin a type of its own, which a table of boards cannot name.

use super::config::{BOARD, hal::pac};

const SPI: u8 = 1;
const SOFTWARE: u8 = 5;

/// The registers of every peripheral.
pub fn chip() -> pac::Peripherals {
    // SAFETY: the firmware changes a register only before core 1 starts, or within the critical section.
    unsafe { pac::Peripherals::steal() }
}

pub fn set_up_buttons() {
    let (buttons, pad) = (BOARD.buttons, BOARD.buttons.directions());
    for pin in [buttons.a, buttons.b, buttons.x, buttons.y, pad.up, pad.down, pad.left, pad.right] {
        connect(pin, SOFTWARE);
        chip().PADS_BANK0.gpio(pin.into()).modify(|_, pad| pad.pue().set_bit());
    }
}

/// A bit for each pin that is low.
pub fn held() -> u32 {
    !chip().SIO.gpio_in().read().bits()
}

pub fn output(pin: u8, high: bool) {
    set(pin, high);
    // SAFETY: any set of pins is a valid value.
    chip().SIO.gpio_oe_set().write(|pins| unsafe { pins.bits(1 << pin) });
    connect(pin, SOFTWARE);
}

pub fn give_to_spi(pin: u8) {
    connect(pin, SPI);
}

#[inline]
pub fn set(pin: u8, high: bool) {
    // SAFETY: any set of pins is a valid value.
    if high {
        chip().SIO.gpio_out_set().write(|pins| unsafe { pins.bits(1 << pin) });
    } else {
        chip().SIO.gpio_out_clr().write(|pins| unsafe { pins.bits(1 << pin) });
    }
}

fn connect(pin: u8, function: u8) {
    // SAFETY: both functions exist on every pin.
    chip().IO_BANK0.gpio(pin.into()).gpio_ctrl().write(|control| unsafe { control.funcsel().bits(function) });
    chip().PADS_BANK0.gpio(pin.into()).modify(|_, pad| {
        // The RP2350's pads start cut off from the chip.
        #[cfg(target_abi = "eabihf")]
        pad.iso().clear_bit();
        pad.ie().set_bit().od().clear_bit().pde().clear_bit()
    });
}
