use truegreen_core::{MemoryFiles, StepKind};

use super::*;
use crate::detect;
use crate::tests::WellStocked;

fn sieve(files: &[(&str, &str)]) -> Result<Sieve, &'static str> {
    let files: MemoryFiles = files.iter().copied().collect();
    let tiers = detect(&files, &WellStocked);
    let step = tiers[0].found.steps.iter().find(|it| it.step.kind == StepKind::Test).unwrap();
    Divisible::of(step, &files, "", &WellStocked).map(|it| it.sieve)
}

#[test]
fn a_step_that_enforces_a_floor_for_coverage_stays_whole() {
    let pytest = |options: &str, coverage: &str| {
        let settings = format!("[pytest]\naddopts = {options}\n");
        sieve(&[("pytest.ini", &settings), (".coveragerc", coverage), ("test_a.py", "")])
    };
    assert_eq!(pytest("--cov --cov-fail-under=90", ""), Err(HAS_FLOOR));
    assert_eq!(pytest("--cov", "[report]\nfail_under = 90"), Err(HAS_FLOOR));
    assert_eq!(pytest("--cov", ""), Ok(Sieve::Pytest));
    assert_eq!(pytest("", "[report]\nfail_under = 90"), Ok(Sieve::Pytest));

    let node = |script: &str, settings: (&str, &str)| {
        let package = serde_json::json!({"scripts": {"test": script}}).to_string();
        sieve(&[("package.json", &package), settings, ("a.test.js", "")])
    };
    let jest = ("jest.config.js", "module.exports = { coverageThreshold: {} };");
    assert_eq!(node("jest --coverage", jest), Err(HAS_FLOOR));
    assert_eq!(node("jest", jest), Ok(Sieve::Jest));
    let vitest = ("vite.config.ts", "coverage: { enabled: true, thresholds: { lines: 90 } }");
    assert_eq!(node("vitest", vitest), Err(HAS_FLOOR));
    assert_eq!(node("jest", ("jest.config.js", "filter: './own.js'")), Err(OWN_SELECTION));
    assert_eq!(node("vitest --shard=1/2", jest), Err(OWN_SELECTION));
}

#[test]
fn go_lists_its_packages_with_the_options_that_choose_them() {
    let files: MemoryFiles = [("go.mod", "module shop\n")].into_iter().collect();
    let lister = |run: &str| match for_go(&Folder::new(&files, "", &WellStocked), run)? {
        Sieve::Go { lister, .. } => Some(lister),
        _ => None,
    };
    assert_eq!(lister("go test ./...").unwrap(), "go list -e ./...");
    assert_eq!(
        lister("A=1 go test -v -race -tags 'a b' -mod=vendor ./... -short").unwrap(),
        "A=1 go list -e -race -tags 'a b' -mod=vendor ./..."
    );
    for run in ["cd a && go test ./...", "go test -coverpkg ./... .", "go test -C a ./..."] {
        assert_eq!(lister(run), None, "{run}");
    }
}
