//! Source control other than Git, each system with its own program.

mod bases;
mod table;

use std::io::Write;
use std::process::Stdio;

use super::story::{Bug, Story};
use crate::harness::{Project, Ran};
use crate::samples::{PYTHON_SOURCE, PYTHON_TESTS};

/// Shell lines, for the project's root.
struct System {
    program: &'static str,
    init: &'static str,
    /// Records all that is not ignored.
    commit: &'static str,
    /// Makes the system ignore the file `$1` at the root.
    ignore: &'static str,
    /// The files that hold the history, and what the working tree stands on.
    data: &'static str,
}

const MERCURIAL: System = System {
    program: "hg",
    init: "hg init",
    commit: "hg commit -qAm Change",
    ignore: r#"echo "rootglob:$1" >>.hgignore"#,
    data: ".hg/store",
};
const SUBVERSION: System = System {
    program: "svn",
    init: r#"svnadmin create ../server && svn mkdir -qm Layout "file://$OUTSIDE/server/trunk" "file://$OUTSIDE/server/branches"
        svn checkout -q "file://$OUTSIDE/server/trunk" ."#,
    commit: "svn add -q --force . && svn commit -qm Change",
    ignore: r#"svn propset -q svn:ignore "$(svn propget svn:ignore . || true; echo "$1")" ."#,
    data: ".svn ../server",
};
const FOSSIL: System = System {
    program: "fossil",
    init: "fossil init ../shop.fossil && fossil open -f ../shop.fossil && fossil settings allow-symlinks on",
    commit: "fossil addremove --dotfiles && fossil commit --hash --no-warnings -m Change",
    ignore: r#"mkdir -p .fossil-settings && echo "$1" >>.fossil-settings/ignore-glob"#,
    data: ".fslckout ../shop.fossil",
};
const BREEZY: System = System {
    program: "brz",
    init: "brz init -q",
    commit: "brz add -q && brz commit -qm Change",
    ignore: r#"echo "./$1" >>.bzrignore"#,
    data: ".bzr",
};
const DARCS: System = System {
    program: "darcs",
    init: "darcs init -q && cp _darcs/prefs/boring .boring && darcs setpref boringfile .boring",
    commit: "darcs record -qla --ignore-times -m Change",
    ignore: r#"echo "^$1\$" >>.boring"#,
    data: "_darcs/hashed_inventory _darcs/patches _darcs/pristine.hashed",
};
const JUJUTSU: System = System {
    program: "jj",
    init: "jj git init --no-colocate",
    commit: "jj commit -m Change",
    ignore: r#"echo "/$1" >>.gitignore"#,
    data: ".jj",
};
const COLOCATED: System = System { init: "jj git init --colocate", data: ".jj .git", ..JUJUTSU };

const STORY: Story<'_> = Story {
    old: Bug { edit: ("shop.py", "return 5", "return 6"), breaks: "tests/test_shop.py::test_fee" },
    new: Bug { edit: ("shop.py", "* 19", "* 20"), breaks: "tests/test_shop.py::test_tax" },
    skip: ("tests/test_shop.py", "def test_tax", "@pytest.mark.skip\ndef test_tax"),
};

/// Fails at a base that lacks its ignored file, or the link, the mode or the awkward name.
const CONFTEST: &str = r#"import os
assert os.path.exists("settings.local") and os.access("run", os.X_OK)
assert os.path.islink("link") and os.path.exists("é b@1.txt")
"#;

fn shop() -> Project {
    let tests = format!("import pytest\n{PYTHON_TESTS}");
    with_user(Project::folder(&[
        ("pytest.ini", "[pytest]\n"),
        ("shop.py", PYTHON_SOURCE),
        ("tests/test_shop.py", &tests),
    ]))
}

fn with_user(project: Project) -> Project {
    let authors = ["HGUSER", "BRZ_EMAIL", "DARCS_EMAIL"].map(|it| (it, "dev <dev@example.com>"));
    let names = [("USER", "dev"), ("JJ_USER", "dev"), ("JJ_EMAIL", "dev@example.com")];
    authors.into_iter().chain(names).fold(project, |it, (name, value)| it.with_env(name, value))
}

impl System {
    fn adopt(&self, project: Project) -> Project {
        project.sh(self.init);
        project.sh(self.commit);
        project
    }

    fn ignore(&self, project: &Project, file: &str) {
        project.sh(&format!("set -- {file}\n{}", self.ignore));
    }

    /// Runs truegreen, and holds it to leaving the repository as it was.
    #[track_caller]
    fn reading(&self, project: &Project, arguments: &str) -> Ran {
        let state = || project.sh(&format!("find {} -type f -exec cksum {{}} + | sort", self.data));
        let (before, ran) = (state(), project.json(arguments));
        assert_eq!(state(), before);
        ran
    }

