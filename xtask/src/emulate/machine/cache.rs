//! The cache between both cores and flash: 16 KiB, two ways, lines of 8 bytes.

use std::ops::Range;

use postern_flash::Chip;

const SETS: usize = 1024;

pub struct FlashCache {
    /// The lines in each set, the one used last first.
    sets: Box<[[u32; 2]; SETS]>,
    miss_cycles: u64,
    /// When the flash was last read for each core. It serves one at a time.
    reads: [Range<u64>; 2],
    pub misses: u64,
}

impl FlashCache {
    pub fn new(chip: Chip) -> Self {
        let miss_cycles = match chip {
            Chip::Rp2040 => 56,
            Chip::Rp2350 => 84,
        };
        Self { sets: Box::new([[u32::MAX; 2]; SETS]), miss_cycles, reads: [0..0, 0..0], misses: 0 }
    }

    /// The time at which `core` has the byte that it asks for at `now`.
    #[inline(always)]
    pub fn read(&mut self, address: u32, core: usize, now: u64) -> u64 {
        let line = address >> 3;
        let set = &mut self.sets[line as usize % SETS];
        if set[0] == line {
            return now;
        }
        let is_hit = set[1] == line;
        *set = [line, set[0]];
        if is_hit {
            return now;
        }
        self.misses += 1;
        let other = &self.reads[1 - core];
        let start = if now < other.end && other.start < now + self.miss_cycles { other.end } else { now };
        self.reads[core] = start..start + self.miss_cycles;
        self.reads[core].end
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_set_keeps_its_two_latest_lines_and_the_cores_queue_for_the_flash() {
        let mut cache = FlashCache::new(Chip::Rp2040);
        let waits = [0, 7, 8192, 0, 16384, 0, 8192].map(|address| cache.read(address, 0, 0));
        assert_eq!(waits, [56, 0, 56, 0, 56, 0, 56]);
        assert_eq!(cache.read(8, 1, 10), 112);
    }
}
