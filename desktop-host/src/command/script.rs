//! `INPUT.csv`: the controls of a walk, as `view --record` writes them and as people edit them in a spreadsheet.

use std::fmt::Write;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use csv::StringRecord;
use postern::{Controls, TICKS_PER_SECOND};

use crate::play::Step;
use crate::{files, terminal};

const MAX_BYTES: u64 = 64 << 20;
const MAX_SECONDS: f64 = 86_400.0;
/// What spreadsheets put between cells, by locale and by the kind of file chosen.
const SEPARATORS: [u8; 3] = *b",;\t";
/// How many of [`COLUMNS`] every file has.
const REQUIRED: usize = 5;
const COLUMNS: [(&str, Kind); 13] = [
    ("seconds", Kind::Seconds),
    ("forward", Kind::Axis),
    ("strafe", Kind::Axis),
    ("turn", Kind::Axis),
    ("pitch", Kind::Axis),
    ("zoom", Kind::Axis),
    ("look_right", Kind::Radians),
    ("look_up", Kind::Radians),
    ("run", Kind::Switch),
    ("jump", Kind::Switch),
    ("action", Kind::Switch),
    ("first_person", Kind::Switch),
    ("fly", Kind::Switch),
];

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Seconds,
    Axis,
    Radians,
    Switch,
}

/// Steps, each with the number of ticks for which it is held.
#[derive(Debug, Default, PartialEq)]
pub struct Script(Vec<(Step, u32)>);

impl Script {
    /// Adds one tick.
    pub fn push(&mut self, step: Step) {
        match self.0.last_mut() {
            Some((last, ticks)) if *last == step => *ticks += 1,
            _ => self.0.push((step, 1)),
        }
    }

    /// How many ticks it lasts.
    pub fn ticks(&self) -> u32 {
        self.0.iter().map(|(_, ticks)| ticks).sum()
    }

    /// The step of each tick.
    pub fn steps(&self) -> impl Iterator<Item = Step> {
        self.0.iter().flat_map(|&(step, ticks)| std::iter::repeat_n(step, ticks as usize))
    }

    /// The text of its file. Every number reads back as the same bits.
    pub fn to_csv(&self) -> String {
        let mut text = COLUMNS.map(|(name, _)| name).join(",");
        for &(Step { controls, first_person, flying }, ticks) in &self.0 {
            let Controls { forward, strafe, turn, pitch, zoom, look: [right, up], run, jump, action } = controls;
            let seconds = f64::from(ticks) / f64::from(TICKS_PER_SECOND);
            let [run, jump, action, first_person, fly] = [run, jump, action, first_person, flying].map(u8::from);
            let _ = write!(
                text,
                "\n{seconds},{forward},{strafe},{turn},{pitch},{zoom},{right},{up},{run},{jump},{action},{first_person},{fly}"
            );
        }
        text + "\n"
    }

    pub fn read(path: &Path) -> Result<Self> {
        let bytes = files::read(path, MAX_BYTES)?;
        Self::parse(&encoding_rs::UTF_8.decode(&bytes).0, &path.display().to_string())
    }

    fn parse(text: &str, file: &str) -> Result<Self> {
        let is_header = |row: &StringRecord| row.iter().any(|cell| cell.eq_ignore_ascii_case(COLUMNS[0].0));
        let (separator, header, rows) = SEPARATORS
            .into_iter()
            .find_map(|separator| {
                let mut rows = rows(text, separator);
                Some((separator, rows.find(|(_, row)| is_header(row))?, rows))
            })
            .with_context(|| format!("{file}: there is no header row; begin with seconds,forward,strafe,turn,pitch"))?;
        let layout = Layout::new(&header.1, separator).with_context(|| format!("{file}:{}", header.0))?;
        for name in header.1.iter().filter(|name| !name.is_empty() && column_named(name).is_none()) {
            terminal::note(format_args!(
                "warning: {file}:{}: the column {name:?} is no control, and is ignored",
                header.0
            ));
        }
        let (mut script, mut seconds, mut ticks) = (Self::default(), 0.0, 0);
        for (line, row) in rows.filter(|(_, row)| row.iter().any(|cell| !cell.is_empty())) {
            let (held, step) = layout.read(&row).with_context(|| format!("{file}:{line}"))?;
            seconds += held;
            ensure!(seconds <= MAX_SECONDS, "{file}:{line}: the walk passes the limit of {MAX_SECONDS} seconds");
            // Rounding the running total, not each row, keeps many short rows from drifting.
            let end = (seconds * f64::from(TICKS_PER_SECOND)).round() as u32;
            script.0.push((step, end - std::mem::replace(&mut ticks, end)));
        }
        ensure!(!script.0.is_empty(), "{file}: there are no rows below the header");
        Ok(script)
    }
}

/// Each row of `text`, with the number of the line that it starts on.
fn rows(text: &str, separator: u8) -> impl Iterator<Item = (usize, StringRecord)> {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true).trim(csv::Trim::All);
    let (mut counted, mut line) = (0, 1);
    // Reading valid text with any number of cells cannot fail.
    builder.from_reader(text.as_bytes()).into_records().flatten().map(move |row| {
        // The reader's position is the end of the row before, ahead of any blank lines.
        let after_last = row.position().map_or(0, |position| position.byte() as usize);
        let start = text.len() - text[after_last..].trim_start_matches(['\r', '\n']).len();
        let passed = &text[std::mem::replace(&mut counted, start)..start];
        line += passed.matches(['\r', '\n']).count() - passed.matches("\r\n").count();
        (line, row)
    })
}

