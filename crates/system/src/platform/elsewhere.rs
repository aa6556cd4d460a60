//! What only Linux offers is refused here, as it is by a Linux that forbids it.

pub(crate) mod mounts {
    use std::io;
    use std::path::{Path, PathBuf};
    use std::process::Command;

    pub(crate) fn enter(_: &[(PathBuf, PathBuf)], _: &mut Command, _: &Path) -> io::Result<()> {
        Err(io::Error::new(io::ErrorKind::Unsupported, "only Linux has mount namespaces"))
    }
}

pub(crate) mod landlock {
    use std::io;
    use std::process::Command;

    pub(crate) fn enter(_: &crate::Sandbox, _: &mut Command) -> io::Result<()> {
        Err(io::Error::new(io::ErrorKind::Unsupported, "only Linux has Landlock"))
    }
}

/// On macOS an orphan passes to launchd, out of our reach. On Windows none can leave its job.
pub(crate) mod orphans {
    pub(crate) fn adopt() {}

    pub(crate) fn kill_all() {}
}
