//! `postern replay`.

use std::collections::BTreeMap;
use std::process::Stdio;

use crate::{Folder, MODEL};

const WALK: &str = "seconds,forward,strafe,turn,pitch\n0.5,1,0,0,0\n0.25,0.5,-1,0.75,0.25\n0.25,0,0,-1,0\n";

type Row = BTreeMap<String, f64>;

fn replay(folder: &Folder, input: impl AsRef<[u8]>, flags: &str) -> Vec<Row> {
    folder.write("input.csv", input);
    let table = folder.run(&format!("replay level.pstn input.csv --size 48x36 {flags}"));
    let mut lines = table.lines().map(|line| line.split(','));
    let header = lines.next().unwrap().map(String::from);
    lines.map(|cells| header.clone().zip(cells.map(|cell| cell.parse().unwrap())).collect()).collect()
}

#[test]
fn poses_and_pictures_do_not_depend_on_the_frame_rate() {
    let folder = Folder::with_level();
    let each_tick = replay(&folder, WALK, "");
    assert!(each_tick[59]["feet_x"] > each_tick[0]["feet_x"] + 1.0);
    for (fps, frames) in [(30.0, 30), (60.0, 60), (144.0, 144), (29.97, 30), (0.2, 1)] {
        let rows = replay(&folder, WALK, &format!("--fps {fps}"));
        assert_eq!((rows.len(), rows[frames - 1]["tick"]), (frames, 60.0));
        for mut row in rows.into_iter().filter(|row| row["tick"] > 0.0) {
            row.insert("frame".into(), row["tick"] - 1.0);
            assert_eq!(row, each_tick[row["tick"] as usize - 1], "at {fps} frames a second");
        }
    }
}

#[test]
fn a_file_from_a_spreadsheet_plays_like_a_clean_one() {
    let folder = Folder::with_level();
    let clean = replay(&folder, WALK, "--fps 4");
    let quoted = WALK.lines().map(|line| format!("\"{}\"\n", line.replace(',', "\",\""))).collect::<String>();
    let reversed = WALK.lines().map(|line| line.rsplit(',').collect::<Vec<_>>().join(",") + "\n").collect::<String>();
    let unicode_text = format!("\u{feff}{}", WALK.replace(',', "\t"));
    for variant in [
        format!("\u{feff}{}", WALK.replace('\n', "\r\n")).into_bytes(),
        format!("sep=;\n{}", WALK.replace(',', ";").replace('.', ",")).into(),
        format!("My walk,,,,\n,,,,\n{},,,,\n", WALK.to_uppercase()).into(),
        WALK.replace(',', ", ").trim_end().into(),
        WALK.replace(",0,0,0", ",,,").replace('\n', ",\r").into(),
        unicode_text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        quoted.into(),
        reversed.into(),
    ] {
        assert_eq!(replay(&folder, &variant, "--fps 4"), clean, "{}", String::from_utf8_lossy(&variant));
    }
}

#[test]
fn mouse_look_and_modes_are_played() {
    let header = "seconds,forward,strafe,turn,pitch,look_right,jump,first_person,fly";
    let rows = replay(&Folder::with_level(), format!("{header}\n0.25,,,,,0.02,1,1,TRUE\n3.75,,,,,,,1,1\n"), "--fps 1");
    let last = &rows[3];
    assert!((last["heading"].sin() + 0.3f64.sin()).abs() < 0.001, "{last:?}");
    assert!(last["eye_z"] > 2.0, "flight holds the eye up: {last:?}");
    assert_eq!([last["eye_x"], last["eye_y"]], [last["feet_x"], last["feet_y"]]);
}

#[test]
fn runs_name_the_cells_passed_through() {
    let folder = Folder::with_level();
    folder.write("input.csv", "seconds,forward,strafe,turn,pitch\n5,1,0,0,0\n");
    let line = folder.run("replay level.pstn input.csv --runs");
    let runs: Vec<_> = line.trim().split(", ").map(|run| run.rsplit_once(" x").unwrap()).collect();
    assert_eq!([runs[0].0, runs[runs.len() - 1].0], ["hall", "chamber"], "{line}");
    assert_eq!(runs.iter().map(|(_, frames)| frames.parse::<u32>().unwrap()).sum::<u32>(), 300);
}

#[test]
fn the_demo_does_not_tour_in_a_replay() {
    let folder = Folder::new();
    folder.write("input.csv", "seconds,forward,strafe,turn,pitch\n60,0,0,0,0\n");
    let table = folder.run("replay demo input.csv --fps 0.2 --size 8x8");
    let poses: Vec<Vec<_>> = table.lines().skip(1).map(|row| row.split(',').skip(1).take(6).collect()).collect();
    assert_eq!(poses, vec![poses[0].clone(); 12]);
}

#[test]
fn broken_input_is_refused_with_its_line() {
    let folder = Folder::with_level();
    for (row, words) in [
        ("1,1.5,0,0,0", "input.csv:5: forward is \"1.5\""),
        ("1,0,NaN,0,0", "input.csv:5: strafe"),
        ("-1,0,0,0,0", "input.csv:5: seconds"),
        (",1,0,0,0", "input.csv:5: seconds"),
        ("0,5,1,0,0,0", "input.csv:5: the header has 5 cells, and this row has 6"),
        ("1,1", "input.csv:5: the header has 5 cells, and this row has 2"),
        ("86400,0,0,0,0", "input.csv:5: the walk passes the limit"),
    ] {
        folder.write("input.csv", format!("{WALK}{row}"));
        folder.refuses("replay level.pstn input.csv", words);
    }
    for (text, words) in [("", "no header"), ("seconds,forward\n1,1", "input.csv:1: the header has no column")] {
        folder.write("input.csv", text);
        folder.refuses("replay level.pstn input.csv", words);
    }
}

#[test]
fn a_model_cannot_be_walked() {
    let folder = Folder::with_game();
    folder.write("input.csv", WALK);
    folder.refuses(&format!("replay {MODEL} input.csv"), "is a model");
}

#[test]
fn a_reader_that_stops_early_is_no_failure() {
    let folder = Folder::with_level();
    folder.write("input.csv", "seconds,forward,strafe,turn,pitch\n1000,0,0,1,0\n");
    let mut command = folder.command("replay level.pstn input.csv --size 8x8");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}
