//! The files that only a person may change: our state, and the settings that hold our hooks.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use globset::Glob;
use truegreen_learn::Places;
use truegreen_system::platform::{names, user};

use super::Refusal;
use crate::hook::place::Place;

/// Each host's folder, the variable that moves its global one, and what holds or turns off hooks.
const SETTINGS: [(&str, &str, &[&str]); 8] = [
    (".claude", "CLAUDE_CONFIG_DIR", &["settings.json", "settings.local.json"]),
    (".codex", "CODEX_HOME", &["hooks.json", "config.toml"]),
    (".gemini", "", &["settings.json"]),
    (".cursor", "", &["hooks.json"]),
    (".copilot", "COPILOT_HOME", &["hooks", "settings.json"]),
    (".github", "", &["hooks", "copilot/settings.json", "copilot/settings.local.json"]),
    (".opencode", "OPENCODE_CONFIG_DIR", &["plugins/truegreen.js"]),
    (".config/opencode", "", &["plugins/truegreen.js"]),
];

/// These have other uses, and count only while they name us.
const SHARED: [&str; 4] =
    ["opencode.json", "opencode.jsonc", ".git/hooks/pre-commit", ".git/hooks/pre-push"];

pub(in crate::hook) struct Protected {
    pub root: PathBuf,
    pub working_folder: PathBuf,
    /// Those that a path may start with.
    pub variables: BTreeMap<String, String>,
    pub state: Option<PathBuf>,
    pub settings: Vec<PathBuf>,
    pub user_config: Option<PathBuf>,
    /// Whether a Git hook of the repository around a folder runs our check. This starts Git.
    pub has_git_hook: fn(&Path, &str) -> bool,
    /// The folders that hold skills. Only a call that writes has need of them.
    pub shelves: OnceCell<Vec<PathBuf>>,
    /// Whether the config of the project at this root leaves those guarded. This starts Git.
    pub guards_skills: fn(&Path) -> bool,
}

/// How much a command changes of the path that it is given.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Reach {
    Itself,
    AllWithin,
}

impl Protected {
    pub(in crate::hook) fn around(place: &Place) -> Self {
        let text = |text: std::ffi::OsString| text.into_string().ok();
        let variables = user::variables().filter_map(|(name, value)| text(name).zip(text(value)));
        let mut protected = Self::new(place, variables.collect(), truegreen_engine::state_home());
        let names_us = |file: &PathBuf| {
            std::fs::read_to_string(file).is_ok_and(|text| text.contains("truegreen"))
        };
        let folders = [Some(place.root.clone()), protected.opencode_home()].into_iter().flatten();
        let shared = folders.flat_map(|folder| SHARED.map(|file| folder.join(file)));
        protected.settings.extend(shared.filter(names_us).map(|file| resolved(&file)));
        protected.user_config = truegreen_engine::user_config_path().map(|file| resolved(&file));
        protected
    }

    pub(in crate::hook) fn new(
        place: &Place,
        variables: BTreeMap<String, String>,
        state: Option<PathBuf>,
    ) -> Self {
        let mut protected = Self {
            root: place.root.clone(),
            working_folder: place.working_folder.clone(),
            variables,
            state: state.map(|state| resolved(&place.working_folder.join(state))),
            settings: Vec::new(),
            user_config: None,
            has_git_hook: crate::install::has_git_hook,
            shelves: OnceCell::new(),
            guards_skills: crate::skills::are_guarded,
        };
        let bases =
            [Some(place.root.clone()), Some(place.launched_in.clone()), protected.folder("HOME")];
        for (folder, variable, files) in SETTINGS {
            let moved = match folder {
                ".config/opencode" => protected.opencode_home(),
                _ => protected.folder(variable),
            };
            for folder in bases.iter().flatten().map(|base| base.join(folder)).chain(moved) {
                protected.settings.extend(files.iter().map(|file| resolved(&folder.join(file))));
            }
        }
        protected
    }

    fn folder(&self, variable: &str) -> Option<PathBuf> {
        self.variables.get(variable).filter(|value| !value.is_empty()).map(PathBuf::from)
    }

    fn opencode_home(&self) -> Option<PathBuf> {
        let config =
            self.folder("XDG_CONFIG_HOME").or_else(|| Some(self.folder("HOME")?.join(".config")));
        Some(config?.join("opencode"))
    }

    fn shelves(&self) -> &[PathBuf] {
        self.shelves.get_or_init(|| {
            let home = resolved(&self.folder("HOME").unwrap_or_default());
            let folders = [&self.root, &self.working_folder];
            let places = folders.map(|folder| Places::new(folder, &home, |name| self.folder(name)));
            let mut shelves: Vec<_> =
                places.iter().flat_map(Places::shelves).map(|(_, shelf)| shelf).collect();
            shelves.sort();
            shelves.dedup();
            shelves.iter().map(|shelf| resolved(shelf)).collect()
        })
    }

    /// `path` is resolved, and may have wildcards.
    pub(super) fn refusal(&self, path: &Path, reach: Reach) -> Option<Refusal> {
        // A command on the whole project, or on more, is about something else.
        let is_broad = |folder: &Path| {
            self.root.starts_with(folder)
                || self.folder("HOME").is_some_and(|home| home.starts_with(folder))
        };
        let touches = |guarded: &&PathBuf| {
            let mut names = path.iter().zip(guarded.iter());
            let depth = path.iter().count();
            let holder: PathBuf = guarded.iter().take(depth).collect();
            // `.github` is mostly there for other things.
            let holds_it =
                || !is_broad(&holder) && (guarded.exists() || !holder.ends_with(".github"));
            names
                .all(|(pattern, name)| matches(&pattern.to_string_lossy(), &name.to_string_lossy()))
                && (depth >= guarded.iter().count() || (reach == Reach::AllWithin && holds_it()))
        };
        // To remove a folder in which skills merely could be is to remove none.
        let is_real =
            |shelf: &&PathBuf| path.iter().count() >= shelf.iter().count() || shelf.exists();
        let skills = || {
            let shelf = self.shelves().iter().filter(touches).find(is_real)?;
            (self.guards_skills)(&self.root).then(|| Refusal::Skills(shelf.clone()))
        };
        // A state folder that holds the project protects only what we keep in it.
        let state = self.state.iter().map(|state| match self.root.starts_with(state) {
            true => state.join("trees"),
            false => state.clone(),
        });
        match state.collect::<Vec<_>>().iter().find(touches) {
            Some(state) => Some(Refusal::State(state.clone())),
            None => (self.settings.iter().find(touches).cloned().map(Refusal::Settings))
                .or_else(|| self.user_config.iter().find(touches).cloned().map(Refusal::UserConfig))
                .or_else(skills),
        }
    }
}

/// As the shell matches a name: a wildcard passes over a leading dot.
fn matches(pattern: &str, name: &str) -> bool {
    let is_pattern = pattern.contains(['*', '?', '[', '{'])
        && (!name.starts_with('.') || pattern.starts_with(['.', '{']));
    pattern == name
        || (is_pattern
            && Glob::new(pattern).is_ok_and(|glob| glob.compile_matcher().is_match(name)))
}

/// Without `.` and `..`, and through the links of as much of it as exists.
pub(super) fn resolved(path: &Path) -> PathBuf {
    let (mut result, mut exists) = (PathBuf::new(), true);
    for part in path.components() {
        match part {
            Component::ParentDir => {
                result.pop();
                exists = true;
            }
            part => {
                result.push(part);
                match exists.then(|| names::canonical(&result)) {
                    Some(Ok(real)) => result = real,
                    _ => exists = false,
                }
            }
        }
    }
    result
}
