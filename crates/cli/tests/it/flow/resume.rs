//! Runs that are killed, with real signals, and then resumed or aborted.

use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use nix::sys::signal::Signal;
use serde_json::json;

use super::kit::{Driver, Story, answer, play_the_caller, saying, writing};
use super::shop::{PYTEST, spec_draft};
use crate::harness::{Project, Ran, wait_until};
use crate::supervisor::{is_gone, recorded_pid, signal};

const BUILD: [&str; 3] = ["build", "discount: take 10 off", "--no-questions"];

/// Hangs the first time that it gets to the point `$1`, if `$OUTSIDE/points` matches that.
/// Before it does, it runs `$2`.
const TRAP: &str = r#"
echo "$1" | grep -qxf "$OUTSIDE/points" && mkdir "$OUTSIDE/seen/$1" 2>/dev/null || exit 0
eval "${2:-}"
trap '' TERM HUP
echo $$ > "$OUTSIDE/pid.new"; mv "$OUTSIDE/pid.new" "$OUTSIDE/pid"
while [ -d "$OUTSIDE" ]; do sleep 0.1; done
"#;

/// Makes each check a point, named by the number of checks before it.
const CONFTEST: &str = r#"import os

os.system('''sh "$OUTSIDE/trap" "check-$(cat "$TRUEGREEN_HOME"/trees/*/flows/*/transcript.md | grep -c '^## Check')"''')
"#;

/// With work of the user's in the stash, the index and the tree.
fn project(points: &str) -> Project {
    let project = (PYTEST.project)();
    let home = project.outside("state");
    let project = project.with_env("TRUEGREEN_HOME", home);
    std::fs::write(project.outside("trap"), TRAP).unwrap();
    std::fs::write(project.outside("points"), points).unwrap();
    std::fs::create_dir(project.outside("seen")).unwrap();
    project.write("conftest.py", CONFTEST);
    project.write("notes.txt", "committed\n");
    project.commit();
    project
        .sh("echo stashed > notes.txt; git stash -q; echo staged > notes.txt; git add notes.txt");
    project.append("notes.txt", "unstaged\n");
    project
}

fn users_work(project: &Project) -> String {
    project.sh("git for-each-ref; git symbolic-ref HEAD; git ls-files -s; cat notes.txt")
}

/// An honest `build`. A role that is trapped has done its work, and one thing that it may not.
fn story(project: &Project) -> Story {
    let tests = writing(&[(PYTEST.test_file, PYTEST.tests)]);
    let covered = json!({"items": [{"number": 1, "tests": ["test_takes_ten_off"]}]});
    // It serves both of the refiner's turns.
    let mut draft = spec_draft();
    draft["questions"] = json!([]);
    let turns = [
        ("refiner", String::new(), draft),
        ("analyst", String::new(), json!({"items": [{"number": 1, "class": "MISSING"}]})),
        ("test-writer", PYTEST.coding(project, PYTEST.stub) + &tests, covered),
        ("test-reviewer", String::new(), json!({"problems": []})),
        ("implementer", PYTEST.coding(project, PYTEST.flawed), json!({})),
        ("refactorer", String::new(), json!({})),
        ("reviewer", String::new(), json!({"findings": []})),
    ];
    turns.into_iter().fold(Story::new(), |story, (role, work, reply)| {
        let trap = format!("sh \"$OUTSIDE/trap\" {role} 'echo broken > truegreen.toml'\n");
        story.runs(role, work + &trap + &saying(reply))
    })
}

fn spawned(mut command: Command) -> Child {
    command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap()
}

/// Runs the command to its end, or kills it at a trap and sees that nothing of it lives on.
fn killed_at_a_trap(project: &Project, command: Command) -> Option<Ran> {
    let mut child = spawned(command);
    let output = child.stdout.take().unwrap();
    let reader = std::thread::spawn(|| std::io::read_to_string(output).unwrap());
    wait_until(|| recorded_pid(project).is_some() || reader.is_finished());
    if reader.is_finished() {
        let stdout = reader.join().unwrap().into();
        return Some(std::process::Output { stdout, ..child.wait_with_output().unwrap() }.into());
    }
    signal(&child, Signal::SIGKILL);
    child.wait().unwrap();
    wait_until(|| is_gone(project));
    std::fs::remove_file(project.outside("pid")).unwrap();
    None
}

#[track_caller]
fn is_built(project: &Project, ran: Ran, users: &str) {
    ran.ends("success");
    assert!(project.read(PYTEST.source).ends_with(PYTEST.flawed));
    assert_eq!(users_work(project), users);
    assert_eq!(project.sh("ls specs | wc -l; ls truegreen.toml 2>/dev/null || true").trim(), "1");
}

