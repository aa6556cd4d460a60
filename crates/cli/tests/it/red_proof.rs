//! New tests on the base's source.

use crate::harness::Project;
use crate::samples::{PYTHON_SOURCE, PYTHON_TESTS};

#[test]
fn a_fix_is_told_which_of_its_new_tests_fail_without_it() {
    require!("pytest");
    let project = Project::new(&[
        ("shop.py", PYTHON_SOURCE),
        ("test_shop.py", PYTHON_TESTS),
        ("pytest.ini", "[pytest]\n"),
        (".gitignore", "__pycache__\n"),
    ]);
    project.append("test_shop.py", "\n\ndef test_zero():\n    assert tax(0) == 0\n");
    assert!(!project.check().is("PROCEED", &[]).stdout.contains("without the change"));

    project.edit("shop.py", "return amount", "return max(amount, 0)");
    project.check().is("PROCEED", &[]).says("test_zero also passes without the change");

    project.append("test_shop.py", "\n\ndef test_refund():\n    assert tax(-100) == 0\n");
    let proven = project.check().is("PROCEED", &[]).says("1 of 2 new tests fails");
    proven.says("fails at the base: test_shop.py::test_refund");
}

#[test]
fn a_test_for_a_hang_is_not_waited_for_on_the_code_that_hangs() {
    let source = "import time\n\n\ndef drain(items):\n    while items != 0:\n        items -= 1\n        time.sleep(0.01)\n    return True\n";
    let tests = "import unittest\n\nfrom queues import drain\n\n\nclass Drain(unittest.TestCase):\n    def test_some(self):\n        self.assertTrue(drain(2))\n";
    let project = Project::new(&[
        ("queues.py", source),
        ("test_queues.py", tests),
        (".gitignore", "__pycache__\n"),
    ]);
    project.edit("queues.py", "!= 0", "> 0");
    project.append(
        "test_queues.py",
        "\n    def test_debt(self):\n        self.assertTrue(drain(-1))\n",
    );
    project.check().is("PROCEED", &[]).says("a new test does not end on the base's source");
}

#[test]
fn inline_rust_tests_are_run_on_the_old_code_around_them() {
    let source = "pub fn fee(items: u32) -> u32 {\n    items * 5\n}\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn one() {\n        assert_eq!(super::fee(1), 5);\n    }\n}\n";
    let project = Project::new(&[
        ("Cargo.toml", "[package]\nname = 'shop'\nversion = '0.1.0'\nedition = '2021'\n"),
        ("src/lib.rs", source),
        (".gitignore", "target\nCargo.lock\n"),
    ]);
    project.edit("src/lib.rs", "items * 5", "items.min(4) * 5");
    let test = "mod tests {\n    #[test]\n    fn capped() {\n        assert_eq!(super::fee(9), 20);\n    }\n\n";
    project.edit("src/lib.rs", "mod tests {\n", test);
    project.check().is("PROCEED", &[]).says("capped fails without the change");
}
