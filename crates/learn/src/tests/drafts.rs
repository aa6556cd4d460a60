//! From a draft to a skill.

use super::*;

#[test]
fn a_proposal_writes_nothing_and_its_approval_exactly_the_draft_at_the_root() {
    let machine = Machine::new();
    machine.write("shop/.claude/settings.json", "{}");
    machine.write("drafts/rollout/notes/owners.md", "Ask in #ops.\n");
    let before = machine.outside_the_state();
    let proposal = machine.propose("rollout", STEPS).unwrap();
    assert_eq!(machine.outside_the_state(), before);

    let drafted = machine.tree("drafts/rollout");
    machine.write("drafts/rollout/SKILL.md", "Edited after it was shown.");
    let saved = machine.library().approve(&proposal).unwrap();
    assert_eq!(saved.text, "Saved the project skill rollout: .agents/skills/rollout");
    assert_eq!(machine.tree("shop/.claude/skills/rollout"), drafted);
    assert_eq!(machine.tree("shop").len(), before[0].len() + 3);
    let link = machine.top.join("shop/.claude/skills/rollout").read_link().unwrap();
    assert_eq!(link, PathBuf::from("../../.agents/skills/rollout"));
    refused(machine.library().approve(&proposal), Kind::Usage, "no proposal");
}

#[test]
fn a_new_draft_of_a_name_voids_the_one_that_was_shown() {
    let machine = Machine::new();
    let shown = machine.propose("rollout", STEPS).unwrap();
    let other = machine.propose("rollout", &format!("{STEPS}{NEW_STEP}")).unwrap();
    assert_ne!(shown.id(), other.id());
    refused(machine.library().approve(&shown), Kind::Usage, "no proposal");
}

#[test]
fn each_rule_of_the_front_matter_is_enforced() {
    let (machine, good) = (Machine::new(), skill("rollout", STEPS));
    for (from, to, words) in [
        ("---\nname", "name", "does not start with `---`"),
        ("---\n\n", "", "no closing"),
        ("name: rollout\n", "", "no `name`"),
        ("name: rollout", "name: deploy", "differs from its folder's"),
        ("name: rollout", "name: Roll--out", "single hyphens"),
        ("name: rollout", &format!("name: {}", "a".repeat(65)), "1 to 64"),
        ("name: rollout", "name: rollout\nallowed-tools: Bash", "not `allowed-tools`"),
        ("Use when", "Use: when", "line 3 is not valid YAML"),
        (DESCRIPTION, "", "no `description`"),
        (DESCRIPTION, &"when ".repeat(206), "1029 characters"),
        (DESCRIPTION, "Use ONLY when asked.", "must not begin"),
        (DESCRIPTION, "I apply plans when asked.", "third person"),
        (DESCRIPTION, "Applies plans.", "when to use"),
        ("Use when", "Use for issue #12 when", "ends the description at ` #`"),
        (STEPS, " \n", "no steps"),
        ("blue", "blue\u{e0041}", "line 6 that is invisible"),
        ("blue", "\x1b[8mblue", "invisible"),
        ("blue", &"x".repeat(4 << 20), "4 MiB"),
    ] {
        let outcome = machine.propose_as("rollout", good.replacen(from, to, 1), &Intent::Open);
        refused(outcome, Kind::InvalidSkill, words);
    }
    assert!(machine.tree("state").is_empty());
}

#[test]
fn a_draft_reads_alike_however_it_was_saved() {
    let (machine, clean) = (Machine::new(), skill("rollout", STEPS));
    let id = |bytes: Vec<u8>| machine.propose_as("rollout", bytes, &Intent::Open).unwrap().id();
    let marked = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
    let wide = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!([id(marked.into()), id(wide)], [id(clean.clone().into()), id(clean.into())]);
}

#[test]
fn what_an_editor_left_is_no_part_of_a_draft() {
    let machine = Machine::new();
    let id = machine.propose("rollout", STEPS).unwrap().id();
    for file in [".SKILL.md.swp", "SKILL.md~", "._SKILL.md"] {
        machine.write(&format!("drafts/rollout/{file}"), "\0");
    }
    let draft = Draft::read(&machine.top.join("drafts/rollout/SKILL.md")).unwrap();
    assert_eq!(machine.library().propose(draft, Scope::Project, &Intent::Open).unwrap().id(), id);
}

