//! `flow pr`, from the working tree to the fake GitHub.

use serde_json::{Value, json};

use crate::fake_github::{APP, FakeGitHub, TOKEN};
use crate::harness::{Project, Ran};
use crate::samples::shell_project;

const SPEC: &str = "specs/2026-05-14_001_tip.md";

/// A shop on GitHub, with an uncommitted feature and its test.
pub(super) fn shop() -> Option<(Project, FakeGitHub)> {
    let (project, github) = FakeGitHub::hosting(shell_project())?;
    add_tip(&project);
    Some((project, github))
}

fn add_tip(project: &Project) {
    project.write("src/tip", "2");
    project.write("cases/tip", "2");
}

pub(super) fn hook(project: &Project, name: &str, script: &str) {
    project.write(&format!(".git/hooks/{name}"), &format!("#!/bin/sh\n{script}\n"));
    project.sh(&format!("chmod +x .git/hooks/{name}"));
}

#[track_caller]
pub(super) fn publish(project: &Project, status: &str) -> Ran {
    let ran = project.json("flow pr tip --yes");
    assert_eq!(ran.at("/details/status"), status, "{}", ran.at("/summary"));
    ran.ends(if matches!(status, "refused" | "unfinished") { "failed" } else { "success" })
}

/// All that a run which is refused must leave alone.
pub(super) fn standing(project: &Project) -> String {
    project.sh("git status --porcelain -b -uall; git ls-files -s; git for-each-ref; git diff")
}

#[track_caller]
pub(super) fn the_pull(github: &FakeGitHub) -> Value {
    let [pull] = github.open_pulls().try_into().expect("there is not just one");
    pull
}

fn published(github: &FakeGitHub) -> String {
    github.git("diff --name-status --no-renames main feat/tip").replace(['\t', '\n'], " ")
}

#[test]
fn a_feature_becomes_one_labelled_draft_and_a_repeat_finds_it() {
    let Some((project, github)) = shop() else { return };
    project.write(SPEC, "\u{feff}# Tip\r\n\r\n## Summary\r\n\r\nAdds a tip to the bill. \r\n");
    project.write("specs/2026-05-15_002_other.md", "Something else.");
    project.sh("git mv run.sh runner.sh; ln -s runner.sh run.sh; chmod +x src/tax");
    let ran = project.json(&format!("flow pr Spec path: {SPEC} Feature name: tip --yes"));
    let ran = ran.ends("success");

    let (pull, commit) = (the_pull(&github), project.sh("git rev-parse HEAD"));
    assert_eq!(
        (ran.at("/details/url"), ran.at("/details/commit")),
        (pull["html_url"].as_str().unwrap(), &*commit)
    );
    let facts = [&pull["title"], &pull["draft"], &pull["labels"][0]["name"], &pull["base"]["ref"]];
    assert_eq!(json!(facts), json!(["feat: tip", true, "automatically-generated", "main"]));
    assert_eq!(pull["head"], json!({"ref": "feat/tip", "sha": commit}));
    let body = pull["body"].as_str().unwrap();
    for part in ["Adds a tip to the bill.\n", SPEC, "## Verdict: ", "3 passed", &commit[..7]] {
        assert!(body.contains(part), "no {part} in {body}");
    }
    assert_eq!(project.sh("git status --porcelain -b"), "## feat/tip...origin/feat/tip");
    assert_eq!(project.json("audit").at("/receipt/tree"), ran.at("/details/verdict/receipt/tree"));

    let writes = github.writes();
    publish(&project, "existing").says("/acme/shop/pull/1");
    project.sh("git switch -q main");
    publish(&project, "existing");
    assert_eq!(github.writes(), writes);
}

