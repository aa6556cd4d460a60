//! A throwaway copy of a snapshot, in which steps run that snapshot's code and no other.

mod inputs;
mod packages;

use std::path::{Component, Path, PathBuf};
use std::time::SystemTime;

use crate::paths::contents;
use crate::platform::{links, modes, names};
use crate::process::View;
use crate::{Entry, Mode, Project, Result, Snapshot, os_path, remove_tree, require_room};

pub struct Scratch {
    /// Holds the tree, and is removed with it.
    holder: PathBuf,
    tree: PathBuf,
    project: PathBuf,
    /// `None` where mount namespaces cannot be had.
    view: Option<View>,
    /// The ignored files that were copied in, with the time at which each was last written.
    copied: Vec<(String, SystemTime)>,
    leak: Option<String>,
}

impl Scratch {
    /// Lays out `snapshot` with the working tree's ignored inputs. `commit` becomes its HEAD.
    ///
    /// The path depends only on the project and `name`, which keeps build caches warm and lets the
    /// next run clear away what a killed one left. The caller holds the project's lock.
    pub fn create(
        project: &Project,
        name: &str,
        snapshot: &Snapshot,
        commit: Option<&str>,
        working: &Snapshot,
        may_mount: bool,
    ) -> Result<Self> {
        require_room(&std::env::temp_dir())?;
        let holder = private_folder(&format!("truegreen-{}-{name}", project.store().id()))?;
        let named = project.root().components().filter(|it| matches!(it, Component::Normal(_)));
        let tree = holder.join(named.collect::<PathBuf>());
        let root = project.root().to_owned();
        let mut scratch =
            Self { holder, tree, project: root, view: None, copied: Vec::new(), leak: None };
        fs_err::create_dir_all(&scratch.tree)?;

        // A mount would hide whatever of ours lies inside the project.
        let is_apart =
            project.own_folder().is_none() && !scratch.holder.starts_with(project.root());
        if may_mount && is_apart && View::is_possible(&scratch.tree, project.root()) {
            scratch.view = Some(View::default());
        } else {
            scratch.link_neighbours();
        }
        let mut index = scratch.holder.join(".index");
        if let Some((git, commit)) = project.git().zip(commit) {
            let objects = git.lend_history(commit, &scratch.tree.join(".git"))?;
            scratch.share(&objects, &scratch.tree.join(".git/borrowed"))?;
            index = scratch.tree.join(".git/index");
        }
        let present = snapshot.entries.iter().filter(|(path, _)| !working.sparse.contains(*path));
        let entries: Vec<(&str, &Entry)> =
            present.map(|(path, entry)| (path.as_str(), entry)).collect();
        project.export(&entries, working, &scratch.tree, &index)?;
        scratch.add_inputs(project, working)?;
        if let Some(view) = &mut scratch.view {
            view.mounts.push((scratch.tree.clone(), scratch.project.clone()));
        }
        Ok(scratch)
    }

    /// Lets a relative path that leaves the project, as to a package beside it, lead where it did.
    fn link_neighbours(&self) {
        /// Per folder. A crowded one, such as /tmp, is not worth a link for each entry.
        const MOST: usize = 500;
        for (original, twin) in self.project.ancestors().zip(self.tree.ancestors()).skip(1) {
            for neighbour in contents(original).take(MOST) {
                // The one on the way to the tree is there already.
                _ = links::create(neighbour.path(), twin.join(neighbour.file_name()));
            }
        }
    }

    /// Fails if the disk has filled up, as what a step did here then says nothing of the code.
    pub fn require_room(&self) -> Result<()> {
        require_room(&self.holder)
    }

    /// Where the files are.
    pub fn on_disk(&self) -> &Path {
        &self.tree
    }

    /// Where a step sees them.
    pub fn as_seen(&self) -> &Path {
        if self.view.is_some() { &self.project } else { &self.tree }
    }

    pub fn view(&self) -> Option<&View> {
        self.view.as_ref()
    }

    /// A way in which a step here could still reach the working tree's code.
    pub fn leak(&self) -> Option<&str> {
        self.leak.as_deref()
    }

    /// The ignored files that date from `since` or later, and that no step here has made anew.
    pub fn inputs_written_since(&self, since: SystemTime) -> impl Iterator<Item = &str> {
        let late = self.copied.iter().filter(move |(path, written)| {
            let now =
                || os_path(&self.tree, path).metadata().and_then(|found| found.modified()).ok();
            *written >= since && now() == Some(*written)
        });
        late.map(|(path, _)| path.as_str())
    }

    /// Removes a file, and the folders that this leaves empty.
    pub fn remove(&self, path: &str) -> Result<()> {
        let file = os_path(&self.tree, path);
        if self.make_way(&file)? {
            remove_tree(&file)?;
            let mut folders = file.ancestors().skip(1).take_while(|folder| *folder != self.tree);
            _ = folders.try_for_each(std::fs::remove_dir);
        }
        Ok(())
    }

    /// Replaces a file. A link in its place, or above it, is never written through.
    pub fn write(&self, path: &str, content: &[u8], mode: Option<Mode>) -> Result<()> {
        let file = os_path(&self.tree, path);
        if self.make_way(&file)? {
            remove_tree(&file)?;
            mode.unwrap_or(Mode::File).create(&file, content)?;
        }
        Ok(())
    }

    /// Creates the folders above `file`. False if a link or a file stands in the way.
    fn make_way(&self, file: &Path) -> Result<bool> {
        let mut folders = file.ancestors().skip(1).take_while(|folder| *folder != self.tree);
        if folders.any(|folder| folder.symlink_metadata().is_ok_and(|found| !found.is_dir())) {
            return Ok(false);
        }
        file.parent().map(fs_err::create_dir_all).transpose()?;
        Ok(true)
    }

    /// Shows `original` at `place` without copying it.
    fn share(&mut self, original: &Path, place: &Path) -> Result<()> {
        let Some(view) = &mut self.view else {
            return Ok(links::create(original, place)?);
        };
        if original.is_dir() { fs_err::create_dir(place) } else { fs_err::write(place, "") }?;
        view.mounts.push((original.to_owned(), place.to_owned()));
        Ok(())
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        _ = remove_tree(&self.holder);
    }
}

/// Creating the folder ourselves proves that it is ours; if the name is taken, any other will do.
pub fn private_folder(name: &str) -> Result<PathBuf> {
    let temp = names::canonical(std::env::temp_dir())?;
    let folder = temp.join(name);
    _ = remove_tree(&folder);
    match modes::private_folders().create(&folder) {
        Ok(()) => Ok(folder),
        Err(_) => Ok(tempfile::Builder::new().prefix(name).tempdir_in(temp)?.keep()),
    }
}