fn column_named(name: &str) -> Option<usize> {
    COLUMNS.iter().position(|(known, _)| name.replace([' ', '-'], "_").eq_ignore_ascii_case(known))
}

/// Where a file has each of [`COLUMNS`].
struct Layout {
    places: [Option<usize>; COLUMNS.len()],
    width: usize,
    has_decimal_commas: bool,
}

impl Layout {
    fn new(header: &StringRecord, separator: u8) -> Result<Self> {
        let mut places = [None; COLUMNS.len()];
        for (place, name) in header.iter().enumerate() {
            if let Some(column) = column_named(name) {
                ensure!(places[column].replace(place).is_none(), "there are two columns named {name:?}");
            }
        }
        if let Some(missing) = places[..REQUIRED].iter().position(Option::is_none) {
            bail!("the header has no column {:?}; it needs seconds,forward,strafe,turn,pitch", COLUMNS[missing].0);
        }
        Ok(Self { places, width: header.len(), has_decimal_commas: separator != b',' })
    }

    /// A row's seconds, and what is held during them.
    fn read(&self, row: &StringRecord) -> Result<(f64, Step)> {
        let is_too_long = row.iter().skip(self.width).any(|cell| !cell.is_empty());
        let is_too_short = self.places[..REQUIRED].iter().flatten().any(|&place| place >= row.len());
        ensure!(!is_too_long && !is_too_short, "the header has {} cells, and this row has {}", self.width, row.len());
        let mut values = [0.0; COLUMNS.len()];
        for ((value, place), (name, kind)) in values.iter_mut().zip(self.places).zip(COLUMNS) {
            let cell = place.and_then(|place| row.get(place)).unwrap_or_default();
            *value = self.value(cell, kind).map_err(|wanted| anyhow!("{name} is {cell:?}; give {wanted}"))?;
        }
        let [_, forward, strafe, turn, pitch, zoom, right, up, switches @ ..] = values.map(|value| value as f32);
        let [run, jump, action, first_person, flying] = switches.map(|value| value != 0.0);
        let controls = Controls { forward, strafe, turn, pitch, zoom, look: [right, up], run, jump, action };
        Ok((values[0], Step { controls, first_person, flying }))
    }

    /// The number in a cell, or else what should have been there.
    fn value(&self, cell: &str, kind: Kind) -> Result<f64, &'static str> {
        let number = match (kind, cell.to_lowercase().replace('\u{2212}', "-").as_str()) {
            (Kind::Seconds, "") => None,
            (_, "") | (Kind::Switch, "false" | "no") => Some(0.0),
            (Kind::Switch, "true" | "yes") => Some(1.0),
            (_, text) if self.has_decimal_commas => text.replace(',', ".").parse().ok(),
            (_, text) => text.parse().ok(),
        };
        let within = |range: std::ops::RangeInclusive<f64>| number.filter(|number| range.contains(number));
        match kind {
            Kind::Seconds => within(0.0..=MAX_SECONDS).ok_or("a number from 0 to 86400, such as 0.5"),
            Kind::Axis => within(-1.0..=1.0).ok_or("a number from -1 to 1, such as 0.5"),
            Kind::Radians => within(-1000.0..=1000.0).ok_or("a number of radians from -1000 to 1000"),
            Kind::Switch => number.filter(|&number| number == 0.0 || number == 1.0).ok_or("0 or 1"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HEADER: &str = "seconds,forward,strafe,turn,pitch";

    #[test]
    fn a_recording_reads_back_exactly() {
        let (mut random, mut script) = (fastrand::Rng::with_seed(1), Script::default());
        for _ in 0..2000 {
            let [forward, strafe, turn, pitch, zoom, right, up] = [(); 7].map(|()| random.f32() * 2.0 - 1.0);
            let [run, jump, action, first_person, flying] = [(); 5].map(|()| random.bool());
            let controls =
                Controls { forward, strafe, turn, pitch, zoom, look: [right * 9.0, up / 999.0], run, jump, action };
            (0..random.u32(1..40)).for_each(|_| script.push(Step { controls, first_person, flying }));
        }
        assert_eq!(Script::parse(&script.to_csv(), "walk.csv").unwrap(), script);
    }

    #[test]
    fn rows_shorter_than_a_tick_add_up() {
        let text = format!("{HEADER}\n{}", "0.005,1,0,0,0\n".repeat(400));
        assert_eq!(Script::parse(&text, "walk.csv").unwrap().ticks(), 120);
    }

    #[test]
    fn errors_name_the_line_whatever_ends_it() {
        for end in ["\n", "\r\n", "\r"] {
            let text = [HEADER, "1,0,0,0,0", "", "1,2,0,0,0"].join(end);
            let error = format!("{:#}", Script::parse(&text, "walk.csv").unwrap_err());
            assert!(error.starts_with("walk.csv:4: forward is \"2\""), "{end:?}: {error}");
        }
    }
}
