//! A scene that needs no baked file, and a terminal that stands in for a panel.

use postern::{Frame, Point, Settings, Vec3, Viewpoint, rgb565, rgb888};

pub const SETTINGS: Settings = Settings::new(80, 48);

/// The edges of a cube, around a square.
pub fn scene(frame: &mut Frame) {
    frame.look(Viewpoint::look_at(Vec3::new(2.0, -3.6, 1.7), Vec3::ZERO));
    frame.set_background(rgb565([20, 30, 70]));
    let corner = |index: u8| Point::from(Vec3::from([1, 2, 4].map(|axis| if index & axis == 0 { -1.0 } else { 1.0 })));
    for axis in [1, 2, 4] {
        for index in (0..8).filter(|index| index & axis == 0) {
            frame.line(corner(index), corner(index | axis), rgb565([255; 3]));
        }
    }
    frame.particle(Point::default(), 1.0, rgb565([240, 130, 30]));
}

/// Prints whole rows of RGB565 pixels.
pub fn print(pixels: &[u16]) {
    for row in pixels.chunks(SETTINGS.width.into()) {
        for [red, green, blue] in row.iter().copied().map(rgb888) {
            print!("\x1b[48;2;{red};{green};{blue}m  ");
        }
        println!("\x1b[0m");
    }
}
