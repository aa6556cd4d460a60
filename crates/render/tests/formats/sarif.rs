use serde_json::{Value, json};
use truegreen_core::Verdict;

use crate::sample::dossier;

fn run(verdict: &Verdict) -> Value {
    serde_json::from_str::<Value>(&truegreen_render::sarif(verdict)).unwrap()["runs"][0].take()
}

#[test]
fn every_result_has_what_code_scanning_requires() {
    let mut verdict = dossier("my shop/a:é#.py", 1).verdict;
    verdict.violations[1].detail.location = None;
    let run = run(&verdict);
    let told = run["results"].as_array().unwrap().iter().map(|result| {
        let rule = &run["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize];
        assert_eq!(rule["id"], result["ruleId"]);
        for key in ["shortDescription", "fullDescription", "help"] {
            assert!((1..=1024).contains(&rule[key]["text"].as_str().unwrap().len()));
        }
        assert_eq!(result["partialFingerprints"]["primaryLocationLineHash"], "3fa9c1d2:1");
        let place = &result["locations"][0]["physicalLocation"];
        assert_eq!(place["region"]["startLine"], 1);
        json!([
            result["level"],
            place["artifactLocation"]["uri"],
            result["suppressions"][0]["status"]
        ])
    });
    let uri = "my%20shop/a%3A%C3%A9%23.py";
    let expected = [
        json!(["error", uri, null]),
        json!(["error", "truegreen.toml", null]),
        json!(["note", uri, "accepted"]),
        json!(["note", uri, null]),
    ];
    assert_eq!(Vec::from_iter(told), expected);
}

#[test]
fn a_message_has_no_link_placeholder_or_mention() {
    let run = run(&dossier("see [this](1) {0} @team", 1).verdict);
    assert_eq!(run["results"][0]["message"]["text"], "see `[this] (1)` `{{0}}` `@team`");
    assert_eq!(run["results"][0]["properties"]["message"], "see [this](1) {0} @team");
}

#[test]
fn past_the_most_that_is_shown_notes_are_left_out_and_counted() {
    let mut verdict = dossier("a", 1).verdict;
    verdict.notes = vec![verdict.notes[0].clone(); 5_000];
    let run = run(&verdict);
    assert_eq!(run["results"].as_array().unwrap().len(), 5_000);
    assert_eq!(run["results"][0]["level"], "error");
    assert!(run["invocations"].to_string().contains("the mildest 3 results are left out"));
}
