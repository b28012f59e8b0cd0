//! Compiles the model into a static library, and turns its header's sizes into Rust.
use std::{env, error::Error, fs, process::Command};

const MODEL: &str = "../digits/digits.pb";

fn main() -> Result<(), Box<dyn Error>> {
    let out = env::var("OUT_DIR")?;
    let status = Command::new("tfcc")
        .args([MODEL, "--output", "probabilities", "--name", "digits"])
        .args(["--target", &env::var("TARGET")?])
        .args(["-o", &format!("{out}/libdigits.a")])
        .status()
        .map_err(|error| format!("cannot run tfcc: {error}"))?;
    if !status.success() {
        return Err("tfcc could not compile the model".into());
    }

    let header = fs::read_to_string(format!("{out}/libdigits.h"))?;
    let size = |name: &str| {
        let mut rests = header
            .lines()
            .filter_map(|line| line.strip_prefix("#define DIGITS_"));
        let value = rests.find_map(|rest| rest.strip_prefix(name)?.split_whitespace().next());
        value.ok_or(format!("the header has no {name}"))
    };
    let sizes = format!(
        "#[repr(C, align({}))] struct Arena([u8; {}]);
         const PIXELS: usize = {};
         const CLASSES: usize = {};",
        size("ARENA_ALIGN")?,
        size("ARENA_BYTES")?,
        size("INPUT0_COUNT")?,
        size("OUTPUT0_COUNT")?,
    );
    fs::write(format!("{out}/sizes.rs"), sizes)?;

    println!("cargo:rerun-if-changed={MODEL}");
    println!("cargo:rustc-link-search=native={out}");
    println!("cargo:rustc-link-lib=static=digits");
    Ok(())
}
