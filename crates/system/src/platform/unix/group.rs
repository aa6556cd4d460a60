//! A command with all that it starts, as a process group.

use std::fs::File;
use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use nix::sys::signal::{Signal, kill, killpg};
use nix::unistd::{Pid, getpgid};

/// Leads the group, and kills it when its input closes. That happens however truegreen ends, even
/// by `kill -9`. While it lives, the group's id cannot pass to another process. It is told
/// the member's id, in case that makes a group of its own.
const GUARDIAN: &str =
    r#"trap "" HUP INT QUIT TERM; read member && { read _; kill -KILL "-$member"; }; kill -KILL 0"#;

pub(crate) struct Group {
    guardian: Child,
    member: Pid,
}

fn pid(child: &Child) -> Pid {
    Pid::from_raw(child.id().cast_signed())
}

impl Group {
    /// `lock` stays held for as long as the group lives.
    pub(crate) fn spawn(mut command: Command, lock: Option<&File>) -> io::Result<(Self, Child)> {
        // The guardian prints nothing, and dies with the group, so its output is the place for a lock.
        let lock = lock.map(File::try_clone).transpose()?.map_or_else(Stdio::null, Stdio::from);
        let mut guardian = Command::new(super::shell::program()?);
        guardian.args(["-c", GUARDIAN]).current_dir("/").process_group(0);
        let mut guardian =
            guardian.stdin(Stdio::piped()).stdout(lock).stderr(Stdio::null()).spawn()?;
        let child = command.process_group(pid(&guardian).as_raw()).spawn();
        let child = child.inspect_err(|_| _ = guardian.wait())?;
        _ = guardian.stdin.as_mut().map(|input| writeln!(input, "{}", child.id()));
        Ok((Self { guardian, member: pid(&child) }, child))
    }

    /// The member may have moved to a group of its own, as `timeout` does.
    pub(crate) fn signal(&self, signal: i32, member_is_running: bool) {
        let Ok(signal) = Signal::try_from(signal) else { return };
        _ = killpg(pid(&self.guardian), signal);
        if member_is_running && getpgid(Some(self.member)) != Ok(pid(&self.guardian)) {
            _ = killpg(self.member, signal).or_else(|_| kill(self.member, signal));
        }
    }

    /// Kills what is left of it.
    pub(crate) fn end(&mut self) {
        _ = self.guardian.wait();
    }
}
