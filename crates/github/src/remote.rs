//! Which repository a name or a Git remote stands for.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// `owner/name`, which is safe to put in a URL as it is.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Slug {
    owner: String,
    name: String,
}

impl Slug {
    pub fn owner(&self) -> &str {
        &self.owner
    }

    fn of(owner: &str, name: &str) -> Option<Self> {
        let is_name = |part: &str| {
            !matches!(part, "" | "." | "..")
                && part.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
        };
        (is_name(owner) && is_name(name))
            .then(|| Self { owner: owner.to_owned(), name: name.to_owned() })
    }
}

impl FromStr for Slug {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        text.split_once('/').and_then(|(owner, name)| Self::of(owner, name)).ok_or_else(|| {
            Error::Address(format!("{text:?} is not a repository's name, such as owner/name"))
        })
    }
}

impl TryFrom<String> for Slug {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl From<Slug> for String {
    fn from(slug: Slug) -> Self {
        slug.to_string()
    }
}

impl fmt::Display for Slug {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}/{}", self.owner, self.name)
    }
}

/// A remote's URL, without any user or password that it holds.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Remote {
    pub slug: Slug,
    pub(crate) place: Place,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Place {
    /// The web address of the host.
    Host(String),
    /// A short name that only the user's SSH or Git settings can resolve.
    Alias,
    Folder,
}

impl Remote {
    /// Reads any form that Git takes: a URL, `user@host:path`, or a folder.
    pub fn parse(url: &str) -> Option<Self> {
        let url = url.trim();
        let (place, path) = match (url.split_once("://"), url.split_once(':')) {
            (Some(("file", path)), _) => (Place::Folder, path),
            (Some((scheme, rest)), _) => {
                let (authority, path) = rest.split_once('/')?;
                (place(scheme, authority), path)
            }
            (None, Some((authority, path))) if !authority.contains('/') => {
                (place("ssh", authority), path)
            }
            _ => (Place::Folder, url),
        };
        let path = path.trim_matches('/');
        let mut parts = path.strip_suffix(".git").unwrap_or(path).rsplit('/');
        let (name, owner) = (parts.next()?, parts.next()?);
        let is_whole = parts.next().is_none() || place == Place::Folder;
        Some(Self { slug: Slug::of(owner, name).filter(|_| is_whole)?, place })
    }
}

fn place(scheme: &str, authority: &str) -> Place {
    let host = authority.rsplit('@').next().unwrap_or_default().to_ascii_lowercase();
    if matches!(scheme, "http" | "https") {
        return Place::Host(format!("{scheme}://{host}"));
    }
    // The port is SSH's, and says nothing about the API's.
    let host = host.split(':').next().unwrap_or_default();
    let is_alias = !host.contains('.')
        || host.strip_prefix("github.com").is_some_and(|rest| rest.starts_with(['-', '_']));
    if is_alias { Place::Alias } else { Place::Host(format!("https://{host}")) }
}
