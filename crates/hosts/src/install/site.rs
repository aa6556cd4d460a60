//! Where an install goes: a project, or the user's home.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use truegreen_system::platform::{names, user};

use super::error::{Error, Result};
use crate::Scope;

#[derive(Clone)]
pub(super) struct Site {
    pub scope: Scope,
    pub project: PathBuf,
    pub home: PathBuf,
    pub variables: BTreeMap<OsString, OsString>,
}

impl Site {
    /// For the project that `folder` is in. Git is not asked, as `doctor` must work without it.
    pub(super) fn around(folder: &Path, scope: Scope) -> Result<Self> {
        let folder = names::canonical(folder)
            .ok()
            .filter(|found| found.is_dir())
            .ok_or_else(|| Error::NoFolder(folder.to_owned()))?;
        let site = Self::at(&folder, scope)?;
        // A home that is a repository of dotfiles is not the project of the folders in it.
        let above = || folder.ancestors().take_while(|above| *above != site.home);
        let checkout = above().find(|above| truegreen_system::is_checkout_root(above));
        let configured = || above().find(|above| above.join("truegreen.toml").exists());
        let project = checkout.or_else(configured).unwrap_or(&folder);
        Ok(Self { project: project.to_owned(), ..site })
    }

    pub(super) fn at(project: &Path, scope: Scope) -> Result<Self> {
        let home = std::env::home_dir().filter(|home| home.is_absolute()).ok_or(Error::NoHome)?;
        let home = names::canonical(&home).unwrap_or(home);
        Ok(Self {
            scope,
            project: project.to_owned(),
            home,
            variables: user::variables().collect(),
        })
    }

    pub(super) fn with_scope(&self, scope: Scope) -> Self {
        Self { scope, ..self.clone() }
    }

    /// Whether the project's settings would be the very files that hold the user's own.
    pub(super) fn is_local_at_home(&self) -> bool {
        self.scope == Scope::Local && self.project == self.home
    }

    pub(super) fn base(&self) -> &Path {
        match self.scope {
            Scope::Local => &self.project,
            Scope::Global => &self.home,
        }
    }

    /// `local` in the project, or else `global`.
    pub(super) fn either(&self, local: &str, global: PathBuf) -> PathBuf {
        match self.scope {
            Scope::Local => self.project.join(local),
            Scope::Global => global,
        }
    }

    pub(super) fn variable(&self, name: &str) -> Option<&OsString> {
        self.variables.get(OsStr::new(name)).filter(|value| !value.is_empty())
    }

    /// The folder that a variable names, or else `usual` in the home.
    pub(super) fn named_by(&self, variable: &str, usual: &str) -> PathBuf {
        let named = self.variable(variable).and_then(|path| std::path::absolute(path).ok());
        named.unwrap_or_else(|| self.home.join(usual))
    }

    pub(super) fn search_path(&self) -> OsString {
        self.variable("PATH").cloned().unwrap_or_default()
    }

    /// A path as a person in the project would type it.
    pub(super) fn show(&self, path: &Path) -> String {
        match (path.strip_prefix(&self.project), path.strip_prefix(&self.home)) {
            (Ok(inside), _) if self.scope == Scope::Local => inside.display().to_string(),
            (_, Ok(inside)) => format!("~/{}", inside.display()),
            _ => path.display().to_string(),
        }
    }
}
