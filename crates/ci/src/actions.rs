//! What GitHub Actions shows of a job without a token: annotations, and the step summary.

use std::io::Write;

use truegreen_core::{Detail, Location, Severity, Verdict, excerpt, plain};
use truegreen_render::without_commands;

use crate::notify::for_others;
use crate::variable;

/// GitHub shows this many of each level for a step, and drops the rest unseen.
const MOST_OF_A_LEVEL: usize = 10;
const EVIDENCE_LINES: usize = 8;

pub fn is_github_actions() -> bool {
    variable("GITHUB_ACTIONS").is_some_and(|value| value == "true")
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Level {
    Error,
    Warning,
    Notice,
}

impl Level {
    fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Notice => "notice",
        }
    }
}

/// Something to tell the reader of a job.
#[derive(Debug, Clone)]
pub struct Annotation {
    level: Level,
    title: String,
    location: Option<Location>,
    message: String,
}

impl Annotation {
    pub fn error(message: String) -> Self {
        Self::new(Level::Error, message)
    }

    pub(crate) fn warning(message: String) -> Self {
        Self::new(Level::Warning, message)
    }

    pub(crate) fn notice(message: String) -> Self {
        Self::new(Level::Notice, message)
    }

    fn new(level: Level, message: String) -> Self {
        Self { level, title: "truegreen".to_owned(), location: None, message }
    }

    fn of_finding(level: Level, title: String, detail: &Detail) -> Self {
        let parts = [
            Some(excerpt(&detail.message, 2)),
            detail.evidence.as_deref().map(|text| excerpt(text, EVIDENCE_LINES)),
            detail.reproduce.as_deref().map(|line| format!("$ {}", excerpt(line, 1))),
        ];
        let message = Vec::from_iter(parts.into_iter().flatten()).join("\n");
        Self { level, title, location: detail.location.clone(), message }
    }

    /// A workflow command on GitHub Actions, and a plain line anywhere else.
    pub fn line(&self) -> String {
        match is_github_actions() {
            true => self.command(),
            false => without_commands(&format!(
                "truegreen: {}: {}",
                self.level.name(),
                plain(&self.message)
            )),
        }
    }

    pub(crate) fn command(&self) -> String {
        let place = self.location.as_ref();
        let properties = [
            place.map(|place| format!("file={}", property(&place.path))),
            place.and_then(|place| place.line).map(|line| format!("line={line}")),
            Some(format!("title={}", property(&self.title))),
        ];
        let properties = Vec::from_iter(properties.into_iter().flatten()).join(",");
        format!("::{} {properties}::{}", self.level.name(), data(&self.message))
    }
}

/// The runner writes a message back into the log, line by line, so it must hold no command either.
fn data(text: &str) -> String {
    without_commands(&plain(text)).replace('%', "%25").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}

/// One for each open finding, and for each note that has a line. A shard leaves them to the merge.
pub fn annotations(verdict: &Verdict) -> Vec<Annotation> {
    if verdict.shard.is_some() {
        return Vec::new();
    }
    let verdict = for_others(verdict.clone());
    let open = verdict.open_violations().map(|violation| {
        let level = match violation.severity {
            Severity::Critical | Severity::High => Level::Error,
            Severity::Medium => Level::Warning,
            Severity::Low => Level::Notice,
        };
        let title = format!("{} {}", violation.rule, violation.id);
        Annotation::of_finding(level, title, &violation.detail)
    });
    let notes = verdict.notes.iter().filter_map(|note| {
        note.detail.location.as_ref()?.line?;
        Some(Annotation::of_finding(Level::Notice, format!("note: {}", note.rule?), &note.detail))
    });
    let all: Vec<Annotation> = open.chain(notes).collect();
    let of_level = |level| all.iter().filter(|it| it.level == level).cloned().collect();
    [Level::Error, Level::Warning, Level::Notice]
        .map(of_level)
        .into_iter()
        .flat_map(fitted)
        .collect()
}

/// Where there are too many of one level, the last counts the rest.
fn fitted(mut annotations: Vec<Annotation>) -> Vec<Annotation> {
    if annotations.len() > MOST_OF_A_LEVEL {
        let rest = annotations.split_off(MOST_OF_A_LEVEL - 1);
        let message = format!("… and {} more; see the job's summary", rest.len());
        annotations.push(Annotation::new(rest[0].level, message));
    }
    annotations
}

/// Adds the verdict to the step's summary, if it has one. Fails with a warning.
pub fn write_summary(verdict: &Verdict) -> Result<(), Annotation> {
    let Some(file) = variable("GITHUB_STEP_SUMMARY").filter(|_| verdict.shard.is_none()) else {
        return Ok(());
    };
    let text = format!("\n{}", truegreen_render::markdown(&for_others(verdict.clone())));
    let file = fs_err::OpenOptions::new().append(true).create(true).open(file);
    file.and_then(|mut file| file.write_all(text.as_bytes()))
        .map_err(|error| Annotation::warning(format!("no step summary was written: {error}")))
}
