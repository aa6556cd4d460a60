//! `init` and `baseline`: the only commands that write the project's own files.

mod draft;
mod inherited;
mod init;
mod questions;
mod reasons;
mod show;
mod suggest;
mod update;

pub use draft::Draft;
pub use init::InitOptions;
use truegreen_core::{Baseline, Profile, TierResult, Verdict};
use truegreen_policy::BASELINE_FILE;
use truegreen_policy::baseline::Document;
pub use update::{Proposal, Proposed};

use crate::machine::ThisMachine;
use crate::plan::{Definition, Tier};
use crate::survey::Side;
use crate::{CheckOptions, Engine, Error, Result};

/// The working tree, and what its three project files say. To have one, none of them is broken.
struct Setting<'a> {
    side: Side<'a>,
    definition: Definition,
    baseline: Option<Document>,
}

impl<'a> Setting<'a> {
    fn of(engine: &'a Engine) -> Result<Self> {
        let project = &engine.project;
        let side = Side::working(project, project.working_snapshot()?.into());
        let definition = Definition::of(&side, side.config()?, &ThisMachine::new(project.root()));
        let baseline = side.project_file(BASELINE_FILE)?.as_deref().map(Document::read);
        Ok(Self { side, definition, baseline: baseline.transpose()? })
    }

    fn require_baseline(&self) -> Result<&Document> {
        self.baseline.as_ref().ok_or_else(|| {
            Error::usage(
                format!("there is no {BASELINE_FILE}"),
                "`truegreen init` writes the first",
            )
        })
    }

    fn has_steps(&self) -> bool {
        self.definition.tiers.iter().any(|tier| !tier.steps.is_empty())
    }

    /// What it takes to run every step of every tier.
    fn whole_check(&self, wait: bool) -> CheckOptions {
        let steps = self.definition.tiers.iter().flat_map(|tier| &tier.steps);
        let profile = steps.map(|own| own.step.profile).fold(Profile::Full, Profile::max);
        CheckOptions { profile, wait, ..CheckOptions::default() }
    }

    /// Each tier that took part in a run, with its result.
    fn results<'v>(&self, verdict: &'v Verdict) -> impl Iterator<Item = (&Tier, &'v TierResult)> {
        let result = |tier: &Tier| verdict.tiers.iter().find(|result| result.name == tier.name);
        self.definition.tiers.iter().filter_map(move |tier| Some((tier, result(tier)?)))
    }

    /// The tier whose figures the baseline holds under `name`.
    fn tier_recorded_as(&self, baseline: &Baseline, name: &str) -> Option<&Tier> {
        self.definition.tiers.iter().find(|tier| recorded_name(baseline, tier) == Some(name))
    }
}

fn recorded_name<'a>(baseline: &'a Baseline, tier: &Tier) -> Option<&'a str> {
    let known = |name: &String| baseline.tiers.keys().find(|key| key.eq_ignore_ascii_case(name));
    tier.names().iter().find_map(known).map(String::as_str)
}

/// Even a link that leads nowhere is someone's file.
fn exists(file: &std::path::Path) -> bool {
    file.symlink_metadata().is_ok()
}
