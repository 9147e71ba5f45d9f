//! Lays the image out for QEMU's `mps2-an385` (Cortex-M0+ code) or `mps2-an505` (Cortex-M33).

use std::{env, fs, io, path::PathBuf};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    if env::var_os("CARGO_FEATURE_IMAGE").is_none() {
        return Ok(());
    }
    let is_m0 = env::var("TARGET").is_ok_and(|target| target.starts_with("thumbv6m"));
    let [code, ram, job]: [u32; 3] =
        if is_m0 { [0, 0x2000_0000, 0x2100_0000] } else { [0x1000_0000, 0x3800_0000, 0x8000_0000] };
    let folder = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default());
    let layout = format!(
        "MEMORY {{\n  FLASH : ORIGIN = {code:#x}, LENGTH = 4M\n  RAM : ORIGIN = {ram:#x}, LENGTH = 512K\n}}\n\
         JOB_MEMORY = {job:#x};\n"
    );
    fs::write(folder.join("memory.x"), layout)?;
    println!("cargo::rustc-link-arg-bins=-L{}", folder.display());
    println!("cargo::rustc-link-arg-bins=-Tlink.x");
    Ok(())
}
