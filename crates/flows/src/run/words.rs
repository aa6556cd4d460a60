//! A run's report as text, for a person or for the calling agent.

use truegreen_core::plain;

use super::{Handout, Report, State};
use crate::Role;

pub(super) fn standing(report: &Report) -> String {
    let name = &report.workflow;
    match (&report.assignment, report.state) {
        (Some(handout), _) if handout.is_correction => {
            format!("`{name}` waits for the {} to correct its reply.", handout.role)
        }
        (Some(handout), _) => format!("`{name}` waits for the {}.", handout.role),
        (_, State::Running) => format!("`{name}` is running in another process."),
        (_, State::Interrupted) => format!("`{name}` was interrupted."),
        _ => format!("`{name}` waits for a person's answer."),
    }
}

pub(super) fn next(report: &Report) -> String {
    let answer = format!("truegreen flow answer --request {}", report.request);
    let with_text = |what: &str| format!("{answer} <<'END'\n{what}\nEND");
    match (&report.assignment, &report.question) {
        (Some(handout), _) => {
            let mut parts = vec![who_plays(handout), with_text("THE JSON")];
            parts.extend(without_subagents(handout, &answer));
            parts.join("\n\n")
        }
        _ if report.takes_a_chat_reply() => {
            "Only a person can answer this. They run, in their own terminal: truegreen flow next\n\
             Where truegreen's hooks are installed, their plain yes in the chat serves too. For that, \
             show them the above, and end your turn with this one question: Open the draft pull request?"
                .to_owned()
        }
        (_, Some(question)) if question.needs_consent => {
            "Only a person can answer this. They run, in their own terminal: truegreen flow next"
                .to_owned()
        }
        (_, Some(_)) => format!(
            "Put the question to the user, and pass on their own words:\n\n{}",
            with_text("THEIR ANSWER")
        ),
        _ if report.state == State::Running => "Wait for it to end.".to_owned(),
        _ => "`truegreen flow next` resumes it, and `truegreen flow abort` ends it.".to_owned(),
    }
}

/// Hosts refuse a file outside the project, or ask the user about it, and some end the subagent that
/// tried. So neither the copy nor the prompt's file is the first thing offered.
fn who_plays(handout: &Handout) -> String {
    let (folder, file) = (handout.folder.display(), handout.prompt_file.display());
    let Some(subagent) = &handout.subagent else {
        return format!("Do what the prompt asks yourself, in {folder}, and hand in your reply:");
    };
    let who = match handout.continues {
        true => format!(
            "Go back to the same `{subagent}` subagent that you started before. If it cannot be \
             resumed, start a new one, and give it the text of the file below, which has the \
             earlier exchange"
        ),
        false => format!("Start a fresh `{subagent}` subagent, without this conversation"),
    };
    let place = match handout.may_write {
        true => format!("Tell it to work in {folder}"),
        false => format!(
            "That subagent cannot edit, so let it read the project itself. If you use an agent that \
             can, tell it to work in {folder}"
        ),
    };
    format!(
        "{who}.\n{place}\nGive it the prompt word for word. If that is cut off or too long, have it \
         read this file, which the user may have to allow: {file}\n\
         Change no file yourself meanwhile. Then hand in its reply, unchanged:"
    )
}

/// A review is worth nothing when the author writes it. The other roles are held by the tests.
fn without_subagents(handout: &Handout, answer: &str) -> Option<String> {
    let advice = match handout.role {
        Role::Reviewer => {
            format!("write no review yourself, and say so with: {answer} --unavailable 'REASON'")
        }
        _ => "play the role yourself, and tell the user so.".to_owned(),
    };
    handout.subagent.as_ref().map(|_| format!("If no other agent can be started, {advice}"))
}

impl Report {
    /// All but the `[PROGRESS]` lines, which are printed as they happen.
    pub fn text(&self) -> String {
        let mut parts = vec![self.summary.clone()];
        if self.state == State::Outdated {
            parts.insert(0, "The files have changed since this run, which said:".to_owned());
        }
        if let Some(question) = &self.question {
            parts.push(question.with_choices());
        }
        parts.extend(self.next.clone());
        match &self.assignment {
            // It comes last, as nothing in it can then pass for an instruction of ours.
            Some(handout) => {
                parts.push(format!("The prompt is all that follows.\n\n{}", handout.prompt))
            }
            None if self.has_ended() => {
                let notes = self.notes.iter().map(|note| format!("Note: {note}\n"));
                let notes: String = notes.collect();
                parts.push(format!("{notes}Transcript: {}", self.transcript.display()));
            }
            None => {}
        }
        plain(&parts.join("\n\n"))
    }
}
