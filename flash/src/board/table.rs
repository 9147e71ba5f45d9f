//! The boards.

use super::{Board, Buttons, Chip, Pad, Panel, Rotation};

/// Every board that the firmware can be built for.
pub const BOARDS: &[Board] = &[
    Board {
        name: "pico2-display-pack",
        title: "Pico 2 with Pimoroni Display Pack 2.0 or 2.8",
        chip: Chip::Rp2350,
        flash: 4 << 20,
        ..PICO_DISPLAY_PACK
    },
    PICO_DISPLAY_PACK,
    Board {
        name: "pico2-lcd13",
        title: "Pico 2 with Waveshare Pico-LCD-1.3",
        chip: Chip::Rp2350,
        flash: 4 << 20,
        ..PICO_LCD13
    },
    PICO_LCD13,
    PICOSYSTEM,
];

const PICO_DISPLAY_PACK: Board = Board {
    name: "pico-display-pack",
    title: "Pico with Pimoroni Display Pack 2.0 or 2.8",
    chip: Chip::Rp2040,
    flash: 2 << 20,
    panel: Panel {
        size: [320, 240],
        rotation: Rotation::Quarter,
        clock: 18,
        data: 19,
        select: 17,
        command: 16,
        reset: None,
        backlight: 20,
    },
    buttons: Buttons { a: 12, b: 13, x: 14, y: 15, pad: None },
    boot_button: "BOOTSEL",
};

const PICO_LCD13: Board = Board {
    name: "pico-lcd13",
    title: "Pico with Waveshare Pico-LCD-1.3",
    chip: Chip::Rp2040,
    flash: 2 << 20,
    panel: Panel {
        size: [240, 240],
        rotation: Rotation::Quarter,
        clock: 10,
        data: 11,
        select: 9,
        command: 8,
        reset: Some(12),
        backlight: 13,
    },
    buttons: Buttons { a: 15, b: 17, x: 19, y: 21, pad: Some(Pad { up: 2, down: 18, left: 16, right: 20 }) },
    boot_button: "BOOTSEL",
};

const PICOSYSTEM: Board = Board {
    name: "picosystem",
    title: "Pimoroni PicoSystem",
    chip: Chip::Rp2040,
    flash: 16 << 20,
    panel: Panel {
        size: [240, 240],
        rotation: Rotation::None,
        clock: 6,
        data: 7,
        select: 5,
        command: 9,
        reset: Some(4),
        backlight: 12,
    },
    buttons: Buttons { a: 18, b: 19, x: 17, y: 16, pad: Some(Pad { up: 23, down: 20, left: 22, right: 21 }) },
    boot_button: "X",
};
