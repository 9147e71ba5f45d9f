//! Where the cycles and the cache's misses go, by function.

use std::path::Path;

use anyhow::Result;
use object::{Object, ObjectSymbol, SymbolKind};
use postern_flash::Chip;

/// How much of flash and of RAM is watched for code.
const REACH: usize = 1 << 20;

/// The counts for each half-word of flash, then of RAM.
pub struct Profile(Vec<Counts>);

#[derive(Clone, Copy, Default)]
struct Counts {
    cycles: u64,
    misses: u64,
    runs: u64,
}

/// A function, and its figures for a frame.
#[derive(Default)]
pub struct Function {
    pub symbol: String,
    pub start: u32,
    pub size: usize,
    cycles: u64,
    misses: u64,
    pub calls: u64,
}

impl Function {
    pub fn end(&self) -> u32 {
        self.start + self.size as u32
    }

    pub fn is_in_ram(&self) -> bool {
        self.start >= Chip::RAM_START
    }
}

impl Profile {
    pub fn new() -> Self {
        Self(vec![Counts::default(); REACH])
    }

    fn index(address: u32) -> usize {
        (address as usize % REACH + usize::from(address >= Chip::RAM_START) * REACH) / 2
    }

    #[inline(always)]
    pub fn record(&mut self, address: u32, cycles: u64, misses: u64) {
        let counts = &mut self.0[Self::index(address)];
        *counts = Counts { cycles: counts.cycles + cycles, misses: counts.misses + misses, runs: counts.runs + 1 };
    }

    /// The functions of `elf`, for each of `frames`, the costliest first.
    pub fn functions(&self, elf: &Path, frames: u64) -> Result<Vec<Function>> {
        let (mut functions, frames) = (symbols(elf)?, frames.max(1));
        for function in &mut functions {
            let counts = self.0[Self::index(function.start)..].iter().take(function.size / 2);
            function.cycles = counts.clone().map(|counts| counts.cycles).sum::<u64>() / frames;
            function.misses = counts.clone().map(|counts| counts.misses).sum::<u64>() / frames;
            function.calls = counts.clone().next().map_or(0, |counts| counts.runs) / frames;
        }
        functions.sort_by_key(|function| std::cmp::Reverse(function.cycles));
        Ok(functions)
    }

    pub fn print(&self, elf: &Path, frames: u64) -> Result<()> {
        eprintln!("Cycles include the misses of a function's code and its data.");
        eprintln!("   cycles  misses   calls  runs from  bytes  function");
        for function in self.functions(elf, frames)?.iter().take_while(|function| function.cycles >= 1000) {
            let Function { cycles, misses, calls, size, .. } = function;
            let (place, name) =
                (if function.is_in_ram() { "RAM" } else { "flash" }, rustc_demangle::demangle(&function.symbol));
            eprintln!("{cycles:9} {misses:7} {calls:7}  {place:9} {size:6}  {name:#}");
        }
        Ok(())
    }
}

/// The functions of `elf`, without figures. Of several names for one, only one is kept.
pub fn symbols(elf: &Path) -> Result<Vec<Function>> {
    let (bytes, mut functions) = (std::fs::read(elf)?, Vec::new());
    for symbol in object::File::parse(&*bytes)?.symbols().filter(|symbol| symbol.kind() == SymbolKind::Text) {
        let (start, size) = (symbol.address() as u32 & !1, symbol.size() as usize);
        functions.push(Function { symbol: symbol.name()?.into(), start, size, ..Function::default() });
    }
    functions.retain(|function| function.size > 0);
    functions.sort_by_key(|function| function.start);
    functions.dedup_by_key(|function| function.start);
    Ok(functions)
}
