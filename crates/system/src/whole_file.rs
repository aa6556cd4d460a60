//! Writes a user's file whole, or not at all.

use std::fs::Metadata;
use std::io::{self, Write};
use std::path::Path;

use tempfile::NamedTempFile;

use crate::platform::modes;

/// Modes before the user's umask.
pub const PLAIN: u32 = 0o666;
pub const EXECUTABLE: u32 = 0o777;

/// Starts the name of what is half written. It is hidden, so that no tool takes it for the real thing.
pub const UNFINISHED: &str = ".truegreen-";

/// Fails if the file exists.
pub fn create(file: &Path, text: &str, mode: u32) -> io::Result<()> {
    let written = stage(file, text, mode, None).and_then(|new| Ok(new.persist_noclobber(file)?));
    written.map(drop).map_err(|error| named(file, &error))
}

/// Keeps the owner and mode of a file that is there, and a link to it.
pub fn replace(file: &Path, text: &str) -> io::Result<()> {
    let file = crate::real_path(file);
    let staged = stage(&file, text, PLAIN, file.metadata().ok());
    staged.and_then(|new| Ok(new.persist(&file)?)).map(drop).map_err(|error| named(&file, &error))
}

/// The new content of `file`, safely on the disk beside it, for a caller with several to write.
/// An `old` file lends its owner, and its mode in place of `mode`.
pub fn stage(
    file: &Path,
    text: &str,
    mode: u32,
    old: Option<Metadata>,
) -> io::Result<NamedTempFile> {
    let folder = file.parent().expect("a file is in a folder");
    fs_err::create_dir_all(folder)?;
    let mut new = modes::temporary_files(mode).prefix(UNFINISHED).tempfile_in(folder)?;
    if let Some(old) = old {
        modes::inherit(new.as_file(), &old)?;
    }
    new.write_all(text.as_bytes())?;
    new.as_file().sync_all()?;
    Ok(new)
}

fn named(file: &Path, error: &io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("cannot write {}: {}", file.display(), error.kind()))
}
