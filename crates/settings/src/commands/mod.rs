//! Checks that scripts, CI and Git hooks no longer run, no longer heed, or run more loosely.
//!
//! Each is reduced to the programs that it runs in the end, so renaming a job or moving a command
//! into a script changes nothing.

mod ci;
mod classify;
mod compare;
mod hooks;
pub(crate) mod runs;
mod scripts;
pub(crate) mod shell;
mod triggers;

use truegreen_core::Finding;

use self::compare::Pipeline;
use self::runs::{Collector, Context, Run};
use crate::path;
use crate::read::recipes;
use crate::side::{Side, Sides, Unreadable};
use crate::table::{Class, Role};

pub(crate) fn audit(sides: &Sides) -> Vec<Finding> {
    let mut findings = Vec::new();
    for file in &sides.change.files {
        let Some(from) = file.before().filter(|from| scripts::is_script_file(from)) else {
            continue;
        };
        let to = file.after().unwrap_or(from);
        if !path::is_foreign(from) && !sides.after.under(path::folder(to)).is_empty() {
            findings.extend(of_scripts(sides, from, to).unwrap_or_default());
        }
    }
    let compare = |old: &[Run], new: &[Run], removal: &dyn Fn(&Run) -> Class| {
        Pipeline { sides, old, new, is_runner: false, removal }.findings()
    };
    if sides.change.paths().any(ci::is_ci_file) {
        let [old, new] = on_both(sides, ci::collect);
        findings.extend(compare(&old, &new, &|_| Class::Runner));
        findings.extend(triggers::audit(sides, &new));
    }
    if sides.change.paths().any(hooks::is_hook_file) {
        let [old, new] = on_both(sides, hooks::collect);
        // A check that leaves a hook for a script is still there to be run.
        let removal = |run: &Run| {
            let has_it =
                |side| every_script(side, "").iter().any(|other| other.program == run.program);
            if has_it(&sides.after) && !has_it(&sides.before) { Class::Note } else { Class::Runner }
        };
        findings.extend(compare(&old, &new, &removal));
    }
    findings
}

fn on_both(sides: &Sides, collect: fn(&mut Collector)) -> [Vec<Run>; 2] {
    let [mut old, new] = [&sides.before, &sides.after].map(|side| {
        let mut collector = Collector::new(side);
        collect(&mut collector);
        collector.runs
    });
    // A file that can no longer be read is reported as such, and not as the loss of its checks.
    old.retain(|run| {
        let (own, called) = run.context.files.split_at(1);
        let mut files = own.iter().chain(called.iter().filter(|file| ci::is_action(file)));
        files.all(|file| sides.after.value(file).is_ok())
    });
    [old, new]
}

/// Compares each script of a file whose name says that it checks something.
fn of_scripts(sides: &Sides, from: &str, to: &str) -> Result<Vec<Finding>, Unreadable> {
    let (before, after) = (scripts::read(&sides.before, from)?, scripts::read(&sides.after, to)?);
    if before == after {
        return Ok(Vec::new());
    }
    let (mut earlier, mut later) = (Collector::new(&sides.before), Collector::new(&sides.after));
    let everything = every_script(&sides.after, to);
    let mut findings = Vec::new();
    for (name, role) in before.keys().filter_map(|name| Some((name, classify::role_by_name(name)?)))
    {
        let old = runs_of(&mut earlier, from, name);
        let remains = after.contains_key(name);
        let own = runs_of(&mut later, to, name);
        let is_main = matches!(name.as_str(), "test" | "testenv") && !path::is_peripheral(from);
        let removal = |run: &Run| {
            let is_its_job = run.role == Some(role)
                || role == Role::Gate
                || own.iter().all(|run| run.role.is_none());
            let runs_elsewhere = everything.iter().any(|other| other.program == run.program);
            match (remains, is_its_job) {
                (true, true) if role == Role::Gate && runs_elsewhere => Class::Minor,
                (true, true) => Class::Runner,
                (true, false) if runs_elsewhere && role == Role::Test => Class::Note,
                (false, _) if is_main => Class::Runner,
                _ => Class::Minor,
            }
        };
        let new = if remains { &own } else { &everything };
        findings.extend(
            Pipeline { sides, old: &old, new, is_runner: true, removal: &removal }.findings(),
        );
    }
    let old = variable_gates(&sides.before, from, &before);
    let new = variable_gates(&sides.after, to, &after);
    findings.extend(
        Pipeline { sides, old: &old, new: &new, is_runner: true, removal: &|_| Class::Note }
            .findings(),
    );
    Ok(findings)
}

/// The coverage minimums that a file's variables set. Each of its scripts holds them all.
fn variable_gates(side: &Side, file: &str, scripts: &scripts::Scripts) -> Vec<Run> {
    let mut collector = Collector::new(side);
    let mut context = Context::new(file, "", "its variables".to_owned());
    for (name, value) in scripts.values().take(1).flat_map(|script| &script.variables) {
        collector.variable(name, value, &mut context);
    }
    collector.runs
}

fn runs_of(collector: &mut Collector, file: &str, name: &str) -> Vec<Run> {
    // A shell script is most often started from the root.
    let folder = if scripts::is_shell_script(file) { "" } else { path::folder(file) };
    collector.call(file, name, &[], &Context::new(file, folder, format!("script `{name}`")));
    collector.called.clear();
    std::mem::take(&mut collector.runs)
}

/// All that the scripts beside `file` run: where a script that was renamed or moved turns up.
fn every_script(side: &Side, file: &str) -> Vec<Run> {
    let mut collector = Collector::new(side);
    let names = scripts::FILES.iter().chain(&recipes::FILES);
    let mut runs = Vec::new();
    for file in names.flat_map(|name| side.find(path::folder(file), name)) {
        for name in scripts::read(side, file).unwrap_or_default().keys() {
            runs.extend(runs_of(&mut collector, file, name));
        }
    }
    runs
}
