//! The questions that choosing a base puts to source control, whichever system it is.

use crate::{Commit, Git, Project, Result, Snapshot, Vcs};

#[derive(Clone, Copy)]
pub struct Repository<'a> {
    project: &'a Project,
    reader: Reader<'a>,
}

#[derive(Clone, Copy)]
pub enum Reader<'a> {
    Git(&'a Git),
    Other(&'a Vcs),
}

impl Project {
    /// `None` without source control.
    pub fn repository(&self) -> Option<Repository<'_>> {
        let reader = self.git().map(Reader::Git).or(self.vcs().map(Reader::Other))?;
        Some(Repository { project: self, reader })
    }
}

impl<'a> Repository<'a> {
    pub fn reader(self) -> Reader<'a> {
        self.reader
    }

    /// The system whose commits these are, where Git does not make them: the reader, or a
    /// Jujutsu that shares Git's repository.
    pub fn writer(self) -> Option<&'a Vcs> {
        self.project.vcs().or(self.project.colocated())
    }

    pub fn head(self) -> Result<Option<String>> {
        match self.reader {
            Reader::Git(git) => git.commit("HEAD"),
            Reader::Other(vcs) => vcs.current(),
        }
    }

    pub fn branch(self) -> Result<Option<String>> {
        match self.reader {
            Reader::Git(git) => git.branch(),
            Reader::Other(vcs) => vcs.branch(),
        }
    }

    pub fn branches(self) -> Result<Vec<String>> {
        match self.reader {
            Reader::Git(git) => {
                let references = git.references(&["refs/heads"])?.into_keys();
                Ok(references.map(|name| name["refs/heads/".len()..].to_owned()).collect())
            }
            Reader::Other(vcs) => vcs.branches(),
        }
    }

    /// The commit that `revision` names, if there is one.
    pub fn commit(self, revision: &str) -> Result<Option<String>> {
        let to_git = self.project.git().map(|git| git.commit(revision)).transpose()?.flatten();
        match (to_git, self.writer()) {
            (None, Some(vcs)) => vcs.resolve(revision),
            (commit, _) => Ok(commit),
        }
    }

    pub fn common_ancestor(self, head: &str, other: &str) -> Result<Option<String>> {
        match self.reader {
            Reader::Git(git) => git.common_ancestor(head, &[other]),
            Reader::Other(vcs) => vcs.common_ancestor(head, other),
        }
    }

    /// A commit counts as its own ancestor.
    pub fn is_ancestor(self, ancestor: &str, commit: &str) -> Result<bool> {
        match self.reader {
            Reader::Git(git) => git.is_ancestor(ancestor, commit),
            Reader::Other(vcs) => vcs.is_ancestor(ancestor, commit),
        }
    }

    pub fn is_shallow(self) -> Result<bool> {
        self.project.git().map_or(Ok(false), Git::is_shallow)
    }

    pub fn snapshot_of(self, commit: &str) -> Result<Snapshot> {
        match self.reader {
            Reader::Git(git) => git.snapshot_of(commit),
            Reader::Other(vcs) => vcs.snapshot_of(commit, self.project.store()),
        }
    }

    /// The newest first, without merges.
    pub fn latest_commits(self, count: u32) -> Result<Vec<Commit>> {
        match (self.head()?, self.reader) {
            (None, _) => Ok(Vec::new()),
            (Some(_), Reader::Git(git)) => git.latest_commits(count),
            (Some(head), Reader::Other(vcs)) => vcs.latest_commits(&head, count as usize),
        }
    }
}
