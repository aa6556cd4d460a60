//! Each target holds on its seeds, and the seeds reach what they are written for.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use crate::*;

type Target = fn(&[u8]);

const TARGETS: [(&str, Target); 15] = [
    ("change", change),
    ("detection", detection),
    ("documents", documents),
    ("hooks", hooks),
    ("host_files", host_files),
    ("policy", policy),
    ("questions", questions),
    ("replies", replies),
    ("reports", reports),
    ("runner_output", runner_output),
    ("secrets", secrets),
    ("settings", settings),
    ("source", source),
    ("source_control", source_control),
    ("step_output", step_output),
];

fn read(path: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)).unwrap()
}

fn seeds(target: &str) -> Vec<String> {
    read(&format!("seeds/{target}.txt")).split("%%\n").map(str::to_owned).collect()
}

#[test]
fn each_target_holds_on_its_seeds_whole_and_cut_in_half() {
    for (name, target) in TARGETS {
        for seed in seeds(name) {
            target(seed.as_bytes());
            target(&seed.as_bytes()[..seed.len() / 2]);
        }
    }
}

#[test]
fn the_fuzzer_offers_each_target() {
    for (name, _) in TARGETS {
        assert!(read("Cargo.toml").contains(&format!("fuzz_targets/{name}.rs")), "{name}");
        assert!(read(&format!("fuzz_targets/{name}.rs")).contains(&format!("::{name}(bytes)")));
    }
}

#[test]
fn the_seeds_hold_reports_of_22_formats() {
    let format = |seed: String| truegreen_reports::read_any(seed.as_bytes()).expect(&seed).format;
    assert_eq!(BTreeSet::from_iter(seeds("reports").into_iter().map(format)).len(), 22);
}

#[test]
fn each_seed_of_a_steps_output_names_a_runner_that_is_detected() {
    for seed in seeds("step_output") {
        assert!(projects::has_runner(first_line(&seed).0), "{seed}");
    }
}
