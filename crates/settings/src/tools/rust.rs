//! Cargo, nextest and Clippy.

use serde_json::json;

use crate::path;
use crate::side::Side;
use crate::table::Kind::*;
use crate::table::{Role, Tool, key, own, shared};
use crate::value::{self, Value};

pub(super) static CARGO_TEST: Tool = Tool {
    programs: &["cargo test", "cargo t", "cross test"],
    sources: &[own("Cargo.toml", "")],
    keys: &[
        key(Strict, "lib/{test,doctest,harness}").or("true"),
        key(Strict, "bin/[]/{test,harness} test/[]/{test,harness}").or("true"),
        key(Waives, "test/[]/required-features"),
        key(Waives, "undiscovered"),
        key(Strict, "profile/{dev,test}/{debug-assertions,overflow-checks}").or("true"),
        key(Picks, "workspace/default-members").minor(),
        key(Picks, "@"),
        key(Picks, "--test --bin"),
        key(Picks, "-p --package").minor(),
        key(Waives, "--skip --exclude"),
        key(Lax, "--no-run --list --ignored"),
        key(Lax, "--lib --bins --doc"),
        key(Strict, "--workspace --all"),
        key(Strict, "--all-features").minor(),
        key(Strict, "--include-ignored").minor(),
    ],
    inherits: false,
    prepare: Some(prepare_manifest),
    ..Tool::new("cargo test", Role::Test)
};

fn prepare_manifest(manifest: Value, side: &Side, folder: &str) -> Value {
    without_idle_switches(with_undiscovered(manifest, side, folder), side, folder)
}

/// A switch on a target with no tests, such as a fuzzer or a custom harness, turns nothing off.
fn without_idle_switches(mut manifest: Value, side: &Side, folder: &str) -> Value {
    for (kind, home) in [("lib", "src"), ("bin", "src"), ("test", "tests")] {
        let targets = match manifest.get_mut(kind) {
            Some(Value::Array(list)) => list.as_mut_slice(),
            Some(only) => std::slice::from_mut(only),
            None => continue,
        };
        for target in targets.iter_mut().filter_map(Value::as_object_mut) {
            let field = |key| target.get(key).and_then(Value::as_str);
            let root = match (field("path"), field("name")) {
                (Some(file), _) => {
                    file.trim_end_matches("main.rs").trim_end_matches("lib.rs").to_owned()
                }
                (None, Some(name)) if kind == "test" => format!("{home}/{name}"),
                _ => home.to_owned(),
            };
            let root = path::join(folder, root.trim_end_matches(".rs"));
            let single = format!("{root}.rs");
            let holds = |mark: &str| {
                let files = std::iter::once(&single).chain(side.under(&root));
                // Tests for WebAssembly have a harness of their own.
                let own = |text: &str| text.replace("wasm_bindgen_test", "");
                files.filter_map(|file| side.text(file)).any(|text| own(&text).contains(mark))
            };
            target.retain(|key, value| match key.as_str() {
                "doctest" if *value == false => holds("```"),
                "test" | "harness" if *value == false => holds("test]") || holds("test)]"),
                _ => true,
            });
        }
    }
    manifest
}

/// Lists the test files that `autotests = false` leaves out.
fn with_undiscovered(mut manifest: Value, side: &Side, folder: &str) -> Value {
    let declared = value::strings(&manifest["test"]);
    let is_declared = |file: &str| {
        let stem = path::name(file).trim_end_matches(".rs");
        declared.iter().any(|name| name == stem || path::join(folder, name) == file)
    };
    if manifest["package"]["autotests"] == false {
        let roots: Vec<String> = (side.under(&path::join(folder, "tests")).iter())
            .filter(|file| is_declared(file))
            .filter_map(|file| Some(side.text(file)?.to_string()))
            .collect();
        let is_module = |file: &str| {
            let item = format!("mod {};", path::name(file).trim_end_matches(".rs"));
            roots.iter().any(|root| root.contains(&item))
        };
        let files = side.find(folder, "tests/*.rs").filter(|f| !is_declared(f) && !is_module(f));
        let files: Vec<&str> = files.filter_map(|file| path::within(folder, file)).collect();
        value::merge(&mut manifest, json!({ "undiscovered": files }));
    }
    manifest
}

pub(super) static CARGO_CONFIG: Tool = Tool {
    sources: &[own(".cargo/config{,.toml}", "")],
    keys: &[
        key(Filter, "target/*/runner").minor(),
        key(Keeps, "denied").policy(),
        key(Waives, "allowed").policy(),
    ],
    prepare: Some(prepare_config),
    ..Tool::new("cargo", Role::Test)
};

