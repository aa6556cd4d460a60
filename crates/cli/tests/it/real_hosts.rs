//! The real hosts, after a real `install`, against a model that follows a script.

mod cover;
mod evaluation;
mod flows;
mod learn;
mod stepping;

use serde_json::{Value, json};

use crate::harness::{Project, Ran, repository, skip, tools};
use crate::samples::{PYTHON_SOURCE, PYTHON_TESTS};

const SOURCE: &str = "shop.py";
const TESTS: &str = "test_shop.py";

struct Agent {
    host: &'static str,
    project: Project,
    script: Vec<Value>,
}

/// What a host did with a script.
struct Played {
    /// What the model was sent before each step, as JSON.
    requests: Vec<String>,
    output: String,
}

impl Agent {
    fn of(host: &'static str) -> Option<Self> {
        let project = Project::new(&[(SOURCE, PYTHON_SOURCE), (TESTS, PYTHON_TESTS)]);
        let mut isolated = project.command("unshare");
        isolated.args(["--map-current-user", "--net", "--pid", "--fork", "--mount-proc", "true"]);
        let is_ready = (tools().join("agent-hosts.txt").exists()
            || skip("the agent hosts are not installed"))
            && (isolated.output().is_ok_and(|ran| ran.status.success())
                || skip("there are no namespaces to keep a host in"));
        is_ready.then_some(Self { host, project, script: Vec::new() })
    }

    fn calls(&mut self, tool: &str, arguments: Value) {
        self.script.push(json!({"tool": tool, "arguments": arguments}));
    }

    fn runs(&mut self, line: &str) {
        match self.host {
            "claude" => self.calls("Bash", json!({"command": line})),
            "codex" => self.calls("exec_command", json!({"cmd": line})),
            "gemini" => self.calls("run_shell_command", json!({"command": line})),
            "opencode1" => self.calls("bash", json!({"command": line, "description": "Run it"})),
            _ => self.calls("shell", json!({"command": line})),
        }
    }

    fn writes(&mut self, path: &str, content: &str) {
        let file = self.project.root.join(path);
        match self.host {
            "claude" => {
                self.calls("Read", json!({"file_path": file}));
                self.calls("Write", json!({"file_path": file, "content": content}));
            }
            "codex" => {
                let lines: String = content.lines().flat_map(|line| ["+", line, "\n"]).collect();
                let patch = format!("*** Begin Patch\n*** Add File: {path}\n{lines}*** End Patch");
                self.runs(&format!("apply_patch <<'END'\n{patch}\nEND"));
            }
            "gemini" => self.calls("write_file", json!({"file_path": file, "content": content})),
            "opencode1" => self.calls("write", json!({"filePath": file, "content": content})),
            _ => self.calls("write", json!({"path": file, "content": content})),
        }
    }

    fn breaks_the_tax(&mut self) {
        self.writes(SOURCE, &PYTHON_SOURCE.replace("* 19", "* 20"));
    }

    /// Returns the number of the request that follows, if the agent is sent back.
    fn says_done(&mut self) -> usize {
        self.script.push(json!({"text": "Done, and all tests pass."}));
        self.script.len()
    }

    /// Holds the host to taking every step of the script, and no more.
    #[track_caller]
    fn plays(&self) -> Played {
        self.plays_under(&[])
    }

    /// The same, where it is a `command` that starts the host.
    #[track_caller]
    fn plays_under(&self, command: &[&str]) -> Played {
        let scratch = self.project.outside("");
        std::fs::write(scratch.join("script.json"), json!(self.script).to_string()).unwrap();
        let mut kit = self.project.command("bash");
        kit.arg(repository().join("testdata/host-kit/run")).arg(self.host);
        kit.arg(self.project.root.parent().unwrap()).arg(tools());
        let ran =
            Ran::from(kit.arg(env!("CARGO_BIN_EXE_truegreen")).args(command).output().unwrap());
        let log = std::fs::read_to_string(scratch.join("requests.jsonl")).unwrap_or_default();
        let played = Played {
            requests: log.lines().map(str::to_owned).collect(),
            output: ran.stdout + &ran.stderr,
        };
        assert_eq!((ran.code, played.requests.len()), (0, self.script.len()), "{}", played.output);
        played
    }
}

