//! Why an install cannot go ahead. Each of these is found before anything is written.

use std::path::{Path, PathBuf};

pub(super) type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("{}, line {line}: {why}", file.display())]
    BadSettings { file: PathBuf, line: usize, why: String },
    #[error("{} is larger than the limit of {mebibytes} MiB", file.display())]
    TooLarge { file: PathBuf, mebibytes: u64 },
    #[error("{} was written by a newer truegreen (format {format})", file.display())]
    Newer { file: PathBuf, format: u32 },
    #[error("no agent host was found on PATH, in this project or in your home folder")]
    NoHost,
    #[error("there is no skill `{name}`; the skills are {known}")]
    UnknownSkill { name: String, known: String },
    #[error("there is no folder {}", .0.display())]
    NoFolder(PathBuf),
    #[error("the path {} is not UTF-8, so no settings can name it", .0.display())]
    NotUtf8(PathBuf),
    #[error("your home folder is unknown")]
    NoHome,
    #[error("this is your home folder, whose settings apply to every project")]
    LocalAtHome,
    #[error("--git-hooks needs Git and a repository, and {} is not in one", .0.display())]
    NoRepository(PathBuf),
    #[error("your core.hooksPath, {}, serves all of your repositories", .0.display())]
    SharedGitHooks(PathBuf),
    #[error("a Git hook has to be moved to {}, which exists already", .0.display())]
    InTheWay(PathBuf),
}

impl Error {
    /// A fault in the settings `text`, at a byte `offset`.
    pub(super) fn at(file: &Path, text: &str, offset: usize, why: impl Into<String>) -> Self {
        let line = text.bytes().take(offset).filter(|byte| *byte == b'\n').count() + 1;
        Self::BadSettings { file: file.to_owned(), line, why: why.into() }
    }

    pub fn code(&self) -> &'static str {
        match self {
            Self::Io(_) | Self::InTheWay(_) => "io",
            Self::BadSettings { .. } | Self::TooLarge { .. } => "bad_settings",
            Self::Newer { .. } => "state",
            Self::NoHost => "no_host",
            _ => "usage",
        }
    }

    pub fn hint(&self) -> &'static str {
        match self {
            Self::Io(_) => "check the path and its permissions",
            Self::BadSettings { .. } | Self::TooLarge { .. } => {
                "nothing was changed; mend the file, or leave its host out with --host"
            }
            Self::Newer { .. } => "nothing was changed; upgrade truegreen",
            Self::NoHost => "name one with --host claude|codex|opencode|gemini|cursor|copilot",
            Self::UnknownSkill { .. } => "give --only one of these names",
            Self::NoFolder(_) => "check the folder given to -C",
            Self::NotUtf8(_) => "put truegreen on PATH, and install again",
            Self::NoHome => "set HOME",
            Self::LocalAtHome => "add --scope global, or run this in a project",
            Self::NoRepository(_) => "run `git init`, or leave out --git-hooks",
            Self::SharedGitHooks(_) => "add --scope global to put the checks there",
            Self::InTheWay(_) => "nothing was changed; keep the one of the two that you need",
        }
    }
}
