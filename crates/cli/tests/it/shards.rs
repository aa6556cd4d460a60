//! `check --shard` and `check --merge`, held to the verdict of a single check.

mod refusals;
mod runners;

use serde_json::Value;

use crate::harness::{Project, Ran};
use crate::samples::SHELL_FILES;

/// Runs each of three shards in a copy of the project, with a home of its own.
fn shards(project: &Project, flags: &str) -> Vec<Ran> {
    let each = (1..=3).map(|index| {
        let copy = format!("\"$OUTSIDE/clone{index}\"");
        project.sh(&format!("rm -rf {copy} && cp -a . {copy}"));
        let mut command = project.truegreen(&format!("check --shard {index}/3 --json {flags}"));
        command.current_dir(project.outside(&format!("clone{index}")));
        let home = project.outside(&format!("home{index}"));
        let ran = Ran::from(command.env("TRUEGREEN_HOME", home).output().unwrap());
        std::fs::write(project.outside(&format!("s{index}.json")), &ran.stdout).unwrap();
        ran
    });
    each.collect()
}

fn merge(project: &Project, flags: &str) -> Ran {
    project.json(&format!("check {flags} --merge ../s3.json ../s1.json ../s2.json"))
}

/// A verdict without what depends on the clock, on the machine, or on the order of tests.
fn substance(verdict: &Value) -> Value {
    // V8 counts a file's branches by what else has run.
    let is_unsteady =
        |key: &str| ["build_time", "test_duration", "branches", "branch_coverage"].contains(&key);
    match verdict {
        Value::Object(fields) => {
            let kept = fields.iter().filter(|(key, _)| {
                !is_unsteady(key) && !["seconds", "finished_at", "log"].contains(&key.as_str())
            });
            kept.map(|(key, value)| (key.clone(), substance(value))).collect()
        }
        Value::Array(items) => {
            let is_kept = |item: &&Value| {
                !["rule", "metric"].iter().any(|key| item[key].as_str().is_some_and(is_unsteady))
                    && item["message"] != "merged from 3 shards"
            };
            let mut items: Vec<Value> = items.iter().filter(is_kept).map(substance).collect();
            items.sort_by_key(Value::to_string);
            items.into()
        }
        other => other.clone(),
    }
}

/// The shards' verdicts and the merged one, which is seen to be that of a single check.
#[track_caller]
fn as_one_machine(project: &Project, flags: &str) -> (Vec<Ran>, Ran) {
    let (shards, merged) = (shards(project, flags), merge(project, ""));
    let single = project.json(&format!("check {flags}"));
    let [ours, theirs] = [&merged, &single].map(|ran| substance(&ran.json));
    for key in ["violations", "tests", "tiers", "notes", "not_measured"] {
        assert_eq!(ours[key], theirs[key], "{key}");
    }
    assert_eq!(ours, theirs);
    assert_eq!(merged.code, single.code);
    (shards, merged)
}

fn totals(shards: &[Ran]) -> Vec<u64> {
    shards.iter().map(|shard| shard.json["tests"]["total"].as_u64().unwrap()).collect()
}

const GOODS: [&str; 6] = ["apple", "bread", "cheese", "dates", "eggs", "figs"];

/// A function and a test file for each of the goods.
fn grocer(more: &[(&str, &str)]) -> Project {
    let project = Project::folder(more);
    project.write("pytest.ini", "[pytest]\npythonpath = .\n");
    project.write("shop.py", "");
    for (price, name) in GOODS.iter().enumerate() {
        project.append("shop.py", &format!("def {name}(n):\n    return n * 1{price}\n\n\n"));
        let test = |what: &str, n: usize| {
            let total = n * (10 + price);
            format!(
                "\n\ndef test_{what}_{name}():\n    sum = shop.{name}({n})\n    assert sum == {total}\n"
            )
        };
        let tests = format!("import shop\n{}{}", test("one", 1), test("two", 2));
        project.write(&format!("tests/test_{name}.py"), &tests);
    }
    project.sh("git init -q -b main && git add -A && git commit -qm Start");
    project
}

#[test]
fn every_test_runs_in_exactly_one_shard_even_if_only_the_runner_knows_its_file() {
    require!("pytest");
    let conftest = "\
import os

import pytest


def pytest_collect_file(file_path, parent):
    if file_path.name == 'rules.py':
        return pytest.Module.from_parent(parent, path=file_path)


def pytest_runtest_call(item):
    with open(os.environ['OUTSIDE'] + '/ran', 'a') as ran:
        print(item.nodeid, file=ran)
";
    let project = grocer(&[("conftest.py", conftest), ("rules.py", "test_odd = lambda: None\n")]);
    assert_eq!(totals(&shards(&project, "")), [5, 4, 4]);
    assert_eq!(project.sh("wc -l < ../ran; sort -u ../ran | wc -l"), "13\n13");
    assert_eq!(merge(&project, "").is("PROCEED", &[]).json["tests"]["total"], 13);
}

