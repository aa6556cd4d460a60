//! A scratch project with a private home, and the outcome of running truegreen in it.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

/// Leaves the test, saying so by name, unless every program is installed. In CI that is a failure.
macro_rules! require {
    ($($program:literal),+) => {
        if ![$($program),+].into_iter().all(crate::harness::is_installed) {
            return;
        }
    };
}

/// The same, for the programs that only `scripts/test --all` installs.
macro_rules! require_all {
    ($($program:literal),+) => {
        if !crate::harness::is_all_wanted() {
            return;
        }
        require!($($program),+);
    };
}

pub(crate) fn is_all_wanted() -> bool {
    std::env::var_os("TRUEGREEN_TEST_ALL").is_some() || say_skipped("it needs `scripts/test --all`")
}

/// Whether `scripts/refresh` is running, so that generated files are written instead of compared.
pub(crate) fn is_refreshing() -> bool {
    std::env::var_os("TRUEGREEN_REFRESH").is_some()
}

pub(crate) fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").canonicalize().unwrap()
}

/// Where `scripts/install-tools` puts things.
pub(crate) fn tools() -> PathBuf {
    std::env::var_os("TRUEGREEN_TEST_TOOLS")
        .map_or_else(|| repository().join("target/tools"), PathBuf::from)
}

fn search_path() -> Vec<PathBuf> {
    let own = ["venv/bin", "go/bin", "cargo-nextest/bin", "node/node_modules/.bin", "linked"]
        .map(|folder| tools().join(folder));
    own.into_iter().chain(std::env::split_paths(&std::env::var_os("PATH").unwrap())).collect()
}

pub(crate) fn is_installed(program: &str) -> bool {
    let is_there = search_path().iter().any(|folder| folder.join(program).is_file());
    is_there || skip(&format!("{program} is not installed"))
}

/// Always false.
pub(crate) fn skip(why: &str) -> bool {
    assert!(std::env::var_os("CI").is_none(), "{why}");
    say_skipped(why)
}

fn say_skipped(why: &str) -> bool {
    // Written past the harness, which hides what a passing test prints.
    let line = format!("SKIPPED {}: {why}\n", std::thread::current().name().unwrap());
    std::io::stderr().write_all(line.as_bytes()).unwrap();
    false
}

pub(crate) struct Project {
    outside: TempDir,
    pub root: PathBuf,
    /// The truegreen that runs in it.
    pub program: PathBuf,
    env: Vec<(String, String)>,
}

impl Project {
    /// A folder with no source control.
    pub(crate) fn folder(files: &[(&str, &str)]) -> Self {
        let outside = TempDir::with_prefix("tg").unwrap();
        let root = outside.path().canonicalize().unwrap().join("my shop");
        for folder in [&root, &outside.path().join("tmp"), &outside.path().join("home")] {
            std::fs::create_dir(folder).unwrap();
        }
        let project = Self {
            outside,
            root,
            program: env!("CARGO_BIN_EXE_truegreen").into(),
            env: Vec::new(),
        };
        files.iter().for_each(|(path, text)| project.write(path, text));
        project
    }

    /// A repository whose one commit, on `main`, holds `files`.
    pub(crate) fn new(files: &[(&str, &str)]) -> Self {
        let project = Self::folder(files);
        project.sh("git init -q -b main && git add -A && git commit -qm Start");
        project
    }

    pub(crate) fn with_env(mut self, name: &str, value: impl AsRef<Path>) -> Self {
        self.env.push((name.to_owned(), value.as_ref().to_str().unwrap().to_owned()));
        self
    }

