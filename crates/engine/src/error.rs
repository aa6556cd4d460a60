//! Why there is no verdict, and what to do about it.

use std::io::ErrorKind;
use std::path::PathBuf;

use truegreen_policy::ConfigError;
use truegreen_system::Owner;
use truegreen_system::gate::Holder;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    System(#[from] truegreen_system::Error),
    #[error(transparent)]
    Config(#[from] ConfigError),
    #[error("{}:{}: {}", path.display(), error.line, error.message)]
    UserConfig { path: PathBuf, error: ConfigError },
    #[error("{message}")]
    Usage { message: String, hint: String },
    #[error("{message}")]
    Base { message: String, hint: String },
    #[error("found nothing to run in {0}")]
    NoSteps(String),
    #[error("BUSY: {}", owner(.0.as_ref()))]
    Busy(Option<Owner>),
    #[error("BUSY: {}", holder(.0))]
    UserBusy(Holder),
    #[error("the lock for all of your repositories cannot be used: {0}")]
    UserLock(truegreen_system::Error),
    #[error(
        "this run was started by a step of the check in process {0}, and cannot check the same tree"
    )]
    Nested(u32),
    #[error("no verdict for this tree: {0}")]
    NoResult(String),
}

fn owner(owner: Option<&Owner>) -> String {
    match owner {
        Some(Owner { pid, command, since }) => {
            format!("`{command}` (process {pid}) has been checking this tree since {since}")
        }
        None => "another process is checking this tree".to_owned(),
    }
}

fn holder(holder: &Holder) -> String {
    match ["pid", "repo", "started_at"].map(|key| holder.get(key)) {
        [Some(pid), Some(repo), Some(since)] => {
            format!(
                "process {pid} has been checking {repo} since {since}, under the lock for all of your repositories"
            )
        }
        _ => "another process has the lock for all of your repositories".to_owned(),
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::System(error.into())
    }
}

impl Error {
    pub(crate) fn usage(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::Usage { message: message.into(), hint: hint.into() }
    }

    /// The signal that ended the run, if one did.
    pub fn signal(&self) -> Option<i32> {
        match self {
            Self::System(truegreen_system::Error::Interrupted(signal)) => Some(*signal),
            _ => None,
        }
    }

    /// Whether another run is all that stands in the way.
    pub fn is_busy(&self) -> bool {
        matches!(self, Self::Busy(_) | Self::UserBusy(_))
    }

    /// Whether the store or a disk is at fault, and nothing in the project.
    pub(crate) fn is_of_the_machine(&self) -> bool {
        use truegreen_system::Error::*;
        matches!(self, Self::System(Unwritable { .. } | DamagedRecord { .. }))
            || self.is_out_of_room()
    }

    fn is_out_of_room(&self) -> bool {
        use truegreen_system::Error::*;
        let Self::System(Io(error) | Unwritable { error, .. }) = self else { return false };
        matches!(error.kind(), ErrorKind::StorageFull | ErrorKind::QuotaExceeded)
    }

    /// A name for the kind of error, which scripts may rely on.
    pub fn code(&self) -> &'static str {
        use truegreen_system::Error::*;
        match self {
            Self::System(Interrupted(_)) => "interrupted",
            Self::System(Io(_) | NoFolder(_) | Unwritable { .. }) => "io",
            Self::System(
                Conflict(_) | ProgramMissing(_) | ProgramHung { .. } | ProgramFailed { .. },
            ) => "source_control",
            Self::System(DamagedRecord { .. } | NewerRecord { .. }) | Self::UserLock(_) => "state",
            Self::Config(_) | Self::UserConfig { .. } => "config",
            Self::Usage { .. } | Self::Nested(_) => "usage",
            Self::Base { .. } => "base",
            Self::NoSteps(_) => "no_steps",
            Self::Busy(_) | Self::UserBusy(_) => "busy",
            Self::NoResult(_) => "no_result",
        }
    }

    pub fn hint(&self) -> &str {
        use truegreen_system::Error::*;
        match self {
            Self::System(Interrupted(_)) => "nothing was recorded; run it again for a verdict",
            Self::System(Conflict(_)) => "resolve it and stage the file",
            _ if self.is_out_of_room() => "free some space on that disk, and run it again",
            Self::System(Io(_) | NoFolder(_) | Unwritable { .. }) => {
                "check that the path exists, and that you may read and write it"
            }
            Self::System(ProgramMissing(_)) => "install it with your system's package manager",
            Self::System(ProgramHung { command, .. } | ProgramFailed { command, .. }) => {
                match command.split(' ').next() {
                    Some("git") => "check that `git status` works here",
                    _ => {
                        "check that the program works here, and does not wait for a login; `timeout` under [vcs] sets how long it may take"
                    }
                }
            }
            Self::System(DamagedRecord { .. }) => {
                "remove that file, or for a task run `truegreen begin --reset`"
            }
            Self::System(NewerRecord { .. }) => {
                "upgrade truegreen, or set TRUEGREEN_HOME to another folder"
            }
            Self::Config(error) | Self::UserConfig { error, .. } => &error.hint,
            Self::Usage { hint, .. } | Self::Base { hint, .. } => hint,
            Self::NoSteps(_) => {
                "a supported toolchain is detected by its manifest or its runner's settings, and any other by `make test`; add one of those, or steps in truegreen.toml"
            }
            Self::Busy(_) | Self::UserBusy(_) => "pass --wait to queue behind it",
            Self::UserLock(_) => {
                "put that path right, or set TRUEGREEN_HOME to keep the lock there"
            }
            Self::Nested(_) => "run it on its own, after the check",
            Self::NoResult(_) => "run `truegreen check`",
        }
    }
}
