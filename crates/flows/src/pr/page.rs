//! The pull request's body. Our part of it lies between two marks, so that people's additions outlive an update.

use truegreen_core::{Verdict, Violation, count};
use truegreen_engine::short;

use super::plan::Plan;
use crate::markdown::{code, list, prose};

const START: &str = "<!-- truegreen: verdict -->";
const END: &str = "<!-- truegreen: end -->";
const MOST_SUMMARY_CHARACTERS: usize = 2000;

pub(super) fn body(plan: &Plan, verdict: &Verdict, commit: &str) -> String {
    let summary = plan.spec.as_ref().map(|spec| {
        let mut text: String = spec.summary.chars().take(MOST_SUMMARY_CHARACTERS).collect();
        text.extend((text.len() < spec.summary.len()).then_some('…'));
        // The path of a spec outside the project says nothing to others, and too much about the machine.
        let path = spec.path.as_deref().filter(|path| !std::path::Path::new(path).has_root());
        let source = path.map(|path| format!("Spec: {}\n\n", code(path))).unwrap_or_default();
        format!("## Summary\n\n{}\n\n{source}", prose(&text))
    });
    summary.unwrap_or_default() + &section(verdict, commit)
}

/// `body` with this verdict in place of the last. `None` if it is not one of ours.
pub(super) fn updated(body: &str, verdict: &Verdict, commit: &str) -> Option<String> {
    let (before, after) = around_section(body)?;
    Some([before, &section(verdict, commit), after].concat())
}

pub(super) fn is_ours(body: &str) -> bool {
    around_section(body).is_some()
}

/// Whether `body` has a verdict of ours, and that is not of `commit`.
pub(super) fn is_stale(body: &str, commit: &str) -> bool {
    is_ours(body) && !body.contains(&format!(" checked {} against ", short(commit)))
}

fn around_section(body: &str) -> Option<(&str, &str)> {
    let lines: Vec<&str> = body.split_inclusive('\n').collect();
    let start = lines.iter().position(|line| line.trim_end() == START)?;
    let end = start + lines[start..].iter().position(|line| line.trim_end() == END)?;
    let offset = |line: usize| lines[..line].iter().map(|line| line.len()).sum::<usize>();
    Some((&body[..offset(start)], &body[offset(end + 1)..]))
}

fn section(verdict: &Verdict, commit: &str) -> String {
    let Verdict { decision, tests, receipt, .. } = verdict;
    let steps = verdict.tiers.iter().flat_map(|tier| {
        let steps = tier.steps.iter();
        steps.map(|step| format!("{} in {}: {}", code(&step.name), code(&tier.name), step.outcome))
    });
    let unmeasured =
        verdict.not_measured.iter().map(|it| code(&format!("{}: {}", it.what, it.why)));
    let lists = [
        ("Findings", list(verdict.violations.iter().map(finding))),
        ("Steps", list(steps)),
        ("Tests added", list(tests.added.iter().map(|test| code(&test.id)))),
        ("Tests removed", list(tests.removed.iter().map(|test| code(&test.id)))),
        ("Not measured", list(unmeasured)),
    ];
    let lists = lists.iter().filter(|(_, items)| !items.is_empty());
    let lists: String = lists.map(|(title, items)| format!("**{title}**\n\n{items}\n")).collect();
    format!(
        "{START}\n## Verdict: {decision}\n\n{}\n\n{}: {} passed, {} failed, {} skipped.\n\n{lists}\
         truegreen {} checked {} against {}, with the profile `{}`, on its author's machine. \
         The verdict says nothing of later commits.\n{END}\n",
        prose(&verdict.summary),
        count(tests.total, "test"),
        tests.passed,
        tests.failed,
        tests.skipped,
        receipt.version,
        short(commit),
        short(receipt.base.rev.as_deref().unwrap_or_default()),
        receipt.profile,
    )
}

fn finding(violation: &Violation) -> String {
    let Violation { rule, severity, detail, accepted, .. } = violation;
    let place = detail.location.as_ref().map(|place| format!(" at {}", code(&place.to_string())));
    let accepted =
        accepted.as_ref().map(|word| format!(" (accepted locally: {})", code(&word.reason)));
    let [place, accepted] = [place, accepted].map(Option::unwrap_or_default);
    format!("`{rule}`, {severity}{place}: {}{accepted}", code(&detail.message))
}
