//! Takes raw bands for one's own DMA, and draws the next while the last is sent.

mod common;

use std::thread::{self, JoinHandle};

use common::SETTINGS;
use postern::{Band, FrameList};

const PIXELS: usize = SETTINGS.width as usize * 8;
type Buffer = Box<[u16; PIXELS]>;

/// Stands for a HAL's DMA transfer, which keeps its buffer until it is waited for.
fn start_transfer(buffer: Buffer, length: usize) -> JoinHandle<Buffer> {
    thread::spawn(move || {
        common::print(&buffer[..length]);
        buffer
    })
}

fn main() -> thread::Result<()> {
    let (mut words, mut depth) = ([0; FrameList::WORDS], [0; PIXELS]);
    let mut spare = Box::new([0; PIXELS]);
    let mut transfer = start_transfer(Box::new([0; PIXELS]), 0);

    let mut top = 0;
    while top < SETTINGS.height {
        // A list covers as many rows as it has room for, which is usually all of them.
        let list = FrameList::build(&mut words, &SETTINGS, top..SETTINGS.height, common::scene);
        while top < list.rows().end {
            let mut band = Band::new(&SETTINGS, top..list.rows().end, &mut *spare).with_depth(&mut depth);
            list.draw(&mut band);
            top = band.rows().end;
            let length = band.pixels().len();

            let sent = transfer.join()?;
            transfer = start_transfer(spare, length);
            spare = sent;
        }
    }
    transfer.join().map(drop)
}
