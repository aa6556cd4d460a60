//! The second stage: the tiers and steps of each side, and which of them this run takes.

mod definition;
pub(crate) mod gate_script;
mod loosening;
mod looser_policy;
mod reach;
mod select;
mod tier;

pub(crate) use definition::Definition;
pub(crate) use gate_script::{is_script, may_touch_script};
pub(crate) use loosening::DEFAULT_HOOK_RETRIES;
pub(crate) use tier::Tier;
use truegreen_core::{Finding, NotMeasured, Policy, Profile, StepKind};
use truegreen_policy::{Config, ConfigError, TierConfig};
use truegreen_toolchains::Machine;

use crate::survey::Survey;
use crate::{CheckOptions, Error, Result};

pub(crate) struct Plan {
    /// The selected tiers, with the selected steps, as the tree under check defines them.
    pub tiers: Vec<Tier>,
    /// The one asked for, or `full` for a large change.
    pub profile: Profile,
    /// Empty when the change is.
    pub at_base: Definition,
    pub policy: Policy,
    /// The config of the tree under check.
    pub config: Config,
    /// The ways in which the change loosens the gate.
    pub findings: Vec<Finding>,
    pub partial: bool,
    pub notes: Vec<String>,
    pub not_measured: Vec<NotMeasured>,
}

impl Plan {
    pub(crate) fn make(
        survey: &Survey<'_>,
        options: &CheckOptions,
        machine: &dyn Machine,
    ) -> Result<Self> {
        let (now, mut at_base, mut notes) = Definition::of_both(survey, machine)?;
        for tier in &now.config.tiers {
            refuse_if_unusable(tier, &now, survey)?;
        }
        if now.steps().chain(at_base.steps()).next().is_none() {
            let skipped = now
                .tiers
                .iter()
                .flat_map(|tier| &tier.not_measured)
                .map(|gap| format!(" ({}: {})", gap.what, gap.why));
            return Err(Error::NoSteps(
                skipped.fold(survey.project.root().display().to_string(), |text, gap| text + &gap),
            ));
        }
        let (policy, mut findings) = now.judged_against(&at_base, survey);
        findings.extend(loosening::nothing_left(&now, &at_base));

        notes.extend(unmatched_names(&now));
        let is_detected = now.config.tiers.is_empty();
        let Definition { config, mut tiers } = now;
        let script = gate_script::Script::take_from(&mut tiers);
        let oversize = select::oversize(survey, &policy.limits)
            .filter(|_| options.profile == Profile::Auto && options.tiers.is_empty());
        let profile = if oversize.is_some() { Profile::Full } else { options.profile };
        let reasons = match &oversize {
            Some(why) => select::all(&tiers, &format!("{why}, so the profile is full")),
            None if options.tiers.is_empty() => select::for_profile(&tiers, survey, profile),
            None => select::named(&tiers, &options.tiers)?,
        };
        notes.extend(oversize.map(|why| format!("{why}, so the profile is full")));
        let partial =
            profile == Profile::Fast || (!options.tiers.is_empty() && reasons.contains(&None));
        let mut tiers = select::take(tiers, reasons, survey.project.root());
        let has_main_tier = tiers.iter().any(|tier| {
            tier.root.is_empty() && tier.steps.iter().any(|found| found.step.kind == StepKind::Test)
        });
        for tier in &mut tiers {
            if let Some(before) = at_base.tiers.iter_mut().find(|before| before.name == tier.name) {
                tier.share_artifacts_with(before);
            }
            tier.hold_back_if_unbuilt(survey, machine);
            tier.keep_steps_of(profile);
            if has_main_tier && is_detected && !tier.root.is_empty() && options.tiers.is_empty() {
                tier.set_aside_if_dormant(survey);
            }
        }
        let mut not_measured = gaps_of(&mut tiers);
        if options.profile == Profile::Fast {
            notes.extend(reach::narrow(survey, &mut tiers, &mut at_base.tiers));
        }
        let is_narrowed = tiers.iter().any(|tier| tier.is_narrowed);
        tiers.retain(|tier| !tier.steps.is_empty());
        let left_out = script.put_back([&mut tiers, &mut at_base.tiers], survey, options, profile);
        let partial = partial || left_out.is_some();
        not_measured.extend(left_out);
        if tiers.is_empty() && findings.is_empty() && !is_narrowed {
            let message =
                format!("the selection has no step to run under the profile {}", options.profile);
            return Err(Error::usage(
                message,
                "see the plan with `truegreen check --profile native --dry-run`",
            ));
        }
        let mut kinds = tiers.iter().flat_map(|tier| &tier.steps).map(|found| found.step.kind);
        if !kinds.any(|kind| matches!(kind, StepKind::Test | StepKind::Check)) {
            let why = match is_narrowed {
                true => "the change reaches none",
                false => "no test step was found or selected",
            };
            not_measured.push(NotMeasured::new("tests", why));
        }
        if partial {
            notes.push("this run was partial, and does not stand for a whole check".to_owned());
        }
        Ok(Self { tiers, profile, at_base, policy, config, findings, partial, notes, not_measured })
    }

