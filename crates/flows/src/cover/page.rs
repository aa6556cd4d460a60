//! The pull request's text. The agent's words are quoted as such, and all else was observed.

use std::collections::BTreeSet;

use truegreen_core::count;

use super::baseline::short;
use super::brief::Proposal;
use super::proof::{Proof, RUNS};
use super::record::Record;
use crate::markdown::{code, list, quote};

/// Ends each commit message.
pub(super) const SIGNATURE: &str = "Generated-by: truegreen flow cover";

pub(super) struct Page {
    pub title: String,
    pub body: String,
    pub message: String,
}

impl Page {
    pub(super) fn of(proposal: &Proposal, record: &Record, proof: &Proof) -> Self {
        let files = record.files.iter().map(|file| {
            format!("{} ({})", code(&file.path), if file.is_new { "added" } else { "updated" })
        });
        let sections = [
            ("Risky behavior now covered", quote(&proposal.risk) + "\n" + &closed(record, proof)),
            ("Test files added/updated", list(files)),
            ("Validation", validation(record, proof)),
            (
                "Why these tests materially reduce regression risk",
                quote(&proposal.why) + "\n" + &kills(proof),
            ),
        ];
        let sections =
            sections.map(|(heading, text)| format!("## {heading}\n\n{}\n\n", text.trim_end()));
        let body = sections.concat()
            + "A model wrote the tests and the quoted text. truegreen observed the rest. The tests pin \
               what the code does now; whether that is right is for you to judge.\n";
        let title = crate::tokens::redact(proposal.title.trim());
        let lines: usize = proof.newly_run.values().map(BTreeSet::len).sum();
        let message = format!(
            "{title}\n\nThe tests run {} and kill {} that the earlier tests missed.\n\n{SIGNATURE}\n",
            count(lines, "line"),
            count(proof.newly_killed.len(), "mutant")
        );
        Self { title, body, message }
    }
}

fn closed(record: &Record, proof: &Proof) -> String {
    let gaps = proof.narrowed.iter().filter_map(|&at| record.gaps.get(at)).map(|gap| {
        let merges = Vec::from_iter(gap.merges.iter().map(String::as_str)).join(", ");
        match &*gap.function {
            "" => format!("{}, from {merges}", code(&gap.path)),
            function => format!("{} in {}, from {merges}", code(function), code(&gap.path)),
        }
    });
    list(gaps)
}

fn validation(record: &Record, proof: &Proof) -> String {
    let place = match &*record.sandbox {
        "none" => "with no sandbox".to_owned(),
        means => format!("in a {means} sandbox"),
    };
    let commands = proof
        .commands
        .iter()
        .map(|ran| format!("{} in tier {}: {}", code(&ran.command), code(&ran.tier), ran.outcome));
    let Proof { passed, still_failing, skipped, .. } = proof;
    format!(
        "Run on {} with these files, {place}:\n\n{}\n\
         {} passed, {skipped} skipped, {still_failing} still failing, and none broke. \
         These passed {RUNS} times running:\n\n{}",
        short(&record.base_sha),
        list(commands),
        count(*passed, "test"),
        list(proof.tests.iter().map(|id| code(id))),
    )
}

fn kills(proof: &Proof) -> String {
    let lines =
        proof.newly_run.iter().map(|(path, lines)| format!("{}: {}", code(path), ranges(lines)));
    let mutants = proof.newly_killed.iter().map(|mutant| {
        let by = mutant.caught_by.as_ref().map(|test| format!(", by {}", code(test)));
        let place = code(&format!("{}:{}", mutant.path, mutant.line));
        format!(
            "{place}: {} to {}{}",
            code(&mutant.before),
            code(&mutant.after),
            by.unwrap_or_default()
        )
    });
    let parts = [
        ("Lines that no test ran before", list(lines)),
        ("Bugs that went unnoticed before, and are caught now", list(mutants)),
    ];
    let parts = parts.into_iter().filter(|(_, list)| !list.is_empty());
    parts.map(|(lead, list)| format!("{lead}:\n\n{list}\n")).collect()
}

/// Such as `3-5, 9`.
pub(super) fn ranges(lines: &BTreeSet<u32>) -> String {
    let lines = Vec::from_iter(lines.iter().copied());
    let runs = lines.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    });
    Vec::from_iter(runs).join(", ")
}
