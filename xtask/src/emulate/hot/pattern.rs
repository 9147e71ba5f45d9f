//! The linker's patterns for functions.
//!
//! A symbol holds hashes and back-references that change with the compiler and the game. A pattern keeps only the
//! names on the function's path, each after its length, with a `*` for all else.

/// The crates of the game that is played to gather evidence.
const GAME: &str = "postern_demo";

/// What matches the function `symbol` in any game and any build.
pub fn of(symbol: &str) -> String {
    let Ok(path) = rustc_demangle::try_demangle(symbol) else { return symbol.into() };
    let path = format!("{path:#}");
    // The first tags tell a function from its closures. In a cold function's section, `unlikely.` comes before them.
    let (tags, mut rest) = symbol.split_at(4);
    let mut pattern = format!("*{tags}*");
    let paths = path.split(|letter: char| !letter.is_alphanumeric() && !"_:".contains(letter));
    for name in paths.filter(|path| !path.starts_with(GAME)).flat_map(|path| path.split("::")) {
        let name = format!("{}{}{name}", name.len(), if name.starts_with('_') { "_" } else { "" });
        if let Some((_, after)) = rest.split_once(&name).filter(|_| name != "0") {
            (pattern, rest) = (pattern + &name + "*", after);
        }
    }
    pattern
}

/// Whether `symbol` is the game's own code, or may have that inlined.
pub fn is_of_game(symbol: &str) -> bool {
    let path = format!("{:#}", rustc_demangle::demangle(symbol));
    path.contains(GAME) && !path.starts_with("<postern_board::chip::work::Stage<")
}

/// Whether the linker finds `symbol` by `pattern`. A veneer bears the name of its function, but is not placed by it.
pub fn matches(pattern: &str, symbol: &str) -> bool {
    !symbol.starts_with("__Thumb") && fits(pattern, symbol)
}

fn fits(pattern: &str, symbol: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return pattern == symbol };
    symbol.strip_prefix(start).is_some_and(|after| (0..=after.len()).any(|skip| fits(rest, &after[skip..])))
}

/// The patterns for functions in a linker script.
pub fn all_in(script: &str) -> impl Iterator<Item = &str> {
    script.split([' ', '(', ')', '\n']).filter_map(|word| word.strip_prefix(".text."))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_veneer_is_not_taken_for_its_function() {
        let symbol = "_RNvNtCsdW8QzhlylRQ_7postern4clip4clip";
        assert!(matches(&of(symbol), symbol));
        assert!(!matches(&of(symbol), &format!("__Thumbv7ABSLongThunk_{symbol}")));
    }

    #[test]
    fn a_pattern_outlives_hashes_and_the_name_of_the_game() {
        let demo =
            "_RNvMs0_NtNtCs1a_13postern_board4chip4workINtB5_5StageNtCs2b_12postern_demo7CottageE4drawCs3c_5image";
        let other = "_RNvMs1_NtNtCs9xyz_13postern_board4chip4workINtB5_5StageNtCs8_4mine4GameE4drawCs8_4mine.llvm.7";
        assert_eq!(of(demo), "*_RNv*13postern_board*4chip*4work*5Stage*4draw*");
        assert!(matches(&of(demo), other) && !is_of_game(demo));
        assert!(matches(&of(demo), &format!("unlikely.{demo}")));
        assert!(!matches(&of(demo), &demo.replace("4draw", "5paint")));
        assert!(is_of_game("_RNvCs2b_12postern_demo4tick"));
    }

    #[test]
    fn a_plain_name_matches_only_itself() {
        assert!(matches(&of("__aeabi_memcpy"), "__aeabi_memcpy") && !matches("__aeabi_memcpy", "__aeabi_memcpy4"));
        assert!(all_in("*(.text.a .text.*b* .text)\n*(.rodata.c)").eq(["a", "*b*"]));
    }
}
