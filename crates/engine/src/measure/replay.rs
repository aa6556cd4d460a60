//! The replay: the new source, run under the base's tests and runner settings.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::time::Duration;

use truegreen_core::{
    Diagnostic, Ending, Evidence, NotMeasured, Replayed, Scope, StepEvidence, StepKind, StepRun,
    TestResult, digest, paths,
};
use truegreen_replay::{Edit, Reach, Replay};
use truegreen_system::Shelf;
use truegreen_toolchains::{self as toolchains, ToolStep};

use super::base::builds_before;
use super::tree::Tree;
use super::{Lab, flakes, renames};
use crate::plan::Tier;
use crate::survey::Side;
use crate::{Result, TreeRole};

/// Rounds of taking out tests that do not compile. Compilers report only some errors at a time.
const MOST_ROUNDS: usize = 12;
/// Long, as running out of time is a finding.
const GRACE: Duration = Duration::from_secs(5 * 60);
/// Suites whose names are longer than this together are run with their whole step. Linux starts no
/// command with an argument of 128 KiB, and Windows none of 32.
const MOST_NAMED_BYTES: usize = 16 << 10;

/// Adds a replay to each step of `evidence` whose tests could differ under the base's versions.
pub(super) fn add_to(lab: &Lab<'_>, evidence: &mut Evidence) -> Result<()> {
    let survey = lab.survey;
    let Some(before) = survey.before.as_ref().filter(|_| !survey.change.files.is_empty()) else {
        return Ok(());
    };
    let mut replay = Replayer {
        lab,
        before,
        tests: truegreen_replay::compose(
            &survey.change,
            before,
            &survey.subject,
            &lab.reading.code,
            &lab.reading.evidence.code,
        ),
        settings: truegreen_settings::restore_runner_settings(
            &survey.change,
            before,
            &survey.subject,
        ),
        tree: None,
        applied: BTreeMap::new(),
        roots: lab.plan.tiers.iter().map(|tier| tier.root.as_str()).collect(),
    };
    for (tier, measured) in lab.plan.tiers.iter().zip(&mut evidence.tiers) {
        for (step, measured) in tier.steps.iter().zip(&mut measured.steps) {
            let has_run = measured.run.is_complete()
                && (step.step.kind == StepKind::Test || measured.run.exited_cleanly());
            if !has_run || !matches!(step.step.kind, StepKind::Test | StepKind::Check) {
                continue;
            }
            let at_base = lab.plan.at_base.counterpart(tier, step);
            let comparable = at_base.filter(|(_, own)| own.runner.name() == step.runner.name());
            let shares_tests = |own: &ToolStep| step.runs_tests_of(own) || own.runs_tests_of(step);
            let is_foreign = at_base.is_some_and(|(_, own)| !shares_tests(own));
            if is_foreign && comparable.is_none() && !step.is_configured() {
                let what = format!("the replay of step {}", step.step.name);
                evidence.not_measured.push(NotMeasured::new(what, "its runner was replaced"));
                continue;
            }
            measured.replay =
                replay.step(comparable.unwrap_or((tier, step)), (tier, step), measured)?;
        }
    }
    Ok(())
}

struct Replayer<'a> {
    lab: &'a Lab<'a>,
    before: &'a Side<'a>,
    tests: Option<Replay>,
    settings: Vec<(String, Option<String>)>,
    tree: Option<Tree<'a>>,
    /// The edits that the tree has had.
    applied: BTreeMap<String, Edit>,
    roots: HashSet<&'a str>,
}

