//! Sees the working tree by the ignore rules that held at a checkpoint.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use serde::{Deserialize, Serialize};
use truegreen_core::paths::{folder, name};

use super::{Checkpoint, Record};
use crate::folders::set_tool_folders_aside;
use crate::paths::folders_above;
use crate::{Entry, Mode, Project, Result, Snapshot, os_path, whole_file};

const MOST_BYTES: u64 = 4 << 20;

#[derive(Serialize, Deserialize)]
pub(super) struct IgnoreRules {
    /// Each `.gitignore`'s folder and text, the deepest first.
    files: Vec<(String, String)>,
    /// The repository's `info/exclude`.
    exclude: String,
    /// The user's own, for all their repositories.
    global: String,
}

impl IgnoreRules {
    pub(super) fn of(project: &Project, working: &Snapshot) -> Result<Self> {
        let ignored = project.ignored_files(working)?;
        let paths =
            working.entries.keys().chain(&ignored).filter(|path| name(path) == ".gitignore");
        let read = paths.filter_map(|path| {
            let bytes = project.read_working(path, MOST_BYTES)?;
            Some((folder(path).to_owned(), String::from_utf8_lossy(&bytes).into_owned()))
        });
        let mut files: Vec<_> = read.collect();
        files.sort_by_key(|(folder, _)| std::cmp::Reverse(folder.len()));
        let global = match project.git() {
            Some(git) => {
                git.global_ignore_file()?.or_else(ignore::gitignore::gitconfig_excludes_path)
            }
            None => None,
        };
        Ok(Self { files, exclude: text_of(exclude_file(project)?), global: text_of(global) })
    }

    fn matcher(&self) -> impl Fn(&str) -> bool + use<> {
        let own = self.files.iter().map(|(folder, text)| (folder.as_str(), text));
        let lists = own.chain([("", &self.exclude), ("", &self.global)]).map(|(folder, text)| {
            let mut list = GitignoreBuilder::new(".");
            for line in text.trim_start_matches('\u{feff}').lines() {
                _ = list.add_line(None, line);
            }
            (PathBuf::from(folder), list.build().unwrap_or_else(|_| Gitignore::empty()))
        });
        let lists: Vec<_> = lists.collect();
        let is_listed = move |path: &str, is_folder: bool| {
            let answers = lists.iter().filter_map(|(folder, list)| {
                let inner = Path::new(path).strip_prefix(folder).ok()?;
                (!inner.as_os_str().is_empty()).then(|| list.matched(inner, is_folder))
            });
            answers.into_iter().find(|answer| !answer.is_none()).is_some_and(|it| it.is_ignore())
        };
        move |path| {
            folders_above(path).any(|above| is_listed(above, true)) || is_listed(path, false)
        }
    }
}

fn text_of(file: Option<PathBuf>) -> String {
    let bytes = file.and_then(|file| std::fs::read(file).ok()).unwrap_or_default();
    String::from_utf8_lossy(&bytes).into_owned()
}

fn exclude_file(project: &Project) -> Result<Option<PathBuf>> {
    project.git().map(|git| git.own_file("info/exclude")).transpose()
}

/// Corrects `now`, and returns the paths in it that today's rules ignore.
pub(super) fn see_as_before(
    project: &Project,
    record: &Record,
    then: &Snapshot,
    now: &mut Snapshot,
) -> Result<BTreeSet<String>> {
    let was_ignored = record.rules.matcher();
    let is_within = |path: &str, folders: &BTreeSet<String>| {
        folders.contains(path) || folders_above(path).any(|above| folders.contains(above))
    };
    let was_unseen = |path: &str| was_ignored(path) || is_within(path, &record.set_aside);
    // Should Git read a rule otherwise than we do, a file's age still shows that it is not new.
    let is_recent = |path: &str| {
        let margin = std::time::Duration::from_millis(20);
        project.last_touched(path).is_some_and(|touched| touched + margin >= record.taken)
    };
    let is_real_file = |path: &str| {
        let is_link = |above| os_path(project.root(), above).is_symlink();
        Mode::on_disk(&os_path(project.root(), path)).is_some() && !folders_above(path).any(is_link)
    };

    let mut ignored = project.ignored_files(now)?;
    // Another system's rules are not read here. While none is new, what they hide they hid before.
    if let Some(vcs) = project.vcs()
        && !now.changes_from(then).keys().any(|path| vcs.is_ignore_file(path))
    {
        ignored.clear();
    }
    // Git names each file of a folder that ignores itself, as pytest's cache and uv's environment do.
    set_tool_folders_aside(project.root(), &mut ignored);
    let new = ignored.into_iter().filter(|path| {
        let is_ours = project.own_folder().is_some_and(|own| Path::new(path).starts_with(own));
        !(is_ours || was_unseen(path) || is_within(path, &now.set_aside)) && is_recent(path)
    });
    let lost = then.entries.keys().filter(|path| !now.entries.contains_key(*path)).cloned();
    let hidden: BTreeSet<String> = new.chain(lost).filter(|path| is_real_file(path)).collect();

    let untracked = std::mem::take(&mut now.untracked);
    let was_forced_in =
        |path: &str| project.git().is_some() && !untracked.contains(path) && is_recent(path);
    now.entries.retain(|path, _| {
        then.entries.contains_key(path) || !was_unseen(path) || was_forced_in(path)
    });
    for path in &hidden {
        let mode = Mode::on_disk(&os_path(project.root(), path)).unwrap_or(Mode::File);
        // No content has this id, so the file's bytes are compared.
        now.entries.insert(path.clone(), Entry { mode, id: String::new() });
    }
    Ok(hidden)
}

impl Project {
    /// Puts the repository's `info/exclude` back, if its rules changed. Its new text goes to `keep`.
    pub fn restore_excludes(&self, checkpoint: &Checkpoint, keep: &Path) -> Result<bool> {
        let Some(file) = exclude_file(self)? else { return Ok(false) };
        let (then, now) = (self.recall(checkpoint)?.1.rules.exclude, text_of(Some(file.clone())));
        // A repository that was made since comes with some comments there.
        let is_rule = |line: &&str| !(line.trim().is_empty() || line.starts_with('#'));
        let differs = then.lines().filter(is_rule).ne(now.lines().filter(is_rule));
        if differs {
            fs_err::write(keep, &now)?;
            if file.is_dir() {
                crate::remove_tree(&file)?;
            }
            whole_file::stage(&file, then, whole_file::PLAIN, None)?.finish()?;
        }
        Ok(differs)
    }
}
