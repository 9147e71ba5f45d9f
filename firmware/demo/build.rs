//! Chooses between the demo and the baked level that `POSTERN_LEVEL` names.

fn main() {
    println!("cargo::rerun-if-env-changed=POSTERN_LEVEL");
    println!("cargo::rerun-if-env-changed=POSTERN_CHARACTER");
    println!("cargo::rustc-check-cfg=cfg(level, character)");
    for (variable, name) in [("POSTERN_LEVEL", "level"), ("POSTERN_CHARACTER", "character")] {
        if std::env::var_os(variable).is_some() {
            println!("cargo::rustc-cfg={name}");
        }
    }
}
