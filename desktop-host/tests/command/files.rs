//! `bake` and `info`, and how every command treats its files.

use std::fs;

use crate::{Folder, MAP, MODEL};

#[test]
fn info_tells_the_same_of_a_source_and_of_its_baked_file() {
    let folder = Folder::with_game();
    folder.run(&format!("bake {MAP} -o level.PSTN --light fast"));
    let report = folder.run("info level.PSTN --json");
    assert_eq!(report, folder.run(&format!("info {MAP} --json")));
    let report: serde_json::Value = serde_json::from_str(&report).unwrap();
    assert_eq!(report["bytes"], folder.read("level.PSTN").len());
    for (key, least) in [("cells", 2), ("portals", 1), ("faces", 12), ("models", 1)] {
        assert!(report[key].as_u64().unwrap() >= least, "{key} in {report}");
    }
    let table = folder.run("info level.PSTN");
    assert!(postern_flash::BOARDS.iter().all(|board| table.contains(board.name)), "{table}");
}

#[test]
fn bake_has_full_light_unless_told_otherwise() {
    let folder = Folder::with_game();
    let [default, full, fast] = ["", "--light full", "--light fast"].map(|flag| {
        folder.run(&format!("bake {MAP} -o level.pstn {flag}"));
        folder.read("level.pstn")
    });
    assert!(default == full && default != fast);
}

#[test]
fn a_model_keeps_only_the_chosen_clips() {
    let report = Folder::with_game().run(&format!("info {MODEL} --json --clips walk,idle"));
    let report: serde_json::Value = serde_json::from_str(&report).unwrap();
    let mut clips: Vec<String> = serde_json::from_value(report["model_list"][0]["clips"].clone()).unwrap();
    clips.sort();
    assert_eq!(clips, ["idle", "walk"]);
}

#[test]
fn a_failed_bake_names_the_line_and_leaves_the_old_file() {
    let folder = Folder::new();
    folder.write("broken.map", "{\n\"classname\" \"worldspawn\"\n{\n( 0 0 oops )\n}\n}\n");
    folder.write("old.pstn", "old");
    folder.refuses("bake broken.map -o old.pstn", "broken.map:4");
    assert_eq!(folder.read("old.pstn"), b"old");
    assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 2);
}

#[test]
fn no_output_may_be_an_input() {
    let folder = Folder::with_game();
    let texture = "game/assets/textures/wall.png";
    fs::hard_link(folder.path(MAP), folder.path("link.pstn")).unwrap();
    let before = [MAP, texture, MODEL].map(|name| folder.read(name));
    for arguments in [
        format!("bake {MAP} -o game/src/../assets/level.map"),
        format!("bake {MAP} -o link.pstn"),
        format!("bake {MAP} --light none -o {MODEL}"),
        format!("render {MAP} -o {texture}"),
        format!("render {MAP} -o frame.png --depth {texture}"),
        format!("view {MAP} --record {MAP}"),
    ] {
        folder.refuses(&arguments, "is an input");
    }
    assert_eq!([MAP, texture, MODEL].map(|name| folder.read(name)), before);
    assert!(!folder.path("frame.png").exists());
}

#[cfg(unix)]
#[test]
fn outputs_have_ordinary_permissions_and_follow_links() {
    let folder = Folder::with_level();
    folder.write("plain", "");
    std::os::unix::fs::symlink("plain", folder.path("link.png")).unwrap();
    let permissions = |name| folder.path(name).metadata().unwrap().permissions();
    folder.run("render level.pstn -o frame.png");
    assert_eq!(permissions("frame.png"), permissions("plain"));
    folder.run("render level.pstn -o link.png");
    assert_eq!(folder.read("plain"), folder.read("frame.png"));
}

#[test]
fn files_that_cannot_be_used_are_named_with_the_cause() {
    let folder = Folder::with_level();
    let mut bytes = folder.read("level.pstn");
    folder.write("short.pstn", &bytes[..1001]);
    bytes[2000] ^= 1;
    folder.write("damaged.pstn", bytes);
    folder.write("empty.pstn", "");
    fs::File::create(folder.path("huge.pstn")).unwrap().set_len((256 << 20) + 1).unwrap();
    folder.refuses("info short.pstn", "short.pstn: the file is cut off");
    folder.refuses("info damaged.pstn", "damaged.pstn: the file is damaged");
    folder.refuses("info empty.pstn", "empty.pstn: not a baked");
    folder.refuses("info huge.pstn", "huge.pstn: is over the limit");
    folder.refuses("info missing.map", "missing.map: ");
    folder.refuses("bake level.pstn -o nowhere/out.pstn", "there is no folder nowhere");
}

#[cfg(target_os = "linux")]
#[test]
fn with_no_display_the_window_points_to_render() {
    let folder = Folder::with_level();
    folder.refuses("", "postern render demo");
    folder.refuses("view level.pstn", "postern render level.pstn");
}
