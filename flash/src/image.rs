//! A linked program as a UF2, and what it takes of the board.

use std::fmt;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use object::read::elf::{ElfFile32, ProgramHeader};
use object::{LittleEndian, Object, ObjectSymbol};

use crate::{Board, Chip, drive, uf2};

/// A UF2 that has been written. It prints as its sizes and how to flash it.
#[derive(Debug)]
pub struct Image {
    /// The board that it is for.
    pub board: &'static Board,
    /// The file.
    pub uf2: PathBuf,
    /// The same program with its symbols, for a debugger, until the next build.
    pub elf: PathBuf,
    /// Bytes of flash that it fills.
    pub flash: u32,
    /// Bytes of RAM that it takes, with the room kept for both cores' stacks.
    pub ram: u32,
}

impl Image {
    pub(crate) fn write(board: &'static Board, elf: &Path, uf2: PathBuf) -> Result<Self> {
        let (flash, ram) = read_elf(elf).with_context(|| elf.display().to_string())?;
        let image = Self { board, uf2, elf: elf.to_owned(), flash: flash.len() as u32, ram };
        image.check_fit()?;
        write_whole(&image.uf2, &uf2::encode(&flash, board.chip)).with_context(|| image.uf2.display().to_string())?;
        Ok(image)
    }

    /// Copies it to a board that is mounted in BOOTSEL mode, which then starts it. Returns the drive.
    pub fn copy_to_board(&self) -> Result<PathBuf> {
        let drive = drive::find(self.board, drive::mounted())?;
        let copied = std::fs::read(&self.uf2).and_then(|bytes| std::fs::write(drive.join("postern.uf2"), bytes));
        copied.with_context(|| format!("cannot copy {} to {}", self.uf2.display(), drive.display()))?;
        Ok(drive)
    }

    fn check_fit(&self) -> Result<()> {
        let (name, flash, ram) = (self.board.name, self.board.flash, self.board.chip.ram());
        ensure!(
            self.flash <= flash,
            "the game needs {} KiB of flash and {name} has {}. Save {} KiB: use fewer or smaller textures, fewer \
             models and clips, or a smaller level. `postern info` shows what a level's bytes go to",
            kib(self.flash),
            kib(flash),
            kib(self.flash - flash),
        );
        ensure!(
            self.ram <= ram,
            "the game needs {} KiB of RAM and {name} has {}. Save {} KiB: shrink the game's statics, or make the \
             ones that never change immutable, so that they stay in flash",
            kib(self.ram),
            kib(ram),
            kib(self.ram - ram),
        );
        Ok(())
    }
}

impl fmt::Display for Image {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "{}, for the {}", self.uf2.display(), self.board.title)?;
        for (name, used, all) in [("flash", self.flash, self.board.flash), ("RAM", self.ram, self.board.chip.ram())] {
            writeln!(out, "  {name:5} {:5} of {:5} KiB, {:5} free", kib(used), kib(all), kib(all) - kib(used))?;
        }
        let (button, drive) = (self.board.boot_button, drive::label(self.board.chip));
        write!(out, "To flash it, hold {button} while the board powers up on USB, then copy the file to {drive}.")
    }
}

fn kib(bytes: u32) -> u32 {
    bytes.div_ceil(1024)
}

/// The contents of flash, and the bytes of RAM used.
fn read_elf(path: &Path) -> Result<(Vec<u8>, u32)> {
    let bytes = std::fs::read(path)?;
    let elf = ElfFile32::<LittleEndian>::parse(&*bytes)?;
    let value = |name| elf.symbol_by_name(name).map(|symbol| symbol.address() as u32);
    let ram = value("_postern_ram").context("the program does not call postern_board::main!")?;
    if let Some(warning) = value("_postern_hot").zip(value("_postern_hot_wanted")).and_then(lost_hot_code) {
        eprintln!("warning: {warning}");
    }
    let mut flash = Vec::new();
    for segment in elf.elf_program_headers() {
        let data = segment.data(LittleEndian, &*bytes).ok().context("a segment lies outside the file")?;
        if segment.p_type(LittleEndian) == object::elf::PT_LOAD && !data.is_empty() {
            let address = segment.p_paddr(LittleEndian);
            ensure!((Chip::FLASH_START..Chip::RAM_START).contains(&address), "data at {address:#x} is not in flash");
            let start = (address - Chip::FLASH_START) as usize;
            flash.resize(flash.len().max(start + data.len()), 0);
            flash[start..][..data.len()].copy_from_slice(data);
        }
    }
    Ok((flash, ram))
}

/// The linker finds the code for RAM by name, and says nothing when it finds none. A game need not use all of it.
fn lost_hot_code((found, wanted): (u32, u32)) -> Option<String> {
    (found < wanted / 2).then(|| {
        format!(
            "only {} of {} KiB of the renderer's inner code will run from RAM, so the game will be slower. Use a \
             postern-board of the same version as postern, and Rust's default symbol mangling",
            kib(found),
            kib(wanted),
        )
    })
}

/// An interrupted build must not leave half an image to be flashed.
fn write_whole(path: &Path, bytes: &[u8]) -> std::io::Result<()> {
    let folder = path.parent().unwrap_or(Path::new("."));
    let mut file = tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
    file.write_all(bytes)?;
    file.persist(path)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn losing_most_of_the_code_for_ram_is_reported() {
        assert_eq!(lost_hot_code((40 << 10, 50 << 10)), None);
        assert!(lost_hot_code((4 << 10, 50 << 10)).unwrap().starts_with("only 4 of 50 KiB"));
    }

    #[test]
    fn a_game_that_does_not_fit_is_told_how_much_to_save() {
        let board = Board::named("pico-lcd13").unwrap();
        let fit = |flash, ram| Image { board, uf2: PathBuf::new(), elf: PathBuf::new(), flash, ram }.check_fit();
        assert!(fit(2 << 20, 264 << 10).is_ok());
        assert!(fit((2 << 20) + 1, 0).unwrap_err().to_string().contains("Save 1 KiB: use fewer or smaller textures"));
        assert!(fit(0, 300 << 10).unwrap_err().to_string().contains("Save 36 KiB: shrink the game's statics"));
    }
}