    fn tells_the_story(&self) {
        let project = shop();
        project.write("conftest.py", CONFTEST);
        project.sh("touch settings.local run 'é b@1.txt'; chmod +x run; ln -s shop.py link");
        project.sh(self.init);
        self.ignore(&project, "settings.local");
        project.sh(self.commit);
        let green = STORY.tell_with(&project, || _ = project.sh(self.commit));
        assert_eq!(green.at("/receipt/base/source"), "head");
    }

    fn holds_a_task_through_commits(&self) {
        let project = self.adopt(shop());
        let start = project.json("begin").at("/task/rev").to_owned();
        project.edit(STORY.new.edit.0, STORY.new.edit.1, STORY.new.edit.2);
        project.edit(STORY.skip.0, STORY.skip.1, STORY.skip.2);
        self.reading(&project, "audit").is("REVIEW", &["check_weakened"]);
        project.sh(self.commit);
        assert_eq!(project.json("begin").json["task"]["opened"], false);
        assert_eq!(project.json("status").code, 4);

        self.reading(&project, "check -C tests")
            .is("STOP", &["failure_hidden"])
            .has_base(&start, "task");
        project.json("status").is("STOP", &["failure_hidden"]);
        assert_eq!(stop_hook(&project).json["decision"], "block");
        let audit = self.reading(&project, &format!("audit --base {start}"));
        audit.is("REVIEW", &["check_weakened"]).has_base(&start, "explicit");
        project.json("audit --base nowhere").fails_as("base", 2);
        let history = self.reading(&project, "audit --history 2");
        assert_eq!(history.each("/commits", "decision"), ["REVIEW", "PROCEED"]);

        project.write("rates.py", "RATE = 20\n");
        self.ignore(&project, "rates.py");
        project.json("audit --task").says("now ignores 1 source file, such as rates.py");
    }

    fn is_missed_and_is_no_git(&self) {
        let project = self.adopt(shop());
        project.json("check --staged").fails_as("usage", 2).says("needs a Git repository");
        project.json("flow pr tip").fails_as("usage", 2).says("needs a Git repository");
        let project = project.with_env("PATH", "/nowhere");
        for command in ["check", "begin", "audit", "status"] {
            project
                .json(command)
                .fails_as("source_control", 2)
                .says(&format!("`{}` is not", self.program));
        }
    }
}

/// As an agent that works in a subfolder sends it.
fn stop_hook(project: &Project) -> Ran {
    let payload = serde_json::json!({"session_id": "one", "cwd": project.root.join("tests")});
    let mut hook = project.truegreen("hook claude stop");
    let mut hook = hook.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    hook.stdin.take().unwrap().write_all(payload.to_string().as_bytes()).unwrap();
    hook.wait_with_output().unwrap().into()
}

macro_rules! systems {
    ($($name:ident: $system:ident, $program:literal;)+) => {$(
        mod $name {
            #[test]
            fn tells_the_story() {
                require_all!($program, "pytest");
                super::$system.tells_the_story();
            }

            #[test]
            fn holds_a_task_through_commits() {
                require_all!($program, "pytest");
                super::$system.holds_a_task_through_commits();
            }
        }
    )+};
}

systems! {
    mercurial: MERCURIAL, "hg";
    subversion: SUBVERSION, "svn";
    fossil: FOSSIL, "fossil";
    breezy: BREEZY, "brz";
    darcs: DARCS, "darcs";
    jujutsu: JUJUTSU, "jj";
    jujutsu_beside_git: COLOCATED, "jj";
}

#[test]
fn a_missing_program_and_what_needs_git_are_named() {
    require_all!("hg", "svn", "fossil", "brz", "darcs", "jj");
    for system in [MERCURIAL, SUBVERSION, FOSSIL, BREEZY, DARCS, JUJUTSU] {
        system.is_missed_and_is_no_git();
    }
}

#[test]
fn a_damaged_checkout_is_an_error_and_never_a_new_one() {
    require_all!("hg", "svn");
    for (system, damage, arguments, message) in [
        (MERCURIAL, "rm .hg/dirstate", "audit", "none of the repository's revisions"),
        (MERCURIAL, "rm .hg/store/00changelog.*", "audit", "none of the repository's revisions"),
        (MERCURIAL, "rm .hg/requires", "audit", "`hg log` failed"),
        (SUBVERSION, "rm .svn/wc.db", "audit", "`svn "),
        (SUBVERSION, "rm -rf ../server", "audit --base 1", "`svn info` failed"),
    ] {
        let project = system.adopt(shop());
        project.sh(damage);
        project.json(arguments).fails_as("source_control", 2).says(message);
    }
}

#[test]
fn with_no_source_control_a_task_is_the_base() {
    require!("pytest");
    let project = shop();
    project.json("begin");
    // Only a person could end a task that has broken a test.
    let begin_again = || assert_eq!(project.at_terminal("begin --reset", "y").code, 0);
    assert_eq!(STORY.tell_with(&project, begin_again).at("/receipt/base/source"), "task");
    project.edit(STORY.skip.0, STORY.skip.1, STORY.skip.2);
    project.json("audit").is("REVIEW", &["check_weakened"]);
    project.json("audit --history 1").fails_as("usage", 2).says("needs source control");
}
