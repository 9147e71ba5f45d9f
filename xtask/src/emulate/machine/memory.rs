//! Flash and RAM as a core sees them, and the time at which it does.

use postern_flash::Chip;

use super::cache::FlashCache;
use super::trace::Recorder;

pub struct Memory {
    pub flash: Vec<u8>,
    pub ram: Vec<u8>,
    pub cache: FlashCache,
    pub recorder: Option<Recorder>,
    /// The core that is running, and its time in cycles.
    pub core: usize,
    pub now: u64,
}

impl Memory {
    pub fn new(chip: Chip, flash: Vec<u8>) -> Self {
        Self {
            flash,
            ram: vec![0xa5; chip.ram() as usize],
            cache: FlashCache::new(chip),
            recorder: None,
            core: 0,
            now: 0,
        }
    }

    /// Reads without a trace in the cache. `None` outside flash and RAM.
    #[inline(always)]
    pub fn peek<const N: usize>(&self, address: u32) -> Option<[u8; N]> {
        let (bytes, start) =
            if address >= Chip::RAM_START { (&self.ram, Chip::RAM_START) } else { (&self.flash, Chip::FLASH_START) };
        bytes.get(address.wrapping_sub(start) as usize..)?.first_chunk().copied()
    }

    #[inline(always)]
    pub fn read<const N: usize>(&mut self, address: u32) -> Option<[u8; N]> {
        self.touch(address);
        if N > 1 && !address.is_multiple_of(N as u32) {
            self.touch(address.wrapping_add(N as u32 - 1));
        }
        self.peek(address)
    }

    /// Waits for the cache, if `address` is in flash.
    #[inline(always)]
    pub fn touch(&mut self, address: u32) {
        if let Some(recorder) = &mut self.recorder {
            recorder.note(address);
        }
        if (Chip::FLASH_START..Chip::RAM_START).contains(&address) {
            self.now = self.cache.read(address, self.core, self.now);
        }
    }

    /// `None` outside RAM.
    #[inline(always)]
    pub fn write<const N: usize>(&mut self, address: u32, bytes: [u8; N]) -> Option<()> {
        *self.ram.get_mut(address.wrapping_sub(Chip::RAM_START) as usize..)?.first_chunk_mut()? = bytes;
        Some(())
    }
}
