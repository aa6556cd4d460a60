//! What the person is shown: the plan, and how it ended.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::{Value, json};
use truegreen_core::{Verdict, count, excerpt};
use truegreen_engine::short;

use super::files::{Chosen, LeftOut};
use super::page;
use super::plan::Plan;
use super::publish::{Done, LABEL};
use crate::phrasing::first_few;
use crate::tokens::redact;
use crate::{Ending, Error, Outcome};

// The files and commits that would be published are always listed in full.
const MOST_FINDINGS: usize = 20;
const MOST_PER_REASON: usize = 5;

pub(super) fn question(plan: &Plan, verdict: &Verdict) -> String {
    let Plan { branch, base, repository, .. } = plan;
    let files = plan.selection.files.iter().map(|file| {
        let remark = file.remark.as_ref().map(|remark| format!("  ({remark})")).unwrap_or_default();
        format!("{:<9}{}{remark}", kind(file), shown(&file.path))
    });
    let commits =
        plan.commits.iter().map(|(id, subject)| format!("{} {}", short(id), line(subject)));
    let spec = plan.spec.iter().map(|spec| {
        format!(
            "Spec: {}\n  {}\n\n",
            shown(spec.path.as_deref().unwrap_or_default()),
            line(&spec.summary)
        )
    });
    let action = match &plan.open_pull {
        Some(pull) if pull.body.as_deref().is_some_and(page::is_ours) => {
            format!("update the verdict in {}", line(&pull.url))
        }
        Some(pull) => format!("so add to {}", line(&pull.url)),
        None => format!("open a draft pull request into {base}, labelled {}", LABEL.name),
    };
    [
        block(&format!("Commit \"{}\" to {branch}", plan.title), files),
        block("Commits that are made already, and go with it", commits),
        repetition(plan).map(|warning| warning + "\n\n").unwrap_or_default(),
        left_out(plan),
        spec.collect(),
        judgement(verdict),
        format!("Push {branch} to {}, and {action}?", line(repository)),
    ]
    .concat()
}

pub(super) fn repetition(plan: &Plan) -> Option<String> {
    let Plan { remote, base, .. } = plan;
    let (url, last) = plan.merged_pull.as_ref().map(|it| (line(&it.url), short(&it.head.sha)))?;
    Some(format!(
        "The commits up to {last} were merged in {url}, and would be proposed again. \
         `git fetch {remote} && git rebase --autostash --onto {remote}/{base} {last}` drops them."
    ))
}

pub(super) fn judgement(verdict: &Verdict) -> String {
    let findings = verdict.violations.iter().map(|it| {
        let accepted = if it.accepted.is_some() { " (accepted)" } else { "" };
        format!("{} {}: {}{accepted}", it.id, it.rule, line(&it.detail.message))
    });
    let findings =
        first_few(findings, MOST_FINDINGS, |more| format!("… {}", count(more, "more finding")));
    let findings: String = findings.iter().map(|finding| format!("  {finding}\n")).collect();
    format!("Verdict: {}, {}\n{findings}\n", verdict.decision, line(&verdict.summary))
}

/// A few for each reason, so that a crowd of earlier edits cannot hide a secret.
pub(super) fn left_out(plan: &Plan) -> String {
    let mut by_reason: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    for LeftOut { path, why } in &plan.selection.left_out {
        by_reason.entry(why).or_default().push(shown(path));
    }
    let lines = by_reason.into_iter().map(|(why, paths)| {
        let paths =
            first_few(paths.into_iter(), MOST_PER_REASON, |more| format!("and {more} more"));
        format!("{}: {why}", paths.join(", "))
    });
    block("Left out of the commit and of the check; --include PATH adds one", lines)
}

/// What is done, why it went no further, and how to go on.
pub(super) fn setback(plan: &Plan, done: &Done, error: &Error) -> String {
    let Plan { branch, base, repository, .. } = plan;
    let standing = match (&done.url, &done.commit) {
        (Some(url), _) => {
            format!("{} is open, but its label or verdict could not be set.", line(url))
        }
        (_, Some(_)) if done.pushed => format!("{branch} is pushed, but has no pull request."),
        (_, Some(commit)) => format!("{} is committed to {branch}, but not pushed.", short(commit)),
        _ => "Nothing was committed or pushed.".to_owned(),
    };
    let hint = if error.code() == "source_control" { "put that right" } else { error.hint() };
    let by_hand = match done.pushed && done.url.is_none() {
        true => format!("\nOr open it yourself: {}/compare/{base}...{branch}", line(repository)),
        false => String::new(),
    };
    let why = redact(&error.to_string());
    format!(
        "{standing}\n\n{why}\n\nTo go on: {hint}. Then run the same command again, which repeats nothing.{by_hand}"
    )
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Status {
    Created,
    Updated,
    Existing,
    Declined,
    Refused,
    Unfinished,
}

pub(super) fn outcome(
    status: Status,
    summary: &str,
    plan: &Plan,
    verdict: Option<&Verdict>,
    done: &Done,
) -> Outcome {
    let ending = match status {
        Status::Created | Status::Updated | Status::Existing => Ending::Success,
        Status::Declined => Ending::NeedsPerson,
        Status::Refused | Status::Unfinished => Ending::Failed,
    };
    let files =
        plan.selection.files.iter().map(|file| json!({"path": file.path, "change": kind(file)}));
    Outcome::new(ending, summary.trim_end()).with(&json!({
        "status": status,
        "repository": plan.repository,
        "branch": plan.branch,
        "base": plan.base,
        "commit": done.commit,
        "pushed": done.pushed,
        "number": done.number,
        "url": done.url,
        "labelled": done.labelled,
        "spec": plan.spec.as_ref().map(|spec| &spec.path),
        "files": Value::from_iter(files),
        "left_out": plan.selection.left_out,
        "verdict": verdict,
    }))
}

fn kind(file: &Chosen) -> &'static str {
    match file.entry {
        None => "deleted",
        Some(_) if file.is_new => "added",
        Some(_) => "modified",
    }
}

fn block(title: &str, lines: impl Iterator<Item = String>) -> String {
    let lines: String = lines.map(|line| format!("  {line}\n")).collect();
    if lines.is_empty() { lines } else { format!("{title}:\n{lines}\n") }
}

fn line(text: &str) -> String {
    excerpt(&redact(text).replace('\n', " "), 1)
}

/// A name with a line break or an escape in it must not pass for something else.
pub(super) fn shown(path: &str) -> String {
    if path.contains(char::is_control) { format!("{path:?}") } else { path.to_owned() }
}
