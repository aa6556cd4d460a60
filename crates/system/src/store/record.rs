//! A record on the disk: JSON with a format number and a digest, written whole or not at all.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use truegreen_core::digest;

use super::Store;
use crate::{Error, Result, remove_tree};

const FORMAT: u32 = 1;

#[derive(Deserialize)]
struct Record<T> {
    format: u32,
    /// Of the content as it is written, for damage that still parses. The earliest have none.
    digest: Option<String>,
    content: T,
}

fn head(digest: &str) -> String {
    format!(r#"{{"format":{FORMAT},"digest":"{digest}","content":"#)
}

fn is_intact(bytes: &[u8], expected: &str) -> bool {
    let content = bytes.trim_ascii_end().strip_prefix(head(expected).as_bytes());
    content.and_then(|it| it.strip_suffix(b"}")).is_some_and(|it| digest([it]) == expected)
}

impl Store {
    /// Reads a record that belongs to no one working tree, too.
    pub fn read_file<T: DeserializeOwned>(path: PathBuf) -> Result<T> {
        let damaged = |why: String| Error::DamagedRecord { path: path.clone(), why };
        if !fs_err::metadata(&path)?.is_file() {
            return Err(damaged("it is not a file".to_owned()));
        }
        let bytes = fs_err::read(&path)?;
        let record = serde_json::from_slice::<Record<T>>(&bytes);
        let format = record.as_ref().map(|record| record.format).or_else(|_| {
            serde_json::from_slice::<Record<IgnoredAny>>(&bytes).map(|record| record.format)
        });
        match (format, record) {
            (Ok(version), _) if version > FORMAT => Err(Error::NewerRecord { path, version }),
            (_, Err(error)) => Err(damaged(error.to_string())),
            (_, Ok(Record { digest: Some(digest), .. })) if !is_intact(&bytes, &digest) => {
                Err(damaged("it is not as it was written".to_owned()))
            }
            (_, Ok(record)) => Ok(record.content),
        }
    }

    /// Fails if a later truegreen wrote the record. Reads only its start, where every format has its number.
    pub fn refuse_newer(path: &Path) -> Result<()> {
        let mut start = Vec::new();
        _ = std::fs::File::open(path).and_then(|file| file.take(32).read_to_end(&mut start));
        let start = String::from_utf8_lossy(&start);
        let number = start.strip_prefix("{\"format\":").and_then(|rest| rest.split_once(','));
        match number.and_then(|(number, _)| number.parse().ok()) {
            Some(version) if version > FORMAT => {
                Err(Error::NewerRecord { path: path.to_owned(), version })
            }
            _ => Ok(()),
        }
    }

    /// Writes what [`Self::read_file`] reads. A damaged record is replaced, and a newer one never.
    pub fn write_record<T: Serialize>(path: &Path, content: &T) -> Result<()> {
        Self::refuse_newer(path)?;
        let content = serde_json::to_vec(content).map_err(io::Error::other)?;
        let head = head(&digest([&content]));
        Self::write_file(path, head.as_bytes().chain(&content[..]).chain(&b"}"[..]))
    }

    pub(crate) fn write_file(path: &Path, mut content: impl Read) -> Result<()> {
        let folder = path.parent().expect("a record is inside the store");
        let named = |error: io::Error| {
            io::Error::new(error.kind(), format!("cannot write {}: {error}", path.display()))
        };
        let mut draft = tempfile::NamedTempFile::new_in(folder).map_err(named)?;
        io::copy(&mut content, &mut draft).map_err(named)?;
        if path.is_dir() {
            remove_tree(path)?;
        }
        draft.persist(path).map_err(|failure| named(failure.error))?;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_flipped_bit_reads_as_other_content() {
        let folder = tempfile::tempdir().unwrap();
        let (file, content) = (folder.path().join("record"), ("passed".to_owned(), 19));
        Store::write_record(&file, &content).unwrap();
        let sound = std::fs::read(&file).unwrap();
        assert_eq!(Store::read_file::<(String, u32)>(file.clone()).unwrap(), content);
        for bit in 0..sound.len() * 8 {
            let mut bytes = sound.clone();
            bytes[bit / 8] ^= 1 << (bit % 8);
            std::fs::write(&file, bytes).unwrap();
            assert!(!Store::read_file(file.clone()).is_ok_and(|it: (String, u32)| it != content));
        }
    }
}
