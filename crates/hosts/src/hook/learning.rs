//! Learning's part in each hook: guidance at the start, and consent to a skill in the chat.
//!
//! While nothing is proposed, a prompt, a tool call or a stop costs a look at a folder.

use truegreen_learn::chat::{Followed, plain_answer};
use truegreen_learn::{Library, Proposal, Result};

use super::Call;
use super::chat::{self, Chat, MOST_SHOWN_BYTES};
use super::reply::Reply;
use super::words::{SIGNATURE, inert, one_line};
use crate::evaluation::trace::{self, Entry};
use crate::{Event, Host, skills};

const GUIDANCE: &str = include_str!("guidance.md");
const MOST_LISTED: usize = 10;

const STILL_WAITING: &str = "These were proposed earlier, and not approved, whatever a summary says. \
    Ask again only if the user brings one up:";
const NO_REPLY: &str = "No skill was saved, as this is not the user's reply to a turn that ended on a \
    proposal. If they mean one of these, end your turn with its question alone, or give them its command:";
const UNCLEAR: &str = "No skill was saved, as the reply is no plain yes or no. If it asks for a change, \
    propose the changed draft. If it is a no, call `learn_reject`. If it is about something else, let \
    the matter rest. Otherwise ask again:";
const WHICH: &str = "No skill was saved, as a bare yes does not say which. End your turn with one of \
    these alone, and ask about the next after that:";

/// Answers a hook, with `gate` for the gate's own part in it.
pub(super) fn around(call: &Call, event: Event, gate: impl FnOnce() -> Reply) -> Reply {
    let Some(chat) = Chat::about("skill", call) else { return gate() };
    match event {
        Event::Tool => before_tool(&chat, gate),
        _ if call.payload.is_of_a_subagent() => gate(),
        Event::Stop => at_stop(&chat, gate()),
        Event::Start | Event::Prompt => {
            // A skill is saved before the turn begins, so that it is not taken for the agent's work.
            let reply = if event == Event::Start { at_start(&chat) } else { at_prompt(&chat) };
            gate();
            reply
        }
    }
}

fn library(chat: &Chat<'_>) -> Result<Library> {
    let place = &chat.call.place;
    let is_inside = place.launched_in.starts_with(&place.root);
    skills::library(if is_inside { &place.launched_in } else { &place.root })
}

/// Hosts also call this after compacting a conversation.
fn at_start(chat: &Chat<'_>) -> Reply {
    if chat.call.host != Host::Gemini {
        return inform(guidance(chat), None);
    }
    // Gemini would put it before the first message, which is then no slash command any more.
    _ = chat.records.owe_guidance(&chat.key);
    Reply::Nothing
}

fn guidance(chat: &Chat<'_>) -> Vec<String> {
    let Some(library) = library(chat).ok().filter(|own| !own.settings().is_off) else {
        return Vec::new();
    };
    let mut lines = vec![GUIDANCE.trim_end().to_owned()];
    let unwanted = [library.settings().ignored_topics.clone(), library.rejected()].concat();
    if !unwanted.is_empty() {
        lines.push(format!("- Never suggest these: {}", one_line(&unwanted.join("; "))));
    }
    lines.extend(questions(STILL_WAITING, &library.pending()));
    lines
}

fn at_prompt(chat: &Chat<'_>) -> Reply {
    let message = chat.call.payload.prompt();
    _ = chat.records.overhear(message);
    let owes_guidance = chat.call.host == Host::Gemini && chat.records.take_guidance(&chat.key);
    let lines = if owes_guidance { guidance(chat) } else { Vec::new() };
    let awaited = chat.take_awaited();
    // An agent could take any yes for consent, and report a skill that was never saved.
    let may_mislead = || chat.records.has_proposals() && plain_answer(message) == Some(true);
    if awaited.is_empty() && !may_mislead() {
        return inform(lines, None);
    }
    let (news, for_user) = match library(chat) {
        Ok(library) => hear(chat, &library, &awaited),
        Err(error) => (vec![format!("No skill was saved: {}", one_line(&error.message))], None),
    };
    inform([lines, news].concat(), for_user)
}

