//! Results of steps, kept by content, command and tools, so that a base is run only once.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use truegreen_core::{BaseRun, StepRun, TestStatus, digest};
use truegreen_system::Shelf;
use truegreen_toolchains::ToolStep;

use super::Lab;
use crate::Result;
use crate::plan::Tier;
use crate::survey::Side;

#[derive(Serialize, Deserialize)]
struct Record {
    /// The tools and packages that it ran on.
    stamp: String,
    doubt: Option<String>,
    run: StepRun,
}

/// The results for one tree.
pub(super) struct Results<'a> {
    lab: &'a Lab<'a>,
    side: &'a Side<'a>,
}

impl<'a> Results<'a> {
    pub(super) fn of(lab: &'a Lab<'a>, side: &'a Side<'a>) -> Self {
        Self { lab, side }
    }

    /// A doubted result is kept apart, so that it never displaces one that can be trusted.
    fn name(&self, tier: &Tier, step: &ToolStep, is_doubted: bool) -> String {
        let reports = step.reports.join("\n");
        let (kind, trust) =
            (step.step.kind.to_string(), if is_doubted { "doubted" } else { "trusted" });
        let whole = digest([
            env!("CARGO_PKG_VERSION"),
            &self.side.id,
            &tier.root,
            step.runner.name(),
            &kind,
            &step.step.run,
            &reports,
            &format!("{:?}", tier.output_of(step)),
            trust,
        ]);
        step.share.as_ref().map_or(whole.clone(), |share| digest([whole, share.id()]))
    }

    fn stamp(&self, tier: &Tier, step: &ToolStep) -> String {
        self.side.stamp(step, &tier.root, self.lab.machine)
    }

    /// A record that cannot be read only costs a run.
    fn read(&self, tier: &Tier, step: &ToolStep, is_doubted: bool) -> Option<Record> {
        self.lab.survey.project.store().reuse(Shelf::Results, &self.name(tier, step, is_doubted))
    }

    /// When the change has other dependencies, the result from before they were installed is the
    /// true one, and what is installed now is beside the point.
    pub(super) fn find(
        &self,
        tier: &Tier,
        step: &ToolStep,
        dependencies_changed: bool,
    ) -> Option<BaseRun> {
        let is_current = |record: &Record| record.stamp == self.stamp(tier, step);
        let trusted = self
            .read(tier, step, false)
            .filter(|record| dependencies_changed || is_current(record));
        let record = trusted.or_else(|| {
            self.read(tier, step, true).filter(|record| dependencies_changed && is_current(record))
        })?;
        Some(match record.doubt {
            Some(why) => BaseRun::Doubted { run: record.run, why },
            None => BaseRun::Trusted(record.run),
        })
    }

    pub(super) fn keep(
        &self,
        tier: &Tier,
        step: &ToolStep,
        run: &StepRun,
        doubt: Option<&str>,
    ) -> Result<()> {
        if !run.is_complete() {
            return Ok(());
        }
        let mut run = StepRun { log: None, ..run.clone() };
        let stamp = self.stamp(tier, step);
        // A test that was once seen to flake on this tree is flaky, however it did this time.
        if let Some(earlier) =
            self.read(tier, step, doubt.is_some()).filter(|earlier| earlier.stamp == stamp)
        {
            let flaky =
                earlier.run.report.tests.iter().filter(|test| test.status == TestStatus::Flaky);
            let flaky: HashSet<&str> = flaky.map(|test| test.id.as_str()).collect();
            let passed =
                run.report.tests.iter_mut().filter(|test| test.status == TestStatus::Passed);
            passed
                .filter(|test| flaky.contains(test.id.as_str()))
                .for_each(|test| test.status = TestStatus::Flaky);
        }
        let record = Record { stamp, doubt: doubt.map(str::to_owned), run };
        Ok(self.lab.survey.project.store().write(
            Shelf::Results,
            &self.name(tier, step, doubt.is_some()),
            &record,
        )?)
    }
}
