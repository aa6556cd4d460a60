//! The repository that the operator's config names.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use jiff::Timestamp;
use truegreen_core::facts::Role;
use truegreen_github::{ChangedFile, Client, Commit, NewFile, NewPull, Pull, Server, Surroundings};
use truegreen_policy::settings::Cover as Config;
use truegreen_system::{Entry, Intake, Mode, Vault, remove_tree};

use super::{Delivery, MOST_MERGES, Origin, Published};
use crate::cover::baseline::{Head, written};
use crate::cover::merges::{Hunk, Merge, MergedFile};
use crate::{Desk, Error, Result};

/// Unpacked. The files pass through memory on their way into the baseline.
const MOST_SNAPSHOT_BYTES: u64 = 1 << 30;
/// Each costs a call, and an Actions token has 1,000 an hour.
const MOST_SINGLE_FILES: usize = 500;

pub(in crate::cover) struct GitHub<'a> {
    desk: &'a Desk<'a>,
    client: Client<'a>,
}

impl<'a> GitHub<'a> {
    pub(in crate::cover) fn open(
        desk: &'a Desk<'a>,
        config: &Config,
        around: &'a dyn Surroundings,
    ) -> Result<Self> {
        let file = truegreen_engine::user_config_path().unwrap_or_default();
        let name = config.repository.as_ref().ok_or_else(|| {
            let hint = format!(
                "set `[cover] repository = \"owner/name\"` in {}, or pass --local",
                file.display()
            );
            Error::new("config", "no repository is configured", hint)
        })?;
        let client = Client::connect(&Server::named(around)?, &name.parse()?, around)?;
        let found = client.repository();
        let is_moved = !found.slug.to_string().eq_ignore_ascii_case(name);
        let message = match config.default_branch.as_ref() {
            _ if is_moved => format!("{name} has become {}", found.slug),
            Some(branch) if *branch != found.default_branch => {
                format!("the default branch of {name} is {}, not {branch}", found.default_branch)
            }
            _ => return Ok(Self { desk, client }),
        };
        Err(Error::new(
            "config",
            message,
            format!("if that is right, say so in {}", file.display()),
        ))
    }

    fn merged(&self, pull: u64, file: ChangedFile) -> MergedFile {
        let ChangedFile { path, status, patch, previous_path } = file;
        let is_source = truegreen_syntax::role(&path) == Role::Source;
        if patch.is_none() && status == "modified" && is_source {
            self.desk
                .note(format!("GitHub gives no patch for {path} in #{pull}, so it was left out"));
        }
        let is_all_new = patch.is_none() && status == "added";
        let hunks = (!is_all_new).then(|| Hunk::all_in(&patch.unwrap_or_default()));
        MergedFile { path, moved_from: previous_path.filter(|_| status == "renamed"), hunks }
    }

    /// The archive is only a quick way to most contents. It may leave out or rewrite any file.
    fn fill(
        &self,
        vault: &Vault,
        head: &Head,
        entries: &BTreeMap<String, Entry>,
        archive: &Path,
    ) -> Result<()> {
        self.client.download_tarball(&head.commit, archive)?;
        let contents = unpack(archive).map_err(|error| {
            let message = format!("the archive of {} cannot be used: {error}", head.short());
            Error::new("snapshot", message, "try again, or clone it and pass --local")
        });
        remove_tree(archive)?;
        vault.take_in(contents?)?;

        let files = entries.values().filter(|entry| entry.mode != Mode::Submodule);
        let mut lacking = vault.lacking(files.map(|entry| &*entry.id))?;
        lacking.sort_unstable();
        lacking.dedup();
        if lacking.len() > MOST_SINGLE_FILES {
            return Err(too_large(&format!(
                "its archive leaves out over {MOST_SINGLE_FILES} files"
            )));
        }
        let mut rest = Intake::default();
        for id in lacking {
            let content = self.client.blob(&id)?;
            rest.add(content.len() as u64, &content[..])?;
        }
        Ok(vault.take_in(rest)?)
    }
}

