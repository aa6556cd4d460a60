//! Why a workflow cannot go on, and what to do about it.

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Engine(#[from] truegreen_engine::Error),
    /// `code` names the kind of error, which scripts may rely on.
    #[error("{message}")]
    Other { code: &'static str, message: String, hint: String },
    #[error("BUSY: a workflow is running in this tree{}", .0.map(|pid| format!(", in process {pid}")).unwrap_or_default())]
    Busy(Option<u32>),
    #[error("the reply does not fit: {0}")]
    Reply(String),
    #[error("the saved run did not expect {0}")]
    OutOfStep(&'static str),
}

impl From<truegreen_system::Error> for Error {
    fn from(error: truegreen_system::Error) -> Self {
        Self::Engine(error.into())
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::Engine(error.into())
    }
}

impl Error {
    pub fn new(code: &'static str, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::Other { code, message: message.into(), hint: hint.into() }
    }

    pub fn usage(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::new("usage", message, hint)
    }

    /// The signal that ended the run, if one did.
    pub fn signal(&self) -> Option<i32> {
        match self {
            Self::Engine(error) => error.signal(),
            _ => None,
        }
    }

    pub fn is_busy(&self) -> bool {
        matches!(self, Self::Busy(_)) || matches!(self, Self::Engine(error) if error.is_busy())
    }

    pub fn code(&self) -> &'static str {
        match self {
            Self::Engine(error) => error.code(),
            Self::Other { code, .. } => code,
            Self::Busy(_) => "busy",
            Self::Reply(_) | Self::OutOfStep(_) => "state",
        }
    }

    pub fn hint(&self) -> &str {
        match self {
            _ if self.signal().is_some() => {
                "`truegreen flow next` resumes the run, and `truegreen flow abort` ends it"
            }
            Self::Engine(error) => error.hint(),
            Self::Other { hint, .. } => hint,
            Self::Busy(_) => {
                "wait for it, or interrupt that process; a role replies on its own output instead"
            }
            Self::Reply(_) | Self::OutOfStep(_) => "run `truegreen flow abort`, and start again",
        }
    }
}
