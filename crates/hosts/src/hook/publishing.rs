//! Consent to a draft pull request in the chat, once the user has been shown the workflow's own plan.

use truegreen_core::plain;
use truegreen_flows::Runs;
use truegreen_learn::chat::{Question, closing_questions, plain_answer};

use super::Call;
use super::chat::{Chat, show};
use super::reply::Reply;
use super::words::{SIGNATURE, one_line};
use crate::{Event, skills};

/// Adds to the `reply` that a hook has so far.
pub(super) fn after(call: &Call, event: Event, reply: Reply) -> Reply {
    let chat = Chat::about("pull request", call).filter(|_| !call.payload.is_of_a_subagent());
    let Some(chat) = chat else { return reply };
    match (event, chat.take_awaited().pop()) {
        (Event::Stop, _) => at_stop(&chat, &reply).unwrap_or(reply),
        (Event::Prompt, Some(id)) => at_prompt(&chat, &id).unwrap_or(reply),
        _ => reply,
    }
}

fn at_stop(chat: &Chat<'_>, verdict: &Reply) -> Option<Reply> {
    let questions = closing_questions(chat.call.payload.last_message());
    let is_asked = matches!(&questions[..], [only] if asks_to_open_one(only));
    let root = (is_asked && chat.ends_turn(verdict)).then_some(&chat.call.place.root)?;
    let run = Runs::open(root, &()).ok()?.current().ok()??;
    let id = run.consent_id().filter(|_| run.takes_a_chat_reply())?;
    let plan = plain(&run.question?.text);

    let is_strict = skills::library(root).map_or(true, |library| library.settings().is_strict);
    let notice = match chat.obstacle(is_strict, &plan) {
        Some(why) => format!("A reply here cannot publish, as {why}. Run: truegreen flow next"),
        None if chat.await_reply(&[id]) => {
            format!("{plan}\n\nNothing is published unless you reply yes.")
        }
        None => return None,
    };
    Some(show(verdict, &notice))
}

fn asks_to_open_one(question: &Question) -> bool {
    question.has_any(&["open", "create", "publish"])
        && (question.has_any(&["pr"])
            || question.has_any(&["pull"]) && question.has_any(&["request"]))
}

fn at_prompt(chat: &Chat<'_>, id: &str) -> Option<Reply> {
    let is_yes = plain_answer(chat.users_message()?).filter(|_| !chat.is_planning())?;
    let runs = Runs::open(&chat.call.place.root, &());
    let noted = runs.and_then(|runs| runs.note_consent(id, is_yes, "chat"));
    let news = match noted {
        Ok(()) => format!(
            "The user's {} to the pull request is on record. Change nothing, and run `truegreen flow next`.",
            if is_yes { "yes" } else { "no" }
        ),
        Err(error) => format!("That reply was not recorded: {}", one_line(&error.to_string())),
    };
    Some(Reply::Inform { context: format!("{SIGNATURE} {news}"), notice: None })
}
