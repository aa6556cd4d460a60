//! Takes a verdict that was saved to the pull request and to the team's channel.

use std::path::Path;

use schemars::JsonSchema;
use serde::Serialize;
use truegreen_core::{Decision, SCHEMA, Verdict, decode};
use truegreen_secrets::redact;

use crate::job::{Origin, PullRequest};
use crate::{Annotation, Error, Means, Result, Tell, WEBHOOK_VARIABLE, comment, variable, webhook};

pub struct Request<'a> {
    /// What `check` wrote as JSON.
    pub file: &'a Path,
    pub comment: bool,
    /// Tells several gates of one pull request apart.
    pub name: Option<&'a str>,
    pub means: Means,
}

/// What there is to tell.
pub(crate) struct News<'a> {
    /// `None` if the check gave none, which must not leave an older one standing.
    pub verdict: Option<Verdict>,
    pub name: Option<&'a str>,
    pub origin: Origin,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Notified {
    schema: u32,
    pub comment: Delivery,
    pub webhook: Delivery,
}

#[derive(Debug, Clone, Copy, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Delivery {
    Sent,
    Skipped,
    Failed,
}

impl Delivery {
    pub fn name(self) -> &'static str {
        match self {
            Self::Sent => "sent",
            Self::Skipped => "skipped",
            Self::Failed => "failed",
        }
    }
}

/// Whatever goes wrong is a warning.
pub fn notify(request: &Request<'_>, tell: Tell<'_>) -> Notified {
    let verdict = read(request.file)
        .inspect_err(|why| tell(Annotation::warning(format!("there is no verdict: {why}"))));
    let pull = PullRequest::of_this_run();
    let origin = Origin::of_this_run(pull.as_ref().ok().and_then(Option::as_ref));
    let news = News { verdict: verdict.ok().map(for_others), name: request.name, origin };
    let told = |what: &str, outcome: Result<Delivery>| {
        outcome.unwrap_or_else(|error: Error| {
            tell(error.as_warning(&format!("the {what} was not sent")));
            Delivery::Failed
        })
    };

    if let Ok(Some(_)) = &pull
        && let Some(advice) = comment::how_to_approve(&news, &request.means)
    {
        tell(Annotation::notice(advice));
    }
    let comment = match pull {
        Ok(Some(pull)) if request.comment => comment::keep(&pull, &news, &request.means, tell),
        Err(error) if request.comment => Err(error),
        _ => Ok(Delivery::Skipped),
    };
    let comment = told("comment", comment);
    let is_green = news.verdict.as_ref().is_some_and(|it| it.decision == Decision::Proceed);
    let webhook = match variable(WEBHOOK_VARIABLE).filter(|_| !is_green) {
        Some(url) => webhook::post(&url, &webhook::message(&news)).map(|()| Delivery::Sent),
        None => Ok(Delivery::Skipped),
    };
    Notified { schema: SCHEMA, comment, webhook: told("webhook", webhook) }
}

fn read(file: &Path) -> Result<Verdict, String> {
    let bytes = fs_err::read(file).map_err(|error| error.to_string())?;
    let text = decode(&bytes).unwrap_or_default();
    serde_json::from_str(&text).map_err(|error| format!("{} holds none: {error}", file.display()))
}

/// For readers who are not at the job's terminal. A service masks secrets only in its own log,
/// and `explain` and `accept` would not reach this run.
pub(crate) fn for_others(mut verdict: Verdict) -> Verdict {
    verdict.next_actions.retain(|action| !action.contains("run: truegreen "));
    let violations = verdict.violations.iter_mut().map(|violation| &mut violation.detail);
    let details = violations.chain(verdict.notes.iter_mut().map(|note| &mut note.detail));
    let findings = details.flat_map(|detail| {
        [Some(&mut detail.message), detail.evidence.as_mut(), detail.reproduce.as_mut()]
    });
    let tests = &mut verdict.tests;
    let lists = [
        &mut tests.broke,
        &mut tests.fixed,
        &mut tests.still_failing,
        &mut tests.flaky,
        &mut tests.added,
        &mut tests.removed,
        &mut tests.newly_skipped,
    ];
    let names = lists.into_iter().flatten().map(|test| &mut test.id);
    let names = names.chain(tests.renamed.iter_mut().flat_map(|it| [&mut it.id, &mut it.from]));
    let gaps = verdict.not_measured.iter_mut().map(|gap| &mut gap.why);
    for text in findings.flatten().chain(names).chain(gaps) {
        *text = redact(text, &[]);
    }
    verdict
}