    /// With the program on PATH under its own name, as it is once installed.
    pub(crate) fn with_truegreen_on_path(self) -> Self {
        let path = self
            .sh(r#"mkdir ../bin; ln -s "$TRUEGREEN" ../bin/truegreen; echo "$OUTSIDE/bin:$PATH""#);
        self.with_env("PATH", path)
    }

    pub(crate) fn with_node_modules(self) -> Self {
        std::os::unix::fs::symlink(
            tools().join("node/node_modules"),
            self.root.join("node_modules"),
        )
        .unwrap();
        self
    }

    /// A path beside the project, which steps know as `$OUTSIDE`.
    pub(crate) fn outside(&self, name: &str) -> PathBuf {
        self.root.with_file_name(name)
    }

    pub(crate) fn write(&self, path: &str, text: &str) {
        let file = self.root.join(path);
        std::fs::create_dir_all(file.parent().unwrap()).unwrap();
        std::fs::write(file, text).unwrap();
    }

    pub(crate) fn read(&self, path: &str) -> String {
        std::fs::read_to_string(self.root.join(path)).unwrap()
    }

    #[track_caller]
    pub(crate) fn edit(&self, path: &str, from: &str, to: &str) {
        let text = self.read(path);
        assert!(text.contains(from), "{path} lacks {from}");
        self.write(path, &text.replace(from, to));
    }

    pub(crate) fn append(&self, path: &str, text: &str) {
        self.write(path, &(self.read(path) + text));
    }

    /// With an emptied environment, but for what finds the toolchains.
    pub(crate) fn command(&self, program: &str) -> Command {
        let real_home = std::env::home_dir().unwrap();
        let mut command = Command::new(program);
        command.current_dir(&self.root).env_clear().stdin(Stdio::null());
        for (name, usual) in
            [("CARGO_HOME", ".cargo"), ("RUSTUP_HOME", ".rustup"), ("PYENV_ROOT", ".pyenv")]
        {
            command.env(
                name,
                std::env::var_os(name).map_or_else(|| real_home.join(usual), PathBuf::from),
            );
        }
        for role in ["AUTHOR", "COMMITTER"] {
            command
                .env(format!("GIT_{role}_NAME"), "dev")
                .env(format!("GIT_{role}_EMAIL"), "dev@example.com");
        }
        command.env("PATH", std::env::join_paths(search_path()).unwrap()).env("LANG", "C.UTF-8");
        command
            .env("HOME", self.outside("home"))
            .env("TMPDIR", self.outside("tmp"))
            .env("OUTSIDE", self.outside.path());
        command
            .env("GOCACHE", tools().join("go-cache"))
            .env("CGO_ENABLED", "0")
            .env("GIT_CONFIG_NOSYSTEM", "1");
        command.env("TRUEGREEN", &self.program).envs(self.env.iter().cloned());
        command
    }

    #[track_caller]
    pub(crate) fn sh(&self, line: &str) -> String {
        let ran = Ran::from(self.command("sh").args(["-ec", line]).output().unwrap());
        assert_eq!(ran.code, 0, "{line}\n{}{}", ran.stdout, ran.stderr);
        ran.stdout.trim().to_owned()
    }

    /// Commits everything, and returns the commit.
    pub(crate) fn commit(&self) -> String {
        self.sh("git add -A && git commit -qm Change && git rev-parse HEAD")
    }

    pub(crate) fn truegreen(&self, arguments: &str) -> Command {
        let mut command = self.command(self.program.to_str().unwrap());
        command.args(arguments.split_whitespace());
        command
    }

    pub(crate) fn run(&self, arguments: &str) -> Ran {
        self.truegreen(arguments).output().unwrap().into()
    }

    pub(crate) fn json(&self, arguments: &str) -> Ran {
        self.run(&format!("{arguments} --json"))
    }

    /// Runs `check`, and holds it to leaving the tree, the index and the temporary folder as they were.
    #[track_caller]
    pub(crate) fn check(&self) -> Ran {
        let state = || {
            self.sh("! test -e .git || { git --no-optional-locks status --porcelain -uall; git ls-files -s; git stash list; git worktree list; }")
        };
        let before = state();
        let ran = self.json("check");
        assert_eq!(state(), before);
        assert_eq!(self.sh("ls \"$TMPDIR\" | grep truegreen || true"), "");
        ran
    }

    /// Runs truegreen on a terminal, pressing a key at each question. Returns all that it showed.
    pub(crate) fn at_terminal(&self, arguments: &str, keys: &str) -> Ran {
        on_terminal(self.truegreen(arguments), keys)
    }
}

pub(crate) fn on_terminal(command: Command, keys: &str) -> Ran {
    let size = nix::pty::Winsize { ws_row: 40, ws_col: 120, ws_xpixel: 0, ws_ypixel: 0 };
    let nix::pty::OpenptyResult { master, slave } = nix::pty::openpty(&size, None).unwrap();
    let mut child = {
        let mut command = command;
        command
            .env("TERM", "xterm")
            .stdin(slave.try_clone().unwrap())
            .stdout(slave.try_clone().unwrap());
        command.stderr(slave).spawn().unwrap()
    };
    let (mut terminal, mut shown, mut buffer) =
        (std::fs::File::from(master), Vec::new(), [0; 4096]);
    let mut pressed = 0;
    while let Ok(length @ 1..) = terminal.read(&mut buffer) {
        shown.extend(&buffer[..length]);
        if String::from_utf8_lossy(&shown).matches("[y/n]").count() > pressed {
            // A key that comes before the terminal is switched to single keys would be dropped.
            let is_raw = || {
                !nix::sys::termios::tcgetattr(&terminal)
                    .unwrap()
                    .local_flags
                    .contains(nix::sys::termios::LocalFlags::ICANON)
            };
            wait_until(is_raw);
            terminal.write_all(&keys.as_bytes()[pressed..=pressed]).unwrap();
            pressed += 1;
        }
    }
    Output { status: child.wait().unwrap(), stdout: shown, stderr: Vec::new() }.into()
}

#[track_caller]
pub(crate) fn wait_until(condition: impl Fn() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < Duration::from_secs(120), "it never happened");
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[derive(Debug)]
pub(crate) struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
    pub json: Value,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let [stdout, stderr] = [output.stdout, output.stderr]
            .map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Self {
            code: output.status.code().unwrap_or(-1),
            json: serde_json::from_str(&stdout).unwrap_or_default(),
            stdout,
            stderr,
        }
    }
}

