//! Takes raw bands for an async driver, such as Embassy's SPI, and draws the next while the last is sent.

mod common;

use common::SETTINGS;
use embassy_futures::{block_on, join::join, yield_now};
use postern::{Band, FrameList};

const PIXELS: usize = SETTINGS.width as usize * 8;

/// Stands for `spi.write(pixels)`, which starts DMA when it is first polled.
async fn write(pixels: &[u16]) {
    yield_now().await;
    common::print(pixels);
}

async fn show() {
    let (mut words, mut depth) = ([0; FrameList::WORDS], [0; PIXELS]);
    let (mut front, mut back) = (&mut [0; PIXELS], &mut [0; PIXELS]);

    let (mut top, mut length) = (0, 0);
    while top < SETTINGS.height {
        let list = FrameList::build(&mut words, &SETTINGS, top..SETTINGS.height, common::scene);
        while top < list.rows().end {
            let mut band = Band::new(&SETTINGS, top..list.rows().end, back).with_depth(&mut depth);
            // `join` polls in order, so the transfer is under way before drawing takes the processor.
            join(write(&front[..length]), async { list.draw(&mut band) }).await;
            (top, length) = (band.rows().end, band.pixels().len());
            (front, back) = (back, front);
        }
    }
    write(&front[..length]).await;
}

fn main() {
    block_on(show());
}
