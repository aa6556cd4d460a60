//! Rejecting, ignoring and curating.

use super::*;

#[test]
fn a_rejection_keeps_only_the_name_and_holds_until_a_person_undoes_it() {
    let machine = Machine::new();
    let before = machine.outside_the_state();
    machine.library().reject(&machine.propose("plan-review", STEPS).unwrap()).unwrap();
    let state = format!("{:?}", machine.tree("state"));
    assert!(
        state.contains("plan-review") && !state.contains("Terraform") && !state.contains("blue")
    );
    assert_eq!(machine.outside_the_state(), before);
    for name in ["plan-review", "review-plans"] {
        refused(machine.propose(name, STEPS), Kind::Rejected, "said no to `plan-review`");
    }
    machine.library().reconsider("plan-review").unwrap();
    machine.propose("plan-review", STEPS).unwrap();
}

#[test]
fn a_no_in_a_worktree_holds_for_the_repository() {
    let machine = Machine::new();
    machine.write("branch/.git", "gitdir: ../shop/.git/worktrees/branch\n");
    let places = Places::new(&machine.top.join("branch"), &machine.top.join("home"), |_| None);
    let branch = Library { places, ..machine.library() };
    branch
        .reject(&branch.propose(triage("triage"), Scope::Project, &Intent::Open).unwrap())
        .unwrap();
    std::fs::remove_dir_all(machine.top.join("branch")).unwrap();
    assert_eq!(machine.library().rejected(), ["triage"]);
}

#[test]
fn files_that_are_not_text_make_one_finding_for_a_skill() {
    let machine = Machine::new();
    machine.install("shop/.agents", "rollout", STEPS);
    for font in ["a", "b", "c"] {
        machine.write(&format!("shop/.agents/skills/rollout/{font}.ttf"), b"\0\x01\0\0\xff");
    }
    let [finding] = &machine.library().curate().findings[..] else { panic!() };
    assert_eq!(finding.message, "3 files not searched, as a.ttf is not text");
}

#[test]
fn ignoring_a_topic_changes_only_that_entry_of_one_config() {
    for (before, after) in [
        ("", "[learn]\nignored_topics = [\"editor preferences\"]\n"),
        (
            "\u{feff}# Ours\r\n[learn]\r\nignoredTopics = ['a'] # few\r\nguard=true\r\n",
            "\u{feff}# Ours\r\n[learn]\r\nignoredTopics = ['a', \"editor preferences\"] # few\r\nguard=true\r\n",
        ),
        (
            "learn.ignored_topics = [\n  'a', # why\n]\n\n[hooks]\nretries = 1\n",
            "learn.ignored_topics = [\n  'a', # why\n  \"editor preferences\",\n]\n\n[hooks]\nretries = 1\n",
        ),
    ] {
        for (scope, file) in
            [(Scope::Project, "shop/truegreen.toml"), (Scope::Global, "home/c.toml")]
        {
            let machine = Machine::new();
            machine.write(file, before);
            let files = machine.tree("").len();
            let ignore =
                |topic| machine.library().ignore(topic, scope, &machine.top.join("home/c.toml"));
            assert!(
                ignore("editor  preferences").unwrap().changed
                    && !ignore("Editor preferences").unwrap().changed
            );
            assert_eq!((machine.read(file).as_str(), machine.tree("").len()), (after, files));
        }
    }
}

#[test]
fn an_ignored_topic_gets_no_proposal_and_no_cleanup() {
    let machine = Machine::new();
    machine.propose("rollout", STEPS).unwrap();
    let ignored = machine.library().ignore("terraform plans", Scope::Project, "".as_ref()).unwrap();
    assert_eq!((ignored.dropped.len(), machine.library().pending().len()), (1, 0));

    let library = machine.library_with("ignored_topics = ['terraform plans']");
    let draft = Draft::read(&machine.top.join("drafts/rollout")).unwrap();
    refused(library.propose(draft, Scope::Global, &Intent::Open), Kind::Ignored, "terraform plans");
    machine.install("shop/.agents", "one", STEPS);
    machine.install("shop/.agents", "two", STEPS);
    assert_eq!((machine.library().curate().merges.len(), library.curate().findings.len()), (1, 0));
    refused(library.propose_deletion("one", Scope::Project), Kind::Ignored, "");
}