    /// What the protocol and the baseline of either side may call a tier.
    pub(crate) fn names_of(&self, tier: &Tier) -> Vec<String> {
        let at_base = &self.at_base.tiers;
        let is_gone = |old: &Tier| self.config.tiers.iter().all(|now| now.name != old.name);
        let is_renamed =
            |old: &Tier| old.root == tier.root && is_gone(old) && !self.config.tiers.is_empty();
        let has_moved = |old: &Tier| old.moved_to.as_ref() == Some(&tier.root) && is_gone(old);
        let earlier = || at_base.iter().find(|old| is_renamed(old) || has_moved(old));
        let before = at_base.iter().find(|old| old.name == tier.name).or_else(earlier);
        tier.names().into_iter().chain(before.into_iter().flat_map(Tier::names)).collect()
    }
}

/// What the tiers cannot measure, with a gap that several share told once.
fn gaps_of(tiers: &mut [Tier]) -> Vec<NotMeasured> {
    let is_only_tier = tiers.len() == 1;
    let mut gaps: Vec<(NotMeasured, Vec<&str>)> = Vec::new();
    for Tier { name, not_measured, .. } in tiers {
        for gap in not_measured.drain(..) {
            match gaps.iter_mut().find(|(known, _)| *known == gap) {
                Some((_, owners)) => owners.push(name),
                None => gaps.push((gap, vec![name])),
            }
        }
    }
    let named = gaps.into_iter().map(|(gap, owners)| match owners.len() {
        _ if is_only_tier => gap,
        ..=3 => NotMeasured { what: format!("{}: {}", owners.join(", "), gap.what), ..gap },
        many => NotMeasured { what: format!("{many} tiers: {}", gap.what), ..gap },
    });
    named.collect()
}

/// A limit or a figure under a name that no tier has binds nothing, and must not seem to.
fn unmatched_names(definition: &Definition) -> Option<String> {
    let Policy { limits, baselines, .. } = &definition.config.policy;
    let known: Vec<String> = definition.tiers.iter().flat_map(Tier::names).collect();
    let recorded = baselines.iter().flatten().flat_map(|baseline| baseline.tiers.keys());
    let named = recorded.chain(limits.rows().filter_map(|row| row.tier.as_ref()));
    let mut unknown: Vec<&str> = Vec::new();
    for name in named.map(String::as_str) {
        let mut seen = known.iter().map(String::as_str).chain(unknown.iter().copied());
        if !seen.any(|other| other.eq_ignore_ascii_case(name)) {
            unknown.push(name);
        }
    }
    unknown.first()?;
    Some(format!(
        "the protocol or baseline names {}, which no tier is called; correct the name there, or set a tier's `baseline_name`, as a first `truegreen init` does",
        unknown.join(" and ")
    ))
}

fn refuse_if_unusable(
    config: &TierConfig,
    definition: &Definition,
    survey: &Survey<'_>,
) -> Result<(), ConfigError> {
    let refusal = |message: String, hint: &str| {
        Err(ConfigError {
            file: truegreen_policy::CONFIG_FILE,
            line: config.line,
            message,
            hint: hint.to_owned(),
        })
    };
    let TierConfig { name, root, .. } = config;
    let tier = definition.tiers.iter().find(|tier| tier.name == *name);
    if !survey.is_staged && !truegreen_system::os_path(survey.project.root(), root).is_dir() {
        refusal(
            format!("the root of tier `{name}`, {root}, is not a folder"),
            "give a folder from the project's root",
        )
    } else if tier.is_some_and(|tier| tier.steps.is_empty())
        && survey.change.files.iter().all(|file| file.after().is_some())
    {
        refusal(
            format!("tier `{name}` has no steps, and none were detected"),
            &format!("set `toolchain`, or add a [[tier.{name}.step]]"),
        )
    } else {
        Ok(())
    }
}
