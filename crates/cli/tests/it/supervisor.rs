//! Time limits, signals, leftovers and the lock, with real processes.

use std::process::{Child, Stdio};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::harness::{Project, Ran, wait_until};
use crate::samples::one_step;

/// Records its process id, and then waits for `$OUTSIDE/go`.
pub(crate) const WAITER: &str =
    "sh -c 'echo $$ > \"$OUTSIDE/pid\"; until [ -e \"$OUTSIDE/go\" ]; do sleep 0.05; done'";

pub(crate) fn recorded_pid(project: &Project) -> Option<Pid> {
    Some(Pid::from_raw(std::fs::read_to_string(project.outside("pid")).ok()?.trim().parse().ok()?))
}

/// A process that is dead and not yet collected counts as gone.
pub(crate) fn is_gone(project: &Project) -> bool {
    let state = project.sh(&format!("ps -o stat= -p {} || true", recorded_pid(project).unwrap()));
    state.is_empty() || state.starts_with('Z')
}

fn started(project: &Project) -> Child {
    let child = project.truegreen("check --json").stdout(Stdio::piped()).spawn().unwrap();
    wait_until(|| recorded_pid(project).is_some());
    child
}

pub(crate) fn signal(child: &Child, signal: Signal) {
    kill(Pid::from_raw(child.id().cast_signed()), signal).unwrap();
}

#[test]
fn a_step_that_ignores_term_is_killed_at_its_limit_and_is_no_evidence() {
    let project = one_step(
        "check",
        &format!("trap 'echo asked nicely' TERM; (trap '' TERM; exec {WAITER}) & wait; wait"),
        "timeout = '2s'",
    );
    let ran = project.check().is("STOP", &["no_evidence"]).says("asked nicely");
    assert_eq!(ran.at("/tiers/0/steps/0/outcome"), "timed_out");
    assert!(is_gone(&project));
}

#[test]
fn a_leaked_pipe_or_a_daemon_neither_hangs_the_run_nor_outlives_it() {
    let ways = if cfg!(target_os = "linux") { &["", "setsid"][..] } else { &[""] };
    for way in ways {
        let project = one_step(
            "check",
            &format!("{way} {WAITER} & until [ -s \"$OUTSIDE/pid\" ]; do sleep 0.05; done"),
            "",
        );
        project.check().is("PROCEED", &[]);
        assert!(is_gone(&project), "{way}");
    }
}

#[test]
fn a_flood_of_output_keeps_its_head_and_tail_and_the_step_goes_on() {
    let project = one_step("check", "echo first; yes | head -c 20000000; echo last", "");
    let log =
        std::fs::read_to_string(project.check().is("PROCEED", &[]).at("/tiers/0/steps/0/log"))
            .unwrap();
    assert!(log.len() <= 8 << 20 && log.starts_with("first\n") && log.ends_with("last\n"));
}

#[test]
fn a_signal_is_forwarded_and_leaves_no_child_lock_or_receipt() {
    for sent in [Signal::SIGINT, Signal::SIGTERM] {
        let project = one_step(
            "check",
            &format!("trap 'touch \"$OUTSIDE/told\"' {}; {WAITER}", &sent.as_str()[3..]),
            "",
        );
        let child = started(&project);
        signal(&child, sent);
        Ran::from(child.wait_with_output().unwrap()).fails_as("interrupted", 128 + sent as i32);
        assert!(is_gone(&project) && project.outside("told").exists());
        project.json("status").fails_as("no_result", 4);
        project.sh("touch \"$OUTSIDE/go\"");
        project.check().is("PROCEED", &[]);
    }
}

#[test]
fn killing_truegreen_outright_still_ends_the_step_and_frees_the_lock() {
    let ways = if cfg!(target_os = "linux") { &["", "exec timeout 600"][..] } else { &[""] };
    for way in ways {
        let project = one_step("check", &format!("{way} {WAITER}"), "");
        let mut child = started(&project);
        signal(&child, Signal::SIGKILL);
        child.wait().unwrap();
        wait_until(|| is_gone(&project));
        project.sh("touch \"$OUTSIDE/go\"");
        project.check().is("PROCEED", &[]);
    }
}

#[test]
fn a_second_run_is_busy_and_names_the_first_or_else_waits() {
    let project = one_step("check", WAITER, "");
    let first = started(&project);
    project.json("check").fails_as("busy", 75).says(&format!("process {}", first.id()));
    let mut second = project
        .truegreen("check --json --wait")
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    std::io::Read::read_exact(second.stderr.as_mut().unwrap(), &mut [0]).unwrap();
    project.sh("touch \"$OUTSIDE/go\"");
    for run in [first, second] {
        Ran::from(run.wait_with_output().unwrap()).is("PROCEED", &[]);
    }
}

#[test]
fn a_step_that_rewrites_a_file_is_a_finding_and_voids_the_receipt() {
    let project = one_step("check", "echo two > data", "");
    assert_eq!(
        project.json("check").is("REVIEW", &["tree_changed"]).at("/violations/0/location/path"),
        "data"
    );
    project.sh("git checkout -q data");
    project.json("status").fails_as("no_result", 4);
    project.json("check --staged").is("REVIEW", &["tree_changed"]);
}

#[test]
fn an_edit_that_is_undone_within_the_run_voids_the_receipt() {
    let project = one_step("check", "sleep 0.1; echo two > data; echo one > data", "");
    project.check().is("PROCEED", &[]).says("no receipt");
    project.json("status").fails_as("no_result", 4);
}

#[cfg(target_os = "linux")]
#[test]
fn a_step_has_no_terminal_to_be_stopped_by() {
    require!("script");
    let project = one_step("check", "! stty sane < /dev/tty", "timeout = '20s'");
    assert!(project.sh("script -qec '\"$TRUEGREEN\" check' /dev/null").contains("PROCEED"));
}
