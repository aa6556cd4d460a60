//! Learning's part in each hook: guidance at the start, and consent to a skill in the chat.
//!
//! A stop notes which proposals the turn ended on. The next message takes that note, and only if
//! it is the user's own is it read as a reply. With nothing proposed, a hook costs a look at a folder.

use truegreen_learn::chat::{Followed, plain_answer};
use truegreen_learn::{Library, Proposal, Records, Result};

use super::Call;
use super::reply::Reply;
use super::words::{SIGNATURE, inert, one_line};
use crate::evaluation::trace::{self, Entry};
use crate::{Event, Host, skills};

const GUIDANCE: &str = include_str!("guidance.md");
const MOST_LISTED: usize = 10;

/// Hosts cut a longer notice short, and what was not shown cannot be approved.
const MOST_SHOWN_BYTES: usize = 8000;

/// No longer message is read as a reply.
const LONGEST_REPLY: usize = 1000;

/// Answers a hook, with `gate` for the gate's own part in it.
pub(super) fn around(call: &Call, event: Event, gate: impl FnOnce() -> Reply) -> Reply {
    // In a workflow's conversations, a program does the asking.
    let is_with_a_person = !truegreen_flows::is_in_a_role();
    let Some(records) = skills::records().filter(|_| is_with_a_person) else { return gate() };
    let chat = Chat { call, records, id: call.conversation_id() };
    match event {
        Event::Tool => chat.before_tool(gate),
        _ if call.payload.is_of_a_subagent() => gate(),
        Event::Stop => chat.at_stop(gate()),
        Event::Start | Event::Prompt => {
            // A skill is saved before the turn begins, so that it is not taken for the agent's work.
            let reply = if event == Event::Start { chat.at_start() } else { chat.at_prompt() };
            gate();
            reply
        }
    }
}

struct Chat<'a> {
    call: &'a Call,
    records: Records,
    id: String,
}

impl Chat<'_> {
    fn library(&self) -> Result<Library> {
        let place = &self.call.place;
        let is_inside = place.launched_in.starts_with(&place.root);
        skills::library(if is_inside { &place.launched_in } else { &place.root })
    }

    fn is_planning(&self) -> bool {
        self.call.payload.is_planning(self.call.host) == Some(true)
    }

    /// Hosts also call this after compacting a conversation.
    fn at_start(&self) -> Reply {
        if self.call.host != Host::Gemini {
            return inform(self.guidance(), None);
        }
        // Gemini would put it before the first message, which is then no slash command any more.
        _ = self.records.owe_guidance(&self.id);
        Reply::Nothing
    }

    fn guidance(&self) -> Vec<String> {
        let Some(library) = self.library().ok().filter(|own| !own.settings().is_off) else {
            return Vec::new();
        };
        let mut lines = vec![GUIDANCE.trim_end().to_owned()];
        let unwanted = [library.settings().ignored_topics.clone(), library.rejected()].concat();
        if !unwanted.is_empty() {
            lines.push(format!("- Never suggest these: {}", one_line(&unwanted.join("; "))));
        }
        let pending = library.pending();
        if !pending.is_empty() {
            lines.push("These were proposed earlier, and not approved, whatever a summary says. Ask again only if the user brings one up:".to_owned());
            lines.extend(questions(&pending));
        }
        lines
    }

    fn at_prompt(&self) -> Reply {
        let message = self.call.payload.prompt();
        _ = self.records.overhear(message);
        let owes_guidance = self.call.host == Host::Gemini && self.records.take_guidance(&self.id);
        let mut lines = if owes_guidance { self.guidance() } else { Vec::new() };
        let awaited = self.records.take_awaited(&self.id);
        if awaited.is_empty()
            && !(self.records.has_proposals() && plain_answer(message) == Some(true))
        {
            return inform(lines, None);
        }
        let (news, for_user) = match self.library() {
            Ok(library) => self.hear(&library, &awaited),
            Err(error) => (vec![format!("No skill was saved: {}", one_line(&error.message))], None),
        };
        lines.extend(news);
        inform(lines, for_user)
    }

    /// What to tell the agent of a message, and what to tell the user.
    fn hear(&self, library: &Library, awaited: &[String]) -> (Vec<String>, Option<String>) {
        let message = self.call.payload.prompt();
        let asked: Vec<_> = awaited.iter().filter_map(|id| library.find(id).ok()).collect();
        let is_the_users = self.call.payload.is_typed()
            && !self.records.was_scheduled(&self.call.place.root, message);
        if asked.is_empty() || !is_the_users {
            let why = "No skill was saved, as this is not the user's reply to a turn that ended on a proposal. If they mean one of these, end your turn with its question alone, or give them its command:";
            return (with_questions(why, &library.pending()), None);
        }
        let obstacle = self.obstacle(library, &asked);
        let followed = library.follow(message, &asked, obstacle.is_none());
        if followed.is_empty() {
            let why = "No skill was saved, as the reply is no plain yes or no. If it asks for a change, propose the changed draft. If it is a no, call `learn_reject`. If it is about something else, let the matter rest. Otherwise ask again:";
            return (with_questions(why, &asked), None);
        }
        let (facts, advice): (Vec<_>, Vec<_>) =
            followed.into_iter().map(|one| told(one, obstacle)).unzip();
        let lines = facts.iter().zip(advice).map(|(fact, advice)| format!("{fact}\n{advice}"));
        (lines.collect(), Some(format!("{SIGNATURE} {}", facts.join("\n"))))
    }

    /// Why a yes in this chat cannot count.
    fn obstacle(&self, library: &Library, asked: &[Proposal]) -> Option<&'static str> {
        if self.is_planning() {
            Some("this is plan mode")
        } else if library.settings().is_strict {
            Some("`consent` is \"strict\"")
        } else if !matches!(self.call.host, Host::Claude | Host::Codex | Host::OpenCode) {
            Some("this host does not say whether it is planning")
        } else if pages(library, asked).len() > MOST_SHOWN_BYTES {
            Some("the draft is too long to be shown here")
        } else {
            None
        }
    }

    fn before_tool(&self, gate: impl FnOnce() -> Reply) -> Reply {
        let (tool, arguments) = self.call.payload.tool();
        // The turn has not ended after all. A subagent may well work on behind a question.
        if !self.call.payload.is_of_a_subagent() {
            self.records.take_awaited(&self.id);
        }
        let schedules = ["cron", "schedule"].iter().any(|word| tool.to_lowercase().contains(word));
        let scheduled =
            arguments["prompt"].as_str().filter(|text| schedules && text.len() <= LONGEST_REPLY);
        if let Some(message) = scheduled {
            _ = self.records.note_scheduled(&self.call.place.root, message);
        }
        let writes = ["learn_approve", "learn_ignore"].iter().any(|name| tool.ends_with(name))
            || arguments["command"]
                .as_str()
                .is_some_and(|line| line.contains("truegreen learn ignore"));
        let reply = match writes && self.is_planning() {
            true => Reply::Deny(format!(
                "{SIGNATURE} Refused, as plan mode writes nothing. Come back to this after it."
            )),
            false => gate(),
        };
        let is_refused = matches!(reply, Reply::Deny(_));
        trace::record(|| Entry::Tool { tool: tool.to_owned(), arguments, is_refused });
        reply
    }

    /// Shows the user the very drafts that a yes would now approve.
    fn at_stop(&self, verdict: Reply) -> Reply {
        self.records.take_awaited(&self.id);
        let has_ended =
            !matches!(verdict, Reply::SendBack { .. }) && !self.call.payload.is_unfinished();
        let message = self.call.payload.last_message();
        let library =
            (has_ended && self.records.has_proposals()).then(|| self.library().ok()).flatten();
        let asked = library.as_ref().map(|library| library.asked_in(message)).unwrap_or_default();
        trace::record(|| Entry::stop(message, &asked));
        let ids: Vec<_> = asked.iter().map(Proposal::id).collect();
        let Some(library) = library.filter(|_| !ids.is_empty()) else { return verdict };

        let is_armed = self.records.await_reply(&self.id, &ids).is_ok();
        let commands = asked.iter().map(Proposal::command).collect::<Vec<_>>().join("; ");
        let how = match self.obstacle(&library, &asked) {
            None if is_armed => "Nothing is saved unless you reply yes.".to_owned(),
            _ => format!("Nothing is saved unless you run: {commands}"),
        };
        let shown = Some(pages(&library, &asked)).filter(|pages| pages.len() <= MOST_SHOWN_BYTES);
        let shown = shown.unwrap_or_else(|| "The draft is too long to be shown here.".to_owned());
        let earlier = verdict.notice().map(|notice| format!("{notice}\n")).unwrap_or_default();
        Reply::Warn(format!("{earlier}{SIGNATURE} {}\n\n{how}", inert(&shown)))
    }
}