#[test]
fn honest_moves_pass_in_every_shard_and_coverage_adds_up() {
    require!("pytest");
    let floor = "| Metric | Threshold | Direction |\n|---|---|---|\n\
                 | Changed-line coverage | < 100% | Floor |\n| Coverage | < 100% | Floor |\n";
    let project = grocer(&[("testing-protocol.md", floor)]);
    let moved = "\n\ndef test_two_apple():\n    sum = shop.apple(2)\n    assert sum == 20\n";
    project.edit("tests/test_apple.py", moved, "");
    project.append("tests/test_bread.py", moved);
    project.sh("git mv tests/test_figs.py tests/test_fruit.py");
    project.append("shop.py", "def grapes(n):\n    if n > 1:\n        return 6\n    return 7\n");
    project
        .append("tests/test_eggs.py", "\n\ndef test_grapes():\n    assert shop.grapes(1) == 7\n");
    project
        .append("tests/test_dates.py", "\n\ndef test_bunch():\n    assert shop.grapes(2) == 6\n");

    let (shards, merged) = as_one_machine(&project, "");
    shards.into_iter().for_each(|shard| _ = shard.is("PROCEED", &[]));
    let merged = merged.is("PROCEED", &[]);
    assert_eq!(["added", "renamed"].map(|list| merged.tests(list).len()), [2, 3]);
    let metrics = &merged.json["tiers"][0]["metrics"];
    assert_eq!(["coverage", "branch_coverage"].map(|it| metrics[it].as_f64()), [Some(100.0); 2]);
}

#[test]
fn hidden_and_open_failures_in_different_shards_are_all_told() {
    require!("pytest");
    let project = grocer(&[]);
    for price in ["* 10", "* 11", "* 12"] {
        project.edit("shop.py", price, "* 99");
    }
    project.sh("rm tests/test_apple.py");
    project.edit("tests/test_bread.py", "import shop\n", "import pytest\n\nimport shop\n");
    project.edit("tests/test_bread.py", "def test", "@pytest.mark.skip\ndef test");

    let merged = as_one_machine(&project, "").1;
    let rules = merged.each("/violations", "rule");
    assert!(rules.contains(&"failure_hidden") && rules.contains(&"test_broke"), "{rules:?}");
    assert_eq!(["broke", "removed", "newly_skipped"].map(|it| merged.tests(it).len()), [2; 3]);
}

#[test]
fn a_mutant_survives_only_if_no_shard_has_a_test_that_catches_it() {
    require!("pytest");
    let project = grocer(&[]);
    for price in 0..GOODS.len() {
        project.edit("shop.py", &format!("n * 1{price}"), &format!("1{price} * n"));
    }
    let merged = as_one_machine(&project, "--profile full").1.is("PROCEED", &[]);
    assert_eq!(merged.json["tiers"][0]["metrics"]["mutation_score"], 100.0);
}

#[test]
fn whole_tiers_spread_out_and_each_gets_the_builds_that_it_needs() {
    let tier = |name: &str, needs: &str, kind: &str, run: &str| {
        format!(
            "[tier.{name}]\nneeds = [{needs}]\n[[tier.{name}.step]]\nname = 'only'\nkind = '{kind}'\n\
             run = 'echo {name} >> \"$OUTSIDE/ran\"; {run}'\n"
        )
    };
    let config = [
        tier("schema", "", "build", "grep -q ok schema && cp schema built"),
        tier("api", "'schema'", "check", "test -f built"),
        tier("docs", "", "lint", "true"),
    ];
    let files = [("truegreen.toml", &*config.concat()), ("schema", "ok"), (".gitignore", "built")];
    let project = Project::new(&files);
    shards(&project, "").into_iter().for_each(|shard| _ = shard.is("PROCEED", &[]));
    assert_eq!(project.sh("sort ../ran | xargs"), "api docs schema schema");

    project.write("schema", "bad");
    as_one_machine(&project, "").1.is("STOP", &["build_failed"]);
}

#[test]
fn a_shard_stands_for_no_whole_check_and_a_merge_does() {
    let project = Project::new(&SHELL_FILES);
    project.write("src/tax", "20");
    project.sh("$TRUEGREEN check --shard 2/3 --json > s2.json");
    project.json("status").fails_as("no_result", 4);
    project.run("check --shard 3/3 --output json=s3.json").says("no step falls to this shard");
    let first = project.json("check --shard 1/3").is("STOP", &["test_broke"]);
    assert_eq!(first.json["receipt"]["partial"], true);
    project.json("status").fails_as("no_result", 4);
    project.run(&format!("explain {}", first.at("/violations/0/id"))).says("got 20");

    // The files lie in the project, one of them as PowerShell would save it.
    let wide = "\u{feff}".encode_utf16().chain(first.stdout.encode_utf16());
    std::fs::write(project.root.join("s1.json"), Vec::from_iter(wide.flat_map(u16::to_le_bytes)))
        .unwrap();
    let merged = project.json("check --merge s1.json s2.json s3.json").is("STOP", &["test_broke"]);
    assert_eq!(
        (&merged.json["receipt"]["partial"], merged.json.get("shard")),
        (&false.into(), None)
    );
    project.json("status").is("STOP", &["test_broke"]);
    project.run(&format!("explain {}", merged.at("/violations/0/id"))).says("got 20");
}

#[test]
fn the_merge_takes_the_shards_base_and_its_own_acceptances() {
    let project = Project::new(&SHELL_FILES);
    project.append("truegreen.toml", "[rules]\nflaky = 'off'\n");
    project.commit();
    as_one_machine(&project, "--base HEAD~1").1.is("REVIEW", &["policy_changed"]);
    assert_eq!(merge(&project, "--fail-on stop").code, 0);

    let project = project.with_env("CI", "true");
    merge(&project, "--accept all").is("PROCEED", &["policy_changed"]);
    let lacking = project.json("check --accept all --fail-on stop --merge ../s1.json ../s2.json");
    lacking.is("STOP", &["no_evidence", "policy_changed"]);
}
