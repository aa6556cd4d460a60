//! A file of CI or of hooks that cannot be read is reported, and the others are still compared.

use super::{Project, project};

const WORKFLOW: &str = "on: push\njobs:\n  a:\n    steps: [uses: ./lint, run: cargo test]";
const ACTION: &str = "runs:\n  steps: [run: cargo clippy]";

fn with_ci() -> Project {
    project(".github/workflows/ci.yml", WORKFLOW).with("lint/action.yml", ACTION)
}

fn findings_and_gaps(project: &Project) -> (usize, usize) {
    let audit = project.audit();
    (audit.findings.len(), audit.not_analysed.len())
}

#[test]
fn a_broken_pipeline_or_action_hides_no_workflow() {
    for broken in [".gitlab-ci.yml", "lint/action.yml"] {
        let change = with_ci().with(broken, "a: [").replace("cargo test", "cargo test || true");
        assert_eq!(findings_and_gaps(&change), (1, 1), "{broken}");
    }
}

#[test]
fn a_broken_file_of_hooks_hides_no_other() {
    for broken in [".pre-commit-config.yaml", "lefthook.yml", "package.json"] {
        let base = project(".husky/pre-commit", "cargo test\n").with(broken, "a: [");
        let change = base.replace("cargo test", "cargo test || true");
        assert_eq!(findings_and_gaps(&change), (1, 1), "{broken}");
    }
}

#[test]
fn an_action_that_breaks_has_not_lost_its_checks() {
    let change = with_ci().write("lint/action.yml", "a: [").replace("on: push", "on: [push]");
    assert_eq!(findings_and_gaps(&change), (0, 1));
}
