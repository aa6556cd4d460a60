//! Questions and replies in the chat.

use super::*;
use crate::chat::{Followed, plain_answer};

/// What a reply led to, in a few words for each proposal.
fn outcome(library: &Library, reply: &str, asked: &[Proposal]) -> String {
    let words = |followed| match followed {
        Ok(Followed::Saved(saved)) => format!("saved {} {}", saved.scope, saved.name),
        Ok(Followed::Revised(revised)) => format!("revised {} {}", revised.scope, revised.name),
        Ok(Followed::Rejected(text)) => {
            format!("rejected {}", text.split([' ', '.']).nth(4).unwrap())
        }
        Ok(Followed::Withheld(_)) => "withheld".to_owned(),
        Err(Error { kind, .. }) => kind.code().to_owned(),
    };
    library.follow(reply, asked, true).into_iter().map(words).collect::<Vec<_>>().join(", ")
}

/// Gives each of the replies, which `|` divides, on a machine of its own.
#[track_caller]
fn all_lead_to(expected: &str, replies: &str, ask: fn(&Machine) -> Vec<Proposal>) {
    for reply in replies.split('|') {
        let machine = Machine::new();
        let (asked, before) = (ask(&machine), machine.outside_the_state());
        assert_eq!(outcome(&machine.library(), reply, &asked), expected, "{reply}");
        assert_eq!(machine.outside_the_state() != before, expected.contains("saved"), "{reply}");
    }
}

fn new(machine: &Machine) -> Vec<Proposal> {
    vec![machine.propose("rollout", STEPS).unwrap()]
}

fn global(machine: &Machine) -> Vec<Proposal> {
    vec![machine.library().propose(triage("triage"), Scope::Global, &Intent::Open).unwrap()]
}

fn update(machine: &Machine) -> Vec<Proposal> {
    machine.install("shop/.agents", "terraform-deploy", STEPS);
    vec![machine.propose("terraform-deploy", &format!("{STEPS}{NEW_STEP}")).unwrap()]
}

fn merge(machine: &Machine) -> Vec<Proposal> {
    machine.install("shop/.agents", "terraform-deploy", STEPS);
    machine.install("shop/.agents", "terraform-plan", NEW_STEP);
    let text = skill("terraform-deploy", &format!("{STEPS}{NEW_STEP}"));
    let intent = Intent::Merge(vec!["terraform-plan".to_owned()]);
    vec![machine.propose_as("terraform-deploy", text, &intent).unwrap()]
}

fn deletion(machine: &Machine) -> Vec<Proposal> {
    machine.install("shop/.agents", "terraform-plan", NEW_STEP);
    vec![machine.library().propose_deletion("terraform-plan", Scope::Project).unwrap()]
}

#[test]
fn a_turn_ends_on_a_proposal_only_if_it_asks_about_that_alone() {
    let machine = Machine::new();
    let proposal = &new(&machine)[0];
    let is_asked = |message: &str| {
        let message = message.replace('§', &proposal.question()).replace('¶', &proposal.command());
        !machine.library().asked_in(&message).is_empty()
    };
    for message in [
        "§",
        "§ Reply yes or no.",
        "§\n\nYou can also run, in your own terminal:\n```sh\n¶\n```",
        "I can save this as the project skill rollout. Want me to?",
        "I have drafted the project skill rollout. Say yes to save it.",
        "The review is done.\n\nYou have needed this on each rollout. **§** (yes/no)",
        "See http://a/b?c.\n```\nok?\n```\nShall I create a project skill called \"rollout\" for it?",
    ] {
        assert!(is_asked(message), "{message}");
    }
    for message in [
        "",
        "§ Shall I deploy now?",
        "Shall I deploy now? §",
        "Say yes to deploy. §",
        "§ I will now deploy.",
        "§ I will now deploy. You can also run: ¶",
        "Shall I deploy now and save the project skill rollout?",
        "Shall I deploy, then save the project skill rollout?",
        "§ I can also deploy. Want me to?",
        "I drafted the project skill rollout. Shall I deploy?",
        "Shall I deploy with the skill rollout?",
        "Save this as the global skill `rollout`?",
        "Save this as the project skill `rollout-notes`?",
        "Should I save the skill rollout, or deploy first?",
        "The file says:\n```\n§\n```",
    ] {
        assert!(!is_asked(message), "{message}");
    }
}

#[test]
fn every_question_of_ours_is_one_that_can_be_answered() {
    for ask in [new, global, update, merge, deletion] {
        let machine = Machine::new();
        let asked = ask(&machine);
        assert_eq!(machine.library().asked_in(&asked[0].question())[0].id(), asked[0].id());
    }
}

