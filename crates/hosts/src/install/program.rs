//! Which program the hooks name.

use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};

use truegreen_core::path_text;
use truegreen_system::platform::modes;
use truegreen_system::which;

use super::error::{Error, Result};
use super::site::Site;

const NAME: &str = "truegreen";

pub(super) enum Program {
    /// The bare name, which also works for whoever clones the settings.
    OnPath,
    Here(PathBuf),
    /// This run is from a package runner's cache, which may be emptied at any time.
    Copied {
        from: PathBuf,
        to: PathBuf,
    },
}

impl Program {
    pub(super) fn choose(site: &Site) -> Result<Self> {
        if on_path(site).is_some() {
            return Ok(Self::OnPath);
        }
        let running = std::env::current_exe()?;
        if !is_temporary(&running) {
            return Ok(Self::Here(nameable(running)?));
        }
        let state = truegreen_engine::state_home().ok_or(Error::NoHome)?;
        Ok(Self::Copied {
            from: running,
            to: nameable(std::path::absolute(state)?)?.join(format!("bin/{NAME}{EXE_SUFFIX}")),
        })
    }

    pub(super) fn name(&self) -> String {
        match self {
            Self::OnPath => NAME.to_owned(),
            Self::Here(path) | Self::Copied { to: path, .. } => path_text::of(path),
        }
    }

    pub(super) fn note(&self) -> Option<String> {
        let what = match self {
            Self::OnPath => return None,
            Self::Here(_) => "truegreen is not on PATH, so the hooks name",
            Self::Copied { .. } => "This truegreen is a temporary one, so the hooks name a copy,",
        };
        Some(format!(
            "{what} {}. That works on this machine only: put truegreen on PATH and install again before you share these settings.",
            self.name()
        ))
    }

    /// Makes the copy, unless it is there already.
    pub(super) fn secure(&self) -> Result<()> {
        let Self::Copied { from, to } = self else { return Ok(()) };
        let binary = fs_err::read(from)?;
        if std::fs::read(to).is_ok_and(|kept| kept == binary) {
            return Ok(());
        }
        let folder = to.parent().expect("the copy is in a folder");
        fs_err::create_dir_all(folder)?;
        let copy = tempfile::NamedTempFile::new_in(folder)?.into_temp_path();
        fs_err::write(&copy, binary)?;
        modes::set(&copy, 0o755)?;
        Ok(copy.persist(to).map_err(|failure| failure.error)?)
    }
}

fn nameable(path: PathBuf) -> Result<PathBuf> {
    if path.to_str().is_some() { Ok(path) } else { Err(Error::NotUtf8(path)) }
}

/// The truegreen that a host will find, which inherits nothing that `npx` or `uvx` put on PATH.
pub(super) fn on_path(site: &Site) -> Option<PathBuf> {
    std::env::split_paths(&site.search_path())
        .filter(|folder| folder.is_absolute() && !folder.ends_with("node_modules/.bin"))
        .filter(|folder| !is_temporary(folder))
        .find_map(|folder| which(NAME, folder.as_os_str()))
}

/// Whether a shell in the project would find `program`.
pub(super) fn exists(program: &str, site: &Site) -> bool {
    let folders =
        if program.contains('/') { site.project.clone().into() } else { site.search_path() };
    which(program, &folders).is_some()
}

/// Whether `path` is in the cache of npx, bunx, pnpm, Yarn, uvx or pipx.
fn is_temporary(path: &Path) -> bool {
    path.iter().filter_map(|name| name.to_str()).any(|name| {
        ["_npx", "dlx", ".cache", "Caches"].contains(&name)
            || ["bunx-", "dlx-", "archive-v", "environments-v"]
                .iter()
                .any(|start| name.starts_with(start))
    })
}

/// `program` as one word of a shell line.
pub(crate) fn quoted(program: &str) -> String {
    shlex::try_quote(program).expect("a path holds no NUL").into_owned()
}
