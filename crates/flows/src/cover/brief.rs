//! What the agent is told, and what it answers.

use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use truegreen_core::excerpt;

use super::audit::{MOST_FILES, MOST_NEW_LINES};
use super::confinement::text;
use super::proof::RUNS;
use super::record::Record;
use super::survey::Survey;
use crate::{Assignment, Desk, Permit, Request, Result, Role};

const MOST_BODY_LINES: usize = 20;
const MOST_MUTANTS_SHOWN: usize = 8;
const MOST_TITLE_CHARS: usize = 120;
const MOST_TEXT_CHARS: usize = 3000;

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub(super) struct Proposal {
    pub result: Choice,
    /// With `tests`: every file that you added or changed, from within `snapshot`.
    #[serde(default)]
    pub files: Vec<String>,
    /// With `tests`: the pull request's title, on one line, with no link and none of `@#[<`.
    #[serde(default)]
    pub title: String,
    /// The risky behavior that you chose, in a few plain sentences.
    #[serde(default)]
    pub risk: String,
    /// With `tests`: which regressions they would catch. With `blocked`: the change to production
    /// code that testing needs. With `none`: why no gap is worth a test.
    pub why: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum Choice {
    Tests,
    Blocked,
    None,
}

impl Proposal {
    pub(super) fn objection(&self) -> Option<String> {
        let has_tests = self.result == Choice::Tests;
        // It is also the commit's subject, where GitHub would act on these.
        let acts = |it: char| it.is_control() || "@#[<".contains(it);
        let title = self.title.trim().to_lowercase();
        if title.contains(acts)
            || title.contains("://")
            || title.contains("gh-") && title.contains(char::is_numeric)
        {
            return Some(
                "`title` must be one line, with no link, no issue number and none of `@#[<`".into(),
            );
        }
        let fields = [
            ("title", &self.title, has_tests, MOST_TITLE_CHARS),
            ("risk", &self.risk, has_tests, MOST_TEXT_CHARS),
            ("why", &self.why, true, MOST_TEXT_CHARS),
        ];
        fields.into_iter().find_map(|(name, text, is_needed, most)| {
            match text.trim().chars().count() {
                0 if is_needed => Some(format!("`{name}` is empty")),
                length => (length > most).then(|| format!("`{name}` is over {most} characters")),
            }
        })
    }
}

pub(super) fn first(
    survey: &Survey,
    focus: &str,
    script: &Path,
    desk: &Desk<'_>,
) -> Result<Request> {
    let gaps = survey.gaps.iter().map(|gap| {
        let shown = &gap.missed_mutants[..gap.missed_mutants.len().min(MOST_MUTANTS_SHOWN)];
        json!({
            "path": gap.path, "function": gap.function, "merges": gap.merges,
            "unrun_lines": super::page::ranges(&gap.unrun_lines), "missed_mutants": shown,
        })
    });
    let is_behind_a_gap = |name| survey.gaps.iter().any(|gap| gap.merges.contains(name));
    // As JSON, a text keeps to its one line, and so can neither end its fence nor start a heading.
    let merges = survey.merges.iter().filter(|merge| is_behind_a_gap(&merge.name)).map(|merge| {
        let (title, body) = (excerpt(&merge.title, 1), excerpt(&merge.body, MOST_BODY_LINES));
        json!({"name": merge.name, "title": title, "description": body}).to_string()
    });
    let script = text(script);
    let values = json!({
        "gaps": Vec::from_iter(gaps), "merges": Vec::from_iter(merges), "focus": focus,
        "commands": survey.commands, "script": shlex::try_quote(&script).unwrap_or_default(),
        "runs": RUNS, "most_files": MOST_FILES, "most_lines": MOST_NEW_LINES,
    });
    Ok(ask(desk.prompt("cover", &values)?))
}

pub(super) fn again(record: &Record, attempts_left: usize, desk: &Desk<'_>) -> Result<Request> {
    let values = json!({"refusals": record.refusals, "attempts_left": attempts_left});
    Ok(ask(desk.prompt("cover-again", &values)?))
}

fn ask(prompt: String) -> Request {
    let permit = "Under `snapshot`: tests, their helpers and fixtures, and Rust's `#[cfg(test)]` \
        items; anything more there gets the attempt refused.";
    let assignment = Assignment::new::<Proposal>(Role::TestWriter, prompt);
    Request::Ask(assignment.writing(Permit::Own(permit.to_owned())).in_session("cover"))
}
