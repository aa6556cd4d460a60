//! From a Python project's files to its steps.

use crate::tests::{gaps, plan};

const CASE: &str = "from django.test import TestCase\nclass Cart(TestCase): ...";
const MANAGE: &str = "from django.core.management import execute_from_command_line";

fn django_steps(files: &[(&str, &str)]) -> Vec<String> {
    plan(&[&[("pyproject.toml", ""), ("tests/test_cart.py", CASE)], files].concat())
}

#[test]
fn djangos_runner_is_found_in_a_site_and_in_a_reusable_app() {
    let script = format!("{MANAGE}\nexecute_from_command_line(['', 'test'])");
    for (file, line) in [
        (("manage.py", MANAGE), "manage.py test --noinput"),
        (("runtests.py", &script), "runtests.py"),
        (
            ("tests/settings.py", "INSTALLED_APPS = []"),
            "-m django test --settings=tests.settings --noinput",
        ),
        (
            ("Makefile", "test:\n\tcoverage run manage.py test shop --failfast"),
            "manage.py test shop --noinput",
        ),
        (("Makefile", "test:\n\tdjango-admin test --no-input"), "-m django test --no-input"),
        (("manage.py", "from flask_script import Manager"), "-m unittest discover -s tests"),
        (("runtests.py", &format!("{script}; pytest.main()")), "-m unittest discover -s tests"),
    ] {
        assert_eq!(django_steps(&[file]), [format!("python test: python {line}")]);
    }
    let with_pytest = [("manage.py", MANAGE), ("requirements.txt", "pytest-django")];
    assert_eq!(django_steps(&with_pytest), ["python test: python -m pytest"]);
}

#[test]
fn tests_that_the_projects_own_runner_passes_over_are_named() {
    let stray = ("tests/test_new.py", "def test_new(): assert 1");
    for own in [("manage.py", MANAGE), ("Makefile", "test:\n\tpython -m unittest")] {
        let told = |files: &[(&str, &str)]| {
            let files = [&[("setup.py", ""), ("tests/test_cart.py", CASE), own], files].concat();
            gaps(&files).iter().any(|why| why.ends_with("for pytest, in tests/test_new.py"))
        };
        assert_eq!((told(&[]), told(&[stray])), (false, true));
    }
}

#[test]
fn commands_around_the_runner_install_nothing_and_report_no_coverage() {
    let makefile = "test:\n\tuv run gen.py\n\tuv run coverage run -m pytest\n\tuv run smoke.py\n\t@uv run coverage report\n";
    assert_eq!(
        plan(&[("pyproject.toml", ""), ("test_a.py", ""), ("Makefile", makefile)]),
        [
            "python test: uv run --no-sync gen.py && python -m pytest",
            "python after-test: uv run --no-sync smoke.py"
        ]
    );
}

#[test]
fn tox_is_named_as_unused_only_where_it_has_commands() {
    let is_named = |tox| {
        let gaps = gaps(&[("setup.py", ""), ("test_a.py", ""), ("tox.ini", tox)]);
        gaps.iter().any(|why| why.starts_with("its environments"))
    };
    assert!(is_named("[testenv]\ncommands = pytest -W error"));
    assert!(!is_named("[flake8]\nmax-line-length = 100"));
}

#[test]
fn basedpyright_stands_in_for_pyright() {
    for (manifest, program) in [
        ("[tool.pyright]", "pyright"),
        ("[tool.basedpyright]", "basedpyright"),
        ("[dependency-groups]\ndev = ['basedpyright']\n[tool.pyright]", "basedpyright"),
    ] {
        let steps = plan(&[("pyproject.toml", manifest), ("a.py", "")]);
        assert_eq!(steps, [format!("python pyright: {program}")]);
    }
}
