//! What was released keeps working: stored formats are still read whole, and the command line, the
//! schemas and the MCP tools still offer what they did. `AGENTS.md` says how to add to both.

mod archive;
mod files;
mod flows;
mod offers;
mod promises;
mod records;

use std::collections::BTreeSet;
use std::path::PathBuf;

use self::archive::{Archive, Record};
use crate::harness::{Project, repository};
use crate::samples::SHELL_FILES;

/// Names the program that is to make the samples which its format's folder lacks.
const RECORDER: &str = "TRUEGREEN_RECORD_WITH";

/// How one sample is made, and what must hold when today's program opens it.
struct Sample {
    name: &'static str,
    make: fn(Project) -> Project,
    reopen: fn(Project),
}

fn folder() -> PathBuf {
    repository().join("testdata/compatibility")
}

/// A folder for each format number.
fn formats() -> impl Iterator<Item = PathBuf> {
    (1..).map(|format| folder().join(format!("format-{format}"))).take_while(|it| it.is_dir())
}

impl Sample {
    fn file_in(&self, format: PathBuf) -> PathBuf {
        format.join(format!("{}.txt", self.name))
    }

    fn made_by(&self, program: PathBuf) -> Archive {
        let mut project = Project::folder(&[]);
        project.program = program;
        Archive::of(&(self.make)(project))
    }

    fn latest(&self) -> Archive {
        Archive::read(&self.file_in(formats().last().unwrap()))
    }

    #[expect(clippy::print_stdout, reason = "a failure shows which sample it is about")]
    fn holds(&self) {
        let newest = self.file_in(formats().last().unwrap());
        if let Some(program) = std::env::var_os(RECORDER).filter(|_| !newest.exists()) {
            self.made_by(program.into()).write(&newest);
        }
        let sampled = self.latest().records();
        for file in formats().map(|format| self.file_in(format)).filter(|file| file.exists()) {
            println!("reopening {}", file.display());
            (self.reopen)(Archive::read(&file).unpack());
        }

        let all: Vec<Record> = sampled.into_iter().chain(all_latest_records()).collect();
        for record in self.made_by(env!("CARGO_BIN_EXE_truegreen").into()).records() {
            assert!(
                all.iter().any(|old| old.stands_for(&record)),
                "no sample has a record like {record:?}; AGENTS.md says how to add one"
            );
        }
    }
}

fn all_latest_records() -> impl Iterator<Item = Record> {
    let files = formats().last().unwrap().read_dir().unwrap();
    files.flat_map(|file| Archive::read(&file.unwrap().path()).records())
}

/// Commits a shop whose tests need only a shell. Each run of them adds a line to `$OUTSIDE/runs`.
fn shop(project: Project) -> Project {
    for (path, text) in SHELL_FILES {
        // A step that names no program on PATH has the same stamp on every machine.
        let text = text.replace("cases", "tests").replace("sh run.sh", "./run.sh");
        project.write(&path.replace("cases", "tests"), &text);
    }
    project.append("run.sh", "echo >> \"$OUTSIDE/runs\"\n");
    project
        .sh("chmod +x run.sh; git init -q -b main --template=; git add -A; git commit -qm Start");
    project
}

/// Each module that writes into the store, with the kinds of record that it writes.
const WRITERS: [(&str, &str); 20] = [
    ("engine/src/conversation/memory", "state/conversations/*"),
    ("engine/src/dossier/history", "state/history"),
    ("engine/src/measure/replay", "results/*"),
    ("engine/src/measure/red_proof", "results/*"),
    ("engine/src/measure/results", "results/*"),
    ("engine/src/meddling", "results/touched-by-steps"),
    ("engine/src/memo", "results/*"),
    ("engine/src/person", "state/acceptances state/escalations"),
    ("engine/src/record", "runs/*/run runs/*/particulars"),
    ("engine/src/survey/table", "state/vcs"),
    ("engine/src/task", "state/task-*"),
    ("flows/src/desk", "checkpoints/rolling-back"),
    ("flows/src/pr/earlier", "state/feature-*"),
    ("flows/src/run/saved", "flows/*/run"),
    (
        "learn/src/records",
        "learn/proposals/* learn/declined-skills/* learn/declined-changes/* learn/questions/* \
         learn/unguided/* learn/scheduled/* learn/overheard/*",
    ),
    ("system/src/checkpoint/copy", "checkpoints/copy"),
    ("system/src/checkpoint", "checkpoints/*"),
    ("system/src/lock", "state/owner"),
    ("system/src/outputs", "state/outputs"),
    ("system/src/vcs/archive", "revisions/*"),
];

/// The stories notice a new record that they happen to write. This notices a writer that they miss.
#[test]
fn all_code_that_writes_records_has_samples_of_them() {
    let sampled: BTreeSet<String> = all_latest_records().map(|record| record.kind).collect();
    for kind in WRITERS.iter().flat_map(|(_, kinds)| kinds.split_whitespace()) {
        assert!(sampled.contains(kind), "no sample has a record `{kind}`");
    }

    let crates = repository().join("crates");
    let sources = Project::folder(&[]).sh(&format!(
        "cd '{}' && grep -rl --include='*.rs' --exclude='tests.rs' --exclude-dir=tests \
         --exclude-dir=store -e 'Shelf::' -e 'write_record(' .",
        crates.display()
    ));
    let writes = |path: &&str| {
        let text = std::fs::read_to_string(crates.join(path)).unwrap();
        let code: String = text.split("mod tests {").next().unwrap().split_whitespace().collect();
        code.contains(".write(Shelf::") || code.contains("write_record(")
    };
    let found: BTreeSet<&str> = sources
        .lines()
        .filter(writes)
        .map(|path| path[2..].trim_end_matches(".rs").trim_end_matches("/mod"))
        .collect();
    let known = BTreeSet::from(WRITERS.map(|(path, _)| path));
    assert_eq!(found, known, "give a new kind of record a sample, and list its writer here");
}