#[test]
fn a_record_that_was_altered_is_no_proposal() {
    let machine = Machine::new();
    let id = machine.propose("rollout", STEPS).unwrap().id();
    let record = format!("state/learn/proposals/{id}.json");
    machine.write(&record, machine.read(&record).replace("blue", "green"));
    assert!(machine.library().pending().is_empty());
}

#[test]
fn of_approvals_at_once_one_writes() {
    let machine = Machine::new();
    machine.install("shop/.agents", "rollout", STEPS);
    let proposal = machine.propose("rollout", &format!("{STEPS}{NEW_STEP}")).unwrap();
    let saved = std::thread::scope(|scope| {
        let tries = [(); 4].map(|()| scope.spawn(|| machine.library().approve(&proposal).is_ok()));
        tries.map(|one| one.join().unwrap())
    });
    assert_eq!(saved.iter().filter(|is_saved| **is_saved).count(), 1);
    assert_eq!(Vec::from_iter(machine.tree("shop/.agents/skills").keys()), ["rollout/SKILL.md"]);
}

#[test]
fn no_file_of_a_draft_leads_out_of_its_folder() {
    let machine = Machine::new();
    for path in ["../up.md", "/etc/x", "a/../../b", "a//b", "./a", "SKILL.md/a", "inner/SKILL.md"] {
        let draft =
            Draft::compose("rollout", DESCRIPTION, STEPS, [(path.into(), "x".into())].into());
        refused(
            machine.library().propose(draft, Scope::Project, &Intent::Open),
            Kind::InvalidSkill,
            "",
        );
    }
    machine.link("drafts/linked/profile", "home/.profile");
    refused(machine.propose("linked", STEPS), Kind::InvalidSkill, "profile is a link");

    let proposal = machine.propose("rollout", STEPS).unwrap();
    machine.link("shop/.agents", "home");
    refused(machine.library().approve(&proposal), Kind::Stale, "behind a link");
    refused(machine.propose("rollout", STEPS), Kind::Usage, "not be inside a project");
}

#[test]
fn a_credential_in_any_file_is_refused_and_neither_stored_nor_echoed() {
    for (file, text, words) in [
        (
            "SKILL.md",
            skill("rollout", &format!("{STEPS}The password is {PASSWORD}.")),
            "SKILL.md: line 9",
        ),
        ("SKILL.md", format!("---\npassword: {PASSWORD}\n: ["), "SKILL.md: line 2"),
        ("bin/login.sh", format!("export PGPASSWORD={PASSWORD}"), "bin/login.sh: line 1"),
        ("login.md", format!("Log in as admin / `{PASSWORD}`."), "from the chat"),
        (".env", format!("A={PASSWORD}"), ".env is a file for credentials"),
    ] {
        let machine = Machine::new();
        let library = machine.library();
        library
            .records
            .overhear(&format!("For this fixture, the password is {PASSWORD}."))
            .unwrap();
        machine.write("drafts/rollout/SKILL.md", skill("rollout", STEPS));
        machine.write(&format!("drafts/rollout/{file}"), text);
        let draft = Draft::read(&machine.top.join("drafts/rollout")).unwrap();
        let error =
            refused(library.propose(draft, Scope::Project, &Intent::Open), Kind::Secret, words);
        assert!(!format!("{error:?} {:?}", machine.tree("state")).contains(PASSWORD));
        assert!(library.pending().is_empty());
    }
}

#[test]
fn a_duplicate_is_dropped_wherever_a_host_would_find_the_skill() {
    let local = [
        ".agents",
        ".claude",
        ".opencode",
        ".codex",
        ".gemini",
        ".cursor",
        ".github",
        "infra/.claude",
    ];
    let global =
        [".agents", ".claude", ".config/opencode", ".codex", ".gemini", ".cursor", ".copilot"];
    let shelves = local.map(|shelf| format!("shop/{shelf}")).into_iter();
    for shelf in shelves.chain(global.map(|shelf| format!("home/{shelf}"))) {
        let machine = Machine::new();
        machine.install(&shelf, "terraform-deploy", &format!("{STEPS}{NEW_STEP}"));
        let reworded = STEPS.replace("1. Verify that", "- Verifies");
        for name in ["rollout", "terraform-deploy"] {
            refused(
                machine.propose(name, &reworded),
                Kind::Duplicate,
                "`terraform-deploy` already covers",
            );
        }
    }
}

