//! A skill as a model drafted it, and what no draft may hold.

use std::collections::BTreeMap;
use std::path::{Component, Path};

use serde::{Deserialize, Serialize};
use truegreen_core::plain;
use truegreen_secrets as secrets;
use truegreen_system::platform::{modes, names};

use crate::front_matter::{Document, SKILL_FILE};
use crate::{Error, Kind, Records, Result, disk};

const MOST_FILES: usize = 100;

/// By their paths in the skill's folder.
pub(crate) type Files = BTreeMap<String, File>;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct File {
    pub text: String,
    pub is_executable: bool,
}

#[derive(Debug, Clone)]
pub struct Draft {
    /// The name of its folder.
    pub(crate) name: String,
    pub(crate) files: Files,
}

impl Draft {
    /// `path` is the draft's folder, or its main file.
    pub fn read(path: &Path) -> Result<Self> {
        let folder = path.parent().filter(|_| path.ends_with(SKILL_FILE)).unwrap_or(path);
        if !folder.join(SKILL_FILE).exists() {
            let message = match folder.is_dir() {
                true => format!("there is no {SKILL_FILE} in {}", folder.display()),
                false => format!("there is no folder {}", folder.display()),
            };
            let hint = format!("name a folder that holds the draft's {SKILL_FILE}");
            return Err(Kind::Usage.because(message, hint));
        }
        let mut entries = disk::entries(folder)?;
        entries.retain(|(path, _)| !is_an_editors(path));
        require_few(entries.len())?;
        let mut files = Files::new();
        for (path, metadata) in entries {
            let text = match metadata.is_symlink() {
                true => Err("is a link".to_owned()),
                false => disk::text(&folder.join(&path)),
            };
            let text = text.map_err(|why| invalid(&format!("{path} {why}")))?;
            let is_executable = modes::is_executable(&metadata) && path != SKILL_FILE;
            files.insert(path, File { text, is_executable });
        }
        let folder = names::canonical(folder)?;
        let name = folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Self { name, files })
    }

    /// `supporting` has the text of each further file, by its path.
    pub fn compose(
        name: &str,
        description: &str,
        body: &str,
        supporting: BTreeMap<String, String>,
    ) -> Self {
        let main = (SKILL_FILE.to_owned(), Document::compose(name, description, body));
        let file = |(path, text): (String, String)| {
            (path, File { is_executable: text.starts_with("#!"), text: text.replace("\r\n", "\n") })
        };
        Self {
            name: name.to_owned(),
            files: supporting.into_iter().chain([main]).map(file).collect(),
        }
    }

    /// Comes before all else, as later messages quote the draft.
    pub(crate) fn require_no_secret(&self, records: &Records) -> Result<()> {
        let overheard = records.overheard();
        let find = |text: &str| {
            let found = secrets::find(text).first().map(ToString::to_string);
            let line = || text.lines().position(&overheard).map(|index| index + 1);
            found.or_else(|| Some(format!("line {} holds a credential from the chat", line()?)))
        };
        let in_file = |(path, file): (&String, &File)| match find(path) {
            Some(_) => Some("a file's name holds a credential".to_owned()),
            None if secrets::is_secret_file(path) => {
                Some(format!("{path} is a file for credentials"))
            }
            None => Some(format!("{path}: {}", find(&file.text)?)),
        };
        let in_name = find(&self.name).map(|_| "its name holds a credential".to_owned());
        let found: Vec<_> = self.files.iter().filter_map(in_file).chain(in_name).collect();
        if found.is_empty() {
            return Ok(());
        }
        Err(Kind::Secret.because(
            format!("the draft was refused, and not stored: {}", found.join("; ")),
            "a skill never holds a credential, even on request; take it out of the draft, and say where to get it, as in `$DB_PASSWORD`",
        ))
    }

    /// Its main file, if every file can be shown in full and written inside the skill's folder.
    pub(crate) fn document(&self) -> Result<Document> {
        require_few(self.files.len())?;
        for (path, File { text, .. }) in &self.files {
            // On Windows, a backslash or a drive would make more of it than one name.
            let is_plain =
                |part: &str| Path::new(part).components().eq([Component::Normal(part.as_ref())]);
            let is_folder =
                || self.files.keys().any(|other| other.starts_with(&format!("{path}/")));
            let why = if !path.split('/').all(is_plain)
                || !is_visible(path)
                || path.contains('\n')
                || is_folder()
            {
                "is not a plain path inside the skill".to_owned()
            } else if path != SKILL_FILE
                && path.to_lowercase().rsplit('/').next() == Some("skill.md")
            {
                "would be a second skill".to_owned()
            } else if text.len() as u64 > disk::MOST_BYTES {
                "is over the limit of 4 MiB".to_owned()
            } else if let Some(index) = text.lines().position(|line| !is_visible(line)) {
                format!("has a character in line {} that is invisible, or not UTF-8", index + 1)
            } else {
                continue;
            };
            return Err(invalid(&format!("{} {why}", path.escape_debug())));
        }
        let text = self.files.get(SKILL_FILE).map_or("", |file| &file.text);
        let document = Document::parse(text).map_err(|why| invalid(&why))?;
        require_none(&document.faults(&self.name))?;
        Ok(document)
    }

    pub(crate) fn set_document(&mut self, text: String) {
        self.files.insert(SKILL_FILE.to_owned(), File { text, is_executable: false });
    }
}

/// A backup, a swap file, or what a system keeps beside a file.
fn is_an_editors(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    ["._", ".#"].iter().any(|start| name.starts_with(start))
        || ["~", ".swp", ".swo", ":Zone.Identifier"].iter().any(|end| name.ends_with(end))
}

/// A model reads what a person cannot see, so such text cannot be approved.
fn is_visible(text: &str) -> bool {
    let is_hidden = |c| {
        matches!(c, '\u{200b}' | '\u{2060}' | '\u{feff}' | '\u{fffd}' | '\u{e0000}'..='\u{e0fff}')
    };
    plain(text) == text && !text.contains(is_hidden)
}

fn require_few(files: usize) -> Result<()> {
    match files > MOST_FILES {
        true => Err(invalid(&format!("it is over the limit of {MOST_FILES} files"))),
        false => Ok(()),
    }
}

pub(crate) fn require_none(faults: &[String]) -> Result<()> {
    if faults.is_empty() { Ok(()) } else { Err(invalid(&faults.join("; "))) }
}

fn invalid(why: &str) -> Error {
    let message = format!("the draft is no valid skill: {}", secrets::redact(why, &[]));
    Kind::InvalidSkill.because(message, "put that right, and propose it again")
}
