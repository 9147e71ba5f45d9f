//! Any bytes, with their length and checksum made right, are refused or can be played and drawn.
#![no_main]

use std::mem::offset_of;

use postern::format::{self, Header};
use postern::walk::Walk;
use postern::{Animation, Baked, Controls, Game, Instance, Renderer, Settings, Vec3, Viewpoint};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    if let Ok(file) = Baked::open(bytemuck::cast_slice(&sealed(data))) {
        play(file, Settings { painter: data.len() % 2 == 1, ..Settings::new(32, 24) });
    }
});

/// `data` as aligned words, with the length and checksum that they should have.
fn sealed(data: &[u8]) -> Vec<u32> {
    let mut words = vec![0; data.len().max(size_of::<Header>()).div_ceil(4)];
    bytemuck::cast_slice_mut(&mut words)[..data.len()].copy_from_slice(data);
    words[offset_of!(Header, length) / 4] = words.len() as u32 * 4;
    words[offset_of!(Header, checksum) / 4] = format::checksum(bytemuck::cast_slice(&words));
    words
}

fn play(file: Baked, settings: Settings) {
    let mut walk = file.level().map(Walk::new);
    if let Some(walk) = &mut walk {
        for tick in 0..4 {
            walk.tick(Controls { forward: 1.0, look: [0.05, 0.0], jump: tick == 2, ..Controls::default() });
        }
    }
    Renderer::new().render(
        &settings,
        |frame| {
            match &walk {
                Some(walk) => walk.draw(frame),
                None => frame.look(Viewpoint::look_at(Vec3::new(-2.0, 0.0, 1.0), Vec3::ZERO)),
            }
            if let Some(model) = file.model_at(0) {
                let mut animation = Animation::looped(model.clip_at(0));
                animation.advance(0.3);
                frame.model(&model, &Instance::at(Vec3::ZERO).playing(animation));
            }
        },
        |_| {},
    );
}
