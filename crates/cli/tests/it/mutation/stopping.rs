//! Runs that no flag of ours can stop still end at their first failure.

use super::{ended, mutate};
use crate::harness::Project;

#[test]
fn a_rust_test_binary_ends_early() {
    let project = Project::new(&crate::samples::RUST_FILES[..2]).with_env("RUST_TEST_THREADS", "1");
    // One more test may start before the binary finds that nobody listens, so the second waits for that.
    let source = r#"pub fn double(n: u8) -> u8 { n * 2 }
        #[cfg(test)]
        mod tests {
            fn is_right() -> bool { super::double(3) == 6 }
            #[test] fn a() { assert!(is_right()) }
            #[test] fn b() { if !is_right() { std::thread::sleep(std::time::Duration::from_secs(1)) } }
            #[test] fn c() { if !is_right() { std::fs::write(env!("OUTSIDE").to_owned() + "/late", "").unwrap() } }
        }"#;
    project.write("src/lib.rs", source);
    let ran = mutate(&project, "");
    assert_eq!(ran.each("/mutants", "caught_by"), ["shop > tests::a"; 2], "{}", ran.stdout);
    assert!(!project.outside("late").exists());
}

#[test]
fn a_configured_step_is_asked_through_its_variables() {
    require!("pytest");
    let config = "[[tier.shop.step]]\nname = 'test'\nkind = 'test'\n\
        run = 'pytest -p no:cacheprovider --junitxml \"$TRUEGREEN_OUT/r.xml\"'\n";
    let project = Project::new(&[("truegreen.toml", config)]);
    project.write("shop.py", "def double(n):\n    return n * 2\n");
    let tests = "import os\nfrom shop import double\n\n\ndef test_a():\n    assert double(3) == 6\n\n\n\
        def test_b():\n    if double(3) != 6:\n        open(os.environ['OUTSIDE'] + '/late', 'w')\n";
    project.write("test_shop.py", tests);
    assert_eq!(ended(&mutate(&project, ""), "killed").len(), 2);
    assert!(!project.outside("late").exists());
}
