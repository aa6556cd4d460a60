//! Checkpoints, against real Git.

use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

use crate::{Checkpoint, Difference, Move, Project, Shelf};

const COMMIT: &str = "git init -q -b main; git add -A; git commit -qm Start";
const LISTING: &str =
    "find . -name .git -prune -o -type f -perm -100 -print -o -type l -printf '%p %l\\n' | sort
    find . -name .git -prune -o -type f -exec cksum {} + | sort";

struct Folder(TempDir);

impl Folder {
    fn new(setup: &str) -> Self {
        let folder = Self(TempDir::new().unwrap());
        std::fs::create_dir(folder.path("tree")).unwrap();
        folder.sh(setup);
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn project(&self) -> Project {
        Project::open(&self.path("tree"), "truegreen.toml", Some(&self.path("home"))).unwrap()
    }

    #[track_caller]
    fn sh(&self, script: &str) -> String {
        let mut shell = Command::new("sh");
        shell.args(["-ec", script]).current_dir(self.path("tree")).env_clear();
        shell.env("PATH", std::env::var_os("PATH").unwrap()).env("HOME", self.0.path());
        for name in ["AUTHOR_NAME", "AUTHOR_EMAIL", "COMMITTER_NAME", "COMMITTER_EMAIL"] {
            shell.env(format!("GIT_{name}"), "dev");
        }
        let output = shell.output().unwrap();
        assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).into_owned()
    }

    fn edited(&self, checkpoint: &Checkpoint) -> Vec<String> {
        self.project().edits(checkpoint).unwrap().into_iter().map(|edit| edit.path).collect()
    }

    fn roll_back(&self, checkpoint: &Checkpoint) {
        let mut edits = self.project().edits(checkpoint).unwrap();
        edits.iter_mut().for_each(Difference::reverse);
        self.project().rewrite(&edits, &self.path("undone.patch")).unwrap();
    }

    /// Rolling `work` back restores every byte and mode, and the patch then brings all of it again.
    #[track_caller]
    fn round_trip(&self, work: &str) {
        let (before, checkpoint) = (self.sh(LISTING), self.project().checkpoint().unwrap());
        self.sh(work);
        let after = self.sh(LISTING);
        assert_ne!(before, after);
        self.roll_back(&checkpoint);
        assert_eq!(self.sh(LISTING), before, "{work}");
        self.sh("git apply --whitespace=nowarn ../undone.patch");
        assert_eq!(self.sh(LISTING), after, "{work}");
    }
}

#[test]
fn every_kind_of_edit_is_rolled_back_and_kept_as_a_patch() {
    let files = r"seq 40 > text; printf 'a\r\nb\rc\r\n' > crlf; printf 'no end' > open; : > empty
        printf '\0\1\2' > binary; printf 'caf\351\n' > latin; echo run > script; ln -s text link
        mkdir folder; echo inner > folder/inner; echo x > becomes-link; echo x > becomes-folder
        echo x > gone; printf '\0' > gone.bin; echo x > 'a b'; echo x > é";
    let work = r#"sed -i '2s/$/!/; 20d; 38a new' text; printf 'a\r\nB\rc\r\n' > crlf
        printf 'no end, still' > open; rm empty gone gone.bin; : > new-empty; head -c 999 /bin/sh >> binary
        printf 'caf\351s\n' > latin; chmod +x script; ln -sf crlf link; rm -r folder; echo x > folder
        ln -sf text becomes-link; rm becomes-folder; mkdir -p becomes-folder/deep; echo y > becomes-folder/deep/z
        echo y >> 'a b'; echo y >> é; echo y > 'quo"te'; printf '\0\7' > new.bin; chmod +x new.bin"#;
    for start in [COMMIT, "git init -q", ""] {
        Folder::new(&format!("{files}\n{start}")).round_trip(work);
    }
}

#[test]
fn patches_of_shuffled_lines_apply() {
    let mut seed = 7_u32;
    let mut text = || -> String {
        let mut next = |most: u32| {
            seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            (seed >> 16) % most
        };
        (0..next(60))
            .map(|line| format!("{}\\n", if next(8) == 0 { next(4) } else { line % 9 }))
            .collect()
    };
    let mut files =
        || (0..150).map(|name| format!("printf '{}' > {name}\n", text())).collect::<String>();
    Folder::new(&files()).round_trip(&files());
}

#[test]
fn an_empty_folder_has_a_checkpoint_that_outlasts_git_init() {
    Folder::new("").round_trip("mkdir src; echo a > src/lib.rs; git init -q");
    let folder = Folder::new("echo mine > spec.md");
    let checkpoint = folder.project().checkpoint().unwrap();
    folder.sh("git init -q; echo new > code");
    assert_eq!(folder.edited(&checkpoint), ["code"]);
    assert_eq!(folder.project().move_since(&checkpoint).unwrap(), None);
}

#[test]
fn the_users_uncommitted_work_survives_and_their_repository_is_not_written() {
    let folder = Folder::new(&format!(
        "echo 1 > a; echo 1 > b; {COMMIT}; echo s > a; git stash -q
         echo staged > a; git add a; echo unstaged >> a; rm b; echo mine > c; chmod 600 c"
    ));
    let repository = || folder.sh("find .git -type f -exec cksum {} + | sort");
    let before = repository();
    let checkpoint = folder.project().checkpoint().unwrap();
    // A task that begins meanwhile prunes its own shelf.
    crate::remove_tree(&folder.project().store().folder(Shelf::Blobs)).unwrap();
    folder.sh("echo theirs | tee a b c");
    folder.roll_back(&checkpoint);
    assert_eq!(folder.sh("cat a c; ls; stat -c %a c"), "staged\nunstaged\nmine\na\nc\n600\n");
    assert_eq!(repository(), before);
}

