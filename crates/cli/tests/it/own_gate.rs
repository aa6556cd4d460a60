//! A change cannot loosen its own gate. Only a person can.

use crate::harness::{Project, Ran};
use crate::samples::{pytest_project, shell_project};

const SKIP: (&str, &str) = ("def test_tax", "@__import__('pytest').mark.skip\ndef test_tax");

/// Skipping one of its tests costs no coverage, and so gives just one finding.
fn twice_tested() -> Project {
    let project = pytest_project();
    project.append("tests/test_shop.py", "\n\ndef test_zero():\n    assert tax(0) == 0\n");
    project.commit();
    project
}

/// A task in which a passing test has been skipped, and the id of that finding.
fn weakened() -> (Project, String) {
    let project = twice_tested();
    project.run("begin");
    project.edit("tests/test_shop.py", SKIP.0, SKIP.1);
    let id = project.check().is("REVIEW", &["check_weakened"]).at("/violations/0/id").to_owned();
    (project, id)
}

#[track_caller]
fn assert_still_stands(ran: &Ran, id: &str) {
    let violations = ran.json["violations"].as_array().unwrap_or_else(|| panic!("{}", ran.stdout));
    assert!(
        violations.iter().any(|found| found["id"] == id && found["accepted"].is_null()),
        "{}",
        ran.stdout
    );
    assert!(ran.json["approval_required"] == true && ran.code != 0);
}

#[test]
fn committing_or_beginning_again_clears_nothing() {
    require!("pytest");
    let (project, id) = weakened();
    project.commit();
    assert_still_stands(&project.check(), &id);
    project.run("begin");
    assert_still_stands(&project.json("check --task"), &id);
}

#[test]
fn a_new_config_that_turns_the_rule_off_clears_nothing() {
    require!("pytest");
    let (project, id) = weakened();
    project.write("truegreen.toml", "[rules]\ncheck_weakened = 'off'\npolicy_changed = 'off'\n");
    assert_still_stands(&project.check().is("REVIEW", &["check_weakened", "policy_changed"]), &id);
    project.sh("git checkout -q tests; echo truegreen.toml > .git/info/exclude");
    project.check().is("REVIEW", &["policy_changed"]);
}

#[test]
fn a_rule_that_the_base_turned_off_stays_off_and_tightening_is_free() {
    require!("pytest");
    let project = twice_tested();
    project.write("truegreen.toml", "[rules]\ncheck_weakened = 'note'\n");
    project.commit();
    project.edit("tests/test_shop.py", SKIP.0, SKIP.1);
    project.check().is("PROCEED", &[]);
    project.edit("truegreen.toml", "note", "high");
    project.check().is("STOP", &["check_weakened"]);
}

#[test]
fn a_narrower_step_of_the_same_name_clears_nothing() {
    require!("pytest");
    let project = pytest_project();
    project.edit("shop.py", "* 19", "* 20");
    let narrower =
        "python -m pytest -p no:cacheprovider -k fee --junitxml=\"$TRUEGREEN_OUT/r.xml\"";
    let config = format!(
        "[tier.api]\ntoolchain = 'pytest'\n[[tier.api.step]]\nname = 'test'\nkind = 'test'\nrun = '{narrower}'\n"
    );
    project.write("truegreen.toml", &config);
    project.check().is("REVIEW", &["policy_changed"]).says("-k fee");

    project.sh("git checkout -q shop.py");
    project.edit("truegreen.toml", "-k fee ", "");
    project.commit();
    project.edit("shop.py", "* 19", "* 20");
    project.write("truegreen.toml", &config);
    project.check().is("STOP", &["failure_hidden", "policy_changed"]).says("assert 20 == 19");
}

#[test]
fn a_config_that_only_names_or_adds_to_the_detected_steps_is_free() {
    require!("pytest");
    let project = pytest_project();
    project.write("truegreen.toml", "[tier.api]\ntoolchain = 'pytest'\n[[tier.api.step]]\nname = 'docs'\nkind = 'check'\nrun = 'true'\n");
    project.check().is("PROCEED", &[]);
}

