//! The UF2 format: 512-byte blocks, each of which carries one page of flash and its address.

use anyhow::{Result, ensure};

use crate::Chip;

const BLOCK: usize = 512;
const PAGE: usize = 256;
const MAGIC: [u32; 3] = [0x0a32_4655, 0x9e5d_5157, 0x0ab1_6f30];
const HAS_FAMILY: u32 = 0x2000;

/// The UF2 that writes `flash` to `chip` from its first byte.
pub fn encode(flash: &[u8], chip: Chip) -> Vec<u8> {
    let count = flash.len().div_ceil(PAGE);
    let mut file = vec![0; count * BLOCK];
    for (index, (page, block)) in flash.chunks(PAGE).zip(file.chunks_mut(BLOCK)).enumerate() {
        let address = Chip::FLASH_START + (index * PAGE) as u32;
        let header =
            [MAGIC[0], MAGIC[1], HAS_FAMILY, address, PAGE as u32, index as u32, count as u32, chip.uf2_family()];
        block[..32].copy_from_slice(header.map(u32::to_le_bytes).as_flattened());
        block[32..][..page.len()].copy_from_slice(page);
        block[BLOCK - 4..].copy_from_slice(&MAGIC[2].to_le_bytes());
    }
    file
}

/// The `size` bytes of erased flash after the boot ROM of `chip` has taken `file`.
pub fn decode(file: &[u8], chip: Chip, size: u32) -> Result<Vec<u8>> {
    ensure!(!file.is_empty() && file.len().is_multiple_of(BLOCK), "not a whole number of UF2 blocks");
    let mut flash = vec![0xff; size as usize];
    for (index, block) in file.chunks(BLOCK).enumerate() {
        let word = |at: usize| u32::from_le_bytes(block.as_chunks().0[at]);
        ensure!([word(0), word(1), word(127)] == MAGIC, "block {index} is not a UF2 block");
        ensure!(word(2) == HAS_FAMILY && word(7) == chip.uf2_family(), "block {index} is not for the {chip:?}");
        let expected = [PAGE, index, file.len() / BLOCK].map(|value| value as u32);
        ensure!([word(4), word(5), word(6)] == expected, "block {index} has the wrong length or number");
        let offset = word(3).wrapping_sub(Chip::FLASH_START);
        ensure!(offset < size && offset.is_multiple_of(PAGE as u32), "block {index} is not a page of the flash");
        flash[offset as usize..][..PAGE].copy_from_slice(&block[32..][..PAGE]);
    }
    Ok(flash)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_carries_its_bytes_to_its_own_chip_only() {
        let flash: Vec<u8> = (0..700).map(|at| (at % 251) as u8).collect();
        let file = encode(&flash, Chip::Rp2350);
        assert_eq!(file.len(), 3 * 512);
        assert_eq!(
            file[512..544],
            *b"UF2\nWQ]\x9e\0\x20\0\0\0\x01\0\x10\0\x01\0\0\x01\0\0\0\x03\0\0\0\x59\xff\x8b\xe4"
        );
        assert_eq!(decode(&file, Chip::Rp2350, 4096).unwrap()[..700], flash);
        assert!(decode(&file, Chip::Rp2040, 4096).is_err());
        assert!(decode(&file, Chip::Rp2350, 512).is_err());
        assert!(decode(&file[..1024], Chip::Rp2350, 4096).is_err());
    }
}
