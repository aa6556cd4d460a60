//! The page in a real browser, and SARIF against its schema.

use serde_json::{Value, json};

use crate::harness::{Project, repository, tools};
use crate::outputs::{HOSTILE_NAME, hostile_project};
use crate::samples::pytest_project;

/// What Chromium shows of each of the files beside the project.
fn look(project: &Project, files: &str) -> Value {
    let (script, judges) = (repository().join("testdata/page/look.cjs"), tools().join("judges"));
    let (script, judges) = (script.display(), judges.display());
    let line =
        format!("cd \"$OUTSIDE\" && node '{script}' '{judges}' $(command -v chromium) {files}");
    serde_json::from_str(&project.sh(&line)).unwrap()
}

#[track_caller]
fn assert_holds(seen: &Value, parts: &[&str]) {
    let text = seen.as_str().map_or_else(|| seen.to_string(), str::to_owned);
    assert_eq!(parts.iter().find(|part| !text.contains(**part)), None, "{text}");
}

#[test]
fn a_reader_sees_the_verdict_lines_survivors_and_trends_with_no_script_or_network() {
    require_all!("chromium", "node", "pytest");
    let project = pytest_project();
    assert_eq!(project.run("check --output html=../first.html").code, 0);
    project.sh("\"$TRUEGREEN\" init && git add -A && git commit -qm Init");
    project.append("tests/test_shop.py", "\n\ndef test_zero():\n    assert tax(0) == 0\n");
    project.sh("git commit -qam Zero && \"$TRUEGREEN\" baseline update && git commit -qam Advance");

    project.edit("shop.py", "return 5", "return 6");
    project.edit(
        "tests/test_shop.py",
        "def test_fee",
        "@__import__('pytest').mark.skip\ndef test_fee",
    );
    project.append("shop.py", "\n\ndef is_bulk(count):\n    return count >= 10\n");
    let test = "\n\ndef test_bulk():\n    from shop import is_bulk\n    assert is_bulk(50)\n";
    project.append("tests/test_shop.py", test);
    assert_eq!(project.run("check --profile full").code, 1);
    project.run("report -o ../stop.html");

    let seen = look(&project, "first.html stop.html");
    let (first, stop) = (&seen[0], &seen[1]);
    assert_eq!([&first["faults"], &stop["faults"]], [&json!([]); 2]);
    assert_ne!(stop["backgrounds"][0], stop["backgrounds"][1]);
    assert_holds(&first["heading"], &["PROCEED", "2 tests passed"]);
    assert_holds(&first["text"], &["Charts appear once", "Not measured"]);
    assert_holds(&stop["heading"], &["STOP", "1 failure hidden"]);
    assert_holds(&stop["text"], &["test_fee is now skipped", "1 newly skipped", "1 added"]);
    assert_holds(
        &stop["rows"],
        &[r"return 6\tnot run", r"return count >= 10\tran", r"return count > 10\tsurvived"],
    );
    assert_holds(&stop["charts"], &["UTC to 4 at ", "Test count: from 2 at BL-001 to 3 at BL-002"]);
    assert_holds(&stop["unfolded"], &["test_zero"]);
}

#[test]
fn long_and_hostile_names_stay_text_and_within_the_page() {
    require_all!("chromium", "node");
    let project = hostile_project();
    project.write(&format!("{0}/{0}<b>.txt", "long".repeat(40)), &"wide".repeat(200));
    assert_eq!(project.run("check --output html=../page.html").code, 1);
    let seen = look(&project, "page.html");
    assert_eq!(seen[0]["faults"], json!([]));
    assert_holds(&seen[0]["text"], &[HOSTILE_NAME]);
}

#[test]
fn sarif_passes_its_schema() {
    require_all!("node");
    let read = |file| std::fs::read_to_string(file).unwrap();
    let schema = read(tools().join("judges/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json"));
    // The published pattern for `language`, which is never written, has a stray bracket.
    let schema: Value = serde_json::from_str(&schema.replace("{2}]?$", "{2}$")).unwrap();
    let validator = jsonschema::options().should_validate_formats(true).build(&schema).unwrap();

    let project = hostile_project().with_env("CI", "true");
    project.write("my shop: é.py", "def total(cart):\n    raise NotImplementedError\n");
    project
        .json("check --accept all --output sarif=../stop")
        .is("STOP", &["test_broke", "stub_added"]);
    project
        .sh("git clean -qf && git checkout -q . && \"$TRUEGREEN\" audit --output sarif=../proceed");

    for (file, result_count) in [("stop", 2), ("proceed", 0)] {
        let mut log: Value = serde_json::from_str(&read(project.outside(file))).unwrap();
        let errors = Vec::from_iter(validator.iter_errors(&log).map(|error| error.to_string()));
        assert_eq!(errors, [""; 0]);
        assert_eq!(log["runs"][0]["results"].as_array().unwrap().len(), result_count);
        log["runs"][0]["results"] = json!([{"level": "fatal"}]);
        assert!(!validator.is_valid(&log));
    }
}
