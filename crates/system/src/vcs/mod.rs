//! Source control other than Git, each system through its own program.
//!
//! A [`System`] need only name the current revision and export one. What changed is found by
//! comparing that export with the disk, which sidesteps most of the ways in which systems differ.
//! One that also has a [`History`] gets the base rules that rest on ancestry.

mod archive;
mod breezy;
mod commands;
mod darcs;
mod discovery;
mod fossil;
#[cfg(feature = "fuzzing")]
pub mod fuzzing;
mod history;
mod jujutsu;
mod listing;
mod mercurial;
mod perforce;
mod pijul;
mod program;
mod subversion;
mod unity;
mod xml;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

pub use commands::Commands;
pub use discovery::is_checkout_root;
pub(crate) use discovery::{Found, is_history};
pub use history::Arrivals;
use history::{History, Revision};
use program::Program;

use crate::Result;

/// Where two are in one folder, the earlier wins.
const KINDS: [&Kind; 9] = [
    &jujutsu::KIND,
    &mercurial::KIND,
    &subversion::KIND,
    &fossil::KIND,
    &breezy::KIND,
    &darcs::KIND,
    &pijul::KIND,
    &unity::KIND,
    &perforce::KIND,
];

/// What there is to know of a system without running it.
struct Kind {
    name: &'static str,
    program: &'static str,
    /// The files or folders, one of which is at the root of each checkout.
    markers: &'static [&'static str],
    /// Its name in `[vcs]`, for a system that was written from its documentation.
    preset: Option<&'static str>,
    /// The versioned lists of what to ignore.
    ignore_files: &'static [&'static str],
    open: fn(Program) -> Box<dyn System>,
}

trait System: Send + Sync {
    /// The revision that the working tree stands on. `None` before the first.
    fn current(&self) -> Result<Option<String>>;

    /// Writes the files of `revision` as a checkout would, into a folder that is not there yet.
    fn export(&self, revision: &str, folder: &Path) -> Result<()>;

    fn sight(&self) -> Result<Sight> {
        Ok(Sight::ByIgnoreFiles)
    }

    /// What tells the files of `revision` from any others, where its id is not enough.
    fn fingerprint(&self, revision: &str) -> Result<String> {
        Ok(revision.to_owned())
    }

    /// Whether an export says which files are executable.
    fn keeps_modes(&self) -> bool {
        true
    }

    /// Ignore lists that are versioned but are no files, each under the path that it would have.
    /// `None` asks for the working tree's.
    fn ignore_properties(&self, _revision: Option<&str>) -> Result<BTreeMap<String, String>> {
        Ok(BTreeMap::new())
    }

    fn history(&self) -> Option<&dyn History> {
        None
    }
}

/// Which files on the disk are not ignored.
enum Sight {
    Only(Vec<String>),
    /// Files, and whole folders.
    AllBut(Vec<String>),
    /// As the system's ignore files say, read in Git's syntax.
    ByIgnoreFiles,
}

/// What a project's `[vcs]` table says.
#[derive(Debug, Clone, Default)]
pub struct Table {
    pub preset: Option<String>,
    pub commands: Option<Commands>,
    /// Patterns in Git's syntax, for a preset or commands.
    pub ignore: Vec<String>,
    pub timeout: Option<Duration>,
}

/// A working tree's source control, where that is not Git.
pub struct Vcs {
    name: &'static str,
    root: PathBuf,
    ignore_files: &'static [&'static str],
    ignore: Vec<String>,
    system: Box<dyn System>,
}

impl Vcs {
    /// A system that was run for real is what it is. Any other is as the table says.
    pub(crate) fn open(root: &Path, found: Option<&Found>, table: &Table) -> Option<Self> {
        let detected = found.and_then(|found| found.kind);
        let named = KINDS
            .into_iter()
            .find(|kind| kind.preset.is_some() && kind.preset == table.preset.as_deref());
        let of_kind = |kind: &Kind| Self {
            name: kind.name,
            root: root.to_owned(),
            ignore_files: kind.ignore_files,
            ignore: kind.preset.map(|_| table.ignore.clone()).unwrap_or_default(),
            system: (kind.open)(Program::new(kind.program, root, table.timeout)),
        };
        match (detected, &table.commands) {
            (Some(kind), _) if kind.preset.is_none() => Some(of_kind(kind)),
            (_, Some(commands)) => Some(Self {
                name: "the commands of [vcs]",
                root: root.to_owned(),
                ignore_files: &[".gitignore"],
                ignore: table.ignore.clone(),
                system: commands.open(Program::new("sh", root, table.timeout)),
            }),
            (_, None) => named.or(detected).map(of_kind),
        }
    }

    /// As a sentence would have it.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The ends of the paths at which this system keeps versioned ignore lists.
    pub fn ignore_files(&self) -> &'static [&'static str] {
        self.ignore_files
    }

    pub(crate) fn is_ignore_file(&self, path: &str) -> bool {
        self.ignore_files.iter().any(|name| Path::new(path).ends_with(name))
    }

    pub(crate) fn current(&self) -> Result<Option<String>> {
        self.system.current()
    }
}
