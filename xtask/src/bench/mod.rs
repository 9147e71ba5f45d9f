//! Counts instructions and RAM under QEMU, and times the desktop against retrofire.

mod bakes;
mod cases;
mod host;
mod peer;
mod poses;
mod profile;
mod qemu;
mod report;
mod tools;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use cases::Spec;
use qemu::{Image, Processor};
use report::Figure;

#[derive(clap::Args)]
pub struct Args {
    /// The processor to measure
    #[arg(long, value_enum, default_value = "m33")]
    cpu: Cpu,
    /// Prints one JSON object a line
    #[arg(long)]
    json: bool,
    /// Runs only this case, or with a name such as `hall`, all of `hall/...`; may be repeated
    #[arg(long = "case", value_name = "NAME")]
    cases: Vec<String>,
    /// Draws without a depth buffer
    #[arg(long)]
    painter: bool,
    /// Prints instructions by function and source line, and saves a disassembly with counts
    #[arg(long, conflicts_with = "json")]
    profile: bool,
    /// Levels or models, as sources or baked; the workloads if there are none
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Cpu {
    /// Cortex-M33, as in the Pico 2
    M33,
    /// Cortex-M0+, as in the Pico
    M0,
    /// This computer
    Host,
}

pub fn run(args: Args) -> Result<()> {
    let specs = select(&args)?;
    let processor = match args.cpu {
        Cpu::M33 => &Processor::M33,
        Cpu::M0 => &Processor::M0,
        Cpu::Host => return time_host(&args, &specs),
    };
    let image = Image::build(processor)?;
    let profiler = args.profile.then(|| profile::Profiler::new(&image)).transpose()?;
    for (index, spec) in specs.iter().enumerate() {
        let input = spec.load()?;
        let plugin = profiler.as_ref().map(profile::Profiler::plugin);
        let run = image.run(&input.job(), plugin).with_context(|| spec.name.clone())?;
        Figure::new(&spec.name, &run, &host::outcomes(&input.job())?).print(args.json, index == 0 || args.profile);
        if let Some(profiler) = &profiler {
            profiler.report(&spec.name, &run)?;
        }
    }
    Ok(())
}

fn select(args: &Args) -> Result<Vec<Spec>> {
    let mut specs = if args.files.is_empty() {
        cases::workloads()
    } else {
        args.files.iter().map(|file| Spec::file(file)).collect()
    };
    for name in &args.cases {
        let known = specs.iter().map(|spec| spec.name.as_str()).collect::<Vec<_>>().join(", ");
        ensure!(specs.iter().any(|spec| spec.answers_to(name)), "there is no case `{name}`; there are {known}");
    }
    specs.retain(|spec| args.cases.is_empty() || args.cases.iter().any(|name| spec.answers_to(name)));
    specs.iter_mut().for_each(|spec| spec.case.painter |= args.painter);
    Ok(specs)
}

fn time_host(args: &Args, specs: &[Spec]) -> Result<()> {
    ensure!(!args.profile, "--profile counts emulated instructions: add --cpu m33 or --cpu m0");
    for (index, spec) in specs.iter().enumerate() {
        let timing = host::time(&spec.load()?).with_context(|| spec.name.clone())?;
        report::print_timing(&spec.name, &timing, args.json, index == 0);
    }
    Ok(())
}
