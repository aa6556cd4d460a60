//! Mount namespaces.

use std::ffi::{CStr, CString};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use nix::fcntl::{OFlag, open};
use nix::mount::{MsFlags, mount};
use nix::sched::{CloneFlags, unshare};
use nix::sys::stat::Mode;
use nix::unistd::{chdir, getegid, geteuid, write};

/// Makes `command` start in `folder`, in a namespace where each of `mounts` lies over another folder.
#[expect(unsafe_code, reason = "a namespace is entered between fork and exec")]
pub(crate) fn enter(
    mounts: &[(PathBuf, PathBuf)],
    command: &mut Command,
    folder: &Path,
) -> io::Result<()> {
    let c_path = |path: &Path| CString::new(path.as_os_str().as_bytes());
    let mounts = mounts.iter().map(|(from, to)| Ok((c_path(from)?, c_path(to)?)));
    let mounts: Vec<(CString, CString)> = mounts.collect::<io::Result<_>>()?;
    let folder = c_path(folder)?;
    // The user keeps their own ids, so that tests do not find themselves running as root.
    let identity = [
        (c"/proc/self/setgroups", "deny".to_owned()),
        (c"/proc/self/uid_map", format!("{0} {0} 1", geteuid())),
        (c"/proc/self/gid_map", format!("{0} {0} 1", getegid())),
    ];
    let enter = move || -> io::Result<()> {
        const NONE: Option<&CStr> = None;
        if unshare(CloneFlags::CLONE_NEWNS).is_err() {
            unshare(CloneFlags::CLONE_NEWUSER | CloneFlags::CLONE_NEWNS)?;
            for (file, line) in &identity {
                write(open(*file, OFlag::O_WRONLY, Mode::empty())?, line.as_bytes())?;
            }
        }
        mount(NONE, c"/", NONE, MsFlags::MS_REC | MsFlags::MS_PRIVATE, NONE)?;
        let bind = MsFlags::MS_BIND | MsFlags::MS_REC;
        for (from, to) in &mounts {
            mount(Some(from.as_c_str()), to.as_c_str(), NONE, bind, NONE)?;
        }
        Ok(chdir(folder.as_c_str())?)
    };
    // The folder may exist only once the mounts are made.
    command.current_dir("/");
    // SAFETY: the closure makes only system calls, on strings that were allocated beforehand.
    unsafe { command.pre_exec(enter) };
    Ok(())
}
