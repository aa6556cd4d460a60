//! What the target's code may reach, and what the agent's own process may.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use truegreen_policy::settings::{Cover as Config, Enforcer, Network};
use truegreen_system::{Access, Means, Sandbox};

use crate::{Error, Result, tokens};

/// These choose a locale, a tool or certificates, and hold no credential.
const PASSED: &str = "LANG LC_ALL TZ RUSTUP_TOOLCHAIN PYENV_VERSION LLVM_COV LLVM_PROFDATA \
    GOROOT CGO_ENABLED JAVA_HOME SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS";
/// Version managers look for these in the home folder, and the target's code has another.
const INSTALLATIONS: [(&str, &str); 2] = [("RUSTUP_HOME", "~/.rustup"), ("PYENV_ROOT", "~/.pyenv")];
/// The ways to GitHub, and out of a sandbox, that an agent has no use for.
const KEPT_FROM_AGENTS: &str = "~/.ssh ~/.netrc ~/.git-credentials ~/.config/git/credentials \
    ~/.config/gh ~/.config/hub /run/docker.sock";
const NAMED_AND_KEPT: [&str; 3] = ["GH_CONFIG_DIR", "SSH_AUTH_SOCK", "XDG_RUNTIME_DIR"];

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Confinement {
    pub means: Means,
    /// The user's own project.
    pub project: PathBuf,
}

impl Confinement {
    pub(super) fn find(config: &Config, no_sandbox: bool, project: &Path) -> Result<Self> {
        if let Some(name) = tokens::withheld().iter().find(|name| config.env.contains(name)) {
            let message = format!("`[cover] env` would give the target's code the token in {name}");
            return Err(Error::new("config", message, "take it off the list"));
        }
        let (means, wanted) = match config.sandbox {
            _ if no_sandbox => (Some(Means::Nothing), ""),
            Some(Enforcer::Bubblewrap) => (Means::bubblewrap(), "bubblewrap"),
            Some(Enforcer::Landlock) => (Means::landlock(), "Landlock"),
            None => (Means::strongest(), "bubblewrap or Landlock"),
        };
        let means = means.ok_or_else(|| {
            Error::new(
                "no_sandbox",
                format!("the target's code must run in a sandbox, and {wanted} cannot be used here"),
                "install bubblewrap, use Linux 6.2 or later, or on a throwaway machine pass --no-sandbox",
            )
        })?;
        Ok(Self { means, project: project.to_owned() })
    }

    /// It sees the installed programs, `tree`, and a `home` of its own.
    pub(super) fn for_target(&self, config: &Config, tree: &Path, home: &Path) -> Sandbox {
        let mut sandbox = Sandbox::new(self.means.clone());
        let private = [self.project.clone(), expanded("~/"), std::env::temp_dir()];
        private.iter().chain(&own_folders()).for_each(|path| sandbox.set(path, Access::Hidden));
        sandbox.show_programs();
        // An agent's shell may have another, which leads to none of the folders that are shown.
        sandbox.variables.insert("PATH".to_owned(), std::env::var("PATH").unwrap_or_default());
        for (name, usual) in INSTALLATIONS {
            let folder = named(name).unwrap_or_else(|| expanded(usual));
            sandbox.variables.insert(name.to_owned(), text(&folder));
            sandbox.set(folder, Access::Read);
        }
        let readable = config.readable.iter().map(|path| expanded(path));
        readable.chain(own_program()).for_each(|path| sandbox.set(path, Access::Read));
        [tree, home].into_iter().for_each(|folder| sandbox.set(folder, Access::Write));

        let passed = PASSED.split_whitespace().map(str::to_owned).chain(config.env.iter().cloned());
        sandbox.passed = Some(passed.collect());
        sandbox.variables.insert("HOME".to_owned(), text(home));
        sandbox.variables.insert("TMPDIR".to_owned(), text(&home.join("tmp")));
        sandbox.variables.insert("TRUEGREEN_HOME".to_owned(), text(&home.join("state")));
        sandbox.has_network = config.network == Network::Always;
        sandbox
    }

    /// It needs its model, its login and its settings, so it is only kept from what is listed.
    /// Of `holder` it sees nothing, until the caller shows it a part.
    pub(super) fn for_agent(&self, config: &Config, holder: &Path) -> Sandbox {
        let mut sandbox = Sandbox::new(self.means.clone());
        (sandbox.has_network, sandbox.passed) = (true, None);
        let temporary = [PathBuf::from("/tmp"), std::env::temp_dir()];
        let read_only = [PathBuf::from("/"), expanded("~/"), self.project.clone()];
        read_only.iter().for_each(|folder| sandbox.set(folder, Access::Read));
        let writable = config.agent_writable.iter().map(|path| expanded(path));
        writable.chain(temporary).for_each(|path| sandbox.set(path, Access::Write));

        let hidden = KEPT_FROM_AGENTS.split_whitespace().map(expanded);
        let hidden = hidden.chain(NAMED_AND_KEPT.into_iter().filter_map(named));
        let hidden = hidden.chain(named("XDG_CONFIG_HOME").map(|folder| folder.join("gh")));
        // A checkout's config may hold a token.
        let hidden = hidden.chain([self.project.join(".git/config"), holder.to_owned()]);
        hidden.chain(own_folders()).for_each(|path| sandbox.set(path, Access::Hidden));
        sandbox
    }
}

/// They hold the baseline, the run's state, kept tokens and the operator's config.
fn own_folders() -> Vec<PathBuf> {
    let config = truegreen_engine::user_config_path();
    let config = config.as_deref().and_then(Path::parent).map(Path::to_owned);
    config.into_iter().chain(truegreen_engine::state_home()).collect()
}

/// After an upgrade in the middle of a run, Linux reports the path with a remark.
pub(super) fn own_program() -> std::io::Result<PathBuf> {
    Ok(text(&std::env::current_exe()?).trim_end_matches(" (deleted)").into())
}

pub(super) fn named(variable: &str) -> Option<PathBuf> {
    std::env::var_os(variable).map(PathBuf::from).filter(|path| path.is_absolute())
}

/// Empty, and so no path at all, for `~/` where there is no home folder.
pub(super) fn expanded(path: &str) -> PathBuf {
    match path.strip_prefix("~/") {
        Some(inside) => std::env::home_dir().map(|home| home.join(inside)).unwrap_or_default(),
        None => PathBuf::from(path),
    }
}

pub(super) fn text(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}
