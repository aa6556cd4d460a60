//! Snapshots of a folder, taken without source control.

use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use crate::folders::tool_folder;
use crate::project::relative;
use crate::{Entry, Mode, Result, Snapshot, os_path};

impl Snapshot {
    /// Starts no program, so nothing in the folder can have one started. `tracked` paths are
    /// listed even where they are ignored.
    pub fn of_folder(root: &Path, tracked: &[String]) -> Result<Self> {
        let mut snapshot = Self::walk(root, None)?;
        for path in tracked {
            let file = os_path(root, path);
            let is_direct = |folder: &Path| folder.canonicalize().is_ok_and(|real| real == folder);
            if !snapshot.entries.contains_key(path) && file.parent().is_some_and(is_direct) {
                snapshot.apply([(path.clone(), entry_of(&file)?)]);
            }
        }
        Ok(snapshot)
    }

    /// Leaves out histories, tools' folders, what `.gitignore` names, and `excluded`.
    pub(crate) fn walk(root: &Path, excluded: Option<&Path>) -> Result<Self> {
        let mut snapshot = Self::default();
        let excluded = excluded.map(Path::to_owned);
        let mut walker = ignore::WalkBuilder::new(root);
        walker.standard_filters(false).git_ignore(true).require_git(false);
        walker.filter_entry(move |found| {
            let is_file = found.file_type().is_some_and(|kind| kind.is_file());
            let is_history = [".git", ".hg", ".svn", ".jj", ".bzr", "_darcs"]
                .iter()
                .any(|name| found.file_name() == *name);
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

fn entry_of(file: &Path) -> Result<Option<Entry>> {
    let Some(mode) = Mode::on_disk(file) else { return Ok(None) };
    let mut hasher = blake3::Hasher::new();
    match mode {
        Mode::Symlink => hasher.update(fs_err::read_link(file)?.as_os_str().as_bytes()),
        _ => hasher.update_reader(fs_err::File::open(file)?)?,
    };
    Ok(Some(Entry { mode, id: hasher.finalize().to_hex()[..40].to_owned() }))
}