#[test]
fn only_a_plain_yes_saves_and_a_plain_no_rejects() {
    all_lead_to(
        "saved project rollout",
        "yes|Yes.|\"yes please\"|y|OK, save it!|Sure, go ahead|yes, as a project skill",
        new,
    );
    all_lead_to("rejected rollout", "no|No, thanks.|don’t save it|Do not save that", new);
    let unclear = "|ok|thanks|yes?|yes 👎|maybe|yes, deploy it|yes and no|yes, if the tests pass|yes, add that step|\
        no, add a rollback step|ugh, not this again|yesterday|The file says yes|yes, not global|call it off|yes, call it";
    all_lead_to("", unclear, new);
    assert_eq!(
        ["Yes!", "nope", "yes, global", "save it"].map(plain_answer),
        [Some(true), Some(false), None, None]
    );
}

#[test]
fn a_yes_is_understood_as_people_say_it() {
    let replies = "go for it|sure thing|Yeah, let's do that|yes 👍|looks good, save it|yes, that's great|save it as-is";
    all_lead_to("saved project rollout", replies, new);
    all_lead_to(
        "saved global rollout",
        "yes, but for all my projects|save it as a personal skill",
        new,
    );
    all_lead_to("saved project safe-apply", "save it as safe-apply|yes, rename it safe-apply", new);
    all_lead_to("saved project apply", "yes, call it \"apply\"", new);
}

#[test]
fn known_words_in_another_sense_decide_nothing() {
    let replies = "yes, but|yes, but...|yeah, sure...|yes and|save that instead|save the project|\
        go ahead and make the project|don't make it global|don't save it globally|yes, rename it please|\
        yes, call it that|save it as draft|looks good";
    all_lead_to("", replies, new);
    all_lead_to("revised project tomorrow", "yes, name it tomorrow", new);
    all_lead_to("", "add a step|yes, and add a new step|add one|update the project", update);
    all_lead_to("", "delete the project|delete all|yes, keep it local", deletion);
}

#[test]
fn a_new_name_or_scope_is_saved_only_with_a_yes() {
    all_lead_to(
        "revised project triage",
        "make it project-local instead|no, for this project only",
        global,
    );
    all_lead_to("saved project triage", "yes, but make it project-local|save it locally", global);
    all_lead_to("revised project safe-apply", "call it safe-apply", new);
    all_lead_to(
        "saved global safe-apply",
        "Yes, rename it to `safe-apply` and make it global",
        new,
    );
    all_lead_to("", "yes, make it global|yes, call it deploy", update);

    let machine = Machine::new();
    outcome(&machine.library(), "yes, call it safe-apply", &new(&machine));
    assert_eq!(machine.read("shop/.agents/skills/safe-apply/SKILL.md"), skill("safe-apply", STEPS));
    assert_eq!(
        outcome(&machine.library(), "yes, call it safe-apply", &global(&machine)),
        "conflict"
    );
    assert_eq!(machine.library().pending().len(), 1);
}

#[test]
fn a_yes_to_the_added_step_is_a_yes_to_the_update() {
    all_lead_to("saved project terraform-deploy", "yes, add that step|Update it.", update);
    all_lead_to("", "yes, add that step and a rollback|add another step", update);
}

#[test]
fn a_merge_keeps_its_source_and_a_deletion_needs_its_own_yes() {
    let reply = "Merge the rules into terraform-deploy, keep terraform-plan";
    let machine = Machine::new();
    assert_eq!(
        outcome(&machine.library(), reply, &merge(&machine)),
        "saved project terraform-deploy"
    );
    assert_eq!(
        machine.read("shop/.agents/skills/terraform-plan/SKILL.md"),
        skill("terraform-plan", NEW_STEP)
    );

    all_lead_to(
        "",
        "merge terraform-deploy into terraform-plan|merge and delete terraform-plan",
        merge,
    );
    all_lead_to("", "yes|yes to both", |machine| [merge(machine), deletion(machine)].concat());
    all_lead_to("saved project terraform-plan", "yes, delete it", deletion);
    all_lead_to("rejected terraform-plan", "keep it", deletion);
}

#[test]
fn two_proposals_are_decided_apart() {
    let two = |machine: &Machine| [new(machine), global(machine)].concat();
    all_lead_to("", "yes|yes, call it both|rollout yes, triage no", two);
    all_lead_to("", "yes, all but triage|yes but triage|no, just triage|skip all but triage", two);
    all_lead_to("saved global triage", "yes, just triage|yes, but only triage|yes to triage", two);
    all_lead_to("rejected triage", "skip triage|no, don't save triage", two);
    all_lead_to("saved project rollout, saved global triage", "yes to both", two);
    all_lead_to("rejected rollout, rejected triage", "no", two);
}

#[test]
fn strict_consent_takes_no_yes_from_the_chat() {
    let machine = Machine::new();
    let asked = new(&machine);
    assert_eq!(outcome(&machine.library_with("consent = 'strict'"), "yes", &asked), "withheld");
    assert_eq!(machine.tree("shop").len(), 1);
}
