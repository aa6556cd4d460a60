//! What every run starts from: the working tree's locks, the survey and the plan.

use std::time::Instant;

use truegreen_system::Lock;
use truegreen_system::gate::UserLock;

use crate::audit::Reading;
use crate::machine::ThisMachine;
use crate::measure::Lab;
use crate::plan::Plan;
use crate::record::Run;
use crate::survey::Survey;
use crate::{CheckOptions, Engine, Progress, Result, person};

pub(crate) struct Outset<'a> {
    pub survey: Survey<'a>,
    pub machine: ThisMachine<'a>,
    pub plan: Plan,
    /// As given, but with the plan's profile, which a large change widens.
    pub options: CheckOptions,
    pub started: Instant,
    _locks: (Lock, Option<UserLock>),
}

impl Engine {
    pub(crate) fn set_out(
        &self,
        options: &CheckOptions,
        progress: &dyn Fn(Progress<'_>),
    ) -> Result<Outset<'_>> {
        let user_lock = crate::gate::lock_for_check(&self.project, options, progress)?;
        let lock = self.lock(options.wait, progress)?;
        if options.shard.is_some() || !options.merge.is_empty() {
            crate::shard::set_aside(&self.project)?;
        }
        let survey = Survey::take(&self.project, &options.against)?;
        let machine = ThisMachine::new(self.project.root());
        let mut plan = Plan::make(&survey, options, &machine)?;
        plan.policy.acceptances = self.acceptances()?;
        person::from_ci(&options.accept, &mut plan.policy);
        let options = CheckOptions { profile: plan.profile, ..options.clone() };
        Ok(Outset {
            survey,
            machine,
            plan,
            options,
            started: Instant::now(),
            _locks: (lock, user_lock),
        })
    }
}

impl Outset<'_> {
    pub(crate) fn lab<'a>(
        &'a self,
        reading: &'a Reading,
        run: &'a Run,
        progress: &'a (dyn Fn(Progress<'_>) + Sync),
    ) -> Lab<'a> {
        let Self { survey, machine, plan, options, .. } = self;
        Lab { survey, plan, options, reading, machine, folder: run.folder(), progress, post: None }
    }
}
