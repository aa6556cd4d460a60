//! Runs that outlast a call: starting their workers, joining them, and ending them.

use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use truegreen_system::platform::processes;

use super::call::Call;
use super::reply::{Failure, Reply, Versioned};
use super::worker::{News, Order, Report};

const TICK: Duration = Duration::from_millis(20);
/// Clients that see no progress for long give up, so a slow step is reported again.
const REPEAT_PROGRESS_EVERY: Duration = Duration::from_secs(5);

/// Calls with equal jobs share a run.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Job {
    pub tool: String,
    pub arguments: Value,
}

#[derive(Serialize, JsonSchema)]
#[serde(tag = "state", rename_all = "snake_case")]
pub(super) enum Polled<Output> {
    Finished(Output),
    Running(Versioned<Running>),
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Running {
    /// The step that started last, or what the run is waiting for.
    doing: String,
    seconds: u64,
    /// How to get the result.
    next: String,
}

pub(super) struct Runs {
    /// Found at the start, as an upgrade would leave this process with no path.
    program: PathBuf,
    folder: PathBuf,
    all: Mutex<Vec<Arc<Run>>>,
}

struct Run {
    job: Job,
    started: Instant,
    /// Whether the tree changed during the run before this one too.
    follows_a_change: bool,
    state: Mutex<State>,
}

struct State {
    /// The worker's input, for as long as its result is wanted. Closing it ends the worker.
    lifeline: Option<ChildStdin>,
    doing: String,
    /// Set once the worker is gone.
    report: Option<Report>,
    followers: usize,
    calls: usize,
}

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Runs {
    pub(super) fn new(folder: &Path) -> io::Result<Self> {
        let program = std::env::current_exe()?;
        Ok(Self { program, folder: folder.to_owned(), all: Mutex::default() })
    }

    /// The job's result if it comes within `wait`, or else word that it is running.
    pub(super) fn follow(&self, job: &Job, wait: Duration, call: &Call) -> Result<Reply, Failure> {
        let deadline = Instant::now() + wait;
        let (mut told, mut told_at, mut times_told) = (String::new(), Instant::now(), 0);
        loop {
            let run = self.join(job).map_err(|error| broken(&error.to_string()))?;
            while !run.is_over() && !call.is_cancelled() && Instant::now() < deadline {
                let doing = lock(&run.state).doing.clone();
                if doing != told || told_at.elapsed() > REPEAT_PROGRESS_EVERY {
                    (told, told_at, times_told) = (doing, Instant::now(), times_told + 1);
                    call.tell_progress(times_told, &told);
                }
                thread::sleep(TICK);
            }

            let mut state = lock(&run.state);
            state.followers -= 1;
            if call.is_cancelled() && state.followers == 0 {
                state.lifeline = None;
            }
            // A run that one call saw through left the agent no turn to edit in. That, or a change
            // in two runs on end, is the steps' own doing, and the verdict tells of it.
            let may_be_edited = state.calls > 1 && !run.follows_a_change && !call.is_cancelled();
            match state.report.clone() {
                None => return Ok(run.running::<()>(&state).into_json()),
                Some(report) if report.is_overtaken && may_be_edited => {}
                Some(report) => {
                    state.lifeline = None;
                    return report.result;
                }
            }
        }
    }

    /// Word of a run that is going on, if one is.
    pub(super) fn running<Output>(&self) -> Option<Reply<Polled<Output>>> {
        lock(&self.all).iter().find_map(|run| {
            let state = lock(&run.state);
            (state.lifeline.is_some() && state.report.is_none()).then(|| run.running(&state))
        })
    }

    /// Returns once every worker has cleared up.
    pub(super) fn end_all(&self) {
        let all = lock(&self.all);
        all.iter().for_each(|run| lock(&run.state).lifeline = None);
        while !all.iter().all(|run| run.is_over()) {
            thread::sleep(TICK);
        }
    }

    /// The job's run, which is started unless it is going on.
    ///
    /// A result that no call was waiting for is not handed out, since anything may have happened
    /// in the meantime. A new worker asks the engine whether its verdict still holds.
    fn join(&self, job: &Job) -> io::Result<Arc<Run>> {
        let mut all = lock(&self.all);
        let mut earlier = None;
        for run in all.iter().filter(|run| run.job == *job) {
            let mut state = lock(&run.state);
            if state.lifeline.is_some() && state.report.is_none() {
                (state.followers, state.calls) = (state.followers + 1, state.calls + 1);
                return Ok(Arc::clone(run));
            }
            earlier = state.lifeline.take().and(state.report.clone()).or(earlier);
        }
        all.retain(|run| !run.is_over() || lock(&run.state).lifeline.is_some());
        let run = self.start(job, earlier)?;
        all.push(Arc::clone(&run));
        Ok(run)
    }

    fn start(&self, job: &Job, earlier: Option<Report>) -> io::Result<Arc<Run>> {
        let mut command = Command::new(&self.program);
        command.arg("-C").arg(&self.folder).args(["mcp", "--worker"]);
        // In a group of its own, it can clear up even after a host has killed the server's.
        processes::set_apart(&mut command);
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut worker = command.spawn()?;
        let mut lifeline = worker.stdin.take().expect("its input is piped");
        let reuse = earlier.as_ref().is_some_and(|report| report.result.is_ok());
        // A worker that cannot be written to has died, which listening finds out.
        _ = writeln!(lifeline, "{}", json!(Order { job: job.clone(), reuse }));

        let (lifeline, doing) = (Some(lifeline), "reading the change".to_owned());
        let run = Arc::new(Run {
            job: job.clone(),
            started: Instant::now(),
            follows_a_change: earlier.is_some_and(|report| report.is_overtaken),
            state: Mutex::new(State { lifeline, doing, report: None, followers: 1, calls: 1 }),
        });
        let listener = Arc::clone(&run);
        thread::spawn(move || listener.listen_to(worker));
        Ok(run)
    }
}

impl Run {
    fn listen_to(&self, mut worker: Child) {
        let lines = BufReader::new(worker.stdout.take().expect("its output is piped")).lines();
        let mut report = None;
        for news in lines.map_while(Result::ok).filter_map(|line| serde_json::from_str(&line).ok())
        {
            match news {
                News::Doing(doing) => lock(&self.state).doing = doing,
                News::Done(done) => report = Some(done),
            }
        }
        let ending = worker.wait().map_or_else(|error| error.to_string(), |exit| exit.to_string());
        let lost = || Report { result: Err(broken(&ending)), is_overtaken: false };
        lock(&self.state).report = Some(report.unwrap_or_else(lost));
    }

    fn is_over(&self) -> bool {
        lock(&self.state).report.is_some()
    }

    fn running<Output>(&self, state: &State) -> Reply<Polled<Output>> {
        let (doing, seconds) = (state.doing.clone(), self.started.elapsed().as_secs());
        let next = format!(
            "Call `{}` again with the same arguments to wait for the result. Edit nothing until then.",
            self.job.tool
        );
        let text = format!("Still running after {seconds} s, with no verdict yet: {doing}\n{next}");
        Reply::versioned(Running { doing, seconds, next }, text).map(Polled::Running)
    }
}

fn broken(cause: &str) -> Failure {
    Failure::new(
        "io",
        format!("the process for this run gave no result ({cause})"),
        "call again, or run `truegreen check --task` in a shell; after an upgrade, restart this server",
    )
}
