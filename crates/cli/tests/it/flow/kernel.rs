//! What every workflow shares, through the binary.

use serde_json::json;

use super::kit::{DRIVERS, Driver, Story, answer, prompt, saying, turns, writing};
use crate::harness::{Project, Ran, repository};
use crate::samples::one_step;
use crate::supervisor::{WAITER, is_gone};

const NO_FINDINGS: &str = r#"{"findings": []}"#;

/// A change to review, in a project whose one check is `run`.
fn changed(run: &str) -> Project {
    let project = one_step("check", run, "");
    project.write("tax.py", "RATE = 19\n");
    project
}

fn review(project: &Project, driver: Driver, script: &str) -> Ran {
    Story::new().runs("reviewer", script).play(project, driver, &["review"])
}

#[test]
fn a_role_that_hangs_is_ended_with_all_that_it_started() {
    let project = changed("true");
    let story = Story::new().runs("reviewer", format!("trap '' TERM; {WAITER} & wait"));
    let ran = story.play(&project, Driver::Command, &["review", "--timeout", "2s"]);
    ran.ends("failed").says("gave no reply within 2 s");
    assert!(!project.outside("pid").exists() || is_gone(&project));
}

#[test]
fn a_role_that_crashes_is_no_reply_and_its_log_is_kept() {
    let project = changed("true");
    let script = saying(NO_FINDINGS) + "echo out of credit >&2; kill -9 $$";
    let ran = review(&project, Driver::Command, &script).ends("failed");
    assert!(ran.transcript().contains("    out of credit\n"), "{}", ran.transcript());
    assert_eq!(turns(&project), ["reviewer"]);
}

#[test]
fn prose_is_sent_back_once() {
    for driver in DRIVERS {
        let project = changed("true");
        review(&project, driver, "echo All is well.").ends("failed");
        assert_eq!(turns(&project), ["reviewer", "reviewer"]);

        let story = Story::new().says("reviewer", "All is well.").says("reviewer", NO_FINDINGS);
        story.play(&project, driver, &["review"]).ends("success");
        assert!(prompt(&project, "reviewer", 2).contains("one chance to correct"));
    }
}

#[test]
fn a_write_outside_the_permit_is_undone_and_the_user_is_told_where_it_went() {
    for driver in DRIVERS {
        let project = changed("true");
        let script =
            format!("echo 'RATE = 0' > \"$OUTSIDE/my shop/tax.py\"\n{}", saying(NO_FINDINGS));
        let ran = review(&project, driver, &script).ends("failed");
        assert_eq!(project.read("tax.py"), "RATE = 19\n");
        let patch = ran.at("/notes/0").rsplit(' ').next().unwrap();
        assert_eq!(project.sh(&format!("git apply {patch}; cat tax.py")), "RATE = 0");
    }
}

#[test]
fn a_role_may_run_the_gate_but_not_steer_the_run() {
    let project = changed("true");
    let script = r#"cd "$OUTSIDE/my shop"
        for command in check 'flow answer {}' 'flow abort' 'flow next' 'flow review'; do
            "$TRUEGREEN" $command >&2 && echo 0 || echo $?
        done > "$OUTSIDE/codes"
    "#;
    review(&project, Driver::Command, &(script.to_owned() + &saying(NO_FINDINGS))).ends("success");
    assert_eq!(project.sh("xargs < \"$OUTSIDE/codes\""), "0 75 75 75 75");
}

#[test]
fn no_token_reaches_an_agent_a_test_or_the_records() {
    let token = "a-token-of-no-known-shape";
    let mut project = changed("env >> \"$OUTSIDE/env\"");
    for name in ["GITHUB_TOKEN", "GH_TOKEN", "GITHUB_PAT"] {
        project = project.with_env(name, token);
    }
    let project = project.with_env("REMOTE", format!("https://x:{token}@example.com/shop"));
    project.append("tax.py", &format!("# {token}\n"));
    let script = format!("env >> \"$OUTSIDE/env\"; echo {token} >&2\n")
        + &saying(json!({"findings": [], "ideas": [token]}));
    let ran = review(&project, Driver::Command, &script).ends("success");

    let seen = std::fs::read_to_string(project.outside("env")).unwrap();
    assert!(seen.contains("TRUEGREEN_ROLE=reviewer") && seen.contains("TRUEGREEN_OUT="));
    for text in [seen, prompt(&project, "reviewer", 1), ran.transcript(), ran.stdout] {
        assert!(!text.contains(token), "{text}");
    }
}

