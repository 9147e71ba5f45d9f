//! `postern new` and `postern flash`. The `starter` test builds the project.

use std::process::Command;

use serde_json::Value;

use crate::Folder;

/// The package in `project`, as Cargo reads it.
fn package(folder: &Folder, project: &str) -> Value {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(folder.path(project)).args(["metadata", "--no-deps", "--offline", "--format-version=1"]);
    let output = cargo.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice::<Value>(&output.stdout).unwrap()["packages"][0].take()
}

fn dependencies_on_postern(package: &Value) -> Vec<&Value> {
    let all = package["dependencies"].as_array().unwrap().iter();
    let ours: Vec<_> = all.filter(|dependency| dependency["name"].as_str().unwrap().starts_with("postern")).collect();
    assert_eq!(ours.len(), 4);
    ours
}

#[cfg(unix)]
#[test]
fn any_folder_name_gives_a_package_that_cargo_takes() {
    let folder = Folder::new();
    for (project, name) in [
        ("My Game", "my-game"),
        ("3d/\"]\n{{baker}}", "baker"),
        ("2048", "game-2048"),
        ("postern", "game-postern"),
        ("test", "game-test"),
        ("迷路", "game"),
    ] {
        assert!(folder.command("new").arg(project).output().unwrap().status.success());
        assert_eq!(package(&folder, project)["name"], name);
    }
}

#[cfg(unix)]
#[test]
fn an_odd_path_to_postern_stays_text() {
    let folder = Folder::new();
    let root = folder.path("").canonicalize().unwrap().join("a \"b\" \\ {{name}} é");
    for (name, path) in [("a", "rasterizer"), ("b", "baker"), ("c", "desktop-host"), ("d", "firmware/board")] {
        std::fs::create_dir_all(root.join(path)).unwrap();
        let manifest = format!("package.name = '{name}'\nlib.path = 'lib.rs'\n");
        std::fs::write(root.join(path).join("Cargo.toml"), manifest).unwrap();
    }
    assert!(folder.command("new game --postern").arg(&root).output().unwrap().status.success());
    for dependency in dependencies_on_postern(&package(&folder, "game")) {
        assert!(dependency["path"].as_str().unwrap().starts_with(root.to_str().unwrap()), "{dependency}");
    }
}

#[test]
fn a_url_becomes_a_git_dependency() {
    let folder = Folder::new();
    folder.run("new game --postern file:///sources/postern.git#0a1b2c");
    for dependency in dependencies_on_postern(&package(&folder, "game")) {
        assert_eq!(dependency["source"], "git+file:///sources/postern.git?rev=0a1b2c");
    }
}

#[test]
fn nothing_of_the_users_is_overwritten() {
    let folder = Folder::new();
    folder.write("Cargo.toml", "mine");
    folder.refuses("new .", "has a Cargo.toml already");
    folder.refuses("new game --postern .", "is not a checkout");
    assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 1);
    assert_eq!(folder.read("Cargo.toml"), b"mine");
}

#[test]
fn flash_needs_a_known_board_and_a_game() {
    let folder = Folder::new();
    folder.refuses("flash pico3", "pico2-display-pack");
    folder.refuses("flash picosystem", "postern new");
}
