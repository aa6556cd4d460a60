//! A JavaScript runner that is started once, and then runs each mutant's tests on request.

use std::io::{BufRead, BufReader, ErrorKind, Write};
use std::path::Path;
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::thread::Scope;
use std::time::{Duration, Instant};

use serde::Deserialize;
use truegreen_core::{Ending, StepRun, TestResult};
use truegreen_system::platform::sockets::Stream;
use truegreen_toolchains::{Invocation, ToolStep, trial};

use super::forks::{Door, report_so_far};
use crate::measure::attempt::Attempt;

/// A start pays for itself only with this many runs.
const RUNS_PER_START: u32 = 3;
/// Starts that need not pay, as the first mutants may all loop.
const FREE_STARTS: u32 = 4;

pub(super) struct Resident<'a> {
    step: &'a ToolStep,
    attempt: &'a Attempt<'a>,
    /// Starts the runner. What it returns hangs up when that has ended.
    launch: Box<dyn Fn() -> Receiver<()> + Send + 'a>,
    door: Door,
    stay: Option<Stay>,
    starts: u32,
    runs: u32,
    /// Whether it ended without calling in, as a version does that the probe does not know.
    has_declined: bool,
    /// What its last start took.
    pub start_seconds: f64,
}

struct Stay {
    line: BufReader<Stream>,
    ended: Receiver<()>,
}

/// Where the tests ran.
#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Reply {
    Apart,
    Shared,
    /// In the runner's own process, where they left something running.
    Spent,
}

pub(super) struct Answer {
    pub run: StepRun,
    /// Whether earlier runs could have left their mark on this one.
    pub is_shared: bool,
}

impl<'a> Resident<'a> {
    /// `first` gives the run after which the runner stays, and calls in at a socket.
    pub(super) fn new(
        scope: &'a Scope<'a, '_>,
        step: &'a ToolStep,
        attempt: &'a Attempt<'a>,
        first: impl FnOnce(&Path) -> Invocation,
    ) -> Option<Self> {
        let door = Door::open(1)?;
        let invocation = first(door.address().0);
        let launch = Box::new(move || {
            let ((alive, ended), invocation) = (mpsc::channel(), invocation.clone());
            scope.spawn(move || drop((attempt.run(invocation), alive)));
            ended
        });
        let (stay, starts, runs, has_declined, start_seconds) = (None, 0, 0, false, 0.0);
        Some(Self { step, attempt, launch, door, stay, starts, runs, has_declined, start_seconds })
    }

    /// Starts the runner if it must be, and is worth it. No mutant may be on.
    pub(super) fn is_ready(&mut self) -> bool {
        let pays = self.starts.saturating_sub(FREE_STARTS) * RUNS_PER_START <= self.runs;
        if self.stay.is_none() && pays && !self.has_declined {
            let (started, ended) = (Instant::now(), (self.launch)());
            let stream = self.door.admit(|| ended.try_recv() != Err(TryRecvError::Empty));
            self.stay = stream.map(|stream| Stay { line: BufReader::new(stream), ended });
            self.has_declined = self.stay.is_none();
            self.start_seconds = started.elapsed().as_secs_f64();
            self.starts += 1;
        }
        self.stay.is_some()
    }

    /// `None` if it gave no answer that can be used.
    pub(super) fn run(&mut self, tests: &[&TestResult], time: Duration) -> Option<Answer> {
        let (line, site, started) =
            (&mut self.stay.as_mut()?.line, self.attempt.site(), Instant::now());
        let mut reply = String::new();
        let heard = line
            .get_ref()
            .set_read_timeout(Some(time))
            .and_then(|()| writeln!(line.get_mut(), "{}", trial::request(self.step, &site, tests)))
            .and_then(|()| line.read_line(&mut reply));
        let reply = serde_json::from_str(&reply).ok();
        let answer = match (heard, &reply) {
            (Err(error), _)
                if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) =>
            {
                Some(Answer { run: StepRun::without_output(Ending::TimedOut), is_shared: false })
            }
            (_, Some(reply)) => {
                let run = report_so_far(self.step, self.attempt, started);
                let is_sound = !trial::has_stopped_for_nothing(&site, &run);
                is_sound.then_some(Answer { run, is_shared: *reply != Reply::Apart })
            }
            (_, None) => None,
        };
        self.runs += u32::from(answer.is_some());
        if matches!(reply, None | Some(Reply::Spent)) {
            self.dismiss();
        }
        answer
    }

    /// Returns once the runner has ended.
    pub(super) fn dismiss(&mut self) {
        if let Some(Stay { line, ended }) = self.stay.take() {
            drop(line);
            _ = ended.recv();
        }
    }

    pub(super) fn starts(&self) -> u32 {
        self.starts
    }
}
