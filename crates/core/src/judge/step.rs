//! Judges each step as a whole: whether it gave evidence, and whether its failure is new.

use std::collections::BTreeSet;

use super::diagnostics::{self, Split};
use super::ledger;
use crate::failure::no_new_complaint;
use crate::{
    Diagnostic, Ending, Evidence, Finding, Ledger, Location, Outcome, Rule, StepEvidence, StepKind,
    StepRun, TestStatus, TierEvidence, Weight, count, excerpt,
};

pub fn outcome(kind: StepKind, run: &StepRun) -> Outcome {
    let report = &run.report;
    match run.ending {
        Ending::TimedOut => Outcome::TimedOut,
        Ending::AfterFailedBuild(_) => Outcome::NotRun,
        Ending::ToolMissing(_) => Outcome::Error,
        Ending::Exited(_) if lacks_report(kind, run) => Outcome::Error,
        Ending::Exited(_) if report.failures().next().is_some() => Outcome::Failed,
        Ending::Exited(_) if report.diagnostics.iter().any(|d| d.is_error) => Outcome::Failed,
        Ending::Exited(0) => Outcome::Passed,
        Ending::Exited(_) if has_flake(run) => Outcome::Passed,
        Ending::Exited(_) => Outcome::Failed,
    }
}

/// A linter that crashes also leaves no report, but its exit code already tells of that.
fn lacks_report(kind: StepKind, run: &StepRun) -> bool {
    !run.report.trouble.is_empty() && (kind == StepKind::Test || run.exited_cleanly())
}

fn has_flake(run: &StepRun) -> bool {
    run.report.tests.iter().any(|test| test.status == TestStatus::Flaky)
}

/// Why it matters that a test step ran no test, if it does.
pub(super) fn no_test_ran(step: &StepEvidence) -> Option<String> {
    let report = &step.run.report;
    if step.step.kind != StepKind::Test || report.executed() > 0 || ledger::has_new_failure(step) {
        return None;
    }
    let skipped = report.tests.iter().filter(|test| test.is_case()).count();
    let at_base = step.base.run().map_or(0, |run| run.report.executed());
    (step.owes_tests || at_base > 0).then(|| match (skipped, at_base) {
        (1.., _) => format!("ran no test: {} skipped", count(skipped, "test")),
        (0, 1..) => format!("ran no test, where the base ran {at_base}"),
        (0, 0) => "ran no test, though the project has some".to_owned(),
    })
}

pub(super) fn judge_tier(
    tier: &TierEvidence,
    evidence: &Evidence,
    ledger: &mut Ledger,
    earlier: &[Finding],
) -> Vec<Finding> {
    let mut findings: Vec<Finding> = Vec::new();
    for step in &tier.steps {
        let build_broke =
            earlier.iter().chain(&findings).any(|finding| finding.rule == Rule::BuildFailed);
        let judged = Judged { tier, step, evidence };
        let mut found = Vec::from_iter(judged.gap(build_broke));
        let has_gap = !found.is_empty();
        found.extend(ledger::enter(&tier.name, step, ledger));
        if !has_gap && matches!(step.run.ending, Ending::Exited(_)) {
            found.extend(judged.failure());
        }
        drop_repeats(Rule::BuildFailed, &unbuilt_places(&findings), &mut found);
        findings.extend(found.into_iter().map(|finding| Finding {
            tier: Some(tier.name.clone()),
            reproduce: finding.reproduce.or_else(|| Some(step.reproduce.clone())),
            log: step.run.log.clone(),
            ..finding
        }));
    }
    findings
}

/// Every tool that compiles the code trips over the same error, in any tier; the build tells of it.
pub(super) fn leave_errors_to_the_build(findings: &mut Vec<Finding>) {
    drop_repeats(Rule::StepFailed, &unbuilt_places(findings), findings);
}

fn unbuilt_places(findings: &[Finding]) -> BTreeSet<Location> {
    let unbuilt = findings.iter().filter(|finding| finding.rule == Rule::BuildFailed);
    unbuilt.filter_map(|finding| finding.location.clone()).collect()
}

fn drop_repeats(rule: Rule, told: &BTreeSet<Location>, findings: &mut Vec<Finding>) {
    findings.retain(|it| it.rule != rule || !it.location.iter().any(|place| told.contains(place)));
}

struct Judged<'a> {
    tier: &'a TierEvidence,
    step: &'a StepEvidence,
    evidence: &'a Evidence,
}

