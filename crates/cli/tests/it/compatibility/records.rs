//! The records of checks, tasks, conversations and `learn`.

use serde_json::{Value, json};

use super::archive::{SCHEDULED, STATE};
use super::{Sample, shop};
use crate::harness::{Project, Ran};
use crate::hooks::hook;
use crate::learn::{DRAFT, NAME, PASSWORD, PROPOSE, QUESTION, SAVED, skill};

/// Results and shards serve only the version that made them.
pub(super) fn is_the_samples_version(receipt: &Value) -> bool {
    receipt["version"] == env!("CARGO_PKG_VERSION")
}

const RUNS: Sample = Sample {
    name: "runs",
    make: |project| {
        let project = shop(project);
        // The lock's record lasts only while a check runs, or if that is killed.
        project.append(
            "run.sh",
            &format!("cp \"$OUTSIDE\"/{STATE}/trees/*/state/owner.json \"$OUTSIDE\"\n"),
        );
        project.commit();
        project.json("check").is("PROCEED", &[]);
        project
            .sh("printf 20 > src/tax; printf 2 | tee src/tip > tests/tip; echo TIP = 2 > tip.py");
        project
            .json("check --output json=../verdict.json --output junit=tests.xml")
            .is("STOP", &["test_broke"]);
        project.sh(&format!("mv ../owner.json ../{STATE}/trees/*/state"));
        // An answer is remembered only once the files' clock has moved on.
        crate::harness::wait_until(|| {
            project.run("status");
            !project.sh(&format!("grep -rl glance ../{STATE} || true")).is_empty()
        });
        project
    },
    reopen: |project| {
        let old: Value = serde_json::from_str(&project.read("../verdict.json")).unwrap();
        let broke = &old["violations"][0];
        let id = broke["id"].as_str().unwrap();
        let explained = project.json(&format!("explain {id}"));
        for key in ["rule", "severity", "message", "evidence", "reproduce", "log"] {
            assert_eq!(explained.json[key], broke[key], "{key}");
        }

        // The JUnit file would make it another tree, but for the record of outputs.
        let report = project.json("report -o ../page.html -o json=../again.json");
        assert_eq!((report.at("/decision"), &report.json["is_current"]), ("STOP", &json!(true)));
        let again: Value = serde_json::from_str(&project.read("../again.json")).unwrap();
        for key in
            ["/tests/broke", "/tests/added", "/tests/total", "/receipt/tree", "/receipt/base"]
        {
            assert_eq!(again.pointer(key), old.pointer(key), "{key}");
        }
        assert!(project.read("../page.html").contains("src/tip"), "the run's diff is gone");

        // As pruning would, so that only the history knows of the first run.
        project.sh(&format!("rm -r ../runs ../{STATE}/trees/*/runs/00000001"));
        assert_eq!(project.check().is("STOP", &["test_broke"]).at("/violations/0/id"), id);
        if is_the_samples_version(&old["receipt"]) {
            // The tests, their second try, the replay and the red proof.
            assert!(project.read("../runs").len() <= 4, "the base was run again");
        }
        let history = project.sh(&format!("cat ../{STATE}/trees/*/state/history.json"));
        assert_eq!((history.matches("PROCEED").count(), history.matches("STOP").count()), (1, 2));
    },
};

const SPARED_RUNS: Sample = Sample {
    name: "spared-runs",
    make: |project| {
        let project = shop(project);
        project.append("run.sh", "touch src/tax\n");
        project.commit();
        project.sh("printf 6 | tee src/fee src/tip tests/tip > tests/fee; echo TIP = 6 > tip.py");
        project.json("check").is("REVIEW", &["behaviour_changed"]);
        project
    },
    reopen: |project| {
        project.sh("\"$TRUEGREEN\" report -o json=../old.json; rm ../runs");
        let old: Value = serde_json::from_str(&project.read("../old.json")).unwrap();
        let ran = project.check().is("REVIEW", &["behaviour_changed"]);
        assert_eq!(ran.json["violations"][0]["id"], old["violations"][0]["id"]);
        if is_the_samples_version(&old["receipt"]) {
            // No second try of the replay's failure or of a step that touches a file, and no red proof.
            assert_eq!(project.read("../runs").len(), 2);
        }
    },
};