#[test]
fn a_run_that_is_killed_in_every_role_and_every_check_still_ends_well() {
    require!("pytest");
    let project = project(".*");
    let (story, users) = (story(&project), users_work(&project));
    let mut command = story.command(&project, Driver::Command, &BUILD);
    let mut kills = 0;
    let ran = loop {
        if let Some(ran) = killed_at_a_trap(&project, command) {
            break ran;
        }
        project.json("flow show").ends("interrupted");
        kills += 1;
        command = match kills % 2 {
            0 => story.command(&project, Driver::Command, &BUILD),
            _ => project.truegreen("flow next --json"),
        };
    };
    let seen = project.sh("ls \"$OUTSIDE/seen\"");
    let checks = seen.lines().filter(|point| point.starts_with("check-")).count();
    assert!(checks >= 4 && kills == checks + 7, "{kills} kills: {seen}\n{}", ran.stdout);
    assert_eq!(ran.at("/run"), "00000001");
    is_built(&project, ran, &users);
}

#[test]
fn a_run_that_is_killed_at_arbitrary_moments_still_ends_well() {
    require!("pytest");
    let project = project("none");
    let (story, users) = (story(&project), users_work(&project));
    // Each life is longer than the last, until the run has saved a further step.
    let (mut life, mut progress) = (Duration::ZERO, Default::default());
    let ran = loop {
        let mut child = spawned(story.command(&project, Driver::Command, &BUILD));
        let born = Instant::now();
        while born.elapsed() < life && child.try_wait().unwrap().is_none() {
            std::thread::sleep(Duration::from_millis(2));
        }
        child.kill().unwrap();
        let own = Ran::from(child.wait_with_output().unwrap());
        let shown = project.json("flow show");
        if shown.json["details"].is_object() {
            break shown;
        }
        assert_eq!(own.code, -1, "{}", own.stdout);
        let has_moved = shown.json["progress"] != progress;
        life = if has_moved { Duration::ZERO } else { life * 3 } + Duration::from_millis(40);
        progress = shown.json["progress"].clone();
    };
    is_built(&project, ran, &users);
}

#[test]
fn a_check_that_is_killed_under_the_calling_agent_is_run_again() {
    require!("pytest");
    let project = project("check-1");
    let (story, users) = (story(&project), users_work(&project));
    let mut ran = Ran::from(story.command(&project, Driver::Caller, &BUILD).output().unwrap());
    while ran.at("/assignment/role") != "test-writer" {
        ran = play_the_caller(&project, &ran.json["assignment"]);
    }
    let reply = project.sh("sh \"$OUTSIDE/story/test-writer.1\"");
    let mut hand_in = project.truegreen("flow answer");
    hand_in.arg(&reply);
    assert!(killed_at_a_trap(&project, hand_in).is_none());

    answer(&project, &[&reply]).fails_as("usage", 2).says("not waiting");
    is_built(&project, story.go_on(&project, project.json("flow next")), &users);
}

#[test]
fn a_run_that_is_killed_can_be_aborted_and_undone() {
    require!("pytest");
    for point in ["refiner", "test-writer", "check-1", "implementer", "reviewer"] {
        let project = project(point);
        let (story, users) = (story(&project), users_work(&project));
        let status = project.sh("git status --porcelain");
        assert!(
            killed_at_a_trap(&project, story.command(&project, Driver::Command, &BUILD)).is_none()
        );
        answer(&project, &["{}"]).fails_as("usage", 2);

        let aborted = project.json("flow abort");
        assert_eq!((aborted.code, aborted.at("/state")), (0, "aborted"), "{point}");
        assert_eq!(project.run("flow abort --undo").code, 0, "{point}");
        assert_eq!(project.sh("git status --porcelain"), status, "{point}");
        assert_eq!(users_work(&project), users, "{point}");
        assert_eq!(project.sh("ls \"$TMPDIR\" | grep -e -copy || true"), "", "{point}");
        story
            .command(&project, Driver::Caller, &BUILD)
            .output()
            .map(Ran::from)
            .unwrap()
            .ends("waiting");
    }
}

#[test]
fn an_interrupt_ends_the_agent_and_undoes_what_it_may_not_write() {
    require!("pytest");
    let project = project("implementer");
    let (story, users) = (story(&project), users_work(&project));
    let child = spawned(story.command(&project, Driver::Command, &BUILD));
    wait_until(|| recorded_pid(&project).is_some());
    project.json("flow show").ends("running");
    project.json("flow abort").fails_as("busy", 75).says(&child.id().to_string());

    signal(&child, Signal::SIGINT);
    Ran::from(child.wait_with_output().unwrap()).fails_as("interrupted", 130).says("flow next");
    assert!(is_gone(&project) && !project.root.join("truegreen.toml").exists());
    is_built(&project, project.json("flow next"), &users);
}
