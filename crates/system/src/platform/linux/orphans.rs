//! The processes that slip out of a step's group.

use std::thread;
use std::time::{Duration, Instant};

use nix::errno::Errno;
use nix::sys::signal::{Signal, kill};
use nix::sys::wait::{Id, WaitPidFlag, waitid, waitpid};
use nix::unistd::{Pid, getpgid, getpgrp};

/// Makes daemons that steps start become our children, instead of init's.
pub(crate) fn adopt() {
    _ = nix::sys::prctl::set_child_subreaper(true);
}

pub(crate) fn kill_all() {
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
