//! Writes files of any snapshot into a folder, as a checkout would.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::{Git, succeed};
use crate::paths::{path_from_bytes, path_to_bytes};
use crate::{Entry, Result, os_path};

/// The user's settings for their own index, none of which suit a temporary one.
const PLAIN_INDEX: [&str; 8] = [
    "-c",
    "core.splitIndex=false",
    "-c",
    "core.sparseCheckout=false",
    "-c",
    "core.fsmonitor=false",
    "-c",
    "core.hooksPath=/dev/null",
];

/// As `git update-index -z --index-info` reads it.
pub(super) fn index_listing<'a>(entries: impl Iterator<Item = (&'a str, &'a Entry)>) -> Vec<u8> {
    let mut listing = Vec::new();
    for (path, entry) in entries {
        listing.extend(format!("{} {}\t", entry.mode.octal(), entry.id).bytes());
        listing.extend(path_to_bytes(path));
        listing.push(0);
    }
    listing
}

impl Git {
    /// Goes through a new index at `index`, since `git archive` drops files marked `export-ignore`.
    pub(crate) fn export(
        &self,
        entries: &[(&str, &Entry)],
        folder: &Path,
        index: &Path,
    ) -> Result<()> {
        let mut fill = self.command(&PLAIN_INDEX);
        fill.args(["update-index", "-z", "--index-info"]).env("GIT_INDEX_FILE", index);
        succeed(fill, index_listing(entries.iter().copied()))?;

        let mut prefix = OsString::from("--prefix=");
        prefix.push(folder.join(""));
        let mut write = self.command(&PLAIN_INDEX);
        write.args(["checkout-index", "--all", "--force"]).arg(prefix).env("GIT_INDEX_FILE", index);
        succeed(write, Vec::new()).map(drop)
    }

    /// Makes `git_folder` a repository at `commit`, for checks that ask Git for a version or a
    /// file list. Returns the objects folder, which the caller must show at `git_folder/borrowed`.
    pub(crate) fn lend_history(&self, commit: &str, git_folder: &Path) -> Result<PathBuf> {
        let answer = self.bytes(&["rev-parse", "--git-common-dir"], Vec::new())?;
        let common = os_path(&self.root, &path_from_bytes(answer.trim_ascii_end()));
        let tags =
            self.text(&["for-each-ref", "--format=%(objectname) %(refname)", "refs/tags"])?;
        fs_err::create_dir_all(git_folder.join("objects/info"))?;
        fs_err::create_dir_all(git_folder.join("refs"))?;
        fs_err::write(git_folder.join("objects/info/alternates"), "../borrowed\n")?;
        fs_err::write(git_folder.join("HEAD"), format!("{commit}\n"))?;
        fs_err::write(
            git_folder.join("packed-refs"),
            String::from_iter(tags.lines().flat_map(|tag| [tag, "\n"])),
        )?;
        if commit.len() == 64 {
            let config =
                "[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n";
            fs_err::write(git_folder.join("config"), config)?;
        }
        if common.join("shallow").exists() {
            fs_err::copy(common.join("shallow"), git_folder.join("shallow"))?;
        }
        Ok(common.join("objects"))
    }
}
