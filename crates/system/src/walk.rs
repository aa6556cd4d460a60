//! Snapshots of a folder, taken without source control.

use std::collections::HashMap;
use std::path::Path;

use truegreen_core::paths::folder;

use crate::folders::tool_folder;
use crate::platform::names;
use crate::project::relative;
use crate::vcs::is_history;
use crate::{Entry, Mode, Result, Snapshot, link_target, os_path};

impl Snapshot {
    /// Starts no program, so nothing in the folder can have one started. `tracked` paths are
    /// listed even where they are ignored.
    pub fn of_folder(root: &Path, tracked: &[String]) -> Result<Self> {
        let mut snapshot = Self::walk(root, None)?;
        snapshot.add_from_disk(root, tracked.iter())?;
        Ok(snapshot)
    }

    /// Adds those of `paths` that are there, and not behind a link.
    pub(crate) fn add_from_disk<'a>(
        &mut self,
        root: &Path,
        paths: impl Iterator<Item = &'a String>,
    ) -> Result<()> {
        let mut is_direct = HashMap::new();
        for path in paths {
            crate::process::check_interrupt()?;
            let is_direct = *is_direct.entry(folder(path)).or_insert_with_key(|folder| {
                let folder = os_path(root, folder);
                names::canonical(&folder).is_ok_and(|real| real == folder)
            });
            if is_direct && !self.entries.contains_key(path) {
                self.apply([(path.clone(), entry_of(&os_path(root, path))?)]);
            }
        }
        Ok(())
    }

    /// Leaves out histories, tools' folders, what `.gitignore` names, and `excluded`.
    pub(crate) fn walk(root: &Path, excluded: Option<&Path>) -> Result<Self> {
        let mut snapshot = Self::default();
        let excluded = excluded.map(Path::to_owned);
        let mut walker = ignore::WalkBuilder::new(root);
        walker.standard_filters(false).git_ignore(true).require_git(false);
        walker.filter_entry(move |found| {
            let is_file = found.file_type().is_some_and(|kind| kind.is_file());
            let is_history = is_history(found.file_name());
            let is_excluded = Some(found.path()) == excluded.as_deref();
            is_file || !(is_history || is_excluded || tool_folder(found.path()).is_some())
        });
        for found in walker.build() {
            crate::process::check_interrupt()?;
            let file = found.map_err(std::io::Error::other)?.into_path();
            snapshot.apply([(relative(root, &file), entry_of(&file)?)]);
        }
        Ok(snapshot)
    }
}

pub(crate) fn entry_of(file: &Path) -> Result<Option<Entry>> {
    let Some(mode) = Mode::on_disk(file) else { return Ok(None) };
    let mut hasher = blake3::Hasher::new();
    match mode {
        Mode::Symlink => hasher.update(&link_target(file)?),
        _ => hasher.update_reader(fs_err::File::open(file)?)?,
    };
    Ok(Some(Entry { mode, id: content_id(hasher.finalize()) }))
}

pub(crate) fn content_id(hash: blake3::Hash) -> String {
    hash.to_hex()[..40].to_owned()
}
