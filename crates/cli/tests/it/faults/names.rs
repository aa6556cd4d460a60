//! Spaces, line breaks, leading dashes and bytes that are not UTF-8, wherever a name can have them.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use crate::harness::{Project, Ran};
use crate::samples::{PYTHON_SOURCE, PYTHON_TESTS, SHELL_FILES};

const AWKWARD: &[u8] = b"-a 'b\"\n$c";
const NOT_UTF8: &[u8] = b"caf\xE9";

/// Runs shell lines in the project, with `name` as `$NAME`.
fn with_name(project: &Project, name: &[u8], lines: &str) -> Ran {
    let mut shell = project.command("sh");
    shell.env("NAME", OsStr::from_bytes(name)).args(["-ec", lines]).output().unwrap().into()
}

/// A project whose folder, home and temporary folder all have the name.
struct Moved(Project, &'static [u8]);

impl Moved {
    fn new(name: &'static [u8]) -> Self {
        let project = Project::new(&SHELL_FILES);
        let lines = r#"mkdir "$HOME/$NAME" "$TMPDIR/$NAME"; cp -a . "$OUTSIDE/$NAME""#;
        assert_eq!(with_name(&project, name, lines).code, 0);
        Self(project, name)
    }

    fn sh(&self, lines: &str) -> Ran {
        let entry = r#"cd "$OUTSIDE/$NAME"; HOME=$HOME/$NAME TMPDIR=$TMPDIR/$NAME"#;
        with_name(&self.0, self.1, &format!("{entry}\n{lines}"))
    }

    fn json(&self, arguments: &str) -> Ran {
        self.sh(&format!("\"$TRUEGREEN\" {arguments} --json"))
    }
}

#[test]
fn a_project_and_a_home_may_have_any_name() {
    for name in [AWKWARD, NOT_UTF8] {
        let project = Moved::new(name);
        assert_eq!(project.json("begin").code, 0);
        project.sh("printf 20 > src/tax");
        for mode in ["", "TRUEGREEN_NO_MOUNT=1 TRUEGREEN_HOME=$HOME/other"] {
            let outputs =
                "--output junit=../a.xml --output sarif=../a.sarif --output html=../a.html";
            let ran = project.sh(&format!("{mode} \"$TRUEGREEN\" check --json {outputs}"));
            ran.is("STOP", &["test_broke"]).says("passed at the base");
        }
        assert_eq!(project.sh("ls \"$HOME/other/trees\" ../a.xml ../a.sarif ../a.html").code, 0);
        let status = project.json("status").is("STOP", &["test_broke"]);
        assert_eq!(project.json(&format!("explain {}", status.at("/violations/0/id"))).code, 0);
        project.json("audit").is("PROCEED", &[]);
        for command in ["init", "baseline show", "report", "install --host claude --scope global"] {
            let ran = project.json(command);
            assert!(ran.code == 0 && ran.json.is_object(), "{command}: {ran:#?}");
        }
    }
}

#[test]
fn what_hands_paths_to_an_agent_refuses_those_that_are_not_utf8() {
    let (awkward, not_utf8) = (Moved::new(AWKWARD), Moved::new(NOT_UTF8));
    for (command, code) in [("flow refine discount", 4), ("learn list", 0)] {
        assert_eq!(awkward.json(command).code, code);
        not_utf8.json(command).fails_as("usage", 2).says("not UTF-8");
    }
}

#[test]
fn hooks_find_the_program_in_a_folder_of_any_name() {
    let link = r#"{ ln "$TRUEGREEN" "$HOME" || cp "$TRUEGREEN" "$HOME"; } 2> /dev/null
        "$HOME/truegreen" install --host claude --git-hooks --json"#;
    Moved::new(NOT_UTF8).sh(link).fails_as("usage", 2).says("not UTF-8");

    let project = Moved::new(AWKWARD);
    assert_eq!(project.sh(link).code, 0);
    let settings = project.sh("cat .claude/settings.json");
    let start = settings.at("/hooks/SessionStart/0/hooks/0/command");
    let ran = project.sh(&format!("echo '{{\"session_id\": \"one\"}}' | {{ {start}\n}}; ls \"$HOME\"/.local/state/truegreen/trees/*/state/task-*"));
    assert_eq!(ran.code, 0, "{ran:#?}");
    assert_eq!(project.sh("printf 20 > src/tax; git commit -qam Break").says("test_broke").code, 1);
    assert_eq!(
        project
            .sh("git checkout -q .; \"$HOME/truegreen\" uninstall; git status --porcelain | wc -l")
            .stdout
            .lines()
            .last(),
        Some("0")
    );
}

#[test]
fn a_task_stays_on_a_branch_of_any_name() {
    for name in [&b"-a'b\"$c"[..], NOT_UTF8] {
        let project = Project::new(&SHELL_FILES);
        let lines = r#"git update-ref "refs/heads/$NAME" HEAD; git symbolic-ref HEAD "refs/heads/$NAME"
            git branch -qD main; "$TRUEGREEN" begin > /dev/null
            printf 20 > src/tax; git commit -qam Break; "$TRUEGREEN" check --json"#;
        with_name(&project, name, lines).is("STOP", &["test_broke"]).says("passed at the base");
    }
}

#[test]
fn a_test_file_of_any_name_is_run_placed_mutated_and_reproduced() {
    require!("pytest");
    for name in [AWKWARD, NOT_UTF8] {
        let project = Project::new(&[
            ("pytest.ini", "[pytest]\n"),
            ("shop.py", PYTHON_SOURCE),
            ("a_test.py", PYTHON_TESTS),
        ]);
        with_name(
            &project,
            name,
            r#"mv a_test.py "./${NAME}_test.py"; echo 'RATE = 1' > "./$NAME.py""#,
        );
        project.commit();

        project.edit("shop.py", "return 5", "return 2 + 3");
        let mutated = project.json("mutate").is("PROCEED", &[]);
        assert!(
            mutated.at("/summary").contains("caught")
                && !mutated.stdout.contains("\"survived\": 1"),
            "{}",
            mutated.stdout
        );

        project.edit("shop.py", "2 + 3", "6");
        with_name(
            &project,
            name,
            r#"sed -i 's/assert tax.*/pass/' "./${NAME}_test.py"; echo 'RATE = 2  # noqa' > "./$NAME.py""#,
        );
        let rules = ["test_broke", "check_weakened", "suppression_added"];
        let ran = project
            .json("check --output junit=../a.xml --output sarif=../a.sarif")
            .is("STOP", &rules);
        assert_eq!(ran.at("/violations/0/location/path"), ran.at("/violations/1/location/path"));
        with_name(&project, name, ran.at("/violations/0/reproduce")).says("_test.py F");
        assert_eq!(project.json("inspect ../a.xml").json["trouble"], serde_json::json!([]));
        assert_eq!(project.json("inspect ../a.sarif").json["trouble"], serde_json::json!([]));
    }
}
