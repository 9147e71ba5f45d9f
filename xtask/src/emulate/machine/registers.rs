//! Where the two chips keep the registers that are modelled here, from their data sheets.

use postern_flash::Chip;

pub const DMA: u32 = 0x5000_0000;
pub const SIO: u32 = 0xd000_0000;

pub struct Registers {
    pub resets: u32,
    /// The bits of `resets` that hold the DMA, the pins, the pads and each SPI.
    pub reset_bits: [u32; 2],
    pub plls: [u32; 2],
    pub pins: u32,
    pub pads: u32,
    pub spi: [u32; 2],
    pub watchdog: u32,
    /// The offsets in the SIO that raise outputs, lower them and enable them.
    pub gpio: [u32; 3],
    /// For each SPI, a DMA control word that sends it half-words from rising addresses as it asks for them.
    pub dma_control: [u32; 2],
    pub dma_busy: u32,
    pub dma_interrupt: u8,
    /// The offset of the vector table in flash.
    pub vectors: u32,
}

impl Registers {
    pub fn of(chip: Chip) -> Self {
        match chip {
            Chip::Rp2040 => Self {
                resets: 0x4000_c000,
                reset_bits: [16, 17].map(|spi| 1 << 2 | 1 << 5 | 1 << 8 | 1 << spi),
                plls: [0x4002_8000, 0x4002_c000],
                pins: 0x4001_4000,
                pads: 0x4001_c000,
                spi: [0x4003_c000, 0x4004_0000],
                watchdog: 0x4005_8000,
                gpio: [0x14, 0x18, 0x24],
                dma_control: [16, 18].map(|request| request << 15 | 0x15),
                dma_busy: 1 << 24,
                dma_interrupt: 11,
                vectors: 0x100,
            },
            Chip::Rp2350 => Self {
                resets: 0x4002_0000,
                reset_bits: [18, 19].map(|spi| 1 << 2 | 1 << 6 | 1 << 9 | 1 << spi),
                plls: [0x4005_0000, 0x4005_8000],
                pins: 0x4002_8000,
                pads: 0x4003_8000,
                spi: [0x4008_0000, 0x4008_8000],
                watchdog: 0x400d_8000,
                gpio: [0x18, 0x20, 0x38],
                dma_control: [24, 26].map(|request| request << 17 | 0x15),
                dma_busy: 1 << 26,
                dma_interrupt: 10,
                vectors: 0,
            },
        }
    }
}
