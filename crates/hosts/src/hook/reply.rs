//! Our answer, in each host's protocol.

use serde_json::{Value, json};

use crate::{Event, Host};

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Reply {
    /// Lets the host go on, without a word.
    Nothing,
    /// Lets it go on, and tells the user that the work is green.
    Praise(String),
    /// Lets it go on, and tells the user what stands in the way.
    Warn(String),
    /// Lets it go on, with `context` for the agent and perhaps a `notice` for the user.
    Inform { context: String, notice: Option<String> },
    /// Refuses a stop. The `notice` is for the user.
    SendBack { reason: String, notice: String },
    /// Refuses a tool call.
    Deny(String),
}

impl Reply {
    pub(super) fn notice(&self) -> Option<&str> {
        match self {
            Self::Praise(notice) | Self::Warn(notice) | Self::SendBack { notice, .. } => {
                Some(notice)
            }
            Self::Nothing | Self::Inform { .. } | Self::Deny(_) => None,
        }
    }

    pub(super) fn for_host(&self, host: Host, event: Event) -> Value {
        match (host, self) {
            (Host::Cursor, _) => self.for_cursor(event),
            (_, Self::Nothing) => json!({}),
            (_, Self::Inform { context, notice }) => {
                let mut reply = with_context(host, event, context);
                if let Some(notice) = notice {
                    reply["systemMessage"] = notice.as_str().into();
                }
                reply
            }
            // The CLI shows a line of progress and takes it out of the reply. VS Code reads the rest.
            (Host::Copilot, Self::Praise(notice) | Self::Warn(notice)) => {
                json!({"type": "progress", "message": notice, "systemMessage": notice})
            }
            (Host::OpenCode, Self::Praise(notice)) => {
                json!({"systemMessage": notice, "is_green": true})
            }
            (_, Self::Praise(notice) | Self::Warn(notice)) => json!({"systemMessage": notice}),
            (Host::Copilot, Self::SendBack { reason, .. }) => json!({
                "decision": "block",
                "reason": reason,
                "hookSpecificOutput": {"hookEventName": "Stop", "decision": "block", "reason": reason},
            }),
            (_, Self::SendBack { reason, notice }) => {
                json!({"decision": "block", "reason": reason, "systemMessage": notice})
            }
            (Host::Gemini | Host::OpenCode, Self::Deny(reason)) => {
                json!({"decision": "deny", "reason": reason})
            }
            (Host::Claude | Host::Codex | Host::Copilot, Self::Deny(reason)) => {
                let denial =
                    json!({"permissionDecision": "deny", "permissionDecisionReason": reason});
                let mut reply = if host == Host::Copilot { denial.clone() } else { json!({}) };
                reply["hookSpecificOutput"] = denial;
                reply["hookSpecificOutput"]["hookEventName"] = "PreToolUse".into();
                reply
            }
        }
    }

    fn for_cursor(&self, event: Event) -> Value {
        match (self, event) {
            (Self::Deny(reason), _) => {
                json!({"permission": "deny", "user_message": reason, "agent_message": reason})
            }
            (Self::SendBack { reason, .. }, _) => json!({"followup_message": reason}),
            // Cursor may take a reply without these for a refusal.
            (_, Event::Tool) => json!({"permission": "allow"}),
            (_, Event::Prompt) => json!({"continue": true}),
            (Self::Praise(notice) | Self::Warn(notice), _) => json!({"user_message": notice}),
            (Self::Inform { context, .. }, _) => json!({"additional_context": context}),
            (Self::Nothing, _) => json!({}),
        }
    }
}

fn with_context(host: Host, event: Event, context: &str) -> Value {
    let name = match (event, host) {
        (Event::Start, _) => "SessionStart",
        (_, Host::Gemini) => "BeforeAgent",
        _ => "UserPromptSubmit",
    };
    let specific = json!({"hookEventName": name, "additionalContext": context});
    match host {
        Host::OpenCode => json!({"context": context}),
        Host::Copilot => json!({"additionalContext": context, "hookSpecificOutput": specific}),
        _ => json!({"hookSpecificOutput": specific}),
    }
}
