use crate::harness::Project;
use crate::samples::{SHELL_FILES, shell_project};

fn begins(project: &Project) -> bool {
    project.json("begin").json["task"]["opened"].as_bool().unwrap()
}

#[test]
fn the_users_earlier_edits_are_not_laid_at_the_tasks_door() {
    let project = shell_project();
    project.write("src/tax", "20");
    project.write("cases/untracked", "1");
    project.write("src/untracked", "1");
    assert!(begins(&project));
    project.write("src/untracked", "2");
    let ran = project.json("check --task").is("STOP", &["test_broke", "still_failing"]);
    assert_eq!(
        (ran.tests("broke"), ran.at("/receipt/base/source")),
        (vec!["cases > untracked"], "task")
    );
    project.check().is("STOP", &["test_broke", "test_broke"]);
}

#[test]
fn an_unsettled_task_keeps_its_base_through_commits_branches_and_begins() {
    let project = shell_project();
    let start = project.sh("git rev-parse HEAD");
    assert!(begins(&project));
    project.write("src/tax", "20");
    project.commit();
    for move_on in [
        "true",
        "git switch -qc made-here",
        "git switch -q --detach",
        "git switch -q main; git commit -q --amend -m Other",
    ] {
        project.sh(move_on);
        project.json("check --base HEAD").is("REVIEW", &["still_failing"]);
        assert!(!begins(&project), "{move_on}");
        project.check().is("STOP", &["test_broke"]).has_base(&start, "task");
    }
}

#[test]
fn a_verdict_that_needs_no_approval_settles_the_task_until_the_next_write() {
    let project = shell_project();
    assert!(begins(&project) && begins(&project));
    project.write("notes", "one");
    project.check().is("PROCEED", &[]);
    project.write("notes", "two");
    assert!(!begins(&project));
    project.check().is("PROCEED", &[]);
    assert!(begins(&project));
}

#[test]
fn a_task_stays_on_its_own_branch() {
    let project = shell_project();
    project.sh("git branch older; git switch -qc work");
    assert!(begins(&project));
    project.write("src/tax", "20");
    project.commit();
    project.sh("git switch -q older; echo 1 > notes");
    assert!(begins(&project));
    project.sh("rm notes; git switch -q --orphan pages");
    assert!(begins(&project));
    project.sh("git switch -q work");
    assert!(!begins(&project));
}

#[test]
fn a_task_follows_its_files_onto_an_orphan_branch() {
    let project = shell_project();
    let start = project.sh("git rev-parse HEAD");
    assert!(begins(&project));
    project.write("src/tax", "20");
    for step in ["git checkout -q --orphan fresh", "git commit -qam Fresh"] {
        project.sh(step);
        project.check().is("STOP", &["test_broke"]).has_base(&start, "task");
        assert!(!begins(&project));
    }
}

#[test]
fn other_peoples_commits_are_never_part_of_the_change() {
    for arrival in ["git pull -q --no-rebase --no-edit", "git pull -q --rebase"] {
        let project = shell_project();
        project.sh("git clone -q . ../theirs; git remote add origin ../theirs; git fetch -q; git branch -q -u origin/main");
        assert!(begins(&project));
        project.write("src/fee", "6");
        project.commit();
        let theirs = project
            .sh("cd ../theirs; printf 20 > src/tax; git commit -qam Theirs; git rev-parse HEAD");
        project.sh(arrival);
        for command in ["check", "check --task"] {
            let ran = project
                .json(command)
                .is("STOP", &["test_broke", "still_failing"])
                .says("other people's commits");
            assert_eq!(ran.has_base(&theirs, "default-branch").tests("broke"), ["cases > fee"]);
        }
    }
}

#[test]
fn pushing_or_merging_its_own_commits_does_not_move_a_tasks_base() {
    for way_in in [
        "git commit -qam Break; git push -q origin main",
        "git stash -q; git worktree add -q ../aside; (cd ../aside; printf 20 > src/tax; git commit -qam Break); git merge -q aside",
    ] {
        let project = shell_project();
        let start = project.sh("git clone -q --bare . ../origin; git remote add origin ../origin; git fetch -q; git rev-parse HEAD");
        assert!(begins(&project));
        project.write("src/tax", "20");
        project.sh(way_in);
        assert_eq!(
            project.json("check --task").is("STOP", &["test_broke"]).at("/receipt/base/rev"),
            start
        );
        project.check().is("STOP", &["test_broke"]);
    }
}

#[test]
fn without_source_control_the_snapshot_is_the_base() {
    let project = Project::folder(&SHELL_FILES);
    project.write("src/fee", "6");
    assert!(begins(&project));
    project.write("src/tax", "20");
    assert_eq!(
        project.check().is("STOP", &["test_broke", "still_failing"]).tests("broke"),
        ["cases > tax"]
    );
}

#[test]
fn only_a_person_can_end_an_unsettled_task() {
    let project = shell_project();
    assert!(begins(&project));
    project.write("src/tax", "20");
    project.commit();
    project.json("begin --reset").fails_as("needs_person", 3).says("truegreen begin --reset");
    assert_eq!(project.at_terminal("begin --reset", "n").code, 3);
    project.check().is("STOP", &["test_broke"]);
    assert_eq!(project.at_terminal("begin --reset", "y").code, 0);
    project.check().is("REVIEW", &["still_failing"]);
}

#[test]
fn a_damaged_task_is_an_error_and_never_a_narrower_base() {
    let project = shell_project();
    assert!(begins(&project));
    project.sh("for task in \"$HOME\"/.local/state/truegreen/trees/*/state/task-*; do echo '{' > \"$task\"; done");
    project.json("check").fails_as("state", 2).says("begin --reset");
}
