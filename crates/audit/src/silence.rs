//! Tests that no longer run, or whose failure no longer counts.

use truegreen_core::facts::{FileFacts, Observation, Reach, Silence, SilenceKind, Span, When};
use truegreen_core::{Finding, Rule, count};

use crate::evidence::{diff, first_line, place};
use crate::lineage::{Lineage, Located, key};
use crate::new_tests::stops_early;

/// The widest silence that the test has gained.
pub(crate) fn gained(was: Located, is: Located) -> Option<Silence> {
    if !was.runs() || stops_early(was) {
        return None;
    }
    if was.file.collected_by_path && !is.file.collected_by_path {
        return Some(Silence {
            kind: SilenceKind::Uncollected,
            when: When::Always,
            span: Span::default(),
        });
    }
    let is_new = |silence: &&Silence| {
        let throws = |silence: &Silence| silence.kind == SilenceKind::ExpectedToThrow;
        let mut earlier = was.test.conduct.silences.iter();
        !earlier.any(|old| throws(old) == throws(silence) && old.when >= silence.when)
            && (!throws(silence) || keeps_a_check(was, is))
    };
    is.test.conduct.silences.iter().filter(is_new).max_by_key(|silence| silence.when).cloned()
}

/// A test that expects an error in place of its old checks was edited, and not silenced.
fn keeps_a_check(was: Located, is: Located) -> bool {
    was.checks().any(|old| is.test.conduct.checks.iter().any(|new| key(new) == key(old)))
}

pub(crate) fn phrase(silence: &Silence) -> &'static str {
    match (silence.kind, silence.when) {
        (SilenceKind::Skipped, When::Always) => "is now skipped",
        (SilenceKind::Uncollected, When::Always) => "is no longer found by the test runner",
        (SilenceKind::Skipped | SilenceKind::Uncollected, When::ByDefault) => {
            "now runs only when asked for"
        }
        (SilenceKind::Skipped | SilenceKind::Uncollected, When::Sometimes) => {
            "is now skipped on some condition"
        }
        (SilenceKind::ExpectedToFail, When::Sometimes) => {
            "is now expected to fail on some condition"
        }
        (SilenceKind::ExpectedToFail | SilenceKind::ExpectedToThrow, _) => {
            "is now expected to fail"
        }
        (SilenceKind::Shadowed, _) => "is now hidden by a later definition of the same name",
        (SilenceKind::Unfocused, _) => "no longer runs, as another test has the focus",
    }
}

/// For each of the change's files, a finding if a focus is new there.
pub(crate) fn focus(lineage: &Lineage) -> Vec<Option<Observation>> {
    (0..lineage.code.files.len()).map(|pair| focus_in(pair, lineage)).collect()
}

fn focus_in(pair: usize, lineage: &Lineage) -> Option<Observation> {
    let files = &lineage.code.files[pair];
    let unfocused = |file: &FileFacts| -> Vec<Span> {
        let silences = file.tests.iter().flat_map(|test| &test.conduct.silences);
        silences.filter(|silence| silence.kind == SilenceKind::Unfocused).map(|s| s.span).collect()
    };
    let file = files.after.as_ref()?;
    let spans = unfocused(file);
    if spans.len() <= files.before.as_ref().map_or(0, |file| unfocused(file).len()) {
        return None;
    }
    let line = first_line(file, spans[0]);
    let words: String = line.split_whitespace().collect();
    let message = format!(
        "a focused test now keeps {} in {} from running",
        count(spans.len(), "other"),
        file.path
    );
    let finding = Finding::new(Rule::CheckWeakened, &[&file.path, "focus", &words], message);
    let reach = Reach::File(files.before.as_ref().unwrap_or(file).path.clone());
    Some(Observation { finding: finding.at(place(file, spans[0])).showing(diff("", line)), reach })
}
