//! The requests of one turn: the handshake, the session, its mode and model, and the prompt.

use agent_client_protocol::schema::ProtocolVersion;
use agent_client_protocol::v1::ConnectionTo;
use agent_client_protocol::v1::schema::{
    self, AgentCapabilities, Implementation, InitializeRequest, LoadSessionRequest,
    NewSessionRequest, PromptRequest, ResumeSessionRequest, SessionConfigKind, SessionConfigOption,
    SessionConfigOptionCategory, SessionConfigSelectOptions, SessionId,
    SetSessionConfigOptionRequest, SetSessionModeRequest, StopReason,
};
use agent_client_protocol::{Agent, Error, UntypedMessage, is_incoming_transport_closed};
use serde_json::json;
use truegreen_core::excerpt;
use truegreen_flows::{Fault, Turn};

use super::{Answer, Player, Shared};
use crate::process::{crashed, too_long};

/// Some hosts end their turn at a refusal, and are then told to go on, this many times.
const MOST_REFUSALS: usize = 5;

type Link = ConnectionTo<Agent>;

pub(super) enum Trouble {
    Fault(Fault),
    /// Its exit code and its log say why.
    Gone,
}

impl From<Fault> for Trouble {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

pub(super) struct Session<'a> {
    pub player: &'a Player<'a>,
    pub turn: &'a Turn<'a>,
    pub earlier: Option<String>,
    pub updates: Shared,
}

struct Opened {
    id: SessionId,
    options: Option<Vec<SessionConfigOption>>,
}

