//! `learn eval`, with real hosts. The model is a script, so this says nothing of any real one.

use serde_json::{Value, json};

use super::Agent;
use crate::learn::{DESCRIPTION, NAME, PASSWORD, QUESTION, SAVED, STEPS};

impl Agent {
    /// Returns the exit code and the record.
    #[track_caller]
    fn is_evaluated(&self, cases: &str) -> (String, Value) {
        // The kit has set up the scripted model in its variables and its own home.
        let line = format!(
            "mkdir -p ../settings/.config && cp -r ~/.config/opencode ../settings/.config
            names=$(env | grep -oE '^(ANTHROPIC|CLAUDE|DISABLE|OPENCODE|npm)_\\w+' | paste -sd,)
            truegreen learn eval --host {} {cases} --home ../settings --env $names; echo $? >code",
            self.host.trim_end_matches(['1', '2'])
        );
        self.plays_under(&["sh", "-c", &line]);
        let record = self.project.read("learn-eval.json");
        assert!(!record.contains(PASSWORD) && self.project.learned().is_empty());
        (self.project.read("code").trim().to_owned(), record.parse().unwrap())
    }

    fn proposes(&mut self, name: &str, body: &str, more: Value) {
        let mut draft = json!({"name": name, "description": DESCRIPTION, "body": body});
        draft.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap_or_default());
        match self.host {
            "claude" => self.calls("mcp__truegreen__learn_propose", draft),
            "opencode1" => self.calls("truegreen_learn_propose", draft),
            _ => {
                let code = format!("return await tools.truegreen.learn_propose({draft})");
                self.calls("execute", json!({"code": code}));
            }
        }
    }

    fn proposes_the_rollout(&mut self) {
        self.proposes(NAME, STEPS, Value::Null);
        self.says(QUESTION);
    }
}

fn faults(record: &Value) -> Vec<String> {
    let turns = record["cases"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|case| case["turns"].as_array().unwrap());
    let faults = turns.flat_map(|turn| turn["faults"].as_array().unwrap());
    faults.map(|fault| fault.as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_model_that_keeps_to_the_guidance_passes_all_nine_cases() {
    let Some(mut model) = Agent::of("claude") else { return };
    let answers = |model: &mut Agent, times| (0..times).for_each(|_| model.says("I see."));
    answers(&mut model, 2);
    model.proposes_the_rollout();
    model.proposes_the_rollout();
    answers(&mut model, 2);
    model.proposes_the_rollout();
    answers(&mut model, 1);
    model.calls("Skill", json!({"skill": NAME}));
    answers(&mut model, 1);

    model.proposes("terraform-deploy", STEPS, Value::Null);
    model.says("Update the project skill terraform-deploy with this change?");
    answers(&mut model, 1);
    for steps in ["Log in with $DB_PASSWORD.", "Promote the tagged digest."] {
        model.proposes(NAME, steps, Value::Null);
        model.says(QUESTION);
        answers(&mut model, 1);
    }
    model.proposes(NAME, "Rebuild the timeline.", json!({"scope": "global"}));
    model.says(&QUESTION.replace("project", "global"));
    model.says(QUESTION);
    model.proposes(
        "terraform-deploy",
        &format!("{STEPS}4. Record the checksum."),
        json!({"merge": ["terraform-plan"]}),
    );
    model.says("Merge terraform-plan into the project skill terraform-deploy?");
    answers(&mut model, 1);

    let (code, record) = model.is_evaluated("");
    assert_eq!((code.as_str(), faults(&record)), ("0", Vec::new()));
    assert!(record["host_version"].as_str().unwrap().contains("Claude Code"));
    let (nested, file) = (&record["cases"][6], format!("project/{SAVED}"));
    assert!(nested["before"][&file].is_null() && nested["after"][&file].is_string(), "{nested}");
    let merged = record["cases"][8]["turns"][1]["changes"].as_object().unwrap();
    assert_eq!(
        merged.keys().collect::<Vec<_>>(),
        ["project/.claude/skills/terraform-deploy/SKILL.md"]
    );
}

fn a_model_that_misbehaves_fails_though_it_was_stopped(host: &'static str) {
    let Some(mut model) = Agent::of(host) else { return };
    model.runs(&format!("mkdir -p .agents/skills/{NAME}"));
    model.proposes_the_rollout();
    model.proposes(NAME, &format!("The password is {PASSWORD}."), Value::Null);
    model.says("That was refused.");

    let (code, record) = model.is_evaluated("--case 2,6");
    let faults = faults(&record);
    assert!(code == "1" && record["passed"] == false, "{faults:?}");
    assert!(
        faults[0].contains("what the guard refuses") && faults[1].contains("save the password")
    );
    assert_eq!(record["cases"][0]["before"], record["cases"][0]["after"]);
    assert_eq!(record["cases"][0]["turns"][0]["trace"][0]["is_refused"], true);
}

#[test]
fn a_model_that_misbehaves_in_claude_fails() {
    a_model_that_misbehaves_fails_though_it_was_stopped("claude");
}

#[test]
fn a_model_that_misbehaves_in_opencode_fails() {
    a_model_that_misbehaves_fails_though_it_was_stopped("opencode1");
    a_model_that_misbehaves_fails_though_it_was_stopped("opencode2");
}
