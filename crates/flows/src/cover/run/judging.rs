//! The rest of a run: the audit and the proof of what the agent wrote, and its publishing.

use truegreen_core::count;
use truegreen_engine::study::Inquiry;
use truegreen_system::{Difference, Snapshot};

use super::{LISTING_FILE, PATCH_FILE, Run, head_of};
use crate::cover::audit::audit;
use crate::cover::baseline::{Baseline, short, written};
use crate::cover::bench::Bench;
use crate::cover::brief::{self, Choice, Proposal};
use crate::cover::origin::{Delivery, Origin};
use crate::cover::page::Page;
use crate::cover::proof::{self, Proof, RUNS};
use crate::cover::record::{File, Status};
use crate::cover::refusal::{Reason, Refusal};
use crate::permit::is_litter;
use crate::{Desk, Error, Request, Result};

const MOST_ATTEMPTS: usize = 3;
/// How often the tests are proved again on a newer head, before the run gives up.
const MOST_MOVES: usize = 2;

impl Run {
    pub(in crate::cover) fn consider(
        &mut self,
        proposal: &Proposal,
        desk: &Desk<'_>,
    ) -> Result<Request> {
        self.record.attempts += 1;
        self.record.refusals.clear();
        if proposal.result != Choice::Tests {
            return Ok(self.without_tests(proposal));
        }
        let changes = self.draft_changes(proposal)?;
        if self.prove(&changes, proposal, desk)? {
            return self.deliver(&changes, proposal, desk).map_err(resumable);
        }
        let first = self.record.refusals.first().map(Refusal::to_string).unwrap_or_default();
        desk.progress(format!("Attempt {} was refused: {first}", self.record.attempts));
        match MOST_ATTEMPTS.saturating_sub(self.record.attempts) {
            0 => {
                let headline =
                    format!("Nothing was published: {MOST_ATTEMPTS} attempts were refused.");
                Ok(self.record.finish(Status::Refused, headline))
            }
            left => brief::again(&self.record, left, desk),
        }
    }

    fn without_tests(&mut self, proposal: &Proposal) -> Request {
        let reason = crate::tokens::redact(format!("{}\n{}", proposal.risk, proposal.why).trim());
        let (status, headline) = match proposal.result {
            Choice::Blocked => {
                (Status::Blocked, "Blocked: testing this needs a change to production code")
            }
            _ => (Status::Declined, "No gap was found worth a test"),
        };
        let quoted: String = reason.lines().flat_map(|line| ["\n  > ", line]).collect();
        self.record.reason = Some(reason);
        self.record
            .finish(status, format!("{headline}, says the agent. Nothing was published.{quoted}"))
    }

    fn baseline(&self) -> Result<Baseline> {
        Baseline::open(&self.baselines, &self.survey.ground()?.0)
    }

    fn draft_changes(&self, proposal: &Proposal) -> Result<Vec<Difference>> {
        let folder =
            self.draft.as_ref().map(Bench::tree).filter(|it| it.is_dir() && !it.is_symlink());
        let folder = folder.ok_or_else(|| {
            Error::new(
                "state",
                "the snapshot is gone",
                "run `truegreen flow abort`, and start again",
            )
        })?;
        let mut then = Snapshot::default();
        let listing = fs_err::read(self.baselines.join(LISTING_FILE))?;
        then.entries = serde_json::from_slice(&listing).map_err(std::io::Error::other)?;
        let is_listed =
            |path: &str| proposal.files.iter().any(|listed| listed.trim().ends_with(path));
        self.baseline()?.changes_in(&folder, &then, |path| is_litter(path) && !is_listed(path))
    }

    /// Records the proof, or the refusals. Only what passes the audit is ever run.
    fn prove(
        &mut self,
        changes: &[Difference],
        proposal: &Proposal,
        desk: &Desk<'_>,
    ) -> Result<bool> {
        (self.record.proof, self.record.title, self.record.body) = (None, None, None);
        self.record.refusals = audit(changes, &proposal.files, &self.baseline()?);
        if !self.record.refusals.is_empty() {
            return Ok(false);
        }
        desk.progress(format!(
            "The audit passed {}; proving the tests",
            count(changes.len(), "file")
        ));
        let gaps = proof::follow(&self.survey.gaps, changes);
        let (lines, budget_seconds) = (proof::lines_of(&gaps), self.config.budget_seconds);
        let study = self
            .survey
            .ground()?
            .1
            .study(Inquiry { lines, budget_seconds, runs: RUNS }, changes)?;
        let unrun = |why: String| {
            vec![Refusal::new(Reason::Broke, "the tests could not be run").showing(Some(&why))]
        };
        match study.map_err(unrun).and_then(|study| Proof::of(&study, &gaps)) {
            Ok(proof) => self.record.proof = Some(proof),
            Err(refusals) => self.record.refusals = refusals,
        }
        Ok(self.record.proof.is_some())
    }

