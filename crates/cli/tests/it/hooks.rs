//! The hooks, driven by hand with the payloads that each host sends.

mod learning;
mod workflows;

use std::io::Write;
use std::process::{Child, Stdio};

use serde_json::{Value, json};

use crate::harness::{Project, Ran, wait_until};
use crate::samples::{SHELL_FILES, one_step, shell_project};

fn spawn(project: &Project, arguments: &str, input: &[u8]) -> Child {
    let mut command = project.truegreen(&format!("hook {arguments}"));
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(input).unwrap();
    child
}

/// Holds every hook to exiting with 0, and printing one JSON object.
#[track_caller]
fn answer_of(child: Child) -> Ran {
    let ran = Ran::from(child.wait_with_output().unwrap());
    assert!(ran.code == 0 && ran.json.is_object(), "{ran:?}");
    ran
}

#[track_caller]
pub(crate) fn hook(project: &Project, arguments: &str, payload: &Value) -> Ran {
    answer_of(spawn(project, arguments, payload.to_string().as_bytes()))
}

/// A conversation in Claude.
struct Chat<'a> {
    project: &'a Project,
    id: &'a str,
}

impl<'a> Chat<'a> {
    fn begin(project: &'a Project, id: &'a str) -> Self {
        let chat = Self { project, id };
        chat.sends("start", json!({"source": "startup"})).informs("learn_propose");
        chat.prompts("Change the tax.");
        chat
    }

    fn sends(&self, event: &str, mut fields: Value) -> Ran {
        fields["session_id"] = self.id.into();
        fields["cwd"] = json!(self.project.root);
        hook(self.project, &format!("claude {event}"), &fields)
    }

    fn prompts(&self, text: &str) {
        self.sends("prompt", json!({"prompt": text})).is_silent();
    }

    fn runs(&self, line: &str) -> Ran {
        self.sends("tool", json!({"tool_name": "Bash", "tool_input": {"command": line}}))
    }

    fn writes(&self, path: &str, text: &str) {
        let call = json!({"tool_name": "Write", "tool_input": {"file_path": path}});
        self.sends("tool", call).is_silent();
        self.project.write(path, text);
    }

    fn stops(&self) -> Ran {
        self.sends("stop", json!({"hook_event_name": "Stop"}))
    }
}

impl Ran {
    #[track_caller]
    fn is_silent(&self) {
        assert_eq!(self.json, json!({}), "{}", self.stderr);
    }

    #[track_caller]
    fn sends_back(&self, text: &str) -> &str {
        assert!(self.json["decision"] == "block" && self.at("/reason").contains(text), "{self:?}");
        self.at("/reason")
    }

    #[track_caller]
    fn releases(&self, text: &str) {
        let is_told = self.at("/systemMessage").contains(text);
        assert!(self.json["decision"].is_null() && is_told, "{self:?}");
    }
}

fn with_retries(retries: u32) -> Project {
    let project = shell_project();
    project.append("truegreen.toml", &format!("[hooks]\nretries = {retries}\n"));
    project.commit();
    project
}

fn runs_so_far(project: &Project) -> String {
    project.sh("ls \"$HOME\"/.local/state/truegreen/trees/*/runs | wc -l")
}

#[test]
fn a_stop_sends_back_retries_times_for_each_message_of_the_user() {
    let project = with_retries(2);
    let chat = Chat::begin(&project, "one");
    chat.stops().is_silent();
    project.write("src/tax", "20");
    let first = chat.stops();
    chat.prompts(first.sends_back("got 20"));
    chat.prompts("<task-notification>A subagent has finished.");
    chat.sends("start", json!({"source": "compact"})).informs("learn_propose");
    assert!(!chat.stops().sends_back("Nothing has changed").contains("got 20"));
    chat.stops().releases("STOP: 1 test broke");
    chat.stops().releases("STOP: 1 test broke");
    assert_eq!(runs_so_far(&project), "1");

    chat.prompts("Why does it fail?");
    chat.stops().sends_back("still stands");
    chat.stops().releases("STOP");

    chat.prompts("Try again.");
    project.write("src/tax", "21");
    chat.stops().sends_back("1 of 2");
    project.write("src/fee", "6");
    assert!(!chat.stops().sends_back("got 6").contains("got 21"));
    project.sh("git checkout -q . && echo more >notes");
    chat.stops().releases("PROCEED: 2 tests passed");
    chat.prompts("Thanks.");
    chat.stops().is_silent();
}

