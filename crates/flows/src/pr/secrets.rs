//! Which files are too likely to hold a secret to be published unasked.

use truegreen_core::decode;
use truegreen_engine::short;
use truegreen_secrets::{Proof, find, is_secret_file};
use truegreen_system::{Entry, Mode, Project, WrittenFile};

use crate::{Error, Result, tokens};

const MOST_SEARCHED_BYTES: u64 = 100 << 20;

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Suspicion {
    /// Nothing overrules this.
    OurToken,
    /// Holds the reason, which never quotes the secret.
    Likely(String),
}

impl Suspicion {
    pub(super) fn reason(self) -> String {
        match self {
            Self::OurToken => "it holds your GitHub token".to_owned(),
            Self::Likely(why) => why,
        }
    }
}

pub(super) struct Search<'a> {
    pub project: &'a Project,
    pub token: &'a str,
}

impl Search<'_> {
    /// `after` is a version that Git has stored, or `None` for the file on the disk.
    pub(super) fn file(
        &self,
        path: &str,
        before: Option<&Entry>,
        after: Option<&Entry>,
    ) -> Result<Option<Suspicion>> {
        let stored = |entry| self.project.read_recorded(path, entry, MOST_SEARCHED_BYTES);
        let new = match after {
            Some(entry) if entry.mode == Mode::Symlink => return Ok(None),
            Some(entry) => stored(entry)?,
            None => self.project.read_working(path, MOST_SEARCHED_BYTES),
        };
        let Some(new) = new else {
            return Ok(Some(Suspicion::Likely(
                "it is over 100 MiB, and was not searched for secrets".into(),
            )));
        };
        let old = before.map(stored).transpose()?.flatten().and_then(|bytes| decode(&bytes));
        Ok(judge(path, &old.unwrap_or_default(), &new, self.token))
    }
}

/// A push sends every commit, so deleting a secret in a later one does not keep it back.
pub(super) fn refuse_committed(
    search: &Search<'_>,
    written: &[WrittenFile],
    include: &[String],
) -> Result<()> {
    for WrittenFile { commit, path, before, after } in written {
        let (found, or_include) = match search.file(path, before.as_ref(), Some(after))? {
            None => continue,
            Some(Suspicion::Likely(_)) if include.contains(path) => continue,
            Some(found @ Suspicion::OurToken) => (found, ""),
            Some(found) => (found, ", or name it with --include if it is no secret"),
        };
        return Err(Error::new(
            "secret",
            format!("the commit {} would publish {path:?}: {}", short(commit), found.reason()),
            format!("take it out of that commit, as with `git rebase -i`{or_include}"),
        ));
    }
    Ok(())
}

/// A value that the file held before is published already. Tests are full of made-up passwords.
pub(super) fn judge(path: &str, old: &str, new: &[u8], token: &str) -> Option<Suspicion> {
    let decoded = decode(new);
    let text = decoded.clone().unwrap_or_else(|| String::from_utf8_lossy(new).into_owned());
    if tokens::is_in(&text, token) {
        return Some(Suspicion::OurToken);
    }
    if is_secret_file(path) {
        return Some(Suspicion::Likely("files of that name hold secrets".to_owned()));
    }
    let trusts_labels = !truegreen_syntax::role(path).is_for_tests();
    let mut secrets = find(&decoded?).into_iter();
    let secret = secrets.find(|secret| {
        (secret.proof == Proof::Shape || trusts_labels) && !old.contains(&text[secret.span.clone()])
    });
    secret.map(|secret| Suspicion::Likely(secret.to_string()))
}
