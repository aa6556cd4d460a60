//! How paths are written.

use std::borrow::Cow;
use std::io;
use std::path::{Component, Path, PathBuf, Prefix};

pub const LIST_SEPARATOR: char = ';';

/// Without the `\\?\` in front, which few programs accept and none prints.
pub fn canonical(path: impl AsRef<Path>) -> io::Result<PathBuf> {
    Ok(dunce::simplified(&fs_err::canonicalize(path)?).to_owned())
}

pub fn to_bytes(path: &Path) -> Cow<'_, [u8]> {
    let bytes = path.as_os_str().as_encoded_bytes().iter();
    bytes.map(|&byte| if byte == b'\\' { b'/' } else { byte }).collect()
}

/// Git writes names here in UTF-8 alone.
pub(crate) fn from_bytes(bytes: Vec<u8>) -> PathBuf {
    String::from_utf8_lossy(&bytes).into_owned().into()
}

/// With backslashes, as a string of JSON or Python, and with slashes.
pub fn spellings(path: &Path) -> [String; 3] {
    let slashed = truegreen_core::path_text::of(path);
    [slashed.replace('/', r"\"), slashed.replace('/', r"\\"), slashed]
}

/// The bare name comes last, as npm puts a script that only `sh` can run beside each `.cmd`.
pub(crate) fn of_program(path: PathBuf) -> impl Iterator<Item = PathBuf> {
    let listed = std::env::var("PATHEXT").unwrap_or_else(|_| ".COM;.EXE;.BAT;.CMD".to_owned());
    let endings = listed.split(LIST_SEPARATOR).filter(|ending| !ending.is_empty()).chain([""]);
    let with_ending = |ending: &str| {
        let mut name = path.clone().into_os_string();
        name.push(ending.to_ascii_lowercase());
        PathBuf::from(name)
    };
    endings.map(with_ending).collect::<Vec<_>>().into_iter()
}

/// `NUL`, `CON` and named pipes all come to `\\.\NAME`.
pub(crate) fn is_stream(path: &Path) -> bool {
    let whole = std::path::absolute(path).unwrap_or_default();
    let first = whole.components().next();
    matches!(first, Some(Component::Prefix(it)) if matches!(it.kind(), Prefix::DeviceNS(_)))
}
