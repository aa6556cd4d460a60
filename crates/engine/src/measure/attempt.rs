//! One start of a step's command: its folders, its process, and what it reported.

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use truegreen_core::{Ending, Files, StepKind, StepRun, TestResult, complaints, digest, excerpt};
use truegreen_syntax::trace_go;
use truegreen_system::platform::inodes;
use truegreen_system::process::{self, Job};
use truegreen_system::{Scratch, Shelf, Store, os_path, remove_tree};
use truegreen_toolchains::{self as toolchains, Invocation, Site, ToolStep, Tracing};

use super::Lab;
use super::placing::{Placer, keep_source};
use super::relocate::Relocation;
use super::tree::Tree;
use crate::gate::Within;
use crate::plan::Tier;
use crate::{Result, TreeRole};

const TAIL_LINES: usize = 25;

/// Gives each invocation its own log and output folder, in the order that they ran.
static INVOCATIONS: AtomicUsize = AtomicUsize::new(0);

pub(super) struct Attempt<'a> {
    tree: &'a Tree<'a>,
    tier: &'a Tier,
    step: &'a ToolStep,
    out: PathBuf,
    cache: PathBuf,
    log: PathBuf,
    pub timeout: Duration,
}

impl<'a> Attempt<'a> {
    pub(super) fn new(
        tree: &'a Tree<'a>,
        tier: &'a Tier,
        step: &'a ToolStep,
        timeout: Duration,
    ) -> Result<Self> {
        let number = INVOCATIONS.fetch_add(1, Ordering::Relaxed) + 1;
        let label = format!("{}-{}-{}", tree.role.name(), tier.name, step.step.name);
        let label: String = label
            .chars()
            .take(80)
            .map(|c| if c.is_ascii_alphanumeric() { c } else { '-' })
            .collect();
        let caches = tree.lab.survey.project.store().folder(Shelf::Cache);
        let out = tree.lab.folder.join(format!("out-{number}"));
        fs_err::create_dir(&out)?;
        let follows_base = matches!(tree.role, TreeRole::Replay | TreeRole::Mutant);
        let owner = if follows_base { TreeRole::Base } else { tree.role };
        let root = step.cache_root.as_ref().unwrap_or(&tier.root);
        let cache = caches.join(format!("{}-{}", owner.name(), &digest([root])[..8]));
        Store::mark_used(&cache);
        Ok(Self {
            tree,
            tier,
            step,
            out,
            cache,
            log: tree.lab.folder.join(format!("{number}-{label}.log")),
            timeout,
        })
    }

