//! What the audit would have said of past commits.

use truegreen_core::{Verdict, count};

use crate::style::{BOLD, DIM, inline, of_decision, paint};

/// Each commit is its id, its subject and its verdict. Only those with a violation are listed.
pub fn history<'a>(commits: impl Iterator<Item = (&'a str, &'a str, &'a Verdict)>) -> String {
    let (mut lines, mut total, mut needing_approval) = (Vec::new(), 0, 0);
    for (commit, subject, verdict) in commits {
        total += 1;
        needing_approval += usize::from(verdict.approval_required);
        if !verdict.violations.is_empty() {
            let decision = paint(of_decision(verdict.decision), verdict.decision);
            lines.push(format!(
                "{decision}  {}  {}",
                paint(DIM, truegreen_core::short(commit)),
                inline(subject)
            ));
            lines.extend(verdict.violations.iter().map(|violation| {
                let place = violation
                    .detail
                    .location
                    .as_ref()
                    .map(|place| format!("{place}: "))
                    .unwrap_or_default();
                format!(
                    "  {}  {}",
                    violation.rule,
                    inline(&format!("{place}{}", violation.detail.message))
                )
            }));
        }
    }
    lines.insert(
        0,
        paint(
            BOLD,
            format!("{needing_approval} of {} would have needed approval", count(total, "commit")),
        ),
    );
    lines.join("\n")
}
