//! A step of a plan, with its runner and all else that detection knows of it.

use globset::GlobSet;
use truegreen_core::{Step, StepKind, paths};

use crate::Runner;
use crate::narrow::share::Share;

pub struct ToolStep {
    pub step: Step,
    pub runner: Box<dyn Runner>,
    /// Globs from the tier's root, for a configured step.
    pub reports: Vec<String>,
    /// The tool that is not installed, and how to get it.
    pub missing: Option<String>,
    /// Whether the tier's later steps are pointless once this one fails.
    pub blocks: bool,
    /// Whether it is a build whose output later steps may read. A compiler's own check is not.
    pub leaves_output: bool,
    /// `None` for a command that may use any.
    pub(crate) ecosystem: Option<&'static str>,
    /// For a linter that reads no package but its own and its plugins: their common name.
    pub only_depends_on: Option<&'static str>,
    /// For a step that collects coverage: its command without that.
    pub(crate) uncovered_run: Option<String>,
    /// The root of the workspace whose members all build into one cache.
    pub cache_root: Option<String>,
    /// The roots of the tiers within its own, whose tests are theirs to run.
    pub(crate) leaves_out: Vec<String>,
    /// Side files beyond its ecosystem's, from the tier's root.
    pub(crate) also_writes: Vec<String>,
    /// For a step that is split over shards: the part that its runner is kept to.
    pub share: Option<Share>,
}

impl ToolStep {
    pub(crate) fn new(
        ecosystem: Option<&'static str>,
        step: Step,
        runner: impl Runner + 'static,
    ) -> Self {
        let runner = Box::new(runner);
        Self {
            step,
            runner,
            reports: Vec::new(),
            missing: None,
            blocks: false,
            leaves_output: false,
            ecosystem,
            only_depends_on: None,
            uncovered_run: None,
            cache_root: None,
            leaves_out: Vec::new(),
            also_writes: Vec::new(),
            share: None,
        }
    }

    /// Makes the step collect coverage, by the command that a person would type for that.
    pub(crate) fn covered_as(mut self, run: Option<String>) -> Self {
        self.uncovered_run = run.map(|run| std::mem::replace(&mut self.step.run, run));
        self
    }

    pub fn collects_coverage(&self) -> bool {
        self.uncovered_run.is_some()
    }

    /// Leaves the step to run as the project's own command does.
    pub fn drop_coverage(&mut self) {
        if let Some(run) = self.uncovered_run.take() {
            self.step.run = run;
        }
    }

    pub(crate) fn is_test(&self) -> bool {
        matches!(self.step.kind, StepKind::Test | StepKind::Check)
    }

    /// Whether its runner also finds all the tests that `other`'s does.
    pub fn runs_tests_of(&self, other: &Self) -> bool {
        (self.runner.name(), other.runner.name()) == ("pytest", "unittest")
    }

    /// What the tools write into the tier's root unasked, to be put back as it was.
    pub fn side_files(&self) -> Vec<&str> {
        let ecosystem = crate::ECOSYSTEMS.iter().find(|known| self.ecosystem == Some(known.name()));
        let usual = ecosystem.map_or(&[][..], |ecosystem| ecosystem.side_files());
        usual.iter().copied().chain(self.also_writes.iter().map(String::as_str)).collect()
    }

    /// `path` starts at the project's root.
    pub fn leaves_to_another_tier(&self, path: &str) -> bool {
        self.leaves_out.iter().any(|root| crate::layout::is_inside(path, root))
    }

    /// Matches the reports that the step writes into the tier's root.
    pub fn report_paths(&self) -> GlobSet {
        let globs =
            self.reports.iter().filter_map(|glob| paths::glob(glob.trim_start_matches("./")).ok());
        GlobSet::new(globs).unwrap_or_default()
    }

    /// Whether the step comes from the config, as opposed to detection.
    pub fn is_configured(&self) -> bool {
        self.runner.name() == crate::configured::CONFIGURED
    }
}
