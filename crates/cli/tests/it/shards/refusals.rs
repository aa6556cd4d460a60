//! Files that do not add up to a whole check.

use super::{merge, shards};
use crate::harness::Project;
use crate::samples::{one_step, shell_project};

/// Merges `odd.json` in place of the second shard.
#[track_caller]
fn stops(project: &Project, why: &str) {
    let ran = project.json("check --merge ../s1.json ../odd.json ../s3.json");
    let ran = ran.is("STOP", &["no_evidence"; 2]).says(why).says("shard 2/3 is missing");
    assert_eq!(ran.json["receipt"]["partial"], true);
}

#[test]
fn a_file_that_is_no_whole_shard_is_no_evidence() {
    let project = shell_project();
    shards(&project, "");
    stops(&project, "does not exist");
    let status = project.json("status").says("the shards do not add up").json;
    assert_eq!(status["next_actions"].as_array().map(Vec::len), Some(1), "{status}");
    for (making, why) in [
        (":", "is empty"),
        ("head -c 900 ../s2.json", "is cut off"),
        ("echo '{\"name\": \"shop\"}'", "is not the JSON of `check --shard`"),
        ("echo PROCEED", "is not the JSON of `check --shard`"),
        ("$TRUEGREEN check --json", "is a verdict, but not a shard's"),
        ("$TRUEGREEN check --shard 4/3 --json || :", "holds an error"),
        ("sed 's/\"index\": 3/\"index\": 2/' ../s3.json", "has been edited"),
        ("sed 's/\"evidence\": \"H4sI...../&AAAAAAAA/' ../s2.json", "has been edited"),
        ("sed 's/\"version\": \"/&9/' ../s2.json", "is from truegreen 9"),
    ] {
        project.sh(&format!("({making}) > ../odd.json"));
        stops(&project, why);
    }
    project.json("check --merge ../odd.json").is("STOP", &["no_evidence"]);
    project.json("check --merge ../s1.json ../s1.json ../s3.json").is("STOP", &["no_evidence"]);
    project.json("check --merge ../s1.json --shard 1/3").fails_as("usage", 2);
}

#[test]
fn a_merge_insists_on_the_profile_and_the_tiers_that_it_is_given() {
    let project = one_step("check", "true", "profile = 'fast'");
    project.write("data", "two\n");
    shards(&project, "--profile fast");
    merge(&project, "--profile auto").is("STOP", &["no_evidence"; 3]).says("fast, not auto");
    merge(&project, "--tier shop").is("STOP", &["no_evidence"; 3]).says("not run with --tier shop");
    shards(&project, "--profile full --tier shop");
    merge(&project, "--profile auto --tier shop").is("PROCEED", &[]);
}

#[test]
fn a_shard_of_another_check_is_no_evidence() {
    let project = shell_project();
    project.write("notes.txt", "one");
    project.commit();
    shards(&project, "");
    for (before, flags, why) in [
        ("echo 20 > src/tax", "2/3", "is from another tree, in which src/tax differs"),
        ("git checkout -q .", "2/3 --base HEAD~1", "has another base"),
        (":", "2/4", "is one of 4 shards"),
        (":", "2/3 --profile full", "has the profile full"),
    ] {
        project.sh(&format!(
            "cd ../clone2 && {before} && $TRUEGREEN check --json --shard {flags} > ../odd.json"
        ));
        stops(&project, why);
    }
    merge(&project, "--base HEAD~1").is("STOP", &["no_evidence"; 3]);
    merge(&project, "--profile full").is("STOP", &["no_evidence"; 3]);

    project.sh("$TRUEGREEN check --json --shard 1/3 > ../odd.json");
    merge(&project, "--merge ../odd.json").is("STOP", &["no_evidence"]).says("another run");
    let twice = merge(&project, "--merge ../s1.json").is("PROCEED", &[]);
    assert_eq!(twice.json["tests"]["total"], 2);
}
