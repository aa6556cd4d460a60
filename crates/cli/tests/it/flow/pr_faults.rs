//! `flow pr` when GitHub, Git or a hook fails on the way.

use serde_json::json;

use super::pr::{hook, publish, shop, standing, the_pull};
use crate::fake_github::Fault;
use crate::harness::{Project, Ran};

fn commits(project: &Project) -> String {
    project.sh("git log --format=%s main..feat/tip")
}

#[test]
fn a_bad_token_or_a_long_limit_stops_it_before_anything_is_done() {
    let Some((project, github)) = shop() else { return };
    let before = standing(&project);
    for (fault, code) in
        [(Fault::Status(401), "github_auth"), (Fault::PrimaryLimit(3000), "github_rate_limit")]
    {
        github.fail("GET pulls", 1, fault);
        project.json("flow pr tip --yes").fails_as(code, 2);
    }
    assert_eq!((standing(&project), github.writes()), (before, vec![]));
}

#[test]
fn passing_faults_and_lost_replies_still_give_one_pull_request() {
    let Some((project, github)) = shop() else { return };
    github.fail("GET repository", 1, Fault::PrimaryLimit(0));
    github.fail("GET pulls", 1, Fault::Status(503));
    github.fail("push", 1, Fault::ErrorAfter);
    github.fail("POST pulls", 1, Fault::SecondaryLimit(Some(1)));
    github.fail("POST pulls", 1, Fault::DroppedAfter);
    github.fail("POST labels", 1, Fault::DroppedAfter);
    publish(&project, "created").says("rate limit is reached");
    assert_eq!(the_pull(&github)["labels"][0]["name"], "automatically-generated");
}

#[test]
fn each_step_that_fails_says_what_is_done_and_the_same_command_goes_on() {
    let Some((project, github)) = shop() else { return };
    let fails =
        |words| publish(&project, "unfinished").says(words).says("run the same command again");
    hook(&project, "pre-commit", "echo 'lint says no' >&2; exit 1");
    fails("Nothing was committed").says("lint says no");
    assert_eq!(
        project.sh("rm .git/hooks/pre-commit; git status --porcelain"),
        "?? cases/tip\n?? src/tip"
    );

    github.fail("push", 1, Fault::Status(500));
    fails("is committed to feat/tip, but not pushed");
    assert_eq!(project.sh("git status --porcelain"), "");
    github.set(json!({"has_drafts": false}));
    fails("Draft pull requests are not supported").says("/compare/main...feat/tip");
    github.set(json!({"has_drafts": true}));
    github.fail("POST pulls", 1, Fault::Status(401));
    fails("is pushed, but has no pull request");
    github.fail("POST issues/1/labels", 1, Fault::Status(422));
    fails("/pull/1 is open, but its label");

    assert_eq!(publish(&project, "existing").json["details"]["labelled"], true);
    assert_eq!(the_pull(&github)["labels"][0]["name"], "automatically-generated");
    assert_eq!(commits(&project), "feat: tip");
}

#[test]
fn going_on_after_the_push_takes_the_same_options_and_finds_the_same_spec() {
    let Some((project, github)) = shop() else { return };
    project
        .sh("mkdir specs; echo Thanks the staff. >specs/gratuity.md; echo A=1 | tee .env >.npmrc");
    github.fail("POST pulls", 1, Fault::Status(422));
    for state in ["failed", "success"] {
        project.json("flow pr tip --yes --include .npmrc").ends(state);
    }
    assert!(the_pull(&github)["body"].as_str().unwrap().contains("Thanks the staff."));
}

#[test]
fn what_a_hook_or_a_step_has_changed_is_not_pushed_until_it_is_checked() {
    let Some((project, github)) = shop() else { return };
    let runner = project.read("run.sh");
    project.append("run.sh", "echo more >>notes.md\n");
    project.write("notes.md", "");
    publish(&project, "refused").says("notes.md changed during the check");
    project.write("run.sh", &runner);

    hook(&project, "pre-commit", "printf 20 >src/tax; git add src/tax");
    publish(&project, "unfinished").says("is not in the commit as it was checked");
    assert_eq!(project.sh("git status --porcelain"), "");
    publish(&project, "refused").says("test_broke");
    assert_eq!(github.writes(), [""; 0]);
}

#[test]
fn a_moved_base_is_fetched_and_a_moved_branch_is_never_overwritten() {
    let Some((project, github)) = shop() else { return };
    github.advance("main");
    github.fail("git info/refs", 1, Fault::MovedHead("main"));
    github.fail("push", 1, Fault::MovedHead("feat/tip"));
    let advice = "git pull --rebase --autostash origin feat/tip";
    publish(&project, "unfinished").says("somebody else has pushed").says(advice);
    publish(&project, "refused").says(advice);
    assert_eq!(github.git("log -1 --format=%s feat/tip"), "Add news");

    project.sh("git pull -q --rebase ../hub/shop.git feat/tip");
    github.fail("POST pulls", 1, Fault::MovedHead("feat/tip"));
    publish(&project, "created").says("which was not checked");
}

#[test]
fn a_run_that_is_killed_or_interrupted_after_its_commit_resumes() {
    for (signal, code) in [("KILL", -1), ("TERM", 143)] {
        let Some((project, github)) = shop() else { return };
        hook(&project, "post-commit", &format!("kill -{signal} $(cat \"$OUTSIDE/pid\")"));
        let line = "echo $$ >\"$OUTSIDE/pid\"; exec \"$TRUEGREEN\" flow pr tip --yes";
        let ran = Ran::from(project.command("sh").args(["-c", line]).output().unwrap());
        assert_eq!((ran.code, github.writes()), (code, vec![]), "{}", ran.stderr);
        assert_eq!(project.sh("git status --porcelain"), "", "the index must have the commit");
        publish(&project, "created");
        assert_eq!(
            (commits(&project), project.sh("git status --porcelain")),
            ("feat: tip".into(), "".into())
        );
    }
}

#[test]
fn a_commit_that_a_hook_refuses_leaves_what_was_staged() {
    let Some((project, _github)) = shop() else { return };
    project.sh("printf 1 >src/tip; git add src/tip; printf 2 >src/tip");
    let before = project.sh("git ls-files -s");
    hook(&project, "pre-commit", "exit 1");
    publish(&project, "unfinished");
    assert_eq!(project.sh("git ls-files -s"), before);
}

#[test]
fn a_verdict_that_is_of_an_earlier_commit_is_replaced() {
    let Some((project, github)) = shop() else { return };
    publish(&project, "created");
    project.sh("printf 1 | tee src/vat >cases/vat; git add .; git commit -q --amend --no-edit");
    publish(&project, "refused").says("git push --force-with-lease=feat/tip:");

    project.sh("git push -qf ../hub/shop.git feat/tip");
    github.fail("PATCH pulls/1", 1, Fault::Status(422));
    publish(&project, "unfinished");
    publish(&project, "updated");
    assert!(the_pull(&github)["body"].as_str().unwrap().contains("4 passed"));
    publish(&project, "existing");
}

#[test]
fn a_branch_that_was_squashed_is_not_proposed_again_unnoticed() {
    let Some((project, github)) = shop() else { return };
    publish(&project, "created");
    github.edit_pull(json!({"number": 1, "state": "closed", "merged_at": "2026-05-14T12:00:00Z"}));
    publish(&project, "refused").says("was merged in").says("/pull/1");

    project.write("notes.md", "More.");
    let asking = project.json("flow pr notes").ends("needs_person");
    asking.says("proposed again").says("git rebase --autostash --onto").says(" feat: tip");
}
