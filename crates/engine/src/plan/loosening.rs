//! Compares the two sides' effective plans. Adding or tightening is free; all else is a finding.
//!
//! What is inside a detected step comes from the project's own settings, which have their own audit.

use std::path::Path;

use truegreen_core::{Finding, Location, Rule, StepKind};
use truegreen_policy::settings::Launch;
use truegreen_policy::{CONFIG_FILE, Config, TierConfig, VcsConfig};
use truegreen_toolchains::ToolStep;

use super::{Definition, Tier, looser_policy};
use crate::survey::Survey;

pub(crate) const DEFAULT_HOOK_RETRIES: u32 = 3;

pub(super) fn findings(
    before: &Definition,
    after: &Definition,
    survey: &Survey<'_>,
) -> Vec<Finding> {
    let mut findings = config_findings(&before.config, &after.config);
    for tier in &before.tiers {
        if is_deleted(tier, survey) {
            findings.extend(deletion(tier));
            continue;
        }
        let mut gone = Vec::new();
        for step in &tier.steps {
            match after.counterpart(tier, step) {
                _ if survives(tier, step, after) => {}
                Some((now_in, now)) => findings.extend(step_finding(tier, step, now_in, now)),
                // A detected build is left out where the test command does the building.
                None if step.step.kind == StepKind::Build
                    && !step.is_configured()
                    && !step.leaves_output => {}
                None if is_part_of_another(tier, step, after) => {}
                None => gone.push(step),
            }
        }
        if !gone.is_empty() {
            let names: Vec<&str> = gone.iter().map(|step| step.step.name.as_str()).collect();
            let runs: Vec<String> =
                gone.iter().map(|step| format!("- {}", tier.at_root(&step.step.run))).collect();
            let is_detected = !gone.iter().any(|step| step.is_configured());
            let why = displacement(tier, &before.config, &after.config).filter(|_| is_detected);
            let why = why.map(|why| format!("; {why}")).unwrap_or_default();
            let message = format!("tier {} no longer runs: {}{why}", tier.name, names.join(", "));
            let finding =
                Finding::new(Rule::PolicyChanged, &[&tier.name, &names.join(" ")], message);
            findings.push(finding.showing(runs.join("\n")).of_tier(&tier.name));
        }
    }
    findings
}

/// How an addition to the config has turned a tier's detection off, which is seldom meant.
fn displacement(tier: &Tier, before: &Config, after: &Config) -> Option<&'static str> {
    match after.tiers.iter().find(|named| named.name == tier.name) {
        Some(named) => (named.toolchain.is_none() && !named.steps.is_empty())
            .then_some("a tier with steps of its own keeps those only if it names its `toolchain`"),
        None => (before.tiers.is_empty() && !after.tiers.is_empty())
            .then_some("once the config names a tier, it must name all that are to run"),
    }
}

/// Whether a detected project is gone with all its files, none of which went elsewhere.
fn is_deleted(tier: &Tier, survey: &Survey<'_>) -> bool {
    let mut own =
        survey.change.files.iter().filter(|file| {
            file.before().is_some_and(|path| Path::new(path).starts_with(&tier.root))
        });
    !tier.root.is_empty()
        && !tier.steps.iter().any(ToolStep::is_configured)
        && !tier.exists_in(&survey.subject)
        && own.all(|file| file.after().is_none())
}

/// No setting is looser for it. Its tests went with their subject.
fn deletion(tier: &Tier) -> Option<Finding> {
    tier.steps.iter().find(|own| own.step.kind >= StepKind::Test)?;
    let message = format!("{} was removed, and its tests along with it", tier.root);
    Some(
        Finding::new(Rule::BehaviourChanged, &[&tier.root, "removed"], message).of_tier(&tier.name),
    )
}

pub(super) fn nothing_left(after: &Definition, before: &Definition) -> Option<Finding> {
    let message = "the base had steps to run, and the change leaves none";
    (after.steps().next().is_none() && before.steps().next().is_some())
        .then(|| Finding::new(Rule::NoEvidence, &["no steps"], message))
}

/// Whether the same step still runs, under any name, in the folder that its tier now has.
fn survives(tier: &Tier, step: &ToolStep, after: &Definition) -> bool {
    let mut steps =
        after.tiers.iter().filter(|now| now.root == tier.root_now()).flat_map(|now| &now.steps);
    steps.any(|now| {
        differences(step, now).is_empty()
            && (now.step.run == step.step.run || now.step.name == step.step.name)
    })
}

/// Whether a detected step's work is now done by another, as `tsc`'s is in a test script's set-up.
fn is_part_of_another(tier: &Tier, step: &ToolStep, after: &Definition) -> bool {
    let mut others =
        after.tiers.iter().filter(|now| now.root == tier.root).flat_map(|now| &now.steps);
    let is_linter = step.step.kind == StepKind::Lint && !step.is_configured();
    others.any(|other| {
        let is_named = || other.step.run.split([' ', '\'']).any(|word| word == step.step.name);
        other.runs_tests_of(step) || (is_linter && !other.is_configured() && is_named())
    })
}