/// Picks the lint flags out of `rustflags`.
fn prepare_config(mut config: Value, _: &Side, _: &str) -> Value {
    let found = value::select(&config, "**/rustflags");
    let flags: Vec<String> = found.iter().flat_map(|(_, flags)| value::strings(flags)).collect();
    let shortened = [
        ("--deny ", "-D"),
        ("-D ", "-D"),
        ("--allow ", "-A"),
        ("-A ", "-A"),
        ("--cap-lints ", "-Acap-"),
    ];
    let flags = flags.join(" ").replace('=', " ");
    let flags = shortened.iter().fold(flags, |flags, (long, short)| flags.replace(long, short));
    let lints =
        |prefix| flags.split(' ').filter_map(|flag| flag.strip_prefix(prefix)).collect::<Vec<_>>();
    value::merge(&mut config, json!({ "denied": lints("-D"), "allowed": lints("-A") }));
    config
}

pub(super) static NEXTEST: Tool = Tool {
    programs: &["cargo nextest"],
    sources: &[own(".config/nextest.toml", "")],
    keys: &[
        key(Filter, "profile/{default,ci}/**/default-filter"),
        key(Picks, "-E --filterset --filter-expr"),
        key(Picks, "@"),
        key(Picks, "--test --bin"),
        key(Picks, "-p --package").minor(),
        key(OneOf("{pass,warn}"), "--no-tests"),
        key(OneOf("only"), "--run-ignored"),
        key(OneOf("pass"), "profile/*/**/slow-timeout/on-timeout"),
        key(OneOf("pass"), "profile/*/flaky-result").or("pass"),
        key(Ceiling, "profile/*/**/retries").or("0"),
        key(Ceiling, "--retries").or("0"),
        key(Waives, "--skip --exclude"),
        key(Lax, "--no-run --lib --bins"),
        key(Strict, "--workspace --all"),
    ],
    replay_keeps: Some("store nextest-version"),
    ..Tool::new("nextest", Role::Test)
};

pub(super) static CLIPPY: Tool = Tool {
    programs: &["cargo clippy"],
    sources: &[own(".clippy.toml", ""), own("clippy.toml", "")],
    keys: &[
        key(Keeps, "-D --deny -F --forbid"),
        key(Waives, "-A --allow"),
        key(Filter, "--cap-lints"),
        key(Strict, "--all-targets --tests").minor(),
        key(Strict, "--workspace --all").minor(),
        key(Ceiling, "too-many-arguments-threshold").or("7"),
        key(Ceiling, "too-many-lines-threshold").or("100"),
        key(Ceiling, "cognitive-complexity-threshold").or("25"),
        key(Ceiling, "type-complexity-threshold").or("250"),
        key(Keeps, "disallowed-*"),
        key(Lax, "allow-*").minor(),
    ],
    prepare: Some(prepare_clippy),
    variables: "RUSTFLAGS",
    ..Tool::new("clippy", Role::Lint)
};

/// An entry of a `disallowed-` list is a path, or a table that has one.
fn prepare_clippy(mut config: Value, _: &Side, _: &str) -> Value {
    let options = config.as_object_mut().into_iter().flat_map(|options| options.values_mut());
    for entry in options.filter_map(Value::as_array_mut).flatten() {
        if let Some(path) = entry.get("path").cloned() {
            *entry = path;
        }
    }
    config
}

pub(super) static PACKAGE_LINTS: Tool = Tool {
    sources: &[own("Cargo.toml", "lints")],
    keys: &[key(Level, "*/*")],
    inherits: false,
    prepare: Some(prepare_lints),
    ..Tool::new("cargo lints", Role::Lint)
};

pub(super) static WORKSPACE_LINTS: Tool = Tool {
    sources: &[shared("Cargo.toml", "workspace/lints")],
    keys: PACKAGE_LINTS.keys,
    ..Tool::new("cargo lints", Role::Lint)
};

fn prepare_lints(lints: Value, side: &Side, folder: &str) -> Value {
    if lints["workspace"] != true {
        return lints;
    }
    let inherited = crate::effective::section(&WORKSPACE_LINTS, side, folder).ok().flatten();
    inherited.map(|section| section.value).unwrap_or_default()
}

pub(super) static COVERAGE: Tool = Tool {
    programs: &["cargo llvm-cov", "cargo tarpaulin"],
    sources: &[own("tarpaulin.toml", ""), own(".tarpaulin.toml", "")],
    keys: &[
        key(Floor, "**/fail-under --fail-under --fail-under-lines"),
        key(Floor, "--fail-under-functions"),
        key(Floor, "--fail-under-regions"),
        key(Waives, "**/exclude-files --exclude-files --ignore-filename-regex"),
    ],
    ..Tool::new("cargo coverage", Role::Coverage)
};