/// No path of the archive is used, so none can lead anywhere.
fn unpack(archive: &Path) -> io::Result<Intake> {
    let mut archive = tar::Archive::new(flate2::read::GzDecoder::new(fs_err::File::open(archive)?));
    let (mut contents, mut room) = (Intake::default(), MOST_SNAPSHOT_BYTES);
    for entry in archive.entries()? {
        let entry = entry?;
        room = room
            .checked_sub(entry.size())
            .ok_or_else(|| io::Error::other("it holds over 1 GiB"))?;
        if entry.header().entry_type().is_file() {
            contents.add(entry.size(), entry)?;
        } else if let Some(target) = entry.link_name_bytes() {
            contents.add(target.len() as u64, &target[..])?;
        }
    }
    Ok(contents)
}

fn too_large(why: &str) -> Error {
    let message = format!("the repository cannot be copied exactly, as {why}");
    Error::new("snapshot", message, "clone it, and pass --local")
}

impl From<Pull> for Published {
    fn from(pull: Pull) -> Self {
        Self { number: Some(pull.number), url: Some(pull.url) }
    }
}

impl Origin for GitHub<'_> {
    fn name(&self) -> String {
        self.client.repository().slug.to_string()
    }

    fn default_branch(&self) -> &str {
        &self.client.repository().default_branch
    }

    fn commit_of(&self, branch: &str) -> Result<Option<String>> {
        Ok(self.client.branch_head(branch)?)
    }

    fn holds_only(&self, commit: &str, delivery: &Delivery<'_>) -> Result<bool> {
        let Commit { tree, parents, .. } = self.client.commit(commit)?;
        Ok(tree == delivery.tree && parents == [&*delivery.head.commit])
    }

    fn published(&self, branch: &str, _: &str) -> Result<Option<Published>> {
        Ok(self.client.find_open_pull(branch)?.map(Published::from))
    }

    fn merges(&self, _: &str, since: Timestamp) -> Result<Vec<Merge>> {
        let pulls = self.client.merged_pulls(self.default_branch(), since)?;
        let each =
            pulls.into_iter().take(MOST_MERGES + 1).map(|Pull { number, title, body, .. }| {
                let files = self.client.pull_files(number)?.into_iter();
                let files = files.filter(|file| file.status != "removed");
                let files = files.map(|file| self.merged(number, file)).collect();
                let (name, body) = (format!("#{number}"), body.unwrap_or_default());
                Ok(Merge { name, title, body, files, has_tests: false })
            });
        each.collect()
    }

    fn fetch(&self, commit: &str, folder: &Path) -> Result<Head> {
        let head = Head { commit: commit.to_owned(), tree: self.client.commit(commit)?.tree };
        let tree = self.client.tree(&head.tree)?;
        if tree.truncated {
            return Err(too_large("GitHub lists only a part of its files"));
        }
        let entries = tree.entries.into_iter();
        let entries =
            entries.map(|it| (it.path, Entry { mode: Mode::from_octal(&it.mode), id: it.sha }));
        let (entries, vault) = (entries.collect(), Vault::create(&head.vault_in(folder), commit)?);
        self.fill(&vault, &head, &entries, &folder.join("archive"))?;
        vault.seal(&entries)?;
        Ok(head)
    }

    fn create_branch(&self, delivery: &Delivery<'_>) -> Result<String> {
        let Delivery { head, changes, branch, message, .. } = delivery;
        let files = written(changes).map(|(path, content)| NewFile {
            path: path.to_owned(),
            content: content.bytes.clone(),
            is_executable: content.mode == Mode::Executable,
        });
        let tree = self.client.create_tree(&head.tree, &Vec::from_iter(files))?;
        if tree != delivery.tree {
            let message = format!("GitHub made the tree {tree}, and {} was proved", delivery.tree);
            return Err(Error::new("github_unavailable", message, "no branch was made; try again"));
        }
        let (parents, message) = (vec![head.commit.clone()], message.clone());
        let commit = self.client.create_commit(&Commit { tree, parents, message })?;
        self.client.create_branch(branch, &commit)?;
        Ok(commit)
    }

    fn propose(&self, delivery: &Delivery<'_>) -> Result<Published> {
        let Delivery { title, body, branch, is_draft, .. } = delivery;
        let new =
            NewPull { title, body, head: branch, base: self.default_branch(), draft: *is_draft };
        Ok(self.client.open_pull(new)?.pull.into())
    }
}
