//! Where the instructions go: by function, by source line, and by address.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::process::Command;

use anyhow::Result;

use super::qemu::{INSTALL_QEMU, Image, QEMU, Run};
use super::tools::{output, root, scratch};

/// The rows of each ranking.
const RANKED: usize = 25;

pub struct Profiler {
    processor: &'static str,
    plugin: String,
    functions: Vec<Function>,
}

struct Function {
    name: String,
    instructions: Vec<Instruction>,
}

struct Instruction {
    address: u64,
    text: String,
    /// The innermost file and line of this project that it comes from.
    source: String,
}

impl Profiler {
    /// Builds the plugin, and disassembles `image`.
    pub fn new(image: &Image) -> Result<Self> {
        let version = output(Command::new(QEMU).arg("--version"), INSTALL_QEMU)?;
        let major = version.split([' ', '.']).find_map(|word| word.parse::<u32>().ok());
        let mut rustc = Command::new("rustc");
        rustc
            .args(["--edition=2024", "--crate-type=cdylib", "-O"])
            .arg(root().join("firmware/bench/profiler/plugin.rs"));
        rustc.envs(major.filter(|&major| major < 9).map(|_| ("QEMU_BEFORE_9", "1")));
        output(rustc.arg("-o").arg(scratch("")?.join("profiler.so")), "install Rust")?;
        let plugin = format!("./profiler.so,on={},off={}", image.address("profile_on")?, image.address("profile_off")?);
        let mut objdump = Command::new("arm-none-eabi-objdump");
        objdump.args(["--disassemble", "--demangle", "--line-numbers", "--inlines", "--no-show-raw-insn"]);
        let listing = output(objdump.arg(&image.path), "install binutils for Arm (on Debian, binutils-arm-none-eabi)")?;
        Ok(Self { processor: image.processor.name, plugin, functions: parse(&listing) })
    }

    /// QEMU's option for the plugin.
    pub fn plugin(&self) -> &str {
        &self.plugin
    }

    pub fn report(&self, case: &str, run: &Run) -> Result<()> {
        let frames = run.instructions.len() as f64;
        let runs =
            |instruction: &Instruction| run.counts.get(&instruction.address).map_or(0.0, |&runs| runs as f64 / frames);
        let cost = |function: &Function| function.instructions.iter().map(runs).sum::<f64>();
        let mut functions: Vec<_> = self.functions.iter().map(|function| (cost(function), function)).collect();
        functions.retain(|&(cost, _)| cost > 0.0);
        functions.sort_by(|a, b| b.0.total_cmp(&a.0));

        let (mut listing, mut lines) = (String::new(), BTreeMap::<&str, f64>::new());
        for (cost, function) in &functions {
            writeln!(listing, "\n== {cost:.0} {}", function.name)?;
            for instruction @ Instruction { address, text, source } in &function.instructions {
                *lines.entry(source).or_default() += runs(instruction);
                writeln!(listing, "{:10.1} {address:8x}  {text:40} {source}", runs(instruction))?;
            }
        }
        let calls = |function: &Function| function.instructions.first().map_or(0.0, runs);
        let by_function =
            functions.iter().map(|&(cost, function)| (format!("{} x{:.0}", function.name, calls(function)), cost));
        print_ranking("function, and its calls", by_function.collect());
        print_ranking("source line", lines.into_iter().map(|(line, cost)| (line.to_owned(), cost)).collect());
        let path = scratch("profiles")?.join(format!("{}-{}.txt", self.processor, case.replace('/', "-")));
        std::fs::write(&path, listing)?;
        println!("\nEach instruction's runs in a frame: {}\n", path.display());
        Ok(())
    }
}

fn print_ranking(heading: &str, mut costs: Vec<(String, f64)>) {
    let total: f64 = costs.iter().map(|(_, cost)| cost).sum();
    costs.sort_by(|a, b| b.1.total_cmp(&a.1));
    println!("\n per frame  share  {heading}");
    for (name, cost) in costs.iter().take(RANKED).filter(|(_, cost)| *cost > total / 2000.0) {
        println!("{cost:10.0} {:5.1}%  {name}", 100.0 * cost / total);
    }
}

/// Reads objdump's listing, where each instruction follows its source line, if that has changed, and the lines
/// that it is inlined into.
fn parse(listing: &str) -> Vec<Function> {
    let project = format!("{}/", root().display());
    let mut functions: Vec<Function> = Vec::new();
    let (mut own, mut caller) = (None, None);
    for line in listing.lines() {
        let place = || line.split_once(&project).and_then(|(_, rest)| rest.split(' ').next());
        let instruction =
            line.split_once(":\t").and_then(|(at, text)| Some((u64::from_str_radix(at.trim(), 16).ok()?, text)));
        let heading = line.strip_suffix(">:").and_then(|line| line.split_once(" <"));
        if let Some((_, name)) = heading.filter(|(at, _)| u64::from_str_radix(at, 16).is_ok()) {
            functions.push(Function { name: name.to_owned(), instructions: Vec::new() });
            own = None;
        } else if let (Some((address, text)), Some(function)) = (instruction, functions.last_mut()) {
            let source = own.or(caller.take()).unwrap_or(function.name.as_str()).to_owned();
            // A branch's comment repeats the function's long name.
            let text = text.split(" <").next().unwrap_or_default().replace('\t', " ");
            function.instructions.push(Instruction { address, text, source });
        } else if line.starts_with("inlined by ") {
            caller = caller.or_else(place);
        } else if line.contains(".rs:") {
            own = place();
        }
    }
    functions
}
