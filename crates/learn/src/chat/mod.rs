//! Consent that is given in the chat: the reply to a turn that ended on a question.
//!
//! [`closing_questions`] and [`plain_answer`] know nothing of skills. Whether a message is the
//! user's own is for the host's hook to say.

mod closing;
mod phrases;
mod reply;

pub use self::closing::{Question, closing_questions};
use self::phrases::Meaning;
use self::reply::Reading;
pub use self::reply::plain_answer;
use crate::front_matter::{Document, SKILL_FILE};
use crate::{Action, Draft, Intent, Library, Proposal, Result, Saved, Scope};

/// What a reply led to, for one proposal.
#[derive(Debug)]
pub enum Followed {
    Saved(Saved),
    /// With words for that.
    Rejected(String),
    /// It has a new name or scope, and still awaits a yes.
    Revised(Proposal),
    /// It got a yes that cannot count, and waits on.
    Withheld(Proposal),
}

impl Library {
    /// The proposals that an agent's last message ends on. None, if it asks anything else as well.
    pub fn asked_in(&self, message: &str) -> Vec<Proposal> {
        let pending = self.pending();
        let ids: Vec<_> = pending.iter().map(Proposal::id).collect();
        let questions = closing_questions(closing::without_command(message, &ids));
        let names: Vec<_> = pending.iter().map(|proposal| proposal.name.as_str()).collect();
        let is_ours = |question: &Question| {
            pending.iter().any(|proposal| asks(question, proposal))
                && !question.joins_more_than(&names)
        };
        let is_asked =
            |proposal: &Proposal| questions.iter().any(|question| asks(question, proposal));
        match questions.iter().all(is_ours) {
            true => pending.iter().filter(|proposal| is_asked(proposal)).cloned().collect(),
            false => Vec::new(),
        }
    }

    /// Does what the user's reply to `asked` plainly says. An unclear one leads to nothing.
    pub fn follow(
        &self,
        reply: &str,
        asked: &[Proposal],
        may_write: bool,
    ) -> Vec<Result<Followed>> {
        let Some(reading) = Reading::of(reply, &phrases::about(asked)) else { return Vec::new() };
        let is_picked = |index| reading.has(&Meaning::Pick(index));
        let picked: Vec<_> =
            (0..asked.len()).filter(|index| is_picked(*index)).map(|index| &asked[index]).collect();
        let is_plain = asked.len() == 1 || reading.has(&Meaning::All) || !picked.is_empty();
        let meant = if picked.is_empty() { asked.iter().collect() } else { picked };

        match (reading.answer, &meant[..]) {
            (_, [one]) if reading.revises(one.scope) && one.action == Action::Create => {
                let settle = |revised| match reading.answer {
                    Some(true) => self.agree(revised, may_write),
                    _ => Ok(Followed::Revised(revised)),
                };
                vec![self.revise(one, reading.name(), reading.scope()).and_then(settle)]
            }
            _ if meant.iter().any(|proposal| reading.revises(proposal.scope)) => Vec::new(),
            (Some(false), _) if reading.scope().is_none() => {
                meant.iter().map(|no| self.reject(no).map(Followed::Rejected)).collect()
            }
            // A deletion has a question to itself.
            (Some(true), _)
                if is_plain
                    && (asked.len() == 1
                        || meant.iter().all(|yes| yes.action != Action::Delete)) =>
            {
                meant.iter().map(|yes| self.agree((*yes).clone(), may_write)).collect()
            }
            _ => Vec::new(),
        }
    }

    fn agree(&self, proposal: Proposal, may_write: bool) -> Result<Followed> {
        match may_write && !self.settings.is_strict {
            true => self.approve(&proposal).map(Followed::Saved),
            false => Ok(Followed::Withheld(proposal)),
        }
    }

    /// The same steps, under every check that a new draft gets.
    fn revise(
        &self,
        proposal: &Proposal,
        name: Option<&str>,
        scope: Option<Scope>,
    ) -> Result<Proposal> {
        let mut draft = Draft { name: proposal.name.clone(), files: proposal.files.clone() };
        if let Some(name) = name {
            let document = Document::parse(&proposal.files[SKILL_FILE].text).unwrap_or_default();
            draft.set_document(Document::compose(name, document.description(), &document.body));
            name.clone_into(&mut draft.name);
        }
        let revised = self.propose(draft, scope.unwrap_or(proposal.scope), &Intent::Separate)?;
        if revised.id() != proposal.id() {
            self.records.discard(proposal)?;
        }
        Ok(revised)
    }
}

/// Whether a question names the proposal's action, skill and scope.
fn asks(question: &Question, proposal: &Proposal) -> bool {
    let verbs: &[&str] = match proposal.action {
        Action::Create => &["save", "create", "add", "store", "capture", "turn"],
        Action::Update => &["update", "add", "extend", "change"],
        Action::Merge => &["merge", "consolidate", "combine", "fold"],
        Action::Delete => &["delete", "remove"],
    };
    question.has_any(verbs)
        && question.has_any(&["skill", "skills"])
        && question.has_any(&[&proposal.name])
        && (question.has_any(&["global", "globally"]) == (proposal.scope == Scope::Global))
}
