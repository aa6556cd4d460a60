//! Puts a runner in the place of a step's own, to keep that to some of its tests.

use truegreen_core::{Coverage, Diagnostic, Report, TestResult};

use crate::runner::ByExitCode;
use crate::{Invocation, Runner, Site, ToolStep};

/// How the `whole` runner is started and read, once it is not to run everything.
pub(super) trait Restriction: Send + Sync + 'static {
    fn invocation(&self, whole: &dyn Runner, site: &Site<'_>, only: &[&TestResult]) -> Invocation;

    fn covering(
        &self,
        _whole: &dyn Runner,
        _site: &Site<'_>,
        _only: &[&TestResult],
    ) -> Option<Invocation> {
        None
    }

    fn read(&self, whole: &dyn Runner, site: &Site<'_>, surveyed: &[String]) -> Report;
}

pub(super) fn restrict(step: &mut ToolStep, restriction: impl Restriction) {
    let whole = std::mem::replace(&mut step.runner, Box::new(ByExitCode(Invocation::default())));
    step.runner = Box::new(Restricted { whole, restriction });
}

/// Mutants are tried with whole steps, so what only they need is not passed on.
struct Restricted<R> {
    whole: Box<dyn Runner>,
    restriction: R,
}

impl<R: Restriction> Runner for Restricted<R> {
    fn name(&self) -> &'static str {
        self.whole.name()
    }

    fn invocation(&self, site: &Site<'_>, only: &[&TestResult]) -> Invocation {
        self.restriction.invocation(&*self.whole, site, only)
    }

    fn covering(&self, site: &Site<'_>, only: &[&TestResult]) -> Option<Invocation> {
        self.restriction.covering(&*self.whole, site, only)
    }

    fn coverage(&self, site: &Site<'_>) -> Coverage {
        self.whole.coverage(site)
    }

    fn survey(&self, site: &Site<'_>) -> Vec<String> {
        self.whole.survey(site)
    }

    fn read(&self, site: &Site<'_>, surveyed: &[String]) -> Report {
        self.restriction.read(&*self.whole, site, surveyed)
    }

    fn exit_code_is_final(&self) -> bool {
        self.whole.exit_code_is_final()
    }

    fn can_narrow(&self) -> bool {
        self.whole.can_narrow()
    }

    fn resume(&self, ended: &Site<'_>, so_far: &Report) -> Option<Invocation> {
        self.whole.resume(ended, so_far)
    }

    fn may_hold(&self, test: &TestResult, path: &str, tier_root: &str) -> bool {
        self.whole.may_hold(test, path, tier_root)
    }

    fn compile_errors(&self, report: &Report) -> Vec<Diagnostic> {
        self.whole.compile_errors(report)
    }

    fn reproduce(&self, test: &TestResult) -> Option<String> {
        self.whole.reproduce(test)
    }
}