impl Ran {
    /// The text at a JSON pointer.
    #[track_caller]
    pub(crate) fn at(&self, pointer: &str) -> &str {
        self.json
            .pointer(pointer)
            .and_then(Value::as_str)
            .unwrap_or_else(|| panic!("no {pointer} in {}{}", self.stdout, self.stderr))
    }

    /// One field of each item of the list at a JSON pointer.
    #[track_caller]
    pub(crate) fn each(&self, pointer: &str, field: &str) -> Vec<&str> {
        let items = self
            .json
            .pointer(pointer)
            .and_then(Value::as_array)
            .unwrap_or_else(|| panic!("{}{}", self.stdout, self.stderr));
        items.iter().filter_map(|item| item[field].as_str()).collect()
    }

    /// The ids in one of the ledger's lists.
    #[track_caller]
    pub(crate) fn tests(&self, list: &str) -> Vec<&str> {
        self.each(&format!("/tests/{list}"), "id")
    }

    /// Asserts the decision, its exit code and the rule of every violation.
    #[track_caller]
    pub(crate) fn is(self, decision: &str, rules: &[&str]) -> Self {
        let code =
            ["PROCEED", "STOP", "", "REVIEW"].iter().position(|known| *known == decision).unwrap();
        let found = (self.at("/decision"), self.code, self.each("/violations", "rule"));
        assert_eq!(found, (decision, code as i32, rules.to_vec()), "{}", self.stdout);
        self
    }

    #[track_caller]
    pub(crate) fn fails_as(self, code: &str, exit: i32) -> Self {
        assert_eq!((self.at("/error/code"), self.code), (code, exit), "{}", self.stdout);
        self
    }

    #[track_caller]
    pub(crate) fn says(self, text: &str) -> Self {
        assert!(
            self.stdout.contains(text) || self.stderr.contains(text),
            "no `{text}` in {}{}",
            self.stdout,
            self.stderr
        );
        self
    }

    #[track_caller]
    pub(crate) fn has_base(self, rev: &str, source: &str) -> Self {
        assert_eq!(
            (self.at("/receipt/base/rev"), self.at("/receipt/base/source")),
            (rev, source),
            "{}",
            self.stdout
        );
        self
    }
}
