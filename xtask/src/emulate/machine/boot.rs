//! What the boot ROMs, which are not run, would check before starting a program.

use anyhow::{Result, ensure};
use postern_flash::Chip;

use super::system::System;

/// The program's vector table, stack and entry point.
pub fn entry(chip: Chip, system: &System) -> Result<[u32; 3]> {
    let flash = &system.memory.flash;
    let words: Vec<u32> = flash[..4096].as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    match chip {
        Chip::Rp2040 => ensure!(crc32_mpeg2(&flash[..252]) == words[63], "the second-stage loader's checksum is wrong"),
        Chip::Rp2350 => {
            // A start mark, "secure Arm program", "last item", a link to itself, and an end mark.
            let block = [0xffff_ded3, 0x1021_0142, 0x0000_01ff, 0, 0xab12_3579];
            ensure!(words.windows(5).any(|found| found == block), "there is no IMAGE_DEF in the first 4 KiB");
        }
    }
    let vectors = system.registers.vectors;
    Ok([Chip::FLASH_START + vectors, words[vectors as usize / 4], words[vectors as usize / 4 + 1]])
}

fn crc32_mpeg2(bytes: &[u8]) -> u32 {
    let shift = |sum: u32, _| sum << 1 ^ if sum >> 31 == 1 { 0x04c1_1db7 } else { 0 };
    bytes.iter().fold(u32::MAX, |sum, &byte| (0..8).fold(sum ^ u32::from(byte) << 24, shift))
}
