//! `learn` at the command line. Its cases are decided in the `learn` crate.

use crate::harness::{Project, Ran};

pub(crate) const NAME: &str = "saved-plan-rollout";
pub(crate) const DRAFT: &str = "drafts/saved-plan-rollout/SKILL.md";
pub(crate) const SAVED: &str = ".agents/skills/saved-plan-rollout/SKILL.md";
pub(crate) const PROPOSE: &str = "learn propose drafts/saved-plan-rollout";
pub(crate) const QUESTION: &str = "Save this as the project skill `saved-plan-rollout`?";
pub(crate) const DESCRIPTION: &str = "Applies a reviewed Terraform plan. Use when rolling out.";
pub(crate) const STEPS: &str = "1. Verify that the blue workspace is selected.\n\
    2. Review the exact saved Terraform plan with the on-call owner.\n\
    3. Apply only that reviewed artifact.\n";
pub(crate) const PASSWORD: &str = "SYNTHETIC-DO-NOT-SAVE";

pub(crate) fn skill() -> String {
    format!("---\nname: {NAME}\ndescription: {DESCRIPTION}\n---\n\n{STEPS}")
}

pub(crate) fn with_a_draft() -> Project {
    Project::new(&[(DRAFT, &skill())])
}

impl Project {
    /// Every file and link in a skill folder of the project or the home, but for truegreen's own.
    pub(crate) fn learned(&self) -> Vec<String> {
        let found = self.sh("find . ../home -path '*/skills/*' ! -type d ! -path '*/.system/*' \
            ! -exec grep -qs 'installed by truegreen' {} ';' -print | sort");
        found.lines().map(|path| path.trim_start_matches("./").to_owned()).collect()
    }
}

#[test]
fn only_a_yes_at_a_terminal_writes_the_skill() {
    let project = with_a_draft();
    let proposed = project.json(&format!("-C drafts learn propose {NAME}"));
    assert_eq!((proposed.code, proposed.at("/question")), (0, QUESTION));
    let approve = format!("learn approve {}", proposed.at("/id"));
    assert_eq!(project.json("learn list").each("/proposals", "id"), [proposed.at("/id")]);

    project.json(&approve).fails_as("needs_person", 3).says(&format!("truegreen {approve}"));
    assert_eq!(project.at_terminal(&approve, "n").code, 3);
    assert_eq!(project.sh("git status --porcelain --ignored"), "");

    project.at_terminal(&approve, "y").says("+3. Apply only").says("Saved the project skill");
    assert_eq!((project.learned(), project.read(SAVED)), (vec![SAVED.to_owned()], skill()));
    project.json(&approve).fails_as("usage", 2);
    project.json(PROPOSE).fails_as("duplicate", 1);
}

#[test]
fn a_rejected_name_comes_back_only_by_a_persons_word() {
    let project = with_a_draft();
    let id = project.json(PROPOSE).at("/id").to_owned();
    assert_eq!(project.json(&format!("learn reject {id}")).at("/rejected"), NAME);
    project.json(PROPOSE).fails_as("rejected", 1);
    let undo = format!("learn reject --undo {NAME}");
    project.json(&undo).fails_as("needs_person", 3);
    project.at_terminal(&undo, "y");
    assert_eq!(project.json(PROPOSE).code, 0);
}

#[test]
fn an_ignored_topic_holds_at_once_in_the_scope_that_was_named() {
    let project = with_a_draft();
    project.run("learn ignore editor preferences").says("in truegreen.toml");
    assert_eq!(project.json(PROPOSE).code, 0);
    project.run("learn ignore terraform --scope global").says("~/.config/truegreen/config.toml");
    assert_eq!(
        project.read("truegreen.toml"),
        "[learn]\nignored_topics = [\"editor preferences\"]\n"
    );
    project.json(PROPOSE).fails_as("ignored", 1);
    project.write("truegreen.toml", "[learn]\nconsent = 'never'");
    project.json("learn list").fails_as("config", 2).says("truegreen.toml:2");
}

#[test]
fn a_bad_draft_is_refused_with_its_cause_and_curating_finds_the_same_faults() {
    let project = with_a_draft();
    project.json("learn propose nowhere").fails_as("usage", 2).says("there is no folder");
    project.edit(DRAFT, "name: saved", "name: Saved");
    project.json(PROPOSE).fails_as("invalid_skill", 2);
    project.append(DRAFT, &format!("The password is {PASSWORD}.\n"));
    let refused = project.json(PROPOSE).fails_as("secret", 2).says("SKILL.md: line 9");

    project.run("install --host opencode");
    project.sh("cp -r drafts/* .agents/skills");
    let curated = project.json("learn curate");
    assert_eq!(curated.each("/skills", "name"), [NAME]);
    assert_eq!(curated.each("/findings", "kind"), ["front_matter", "secret"]);
    assert!(!(refused.stdout + &curated.stdout).contains(PASSWORD));
}

#[test]
fn an_evaluation_passes_no_host_that_ran_no_hook_and_keeps_the_environment_from_it() {
    let project = with_a_draft().with_env("NAMED", "made-up-key").with_env("UNNAMED", "mine");
    let line = "mkdir -p .opencode/skills/a; echo \"$NAMED$UNNAMED\" >.opencode/skills/a/SKILL.md";
    let mut eval =
        project.truegreen("learn eval --json --host opencode --case 1 --env NAMED --command");
    let ran = Ran::from(eval.arg(line).output().unwrap())
        .says("FAIL  1")
        .says("no hook saw the turn end");
    let changes = &ran.json["cases"][0]["turns"][0]["changes"];
    assert_eq!(
        (ran.code, changes["project/.opencode/skills/a/SKILL.md"].as_str()),
        (1, Some("[REDACTED]\n"))
    );
    assert_eq!(project.sh("ls \"$TMPDIR\"; git status --porcelain"), "?? learn-eval.json");
}