#[test]
fn more_work_updates_the_verdict_and_keeps_what_people_wrote() {
    let Some((project, github)) = shop() else { return };
    publish(&project, "created");
    let body = the_pull(&github)["body"].as_str().unwrap().replace('\n', "\r\n");
    github.edit_pull(json!({"number": 1, "body": format!("Mine.\r\n{body}Also mine.")}));
    project.sh("printf 1 | tee src/vat >cases/vat");
    project.json("flow pr --yes").ends("success").says("Updated the pull request");
    let body = the_pull(&github)["body"].as_str().unwrap().to_owned();
    assert!(body.starts_with("Mine.") && body.ends_with("Also mine."), "{body}");
    assert!(body.contains("4 passed") && !body.contains("3 passed"), "{body}");

    github.edit_pull(json!({"number": 1, "body": "All mine.", "labels": []}));
    project.write("notes.md", "More.");
    publish(&project, "updated");
    let pull = the_pull(&github);
    assert_eq!((&pull["body"], &pull["labels"]), (&json!("All mine."), &json!([])));
}

#[test]
fn without_a_persons_yes_nothing_changes() {
    let Some((project, github)) = shop() else { return };
    let before = standing(&project);
    let asked = project.json("flow pr tip").ends("needs_person").says("truegreen flow next");
    for part in ["added    src/tip", "Verdict: PROCEED", "/acme/shop, and open a draft"] {
        assert!(asked.at("/question/text").contains(part), "{}", asked.stdout);
    }
    project.json("flow answer yes").fails_as("needs_person", 3);
    assert_eq!(project.at_terminal("flow next", "n").says("Declined").code, 3);
    assert_eq!((standing(&project), github.writes()), (before, vec![]));

    assert_eq!(project.at_terminal("flow pr tip", "y").says("/pull/1").code, 0);
}

#[test]
fn a_yes_is_to_the_plan_that_was_shown_and_to_no_other() {
    let Some((project, github)) = shop() else { return };
    project.json("flow pr tip").ends("needs_person");
    project.sh("printf 3 | tee src/tip >cases/tip");
    project.at_terminal("flow next", "yn").says("cases/tip has changed since the plan was made");
    assert_eq!(github.writes(), [""; 0]);

    project.json("flow pr tip").ends("needs_person");
    project.write("unseen.txt", "");
    assert_eq!(project.at_terminal("flow next", "y").code, 0);
    assert_eq!(published(&github), "A cases/tip A src/tip");
}

#[test]
fn a_stop_anywhere_on_the_branch_is_refused_and_a_review_is_stated() {
    let Some((project, github)) = shop() else { return };
    project.sh("git switch -qc work; printf 20 >src/tax; git commit -qm 'Raise tax' src/tax");
    project.run("begin");
    project.write("notes.md", "Harmless.");
    let before = standing(&project);
    publish(&project, "refused").says("Verdict: STOP").says("test_broke");
    assert_eq!((standing(&project), github.writes()), (before, vec![]));

    project.write("cases/tax", "20");
    project.append("truegreen.toml", "[rules]\nflaky = 'off'\n");
    publish(&project, "created");
    let body = the_pull(&github)["body"].to_string();
    assert!(body.contains("Verdict: REVIEW") && body.contains("`policy_changed`"), "{body}");
    assert_eq!(github.git("log --format=%s main..feat/tip"), "feat: tip\nRaise tax");
}

#[test]
fn secrets_and_earlier_edits_stay_behind_as_they_were() {
    let Some((project, github)) = FakeGitHub::hosting(shell_project()) else { return };
    project.sh("echo 1 >diary; git add diary; echo 2 >>diary; printf 6 >src/fee; echo A >mixed");
    project.write(SPEC, "Adds a tip.");
    project.run("begin");
    add_tip(&project);
    project.append("mixed", "B");
    project.write(".env", "A=1");
    project.write("deploy.sh", &format!("login {TOKEN}"));
    project.write("build.log", "");

    let asked = project.json("flow pr tip --exclude build.log --include deploy.sh");
    let asked =
        asked.says("mixed  (it also holds edits from before").says("holds your GitHub token");
    assert!(!asked.stdout.contains(TOKEN));
    let ran = project.json("flow pr tip --exclude build.log --yes").ends("success");
    assert_eq!(
        ran.each("/details/left_out", "path"),
        [".env", "build.log", "deploy.sh", "diary", "src/fee"]
    );
    assert_eq!(published(&github), format!("A cases/tip A mixed A {SPEC} A src/tip"));
    assert_eq!(
        project.sh("git status --porcelain -uno; git show :diary"),
        "AM diary\n M src/fee\n1"
    );
    project.json("flow pr tip --exclude bild.log").fails_as("usage", 2);
}

