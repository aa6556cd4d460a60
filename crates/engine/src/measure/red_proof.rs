//! Runs a change's new tests on the base's source, to see which of them fail there.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::time::Duration;

use truegreen_core::facts::{FileFacts, FilePair, Role, Span};
use truegreen_core::{
    Ending, Evidence, NotMeasured, Profile, RedProof, StepEvidence, StepKind, Suites, TestResult,
    TestStatus, digest,
};
use truegreen_syntax::role;
use truegreen_system::{Mode, Scratch, Shelf};
use truegreen_toolchains::ToolStep;
use truegreen_toolchains::narrow::share::Share;

use super::base::BaseTree;
use super::{Lab, doubt};
use crate::Result;
use crate::plan::Tier;

/// More than these are run with their whole step, as no command line could name them all.
pub(super) const MOST_NAMED_TESTS: usize = 100;
/// Short, as running out of time costs only a note.
const GRACE: Duration = Duration::from_secs(5);

/// Takes the base's tree, which is no longer the base's once it holds the new tests.
pub(super) fn add_to<'a>(
    lab: &'a Lab<'a>,
    base: BaseTree<'a>,
    evidence: &mut Evidence,
) -> Result<()> {
    if lab.options.profile == Profile::Fast || !changes_production_code(lab) {
        return Ok(());
    }
    let mut prover =
        Prover { lab, base, overlay: Overlay::of(lab)?, has_new_tests: false, gaps: Vec::new() };
    for (tier, measured) in lab.plan.tiers.iter().zip(&evidence.tiers) {
        if lab.survey.before.as_ref().is_none_or(|before| !tier.exists_in(before)) {
            continue;
        }
        let mut proof = RedProof { tier: tier.name.clone(), ..RedProof::default() };
        for (step, measured) in tier.steps.iter().zip(&measured.steps) {
            let new = new_tests(measured);
            let results = if new.is_empty() {
                Vec::new()
            } else {
                prover.results(tier, step, measured, &new)?
            };
            for (id, has_passed) in results {
                if has_passed { &mut proof.green } else { &mut proof.red }.push(id);
            }
        }
        evidence.red_proofs.extend((proof.red.len() + proof.green.len() > 0).then_some(proof));
    }
    evidence.not_measured.extend(prover.gaps);
    Ok(())
}

fn changes_production_code(lab: &Lab<'_>) -> bool {
    let words = |file: &Option<FileFacts>| -> Option<String> {
        Some(without_tests(file.as_ref()?).split_whitespace().collect())
    };
    let has_only_new_tests = |path: &str| {
        let mut pairs = lab.reading.code.files.iter();
        pairs.any(|FilePair { before, after }| {
            after.as_ref().is_some_and(|file| file.path == path) && words(before) == words(after)
        })
    };
    let mut paths = lab.survey.change.files.iter().map(|file| file.path());
    paths.any(|path| role(path) == Role::Source && !has_only_new_tests(path))
}

/// The tests that pass now, and that the base did not have.
pub(crate) fn new_tests(step: &StepEvidence) -> Vec<&TestResult> {
    let is_whole = |run: &&truegreen_core::StepRun| {
        run.is_complete() && run.report.failures().all(|test| test.is_case())
    };
    let base = step.base.run().filter(|run| step.step.kind == StepKind::Test && is_whole(run));
    let Some(base) = base else { return Vec::new() };
    let known: HashSet<&str> = base.report.tests.iter().map(|test| step.id_now(test)).collect();
    let passing = step.run.report.tests.iter().filter(|test| test.status == TestStatus::Passed);
    passing.filter(|test| test.is_case() && !known.contains(&*test.id)).collect()
}

struct Prover<'a> {
    lab: &'a Lab<'a>,
    base: BaseTree<'a>,
    overlay: Overlay<'a>,
    has_new_tests: bool,
    gaps: Vec<NotMeasured>,
}