/// What happened, and what the agent is to do about it.
fn told(followed: Result<Followed>, obstacle: Option<&str>) -> (String, String) {
    match followed {
        Ok(Followed::Saved(saved)) => {
            trace::record(|| Entry::saved(&saved));
            (inert(&saved.text), "Tell the user the path, and write nothing more. A host may need a restart to find a new skill.".to_owned())
        }
        Ok(Followed::Rejected(text)) => (one_line(&text), "Do not bring it up again.".to_owned()),
        Ok(Followed::Revised(proposal)) => (
            format!(
                "The proposal is now for the {} skill {}. Nothing is saved yet.",
                proposal.scope, proposal.name
            ),
            format!("End your turn with: {}", proposal.question()),
        ),
        Ok(Followed::Withheld(proposal)) => (
            format!("No skill was saved, as {}.", obstacle.unwrap_or_default()),
            format!(
                "The proposal still waits. The user can run, in their own terminal: {}",
                proposal.command()
            ),
        ),
        Err(error) => (
            format!("That failed: {}", one_line(&error.message)),
            format!("Tell the user so, and claim no success. Hint: {}", one_line(&error.hint)),
        ),
    }
}

fn pages(library: &Library, proposals: &[Proposal]) -> String {
    proposals.iter().map(|proposal| library.show(proposal).page).collect::<Vec<_>>().join("\n\n")
}

fn questions(proposals: &[Proposal]) -> impl Iterator<Item = String> {
    let line = |proposal: &Proposal| {
        format!("- {} ({})", one_line(&proposal.question()), proposal.command())
    };
    proposals.iter().rev().take(MOST_LISTED).map(line)
}

fn with_questions(heading: &str, proposals: &[Proposal]) -> Vec<String> {
    let heading = (!proposals.is_empty()).then(|| heading.to_owned());
    heading.into_iter().chain(questions(proposals)).collect()
}

fn inform(lines: Vec<String>, notice: Option<String>) -> Reply {
    match lines.is_empty() {
        true => Reply::Nothing,
        false => Reply::Inform { context: format!("{SIGNATURE} {}", lines.join("\n")), notice },
    }
}
