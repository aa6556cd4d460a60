//! A step's process group, and the processes that slip out of it.

use std::fs::File;
use std::io;
use std::process::{Child, Command};
use std::sync::{Mutex, PoisonError};

use crate::platform::{self, orphans};

static LIVE_GROUPS: Mutex<usize> = Mutex::new(0);

pub(super) struct Group(platform::group::Group);

impl Group {
    pub(super) fn spawn(command: Command, lock: Option<&File>) -> io::Result<(Self, Child)> {
        let mut live = LIVE_GROUPS.lock().unwrap_or_else(PoisonError::into_inner);
        let (group, child) = platform::group::Group::spawn(command, lock)?;
        *live += 1;
        Ok((Self(group), child))
    }

    pub(super) fn signal(&self, signal: i32, member_is_running: bool) {
        self.0.signal(signal, member_is_running);
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        self.0.end();
        let mut live = LIVE_GROUPS.lock().unwrap_or_else(PoisonError::into_inner);
        *live -= 1;
        // An orphan does not say which step it came from, so the last step to end sweeps for all.
        if *live == 0 && super::signals::is_in_charge() {
            orphans::kill_all();
        }
    }
}
