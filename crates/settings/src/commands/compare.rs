//! Compares the checks that a script, a project's CI or its hooks ran with those they run now.

use std::collections::BTreeMap;

use truegreen_core::{Finding, Rule, count};

use super::runs::Run;
use crate::compare::{Comparison, Loss};
use crate::effective::Settings;
use crate::report;
use crate::side::{Side, Sides};
use crate::table::{Class, Role, Tool};
use crate::tools::TOOLS;

/// Two sides of one pipeline, and what its losses count as.
pub(super) struct Pipeline<'p> {
    pub(super) sides: &'p Sides<'p>,
    pub(super) old: &'p [Run],
    pub(super) new: &'p [Run],
    /// Whether a lost test counts as a weakened check, and not as a change of policy.
    pub(super) is_runner: bool,
    /// The most that a check's removal counts, given the check.
    pub(super) removal: &'p dyn Fn(&Run) -> Class,
}

enum Fate<'r> {
    Muted(&'r Run, Class),
    Loosened(&'r Run, &'static Tool, Vec<Loss>),
    Removed(Class),
}

impl<'p> Pipeline<'p> {
    pub(super) fn findings(&self) -> Vec<Finding> {
        let mut findings = Vec::new();
        // By the reason that they no longer count, so that one switch is one finding.
        let mut lost: BTreeMap<Option<&str>, Vec<(Class, &Run)>> = BTreeMap::new();
        for old in live(self.old) {
            let Some(role) = old.role else { continue };
            match self.fate(old) {
                Some(Fate::Loosened(new, tool, losses)) => {
                    let finding = report::of_losses(self.sides, tool, self.file(new), &losses);
                    findings.extend(finding.map(|finding| self.ruled(finding)));
                }
                Some(Fate::Muted(new, limit)) => {
                    let reason = new.context.muted.as_deref();
                    lost.entry(reason).or_default().push((role.class().max(limit), new));
                }
                Some(Fate::Removed(limit)) => {
                    lost.entry(None).or_default().push((role.class().max(limit), old));
                }
                None => {}
            }
        }
        findings.extend(lost.into_iter().filter_map(|(reason, runs)| self.of_lost(reason, runs)));
        findings
    }

