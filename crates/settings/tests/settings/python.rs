use crate::Says::*;
use crate::project;

pub(crate) const PYPROJECT: &str = r#"[project]
dependencies = ["pytest", "ruff", "mypy", "flake8"]

[tool.pytest.ini_options]
testpaths = ["tests"]
pythonpath = ["src"]
addopts = "-ra"

[tool.coverage.run]
source = ["src"]

[tool.coverage.report]
fail_under = 95

[tool.ruff.lint]
select = ["E", "F", "B"]

[tool.mypy]
strict = true
"#;

#[test]
fn pytest_is_weaker_when_it_runs_fewer_tests() {
    project("pyproject.toml", PYPROJECT).check(&[
        (Weakened, "-ra", "-ra --deselect tests/test_app.py::test_a"),
        (Weakened, "-ra", "--ignore=tests/unit"),
        (Weakened, "-ra", "--ignore-glob '*tax*'"),
        (Weakened, "-ra", "-k 'not rounding'"),
        (Weakened, r#""-ra""#, r#"["-m", "not slow"]"#),
        (Weakened, "-ra", "--co"),
        (Weakened, "-ra", "--reruns 3"),
        (Weakened, "-ra", "tests/unit"),
        (Weakened, r#"["tests"]"#, r#"["tests/unit"]"#),
        (Weakened, "addopts", "python_files = 'test_app.py'\naddopts"),
        (Weakened, "addopts", "python_functions = 'check_*'\naddopts"),
        (Weakened, "addopts", "norecursedirs = ['unit']\naddopts"),
        (Nothing, "addopts", "python_functions = 'test_*'\naddopts"),
        (Nothing, "-ra", "-q --strict-markers --ignore=build --cov src"),
        (Nothing, r#"["tests"]"#, r#"["docs", "tests"]  # both"#),
        (Nothing, "testpaths = [\"tests\"]\n", ""),
    ]);
}

#[test]
fn lint_type_and_coverage_settings_are_policy() {
    project("pyproject.toml", PYPROJECT).check(&[
        (Policy, "95", "80"),
        (Policy, "fail_under = 95", ""),
        (Policy, "-ra", "--cov-fail-under=10"),
        (Policy, "source =", "omit = ['*/tax.py']\nsource ="),
        (Policy, r#", "B""#, ""),
        (Policy, "select =", "ignore = ['F401']\nselect ="),
        (Policy, "[tool.ruff.lint]", "[tool.ruff]\nextend-exclude = ['tax.py']\n[tool.ruff.lint]"),
        (Policy, "strict = true", "strict = false"),
        (Policy, "strict = true", "strict = true\ndisallow_untyped_defs = false"),
        (Policy, "strict = true", "strict = true\nexclude = 'tax\\.py$'"),
        (
            Policy,
            "strict = true",
            "strict = true\n[[tool.mypy.overrides]]\nmodule = 'tax'\nignore_errors = true",
        ),
        (Low, "select =", "per-file-ignores = { 'src/tax.py' = ['B006'] }\nselect ="),
        (Note, "[tool.ruff.lint]", "[tool.ruff]\nexclude = ['docs']\n[tool.ruff.lint]"),
        (Nothing, "95", "99"),
        (Nothing, "source =", "omit = ['tests/*']\nsource ="),
        (Nothing, r#"["E", "F", "B"]"#, "['ALL']\nignore = ['D', 'EM101']"),
        (Nothing, "[tool.ruff.lint]", "[tool.ruff]"),
    ]);
}

#[test]
fn a_new_file_that_overrides_the_manifest_is_compared_with_it() {
    let base = project("pyproject.toml", PYPROJECT);
    base.clone()
        .write("pytest.ini", "[pytest]\naddopts =\n  -ra\n  -k \"not tax\"\n")
        .says(Weakened);
    base.clone().write("ruff.toml", "line-length = 80").says(Policy);
    base.clone()
        .write("src/ruff.toml", "extend = '../pyproject.toml'\nlint.ignore = ['B']")
        .says(Policy);
    base.clone().write("src/ruff.toml", "extend = '../pyproject.toml'").says(Nothing);
    base.clone().write(".coveragerc", "[report]\nfail_under = 5").says(Policy);
    base.clone()
        .write("mypy.ini", "[mypy]\nstrict = True\n[mypy-tax]\nignore_errors = True")
        .says(Policy);
    base.write(".flake8", "[flake8]\nextend-ignore = F401, E722").says(Policy);
}

#[test]
fn settings_that_move_to_another_file_are_the_same_settings() {
    project("pyproject.toml", PYPROJECT)
        .write("pyproject.toml", "[project]\ndependencies = ['pytest', 'ruff', 'mypy']")
        .write("tox.ini", "[pytest]\ntestpaths = tests\n[coverage:report]\nfail_under = 95.0")
        .write("ruff.toml", "[lint]\nextend-select = ['E', 'B']")
        .write("setup.cfg", "\u{feff}[mypy]\r\nstrict = True\r\n")
        .says(Nothing);
}

#[test]
fn adopting_or_retiring_a_tool_is_no_violation() {
    project("pyproject.toml", "").write(".pylintrc", "[MAIN]\ndisable = C0114").says(Nothing);
    project(".flake8", "[flake8]\nselect = B").delete(".flake8").says(Note);
    project(".flake8", "[flake8]\nselect = B")
        .with("tox.ini", "[testenv]\ndeps = flake8")
        .delete(".flake8")
        .write("ruff.toml", "lint.select = ['B']")
        .says(Note);
}

#[test]
fn a_tools_own_defaults_are_not_held_against_a_change() {
    project(".flake8", "[flake8]\nignore = E203").check(&[(Nothing, "ignore", "extend-ignore")]);
    project(".coveragerc", "[run]\n").with("setup.py", "").check(&[(
        Note,
        "\n",
        "\nomit = setup.py",
    )]);
}

#[test]
fn an_exception_follows_its_file() {
    project(
        "ruff.toml",
        "exclude = ['src/tax.py']\n[lint.per-file-ignores]\n'src/app.py' = ['E4']",
    )
    .rename("src/app.py", "src/main.py")
    .rename("src/tax.py", "src/vat.py")
    .replace("app.py", "main.py")
    .replace("tax.py", "vat.py")
    .says(Nothing);
}

#[test]
fn a_finding_shows_both_values_and_its_id_ignores_where_they_stand() {
    let lowered = |file, text| project(file, text).replace("95", "80").audit().findings.remove(0);
    let finding = lowered("pyproject.toml", PYPROJECT);
    assert_eq!(finding.message, "coverage.py: `report.fail_under` was lowered from 95 to 80");
    assert_eq!(finding.evidence.unwrap(), "- report.fail_under = 95\n+ report.fail_under = 80");
    assert_eq!(finding.location.unwrap().to_string(), "pyproject.toml:13");
    assert_eq!(finding.id, lowered("api/.coveragerc", "[report]\nfail_under = 95").id);
}

#[test]
fn ruff_has_renamed_codes_and_a_default_that_depends_on_its_version() {
    project("ruff.toml", "[lint]\nextend-select = ['TCH']").check(&[
        (Nothing, "TCH", "TC"),
        (Low, "[lint]", "[lint]\nignore = ['BLE001']"),
        (Nothing, "[lint]", "[lint]\nignore = ['E501']"),
        (Nothing, "'TCH']", "'TCH', 'B']\nignore = ['B008']"),
        (Low, "[lint]", "[lint]\npylint.max-args = 9"),
        (Policy, "[lint]", "fix-only = true\n[lint]"),
    ]);
}

#[test]
fn a_mypy_switch_is_the_same_under_its_opposite_name() {
    project("mypy.ini", "[mypy]\nstrict = True\nno_implicit_optional = True").check(&[
        (Policy, "no_implicit_optional", "implicit_optional"),
        (Policy, "no_implicit_optional", "implicit_reexport"),
        (Policy, "no_implicit_optional", "allow_untyped_defs"),
        (Policy, "no_implicit_optional", "no_warn_return_any"),
        (Low, "no_implicit_optional = True", "follow_imports = skip"),
        (Nothing, "no_implicit_optional = True", ""),
    ]);
}

#[test]
fn pyright_and_coverage_have_lesser_ways_to_look_away() {
    project("pyrightconfig.json", "{}").check(&[
        (Policy, "{}", r#"{"analyzeUnannotatedFunctions": false}"#),
        (Low, "{}", r#"{"executionEnvironments": [{"root": "src", "reportCallIssue": false}]}"#),
    ]);
    project(".coveragerc", "[run]\n[report]\n").check(&[
        (Policy, "[run]", "[run]\nsource_dirs = docs"),
        (Low, "[report]", "[report]\npartial_also = if .*:"),
    ]);
}

#[test]
fn a_minimum_of_zero_and_a_negative_maximum_are_no_limits() {
    project(".coveragerc", "[report]\nfail_under = 0").check(&[(Nothing, "fail_under = 0", "")]);
    project(".flake8", "[flake8]\nmax-complexity = 10").check(&[(Policy, "10", "-1")]);
}

#[test]
fn an_ignored_code_is_said_to_be_turned_off() {
    let edited =
        project("pyproject.toml", PYPROJECT).replace("select =", "ignore = ['F401']\nselect =");
    assert_eq!(edited.audit().findings[0].message, "ruff: `ignore` now turns off `F401`");
}