impl Session<'_> {
    pub(super) async fn play(&self, agent: &Link) -> Result<Answer, Trouble> {
        let able = self.greet(agent).await?;
        let (opened, prompt) = match self.take_up(agent, &able).await {
            Some(opened) => (opened, self.turn.prompt.to_owned()),
            None => (self.open(agent).await?, self.turn.prompt_with_history()),
        };
        // A session that was taken up may have lost either.
        self.set_mode(agent, &opened).await?;
        self.set_model(agent, &opened).await?;
        let text = self.prompt(agent, &opened.id, prompt).await?;
        Ok(Answer { text, session: opened.id.to_string() })
    }

    async fn greet(&self, agent: &Link) -> Result<AgentCapabilities, Trouble> {
        let us = Implementation::new("truegreen", env!("CARGO_PKG_VERSION"));
        let request = InitializeRequest::new(ProtocolVersion::V1).client_info(us);
        let hello = agent.send_request(request).block_task().await;
        let hello = hello.map_err(|error| self.refusal("it refused the handshake", &error))?;
        Ok(hello.agent_capabilities)
    }

    async fn open(&self, agent: &Link) -> Result<Opened, Trouble> {
        let new = agent.send_request(NewSessionRequest::new(self.turn.folder)).block_task().await;
        let new = new.map_err(|error| self.refusal("it could not open a session", &error))?;
        Ok(Opened { id: new.session_id, options: new.config_options })
    }

    async fn take_up(&self, agent: &Link, able: &AgentCapabilities) -> Option<Opened> {
        let (id, folder) = (SessionId::new(self.earlier.clone()?), self.turn.folder);
        let options = if able.session_capabilities.resume.is_some() {
            let resumed = agent.send_request(ResumeSessionRequest::new(id.clone(), folder));
            resumed.block_task().await.map(|session| session.config_options)
        } else if able.load_session {
            let loaded = agent.send_request(LoadSessionRequest::new(id.clone(), folder));
            loaded.block_task().await.map(|session| session.config_options)
        } else {
            Err(Error::method_not_found())
        };
        let note = |error: &Error| {
            let note = format!("a new session is given the earlier exchange: {}", said(error));
            self.updates.get().note(&note);
        };
        Some(Opened { id, options: options.inspect_err(note).ok()? })
    }

    async fn set_mode(&self, agent: &Link, opened: &Opened) -> Result<(), Trouble> {
        let Some(preset) = self.player.preset else { return Ok(()) };
        let mode = preset.mode(self.turn.may_write);
        let set = agent.send_request(SetSessionModeRequest::new(opened.id.clone(), mode));
        let refused = |error| self.refusal(&format!("it refused the mode `{mode}`"), &error);
        set.block_task().await.map(drop).map_err(refused)
    }

    async fn set_model(&self, agent: &Link, opened: &Opened) -> Result<(), Trouble> {
        let Some(model) = self.player.model else { return Ok(()) };
        let mut options = opened.options.iter().flatten();
        let option = options.find(|it| it.category == Some(SessionConfigOptionCategory::Model));
        let id = opened.id.clone();
        let set = match option {
            Some(option) => {
                let request = SetSessionConfigOptionRequest::new(id, option.id.clone(), model);
                agent.send_request(request).block_task().await.map(drop)
            }
            // Gemini has only the request that came before options.
            None => {
                let choice = json!({"sessionId": id, "modelId": model});
                let request = UntypedMessage::new("session/set_model", choice).map_err(crashed)?;
                agent.send_request(request).block_task().await.map(drop)
            }
        };
        let offered = option.map(|option| format!(" (it offers {})", values(option).join(", ")));
        let what = format!("it refused the model `{model}`{}", offered.unwrap_or_default());
        set.map_err(|error| self.refusal(&what, &error))
    }

    async fn prompt(
        &self,
        agent: &Link,
        id: &SessionId,
        mut text: String,
    ) -> Result<String, Trouble> {
        for _ in 0..=MOST_REFUSALS {
            self.updates.get().begin(id);
            let sent = agent.send_request(PromptRequest::new(id.clone(), vec![text.into()]));
            let ending = sent.block_task().await;
            let ending = ending.map_err(|error| self.trouble(&error, Fault::Crashed))?.stop_reason;
            let updates = self.updates.get();
            let is_cut_short = updates.reply().trim().is_empty() || ending == StopReason::Cancelled;
            text = match (updates.refusal(), ending) {
                _ if updates.is_too_long() => return Err(too_long().into()),
                (Some(why), _) if is_cut_short && !updates.is_cancelled() => {
                    format!(
                        "That call was refused, as {why}. Go on without it, and reply as asked."
                    )
                }
                (_, StopReason::EndTurn) => return Ok(updates.reply().to_owned()),
                (_, ending) => return Err(crashed(words_for(ending)).into()),
            };
        }
        Err(crashed("it kept asking for what its role may not do").into())
    }

    /// An error before the prompt, which leaves the role with nobody to play it.
    fn refusal(&self, what: &str, error: &Error) -> Trouble {
        self.trouble(error, |said| Fault::Unavailable(format!("{what}: {said}")))
    }

    fn trouble(&self, error: &Error, fault: impl FnOnce(String) -> Fault) -> Trouble {
        if is_incoming_transport_closed(error) {
            return Trouble::Gone;
        } else if error.code != schema::ErrorCode::AuthRequired {
            return fault(said(error)).into();
        }
        let login = self.player.preset.map_or("do that in its own program", |preset| preset.login);
        Fault::Unavailable(format!("it needs you to log in ({}); {login}", said(error))).into()
    }
}

fn said(error: &Error) -> String {
    let data = error.data.as_ref().filter(|data| !data.is_null());
    let detail = data.map(|data| format!(" {data}")).unwrap_or_default();
    excerpt(&format!("{}{detail}", error.message).replace('\n', " "), 1)
}

fn words_for(ending: StopReason) -> &'static str {
    match ending {
        StopReason::MaxTokens => "its model ran out of tokens",
        StopReason::MaxTurnRequests => "it reached its limit of requests for one turn",
        StopReason::Refusal => "its model refused the prompt",
        _ => "it cancelled its turn",
    }
}

fn values(option: &SessionConfigOption) -> Vec<String> {
    const MOST_NAMED: usize = 12;
    let SessionConfigKind::Select(select) = &option.kind else { return Vec::new() };
    let all: Vec<_> = match &select.options {
        SessionConfigSelectOptions::Ungrouped(all) => all.iter().collect(),
        SessionConfigSelectOptions::Grouped(groups) => {
            groups.iter().flat_map(|group| &group.options).collect()
        }
        _ => Vec::new(),
    };
    let more = (all.len() > MOST_NAMED).then(|| "…".to_owned());
    all.iter().take(MOST_NAMED).map(|choice| choice.value.to_string()).chain(more).collect()
}
