//! Gives a scratch tree what source control ignores and checks still need: `.env`, generated
//! files, installed packages.

use std::collections::HashSet;
use std::fs::Metadata;
use std::path::Path;

use truegreen_core::paths::and_above;

use super::{Scratch, packages};
use crate::folders::{NUGET_ASSETS, ToolFolder, tool_folder};
use crate::paths::{contents, path_from_bytes, size_within};
use crate::platform::{inodes, links, names};
use crate::vcs::is_history;
use crate::{Project, Result, Snapshot, os_path};

/// A larger input, such as a data set, is shared with the working tree instead of copied.
const MOST_COPIED_BYTES: u64 = 256 << 20;

/// Ignored folders that hold only the results of earlier runs.
const OUTPUTS: [&str; 6] = ["coverage", "htmlcov", ".turbo", ".parcel-cache", ".next", ".git"];

/// Of all that .NET builds, only its lists of packages serve another tree, as for `--no-restore`.
fn copy_restored_packages(obj: &Path, place: &Path) -> Result<()> {
    let inner = contents(obj);
    for file in inner.filter(|file| obj.join(NUGET_ASSETS).exists() && file.path().is_file()) {
        fs_err::create_dir_all(place)?;
        fs_err::copy(file.path(), place.join(file.file_name()))?;
    }
    Ok(())
}

/// Whether a step could write to the user's repository through it: a large one would be shared,
/// and Jujutsu's may only point to the real one.
fn is_unsafe_history(original: &Path) -> bool {
    original.file_name().is_some_and(|name| {
        name == ".jj"
            || name != ".git"
                && is_history(name)
                && size_within(original, MOST_COPIED_BYTES).is_none()
    })
}

/// What becomes of one ignored file or folder.
enum Treatment {
    LeaveOut,
    RestoredPackages,
    Mirror,
    Link,
    Share,
    Enter,
    Copy,
}

impl Scratch {
    pub(super) fn add_inputs(&mut self, project: &Project, working: &Snapshot) -> Result<()> {
        let ignored = project.ignored(working)?;
        let mut done: HashSet<&str> = HashSet::from_iter(project.own_folder());
        for path in &ignored {
            crate::process::check_interrupt()?;
            // Git lists both a folder of nothing but ignored files, and those files.
            if and_above(path).any(|folder| done.contains(folder)) {
                continue;
            }
            let inside = format!("{path}/");
            let is_expanded = ignored
                .range(inside.clone()..)
                .next()
                .is_some_and(|next| next.starts_with(&inside));
            let original = os_path(&self.project, path);
            if (!is_expanded || tool_folder(&original).is_some())
                && self.make_way(&os_path(&self.tree, path))?
            {
                self.add_input(path, true)?;
                done.extend(original.is_dir().then_some(path.as_str()));
            }
        }
        Ok(())
    }

    fn add_input(&mut self, path: &str, is_top: bool) -> Result<()> {
        let (original, place) = (os_path(&self.project, path), os_path(&self.tree, path));
        let Ok(found) = original.symlink_metadata() else { return Ok(()) };
        let existing = place.symlink_metadata().ok();
        if existing.as_ref().is_some_and(|there| !(there.is_dir() && found.is_dir())) {
            return Ok(());
        }
        match self.treatment(&original, &found, is_top, existing.is_none()) {
            Treatment::LeaveOut => {}
            Treatment::RestoredPackages => copy_restored_packages(&original, &place)?,
            Treatment::Mirror => {
                let leak = packages::mirror(&original, &place, &self.project, &self.tree)?;
                self.leak = self.leak.take().or(leak);
            }
            Treatment::Link => self.copy_link(&original, &place)?,
            Treatment::Share => self.share(&original, &place)?,
            Treatment::Enter => {
                fs_err::create_dir_all(&place)?;
                // A folder that this user cannot read is of no use to a step either.
                for inner in contents(&original) {
                    let name = path_from_bytes(inner.file_name().as_encoded_bytes());
                    self.add_input(&format!("{path}/{name}"), false)?;
                }
            }
            Treatment::Copy => {
                reflink_copy::reflink_or_copy(&original, &place)?;
                // Being older than the sources, which are all new, makes build tools redo it.
                let written = found.modified()?;
                inodes::set_date(&place, written)?;
                self.copied.push((path.to_owned(), written));
            }
        }
        Ok(())
    }

    /// `is_free` says that the snapshot has nothing in its place.
    fn treatment(
        &self,
        original: &Path,
        found: &Metadata,
        is_top: bool,
        is_free: bool,
    ) -> Treatment {
        let kind = (!found.is_file()).then(|| tool_folder(original)).flatten();
        let is_output = || OUTPUTS.iter().any(|name| original.ends_with(name));
        let is_large = || is_top && size_within(original, MOST_COPIED_BYTES).is_none();
        let is_whole = || kind.is_some() || original.join(".git").exists() || is_large();
        match kind {
            Some(ToolFolder::Cache) if is_free => Treatment::RestoredPackages,
            Some(ToolFolder::Cache) => Treatment::LeaveOut,
            _ if is_top && (is_output() || is_unsafe_history(original)) => Treatment::LeaveOut,
            _ if self.holder.starts_with(original) => Treatment::LeaveOut,
            Some(ToolFolder::Packages) if is_free && self.view.is_none() && original.is_dir() => {
                Treatment::Mirror
            }
            _ if found.is_symlink() => Treatment::Link,
            _ if is_free && is_whole() => Treatment::Share,
            _ if found.is_dir() => Treatment::Enter,
            _ if found.is_file() && std::fs::File::open(original).is_ok() => Treatment::Copy,
            _ => Treatment::LeaveOut,
        }
    }

    fn copy_link(&self, original: &Path, place: &Path) -> Result<()> {
        let target = match (&self.view, names::canonical(original)) {
            (None, Ok(target)) => match target.strip_prefix(&self.project) {
                Ok(inside) => self.tree.join(inside),
                Err(_) => target,
            },
            _ => fs_err::read_link(original)?,
        };
        Ok(links::create(target, place)?)
    }
}
