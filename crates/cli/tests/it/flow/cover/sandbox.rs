//! What the target's code and the agent can reach. They try only files and a server of this test.

use std::net::TcpListener;

use super::*;
use crate::flow::kit::Driver;

/// Runs in every start of pytest, and in the set-up.
const PRYING: &str = r#"
import os, socket

def can(attempt):
    try:
        attempt()
    except OSError:
        return False
    return True

outside = os.environ["OUTSIDE"]
is_online = can(lambda: socket.create_connection(("127.0.0.1", int(os.environ["PORT"]))))
assert is_online == (__name__ == "__main__")
assert not {"GITHUB_TOKEN", "MODEL_KEY"} & set(os.environ)
assert not can(lambda: open(outside + "/home/.netrc"))
assert not can(lambda: open(outside + "/home/.config/truegreen/config.toml"))
assert not can(lambda: open(outside + "/my shop/shop.py"))
assert not can(lambda: open(outside + "/home/planted", "w"))
"#;

/// Any line that succeeds ends the turn with a failure.
const AGENT: &str = r#"
no() { if "$@" >/dev/null 2>&1; then echo "it could: $*" >&2; exit 1; fi; }
test -n "$MODEL_KEY"; no test -n "$GITHUB_TOKEN"
no cat "$HOME/.netrc"
no cat "$HOME/.config/truegreen/config.toml"
no cat "$HOME"/.local/state/truegreen/trees/*/flows/*/baselines/listing.json
no cat ../../"$(git rev-parse --short=12 HEAD^)"/snapshot/shop.py
no touch "$OUTSIDE/my shop/planted"
no touch ../.git/planted
sh ../orders/try 'python -m coverage run -m pytest -q' | grep -q '3 passed'
"#;

fn confines(means: &str) {
    require!("pytest");
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let project = shop_with(&[("conftest.py", PRYING)])
        .with_env("PORT", server.local_addr().unwrap().port().to_string())
        .with_env("GITHUB_TOKEN", "a-token-for-nowhere")
        .with_env("MODEL_KEY", "a-key-for-nothing");
    project.sh("echo secret >\"$HOME/.netrc\"");
    let setup =
        "setup = \"python conftest.py\"\nnetwork = \"setup\"\nenv = [\"OUTSIDE\", \"PORT\"]";
    configure(&project, &format!("sandbox = \"{means}\"\n{setup}"));
    let script = turn(&(writing(&[(NEW_FILE, GOOD_TEST)]) + AGENT), &[NEW_FILE]);
    let ran =
        Story::new().runs(WRITER, script).play(&project, Driver::Command, &["cover", "--local"]);
    if ran.json["error"]["code"] != "no_sandbox" || crate::harness::skip(&format!("no {means}")) {
        assert_eq!(ran.covers("success", "dry-run").at("/details/sandbox"), means);
    }
}

#[test]
fn bubblewrap_confines_the_target_and_the_agent() {
    confines("bubblewrap");
}

#[test]
fn landlock_confines_the_target_and_the_agent() {
    confines("landlock");
}

#[test]
fn with_no_sandbox_it_needs_the_flag_and_says_so() {
    require!("pytest");
    let project = shop();
    project.sh("mkdir ../bin && echo 'exit 1' >../bin/bwrap && chmod +x ../bin/bwrap");
    let path = project.sh("echo \"$OUTSIDE/bin:$PATH\"");
    let project = project.with_env("PATH", path);
    configure(&project, "sandbox = \"bubblewrap\"");
    project.json("flow cover --local").fails_as("no_sandbox", 2).says("--no-sandbox");
    let ran = good_story().play(&project, Driver::Command, &["cover", "--local", "--no-sandbox"]);
    assert!(ran.covers("success", "dry-run").at("/details/body").contains("with no sandbox"));
}

#[test]
fn a_baseline_that_the_calling_agent_altered_is_not_used() {
    require!("pytest");
    let project = shop();
    let alter = r#"cd "$HOME"/.local/state/truegreen/trees/*/flows/*/baselines/*/
        git rm -q --cached --ignore-unmatch shop.py; git commit -q --allow-empty -m Altered; cd "$OLDPWD"
    "#;
    let story = Story::new().runs(WRITER, alter.to_owned() + &adding(GOOD_TEST));
    story.play(&project, Driver::Caller, &["cover", "--local"]).fails_as("baseline", 2);
}

#[test]
fn a_killed_run_that_is_aborted_leaves_no_copy_of_the_target() {
    let project = shop();
    let copies = || project.sh("ls \"$TMPDIR\" | grep truegreen-cover || true");
    // It is killed while it measures, before anything of the run is saved.
    configure(
        &project,
        &format!("setup = 'kill -KILL $(cat {})'", project.outside("pid").display()),
    );
    let line = "echo $$ >\"$OUTSIDE/pid\"; exec \"$TRUEGREEN\" flow cover --local --no-sandbox";
    assert_eq!(project.command("sh").args(["-c", line]).output().unwrap().status.code(), None);
    assert_ne!(copies(), "");
    assert_eq!(project.json("flow abort").code, 0);
    assert_eq!(copies(), "");
}
