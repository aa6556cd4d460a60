//! `flow build`. What each stage does with its own roles is tested with that workflow.

use serde_json::json;

use super::kit::{DRIVERS, Driver, Story, prompt, saying, turns, writing};
use super::review::NO_FINDINGS;
use super::shop::{CARGO, PYTEST, Shop, VITEST, spec_draft};
use crate::fake_github::FakeGitHub;
use crate::harness::Project;

const SPEC_PATH: &str = "specs/2026-05-14_001_ten-off.md";
const SPEC: &str = "## Summary\nTakes 10 off.\n\n## Acceptance Criteria\n1. A price is 10 less.\n";
const TDD_ROLES: [&str; 5] =
    ["analyst", "test-writer", "test-reviewer", "implementer", "refactorer"];

/// A refiner, and the roles of `tdd`. The implementer writes `code`.
fn building(shop: &Shop, project: &Project, code: &str) -> Story {
    let tests = shop.coding(project, shop.stub) + &writing(&[(shop.test_file, shop.tests)]);
    let name = if shop.source.ends_with(".py") { "test_takes_ten_off" } else { "takes_ten_off" };
    Story::new()
        .says("refiner", json!({"questions": [], "edge_cases": []}))
        .says("refiner", spec_draft())
        .says("analyst", json!({"items": [{"number": 1, "class": "MISSING"}]}))
        .runs("test-writer", tests + &saying(json!({"items": [{"number": 1, "tests": [name]}]})))
        .says("test-reviewer", json!({"problems": []}))
        .runs("implementer", shop.coding(project, code) + &saying("{}"))
        .says("refactorer", "{}")
}

fn specified() -> Project {
    let project = (PYTEST.project)();
    project.write(SPEC_PATH, SPEC);
    project
}

fn a_request_is_built(shop: &Shop) {
    for driver in DRIVERS {
        let project = (shop.project)();
        project.write("notes.txt", "the user's notes\n");
        let story = building(shop, &project, shop.sound).says("reviewer", NO_FINDINGS);
        let ran = story.play(&project, driver, &["build", "ten-off: take 10 off"]).ends("success");
        assert_eq!(turns(&project), [&["refiner"; 2][..], &TDD_ROLES, &["reviewer"]].concat());
        for part in ["Wrote specs/", "## TDD Workflow Summary", "Review: SUCCESS", "flow pr"] {
            assert!(ran.at("/summary").contains(part), "{part} in {}", ran.stdout);
        }
        assert!(project.read(ran.at("/details/spec")).contains("1. A price of 10 or more"));
        let packet = prompt(&project, "reviewer", 1);
        assert!(packet.contains("A price under 10 becomes 0.") && packet.contains("takes_ten_off"));
        assert!(!packet.contains("the user's notes"));
    }
}

#[test]
fn a_pytest_feature_is_built() {
    require!("pytest");
    a_request_is_built(&PYTEST);
}

#[test]
fn a_vitest_feature_is_built() {
    require!("vitest");
    a_request_is_built(&VITEST);
}

#[test]
fn a_cargo_feature_is_built() {
    a_request_is_built(&CARGO);
}

#[test]
fn a_spec_is_not_refined_and_neither_an_old_failure_nor_a_repair_is_an_alarm() {
    require!("pytest");
    let project = specified();
    project.write("specs/2026-05-15_002_other.md", SPEC);
    project.edit("shop.py", "return 5", "return 6");
    project.commit();
    let story =
        PYTEST.reviewed(building(&PYTEST, &project, PYTEST.flawed), &PYTEST.repair(&project));
    let ran = story.answers(SPEC_PATH).play(&project, Driver::Caller, &["build"]).ends("success");
    assert_eq!(turns(&project), [&TDD_ROLES[..], &["reviewer", "author", "reviewer"]].concat());
    assert_eq!(ran.each("/details/stages/review/details/findings", "status"), ["fixed"]);
    ran.says("Failing before the change");
}

#[test]
fn a_stage_that_does_not_succeed_ends_the_run() {
    require!("pytest");
    let project = specified();
    let story = Story::new().says("refiner", "All is well.");
    story
        .play(&project, Driver::Command, &["build", "a: b"])
        .ends("failed")
        .says("stopped at refine");

    let idle = building(&PYTEST, &project, PYTEST.stub).says("reviewer", NO_FINDINGS);
    let ran = idle.play(&project, Driver::Command, &["build", "ten-off", "--iterations", "1"]);
    assert!(!ran.ends("failed").says("stopped at tdd").stdout.contains("flow pr"));
    assert_eq!(turns(&project).last().unwrap(), "implementer");
}

#[test]
fn a_repair_may_bend_neither_the_spec_nor_its_tests() {
    require!("pytest");
    let fitted = PYTEST.tests.replace("20", "21").replace("65", "66");
    for (file, text, code, sign) in [
        (SPEC_PATH, "Anything goes.", PYTEST.sound.to_owned(), "the spec was edited"),
        (PYTEST.test_file, &fitted, PYTEST.sound.replace("10", "9"), "behaviour_changed"),
    ] {
        let project = specified();
        let repair = PYTEST.coding(&project, &code) + &writing(&[(file, text)]);
        let story = PYTEST.reviewed(building(&PYTEST, &project, PYTEST.flawed), &repair);
        story
            .play(&project, Driver::Command, &["build", SPEC_PATH])
            .ends("needs_person")
            .says(sign);
    }
}

#[test]
fn a_person_is_offered_a_pull_request_that_holds_none_of_their_own_work() {
    require!("pytest");
    for (keys, pulls) in [("n", 0), ("yy", 1)] {
        let Some((project, github)) = FakeGitHub::hosting((PYTEST.project)()) else { return };
        project.write(SPEC_PATH, SPEC);
        project.write("notes.txt", "the user's notes\n");
        let story = building(&PYTEST, &project, PYTEST.sound).says("reviewer", NO_FINDINGS);
        let agent = story.install(&project).replace('\'', "");
        let project = project.with_env("AGENT", agent);
        let ran = project.at_terminal("flow build ten-off --agent-command $AGENT", keys);
        assert_eq!(ran.says("Prepare a draft pull request?").says("Build: SUCCESS").code, 0);
        assert_eq!((github.open_pulls().len(), github.calls().is_empty()), (pulls, pulls == 0));
        if pulls == 1 {
            let files = github.git("diff --name-only main feat/ten-off");
            assert_eq!(files, ["shop.py", SPEC_PATH, PYTEST.test_file].join("\n"));
        }
    }
}
