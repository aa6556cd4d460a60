//! `cabal test` and `stack test`: build, ask each suite for its tests, then run them.
//!
//! hspec and tasty print their results among whatever the tests print. The list, for which no test
//! runs, tells the one from the other.

use std::collections::BTreeMap;
use std::path::PathBuf;

use truegreen_core::{Coverage, Report, Step, StepKind, TestResult};

use super::package::{Framework, Package, Suite};
use super::{NAME, Tool, hpc, is_haskell, output};
use crate::layout::{self, Folder};
use crate::script::{Call, Word, quote};
use crate::{Invocation, Runner, Site, ToolStep, backdated};

const LISTING: &str = "listing";

/// With one seed, a property that fails on both sides fails in the same way.
const HSPEC_OPTIONS: &str = "--format=checks --no-color --no-fail-fast --seed=1";
const TASTY_OPTIONS: [(&str, &str); 4] = [
    ("TASTY_COLOR", "never"),
    ("TASTY_HIDE_SUCCESSES", "false"),
    ("TASTY_ANSI_TRICKS", "false"),
    ("TASTY_QUICKCHECK_REPLAY", "1"),
];

/// Options that hand words to the suites, and that nothing else takes.
const FOR_SUITES: [&str; 4] = ["--test-option", "--test-options", "--test-arguments", "--ta"];

pub(super) fn step(
    folder: &Folder<'_>,
    tool: Tool,
    call: Call,
    packages: Vec<Package>,
) -> ToolStep {
    let mut call = call
        .without(&["--enable-coverage", "--coverage", "--file-watch", "--no-rerun-tests"])
        .without_options(&["--test-show-details", "--builddir", "--work-dir"]);
    let mut targets = take_targets(&mut call, &packages);
    targets.extend((targets.is_empty() && tool == Tool::Cabal).then(|| "all".to_owned()));
    let sources = layout::paths_under(folder.files, folder.root).filter(|path| is_haskell(path));
    let sources = sources.map(str::to_owned).collect();
    let runner = Suites { tool, call, targets, packages, sources };

    let run = runner.call.line(&runner.targets.join(" "));
    let covered = format!("{run} {}", runner.coverage_flag());
    let written = runner.packages.iter().filter(|_| tool == Tool::Stack).flat_map(|package| {
        let generated = package.is_generated.then(|| format!("{}.cabal", package.name));
        let names = generated.into_iter().chain([".stack-work".to_owned()]);
        names.map(|name| layout::join(&package.folder, &name))
    });
    let also_writes = written.chain([".stack-work".to_owned()]).collect();
    let covered = runner.suites().next().map(|_| covered);
    let step = ToolStep::new(Some(NAME), Step::new("test", StepKind::Test, run), runner);
    let missing = folder.lacks(tool.program(), "get it from https://www.haskell.org/ghcup");
    ToolStep { missing, also_writes, ..step.covered_as(covered) }
}

fn take_targets(call: &mut Call, packages: &[Package]) -> Vec<String> {
    let ids = packages.iter().flat_map(|package| &package.suites).map(|suite| &suite.id);
    let names: Vec<&str> = ids.flat_map(|id| id.split(':')).chain(["all", "test"]).collect();
    let mut is_value = false;
    let targets = call.arguments.extract_if(.., |word| {
        let first = word.value.trim_start_matches(':').split(':').next().unwrap_or_default();
        let is_target = !is_value && names.contains(&first);
        is_value = FOR_SUITES.contains(&word.value.as_str())
            || matches!(word.value.as_str(), "--flag" | "--flags" | "-f" | "--skip");
        is_target
    });
    targets.map(|word| word.raw).collect()
}

struct Suites {
    tool: Tool,
    /// Without its targets.
    call: Call,
    targets: Vec<String>,
    packages: Vec<Package>,
    /// From the tier's root.
    sources: Vec<String>,
}

impl Suites {
    fn suites(&self) -> impl Iterator<Item = &Suite> {
        self.packages.iter().flat_map(|package| &package.suites)
    }

