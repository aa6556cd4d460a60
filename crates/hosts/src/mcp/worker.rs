//! The process in which a long tool runs.
//!
//! It reads one order and writes a line of news at a time. When its input closes, as it does
//! however the server ends, it unwinds as after a signal, and so leaves no process or lock.

use std::cell::RefCell;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::json;
use truegreen_core::{Verdict, plain};
use truegreen_engine::{Against, CheckOptions, Engine, Progress, TreeRole};
use truegreen_system::process;

use super::reply::{Failure, Reply};
use super::runs::Job;
use super::tools;

#[derive(Serialize, Deserialize)]
pub(super) struct Order {
    pub job: Job,
    /// Whether an earlier run of this job has a result that no call collected. Its verdict may
    /// serve, if the engine finds that it still holds.
    pub reuse: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) enum News {
    Doing(String),
    Done(Report),
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Report {
    pub result: Result<Reply, Failure>,
    /// Whether the tree is no longer the one that was checked.
    pub is_overtaken: bool,
}

/// What a long tool works with.
pub(super) struct Bench {
    folder: PathBuf,
    reuse: bool,
    checked_tree: RefCell<Option<String>>,
}

impl Bench {
    pub(super) fn engine(&self) -> truegreen_engine::Result<Engine> {
        Engine::open(&self.folder)
    }

    pub(super) fn folder(&self) -> &Path {
        &self.folder
    }

    /// Whether this very job has been done, between two calls.
    pub(super) fn is_a_repeat(&self) -> bool {
        self.reuse
    }

    /// From the task's base, and behind any other run in the tree.
    pub(super) fn options(&self) -> CheckOptions {
        let reuse = self.reuse;
        CheckOptions { against: Against::Task, reuse, wait: true, ..CheckOptions::default() }
    }

    /// Ties the tool's reply to the tree that `verdict` is about.
    pub(super) fn rest_on(&self, verdict: &Verdict) {
        self.checked_tree.replace(Some(verdict.receipt.tree.clone()));
    }

    fn is_overtaken(&self) -> bool {
        self.checked_tree.take().is_some_and(|checked| {
            !self.engine().and_then(|engine| engine.tree_id()).is_ok_and(|tree| tree == checked)
        })
    }
}

/// Carries out the order on standard input, for the server that started this process.
pub fn work(folder: &Path) -> io::Result<()> {
    process::take_charge()?;
    let mut line = String::new();
    io::stdin().read_line(&mut line)?;
    let Order { job, reuse } = serde_json::from_str(&line)?;
    std::thread::spawn(|| {
        _ = io::copy(&mut io::stdin(), &mut io::sink());
        process::interrupt();
    });

    let run = tools::named(&job.tool).ok().and_then(|tool| tool.in_worker);
    let run = run.ok_or_else(|| io::Error::other(format!("`{}` is no long tool", job.tool)))?;
    let bench = Bench { folder: folder.to_owned(), reuse, checked_tree: RefCell::default() };
    let result = run(&bench, job.arguments);
    send(&News::Done(Report { result, is_overtaken: bench.is_overtaken() }));
    Ok(())
}

pub(super) fn tell(progress: Progress<'_>) {
    let doing = match progress {
        Progress::Waiting(busy) => {
            format!("waiting, as {}", busy.to_string().trim_start_matches("BUSY: "))
        }
        Progress::Started { tier, step, tree: TreeRole::Working, .. } => format!("{tier} {step}"),
        Progress::Started { tier, step, tree, .. } => {
            format!("{tier} {step} in the {} tree", tree.name())
        }
        Progress::Finished { .. } => return,
    };
    tell_doing(&doing);
}

pub(super) fn tell_doing(doing: &str) {
    send(&News::Doing(plain(doing)));
}

fn send(news: &News) {
    _ = writeln!(io::stdout().lock(), "{}", json!(news));
}