/// What to tell the agent of a message, and what to tell the user.
fn hear(chat: &Chat<'_>, library: &Library, awaited: &[String]) -> (Vec<String>, Option<String>) {
    let asked: Vec<_> = awaited.iter().filter_map(|id| library.find(id).ok()).collect();
    let Some(message) = chat.users_message().filter(|_| !asked.is_empty()) else {
        return (questions(NO_REPLY, &library.pending()), None);
    };
    let obstacle = chat.obstacle(library.settings().is_strict, &pages(library, &asked));
    let followed = library.follow(message, &asked, obstacle.is_none());
    if followed.is_empty() {
        let is_bare_yes = plain_answer(message) == Some(true);
        return (questions(if is_bare_yes { WHICH } else { UNCLEAR }, &asked), None);
    }
    let (facts, advice): (Vec<_>, Vec<_>) =
        followed.into_iter().map(|one| told(one, obstacle)).unzip();
    let lines = facts.iter().zip(advice).map(|(fact, advice)| format!("{fact}\n{advice}"));
    (lines.collect(), Some(format!("{SIGNATURE} {}", facts.join("\n"))))
}

fn before_tool(chat: &Chat<'_>, gate: impl FnOnce() -> Reply) -> Reply {
    // The turn has not ended after all.
    chat.take_awaited();
    let (tool, arguments) = chat.call.payload.tool();
    chat.note_schedule(tool, arguments["prompt"].as_str());
    let line = arguments["command"].as_str().unwrap_or_default();
    let writes = ["learn_approve", "learn_ignore"].iter().any(|name| tool.ends_with(name))
        || line.contains("truegreen learn ignore");
    let reply = match writes && chat.is_planning() {
        true => Reply::Deny(format!("{SIGNATURE} Refused, as plan mode writes nothing.")),
        false => gate(),
    };
    let is_refused = matches!(reply, Reply::Deny(_));
    trace::record(|| Entry::Tool { tool: tool.to_owned(), arguments, is_refused });
    reply
}

/// Shows the user the very drafts that a yes would now approve.
fn at_stop(chat: &Chat<'_>, verdict: Reply) -> Reply {
    chat.take_awaited();
    let message = chat.call.payload.last_message();
    let may_ask = chat.ends_turn(&verdict) && chat.records.has_proposals();
    let library = may_ask.then(|| library(chat).ok()).flatten();
    let asked = library.as_ref().map(|library| library.asked_in(message)).unwrap_or_default();
    trace::record(|| Entry::stop(message, &asked));
    let Some(library) = library.filter(|_| !asked.is_empty()) else { return verdict };

    let is_noted = chat.await_reply(&asked.iter().map(Proposal::id).collect::<Vec<_>>());
    let pages = pages(&library, &asked);
    let how = match chat.obstacle(library.settings().is_strict, &pages) {
        None if is_noted && asked.len() == 1 => "reply yes.".to_owned(),
        None if is_noted => "reply \"yes to all\", or yes and a name.".to_owned(),
        _ => format!("run: {}", asked.iter().map(Proposal::command).collect::<Vec<_>>().join("; ")),
    };
    let fits = pages.len() <= MOST_SHOWN_BYTES;
    let shown = if fits { &pages } else { "The draft is too long to be shown here." };
    chat::show(&verdict, &format!("{shown}\n\nNothing is saved unless you {how}"))
}

/// What happened, and what the agent is to do about it.
fn told(followed: Result<Followed>, obstacle: Option<&str>) -> (String, String) {
    match followed {
        Ok(Followed::Saved(saved)) => {
            trace::record(|| Entry::saved(&saved));
            let advice = "Tell the user the path, and write nothing more. A host may need a restart to find it.";
            (inert(&saved.text), advice.to_owned())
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

/// Under a heading, if there are any.
fn questions(heading: &str, proposals: &[Proposal]) -> Vec<String> {
    let line = |one: &Proposal| format!("- {} ({})", one_line(&one.question()), one.command());
    let heading = (!proposals.is_empty()).then(|| heading.to_owned());
    heading.into_iter().chain(proposals.iter().rev().take(MOST_LISTED).map(line)).collect()
}

fn inform(lines: Vec<String>, notice: Option<String>) -> Reply {
    match lines.is_empty() {
        true => Reply::Nothing,
        false => Reply::Inform { context: format!("{SIGNATURE} {}", lines.join("\n")), notice },
    }
}
