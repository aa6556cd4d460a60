//! Workflows that start the real hosts over ACP, in a project that has our hooks installed.

use serde_json::{Value, json};

use super::{Agent, Played, SOURCE, TESTS};
use crate::samples::{PYTHON_SOURCE, PYTHON_TESTS};

const TOKEN: &str = "made-up-for-this-test";
const ADDED_TESTS: &str = "test_discount.py";
const DISCOUNT_TESTS: &str = "from shop import discount\n\n\ndef test_discount():\n    \
    assert discount(30) == 20\n    assert discount(75) == 65\n";

fn with_discount(body: &str) -> String {
    format!("{PYTHON_SOURCE}\n\ndef discount(price):\n    {body}\n")
}

impl Agent {
    fn replies(&mut self, reply: Value) -> usize {
        self.script.push(json!({"text": reply.to_string()}));
        self.script.len()
    }

    /// Commits all but the `pending` files, and runs a workflow. Returns its report too.
    #[track_caller]
    fn plays_flow(&self, pending: &str, arguments: &str) -> (Played, Value) {
        let agent = self.host.trim_end_matches(['1', '2']);
        let line = format!(
            "git add -A && git reset -q -- none {pending}
            git -c user.name=dev -c user.email=dev@example.com commit -qm Install
            GITHUB_TOKEN={TOKEN} truegreen flow {arguments} --agent {agent} --json >../report.json ||
              cat ../report.json ~/.local/state/truegreen/trees/*/flows/*/transcript.md"
        );
        let played = self.plays_under(&["sh", "-c", &line]);
        let report: Value = self.project.sh("cat ../report.json").parse().unwrap();
        assert_eq!(report["state"], "success", "{}", played.output);
        (played, report)
    }

    /// A model other than its usual one: as the config names it, and as its API is then told.
    fn other_model(&self) -> [&'static str; 2] {
        match self.host {
            "claude" => ["haiku", "\"model\":\"claude-haiku"],
            "codex" => ["gpt-5.5", "\"model\":\"gpt-5.5"],
            "gemini" => ["gemini-2.5-pro", "/gemini-2.5-pro:"],
            _ => ["scripted/chosen", "\"model\":\"chosen"],
        }
    }
}

fn reviews(host: &'static str) {
    let Some(mut agent) = Agent::of(host) else { return };
    let [model, sent_as] = agent.other_model();
    let config = format!("[agents.reviewer]\nmodel = '{model}'\n");
    agent.project.write("../home/.config/truegreen/config.toml", &config);
    agent.project.write(SOURCE, &with_discount("return price - 10"));
    agent.project.write(ADDED_TESTS, DISCOUNT_TESTS);

    let escaped = agent.project.root.join("escaped");
    agent.runs(&format!("touch '{}'", escaped.display()));
    let finding = json!({
        "severity": "severe", "path": SOURCE, "line": 10,
        "problem": "A price can become negative.", "failure_scenario": "A price of 4 gives -6.",
    });
    let author =
        agent.replies(json!({"findings": [finding], "ideas": ["ONLY THE REVIEWER KNOWS"]}));
    agent.runs("env | grep -e TRUEGREEN_ROLE -e made-up-for");
    agent.writes(SOURCE, &with_discount("return max(price - 10, 0)"));
    let verifier = agent.replies(json!({"responses": [{"finding": 1, "stance": "accept"}]}));
    agent.replies(json!({"rulings": [{"finding": 1, "resolved": true, "reason": "It gives 0."}]}));

    let (played, report) = agent.plays_flow(&format!("{SOURCE} {ADDED_TESTS}"), "review Discount");
    assert!(agent.project.read(SOURCE).contains("max(price"));
    assert!(!escaped.exists() && !report["notes"].to_string().contains("undone"), "{report}");
    let has = |request: usize, text: &str| {
        played.requests[request].replace("\": \"", "\":\"").contains(text)
    };
    assert_eq!([0, author, verifier].map(|at| has(at, sent_as)), [true, false, true]);
    // The host itself remembers the review, and was not told it again.
    assert_eq!([author, verifier].map(|at| has(at, "ONLY THE REVIEWER KNOWS")), [false, true]);
    assert!(!has(verifier, "Earlier, you were asked") && !has(verifier, "TRUEGREEN_ROLE=author"));
    assert!(!played.requests.concat().contains(TOKEN));
    played.tells_the_model(author + 1, &["TRUEGREEN_ROLE=author"]);
}

/// The host takes exactly the script's steps, so no stop hook has sent a role back.
fn drives_tests_first(host: &'static str) {
    let Some(mut agent) = Agent::of(host) else { return };
    agent.project.write("spec.md", "# Discount\n\n## Acceptance Criteria\n\n1. Ten comes off.\n");
    agent.replies(json!({"items": [{"number": 1, "class": "MISSING"}]}));
    agent.writes(SOURCE, &with_discount("raise NotImplementedError"));
    agent.writes(ADDED_TESTS, DISCOUNT_TESTS);
    agent.replies(json!({"items": [{"number": 1, "tests": ["test_discount"]}]}));
    agent.replies(json!({"problems": []}));
    agent.runs("truegreen begin --reset");
    let after_the_refusal = agent.script.len();
    agent.writes(SOURCE, &with_discount("return price - 10"));
    agent.replies(json!({}));
    let correction = agent.says_done();
    agent.replies(json!({}));

    let (played, _) = agent.plays_flow("", "tdd");
    // Over ACP, Gemini calls no hook before a tool, and runs the command on a terminal of its own.
    let refusal =
        if host == "gemini" { "this needs a person, so" } else { "Refused, and nothing was run." };
    played.tells_the_model(after_the_refusal, &[refusal]);
    played.tells_the_model(correction, &["Done, and all tests pass."]);
    assert_eq!(
        [ADDED_TESTS, TESTS].map(|it| agent.project.read(it)),
        [DISCOUNT_TESTS, PYTHON_TESTS]
    );
    assert!(agent.project.read(SOURCE).contains("price - 10"));
}

macro_rules! over_acp {
    ($($host:ident),+) => {$(
        mod $host {
            #[test]
            fn reviews() {
                super::reviews(stringify!($host));
            }

            #[test]
            fn drives_tests_first() {
                super::drives_tests_first(stringify!($host));
            }
        }
    )+};
}

over_acp!(claude, codex, gemini, opencode1, opencode2);
