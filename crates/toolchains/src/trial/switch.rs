//! The folder through which wired code learns which mutant is on, and tells which test reached it.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use truegreen_core::mutation::Language;
use truegreen_core::paths;

const PROBES: [(&str, &str); 13] = [
    ("go-again.sh", include_str!("probes/go-again.sh")),
    ("go-keep.sh", include_str!("probes/go-keep.sh")),
    ("jest-reporter.cjs", include_str!("probes/jest-reporter.cjs")),
    ("jest-setup.cjs", include_str!("probes/jest-setup.cjs")),
    ("mocha-hooks.cjs", include_str!("probes/mocha-hooks.cjs")),
    ("node-test-watch.cjs", include_str!("probes/node-test-watch.cjs")),
    ("stay.cjs", include_str!("probes/stay.cjs")),
    ("stop.cjs", include_str!("probes/stop.cjs")),
    ("vitest-reporter.mjs", include_str!("probes/vitest-reporter.mjs")),
    ("truegreen_switch.py", include_str!("probes/truegreen_switch.py")),
    ("truegreen_forks.py", include_str!("probes/truegreen_forks.py")),
    ("truegreen_trial_pytest.py", include_str!("probes/truegreen_trial_pytest.py")),
    ("truegreen_trial_unittest.py", include_str!("probes/truegreen_trial_unittest.py")),
];

/// What the switches do in the next process that starts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Setting {
    Recording,
    Off,
    On(usize),
}

impl Setting {
    pub fn number(self) -> i64 {
        match self {
            Self::Recording => -1,
            Self::Off => -2,
            Self::On(mutant) => mutant as i64,
        }
    }
}

/// Its path is written into the code, as a test may start that with an environment of its own.
pub struct Switchboard {
    pub folder: PathBuf,
}

/// The code that gives a wired file its switch.
pub struct Runtime {
    pub inline: String,
    /// A file to add to the project, and its text.
    pub beside: Option<(String, String)>,
}

impl Switchboard {
    /// The files to write into the folder first.
    pub fn probes(&self) -> impl Iterator<Item = (PathBuf, &'static str)> {
        PROBES.into_iter().map(|(name, text)| (self.folder.join(name), text))
    }

    /// One of the probes, for the shell.
    pub(crate) fn quoted(&self, probe: &str) -> String {
        crate::quote(&truegreen_core::path_text::of(&self.folder.join(probe)))
    }

    /// Whether a recording kept the test binary of the Go package in `folder`.
    pub(crate) fn has_kept(&self, folder: &Path) -> bool {
        let mirrored = self.folder.join("go").join(folder.strip_prefix("/").unwrap_or(folder));
        mirrored.join(".kept/command").is_file()
    }

    /// Holds a [`Setting::number`]. JavaScript and Go take several, with a space between.
    pub fn setting(&self) -> PathBuf {
        self.folder.join("setting")
    }

    /// Must exist before a recording.
    pub fn journal(&self) -> PathBuf {
        self.folder.join("journal")
    }

    pub fn runtime(&self, language: Language, path: &str, text: &str) -> Runtime {
        let literal = |path: PathBuf| match language {
            Language::Rust => format!("{:?}", path.to_string_lossy()),
            _ => serde_json::Value::from(path.to_string_lossy()).to_string(),
        };
        let filled = |template: &str| {
            let template = template.replace("RECORDING", &Setting::Recording.number().to_string());
            let (head, tail) = template.split_once("JOURNAL").unwrap_or_default();
            head.replace("SETTING", &literal(self.setting())) + &literal(self.journal()) + tail
        };
        let inline = match language {
            Language::Python => format!(
                "__import__('sys').path.append({}); from truegreen_switch import is_on as __truegreen__",
                literal(self.folder.clone())
            ),
            Language::JavaScript => filled(include_str!("probes/switch.js.txt")),
            Language::Rust => filled(include_str!("probes/switch.rs.txt")),
            Language::Go => String::new(),
        };
        let beside = (language == Language::Go).then(|| {
            let mut clauses = text.lines().filter_map(|line| line.strip_prefix("package "));
            let package = clauses.find_map(|rest| rest.split([' ', ';', '/']).next());
            let template = include_str!("probes/switch.go.txt");
            let code = filled(&template.replace("PACKAGE", package.unwrap_or_default()));
            (paths::join(paths::folder(path), "truegreen_switch.go"), code)
        });
        Runtime { inline, beside }
    }
}

/// What a recording left. A label is a runner's own word for a test, a file or a package.
#[derive(Debug, Default)]
pub struct Journal {
    /// By mutant. The empty label stands for code that ran outside any one test.
    pub reached: BTreeMap<usize, BTreeSet<String>>,
    pub seconds: HashMap<String, f64>,
    /// The tests that use files, sockets or processes, and so must run alone.
    pub sharing: HashSet<String>,
    /// The wired files in whose place the tests loaded another copy.
    pub copies: HashSet<String>,
}

impl Journal {
    pub fn read(text: &str) -> Self {
        let mut journal = Self::default();
        text.lines().for_each(|line| _ = journal.add(line));
        journal
    }

    fn add(&mut self, line: &str) -> Option<()> {
        let (kind, rest) = line.split_once('\t')?;
        let (value, label) = rest.split_once('\t')?;
        let label = label.to_owned();
        match kind {
            "reached" => _ = self.reached.entry(value.parse().ok()?).or_default().insert(label),
            "took" => _ = self.seconds.insert(label, value.parse().ok()?),
            "shares" => _ = self.sharing.insert(label),
            "copy" => _ = self.copies.insert(label),
            _ => {}
        }
        Some(())
    }
}
