//! Embeds every file of `prompts`.

use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("prompts");
    println!("cargo::rerun-if-changed=prompts");
    let mut rows = Vec::new();
    for file in fs::read_dir(folder)? {
        let file = file?;
        if let Some(name) = file.file_name().to_string_lossy().strip_suffix(".md") {
            rows.push(format!("({name:?}, include_str!({:?})),", file.path()));
        }
    }
    rows.sort();
    let out = env::var_os("OUT_DIR").expect("Cargo sets it");
    fs::write(Path::new(&out).join("prompts.rs"), format!("&[{}]", rows.concat()))
}
