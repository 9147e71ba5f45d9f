//! `postern info`.

use std::fmt;
use std::io::{self, Write};
use std::ops::Range;

use anyhow::Result;
use clap::Args;
use postern::format::{Cell, Face, Header, LightSample, ModelInfo, Portal, Record, SECTIONS, Texture, Triangle};
use postern::{Baked, Model};
use postern_bake::Lighting;
use postern_flash::{BOARDS, Board};
use serde_json::{Value, json};

use crate::source::Source;

/// What a file's bytes go to, by the format's section numbers. A section counts for the first part that has it.
const PARTS: [(&str, Range<usize>); 6] = [
    ("textures", 0..4),
    ("light", LightSample::SECTION..LightSample::SECTION + 1),
    ("geometry", 4..16),
    ("models", 16..28),
    ("collision", 28..34),
    ("entities", 34..SECTIONS),
];

#[derive(Args)]
pub struct Info {
    /// Print JSON in place of the table
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    source: Source,
}

/// How much of each thing a baked file holds.
pub struct Contents {
    counts: [(&'static str, usize); 7],
}

impl Contents {
    pub fn of(file: Baked) -> Self {
        let counts = [
            ("cells", file.section::<Cell>().len()),
            ("portals", file.section::<Portal>().len()),
            ("faces", file.section::<Face>().len()),
            ("models", file.section::<ModelInfo>().len()),
            ("triangles", file.section::<Triangle>().len()),
            ("textures", file.section::<Texture>().len()),
            ("bytes", file.bytes().len()),
        ];
        Self { counts }
    }
}

impl fmt::Display for Contents {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let parts = self.counts.iter().filter(|(_, count)| *count > 0).map(|&(plural, count)| {
            format!("{count} {}", if count == 1 { plural.trim_end_matches('s') } else { plural })
        });
        out.write_str(&parts.collect::<Vec<_>>().join(", "))
    }
}

impl Info {
    pub fn run(self) -> Result<()> {
        let loaded = self.source.load(Lighting::Fast)?;
        let (file, out) = (loaded.open()?, &mut io::stdout().lock());
        if self.json {
            return Ok(writeln!(out, "{:#}", report(file))?);
        }
        writeln!(out, "{}: {}\n", self.source.file.display(), Contents::of(file))?;
        for (part, bytes) in parts(file).filter(|&(_, bytes)| bytes > 0) {
            writeln!(out, "{part:20}{:>7} KiB", bytes.div_ceil(1024))?;
        }
        for model in models(file) {
            let clips = Some(clip_names(&model).join(", ")).filter(|names| !names.is_empty());
            let (name, clips) = (file.text(model.info().name), clips.map(|names| format!("; clips {names}")));
            write!(out, "\nmodel {name}: {} triangles{}", triangle_count(&model), clips.unwrap_or_default())?;
        }
        if file.model_at(0).is_some() {
            writeln!(out)?;
        }
        writeln!(out, "\n{:20}{:>11}{:>14}{:>12}{:>12}", "board", "flash", "flash free", "RAM", "RAM free")?;
        for board in BOARDS {
            let spare = spare_flash(file, board);
            let [flash, ram, free_ram] =
                [board.flash, board.chip.ram(), board.chip.ram_for_game()].map(|bytes| bytes / 1024);
            let (name, verdict) = (board.name, if spare < 0 { "  does not fit" } else { "" });
            writeln!(
                out,
                "{name:20}{flash:>7} KiB{:>10} KiB{ram:>8} KiB{free_ram:>8} KiB{verdict}",
                spare.div_euclid(1024)
            )?;
        }
        Ok(writeln!(
            out,
            "Free is what this file and the firmware leave to a game. The file is read in place: it takes no RAM."
        )?)
    }
}

fn report(file: Baked) -> Value {
    let mut report: Value = Contents::of(file).counts.into_iter().collect();
    report["parts"] = parts(file).collect();
    report["model_list"] = models(file)
        .map(|model| json!({ "name": file.text(model.info().name), "triangles": triangle_count(&model), "clips": clip_names(&model) }))
        .collect();
    report["boards"] = BOARDS
        .iter()
        .map(|board| {
            let spare = spare_flash(file, board);
            json!({ "name": board.name, "fits": spare >= 0, "flash_free": spare, "ram_free": board.chip.ram_for_game() })
        })
        .collect();
    report
}

/// The bytes in each of [`PARTS`].
fn parts(file: Baked) -> impl Iterator<Item = (&'static str, u32)> {
    let header: &Header = bytemuck::from_bytes(&file.bytes()[..size_of::<Header>()]);
    let mut bytes = [0u32; PARTS.len()];
    for (section, extent) in header.sections.iter().enumerate() {
        if let Some(part) = PARTS.iter().position(|(_, sections)| sections.contains(&section)) {
            bytes[part] = bytes[part].saturating_add(extent.length);
        }
    }
    PARTS.into_iter().map(|(name, _)| name).zip(bytes)
}

fn spare_flash(file: Baked, board: &Board) -> i64 {
    i64::from(board.flash_for_level()) - file.bytes().len() as i64
}

fn models(file: Baked<'_>) -> impl Iterator<Item = Model<'_>> {
    (0..).map_while(move |index| file.model_at(index))
}

fn triangle_count(model: &Model) -> usize {
    model.clusters().iter().map(|cluster| usize::from(cluster.triangle_count)).sum()
}

pub fn clip_names<'a>(model: &Model<'a>) -> Vec<&'a str> {
    model.clips().map(|clip| model.clip_name(clip)).collect()
}