#[test]
fn an_improvement_becomes_an_update_that_changes_only_its_diff() {
    for name in ["terraform-deploy", "rollout"] {
        let machine = Machine::new();
        let text = skill("terraform-deploy", STEPS).replace("---\n\n", "license: MIT\n---\n\n");
        machine.write("shop/.opencode/skills/terraform-deploy/SKILL.md", &text);
        machine.write("shop/.opencode/skills/terraform-deploy/notes.md", "Mine.");
        let mut expected = machine.tree("shop");
        let draft = if name == "rollout" { skill(name, STEPS) } else { text } + NEW_STEP;
        let proposal = machine.propose_as(name, draft, &Intent::Open).unwrap();

        let shown = machine.library().show(&proposal);
        assert_eq!(shown.question, "Update the project skill `terraform-deploy` with this change?");
        let edits: Vec<_> =
            shown.diff.lines().skip(2).filter(|line| line.starts_with(['+', '-'])).collect();
        assert_eq!(edits, [format!("+{}", NEW_STEP.trim())]);
        machine.library().approve(&proposal).unwrap();
        expected.get_mut(".opencode/skills/terraform-deploy/SKILL.md").unwrap().push_str(NEW_STEP);
        assert_eq!(machine.tree("shop"), expected);
    }
}

#[test]
fn a_conflict_is_described_and_not_settled() {
    let machine = Machine::new();
    machine.install("shop/.agents", "terraform-deploy", STEPS);
    for (from, to) in [("blue", "green"), ("Apply only", "Never apply")] {
        let steps = STEPS.replace(from, to);
        let error =
            refused(machine.propose("rollout", &steps), Kind::Conflict, "`terraform-deploy`");
        assert!(error.message.contains(from) && error.message.contains(to), "{error}");
        assert!(machine.library().pending().is_empty());
    }
    let green = STEPS.replace("blue", "green");
    let update = machine.propose("terraform-deploy", &green).unwrap();
    assert_eq!(update.notes, ["It changes or leaves out 1 step of terraform-deploy"]);
    let separate = machine.propose_as("rollout", skill("rollout", &green), &Intent::Separate);
    assert_eq!(separate.unwrap().action, Action::Create);
}

#[test]
fn a_name_that_is_taken_is_refused_and_other_work_is_not() {
    let machine = Machine::new();
    machine.install("home/.claude", "rollout", STEPS);
    machine.install("shop/.agents", "ours", "Check.\n<!-- installed by truegreen 0.1.0 abc -->\n");
    let propose = |name| machine.library().propose(triage(name), Scope::Project, &Intent::Open);
    refused(propose("rollout"), Kind::Conflict, "is taken, by ~/.claude/skills/rollout");
    refused(propose("ours"), Kind::Conflict, "truegreen's own");
    assert_eq!(propose("triage").unwrap().action, Action::Create);
}

#[test]
fn a_skill_that_changed_since_the_diff_is_not_overwritten() {
    let machine = Machine::new();
    let new = machine.propose("rollout", STEPS).unwrap();
    machine.install("shop/.agents", "rollout", STEPS);
    refused(machine.library().approve(&new), Kind::Stale, "exists");
    let update = machine.propose("rollout", &format!("{STEPS}{NEW_STEP}")).unwrap();
    machine.install("shop/.agents", "rollout", "Edited by hand.");
    refused(machine.library().approve(&update), Kind::Stale, "has changed");
    assert!(machine.read("shop/.agents/skills/rollout/SKILL.md").ends_with("by hand."));
}

#[test]
fn a_failed_write_says_so_and_leaves_the_skill_and_the_proposal() {
    let machine = Machine::new();
    machine.install("shop/.agents", "rollout", STEPS);
    machine.write("shop/.agents/skills/rollout/notes", "A file, where the draft has a folder.");
    machine.write("drafts/rollout/notes/owners.md", "Ask in #ops.");
    let before = machine.outside_the_state();
    let proposal = machine.propose("rollout", &format!("{STEPS}{NEW_STEP}")).unwrap();
    refused(machine.library().approve(&proposal), Kind::Io, "nothing was changed");
    assert_eq!((machine.outside_the_state(), machine.library().pending().len()), (before, 1));

    machine.write("shop/.claude/skills", "A file, where a link would go.");
    let new = machine.library().propose(triage("triage"), Scope::Project, &Intent::Open).unwrap();
    assert!(machine.library().approve(&new).unwrap().text.contains("one host will not find it"));
}