    fn coverage_flag(&self) -> &'static str {
        if self.tool == Tool::Cabal { "--enable-coverage" } else { "--coverage" }
    }

    /// The target of one suite, and the options that keep it to `tests`.
    fn selecting(&self, suite: &Suite, tests: &[&TestResult]) -> String {
        let by_name = suite.framework.filter(|_| tests.iter().all(|test| !test.names.is_empty()));
        let options = by_name.map(|framework| options_for(framework, tests)).unwrap_or_default();
        let handed = match self.tool {
            Tool::Cabal => Vec::from_iter(options.iter().map(|it| format!("--test-option={it}"))),
            Tool::Stack if options.is_empty() => Vec::new(),
            Tool::Stack => {
                let quoted = Vec::from_iter(options.iter().map(|option| in_quotes(option)));
                vec![format!("--test-arguments={}", quoted.join(" "))]
            }
        };
        let words = [target(suite)].into_iter().chain(handed.iter().map(|word| quote(word)));
        words.collect::<Vec<_>>().join(" ")
    }

    /// What to list and what to run, for each start of the tool.
    fn rounds(&self, only: &[&TestResult]) -> Vec<(Option<String>, String)> {
        let mut by_suite: BTreeMap<&str, Vec<&TestResult>> = BTreeMap::new();
        only.iter().for_each(|test| by_suite.entry(&test.suite).or_default().push(test));
        let narrowed = by_suite.iter().map(|(id, tests)| {
            let suite = self.suites().find(|suite| suite.id == *id)?;
            let selection = self.selecting(suite, tests);
            Some((suite.framework.map(|_| selection.clone()), selection))
        });
        narrowed.collect::<Option<Vec<_>>>().filter(|_| !only.is_empty()).unwrap_or_else(|| {
            let listed = self.suites().filter(|suite| suite.framework.is_some()).map(target);
            let listed = Some(Vec::from_iter(listed).join(" ")).filter(|it| !it.is_empty());
            let whole = self.suites().next().map(|_| (listed, self.targets.join(" ")));
            Vec::from_iter(whole)
        })
    }

    /// The option that names a build folder of ours, and the folders that it leads to. Builds with
    /// and without coverage would each undo the other, and Cabal's records hold the tree's path.
    fn build_folders(&self, site: &Site<'_>, is_covered: bool) -> (String, Vec<PathBuf>) {
        let kind = if is_covered { "covered" } else { "plain" };
        if self.tool == Tool::Cabal {
            let tree = truegreen_core::digest([site.tree.as_os_str().as_encoded_bytes()]);
            let folder = site.cache.join(format!("cabal-{kind}-{}", &tree[..8]));
            return (format!("--builddir={}", quote(&folder.to_string_lossy())), vec![folder]);
        }
        // Stack wants it within each package.
        let side = if site.is_scratch() { "-scratch" } else { "" };
        let name = format!(".stack-work/truegreen-{kind}{side}");
        let owners = self.packages.iter().map(|package| package.folder.as_str()).chain([""]);
        let folders = owners.map(|owner| PathBuf::from(layout::join(owner, &name)));
        (format!("--work-dir={name}"), folders.collect())
    }

    /// Removes the counts of earlier runs; or all that was built, if GHC would miss an edit.
    fn clearing(&self, site: &Site<'_>, folders: &[PathBuf], quoted: &str) -> String {
        let root = site.on_disk.join(site.tier_root);
        let objects = folders.iter().flat_map(|it| layout::files_below(&root.join(it), ".o"));
        match backdated::has_source(site, &self.sources, &Vec::from_iter(objects)) {
            true => format!("rm -rf {quoted}; mkdir -p {quoted}"),
            false => format!("mkdir -p {quoted}; find {quoted} -name '*.tix' -delete"),
        }
    }

    fn reporting(&self, site: &Site<'_>, only: &[&TestResult], is_covered: bool) -> Invocation {
        let (place, folders) = self.build_folders(site, is_covered);
        let quoted =
            Vec::from_iter(folders.iter().map(|it| quote(&it.to_string_lossy()))).join(" ");
        let coverage = if is_covered { self.coverage_flag() } else { "" };
        let mut test = Call { setup: Vec::new(), ..self.call.clone() };
        let (building, running, always) = match self.tool {
            Tool::Cabal => ("", "--test-show-details=direct", "--enable-tests"),
            Tool::Stack => ("--no-run-tests", "--rerun-tests --interleaved-output", ""),
        };
        let ours = Word { raw: format!("{place} {coverage} {always}"), value: String::new() };
        test.arguments.push(ours);
        let mut build = test.clone();
        if let Some(verb) = build.program.last_mut().filter(|_| self.tool == Tool::Cabal) {
            *verb = verb.replace("test", "build");
        }

        let mut lines = vec![self.clearing(site, &folders, &quoted)];
        let built = build.line(&format!("{building} {}", self.targets.join(" ")));
        let first = Vec::from_iter(self.call.setup.iter().cloned().chain([built]));
        lines.push(format!("{} || exit\nstatus=0", first.join(" && ")));
        // Suites that ran side by side would mix their output.
        let run = |selection: &str| test.line(&format!("{running} -j1 --keep-going {selection}"));
        for (listed, selection) in self.rounds(only) {
            lines.extend(listed.map(|listed| {
                let listing =
                    format!("HSPEC_OPTIONS='{HSPEC_OPTIONS} --dry-run' TASTY_LIST_TESTS=true");
                format!("{listing} {} >>{} 2>&1", run(&listed), site.out_file(LISTING))
            }));
            lines.push(format!("{} || status=$?", run(&selection)));
        }
        lines.extend(is_covered.then(|| hpc::gathering(&quoted, site)));
        lines.push("exit $status".to_owned());
        let invocation = Invocation::new(lines.join("\n")).with_env("HSPEC_OPTIONS", HSPEC_OPTIONS);
        let with_options = |it: Invocation, (name, value): &(&str, &str)| it.with_env(name, value);
        TASTY_OPTIONS.iter().fold(invocation, with_options).transcribed()
    }
}

