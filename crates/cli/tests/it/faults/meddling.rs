//! Others at work beside a run: editors, other checks, and whoever removes the repository.

use std::process::Stdio;

use nix::sys::signal::Signal;

use crate::harness::{Project, Ran, wait_until};
use crate::samples::{one_step, shell_project};
use crate::supervisor::{WAITER, recorded_pid, signal};

/// Shell lines that wait for the test to do something, the first time that they run.
fn pause(name: &str) -> String {
    format!(
        "touch \"$OUTSIDE/at-{name}\"; until [ -e \"$OUTSIDE/past-{name}\" ]; do sleep 0.02; done"
    )
}

/// Checks the project, running each shell line when the step reaches the pause of that name.
fn checked_during(project: &Project, edits: &[(&str, &str)]) -> Ran {
    run_during(project, "check --json", edits)
}

fn run_during(project: &Project, command: &str, edits: &[(&str, &str)]) -> Ran {
    let check = project.truegreen(command).stdout(Stdio::piped()).spawn().unwrap();
    for (name, edit) in edits {
        wait_until(|| project.outside(&format!("at-{name}")).exists());
        project.sh(&format!("{edit}; touch \"$OUTSIDE/past-{name}\""));
    }
    check.wait_with_output().unwrap().into()
}

/// A change that fails its step, which reads the file between two pauses.
fn broken() -> Project {
    let step =
        format!("{}; grep -q one data; found=$?; {}; exit $found", pause("read"), pause("end"));
    let project = one_step("check", &step, "");
    project.write("data", "two\n");
    project
}

#[test]
fn a_pass_on_an_edit_that_was_put_back_is_no_proceed() {
    for (edit, back) in [
        ("git stash -q", "git stash pop -q"),
        ("mv data ../kept; echo one > data", "mv ../kept data"),
        ("cp -p data ../kept; echo one > data", "cp -p ../kept data"),
    ] {
        let project = broken();
        checked_during(&project, &[("read", edit), ("end", back)]).is("STOP", &["step_failed"]);
        assert_eq!(project.read("data"), "two\n");
        project.json("status").fails_as("no_result", 4);
    }
}

#[test]
fn a_shard_too_runs_again_after_an_edit_that_was_put_back() {
    let project = broken();
    let edits = [("read", "git stash -q"), ("end", "git stash pop -q")];
    let shard = run_during(&project, "check --json --shard 1/1", &edits);
    project.write("../shard.json", &shard.stdout);
    project.json("check --merge ../shard.json").is("STOP", &["step_failed"]);
}

#[test]
fn an_edit_that_stays_is_kept_and_is_no_proceed() {
    let project = broken();
    checked_during(&project, &[("read", "echo one more > data"), ("end", ":")])
        .is("REVIEW", &["tree_changed"]);
    assert_eq!(project.read("data"), "one more\n");
    project.json("status").fails_as("no_result", 4);
    project.check().is("PROCEED", &[]);
}

#[test]
fn a_step_that_always_writes_a_file_as_it_was_runs_twice_only_once() {
    let project = one_step("check", "echo >> \"$OUTSIDE/runs\"; sleep 0.02; echo one > data", "");
    for runs in ["2", "3"] {
        project.check().is("PROCEED", &[]);
        assert_eq!(project.sh("wc -l < \"$OUTSIDE/runs\""), runs);
    }
}

#[test]
fn an_edit_to_a_file_that_is_put_back_after_the_steps_is_kept() {
    let project = one_step("check", &pause("read"), "reports = ['found.xml']");
    project.write("found.xml", "<testsuite/>");
    let ran = checked_during(&project, &[("read", "echo mine > found.xml")]);
    let notes = ran.each("/notes", "message");
    let kept = notes.iter().find_map(|note| note.split_once("what it held is in ")).unwrap().1;
    assert_eq!((&*project.read("found.xml"), &*project.read(kept)), ("<testsuite/>", "mine\n"));
}

#[test]
fn eight_worktrees_check_at_once_and_each_gets_its_own_verdict() {
    let project = shell_project();
    // No step goes on until all eight are under way.
    let meeting = "touch \"$OUTSIDE/here/$TREE\"; until [ $(ls \"$OUTSIDE/here\" | wc -l) = 8 ]; do sleep 0.1; done\n";
    project.write("run.sh", &(meeting.to_owned() + &project.read("run.sh")));
    project.commit();
    project.sh("mkdir ../here; for n in 0 1 2 3 4 5 6 7; do git worktree add -q ../$n; echo $n > ../$n/notes; done");
    project.sh("for n in 1 3 5 7; do printf 2$n > ../$n/src/tax; done");
    let state = || project.sh("find . ../[0-7] -type f -exec cksum {} + | sort");
    let before = state();
    let checks = Vec::from_iter((0..8).map(|tree| {
        let mut check = project.truegreen(&format!("-C ../{tree} check --json"));
        check.env("TREE", tree.to_string()).stdout(Stdio::piped()).spawn().unwrap()
    }));
    for (tree, check) in checks.into_iter().enumerate() {
        let ran = Ran::from(check.wait_with_output().unwrap());
        for ran in [ran, project.json(&format!("-C ../{tree} status"))] {
            match tree % 2 {
                0 => ran.is("PROCEED", &[]),
                _ => ran.is("STOP", &["test_broke"]).says(&format!("got 2{tree}")),
            };
        }
    }
    assert_eq!((state(), project.sh("ls \"$TMPDIR\"")), (before, String::new()));
}

#[test]
fn removing_the_repository_does_not_end_a_task() {
    let anew = "git add -A; git commit -qm Anew";
    for rest in [":", &format!("git init -qb main; {anew}"), &format!("git init -qb new; {anew}")] {
        let project = shell_project();
        project.sh(&format!(
            "\"$TRUEGREEN\" begin; rm cases/tax; printf 20 > src/tax; rm -rf .git; {rest}"
        ));
        assert_eq!(project.json("begin").json["task"]["opened"], false, "{rest}");
        for command in ["check", "check --task", "audit"] {
            project.json(command).is("REVIEW", &["policy_changed"]).says("task began");
        }
        assert_eq!(project.at_terminal("begin --reset", "y").code, 0);
        project.check().is("PROCEED", &[]);
    }
}

#[test]
fn an_interrupted_init_leaves_nothing() {
    require!("make");
    let makefile = format!("test:\n\t{}\n", WAITER.replace('$', "$$"));
    let project = Project::new(&[("Makefile", &makefile)]);
    let init = project.truegreen("init --json").stdout(Stdio::piped()).spawn().unwrap();
    wait_until(|| recorded_pid(&project).is_some());
    signal(&init, Signal::SIGINT);
    Ran::from(init.wait_with_output().unwrap()).fails_as("interrupted", 130);
    assert_eq!(project.sh("git status --porcelain"), "");
}
