//! The recorded figures: a Markdown table that people read and `--check` compares with.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::qemu::Processor;
use super::report::Figure;
use super::tools::root;

/// The percentage by which a count may grow.
const GROWTH: u64 = 3;

const HEADING: &str = "\
# Figures

Emulated instructions for each frame at 320x240, and bytes of RAM. [Benchmarks](benchmarks.md) describes the method and
each case. `cargo xtask bench --record` writes this page.

| Processor | Case | Mean | Worst | RAM | Instructions come to |
|---|---|--:|--:|--:|---|
";

#[derive(Debug, PartialEq)]
struct Row {
    processor: String,
    case: String,
    mean: u64,
    worst: u64,
    ram: u64,
    rate: String,
}

#[derive(Debug, Default, PartialEq)]
pub struct Record {
    rows: Vec<Row>,
}

fn path() -> PathBuf {
    root().join("docs/figures.md")
}

impl Record {
    pub fn read() -> Result<Self> {
        let read = || Self::parse(&std::fs::read_to_string(path())?);
        read().with_context(|| path().display().to_string())
    }

    pub fn write(&self) -> Result<()> {
        Ok(std::fs::write(path(), self.to_markdown()?)?)
    }

    fn parse(text: &str) -> Result<Self> {
        let row = |line: &str| {
            let cells: Vec<_> =
                line.trim_matches('|').split(" | ").map(|cell| cell.trim().replace("\\|", "|")).collect();
            let [processor, case, mean, worst, ram, rate] = cells.try_into().ok()?;
            let number = |cell: String| cell.replace(',', "").parse().ok();
            Some(Row { processor, case, mean: number(mean)?, worst: number(worst)?, ram: number(ram)?, rate })
        };
        let lines = text.lines().filter(|line| line.starts_with('|')).skip(2);
        Ok(Self {
            rows: lines.map(|line| row(line).with_context(|| format!("a bad row: {line}"))).collect::<Result<_>>()?,
        })
    }

    fn to_markdown(&self) -> Result<String> {
        let mut text = HEADING.to_owned();
        for row in &self.rows {
            let [mean, worst, ram] = [row.mean, row.worst, row.ram].map(with_commas);
            let [case, rate] = [&row.case, &row.rate].map(|cell| cell.replace('|', "\\|"));
            writeln!(text, "| {} | {case} | {mean} | {worst} | {ram} | {rate} |", row.processor)?;
        }
        Ok(text)
    }

    fn find(&self, processor: &Processor, case: &str) -> Option<usize> {
        self.rows.iter().position(|row| row.processor == processor.title && row.case == case)
    }

    /// The recorded mean of each case.
    pub fn means(&self, processor: &Processor) -> BTreeMap<String, u64> {
        self.rows
            .iter()
            .filter(|row| row.processor == processor.title)
            .map(|row| (row.case.clone(), row.mean))
            .collect()
    }

    /// Replaces a case's row, or adds one after the others of its processor.
    pub fn set(&mut self, processor: &Processor, figure: &Figure) {
        let Figure { mean, worst, ram, .. } = *figure;
        let row = Row {
            processor: processor.title.into(),
            case: figure.case.clone(),
            mean,
            worst,
            ram,
            rate: figure.rate.clone(),
        };
        match self.find(processor, &figure.case) {
            Some(index) => self.rows[index] = row,
            None => self.rows.push(row),
        }
        self.rows.sort_by(|a, b| b.processor.cmp(&a.processor));
    }

    /// What is wrong with a figure.
    pub fn faults(&self, processor: &Processor, figure: &Figure, ram_limit: u64) -> Vec<String> {
        let mut faults = Vec::new();
        match self.find(processor, &figure.case).map(|index| &self.rows[index]) {
            None => faults.push("it has no recorded figure; run with --record".to_owned()),
            Some(row) => {
                for (name, now, then) in [("mean", figure.mean, row.mean), ("worst", figure.worst, row.worst)] {
                    if now * 100 > then * (100 + GROWTH) {
                        faults.push(format!("the {name} has grown from {then} to {now} instructions"));
                    }
                }
            }
        }
        faults.extend((figure.ram > ram_limit).then(|| format!("{} bytes of RAM are over {ram_limit}", figure.ram)));
        faults.extend((figure.dropped > 0).then(|| format!("{} polygons or lights were dropped", figure.dropped)));
        faults.extend((!figure.matches_host).then(|| "a frame differs from the desktop's".to_owned()));
        faults.into_iter().map(|fault| format!("{}: {fault}", figure.case)).collect()
    }
}

fn with_commas(number: u64) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", with_commas(number / 1000), number % 1000) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn figure(case: &str) -> Figure {
        let (case, rate) = (case.to_owned(), String::new());
        Figure { case, mean: 1_000_000, worst: 2_003_000, ram: 60_000, dropped: 0, matches_host: true, rate }
    }

    #[test]
    fn the_table_reads_back_with_one_row_for_each_case() {
        let mut record = Record::default();
        record.set(&Processor::M0, &figure("hall/lit"));
        record.set(&Processor::M33, &figure("a | b"));
        record.set(&Processor::M0, &Figure { mean: 7, rate: "1.5 a pixel".into(), ..figure("hall/lit") });
        assert_eq!(record.means(&Processor::M0), [("hall/lit".to_owned(), 7)].into());
        assert_eq!(Record::parse(&record.to_markdown().unwrap()).unwrap(), record);
    }

    #[test]
    fn each_kind_of_regression_is_a_fault() {
        let mut record = Record::default();
        record.set(&Processor::M33, &figure("hall"));
        let faults = |figure: Figure| record.faults(&Processor::M33, &figure, 65_536).len();
        assert_eq!(faults(Figure { mean: 1_030_000, worst: 5, ram: 65_536, ..figure("hall") }), 0);
        assert_eq!(faults(Figure { mean: 1_030_001, ..figure("hall") }), 1);
        assert_eq!(faults(Figure { worst: 2_100_000, ..figure("hall") }), 1);
        assert_eq!(faults(Figure { ram: 65_537, ..figure("hall") }), 1);
        assert_eq!(faults(Figure { dropped: 1, ..figure("hall") }), 1);
        assert_eq!(faults(Figure { matches_host: false, ..figure("hall") }), 1);
        assert_eq!(faults(figure("new")), 1);
    }
}