impl Judged<'_> {
    fn finding(&self, rule: Rule, content: &str, message: &str) -> Finding {
        let name = &self.step.step.name;
        Finding::new(rule, &[&self.tier.name, name, content], format!("step {name} {message}"))
    }

    /// Evidence that the step owed and did not give.
    fn gap(&self, build_broke: bool) -> Option<Finding> {
        let StepEvidence { step, run, .. } = self.step;
        let (cause, message) = match &run.ending {
            Ending::TimedOut => {
                ("time-out", format!("was stopped at its limit of {} s", step.timeout_seconds))
            }
            Ending::ToolMissing(tool) => ("tool", format!("could not start: {tool}")),
            Ending::AfterFailedBuild(_) if build_broke => return None,
            Ending::AfterFailedBuild(build) => {
                ("build", format!("did not run, because step {build} fails"))
            }
            Ending::Exited(code) if lacks_report(step.kind, run) => {
                let trouble = run.report.trouble.join("; ");
                ("report", format!("exited with {code}, but {trouble}"))
            }
            Ending::Exited(_) => ("empty", no_test_ran(self.step)?),
        };
        let unloaded = run.report.failures().next().filter(|_| cause == "empty");
        let evidence = unloaded.map_or(run.tail.as_str(), |failure| failure.message());
        Some(self.finding(Rule::NoEvidence, cause, &message).showing(evidence))
    }

    /// What the step's exit code and diagnostics show, beyond the results of tests.
    fn failure(&self) -> Vec<Finding> {
        let StepEvidence { step, run, base, .. } = self.step;
        let base_diagnostics = base.trusted().map_or(&[][..], |run| &run.report.diagnostics);
        let split = diagnostics::split(&run.report.diagnostics, base_diagnostics, self.evidence);
        let (errors, warnings): (Vec<&Diagnostic>, _) =
            split.new.iter().partition(|diagnostic| diagnostic.is_error);

        let mut findings = Vec::new();
        let explained = run.report.failures().next().is_some() || has_flake(run);
        if step.kind == StepKind::Build && !errors.is_empty() {
            findings.push(self.listing(Rule::BuildFailed, &errors, "fails with", "new error"));
        } else if !errors.is_empty() {
            findings.extend(errors.iter().map(|error| self.new_error(error)));
        } else if !run.exited_cleanly() && !explained {
            findings.extend(self.failed_exit(&split));
        }
        if step.kind == StepKind::Lint {
            for (listed, noun) in [(&warnings, "new warning"), (&split.old, "old finding")] {
                if !listed.is_empty() {
                    let note = self.listing(Rule::StepFailed, listed, "reports", noun);
                    findings.push(note.weighing(Weight::Note));
                }
            }
        }
        findings
    }

    fn new_error(&self, error: &Diagnostic) -> Finding {
        let headline = diagnostics::headline(error);
        let message = match self.step.base.trusted() {
            Ok(_) => format!("reports a new error: {headline}"),
            Err(why) => format!("reports an error ({why}, so it counts as new): {headline}"),
        };
        let shown =
            std::iter::once(error.source_line.as_str()).chain(error.message.lines().skip(1));
        self.finding(Rule::StepFailed, &diagnostics::identity(error), &message)
            .at(error.location.clone())
            .showing(excerpt(&shown.collect::<Vec<_>>().join("\n"), 20))
    }

    fn listing(&self, rule: Rule, listed: &[&Diagnostic], verb: &str, noun: &str) -> Finding {
        let lines = listed.iter().map(|diagnostic| diagnostics::line(diagnostic));
        let identities: Vec<String> = listed.iter().map(|d| diagnostics::identity(d)).collect();
        let message = format!("{verb} {}", count(listed.len(), noun));
        self.finding(rule, &identities.join("\n"), &message)
            .at(listed.first().and_then(|first| first.location.clone()))
            .showing(excerpt(&lines.collect::<Vec<_>>().join("\n"), 50))
    }

    /// A failing exit code that no test and no new error explains.
    fn failed_exit(&self, split: &Split<'_>) -> Option<Finding> {
        let StepEvidence { step, run, base, .. } = self.step;
        let Ending::Exited(code) = run.ending else { return None };
        let failed =
            if step.kind == StepKind::Build { Rule::BuildFailed } else { Rule::StepFailed };
        let old_errors: Vec<&Diagnostic> =
            split.old.iter().copied().filter(|d| d.is_error).collect();
        let is_lint = step.kind == StepKind::Lint;
        let (rule, how) = match base.trusted() {
            Err(why) => (failed, format!("; {why}, so that counts as new")),
            Ok(base) if base.exited_cleanly() => (failed, ", and passed at the base".to_owned()),
            Ok(base) if !matches!(base.ending, Ending::Exited(_)) => {
                (failed, ", and gave no result at the base".to_owned())
            }
            Ok(_) if is_lint && !old_errors.is_empty() => return None,
            Ok(_) if is_lint && split.new.is_empty() && !split.old.is_empty() => return None,
            Ok(_) if !old_errors.is_empty() => {
                return Some(self.listing(
                    Rule::StillFailing,
                    &old_errors,
                    "fails with",
                    "old error",
                ));
            }
            Ok(base)
                if base.ending == run.ending
                    && split.new.is_empty()
                    && no_new_complaint(&run.complaints, &base.complaints) =>
            {
                (Rule::StillFailing, ", as it did at the base".to_owned())
            }
            Ok(_) => (failed, ", and not in the way that it failed at the base".to_owned()),
        };
        let finding = self.finding(rule, "exit", &format!("fails with exit code {code}{how}"));
        Some(finding.showing(run.tail.clone()))
    }
}
