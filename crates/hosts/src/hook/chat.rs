//! When a message in the chat may stand for a person's word.
//!
//! A stop notes what the turn ended on. Whatever happens next takes that note, and only the user's
//! own message is read as a reply to it.

use truegreen_learn::Records;

use super::Call;
use super::reply::Reply;
use super::words::{SIGNATURE, inert};
use crate::{Host, skills};

/// Hosts cut a longer notice short, and what was not shown cannot be approved.
pub(super) const MOST_SHOWN_BYTES: usize = 8000;

/// No longer message is read as a reply.
const LONGEST_REPLY: usize = 1000;

/// One conversation, on one kind of question.
pub(super) struct Chat<'a> {
    pub call: &'a Call,
    pub records: Records,
    pub key: String,
}

impl<'a> Chat<'a> {
    /// `None` in a workflow's conversations, where a program does the asking.
    pub(super) fn about(subject: &str, call: &'a Call) -> Option<Self> {
        let records = skills::records().filter(|_| !truegreen_flows::is_in_a_role())?;
        Some(Self { call, records, key: format!("{subject} {}", call.conversation_id()) })
    }

    /// The ids that the last turn ended on. A subagent may work on behind a question, and leaves them.
    pub(super) fn take_awaited(&self) -> Vec<String> {
        match self.call.payload.is_of_a_subagent() {
            true => Vec::new(),
            false => self.records.take_awaited(&self.key),
        }
    }

    /// Whether it could be noted.
    pub(super) fn await_reply(&self, ids: &[String]) -> bool {
        self.records.await_reply(&self.key, ids).is_ok()
    }

    /// Whether a stop that gets this answer leaves the next word to the user.
    pub(super) fn ends_turn(&self, verdict: &Reply) -> bool {
        !matches!(verdict, Reply::SendBack { .. }) && !self.call.payload.is_unfinished()
    }

    /// At a tool call. Claude passes a scheduled prompt on as if it had been typed.
    pub(super) fn note_schedule(&self, tool: &str, prompt: Option<&str>) {
        let schedules =
            || ["cron", "schedule"].iter().any(|word| tool.to_lowercase().contains(word));
        if let Some(message) = prompt.filter(|text| text.len() <= LONGEST_REPLY && schedules()) {
            _ = self.records.note_scheduled(&self.call.place.root, message);
        }
    }

    /// The prompt, unless it is known not to come from the user.
    pub(super) fn users_message(&self) -> Option<&str> {
        let Call { payload, place, .. } = self.call;
        let is_theirs =
            payload.is_typed() && !self.records.was_scheduled(&place.root, payload.prompt());
        is_theirs.then(|| payload.prompt())
    }

    pub(super) fn is_planning(&self) -> bool {
        self.call.payload.is_planning(self.call.host) == Some(true)
    }

    /// Why a yes to what is `shown` cannot count here.
    pub(super) fn obstacle(&self, is_strict: bool, shown: &str) -> Option<&'static str> {
        if self.is_planning() {
            Some("this is plan mode")
        } else if is_strict {
            Some("`consent` is \"strict\"")
        } else if !matches!(self.call.host, Host::Claude | Host::Codex | Host::OpenCode) {
            Some("this host does not say whether it is planning")
        } else if shown.len() > MOST_SHOWN_BYTES {
            Some("it is too long to be shown here")
        } else {
            None
        }
    }
}

/// Tells the user what they are being asked, below anything that the gate has to say.
pub(super) fn show(verdict: &Reply, notice: &str) -> Reply {
    let earlier = verdict.notice().map(|notice| format!("{notice}\n")).unwrap_or_default();
    Reply::Warn(format!("{earlier}{SIGNATURE} {}", inert(notice)))
}
