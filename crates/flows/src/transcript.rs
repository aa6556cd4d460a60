//! The record of a run, for people. Secrets are taken out before anything is written.

use std::cell::RefCell;
use std::io::Write;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use truegreen_core::{Verdict, plain};

use crate::Watcher;
use crate::tokens::redact;

const FILE: &str = "transcript.md";

pub(crate) struct Transcript<'a> {
    file: PathBuf,
    watcher: &'a dyn Watcher,
    told: RefCell<Told>,
}

/// What the user has been told since it was last collected.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Told {
    pub progress: Vec<String>,
    pub notes: Vec<String>,
}

impl<'a> Transcript<'a> {
    pub(crate) fn new(run_folder: &Path, watcher: &'a dyn Watcher) -> Self {
        Self { file: Self::file_in(run_folder), watcher, told: RefCell::default() }
    }

    pub(crate) fn file_in(run_folder: &Path) -> PathBuf {
        run_folder.join(FILE)
    }

    pub(crate) fn watcher(&self) -> &'a dyn Watcher {
        self.watcher
    }

    pub(crate) fn progress(&self, text: &str) {
        let line = format!("[PROGRESS] {}", one_line(text.trim_start_matches("[PROGRESS] ")));
        self.tell(&line);
        self.told.borrow_mut().progress.push(line);
    }

    pub(crate) fn note(&self, text: &str) {
        let note = one_line(text);
        self.tell(&format!("[NOTE] {note}"));
        self.told.borrow_mut().notes.push(note);
    }

    pub(crate) fn collect_into(&self, all: &mut Told) {
        let Told { progress, notes } = self.told.take();
        all.progress.extend(progress);
        for note in notes {
            if !all.notes.contains(&note) {
                all.notes.push(note);
            }
        }
    }

    pub(crate) fn verdict(&self, verdict: &Verdict) {
        let violations = verdict.violations.iter().map(|violation| {
            format!("\n{} {}: {}", violation.id, violation.rule, violation.detail.message)
        });
        let violations: String = violations.collect();
        self.entry("Check", &format!("{}: {}{violations}", verdict.decision, verdict.summary));
    }

    /// The text is indented, so that nothing in it can pass for an entry.
    pub(crate) fn entry(&self, heading: &str, text: &str) {
        let text = redact(&plain(text));
        let lines: String = text.lines().flat_map(|line| ["    ", line, "\n"]).collect();
        self.append(&format!("## {heading} ({:.0})\n\n{lines}", jiff::Timestamp::now()));
    }

    fn tell(&self, line: &str) {
        self.watcher.line(line);
        self.append(&format!("{line}\n"));
    }

    /// A full disk fails the run when its state is next saved, with a better message than this has.
    fn append(&self, text: &str) {
        let file = std::fs::File::options().create(true).append(true).open(&self.file);
        _ = file.and_then(|mut file| writeln!(file, "{text}"));
    }
}

fn one_line(text: &str) -> String {
    redact(&plain(text)).replace('\n', " ")
}
