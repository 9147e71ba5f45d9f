//! `postern render`.

use std::io::Cursor;

use postern::{Baked, Game, Settings};
use postern_desktop::Picture;

use crate::{Folder, MODEL};

/// The picture that `render` makes with these arguments.
fn picture(folder: &Folder, arguments: &str) -> Vec<u8> {
    folder.run(&format!("render {arguments} -o frame.png"));
    folder.read("frame.png")
}

fn png_info(bytes: Vec<u8>) -> png::Info<'static> {
    png::Decoder::new(Cursor::new(bytes)).read_info().unwrap().info().clone()
}

/// The depths of a picture, in rows from the bottom.
fn depths(folder: &Folder, arguments: &str, [width, height]: [usize; 2]) -> Vec<Vec<f32>> {
    picture(folder, &format!("{arguments} --size {width}x{height} --depth depth.pfm"));
    let file = folder.read("depth.pfm");
    let values = file.strip_prefix(format!("Pf\n{width} {height}\n-1.0\n").as_bytes()).unwrap().as_chunks().0;
    assert_eq!(values.len(), width * height);
    values.chunks(width).map(|row| row.iter().copied().map(f32::from_le_bytes).collect()).collect()
}

#[test]
fn depth_is_in_metres_along_the_view_from_the_bottom_row_up() {
    let folder = Folder::with_level();
    for mode in ["", "--painter"] {
        // The hall's west wall is at x = -6 and its floor at z = 0.
        let rows = depths(&folder, &format!("level.pstn --eye=-2,1,1 --at -6,1,1 --fov 90 {mode}"), [333, 301]);
        assert!((rows[150][166] - 4.0).abs() < 0.01 && (rows[150][120] - 4.0).abs() < 0.01, "{:?}", rows[150]);
        assert!((rows[0][166] - 1.0).abs() < 0.01, "{}", rows[0][166]);
    }
}

#[test]
fn pictures_have_the_size_asked_for() {
    let folder = Folder::with_level();
    for (flag, size) in [("", (320, 240)), ("--size 1x1", (1, 1)), ("--size 3840X2", (3840, 2))] {
        assert_eq!(png_info(picture(&folder, &format!("level.pstn {flag}"))).size(), size);
    }
}

#[test]
fn each_flag_changes_the_picture_only_if_it_should() {
    let folder = Folder::with_level();
    let plain = picture(&folder, "level.pstn");
    for flag in ["--no-portals", "--painter", "--depth depth.pfm", "--shading lit", "--fov 60"] {
        assert!(picture(&folder, &format!("level.pstn {flag}")) == plain, "{flag}");
    }
    for flag in ["--shading textured", "--shading gouraud", "--shading flat", "--fov 61", "--no-mips", "--at 0,1,1"] {
        assert!(picture(&folder, &format!("level.pstn {flag}")) != plain, "{flag}");
    }
}

#[test]
fn a_model_is_framed_whole_in_wide_and_in_tall_pictures() {
    let folder = Folder::with_game();
    for size in [[160, 60], [40, 160]] {
        let rows = depths(&folder, MODEL, size);
        let sides = rows.iter().flat_map(|row| [&row[0], &row[size[0] - 1]]);
        assert!(sides.chain(&rows[0]).chain(&rows[size[1] - 1]).all(|depth| depth.is_infinite()));
        assert!(rows.iter().flatten().filter(|depth| depth.is_finite()).count() > 150);
    }
}

#[test]
fn a_clip_poses_the_model() {
    let folder = Folder::with_game();
    let [early, late] = [0.1, 0.3].map(|time| picture(&folder, &format!("{MODEL} --clip walk --time {time}")));
    assert!(early != late);
    folder.refuses(&format!("render {MODEL} -o frame.png --clip dance"), "its clips are ");
}

#[test]
fn the_tour_is_an_animation() {
    let info = png_info(picture(&Folder::new(), "demo --tour --seconds 2 --fps 5 --size 64x48"));
    assert_eq!(info.animation_control.unwrap().num_frames, 10);
}

#[test]
fn impossible_pictures_are_refused() {
    let folder = Folder::with_level();
    for (flags, words) in [
        ("--size 3841x1", "from 1 to 3840"),
        ("--size 0x10", "from 1 to 3840"),
        ("--size 99999999999x2", "from 1 to 3840"),
        ("--fov nan", "from 1 to 150"),
        ("--eye 1,2", "three numbers"),
        ("--eye 1,2,inf", "three numbers"),
        ("--eye 1,0,1 --at 1,0,1", "no direction"),
        ("--depth ./frame.png", "both outputs"),
        ("--tour", "only the demo"),
    ] {
        folder.refuses(&format!("render level.pstn -o frame.png {flags}"), words);
    }
    folder.refuses("render level.pstn -o frame.jpg", "PNG");
    assert!(!folder.path("frame.png").exists());
}

#[test]
fn a_picture_drawn_on_all_cores_equals_one_drawn_band_by_band() {
    let game = postern_demo::Cottage::new(Baked::open(postern_demo::FILE).unwrap()).unwrap();
    for settings in [Settings::new(320, 240), Settings::new(1001, 563)] {
        let mut pixels = Vec::new();
        postern::Renderer::new().render(
            &settings,
            |frame| game.draw(frame),
            |band| {
                game.overlay(band);
                pixels.extend_from_slice(band.pixels());
            },
        );
        assert!(Picture::of(&game, &settings).pixels() == pixels, "{settings:?}");
    }
}
