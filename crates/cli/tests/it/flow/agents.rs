//! Which agent a workflow starts, and what it is given.

use std::fs::File;
use std::process::Stdio;

use crate::harness::{Project, wait_until};
use crate::samples::shell_project;

const USER_CONFIG: &str = "../home/.config/truegreen/config.toml";
const CONFIG: &str = r#"[agents.reviewer]
model = "large"

[agents.custom.mine]
command = """env >"$OUTSIDE/env"; echo '{"findings": []}'"""
"#;

fn changed() -> Project {
    let project = shell_project();
    project.write("notes", "The tax is 19.\n");
    project
}

#[test]
fn the_users_config_is_read_however_it_was_saved_and_no_token_reaches_the_agent() {
    let crlf = format!("\u{feff}{}", CONFIG.trim_end().replace('\n', " \r\n"));
    let utf16: Vec<u8> = crlf.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [crlf.into_bytes(), utf16] {
        let project =
            changed().with_env("GH_TOKEN", "made-up-token").with_env("COPY", "made-up-token");
        project.write(USER_CONFIG, "");
        std::fs::write(project.root.join(USER_CONFIG), bytes).unwrap();
        project.json("flow review --agent mine").ends("success");
        let env = project.read("../env");
        assert!(env.contains("TRUEGREEN_MODEL=large\n") && !env.contains("made-up-token"), "{env}");
    }
}

#[test]
fn a_mistake_or_a_missing_program_is_named_before_a_run_begins() {
    let project = changed();
    project.sh("mkdir ../bin && ln -s \"$(command -v git)\" ../bin");
    let only_git = project.outside("bin");
    let project = project.with_env("PATH", only_git);
    project.json("flow review --agent codex").fails_as("no_agent", 2).says("npm install -g");
    project.json("flow review --agent mine").fails_as("usage", 2).says("claude, codex");
    project.write(USER_CONFIG, &CONFIG.replace("model", "modle"));
    let refused = project.json("flow review --agent mine").fails_as("config", 2);
    refused.says("/home/.config/truegreen/config.toml:2: unknown key").says("`model`");
    project.json("flow show").fails_as("no_run", 2);
}

#[test]
fn a_change_that_defines_its_own_reviewer_needs_a_person() {
    let project = changed();
    project.append("truegreen.toml", "[agents.reviewer]\ntimeout = '5m'\n");
    project.check().is("PROCEED", &[]);
    project.append("truegreen.toml", &CONFIG.replace("[agents.reviewer]\nmodel = \"large\"", ""));
    project.check().is("REVIEW", &["policy_changed"]).says("[agents.custom]");
    project.json("flow review --agent mine").ends("needs_person");
}

#[test]
fn an_agent_does_not_outlive_a_run_that_is_killed() {
    require!("flock");
    let project = changed();
    let agent =
        r#"trap '' TERM HUP; flock "$OUTSIDE/held" sh -c 'touch "$OUTSIDE/started"; sleep 600'"#;
    let mut run = project.truegreen("flow review --agent-command");
    let mut run = run.arg(agent).stdout(Stdio::null()).spawn().unwrap();
    wait_until(|| project.outside("started").exists());
    run.kill().unwrap();
    run.wait().unwrap();
    wait_until(|| File::open(project.outside("held")).unwrap().try_lock().is_ok());
}