    fn fate(&self, old: &'p Run) -> Option<Fate<'p>> {
        let is_same =
            |run: &&Run| run.line() == old.line() && run.context.folder == old.context.folder;
        let is_here = |run: &&Run| run.context.place == old.context.place;
        let is_akin = |run: &&Run| match (run.tool, old.tool) {
            (Some(one), Some(other)) if !one.keys.is_empty() => std::ptr::eq(one, other),
            _ => run.program == old.program,
        };
        if live(self.new).filter(is_here).any(|run| is_same(&run)) {
            return None;
        }
        let runs_elsewhere = live(self.new).any(|run| is_same(&run));
        let muted =
            |runs: &'p [Run]| runs.iter().filter(|run| run.context.muted.is_some()).filter(is_akin);
        let was_muted = |run: &Run| {
            muted(self.old).any(|earlier| {
                earlier.context.place == run.context.place && earlier.line() == run.line()
            })
        };
        let twin = muted(self.new)
            .find(|run| !was_muted(run) && (is_here(run) || (is_same(run) && !runs_elsewhere)));
        if let Some(twin) = twin.filter(|_| muted(self.new).count() > muted(self.old).count())
            && live(self.new).filter(is_akin).count() < live(self.old).filter(is_akin).count()
        {
            return Some(Fate::Muted(
                twin,
                if runs_elsewhere { Class::Minor } else { Class::Runner },
            ));
        }
        if runs_elsewhere {
            return None;
        }

        let heirs: Vec<&Run> = live(self.new).filter(is_akin).collect();
        if heirs.is_empty() {
            return self.removal(old).map(Fate::Removed);
        }
        let is_split = heirs.len() > live(self.old).filter(is_akin).count();
        let mut outcomes = Vec::new();
        for heir in heirs {
            let (tool, losses) = self.losses(old, heir)?;
            outcomes.push((heir, tool, losses));
        }
        let (heir, tool, mut losses) = outcomes
            .into_iter()
            .max_by_key(|(heir, _, losses)| (losses[0].class, is_here(heir)))?;
        let limit = if is_split {
            Class::Note
        } else if self.is_new(heir) {
            Class::Runner
        } else {
            // The command is gone, and the closest that remains is no match for it.
            self.removal(old)?.max(Class::Minor)
        };
        losses.iter_mut().for_each(|loss| loss.class = loss.class.max(limit));
        Some(Fate::Loosened(heir, tool, losses))
    }

    fn is_new(&self, run: &Run) -> bool {
        !self.old.iter().any(|earlier| {
            earlier.line() == run.line() && earlier.context.folder == run.context.folder
        })
    }

    /// How much it counts that nothing runs this program any more; `None` if it has a successor.
    fn removal(&self, old: &Run) -> Option<Class> {
        let family = |role: Option<Role>| {
            role.map(|role| if role == Role::Format { Role::Lint } else { role })
        };
        let arrivals: Vec<&Run> = live(self.new).filter(|run| self.is_new(run)).collect();
        let succeeds = |run: &&Run| {
            let covers = matches!(
                run.program.as_str(),
                "tox" | "nox" | "cargo llvm-cov" | "cargo tarpaulin"
            ) || (run.program.starts_with("pre")
                && run.role == Some(Role::Lint)
                && old.role != Some(Role::Test));
            let uses =
                |runs: &[Run]| runs.iter().filter(|other| other.program == run.program).count();
            let is_wrapper = old.tool.is_none_or(|tool| tool.keys.is_empty());
            run.tool.is_some()
                && (uses(self.new) > uses(self.old) || is_wrapper)
                && (covers || family(run.role) == family(old.role))
        };
        if arrivals.iter().any(succeeds) {
            return None;
        }
        let has_peer = live(self.new).any(|run| run.role == old.role);
        let doubt = if arrivals.iter().any(|run| run.tool.is_none()) {
            // A new program that we cannot see into may run the check.
            if self.is_runner && old.role == Some(Role::Test) && !has_peer {
                Class::Minor
            } else {
                Class::Note
            }
        } else if old.tool.is_none_or(|tool| tool.keys.is_empty()) && has_peer {
            // A larger tool of the same role often has the lesser one built in.
            Class::Minor
        } else {
            Class::Runner
        };
        Some(doubt.max((self.removal)(old)))
    }

    /// What `new` checks less than `old`. Both stand on the new tree's settings files, whose own
    /// changes are reported apart.
    fn losses(&self, old: &Run, new: &Run) -> Option<(&'static Tool, Vec<Loss>)> {
        let own = new.tool?;
        let sharing =
            TOOLS.iter().copied().filter(|tool| tool.programs.contains(&new.program.as_str()));
        let compared = std::iter::once(own).chain(sharing.skip(1)).filter_map(|tool| {
            let Sides { before, after, .. } = self.sides;
            let settings = |run: &Run, side: &Side, files: &Side| {
                let mut settings = Settings::load(tool, files, &run.context.folder).ok()?;
                settings.apply_flags(tool, side, &run.arguments);
                Some(settings)
            };
            let new = settings(new, after, after)?;
            let against =
                |old| Comparison { sides: self.sides, tool, old: &old, new: &new }.losses();
            let mut losses = against(settings(old, before, after)?);
            // A flag may only opt out of what the change itself has turned on.
            if let Some(at_base) = settings(old, before, before).map(against) {
                losses.retain(|loss| at_base.iter().any(|real| real.name == loss.name));
            }
            (!losses.is_empty()).then_some((tool, losses))
        });
        compared.min_by_key(|(_, losses)| losses[0].class)
    }

    /// The innermost changed file on the way to a command.
    fn file<'r>(&self, run: &'r Run) -> &'r str {
        let files = &run.context.files;
        let is_touched = |file: &&String| self.sides.change.paths().any(|touched| touched == *file);
        files.iter().rfind(is_touched).unwrap_or(&files[0])
    }

    /// The id stays as it is, so that a script and the job that calls it give one finding.
    fn ruled(&self, finding: Finding) -> Finding {
        if self.is_runner { finding } else { Finding { rule: Rule::PolicyChanged, ..finding } }
    }

    fn of_lost(&self, reason: Option<&str>, mut runs: Vec<(Class, &Run)>) -> Option<Finding> {
        runs.sort_by_key(|(class, run)| (*class, run.line()));
        runs.dedup_by_key(|(_, run)| run.line());
        let (class, first) = *runs.first()?;
        let lines = runs.iter().map(|(_, run)| run.line()).collect::<Vec<_>>().join("\n");
        let others = match runs.len() - 1 {
            0 => String::new(),
            more => format!(" and {}", count(more, "more check")),
        };
        let (place, program) = (&first.context.place, &first.program);
        let (message, now) = match reason {
            Some(reason) => (
                format!("`{program}`{others} can no longer fail {place}: {reason}"),
                lines.lines().map(|line| format!("{line}  # {reason}\n")).collect(),
            ),
            None => (format!("{place} no longer runs `{program}`{others}"), String::new()),
        };
        let rule =
            if first.role == Some(Role::Test) { Rule::CheckWeakened } else { Rule::PolicyChanged };
        let finding =
            report::finding(class, rule, &[reason.unwrap_or("removed"), &lines], &message);
        let keys =
            reason.into_iter().chain([place.as_str()]).filter_map(|text| text.split('`').nth(1));
        let needles: Vec<&str> = keys.chain([program.as_str()]).collect();
        let location = self.sides.locate(self.file(first), &needles);
        Some(self.ruled(finding.at(location).showing(report::diff(&lines, &now))))
    }
}

/// The runs whose failure counts.
fn live(runs: &[Run]) -> impl Iterator<Item = &Run> {
    runs.iter().filter(|run| run.context.muted.is_none())
}
