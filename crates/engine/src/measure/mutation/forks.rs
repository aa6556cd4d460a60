//! A runner that stays after its run without mutants, and is forked for each mutant.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::thread::{Scope, sleep};
use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::json;
use tempfile::TempDir;
use truegreen_core::{Ending, StepRun};
use truegreen_system::platform::sockets::{self, Listener, Stream};
use truegreen_toolchains::trial::Setting;
use truegreen_toolchains::{Invocation, ToolStep};

use crate::Result;
use crate::measure::attempt::Attempt;
use crate::measure::relocate::Relocation;

/// How long after the first worker the last may come.
const PATIENCE: Duration = Duration::from_secs(5);

/// Where workers call in.
pub(super) struct Door {
    listener: Listener,
    socket: PathBuf,
    expected: usize,
    _folder: TempDir,
}

impl Door {
    /// `None` where the system, a sandbox or a long path forbids a socket.
    pub(super) fn open(expected: usize) -> Option<Self> {
        let folder = TempDir::with_prefix("truegreen-").ok()?;
        let socket = folder.path().join("forks");
        let listener = sockets::listen(&socket).ok()?;
        listener.set_nonblocking(true).ok()?;
        Some(Self { listener, socket, expected, _folder: folder })
    }

    /// Where workers must call, and how many.
    pub(super) fn address(&self) -> (&Path, usize) {
        (&self.socket, self.expected)
    }

    /// Waits for one caller, or for the runner to end.
    pub(super) fn admit(&self, has_ended: impl Fn() -> bool) -> Option<Stream> {
        loop {
            match self.listener.accept() {
                Ok((stream, _)) => return stream.set_nonblocking(false).ok().map(|()| stream),
                Err(_) if has_ended() => return None,
                Err(_) => sleep(Duration::from_millis(2)),
            }
        }
    }

    /// Runs the step. Its workers call in once its tests have run, and it ends when they are dropped.
    pub(super) fn run<'scope>(
        self,
        scope: &'scope Scope<'scope, '_>,
        step: &ToolStep,
        attempt: &'scope Attempt<'_>,
        invocation: Invocation,
    ) -> Result<(StepRun, Vec<Worker>)> {
        let started = Instant::now();
        let runner = scope.spawn(move || attempt.run(invocation));
        let Some(first) = self.admit(|| runner.is_finished()) else {
            return Ok((runner.join().expect("a run does not panic")?, Vec::new()));
        };
        let came = Instant::now();
        let others = std::iter::from_fn(|| self.admit(|| came.elapsed() > PATIENCE));
        let streams = std::iter::once(first).chain(others).take(self.expected);
        let workers = streams.map(|stream| Worker(BufReader::new(stream))).collect();
        Ok((report_so_far(step, attempt, started), workers))
    }
}

/// What a runner that has not ended has reported.
pub(super) fn report_so_far(step: &ToolStep, attempt: &Attempt<'_>, started: Instant) -> StepRun {
    let site = attempt.site();
    let mut report = step.runner.read(&site, &[]);
    Relocation::new(&site).apply(&mut report);
    report.trouble.extend(truegreen_toolchains::leak(&site));
    let ending = Ending::Exited(report.failures().next().is_some().into());
    let seconds = started.elapsed().as_secs_f64();
    StepRun { report, seconds, ..StepRun::without_output(ending) }
}

pub(super) struct Worker(BufReader<Stream>);

/// How a fork ended, after how many of its tests had passed.
#[derive(Deserialize)]
pub(super) struct Reply {
    pub ending: ForkEnding,
    pub passed: usize,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum ForkEnding {
    Passed,
    Failed,
    TimedOut,
}

impl Worker {
    /// Runs tests in order, each within its seconds and all within `time`. `None` if the worker is gone.
    pub(super) fn run(
        &mut self,
        setting: Setting,
        tests: &[(&str, f64)],
        time: Duration,
    ) -> Option<Reply> {
        let (tests, limits): (Vec<&str>, Vec<f64>) = tests.iter().copied().unzip();
        let (setting, seconds) = (setting.number(), time.as_secs_f64());
        let request =
            json!({"setting": setting, "tests": tests, "limits": limits, "seconds": seconds});
        self.0.get_mut().write_all(format!("{request}\n").as_bytes()).ok()?;
        let mut reply = String::new();
        self.0.read_line(&mut reply).ok()?;
        serde_json::from_str(&reply).ok()
    }
}
