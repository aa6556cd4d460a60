//! Shows a step a scratch tree at the project's own path, in a mount namespace of its own.
//!
//! Editable installs, workspace links and any other absolute path into the project then lead to
//! the scratch tree's code.

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::platform::{mounts, shell};

/// Folders to mount over others, in order.
#[derive(Debug, Clone, Default)]
pub struct View {
    pub(crate) mounts: Vec<(PathBuf, PathBuf)>,
}

impl View {
    /// Containers and some distributions forbid namespaces, which only an attempt shows.
    pub(crate) fn is_possible(tree: &Path, project: &Path) -> bool {
        let view = Self { mounts: vec![(tree.to_owned(), project.to_owned())] };
        let Ok(mut probe) = shell::program().map(Command::new) else { return false };
        probe.args(["-c", ":"]).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        view.enter_before_exec(&mut probe, project).is_ok()
            && probe.status().is_ok_and(|status| status.success())
    }

    pub(super) fn enter_before_exec(&self, command: &mut Command, folder: &Path) -> io::Result<()> {
        mounts::enter(&self.mounts, command, folder)
    }
}
