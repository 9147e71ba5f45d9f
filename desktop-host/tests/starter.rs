//! The project that `postern new` writes, built as its owner would build it.

use std::collections::BTreeSet;
use std::fs;
use std::io::Cursor;
use std::path::Path;
use std::process::Command;

/// Runs a program in `folder`, and returns what it wrote to standard error.
fn run(folder: &Path, program: &str, arguments: &[&str]) -> String {
    let mut command = Command::new(program);
    // The build is kept between runs, though the project is not.
    command.env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("starter"));
    // The baker is compiled twice and bakes one small room, so optimising it would take far longer than it saves.
    command.env("CARGO_PROFILE_RELEASE_BUILD_OVERRIDE_OPT_LEVEL", "0");
    let output = command.current_dir(folder).args(arguments).output().unwrap();
    let messages = String::from_utf8_lossy(&output.stderr).into_owned();
    assert!(output.status.success(), "{program} {arguments:?}:\n{messages}");
    messages
}

#[test]
#[ignore = "compiles Postern twice more; CI runs it"]
fn a_new_project_draws_a_frame_and_builds_for_a_board() {
    let (postern, scratch) = (env!("CARGO_BIN_EXE_postern"), tempfile::tempdir().unwrap());
    run(scratch.path(), postern, &["new", "My game"]);
    let project = scratch.path().join("My game");

    let messages = run(&project, env!("CARGO"), &["run", "--release", "--", "--frame", "frame.png"]);
    assert!(!messages.lines().any(|line| line.starts_with("warning") && line.contains("my-game")), "{messages}");
    let file = fs::read(project.join("frame.png")).unwrap();
    let mut pixels = vec![0; 320 * 240 * 3];
    png::Decoder::new(Cursor::new(file)).read_info().unwrap().next_frame(&mut pixels).unwrap();
    assert!(pixels.chunks(3).collect::<BTreeSet<_>>().len() > 100, "the frame should show a lit, textured room");

    let messages = run(&project, postern, &["flash", "pico-display-pack"]);
    assert!(!messages.lines().any(|line| line.starts_with("warning")), "{messages}");
    let image = fs::read(project.join("my-game-pico-display-pack.uf2")).unwrap();
    assert!(image.len() > 100_000 && image.chunks(512).all(|block| block.starts_with(b"UF2\n")));
}
