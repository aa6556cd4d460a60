//! The processes that this one descends from.

use std::iter::successors;
use std::path::Path;

/// A process that ends can pass its id on, so a walk upwards might otherwise go round for ever.
const MOST_GENERATIONS: usize = 200;

pub fn is_ancestor(pid: u32) -> bool {
    let line = successors(Some(std::os::unix::process::parent_id()), |child| parent_of(*child));
    line.take_while(|pid| *pid > 0).take(MOST_GENERATIONS).any(|ancestor| ancestor == pid)
}

fn parent_of(pid: u32) -> Option<u32> {
    let parent = if cfg!(target_os = "linux") {
        let status = std::fs::read(format!("/proc/{pid}/status")).ok()?;
        let status = String::from_utf8_lossy(&status);
        status.lines().find_map(|line| line.strip_prefix("PPid:"))?.to_owned()
    } else {
        super::ask(Path::new("ps"), &["-o", "ppid=", "-p", &pid.to_string()], Path::new("/"))?
    };
    parent.trim().parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_parent_is_an_ancestor_and_a_process_is_not_its_own() {
        assert_eq!(parent_of(std::process::id()), Some(std::os::unix::process::parent_id()));
        assert!(!is_ancestor(std::process::id()));
    }
}
