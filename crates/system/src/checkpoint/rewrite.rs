//! The one place that writes to the user's tree, and only after saving what it replaces.

use std::io;
use std::path::Path;

use super::{Content, Difference, patch};
use crate::platform::{links, modes};
use crate::whole_file::{EXECUTABLE, PLAIN, Unfinished};
use crate::{Mode, Project, Result, Store, os_path};

impl Project {
    /// Takes each file from its `before`, which is on the disk, to its `after`. First `patch` is
    /// written, with which `git apply` takes them back.
    pub fn rewrite(&self, changes: &[Difference], patch: &Path) -> Result<()> {
        let mut way_back = String::new();
        for Difference { path, before, after, .. } in changes {
            // The user may have saved the file again since it was compared.
            let now = before.as_ref().map(|_| Content::read(&os_path(self.root(), path)));
            let now = now.transpose()?.flatten();
            way_back += &patch::for_applying(path, after.as_ref(), now.as_ref());
        }
        Store::write_file(patch, way_back.as_bytes())?;
        // Removals come first, as a file may stand where a folder must, or the other way round.
        for change in changes.iter().filter(|change| change.after.is_none()) {
            let file = os_path(self.root(), &change.path);
            Mode::on_disk(&file).map(|_| links::unlink(&file)).transpose()?;
            _ = self.folders_above(&file).try_for_each(std::fs::remove_dir);
        }
        for Difference { path, after, .. } in changes {
            after.as_ref().map(|after| self.put(&os_path(self.root(), path), after)).transpose()?;
        }
        Ok(())
    }

    fn folders_above<'a>(&'a self, file: &'a Path) -> impl Iterator<Item = &'a Path> {
        file.ancestors().skip(1).take_while(|folder| *folder != self.root())
    }

    /// Replaces the file instead of writing into it, since it may be a link of either kind.
    fn put(&self, file: &Path, content: &Content) -> Result<()> {
        if let Some(link) = self.folders_above(file).find(|folder| folder.is_symlink()) {
            let message =
                format!("cannot restore {}: {} is a link", file.display(), link.display());
            return Err(io::Error::other(message).into());
        }
        let found = file.symlink_metadata().ok();
        let new = Unfinished::of(file);
        match content.mode {
            Mode::Symlink => content.mode.create(new.path(), &content.bytes)?,
            Mode::Executable => new.write(&content.bytes, EXECUTABLE, None)?,
            _ => new.write(&content.bytes, PLAIN, None)?,
        }
        if let Some(found) =
            found.as_ref().filter(|it| it.is_file() && content.mode != Mode::Symlink)
        {
            // A private file stays private.
            let access = modes::of(found) & 0o666 | 0o400;
            let runs = if content.mode == Mode::Executable { (access & 0o444) >> 2 } else { 0 };
            modes::set(new.path(), access | runs)?;
        }
        if found.is_some_and(|found| found.is_dir()) {
            remove_empty_folders(file)?;
        }
        Ok(new.finish()?)
    }
}

/// Fails at any file, since one that is still here is ignored, and in no patch.
fn remove_empty_folders(folder: &Path) -> io::Result<()> {
    for inner in fs_err::read_dir(folder)? {
        let inner = inner?;
        if inner.file_type()?.is_dir() {
            remove_empty_folders(&inner.path())?;
        }
    }
    fs_err::remove_dir(folder)
}
