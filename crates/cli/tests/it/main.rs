//! Drives the real binary, with real Git and real runners, on small projects made on the spot.

#[macro_use]
mod harness;

mod architecture;
mod ask;
mod audit;
mod base;
mod changed_coverage;
mod ci;
mod command_line;
mod compatibility;
mod complexity;
mod config;
mod coverage;
mod docs;
mod fake_github;
mod fast;
mod faults;
mod flow;
mod gate;
mod github;
mod go;
mod hooks;
mod install;
mod isolation;
mod learn;
mod limits;
mod mcp;
mod monorepo;
mod mutation;
mod node;
mod outputs;
mod own_gate;
mod packages;
mod python;
mod real_hosts;
mod red_proof;
mod replay;
mod rust;
mod samples;
mod setup;
mod shards;
mod stacks;
mod supervisor;
mod tasks;
mod workspaces;

#[test]
fn every_test_file_is_linked() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/it");
    for file in std::fs::read_dir(folder).unwrap() {
        let name = file.unwrap().path().file_stem().unwrap().to_string_lossy().into_owned();
        assert!(
            name == "main" || include_str!("main.rs").contains(&format!("mod {name};")),
            "{name}"
        );
    }
}
