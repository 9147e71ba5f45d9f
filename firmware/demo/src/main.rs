//! The demo, or a level to walk in, as a program for a board. `cargo xtask firmware` builds it.
#![no_std]
#![no_main]

#[cfg(not(level))]
postern_board::main!(postern_demo::FILE, |file| postern_demo::Cottage::new(file).ok_or("this is not the demo's file"));

#[cfg(level)]
postern_board::main!(postern::include_baked!(env!("POSTERN_LEVEL")), |file| {
    let walk = postern::walk::Walk::new(file.level().ok_or("the file has no level")?);
    #[cfg(character)]
    let walk = {
        let character = postern::Baked::open(postern_demo::CHARACTER).ok().and_then(|file| file.model_at(0));
        walk.with_character(character.ok_or("the character is damaged")?)
    };
    Ok::<_, &str>(walk)
});