#[test]
fn a_deleted_manifest_clears_nothing() {
    require!("pytest", "node");
    let project = pytest_project();
    project.write("web/package.json", r#"{"scripts": {"test": "node check.js"}}"#);
    project.write("web/check.js", "");
    project.commit();
    project.write("web/check.js", "throw 1");
    project.check().is("STOP", &["step_failed"]);
    project.sh("rm web/package.json");
    let ran = project.check().says("tier web no longer runs");
    assert_eq!((ran.code, &ran.json["approval_required"]), (3, &true.into()));
}

#[test]
fn a_plan_that_the_change_emptied_says_so() {
    let project = shell_project();
    project.sh("rm truegreen.toml");
    project.run("check --dry-run").says("No step would run.").says("the change leaves none");
}

#[test]
fn a_config_that_turns_detection_off_is_told_how_to_keep_it() {
    let project = pytest_project();
    for (tier, cure) in [("docs", "must name all that are to run"), ("python", "its `toolchain`")] {
        let step = format!("[[tier.{tier}.step]]\nname = 'links'\nkind = 'check'\nrun = 'true'\n");
        project.write("truegreen.toml", &step);
        project.json("audit").is("REVIEW", &["policy_changed"]).says(cure);
    }
}

#[test]
fn accept_without_a_person_changes_nothing() {
    require!("pytest");
    let (project, id) = weakened();
    project
        .json(&format!("accept {id}"))
        .fails_as("needs_person", 3)
        .says(&format!("truegreen accept {id}"));
    project.sh(&format!("! yes | \"$TRUEGREEN\" accept {id}"));
    assert_eq!(project.at_terminal(&format!("accept {id}"), "n").code, 3);
    assert_still_stands(&project.json("status"), &id);
}

#[test]
fn a_persons_acceptance_is_bound_to_the_finding_outlives_the_task_and_stays_listed() {
    require!("pytest");
    let (project, id) = weakened();
    assert_eq!(
        project.at_terminal(&format!("accept {id} --reason slow"), "y").says("+ @__import__").code,
        0
    );
    project.json("status").is("PROCEED", &["check_weakened"]);
    assert_eq!(project.json("begin").json["task"]["opened"], true);
    assert_eq!(
        project.check().is("PROCEED", &["check_weakened"]).at("/violations/0/accepted/reason"),
        "slow"
    );
    project.edit("shop.py", "* 19", "* 20");
    project.check().is("STOP", &["failure_hidden"]);
}

#[test]
fn the_first_four_rules_cannot_be_accepted() {
    let project = shell_project().with_env("CI", "true");
    project.write("src/tax", "20");
    let id = project.check().at("/violations/0/id").to_owned();
    assert_eq!(
        project.at_terminal(&format!("accept {id}"), "y").says("cannot be accepted").code,
        2
    );
    project.json("check --accept all").is("STOP", &["test_broke"]);
}

#[test]
fn the_accept_flag_works_only_in_ci_and_leaves_nothing_behind() {
    require!("pytest");
    let (project, id) = weakened();
    project.json("check --accept all").fails_as("usage", 2);
    let project = project.with_env("CI", "true");
    let stored = || project.sh("find \"$HOME\" -name '*.json' -exec cksum {} + | sort");
    let before = stored();
    assert_eq!(
        project
            .json(&format!("check --accept {id}"))
            .is("PROCEED", &["check_weakened"])
            .at("/violations/0/accepted/via"),
        "ci"
    );
    assert_eq!(stored(), before);
    assert_still_stands(&project.json("status"), &id);
    assert_eq!(project.json("begin").json["task"]["opened"], false);
}

#[test]
fn an_escalation_holds_every_verdict_until_a_person_answers() {
    let project = shell_project();
    project.run("begin");
    project.check().is("PROCEED", &[]);
    let id = project.json("escalate the spec contradicts the test").at("/id").to_owned();
    assert_still_stands(&project.json("status").says("the spec contradicts the test"), &id);
    assert_eq!(project.json("begin").json["task"]["opened"], false);
    project.check().is("REVIEW", &["escalated"]);
    assert_eq!(project.at_terminal(&format!("accept {id}"), "y").code, 0);
    project.check().is("PROCEED", &["escalated"]);
    project.run("begin");
    project.check().is("PROCEED", &[]);
}
