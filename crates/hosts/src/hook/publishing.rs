//! Consent to a draft pull request in the chat.
//!
//! A stop notes that the turn ended on that question, and shows the user the workflow's own plan.
//! The next message takes the note, and counts only if it is the user's own plain yes or no.

use truegreen_flows::Runs;
use truegreen_learn::Records;
use truegreen_learn::chat::{Question, closing_questions, plain_answer};

use super::Call;
use super::reply::Reply;
use super::words::{SIGNATURE, inert, one_line};
use crate::{Event, skills};

/// Hosts cut a longer notice short, and what was not shown cannot be approved.
const MOST_SHOWN_BYTES: usize = 8000;

/// Adds to the `reply` that a hook has so far.
pub(super) fn after(call: &Call, event: Event, reply: Reply) -> Reply {
    let is_with_a_person = !call.payload.is_of_a_subagent() && !truegreen_flows::is_in_a_role();
    let Some(records) = skills::records().filter(|_| is_with_a_person) else { return reply };
    let key = format!("pull request {}", call.conversation_id());
    // Whatever comes next uses the note up: a tool call shows that the turn had not ended.
    let awaited = records.take_awaited(&key).pop();
    match (event, awaited) {
        (Event::Stop, _) => at_stop(call, &records, &key, &reply).unwrap_or(reply),
        (Event::Prompt, Some(id)) => at_prompt(call, &records, &id).unwrap_or(reply),
        _ => reply,
    }
}

fn at_stop(call: &Call, records: &Records, key: &str, verdict: &Reply) -> Option<Reply> {
    let has_ended = !matches!(verdict, Reply::SendBack { .. }) && !call.payload.is_unfinished();
    let questions = closing_questions(call.payload.last_message());
    (has_ended && matches!(&questions[..], [only] if asks_to_open_one(only))).then_some(())?;
    let run = Runs::open(&call.place.root, &()).ok()?.current().ok()??;
    let id = run.consent_id().filter(|_| run.takes_a_chat_reply())?;
    let plan = inert(&truegreen_core::plain(&run.question?.text));

    let is_strict = skills::library(&call.place.root).map_or(true, |it| it.settings().is_strict);
    let notice = if is_strict || plan.len() > MOST_SHOWN_BYTES {
        "A reply here cannot open the pull request. Run: truegreen flow next".to_owned()
    } else {
        records.await_reply(key, &[id]).ok()?;
        format!("{plan}\n\nNothing is published unless you reply yes.")
    };
    let earlier = verdict.notice().map(|notice| format!("{notice}\n")).unwrap_or_default();
    Some(Reply::Warn(format!("{earlier}{SIGNATURE} {notice}")))
}

fn asks_to_open_one(question: &Question) -> bool {
    question.has_any(&["open", "create", "publish"])
        && (question.has_any(&["pr"])
            || question.has_any(&["pull"]) && question.has_any(&["request"]))
}

fn at_prompt(call: &Call, records: &Records, id: &str) -> Option<Reply> {
    let message = call.payload.prompt();
    let is_the_users = call.payload.is_typed() && !records.was_scheduled(&call.place.root, message);
    let is_planning = call.payload.is_planning(call.host) == Some(true);
    let is_yes = plain_answer(message).filter(|_| is_the_users && !is_planning)?;
    let noted =
        Runs::open(&call.place.root, &()).and_then(|runs| runs.note_consent(id, is_yes, "chat"));
    let news = match noted {
        Ok(()) => format!(
            "The user's {} to the pull request is on record. Change nothing, and run `truegreen flow next`.",
            if is_yes { "yes" } else { "no" }
        ),
        Err(error) => format!("That reply was not recorded: {}", one_line(&error.to_string())),
    };
    Some(Reply::Inform { context: format!("{SIGNATURE} {news}"), notice: None })
}
