//! What the hosts call at the start of a conversation, and at each prompt, tool call and stop.
//!
//! A host must always get an answer that it can read, so nothing here fails.

mod chat;
#[cfg(feature = "fuzzing")]
pub mod fuzzing;
mod guard;
mod learning;
mod payload;
mod place;
mod publishing;
mod reply;
mod words;
mod workflow;

use std::io::Read;
use std::path::PathBuf;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use serde_json::Value;
use truegreen_engine::conversation::{Conversation, Stop};
use truegreen_engine::{Engine, Result};

use self::guard::Judgement;
use self::payload::Payload;
use self::place::Place;
use self::reply::Reply;
use crate::{Event, Host, Scope};

/// OpenCode has no hook commands, so this plugin calls ours.
pub(crate) const OPENCODE_PLUGIN: &str = include_str!("opencode/plugin.js");

/// Hosts write their input at once, and close it.
const WAIT_FOR_INPUT: Duration = Duration::from_secs(10);

/// The share of the host's time after which we answer, whatever is still running.
const SHARE_OF_TIME: f64 = 0.98;

/// A check is ended this long before that, to stop its steps and clear away its scratch trees.
const TIME_TO_UNWIND: Duration = Duration::from_secs(25);

/// How a host has called us.
#[derive(Debug, Clone)]
pub struct Invocation {
    /// The host in whose settings the entry is.
    pub host: Host,
    pub event: Event,
    pub scope: Scope,
    /// Stands in for a working folder that the input does not name.
    pub folder: PathBuf,
    /// How long the host waits, if not as long as `install` tells it to.
    pub time_limit: Option<Duration>,
}

pub struct Answer {
    /// For standard output.
    pub reply: Value,
    /// For standard error, where the host has no other way to tell the user.
    pub aside: Option<String>,
}

/// The caller ends the process after answering, and with it any work that has not ended by itself.
pub fn answer(hook: Invocation, input: impl Read + Send + 'static) -> Answer {
    let (started, event) = (Instant::now(), hook.event);
    let time = hook.time_limit.unwrap_or(event.time_limit()).mul_f64(SHARE_OF_TIME);
    let end = started + time;
    let end_of_checks = end - TIME_TO_UNWIND.min(time / 2);

    let payload = by(end.min(started + WAIT_FOR_INPUT), move || Payload::read(input, event))
        .unwrap_or(Err("did not end"));
    let host = payload.as_ref().map_or(hook.host, |payload| payload.sender(hook.host));
    let place =
        Place::find(&hook, payload.as_ref().ok()).filter(|place| !place.yields(&hook, host));
    let reply = match (place, payload) {
        (None, _) => Reply::Nothing,
        (Some(_), Err(why)) => words::unchecked(&format!("the hook's input {why}")),
        (Some(place), Ok(payload)) => {
            let call = Call { host, payload, place };
            let gate = move |call: &Call| {
                call.reply(event, end_of_checks).unwrap_or_else(|error| words::failure(&error))
            };
            let all = move || {
                publishing::after(&call, event, learning::around(&call, event, || gate(&call)))
            };
            match by(end, all) {
                Ok(reply) => reply,
                Err(RecvTimeoutError::Timeout) => words::unchecked("the hook ran out of time"),
                Err(RecvTimeoutError::Disconnected) => words::unchecked("the hook crashed"),
            }
        }
    };
    // What goes wrong earlier in a turn makes the stop check more, or fail and say so.
    let reply =
        if event != Event::Stop && reply.notice().is_some() { Reply::Nothing } else { reply };
    let aside = reply.notice().filter(|_| host == Host::Cursor).map(str::to_owned);
    Answer { reply: reply.for_host(host, event), aside }
}

/// The result of `work`, unless it panics or is late.
fn by<T: Send + 'static>(
    deadline: Instant,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, RecvTimeoutError> {
    /// As much as a main thread has, for which the parsers' limits on nesting are set.
    const STACK: usize = 8 << 20;
    let (sender, receiver) = mpsc::channel();
    _ = std::thread::Builder::new().stack_size(STACK).spawn(move || _ = sender.send(work()));
    receiver.recv_timeout(deadline.saturating_duration_since(Instant::now()))
}

struct Call {
    host: Host,
    payload: Payload,
    place: Place,
}

impl Call {
    fn reply(&self, event: Event, deadline: Instant) -> Result<Reply> {
        let is_planning = || self.payload.is_planning(self.host);
        match event {
            Event::Tool => return self.before_tool(),
            // The workflow that started a role judges its work.
            _ if self.payload.is_of_a_subagent() || truegreen_flows::is_in_a_role() => {}
            Event::Start => self.conversation()?.start(is_planning() == Some(true))?,
            Event::Prompt => {
                let conversation = self.conversation()?;
                if self.is_from_the_user(&conversation) {
                    conversation.begin_turn(is_planning() == Some(true))?;
                }
            }
            Event::Stop => {
                truegreen_engine::take_charge()?;
                let is_unfinished = self.payload.is_unfinished();
                let stop = Stop { deadline, is_planning: is_planning(), is_unfinished };
                let mut conversation = self.conversation()?;
                let ruling = conversation.stop(stop)?;
                return Ok(workflow::reply(
                    &ruling,
                    &self.place.root,
                    &conversation,
                    is_unfinished,
                ));
            }
        }
        Ok(Reply::Nothing)
    }

    fn conversation_id(&self) -> String {
        format!("{} {}", self.host.name(), self.payload.conversation())
    }

    fn conversation(&self) -> Result<Conversation> {
        Ok(Conversation::new(Engine::open(&self.place.root)?, self.conversation_id()))
    }

    /// Some hosts prompt the agent with our own reason, and Claude with news of background work.
    fn is_from_the_user(&self, conversation: &Conversation) -> bool {
        let prompt = self.payload.prompt();
        let is_our_own = prompt.contains(words::SIGNATURE) && conversation.is_sent_back();
        !is_our_own && !prompt.trim_start().starts_with("<task-notification>")
    }

    fn before_tool(&self) -> Result<Reply> {
        if self.payload.takes_back() {
            // The guard must have its say even where our state cannot be used.
            _ = self.conversation().and_then(|conversation| conversation.take_back());
        }
        let (name, arguments) = self.payload.tool();
        match guard::judge(name, &arguments, &guard::Protected::around(&self.place)) {
            Judgement::Refused(refusal) => return Ok(Reply::Deny(refusal.to_string())),
            _ if truegreen_flows::is_in_a_role() => {}
            allowed => self.conversation()?.use_tool(allowed == Judgement::MayWrite)?,
        }
        Ok(Reply::Nothing)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn work_that_panics_or_hangs_is_told_from_work_that_ends() {
        let late = Instant::now() + Duration::from_secs(600);
        assert_eq!(by(late, || 1), Ok(1));
        assert_eq!(
            by(late, || -> u8 { panic!("on purpose") }),
            Err(RecvTimeoutError::Disconnected)
        );
        let hang = || std::thread::sleep(Duration::from_secs(600));
        assert_eq!(by(Instant::now(), hang), Err(RecvTimeoutError::Timeout));
    }
}
