//! Which base is chosen, and what counts as the change.

use crate::harness::Project;
use crate::samples::{SHELL_FILES, shell_project};

/// A project on the branch `work`, whose last commit breaks a test; and the commit before that.
fn broken_on_a_branch() -> (Project, String) {
    let project = shell_project();
    let start = project.sh("git switch -qc work && git rev-parse HEAD");
    project.write("src/tax", "20");
    project.commit();
    (project, start)
}

#[test]
fn the_change_holds_every_kind_of_edit_under_any_name() {
    let project = shell_project();
    project.sh("git mv src/fee src/cost; rm cases/fee; echo 1 > staged; git add staged; ln -s nowhere link; chmod +x run.sh");
    project.sh("git update-index --assume-unchanged src/tax; echo 20 > src/tax; mkdir -p new/node_modules/a; touch new/node_modules/a/b");
    project.write("-odd \"name\"\nhere", "x");
    let ran = project.json("check --dry-run");
    let expected =
        ["-odd \"name\"\nhere", "cases/fee", "link", "run.sh", "src/cost", "src/tax", "staged"];
    assert_eq!(ran.json["changed_files"], serde_json::json!(expected));
}

#[test]
fn a_file_whose_name_is_not_utf8_reaches_the_base() {
    let project = shell_project();
    project.sh("echo 19 > \"$(printf 'caf\\351')\"; echo 'test -e caf? || rm \"$TRUEGREEN_OUT\"/*' >> run.sh");
    project.commit();
    project.write("src/tax", "20");
    project.check().is("STOP", &["test_broke"]).says("passed at the base");
}

#[test]
fn commits_on_a_branch_are_part_of_the_change() {
    let (project, start) = broken_on_a_branch();
    project.sh("git switch -q main && echo more > other && git add -A && git commit -qm Other && git switch -q work");
    project.check().is("STOP", &["test_broke"]).has_base(&start, "default-branch");
    project.json("check --base main").is("STOP", &["test_broke"]).has_base(&start, "explicit");
    project.json("check --base HEAD").is("REVIEW", &["still_failing"]);
    project.json("check --base nowhere").fails_as("base", 2);
}

#[test]
fn on_the_default_branch_unpushed_commits_are_part_of_the_change() {
    let project = shell_project();
    let pushed = project.sh("git branch -m release; git clone -q --bare . ../origin; git remote add origin ../origin; git fetch -q; git remote set-head origin release; git rev-parse HEAD");
    project.write("src/tax", "20");
    project.commit();
    project.check().is("STOP", &["test_broke"]).has_base(&pushed, "default-branch");
}

