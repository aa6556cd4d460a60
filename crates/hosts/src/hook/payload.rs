//! What a host sends on standard input. The hosts differ mostly in how they spell the keys.

use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::PathBuf;

use serde_json::{Map, Value};
use truegreen_core::decode;

use crate::{Event, Host};

/// Room for any file that a model writes in one call.
const MOST_BYTES: u64 = 16 << 20;

const CONVERSATION: &[&str] = &["conversation_id", "session_id", "sessionId", "sessionID"];

pub(super) struct Payload(Map<String, Value>);

impl Payload {
    /// Fails, with the reason, for input that no host is known to send at `event`.
    pub(super) fn read(mut input: impl Read, event: Event) -> Result<Self, &'static str> {
        let mut bytes = Vec::new();
        input.by_ref().take(MOST_BYTES + 1).read_to_end(&mut bytes).or(Err("is unreadable"))?;
        if bytes.len() as u64 > MOST_BYTES {
            // A host whose write is cut off may take that for a crash.
            _ = std::io::copy(&mut input, &mut std::io::sink());
            return Err("is over 16 MiB");
        }
        let text = decode(&bytes).ok_or("is not text")?;
        if text.trim().is_empty() {
            return Err("is empty");
        }
        let payload = Self(serde_json::from_str(&text).or(Err("is not a JSON object"))?);
        payload.fits(event).then_some(payload).ok_or("has an unknown shape")
    }

    fn fits(&self, event: Event) -> bool {
        let names: &[&str] = match event {
            Event::Start => &["SessionStart"],
            Event::Prompt => {
                &["UserPromptSubmit", "BeforeAgent", "beforeSubmitPrompt", "userPromptSubmitted"]
            }
            Event::Tool => &["PreToolUse", "BeforeTool", "beforeShellExecution"],
            Event::Stop => &["Stop", "AfterAgent", "agentStop", "SubagentStop"],
        };
        match self.0.get("hook_event_name") {
            Some(name) => name.as_str().is_some_and(|name| {
                names.iter().chain([&event.name()]).any(|known| known.eq_ignore_ascii_case(name))
            }),
            None => {
                self.text(CONVERSATION).is_some()
                    || self.0.get("loop_count").is_some_and(Value::is_u64)
            }
        }
    }

    fn text(&self, keys: &[&str]) -> Option<&str> {
        keys.iter().find_map(|key| self.0.get(*key)?.as_str().filter(|text| !text.is_empty()))
    }

    /// Cursor and Copilot also run the hooks in Claude's settings.
    pub(super) fn sender(&self, installed_for: Host) -> Host {
        let has = |key| self.0.contains_key(key);
        let is_set = |name| std::env::var_os(name).is_some();
        let in_cursor = is_set("CURSOR_VERSION") && !is_set("CLAUDE_CODE_ENTRYPOINT");
        match installed_for {
            Host::Claude if has("cursor_version") || has("workspace_roots") || in_cursor => {
                Host::Cursor
            }
            Host::Claude if has("timestamp") && !has("permission_mode") => Host::Copilot,
            host => host,
        }
    }

    pub(super) fn conversation(&self) -> &str {
        self.text(CONVERSATION).unwrap_or_default()
    }

    pub(super) fn working_folder(&self) -> Option<PathBuf> {
        self.text(&["cwd"]).map(PathBuf::from)
    }

    pub(super) fn workspace(&self) -> Option<PathBuf> {
        self.0.get("workspace_roots")?.get(0)?.as_str().map(PathBuf::from)
    }

    pub(super) fn prompt(&self) -> &str {
        self.text(&["prompt"]).unwrap_or_default()
    }

    /// False where the host says that it sent the prompt itself, as for a schedule or a notice.
    pub(super) fn is_typed(&self) -> bool {
        matches!(self.text(&["source"]), None | Some("user" | "sdk"))
    }

    /// What the agent said last, at a stop. Empty where the host does not tell.
    pub(super) fn last_message(&self) -> &str {
        self.text(&["last_assistant_message", "prompt_response"]).unwrap_or_default()
    }

    /// The tool's name and its arguments.
    pub(super) fn tool(&self) -> (&str, Value) {
        let arguments = match self.0.get("tool_input").or_else(|| self.0.get("toolArgs")) {
            Some(text @ Value::String(json)) => {
                serde_json::from_str(json).unwrap_or_else(|_| text.clone())
            }
            Some(arguments) => arguments.clone(),
            // Cursor's hook for the shell alone has the command at the top.
            None => Value::Object(self.0.clone()),
        };
        (self.text(&["tool_name", "toolName"]).unwrap_or_default(), arguments)
    }

    pub(super) fn is_of_a_subagent(&self) -> bool {
        let event = self.text(&["hook_event_name"]).unwrap_or_default();
        self.text(&["agent_id"]).is_some() || event.eq_ignore_ascii_case("SubagentStop")
    }

    /// Claude stops while its subagents are still at work, and again when they are done.
    pub(super) fn is_unfinished(&self) -> bool {
        let mut tasks =
            self.0.get("background_tasks").and_then(Value::as_array).into_iter().flatten();
        matches!(self.text(&["status"]), Some("aborted" | "error"))
            || tasks.any(|task| task["type"] == "subagent")
    }

    /// Our plugin says so when what it took for a stop was followed by a tool call.
    pub(super) fn takes_back(&self) -> bool {
        self.0.get("takes_back") == Some(&Value::Bool(true))
    }

    /// `None` if the host does not say.
    pub(super) fn is_planning(&self, host: Host) -> Option<bool> {
        let mode = self.text(&["permission_mode", "composer_mode"]);
        let said = mode.map(|mode| matches!(mode, "plan" | "ask"));
        match host {
            Host::Codex if said != Some(true) => self.is_planning_by_transcript().or(said),
            _ => said,
        }
    }

    /// Codex gives its mode only in the transcript, at the start of each turn.
    fn is_planning_by_transcript(&self) -> Option<bool> {
        const TAIL: i64 = 4 << 20;
        let mut file = std::fs::File::open(self.text(&["transcript_path"])?).ok()?;
        // That fails for a shorter file, which is then read whole.
        _ = file.seek(SeekFrom::End(-TAIL));
        is_planning_in(file.take(TAIL.unsigned_abs()))
    }
}

pub(super) fn is_planning_in(transcript: impl Read) -> Option<bool> {
    let lines = BufReader::new(transcript).split(b'\n');
    let lines = lines.map_while(Result::ok).filter_map(|line| String::from_utf8(line).ok());
    let turn = lines
        .filter(|line| line.contains("\"turn_context\""))
        .filter_map(|line| serde_json::from_str::<Value>(&line).ok())
        .filter(|entry| entry["type"] == "turn_context")
        .last()?;
    Some(turn["payload"]["collaboration_mode"]["mode"] == "plan")
}
