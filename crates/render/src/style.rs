//! The few styles and phrasings that all pages share.

use anstyle::{AnsiColor, Style};
use truegreen_core::{
    Base, BaseSource, Decision, NotMeasured, Outcome, Severity, path_text, plain,
};

pub(crate) const BOLD: Style = Style::new().bold();
pub(crate) const DIM: Style = Style::new().dimmed();
pub(crate) const RED: Style = AnsiColor::Red.on_default();
pub(crate) const GREEN: Style = AnsiColor::Green.on_default();
const YELLOW: Style = AnsiColor::Yellow.on_default();

pub(crate) fn paint(style: Style, text: impl std::fmt::Display) -> String {
    format!("{style}{text}{style:#}")
}

/// Text from the project, kept to one line so that it cannot pass for a line of ours.
pub(crate) fn inline(text: &str) -> String {
    let shown = |character| match path_text::raw_byte(character) {
        Some(byte) => format!("\\x{byte:02X}"),
        None if character == '\n' => "\\n".to_owned(),
        None => character.to_string(),
    };
    plain(text).chars().map(shown).collect()
}

pub(crate) fn of_decision(decision: Decision) -> Style {
    match decision {
        Decision::Proceed => GREEN.bold(),
        Decision::Review => YELLOW.bold(),
        Decision::Stop => RED.bold(),
    }
}

pub(crate) fn of_severity(severity: Severity) -> Style {
    if severity >= Severity::High { RED.bold() } else { YELLOW.bold() }
}

pub fn outcome_mark(outcome: Outcome) -> String {
    match outcome {
        Outcome::Passed => paint(GREEN, "✓"),
        Outcome::NotRun => paint(DIM, "-"),
        Outcome::Failed | Outcome::TimedOut | Outcome::Error => paint(RED, "✗"),
    }
}

pub fn seconds(seconds: f64) -> String {
    match seconds as u64 {
        whole @ 60.. => format!("{}m{:02}s", whole / 60, whole % 60),
        _ => format!("{seconds:.1}s"),
    }
}

/// A line of the closing table.
pub(crate) fn row(label: &str, text: &str) -> String {
    format!("{} {text}", paint(DIM, format!("{label:<7}")))
}

pub(crate) fn base_row(base: &Base) -> String {
    row("base", &base_phrase(base))
}

pub(crate) fn base_phrase(base: &Base) -> String {
    let why = match base.source {
        BaseSource::Explicit => "the common ancestor with --base",
        BaseSource::Ci => "from CI's target",
        BaseSource::DefaultBranch => "the common ancestor with the default branch",
        BaseSource::Task => "where the task began",
        BaseSource::Head => "the current revision",
        BaseSource::None => "none",
    };
    let rev = base.rev.as_deref().map(|rev| format!("{}, ", truegreen_core::short(rev)));
    rev.unwrap_or_default() + why
}

pub(crate) fn gap_row(gap: &NotMeasured) -> String {
    row("note", &inline(&format!("not measured: {}: {}", gap.what, gap.why)))
}
