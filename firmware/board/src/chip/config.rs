//! The board that this build is for, and what differs between the two chips.

use postern::Settings;
use postern_flash::Board;
pub use this_chip::*;

pub const BOARD: &Board = Board::named(env!("POSTERN_BOARD")).unwrap();
pub const SETTINGS: Settings = Settings::new(BOARD.panel.size[0], BOARD.panel.size[1]);

#[cfg(target_abi = "eabi")]
mod this_chip {
    pub use rp2040_hal as hal;

    pub const LIST_WORDS: usize = 5120;
    pub const BAND_ROWS: u16 = 8;
    pub const BUFFERS: usize = 4;
    pub const SECTION_WORDS: usize = 256;

    /// Sets up the flash for running code. The boot ROM loads it from the first page.
    #[unsafe(link_section = ".boot2")]
    #[used]
    static BOOT2: [u8; 256] = rp2040_boot2::BOOT_LOADER_W25Q080;
}

#[cfg(target_abi = "eabihf")]
mod this_chip {
    pub use rp235x_hal as hal;

    pub const LIST_WORDS: usize = 10_240;
    pub const BAND_ROWS: u16 = 16;
    pub const BUFFERS: usize = 6;
    pub const SECTION_WORDS: usize = 27 << 10;

    /// Tells the boot ROM that this is a program for the Arm cores.
    #[unsafe(link_section = ".start_block")]
    #[used]
    static IMAGE_DEF: hal::block::ImageDef = hal::block::ImageDef::secure_exe();
}