#[test]
fn a_broken_opencode_config_is_named_only_if_it_holds_the_predecessors_options() {
    let machine = Machine::new();
    machine
        .write("shop/opencode.json", r#"{"plugin": [["opencode-guided-learning", {"enabled": f"#);
    refused(machine.propose("rollout", STEPS), Kind::Config, "opencode.json");
    machine.write("shop/opencode.json", r#"{"plugin": [["another-plugin", {"#);
    machine.propose("rollout", STEPS).unwrap();
}

#[test]
fn the_predecessors_options_are_honoured() {
    for file in [
        "shop/opencode.json",
        "shop/.opencode/opencode.jsonc",
        "home/.config/opencode/opencode.jsonc",
    ] {
        let machine = Machine::new();
        let set = |plugin: &str, options: &str| {
            machine.write(
                file,
                format!("{{ // Mine\n\"plugin\": [\"a\", [\"{plugin}\", {{{options}}}],]}}"),
            );
            machine.propose("rollout", STEPS)
        };
        refused(
            set("opencode-guided-learning", r#""ignoredTopics": ["rollout"]"#),
            Kind::Ignored,
            "",
        );
        refused(
            set("file:///x/opencode-guided-learning/index.js", r#""enabled": false"#),
            Kind::Disabled,
            "",
        );
        set("another-plugin", r#""enabled": false"#).unwrap();
    }
}

#[test]
fn curating_reports_overlap_broken_front_matter_and_secrets_and_changes_nothing() {
    let machine = Machine::new();
    machine.install("shop/.agents", "terraform-deploy", &format!("{STEPS}{NEW_STEP}"));
    machine.install("shop/.codex", "terraform-plan", &format!("{STEPS}4. Lock the state.\n"));
    machine.link("shop/.claude/skills/terraform-plan", "shop/.codex/skills/terraform-plan");
    machine.write("home/.claude/skills/notes/SKILL.md", "Water the plants.");
    machine.write("home/.claude/skills/notes/login.md", format!("\nThe password is {PASSWORD}"));
    let before = machine.tree("");

    let curation = machine.library().curate();
    let found: Vec<_> =
        curation.findings.iter().map(|found| (found.kind, found.skill.as_str())).collect();
    assert_eq!(
        found,
        [("front_matter", "notes"), ("secret", "notes"), ("overlap", "terraform-deploy")]
    );
    assert!(curation.text.contains("~/.claude/skills/notes/login.md: line 2 holds a password"));
    assert!(!format!("{curation:?}").contains(PASSWORD));
    let [merge] = &curation.merges[..] else { panic!("{curation:?}") };
    assert_eq!((&*merge.into, &*merge.from), ("terraform-deploy", "terraform-plan"));
    assert_eq!((&merge.steps, machine.tree("")), (&vec!["Lock the state.".to_owned()], before));
}

#[test]
fn taking_a_stored_secret_out_copies_it_nowhere() {
    let machine = Machine::new();
    machine.install("shop/.agents", "rollout", &format!("{STEPS}The password is {PASSWORD}.\n"));
    let proposal = machine.propose_as("rollout", skill("rollout", STEPS), &Intent::Update).unwrap();
    assert!(machine.library().show(&proposal).page.contains("-The password is [REDACTED]."));
    assert!(!format!("{:?}", machine.tree("state")).contains(PASSWORD));
}

#[test]
fn a_deletion_takes_the_links_along_and_leaves_a_folder_that_was_only_linked() {
    let machine = Machine::new();
    machine.install("shop/.agents", "rollout", STEPS);
    machine.install("dotfiles", "mine", STEPS);
    machine.link("shop/.claude/skills/rollout", "shop/.agents/skills/rollout");
    machine.link("shop/.claude/skills/mine", "dotfiles/skills/mine");
    let library = machine.library();
    for name in ["rollout", "mine"] {
        library.approve(&library.propose_deletion(name, Scope::Project).unwrap()).unwrap();
    }
    assert_eq!((machine.tree("shop").len(), machine.tree("dotfiles").len()), (1, 1));
}

#[test]
fn skills_with_the_same_words_and_other_steps_do_not_overlap() {
    let machine = Machine::new();
    machine.install("shop/.agents", "rollout", STEPS);
    let text = "---\nname: owners\ndescription: Names a Terraform owner. Use when rolling out.\n---\n\
        1. Select an on-call engineer.\n2. Verify every saved artifact.\n3. Review blue plan costs.\n";
    let proposal = machine.propose_as("owners", text, &Intent::Open).unwrap();
    machine.library().approve(&proposal).unwrap();
    let [a, b] = &catalog::installed(&machine.library().places)[..] else { panic!() };
    assert!(a.procedure.shares_a_subject(&b.procedure));
    assert!(machine.library().curate().findings.is_empty());
}
