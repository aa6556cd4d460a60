//! A run of each workflow, paused in its middle, and played to its end by today's program.

use serde_json::json;

use super::archive::STATE;
use super::records::{is_refused, with_later};
use super::{Sample, shop};
use crate::fake_github::FakeGitHub;
use crate::flow::kit::{Story, answer, play_the_caller, saying, turns, writing};
use crate::flow::shop::{ruling, spec_draft};
use crate::harness::{Project, Ran};

/// Starts a workflow, and plays `story` until the run asks for `role`.
fn paused_at(project: Project, arguments: &str, story: &Story, role: &str) -> Project {
    story.install(&project);
    let mut ran = project.json(&format!("flow {arguments}"));
    while ran.at("/assignment/role") != role {
        ran = play_the_caller(&project, &ran.json["assignment"]);
    }
    project
}

/// Holds the run to asking for `roles` and no others, and to succeeding.
#[track_caller]
fn resumed(project: &Project, story: &Story, roles: &[&str]) -> Ran {
    story.install(project);
    let ran = story.go_on(project, project.json("flow next")).ends("success");
    assert_eq!(turns(project), roles);
    ran
}

fn doing(files: &[(&str, &str)], reply: impl ToString) -> String {
    writing(files) + &saying(reply)
}

const REVIEW: Sample = Sample {
    name: "flow-review",
    make: |project| {
        let project = shop(project);
        project.write("src/tip", "-2");
        let finding = json!({
            "severity": "severe", "path": "src/tip", "line": 1,
            "problem": "The tip is negative.", "failure_scenario": "A bill of 10 becomes 8.",
        });
        let story =
            Story::new().says("reviewer", json!({"findings": [finding], "ideas": ["Round it."]}));
        paused_at(project, "review Add a tip", &story, "author")
    },
    reopen: |project| {
        let accepted =
            json!({"responses": [{"finding": 1, "stance": "accept", "reason": "True."}]});
        let story = Story::new().runs("author", doing(&[("src/tip", "2")], accepted));
        let ran = resumed(&project, &story.says("reviewer", ruling(true)), &["author", "reviewer"]);
        assert_eq!(ran.each("/details/findings", "status"), ["fixed"]);
        ran.says("The tip is negative.").says("Round it.").says("Add a tip");
        // Only the checkpoint still has the user's uncommitted file.
        project.run("flow abort --undo");
        assert_eq!(project.read("src/tip"), "-2");
    },
};

const REFINE: Sample = Sample {
    name: "flow-refine",
    make: |project| {
        let project = shop(project);
        let ask = |question| json!({"question": question, "assumption": "Yes."});
        let doubts = json!({"questions": [ask("Below 0?"), ask("Whole?")], "edge_cases": []});
        let story = Story::new().says("refiner", doubts).answers("Never below 0");
        story.install(&project);
        story.go_on(&project, project.json("flow refine ten-off: take 10 off")).ends("waiting");
        project
    },
    reopen: |project| {
        let story = Story::new().says("refiner", spec_draft()).answers("In cents");
        let spec = project.read(resumed(&project, &story, &["refiner"]).at("/details/path"));
        assert!(
            ["ten-off", "Never below 0", "In cents"].iter().all(|it| spec.contains(it)),
            "{spec}"
        );
    },
};

fn tipping() -> Story {
    let red = json!({"items": [{"number": 1, "tests": ["tip"]}]});
    Story::new()
        .says("analyst", json!({"items": [{"number": 1, "class": "MISSING"}]}))
        .runs("test-writer", doing(&[("tests/tip", "2"), ("src/tip", "")], red))
        .says("test-reviewer", json!({"problems": []}))
        .writes("implementer", &[("src/tip", "2")])
        .says("refactorer", "{}")
        .says("reviewer", json!({"findings": [], "ideas": []}))
}

fn with_a_spec(project: Project) -> Project {
    let project = shop(project);
    let spec =
        "# Spec: tip\n\n## Summary\n\nAdds a tip.\n\n## Acceptance Criteria\n\n1. The tip is 2.\n";
    project.write("specs/2026-05-14_001_tip.md", spec);
    project
}

const TDD: Sample = Sample {
    name: "flow-tdd",
    make: |project| paused_at(with_a_spec(project), "tdd tip", &tipping(), "implementer"),
    reopen: |project| {
        // The test that was proved red is still frozen, so a round that edits it is rolled back.
        let story = Story::new()
            .writes("implementer", &[("tests/tip", "")])
            .writes("implementer", &[("src/tip", "2")])
            .says("refactorer", "{}");
        let ran = resumed(&project, &story, &["implementer", "implementer", "refactorer"]);
        assert_eq!(project.read("tests/tip"), "2");
        ran.says("the tests are frozen").says("The tip is 2.");
    },
};

