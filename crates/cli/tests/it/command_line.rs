//! What the commands print, and what they exit with.

use crate::harness::Project;
use crate::samples::{one_step, shell_project};

/// Times and commits vary from run to run.
fn masked(text: &str) -> String {
    let mask = |word: &str| match word.as_bytes() {
        [b'0'..=b'9', .., b's'] if word.contains('.') => "TIME".to_owned(),
        [hash @ .., b','] if hash.len() == 7 && hash.iter().all(u8::is_ascii_hexdigit) => {
            "REV,".to_owned()
        }
        _ => word.to_owned(),
    };
    text.lines()
        .map(|line| line.split(' ').map(mask).collect::<Vec<_>>().join(" ") + "\n")
        .collect()
}

#[test]
fn the_decision_comes_first_and_a_pass_is_short() {
    let project = shell_project();
    assert_eq!(
        masked(&project.run("check").stdout),
        "PROCEED  2 tests passed\nshop    ✓ test TIME\nbase    REV, the current revision\n\
         note    not measured: coverage: no step wrote a coverage report\n"
    );
    project.write("src/tax", "20");
    let id = project.check().at("/violations/0/id").to_owned();
    let expected = format!(
        "STOP  1 test broke

test_broke  {id}
  cases > tax fails, and passed at the base
  │ got 20
  $ sh run.sh

shop    ✗ test TIME
tests   1 passed, 1 failed
base    REV, the current revision
next    Fix the code so that the broken tests pass, then check again.
next    For the evidence and log, run: truegreen explain {id}
"
    );
    assert_eq!(masked(&project.run("check").stdout), expected);
}

#[test]
fn a_terminal_gets_progress_and_colour_unless_no_color_is_set() {
    let project = one_step("check", "sleep 0.3", "");
    let has_colour = |shown: &str| {
        shown.split("\x1b[").skip(1).any(|code| {
            code.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';').starts_with('m')
        })
    };
    assert!(has_colour(&project.at_terminal("check", "").says("shop only").stdout));
    assert!(!has_colour(
        &project.with_env("NO_COLOR", "1").at_terminal("check", "").says("PROCEED").stdout
    ));
}

#[test]
fn a_projects_output_cannot_drive_the_terminal() {
    let project =
        one_step("check", r"printf '\033]0;title\007\033[2Jhello\r'; grep -q one data", "");
    project.write("data", "two");
    let shown = project.truegreen("check").env("CLICOLOR_FORCE", "1").output().unwrap().stdout;
    let shown = String::from_utf8(shown).unwrap();
    assert!(
        shown.contains("hello")
            && !["\x1b]", "\x1b[2J", "\r"].iter().any(|code| shown.contains(code)),
        "{shown:?}"
    );
}

#[test]
fn fail_on_changes_only_the_exit_code_of_review() {
    let project = shell_project();
    project.write("src/tax", "20");
    assert_eq!(project.run("check --fail-on stop").code, 1);
    project.commit();
    assert_eq!(
        ["review", "approval", "stop"]
            .map(|level| project.run(&format!("check --fail-on {level}")).code),
        [3, 0, 0]
    );
}

#[test]
fn status_answers_only_for_this_very_tree_and_runs_nothing() {
    let project = one_step("check", "echo ran >> \"$OUTSIDE/runs\"", "");
    project.json("status").fails_as("no_result", 4);
    project.write("data", "two\n");
    project.check();
    project.commit();
    for command in ["status", "check --reuse"] {
        assert_eq!(
            project.json(command).is("PROCEED", &[]).json["tiers"][0]["steps"][0]["reused"],
            true
        );
    }
    assert_eq!(project.sh("cat \"$OUTSIDE/runs\""), "ran");
    project.write("untracked", "");
    project.json("status").fails_as("no_result", 4);
}

#[test]
fn a_narrower_older_or_differently_equipped_run_never_stands_in() {
    let project = shell_project();
    project.append(
        "truegreen.toml",
        "[[tier.docs.step]]\nname = 'links'\nkind = 'check'\nrun = 'true'\nprofile = 'fast'\n",
    );
    project.write(".gitignore", ".env\n");
    project.commit();
    project.sh("git switch -qc work; printf 20 > src/tax; git commit -qam Break");
    for narrower in ["--tier docs", "--profile fast", "--base HEAD"] {
        assert_ne!(project.run(&format!("check {narrower}")).code, 1);
        project.json("status").fails_as("no_result", 4).says("narrower");
    }
    project.check();
    project.json("status").is("STOP", &["test_broke"]);
    project.write(".env", "A=1");
    project.json("status").fails_as("no_result", 4).says("tools");
    project.check();
    project.sh(r#"for run in "$HOME"/.local/state/truegreen/trees/*/runs/*/run.json; do sed -i.old 's/"digest":"[0-9a-f]*",//; s/"finished_at":"20../"finished_at":"2001/' "$run"; done"#);
    project.json("status").fails_as("no_result", 4).says("over an hour");
}

#[test]
fn a_wider_run_stands_in_only_while_its_tools_are_the_same() {
    let project = one_step("check", "test ! -e .env", "");
    let slow = "[[tier.slow.step]]\nname = 'all'\nkind = 'check'\nrun = 'true'\nprofile = 'full'\n";
    project.append("truegreen.toml", slow);
    project.write(".gitignore", ".env\n");
    project.commit();
    project.json("check --profile full").is("PROCEED", &[]);
    project.json("status").is("PROCEED", &[]);
    project.write(".env", "A=1");
    project.json("status").fails_as("no_result", 4).says("tools");
    assert_eq!(project.json("check --reuse").at("/status"), "FAIL");
}

#[test]
fn explain_shows_a_finding_or_a_rule() {
    let project = shell_project();
    project.write("src/tax", "20");
    let ran = project.check();
    let id = ran.at("/violations/0/id");
    project
        .run(&format!("explain {id}"))
        .says("got 20")
        .says("$ sh run.sh")
        .says(ran.at("/violations/0/log"));
    assert_eq!(project.json(&format!("explain {id}")).at("/rule"), "test_broke");
    project.run("explain no_evidence").says("time-out").says("cannot be turned off");
    project.json("explain ffffffff").fails_as("usage", 2);
}

#[test]
fn a_state_folder_that_cannot_be_written_costs_only_the_receipt() {
    let project = shell_project().with_env("TRUEGREEN_HOME", "/dev/null/state");
    project.check().is("PROCEED", &[]).says("no receipt was kept");
}

#[test]
fn usage_errors_are_json_when_json_was_asked_for() {
    let project = shell_project();
    project.json("check --nonsense").fails_as("usage", 2).says("--nonsense");
    project.json("check --tier web").fails_as("usage", 2).says("the tiers are: shop");
    project.json("-C nowhere check").fails_as("io", 2).says("nowhere");
}

#[test]
fn the_demo_is_a_real_check_and_leaves_nothing() {
    require!("python3");
    let project = Project::folder(&[]);
    let ran = project.json("demo");
    assert_eq!(
        (ran.code, ran.each("/violations", "rule")),
        (0, vec!["test_broke", "still_failing"])
    );
    assert_eq!(project.sh("find . \"$TMPDIR\" \"$HOME\" -mindepth 1"), "");
}

#[test]
fn completions_name_the_commands() {
    Project::folder(&[]).run("completions bash").says("--dry-run");
}
