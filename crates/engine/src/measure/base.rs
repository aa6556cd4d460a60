//! Each step's result at the base: from the store, or from a scratch tree made when first needed.

use std::collections::HashSet;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use truegreen_core::{BaseRun, Ending, Profile, StepKind, StepRun, TestStatus, Timing};
use truegreen_toolchains::ToolStep;

use super::results::Results;
use super::tree::Tree;
use super::{Lab, doubt, flakes};
use crate::plan::Tier;
use crate::survey::{Side, Survey};
use crate::{Result, TreeRole};

pub(super) struct BaseTree<'a> {
    lab: &'a Lab<'a>,
    /// Or why it could not be laid out.
    tree: OnceLock<Result<Tree<'a>, String>>,
    laying_out: Mutex<()>,
    /// The build steps that have run in the tree, by tier and name.
    built: Mutex<HashSet<(String, String)>>,
}

fn unknown(why: &str) -> BaseRun {
    BaseRun::Unknown { why: why.to_owned() }
}

/// Tests and artifacts are always compared. Any other step that is clean has nothing to compare,
/// unless it is part of a build so long that it may have slowed.
fn needs_base(step: &ToolStep, run: &StepRun, build_seconds: f64) -> bool {
    let has_figures = step.step.kind == StepKind::Test
        || run.built.is_some()
        || run.report.coverage.is_some()
        || (step.step.kind == StepKind::Build && build_seconds > Timing::LEAST_SLOWDOWN);
    let is_clean = run.exited_cleanly()
        && run
            .report
            .diagnostics
            .iter()
            .all(|found| step.step.kind == StepKind::Build && !found.is_error);
    matches!(run.ending, Ending::Exited(_)) && (has_figures || !is_clean)
}

impl<'a> BaseTree<'a> {
    pub(super) fn new(lab: &'a Lab<'a>) -> Self {
        Self { lab, tree: OnceLock::new(), laying_out: Mutex::default(), built: Mutex::default() }
    }

    /// The step as the base defines it, if that gives the same ids. Otherwise a change could make
    /// the base fail by editing the command.
    pub(super) fn definition(
        &self,
        tier: &'a Tier,
        step: &'a ToolStep,
    ) -> (&'a Tier, &'a ToolStep) {
        let own = self.lab.plan.at_base.counterpart(tier, step);
        own.filter(|(_, own)| {
            own.runner.name() == step.runner.name() && own.step.kind == step.step.kind
        })
        .unwrap_or((tier, step))
    }

    fn find(&self, before: &Side<'_>, tier: &Tier, step: &ToolStep) -> Option<BaseRun> {
        Results::of(self.lab, before).find(
            tier,
            step,
            doubt::of_dependencies(self.lab.survey, step).is_some(),
        )
    }

    /// The trusted result that is stored for a step, if there is one.
    pub(super) fn stored(&self, tier: &'a Tier, step: &'a ToolStep) -> Option<StepRun> {
        let (tier, step) = self.definition(tier, step);
        match self.find(self.lab.survey.before.as_ref()?, tier, step)? {
            BaseRun::Trusted(run) => Some(run),
            _ => None,
        }
    }

    /// The base's result for each of a tier's steps, given their `runs` on the tree under check.
    pub(super) fn results(&self, tier: &'a Tier, runs: &[StepRun]) -> Result<Vec<BaseRun>> {
        let survey = self.lab.survey;
        let builds =
            tier.steps.iter().zip(runs).filter(|(own, _)| own.step.kind == StepKind::Build);
        let build_seconds = builds.map(|(_, run)| run.seconds).sum();
        let results = tier.steps.iter().zip(runs).map(|(step, run)| match &survey.before {
            None => Ok(unknown("there is no base")),
            Some(before) if before.id == survey.subject.id => Ok(BaseRun::Trusted(run.clone())),
            Some(_) if !needs_base(step, run, build_seconds) => Ok(unknown("the base was not run")),
            Some(before) => self.result(before, tier, step, run),
        });
        results.collect()
    }

