//! The `postern` command, run as users run it, on the starter game's level.

mod files;
mod new;
mod render;
mod replay;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;

use tempfile::TempDir;

const MAP: &str = "game/assets/level.map";
const MODEL: &str = "game/assets/player.glb";

/// An empty folder to run the command in.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// With a new project in `game`.
    fn with_game() -> Self {
        let folder = Self::new();
        folder.run("new game");
        folder
    }

    /// With that project's level baked as `level.pstn`.
    fn with_level() -> Self {
        static BAKED: LazyLock<Vec<u8>> = LazyLock::new(|| {
            let folder = Folder::with_game();
            folder.run(&format!("bake {MAP} -o level.pstn --light fast"));
            folder.read("level.pstn")
        });
        let folder = Self::new();
        folder.write("level.pstn", &*BAKED);
        folder
    }

    fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_postern"));
        command.current_dir(&self.0).args(arguments.split_whitespace()).env_remove("DISPLAY");
        command
    }

    /// What a command that must succeed with no warning prints.
    fn run(&self, arguments: &str) -> String {
        let Output { status, stdout, stderr } = self.command(arguments).output().unwrap();
        assert!(status.success() && stderr.is_empty(), "{arguments}: {}", String::from_utf8_lossy(&stderr));
        String::from_utf8(stdout).unwrap()
    }

    /// Checks that a command fails with no results and one error that holds `words`.
    #[track_caller]
    fn refuses(&self, arguments: &str, words: &str) {
        let Output { status, stdout, stderr } = self.command(arguments).output().unwrap();
        let message = String::from_utf8_lossy(&stderr);
        assert!(matches!(status.code(), Some(1 | 2)) && stdout.is_empty(), "{arguments}: {status}: {message}");
        assert!(message.contains(words) && message.matches("error:").count() == 1, "{arguments}: {message}");
    }
}
