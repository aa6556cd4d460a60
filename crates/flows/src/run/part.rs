//! One role's part, under either driver: handing it out, undoing what was not allowed, and
//! checking the reply.

use serde_json::json;
use truegreen_core::count;
use truegreen_system::{Move, process, remove_tree};

use super::drive::Run;
use super::saved::{Part, Step};
use crate::agent::with_history;
use crate::permit::{enforce, is_litter};
use crate::phrasing::first_few;
use crate::{
    Assignment, Desk, Ending, Error, Event, Exchange, Fault, Outcome, Permit, Replied, Reply,
    Result, RoleFailed, Turn, Undone, Work, Workflow, reply, tokens,
};

/// In the run's folder, for a subagent to read.
pub(super) const PROMPT_FILE: &str = "prompt.md";
const LOG_FILE: &str = "agent.log";
/// How many files a note names.
const MOST_NAMED: usize = 5;

impl<W: Workflow> Run<'_, W> {
    pub(super) fn hand_out(&self, assignment: Assignment, workflow: &W) -> Result<Part> {
        let desk = self.desk(workflow)?;
        let values = json!({
            "prompt": assignment.prompt,
            "permit": assignment.permit.sentence(),
            "schema": format!("{:#}", assignment.schema),
        });
        let fresh = || format!("{}-{}", assignment.role, self.saved.requests + 1);
        Ok(Part {
            prompt: self.put_to(&assignment, &desk.prompt("frame", &values)?),
            before: desk.checkpoint()?,
            folder: match assignment.on_copy {
                true => desk.project().read_only_copy()?,
                false => desk.root().to_owned(),
            },
            session: assignment.session.clone().unwrap_or_else(fresh),
            is_correction: false,
            work: Work::default(),
            assignment,
        })
    }

    fn put_to(&self, assignment: &Assignment, prompt: &str) -> String {
        let prompt = tokens::scrub(prompt);
        self.transcript.entry(&format!("To the {}", assignment.role), &prompt);
        prompt
    }

    pub(super) fn leave_to_caller(&mut self, part: &Part) -> Result<()> {
        let earlier = self.saved.sessions.get(&part.session).map_or(&[][..], Vec::as_slice);
        fs_err::write(self.folder.join(PROMPT_FILE), with_history(earlier, &part.prompt))?;
        self.save()
    }

    /// Has our own agent play the part.
    pub(super) fn play(&mut self, part: Part) -> Result<()> {
        let role = part.assignment.role;
        let sandbox = self.workflow()?.site().and_then(|site| site.sandbox);
        let agent = self.agent.take().map_or_else(|| self.runs.hire(&self.saved.driver), Ok)?;
        let (agent, log) = (self.agent.insert(agent), self.folder.join(LOG_FILE));
        let said = agent.ask(&Turn {
            role,
            session: &part.session,
            earlier: self.saved.sessions.get(&part.session).map_or(&[], Vec::as_slice),
            prompt: &part.prompt,
            folder: &part.folder,
            sandbox: sandbox.as_ref(),
            may_write: part.assignment.permit != Permit::Nothing,
            time_limit: self.saved.time_limit.unwrap_or_else(|| agent.time_limit(role)),
            env: &super::role::variables(role, self.runs.store()),
            withheld: &tokens::withheld(),
            log: &log,
        });
        self.take_log();
        if let Err(interrupted) = process::check_interrupt() {
            self.agent = None;
            _ = process::despite_interrupt(|| self.clear_up_after(part));
            return Err(interrupted.into());
        }
        self.hear(part, said)
    }

    pub(super) fn take_log(&self) {
        let log = self.folder.join(LOG_FILE);
        if let Some(bytes) = std::fs::read(&log).ok().filter(|bytes| !bytes.is_empty()) {
            self.transcript.entry("The agent's log", &String::from_utf8_lossy(&bytes));
        }
        _ = remove_tree(&log);
    }

    /// Makes a part that was cut short fit to be played again. The next agent is not blamed for what
    /// is undone here, which may be the user's own work of since.
    pub(super) fn clear_up_after(&mut self, mut part: Part) -> Result<()> {
        self.take_log();
        let workflow = self.workflow()?;
        let desk = self.desk(&workflow)?;
        if let Some(outcome) = heed_moves(&desk, &part)? {
            return self.end(outcome);
        }
        self.hold_to_permit(&desk, &part, &workflow)?;
        if part.assignment.on_copy {
            part.folder = desk.project().read_only_copy()?;
        }
        self.saved.step = Step::Play(Box::new(part));
        self.save()
    }

    pub(super) fn hear(&mut self, mut part: Part, said: Result<String, Fault>) -> Result<()> {
        let (role, workflow) = (part.assignment.role, self.workflow()?);
        let said = said.map(|text| tokens::scrub(&text));
        let told = said.clone().unwrap_or_else(|fault| format!("(It {fault}.)"));
        self.transcript.entry(&format!("From the {role}"), &told);

        let desk = self.desk(&workflow)?;
        if let Some(outcome) = heed_moves(&desk, &part)? {
            return self.end(outcome);
        }
        let work = self.hold_to_permit(&desk, &part, &workflow)?;
        part.work.absorb(work);
        // A kill from here on must not forget that something was undone.
        self.saved.step = Step::Play(Box::new(part.clone()));
        self.save()?;

        let desk = self.desk(&workflow)?;
        let heard = match &said {
            Ok(text) => vetted(text, &part, &workflow, &desk)?.map_err(Fault::Malformed),
            Err(fault) => Err(fault.clone()),
        };
        let (session, prompt) = (part.session.clone(), part.prompt.clone());
        let step = match heard {
            Ok(reply) => Step::Advance(Event::Replied(Replied { reply, work: part.work })),
            Err(Fault::Malformed(objection)) if said.is_ok() && !part.is_correction => {
                let schema = format!("{:#}", part.assignment.schema);
                let values = json!({"objection": objection, "schema": schema});
                let prompt = self.put_to(&part.assignment, &desk.prompt("correction", &values)?);
                Step::Play(Box::new(Part { prompt, is_correction: true, ..part }))
            }
            Err(fault) => {
                let fault = fault.redacted();
                Step::Advance(Event::RoleFailed(RoleFailed { role, fault, work: part.work }))
            }
        };
        if let Ok(reply) = said {
            self.saved.sessions.entry(session).or_default().push(Exchange { prompt, reply });
        }
        self.go_to(step)
    }

    /// A role may be right to remove or replace the user's uncommitted work, so that stands.
    /// The work is saved, as nothing else has it once the next run forgets the checkpoints.
    fn hold_to_permit(&self, desk: &Desk<'_>, part: &Part, workflow: &W) -> Result<Work> {
        let work = undo_the_rest(desk, part, workflow)?;
        let began = self.saved.began.as_ref();
        let Some(began) = began.filter(|_| !work.kept.is_empty() && workflow.site().is_none())
        else {
            return Ok(work);
        };
        let kept = desk.changes_since(&part.before)?;
        let (paths, patch): (Vec<_>, String) =
            desk.project().discarded_by(&kept, began)?.into_iter().unzip();
        if !paths.is_empty() {
            let file = desk.unused_file("discarded", "patch");
            fs_err::write(&file, patch)?;
            desk.note(format!(
                "the {} removed or replaced the uncommitted work in {}; that is kept in {}",
                part.assignment.role,
                listed(paths.into_iter()),
                file.display()
            ));
        }
        Ok(work)
    }
}

