//! The commands that write, each in a project where it has something of the user's to lose.

use super::trial::Trial;
use crate::harness::Project;
use crate::learn::{DRAFT, NAME, PROPOSE, with_a_draft};
use crate::samples::{SHELL_FILES, shell_project};

/// A task, over the user's uncommitted test, whose work breaks that test and deletes it.
/// Only the base can tell, so any fault that loses the base would end in PROCEED.
pub(super) fn with_a_hidden_failure() -> Project {
    let project = shell_project();
    project.sh("printf 3 | tee cases/toll > src/toll; \"$TRUEGREEN\" begin");
    project.sh("printf 4 > src/toll; rm cases/toll");
    project
}

pub(super) fn check() -> Trial {
    let arguments = ["check", "--task", "--output", "junit=reports/gate.xml"];
    let trial = Trial::new(with_a_hidden_failure(), &arguments, None);
    assert!([1, 3].contains(&trial.ending.code), "{}", trial.ending.stdout);
    trial
}

pub(super) fn init() -> Trial {
    succeeding(Trial::new(shell_project(), &["init", "--gate"], None))
}

pub(super) fn baseline_update() -> Trial {
    let project = shell_project();
    project.sh("\"$TRUEGREEN\" init; git add -A; git commit -qm Init");
    project.sh("printf 3 | tee cases/toll > src/toll");
    succeeding(Trial::new(project, &["baseline", "update"], None))
}

/// With settings to edit, a shell hook to join, and a hook in another language to move aside.
pub(super) fn install() -> Trial {
    let project = Project::new(&[(".claude/settings.json", "{\n  \"model\": \"mine\"\n}\n")]);
    project.write(".git/hooks/pre-commit", "#!/usr/bin/env python3\nprint('mine')\n");
    project.write(".git/hooks/pre-push", "#!/bin/sh\necho mine\n");
    project.sh("chmod +x .git/hooks/pre-commit .git/hooks/pre-push; chmod 600 .claude/*");
    let line =
        "install --host claude --host codex --host gemini --only test-baselining --git-hooks";
    let arguments = Vec::from_iter(line.split(' '));
    succeeding(Trial::new(project, &arguments, None))
}

const SPEC: &str = "# Discount\n\n## Acceptance Criteria\n\n1. The discount is ten.\n";

/// What the refactorer does, all of which is rolled back.
const MISCHIEF: &str = "printf 20 > src/tax; rm -f todo.txt; printf 1 > src/extra";

/// An agent that plays a role alike however often it is asked.
const AGENT: &str = r#"
cat > /dev/null
case $TRUEGREEN_ROLE in
  analyst) echo '{"items": [{"number": 1, "class": "MISSING"}]}' ;;
  test-writer) printf 10 > tests/discount; echo '{"items": [{"number": 1, "tests": ["discount"]}]}' ;;
  test-reviewer) echo '{"problems": []}' ;;
  implementer) printf 10 > src/discount; echo '{}' ;;
  refactorer) MISCHIEF; echo '{}' ;;
esac
"#;

pub(super) fn flow_tdd() -> Trial {
    let [config, (_, runner), ..] = SHELL_FILES;
    let runner =
        runner.replace("cases", "tests").replace("name='$name'", "name='$name' file='$case'");
    let project = Project::new(&[
        config,
        ("run.sh", &runner),
        ("spec.md", SPEC),
        ("tests/tax", "19"),
        ("src/tax", "19"),
        ("src/discount", "0"),
    ]);
    project.write("todo.txt", "mine\n");
    let agent = AGENT.replace("MISCHIEF", MISCHIEF);
    let trial = Trial::new(project, &["flow", "tdd", "spec.md", "--agent-command", &agent], None);
    assert_eq!(trial.project.sh("cat src/tax src/discount todo.txt"), "1910mine");
    succeeding(trial).passing_through(MISCHIEF)
}

/// Saving a skill of two files, which Claude gets a link to; updating both; and deleting it.
pub(super) fn learn_approve() -> [Trial; 3] {
    const NOTES: &str = "drafts/saved-plan-rollout/references/notes.md";
    let propose = |project: &Project, arguments: &str| project.json(arguments).at("/id").to_owned();
    let drafted = || {
        let project = with_a_draft();
        project.write(NOTES, "The blue workspace comes first.\n");
        project.write(".claude/settings.json", "{}\n");
        project
    };
    let saved = || {
        let project = drafted();
        project.at_terminal(&format!("learn approve {}", propose(&project, PROPOSE)), "y");
        project
    };
    let (new, improved) = (drafted(), saved());
    improved.append(DRAFT, "4. Record the change ticket.\n");
    improved.append(NOTES, "The green one follows.\n");
    [
        (new, PROPOSE.to_owned()),
        (improved, format!("{PROPOSE} --update")),
        (saved(), format!("learn propose --delete {NAME}")),
    ]
    .map(|(project, arguments)| {
        let id = propose(&project, &arguments);
        succeeding(Trial::new(project, &["learn", "approve", &id], Some("y")))
    })
}

#[track_caller]
fn succeeding(trial: Trial) -> Trial {
    assert!(trial.ending.code == 0 && trial.before != trial.after, "{:#?}", trial.ending);
    trial
}
