//! Divides a step's tests among shards.
//!
//! In every shard the runner finds its tests by its own settings, and then leaves out those of the
//! others. One shard also keeps all that is not listed, so no test depends on our having found it.

mod runner;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

use truegreen_core::paths::{folder, name};
use truegreen_core::{Files, digest};

use self::runner::Confined;
use super::files::{NODE_SETTINGS, OWN_SELECTION};
use super::restriction::restrict;
use super::{Method, TestFiles, listed};
use crate::layout::{Folder, is_inside};
use crate::python::pytest_settings;
use crate::script::parse;
use crate::{Machine, ToolStep};

const HAS_FLOOR: &str = "it may have a floor for coverage, which only all of its tests can meet";

/// How a runner is kept to a share.
#[derive(Debug, Clone, PartialEq, Eq)]
enum Sieve {
    Pytest,
    Unittest,
    Vitest,
    Jest,
    Mocha,
    NodeTest,
    /// `lister` prints the packages that the step would test.
    Go {
        lister: String,
        module: String,
    },
}

/// A test step that can be divided, as one side defines it. Paths start at the project's root.
pub struct Divisible {
    sieve: Sieve,
    root: String,
    /// The files that seem to hold its tests.
    pub files: Vec<String>,
}

/// One shard's part of a step.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Share {
    /// Each unit that was dealt out, and whether this shard has it.
    pub units: BTreeMap<String, bool>,
    /// Whether this shard has all that is not among the units.
    pub has_the_rest: bool,
    /// How many shards have a part of the step.
    pub parts: usize,
}

impl Share {
    /// Tells its results from those of the whole step, and of any other share.
    pub fn id(&self) -> String {
        let units = self.units.iter().map(|(unit, is_own)| format!("{is_own} {unit}"));
        digest(units.chain([self.has_the_rest.to_string()]))
    }

    fn has(&self, unit: &str) -> bool {
        self.units.get(unit).copied().unwrap_or(self.has_the_rest)
    }
}

impl Divisible {
    /// The error says why the step can only be run whole.
    pub fn of(
        step: &ToolStep,
        files: &dyn Files,
        root: &str,
        machine: &dyn Machine,
    ) -> Result<Self, &'static str> {
        let TestFiles { method, tests, .. } = TestFiles::of(step, files, root, machine)?;
        let run = step.uncovered_run.as_ref().unwrap_or(&step.step.run);
        let tier = Folder::new(files, root, machine);
        let sieve = match (method, step.runner.name()) {
            (Method::Pytest, _) if has_python_floor(&tier, run) => return Err(HAS_FLOOR),
            (Method::Pytest, _) => Sieve::Pytest,
            (Method::Unittest, _) => Sieve::Unittest,
            (Method::Filters, name @ ("vitest" | "jest")) => for_vitest_or_jest(name, &tier, run)?,
            (Method::Mocha, _) => Sieve::Mocha,
            (Method::NodeTest, _) => Sieve::NodeTest,
            (Method::Go, _) => for_go(&tier, run).ok_or(OWN_SELECTION)?,
            _ => return Err("its runner cannot be split"),
        };
        let files = tests.into_iter().filter(|path| !step.leaves_to_another_tier(path)).collect();
        Ok(Self { sieve, root: root.to_owned(), files })
    }

    /// What is dealt out to have the tests in `path`: that file, or a package's folder.
    pub fn unit_of<'p>(&self, path: &'p str) -> Option<&'p str> {
        let is_by_folder = matches!(self.sieve, Sieve::Go { .. });
        is_inside(path, &self.root).then(|| if is_by_folder { folder(path) } else { path })
    }

    /// What a unit is, in the singular.
    pub fn noun(&self) -> &'static str {
        if matches!(self.sieve, Sieve::Go { .. }) { "package" } else { "test file" }
    }

    pub fn confine(&self, step: &mut ToolStep, share: &Share) {
        restrict(step, Confined { sieve: self.sieve.clone(), share: share.clone() });
        step.share = Some(share.clone());
    }
}

fn has_python_floor(tier: &Folder<'_>, run: &str) -> bool {
    let settings = pytest_settings(tier) + " " + run;
    let named = settings.split([' ', '=', '"', '\'', '\n']).filter(|word| tier.has(word));
    let coverage: String = named.chain([".coveragerc"]).map(|file| tier.text(file)).collect();
    let has_floor = |text: &String| text.contains("fail_under") || text.contains("fail-under");
    settings.contains("--cov") && [&settings, &coverage].into_iter().any(has_floor)
}

fn for_vitest_or_jest(runner: &str, tier: &Folder<'_>, run: &str) -> Result<Sieve, &'static str> {
    let package: serde_json::Value =
        serde_json::from_str(&tier.text("package.json")).unwrap_or_default();
    let usual =
        tier.paths().filter(|path| NODE_SETTINGS.iter().any(|it| name(path).starts_with(it)));
    let words = || run.split([' ', '=']).map(|word| word.trim_start_matches("./"));
    let files: BTreeSet<&str> = usual.chain(words().filter(|word| tier.has(word))).collect();
    let texts = files.into_iter().map(|path| tier.text(path)).chain([package["jest"].to_string()]);
    let mut settings = String::new();
    for text in texts {
        settings.extend(text.lines().filter(|line| !line.trim_start().starts_with("//")));
    }
    settings.retain(|c| !c.is_whitespace() && !matches!(c, '"' | '\''));
    settings += run;

    let has = |signs: &[&str]| signs.iter().any(|sign| settings.contains(sign));
    if has(&["--coverage", "--collectCoverage", "collectCoverage:", "enabled:"])
        && has(&["coverageThreshold", "thresholds", "preset:"])
    {
        return Err(HAS_FLOOR);
    }
    // Jest takes only one filter.
    if words().any(|word| listed("--shard --filter --skipFilter", word))
        || (runner == "jest" && has(&["filter:"]))
    {
        return Err(OWN_SELECTION);
    }
    Ok(if runner == "jest" { Sieve::Jest } else { Sieve::Vitest })
}

/// For a plain `go test ./...`, with any variables and options.
fn for_go(tier: &Folder<'_>, run: &str) -> Option<Sieve> {
    const CHOOSES_FILES: &str = "-race -msan -asan -tags -mod -modfile -overlay";
    const TAKES_A_VALUE: &str = "-tags -mod -modfile -overlay -coverpkg";
    let [command] = &parse(run)?[..] else { return None };
    let (start, rest) = command.words.split_at_checked(command.assignments() + 2)?;
    (command.program() == "go" && start.last()?.value == "test").then_some(())?;

    let mut lister: Vec<&str> = start[..start.len() - 1].iter().map(|word| &*word.raw).collect();
    lister.push("list -e");
    let mut words = rest.iter();
    while let Some(word) = words.next() {
        let value = if listed(TAKES_A_VALUE, &word.value) { words.next() } else { None };
        if listed(CHOOSES_FILES, word.flag()) {
            lister.extend([word].into_iter().chain(value).map(|word| &*word.raw));
        } else if word.flag() == "-C" || value.is_some_and(|value| value.value == "./...") {
            return None;
        }
    }
    let module = crate::go_module(&tier.text("go.mod"))?;
    let is_plain = rest.iter().filter(|word| word.raw == "./...").count() == 1;
    is_plain.then(|| Sieve::Go { lister: lister.join(" ") + " ./...", module })
}
