//! How a step is run, narrowed and read.

use std::fs::File;
use std::path::{Path, PathBuf};

use truegreen_core::{Coverage, Diagnostic, Report, TestResult, path_text};
use truegreen_reports::ReadError;

use crate::trial::Trying;

/// The file in a step's output folder that holds all it printed, when that is asked for.
pub(crate) const TRANSCRIPT: &str = "transcript";

/// The file that truegreen's own reporters write.
pub(crate) const EVENTS: &str = "events.jsonl";

const MOST_REPORT_BYTES: u64 = 4 << 30;

/// Where one invocation takes place.
pub struct Site<'a> {
    /// The working tree.
    pub project: &'a Path,
    /// The tree under test, as the step sees it. A mounted scratch tree has the project's path.
    pub tree: &'a Path,
    /// The same tree, as truegreen sees it.
    pub on_disk: &'a Path,
    pub tier_root: &'a str,
    /// A fresh folder, which the step knows as `$TRUEGREEN_OUT`.
    pub out: &'a Path,
    /// A folder for this tier and kind of tree, which outlives the run.
    pub cache: &'a Path,
    /// Tells when a file was last written or moved, whatever its date says.
    pub placed: fn(&Path, &std::fs::Metadata) -> std::time::SystemTime,
}

impl Site<'_> {
    pub(crate) fn is_scratch(&self) -> bool {
        self.on_disk != self.project
    }

    /// A file of the output folder, quoted for the shell.
    pub(crate) fn out_file(&self, name: &str) -> String {
        crate::script::quote(&path_text::of(&self.out.join(name)))
    }

    /// All that the step printed, without colours.
    pub(crate) fn transcript(&self) -> String {
        self.printed(TRANSCRIPT)
    }

    /// The same, for output that went to another file of the output folder.
    pub(crate) fn printed(&self, name: &str) -> String {
        let bytes = std::fs::read(self.out.join(name)).unwrap_or_default();
        truegreen_core::plain(&String::from_utf8_lossy(&bytes))
    }

    /// Reads a file of the output folder. Whatever goes wrong becomes the report's trouble.
    pub(crate) fn read(
        &self,
        name: &str,
        reader: impl FnOnce(File) -> Result<Report, ReadError>,
    ) -> Report {
        read_file(&self.out.join(name), "its report", reader)
    }
}

pub(crate) fn read_file(
    path: &Path,
    label: &str,
    reader: impl FnOnce(File) -> Result<Report, ReadError>,
) -> Report {
    let read = match File::open(path) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => {
            return Report::troubled("wrote no report");
        }
        Ok(file) if file.metadata().is_ok_and(|found| found.len() > MOST_REPORT_BYTES) => {
            return Report::troubled(format!("{label} is over the limit of 4 GiB"));
        }
        opened => opened.map_err(ReadError::from).and_then(reader),
    };
    read.unwrap_or_else(|error| Report::troubled(format!("{label} {error}")))
}

