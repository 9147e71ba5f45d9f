//! What there is to know about a board. The firmware, the builder and the emulator all read it from here.

mod table;

pub use table::BOARDS;

/// A chip with a panel and buttons. Pins are GPIO numbers.
#[derive(Clone, Copy, Debug)]
pub struct Board {
    /// Its name on the command line.
    pub name: &'static str,
    /// What its makers call it.
    pub title: &'static str,
    /// Its microcontroller.
    pub chip: Chip,
    /// Bytes of flash.
    pub flash: u32,
    /// Its display.
    pub panel: Panel,
    /// Its buttons.
    pub buttons: Buttons,
    /// The name of the button that is held at power-on to make it appear as a drive.
    pub boot_button: &'static str,
}

impl Board {
    /// The board of this name. It is `const` so that the firmware is compiled for its own pins.
    pub const fn named(name: &str) -> Option<&'static Self> {
        let mut index = 0;
        while index < BOARDS.len() {
            if BOARDS[index].name.eq_ignore_ascii_case(name) {
                return Some(&BOARDS[index]);
            }
            index += 1;
        }
        None
    }

    /// Bytes of flash that are left for a baked file beside the code of a small game.
    pub const fn flash_for_level(&self) -> u32 {
        const CODE: u32 = 256 << 10;
        self.flash - CODE
    }
}

/// A microcontroller.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Chip {
    /// The Pico's, with two Cortex-M0+ cores at 125 MHz.
    Rp2040,
    /// The Pico 2's, with two Cortex-M33 cores at 150 MHz.
    Rp2350,
}

impl Chip {
    /// The address of flash.
    pub const FLASH_START: u32 = 0x1000_0000;
    /// The address of RAM.
    pub const RAM_START: u32 = 0x2000_0000;

    /// Its Rust target.
    pub const fn target(self) -> &'static str {
        match self {
            Self::Rp2040 => "thumbv6m-none-eabi",
            Self::Rp2350 => "thumbv8m.main-none-eabihf",
        }
    }

    /// Bytes of RAM.
    pub const fn ram(self) -> u32 {
        match self {
            Self::Rp2040 => 264 << 10,
            Self::Rp2350 => 520 << 10,
        }
    }

    /// Bytes kept for core 0's stack, which also holds the copies of the game. It can grow into the RAM that is free.
    pub const fn main_stack(self) -> u32 {
        self.stack() + (6 << 10)
    }

    /// Bytes of stack for a game's methods, on either core.
    pub const fn stack(self) -> u32 {
        match self {
            Self::Rp2040 => 12 << 10,
            Self::Rp2350 => 16 << 10,
        }
    }

    /// Bytes of RAM that the firmware leaves to a game, at least, whatever the level.
    pub const fn ram_for_game(self) -> u32 {
        match self {
            Self::Rp2040 => 100 << 10,
            Self::Rp2350 => 128 << 10,
        }
    }

    /// The number that marks a UF2 as being for this chip.
    pub const fn uf2_family(self) -> u32 {
        match self {
            Self::Rp2040 => 0xe48b_ff56,
            Self::Rp2350 => 0xe48b_ff59,
        }
    }
}

/// An ST7789 panel on SPI.
#[derive(Clone, Copy, Debug)]
pub struct Panel {
    /// The width and height of the picture.
    pub size: [u16; 2],
    /// How far the picture is turned on the controller's upright 240 x 320 memory.
    pub rotation: Rotation,
    /// The clock pin, which decides whether SPI 0 or 1 is used.
    pub clock: u8,
    /// The data pin (MOSI).
    pub data: u8,
    /// The chip-select pin.
    pub select: u8,
    /// The pin that is low for a command and high for its data (DC).
    pub command: u8,
    /// The reset pin, if it is wired.
    pub reset: Option<u8>,
    /// The backlight pin.
    pub backlight: u8,
}

impl Panel {
    /// Which SPI the pins belong to: they alternate in groups of eight.
    pub const fn spi(&self) -> u8 {
        self.clock / 8 % 2
    }

    /// The columns and rows of the controller's memory that the glass shows, from its first pixel.
    pub const fn glass(&self) -> [u16; 2] {
        match self.rotation {
            Rotation::None | Rotation::Half => self.size,
            Rotation::Quarter | Rotation::ThreeQuarters => [self.size[1], self.size[0]],
        }
    }
}

/// A clockwise turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rotation {
    /// 0°.
    None,
    /// 90°.
    Quarter,
    /// 180°.
    Half,
    /// 270°.
    ThreeQuarters,
}

/// The pins of buttons that connect them to ground.
#[derive(Clone, Copy, Debug)]
pub struct Buttons {
    /// A.
    pub a: u8,
    /// B.
    pub b: u8,
    /// X.
    pub x: u8,
    /// Y.
    pub y: u8,
    /// A direction pad or joystick.
    pub pad: Option<Pad>,
}

/// The pins of a direction pad.
#[derive(Clone, Copy, Debug)]
pub struct Pad {
    /// Up.
    pub up: u8,
    /// Down.
    pub down: u8,
    /// Left.
    pub left: u8,
    /// Right.
    pub right: u8,
}

impl Buttons {
    /// The pins that steer. Without a pad, the lower two buttons turn and the upper two walk.
    pub fn directions(&self) -> Pad {
        self.pad.unwrap_or(Pad { up: self.x, down: self.a, left: self.b, right: self.y })
    }
}
