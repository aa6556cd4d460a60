//! Each file of the store, damaged in each way.

use std::path::{Path, PathBuf};

use super::trial::{Trial, assert_among, ending, files};
use super::{commands, sample};
use crate::harness::Project;
use crate::learn::{DRAFT, PROPOSE, skill};
use crate::samples::{one_step, shell_project};

#[derive(Debug, Clone, Copy)]
enum Damage {
    Truncated,
    Emptied,
    Garbage,
    /// A folder in a file's place.
    Folder,
    LaterFormat,
    /// It still parses, and says otherwise.
    Altered,
}

const DAMAGES: [Damage; 6] = [
    Damage::Truncated,
    Damage::Emptied,
    Damage::Garbage,
    Damage::Folder,
    Damage::LaterFormat,
    Damage::Altered,
];

const ALTERATIONS: [(&str, &str); 5] = [
    ("\"passed\"", "\"failed\""),
    ("\"decision\":\"STOP\"", "\"decision\":\"PROCEED\""),
    ("\"decision\":\"REVIEW\"", "\"decision\":\"PROCEED\""),
    ("cases/toll", "cases/tolm"),
    ("3", "4"),
];

impl Damage {
    fn befall(self, file: &Path) {
        let text = String::from_utf8_lossy(&std::fs::read(file).unwrap()).into_owned();
        std::fs::remove_file(file).unwrap();
        let bytes = match self {
            Self::Truncated => text.as_bytes()[..text.len() / 2].to_vec(),
            Self::Emptied => Vec::new(),
            Self::Garbage => b"\xff\0\x9c{[".repeat(40),
            Self::Folder => return std::fs::create_dir_all(file.join("inner")).unwrap(),
            Self::LaterFormat => text.replacen("{\"format\":1", "{\"format\":99", 1).into(),
            Self::Altered => {
                let found = ALTERATIONS.iter().find(|(from, _)| text.contains(from));
                found.map_or(text.clone(), |(from, to)| text.replace(from, to)).into()
            }
        };
        std::fs::write(file, bytes).unwrap();
    }
}

/// What a later version wrote is never replaced, so the user has to upgrade or remove it.
fn remove_if_newer(file: &Path) {
    if std::fs::read(file).is_ok_and(|bytes| bytes.starts_with(b"{\"format\":99")) {
        std::fs::remove_file(file).unwrap();
    }
}

fn stored(project: &Project, pattern: &str) -> Vec<PathBuf> {
    let found = project.sh(&format!("find \"$HOME/.local\" -type f -path '*/{pattern}' | sort"));
    assert_ne!(found, "", "the store has no {pattern}");
    found.lines().map(PathBuf::from).collect()
}

/// Damages one file at a time, among those that fit `patterns`, and calls `examine`.
fn each_damage(trial: &Trial, patterns: &[&str], by_default: usize, examine: impl Fn(&Path, &str)) {
    trial.reset();
    let found = patterns.iter().flat_map(|pattern| stored(&trial.project, pattern));
    for (file, damage) in
        sample(found.flat_map(|file| DAMAGES.map(|it| (file.clone(), it))), by_default)
    {
        trial.reset();
        damage.befall(&file);
        examine(&file, &format!("{damage:?} {}", file.display()));
    }
}

/// The check ends as it would have, or names the damage and works once its hint is followed.
fn assert_no_other_verdict(trial: &Trial, file: &Path, fault: &str) {
    let project = &trial.project;
    let status = project.json("status --task");
    assert!(status.code != 0 && status.json["decision"] != "PROCEED", "{fault}: {status:#?}");
    let ran = trial.run(&[]);
    assert_among(&files(project), &[&trial.before], fault);
    if ending(&ran) != ending(&trial.ending) {
        assert!(ran.json["error"]["code"] == "state", "{fault}: {ran:#?}");
        ran.says(file.to_str().unwrap());
        project.sh(&format!("rm -rf '{}'", file.display()));
        assert_eq!(project.at_terminal("begin --reset", "y").code, 0, "{fault}");
        project.json("check --task").is("PROCEED", &[]);
    }
}

#[test]
fn no_damage_to_what_a_check_reads_changes_its_verdict() {
    let project = commands::with_a_hidden_failure();
    project.sh("echo '{\"session_id\": \"one\"}' | \"$TRUEGREEN\" hook claude start");
    project.sh("git switch -qc other");
    project.json("check --task");
    project.json("status --task");
    let trial = Trial::new(project, &["check", "--task"], None);
    assert_ne!(trial.ending.code, 0);
    each_damage(&trial, &["*"], 10, |file, fault| assert_no_other_verdict(&trial, file, fault));
}