fn listed(files: impl Iterator<Item = String>) -> String {
    first_few(files, MOST_NAMED, |more| count(more, "more file")).join(", ")
}

fn vetted(
    text: &str,
    part: &Part,
    workflow: &impl Workflow,
    desk: &Desk<'_>,
) -> Result<Result<Reply, String>> {
    let reply = match reply::read(text, &part.assignment.schema) {
        Ok(reply) => reply,
        objection => return Ok(objection),
    };
    match workflow.vet(&reply, desk) {
        Ok(None) => Ok(Ok(reply)),
        Ok(Some(objection)) | Err(Error::Reply(objection)) => Ok(Err(objection)),
        Err(error) => Err(error),
    }
}

fn undo_the_rest(desk: &Desk<'_>, part: &Part, workflow: &impl Workflow) -> Result<Work> {
    let Assignment { role, permit, on_copy, .. } = &part.assignment;
    let mut work = enforce(desk, permit, &part.before, &|edit| workflow.rule_on(edit))?;
    if !work.undone.is_empty() {
        let named = work.undone.iter().map(|it| format!("{} ({})", it.path, it.why));
        let kept = work
            .patches
            .iter()
            .map(|it| format!("; `git apply` restores them from {}", it.display()));
        let (named, kept) = (listed(named), kept.collect::<String>());
        desk.note(format!("changes that the {role} may not make were undone: {named}{kept}"));
    }
    if *on_copy {
        let edited = desk.project().edits_to_copy()?.into_iter().filter(|path| !is_litter(path));
        let why = "it was written in the read-only copy, which is thrown away";
        work.undone.extend(edited.map(|path| Undone { path, why: why.to_owned() }));
    }
    Ok(work)
}

/// The user's branch, index and stash are never written, so a move in them can only be told of.
/// After a grave one the files are no longer the run's, and undoing them would do more harm.
fn heed_moves(desk: &Desk<'_>, part: &Part) -> Result<Option<Outcome>> {
    let Some(moved) = desk.project().move_since(&part.before)? else { return Ok(None) };
    let name = |branch: &Option<String>| branch.clone().unwrap_or("a detached HEAD".to_owned());
    let (what, is_grave) = match &moved {
        Move::Switched { from, to } => {
            (format!("the tree was switched from {} to {}", name(from), name(to)), true)
        }
        Move::Rewound => ("the branch's history was rewritten".to_owned(), true),
        Move::StashedWork => ("uncommitted work was stashed".to_owned(), true),
        Move::Stashed => ("the stash changed".to_owned(), false),
        Move::Committed => ("a commit was made".to_owned(), false),
        Move::Staged => ("files were staged".to_owned(), false),
    };
    let when = format!("while the {} worked, {what}", part.assignment.role);
    if !is_grave {
        desk.note(format!("{when}; that stands, and only the files are held to its permit"));
        return Ok(None);
    }
    let mut summary = format!("The run has stopped: {when}.\nNothing was undone, or checked.");
    let uncommitted = desk.project().uncommitted_at(&part.before)?;
    if !uncommitted.is_empty() {
        let patch = desk.unused_file("uncommitted", "patch");
        fs_err::write(&patch, uncommitted)?;
        summary += &format!(" What was uncommitted before that is in {}", patch.display());
    }
    Ok(Some(Outcome::new(Ending::NeedsPerson, summary)))
}