#[test]
fn ci_gives_the_target_branch_or_the_commit_before_the_push() {
    let (project, start) = broken_on_a_branch();
    project.sh("git branch -m main stable; git branch -m work main");
    let project = project.with_env("CI", "true");
    let in_ci = |name: &str, value: &str| {
        crate::harness::Ran::from(
            project.truegreen("check --json").env(name, value).output().unwrap(),
        )
    };
    in_ci("GITHUB_BASE_REF", "stable").is("STOP", &["test_broke"]).has_base(&start, "ci");
    in_ci("CI_COMMIT_BEFORE_SHA", &start).is("STOP", &["test_broke"]).has_base(&start, "ci");
    std::fs::write(project.outside("event"), format!(r#"{{"before": "{start}"}}"#)).unwrap();
    in_ci("GITHUB_EVENT_PATH", "../event").is("STOP", &["test_broke"]).has_base(&start, "ci");
    in_ci("GITHUB_BASE_REF", "absent").fails_as("base", 2).says("git fetch origin absent");
}

#[test]
fn a_shallow_clone_says_how_to_deepen() {
    let (project, _) = broken_on_a_branch();
    project.sh("git switch -q main; git clone -q --depth 1 -b work --no-single-branch \"file://$PWD\" ../all");
    project.json("-C ../all check").fails_as("base", 2).says("git fetch --unshallow");
    project.sh("git clone -q --depth 1 -b work \"file://$PWD\" ../one");
    project.json("-C ../one check").says("git fetch --unshallow");
}

#[test]
fn a_linked_worktree_is_checked_from_any_of_its_folders() {
    let project = shell_project();
    project.sh("git worktree add -q ../linked; echo 20 > ../linked/src/tax");
    project.json("-C ../linked/src check").is("STOP", &["test_broke"]).says("passed at the base");
    project.check().is("PROCEED", &[]);
}

#[test]
fn edits_and_commits_inside_a_submodule_are_part_of_the_change() {
    let project = shell_project();
    project.sh(
        "mv src ../rates; (cd ../rates; git init -q; git add -A; git commit -qm Rates); git add -A
         git -c protocol.file.allow=always submodule -q add \"$OUTSIDE/rates\" src",
    );
    project.commit();
    project.check().is("PROCEED", &[]);
    project.write("src/tax", "20");
    project.json("status").fails_as("no_result", 4);
    project.sh("rm -r \"$HOME/.local\"");
    project.check().is("STOP", &["test_broke"]).says("passed at the base");
    project.sh("git -C src commit -qam Raise");
    project.check().is("STOP", &["test_broke"]);
}

#[test]
fn with_no_commit_or_no_repository_any_failure_is_new() {
    for setup in ["true", "git init -q"] {
        let project = Project::folder(&SHELL_FILES);
        project.sh(setup);
        assert_eq!(project.check().is("PROCEED", &[]).at("/receipt/base/source"), "none");
        project.write("src/tax", "20");
        project.check().is("STOP", &["test_broke"]);
    }
}

#[test]
fn staged_checks_the_index_and_not_the_working_tree() {
    let project = shell_project();
    project.sh("printf 20 > src/tax; git add src/tax; printf 19 > src/tax");
    project.json("check --staged").is("STOP", &["test_broke"]);
    project.check().is("PROCEED", &[]);
    project
        .sh("git add src/tax; printf 20 > src/tax; echo 1 > cases/later; git add -N cases/later");
    project.json("check --staged").is("PROCEED", &[]);
}

#[test]
fn staged_says_when_nothing_is() {
    let project = shell_project();
    project.write("src/tax", "20");
    project.run("check --staged").says("nothing is staged");
    project.sh("git add src/tax");
    assert!(!project.run("check --staged").stdout.contains("nothing is staged"));
}

#[test]
fn a_pre_commit_hook_sees_what_commit_dash_a_stages() {
    let project = shell_project();
    project.write(".git/hooks/pre-commit", "#!/bin/sh\nexec \"$TRUEGREEN\" check --staged\n");
    project.write("src/tax", "20");
    let output = project.sh("chmod +x .git/hooks/pre-commit; ! git commit -qam Break 2>&1");
    assert!(output.starts_with("STOP"), "{output}");
}

#[test]
fn a_repository_that_git_cannot_open_is_an_error() {
    let project = shell_project();
    project.write(".git/index", "damaged");
    project.json("check").fails_as("source_control", 2);
}

#[test]
fn a_remembered_status_goes_with_anything_that_it_rested_on() {
    let edits = [
        "printf 20 > src/tax",
        "printf new > notes && touch -r .gitignore notes",
        "git update-index --assume-unchanged src/fee && $TRUEGREEN status && printf 6 > src/fee",
        "echo KEY=2 > .env",
        "echo '[broken' > truegreen.toml",
    ];
    for edit in edits {
        let project = shell_project();
        project.write(".gitignore", ".env\n");
        project.write("notes", "old");
        project.check().is("PROCEED", &[]);
        project.sh("sleep 0.05 && $TRUEGREEN status && $TRUEGREEN status");
        project.sh(edit);
        assert_ne!(project.json("status").code, 0, "{edit}");
    }
}

#[test]
fn any_number_of_files_that_are_moved_and_edited_are_renamed() {
    const FILES: usize = 600;
    let project = shell_project();
    let text = |number| format!("a line of all\nfirst {number}\nsecond {number}\n");
    (0..FILES).for_each(|number| project.write(&format!("old/{number}"), &text(number)));
    project.commit();
    project.sh("rm -r old");
    (0..FILES).for_each(|it| project.write(&format!("new/{it}"), &format!("{}more\n", text(it))));
    let plan = project.json("check --dry-run");
    assert_eq!(plan.json["changed_files"].as_array().unwrap().len(), FILES);
}
