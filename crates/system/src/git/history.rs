//! Questions about commits and branches.

use std::collections::BTreeMap;

use super::Git;
use crate::Result;

/// One move of HEAD in this working tree.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ReflogEntry {
    pub commit: String,
    /// `HEAD@{seconds}`.
    pub when: String,
    /// Such as `commit: Add tax` or `checkout: moving from main to work`.
    pub action: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Commit {
    pub id: String,
    /// `None` for the first commit, and at the edge of a shallow clone.
    pub parent: Option<String>,
    pub subject: String,
}

impl Git {
    /// The newest first, without merges. HEAD must have a commit.
    pub fn latest_commits(&self, count: u32) -> Result<Vec<Commit>> {
        self.log(&["--no-merges", &format!("--max-count={count}"), "HEAD"])
    }

    /// The commits that `selection` names, the newest first. A merge has its first parent.
    pub fn log(&self, selection: &[&str]) -> Result<Vec<Commit>> {
        let log = ["log", "--no-show-signature", "--format=%H%x00%P%x00%s"];
        let listed = self.text(&[&log, selection, &["--"]].concat())?;
        let commits = listed.lines().map(|line| {
            let mut fields = line.splitn(3, '\0');
            let [id, parents, subject] = [(); 3].map(|()| fields.next().unwrap_or_default());
            let parent = parents.split_whitespace().next().map(str::to_owned);
            Commit { id: id.to_owned(), parent, subject: subject.to_owned() }
        });
        Ok(commits.collect())
    }

    /// What a file held after each of its last `count` commits, the newest first.
    pub fn versions(&self, path: &str, count: usize, most_bytes: u64) -> Result<Vec<Vec<u8>>> {
        let limit = format!("--max-count={count}");
        let commits = self.text(&["rev-list", &limit, "HEAD", "--", path])?;
        let contents = commits.lines().map(|id| self.blob(&format!("{id}:{path}"), most_bytes));
        contents.filter_map(Result::transpose).collect()
    }

    /// The commit that `revision` names, if there is one.
    pub fn commit(&self, revision: &str) -> Result<Option<String>> {
        let commit = format!("{revision}^{{commit}}");
        self.maybe(&["rev-parse", "--verify", "--quiet", "--end-of-options", &commit])
    }

    /// `None` when HEAD is detached.
    pub fn branch(&self) -> Result<Option<String>> {
        let reference = self.maybe(&["symbolic-ref", "--quiet", "HEAD"])?;
        Ok(reference.map(|name| name.strip_prefix("refs/heads/").unwrap_or(&name).to_owned()))
    }

    /// The references that match, each with its commit, or with the reference that it points to.
    pub fn references(&self, patterns: &[&str]) -> Result<BTreeMap<String, String>> {
        let format = "--format=%(refname) %(if)%(symref)%(then)%(symref)%(else)%(objectname)%(end)";
        let listed = self.text(&[&["for-each-ref", format], patterns].concat())?;
        let pairs = listed.lines().filter_map(|line| line.split_once(' '));
        Ok(pairs.map(|(name, target)| (name.to_owned(), target.to_owned())).collect())
    }

    /// The latest ancestor of `commit` that any of `others` also has.
    pub fn common_ancestor(&self, commit: &str, others: &[&str]) -> Result<Option<String>> {
        if others.contains(&commit) {
            return Ok(Some(commit.to_owned()));
        }
        self.maybe(&[&["merge-base", commit], others].concat())
    }

    /// A commit counts as its own ancestor.
    pub fn is_ancestor(&self, ancestor: &str, commit: &str) -> Result<bool> {
        Ok(ancestor == commit
            || self.maybe(&["merge-base", "--is-ancestor", ancestor, commit])?.is_some())
    }

    pub fn is_shallow(&self) -> Result<bool> {
        Ok(self.text(&["rev-parse", "--is-shallow-repository"])? == "true")
    }

    pub fn setting(&self, key: &str) -> Result<Option<String>> {
        self.maybe(&["config", "--get", key])
    }

    /// The commits that `rev-list` selects, children before parents, each followed by its parents.
    pub fn commits(&self, selection: &[&str]) -> Result<Vec<Vec<String>>> {
        let listed =
            self.text(&[&["rev-list", "--topo-order", "--parents"], selection, &["--"]].concat())?;
        Ok(listed.lines().map(|line| line.split(' ').map(str::to_owned).collect()).collect())
    }

    /// The newest first. HEAD must have a commit.
    pub fn reflog(&self) -> Result<Vec<ReflogEntry>> {
        let format = "--format=%H %gd %gs";
        let listed =
            self.text(&["log", "-g", "--no-show-signature", "--date=unix", format, "HEAD", "--"])?;
        let entries = listed.lines().filter_map(|line| {
            let mut fields = line.splitn(3, ' ').map(str::to_owned);
            let (commit, when) = (fields.next()?, fields.next()?);
            Some(ReflogEntry { commit, when, action: fields.next().unwrap_or_default() })
        });
        Ok(entries.collect())
    }
}
