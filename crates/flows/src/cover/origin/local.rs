//! The user's own repository: commits stand for pull requests, and a new branch for publishing.

use std::path::Path;

use jiff::Timestamp;
use truegreen_core::decode;
use truegreen_system::{Entry, Git, LandedFile, Mode, Project, Vault};

use super::{Delivery, MOST_MERGES, Origin, Published};
use crate::cover::baseline::Head;
use crate::cover::merges::{Hunk, Merge, MergedFile};
use crate::cover::page::SIGNATURE;
use crate::files::MOST_SOURCE_BYTES;
use crate::{Desk, Error, Result};

pub(in crate::cover) struct Local<'a> {
    desk: &'a Desk<'a>,
    git: &'a Git,
    branch: String,
}

impl<'a> Local<'a> {
    pub(in crate::cover) fn open(desk: &'a Desk<'a>, configured: Option<&str>) -> Result<Self> {
        let git = desk.project().git().ok_or_else(|| {
            let message = format!(
                "--local needs a Git repository, and {} is not in one",
                desk.root().display()
            );
            Error::usage(message, "run it in the project's checkout")
        })?;
        let known = git.references(&["refs/heads", "refs/remotes/origin/HEAD"])?;
        let of_origin = known.get("refs/remotes/origin/HEAD");
        let of_origin = of_origin.and_then(|name| name.strip_prefix("refs/remotes/origin/"));
        let mut likely = configured.into_iter().chain(of_origin).chain(["main", "master", "trunk"]);
        let found = likely.find(|name| known.contains_key(&format!("refs/heads/{name}")));
        let branch = found.map(str::to_owned).or(git.branch()?).ok_or_else(|| {
            Error::usage("found no default branch", "check it out, or set `[cover] default_branch`")
        })?;
        Ok(Self { desk, git, branch })
    }

    fn follows(&self, commit: &str, parent: &str) -> Result<bool> {
        Ok(self.git.commits(&["--max-count=1", commit])?.concat() == [commit, parent])
    }
}

fn merged(project: &Project, file: LandedFile) -> Result<MergedFile> {
    let text = |id: Option<String>| -> Result<String> {
        let Some(id) = id else { return Ok(String::new()) };
        let bytes =
            project.read_recorded("", &Entry { mode: Mode::File, id }, MOST_SOURCE_BYTES)?;
        Ok(bytes.as_deref().and_then(decode).unwrap_or_default())
    };
    let LandedFile { path, moved_from, before, after } = file;
    let mut hunks = Vec::new();
    if truegreen_syntax::role(&path) == truegreen_core::facts::Role::Source {
        hunks.push(Hunk::between(&text(before)?, &text(Some(after))?));
    }
    Ok(MergedFile { path, moved_from, hunks: Some(hunks) })
}

impl Origin for Local<'_> {
    fn name(&self) -> String {
        self.git.root().display().to_string()
    }

    fn default_branch(&self) -> &str {
        &self.branch
    }

    fn commit_of(&self, branch: &str) -> Result<Option<String>> {
        Ok(self.git.commit(&format!("refs/heads/{branch}"))?)
    }

    fn holds_only(&self, commit: &str, delivery: &Delivery<'_>) -> Result<bool> {
        Ok(self.follows(commit, &delivery.head.commit)?
            && self.git.tree_of(commit)? == delivery.tree)
    }

    fn published(&self, branch: &str, head: &str) -> Result<Option<Published>> {
        let Some(commit) = self.commit_of(branch)? else { return Ok(None) };
        let is_signed =
            self.git.landings(&commit, 0, 1)?.iter().any(|it| it.body.ends_with(SIGNATURE));
        Ok((is_signed && self.follows(&commit, head)?).then(Published::default))
    }

    fn merges(&self, commit: &str, since: Timestamp) -> Result<Vec<Merge>> {
        let branch = &self.branch;
        if let Some(fetched) = self.git.commit(&format!("refs/remotes/origin/{branch}"))?
            && !self.git.is_ancestor(&fetched, commit)?
        {
            self.desk.note(format!(
                "origin/{branch} has commits that {branch} lacks, and they were not read"
            ));
        }
        let landings = self.git.landings(commit, since.as_second(), MOST_MERGES + 1)?;
        let each = landings.into_iter().map(|landing| {
            let name = landing.id[..7].to_owned();
            if landing.files.is_none() {
                self.desk.note(format!(
                    "the clone is shallow, so {name} and all before it were not read"
                ));
            }
            let files = landing.files.into_iter().flatten();
            let files =
                files.map(|file| merged(self.desk.project(), file)).collect::<Result<_>>()?;
            Ok(Merge { name, title: landing.subject, body: landing.body, files, has_tests: false })
        });
        each.collect()
    }

    fn fetch(&self, commit: &str, folder: &Path) -> Result<Head> {
        let head = Head { commit: commit.to_owned(), tree: self.git.tree_of(commit)? };
        Vault::copy_of(self.git, commit, &head.vault_in(folder))?;
        Ok(head)
    }

    fn create_branch(&self, delivery: &Delivery<'_>) -> Result<String> {
        let Delivery { baseline, tree, branch, message, .. } = delivery;
        Ok(baseline.vault.give_back(tree, self.git, branch, message)?)
    }

    fn propose(&self, _: &Delivery<'_>) -> Result<Published> {
        Ok(Published::default())
    }
}
