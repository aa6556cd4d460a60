//! Reads the shards' files, and says which of them cannot be used and which are missing.

use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use truegreen_core::{Finding, Receipt, Rule, ShardResult, count, decode, excerpt};

use super::part::{MOST_BYTES, Part, changes};
use crate::survey::Survey;
use crate::{CheckOptions, short};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// One shard's file.
pub(super) struct Entry {
    name: String,
    pub shard: ShardResult,
    pub receipt: Receipt,
    pub part: Part,
}

pub(super) struct Roll {
    pub entries: Vec<Entry>,
    pub objections: Vec<Finding>,
}

/// As much of a verdict or an error as is read here.
#[derive(Deserialize)]
struct Document {
    receipt: Option<Receipt>,
    shard: Option<ShardResult>,
    error: Option<Failure>,
}

#[derive(Deserialize)]
struct Failure {
    message: String,
}

fn objection(message: String) -> Finding {
    Finding::new(Rule::NoEvidence, &["merge", &message], excerpt(&message, 1))
}

impl Roll {
    pub(super) fn read(files: &[PathBuf]) -> Self {
        let mut roll = Self { entries: Vec::new(), objections: Vec::new() };
        for file in files {
            let name = file.strip_prefix(".").unwrap_or(file).display().to_string();
            match read(file) {
                Ok((shard, receipt, part)) => {
                    roll.entries.push(Entry { name, shard, receipt, part })
                }
                Err(why) => roll.objections.push(objection(format!("{name} {why}"))),
            }
        }
        roll
    }

    /// Keeps one entry for each shard of this very check, in order.
    pub(super) fn call(&mut self, survey: &Survey<'_>, wanted: &CheckOptions) {
        let mut kept: BTreeMap<usize, Entry> = BTreeMap::new();
        for entry in std::mem::take(&mut self.entries) {
            let twin = kept.get(&entry.shard.index);
            let why = entry
                .misfit(survey, wanted)
                .or_else(|| entry.disagreement(kept.values().next()?))
                .or_else(|| {
                    let twin = twin.filter(|twin| twin.shard != entry.shard)?;
                    Some(format!("is another run of the same shard as {}", twin.name))
                });
            match why {
                Some(why) => self.objections.push(objection(format!("{} {why}", entry.name))),
                None => _ = kept.entry(entry.shard.index).or_insert(entry),
            }
        }
        let total = kept.values().next().map_or(0, |entry| entry.shard.total);
        let missing = (1..=total).filter(|index| !kept.contains_key(index));
        let missing: Vec<String> = missing.map(|index| format!("{index}/{total}")).collect();
        if let [first, rest @ ..] = &missing[..] {
            self.objections.push(match rest.len() {
                0 => objection(format!("shard {first} is missing")),
                more => {
                    objection(format!("shard {first} and {} are missing", count(more, "other")))
                        .showing(missing.join(" "))
                }
            });
        }
        self.entries = kept.into_values().collect();
    }
}

/// The error follows the file's name in a sentence.
fn read(file: &Path) -> Result<(ShardResult, Receipt, Part), String> {
    if file.metadata().is_ok_and(|found| found.len() > MOST_BYTES) {
        return Err("is over the limit of 4 GiB".to_owned());
    }
    let bytes = std::fs::read(file).map_err(|error| match error.kind() {
        ErrorKind::NotFound => "does not exist".to_owned(),
        kind => format!("cannot be read: {kind}"),
    })?;
    let foreign = "is not the JSON of `check --shard`";
    let text = decode(&bytes).ok_or(foreign)?;
    let document = serde_json::from_str(&text).map_err(|error| match error.is_eof() {
        true if text.trim().is_empty() => "is empty",
        true => "is cut off",
        false => foreign,
    })?;
    match document {
        Document { error: Some(failure), .. } => {
            Err(format!("holds an error: {}", failure.message))
        }
        Document { receipt: None, .. } => Err(foreign.to_owned()),
        Document { shard: None, .. } => Err("is a verdict, but not a shard's".to_owned()),
        Document { receipt: Some(receipt), .. } if receipt.version != VERSION => {
            Err(format!("is from truegreen {}, and this is {VERSION}", receipt.version))
        }
        Document { receipt: Some(receipt), shard: Some(shard), .. } => {
            let part = Part::unpack(&shard, &receipt).ok_or("has been edited or damaged")?;
            Ok((shard, receipt, part))
        }
    }
}

impl Entry {
    /// Why it is not of the check that the merge was asked for.
    fn misfit(&self, survey: &Survey<'_>, wanted: &CheckOptions) -> Option<String> {
        let has_other_base = self.part.base.as_ref() != survey.before.as_ref().map(|it| &it.id);
        if self.receipt.tree != survey.subject.id {
            let (theirs, ours) = (&self.part.changes, changes(survey));
            let mut paths = theirs.keys().chain(ours.keys()).filter(|_| !has_other_base);
            let differing = paths.find(|path| theirs.get(*path) != ours.get(*path));
            let example = differing.map(|path| format!(", in which {path} differs"));
            return Some(format!("is from another tree{}", example.unwrap_or_default()));
        }
        if has_other_base {
            let [theirs, ours] = [&self.receipt.base, &survey.base]
                .map(|it| it.rev.as_deref().map_or("none", short));
            return Some(format!("has another base: {theirs}, where this check has {ours}"));
        }
        let profile = self.receipt.profile;
        // A wider one will do, and a large change widens `auto` by itself.
        if let Some(least) = wanted.least_merged_profile.filter(|least| profile < *least) {
            return Some(format!("has the profile {profile}, not {least}"));
        }
        let [theirs, ours] = [&self.part.named_tiers, &wanted.tiers].map(BTreeSet::from_iter);
        (!ours.is_empty() && theirs != ours)
            .then(|| format!("was not run with --tier {}", wanted.tiers.join(" --tier ")))
    }

    /// Why it does not add up to a whole with `other`.
    fn disagreement(&self, other: &Self) -> Option<String> {
        let (own, name) = (&self.part, &other.name);
        Some(if self.shard.total != other.shard.total {
            let all = count(self.shard.total, "shard");
            format!("is one of {all}, and {name} one of {}", other.shard.total)
        } else if self.receipt.profile != other.receipt.profile {
            format!(
                "has the profile {}, and {name} {}",
                self.receipt.profile, other.receipt.profile
            )
        } else if own.layout != other.part.layout {
            format!("has another plan than {name}: they differ in --tier or in their tools")
        } else {
            return None;
        })
    }
}
