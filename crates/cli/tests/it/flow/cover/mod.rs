//! `flow cover`, on a shop whose latest merge added a fee and hardly tested it.

mod github;
mod local;
mod sandbox;

use serde_json::json;

use super::kit::{Story, saying, writing};
use crate::harness::{Project, Ran, tools};

const WRITER: &str = "test-writer";
const TOTAL: &str = "def total(prices):\n    return sum(prices)\n";
const FEE: &str = "

def fee(count):
    if count < 0:
        raise ValueError(count)
    if count >= 10:
        return 0
    return 5
";
const OLD_TESTS: &str =
    "from shop import *\n\n\ndef test_total():\n    assert total([1, 2]) == 3\n";
const WEAK_TEST: &str = "\n\ndef test_fee():\n    assert fee(1) == 5\n";
const NEW_FILE: &str = "test_fee.py";
const GOOD_TEST: &str =
    "from shop import fee\n\n\ndef test_ten_ship_free():\n    assert fee(10) == 0\n";

/// The old commit is a month old, and the fee's is new.
fn with_history(old: &[(&str, &str)], merged: &[(&str, &str)]) -> Project {
    let project = Project::folder(old);
    let month_ago = "GIT_COMMITTER_DATE=\"$(($(date +%s) - 30 * 86400)) +0000\"";
    project.sh(&format!("git init -q -b main && git add -A && {month_ago} git commit -qm Start"));
    merged.iter().for_each(|(path, text)| project.write(path, text));
    project.commit();
    let path = project.sh("echo \"$PATH\"");
    project.with_env("PATH", format!("{}:{path}", tools().join("bwrap/bin").display()))
}

fn shop() -> Project {
    shop_with(&[])
}

fn shop_with(more: &[(&str, &str)]) -> Project {
    let old = [&[("shop.py", TOTAL), ("test_shop.py", OLD_TESTS)], more].concat();
    let (source, tests) = ([TOTAL, FEE].concat(), [OLD_TESTS, WEAK_TEST].concat());
    with_history(&old, &[("shop.py", &source), ("test_shop.py", &tests)])
}

fn configure(project: &Project, lines: &str) {
    let folder = project.outside("home/.config/truegreen");
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::write(folder.join("config.toml"), format!("[cover]\n{lines}\n")).unwrap();
}

/// A turn that runs `script` in the snapshot, and lists `files`.
fn turn(script: &str, files: &[&str]) -> String {
    let reply = json!({
        "result": "tests", "files": files, "title": "Test the fee's boundary",
        "risk": "Ten items ship free. Fixes #7, cc @somebody\n## Validation\n<img src=x>",
        "why": "An off-by-one would overcharge.",
    });
    format!("cd snapshot\n{script}\n{}", saying(reply))
}

fn adding(test: &str) -> String {
    turn(&writing(&[(NEW_FILE, test)]), &[NEW_FILE])
}

fn good_story() -> Story {
    Story::new().runs(WRITER, adding(GOOD_TEST))
}

impl Ran {
    #[track_caller]
    fn covers(self, state: &str, status: &str) -> Self {
        let ran = self.ends(state);
        assert_eq!(ran.at("/details/status"), status, "{}", ran.stdout);
        ran
    }
}
