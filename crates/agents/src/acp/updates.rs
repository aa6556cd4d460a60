//! What an agent has said and done since it was prompted.

use std::collections::HashMap;

use agent_client_protocol::v1::schema::{
    ContentBlock, ContentChunk, MessageId, SessionId, SessionNotification, SessionUpdate, ToolCall,
    ToolCallId, ToolCallUpdate, ToolCallUpdateFields,
};
use truegreen_core::excerpt;

use crate::process::MOST_REPLY_BYTES;

const MOST_NOTES: usize = 2000;

#[derive(Default)]
pub(super) struct Updates {
    /// The session that is being prompted. What comes before a prompt is its replayed history.
    prompted: Option<SessionId>,
    /// The last message since the last tool call, and its id.
    message: (String, Option<MessageId>),
    /// A request for permission may name its call and leave the rest out.
    calls: HashMap<ToolCallId, ToolCallUpdateFields>,
    /// Why a call was refused, if the agent has done nothing since.
    refusal: Option<&'static str>,
    is_cancelled: bool,
    notes: Vec<String>,
}

impl Updates {
    pub(super) fn begin(&mut self, session: &SessionId) {
        (self.prompted, self.message) = (Some(session.clone()), Default::default());
        self.refusal = None;
    }

    pub(super) fn take_in(&mut self, news: SessionNotification) {
        if self.prompted.as_ref() != Some(&news.session_id) {
            return;
        }
        match news.update {
            SessionUpdate::AgentMessageChunk(chunk) => self.hear(chunk),
            SessionUpdate::ToolCall(ToolCall { tool_call_id, title, kind, locations, .. }) => {
                self.note(&format!("tool: {title}"));
                let known = ToolCallUpdateFields::new().title(title).kind(kind);
                self.calls.insert(tool_call_id, known.locations(locations));
                (self.message, self.refusal) = Default::default();
            }
            SessionUpdate::ToolCallUpdate(update) => _ = self.call(update),
            _ => {}
        }
    }

    /// Adapters pass on their own warnings as messages too, but give an id only to the model's.
    fn hear(&mut self, chunk: ContentChunk) {
        let ContentBlock::Text(piece) = chunk.content else { return };
        match chunk.message_id {
            id if id == self.message.1 => self.message.0.push_str(&piece.text),
            None => self.note(&format!("notice: {}", piece.text)),
            id => self.message = (piece.text, id),
        }
    }

    /// All that is known of a call, with this update.
    pub(super) fn call(&mut self, update: ToolCallUpdate) -> ToolCallUpdateFields {
        let known = self.calls.entry(update.tool_call_id).or_default();
        known.kind = update.fields.kind.or(known.kind);
        known.title = update.fields.title.or(known.title.take());
        known.locations = update.fields.locations.or(known.locations.take());
        known.clone()
    }

    pub(super) fn refuse(&mut self, why: &'static str) {
        (self.message, self.refusal) = (Default::default(), Some(why));
    }

    pub(super) fn reply(&self) -> &str {
        &self.message.0
    }

    pub(super) fn refusal(&self) -> Option<&'static str> {
        self.refusal
    }

    pub(super) fn is_too_long(&self) -> bool {
        self.reply().len() > MOST_REPLY_BYTES
    }

    /// Returns the session to tell, if one has been prompted.
    pub(super) fn cancel(&mut self) -> Option<SessionId> {
        self.is_cancelled = true;
        self.prompted.clone()
    }

    pub(super) fn is_cancelled(&self) -> bool {
        self.is_cancelled
    }

    pub(super) fn note(&mut self, text: &str) {
        if self.notes.len() < MOST_NOTES {
            self.notes.push(excerpt(text, 3));
        }
    }

    /// For the run's transcript.
    pub(super) fn account(&self) -> String {
        self.notes.iter().flat_map(|note| ["[acp] ", note, "\n"]).collect()
    }
}
