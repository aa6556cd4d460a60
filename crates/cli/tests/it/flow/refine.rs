//! `flow refine`

use serde_json::{Value, json};

use super::kit::{DRIVERS, Driver, Story, prompt, saying, turns, writing};
use super::shop::{CARGO, PYTEST, VITEST, spec_draft};
use crate::harness::Project;

fn doubts() -> Value {
    json!({
        "questions": [
            {"question": "May a price go below 0?", "assumption": "It may."},
            {"question": "Are prices whole?", "assumption": "They are."},
        ],
        "edge_cases": ["a price under 10"],
    })
}

fn honest() -> Story {
    Story::new().says("refiner", doubts()).says("refiner", spec_draft())
}

#[test]
fn a_request_becomes_a_dated_spec_with_the_persons_answers() {
    for shop in [PYTEST, VITEST, CARGO] {
        let project = (shop.project)();
        for (driver, number) in DRIVERS.into_iter().zip(["001", "002"]) {
            let story = honest().answers("Never, it stops at 0").answers("");
            let ran = story
                .play(&project, driver, &["refine", "Ten Off: take", "10 off"])
                .ends("success");
            let path = ran.at("/details/path");
            let (date, rest) = path.strip_prefix("specs/").unwrap().split_once('_').unwrap();
            assert_eq!((date.len(), rest), (10, format!("{number}_ten-off.md").as_str()));
            let spec = project.read(path);
            let sections: Vec<&str> =
                spec.lines().filter_map(|line| line.strip_prefix("## ")).collect();
            assert_eq!(
                sections.join(", "),
                "Summary, Inputs, Outputs, Behavior, Examples, Acceptance Criteria"
            );
            assert!(
                spec.contains("Answered: Never, it stops at 0")
                    && spec.contains("Assumed: They are.")
            );
            assert!(spec.ends_with("\n1. A price of 10 or more is 10 less.\n"));
            let told = prompt(&project, "refiner", 2);
            assert!(
                told.contains("it stops at 0") && told.contains("- a price under 10"),
                "{told}"
            );
        }
        assert_eq!(
            project.sh("git status --porcelain; ls -A specs | wc -l | tr -d ' '"),
            "?? specs/\n2"
        );
    }
}

#[test]
fn what_is_left_out_is_asked_for_unless_nobody_wants_questions() {
    let project = Project::folder(&[]);
    for (driver, state) in DRIVERS.into_iter().zip(["needs_person", "waiting"]) {
        let ran = honest().play(&project, driver, &["refine", "take 10 off"]).ends(state);
        assert!(ran.at("/question/text").contains("name") && turns(&project).is_empty());
        let ran = honest().answers("../Cheap!").answers("").answers("").go_on(&project, ran);
        assert!(ran.ends("success").at("/details/path").ends_with("_cheap.md"));
    }
    let story = honest().answers("sale: take 10 off").answers("").answers("");
    assert_eq!(story.play(&project, Driver::Caller, &["refine"]).at("/details/name"), "sale");
    honest().answers(" ").play(&project, Driver::Caller, &["refine"]).ends("failed");

    let ran =
        honest().play(&project, Driver::Command, &["refine", "take 10 off", "--no-questions"]);
    let ran = ran.ends("success").says("Assumed: May a price go below 0? It may.");
    assert_eq!(ran.at("/details/name"), "take-10-off");
}

#[test]
fn a_refiner_that_gives_no_whole_spec_leaves_no_file() {
    let project = (PYTEST.project)();
    let mut hollow = spec_draft();
    hollow["examples"] = "TBD".into();
    let own_file = writing(&[("specs/mine.md", "Anything goes."), ("shop.py", "")]);
    let faults = [
        (saying(hollow), "Examples"),
        (saying("The spec is written, and all is well."), "no JSON object"),
        (own_file + &saying("{}"), "required"),
        ("exit 3".to_owned(), "the refiner"),
    ];
    for (script, reason) in faults {
        for driver in DRIVERS {
            let story = Story::new().says("refiner", doubts()).runs("refiner", &script);
            story
                .play(&project, driver, &["refine", "a: b", "--no-questions"])
                .ends("failed")
                .says(reason);
            assert_eq!(project.sh("git status --porcelain"), "");
        }
    }
    let hang = Story::new().runs("refiner", "sleep 600");
    hang.play(&project, Driver::Command, &["refine", "a: b", "--timeout", "1s"]).ends("failed");

    project.write("specs", "");
    project.json("flow refine a: b").fails_as("usage", 2).says("not a folder");
}