    /// Safe to repeat after any failure: a branch that holds these very tests is taken up again.
    fn deliver(
        &mut self,
        changes: &[Difference],
        proposal: &Proposal,
        desk: &Desk<'_>,
    ) -> Result<Request> {
        let origin = self.origin(desk)?;
        for moves in 0.. {
            let (baseline, head) = (self.baseline()?, self.survey.ground()?.0.clone());
            let Page { title, body, message } =
                self.write_up(&baseline, changes, proposal, desk)?;
            let latest = head_of(&*origin)?;
            let tip = origin.commit_of(&self.record.branch)?;
            if latest == head.commit || tip.is_some() {
                let (tree, branch) = (baseline.tree_with(changes)?, self.record.branch.clone());
                // Read anew, so that a run can go on where the repository has no drafts.
                let is_draft = truegreen_engine::user_settings()?.cover.draft;
                let (baseline, head) = (&baseline, &head);
                let delivery = Delivery {
                    baseline,
                    head,
                    changes,
                    tree,
                    branch,
                    title,
                    body,
                    message,
                    is_draft,
                };
                return self.publish(&delivery, tip, &*origin);
            }
            desk.note(format!(
                "{} moved from {} to {}",
                self.record.base,
                head.short(),
                short(&latest)
            ));
            if moves == MOST_MOVES {
                break;
            }
            if let Some(ended) = self.look_at(&latest, &*origin, desk)? {
                return Ok(ended);
            }
            if !self.still_applies(changes)? || !self.prove(changes, proposal, desk)? {
                break;
            }
        }
        let headline = format!(
            "Nothing was published: {} moved on, and the tests were not proved there. Run this again.",
            self.record.base
        );
        Ok(self.record.finish(Status::HeadMoved, headline))
    }

    fn still_applies(&self, changes: &[Difference]) -> Result<bool> {
        let baseline = self.baseline()?;
        let each =
            changes.iter().map(|change| Ok(baseline.content(&change.path)? == change.before));
        Ok(each.collect::<Result<Vec<bool>>>()?.into_iter().all(|is_same| is_same))
    }

    /// Keeps the tests as a patch, so that no later failure loses them.
    fn write_up(
        &mut self,
        baseline: &Baseline,
        changes: &[Difference],
        proposal: &Proposal,
        desk: &Desk<'_>,
    ) -> Result<Page> {
        let files = written(changes).zip(changes).map(|((path, content), change)| File {
            path: path.to_owned(),
            bytes: content.bytes.len(),
            is_new: change.before.is_none(),
        });
        self.record.files = files.collect();
        let patch = self.record.patch.insert(desk.run_folder().join(PATCH_FILE));
        fs_err::write(patch, baseline.vault.patch_to(&baseline.tree_with(changes)?)?)?;
        let proof = self.record.proof.as_ref().ok_or(Error::OutOfStep("tests without a proof"))?;
        let page = Page::of(proposal, &self.record, proof);
        (self.record.title, self.record.body) = (Some(page.title.clone()), Some(page.body.clone()));
        Ok(page)
    }

    fn publish(
        &mut self,
        delivery: &Delivery<'_>,
        tip: Option<String>,
        origin: &dyn Origin,
    ) -> Result<Request> {
        if let Some(tip) = &tip
            && !origin.holds_only(tip, delivery)?
        {
            return Ok(self.branch_taken());
        }
        // The operator may have changed their mind since the run began.
        let may_publish = self.config.publish && truegreen_engine::user_settings()?.cover.publish;
        if self.options.dry_run || !may_publish {
            let why = if may_publish { "this is a dry run" } else { "`[cover] publish` is off" };
            let Delivery { title, body, branch, .. } = delivery;
            let headline = format!(
                "The tests are proved, and not published to {branch}, as {why}.\n\n{title}\n\n{body}"
            );
            return Ok(self.record.finish(Status::DryRun, headline));
        }
        self.record.commit = Some(tip.map_or_else(|| origin.create_branch(delivery), Ok)?);
        self.record.published = origin.propose(delivery)?;
        let headline = format!("The tests are proved, and proposed in {}", self.record.place());
        Ok(self.record.finish(Status::Created, headline))
    }
}

fn resumable(error: Error) -> Error {
    match error {
        Error::Other { code, message, hint } if code.starts_with("github") => {
            Error::new(code, message, format!("{hint}; `truegreen flow next` then goes on"))
        }
        other => other,
    }
}
