//! What can go wrong outside the program.

use std::io;
use std::path::PathBuf;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("interrupted by signal {0}")]
    Interrupted(i32),
    #[error("`{0}` is not installed, or not on PATH")]
    ProgramMissing(String),
    #[error("`{command}` gave no answer within {seconds} s")]
    ProgramHung { command: String, seconds: u64 },
    #[error("`{command}` failed: {message}")]
    ProgramFailed { command: String, message: String },
    #[error("{0} has an unresolved merge conflict")]
    Conflict(String),
    #[error("there is no folder {}", .0.display())]
    NoFolder(PathBuf),
    #[error("cannot write in {}: {}", folder.display(), error.kind())]
    Unwritable { folder: PathBuf, error: io::Error },
    #[error("{} is damaged: {why}", path.display())]
    DamagedRecord { path: PathBuf, why: String },
    #[error("{} was written by a newer truegreen (format {version})", path.display())]
    NewerRecord { path: PathBuf, version: u32 },
}
