//! Finding the drive that a board appears as in BOOTSEL mode.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use crate::{Board, Chip};

/// The name of the drive, which its `INFO_UF2.TXT` gives as the `Board-ID`.
pub fn label(chip: Chip) -> &'static str {
    match chip {
        Chip::Rp2040 => "RPI-RP2",
        Chip::Rp2350 => "RP2350",
    }
}

/// The places where a USB drive may be.
pub fn mounted() -> Vec<PathBuf> {
    if cfg!(windows) {
        ('D'..='Z').map(|letter| format!("{letter}:\\").into()).collect()
    } else if cfg!(target_os = "macos") {
        std::fs::read_dir("/Volumes").into_iter().flatten().flatten().map(|entry| entry.path()).collect()
    } else {
        let table = std::fs::read_to_string("/proc/mounts").unwrap_or_default();
        let drives = table.lines().filter(|line| matches!(line.split(' ').nth(2), Some("vfat" | "msdos")));
        drives.filter_map(|line| Some(line.split(' ').nth(1)?.replace("\\040", " ").into())).collect()
    }
}

/// The one of `drives` that is a board with the right chip.
pub fn find(board: &Board, mut drives: Vec<PathBuf>) -> Result<PathBuf> {
    let label = label(board.chip);
    drives.retain(|drive| has_board_id(drive, label));
    match drives.as_slice() {
        [drive] => Ok(drive.clone()),
        [] => bail!("no drive called {label} is mounted; hold {} while the board powers up on USB", board.boot_button),
        [first, second, ..] => bail!("{} and {} are both boards; unplug one", first.display(), second.display()),
    }
}

fn has_board_id(drive: &Path, id: &str) -> bool {
    let info = std::fs::read_to_string(drive.join("INFO_UF2.TXT")).unwrap_or_default();
    info.lines().any(|line| line.strip_prefix("Board-ID:").is_some_and(|found| found.trim() == id))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_single_board_with_the_right_chip_is_written_to() {
        let folders = ["RPI-RP2", "RP2350", "RP2350", "SAMD21"].map(|id| {
            let folder = tempfile::tempdir().unwrap();
            std::fs::write(folder.path().join("INFO_UF2.TXT"), format!("UF2 Bootloader\nBoard-ID: {id}\n")).unwrap();
            folder
        });
        let drives: Vec<_> = folders.iter().map(|folder| folder.path().to_owned()).collect();
        let [pico, pico2] = ["pico-lcd13", "pico2-lcd13"].map(|name| Board::named(name).unwrap());
        assert_eq!(find(pico, drives.clone()).unwrap(), drives[0]);
        assert!(find(pico2, drives.clone()).unwrap_err().to_string().contains("unplug one"));
        assert!(find(pico, drives[1..].to_vec()).unwrap_err().to_string().contains("hold BOOTSEL"));
    }
}
