//! The `[vcs]` table. A revision here is a folder beside the project, and each preset's program is
//! a stand-in that answers as its documentation says.

use super::*;
use crate::samples::SHELL_FILES;

const COMMANDS: &str = r#"
[vcs]
root = 'echo "$OUTSIDE"'
revision = "cat revisions/current"
export = 'cp -R "revisions/$TRUEGREEN_REV" "$TRUEGREEN_OUT/my shop"'
ignore = ["*.log"]
"#;

const COMMIT: &str = r#"mkdir -p ../revisions && next=$(ls ../revisions | wc -l | tr -d ' ')
    cp -R . "../revisions/$next" && echo "$next" >../revisions/current"#;

const PIJUL: &str = r#"case "$*" in
  'log --state --limit 1') printf 'Change X\nAuthor: dev\nDate: today\nState: %s\n\n    Change\n\n' "$now" ;;
  'archive --state '*' -o '*) tar -czf "$5" -C "../revisions/$3" . ;;
  *) exit 2 ;;
esac"#;

const PERFORCE: &str = r#"case "$*" in
  '-ztag changes -m1 ./...#have') printf '... change %s\n... status submitted\n\n' "$now" ;;
  '-ztag where ./...') printf '... depotFile //depot/shop/...\n... clientFile //dev/...\n... path %s/...\n\n' "$PWD" ;;
  'print -q -o '*'/... //depot/shop/...@'*) cp -R "../revisions/${5#*@}" "${4%/...}" ;;
  *) exit 2 ;;
esac"#;

const UNITY: &str = r#"case "$*" in
  'status --header --machinereadable --fieldseparator=|') echo "STATUS|$now|shop|local" ;;
  'ls / --tree=cs:'*' --recursive --format={type}|{path}')
    cd "../revisions/${3#*:}" && find . -type d | sed 's/^\./dir|/' && find . -type f | sed 's/^\./txt|/' ;;
  'cat serverpath:/'*) path=${2#serverpath:} && cp "../revisions/${2#*#cs:}${path%#*}" "${3#--file=}" ;;
  *) exit 2 ;;
esac"#;

fn with_stand_in(project: Project, program: &str, script: &str) -> Project {
    project.write(
        &format!("../bin/{program}"),
        &format!("#!/bin/sh\nnow=$(cat ../revisions/current)\n{script}\n"),
    );
    let path = project.sh("chmod +x ../bin/* && echo \"$OUTSIDE/bin:$PATH\"");
    project.with_env("PATH", path)
}

fn with_commands() -> Project {
    let project = Project::folder(&SHELL_FILES);
    project.append("truegreen.toml", COMMANDS);
    project.sh(COMMIT);
    project
}

#[test]
fn commands_and_each_preset_tell_the_story() {
    require!("pytest");
    for (file, text, program, script) in [
        ("truegreen.toml", COMMANDS, "unused", ""),
        (".pijul/pristine/db", "", "pijul", PIJUL),
        ("truegreen.toml", "[vcs]\npreset = 'perforce'\n", "p4", PERFORCE),
        (".plastic/plastic.workspace", "", "cm", UNITY),
    ] {
        let project = with_stand_in(shop(), program, script);
        project.write(file, text);
        project.sh(COMMIT);
        STORY
            .tell_with(&project, || _ = project.sh(COMMIT))
            .has_base(if program == "cm" { "cs:0" } else { "0" }, "head");
        project.json("audit --base 0").is("PROCEED", &[]).has_base("0", "explicit");
        project.json("audit --history 1").fails_as("usage", 2).says("list of revisions");
    }
}

#[test]
fn a_change_cannot_choose_its_own_base() {
    for first in ["begin", "audit"] {
        let project = with_commands();
        project.json(first);
        project.write("src/tax", "20");
        project.edit("truegreen.toml", r#""revisions/$TRUEGREEN_REV""#, r#""my shop""#);
        let checked = project.json("check").is("STOP", &["test_broke", "policy_changed"]);
        checked.says("the earlier table stays in force");

        project.write("truegreen.toml", SHELL_FILES[0].1);
        project.json("check").is("STOP", &["test_broke", "policy_changed"]);
    }
}

#[test]
fn a_commit_launders_nothing_and_a_new_task_takes_the_new_table() {
    let project = with_commands();
    project.json("begin");
    project.write("src/tax", "20");
    project.sh(COMMIT);
    project.json("check").is("STOP", &["test_broke"]).has_base("0", "task");

    project.edit("truegreen.toml", "cat revisions/current", "echo 0");
    assert_eq!(project.json("begin").json["task"]["opened"], false);
    assert_eq!(project.at_terminal("begin --reset", "y").code, 0);
    assert_eq!(project.json("audit --task").at("/receipt/base/rev"), "0");
}

#[test]
fn a_command_that_fails_hangs_or_writes_nothing_is_an_error_that_names_it() {
    for (from, to, message) in [
        ("cat revisions/current", "absent-vcs id", "absent-vcs"),
        (
            "cat revisions/current\"",
            "sleep 600\"\ntimeout = '1s'",
            "`sleep 600` gave no answer within 1 s",
        ),
        ("cat revisions/current", "absent-vcs id | head -1", "absent-vcs: "),
        ("cp -R", "true", "wrote no file"),
        ("export = 'cp -R", r#"export = 'mkdir -p "$TRUEGREEN_OUT/top/my shop" #"#, "/top, and"),
        ("echo \"$OUTSIDE\"", "echo /nowhere", "does not hold the project"),
    ] {
        let project = with_commands();
        project.edit("truegreen.toml", from, to);
        project.json("check").fails_as("source_control", 2).says(message);
    }
    let broken = with_commands();
    broken.edit("truegreen.toml", "revision =", "revisoin =");
    broken.json("begin").fails_as("config", 2);
}

#[test]
fn a_program_that_hangs_is_an_error_that_names_it() {
    let project = with_stand_in(Project::folder(&SHELL_FILES), "hg", "exec sleep 600");
    project.write(".hg/requires", "");
    project.append("truegreen.toml", "[vcs]\ntimeout = '1s'\n");
    project.json("check").fails_as("source_control", 2).says("`hg` gave no answer within 1 s");
}
