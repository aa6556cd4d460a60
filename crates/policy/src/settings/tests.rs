use super::*;

const USER: &str = r#"
[agents]
agent = "claude"
model = "sonnet"
timeout = "10m"

[agents.reviewer]
agent = "codex"
timeout = "90s"

[agents.implementer]
model = "opus"

[agents.custom.mine]
acp = "my-agent --acp"
"#;

fn within(project: &str) -> Agents {
    Settings::parse(USER).unwrap().within(&crate::parse(project, &[]).unwrap()).agents
}

fn cast<'a>(agents: &'a Agents, role: &str, named: &'a str) -> (&'a str, Option<&'a str>, u64) {
    let Casting { agent, model } = agents.casting(role, named);
    (agent, model, agents.time_limit(role).as_secs())
}

#[test]
fn a_role_takes_what_its_table_leaves_open_from_the_one_above() {
    let agents = within("");
    assert_eq!(cast(&agents, "author", "claude"), ("claude", Some("sonnet"), 600));
    assert_eq!(cast(&agents, "implementer", "claude"), ("claude", Some("opus"), 600));
    assert_eq!(cast(&Agents::default(), "author", "gemini"), ("gemini", None, 1800));
}

#[test]
fn a_model_never_passes_to_another_agent_than_it_was_chosen_for() {
    let agents = within("");
    assert_eq!(cast(&agents, "reviewer", "claude"), ("codex", None, 90));
    assert_eq!(cast(&agents, "implementer", "gemini"), ("gemini", None, 600));
    let agents = within("[agents]\nagent = \"gemini\"");
    assert_eq!(cast(&agents, "author", "gemini"), ("gemini", None, 600));
    assert_eq!(cast(&agents, "implementer", "gemini"), ("gemini", None, 600));
}

#[test]
fn a_project_overrides_the_users_agents_key_by_key() {
    let agents = within("[agents.reviewer]\nmodel = 'big'\n[agents.custom.mine]\ncommand = 'x'");
    assert_eq!(cast(&agents, "reviewer", "claude"), ("codex", Some("big"), 90));
    assert_eq!(agents.custom["mine"], Launch::Command("x".to_owned()));
}

#[test]
fn every_role_has_a_table_of_its_own() {
    for role in ROLES {
        let agents = Settings::parse(&format!("[agents.{role}]\nagent = 'x'")).unwrap().agents;
        let played = ROLES.into_iter().filter(|role| agents.casting(role, "y").agent == "x");
        assert_eq!(played.collect::<Vec<_>>(), [role]);
    }
}

#[test]
fn a_project_cannot_hold_cover() {
    let error = crate::parse("coverage = false\n[cover]\npublish = true", &[]).unwrap_err();
    assert_eq!(error.to_string(), "truegreen.toml:2: a project cannot set `[cover]`");
    assert!(error.hint.contains(USER_CONFIG_FILE));
}

#[test]
fn each_mistake_in_the_users_config_is_named_with_its_line_and_a_fix() {
    for (from, to, line, message, hint) in [
        ("agents.implementer", "agents.test_writer", 11, "unknown key", "`test-writer`"),
        ("\"90s\"", "90", 9, "not a length of time", "\"5m\""),
        ("\"opus\"", "\" \"", 12, "`model` is empty", "remove"),
        ("acp =", "command = 'x'\nacp =", 14, "one way to be started", "either"),
        ("acp = \"my-agent --acp\"", "", 14, "one way to be started", "either"),
        ("[agents]", "[rules]", 2, "unknown key `rules`", "agents, learn, cover"),
    ] {
        let error = Settings::parse(&USER.replace(from, to)).unwrap_err();
        assert_eq!((error.file, error.line), (USER_CONFIG_FILE, line), "{error}");
        assert!(error.message.contains(message) && error.hint.contains(hint), "{error:?}");
    }
}
