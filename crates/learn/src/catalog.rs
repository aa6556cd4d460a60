//! The skills that are installed, in every place where a host looks.

use std::path::{Path, PathBuf};

use truegreen_system::real_path;

use crate::front_matter::{Document, SKILL_FILE};
use crate::likeness::Procedure;
use crate::{Places, Scope, disk};

/// Hosts also find skills that are sorted into folders.
const DEEPEST: usize = 3;

/// `install` stamps its own skills so, and keeps them up to date.
const STAMP: &str = "<!-- installed by truegreen ";

pub(crate) struct Skill {
    pub name: String,
    pub scope: Scope,
    /// With no link in it.
    pub folder: PathBuf,
    /// Each place where a host finds it: the folder, and links to it.
    pub entries: Vec<PathBuf>,
    /// With all of the text as its body, if the front matter cannot be read.
    pub document: Document,
    pub faults: Vec<String>,
    pub procedure: Procedure,
    pub is_bundled: bool,
}

/// The project's come first.
pub(crate) fn installed(places: &Places) -> Vec<Skill> {
    let mut skills: Vec<Skill> = Vec::new();
    for (scope, shelf) in places.shelves() {
        for entry in entries(&real_path(&shelf), DEEPEST) {
            let folder = real_path(&entry);
            match skills.iter_mut().find(|skill| skill.folder == folder) {
                Some(skill) if skill.entries.contains(&entry) => {}
                Some(skill) => skill.entries.push(entry),
                // To change a skill that a project only links to is to change it everywhere.
                None if !folder.starts_with(&places.root) => {
                    skills.push(Skill::read(Scope::Global, entry, folder));
                }
                None => skills.push(Skill::read(scope, entry, folder)),
            }
        }
    }
    skills
}

fn entries(shelf: &Path, depth: usize) -> Vec<PathBuf> {
    let listed = shelf.read_dir().into_iter().flatten().flatten();
    let shown = listed.filter(|entry| !entry.file_name().to_string_lossy().starts_with('.'));
    let mut folders: Vec<_> = shown.map(|entry| entry.path()).collect();
    folders.sort();
    let within = |folder: PathBuf| match depth {
        _ if folder.join(SKILL_FILE).exists() => vec![folder],
        1 => Vec::new(),
        _ => entries(&folder, depth - 1),
    };
    folders.into_iter().flat_map(within).collect()
}

impl Skill {
    fn read(scope: Scope, entry: PathBuf, folder: PathBuf) -> Self {
        let name = entry.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let text = disk::text(&folder.join(SKILL_FILE)).map_err(|why| format!("it {why}"));
        let (faults, document) = match text.clone().and_then(|text| Document::parse(&text)) {
            Ok(document) => (document.faults(&name), document),
            Err(why) => {
                (vec![why], Document { body: text.unwrap_or_default(), ..Document::default() })
            }
        };
        let (procedure, is_bundled) = (Procedure::of(&document), document.body.contains(STAMP));
        Self { name, scope, folder, entries: vec![entry], document, faults, procedure, is_bundled }
    }

    /// Some hosts go by the folder, and some by the front matter.
    pub(crate) fn is_called(&self, name: &str) -> bool {
        self.name == name || self.document.name() == name
    }
}