impl Prover<'_> {
    /// Each test that gave a result, and whether it passed. They are kept, as the base's own are,
    /// and hold through further edits to the source, which takes no part in them.
    fn results(
        &mut self,
        tier: &Tier,
        step: &ToolStep,
        measured: &StepEvidence,
        new: &[&TestResult],
    ) -> Result<Vec<(String, bool)>> {
        let survey = self.lab.survey;
        let base_id = survey.before.as_ref().map_or("", |before| &before.id);
        let stamp = survey.subject.stamp(step, &tier.root, self.lab.machine);
        let fields = ["red proof", base_id, &self.overlay.id, &tier.root, &step.step.run, &stamp];
        let share = step.share.as_ref().map(Share::id);
        let asked = new.iter().map(|test| test.id.as_str());
        let name = digest(fields.into_iter().chain(share.as_deref()).chain(asked));
        if let Some(results) = survey.project.store().reuse(Shelf::Results, &name) {
            return Ok(results);
        }
        let Some(scratch) = self.base.laid_out()?.ok().and_then(|tree| tree.scratch.as_ref())
        else {
            return Ok(Vec::new());
        };
        if !std::mem::replace(&mut self.has_new_tests, true) {
            self.overlay.lay_over(scratch)?;
            self.base.forget_builds();
        }
        let Ok(tree) = self.base.prepare(tier, step)? else { return Ok(Vec::new()) };
        let only = if new.len() > MOST_NAMED_TESTS { &[] } else { new };
        let run = tree.run_only(tier, step, only, measured, GRACE)?;
        if doubt::of_tree(survey, tree, step).is_some() {
            return Ok(Vec::new());
        }
        let by_id: HashMap<_, _> = run.report.tests.iter().map(|it| (&it.id, it)).collect();
        let failed_suites = Suites::among(run.report.failures());
        let results = new.iter().filter_map(|test| {
            let status =
                by_id.get(&test.id).copied().or_else(|| failed_suites.around(test))?.status;
            (status != TestStatus::Skipped).then(|| (test.id.clone(), status == TestStatus::Passed))
        });
        let results: Vec<_> = results.collect();
        if run.ending == Ending::TimedOut {
            let what = format!("the red proof of step {}", step.step.name);
            self.gaps.push(NotMeasured::new(what, "a new test does not end on the base's source"));
        } else {
            survey.project.store().write(Shelf::Results, &name, &results)?;
        }
        Ok(results)
    }
}

/// What gives the base's tree the change's tests.
struct Overlay<'a> {
    removed: Vec<&'a str>,
    written: Vec<(&'a str, Vec<u8>, Option<Mode>)>,
    id: String,
}

impl<'a> Overlay<'a> {
    fn of(lab: &Lab<'a>) -> Result<Self> {
        let (files, subject) = (&lab.survey.change.files, &lab.survey.subject);
        let is_for_tests = |path: &&str| role(path).is_for_tests();
        let removed: Vec<&str> =
            files.iter().filter_map(|file| file.before()).filter(is_for_tests).collect();
        let mut written = Vec::new();
        for path in files.iter().filter_map(|file| file.after()).filter(is_for_tests) {
            written.extend(subject.bytes(path, u64::MAX)?.map(|it| (path, it, subject.mode(path))));
        }
        // Rust keeps tests in its source files.
        let pairs = lab.reading.code.files.iter();
        let pairs = pairs.filter_map(|pair| pair.before.as_ref().zip(pair.after.as_ref()));
        for (before, after) in pairs.filter(|(_, after)| after.role == Role::Source) {
            let tests: Vec<&str> = outer_tests(after).map(|span| after.quote(span)).collect();
            if !tests.is_empty() {
                let text = format!("{}\n{}\n", without_tests(before), tests.join("\n"));
                written.push((&before.path, text.into_bytes(), subject.mode(&after.path)));
            }
        }
        let writes =
            written.iter().map(|(path, it, mode)| format!("{path} {mode:?} {}", digest([it])));
        let id = digest(writes.chain([digest(&removed)]));
        Ok(Self { removed, written, id })
    }

    fn lay_over(&self, scratch: &Scratch) -> Result<()> {
        self.removed.iter().try_for_each(|path| scratch.remove(path))?;
        Ok(self.written.iter().try_for_each(|(path, it, mode)| scratch.write(path, it, *mode))?)
    }
}

/// The items for tests that stand at a file's top level, in order.
fn outer_tests(file: &FileFacts) -> impl Iterator<Item = Span> {
    let mut regions = file.test_regions.clone();
    regions.sort_unstable_by_key(|span| (span.start, Reverse(span.end)));
    regions.dedup_by(|inner, outer| outer.contains(*inner));
    // A region begins inside its first attribute's brackets.
    let from_the_margin = |span: Span| {
        let head = file.text[..span.start].trim_end_matches("#[");
        (head.is_empty() || head.ends_with('\n')).then_some(Span { start: head.len(), ..span })
    };
    regions.into_iter().filter_map(from_the_margin)
}

fn without_tests(file: &FileFacts) -> String {
    let (mut kept, mut from) = (String::new(), 0);
    for span in outer_tests(file) {
        kept += file.text.get(from..span.start).unwrap_or_default();
        from = span.end;
    }
    kept + file.text.get(from..).unwrap_or_default()
}
