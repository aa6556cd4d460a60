//! Any other system, through the shell lines of a project's `[vcs]` table.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use truegreen_core::excerpt;

use super::program::{some_text, word};
use super::{Program, System};
use crate::paths::temporary_folder;
use crate::platform::names;
use crate::process::{self, Job};
use crate::{Error, Result};

#[derive(Debug, Clone)]
pub struct Commands {
    /// Prints the top of the checkout, where the others run. Without it, that is the project.
    pub root: Option<String>,
    /// Prints the current revision, or nothing before the first.
    pub revision: String,
    /// Writes the files of `$TRUEGREEN_REV` into the empty folder `$TRUEGREEN_OUT`.
    pub export: String,
}

struct Scripted {
    commands: Commands,
    shell: Program,
}

struct Printed {
    answer: String,
    complaint: Option<String>,
}

impl Commands {
    pub(super) fn open(&self, shell: Program) -> Box<dyn System> {
        Box::new(Scripted { commands: self.clone(), shell })
    }
}

fn failure(line: &str, message: &str) -> Error {
    Error::ProgramFailed { command: excerpt(line, 1), message: excerpt(message.trim(), 6) }
}

/// As a step is run, so that all that a hanging line has started is ended with it.
fn run(shell: &Program, line: &str, folder: &Path, env: &[(String, String)]) -> Result<Printed> {
    let holder = temporary_folder()?;
    let [answer, log] = ["answer", "log"].map(|name| holder.path().join(name));
    let finished = process::run(&Job {
        line: &format!("exec >\"$TRUEGREEN_ANSWER\"\n{line}"),
        folder,
        env: &[env, &[("TRUEGREEN_ANSWER".to_owned(), word(&answer))]].concat(),
        timeout: shell.limit(),
        log: &log,
        transcript: None,
        view: None,
    })?;
    let text = |file| fs_err::read(file).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    match finished.exit_code {
        Some(0) => Ok(Printed { answer: text(answer)?, complaint: some_text(text(log)?) }),
        Some(code) => {
            Err(failure(line, &some_text(text(log)?).unwrap_or(format!("exit code {code}"))))
        }
        None => {
            Err(Error::ProgramHung { command: excerpt(line, 1), seconds: shell.limit().as_secs() })
        }
    }
}

fn names_in(folder: &Path) -> Result<Vec<OsString>> {
    fs_err::read_dir(folder)?.map(|found| Ok(found?.file_name())).collect()
}

/// Whether an export's one folder stands for the checkout's top, as an archive's prefix does.
fn is_wrapper(exported: &Path, top: &Path) -> bool {
    let is_at_top = |name: &OsStr| top.join(name).exists();
    !exported.file_name().is_some_and(is_at_top)
        && names_in(exported).is_ok_and(|names| names.iter().any(|name| is_at_top(name)))
}

impl Scripted {
    fn top(&self) -> Result<PathBuf> {
        let project = &self.shell.root;
        let Some(line) = &self.commands.root else { return Ok(project.clone()) };
        let told = run(&self.shell, line, project, &[])?.answer;
        let top = some_text(&told).and_then(|top| names::canonical(project.join(top)).ok());
        top.filter(|top| project.starts_with(top)).ok_or_else(|| {
            failure(line, &format!("it printed `{}`, which does not hold the project", told.trim()))
        })
    }
}

impl System for Scripted {
    fn current(&self) -> Result<Option<String>> {
        let line = &self.commands.revision;
        let Printed { answer, complaint } = run(&self.shell, line, &self.top()?, &[])?;
        match (some_text(answer), complaint) {
            (Some(told), _) if told.contains('\n') => {
                Err(failure(line, "it printed more than one line"))
            }
            // A pipeline succeeds though its first program is missing.
            (None, Some(complaint)) => Err(failure(line, &complaint)),
            (revision, _) => Ok(revision),
        }
    }

    fn export(&self, revision: &str, folder: &Path) -> Result<()> {
        let (top, whole, line) =
            (self.top()?, folder.with_file_name("whole"), &self.commands.export);
        fs_err::create_dir(&whole)?;
        let env = [("TRUEGREEN_REV", revision.to_owned()), ("TRUEGREEN_OUT", word(&whole))];
        run(&self.shell.patient(), line, &top, &env.map(|(name, value)| (name.to_owned(), value)))?;
        let fault = match names_in(&whole)?.as_slice() {
            [] => Some(format!("it wrote no file of {revision} to $TRUEGREEN_OUT")),
            [only] if is_wrapper(&whole.join(only), &top) => Some(format!(
                "it wrote the files to $TRUEGREEN_OUT/{}, and they belong in $TRUEGREEN_OUT itself",
                only.display()
            )),
            _ => None,
        };
        if let Some(fault) = fault {
            return Err(failure(line, &fault));
        }
        let own = whole.join(self.shell.root.strip_prefix(&top).unwrap_or(Path::new("")));
        if own.is_dir() {
            fs_err::rename(own, folder)?;
        }
        Ok(())
    }

    fn fingerprint(&self, revision: &str) -> Result<String> {
        Ok(format!("{revision} {:?}", self.commands))
    }

    fn keeps_modes(&self) -> bool {
        false
    }
}
