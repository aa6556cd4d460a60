//! Chooses the tiers that a run takes, and says why.

use std::path::Path;

use globset::GlobSet;
use truegreen_core::facts::Role;
use truegreen_core::{Change, Files, Limits, Metric, Profile, StepKind, paths, some_files};
use truegreen_policy::{BASELINE_FILE, CONFIG_FILE, PROTOCOL_FILE};
use truegreen_syntax::role;

use super::Tier;
use crate::survey::{Survey, edits};
use crate::{Error, Result};

/// Why each tier is chosen, if it is, in the tiers' order.
type Reasons = Vec<Option<String>>;

/// Why a change is too large for `auto`, if it is.
pub(super) fn oversize(survey: &Survey<'_>, limits: &Limits) -> Option<String> {
    let (ceiling, before) = (limits.on_all(Metric::ChangeSize).ceiling?, survey.before.as_ref()?);
    let each = survey.change.files.iter().flat_map(|file| {
        let old = file.before().and_then(|path| before.text(path)).unwrap_or_default();
        edits(&old, &file.after().and_then(|path| survey.subject.text(path)).unwrap_or_default())
    });
    let lines: usize = each.map(|edit| edit.before.len() + edit.after.len()).sum();
    (lines as f64 > ceiling)
        .then(|| format!("the change has {lines} lines, over the protocol's {ceiling}"))
}

pub(super) fn all(tiers: &[Tier], why: &str) -> Reasons {
    vec![Some(why.to_owned()); tiers.len()]
}

/// The named tiers, and those that need them.
pub(super) fn named(tiers: &[Tier], names: &[String]) -> Result<Reasons> {
    let known: Vec<&str> = tiers.iter().map(|tier| tier.name.as_str()).collect();
    if let Some(unknown) = names.iter().find(|name| !known.contains(&name.as_str())) {
        return Err(Error::usage(
            format!("there is no tier named `{unknown}`"),
            format!("the tiers are: {}", known.join(", ")),
        ));
    }
    let own = tiers.iter().map(|tier| names.contains(&tier.name).then(|| "--tier names it".into()));
    Ok(with_dependants(tiers, own.collect()))
}

/// The least that `profile` allows.
pub(super) fn for_profile(tiers: &[Tier], survey: &Survey<'_>, profile: Profile) -> Reasons {
    match () {
        () if profile >= Profile::Full => {
            all(tiers, &format!("the profile {profile} runs every tier"))
        }
        () if survey.before.is_none() => all(tiers, "there is no base, so every tier runs"),
        () if survey.change.files.is_empty() => all(tiers, "nothing changed, so every tier runs"),
        () => covering(tiers, &survey.change, profile),
    }
}

fn covering(tiers: &[Tier], change: &Change, profile: Profile) -> Reasons {
    let inputs: Vec<Inputs<'_>> = tiers.iter().map(Inputs::of).collect();
    let mut touched: Vec<Vec<&str>> = vec![Vec::new(); tiers.len()];
    let mut unclaimed = None;
    for path in change.paths() {
        let claims: Vec<Claim> = inputs.iter().map(|inputs| inputs.claim(path)).collect();
        let is_listed = claims.contains(&Claim::Listed);
        for (at, claim) in claims.iter().enumerate() {
            // A file beside a tier's folder, such as a lock file, may well be read from inside it.
            let lies_above = Path::new(&tiers[at].root).starts_with(paths::folder(path));
            if (*claim > Claim::None || (lies_above && !is_listed))
                && touched[at].last() != Some(&path)
            {
                touched[at].push(path);
            }
        }
        let has_steps = |tier: &Tier| tier.steps.iter().any(|own| own.step.profile <= profile);
        let is_claimed =
            tiers.iter().zip(&claims).any(|(tier, claim)| *claim > Claim::Loose && has_steps(tier));
        if !is_claimed || [CONFIG_FILE, PROTOCOL_FILE, BASELINE_FILE].contains(&path) {
            unclaimed.get_or_insert(path);
        }
    }
    let own = touched.iter().map(|paths| match (paths.as_slice(), unclaimed) {
        (_, Some(path)) if tiers.len() > 1 || paths.is_empty() => {
            Some(format!("{path} changed, and belongs to no one tier, so every tier runs"))
        }
        ([], _) => None,
        (paths, _) => Some(format!("{} changed", some_files(paths))),
    });
    with_dependants(tiers, own.collect())
}

fn with_dependants(tiers: &[Tier], mut reasons: Reasons) -> Reasons {
    for (at, tier) in tiers.iter().enumerate() {
        let mut chosen = tiers.iter().zip(&reasons).filter(|(_, reason)| reason.is_some());
        let need = chosen.find(|(other, _)| tier.needs.contains(&other.name));
        let need = need.map(|(other, _)| format!("it needs {}", other.name));
        reasons[at] = reasons[at].take().or(need);
    }
    reasons
}