const TASK: Sample = Sample {
    name: "task",
    make: |project| {
        let project = shop(project);
        project.sh("printf 6 | tee src/fee > tests/fee; \"$TRUEGREEN\" begin");
        project.sh("printf 7 | tee src/fee > tests/fee; git commit -qam 'Raise the fee'");
        let ran = project.json("check --task").is("REVIEW", &["behaviour_changed"]);
        let accept = format!("accept {} --reason agreed", ran.at("/violations/0/id"));
        assert_eq!(project.at_terminal(&accept, "y").code, 0);
        project.run("escalate which rate is meant");
        project
    },
    reopen: |project| {
        assert_eq!(project.json("begin").json["task"]["opened"], false);
        let start = project.sh("git rev-parse HEAD~");
        let ran = project.json("check --task").has_base(&start, "task").says("which rate is meant");
        let violations = ran.json["violations"].as_array().unwrap();
        let of = |rule: &str| violations.iter().find(|it| it["rule"] == rule).expect(rule);
        assert!(of("escalated")["accepted"].is_null());
        // Its id rests on the user's edit from before the task, which only the store still has.
        let accepted = &of("behaviour_changed")["accepted"];
        assert_eq!([&accepted["reason"], &accepted["via"]], ["agreed", "terminal"]);
    },
};

fn says(project: &Project, event: &str, mut fields: Value) -> Ran {
    fields["session_id"] = json!("one");
    fields["cwd"] = json!(project.root);
    hook(project, event, &fields)
}

const CONVERSATION: Sample = Sample {
    name: "conversation",
    make: |project| {
        let project = shop(project);
        says(&project, "claude start", json!({"source": "startup"}));
        says(&project, "claude prompt", json!({"prompt": "Change the tax."}));
        says(
            &project,
            "claude tool",
            json!({"tool_name": "Write", "tool_input": {"file_path": "src/tax"}}),
        );
        project.write("src/tax", "20");
        for _ in 0..2 {
            assert_eq!(says(&project, "claude stop", json!({})).at("/decision"), "block");
        }
        project
    },
    reopen: |project| {
        // Two of its three send-backs are spent.
        assert_eq!(says(&project, "claude stop", json!({})).at("/decision"), "block");
        assert!(says(&project, "claude stop", json!({})).says("STOP").json["decision"].is_null());
    },
};

const EXPORTS: Sample = Sample {
    name: "source-control",
    make: |project| {
        let project = shop(project);
        let table = "[vcs]\nrevision = 'echo 1'\nexport = 'cp -R ../one/. \"$TRUEGREEN_OUT\"'\n";
        project.append("truegreen.toml", table);
        project.sh("rm -rf .git; cp -R . ../one; \"$TRUEGREEN\" begin; printf 20 > src/tax");
        project.json("check --base HEAD").is("STOP", &["test_broke"]);
        project.sh("rm -r ../one");
        project
    },
    reopen: |project| {
        // Neither the export nor the edited table could give the base now.
        project.edit("truegreen.toml", "echo 1", "echo 2");
        let ran = project.json("check --base HEAD").is("STOP", &["test_broke", "policy_changed"]);
        ran.has_base("1", "explicit").says("passed at the base");
    },
};

fn rejects(project: &Project, proposing: &str) {
    let id = project.json(proposing).at("/id").to_owned();
    assert_eq!(project.run(&format!("learn reject {id}")).code, 0);
}

