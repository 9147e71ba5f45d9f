//! Builds the benchmark image, and runs jobs on it under QEMU.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use object::{Object, ObjectSymbol};
use postern_bench::{JOB_BYTES, Job, Outcome};

use super::bakes;
use super::tools::{output, root, scratch};

pub const QEMU: &str = "qemu-system-arm";
pub const INSTALL_QEMU: &str = "install QEMU (on Debian, the package qemu-system-arm)";

pub struct Processor {
    pub name: &'static str,
    pub title: &'static str,
    target: &'static str,
    machine: &'static str,
}

impl Processor {
    pub const M33: Self =
        Self { name: "m33", title: "Cortex-M33", target: "thumbv8m.main-none-eabihf", machine: "mps2-an505" };
    pub const M0: Self = Self { name: "m0", title: "Cortex-M0+", target: "thumbv6m-none-eabi", machine: "mps2-an385" };
}

pub struct Image {
    pub processor: &'static Processor,
    pub path: PathBuf,
}

/// What a job printed.
#[derive(Default)]
pub struct Run {
    /// For each frame.
    pub instructions: Vec<u64>,
    pub outcomes: Vec<Outcome>,
    pub ram: u64,
    /// With the profiler, how often the instruction at each address ran.
    pub counts: BTreeMap<u64, u64>,
}

impl Image {
    pub fn build(processor: &'static Processor, with_demo: bool) -> Result<Self> {
        postern_flash::add_target(processor.target)?;
        let folder = scratch("image")?;
        let mut cargo = Command::new(env!("CARGO"));
        cargo.current_dir(root().join("firmware")).env("CARGO_PROFILE_RELEASE_DEBUG", "line-tables-only");
        cargo.env("POSTERN_DEMO_FILES", bakes::demo_files()?);
        cargo.args(["build", "--quiet", "--release", "--package=postern-bench", "--features=image"]);
        cargo.args(["--target", processor.target]).arg("--target-dir").arg(&folder);
        output(cargo.args(with_demo.then_some("--features=demo")), "install Rust")?;
        let path = folder.join(format!("{}{}.elf", processor.name, if with_demo { "-demo" } else { "" }));
        std::fs::copy(folder.join(processor.target).join("release/bench-image"), &path)?;
        Ok(Self { processor, path })
    }

    /// Where a symbol is, without the bit that marks Thumb code.
    pub fn address(&self, symbol: &str) -> Result<u64> {
        let bytes = std::fs::read(&self.path)?;
        let file = object::File::parse(&*bytes)?;
        Ok(file.symbol_by_name(symbol).with_context(|| format!("the image has no `{symbol}`"))?.address() & !1)
    }

    pub fn run(&self, job: &Job, plugin: Option<&str>) -> Result<Run> {
        let mut bytes = Vec::new();
        job.write(|piece| bytes.extend(piece));
        ensure!(bytes.len() <= JOB_BYTES, "the file is larger than the emulated board's {} MiB", JOB_BYTES >> 20);
        // QEMU splits its options at commas, so it runs in this folder and is given bare names.
        let folder = scratch("")?;
        let mut loaded = tempfile::NamedTempFile::new_in(&folder)?;
        loaded.write_all(&bytes)?;
        let name = loaded.path().file_name().unwrap_or_default().display();
        let loader = format!("loader,force-raw=on,addr={},file={name}", self.address("JOB_MEMORY")?);
        let mut qemu = Command::new(QEMU);
        qemu.current_dir(&folder).args(["-machine", self.processor.machine, "-icount", "shift=0"]);
        qemu.args(["-display", "none", "-monitor", "none", "-serial", "none"]);
        qemu.args(["-semihosting-config", "enable=on,target=native", "-device", &loader]);
        qemu.args(plugin.iter().flat_map(|plugin| ["-plugin", plugin])).arg("-kernel").arg(&self.path);
        parse(&output(&mut qemu, INSTALL_QEMU)?)
    }
}

fn parse(printed: &str) -> Result<Run> {
    let mut run = Run::default();
    for line in printed.lines() {
        let (word, rest) = line.split_once(' ').unwrap_or_default();
        let numbers: Vec<u64> = rest.split(' ').map_while(|number| number.parse().ok()).collect();
        match (word, &numbers[..]) {
            ("frame", &[instructions, hash, dropped]) => {
                run.instructions.push(instructions);
                run.outcomes.push(Outcome { hash: hash as u32, dropped: dropped as u32 });
            }
            ("ram", &[bytes]) => run.ram = bytes,
            ("count", &[address, times]) => *run.counts.entry(address).or_default() += times,
            _ => bail!("the image printed `{line}`"),
        }
    }
    ensure!(!run.instructions.is_empty(), "there is nothing to draw");
    Ok(run)
}