#[test]
fn the_check_does_not_lean_on_a_file_that_is_left_out() {
    let Some((project, github)) = FakeGitHub::hosting(shell_project()) else { return };
    project.write("src/tip", "2");
    project.run("begin");
    project.write("cases/tip", "2");
    project.check().is("PROCEED", &[]);
    publish(&project, "refused").says("test_broke").says("src/tip: changed before");
    project.json("-C src flow pr tip --include . --yes").ends("success");
    assert_eq!(published(&github), "A cases/tip A src/tip");
}

#[test]
fn the_work_of_earlier_tasks_is_not_taken_for_the_users() {
    let Some((project, github)) = FakeGitHub::hosting(shell_project()) else { return };
    project.write("diary", "1");
    project.run("begin");
    add_tip(&project);
    project.json("check --task").is("PROCEED", &[]);
    for _ in 0..2 {
        assert_eq!(project.json("begin").json["task"]["opened"], true);
    }
    publish(&project, "created");
    assert_eq!(published(&github), "A cases/tip A src/tip");
}

#[test]
fn a_secret_in_any_commit_that_would_be_pushed_is_refused() {
    let Some((project, github)) = shop() else { return };
    project.sh(
        "echo A=1 >.env; git add .env; git commit -qm Oops; git rm -q .env; git commit -qm Undo",
    );
    project.json("flow pr tip --yes").fails_as("secret", 2).says(".env");
    assert_eq!(github.writes(), [""; 0]);
    project.json("flow pr tip --yes --include .env").ends("success");
}