#[test]
fn no_retries_halts_at_once_unless_the_change_itself_set_that() {
    for (at_base, is_halted) in [(0, true), (1, false)] {
        let project = with_retries(at_base);
        let chat = Chat::begin(&project, "one");
        project.edit("truegreen.toml", &format!("retries = {at_base}"), "retries = 0");
        project.write("src/tax", "20");
        let stop = chat.stops();
        assert_eq!(stop.json["decision"].is_null(), is_halted, "{stop:?}");
        stop.says("1 test broke");
    }
}

#[test]
fn a_review_sends_back_once_and_an_old_failure_never() {
    let project = shell_project();
    project.write("src/fee", "6");
    let chat = Chat::begin(&project, "one");
    chat.writes("notes", "one");
    chat.stops().releases("REVIEW: 1 failure from before the change");

    chat.prompts("Go on.");
    project.append("truegreen.toml", "[rules]\nflaky = 'off'\n");
    chat.stops().sends_back("policy_changed");
    chat.stops().releases("truegreen accept ID");
    chat.prompts("What else?");
    chat.stops().releases("still stands");
}

#[test]
fn a_conversation_that_wrote_nothing_is_never_sent_back() {
    let project = shell_project();
    let [reader, talker, writer] =
        ["reader", "talker", "writer"].map(|id| Chat::begin(&project, id));
    reader.runs("cat src/tax | grep 19").is_silent();
    writer.runs("./rewrite-the-tax").is_silent();
    project.write("src/tax", "20");
    reader.stops().releases("not by this agent");
    writer.stops().sends_back("1 test broke");
    talker.stops().releases("STOP: 1 test broke");
    Chat::begin(&project, "later").stops().releases("STOP: 1 test broke");
}

#[test]
fn the_users_edits_between_turns_are_not_the_agents() {
    let project = shell_project();
    let chat = Chat::begin(&project, "one");
    chat.writes("notes", "one");
    chat.stops().releases("PROCEED");
    project.write("src/fee", "6");
    chat.prompts("What is the fee?");
    chat.stops().is_silent();

    chat.prompts("Add to the notes.");
    chat.writes("notes", "two");
    project.check().is("STOP", &["test_broke"]);
    chat.stops().releases("1 failure from before the change");
}

#[test]
fn work_is_checked_though_it_is_committed_or_its_turn_was_missed_or_cut_short() {
    let project = shell_project();
    let unseen = Chat { project: &project, id: "unseen" };
    unseen.stops().is_silent();
    project.write("src/tax", "20");
    Chat { project: &project, id: "unseen too" }.stops().sends_back("1 test broke");

    project.write("src/tax", "19");
    let chat = Chat::begin(&project, "one");
    chat.writes("src/tax", "21");
    project.commit();
    chat.prompts("Never mind, are you done?");
    chat.stops().sends_back("got 21");
}

