//! `ask`: the usual questions about a change, answered from a verdict.
//!
//! Words become senses, senses a claim, and the verdict shows whether the claim holds.

mod answer;
mod figures;
pub(crate) mod place;
mod question;
#[cfg(test)]
mod tests;
mod words;

use answer::Fact;
use question::{Form, Question};
use schemars::JsonSchema;
use serde::Serialize;
use truegreen_core::Verdict;

use crate::{CheckOptions, Engine, Error, Progress, Result};

const UNPLACED: &str = "could not place that question, so here is the full report";

/// A question and its answer, beside the verdict's own keys.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Reply {
    pub question: String,
    /// What it was taken to be about. `None` if it could not be placed.
    pub topic: Option<&'static str>,
    /// `None` for a question that does not ask for a yes or a no.
    pub answer: Option<Answer>,
    pub why: String,
    #[serde(flatten)]
    pub verdict: Verdict,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    Yes,
    No,
    /// What it would take to say was not measured.
    Unknown,
}

impl Answer {
    pub fn word(self) -> &'static str {
        match self {
            Self::Yes => "Yes",
            Self::No => "No",
            Self::Unknown => "Unknown",
        }
    }
}

impl Engine {
    /// Answers from a fresh receipt, or else from a new run.
    pub fn ask(
        &mut self,
        question: &str,
        options: CheckOptions,
        progress: &(dyn Fn(Progress<'_>) + Sync),
    ) -> Result<Reply> {
        if question.trim().is_empty() {
            return Err(Error::usage(
                "the question is empty",
                "ask, for one, \"Did we break anything?\"",
            ));
        }
        let wait = options.wait;
        let verdict = self.check(&CheckOptions { reuse: true, ..options }, progress)?;
        reply(question.trim(), verdict, || {
            answer::of_proposal(self.propose_baseline(wait, progress))
        })
    }
}

fn reply(
    question: &str,
    verdict: Verdict,
    baseline: impl FnOnce() -> Result<Fact>,
) -> Result<Reply> {
    let placed = place::place(question);
    let (answer, why) = match placed {
        None => (None, UNPLACED.to_owned()),
        Some(Question { claim, form }) => {
            let Fact(holds, why) = answer::weigh(claim, &verdict, baseline)?;
            let answer = match (holds, form) {
                (None, _) => Some(Answer::Unknown),
                (_, Form::Open) => None,
                (Some(true), Form::Whether) | (Some(false), Form::WhetherNot) => Some(Answer::Yes),
                _ => Some(Answer::No),
            };
            (answer, why)
        }
    };
    let topic = placed.map(|own| own.claim.topic());
    Ok(Reply { question: question.to_owned(), topic, answer, why, verdict })
}