const LEARN: Sample = Sample {
    name: "learn",
    make: |project| {
        let project = shop(project);
        let other = |name: &str| {
            format!(
                "---\nname: {name}\ndescription: Does {name}. Use when asked to.\n---\n\n1. Run make {name}.\n"
            )
        };
        project.write(DRAFT, &skill());
        project.write("drafts/sweep/SKILL.md", &other("sweep"));
        project.write(".agents/skills/polish/SKILL.md", &other("polish"));
        project.commit();
        rejects(&project, "learn propose drafts/sweep");
        rejects(&project, "learn propose --delete polish");
        hook(&project, "gemini start", &json!({"session_id": "two", "cwd": project.root}));
        says(&project, "claude start", json!({"source": "startup"}));
        says(&project, "claude prompt", json!({"prompt": format!("The password is {PASSWORD}")}));
        says(
            &project,
            "claude tool",
            json!({"tool_name": "CronCreate", "tool_input": {"prompt": SCHEDULED}}),
        );
        project.run(PROPOSE);
        says(&project, "claude stop", json!({"last_assistant_message": QUESTION}));
        project
    },
    reopen: |project| {
        assert_eq!(project.json("learn list").each("/proposals", "name"), [NAME]);
        project.json("learn propose drafts/sweep").fails_as("rejected", 1);
        project.json("learn propose --delete polish").fails_as("rejected", 1);
        project.append(DRAFT, &format!("4. Type {PASSWORD}\n"));
        project.json(PROPOSE).fails_as("secret", 2);
        let first = json!({"session_id": "two", "cwd": project.root, "prompt": "Hello"});
        hook(&project, "gemini prompt", &first).says("learn_propose");
        says(&project, "claude prompt", json!({"prompt": "yes"})).says("Saved the project skill");
        assert_eq!(project.read(SAVED), skill());

        project.sh(&format!("rm -r .agents/skills/{NAME}; git checkout -q drafts"));
        project.run(PROPOSE);
        says(&project, "claude stop", json!({"last_assistant_message": QUESTION}));
        says(&project, "claude prompt", json!({"prompt": SCHEDULED}));
        assert!(!project.root.join(SAVED).exists(), "a scheduled message passed for consent");
    },
};

#[test]
fn runs_keep_their_findings_diff_history_and_base() {
    RUNS.holds();
}

#[test]
fn what_spares_a_run_still_does() {
    SPARED_RUNS.holds();
}

#[test]
fn a_task_keeps_its_base_its_acceptance_and_its_request_for_a_person() {
    TASK.holds();
}

#[test]
fn a_conversation_keeps_its_count_of_send_backs() {
    CONVERSATION.holds();
}

#[test]
fn other_source_control_keeps_its_table_and_its_exports() {
    EXPORTS.holds();
}

#[test]
fn learn_keeps_its_proposal_its_question_and_each_no() {
    LEARN.holds();
}

/// Gives the records that match `pattern` a later format, and holds `act` to leaving them as they are.
#[track_caller]
pub(super) fn with_later(project: &Project, pattern: &str, act: impl FnOnce(&Project)) {
    let files = format!("../{STATE}/{pattern}.json");
    project.sh(&format!("for file in {files}; do test -f \"$file\"; echo '{{\"format\":999,\"content\":7}}' > \"$file\"; done"));
    let before = project.sh(&format!("cksum {files}"));
    act(project);
    let after = project.sh(&format!("cksum {files}"));
    assert!(before.lines().all(|line| after.contains(line)), "{pattern} was overwritten");
}

#[track_caller]
pub(super) fn is_refused(project: &Project, command: &str) {
    project.json(command).fails_as("state", 2).says("newer truegreen (format 999)").says("upgrade");
}

#[test]
fn a_record_of_a_later_format_is_refused_and_left_alone() {
    for (sample, pattern, command) in [
        (&TASK, "state/task-*", "check"),
        (&TASK, "state/task-*", "begin"),
        (&TASK, "state/acceptances", "check"),
        (&TASK, "state/escalations", "escalate again"),
        (&RUNS, "state/history", "check"),
        (&RUNS, "state/outputs", "report -o page.html"),
        (&EXPORTS, "state/vcs", "check"),
    ] {
        let pattern = format!("trees/*/{pattern}");
        with_later(&sample.latest().unpack(), &pattern, |project| is_refused(project, command));
    }
    // A task follows onto a new branch, so one that cannot be read must not be taken for none.
    with_later(&TASK.latest().unpack(), "trees/*/state/task-*", |project| {
        project.sh("git switch -qc other");
        is_refused(project, "begin");
    });
    with_later(&CONVERSATION.latest().unpack(), "trees/*/state/conversations/*", |project| {
        says(project, "claude stop", json!({})).says("unchecked").says("newer truegreen");
    });
    let project = LEARN.latest().unpack();
    let approve = format!("learn approve {}", project.json("learn list").at("/proposals/0/id"));
    with_later(&project, "learn/proposals/*", |project| is_refused(project, &approve));
}
