//! Where the hosts look for skills.

use std::fmt;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use truegreen_policy::CONFIG_FILE;

/// Every host but Claude reads this one, in a project and at home.
const SHARED: &str = ".agents";
const CLAUDE: &str = ".claude";
const CURSOR: &str = ".cursor";
const OPENCODE: &str = ".opencode";
const IN_A_PROJECT: [&str; 7] = [SHARED, CLAUDE, OPENCODE, ".codex", ".gemini", CURSOR, ".github"];

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    /// In this project, for all who work on it.
    #[default]
    Project,
    /// In the user's home, for all of their projects.
    Global,
}

impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::Project { "project" } else { "global" })
    }
}

#[derive(Debug, Clone)]
pub struct Places {
    pub(crate) root: PathBuf,
    /// Inside `root`. Hosts also look in the folders between the two.
    working_folder: PathBuf,
    home: PathBuf,
    claude_home: PathBuf,
    opencode_homes: Vec<PathBuf>,
    other_homes: [PathBuf; 4],
}

impl Places {
    /// For the project that `folder` is in. Both paths are real, with no link in them.
    pub fn new(folder: &Path, home: &Path, variable: impl Fn(&str) -> Option<PathBuf>) -> Self {
        let moved = |name, usual: &str| variable(name).unwrap_or_else(|| home.join(usual));
        let opencode = moved("XDG_CONFIG_HOME", ".config").join("opencode");
        Self {
            root: root_of(folder, home).to_owned(),
            working_folder: folder.to_owned(),
            home: home.to_owned(),
            claude_home: moved("CLAUDE_CONFIG_DIR", CLAUDE),
            opencode_homes: [opencode].into_iter().chain(variable("OPENCODE_CONFIG_DIR")).collect(),
            other_homes: [
                moved("CODEX_HOME", ".codex"),
                moved("GEMINI_CLI_HOME", "").join(".gemini"),
                moved("COPILOT_HOME", ".copilot"),
                home.join(CURSOR),
            ],
        }
    }

    /// The folders that hold skills, whether or not they exist. The project's come first.
    pub fn shelves(&self) -> Vec<(Scope, PathBuf)> {
        let bases = self.working_folder.ancestors().take_while(|base| base.starts_with(&self.root));
        let local = bases.filter(|base| *base != self.home).flat_map(|base| {
            let own = IN_A_PROJECT.map(|host| base.join(host).join("skills"));
            own.into_iter().chain([base.join(OPENCODE).join("skill")])
        });
        let shared = self.home.join(SHARED);
        let homes = [&shared, &self.claude_home].into_iter().chain(&self.opencode_homes);
        let global = homes.chain(&self.other_homes).map(|host| host.join("skills"));
        let global = global.chain(self.opencode_homes.iter().map(|host| host.join("skill")));
        let local = local.map(|shelf| (Scope::Project, shelf));
        local.chain(global.map(|shelf| (Scope::Global, shelf))).collect()
    }

    /// `None` for the project, where there is none.
    pub(crate) fn base(&self, scope: Scope) -> Option<&Path> {
        match scope {
            Scope::Project => Some(self.root.as_path()).filter(|root| *root != self.home),
            Scope::Global => Some(&self.home),
        }
    }

    /// Where a new skill goes.
    pub(crate) fn shelf(&self, scope: Scope) -> Option<PathBuf> {
        Some(self.base(scope)?.join(SHARED).join("skills"))
    }

    /// The shelves of the hosts in use that would not find a skill on [`Self::shelf`].
    pub(crate) fn other_shelves(&self, scope: Scope) -> Vec<PathBuf> {
        let local = self.root.join(CLAUDE);
        let uses_claude = local.is_dir() || self.claude_home.is_dir();
        let cursor = self.home.join(CURSOR);
        let hosts = match scope {
            Scope::Project => vec![(uses_claude, local)],
            Scope::Global => {
                vec![(uses_claude, self.claude_home.clone()), (cursor.is_dir(), cursor)]
            }
        };
        hosts
            .into_iter()
            .filter(|(is_used, _)| *is_used)
            .map(|(_, host)| host.join("skills"))
            .collect()
    }

    /// The folders that may hold OpenCode's settings.
    pub(crate) fn opencode_folders(&self) -> impl Iterator<Item = PathBuf> {
        self.opencode_homes.iter().cloned().chain([self.root.clone(), self.root.join(OPENCODE)])
    }

    /// A path as a person in the project would type it.
    pub(crate) fn show(&self, path: &Path) -> String {
        let in_project = self.base(Scope::Project).and_then(|root| path.strip_prefix(root).ok());
        match (in_project, path.strip_prefix(&self.home)) {
            (Some(inside), _) => inside.display().to_string(),
            (_, Ok(inside)) => format!("~/{}", inside.display()),
            _ => path.display().to_string(),
        }
    }
}

/// A home that is a repository of dotfiles is not the project of the folders in it.
fn root_of<'a>(folder: &'a Path, home: &Path) -> &'a Path {
    let nearest = |markers: &[&str]| {
        let mut above = folder.ancestors().take_while(|above| *above != home);
        above.find(|above| markers.iter().any(|marker| above.join(marker).exists()))
    };
    (folder.ancestors().take_while(|above| *above != home))
        .find(|above| truegreen_system::is_checkout_root(above))
        .or_else(|| nearest(&[CONFIG_FILE, ".hg", ".jj"]))
        .or_else(|| nearest(&IN_A_PROJECT))
        .unwrap_or(folder)
}
