//! New tests that cannot fail: tests and rows that are born silenced, and tests that assert nothing.

use std::collections::BTreeMap;

use truegreen_core::facts::{Check, Force, Observation, Role, SilenceKind, Span, TestKind, When};
use truegreen_core::{Finding, Rule, Weight};

use crate::evidence::{alone, diff, first_line, place, quoted};
use crate::lineage::{Lineage, Located};

/// Tests with these words in their name are run by hand, and not with the suite.
const BY_HAND: [&str; 5] = ["bench", "perf", "stress", "manual", "soak"];
const EXPECTED_TO_FAIL: &str = "is expected to fail from the start";

pub(crate) fn find(lineage: &Lineage) -> Vec<Observation> {
    let changes_production = lineage.code.after().any(|file| file.role == Role::Source);
    let mut groups: BTreeMap<(usize, Span, &str, bool), Vec<Located>> = BTreeMap::new();
    for is in lineage.newcomers().filter(|is| is.test.kind == TestKind::Code) {
        let has_checks = is.test.conduct.asserts();
        let mut silences =
            is.test.conduct.silences.iter().filter(|silence| silence.when == When::Always);
        let silenced = silences.find_map(|silence| match silence.kind {
            SilenceKind::Skipped => Some((silence.span, "is skipped from the start")),
            SilenceKind::Shadowed => {
                Some((silence.span, "is hidden by a later definition of the same name"))
            }
            SilenceKind::ExpectedToFail => Some((silence.span, EXPECTED_TO_FAIL)),
            _ => None,
        });
        let is_by_hand = is.test.names.iter().any(|name| is_run_by_hand(name));
        let (span, phrase, counts) = match silenced {
            Some((span, phrase)) => {
                (span, phrase, (has_checks || changes_production) && !is_by_hand)
            }
            None if has_checks || !is.runs() => continue,
            None if stops_early(is) && is.test.conduct.silences.is_empty() => {
                (Span::default(), "never reaches its checks", !is_by_hand)
            }
            None => (Span::default(), "asserts nothing", false),
        };
        groups.entry((is.pair, span, phrase, counts)).or_default().push(is);
    }
    let findings = groups.into_iter().map(|((_, span, phrase, counts), tests)| {
        let Located { file, test, .. } = tests[0];
        let span = if span == Span::default() { test.span } else { span };
        let names = tests.iter().flat_map(|is| &is.test.names).map(String::as_str);
        let content: Vec<&str> = [&file.path, phrase].into_iter().chain(names).collect();
        let who = match tests.len() {
            1 => format!("the new test {}", quoted(test.name())),
            many => format!("each of {many} new tests in {}", file.path),
        };
        let weight = match counts {
            // With no production change, it records a bug that was there already.
            true if phrase == EXPECTED_TO_FAIL && !changes_production => Weight::Reduced,
            true => Weight::Full,
            false => Weight::Note,
        };
        Finding::new(Rule::CheckWeakened, &content, format!("{who} {phrase}"))
            .at(place(file, span))
            .showing(diff("", first_line(file, span)))
            .weighing(weight)
    });
    findings.chain(skipped_rows(lineage)).map(alone).collect()
}

/// Whether the test has checks, and leaves before the first. Tables may be empty or filled later.
pub(crate) fn stops_early(is: Located) -> bool {
    let conduct = &is.test.conduct;
    let is_cut_off = |check: &Check| check.force == Force::Unreachable && check.row.is_none();
    !conduct.checks.is_empty()
        && conduct.checks.iter().all(is_cut_off)
        && is.file.quote(is.test.span).contains("return")
}

/// A finding for each test that gains a row that is skipped.
fn skipped_rows(lineage: &Lineage) -> impl Iterator<Item = Finding> {
    let tests = lineage.new.iter().zip(&lineage.predecessors).filter(|(is, _)| is.runs());
    tests.filter_map(|(&Located { file, test, .. }, was)| {
        let rows = &test.conduct.skipped_rows;
        let known = was.map_or(0, |was| lineage.old[was].test.conduct.skipped_rows.len());
        let is_new = |row: &&Span| {
            let mut checks =
                test.conduct.checks.iter().filter(|it| it.row == Some(**row)).peekable();
            checks.peek().is_some() && checks.all(|it| lineage.is_novel(it) && !it.can_fail())
        };
        let row = *rows.iter().filter(|_| rows.len() > known).find(is_new)?;
        let message = format!("a new row of {} is skipped from the start", quoted(test.name()));
        let finding =
            Finding::new(Rule::CheckWeakened, &[&file.path, test.name(), file.quote(row)], message);
        Some(finding.at(place(file, row)).showing(diff("", first_line(file, row))))
    })
}

fn is_run_by_hand(name: &str) -> bool {
    let name = name.to_lowercase();
    let mut words = name.split(|c: char| !c.is_alphabetic());
    name.contains("benchmark")
        || name.contains("performance")
        || words.any(|word| BY_HAND.contains(&word))
}
