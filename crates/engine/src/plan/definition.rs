//! The tiers and steps that one side of a change defines.

use std::path::Path;

use truegreen_core::{Change, Finding, NotMeasured, Policy};
use truegreen_policy::Config;
use truegreen_toolchains::{self as toolchains, Machine, ToolStep};

use super::{Tier, gate_script, loosening};
use crate::Result;
use crate::survey::{Side, Survey};

/// All that one side defines, by its config and by detection.
#[derive(Default)]
pub(crate) struct Definition {
    pub config: Config,
    pub tiers: Vec<Tier>,
}

impl Definition {
    /// The definitions now and at the base, and notes on reading them.
    pub(crate) fn of_both(
        survey: &Survey<'_>,
        machine: &dyn Machine,
    ) -> Result<(Self, Self, Vec<String>)> {
        let now = Self::of(&survey.subject, survey.subject.config()?, machine);
        // An ignored config is no part of any change, and would otherwise never be compared.
        let is_compared = !survey.change.files.is_empty() || survey.subject.has_ignored_config();
        let Some(before) = survey.before.as_ref().filter(|_| is_compared) else {
            return Ok((now, Self::default(), Vec::new()));
        };
        let (config, broken) = before.config_or_defaults()?;
        let notes = broken.iter().map(|error| {
            format!("the base's {} is broken, so the defaults stand for it: {error}", error.file)
        });
        let whole =
            toolchains::reshaped_workspaces(&survey.change, [before, &survey.subject], machine);
        let is_detected = config.tiers.is_empty() && now.config.tiers.is_empty();
        let (now, mut at_base) = match is_detected && !whole.is_empty() {
            true => (
                Self::keeping_whole(&whole, &survey.subject, now.config, machine),
                Self::keeping_whole(&whole, before, config, machine),
            ),
            false => {
                let at_base = Self::keeping_whole(&now.undivided_roots(), before, config, machine);
                (now, at_base)
            }
        };
        for tier in &mut at_base.tiers {
            tier.moved_to = now.new_root_of(tier, &survey.change);
        }
        Ok((now, at_base, notes.collect()))
    }

    /// The configured roots with no other tier inside. A workspace there runs as one.
    fn undivided_roots(&self) -> Vec<String> {
        let roots = || self.config.tiers.iter().map(|tier| &tier.root);
        let is_divided =
            |root: &String| roots().any(|own| own != root && Path::new(own).starts_with(root));
        roots().filter(|root| !is_divided(root)).cloned().collect()
    }

    /// The root of one of these tiers, into which the files of a tier of the base have been moved.
    fn new_root_of(&self, old: &Tier, change: &Change) -> Option<String> {
        let moves = change.files.iter().filter_map(|file| {
            let inside = Path::new(file.before()?).strip_prefix(&old.root).ok()?;
            Some((inside, Path::new(file.after()?)))
        });
        let holds_them =
            |root: &&String| moves.clone().any(|(inside, to)| Path::new(root).join(inside) == to);
        let mut roots = self.tiers.iter().map(|tier| &tier.root);
        let has_stayed = roots.clone().any(|root| *root == old.root);
        roots.find(holds_them).filter(|_| !has_stayed).cloned()
    }

    pub(crate) fn of(side: &Side<'_>, config: Config, machine: &dyn Machine) -> Self {
        Self::keeping_whole(&[], side, config, machine)
    }

    /// The workspaces at the roots in `whole` are detected as one tier each.
    fn keeping_whole(
        whole: &[String],
        side: &Side<'_>,
        config: Config,
        machine: &dyn Machine,
    ) -> Self {
        let mut tiers = match config.tiers.as_slice() {
            [] => Vec::from_iter(
                toolchains::detect_keeping_whole(side, whole, machine)
                    .into_iter()
                    .map(Tier::detected),
            ),
            configured => configured
                .iter()
                .map(|tier| Tier::configured(tier, configured, side, machine))
                .collect(),
        };
        for tier in tiers.iter_mut().filter(|_| config.omits_coverage) {
            tier.steps.iter_mut().for_each(ToolStep::drop_coverage);
            tier.not_measured.retain(|gap| gap.what != "coverage");
            tier.not_measured.push(NotMeasured::new("coverage", "the config turns it off"));
        }
        gate_script::add_to(&mut tiers, side);
        Self { config, tiers }
    }

    pub(super) fn steps(&self) -> impl Iterator<Item = &ToolStep> {
        self.tiers.iter().flat_map(|tier| &tier.steps)
    }

    /// The stricter of the two sides' rules, and each way in which this side is the looser.
    pub(crate) fn judged_against(
        &self,
        at_base: &Self,
        survey: &Survey<'_>,
    ) -> (Policy, Vec<Finding>) {
        if survey.before.is_none() || (at_base.tiers.is_empty() && survey.change.files.is_empty()) {
            return (self.config.policy.clone(), Vec::new());
        }
        (
            self.config.policy.stricter(&at_base.config.policy),
            [loosening::findings(at_base, self, survey), gate_script::loosened(survey)].concat(),
        )
    }

    /// This side's version of a step. Its tier may have been given another name, or moved.
    pub(crate) fn counterpart(&self, tier: &Tier, step: &ToolStep) -> Option<(&Tier, &ToolStep)> {
        let named = self.tiers.iter().filter(|own| own.name == tier.name);
        let placed = self.tiers.iter().filter(|own| own.root_now() == tier.root_now());
        let mut steps =
            named.chain(placed).flat_map(|own| own.steps.iter().map(move |found| (own, found)));
        steps.find(|(own, found)| {
            found.step.name == step.step.name
                && (own.name == tier.name
                    || step.is_configured()
                    || found.is_configured()
                    || found.runner.name() == step.runner.name())
        })
    }
}
