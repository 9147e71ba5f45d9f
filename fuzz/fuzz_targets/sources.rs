//! Any source is refused, or bakes to a file that opens. The first byte picks its kind: `0` .map, `1` .obj, `2` .gltf.
#![no_main]

use postern::Baked;
use postern_bake::{Lighting, Options};

const NAMES: [&str; 3] = ["source.map", "source.obj", "source.gltf"];

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((&kind, source)) = data.split_first() else { return };
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(NAMES[usize::from(kind) % NAMES.len()]);
    std::fs::write(&path, source).unwrap();
    // Something for a height map, a sprite or a material to name.
    std::fs::write(folder.path().join("image.png"), include_bytes!("image.png")).unwrap();
    let options = Options { lighting: Lighting::None, ..Options::default() };
    if let Ok(output) = postern_bake::bake(&path, &options, &|_, _| {}) {
        let words: Vec<u32> = bytemuck::pod_collect_to_vec(&output.bytes);
        Baked::open(bytemuck::cast_slice(&words)).expect("what was baked opens");
    }
});
