//! One run, from its survey to the agent's first brief.

mod judging;

use std::path::PathBuf;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use truegreen_core::{count, digest};
use truegreen_policy::settings::Cover as Config;
use truegreen_system::{Means, private_folder, remove_tree};

use super::baseline::{Baseline, short};
use super::bench::{Bench, Outfit};
use super::confinement::Confinement;
use super::focus::Focus;
use super::origin::{GitHub, Local, Origin};
use super::record::{Record, Status};
use super::survey::{Survey, Surveyor};
use super::{Options, brief};
use crate::{Desk, Error, Request, Result, RoleFailed, Site};

/// Beside the baselines: the listing of the agent's bench, as its set-up left it.
const LISTING_FILE: &str = "listing.json";
/// These two are in the run's folder.
const BASELINES: &str = "baselines";
const PATCH_FILE: &str = "tests.patch";

#[derive(Serialize, Deserialize)]
pub(super) struct Run {
    options: Options,
    /// As it stood when the run began.
    config: Config,
    confinement: Confinement,
    since: Timestamp,
    /// In the run's private folder.
    baselines: PathBuf,
    /// Holds the benches. It is in the temporary folder, as tools read the settings of any folder
    /// above a project.
    holder: PathBuf,
    survey: Survey,
    /// The agent's bench.
    draft: Option<Bench>,
    record: Record,
}

impl Run {
    pub(super) fn new(options: Options, desk: &Desk<'_>) -> Result<Self> {
        let config = truegreen_engine::user_settings()?.cover;
        let confinement = Confinement::find(&config, options.no_sandbox, desk.root())?;
        let lookback_days = options.lookback_days.unwrap_or(config.lookback_days);
        let sandbox = confinement.means.name().to_owned();
        let baselines = desk.run_folder().join(BASELINES);
        fs_err::create_dir_all(&baselines)?;
        Ok(Self {
            since: Timestamp::now() - SignedDuration::from_hours(24 * i64::from(lookback_days)),
            holder: new_holder(desk)?,
            record: Record { sandbox, lookback_days, ..Record::default() },
            survey: Survey::default(),
            draft: None,
            options,
            config,
            confinement,
            baselines,
        })
    }

    pub(super) fn start(&mut self, desk: &Desk<'_>) -> Result<Request> {
        if self.confinement.means == Means::Nothing {
            desk.note("the target's code runs with no sandbox, and can reach all that you can");
        }
        let origin = self.origin(desk)?;
        (self.record.repository, self.record.base) =
            (origin.name(), origin.default_branch().into());
        let commit = head_of(&*origin)?;
        if let Some(ended) = self.look_at(&commit, &*origin, desk)? {
            return Ok(ended);
        }
        let (head, _) = self.survey.ground()?;
        let baseline = Baseline::open(&self.baselines, head)?;
        let mut bench = Bench::lay_out(self.holder.join("draft"), &baseline, &self.outfit(desk))?;
        let listing = serde_json::to_vec(&baseline.listing_of(&bench.tree())?.entries);
        fs_err::write(self.baselines.join(LISTING_FILE), listing.map_err(std::io::Error::other)?)?;
        let script = bench.open_to(self.confinement.for_agent(&self.config, &self.holder))?;
        self.draft = Some(bench);
        desk.progress(format!("Found {}; asking for tests", count(self.survey.gaps.len(), "gap")));
        brief::first(&self.survey, &self.options.focus, &script, desk)
    }

    /// Makes `commit` the run's head, and surveys it. Returns the end, if there is nothing to add.
    fn look_at(
        &mut self,
        commit: &str,
        origin: &dyn Origin,
        desk: &Desk<'_>,
    ) -> Result<Option<Request>> {
        let branch = format!("test/coverage-{}", short(commit));
        (self.record.base_sha, self.record.branch) = (commit.to_owned(), branch.clone());
        if let Some(published) = origin.published(&branch, commit)? {
            self.record.published = published;
            let headline = format!("This commit has its tests already: {}", self.record.place());
            return Ok(Some(self.record.finish(Status::Existing, headline)));
        }
        if origin.commit_of(&branch)?.is_some() {
            return Ok(Some(self.branch_taken()));
        }
        let Self { since, baselines, holder, options, .. } = &*self;
        let (outfit, focus) = (self.outfit(desk), Focus::new(&options.focus));
        let surveyor = Surveyor { desk, origin, outfit, since: *since, focus, baselines, holder };
        self.survey = surveyor.survey(commit)?;
        self.record.take_in(&self.survey);
        Ok(match &self.survey.obstacle {
            Some(why) => {
                let headline =
                    format!("The gap could not be measured: {}\n{SETUP_HINT}", why.trim_end());
                Some(self.record.finish(Status::NotMeasured, headline))
            }
            None => self.survey.gaps.is_empty().then(|| self.no_gap()),
        })
    }

