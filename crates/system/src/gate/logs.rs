//! A folder per run beside the lock, with its log and, once it has ended, a mark that says so.

use std::hash::{BuildHasher, RandomState};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use super::{Commons, UserLock, private_folder};
use crate::paths::contents;
use crate::platform::modes;
use crate::remove_tree;

const LOG: &str = "gate.log";
const COMPLETE: &str = ".complete";
/// How much of a log's end is searched for its last lines.
const MOST_TAIL_BYTES: u64 = 32 << 10;

pub struct RunLog<'a> {
    folder: PathBuf,
    /// Only the lock's holder removes other runs. Under a borrowed lock, they may still be going.
    lock: Option<&'a UserLock>,
}

impl Commons {
    /// Starts the log of a run, and removes those of runs that never ended. `time` is of the form
    /// `20260131T235959.000000Z`.
    pub fn start_log<'a>(&self, time: &str, lock: Option<&'a UserLock>) -> io::Result<RunLog<'a>> {
        let runs = self.folder.join("runner-logs");
        private_folder(&runs)?;
        let salt = RandomState::new().hash_one(time) as u32;
        let folder = runs.join(format!("run-{time}-{}-{salt:08x}", std::process::id()));
        private_folder(&folder)?;
        create_private(&folder.join(LOG))?;
        let log = RunLog { folder, lock };
        for unfinished in log.others().iter().filter(|run| !run.join(COMPLETE).exists()) {
            // What stays is tried again, and told of, at the end.
            _ = remove_tree(unfinished);
        }
        Ok(log)
    }
}

impl RunLog<'_> {
    pub fn file(&self) -> PathBuf {
        self.folder.join(LOG)
    }

    /// The last lines that are not blank.
    pub fn last_lines(&self, count: usize) -> io::Result<Vec<String>> {
        let mut file = fs_err::File::open(self.file())?;
        let skipped = file.metadata()?.len().saturating_sub(MOST_TAIL_BYTES);
        let mut bytes = Vec::new();
        file.seek(SeekFrom::Start(skipped))?;
        file.take(MOST_TAIL_BYTES).read_to_end(&mut bytes)?;
        let text = String::from_utf8_lossy(&bytes);
        let lines = text.split(['\n', '\r']).map(str::trim_end).filter(|line| !line.is_empty());
        let mut last: Vec<String> = lines.rev().take(count).map(str::to_owned).collect();
        last.reverse();
        if let Some(first) = last.first_mut().filter(|_| skipped > 0) {
            first.insert_str(0, "[earlier diagnostic bytes omitted] ");
        }
        Ok(last)
    }

    /// Marks the run as ended, and removes all but the newest `previous_runs` of the others.
    pub fn complete(self, previous_runs: usize) -> io::Result<()> {
        let marked = create_private(&self.folder.join(COMPLETE));
        let (finished, unfinished): (Vec<_>, Vec<_>) =
            self.others().into_iter().partition(|run| run.join(COMPLETE).exists());
        let surplus = finished.iter().rev().skip(previous_runs).chain(&unfinished);
        surplus.map(|run| remove_tree(run)).fold(marked, Result::and)
    }

    /// The runs that this one may remove, oldest first.
    fn others(&self) -> Vec<PathBuf> {
        let Some(runs) = self.lock.and(self.folder.parent()) else { return Vec::new() };
        let entries = contents(runs);
        let named = entries.filter(|entry| entry.file_name().to_str().is_some_and(is_run_name));
        let mut others: Vec<PathBuf> = named.map(|entry| entry.path()).collect();
        others.retain(|run| *run != self.folder);
        others.sort_unstable();
        others
    }
}

fn is_run_name(name: &str) -> bool {
    let ["run", time, pid, salt] = name.split('-').collect::<Vec<_>>()[..] else { return false };
    time.replace(|c: char| c.is_ascii_digit(), "0") == "00000000T000000.000000Z"
        && pid.parse::<u64>().is_ok()
        && salt.len() == 8
        && salt.chars().all(|c| matches!(c, '0'..='9' | 'a'..='f'))
}

fn create_private(file: &Path) -> io::Result<()> {
    modes::private_files().write(true).create_new(true).open(file).map(drop)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use tempfile::TempDir;

    use super::*;
    use crate::gate::Holder;

    fn time(second: u32) -> String {
        format!("20260131T2359{second:02}.000000Z")
    }

    #[test]
    fn unfinished_runs_go_at_the_start_and_old_ones_at_the_end_and_other_names_stay() {
        let home = TempDir::new().unwrap();
        let commons = Commons::locate(Some(home.path()));
        let lock = commons.try_lock(&Holder::default()).unwrap().unwrap();
        let start = |second| commons.start_log(&time(second), Some(&lock)).unwrap();
        let [oldest, older] = [1, 2].map(|second| {
            let log = start(second);
            let file = log.file();
            log.complete(5).unwrap();
            file
        });
        let unfinished = start(3).file();
        let foreign = commons.folder.join("runner-logs/run-of-mine");
        fs::create_dir(&foreign).unwrap();

        commons.start_log(&time(4), None).unwrap().complete(0).unwrap();
        assert!(unfinished.exists() && oldest.exists());
        let current = start(5);
        assert!(!unfinished.exists() && oldest.exists());
        let file = current.file();
        current.complete(2).unwrap();
        assert!(!oldest.exists() && older.exists() && foreign.exists());
        assert!(file.with_file_name(COMPLETE).exists());
    }

    #[test]
    fn the_last_lines_leave_out_blank_ones_and_come_from_the_end_alone() {
        let home = TempDir::new().unwrap();
        let log = Commons::locate(Some(home.path())).start_log(&time(1), None).unwrap();
        fs::write(log.file(), b"one\ntwo \r\n\n  \n  thr\xFFee\n").unwrap();
        assert_eq!(log.last_lines(2).unwrap(), ["two", "  thr\u{FFFD}ee"]);
        assert_eq!(log.last_lines(0).unwrap(), [""; 0]);
        fs::write(log.file(), format!("early\n{}", "x".repeat(40_000))).unwrap();
        let cut = format!("[earlier diagnostic bytes omitted] {}", "x".repeat(32 << 10));
        assert_eq!(log.last_lines(5).unwrap(), [cut]);
    }
}
