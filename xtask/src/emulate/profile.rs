//! Where the cycles and the cache's misses go, by function.

use std::path::Path;

use anyhow::Result;
use object::{Object, ObjectSymbol, SymbolKind};
use postern_flash::Chip;

/// How much of flash and of RAM is watched for code.
const REACH: usize = 1 << 20;

/// Cycles and misses for each half-word of flash, then of RAM.
pub struct Profile(Vec<[u64; 2]>);

impl Profile {
    pub fn new() -> Self {
        Self(vec![[0; 2]; REACH])
    }

    fn index(address: u32) -> usize {
        (address as usize % REACH + usize::from(address >= Chip::RAM_START) * REACH) / 2
    }

    #[inline(always)]
    pub fn record(&mut self, address: u32, cycles: u64, misses: u64) {
        let entry = &mut self.0[Self::index(address)];
        *entry = [entry[0] + cycles, entry[1] + misses];
    }

    /// Prints the costliest functions of `elf`, for each of `frames`.
    pub fn print(&self, elf: &Path, frames: u64) -> Result<()> {
        let bytes = std::fs::read(elf)?;
        let mut rows = Vec::new();
        for symbol in object::File::parse(&*bytes)?.symbols().filter(|symbol| symbol.kind() == SymbolKind::Text) {
            let (start, size) = (symbol.address() as u32 & !1, symbol.size() as usize);
            let entries = self.0[Self::index(start)..].iter().take(size / 2);
            let sums = entries.fold([0; 2], |sums, entry| [sums[0] + entry[0], sums[1] + entry[1]]);
            rows.push((sums.map(|sum| sum / frames.max(1)), start, size, symbol.name()?));
        }
        rows.sort_unstable_by(|left, right| right.cmp(left));
        rows.dedup_by_key(|row| row.1);
        eprintln!("   cycles  misses  runs from  bytes  function (cycles include the misses of its code and its data)");
        for ([cycles, misses], start, size, name) in rows.into_iter().take_while(|row| row.0[0] >= 1000) {
            let place = if start >= Chip::RAM_START { "RAM" } else { "flash" };
            eprintln!("{cycles:9} {misses:7}  {place:9} {size:6}  {:#}", rustc_demangle::demangle(name));
        }
        Ok(())
    }
}