#[test]
fn files_of_every_kind_are_committed_as_git_itself_would() {
    let project = shell_project();
    project
        .sh("mkdir far; echo 1 | tee far/away local swap >gone; git init -q inner; echo 1 >inner/a
         git -C inner add a; git -C inner commit -qm Inner; git add -A 2>&1; git commit -qm More");
    let Some((project, github)) = FakeGitHub::hosting(project) else { return };
    github.advance("main");
    project.sh(r#"git switch -qc work; git commit -q --allow-empty -m Mine
         git pull -q --no-rebase --no-edit ../hub/shop.git main
         git sparse-checkout set src cases; git config core.autocrlf input
         git config core.fileMode false; git update-index --assume-unchanged local
         echo 2 | tee local >inner/a; rm gone swap; mkdir swap; echo 1 >swap/file
         printf 'a\r\n' >dos; chmod +x dos; echo 1 >"$(printf 'caf\351\nx')"; echo 1 >':(top)*'"#);
    let ran = publish(&project, "created");
    assert_eq!(ran.each("/details/left_out", "path"), ["inner/a", "local"]);
    assert_eq!(published(&github), r#"A :(top)* A "caf\351\nx" A dos D gone D swap A swap/file"#);
    assert_eq!(github.git("ls-tree --format=%(objectmode),%(objectsize) feat/tip dos"), "100644,2");
    assert_eq!(project.sh("git status --porcelain --ignore-submodules"), "");
}

#[test]
fn names_from_tests_and_specs_stay_text_in_the_body() {
    let Some((project, github)) = shop() else { return };
    project.write(SPEC, "Ask @octocat; closes #7 <img src=x>");
    let runner = "echo \"<testsuite><testcase name='fixes #12 @acme/all \\`&lt;b>'/></testsuite>\" >\"$TRUEGREEN_OUT/more.xml\"\n";
    project.append("run.sh", runner);
    publish(&project, "created");
    let body = the_pull(&github)["body"].as_str().unwrap().to_owned();
    assert!(body.contains("Ask `@octocat;` closes `#\u{2060}7` `<img` `src=x>`"), "{body}");
    assert!(body.contains("fixes #\u{2060}12 @acme/all `<b> ``\n"), "{body}");
    assert_eq!(github.git("log -1 --format=%B feat/tip"), "feat: tip");
}

#[test]
fn no_hook_test_helper_or_record_gets_the_token() {
    let Some((project, github)) = shop() else { return };
    let project = project.with_env("COPY", format!("Bearer {TOKEN}"));
    let spy = "{ echo \"$0 $*\"; env; } >>\"$OUTSIDE/seen\"\n";
    project.append("run.sh", spy);
    for name in ["post-checkout", "pre-commit", "reference-transaction"] {
        hook(&project, name, spy);
    }
    let ask = "echo \"url=$2\" | git credential fill >>\"$OUTSIDE/seen\"; true";
    hook(&project, "pre-push", &format!("{spy}{ask}"));
    project.sh("git config --global credential.helper store");
    let ran = publish(&project, "created");
    assert!(github.writes().contains(&"push".to_owned()));

    let seen = std::fs::read_to_string(project.outside("seen")).unwrap();
    assert!(["run.sh", "pre-commit", "pre-push"].iter().all(|spy| seen.contains(spy)));
    assert!(!(ran.stdout + &ran.stderr).contains(TOKEN));
    assert_eq!(project.sh(&format!("grep -rlF {TOKEN} \"$OUTSIDE\" || true")), "");
}

#[test]
fn the_users_own_credentials_come_first_and_are_never_shown() {
    let Some((project, github)) = shop() else { return };
    let url = github.web.replace("//", &format!("//dev:{TOKEN}@"));
    project.sh(&format!("git remote set-url origin {url}/acme/shop"));
    hook(&project, "pre-push", "test -z \"$TRUEGREEN_LOGIN\"");
    let ran = publish(&project, "created");
    assert!(!(ran.transcript() + &ran.stdout + &ran.stderr).contains(TOKEN));
}

#[test]
fn gh_and_the_device_flow_each_serve_for_a_token() {
    let Some((project, github)) = shop() else { return };
    let project = project.with_env("GITHUB_TOKEN", "");
    project.json("flow pr tip --yes").fails_as("github_auth", 2).says("gh auth login");
    project.sh(&format!("echo {TOKEN} >../gh-token"));
    publish(&project, "created");
    let host = github.web.trim_start_matches("http://");
    assert_eq!(
        project.sh("rm ../gh-token; sort -u ../gh-calls"),
        format!("auth token --hostname {host}")
    );

    let project = project.with_env("GITHUB_CLIENT_ID", APP);
    publish(&project, "existing").says("enter the code WDJB-MJHT");
    assert!(!publish(&project, "existing").stderr.contains("WDJB-MJHT"));
    let holders = project.sh(&format!("grep -rlF {TOKEN} \"$OUTSIDE\""));
    assert!(
        holders.ends_with(&format!("/github/{host}.token")) && !holders.contains('\n'),
        "{holders}"
    );
}

#[test]
fn what_cannot_be_published_is_named_before_anything_is_done() {
    Project::folder(&[]).json("flow pr tip").fails_as("usage", 2).says("Git repository");
    shell_project().json("flow pr tip").fails_as("remote", 2).says("git remote add");
    let Some((project, github)) = FakeGitHub::hosting(shell_project()) else { return };
    publish(&project, "refused").says("no change to propose");
    add_tip(&project);
    project.json("flow pr").ends("waiting").says("What is the feature called?");
    super::kit::answer(&project, &["Big Tip"]).says("to feat/big-tip");
    for (arguments, code) in
        [("--spec no.md", "spec"), ("--base no", "base"), ("--remote no", "remote")]
    {
        project.json(&format!("flow pr tip --yes {arguments}")).fails_as(code, 2);
    }
    project.sh("git switch -qc feat/tip; git commit -q --allow-empty -m Mine; git switch -q main");
    publish(&project, "refused").says("git switch feat/tip");
    project.sh("git rev-parse feat/tip >.git/MERGE_HEAD");
    project.json("flow pr tip --yes").fails_as("source_control", 2).says("a merge is in progress");
    assert_eq!(github.writes(), [""; 0]);
}
