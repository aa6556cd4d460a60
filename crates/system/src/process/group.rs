//! A step's process group, and the processes that slip out of it.

use std::fs::File;
use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, PoisonError};

use nix::sys::signal::{Signal, kill, killpg};
use nix::unistd::Pid;

/// Leads the group, and kills it when its input closes. That happens however truegreen ends, even
/// by `kill -9`. While it lives, the group's id cannot pass to another process. It is told
/// the member's id, in case that makes a group of its own.
const GUARDIAN: &str =
    r#"trap "" HUP INT QUIT TERM; read member && { read _; kill -KILL "-$member"; }; kill -KILL 0"#;

static LIVE_GROUPS: Mutex<usize> = Mutex::new(0);

pub(super) struct Group {
    guardian: Child,
    member: Pid,
}

pub(super) fn pid(child: &Child) -> Pid {
    Pid::from_raw(child.id().cast_signed())
}

impl Group {
    pub(super) fn spawn(mut command: Command, lock: Option<&File>) -> io::Result<(Self, Child)> {
        // The guardian prints nothing, and dies with the group, so its output is the place for a lock.
        let lock = lock.map(File::try_clone).transpose()?.map_or_else(Stdio::null, Stdio::from);
        let mut live = LIVE_GROUPS.lock().unwrap_or_else(PoisonError::into_inner);
        let mut guardian = Command::new("/bin/sh");
        guardian.args(["-c", GUARDIAN]).current_dir("/").process_group(0);
        let mut guardian =
            guardian.stdin(Stdio::piped()).stdout(lock).stderr(Stdio::null()).spawn()?;
        let child = command.process_group(pid(&guardian).as_raw()).spawn();
        let child = child.inspect_err(|_| _ = guardian.wait())?;
        _ = guardian.stdin.as_mut().map(|input| writeln!(input, "{}", child.id()));
        *live += 1;
        Ok((Self { guardian, member: pid(&child) }, child))
    }

    /// The member may have moved to a group of its own, as `timeout` does.
    pub(super) fn signal(&self, signal: Signal, member_is_running: bool) {
        _ = killpg(pid(&self.guardian), signal);
        if member_is_running && nix::unistd::getpgid(Some(self.member)) != Ok(pid(&self.guardian)) {
            _ = killpg(self.member, signal).or_else(|_| kill(self.member, signal));
        }
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        _ = self.guardian.wait();
        let mut live = LIVE_GROUPS.lock().unwrap_or_else(PoisonError::into_inner);
        *live -= 1;
        // An orphan does not say which step it came from, so the last step to end sweeps for all.
        if *live == 0 && super::signals::is_in_charge() {
            orphans::kill_all();
        }
    }
}

#[cfg(target_os = "linux")]
pub(super) mod orphans {
    use std::thread;
    use std::time::{Duration, Instant};

    use nix::errno::Errno;
    use nix::sys::signal::{Signal, kill};
    use nix::sys::wait::{Id, WaitPidFlag, waitid, waitpid};
    use nix::unistd::{Pid, getpgid, getpgrp};

    /// Makes daemons that steps start become our children, instead of init's.
    pub(in crate::process) fn adopt() {
        _ = nix::sys::prctl::set_child_subreaper(true);
    }

    pub(in crate::process) fn kill_all() {
        let started = Instant::now();
        // Each death hands us the next generation.
        while is_child(Id::All) && started.elapsed() < Duration::from_secs(3) {
            let adopted = adopted();
            if adopted.is_empty() {
                break;
            }
            for orphan in adopted {
                _ = kill(orphan, Signal::SIGKILL);
                _ = waitpid(orphan, Some(WaitPidFlag::WNOHANG));
            }
            thread::sleep(Duration::from_millis(1));
        }
    }

    /// Our children outside our own group. The programs that we query stay inside it.
    fn adopted() -> Vec<Pid> {
        let processes = std::fs::read_dir("/proc").into_iter().flatten().flatten();
        let ids = processes.filter_map(|process| process.file_name().to_str()?.parse().ok());
        let is_adopted = |&pid: &Pid| is_child(Id::Pid(pid)) && getpgid(Some(pid)) != Ok(getpgrp());
        ids.map(Pid::from_raw).filter(is_adopted).collect()
    }

    /// Only a child can be waited for, and asking costs far less than reading its `stat`.
    fn is_child(id: Id<'_>) -> bool {
        let peek = WaitPidFlag::WEXITED | WaitPidFlag::WNOHANG | WaitPidFlag::WNOWAIT;
        waitid(id, peek) != Err(Errno::ECHILD)
    }
}

/// Elsewhere an orphan passes to init, and only the group can be swept.
#[cfg(not(target_os = "linux"))]
pub(super) mod orphans {
    pub(in crate::process) fn adopt() {}

    pub(in crate::process) fn kill_all() {}
}
