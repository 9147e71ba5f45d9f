//! Prints results, as a table or as JSON.

use postern_bench::Outcome;
use serde_json::json;

use super::host::Timing;
use super::qemu::Run;

/// One case on one emulated processor.
pub struct Figure {
    pub case: String,
    pub mean: u64,
    pub worst: u64,
    pub ram: u64,
    pub dropped: u64,
    pub matches_host: bool,
    /// The cost of a pixel or a vertex, say, in words; often empty.
    pub rate: String,
}

impl Figure {
    pub fn new(case: &str, run: &Run, host: &[Outcome]) -> Self {
        Self {
            case: case.to_owned(),
            mean: run.instructions.iter().sum::<u64>() / run.instructions.len() as u64,
            worst: run.instructions.iter().copied().max().unwrap_or_default(),
            ram: run.ram,
            dropped: run.outcomes.iter().map(|outcome| u64::from(outcome.dropped)).sum(),
            matches_host: run.outcomes == host,
            rate: String::new(),
        }
    }

    pub fn print(&self, json: bool, with_heading: bool) {
        let Self { case, mean, worst, ram, dropped, matches_host, rate } = self;
        if json {
            let mut figure = json!({
                "case": case, "mean": mean, "worst": worst, "ram": ram, "dropped": dropped, "matches_host": matches_host
            });
            if !rate.is_empty() {
                figure["rate"] = rate.as_str().into();
            }
            return println!("{figure}");
        }
        if with_heading {
            println!("{:22}{:>11}{:>11}{:>8}{:>9}  matches host", "case", "mean", "worst", "ram", "dropped");
        }
        let verdict = if *matches_host { "yes" } else { "NO" };
        println!("{}", format!("{case:22}{mean:11}{worst:11}{ram:8}{dropped:9}  {verdict:14}{rate}").trim_end());
    }
}

pub fn print_timing(case: &str, timing: &Timing, json: bool, with_heading: bool) {
    let rounded = |number: f64| (number * 100.0).round() / 100.0;
    let (micros, ratio) = (rounded(timing.micros), timing.peer_micros.map(|peer| rounded(peer / timing.micros)));
    if json {
        let mut figure = json!({ "case": case, "micros": micros });
        if let Some(ratio) = ratio {
            figure["ratio"] = ratio.into();
        }
        return println!("{figure}");
    }
    if with_heading {
        println!("{:22}{:>11}  times as fast as retrofire", "case", "micros");
    }
    println!("{case:22}{micros:11.1}  {}", ratio.map(|ratio| format!("{ratio:.2}")).unwrap_or_default());
}