    pub(super) fn site(&self) -> Site<'_> {
        let project = self.tree.lab.survey.project.root();
        let tree = self.tree.scratch.as_ref().map_or(project, Scratch::as_seen);
        Site {
            project,
            tree,
            on_disk: self.tree.on_disk(),
            tier_root: &self.tier.root,
            out: &self.out,
            cache: &self.cache,
            placed: inodes::changed,
        }
    }

    /// Runs the step with its coverage tool, if it has one.
    pub(super) fn run_covered(&self, only: &[&TestResult]) -> Result<StepRun> {
        let (site, runner) = (self.site(), &self.step.runner);
        let covering = self.step.collects_coverage().then(|| runner.covering(&site, only));
        let Some(invocation) = covering.flatten() else {
            return self.run(runner.invocation(&site, only));
        };
        let tracing = self.trace_tests(&site)?;
        let mut run = self.run(tracing.lay_over(&site, invocation))?;
        run.seconds = (run.seconds - site.reporting_seconds()).max(0.0);
        let coverage = run.report.coverage.insert(runner.coverage(&site));
        if run.ending == Ending::TimedOut || !run.report.trouble.is_empty() {
            coverage.note("the tests did not all run to their end");
        }
        self.placer(&site).apply(&mut run.report);
        if let Some(coverage) = &mut run.report.coverage {
            coverage.files.retain(|path, _| !self.step.leaves_to_another_tier(path));
            keep_source(coverage, site.tier_root);
            coverage.tests.extend(tracing.read(&site));
        }
        Ok(run)
    }

    /// Prepares the test files that the step's coverage tool would pass over.
    fn trace_tests(&self, site: &Site<'_>) -> Result<Tracing> {
        let mut tracing = Tracing::default();
        let own = self.files().under(site.tier_root).iter();
        for path in own.filter(|path| Tracing::suits(self.step, path)) {
            // Read from the tree itself, as a copy must be of the very file that it stands in for.
            let text = std::fs::read_to_string(os_path(site.on_disk, path)).unwrap_or_default();
            if let Some(traced) = trace_go(&text, &Tracing::function(path), Tracing::IMPORTS) {
                tracing.add(site, path, &traced.text, traced.lines)?;
            }
        }
        Ok(tracing)
    }

    fn files(&self) -> &dyn Files {
        let survey = self.tree.lab.survey;
        let before = survey.before.as_ref().filter(|_| self.tree.role == TreeRole::Base);
        before.unwrap_or(&survey.subject)
    }

    fn placer<'s>(&'s self, site: &'s Site<'s>) -> Placer<'s> {
        Placer::new(site, self.files())
    }

    pub(super) fn run(&self, mut invocation: Invocation) -> Result<StepRun> {
        let (site, runner) = (self.site(), &self.step.runner);
        if self.tree.scratch.is_some() {
            toolchains::isolate(&site, &mut invocation);
        }
        let Lab { survey, plan, .. } = self.tree.lab;
        invocation.env.push(Within::step(survey.project, site.tree, &plan.tiers).variable());
        for (name, content) in &invocation.files {
            let file = self.out.join(name);
            file.parent().map(fs_err::create_dir_all).transpose()?;
            fs_err::write(file, content)?;
        }
        let surveyed = runner.survey(&site);
        let relocation = Relocation::new(&site);
        let finished = process::run(&Job {
            line: &relocation.line_into_tree(&invocation.launched()),
            folder: &os_path(site.tree, site.tier_root),
            env: &relocation.environment(&invocation),
            timeout: self.timeout,
            log: &self.log,
            transcript: invocation.transcript.map(|name| self.out.join(name)),
            view: self.tree.scratch.as_ref().and_then(Scratch::view),
        })?;

        let mut run =
            StepRun::without_output(finished.exit_code.map_or(Ending::TimedOut, Ending::Exited));
        run.seconds = finished.elapsed.as_secs_f64();
        run.log = Some(self.log.to_string_lossy().into_owned())
            .filter(|_| !self.tree.lab.survey.project.store().is_temporary());
        // The tests that finished before a time-out still show what broke. Half a lint shows nothing.
        if run.ending != Ending::TimedOut || self.step.step.kind == StepKind::Test {
            run.report = runner.read(&site, &surveyed);
        }
        relocation.apply(&mut run.report);
        self.placer(&site).apply(&mut run.report);
        if let Some(leak) = toolchains::leak(&site) {
            self.tree.seen_leak.get_or_init(|| leak);
        }
        if run.exited_cleanly() && runner.exit_code_is_final() {
            run.report.diagnostics.iter_mut().for_each(|found| found.is_error = false);
        }
        let has_no_result = self.step.step.kind == StepKind::Test && run.report.executed() == 0;
        if !run.exited_cleanly() || !run.is_complete() || has_no_result {
            self.read_log(&mut run, &relocation)?;
        }
        Ok(run)
    }

    /// For a run that nobody will look into, as there is one for each mutant.
    pub(super) fn run_without_log(&self, invocation: Invocation) -> Result<StepRun> {
        let run = self.run(invocation)?;
        _ = std::fs::remove_file(&self.log);
        Ok(StepRun { log: None, ..run })
    }

    fn read_log(&self, run: &mut StepRun, relocation: &Relocation<'_>) -> Result<()> {
        let output = relocation.text(&String::from_utf8_lossy(&fs_err::read(&self.log)?));
        let for_people: Vec<&str> = output
            .lines()
            .filter(|line| !line.starts_with("{\"") && !line.trim().is_empty())
            .collect();
        let tail = &for_people[for_people.len().saturating_sub(TAIL_LINES)..];
        run.tail = excerpt(&tail.join("\n"), TAIL_LINES);
        if matches!(run.ending, Ending::Exited(1..)) && run.report.failures().next().is_none() {
            run.complaints = complaints(&for_people.join("\n"));
            let found_nothing = run.report.tests.is_empty() && run.report.diagnostics.is_empty();
            if let Some(tool) = tail
                .iter()
                .rev()
                .take(6)
                .find_map(|line| missing_tool(line))
                .filter(|_| found_nothing)
            {
                run.ending = Ending::ToolMissing(format!(
                    "{tool} was not found; install it, or put it on PATH"
                ));
            }
        }
        Ok(())
    }
}

impl Drop for Attempt<'_> {
    fn drop(&mut self) {
        _ = remove_tree(&self.out);
    }
}

/// The program or module that a shell, make or `python -m` says it could not find.
fn missing_tool(line: &str) -> Option<&str> {
    let (speaker, rest) = line.trim_end().split_once(": ")?;
    let speaker = speaker.rsplit('/').next()?;
    if speaker.starts_with("python") {
        return rest.strip_prefix("No module named ");
    }
    let endings: &[&str] = match speaker {
        _ if speaker.starts_with("make") || speaker == "env" => {
            &[": No such file or directory", ": Command not found"]
        }
        _ if speaker.ends_with("sh") => &[": not found", ": command not found"],
        _ => &[],
    };
    endings.iter().find_map(|ending| rest.strip_suffix(ending))?.rsplit(": ").next()
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_launcher_can_report_a_missing_tool() {
        for (line, tool) in [
            ("/bin/sh: 1: rspec: not found", Some("rspec")),
            ("run.sh: line 3: bats: command not found", Some("bats")),
            ("make: prove: No such file or directory", Some("prove")),
            ("/usr/bin/python3: No module named nose", Some("nose")),
            ("error: user 7: not found", None),
            ("cat: data.txt: No such file or directory", None),
        ] {
            assert_eq!(super::missing_tool(line), tool, "{line}");
        }
    }
}