#[derive(Debug, Clone, Default)]
pub struct Invocation {
    /// For `sh`, in the tier's root.
    pub line: String,
    pub env: Vec<(String, String)>,
    /// Folders to put at the front of variables such as PATH.
    pub search_paths: Vec<(&'static str, PathBuf)>,
    /// Files to write first, by their path in the output folder.
    pub files: Vec<(&'static str, String)>,
    /// The file of the output folder that must get all that is printed.
    pub transcript: Option<&'static str>,
    /// A command that takes the whole line as its argument.
    pub(crate) launcher: Option<&'static str>,
}

impl Invocation {
    /// What to hand to the shell.
    pub fn launched(&self) -> String {
        match self.launcher {
            Some(launcher) => format!("{launcher} {}", crate::script::quote(&self.line)),
            None => self.line.clone(),
        }
    }

    pub(crate) fn new(line: impl Into<String>) -> Self {
        Self { line: line.into(), ..Self::default() }
    }

    pub(crate) fn with_env(mut self, name: &str, value: impl AsRef<Path>) -> Self {
        self.env.push((name.to_owned(), path_text::of(value.as_ref())));
        self
    }

    pub(crate) fn with_file(mut self, name: &'static str, content: &str) -> Self {
        self.files.push((name, content.to_owned()));
        self
    }

    /// Not every coverage tool makes the folder of its report.
    pub(crate) fn with_coverage_folder(self) -> Self {
        self.with_file(crate::coverage::REPORT, "")
    }

    pub(crate) fn transcribed(self) -> Self {
        Self { transcript: Some(TRANSCRIPT), ..self }
    }
}

pub trait Runner: Send + Sync {
    /// Runners of one name give the same test the same id.
    fn name(&self) -> &'static str;

    /// Runs everything if `only` is empty; otherwise at least those tests, or whole suites.
    fn invocation(&self, site: &Site<'_>, only: &[&TestResult]) -> Invocation;

    /// The same, collecting coverage. Asked only of a step that [`crate::ToolStep::collects_coverage`].
    fn covering(&self, _site: &Site<'_>, _only: &[&TestResult]) -> Option<Invocation> {
        None
    }

    /// What a [`Runner::covering`] invocation collected, with the paths that the tool gave.
    fn coverage(&self, site: &Site<'_>) -> Coverage {
        crate::coverage::read(site)
    }

    /// Called before the invocation runs. Whatever it returns is handed to [`Runner::read`].
    fn survey(&self, _site: &Site<'_>) -> Vec<String> {
        Vec::new()
    }

    fn read(&self, site: &Site<'_>, surveyed: &[String]) -> Report;

    /// Whether exit code 0 means that what was read as errors was only noise or warnings.
    fn exit_code_is_final(&self) -> bool {
        true
    }

    /// Whether `only` makes any difference.
    fn can_narrow(&self) -> bool {
        true
    }

    /// After the run whose output is at `ended` crashed: how to run the tests that it never reached.
    fn resume(&self, _ended: &Site<'_>, _so_far: &Report) -> Option<Invocation> {
        None
    }

    /// Whether `test` may be defined in `path`, which starts at the project's root like its location.
    fn may_hold(&self, test: &TestResult, path: &str, _tier_root: &str) -> bool {
        test.location.as_ref().is_none_or(|location| location.path == path)
    }

    /// For a runner that builds as it tests: the build alone, of some folders below the tier's root.
    fn compiling(&self, _folders: &[String]) -> Option<Invocation> {
        None
    }

    /// The same as [`Runner::invocation`], with the programs that a recording has kept.
    fn prebuilt(&self, _site: &Site<'_>, _trying: &Trying<'_>) -> Option<Invocation> {
        None
    }

    /// The compiler's errors in a test run's report, with paths from the tier's root.
    fn compile_errors(&self, _report: &Report) -> Vec<Diagnostic> {
        Vec::new()
    }

    /// What a person would type in the tier's root to run this one test.
    fn reproduce(&self, _test: &TestResult) -> Option<String> {
        None
    }
}

/// A command whose findings, if any, are in what it prints.
pub(crate) struct Printed(pub Invocation);

impl Runner for Printed {
    fn name(&self) -> &'static str {
        "printed"
    }

    fn invocation(&self, site: &Site<'_>, _: &[&TestResult]) -> Invocation {
        self.0.clone().with_env("MYPY_CACHE_DIR", site.cache.join("mypy")).transcribed()
    }

    fn read(&self, site: &Site<'_>, _: &[String]) -> Report {
        site.read(TRANSCRIPT, truegreen_reports::lines::read)
    }
}

/// A command that is judged by its exit code alone.
pub(crate) struct ByExitCode(pub Invocation);

impl Runner for ByExitCode {
    fn name(&self) -> &'static str {
        "exit code"
    }

    fn invocation(&self, _: &Site<'_>, _: &[&TestResult]) -> Invocation {
        self.0.clone()
    }

    fn read(&self, _: &Site<'_>, _: &[String]) -> Report {
        Report::default()
    }
}

/// A linter that writes its findings to the file named after `flags`.
pub(crate) struct Reporting {
    pub invocation: Invocation,
    pub flags: &'static str,
    pub reader: fn(File) -> Result<Report, ReadError>,
}

impl Runner for Reporting {
    fn name(&self) -> &'static str {
        self.flags
    }

    fn invocation(&self, site: &Site<'_>, _: &[&TestResult]) -> Invocation {
        let line = format!("{} {} {}", self.invocation.line, self.flags, site.out_file("findings"));
        Invocation { line, ..self.invocation.clone() }
    }

    fn read(&self, site: &Site<'_>, _: &[String]) -> Report {
        site.read("findings", self.reader)
    }
}