fn target(suite: &Suite) -> String {
    quote(&suite.id.replacen(':', ":test:", 1))
}

/// As a string of tasty's patterns, or a word of Stack's arguments.
fn in_quotes(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', r"\\").replace('"', "\\\""))
}

fn options_for(framework: Framework, tests: &[&TestResult]) -> Vec<String> {
    let paths = |separator| tests.iter().map(move |test| test.names.join(separator));
    match framework {
        Framework::Hspec => {
            paths("/").map(|path| format!("--match=/{path}/")).chain(["--seed=1".into()]).collect()
        }
        Framework::Tasty => {
            let each = paths(".").map(|path| format!("$0 == {}", in_quotes(&path)));
            vec![format!("--pattern={}", Vec::from_iter(each).join(" || "))]
        }
    }
}

impl Runner for Suites {
    /// The two tools give a test the same id.
    fn name(&self) -> &'static str {
        "haskell test suites"
    }

    fn invocation(&self, site: &Site<'_>, only: &[&TestResult]) -> Invocation {
        self.reporting(site, only, false)
    }

    fn covering(&self, site: &Site<'_>, only: &[&TestResult]) -> Option<Invocation> {
        Some(self.reporting(site, only, true))
    }

    fn coverage(&self, site: &Site<'_>) -> Coverage {
        hpc::read(site, &self.packages)
    }

    fn read(&self, site: &Site<'_>, _: &[String]) -> Report {
        output::read(&site.transcript(), &site.printed(LISTING), &self.packages)
    }

    fn may_hold(&self, _: &TestResult, path: &str, _: &str) -> bool {
        is_haskell(path)
    }

    fn reproduce(&self, test: &TestResult) -> Option<String> {
        let suite = self.suites().find(|suite| suite.id == test.suite)?;
        let shown = if self.tool == Tool::Cabal { " --test-show-details=direct" } else { "" };
        Some(self.call.line(&format!("{}{shown}", self.selecting(suite, &[test]))))
    }
}