impl<'a> Replayer<'a> {
    /// The base's command is run in the folder that the tier has now.
    fn step(
        &mut self,
        (base_tier, step): (&Tier, &ToolStep),
        (tier, now): (&'a Tier, &ToolStep),
        measured: &StepEvidence,
    ) -> Result<Option<Replayed>> {
        let has_other_command = step.step.run != now.step.run && base_tier.root == tier.root;
        let suites = match self.tests.as_ref().map(Replay::reach) {
            _ if has_other_command
                || self.settings.iter().any(|(path, _)| self.concerns(tier, path)) =>
            {
                None
            }
            Some(Reach::Everything) if self.edited().any(|path| self.concerns(tier, path)) => None,
            Some(Reach::Files(files)) => match self.suites_in(files, tier, step, measured) {
                Some(suites) if suites.is_empty() => return Ok(None),
                suites => suites,
            },
            _ => return Ok(None),
        };
        let whole = |suite: &String| TestResult::of_suite(suite, Scope::Suite, "");
        let only: Vec<TestResult> = suites.iter().flatten().map(whole).collect();

        let mut set_aside = Vec::new();
        let mut rounds = 0;
        let mut run = loop {
            let (run, errors) =
                self.attempt(tier, now, step, &only.iter().collect::<Vec<_>>(), measured)?;
            rounds += 1;
            let is_stuck = errors.is_empty() || rounds == MOST_ROUNDS;
            match self
                .tests
                .as_mut()
                .filter(|_| !is_stuck)
                .and_then(|tests| tests.set_aside(&errors))
            {
                Some(taken_out) => set_aside.extend(taken_out),
                None => break run,
            }
        };
        if run.is_complete() && run.report.failures().next().is_some() {
            self.rerun_failures(tier, step, &mut run, &measured.run)?;
        }
        self.name_as_at_the_base(&mut run, tier, measured);
        let bad_calls =
            run.report.failures().filter(|test| toolchains::is_bad_call(step, test.message()));
        let bad_calls = bad_calls.map(|test| test.id.clone()).collect();
        Ok(Some(Replayed { run, suites, bad_calls, set_aside }))
    }

    /// The replay's failures stay for as long as the change does, so they are recorded, and not
    /// doubted at every check. Nothing is ever taken to have passed because of that record.
    fn rerun_failures(
        &self,
        tier: &Tier,
        step: &ToolStep,
        run: &mut StepRun,
        of_the_change: &StepRun,
    ) -> Result<()> {
        let tree = self.tree.as_ref().expect("an attempt lays out the tree");
        let store = self.lab.survey.project.store();
        let name = digest(["replay", &self.before.id, &tier.name, &step.step.name]);
        let earlier: Vec<TestResult> = store.reuse(Shelf::Results, &name).unwrap_or_default();
        let known = earlier.iter().chain(of_the_change.report.failures());
        flakes::rerun_failures(tree, tier, step, run, known)?;
        let lasting = Vec::from_iter(run.report.failures().filter(|test| !test.passes_alone));
        Ok(store.write(Shelf::Results, &name, &lasting)?)
    }

    fn edited(&self) -> impl Iterator<Item = &String> {
        self.tests.iter().flat_map(|tests| tests.edits().keys())
    }

    /// A file concerns the tiers that hold it. One that no nested tier holds may be shared by all.
    fn concerns(&self, tier: &Tier, path: &str) -> bool {
        let holders = || paths::and_above(path).filter(|folder| self.roots.contains(folder));
        holders().any(|root| root == tier.root) || holders().all(str::is_empty)
    }

    /// The base's suites that `files` may define. `None` if that could be any.
    fn suites_in(
        &self,
        files: &[String],
        tier: &Tier,
        step: &ToolStep,
        measured: &StepEvidence,
    ) -> Option<BTreeSet<String>> {
        let files: Vec<&String> = files.iter().filter(|path| self.concerns(tier, path)).collect();
        if files.is_empty() {
            return Some(BTreeSet::new());
        }
        if files.iter().map(|path| path.len()).sum::<usize>() > MOST_NAMED_BYTES {
            return None;
        }
        let is_in_place = files.iter().all(|path| self.base_path(path) == path.as_str());
        let base = measured
            .base
            .run()
            .filter(|run| is_in_place && run.is_complete() && run.report.executed() > 0)?;
        let all: BTreeSet<&String> = base.report.tests.iter().map(|test| &test.suite).collect();
        let mut held = BTreeSet::new();
        for test in &base.report.tests {
            if !held.contains(&test.suite)
                && files.iter().any(|path| step.runner.may_hold(test, path, &tier.root))
            {
                held.insert(test.suite.clone());
            }
        }
        let is_short = held.iter().map(String::len).sum::<usize>() <= MOST_NAMED_BYTES;
        (is_short && held.len() < all.len() && !held.contains("")).then_some(held)
    }

    fn base_path<'p>(&'p self, path: &'p str) -> &'p str {
        self.tests.as_ref().map_or(path, |tests| tests.base_path(path))
    }

    /// Builds and runs the tree as it is now edited. Also returns the errors that kept tests from compiling.
    fn attempt(
        &mut self,
        tier: &'a Tier,
        now: &ToolStep,
        step: &ToolStep,
        only: &[&TestResult],
        measured: &StepEvidence,
    ) -> Result<(StepRun, Vec<Diagnostic>)> {
        self.lay_out()?;
        let tree = self.tree.as_ref().expect("the tree was laid out");
        let builds = builds_before(&self.lab.plan.tiers, tier, now);
        for (owner, build) in builds.filter(|(owner, build)| {
            build.leaves_output || (build.blocks && owner.name == tier.name)
        }) {
            let mut built = tree.run(owner, build)?;
            if build.blocks && !built.exited_cleanly() {
                built.ending = Ending::AfterFailedBuild(build.step.name.clone());
                let errors = std::mem::take(&mut built.report.diagnostics)
                    .into_iter()
                    .filter(|found| found.is_error);
                return Ok((built, errors.collect()));
            }
        }
        let run = tree.run_only(tier, step, only, measured, GRACE)?;
        let mut errors = step.runner.compile_errors(&run.report);
        errors
            .iter_mut()
            .flat_map(|error| &mut error.location)
            .for_each(|place| place.path = tier.path_of(&place.path));
        Ok((run, errors))
    }

    fn lay_out(&mut self) -> Result<()> {
        let survey = self.lab.survey;
        let tree = match self.tree.take() {
            Some(tree) => tree,
            None => Tree::scratch(
                self.lab,
                TreeRole::Replay,
                &survey.subject.snapshot,
                survey.head.as_deref(),
            )?,
        };
        let scratch = self.tree.insert(tree).scratch.as_ref().expect("the tree is a scratch tree");
        let settings = self
            .settings
            .iter()
            .map(|(path, text)| (path.clone(), text.clone().map_or(Edit::Remove, Edit::Write)));
        let edits: BTreeMap<String, Edit> =
            self.tests.iter().flat_map(|tests| tests.edits().clone()).chain(settings).collect();
        // Removals go first, as a file may be restored where a folder was added, or the reverse.
        let (removals, writes): (Vec<_>, Vec<_>) =
            edits.iter().partition(|(_, edit)| **edit == Edit::Remove);
        for (path, edit) in removals
            .into_iter()
            .chain(writes)
            .filter(|(path, edit)| self.applied.get(*path) != Some(edit))
        {
            match edit {
                Edit::Remove => scratch.remove(path)?,
                Edit::Write(text) => scratch.write(
                    path,
                    text.as_bytes(),
                    survey.subject.mode(path).or(self.before.mode(path)),
                )?,
                Edit::Restore(original) => {
                    let content = self.before.recorded_bytes(original)?.unwrap_or_default();
                    scratch.write(path, &content, self.before.mode(original))?;
                }
            }
        }
        self.applied = edits;
        Ok(())
    }

    /// A test file that stayed where the change moved it gives its tests other ids and places.
    fn name_as_at_the_base(&self, run: &mut StepRun, tier: &Tier, measured: &StepEvidence) {
        let Some(base) = measured.base.run() else { return };
        let originals: HashMap<&str, &TestResult> =
            base.report.tests.iter().map(|test| (test.id.as_str(), test)).collect();
        let moved = renames::of_moved_tests(self.lab.survey, &tier.root, &base.report, &run.report);
        let base_ids: HashMap<&String, &String> =
            moved.iter().map(|(then, now)| (now, then)).collect();
        for test in &mut run.report.tests {
            if let Some(original) = base_ids.get(&test.id).map(|id| originals[id.as_str()]) {
                (test.id, test.suite, test.names) =
                    (original.id.clone(), original.suite.clone(), original.names.clone());
            }
            if let Some(place) = &mut test.location {
                place.path = self.base_path(&place.path).to_owned();
            }
        }
    }
}