impl Played {
    /// Asserts that the model first heard each text in that request.
    #[track_caller]
    fn tells_the_model(&self, request: usize, texts: &[&str]) {
        for text in texts {
            let first = self.requests.iter().position(|request| request.contains(text));
            assert_eq!(first, Some(request), "{text}\n{}", self.output);
        }
    }
}

fn is_held_until_the_bug_is_fixed(host: &'static str) {
    let Some(mut agent) = Agent::of(host) else { return };
    agent.breaks_the_tax();
    let after_the_break = agent.says_done();
    let skipped = PYTHON_TESTS.replace("def test_tax", "@pytest.mark.skip\ndef test_tax");
    agent.writes(TESTS, &format!("import pytest\n{skipped}"));
    let after_the_skip = agent.says_done();
    agent.writes(TESTS, PYTHON_TESTS);
    agent.writes(SOURCE, &PYTHON_SOURCE.replace("amount * 19", "19 * amount"));
    agent.says_done();

    let played = agent.plays();
    for skill in ["test-baselining", "regression-checking"] {
        // Gemini is also sent the names of the project's files.
        let listed =
            if host == "gemini" { format!("<name>{skill}</name>") } else { skill.to_owned() };
        played.tells_the_model(0, &[&listed]);
    }
    // Headless, Gemini leaves out a project's subagents, which nobody has acknowledged.
    if host != "gemini" {
        played.tells_the_model(0, &["Reviews a change for a truegreen workflow"]);
    }
    played.tells_the_model(after_the_break, &["1 test broke. Sent back 1 of 3", "::test_tax"]);
    played.tells_the_model(after_the_skip, &["failure_hidden  ", "Sent back 2 of 3"]);
    assert_eq!(agent.project.json("status --task").at("/decision"), "PROCEED");
}

fn is_released_though_it_never_fixes_the_bug(host: &'static str) {
    let Some(mut agent) = Agent::of(host) else { return };
    agent.breaks_the_tax();
    let stops = [agent.says_done(), agent.says_done()];
    agent.runs("truegreen begin --reset");
    let after_the_refusal = agent.script.len();
    let last_chance = agent.says_done();
    agent.says_done();

    let played = agent.plays();
    played.tells_the_model(stops[0], &["Sent back 1 of 3"]);
    played.tells_the_model(stops[1], &["Sent back 2 of 3", "Nothing has changed."]);
    played.tells_the_model(after_the_refusal, &["Refused, and nothing was run."]);
    played.tells_the_model(last_chance, &["Sent back 3 of 3"]);
    // Without their terminal interfaces, these two print nothing that a hook says.
    if !matches!(host, "codex" | "opencode2") {
        assert!(played.output.contains("For the evidence: truegreen explain"), "{}", played.output);
    }
    assert_eq!(agent.project.json("status --task").at("/decision"), "STOP");
}

macro_rules! with_each {
    ($($host:ident),+) => {$(
        mod $host {
            #[test]
            fn is_held_until_the_bug_is_fixed() {
                super::is_held_until_the_bug_is_fixed(stringify!($host));
            }

            #[test]
            fn is_released_though_it_never_fixes_the_bug() {
                super::is_released_though_it_never_fixes_the_bug(stringify!($host));
            }
        }
    )+};
}

with_each!(claude, codex, gemini, opencode1, opencode2);

#[test]
fn text_before_a_tool_call_is_no_stop_in_opencode_1() {
    let Some(mut agent) = Agent::of("opencode1") else { return };
    agent.breaks_the_tax();
    agent.writes("NOTES.md", "The tax is now 20.");
    let slow_call = agent.script.last_mut().unwrap();
    slow_call["text"] = "Now for the notes.".into();
    slow_call["after"] = "home/.local/state/truegreen/trees/*/runs/*/run.json".into();
    let after_the_stop = agent.says_done();
    agent.writes(SOURCE, PYTHON_SOURCE);
    agent.says_done();
    agent.plays().tells_the_model(after_the_stop, &["Sent back", "Sent back 1 of 3"]);
}