/// The chosen tiers. One that they need is also taken, for its build alone, where the output of
/// that build may be missing.
pub(super) fn take(tiers: Vec<Tier>, reasons: Reasons, project: &Path) -> Vec<Tier> {
    let chosen = tiers.iter().zip(&reasons).filter(|(_, reason)| reason.is_some());
    let needed = chosen.flat_map(|(tier, _)| {
        tier.all_needs(&tiers).into_iter().map(|need| (need.name.clone(), tier.name.clone()))
    });
    let needed: Vec<(String, String)> = needed.collect();
    let taken = tiers.into_iter().zip(reasons).filter_map(|(mut tier, reason)| {
        tier.selected_because = reason.or_else(|| {
            let (_, dependant) = needed.iter().find(|(need, _)| *need == tier.name)?;
            let output =
                tier.artifacts.take().map(|output| project.join(tier.path_of(&output.dir)));
            let is_missing = output.map(|folder| !folder.is_dir());
            tier.steps.retain(|own| {
                own.step.kind == StepKind::Build
                    && own.leaves_output
                    && is_missing.unwrap_or(!own.is_configured())
            });
            tier.not_measured.clear();
            tier.lacks_steps = true;
            (!tier.steps.is_empty()).then(|| format!("{dependant} needs its build"))
        })?;
        Some(tier)
    });
    taken.collect()
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    None,
    /// A tier at the project's root holds every file, which is no sign that only it reads them.
    Loose,
    UnderItsRoot,
    Listed,
}

struct Inputs<'a> {
    tier: &'a Tier,
    listed: GlobSet,
}

impl<'a> Inputs<'a> {
    fn of(tier: &'a Tier) -> Self {
        // A folder's name stands for all that is in it.
        let patterns =
            tier.paths.iter().map(|glob| glob.trim_start_matches("./").trim_matches('/'));
        let patterns = patterns.flat_map(|glob| [glob.to_owned(), format!("{glob}/**")]);
        let globs = patterns.filter_map(|glob| paths::glob(&glob).ok());
        Self { tier, listed: GlobSet::new(globs).unwrap_or_default() }
    }

    fn claim(&self, path: &str) -> Claim {
        let Tier { root, paths, steps, .. } = self.tier;
        let has_tests = || steps.iter().any(|own| own.step.kind >= StepKind::Test);
        match () {
            () if self.listed.is_match(path) => Claim::Listed,
            () if !paths.is_empty() || !Path::new(path).starts_with(root) => Claim::None,
            () if !root.is_empty() || (has_tests() && role(path) != Role::Other) => {
                Claim::UnderItsRoot
            }
            () => Claim::Loose,
        }
    }
}

#[cfg(test)]
mod tests {
    use truegreen_core::{FileChange, Step};
    use truegreen_toolchains::{Detected, configured_step};

    use super::*;

    fn tier(name: &str, root: &str, paths: &[&str], needs: &[&str]) -> Tier {
        let steps = vec![configured_step(Step::new("test", StepKind::Test, "true"), Vec::new())];
        let owned = |words: &[&str]| words.iter().map(|word| (*word).to_owned()).collect();
        let tier = Tier::new(name.into(), root.into(), Detected { steps, ..Detected::default() });
        Tier { paths: owned(paths), needs: owned(needs), ..tier }
    }

    fn chosen(tiers: &[Tier], file: FileChange) -> String {
        let reasons = covering(tiers, &Change { files: vec![file] }, Profile::Auto);
        let chosen = tiers.iter().zip(reasons).filter(|(_, reason)| reason.is_some());
        chosen.map(|(tier, _)| tier.name.as_str()).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn an_edit_takes_its_tiers_and_their_dependants_and_any_doubt_takes_all() {
        let tiers = [
            tier("schema", "schema", &[], &[]),
            tier("api", "services/api", &[], &["schema"]),
            tier("web", "web", &["web/**", "assets"], &["api"]),
            tier("docs", "docs", &["docs/**", "*.md"], &[]),
        ];
        for (path, expected) in [
            ("web/app.ts", "web"),
            ("assets/img/logo.svg", "web"),
            ("schema/order.json", "schema api web"),
            ("README.md", "docs"),
            ("web/NOTES.md", "web"),
            ("website/index.html", "schema api web docs"),
            ("Makefile", "schema api web docs"),
            ("testing-protocol.md", "schema api web docs"),
        ] {
            assert_eq!(chosen(&tiers, FileChange::Edited(path.into())), expected, "{path}");
        }
        let moved = FileChange::Renamed { from: "docs/a.txt".into(), to: "web/a.txt".into() };
        assert_eq!(chosen(&tiers, moved), "web docs");
    }

    #[test]
    fn a_tier_at_the_root_does_not_hide_shared_files_from_the_others() {
        let tiers = [tier("root", "", &[], &[]), tier("web", "web", &[], &[])];
        for (path, expected) in [
            ("src/app.py", "root"),
            ("web/app.ts", "root web"),
            ("vitest.config.ts", "root web"),
            ("shared/prices.csv", "root web"),
        ] {
            assert_eq!(chosen(&tiers, FileChange::Edited(path.into())), expected, "{path}");
        }
    }
}