    fn result(
        &self,
        before: &Side<'_>,
        tier: &'a Tier,
        step: &'a ToolStep,
        now: &StepRun,
    ) -> Result<BaseRun> {
        let (tier, step) = self.definition(tier, step);
        if !tier.root.is_empty()
            && !tier.exists_in(before)
            && tier.exists_in(&self.lab.survey.subject)
        {
            // The change adds the whole tier, so all that it has is new.
            return Ok(BaseRun::Trusted(StepRun::without_output(Ending::Exited(0))));
        }
        let flaky = now.report.tests.iter().filter(|test| test.status == TestStatus::Flaky);
        let flaky: HashSet<&str> = flaky.map(|test| test.id.as_str()).collect();
        let lacks_a_probe = |run: &StepRun| {
            run.report
                .tests
                .iter()
                .any(|test| test.status == TestStatus::Passed && flaky.contains(test.id.as_str()))
        };
        let mut stored = self.find(before, tier, step);
        if let Some(stored) = stored.take_if(|stored| !stored.run().is_some_and(lacks_a_probe)) {
            return Ok(stored);
        }
        let tree = match self.prepare(tier, step)? {
            Ok(tree) => tree,
            Err(obstacle) => return Ok(stored.unwrap_or_else(|| unknown(&obstacle))),
        };
        let doubt = || {
            doubt::of_dependencies(self.lab.survey, step)
                .or_else(|| doubt::of_tree(self.lab.survey, tree, step))
        };
        let mut run = match stored {
            // A flake seen on other dependencies says nothing of the base.
            Some(stored) if doubt().is_some() => return Ok(stored),
            Some(BaseRun::Trusted(run)) => run,
            _ => {
                let mut run = tree.run(tier, step)?;
                flakes::rerun_failures(tree, tier, step, &mut run, [])?;
                if step.leaves_output && run.exited_cleanly() {
                    self.built().insert((tier.name.clone(), step.step.name.clone()));
                }
                run
            }
        };
        flakes::probe(tree, tier, step, &mut run, &Vec::from_iter(flaky))?;
        let doubt = doubt();
        Results::of(self.lab, before).keep(tier, step, &run, doubt.as_deref())?;
        Ok(match (&run.ending, doubt) {
            (Ending::TimedOut, _) => unknown("the base timed out"),
            (Ending::ToolMissing(why), _) => unknown(&format!("at the base, {why}")),
            (_, Some(why)) => BaseRun::Doubted { run, why },
            (_, None) => BaseRun::Trusted(run),
        })
    }

    fn built(&self) -> MutexGuard<'_, HashSet<(String, String)>> {
        self.built.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The tree, or what about the base stands in its way. A full disk or a damaged store is an
    /// error instead, as a base that is unknown shows no test to be gone.
    pub(super) fn laid_out(&self) -> Result<Result<&Tree<'a>, &String>> {
        let _turn = self.laying_out.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = self.tree.get() {
            return Ok(known.as_ref());
        }
        let Survey { before, base, .. } = self.lab.survey;
        let lay_out = |before: &Side<'_>| {
            Tree::scratch(self.lab, TreeRole::Base, &before.snapshot, base.rev.as_deref())
        };
        let tree = match before.as_ref().map(lay_out) {
            None => Err("there is no base".to_owned()),
            Some(Err(error)) if error.is_of_the_machine() => return Err(error),
            Some(tree) => tree.map_err(|error| format!("the base could not be laid out: {error}")),
        };
        Ok(self.tree.get_or_init(|| tree).as_ref())
    }

    /// The tree, after the builds that `step` may need; or else what stands in its way.
    pub(super) fn prepare(
        &self,
        tier: &Tier,
        step: &ToolStep,
    ) -> Result<Result<&Tree<'a>, String>> {
        let laid_out = self.laid_out()?;
        truegreen_system::process::check_interrupt()?;
        let tree = match laid_out {
            Ok(tree) => tree,
            Err(why) => return Ok(Err(why.clone())),
        };
        let all = if self.lab.plan.tiers.iter().any(|own| std::ptr::eq(own, tier)) {
            &self.lab.plan.tiers
        } else {
            &self.lab.plan.at_base.tiers
        };
        // Held throughout, as two tiers may need the same build.
        let mut built = self.built();
        for (owner, build) in
            builds_before(all, tier, step).filter(|(_, build)| build.leaves_output)
        {
            let name = (owner.name.clone(), build.step.name.clone());
            if !built.contains(&name) && !tree.run(owner, build)?.exited_cleanly() && build.blocks {
                return Ok(Err(format!("step {} fails at the base", build.step.name)));
            }
            built.insert(name);
        }
        Ok(Ok(tree))
    }

    /// For when the tree's files have been edited.
    pub(super) fn forget_builds(&self) {
        self.built().clear();
    }
}

/// The builds that come before `step`: those of the tiers that its own needs, and its earlier ones.
pub(super) fn builds_before<'a>(
    tiers: &'a [Tier],
    tier: &Tier,
    step: &ToolStep,
) -> impl Iterator<Item = (&'a Tier, &'a ToolStep)> {
    let own = tiers.iter().filter(|own| own.name == tier.name);
    let owners = tier.all_needs(tiers).into_iter().chain(own);
    let steps = owners.flat_map(|tier| tier.steps.iter().map(move |step| (tier, step)));
    let earlier = steps.take_while(|(owner, other)| {
        !(owner.name == tier.name && other.step.name == step.step.name)
    });
    let profile = step.step.profile.max(Profile::Auto);
    earlier.filter(move |(_, other)| {
        other.step.kind == StepKind::Build && other.step.profile <= profile
    })
}
