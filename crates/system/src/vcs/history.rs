//! Questions about revisions, for the systems that can answer them.

use std::collections::HashSet;

use super::Vcs;
use crate::{Commit, Result};

/// How far back the user's name is looked for among the authors.
const RECENT: usize = 200;

pub(super) struct Revision {
    pub id: String,
    pub parents: Vec<String>,
    pub author: String,
    /// False where the system knows that no other repository has it.
    pub may_be_shared: bool,
    pub subject: String,
}

impl Revision {
    /// From the id, the parents, the author, `true` if it may be shared, and the message.
    pub(super) fn of_fields(record: &str, separator: char) -> Self {
        let mut fields = record.splitn(5, separator);
        let [id, parents, author, shared, message] = [(); 5].map(|()| fields.next().unwrap_or(""));
        Self {
            id: id.to_owned(),
            parents: parents.split(' ').filter(|it| is_real(it)).map(str::to_owned).collect(),
            author: author.to_owned(),
            may_be_shared: shared == "true",
            subject: message.lines().next().unwrap_or_default().to_owned(),
        }
    }

    /// Makes each the child of the next, and keeps the first `most`.
    pub(super) fn chained(mut line: Vec<Self>, most: Option<usize>) -> Vec<Self> {
        for index in 1..line.len() {
            line[index - 1].parents = vec![line[index].id.clone()];
        }
        line.truncate(most.unwrap_or(usize::MAX));
        line
    }
}

/// Several systems put a revision of all zeroes before the first.
pub(super) fn is_real(id: &str) -> bool {
    id.contains(|digit| digit != '0')
}

pub(super) trait History {
    /// The id of what `name` means in the system's own words, if it means anything.
    fn resolve(&self, name: &str) -> Result<Option<String>>;

    /// `head` and its ancestors, children before parents.
    fn ancestry(&self, head: &str, most: Option<usize>) -> Result<Vec<Revision>>;

    /// The author that a commit made here would have.
    fn user(&self) -> Result<Option<String>>;

    /// Those of `head`'s ancestry that are not in that of `since`.
    fn between(&self, since: &str, head: &str) -> Result<Vec<Revision>> {
        let (old, mut all) = (ids(self.ancestry(since, None)?), self.ancestry(head, None)?);
        all.retain(|revision| !old.contains(&revision.id));
        Ok(all)
    }

    fn common_ancestor(&self, head: &str, other: &str) -> Result<Option<String>> {
        let theirs = ids(self.ancestry(other, None)?);
        Ok(self.ancestry(head, None)?.into_iter().map(|it| it.id).find(|id| theirs.contains(id)))
    }

    /// The common ancestor with the default branch; when on it, with what has been shared of it.
    fn default_ancestor(&self, _head: &str) -> Result<Option<String>> {
        Ok(None)
    }

    /// `None` for a system in which a working tree does not move between named branches.
    fn branch(&self) -> Result<Option<String>> {
        Ok(None)
    }

    fn branches(&self) -> Result<Vec<String>> {
        Ok(Vec::new())
    }
}

fn ids(revisions: Vec<Revision>) -> HashSet<String> {
    revisions.into_iter().map(|revision| revision.id).collect()
}

/// What was committed between two revisions.
#[derive(Default)]
pub struct Arrivals {
    /// Children before parents, each followed by its parents.
    pub commits: Vec<Vec<String>>,
    /// All that cannot be shown to be someone else's.
    pub own: HashSet<String>,
}

impl Vcs {
    /// Whether the system can list revisions, and tell how they are related.
    pub fn has_history(&self) -> bool {
        self.system.history().is_some()
    }

    fn ask<T: Default>(&self, question: impl FnOnce(&dyn History) -> Result<T>) -> Result<T> {
        self.system.history().map_or_else(|| Ok(T::default()), question)
    }

    /// Without a history, a name is taken for a revision until its export fails.
    pub(crate) fn resolve(&self, name: &str) -> Result<Option<String>> {
        match self.system.history() {
            _ if name == "HEAD" => self.current(),
            // It would be read as a flag.
            _ if name.starts_with('-') => Ok(None),
            Some(history) => history.resolve(name),
            None => Ok(Some(name.to_owned())),
        }
    }

    /// Without a history, `other` is taken to be one.
    pub(crate) fn common_ancestor(&self, head: &str, other: &str) -> Result<Option<String>> {
        match self.system.history().filter(|_| head != other) {
            Some(history) => history.common_ancestor(head, other),
            None => Ok(Some(other.to_owned())),
        }
    }

    pub(crate) fn is_ancestor(&self, ancestor: &str, head: &str) -> Result<bool> {
        Ok(ancestor == head
            || self.ask(|it| it.common_ancestor(head, ancestor))?.as_deref() == Some(ancestor))
    }

    pub fn default_ancestor(&self, head: &str) -> Result<Option<String>> {
        self.ask(|history| history.default_ancestor(head))
    }

    pub(crate) fn branch(&self) -> Result<Option<String>> {
        self.ask(|history| history.branch())
    }

    pub(crate) fn branches(&self) -> Result<Vec<String>> {
        self.ask(|history| history.branches())
    }

    /// The newest first, without merges.
    pub(crate) fn latest_commits(&self, head: &str, count: usize) -> Result<Vec<Commit>> {
        let mut most = count;
        loop {
            let mut listed = self.ask(|history| history.ancestry(head, Some(most)))?;
            let is_all = listed.len() < most;
            listed.retain(|revision| revision.parents.len() < 2);
            if is_all || listed.len() >= count {
                let commits = listed.into_iter().take(count).map(|mut revision| Commit {
                    parent: revision.parents.pop(),
                    id: revision.id,
                    subject: revision.subject,
                });
                return Ok(commits.collect());
            }
            most *= 2;
        }
    }

    /// These systems keep no record of what was committed here, so the author has to tell.
    pub fn arrivals(&self, since: &str, head: &str) -> Result<Arrivals> {
        let Some(history) = self.system.history().filter(|_| since != head) else {
            return Ok(Arrivals::default());
        };
        let between = history.between(since, head)?;
        let mut user = history.user()?;
        if let Some(name) = user.as_ref().filter(|_| between.iter().any(|it| it.may_be_shared)) {
            // A name that no revision bears may not be the one under which this user commits.
            if history.ancestry(head, Some(RECENT))?.iter().all(|it| it.author != *name) {
                user = None;
            }
        }
        let is_theirs =
            |it: &Revision| it.may_be_shared && user.as_ref().is_some_and(|own| *own != it.author);
        Ok(Arrivals {
            own: between.iter().filter(|it| !is_theirs(it)).map(|it| it.id.clone()).collect(),
            commits: between.into_iter().map(|it| [vec![it.id], it.parents].concat()).collect(),
        })
    }
}