#[test]
fn checks_against_a_checkpoint_leave_the_users_task_alone() {
    require!("pytest");
    let project = crate::samples::pytest_project();
    project.write("spec.md", "# Discount\n\n## Acceptance Criteria\n\n1. It takes 10 off.\n");
    project.run("begin");
    let receipt = project.json("check --task").json["receipt"].clone();

    let shop = super::shop::PYTEST;
    let red = shop.coding(&project, shop.stub) + &writing(&[(shop.test_file, shop.tests)]);
    let covered = json!({"items": [{"number": 1, "tests": ["test_takes_ten_off"]}]});
    let story = Story::new()
        .says("analyst", json!({"items": [{"number": 1, "class": "MISSING"}]}))
        .runs("test-writer", red + &saying(covered))
        .says("test-reviewer", json!({"problems": []}));
    story.play(&project, Driver::Command, &["tdd"]);
    assert_eq!(turns(&project).last().unwrap(), "implementer");

    // Had the task seen RED's failure, dropping that test would be a finding.
    project.sh("git checkout -q . && git clean -fdq tests");
    assert_eq!(project.json("status --task").json["receipt"], receipt);
    project.json("check --task").is("PROCEED", &[]);
}

#[test]
fn the_calling_agent_can_follow_the_text_word_for_word() {
    let project = changed("true");
    let ran = project.run("flow review").says("Start a fresh `truegreen-reviewer` subagent");
    assert_eq!(ran.code, 4);
    assert!(ran.stdout.starts_with("[PROGRESS] ") && ran.stdout.contains("+RATE = 19"));
    let from = ran.stdout.find("truegreen flow answer").unwrap();
    let lines: Vec<&str> = ran.stdout[from..].lines().take(3).collect();
    let line =
        lines.join("\n").replace("THE JSON", NO_FINDINGS).replace("truegreen", "\"$TRUEGREEN\"");
    assert!(project.sh(&line).contains("Transcript: "));
}

#[test]
fn an_answer_that_cannot_be_read_costs_no_chance() {
    let project = changed("true");
    project.json("flow next").fails_as("no_run", 2);
    project.json("flow review --agent nobody").fails_as("usage", 2);
    project.json("flow review --timeout 0").fails_as("usage", 2);
    project.json("flow review").ends("waiting");
    answer(&project, &[]).fails_as("usage", 2).says("no answer was given");
    answer(&project, &["--file", "absent"]).fails_as("usage", 2).says("cannot read");
    assert_eq!(project.json("flow show").json["assignment"]["is_correction"], false);

    let utf16 = format!("\u{feff}{NO_FINDINGS}\r\n");
    let utf16: Vec<u8> = utf16.encode_utf16().flat_map(u16::to_le_bytes).collect();
    std::fs::write(project.outside("reply"), utf16).unwrap();
    answer(&project, &["--file", "../reply"]).ends("success");
}

#[test]
fn the_published_schema_fits_every_state() {
    let project = changed("true");
    let published = std::fs::read_to_string(repository().join("schemas/flow.json")).unwrap();
    let published = serde_json::from_str(&published).unwrap();
    let steps = ["refine", "abort", "review", "answer {\"findings\":[]}"];
    for (step, state) in steps.into_iter().zip(["waiting", "aborted", "waiting", "success"]) {
        let ran = project.json(&format!("flow {step}"));
        assert_eq!(ran.at("/state"), state);
        jsonschema::validate(&published, &ran.json).unwrap();
    }
    assert!(!jsonschema::is_valid(&published, &json!({"schema": 1})));
}

#[test]
fn every_built_in_prompt_can_be_copied_into_a_project() {
    let project = changed("true");
    project.sh(r#"mkdir -p .truegreen/prompts
        for name in $("$TRUEGREEN" flow prompts); do
            "$TRUEGREEN" flow prompts $name > .truegreen/prompts/$name.md
        done
        echo 'Mind the rounding.' >> .truegreen/prompts/review.md
        git add .truegreen; git commit -qm Prompts"#);
    review(&project, Driver::Command, &saying(NO_FINDINGS)).ends("success").says("are in use");
    assert!(prompt(&project, "reviewer", 1).contains("Mind the rounding."));
}
