//! Reads blobs through one long-lived `git cat-file`.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Stdio};
use std::sync::{Mutex, PoisonError};

use super::{Git, succeed, trimmed};
use crate::{Result, os_path};

/// `None` for one that is too long.
type Content = Option<Vec<u8>>;

#[derive(Default)]
pub(super) struct Reader(Mutex<Option<Batch>>);

struct Batch {
    child: Child,
    answers: BufReader<ChildStdout>,
}

impl Git {
    /// `None` for a blob that this repository lacks, or that is longer than `most`.
    pub(crate) fn blob(&self, id: &str, most: u64) -> Result<Option<Vec<u8>>> {
        Ok(self.look_up(id, most)?.flatten())
    }

    pub(crate) fn has_blob(&self, id: &str) -> Result<bool> {
        Ok(self.look_up(id, 0)?.is_some())
    }

    /// The id that a file at `path` would have with this content.
    pub(crate) fn id_of(&self, path: &str, content: &[u8]) -> Result<String> {
        let mut command = self.command(&["hash-object", "--stdin", "--path"]);
        command.arg(os_path(Path::new(""), path));
        Ok(trimmed(&succeed(command, content.to_vec())?))
    }

    fn look_up(&self, id: &str, most: u64) -> Result<Option<Content>> {
        let mut slot = self.objects.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut batch = match slot.take() {
            Some(batch) => batch,
            None => {
                let mut command = self.command(&["cat-file", "--batch"]);
                let mut child = command
                    .stdin(Stdio::piped())
                    .stdout(Stdio::piped())
                    .stderr(Stdio::null())
                    .spawn()?;
                let answers = BufReader::new(child.stdout.take().expect("the output is piped"));
                Batch { child, answers }
            }
        };
        let blob = batch.read(id, most)?;
        *slot = Some(batch);
        Ok(blob)
    }
}

impl Batch {
    fn read(&mut self, id: &str, most: u64) -> io::Result<Option<Content>> {
        let questions = self.child.stdin.as_mut().expect("the input is piped");
        questions.write_all(format!("{id}\n").as_bytes())?;
        let mut header = String::new();
        if self.answers.read_line(&mut header)? == 0 {
            return Err(io::Error::other(format!("`git cat-file` ended while reading {id}")));
        }
        let Some(size) =
            header.trim_end().split(' ').nth(2).and_then(|size| size.parse::<u64>().ok())
        else {
            return Ok(None);
        };
        // A line break follows the content.
        if size > most {
            io::copy(&mut (&mut self.answers).take(size + 1), &mut io::sink())?;
            return Ok(Some(None));
        }
        let mut content = vec![0; size as usize + 1];
        self.answers.read_exact(&mut content)?;
        content.pop();
        Ok(Some(Some(content)))
    }
}

impl Drop for Batch {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
