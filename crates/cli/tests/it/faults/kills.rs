//! `kill -9` on the threshold of a system call that changes a file.
//!
//! strace counts the calls and sends the signal, so a moment does not depend on the machine's load.

use std::collections::HashMap;
use std::io::Write;

use super::trial::Trial;
use super::{commands, is_in_full, sample, shuffled};

/// In each of the five commands.
const ALL_KILLS: usize = 40;
const WORKERS: usize = 4;

const CALLS: &str =
    "trace=/^(open|mkdir|rmdir|rename|link|symlink|unlink|f?chmod|fchown)(at2?)?$,write,fsync";

/// The `nth` time that a thread makes a call.
#[derive(Debug)]
struct Moment {
    call: String,
    nth: usize,
    /// As strace shows it, with the paths of its files.
    line: String,
}

/// Runs the command under strace, and returns its exit code and the calls that change a file.
fn traced(trial: &Trial, kill_at: Option<&Moment>) -> (i32, Vec<Moment>) {
    trial.reset();
    let log = trial.project.outside("trace");
    let kill =
        kill_at.map(|Moment { call, nth, .. }| format!("--inject={call}:signal=KILL:when={nth}"));
    // Threads are followed, and other programs are not.
    let strace =
        ["strace", "-qq", "-f", "-y", "-bexecve", "-e", CALLS, "-o", log.to_str().unwrap()];
    let ran = trial.run(&Vec::from_iter(strace.into_iter().chain(kill.as_deref())));

    let (log, top) = (std::fs::read_to_string(log).unwrap(), trial.project.outside(""));
    let mut counts = HashMap::new();
    let moments = log.lines().filter_map(|line| {
        let (thread, line) = line.split_once(' ')?;
        let (call, arguments) = line.trim_start().split_once('(')?;
        let nth = *counts.entry((thread, call)).and_modify(|count| *count += 1).or_insert(1);
        let arguments = arguments
            .strip_prefix("AT_FDCWD")
            .map_or(Some(arguments), |it| Some(it.split_once(", ")?.1))?;
        let is_a_change =
            arguments.split(", ").take(3).any(|it| it.contains(top.to_str().unwrap()))
                && !(call.starts_with("open") && arguments.contains("O_RDONLY"))
                && !(call == "write" && arguments.contains("</dev/")
                    || arguments.contains("<pipe:"))
                && !arguments.contains(") = -1 ");
        is_a_change.then(|| Moment { call: call.to_owned(), nth, line: arguments.to_owned() })
    });
    (ran.code, moments.collect())
}

impl Moment {
    /// Whether the file is neither in the store nor in the temporary folder.
    fn is_at_a_users_file(&self, trial: &Trial) -> bool {
        self.line.contains(&format!("\"{}", trial.project.root.display()))
            || self.line.contains(&format!("<{}/", trial.project.root.display()))
    }
}

/// Kills the command at `wanted` of its moments, half of them at the user's files while those last.
/// Returns how many were. Of several workers, each has a `share` of the moments.
fn kill(trials: &[Trial], wanted: usize, share: usize) -> usize {
    let of = |trial| traced(trial, None).1.into_iter().map(move |moment| (trial, moment));
    let mut moments = shuffled(trials.iter().flat_map(of));
    let mut places = [0, 0];
    moments.sort_by_cached_key(|(trial, moment)| {
        let is_ours = !moment.is_at_a_users_file(trial);
        places[usize::from(is_ours)] += 1;
        (places[usize::from(is_ours)], is_ours)
    });

    let mut landed = Vec::new();
    for (trial, planned) in moments.chunks(2).skip(share).step_by(WORKERS).flatten() {
        let (code, made) = traced(trial, Some(planned));
        // Another thread may get there first, with a call that changes nothing.
        let hit = made.iter().find(|it| (&it.call, it.nth) == (&planned.call, planned.nth));
        trial.recovers_from(&format!("killed at {:?}", hit.unwrap_or(planned)));
        landed.extend(hit.filter(|_| code == 128 + 9).map(|hit| hit.is_at_a_users_file(trial)));
        if landed.len() == wanted {
            return landed.into_iter().filter(|is_users| *is_users).count();
        }
    }
    panic!("only {} kills landed, of {} moments", landed.len(), moments.len());
}

fn survives<const N: usize>(name: &str, trials: fn() -> [Trial; N], by_default: usize) {
    if !is_in_full() {
        kill(&trials(), by_default, 0);
        return;
    }
    let at_users_files: usize = std::thread::scope(|scope| {
        let work = |share| scope.spawn(move || kill(&trials(), ALL_KILLS / WORKERS, share));
        Vec::from_iter((0..WORKERS).map(work)).into_iter().map(|it| it.join().unwrap()).sum()
    });
    assert!(at_users_files > 0);
    let line = format!("{name}: {ALL_KILLS} kills, {at_users_files} at the user's files\n");
    std::io::stderr().write_all(line.as_bytes()).unwrap();
}

#[test]
fn check_survives() {
    require!("strace");
    survives("check", || [commands::check()], 6);
}

#[test]
fn baseline_update_survives() {
    require!("strace");
    survives("baseline update", || [commands::baseline_update()], 4);
}

#[test]
fn install_survives() {
    require!("strace");
    survives("install", || [commands::install()], 6);
}

#[test]
fn flow_tdd_survives() {
    require!("strace");
    survives("flow tdd", || [commands::flow_tdd()], 2);
}

#[test]
fn learn_approve_survives() {
    require!("strace");
    survives("learn approve", commands::learn_approve, 10);
}

/// A rename is what changes a user's file, so these are the moments between one file and the next.
#[test]
fn work_on_several_files_is_finished_by_the_next_run() {
    require!("strace");
    let [new, update, deletion] = commands::learn_approve();
    let slow = is_in_full().then(commands::flow_tdd);
    for trial in [commands::init(), commands::install(), new, update, deletion].iter().chain(&slow)
    {
        let mut moments = traced(trial, None).1;
        moments.retain(|it| it.call.starts_with("rename") && it.is_at_a_users_file(trial));
        assert!(!moments.is_empty());
        for moment in &sample(moments, 2) {
            traced(trial, Some(moment));
            trial.recovers_from(&format!("killed at {moment:?}"));
        }
    }
}