    fn no_gap(&mut self) -> Request {
        let days = count(self.record.lookback_days as usize, "day");
        let merges = format!("{} of the last {days}", count(self.survey.merges.len(), "merge"));
        let within = if self.options.focus.is_empty() { "" } else { " within the focus" };
        let why = match self.survey.ground {
            _ if self.survey.merges.is_empty() => format!("nothing was merged in the last {days}"),
            None => format!("the {merges} left no production code{within}"),
            Some(_) => {
                format!("no untested line or missed mutant was seen in the {merges}{within}")
            }
        };
        self.record.finish(Status::NoGap, format!("No material gap, so no pull request: {why}."))
    }

    fn branch_taken(&mut self) -> Request {
        let headline = format!(
            "The branch {} exists, and this run did not make it. It was left as it is.\n\
             An earlier run leaves one if it is aborted, or if its pull request is closed.\n\
             Open a pull request from it yourself, or delete it and run this again.",
            self.record.branch
        );
        self.record.finish(Status::BranchTaken, headline)
    }

    pub(super) fn give_up(&mut self, failed: &RoleFailed) -> Request {
        self.record.finish(Status::AgentFailed, format!("Nothing was published, as {failed}"))
    }

    pub(super) fn site(&self) -> Option<Site> {
        self.draft.as_ref().map(Bench::site)
    }

    /// On the user's project, where `desk` is on the agent's site.
    pub(super) fn own_desk<'a>(&self, desk: &Desk<'a>) -> Result<Desk<'a>> {
        desk.at(&Site { folder: self.confinement.project.clone(), sandbox: None })
    }

    pub(super) fn clear_away(&self) {
        [&self.holder, &self.baselines].into_iter().for_each(|folder| _ = remove_tree(folder));
    }

    /// One that was written by a step that did not finish, so that no outcome names it.
    pub(super) fn untold_patch(&self, desk: &Desk<'_>) -> Option<PathBuf> {
        let patch = desk.run_folder().join(PATCH_FILE);
        (self.record.patch.is_none() && patch.exists()).then_some(patch)
    }

    /// After a run that was killed before it was first saved.
    pub(super) fn clear_away_unsaved(desk: &Desk<'_>) {
        let folders = new_holder(desk).into_iter().chain([desk.run_folder().join(BASELINES)]);
        folders.for_each(|folder| _ = remove_tree(&folder));
    }

    fn origin<'a>(&self, desk: &'a Desk<'a>) -> Result<Box<dyn Origin + 'a>> {
        Ok(match self.options.local {
            true => Box::new(Local::open(desk, self.config.default_branch.as_deref())?),
            false => Box::new(GitHub::open(desk, &self.config, desk)?),
        })
    }

    fn outfit<'a>(&'a self, desk: &'a Desk<'_>) -> Outfit<'a> {
        let lender = self.options.local.then(|| desk.root());
        Outfit { config: &self.config, confinement: &self.confinement, lender }
    }
}

const SETUP_HINT: &str = "The tests run in a sandbox. `[cover] setup` installs what they need, \
    and `env`, `readable` and `network` let more through.";

/// Empty, in place of any that an earlier run in this project left.
fn new_holder(desk: &Desk<'_>) -> Result<PathBuf> {
    let id = digest([desk.root().as_os_str().as_encoded_bytes()]);
    Ok(private_folder(&format!("truegreen-cover-{}", &id[..8]))?)
}

fn head_of(origin: &dyn Origin) -> Result<String> {
    origin.commit_of(origin.default_branch())?.ok_or_else(|| {
        let message = format!("{} has no commit on {}", origin.name(), origin.default_branch());
        Error::new("snapshot", message, "there is nothing to test yet")
    })
}