/// With no result to go by, the base is laid out from the task's copies.
#[test]
fn a_damaged_task_or_copy_never_gives_another_base() {
    let project = commands::with_a_hidden_failure();
    project.sh("git switch -qc other");
    let trial = Trial::new(project, &["check", "--task"], None);
    each_damage(&trial, &["blobs/*", "task-*"], 12, |file, fault| {
        assert_no_other_verdict(&trial, file, fault);
    });
}

#[test]
fn a_damaged_request_for_a_person_is_not_forgotten() {
    let project = shell_project();
    project.sh("\"$TRUEGREEN\" begin; \"$TRUEGREEN\" escalate 'Is 3 right?'");
    let trial = Trial::new(project, &["check", "--task"], None);
    each_damage(&trial, &["escalations.json"], 6, |file, fault| {
        assert_no_other_verdict(&trial, file, fault);
    });
}

#[test]
fn a_base_result_that_still_parses_excuses_no_failure() {
    let project = shell_project();
    project.check().is("PROCEED", &[]);
    project.write("src/tax", "20");
    project.check().is("STOP", &["test_broke"]);
    // The base's result is made to read like the change's, in which the test fails.
    let results = stored(&project, "results/*");
    let says = |word: &'static str| {
        move |file: &&PathBuf| std::fs::read_to_string(file).unwrap().contains(word)
    };
    let (failing, passing): (Vec<_>, Vec<_>) = results.iter().partition(says("got 20"));
    let record =
        |file| serde_json::from_slice::<serde_json::Value>(&std::fs::read(file).unwrap()).unwrap();
    let mut base = record(passing[0]);
    base["content"]["run"] = record(failing[0])["content"]["run"].take();
    std::fs::write(passing[0], base.to_string()).unwrap();
    project.check().is("STOP", &["test_broke"]).says("passed at the base");
}

#[test]
fn an_earlier_proceed_does_not_stand_in_for_a_damaged_stop() {
    let project = one_step("check", "test ! -e \"$OUTSIDE/down\"", "");
    project.check().is("PROCEED", &[]);
    project.sh("touch \"$OUTSIDE/down\"");
    assert_ne!(project.check().code, 0);
    Damage::Truncated.befall(&stored(&project, "00000002/run.json")[0]);
    project.json("status").fails_as("no_result", 4).says("damaged");
}

#[test]
fn a_file_in_place_of_one_of_the_stores_folders_is_cleared_away() {
    let project = shell_project();
    project.sh("\"$TRUEGREEN\" begin; cd \"$HOME\"/.local/state/truegreen/trees/*; rm -r runs results cache; touch runs results cache");
    project.check().is("PROCEED", &[]);
    project.json("status").is("PROCEED", &[]);
}

#[test]
fn a_damaged_checkpoint_is_never_written_over_the_users_work() {
    let project = shell_project();
    project.write("notes", "3, which is not committed");
    let users = files(&project);
    assert_eq!(project.json("flow review").code, 4);
    project.write("notes", "the role's");
    let trial = Trial::new(project, &["flow", "abort", "--undo"], None);
    assert_among(&trial.after, &[&users], "no damage");
    each_damage(&trial, &["checkpoints/*", "flows/*", "flow.lock"], 10, |file, fault| {
        let ran = trial.run(&[]);
        let expected = if ran.code == 0 { &trial.after } else { &trial.before };
        assert_among(&files(&trial.project), &[expected], fault);
        assert!(ran.code == 0 || ran.at("/error/code") == "state", "{fault}: {ran:#?}");
        remove_if_newer(file);
        trial.project.json("flow abort");
        assert_eq!(trial.project.json("flow review").code, 4, "{fault}");
    });
}

#[test]
fn a_damaged_proposal_saves_nothing_and_can_be_made_again() {
    let project = Project::new(&[(DRAFT, &skill())]);
    let approve = format!("learn approve {}", project.json(PROPOSE).at("/id"));
    let trial = Trial::new(project, &["learn", "list"], None);
    each_damage(&trial, &["proposals/*"], 6, |file, fault| {
        assert_eq!(trial.project.at_terminal(&approve, "y").code, 2, "{fault}");
        assert_among(&files(&trial.project), &[&trial.before], fault);
        remove_if_newer(file);
        assert_eq!(trial.project.json(PROPOSE).code, 0, "{fault}");
        assert_eq!(trial.project.at_terminal(&approve, "y").code, 0, "{fault}");
    });
}