/// Each as the key, the old value and the new.
fn differences(before: &ToolStep, after: &ToolStep) -> Vec<(&'static str, String, String)> {
    let (old, new) = (&before.step, &after.step);
    let is_configured = before.is_configured() || after.is_configured();
    let gains_results = (old.kind, new.kind) == (StepKind::Check, StepKind::Test);
    let same_words = old.run.split_whitespace().eq(new.run.split_whitespace());
    let keeps_reports = before.reports.iter().all(|glob| after.reports.contains(glob));
    let keys = [
        ("run", is_configured && !same_words, old.run.clone(), new.run.clone()),
        (
            "kind",
            old.kind != new.kind && !gains_results,
            old.kind.to_string(),
            new.kind.to_string(),
        ),
        ("profile", new.profile > old.profile, old.profile.to_string(), new.profile.to_string()),
        (
            "timeout",
            new.timeout_seconds > old.timeout_seconds,
            format!("{}s", old.timeout_seconds),
            format!("{}s", new.timeout_seconds),
        ),
        ("reports", !keeps_reports, before.reports.join(", "), after.reports.join(", ")),
    ];
    keys.into_iter()
        .filter(|(_, differs, ..)| *differs)
        .map(|(key, _, old, new)| (key, old, new))
        .collect()
}

fn step_finding(
    tier: &Tier,
    before: &ToolStep,
    now_in: &Tier,
    after: &ToolStep,
) -> Option<Finding> {
    let mut keys = differences(before, after);
    keys.extend(
        (tier.root_now() != now_in.root).then(|| ("root", tier.root.clone(), now_in.root.clone())),
    );
    let subject = format!("step {} of tier {}", before.step.name, now_in.name);
    let finding = changed(&subject, &keys, None)?;
    let location = after.is_configured().then(|| Location::new(CONFIG_FILE, None));
    Some(finding.at(location).of_tier(&now_in.name))
}

fn changed(subject: &str, keys: &[(&str, String, String)], line: Option<u32>) -> Option<Finding> {
    keys.first()?;
    let names = Vec::from_iter(keys.iter().map(|(key, ..)| format!("`{key}`")));
    let diff: Vec<String> =
        keys.iter().map(|(key, old, new)| format!("- {key} = {old}\n+ {key} = {new}")).collect();
    let diff = diff.join("\n");
    let message = format!("{subject} has a different or looser {}", names.join(", "));
    Some(
        Finding::new(Rule::PolicyChanged, &[subject, &diff], message)
            .at(Location::new(CONFIG_FILE, line))
            .showing(diff),
    )
}

fn config_findings(before: &Config, after: &Config) -> Vec<Finding> {
    let lowered =
        Rule::ALL.iter().filter(|rule| after.policy.level(**rule) < before.policy.level(**rule));
    let level = |config: &Config, rule| format!("{:?}", config.policy.level(rule)).to_lowercase();
    let levels: Vec<_> =
        lowered.map(|&rule| (rule.name(), level(before, rule), level(after, rule))).collect();
    let [old, new] =
        [before, after].map(|config| config.hook_retries.unwrap_or(DEFAULT_HOOK_RETRIES));
    let retries =
        Vec::from_iter((new < old).then(|| ("retries", old.to_string(), new.to_string())));

    let mut findings = Vec::from_iter(
        [changed("[rules]", &levels, None), changed("[hooks]", &retries, None)]
            .into_iter()
            .flatten(),
    );
    if after.omits_coverage && !before.omits_coverage {
        findings.extend(changed(
            "the config",
            &[("coverage", "true".into(), "false".into())],
            None,
        ));
    }
    findings.extend(changed("[agents.custom]", &redefined_agents(before, after), None));
    // A preset, where there was no table, can only give the change a base.
    if before.vcs != VcsConfig::default()
        || after.vcs.export.is_some()
        || !after.vcs.ignore.is_empty()
    {
        findings.extend(changed("[vcs]", &after.vcs.changes_from(&before.vcs), None));
    }
    findings.extend(looser_policy::findings(&before.policy, &after.policy));
    for tier in &after.tiers {
        let earlier = before.tiers.iter().find(|earlier| earlier.name == tier.name);
        findings.extend(earlier.and_then(|earlier| tier_finding(earlier, tier)));
    }
    findings
}

/// A change that defines an agent could be its own reviewer.
fn redefined_agents<'a>(before: &Config, after: &'a Config) -> Vec<(&'a str, String, String)> {
    let line = |launch: Option<&Launch>| match launch {
        Some(Launch::Acp(line) | Launch::Command(line)) => line.clone(),
        None => "none".to_owned(),
    };
    let both =
        after.agents.custom.iter().map(|(name, new)| (name, before.agents.custom.get(name), new));
    let redefined = both.filter(|(_, old, new)| *old != Some(new));
    redefined.map(|(name, old, new)| (name.as_str(), line(old), line(Some(new)))).collect()
}

fn tier_finding(before: &TierConfig, after: &TierConfig) -> Option<Finding> {
    let drops = |old: &[String], new: &[String]| old.iter().any(|item| !new.contains(item));
    // No `paths` stands for all of them.
    let narrows_paths =
        !after.paths.is_empty() && (before.paths.is_empty() || drops(&before.paths, &after.paths));
    let [old_dir, new_dir, old_name, new_name] =
        [&before.artifacts_dir, &after.artifacts_dir, &before.baseline_name, &after.baseline_name]
            .map(|value| Vec::from_iter(value.clone()));
    let (old_watch, new_watch) = (&before.watched_artifacts, &after.watched_artifacts);
    let keys = [
        ("artifacts.dir", drops(&old_dir, &new_dir), &old_dir, &new_dir),
        ("artifacts.watch", drops(old_watch, new_watch), old_watch, new_watch),
        ("baseline_name", drops(&old_name, &new_name), &old_name, &new_name),
        ("paths", narrows_paths, &before.paths, &after.paths),
        ("needs", drops(&before.needs, &after.needs), &before.needs, &after.needs),
    ];
    let keys: Vec<_> = keys
        .into_iter()
        .filter(|(_, differs, ..)| *differs)
        .map(|(key, _, old, new)| (key, format!("{old:?}"), format!("{new:?}")))
        .collect();
    changed(&format!("tier {}", after.name), &keys, Some(after.line))
}
