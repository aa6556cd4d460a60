//! Which skills are the same work, and which only share words.

use super::*;

fn draft(name: &str, description: &str, steps: &str) -> Draft {
    Draft::compose(name, description, steps, BTreeMap::new())
}

/// What becomes of `second` once `first` is saved.
fn after(machine: &Machine, first: Draft, second: Draft) -> Result<Proposal> {
    let library = machine.library();
    library.approve(&library.propose(first, Scope::Project, &Intent::Open)?)?;
    library.propose(second, Scope::Project, &Intent::Open)
}

#[test]
fn the_same_words_in_another_sense_are_no_duplicate() {
    let migrate = |steps: &str| draft("migrate", "Migrates the data. Use when deploying.", steps);
    let steps = "- Stop the workers.\n- Copy staging to production.\n- Wait 5 minutes, and retry 3 times.\n\
        - Run the smoke tests on staging.\n";
    for (from, to) in [
        (
            "Stop the workers.\n- Copy staging to production",
            "Copy staging to production.\n- Stop the workers",
        ),
        ("staging to production", "production to staging"),
        ("5 minutes, and retry 3", "3 minutes, and retry 5"),
        ("tests on staging", "tests on production"),
        ("- Wait", "## Step 3: Tell the owner\n- Wait"),
    ] {
        let proposal = after(&Machine::new(), migrate(steps), migrate(&steps.replace(from, to)));
        assert_eq!(proposal.map(|proposal| proposal.action).ok(), Some(Action::Update), "{to}");
    }
}

#[test]
fn a_procedure_does_not_replace_a_small_skill_whose_step_it_has() {
    let machine = Machine::new();
    let lint = draft("lint", "Runs the linter. Use before a commit.", "Run the linter.");
    let steps =
        "1. Bump the version.\n2. Run the linter.\n3. Write the changelog.\n4. Tag and push.";
    let release = draft("release", "Publishes the crate. Use when cutting a version.", steps);
    let proposal = after(&machine, lint, release).unwrap();
    assert_eq!(proposal.action, Action::Create);
    machine.library().approve(&proposal).unwrap();
    assert!(machine.library().curate().findings.is_empty());
}

#[test]
fn an_improvement_of_a_broken_skill_is_told_how_to_mend_it() {
    let (machine, steps) = (Machine::new(), format!("{STEPS}{NEW_STEP}"));
    machine.write("shop/.agents/skills/deploy/SKILL.md", skill("misnamed", STEPS));
    refused(machine.propose("rollout", &steps), Kind::Conflict, "front matter is broken");
    assert_eq!(machine.propose("deploy", &steps).unwrap().action, Action::Update);
}

#[test]
fn like_work_on_another_thing_is_no_conflict_and_is_not_to_be_merged() {
    let machine = Machine::new();
    let deploy = |what: &str| {
        let steps = format!(
            "1. Run make build.\n2. Run make deploy ENV={what}.\n3. Check the health page."
        );
        draft(&format!("deploy-{what}"), &format!("Deploys {what}. Use after a merge."), &steps)
    };
    let proposal = after(&machine, deploy("staging"), deploy("docs")).unwrap();
    assert_eq!(proposal.notes, ["It is like deploy-staging, and differs from it"]);
    machine.library().approve(&proposal).unwrap();
    assert!(machine.library().curate().findings.is_empty());
}
