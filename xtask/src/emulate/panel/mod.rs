//! An ST7789 controller and its glass, as its data sheet describes them.

use postern_flash::{Panel, Rotation};

const COLUMNS: usize = 240;
const ROWS: usize = 320;

const RESET: u8 = 0x01;
const SLEEP: u8 = 0x10;
const WAKE: u8 = 0x11;
const INVERSION_OFF: u8 = 0x20;
const INVERSION_ON: u8 = 0x21;
const DISPLAY_OFF: u8 = 0x28;
const DISPLAY_ON: u8 = 0x29;
const COLUMN_RANGE: u8 = 0x2a;
const ROW_RANGE: u8 = 0x2b;
const WRITE: u8 = 0x2c;
const ADDRESS_MODE: u8 = 0x36;
const PIXEL_FORMAT: u8 = 0x3a;
const WRITE_MORE: u8 = 0x3c;

const MIRROR_ROWS: u8 = 0x80;
const MIRROR_COLUMNS: u8 = 0x40;
const EXCHANGE: u8 = 0x20;
const BLUE_FIRST: u8 = 0x08;

pub struct St7789 {
    memory: Vec<u16>,
    command: u8,
    /// The bytes of the command's arguments, or the bits of the next pixel, so far.
    pending: u32,
    pending_bits: u32,
    /// The first and last address of the window, across and down.
    window: [[usize; 2]; 2],
    cursor: [usize; 2],
    address_mode: u8,
    pixel_bits: u32,
    is_awake: bool,
    is_on: bool,
    is_inverted: bool,
    /// How many times the last pixel of the window has been written.
    pub windows_filled: u32,
}

impl St7789 {
    pub fn new() -> Self {
        Self {
            // Memory powers up with anything in it.
            memory: vec![0xa5a5; COLUMNS * ROWS],
            command: 0,
            pending: 0,
            pending_bits: 0,
            window: [[0, COLUMNS - 1], [0, ROWS - 1]],
            cursor: [0; 2],
            address_mode: 0,
            pixel_bits: 24,
            is_awake: false,
            is_on: false,
            is_inverted: false,
            windows_filled: 0,
        }
    }

    pub fn reset(&mut self) {
        *self = Self { memory: std::mem::take(&mut self.memory), windows_filled: self.windows_filled, ..Self::new() };
    }

    pub fn command(&mut self, command: u8) {
        (self.command, self.pending_bits) = (command, 0);
        match command {
            RESET => self.reset(),
            SLEEP | WAKE => self.is_awake = command == WAKE,
            INVERSION_OFF | INVERSION_ON => self.is_inverted = command == INVERSION_ON,
            DISPLAY_OFF | DISPLAY_ON => self.is_on = command == DISPLAY_ON,
            WRITE => self.cursor = self.window.map(|[first, _]| first),
            _ => {}
        }
    }

    pub fn data(&mut self, byte: u8) {
        self.pending = self.pending << 8 | u32::from(byte);
        self.pending_bits = self.pending_bits.saturating_add(8);
        match (self.command, self.pending_bits) {
            (WRITE | WRITE_MORE, bits) if bits >= self.pixel_bits => {
                self.pending_bits -= self.pixel_bits;
                self.write(self.pending >> self.pending_bits);
            }
            (COLUMN_RANGE | ROW_RANGE, 32) => {
                let range = [self.pending >> 16, self.pending & 0xffff];
                self.window[usize::from(self.command - COLUMN_RANGE)] = range.map(|address| address as usize);
            }
            (ADDRESS_MODE, 8) => self.address_mode = byte,
            (PIXEL_FORMAT, 8) => {
                self.pixel_bits = match byte & 7 {
                    3 => 12,
                    5 => 16,
                    _ => 24,
                }
            }
            _ => {}
        }
    }

    fn write(&mut self, bits: u32) {
        let pixel = match self.pixel_bits {
            12 => postern::rgb565([8, 4, 0].map(|shift| (bits >> shift & 15) as u8 * 17)),
            16 => bits as u16,
            _ => postern::rgb565([16, 8, 0].map(|shift| (bits >> shift) as u8 & 0xfc)),
        };
        let has = |flag: u8| self.address_mode & flag != 0;
        let [column, row] = if has(EXCHANGE) { [self.cursor[1], self.cursor[0]] } else { self.cursor };
        if column < COLUMNS && row < ROWS {
            let column = if has(MIRROR_COLUMNS) { COLUMNS - 1 - column } else { column };
            let row = if has(MIRROR_ROWS) { ROWS - 1 - row } else { row };
            self.memory[row * COLUMNS + column] = pixel;
        }
        for (at, [first, last]) in self.cursor.iter_mut().zip(self.window) {
            if *at < last {
                *at += 1;
                return;
            }
            *at = first;
        }
        self.windows_filled += 1;
    }

    /// The RGB565 picture that someone sees who holds the board the right way up.
    pub fn picture(&self, panel: &Panel) -> Vec<u16> {
        let [width, height] = panel.size.map(usize::from);
        let seen = |x: usize, y: usize| {
            let (column, row) = match panel.rotation {
                Rotation::None => (x, y),
                Rotation::Quarter => (height - 1 - y, x),
                Rotation::Half => (width - 1 - x, height - 1 - y),
                Rotation::ThreeQuarters => (y, width - 1 - x),
            };
            self.shown(self.memory[row * COLUMNS + column])
        };
        (0..height).flat_map(|y| (0..width).map(move |x| seen(x, y))).collect()
    }

    fn shown(&self, pixel: u16) -> u16 {
        if !(self.is_awake && self.is_on) {
            return 0;
        }
        let pixel =
            if self.address_mode & BLUE_FIRST != 0 { pixel << 11 | pixel & 0x07e0 | pixel >> 11 } else { pixel };
        // The glass of these panels is a negative, which the controller has to undo.
        if self.is_inverted { pixel } else { !pixel }
    }
}

#[cfg(test)]
mod tests;
