//! A repository's own `quality/gate*` script, as a step of the plan.
//!
//! It runs beside the other steps, never in their place: it may check more than they do, and only
//! they can be compared test by test. It stays out of the choice of tiers, as it does its own routing.

pub(crate) mod edits;
pub(crate) mod shell;

pub(super) use edits::loosened;
use truegreen_core::{
    BaseSource, Change, Files, NotMeasured, Profile, Report, Step, StepKind, TestResult,
};
use truegreen_toolchains::{self as toolchains, Detected, Invocation, Runner, Site, ToolStep};

use super::Tier;
use crate::CheckOptions;
use crate::gate::{self, Doubt, Entry, SCRIPT_VARIABLE};
use crate::survey::{Side, Survey};

const RUNNER: &str = "gate script";

/// Gives the script a tier, unless it only calls `check`, or the config runs it already.
pub(super) fn add_to(tiers: &mut Vec<Tier>, side: &Side<'_>) {
    let step = match Entry::only(|path| side.contains(path)) {
        Err(Doubt::None) => return,
        Err(several) => {
            let mut step = step("quality/gate".to_owned());
            step.missing = Some(several.to_string());
            step
        }
        Ok(entry) => {
            let mut steps = tiers.iter().flat_map(|tier| &tier.steps);
            if steps.any(|own| shell::starts_gate(&own.step.run, entry.path))
                || has_only(side, entry, &[])
            {
                return;
            }
            step(line(entry, Profile::default(), None))
        }
    };
    let mut name = "gate".to_owned();
    while tiers.iter().any(|tier| tier.name == name) {
        name.insert_str(0, "quality-");
    }
    tiers.push(Tier::new(
        name,
        String::new(),
        Detected { steps: vec![step], ..Detected::default() },
    ));
}

/// Whether all that the script does is to call `check`, or to run lines that are among `runs`.
fn has_only(side: &Side<'_>, entry: Entry, runs: &[&str]) -> bool {
    side.text(entry.path)
        .is_some_and(|text| shell::is_shell(entry.path, &text) && shell::has_only(&text, runs))
}

pub(crate) fn is_script(tier: &Tier) -> bool {
    tier.steps.iter().any(|own| own.runner.name() == RUNNER)
}

/// The script and its parts are code by their names, and yet define a step.
pub(crate) fn may_touch_script(change: &Change) -> bool {
    change.paths().any(|path| path.starts_with("quality/"))
}

/// The script's tier, set aside while the others are chosen.
pub(super) struct Script(Option<Tier>);

impl Script {
    pub(super) fn take_from(tiers: &mut Vec<Tier>) -> Self {
        Self(tiers.pop_if(|tier| is_script(tier)))
    }

    /// Puts it after the chosen tiers, with this run's arguments on both sides. Returns the gap if
    /// this run has to do without it.
    pub(super) fn put_back(
        self,
        [chosen, at_base]: [&mut Vec<Tier>; 2],
        survey: &Survey<'_>,
        options: &CheckOptions,
        profile: Profile,
    ) -> Option<NotMeasured> {
        let mut tier = self.0?;
        let at_root = chosen.iter().filter(|tier| tier.root.is_empty() && !tier.is_narrowed);
        let runs: Vec<&str> =
            at_root.flat_map(|tier| &tier.steps).map(|own| &*own.step.run).collect();
        let gap = |why| Some(NotMeasured::new("the gate script", why));
        if entry_of(&survey.subject).is_some_and(|entry| has_only(&survey.subject, entry, &runs)) {
            return None;
        } else if gate::has_started_this(survey.project) {
            return gap("it started this check, and `gate` reports its result");
        } else if !options.tiers.is_empty() {
            return gap("--tier leaves it out");
        }
        tier.selected_because = "the repository has a gate script".to_owned();
        chosen.push(tier);

        // Left to itself, a script sees only what is not yet committed.
        let is_needed =
            survey.base.source == BaseSource::Explicit || survey.base.rev != survey.head;
        let base = survey.base.rev.as_deref().filter(|_| is_needed);
        for (tiers, side) in [(chosen, Some(&survey.subject)), (at_base, survey.before.as_ref())] {
            if let Some((tier, others)) = tiers.split_last_mut().filter(|(tier, _)| is_script(tier))
            {
                // It may well use the same build folders, ports and databases as any of them.
                tier.needs = others.iter().map(|other| other.name.clone()).collect();
                if let Some(entry) = side.and_then(entry_of) {
                    tier.steps = vec![step(line(entry, profile, base))];
                }
            }
        }
        None
    }
}

fn entry_of(side: &Side<'_>) -> Option<Entry> {
    Entry::only(|path| side.contains(path)).ok()
}

fn line(entry: Entry, profile: Profile, base: Option<&str>) -> String {
    let words = entry.command(profile, base);
    words.iter().map(|word| toolchains::quote(word)).collect::<Vec<_>>().join(" ")
}

fn step(line: String) -> ToolStep {
    let mut step =
        toolchains::configured_step(Step::new("gate", StepKind::Check, &line), Vec::new());
    step.runner = Box::new(ScriptRunner(line));
    step
}

struct ScriptRunner(String);

impl Runner for ScriptRunner {
    fn name(&self) -> &'static str {
        RUNNER
    }

    fn invocation(&self, _: &Site<'_>, _: &[&TestResult]) -> Invocation {
        let mut invocation = Invocation::default();
        invocation.line.clone_from(&self.0);
        let variables = [SCRIPT_VARIABLE, ("PYTHONDONTWRITEBYTECODE", "1")];
        invocation.env.extend(variables.map(|(name, value)| (name.to_owned(), value.to_owned())));
        invocation
    }

    fn read(&self, _: &Site<'_>, _: &[String]) -> Report {
        Report::default()
    }

    fn can_narrow(&self) -> bool {
        false
    }
}
