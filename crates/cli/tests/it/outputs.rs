//! `--output` and `report`.

use serde_json::Value;

use crate::harness::Project;
use crate::samples::{SHELL_FILES, one_step, shell_project};

pub(crate) const HOSTILE_NAME: &str =
    "::error::boom <img src=x onerror=alert(1)> **bold** [a](b) @team ##[group]x";

const EVERY_FORMAT: &str = "--output json=out/v.json --output markdown=v.md --output junit=v.xml \
                            --output sarif=v.sarif --output html=v.html";
const EVERY_FILE: [&str; 5] = ["out/v.json", "v.md", "v.xml", "v.sarif", "v.html"];

/// Its one test has that name and a terminal escape, and has just broken.
pub(crate) fn hostile_project() -> Project {
    let name = HOSTILE_NAME.replace('<', "&lt;") + "&#27;[2J";
    let project = one_step("test", "cp results \"$TRUEGREEN_OUT/r.xml\"", "");
    project
        .write("results", &format!("<testsuite><testcase name='{name}'></testcase></testsuite>"));
    project.commit();
    project.edit("results", "</testcase>", "<failure>no\n::add-mask::e</failure></testcase>");
    project
}

#[test]
fn outputs_in_the_project_keep_the_receipt_and_are_no_part_of_the_next_change() {
    let unversioned = Project::folder(&SHELL_FILES);
    unversioned.run("begin");
    for project in [shell_project(), unversioned] {
        project.write("src/tax", "20");
        project.write("v.md", "left by a run on another machine");
        let ran = project.json(&format!("check {EVERY_FORMAT}")).is("STOP", &["test_broke"]);
        assert_eq!(project.read("out/v.json"), ran.stdout);
        assert!(EVERY_FILE.iter().all(|file| project.read(file).contains("STOP")));
        let read_back = project.json("inspect v.xml").json;
        assert_eq!([&read_back["passed"], &read_back["failed"]], [1, 1]);

        project.json("status").is("STOP", &["test_broke"]);
        let changed = || project.json("check --dry-run").json["changed_files"].to_string();
        assert_eq!(changed(), r#"["src/tax"]"#);
        project.append("v.md", "now it is somebody's own");
        assert_eq!(changed(), r#"["src/tax","v.md"]"#);
    }
}

#[test]
fn a_bad_format_or_path_is_refused_before_anything_runs_or_is_removed() {
    let project = one_step("check", "touch \"$OUTSIDE/ran\"", "");
    project.write("old.json", "kept");
    for (output, why) in [
        ("pdf=a.pdf", "`pdf` is no format; the formats are json, markdown, junit, sarif and html"),
        ("a.html", "write it as FORMAT=PATH"),
        ("html=", "its PATH is empty"),
        ("html=-", "/dev/stdout"),
        ("html=.", "is a directory"),
        ("html=new/", "is a directory"),
        ("html=data/a.html", "not a directory"),
        ("html=data", "it is a tracked file"),
        ("html=./old.json", "it is named twice"),
        ("html=s.json --merge s.json", "it is named twice"),
        ("html=a.html --dry-run", "cannot be used with"),
    ] {
        let ran = project.json(&format!("check --output json=old.json --output {output}"));
        ran.fails_as("usage", 2).says(why);
    }
    project.json("audit --history 1 --output json=old.json").fails_as("usage", 2);
    assert!(!project.outside("ran").exists());
    assert_eq!([project.read("old.json"), project.read("data")], ["kept", "one\n"]);
}

#[test]
fn a_run_with_no_verdict_leaves_no_earlier_output_to_pass_for_its_own() {
    let project = shell_project();
    project.json("check --output junit=../v.xml").is("PROCEED", &[]);
    project.write("truegreen.toml", "[");
    project.json("check --output junit=../v.xml").fails_as("config", 2);
    assert!(!project.outside("v.xml").exists());
}

#[test]
fn a_file_that_cannot_be_written_after_all_costs_neither_the_verdict_nor_the_others() {
    let project = one_step("check", "mkdir -p \"$OUTSIDE/v.html/inner\"", "");
    let ran = project.json("check --output html=../v.html --output json=../v.json");
    assert_eq!((ran.code, ran.at("/decision")), (2, "PROCEED"));
    ran.says("cannot write");
    assert!(project.outside("v.json").exists());
}

#[test]
fn a_path_starts_at_the_named_folder_and_may_be_a_link_or_a_stream() {
    let project = shell_project();
    project.sh("ln -s real.md ../link.md; cd /
        \"$TRUEGREEN\" -C \"$OUTSIDE/my shop\" audit --output md=../link.md --output sarif=/dev/stdout >\"$OUTSIDE/log\"
        cd \"$OUTSIDE\"; test -L link.md; grep -q PROCEED real.md; grep -q PROCEED log");
    project.run("audit --output sarif=/dev/stdout").says("\"version\": \"2.1.0\"");
}

#[test]
fn a_hostile_name_is_no_command_on_the_terminal_or_in_any_file() {
    let project = hostile_project();
    let checked = project.run(&format!("check {EVERY_FORMAT}")).says("\\::error::boom <img");
    let json = project.json("status");
    assert!(json.tests("broke")[0].starts_with(HOSTILE_NAME));
    let explained = project.run(&format!("explain {}", json.at("/violations/0/id")));
    let asked = project.run("ask did we break anything");
    let printed = [checked, json, explained, asked].map(|ran| ran.stdout + &ran.stderr);
    for text in printed.into_iter().chain(EVERY_FILE.map(|file| project.read(file))) {
        assert!(
            text.contains("@team") && !text.contains('\x1b') && !text.contains("##["),
            "{text}"
        );
        assert!(!text.lines().any(|line| line.trim_start().starts_with("::")), "{text}");
    }
    assert!(!project.at_terminal("status", "").says("@team").stdout.contains("\x1b[2J"));
}

#[test]
fn the_report_shows_the_lines_that_were_judged_and_says_that_the_files_have_changed() {
    let project = one_step("check", "test ! -e \"$OUTSIDE/edit\" || echo during >data", "");
    project.json("report").fails_as("no_result", 4);
    let page = |is_current: bool| {
        let ran = project.json("report");
        assert_eq!((ran.code, &ran.json["is_current"]), (0, &Value::from(is_current)));
        std::fs::read_to_string(ran.at("/path")).unwrap()
    };
    project.write("data", "judged\n");
    project.check();
    assert!(page(true).contains("<td>judged</td>"));
    assert_eq!(project.sh("git status --porcelain"), "M data");

    project.write("data", "later\n");
    let stale = page(false);
    assert!(stale.contains("<td>judged</td>") && stale.contains("Files have changed since"));
    assert!(!stale.contains("<td>later</td>"));

    project.sh("touch \"$OUTSIDE/edit\"");
    project.json("check").is("REVIEW", &["tree_changed"]);
    let edited = page(false);
    assert!(edited.contains("<td>later</td>") && edited.contains("Files were written during"));
}

#[test]
fn a_merged_a_reused_and_a_staged_verdict_have_their_tests_and_lines() {
    let project = shell_project();
    project.write("src/tax", "20");
    project.run("check --shard 1/2 --output json=s1.json");
    project.run("check --shard 2/2 --output json=s2.json");
    for flags in ["--merge s1.json s2.json", "--reuse", "--staged"] {
        if flags == "--staged" {
            project.sh("git add src && echo 21 >src/tax");
        }
        let ran = project.json(&format!("check {flags} --output html=v.html --output junit=v.xml"));
        ran.is("STOP", &["test_broke"]);
        assert!(project.read("v.html").contains("<td>20</td>"), "{flags}");
        assert!(project.read("v.xml").contains(r#"tests="2" failures="1""#), "{flags}");
    }
}

#[test]
fn credentials_are_left_out_of_what_is_made_to_be_passed_on() {
    let token = format!("ghp_{}", "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6");
    let project = shell_project();
    project.write("src/tax", &token);
    project.write(".env", "LEVEL=hush");
    project.json(&format!("check {EVERY_FORMAT}")).says(&token);
    for text in EVERY_FILE[1..].iter().map(|file| project.read(file)) {
        assert!(text.contains("REDACTED") && !text.contains(&token) && !text.contains("hush"));
    }
}

#[test]
fn runs_of_which_only_the_verdict_was_kept_still_make_a_report_and_a_trend() {
    let project = shell_project();
    project.sh("\"$TRUEGREEN\" check; \"$TRUEGREEN\" check
        find \"$HOME\" -name particulars.json -delete -o -name history.json -delete");
    let page = || project.sh("\"$TRUEGREEN\" report -o page.html; cat page.html");
    assert!(page().contains("changed lines were not kept") && page().contains("over 2 runs"));
    project.json("status").is("PROCEED", &[]);

    project.sh(
        "\"$TRUEGREEN\" check; rm -r \"$HOME\"/.local/state/truegreen/trees/*/runs/0000000[12]",
    );
    assert!(page().contains("over 3 runs"));
}
