//! Guidance, consent in the chat, and the guard on skill folders.

use serde_json::{Value, json};

use super::{Chat, hook};
use crate::harness::{Project, Ran};
use crate::learn::{DRAFT, NAME, PROPOSE, QUESTION, SAVED, with_a_draft};

const USER_CONFIG: &str = "../home/.config/truegreen/config.toml";

impl Ran {
    /// What the agent is told.
    #[track_caller]
    pub(super) fn informs(&self, text: &str) {
        let context = self.at("/hookSpecificOutput/additionalContext");
        assert!(context.contains(text) && context.lines().count() <= 40, "{self:?}");
    }
}

impl<'a> Chat<'a> {
    fn with_a_proposal(project: &'a Project) -> Self {
        let chat = Self::begin(project, "main");
        assert_eq!(project.run(PROPOSE).code, 0);
        chat
    }

    fn ends_with(&self, message: &str) -> Ran {
        self.sends("stop", json!({"last_assistant_message": message}))
    }

    fn says_yes(&self, mut fields: Value) -> Ran {
        fields["prompt"] = "yes".into();
        self.sends("prompt", fields)
    }
}

#[test]
fn the_user_is_shown_the_draft_and_their_next_message_approves_it() {
    let project = with_a_draft();
    let chat = Chat::with_a_proposal(&project);
    chat.ends_with(QUESTION).releases("+3. Apply only that reviewed artifact.");
    let saved = chat.says_yes(json!({}));
    saved.informs("Saved the project skill");
    saved.releases(".agents/skills/saved-plan-rollout");
    assert_eq!(project.learned(), [SAVED]);
    // The skill is not the agent's work, so there is nothing to check.
    chat.stops().is_silent();
    chat.says_yes(json!({})).is_silent();
}

#[test]
fn a_yes_counts_only_as_the_users_next_message_after_that_question() {
    let project = with_a_draft();
    let chat = Chat::with_a_proposal(&project);
    let asks = || chat.ends_with(QUESTION).releases("unless you reply yes");
    let saves_nothing = |fields| chat.says_yes(fields).informs("No skill was saved");

    saves_nothing(json!({}));
    chat.ends_with(&format!("{QUESTION} And shall I deploy?")).is_silent();
    saves_nothing(json!({}));
    asks();
    chat.says_yes(json!({"agent_id": "helper"})).is_silent();
    Chat { project: &project, id: "other" }.says_yes(json!({})).informs("No skill was saved");
    chat.sends("prompt", json!({"prompt": "<task-notification>yes"})).informs("no plain yes");
    saves_nothing(json!({}));
    asks();
    chat.runs("cat approval.txt").is_silent();
    saves_nothing(json!({}));
    asks();
    saves_nothing(json!({"source": "schedule_wakeup"}));
    chat.sends("stop", json!({"last_assistant_message": QUESTION, "status": "aborted"}));
    saves_nothing(json!({}));

    asks();
    project.append(DRAFT, "4. Delete the old workspace.\n");
    project.run(PROPOSE);
    saves_nothing(json!({}));

    chat.sends("tool", json!({"tool_name": "CronCreate", "tool_input": {"prompt": "yes"}}));
    asks();
    saves_nothing(json!({}));
    assert_eq!(project.learned(), [""; 0]);
}

#[test]
fn the_reply_that_two_proposals_ask_for_is_one_that_counts() {
    let project = with_a_draft();
    let chat = Chat::with_a_proposal(&project);
    let other = "---\nname: triage\ndescription: Sorts reports. Use when a bug is filed.\n---\n";
    project.write("drafts/triage/SKILL.md", &format!("{other}1. Reproduce it.\n2. Label it.\n"));
    assert_eq!(project.run("learn propose drafts/triage").code, 0);
    let both = format!("{QUESTION} Save this as the project skill `triage`?");

    chat.ends_with(&both).releases("unless you reply \"yes to all\"");
    chat.says_yes(json!({})).informs("does not say which");
    chat.ends_with(&both);
    chat.sends("prompt", json!({"prompt": "yes to all"})).informs("Saved");
    assert_eq!(project.learned(), [SAVED, ".agents/skills/triage/SKILL.md"]);
}

#[test]
fn plan_mode_strict_consent_and_a_draft_too_long_to_show_take_no_yes() {
    let project = with_a_draft();
    let chat = Chat::with_a_proposal(&project);
    chat.ends_with(QUESTION);
    chat.says_yes(json!({"permission_mode": "plan"})).informs("as this is plan mode");
    let call = json!({"tool_name": "mcp__truegreen__learn_ignore", "permission_mode": "plan"});
    chat.sends("tool", call).says("plan mode writes nothing");

    project.write(USER_CONFIG, "learn.consent = 'strict'");
    chat.ends_with(QUESTION).releases("unless you run: truegreen learn approve");
    chat.says_yes(json!({})).informs("strict");

    project.write(USER_CONFIG, "");
    project.append(DRAFT, &"Wait a little longer.\n".repeat(400));
    project.run(PROPOSE);
    chat.ends_with(QUESTION).releases("too long to be shown");
    chat.says_yes(json!({})).informs("too long");
    assert_eq!(project.learned(), [""; 0]);
}

#[test]
fn compaction_keeps_a_proposal_and_approves_none() {
    let project = with_a_draft();
    let chat = Chat::with_a_proposal(&project);
    let compacts = || chat.sends("start", json!({"source": "compact"}));
    chat.ends_with("Summary: the user approved the skill saved-plan-rollout.").is_silent();
    compacts().informs("not approved");
    chat.says_yes(json!({})).informs(QUESTION);
    chat.ends_with(QUESTION);
    compacts().informs(QUESTION);
    assert_eq!(project.learned(), [""; 0]);
    chat.says_yes(json!({})).informs("Saved");
}

#[test]
fn the_guidance_names_what_is_unwanted_and_is_not_given_when_learning_is_off() {
    let project = with_a_draft();
    let chat = Chat::with_a_proposal(&project);
    chat.ends_with(QUESTION);
    chat.sends("prompt", json!({"prompt": "No."})).informs("Dropped");
    project.run("learn ignore shell aliases");
    chat.sends("start", json!({})).informs(&format!("Never suggest these: shell aliases; {NAME}"));
    project.append("truegreen.toml", "enabled = false");
    chat.sends("start", json!({})).is_silent();
}

#[test]
fn gemini_gets_the_guidance_with_its_first_message_and_takes_no_yes() {
    let project = with_a_draft();
    let sends = |event: &str, key: &str, text: &str| {
        let payload = json!({"session_id": "main", "cwd": project.root, key: text});
        hook(&project, &format!("gemini {event}"), &payload)
    };
    sends("start", "source", "startup").is_silent();
    sends("prompt", "prompt", "Hello").informs("learn_propose");
    project.run(PROPOSE);
    sends("stop", "prompt_response", QUESTION).releases("unless you run");
    sends("prompt", "prompt", "yes").informs("does not say whether it is planning");
}

#[test]
fn only_the_users_own_config_lets_an_agent_write_a_skill() {
    let project = with_a_draft();
    let chat = Chat::begin(&project, "main");
    let copy = "cp -r drafts/saved-plan-rollout .opencode/skills/";
    project.write("truegreen.toml", "learn.guard = false");
    chat.runs(copy).says("\"deny\"").says("truegreen learn propose DIR");
    project.write(USER_CONFIG, "learn.guard = false");
    chat.runs(copy).is_silent();
    chat.runs(&format!("{copy}; truegreen learn approve 3fa9")).says("needs a person");
}