#[test]
fn an_edit_between_the_comparison_and_the_rollback_is_in_the_patch() {
    let folder = Folder::new("echo 1 > a");
    let checkpoint = folder.project().checkpoint().unwrap();
    folder.sh("echo 2 | tee a b");
    let mut edits = folder.project().edits(&checkpoint).unwrap();
    edits.iter_mut().for_each(Difference::reverse);
    folder.sh("echo 3 > a; rm b");
    folder.project().rewrite(&edits, &folder.path("undone.patch")).unwrap();
    assert_eq!(folder.sh("cat a; git apply ../undone.patch; cat a"), "1\n3\n");
}

#[test]
fn line_endings_come_back_as_they_were_checked_out() {
    let setup =
        format!("echo '* text eol=crlf' > .gitattributes; printf 'a\\r\\nb\\r\\n' > f; {COMMIT}");
    let folder = Folder::new(&setup);
    let checkpoint = folder.project().checkpoint().unwrap();
    folder.sh("printf 'a\\r\\nc\\r\\n' > f");
    assert!(
        folder.project().edits(&checkpoint).unwrap()[0].diff().contains("\n a\r\n-b\r\n+c\r\n")
    );
    folder.roll_back(&checkpoint);
    assert_eq!(folder.sh("cat f"), "a\r\nb\r\n");
}

#[test]
fn a_new_ignore_rule_hides_nothing() {
    for (start, hide, edited) in [
        (COMMIT, "echo hidden.py >> .gitignore", ".gitignore sub/hidden.py"),
        ("", "echo hidden.py >> .gitignore", ".gitignore sub/hidden.py"),
        (COMMIT, "echo '*' > sub/.gitignore", "sub/.gitignore sub/hidden.py"),
        ("", "echo '*' > sub/.gitignore", "sub/.gitignore sub/hidden.py"),
        (COMMIT, "echo sub >> .git/info/exclude", "sub/hidden.py"),
        (
            COMMIT,
            "echo sub > ../list; git config core.excludesFile \"$HOME/list\"",
            "sub/hidden.py",
        ),
    ] {
        let folder = Folder::new(&format!(
            "echo '*.log' > .gitignore\n{start}\nmkdir sub; echo x > sub/mine"
        ));
        let checkpoint = folder.project().checkpoint().unwrap();
        folder.sh(&format!("{hide}; echo x > sub/hidden.py; echo x > sub/run.log"));
        assert_eq!(folder.edited(&checkpoint).join(" "), edited, "{hide}");
    }
}

#[test]
fn a_tools_folder_that_ignores_itself_is_no_edit() {
    for start in [COMMIT, ""] {
        let folder = Folder::new(&format!("echo x > mine\n{start}"));
        let checkpoint = folder.project().checkpoint().unwrap();
        folder.sh(
            "mkdir -p .pytest_cache/v env/bin; touch .pytest_cache/v/ids env/pyvenv.cfg env/bin/pip
            echo '*' | tee .pytest_cache/.gitignore env/.gitignore",
        );
        assert_eq!(folder.edited(&checkpoint), [""; 0]);
    }
}

#[test]
fn a_file_that_was_ignored_is_never_taken_for_new() {
    for (start, uncover) in [(COMMIT, ":"), ("", ":"), (COMMIT, "git add -A")] {
        let setup = format!("echo .env > .gitignore; echo key > .env; sleep 0.1\n{start}");
        let folder = Folder::new(&setup);
        let checkpoint = folder.project().checkpoint().unwrap();
        folder.sh(&format!(": > .gitignore; {uncover}"));
        folder.roll_back(&checkpoint);
        assert_eq!(folder.sh("cat .env .gitignore"), "key\n.env\n", "{uncover}");
    }
}

#[test]
fn a_rollback_writes_through_no_link() {
    let folder = Folder::new(&format!("mkdir tests ../other; echo 1 | tee tests/a b; {COMMIT}"));
    let checkpoint = folder.project().checkpoint().unwrap();
    folder.sh("echo theirs | tee ../other/a ../other/b; rm -r tests; ln -s ../other tests; ln -f ../other/b b");
    folder.roll_back(&checkpoint);
    assert_eq!(folder.sh("cat tests/a b ../other/*"), "1\n1\ntheirs\ntheirs\n");
}

#[test]
fn moves_in_the_repository_are_told_apart() {
    let switched = Move::Switched { from: Some("main".into()), to: Some("other".into()) };
    for (script, moved) in [
        ("echo 3 > b; git stash -q; git stash pop -q", None),
        ("git add a", Some(Move::Staged)),
        ("git commit -qam More", Some(Move::Committed)),
        ("echo 3 > b; git stash push -q b", Some(Move::Stashed)),
        ("git stash -q", Some(Move::StashedWork)),
        ("git commit -q --amend -m Other", Some(Move::Rewound)),
        ("git checkout -qb other", Some(switched)),
    ] {
        let folder = Folder::new(&format!("echo 1 | tee a b; {COMMIT}; echo 2 > a"));
        let checkpoint = folder.project().checkpoint().unwrap();
        folder.sh(script);
        assert_eq!(folder.project().move_since(&checkpoint).unwrap(), moved, "{script}");
    }
}
