//! Breezy, which also reads Bazaar's branches.

use std::path::Path;

use super::program::{field, word};
use super::{History, Kind, Program, Revision, Sight, System};
use crate::Result;

pub(super) const KIND: Kind = Kind {
    name: "Breezy",
    program: "brz",
    markers: &[".bzr/checkout"],
    preset: None,
    ignore_files: &[".bzrignore"],
    open: |brz| {
        let brz =
            brz.with_variable("BRZ_LOG", "/dev/null").with_variable("BRZ_PROGRESS_BAR", "none");
        Box::new(Breezy(brz.with_flags(&["--no-aliases"])))
    },
};

const RULE: &str = "------------------------------------------------------------\n";

struct Breezy(Program);

/// From a revision's number and id. The number is `???` for one that the branch lacks.
fn id_in(answer: &str) -> Option<String> {
    let (number, id) = answer.trim().split_once(' ')?;
    (number != "???" && id != "null:").then(|| id.trim().to_owned())
}

/// A merged revision is indented, and a message is indented further than its revision.
pub(super) fn revisions_in(log: &str) -> Vec<Revision> {
    let mut entries: Vec<(usize, String)> = Vec::new();
    for line in log.split_inclusive('\n') {
        let indent = line.len() - line.trim_start_matches(' ').len();
        match entries.last_mut() {
            _ if &line[indent..] == RULE && indent % 4 == 0 => {
                entries.push((indent, String::new()))
            }
            Some((own, text)) => text.push_str(&line[indent.min(*own)..]),
            None => {}
        }
    }
    let revisions = entries.iter().filter_map(|(_, text)| {
        let (header, message) = text.split_once("\nmessage:\n")?;
        let parents = header.lines().filter_map(|line| line.strip_prefix("parent: "));
        Some(Revision {
            id: field(header, "revision-id:")?.to_owned(),
            parents: parents.map(str::to_owned).collect(),
            author: field(header, "committer:")?.to_owned(),
            may_be_shared: true,
            subject: message.lines().next().unwrap_or_default().trim().to_owned(),
        })
    });
    revisions.collect()
}

impl Breezy {
    fn id_of(&self, specifier: &str) -> Result<Option<String>> {
        Ok(self.0.maybe(&["revision-info", "--revision", specifier])?.and_then(|it| id_in(&it)))
    }
}

impl System for Breezy {
    fn current(&self) -> Result<Option<String>> {
        let answer = self.0.text(&["revision-info", "--tree"])?;
        Ok(answer.split_whitespace().nth(1).filter(|id| *id != "null:").map(str::to_owned))
    }

    /// `brz export` leaves out `.bzrignore`, and cannot both convert line ends and write a link.
    fn export(&self, revision: &str, folder: &Path) -> Result<()> {
        let revision = format!("--revision=revid:{revision}");
        self.0
            .patient()
            .text(&["checkout", "--lightweight", &revision, ".", &word(folder)])
            .map(drop)
    }

    fn sight(&self) -> Result<Sight> {
        self.0.list(&["ls", "--recursive", "--ignored", "--null"], '\0').map(Sight::AllBut)
    }

    fn history(&self) -> Option<&dyn History> {
        Some(self)
    }
}

impl History for Breezy {
    /// A branch is a folder here, and its name means the common ancestor with it.
    fn resolve(&self, name: &str) -> Result<Option<String>> {
        if self.0.root.join(name).join(".bzr/branch").is_dir() {
            return self.id_of(&format!("ancestor:{name}"));
        }
        self.id_of(name)
    }

    fn ancestry(&self, head: &str, most: Option<usize>) -> Result<Vec<Revision>> {
        let (range, limit) = (format!("-r..revid:{head}"), most.map(|most| format!("-l{most}")));
        let log = ["log", "--long", "--show-ids", "--levels=0", &range];
        Ok(revisions_in(&self.0.text(&Vec::from_iter(log.into_iter().chain(limit.as_deref())))?))
    }

    fn user(&self) -> Result<Option<String>> {
        self.0.maybe(&["whoami"])
    }

    /// With the branch that this one was made from, unless that takes a network.
    fn default_ancestor(&self, head: &str) -> Result<Option<String>> {
        let parent = self.0.maybe(&["config", "parent_location"])?;
        if parent.is_none_or(|it| it.contains(':') && !it.starts_with("file:")) {
            return Ok(None);
        }
        // A working tree may lag behind its branch.
        match self.id_of("ancestor::parent")? {
            Some(fork) if fork != head => self.common_ancestor(head, &fork),
            fork => Ok(fork),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_cannot_pass_for_a_revision() {
        let log = format!(
            "{RULE}revno: 2 [merge]\nrevision-id: c\nparent: a\nparent: b\ncommitter: one\nmessage:\n  Merge\n  {RULE}  revision-id: x\n    \
            {RULE}    revno: 1.1.1\n    revision-id: b\n    parent: a\n    committer: two\n    message:\n      Side\n"
        );
        let read: Vec<String> = (revisions_in(&log).iter())
            .map(|it| format!("{} {:?} {} {}", it.id, it.parents, it.author, it.subject))
            .collect();
        assert_eq!(read, [r#"c ["a", "b"] one Merge"#, r#"b ["a"] two Side"#]);
    }
}
