//! Mercurial.

use std::path::Path;

use super::history::is_real;
use super::program::{some_text, variable, word};
use super::{History, Kind, Program, Revision, Sight, System};
use crate::Result;

pub(super) const KIND: Kind = Kind {
    name: "Mercurial",
    program: "hg",
    markers: &[".hg/requires", ".hg/store"],
    preset: None,
    ignore_files: &[".hgignore"],
    open: |hg| {
        let flags = &["--noninteractive", "--config", "ui.archivemeta=false"];
        Box::new(Mercurial(hg.with_flags(flags).with_variable("HGPLAIN", "1")))
    },
};

const FIELDS: &str =
    r"{node}\x1f{p1node} {p2node}\x1f{author}\x1f{ifeq(phase, 'public', 'true')}\x1f{desc}\0";

/// The bookmarks that stand for the main line, where the named branch is always `default`.
const MAIN_BOOKMARKS: &str = "present(bookmark('re:^(@|main|master)$'))";

const NO_PARENT: &str = "the working directory stands on none of the repository's revisions; \
    see `hg verify`, or choose one with `hg update`";

struct Mercurial(Program);

impl Mercurial {
    fn show(&self, revisions: &str, template: &str) -> Result<Option<String>> {
        self.0.text(&["log", "--rev", revisions, "--template", template]).map(some_text)
    }

    fn node(&self, revision: &str) -> Result<Option<String>> {
        Ok(self.show(revision, "{node}")?.filter(|node| is_real(node)))
    }

    fn log(&self, revisions: &str) -> Result<Vec<Revision>> {
        let records = self.0.list(&["log", "--rev", revisions, "--template", FIELDS], '\0')?;
        Ok(records.iter().map(|record| Revision::of_fields(record, '\x1f')).collect())
    }
}

impl System for Mercurial {
    /// Mercurial answers for a damaged checkout as it does for a new one, with at most a warning.
    fn current(&self) -> Result<Option<String>> {
        let current = self.node(".")?;
        if current.is_none() {
            let warnings = self.0.output(&["log", "--rev", "."])?.stderr;
            let is_lost = String::from_utf8_lossy(&warnings).contains("unknown working parent");
            if is_lost || self.node("tip")?.is_some() {
                return Err(self.0.failure(&["parents"], NO_PARENT));
            }
        }
        Ok(current)
    }

    fn export(&self, revision: &str, folder: &Path) -> Result<()> {
        // The destination is a format string.
        let folder = word(folder).replace('%', "%%");
        let archive = ["archive", "--subrepos", "--type", "files", "--rev", revision, &folder];
        let output = self.0.patient().output(&archive)?;
        let message = String::from_utf8_lossy(&output.stderr);
        match output.status.success() || message.contains("no files match") {
            true => Ok(()),
            false => Err(self.0.failure(&archive, &message)),
        }
    }

    fn sight(&self) -> Result<Sight> {
        self.0.list(&["status", "-cmau", "--no-status", "--print0"], '\0').map(Sight::Only)
    }

    fn history(&self) -> Option<&dyn History> {
        Some(self)
    }
}

impl History for Mercurial {
    fn resolve(&self, name: &str) -> Result<Option<String>> {
        let nodes = self.0.maybe(&["log", "--rev", name, "--template", "{node} "])?;
        Ok(nodes.and_then(|it| it.rsplit(' ').next().filter(|it| is_real(it)).map(str::to_owned)))
    }

    fn ancestry(&self, head: &str, most: Option<usize>) -> Result<Vec<Revision>> {
        let all = format!("reverse(::{head})");
        self.log(&most.map(|most| format!("limit({all}, {most})")).unwrap_or(all))
    }

    fn user(&self) -> Result<Option<String>> {
        let configured = self.0.maybe(&["config", "ui.username"])?;
        Ok(variable("HGUSER").or(configured).or_else(|| variable("EMAIL")))
    }

    fn between(&self, since: &str, head: &str) -> Result<Vec<Revision>> {
        self.log(&format!("sort(only({head}, {since}), -rev)"))
    }

    fn common_ancestor(&self, head: &str, other: &str) -> Result<Option<String>> {
        self.node(&format!("ancestor({head}, {other})"))
    }

    fn default_ancestor(&self, head: &str) -> Result<Option<String>> {
        let standing = self.show(".", "{branch}\n{activebookmark}")?.unwrap_or_default();
        let main_line = match standing.split_once('\n').unwrap_or((&standing, "")) {
            ("default", "@" | "main" | "master") => "public()".to_owned(),
            ("default", _) => format!("(public() or ::{MAIN_BOOKMARKS})"),
            _ => "::present(branch('literal:default'))".to_owned(),
        };
        self.node(&format!("max(::{head} and {main_line})"))
    }

    fn branch(&self) -> Result<Option<String>> {
        self.show(".", "{branch}")
    }

    fn branches(&self) -> Result<Vec<String>> {
        self.0.list(&["branches", "--template", "{branch}\n"], '\n')
    }
}
