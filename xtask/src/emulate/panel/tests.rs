use std::convert::Infallible;

use mipidsi::interface::{Interface, InterfaceKind};
use postern_flash::BOARDS;

use super::*;

impl Interface for St7789 {
    type Word = u8;
    type Error = Infallible;
    const KIND: InterfaceKind = InterfaceKind::Serial4Line;

    fn send_command(&mut self, command: u8, arguments: &[u8]) -> Result<(), Infallible> {
        self.command(command);
        self.send_pixels(arguments.iter().map(|&byte| [byte]))
    }

    fn send_pixels<const N: usize>(&mut self, pixels: impl IntoIterator<Item = [u8; N]>) -> Result<(), Infallible> {
        pixels.into_iter().flatten().for_each(|byte| self.data(byte));
        Ok(())
    }

    fn send_repeated_pixel<const N: usize>(&mut self, pixel: [u8; N], count: u32) -> Result<(), Infallible> {
        self.send_pixels(std::iter::repeat_n(pixel, count as usize))
    }
}

struct NoDelay;

impl embedded_hal::delay::DelayNs for NoDelay {
    fn delay_ns(&mut self, _: u32) {}
}

fn started(panel: &Panel) -> St7789 {
    let mut controller = St7789::new();
    postern_board::panel::start(panel, &mut controller, &mut NoDelay).unwrap();
    controller
}

/// Red, green, blue and black bars in a white border. One yellow pixel tells the top from the bottom.
fn bars([width, height]: [u16; 2]) -> Vec<u16> {
    let colour = |x: u16, y: u16| match (x, y) {
        _ if x == 0 || y == 0 || x == width - 1 || y == height - 1 => [255; 3],
        (1, 1) => [255, 255, 0],
        _ => [[255, 0, 0], [0, 255, 0], [0, 0, 255], [0; 3]][usize::from(x * 4 / width)],
    };
    (0..height).flat_map(|y| (0..width).map(move |x| postern::rgb565(colour(x, y)))).collect()
}

#[test]
fn colour_bars_in_a_border_reach_the_glass_in_each_orientation() {
    let turns =
        [(Rotation::None, 0x00), (Rotation::Quarter, 0x60), (Rotation::Half, 0xc0), (Rotation::ThreeQuarters, 0xa0)];
    for (board, (rotation, address_mode)) in BOARDS.iter().flat_map(|board| turns.map(|turn| (board, turn))) {
        let [columns, rows] = board.panel.glass();
        let size = if address_mode & EXCHANGE == 0 { [columns, rows] } else { [rows, columns] };
        let panel = Panel { size, rotation, ..board.panel };
        let mut controller = started(&panel);
        assert_eq!(controller.address_mode, address_mode);
        assert!(controller.picture(&panel).iter().all(|&pixel| pixel == 0));

        let picture = bars(size);
        let bytes: Vec<_> = picture.iter().map(|pixel| pixel.to_be_bytes()).collect();
        let width = usize::from(size[0]);
        let across = [0, 1, 3, 5, 7].map(|eighth| bytes[2 * width + eighth * width / 8]);
        assert_eq!(across, [[0xff, 0xff], [0xf8, 0x00], [0x07, 0xe0], [0x00, 0x1f], [0x00, 0x00]]);
        controller.send_command(postern_board::panel::WRITE_PICTURE, bytes.as_flattened()).unwrap();
        assert!(controller.picture(&panel) == picture, "{} turned {rotation:?}", board.name);
        assert_eq!(controller.windows_filled, 2);
    }
}

#[test]
fn the_model_honours_the_window_format_inversion_and_colour_order() {
    let panel = BOARDS[0].panel;
    let shown = |commands: &[(u8, &[u8])]| {
        let mut controller = started(&panel);
        for (command, arguments) in
            [(COLUMN_RANGE, &[0, 5, 0, 5][..]), (ROW_RANGE, &[0, 2, 0, 3])].iter().chain(commands)
        {
            controller.send_command(*command, arguments).unwrap();
        }
        [2, 3].map(|row| controller.picture(&panel)[row * usize::from(panel.size[0]) + 5])
    };
    let red_and_green = (WRITE, &[0xf8, 0x00, 0x07, 0xe0][..]);
    assert_eq!(shown(&[red_and_green]), [0xf800, 0x07e0]);
    assert_eq!(shown(&[red_and_green, (INVERSION_OFF, &[])]), [0x07ff, 0xf81f]);
    assert_eq!(shown(&[red_and_green, (DISPLAY_OFF, &[])]), [0, 0]);
    assert_eq!(shown(&[(ADDRESS_MODE, &[0x68]), red_and_green]), [0x001f, 0x07e0]);
    assert_eq!(shown(&[(PIXEL_FORMAT, &[0x53]), (WRITE, &[0xf0, 0x00, 0x0f])]), [0xf800, 0x001f]);
    assert_eq!(shown(&[(PIXEL_FORMAT, &[0x66]), (WRITE, &[0xfc, 0, 0, 0, 0, 0xfc])]), [0xf800, 0x001f]);
}
