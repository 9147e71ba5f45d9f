//! Counts instructions and RAM under QEMU, and times the desktop against retrofire.

pub mod bakes;
mod cases;
mod host;
mod inputs;
mod peer;
mod poses;
mod profile;
mod qemu;
mod record;
mod report;
pub mod tools;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use cases::Spec;
use profile::Profiler;
use qemu::{Image, Processor};
use record::Record;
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
    /// Runs the cases of single features instead; with files, adds their opening, walking, painter mode and DrawTarget
    #[arg(long)]
    features: bool,
    /// Fails if a count has grown by 3% over docs/figures.md, RAM is over its limit, something is dropped, or a frame
    /// differs from the desktop's; without files, runs the workloads and the features
    #[arg(long, conflicts_with = "painter")]
    check: bool,
    /// Writes the figures of the same cases to docs/figures.md
    #[arg(long, conflicts_with_all = ["painter", "check"])]
    record: bool,
    /// Draws without a depth buffer
    #[arg(long)]
    painter: bool,
    /// Prints instructions by function and source line, and saves a disassembly with counts
    #[arg(long, conflicts_with = "json")]
    profile: bool,
    /// Levels or models, as sources or baked, or `demo`; the workloads if there are none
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
    match args.cpu {
        Cpu::M33 => count(&args, &specs, &Processor::M33),
        Cpu::M0 => count(&args, &specs, &Processor::M0),
        Cpu::Host => time(&args, &specs),
    }
}

fn select(args: &Args) -> Result<Vec<Spec>> {
    let mut specs = match (args.files.is_empty(), args.features) {
        (false, all) => args.files.iter().map(|file| cases::of_file(file, all)).collect::<Result<Vec<_>>>()?.concat(),
        (true, true) => cases::features(),
        (true, false) if args.check || args.record => [cases::workloads(), cases::features()].concat(),
        (true, false) => cases::workloads(),
    };
    let known = specs.iter().map(|spec| spec.name.as_str()).collect::<Vec<_>>().join(", ");
    for name in &args.cases {
        ensure!(specs.iter().any(|spec| spec.answers_to(name)), "there is no case `{name}`; there are {known}");
    }
    specs.retain(|spec| args.cases.is_empty() || args.cases.iter().any(|name| spec.answers_to(name)));
    specs.iter_mut().for_each(|spec| spec.case.painter |= args.painter);
    Ok(specs)
}

fn count(args: &Args, specs: &[Spec], processor: &'static Processor) -> Result<()> {
    let mut record = if args.check || args.record { Record::read()? } else { Record::default() };
    let mut means = record.means(processor);
    let (mut images, mut faults) = ([None, None], Vec::new());
    for (index, spec) in specs.iter().enumerate() {
        let (image, profiler) = match &mut images[usize::from(spec.case.needs_demo())] {
            Some(built) => built,
            missing => {
                let image = Image::build(processor, spec.case.needs_demo())?;
                let profiler = args.profile.then(|| Profiler::new(&image)).transpose()?;
                missing.insert((image, profiler))
            }
        };
        let input = spec.source.load()?;
        let job = input.job(spec.case);
        let run = image.run(&job, profiler.as_ref().map(Profiler::plugin)).with_context(|| spec.name.clone())?;
        let mut figure = Figure::new(&spec.name, &run, &host::outcomes(&job)?);
        figure.rate = spec.rate.describe(figure.mean, &means, job.file).unwrap_or_default();
        means.insert(spec.name.clone(), figure.mean);
        figure.print(args.json, index == 0 || args.profile);
        if let Some(profiler) = profiler {
            profiler.report(&spec.name, &run)?;
        }
        if args.record {
            record.set(processor, &figure);
        }
        faults.extend(record.faults(processor, &figure, spec.ram_limit()));
    }
    if args.record {
        record.write()?;
    }
    ensure!(faults.is_empty() || !(args.check || args.record), "on the {}:\n{}", processor.title, faults.join("\n"));
    Ok(())
}

fn time(args: &Args, specs: &[Spec]) -> Result<()> {
    ensure!(!(args.profile || args.check || args.record), "that option is for instruction counts: use --cpu m33 or m0");
    for (index, spec) in specs.iter().enumerate() {
        let input = spec.source.load()?;
        let timing = host::time(&input.job(spec.case), input.workload.as_deref()).with_context(|| spec.name.clone())?;
        report::print_timing(&spec.name, &timing, args.json, index == 0);
    }
    Ok(())
}