#[test]
fn a_fresh_receipt_stands_in_and_a_busy_tree_is_waited_for() {
    let wait = r#"touch "$OUTSIDE/started"; until test -e "$OUTSIDE/go"; do sleep 0.05; done"#;
    let project = one_step("check", wait, "");
    let chat = Chat::begin(&project, "one");
    chat.writes("data", "two");
    let mut check = project.truegreen("check").stdout(Stdio::null()).spawn().unwrap();
    wait_until(|| project.outside("started").exists());
    let waiting = spawn(&project, "claude stop", br#"{"session_id": "one"}"#);
    // One that gives up on the same lock leaves the first the time to reach it.
    let impatient = hook(&project, "codex stop --time-limit 3s", &json!({"session_id": "one"}));
    assert!(!impatient.stdout.contains("PROCEED"), "{impatient:?}");
    std::fs::write(project.outside("go"), "").unwrap();
    assert!(check.wait().unwrap().success());
    answer_of(waiting).releases("PROCEED");
    assert_eq!(runs_so_far(&project), "1");
}

#[test]
fn escalating_ends_the_loop_and_shows_the_question() {
    let project = shell_project();
    let chat = Chat::begin(&project, "one");
    chat.writes("src/tax", "20");
    chat.stops().sends_back("truegreen escalate");
    project.run("escalate Which rate is right?");
    chat.stops().says("STOP").releases("Which rate is right?");
    chat.prompts("Let me think.");
    chat.stops().releases("STOP");
    chat.prompts("It is 19.");
    chat.writes("src/tax", "18");
    chat.stops().sends_back("got 18");
}

#[test]
fn a_check_that_will_not_fit_is_left_to_the_agent() {
    let quick = "[[tier.shop.step]]\nname = 'quick'\nkind = 'check'\nprofile = 'fast'\nrun = 'grep -qv bad data'";
    let project = one_step("check", "true", quick);
    project.check().is("PROCEED", &[]);
    let record = project.sh("ls \"$HOME\"/.local/state/truegreen/trees/*/runs/*/run.json");
    project.edit(&record, "\"digest\":", "\"unheeded\":");
    project.edit(&record, "\"seconds\":", "\"seconds\":90");
    let chat = Chat::begin(&project, "one");
    chat.writes("data", "bad");
    chat.stops().sends_back("step_failed");
    chat.writes("data", "good");
    chat.stops().sends_back("Run `truegreen check --task` yourself");
    chat.stops().releases("unchecked");
    project.json("check --task").is("PROCEED", &[]);
    chat.stops().is_silent();
}

#[test]
fn a_check_that_runs_out_of_time_is_ended_and_leaves_nothing_behind() {
    let project = one_step("check", "sleep 600", "");
    let chat = Chat::begin(&project, "one");
    chat.writes("data", "two");
    let stops = || chat.sends("stop --time-limit 20s", json!({}));
    stops().sends_back("Run `truegreen check --task` yourself");
    stops().releases("unchecked");
    assert_eq!((runs_so_far(&project), project.sh("ls $TMPDIR")), ("0".into(), String::new()));
}

#[test]
fn the_agents_own_folder_does_not_choose_the_project() {
    let project = shell_project();
    let root = project.root.clone();
    let project = project.with_env("CLAUDE_PROJECT_DIR", root);
    project.sh("git init -q vendor/inner && echo vendor >.git/info/exclude");
    Chat::begin(&project, "one").writes("src/tax", "20");
    for folder in [project.root.join("vendor/inner"), project.outside("tmp")] {
        let payload = json!({"session_id": "one", "cwd": folder});
        hook(&project, "claude stop", &payload).sends_back("1 test broke");
    }
}

#[test]
fn an_empty_git_folder_from_a_sandbox_hides_no_project() {
    let project = Project::folder(&SHELL_FILES);
    project.sh("mkdir ../.git");
    let chat = Chat::begin(&project, "one");
    chat.writes("src/tax", "20");
    chat.stops().sends_back("1 test broke");
}

#[test]
fn plan_mode_and_subagents_are_not_held_but_their_writes_count() {
    let project = shell_project();
    let chat = Chat::begin(&project, "one");
    chat.runs("ls").is_silent();
    let call =
        json!({"agent_id": "a", "tool_name": "Edit", "tool_input": {"file_path": "src/tax"}});
    chat.sends("tool", call).is_silent();
    project.write("src/tax", "20");
    chat.sends("stop", json!({"hook_event_name": "SubagentStop"})).is_silent();
    chat.sends("stop", json!({"agent_id": "a"})).is_silent();
    chat.sends("stop", json!({"background_tasks": [{"type": "subagent"}]})).releases("unchecked");
    chat.sends("stop", json!({"permission_mode": "plan"})).releases("unchecked");

    let turn = json!({"type": "turn_context", "payload": {"collaboration_mode": {"mode": "plan"}}});
    std::fs::write(project.outside("transcript"), format!("{turn}\n")).unwrap();
    let of_codex = json!({
        "session_id": "one", "permission_mode": "default", "transcript_path": project.outside("transcript"),
    });
    hook(&project, "codex stop", &of_codex).releases("unchecked");
    assert_eq!(runs_so_far(&project), "0");
    chat.prompts("Go ahead.");
    chat.stops().sends_back("got 20");
}

#[test]
fn many_findings_fit_in_forty_lines() {
    let project = shell_project();
    project.sh("for n in $(seq 60); do echo $n | tee cases/$n >src/$n; done");
    let chat = Chat::begin(&project, "one");
    project.sh("for n in $(seq 60); do echo wrong $n >src/$n; done");
    assert_eq!(chat.stops().sends_back("more findings").lines().count(), 40);
}

#[test]
fn a_failure_lets_the_agent_stop_and_says_that_the_work_is_unchecked() {
    let project = shell_project();
    let chat = Chat::begin(&project, "one");
    chat.writes("truegreen.toml", "[[");
    chat.stops().says("truegreen.toml").releases("unchecked");
    for arguments in ["claude", "claude end", "emacs stop", "claude stop --later --json"] {
        answer_of(spawn(&project, arguments, b"")).releases("unchecked");
    }
    let project = shell_project().with_env("TRUEGREEN_HOME", "/dev/null/state");
    project.write("src/tax", "20");
    Chat::begin(&project, "one").stops().releases("unchecked");
}

#[test]
fn bad_input_never_blocks() {
    let project = shell_project();
    project.write("src/tax", "20");
    let huge = json!({"session_id": "one", "prompt": "x".repeat(17 << 20)}).to_string();
    let nested = "[".repeat(100_000);
    let odd = ["", "{", "[]", "{}", r#"{"session_id": 5}"#, r#"{"hook_event_name": "Later"}"#];
    for input in odd.into_iter().chain([&*huge, &nested, "\0\u{1}"]).map(str::as_bytes) {
        answer_of(spawn(&project, "claude stop", input)).releases("unchecked");
        for event in ["start", "prompt", "tool"] {
            answer_of(spawn(&project, &format!("claude {event}"), input)).is_silent();
        }
    }
    let marked = "\u{feff}{\"session_id\": \"one\"}\r\n";
    answer_of(spawn(&project, "claude stop", marked.as_bytes())).sends_back("1 test broke");
}

#[test]
fn outside_a_project_nothing_is_done() {
    let project = Project::folder(&[("letter.txt", "")]);
    project.sh("cd && git init -q && touch package.json");
    for folder in [project.root.clone(), project.outside("home")] {
        for event in ["start", "prompt", "tool", "stop"] {
            let payload = json!({"session_id": "one", "cwd": folder});
            hook(&project, &format!("claude {event} --global"), &payload).is_silent();
        }
    }
    assert!(!project.outside("home/.local").exists());

    let project = Project::folder(&SHELL_FILES);
    let chat = Chat::begin(&project, "one");
    project.write("src/tax", "20");
    chat.stops().sends_back("1 test broke");
}

#[test]
fn a_refusal_is_in_each_hosts_protocol() {
    let project = shell_project();
    let command = json!({"command": "truegreen accept 3fa9c1d2"});
    let usual = json!({"session_id": "one", "tool_name": "Bash", "tool_input": command});
    let of_copilot =
        json!({"sessionId": "one", "toolName": "bash", "toolArgs": command.to_string()});
    let nested = "/hookSpecificOutput/permissionDecision";
    for (host, payload, decision, reason) in [
        ("claude", &usual, nested, "/hookSpecificOutput/permissionDecisionReason"),
        ("codex", &usual, nested, "/hookSpecificOutput/permissionDecisionReason"),
        ("gemini", &usual, "/decision", "/reason"),
        ("opencode", &usual, "/decision", "/reason"),
        ("cursor", &usual, "/permission", "/agent_message"),
        ("copilot", &of_copilot, "/permissionDecision", "/permissionDecisionReason"),
    ] {
        let ran = hook(&project, &format!("{host} tool"), payload);
        assert_eq!(ran.at(decision), "deny");
        assert!(ran.at(reason).ends_with("terminal: truegreen accept 3fa9c1d2"), "{ran:?}");
    }
    let chat = Chat::begin(&project, "one");
    project.sh("mkdir .claude && ln -s .claude alias");
    for line in ["rm -r ~/.local/state/truegreen", "echo {} >alias/settings.json"] {
        assert_eq!(chat.runs(line).at(nested), "deny");
    }
}

fn of_cursor(project: &Project, event: &str, mut fields: Value) -> Value {
    fields["hook_event_name"] = event.into();
    fields["conversation_id"] = "one".into();
    fields["cursor_version"] = "3.0.0".into();
    fields["workspace_roots"] = json!([project.root]);
    fields
}

#[test]
fn cursor_is_sent_a_follow_up_that_does_not_count_as_the_users() {
    let project = with_retries(1);
    // Its global hooks run in its own folder.
    let sends = |event: &str, name: &str, fields: Value| {
        hook(&project, &format!("cursor {event} -C .."), &of_cursor(&project, name, fields))
    };
    let stops = |status: &str| sends("stop", "stop", json!({"status": status, "loop_count": 0}));
    let prompts = |text: &str, mode: &str| {
        let fields = json!({"prompt": text, "composer_mode": mode});
        assert_eq!(sends("prompt", "beforeSubmitPrompt", fields).json, json!({"continue": true}));
    };
    sends("start", "sessionStart", json!({"composer_mode": "agent"})).says("additional_context");
    prompts("Plan the change.", "plan");
    let call = json!({"tool_name": "Shell", "tool_input": {"command": "make"}});
    assert_eq!(sends("tool", "preToolUse", call).json, json!({"permission": "allow"}));
    project.write("src/tax", "20");
    assert!(stops("completed").says("unchecked").json["followup_message"].is_null());
    prompts("Go ahead.", "agent");
    assert!(stops("aborted").json["followup_message"].is_null());
    prompts(stops("completed").says("got 20").at("/followup_message"), "agent");
    let last = stops("completed");
    assert!(last.json["followup_message"].is_null() && last.stderr.contains("STOP"), "{last:?}");
}

#[test]
fn copilot_is_blocked_and_then_shown_the_verdict_as_progress() {
    let project = with_retries(1);
    let sends = |event: &str, mut fields: Value| {
        fields["sessionId"] = "one".into();
        fields["timestamp"] = 1_800_000_000_000_u64.into();
        fields["cwd"] = json!(project.root);
        hook(&project, &format!("copilot {event}"), &fields)
    };
    sends("prompt", json!({"prompt": "Change the tax."})).is_silent();
    sends("start", json!({"source": "new"})).informs("learn_propose");
    sends("tool", json!({"toolName": "edit", "toolArgs": {"path": "src/tax"}})).is_silent();
    project.write("src/tax", "20");
    let first = sends("stop", json!({"stopReason": "end_turn"}));
    sends("prompt", json!({"prompt": first.sends_back("got 20")})).is_silent();
    let last = sends("stop", json!({"stopReason": "end_turn"}));
    assert_eq!((last.at("/type"), last.stdout.lines().count()), ("progress", 1));
    assert!(last.at("/message").contains("STOP") && last.json["decision"].is_null());
}

#[test]
fn of_several_entries_exactly_one_answers() {
    let project = shell_project();
    let install =
        |arguments: &str| assert_eq!(project.run(&format!("install {arguments}")).code, 0);
    project.write("src/tax", "20");
    let of_claude = json!({"session_id": "one", "permission_mode": "default"});
    let of_cursor = of_cursor(&project, "stop", json!({"status": "completed"}));
    let of_copilot = json!({"hook_event_name": "Stop", "session_id": "one", "timestamp": "now"});

    install("--host claude --scope global");
    hook(&project, "claude stop --global", &of_claude).sends_back("1 of 3");
    install("--host claude");
    hook(&project, "claude stop --global", &of_claude).is_silent();
    hook(&project, "claude stop --global", &of_cursor).is_silent();
    assert!(hook(&project, "claude stop", &of_cursor).at("/followup_message").contains("1 of 3"));
    hook(&project, "claude stop", &of_copilot).sends_back("1 of 3");

    install("--host cursor,copilot");
    hook(&project, "claude stop", &of_cursor).is_silent();
    hook(&project, "claude stop", &of_copilot).is_silent();
    hook(&project, "copilot stop", &of_copilot).sends_back("2 of 3");
    hook(&project, "claude stop", &of_claude).sends_back("2 of 3");
}
