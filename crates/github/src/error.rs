//! Why a call failed, and what to do about it. No message holds a token or a signed link.

use jiff::Timestamp;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Address(String),
    #[error("found no token for {host}")]
    NoToken { host: String, is_named: bool },
    #[error("the token from {0} holds characters that no token has")]
    MalformedToken(&'static str),
    #[error("signing in to GitHub failed: {0}")]
    SignIn(String),
    #[error("GitHub does not accept the token from {0} (401)")]
    Unauthorized(&'static str),
    #[error("GitHub's rate limit holds until {0}")]
    RateLimited(Timestamp),
    /// A reply in the 400s that trying again would not change.
    #[error("GitHub refused {call} ({status}): {message}")]
    Refused { call: String, status: u16, message: String },
    /// No reply, or one in the 500s. A write may have taken effect.
    #[error("{call} failed: {why}")]
    Unavailable { call: String, why: String },
    #[error("the reply to {call} cannot be used: {why}")]
    BadReply { call: String, why: String },
    #[error("the branch {branch} exists already, at {commit}")]
    BranchExists { branch: String, commit: String },
    #[error("interrupted by signal {0}")]
    Interrupted(i32),
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

impl Error {
    /// A name for the kind of error, which scripts may rely on.
    pub fn code(&self) -> &'static str {
        match self {
            Self::Address(_) => "config",
            Self::NoToken { .. }
            | Self::MalformedToken(_)
            | Self::SignIn(_)
            | Self::Unauthorized(_) => "github_auth",
            Self::RateLimited(_) => "github_rate_limit",
            Self::Refused { .. } | Self::BranchExists { .. } => "github_refused",
            Self::Unavailable { .. } | Self::BadReply { .. } => "github_unavailable",
            Self::Interrupted(_) => "interrupted",
            Self::Io(_) => "io",
        }
    }

    pub fn hint(&self) -> String {
        let hint = match self {
            Self::NoToken { host, is_named: false } => {
                return format!(
                    "if that is a GitHub Enterprise host, run `gh auth login --hostname {host}`, or set GH_HOST={host} so that GITHUB_TOKEN may be sent there"
                );
            }
            Self::NoToken { .. } => {
                "set GITHUB_TOKEN, run `gh auth login`, or set GITHUB_CLIENT_ID to sign in through a browser"
            }
            Self::Address(_) => "check the repository's address, GITHUB_API_URL and GH_HOST",
            Self::MalformedToken(_) | Self::Unauthorized(_) => {
                "it may be mistyped, expired or revoked; replace it"
            }
            Self::SignIn(_) => {
                "check that GITHUB_CLIENT_ID names an app that has the device flow enabled, or set GITHUB_TOKEN"
            }
            Self::RateLimited(_) => "try again after that time",
            Self::Refused { status: 403 | 404, .. } => {
                "check the repository's name, and that the token may read and write its contents and pull requests"
            }
            Self::Refused { .. } => "put right what GitHub names",
            Self::Unavailable { .. } | Self::BadReply { .. } => {
                "check the network and GitHub's status"
            }
            Self::BranchExists { .. } => "look at that branch, and delete it if it is not needed",
            Self::Interrupted(_) => "run it again",
            Self::Io(_) => "check that the path exists, and that you may read and write it",
        };
        hint.to_owned()
    }

    pub fn status(&self) -> Option<u16> {
        match self {
            Self::Refused { status, .. } => Some(*status),
            _ => None,
        }
    }

    pub(crate) fn bad_reply(call: &str, why: impl ToString) -> Self {
        Self::BadReply { call: call.to_owned(), why: why.to_string() }
    }
}
