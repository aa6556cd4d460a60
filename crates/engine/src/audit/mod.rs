//! The static half of a check: reading the change. `audit` is that alone, now or over history.

mod architecture;
mod history;
mod ignored;
mod signatures;
mod touched;

use std::collections::HashSet;

use truegreen_core::facts::{CodeChange, Role};
use truegreen_core::{
    Evidence, Finding, NotMeasured, Policy, Profile, StaticEvidence, Verdict, judge,
};
use truegreen_syntax::role;

pub use history::AuditedCommit;
pub(crate) use touched::complete_touched;

use crate::check::receipt;
use crate::machine::AnyMachine;
use crate::plan::{Definition, may_touch_script};
use crate::survey::{Against, Survey, changed_lines};
use crate::{Engine, Result};

/// What reading a change showed.
#[derive(Default)]
pub(crate) struct Reading {
    pub code: CodeChange,
    pub evidence: StaticEvidence,
    /// Findings that explain no test's result.
    pub findings: Vec<Finding>,
    pub not_measured: Vec<NotMeasured>,
}

impl Reading {
    pub(crate) fn of(survey: &Survey<'_>, policy: &Policy) -> Result<Self> {
        let (change, after) = (&survey.change, &survey.subject);
        // Subversion's ignore lists can change though no file does.
        let may_differ = !change.files.is_empty() || survey.project.vcs().is_some();
        let Some(before) = survey.before.as_ref().filter(|_| may_differ) else {
            return Ok(Self { findings: survey.findings.clone(), ..Self::default() });
        };
        let code = truegreen_syntax::gather(change, before, after);
        let settings = ignored::audit_settings(survey, before)?;

        let of_code = code
            .not_analysed
            .iter()
            .map(|gap| (truegreen_core::Location::new(&gap.path, gap.line).to_string(), gap.why));
        let gaps = of_code
            .chain(settings.not_analysed.iter().map(|(path, why)| (path.clone(), why.as_str())));
        let read: HashSet<&str> = code.before().map(|file| file.path.as_str()).collect();
        let is_unread = |path: &&str| role(path) == Role::Test && !read.contains(path);
        let changed_lines = changed_lines(change, before, after);
        let evidence = StaticEvidence {
            touched: touched::read(change, (before, after), &changed_lines, &code),
            changed_lines,
            code: truegreen_audit::audit(&code),
            has_unread_tests: change
                .files
                .iter()
                .filter_map(|file| file.before())
                .any(|path| is_unread(&path)),
            has_new_signature: signatures::any_changed(&code),
            settings: settings.findings,
        };
        let mut not_measured = gaps
            .map(|(place, why)| NotMeasured::new(format!("the audit of {place}"), why))
            .collect();
        let mut findings = survey.findings.clone();
        findings.extend(architecture::findings(policy, change, (before, after), &mut not_measured));
        Ok(Self { code, evidence, findings, not_measured })
    }
}

impl Engine {
    /// Runs nothing, and leaves no receipt.
    pub fn audit(&self, against: &Against) -> Result<Verdict> {
        self.audit_of(&Survey::take(&self.project, against)?)
    }

    pub(crate) fn audit_of(&self, survey: &Survey<'_>) -> Result<Verdict> {
        let mut evidence = Evidence { notes: survey.notes.clone(), ..Evidence::default() };
        // Editing code cannot change the plan, and working out two plans is most of an audit's time.
        let only_edits_code =
            survey.change.files.iter().all(|file| match file.before().zip(file.after()) {
                Some((before, after)) => before == after && role(after) != Role::Other,
                None => file.after().is_some_and(|added| role(added) != Role::Other),
            });
        let mut policy = survey.subject.config()?.policy;
        if !only_edits_code || may_touch_script(&survey.change) {
            let (now, at_base, notes) = Definition::of_both(survey, &AnyMachine)?;
            (policy, evidence.findings) = now.judged_against(&at_base, survey);
            evidence.notes.extend(notes);
        }
        policy.acceptances = self.acceptances()?;
        let reading = Reading::of(survey, &policy)?;
        evidence.audit = reading.evidence;
        evidence.findings.extend(reading.findings);
        evidence.not_measured =
            vec![NotMeasured::new("tests", "an audit runs nothing; `truegreen check` does")];
        evidence.not_measured.extend(reading.not_measured);
        Ok(judge(&policy, &evidence, receipt(survey, Profile::Fast, true)))
    }
}
