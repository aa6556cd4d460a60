//! Why nothing was proposed or written.

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, Clone, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub kind: Kind,
    pub message: String,
    /// What to try next.
    pub hint: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Usage,
    Config,
    Io,
    /// A later truegreen wrote the record.
    State,
    InvalidSkill,
    Secret,
    Duplicate,
    Conflict,
    Rejected,
    Ignored,
    Disabled,
    /// The skill is no longer as it was when the proposal was made.
    Stale,
}

impl Kind {
    /// A name that scripts may rely on.
    pub fn code(self) -> &'static str {
        match self {
            Self::Usage => "usage",
            Self::Config => "config",
            Self::Io => "io",
            Self::State => "state",
            Self::InvalidSkill => "invalid_skill",
            Self::Secret => "secret",
            Self::Duplicate => "duplicate",
            Self::Conflict => "conflict",
            Self::Rejected => "rejected",
            Self::Ignored => "ignored",
            Self::Disabled => "disabled",
            Self::Stale => "stale",
        }
    }

    /// Whether the input was sound, and the answer to it is no.
    pub fn is_refusal(self) -> bool {
        !matches!(
            self,
            Self::Usage | Self::Config | Self::Io | Self::State | Self::InvalidSkill | Self::Secret
        )
    }

    pub(crate) fn because(self, message: impl Into<String>, hint: impl Into<String>) -> Error {
        Error { kind: self, message: message.into(), hint: hint.into() }
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        let hint = "check that the path exists, and that you may read and write it";
        Kind::Io.because(error.to_string(), hint)
    }
}
