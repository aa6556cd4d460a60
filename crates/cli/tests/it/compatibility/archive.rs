//! A scratch project with its home and its temporary folder, as one text file that fits any machine.
//!
//! Each file follows a line `-- KIND PATH --`. A placeholder in braces stands for what differs between machines.

use std::collections::{BTreeMap, BTreeSet};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde_json::Value;
use truegreen_core::digest;

use crate::harness::{Project, repository, tools};

pub(super) const STATE: &str = "home/.local/state/truegreen";

/// Caches, and what only served to make the sample.
const LEFT_OUT: &str = "cache .cache __pycache__ .pytest_cache story hub fake-bin bin";

/// What an agent has scheduled in the sample of `learn`. Its record is named after the project's path.
pub(super) const SCHEDULED: &str = "go ahead";

/// The kind and the content of each entry, by its path. All but `hex` hold text.
pub(super) struct Archive(BTreeMap<String, (String, String)>);

/// What tells one kind of stored record from another.
#[derive(Debug)]
pub(super) struct Record {
    /// Its path in the store, with `*` for a number or a digest.
    pub kind: String,
    format: u64,
    /// Of its content, or of the first item where that is a list.
    keys: BTreeSet<String>,
}

impl Record {
    /// A record may gain keys and keep its format.
    pub(super) fn stands_for(&self, later: &Self) -> bool {
        let has_keys =
            self.keys.is_subset(&later.keys) && self.keys.is_empty() == later.keys.is_empty();
        (&self.kind, self.format) == (&later.kind, later.format) && has_keys
    }
}

/// Each placeholder with its value here, those first that contain others.
fn placeholders(project: &Project) -> Vec<(&'static str, String)> {
    let text = |path: &Path| path.to_str().unwrap().to_owned();
    let root = text(&project.root);
    vec![
        ("{PATH}", project.sh("echo \"$PATH\"")),
        ("{truegreen}", text(&project.program)),
        ("{outside}", text(project.root.parent().unwrap())),
        ("{tools}", text(&tools())),
        ("{repository}", text(&repository())),
        ("{user}/", text(&std::env::home_dir().unwrap()) + "/"),
        ("{scheduled}", digest([&*root, SCHEDULED])),
    ]
}

impl Archive {
    pub(super) fn of(project: &Project) -> Self {
        let mut archive = Self(BTreeMap::new());
        archive.add(project.root.parent().unwrap(), "");
        placeholders(project).iter().for_each(|(name, value)| archive.replace(value, name));
        archive
    }

    fn add(&mut self, file: &Path, path: &str) {
        let mode = file.symlink_metadata().unwrap();
        let (kind, content) = if mode.is_dir() {
            let entries = Vec::from_iter(file.read_dir().unwrap().map(Result::unwrap));
            for name in entries.iter().map(|entry| entry.file_name().into_string().unwrap()) {
                if !LEFT_OUT.split(' ').any(|unwanted| name == unwanted) {
                    self.add(&file.join(&name), format!("{path}/{name}").trim_start_matches('/'));
                }
            }
            if !entries.is_empty() {
                return;
            }
            ("folder", String::new())
        } else if mode.is_symlink() {
            ("link", file.read_link().unwrap().to_str().unwrap().to_owned())
        } else {
            let is_program = mode.permissions().mode() & 0o100 != 0;
            match String::from_utf8(std::fs::read(file).unwrap()) {
                Ok(text) if !text.contains('\0') => {
                    (if is_program { "program" } else { "text" }, text)
                }
                _ => (
                    "hex",
                    std::fs::read(file).unwrap().iter().map(|it| format!("{it:02x}")).collect(),
                ),
            }
        };
        self.0.insert(path.to_owned(), (kind.to_owned(), content));
    }

    fn replace(&mut self, from: &str, to: &str) {
        for (path, (kind, text)) in std::mem::take(&mut self.0) {
            let text = if text.contains(from) { resealed(text.replace(from, to)) } else { text };
            self.0.insert(path.replace(from, to), (kind, text));
        }
    }

