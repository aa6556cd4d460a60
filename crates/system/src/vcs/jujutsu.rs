//! Jujutsu. Its working copy is itself a commit, `@`, so the current revision is that one's parent.
//!
//! Any look that `jj` takes at the files is recorded as an operation, so it is told to take none.

use std::path::Path;

use super::history::is_real;
use super::program::word;
use super::{History, Kind, Program, Revision, System};
use crate::Result;

pub(super) const KIND: Kind = Kind {
    name: "Jujutsu",
    program: "jj",
    markers: &[".jj/repo"],
    preset: None,
    ignore_files: &[".gitignore"],
    open: |jj| {
        Box::new(Jujutsu(jj.with_flags(&["--ignore-working-copy", "--no-pager", "--color=never"])))
    },
};

const PARENTS: &str = r#"parents.map(|parent| parent.commit_id()).join(" ")"#;

/// Git's id for a tree with nothing in it, and so with no `.gitattributes`.
const EMPTY_TREE: &str = "4b825dc642cb6eb9a060e54bf8d69288fbee4904";

struct Jujutsu(Program);

fn log<'a>(revisions: &'a str, template: &'a str) -> [&'a str; 6] {
    ["log", "--no-graph", "--revisions", revisions, "--template", template]
}

fn first_id(ids: &str) -> Option<String> {
    ids.split_whitespace().next().filter(|id| is_real(id)).map(str::to_owned)
}

impl Jujutsu {
    fn latest(&self, revisions: &str) -> Result<Option<String>> {
        let heads = format!("heads({revisions})");
        Ok(first_id(&self.0.text(&log(&heads, r#"commit_id ++ " ""#))?))
    }

    fn revisions(&self, revisions: &str, most: Option<usize>) -> Result<Vec<Revision>> {
        let shared = r#"self.contained_in("::remote_bookmarks()")"#;
        let fields = ["commit_id", PARENTS, "author.email()", shared, "description.first_line()"];
        let template = fields.join(r#" ++ "\0" ++ "#) + r#" ++ "\n""#;
        let (revisions, limit) =
            (format!("({revisions}) ~ root()"), most.map(|it| format!("-n{it}")));
        let arguments =
            Vec::from_iter(log(&revisions, &template).into_iter().chain(limit.as_deref()));
        Ok(self.0.list(&arguments, '\n')?.iter().map(|it| Revision::of_fields(it, '\0')).collect())
    }
}

impl System for Jujutsu {
    fn current(&self) -> Result<Option<String>> {
        Ok(first_id(&self.0.text(&log("@", PARENTS))?))
    }

    /// Jujutsu has no export, but keeps its commits in a Git repository.
    fn export(&self, revision: &str, folder: &Path) -> Result<()> {
        let store = self.0.text(&["git", "root"])?;
        let conversion = self.0.maybe(&["config", "get", "working-copy.eol-conversion"])?;
        let crlf = format!("core.autocrlf={}", conversion.as_deref() == Some("input-output"));
        fs_err::create_dir(folder)?;
        let git = (self.0.sibling("git").patient())
            .with_variable("GIT_DIR", store.trim_end_matches('\n'))
            .with_variable("GIT_WORK_TREE", &word(folder))
            .with_variable("GIT_INDEX_FILE", &word(&folder.with_file_name("index")))
            .with_variable("GIT_ATTR_SOURCE", EMPTY_TREE);
        git.text(&["-c", &crlf, "read-tree", "-u", "--reset", revision]).map(drop)
    }

    fn history(&self) -> Option<&dyn History> {
        Some(self)
    }
}

impl History for Jujutsu {
    fn resolve(&self, name: &str) -> Result<Option<String>> {
        Ok(self.0.maybe(&log(name, r#"commit_id ++ " ""#))?.and_then(|ids| first_id(&ids)))
    }

    fn ancestry(&self, head: &str, most: Option<usize>) -> Result<Vec<Revision>> {
        self.revisions(&format!("::present({head})"), most)
    }

    fn user(&self) -> Result<Option<String>> {
        self.0.maybe(&["config", "get", "user.email"])
    }

    /// Beside Git, either may be a commit that Jujutsu has not seen yet.
    fn between(&self, since: &str, head: &str) -> Result<Vec<Revision>> {
        self.revisions(&format!("present({since})..present({head})"), None)
    }

    fn common_ancestor(&self, head: &str, other: &str) -> Result<Option<String>> {
        self.latest(&format!("::{head} & ::{other}"))
    }

    /// A local bookmark counts only where no remote has the trunk, as it may hold unshared work.
    fn default_ancestor(&self, head: &str) -> Result<Option<String>> {
        let local = ["main", "master", "trunk"].map(|name| format!("bookmarks(exact:{name})"));
        let trunk = format!("coalesce(trunk() ~ root(), {})", local.join(", "));
        self.latest(&format!("::{head} & ::{trunk}"))
    }
}
