//! Measures the gap that recent merges have left at one commit.

use std::path::Path;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use truegreen_core::mutation::MutantStatus;
use truegreen_core::{NotMeasured, Outcome, Rule, StepKind, count};
use truegreen_engine::study::{Inquiry, Study};

use super::baseline::{Baseline, Head};
use super::bench::{Bench, Outfit};
use super::focus::Focus;
use super::gap::{self, Gap};
use super::merges::{self, Merge};
use super::origin::{MOST_MERGES, Origin};
use crate::{Desk, Error, Result};

/// The agent picks among these, and only they count in the proof.
const MOST_GAPS: usize = 12;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Survey {
    pub merges: Vec<Merge>,
    /// The widest first.
    pub gaps: Vec<Gap>,
    pub not_measured: Vec<NotMeasured>,
    /// Why no gap could have been seen, if that is so.
    pub obstacle: Option<String>,
    /// Of the test steps.
    pub commands: Vec<String>,
    /// Absent where there was nothing to run the tests for.
    pub ground: Option<(Head, Bench)>,
}

pub(super) struct Surveyor<'a> {
    pub desk: &'a Desk<'a>,
    pub origin: &'a dyn Origin,
    pub outfit: Outfit<'a>,
    pub since: Timestamp,
    pub focus: Focus,
    pub baselines: &'a Path,
    pub holder: &'a Path,
}

impl Surveyor<'_> {
    pub(super) fn survey(&self, commit: &str) -> Result<Survey> {
        let Self { desk, origin, focus, .. } = self;
        let mut survey = Survey { merges: origin.merges(commit, self.since)?, ..Survey::default() };
        if survey.merges.len() > MOST_MERGES {
            survey.merges.truncate(MOST_MERGES);
            desk.note(format!("only the latest {MOST_MERGES} merges were read"));
        }
        desk.progress(format!(
            "Read {} into {}",
            count(survey.merges.len(), "merge"),
            origin.default_branch()
        ));
        if survey.merges.is_empty() {
            return Ok(survey);
        }
        let head = origin.fetch(commit, self.baselines)?;
        let baseline = Baseline::open(self.baselines, &head)?;
        let mut lines = merges::place(&mut survey.merges, &baseline);
        focus.misses(&survey.merges, &baseline).into_iter().for_each(|miss| desk.note(miss));
        focus.narrow(&mut lines, &survey.merges, &baseline);
        if lines.is_empty() {
            return Ok(survey);
        }

        let merged = count(lines.values().map(|lines| lines.len()).sum(), "merged line");
        desk.progress(format!("Measuring {merged} at {}", head.short()));
        let bench = Bench::lay_out(self.holder.join(head.short()), &baseline, &self.outfit)?;
        let asked =
            lines.iter().map(|(path, lines)| (path.clone(), lines.keys().copied().collect()));
        let budget_seconds = self.outfit.config.budget_seconds;
        match bench.study(Inquiry { lines: asked.collect(), budget_seconds, runs: 0 }, &[])? {
            Ok(study) => {
                survey.gaps = gap::rank(&study, (&survey.merges, &lines), &baseline, focus);
                survey.gaps.truncate(MOST_GAPS);
                survey.take_in(study);
            }
            Err(why) => survey.obstacle = Some(why),
        }
        survey.ground = Some((head, bench));
        Ok(survey)
    }
}

impl Survey {
    pub(super) fn ground(&self) -> Result<&(Head, Bench)> {
        self.ground.as_ref().ok_or(Error::OutOfStep("a reply"))
    }

    fn take_in(&mut self, study: Study) {
        let steps = study.verdict.tiers.iter().flat_map(|tier| &tier.steps);
        let tests =
            steps.filter(|step| step.kind == StepKind::Test && step.outcome != Outcome::NotRun);
        self.commands = tests.map(|step| step.run.clone()).collect();
        self.obstacle = obstacle(&study, self.gaps.is_empty());
        let untried = study.mutants.iter().filter(|it| it.status == MutantStatus::Pending).count();
        self.not_measured = study.not_measured;
        self.not_measured.extend((untried > 0).then(|| {
            NotMeasured::new(count(untried, "mutant"), "`[cover] budget` ran out before their turn")
        }));
    }
}

/// Finding no gap means something only if the tests ran, and something watched them.
fn obstacle(study: &Study, has_no_gap: bool) -> Option<String> {
    let violations = || study.verdict.violations.iter();
    let told = |rules: &[Rule]| {
        let detail = &violations().find(|it| rules.contains(&it.rule))?.detail;
        Some(format!("{}\n{}", detail.message, detail.evidence.as_deref().unwrap_or_default()))
    };
    let ledger = &study.verdict.tests;
    let is_judged = |status: MutantStatus| status.is_caught() || status.is_missed();
    let has_seen = !study.ran.is_empty() || study.mutants.iter().any(|it| is_judged(it.status));
    match () {
        () if ledger.passed == 0 && ledger.failed > 0 => {
            told(&[Rule::StillFailing, Rule::TestBroke]).or(Some("no test passes".to_owned()))
        }
        () if !has_no_gap => None,
        () => told(&[Rule::NoEvidence, Rule::BuildFailed]).or_else(|| {
            let gaps = study.not_measured.iter().map(|gap| format!("{}: {}\n", gap.what, gap.why));
            Some(gaps.collect::<String>()).filter(|why| !has_seen && !why.is_empty())
        }),
    }
}
