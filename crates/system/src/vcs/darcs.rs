//! Darcs. It has patches and no revisions, so a patch's hash stands for all patches up to that one.

use std::path::Path;

use super::program::{field, some_text, variable, word};
use super::{History, Kind, Program, Revision, Sight, System};
use crate::Result;
use crate::paths::path_from_bytes;

pub(super) const KIND: Kind = Kind {
    name: "Darcs",
    program: "darcs",
    markers: &["_darcs/format"],
    preset: None,
    ignore_files: &[".boring", ".darcs-boring", ".darcsignore"],
    open: |darcs| Box::new(Darcs(darcs.with_variable("DARCS_DONT_ESCAPE_ANYTHING", "1"))),
};

struct Darcs(Program);

impl Darcs {
    fn patches(&self, selection: &[&str]) -> Result<Vec<Revision>> {
        let log = self.0.xml(&[&["log", "--xml-output"], selection].concat())?;
        let patches = log.all("patch").into_iter().map(|patch| Revision {
            id: patch.get("hash").to_owned(),
            parents: Vec::new(),
            author: patch.get("author").to_owned(),
            may_be_shared: true,
            subject: patch.text_of("name").to_owned(),
        });
        Ok(patches.collect())
    }

    fn unrecorded(&self) -> Result<Vec<String>> {
        let whatsnew = ["whatsnew", "--summary", "--look-for-adds", "--ignore-times"];
        let output = self.0.output(&[&whatsnew[..], &["--machine-readable"]].concat())?;
        let told = path_from_bytes(&output.stdout);
        // It exits with 1 when nothing has changed.
        if !output.status.success() && !told.starts_with("No changes") {
            return Err(self.0.failure(&whatsnew, &String::from_utf8_lossy(&output.stderr)));
        }
        Ok(told.lines().filter_map(|line| line.strip_prefix("a ")).map(str::to_owned).collect())
    }
}

impl System for Darcs {
    fn current(&self) -> Result<Option<String>> {
        Ok(self.patches(&["--last=1"])?.pop().map(|patch| patch.id))
    }

    fn export(&self, revision: &str, folder: &Path) -> Result<()> {
        let clone = ["clone", "--lazy", "--no-cache", "--to-hash", revision, ".", &word(folder)];
        self.0.patient().text(&clone).map(drop)
    }

    fn sight(&self) -> Result<Sight> {
        let tracked = self.0.list(&["show", "files", "--no-directories", "--null"], '\0')?;
        let all = tracked.into_iter().chain(self.unrecorded()?);
        Ok(Sight::Only(all.filter_map(|it| it.strip_prefix("./").map(str::to_owned)).collect()))
    }

    /// An earlier patch can be taken out from under the last, which only the weak hash shows.
    fn fingerprint(&self, revision: &str) -> Result<String> {
        let repository = self.0.text(&["show", "repo"])?;
        Ok(format!("{revision} {}", field(&repository, "Weak Hash:").unwrap_or_default()))
    }

    fn keeps_modes(&self) -> bool {
        false
    }

    fn history(&self) -> Option<&dyn History> {
        Some(self)
    }
}

impl History for Darcs {
    /// A tag, or the start of a hash.
    fn resolve(&self, name: &str) -> Result<Option<String>> {
        let tag = format!("TAG {name}");
        let is_named =
            |it: &Revision| it.subject == tag || name.len() > 3 && it.id.starts_with(name);
        Ok(self.patches(&[])?.into_iter().find(is_named).map(|patch| patch.id))
    }

    fn ancestry(&self, head: &str, most: Option<usize>) -> Result<Vec<Revision>> {
        let earlier = self.patches(&[])?.into_iter().skip_while(|patch| patch.id != head);
        Ok(Revision::chained(earlier.collect(), most))
    }

    fn user(&self) -> Result<Option<String>> {
        let first_line = |file: &Path| {
            let text = std::fs::read_to_string(file).ok()?;
            text.lines().find(|line| !line.starts_with('#')).and_then(some_text)
        };
        Ok(first_line(&self.0.root.join("_darcs/prefs/author"))
            .or_else(|| first_line(&std::env::home_dir()?.join(".darcs/author")))
            .or_else(|| variable("DARCS_EMAIL"))
            .or_else(|| variable("EMAIL")))
    }
}
