//! Each format, read back with a parser, on verdicts whose every text tries to be more than text.

mod junit;
mod markdown;
mod page;
mod sample;
mod sarif;

use truegreen_core::{Metric, Rule, plain};
use truegreen_render as render;

use crate::sample::{HOSTILE, dossier};

#[test]
fn no_format_holds_a_command_for_a_terminal_or_a_runner() {
    for text in HOSTILE {
        let dossier = dossier(text, 2);
        let verdict = &dossier.verdict;
        let terminal = [
            render::verdict(verdict),
            render::report::report(verdict),
            render::explain_violation(&verdict.violations[0]),
            render::written(&dossier, &[text.to_owned()]),
        ];
        let terminal = terminal.map(|shown| render::without_commands(&shown));
        assert!(
            terminal.iter().all(|shown| !shown.contains("\x1b[2J") && !shown.contains("\x1b]"))
        );
        let files = [
            render::json(verdict),
            render::markdown(verdict),
            render::junit(&dossier),
            render::sarif(verdict),
            render::html(&dossier),
        ];
        for output in terminal.map(|shown| plain(&shown)).iter().chain(&files) {
            assert_eq!(&plain(output), output, "{text:?}");
            let is_command = |line: &&str| {
                line.trim_start().starts_with("::")
                    || line.contains("##[")
                    || line.contains("##vso[")
            };
            assert_eq!(output.lines().find(is_command), None, "{text:?}");
        }
    }
}

#[test]
fn a_figure_is_past_its_limit_only_where_a_finding_says_so() {
    for (metric, rule) in
        [(Metric::TestDuration, Rule::TestDuration), (Metric::ArtifactSize, Rule::ArtifactSize)]
    {
        let mut dossier = dossier("name", 1);
        let delta = &mut dossier.verdict.tiers[0].deltas[0];
        (delta.metric, delta.unit) = (metric, metric.unit());
        for (found, is_marked) in [(Rule::TestBroke, false), (rule, true)] {
            dossier.verdict.violations[0].rule = found;
            for output in [render::markdown(&dossier.verdict), render::html(&dossier)] {
                assert_eq!(output.contains("past its limit"), is_marked, "{rule}, {found}");
            }
        }
    }
}

#[test]
fn the_json_keeps_every_character() {
    for text in HOSTILE {
        let verdict = dossier(text, 1).verdict;
        assert_eq!(serde_json::from_str(&render::json(&verdict)).ok(), Some(verdict));
    }
}

#[test]
fn only_what_a_runner_would_obey_is_changed_on_the_terminal() {
    let honest = "tests/test_a.py::test_b\n  │ ::core::fmt\n## Notes [1]\n";
    assert_eq!(render::without_commands(honest), honest);
    assert_eq!(
        render::without_commands("\x1b[1m ::error::a\nb ##[group]c"),
        "\x1b[1m \\::error::a\nb ##\\[group]c"
    );
}