    /// A store is named after its project's path, and a proposal after its content, which holds that path.
    fn new_names(&self) -> Vec<(String, String)> {
        let names = self.0.iter().filter_map(|(path, (_, text))| {
            let (old, source) = match path.rsplit('/').collect::<Vec<_>>()[..] {
                ["root", store, "trees", ..] => (store, &**text),
                [file, "proposals", ..] => (file.strip_suffix(".json")?, content_of(text)?),
                _ => return None,
            };
            Some((old.to_owned(), digest([source])[..old.len()].to_owned()))
        });
        names.collect()
    }

    pub(super) fn write(&self, file: &Path) {
        let entries =
            self.0.iter().map(|(path, (kind, text))| format!("\n-- {kind} {path} --\n{text}"));
        std::fs::write(file, String::from_iter(entries) + "\n").unwrap();
    }

    pub(super) fn read(file: &Path) -> Self {
        let text = std::fs::read_to_string(file).unwrap_or_else(|_| {
            panic!("{} is missing; AGENTS.md says how to make it", file.display())
        });
        let entries = text.strip_suffix('\n').unwrap().split("\n-- ").skip(1).map(|entry| {
            let (header, content) = entry.split_once(" --\n").unwrap();
            let (kind, path) = header.split_once(' ').unwrap();
            (path.to_owned(), (kind.to_owned(), content.to_owned()))
        });
        Self(entries.collect())
    }

    pub(super) fn unpack(mut self) -> Project {
        let project = Project::folder(&[]);
        placeholders(&project).iter().for_each(|(name, value)| self.replace(name, value));
        self.new_names().iter().for_each(|(old, new)| self.replace(old, new));
        for (path, (kind, text)) in self.0 {
            let file = project.outside(&path);
            std::fs::create_dir_all(file.parent().unwrap()).unwrap();
            let byte = |at: usize| u8::from_str_radix(&text[at..at + 2], 16).unwrap();
            match &*kind {
                "folder" => std::fs::create_dir_all(&file),
                "link" => std::os::unix::fs::symlink(&text, &file),
                "hex" => {
                    std::fs::write(&file, Vec::from_iter((0..text.len()).step_by(2).map(byte)))
                }
                _ => std::fs::write(&file, &text),
            }
            .unwrap();
            if kind == "program" {
                std::fs::set_permissions(file, PermissionsExt::from_mode(0o755)).unwrap();
            }
        }
        project
    }

    /// Those in the state folder. Each is held to having a format number.
    pub(super) fn records(&self) -> Vec<Record> {
        let records = self.0.iter().filter_map(|(path, (_, text))| {
            let name = path.strip_prefix(STATE)?.strip_suffix(".json")?;
            let parts = name.split('/').skip(if name.starts_with("/trees/") { 3 } else { 1 });
            let kind = Vec::from_iter(parts.map(general)).join("/");
            // What a run keeps in its own folders is in the format of that run's record.
            (!kind.starts_with("flows/") || kind == "flows/*/run").then_some(())?;
            let record: Value = serde_json::from_str(text).unwrap();
            let format =
                record["format"].as_u64().unwrap_or_else(|| panic!("{path} has no format number"));
            let shape = record["content"].get(0).unwrap_or(&record["content"]);
            let keys = shape.as_object().into_iter().flatten().map(|(key, _)| key.clone());
            Some(Record { kind, format, keys: keys.collect() })
        });
        records.collect()
    }
}

fn content_of(record: &str) -> Option<&str> {
    record.strip_prefix("{\"format\":")?.split_once("\"content\":")?.1.strip_suffix('}')
}

/// A record's digest has to follow the paths in its content.
fn resealed(text: String) -> String {
    let record: Value = serde_json::from_str(&text).unwrap_or_default();
    match (record["digest"].as_str(), content_of(&text)) {
        (Some(old), Some(content)) => text.replacen(old, &digest([content]), 1),
        _ => text,
    }
}

fn general(name: &str) -> String {
    let (prefix, last) = name.split_at(name.rfind('-').map_or(0, |at| at + 1));
    let is_made_up = last == "{scheduled}" || last.chars().all(|it| it.is_ascii_hexdigit());
    if is_made_up { format!("{prefix}*") } else { name.to_owned() }
}