const ROLLED_BACK: Sample = Sample {
    name: "flow-tdd-rolled-back",
    make: |project| {
        let project = (TDD.make)(project);
        project.write("tests/tip", "");
        answer(&project, &["{}"]).ends("waiting");
        project
    },
    reopen: |project| {
        resumed(&project, &tipping(), &["implementer", "refactorer"]).says("Iterations: 2");
    },
};

const BUILD: Sample = Sample {
    name: "flow-build",
    make: |project| {
        let project = with_a_spec(project);
        project.write("notes.txt", "The user's own.");
        paused_at(project, "build tip", &tipping(), "test-reviewer")
    },
    reopen: |project| {
        let roles = ["test-reviewer", "implementer", "refactorer", "reviewer"];
        resumed(&project, &tipping(), &roles).says("TDD Workflow Summary").says("Review: SUCCESS");
        // Only the feature's record says that the notes were there before the work.
        let Some((project, _github)) = FakeGitHub::hosting(project) else { return };
        assert_eq!(
            project.json("flow pr tip --yes").each("/details/left_out", "path"),
            ["notes.txt"]
        );
    },
};

const PR: Sample = Sample {
    name: "flow-pr",
    make: |project| {
        let (project, _github) = FakeGitHub::hosting(with_a_spec(project)).unwrap();
        project.sh("printf 2 | tee src/tip > tests/tip");
        project.json("flow pr tip --title Tips").ends("needs_person");
        project
    },
    reopen: |project| {
        project.sh("git remote remove origin");
        let (project, github) = FakeGitHub::hosting(project).unwrap();
        let run = format!("../{STATE}/trees/*/flows/*/run.json");
        project.sh(&format!("sed -i.old 's|http://127.0.0.1:[0-9]*|{}|g' {run}", github.web));
        project.json("flow show").ends("needs_person").says("Push feat/tip");
        assert_eq!(project.at_terminal("flow next", "y").says("/acme/shop/pull/1").code, 0);
        let pull = &github.open_pulls()[0];
        assert!(pull["title"] == "Tips" && pull["body"].as_str().unwrap().contains("Adds a tip."));
    },
};

const COVER: Sample = Sample {
    name: "flow-cover",
    make: |project| {
        project.write("shop.py", "def fee(count):\n    return 0 if count >= 10 else 5\n");
        project.write(
            "test_shop.py",
            "from shop import fee\n\n\ndef test_one():\n    assert fee(1) == 5\n",
        );
        project.write("../home/.config/truegreen/config.toml", "[cover]\npublish = true\n");
        project.sh("git init -q -b main --template=; git commit -q --allow-empty -m Start");
        project.commit();
        let project =
            paused_at(project, "cover --local --no-sandbox", &Story::new(), "test-writer");
        // A sandbox's rules list what this machine has installed. Without a sandbox, none is used.
        project.sh(r#"find .. -type l -delete -o \( -name run.json -o -name order.json \) \
            -exec perl -pi -e 's/("paths":\{)[^}]*/$1/g' {} +"#);
        project
    },
    reopen: |project| {
        let folder = project.json("flow next").at("/assignment/folder").to_owned();
        let test = "from shop import fee\n\n\ndef test_ten():\n    assert fee(10) == 0\n";
        project.write(&format!("{folder}/snapshot/test_ten.py"), test);
        let reply = json!({
            "result": "tests", "files": ["test_ten.py"],
            "title": "Test the boundary", "risk": "Ten ship free.", "why": "It is an edge.",
        });
        let ran = answer(&project, &[&reply.to_string()]).ends("success");
        assert_eq!(
            (ran.at("/details/status"), ran.each("/details/gaps", "function")),
            ("created", vec!["fee"])
        );
    },
};

#[test]
fn review_resumes_at_its_repair() {
    REVIEW.holds();
}

#[test]
fn refine_resumes_between_its_questions() {
    REFINE.holds();
}

#[test]
fn tdd_resumes_between_red_and_green() {
    TDD.holds();
}

#[test]
fn tdd_resumes_after_a_rollback() {
    ROLLED_BACK.holds();
}

#[test]
fn build_resumes_within_a_stage() {
    BUILD.holds();
}

#[test]
fn pr_resumes_at_its_question() {
    if FakeGitHub::is_installed() {
        PR.holds();
    }
}

#[test]
fn cover_resumes_at_its_agent() {
    require!("pytest");
    COVER.holds();
}

#[test]
fn a_run_of_a_later_format_is_neither_resumed_nor_set_aside() {
    with_later(&TDD.latest().unpack(), "trees/*/flows/*/run", |project| {
        for command in ["flow next", "flow abort", "flow tdd tip"] {
            is_refused(project, command);
        }
    });
    with_later(&TDD.latest().unpack(), "trees/*/checkpoints/*", |project| {
        is_refused(project, "flow answer {}");
    });
}
