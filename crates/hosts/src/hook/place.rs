//! Which project a hook is about, and whether this entry is the one to answer for it.

use std::path::{Path, PathBuf};

use truegreen_system::is_checkout_root;
use truegreen_system::platform::names;

use super::Invocation;
use super::payload::Payload;
use crate::install::has_hooks;
use crate::{Host, Scope};

const CONFIG_FILE: &str = "truegreen.toml";

/// Without source control, one of these marks a project.
const MANIFESTS: [&str; 7] = [
    "pyproject.toml",
    "setup.py",
    "pytest.ini",
    "package.json",
    "Cargo.toml",
    "go.mod",
    "Makefile",
];

pub(super) struct Place {
    pub root: PathBuf,
    /// Where the host was started, and so looks for its settings.
    pub launched_in: PathBuf,
    /// Where the agent's commands run.
    pub working_folder: PathBuf,
}

impl Place {
    /// `None` outside a project. Nothing is listed or written to find that out.
    pub(super) fn find(hook: &Invocation, payload: Option<&Payload>) -> Option<Self> {
        let existing = |folder: PathBuf| names::canonical(hook.folder.join(folder)).ok();
        let workspace = payload.and_then(Payload::workspace).and_then(existing);
        let working_folder = (payload.and_then(Payload::working_folder).and_then(existing))
            .or_else(|| workspace.clone())
            .or_else(|| names::canonical(&hook.folder).ok())?;
        // Claude's working folder follows the agent's `cd`, even into a submodule.
        let of_claude = std::env::var_os("CLAUDE_PROJECT_DIR")
            .filter(|_| hook.host == Host::Claude)
            .and_then(|folder| existing(folder.into()));
        let above = of_claude.clone().filter(|folder| working_folder.starts_with(folder));
        let launched_in = workspace.or(above).unwrap_or_else(|| working_folder.clone());

        let mut below = working_folder.ancestors().take_while(|folder| *folder != launched_in);
        let worktree = below.find(|folder| is_linked_worktree(folder));
        let candidates =
            [worktree, Some(&launched_in), Some(&working_folder), of_claude.as_deref()];
        let root =
            candidates.into_iter().flatten().find_map(|folder| root_of(folder, hook.host))?;
        Some(Self { root, launched_in, working_folder })
    }

    /// Whether `sender` also runs another entry of ours, which has the better claim.
    pub(super) fn yields(&self, hook: &Invocation, sender: Host) -> bool {
        let is_local = |host| {
            let looks_upward = matches!(sender, Host::Codex | Host::OpenCode | Host::Copilot);
            has_hooks(host, Scope::Local, &self.launched_in)
                || (looks_upward && has_hooks(host, Scope::Local, &self.root))
        };
        let is_outranked = hook.scope == Scope::Global && is_local(hook.host);
        let is_borrowed = sender != hook.host;
        is_outranked
            || (is_borrowed && (is_local(sender) || has_hooks(sender, Scope::Global, &self.root)))
    }
}

fn root_of(folder: &Path, host: Host) -> Option<PathBuf> {
    let nearest = |marker| folder.ancestors().find(|folder| folder.join(marker).exists());
    let is_marked = || {
        MANIFESTS.iter().any(|manifest| folder.join(manifest).is_file())
            || has_hooks(host, Scope::Local, folder)
    };
    let root = (folder.ancestors().find(|folder| is_checkout_root(folder)))
        .or_else(|| nearest(CONFIG_FILE))
        .or_else(|| is_marked().then_some(folder))?;
    // People keep their dotfiles in Git, and leave stray manifests at home.
    (!is_home(root) || root.join(CONFIG_FILE).is_file()).then(|| root.to_owned())
}

fn is_home(folder: &Path) -> bool {
    std::env::home_dir()
        .and_then(|home| names::canonical(home).ok())
        .is_some_and(|home| home == folder)
}

fn is_linked_worktree(folder: &Path) -> bool {
    let link = std::fs::read_to_string(folder.join(".git")).unwrap_or_default();
    Path::new(link.trim()).parent().is_some_and(|parent| parent.ends_with("worktrees"))
}
