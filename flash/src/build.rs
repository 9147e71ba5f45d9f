//! Running Cargo on a game's crate with the settings that a board needs.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};

use crate::{BOARDS, Board, Image};

/// The board of this name, or an error that lists the names.
pub fn find_board(name: &str) -> Result<&'static Board> {
    Board::named(name).with_context(|| {
        let names: Vec<_> = BOARDS.iter().map(|board| board.name).collect();
        format!("there is no board called {name}; the boards are {}", names.join(", "))
    })
}

/// A build of a crate whose one program calls `postern_board::main!`.
pub struct Build {
    board: &'static Board,
    project: PathBuf,
    variables: Vec<(OsString, OsString)>,
    output: Option<PathBuf>,
    default_features: bool,
}

impl Build {
    /// Builds the crate in the folder `project`.
    pub fn new(board: &'static Board, project: impl Into<PathBuf>) -> Self {
        Self { board, project: project.into(), variables: Vec::new(), output: None, default_features: true }
    }

    /// Sets an environment variable for Cargo and the crate's build script.
    pub fn env(mut self, name: impl Into<OsString>, value: impl Into<OsString>) -> Self {
        self.variables.push((name.into(), value.into()));
        self
    }

    /// Writes the UF2 to `path`, instead of `PROGRAM-BOARD.uf2` in the project's folder.
    pub fn output(self, path: impl Into<PathBuf>) -> Self {
        Self { output: Some(path.into()), ..self }
    }

    /// Turns off the crate's default features.
    pub fn no_default_features(self) -> Self {
        Self { default_features: false, ..self }
    }

    /// Compiles the game and writes its UF2, unless it does not fit. Cargo's progress goes to standard error.
    pub fn run(self) -> Result<Image> {
        let project = self.project.display();
        ensure!(self.project.join("Cargo.toml").is_file(), "{project}: there is no Cargo.toml here");
        add_target_for(self.board.chip.target(), &self.project)?;
        let elf = self.compile().with_context(|| format!("{project}: cannot build for {}", self.board.name))?;
        let program = elf.file_name().unwrap_or_default().display();
        let default = self.project.join(format!("{program}-{}.uf2", self.board.name));
        Image::write(self.board, &elf, self.output.unwrap_or(default))
    }

    fn compile(&self) -> Result<PathBuf> {
        let output = Command::new("cargo")
            .current_dir(&self.project)
            .args(["rustc", "--release", "--bins", "--message-format=json-render-diagnostics"])
            .args(["--target", self.board.chip.target()])
            .args((!self.default_features).then_some("--no-default-features"))
            .args(["--config=profile.release.lto='fat'", "--config=profile.release.codegen-units=1"])
            // The size report reads symbols, and the UF2 holds none of them anyway.
            .arg("--config=profile.release.strip=false")
            // Cargo would warn on every build of a macro deep in the chips' HALs, which a game can do nothing about.
            .arg("--config=future-incompat-report.frequency='never'")
            .args(["--", "-Clink-arg=-Tlink.x", "-Clink-arg=--nmagic"])
            .env("POSTERN_BOARD", self.board.name)
            // Too large a game then links, and is refused with figures instead of the linker's complaint.
            .env("POSTERN_SIZES_CHECKED", "1")
            // Flags meant for the desktop, such as `target-cpu=native`, are wrong for the board.
            .env("CARGO_ENCODED_RUSTFLAGS", "")
            .envs(self.variables.iter().cloned())
            .stderr(Stdio::inherit())
            .output()
            .context("cannot run cargo")?;
        ensure!(output.status.success(), "cargo failed");
        let messages = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<serde_json::Value>();
        let program = messages.flatten().find_map(|message| message["executable"].as_str().map(PathBuf::from));
        program.context("the crate has no program; add a src/main.rs that calls postern_board::main!")
    }
}

/// Has rustup add the Rust target `triple` if it is missing.
pub fn add_target(triple: &str) -> Result<()> {
    add_target_for(triple, Path::new("."))
}

/// A project can choose its own toolchain, so both commands run in its folder.
fn add_target_for(triple: &str, project: &Path) -> Result<()> {
    let mut rustc = Command::new("rustc");
    let libraries = rustc.current_dir(project).args(["--print", "target-libdir", "--target", triple]).output();
    if Path::new(String::from_utf8_lossy(&libraries.context("cannot run rustc")?.stdout).trim()).is_dir() {
        return Ok(());
    }
    match Command::new("rustup").current_dir(project).args(["target", "add", triple]).status() {
        Ok(status) if status.success() => Ok(()),
        _ => bail!("the Rust target {triple} is missing, and `rustup target add {triple}` failed"),
    }
}
