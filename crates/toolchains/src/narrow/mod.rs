//! Runs only some of a step's test files.
//!
//! A runner still collects by its own settings, and what it finds is then cut down. A narrowed run
//! therefore holds no test that the whole one lacks, and a file may be missing on one side.

mod files;
mod restriction;
mod runner;
pub mod share;

use std::collections::BTreeSet;

use truegreen_core::paths::{folder, join};
use truegreen_core::{Files, digest};

use self::restriction::restrict;
use crate::layout::{Folder, lookup};
use crate::{Machine, ToolStep};

/// How many files a step's command names.
const MOST_SHOWN: usize = 3;
/// Linux takes 128 KiB in one argument, which the whole shell line is.
const MOST_LINE_BYTES: usize = 100_000;
/// The words of a Cargo command with which leaving packages out is still valid.
const PLAIN_CARGO: &str = "cargo test nextest run --workspace --all --all-targets --all-features \
    --tests --locked --offline --frozen --release";

/// The ways in which runners are told what to leave out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Method {
    Pytest,
    Unittest,
    /// Vitest and Jest.
    Filters,
    NodeTest,
    Mocha,
    Go,
    Cargo,
}

/// The tests of one step on one side. Paths start at the project's root.
pub struct TestFiles {
    method: Method,
    root: String,
    /// Every file that may hold one of its tests.
    pub tests: Vec<String>,
    /// Files that the runner's settings load for every test.
    pub setup: Vec<String>,
}

/// What the step is to run on both sides.
#[derive(Clone)]
pub struct Selection {
    method: Method,
    /// From the tier's root: files, or folders of Go packages, or names of Cargo packages.
    kept: BTreeSet<String>,
    left_out: BTreeSet<String>,
}

impl TestFiles {
    /// The error says why the step can only be run whole.
    pub fn of(
        step: &ToolStep,
        files: &dyn Files,
        root: &str,
        machine: &dyn Machine,
    ) -> Result<Self, &'static str> {
        let run = step.uncovered_run.as_ref().unwrap_or(&step.step.run);
        let words: Vec<&str> = run.split_whitespace().collect();
        let method = match step.runner.name() {
            _ if words
                .iter()
                .any(|it| listed("c8 nyc", it) || it.starts_with("--test-coverage")) =>
            {
                return Err("it may have a floor for coverage, which only all of them can meet");
            }
            "pytest" => Method::Pytest,
            "unittest" if !words.contains(&"-k") => Method::Unittest,
            "vitest" | "jest" => Method::Filters,
            "node:test" => Method::NodeTest,
            "mocha" => Method::Mocha,
            "go test" if words.contains(&"./...") && !words.contains(&"-run") => Method::Go,
            "libtest" | "nextest"
                if !words.iter().any(|it| matches!(*it, "--workspace" | "--all")) =>
            {
                return Err("a Cargo package is tested as a whole");
            }
            "libtest" | "nextest" if words.iter().all(|it| listed(PLAIN_CARGO, it)) => {
                Method::Cargo
            }
            "unittest" | "go test" | "libtest" | "nextest" => return Err(files::OWN_SELECTION),
            _ => return Err("its command cannot be told which tests to run"),
        };
        let folder = Folder::new(files, root, machine);
        let rooted = |paths: Vec<&str>| paths.iter().map(|it| join(root, it)).collect();
        Ok(Self {
            method,
            root: root.to_owned(),
            tests: rooted(files::tests(method, &folder, run)?),
            setup: rooted(files::setup(method, &folder, run)),
        })
    }

    /// Keeps the `reached` ones of these tests and the `other` side's.
    pub fn select(
        &self,
        other: &Self,
        reached: &BTreeSet<&str>,
        files: &dyn Files,
    ) -> Result<Selection, &'static str> {
        let (mut kept, mut left_out) = (BTreeSet::new(), BTreeSet::new());
        for path in self.tests.iter().chain(&other.tests) {
            let units = if reached.contains(path.as_str()) { &mut kept } else { &mut left_out };
            units.extend(self.unit_of(path, files));
        }
        left_out.retain(|unit| !kept.contains(unit));
        let named = match self.method {
            Method::Pytest => 0,
            Method::Mocha => left_out.iter().map(|unit| 2 * unit.len() + 24).sum(),
            _ => kept.iter().map(|unit| unit.len() + 12).sum(),
        };
        if named > MOST_LINE_BYTES {
            return Err("too many files would have to be named");
        }
        let is_tagged = |package: &String| files::is_all_tagged(files, &join(&self.root, package));
        // `./...` passes over such a package, and naming it is an error.
        if self.method == Method::Go && kept.iter().any(is_tagged) {
            return Err("a package that the change reaches is built only with tags");
        }
        Ok(Selection { method: self.method, kept, left_out })
    }

    /// What the runner is told, to have the tests in `path`.
    fn unit_of(&self, path: &str, files: &dyn Files) -> Option<String> {
        let own = path[self.root.len()..].trim_start_matches('/');
        match self.method {
            Method::Go => Some(format!("./{}", folder(own))),
            Method::Cargo => std::path::Path::new(path).ancestors().skip(1).find_map(|folder| {
                let manifest = files.text(&join(folder.to_str()?, "Cargo.toml"))?;
                Some(lookup(&manifest.parse().ok()?, "package.name")?.as_str()?.to_owned())
            }),
            _ => Some(own.to_owned()),
        }
    }
}

impl Selection {
    pub fn kept(&self) -> usize {
        self.kept.len()
    }

    pub fn left_out(&self) -> usize {
        self.left_out.len()
    }

    /// What it counts, in the singular.
    pub fn noun(&self) -> &'static str {
        match self.method {
            Method::Go | Method::Cargo => "package",
            _ => "test file",
        }
    }

    /// The first few, for a person.
    pub fn shown(&self) -> String {
        let first =
            self.kept.iter().take(MOST_SHOWN).map(|unit| unit.replace(char::is_control, "?"));
        let first = first.collect::<Vec<_>>().join(", ");
        match self.kept.len().saturating_sub(MOST_SHOWN) {
            0 => first,
            more => format!("{first} and {more} more"),
        }
    }

    pub fn apply(&self, step: &mut ToolStep) {
        // What a part of the tests covers says nothing, and measuring it takes time.
        step.drop_coverage();
        // Stored results are found by the command, so it must tell one selection from another.
        let id = digest([digest(&self.kept), digest(&self.left_out)]);
        step.step.run += &format!(" # only {} ({})", self.shown(), &id[..8]);
        restrict(step, self.clone());
    }
}

fn listed(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|known| known == word)
}
