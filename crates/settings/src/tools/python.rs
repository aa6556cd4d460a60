//! Python's runners, linters and type checkers.

use serde_json::json;

use crate::patterns::Patterns;
use crate::side::Side;
use crate::table::Dialect::{Anchored, Codes, Floating, Regex};
use crate::table::Kind::*;
use crate::table::{Role, Tool, key, own, shared};
use crate::value::{self, Map, Value};

pub(super) static PYTEST: Tool = Tool {
    programs: &["pytest", "py.test"],
    sources: &[
        own("pytest.toml", "pytest"),
        own(".pytest.toml", "pytest"),
        own("pytest.ini", "pytest"),
        own(".pytest.ini", "pytest"),
        shared("pyproject.toml", "tool/pytest/ini_options"),
        shared("pyproject.toml", "tool/pytest"),
        shared("tox.ini", "pytest"),
        shared("setup.cfg", "tool:pytest"),
    ],
    keys: &[
        key(Includes(Anchored), "testpaths @"),
        key(Includes(Floating), "python_files").or("test_*.py *_test.py"),
        key(Excludes(Floating), "norecursedirs +--ignore +--ignore-glob"),
        key(Waives, "--deselect"),
        key(Filter, "-k"),
        key(Filter, "-m"),
        key(Filter, "--override-ini -o -c --config-file").minor(),
        key(Picks, "python_functions").or("test"),
        key(Picks, "python_classes").or("Test"),
        key(Lax, "--collect-only --co --setup-only --setup-plan --fixtures --fixtures-per-test"),
        key(Lax, "--version -V --help -h --markers --cache-show"),
        key(Lax, "--lf --last-failed --sw --stepwise"),
        key(Lax, "--suppress-tests-failed-exit-code"),
        key(Lax, "--suppress-no-test-exit-code"),
        key(Lax, "--noconftest").minor(),
        key(Lax, "--snapshot-update --force-regen --regen-all --update-snapshots"),
        key(Ceiling, "reruns --reruns --retries").or("0"),
        key(Strict, "xfail_strict strict_xfail").following("strict"),
        key(Strict, "strict"),
        // Before pytest 9, `--strict` meant no more than this.
        key(Strict, "strict_markers --strict-markers --strict").following("strict").note(),
        key(Strict, "--doctest-modules"),
        key(Strict, "warnings_as_errors").minor(),
        key(Strict, "--cov !--no-cov").minor(),
    ],
    extensions: "py",
    prepare: Some(prepare_pytest),
    flags_from: Some((&PYTEST, "addopts")),
    variables: "PYTEST_ADDOPTS",
    replay_keeps: Some("pythonpath minversion required_plugins DJANGO_SETTINGS_MODULE"),
    is_implied: true,
    ..Tool::new("pytest", Role::Test)
};

fn prepare_pytest(section: Value, _: &Side, _: &str) -> Value {
    let filters = value::strings(&section["filterwarnings"]).join("\n");
    let mut prepared = json!({ "warnings_as_errors": filters.lines().any(|line| line == "error") });
    value::merge(&mut prepared, section);
    // A name's prefix and the glob for that prefix collect the same tests.
    for key in ["python_functions", "python_classes"] {
        if let Some(names) = prepared.get_mut(key) {
            value::rewrite(names, &|name| name.replace("_*", "").replace('*', ""));
        }
    }
    prepared
}

pub(super) static UNITTEST: Tool = Tool {
    programs: &["unittest"],
    keys: &[key(Picks, "-k"), key(Filter, "-p --pattern").minor()],
    ..Tool::new("unittest", Role::Test)
};

pub(super) static TOX: Tool = Tool { programs: &["tox", "nox"], ..Tool::new("tox", Role::Test) };

pub(super) static COVERAGE: Tool = Tool {
    programs: &["coverage report", "diff-cover", "pytest"],
    sources: &[
        shared(".coveragerc", "coverage:*"),
        own(".coveragerc", ""),
        shared(".coveragerc.toml", "tool/coverage"),
        own(".coveragerc.toml", ""),
        shared("setup.cfg", "coverage:*"),
        shared("tox.ini", "coverage:*"),
        shared("pyproject.toml", "tool/coverage"),
    ],
    keys: &[
        key(Floor, "report/fail_under --fail-under --cov-fail-under"),
        key(Excludes(Floating), "run/omit report/omit --omit"),
        key(Includes(Floating), "run/source run/source_pkgs run/source_dirs run/include"),
        key(Includes(Floating), "report/include --include"),
        key(Strict, "run/branch --cov-branch"),
        key(Waives, "report/exclude_lines report/exclude_also").minor(),
        key(Waives, "report/partial_branches report/partial_also").minor(),
    ],
    extensions: "py",
    prepare: Some(prepare_coverage),
    flags_from: Some((&PYTEST, "addopts")),
    variables: "PYTEST_ADDOPTS",
    ..Tool::new("coverage.py", Role::Coverage)
};

/// In INI, these lists of expressions are split at line ends only.
fn prepare_coverage(mut section: Value, _: &Side, _: &str) -> Value {
    for key in ["exclude_lines", "exclude_also", "partial_branches", "partial_also"] {
        if let Some(list) = section.pointer_mut(&format!("/report/{key}")) {
            *list = value::strings(list).join("\n").lines().collect();
        }
    }
    section
}

pub(super) static RUFF: Tool = Tool {
    programs: &["ruff check", "ruff"],
    sources: &[own(".ruff.toml", ""), own("ruff.toml", ""), shared("pyproject.toml", "tool/ruff")],
    keys: &[
        key(Includes(Codes), "**/select +**/extend-select --select +--extend-select")
            .or("E4 E7 E9 F"),
        key(Excludes(Codes), "**/ignore +**/extend-ignore +--ignore +--extend-ignore"),
        key(Excludes(Floating), "exclude lint/exclude +extend-exclude --exclude +--extend-exclude"),
        key(Includes(Anchored), "@"),
        key(Includes(Floating), "include"),
        key(Waives, "**/per-file-ignores/* **/extend-per-file-ignores/*").minor(),
        key(Waives, "--per-file-ignores --extend-per-file-ignores").minor(),
        key(Waives, "ignored_defaults").minor(),
        key(Ceiling, "**/max-complexity").or("10"),
        key(Ceiling, "**/pylint/max-args").or("5").minor(),
        key(Ceiling, "**/pylint/max-branches").or("12").minor(),
        key(Ceiling, "**/pylint/max-returns").or("6").minor(),
        key(Ceiling, "**/pylint/max-statements").or("50").minor(),
        key(Ceiling, "line-length --line-length").or("88").note(),
        key(Lax, "--exit-zero -e --add-noqa"),
        key(Lax, "fix-only --fix-only"),
    ],
    extensions: "py",
    extends: Some("extend"),
    prepare: Some(prepare_ruff),
    ..Tool::new("ruff", Role::Lint)
};

/// Ruff's newer versions select much of these families by default. The version in use is not known,
/// so the table has the older default, and ignoring one of these is only a doubtful loss.
const RUFF_NEWER_DEFAULTS: &str = "ASYNC B BLE C4 DTZ EXE FA FLY FURB G I ISC LOG PERF PIE PL PYI \
    RUF S102 S110 S112 SIM T100 TC TRY UP W605 YTT";

fn prepare_ruff(mut section: Value, _: &Side, _: &str) -> Value {
    value::rewrite(&mut section, &|code| match code.strip_prefix("TCH") {
        Some(number) => format!("TC{number}"),
        None => code.to_owned(),
    });
    let codes = |path: &str| -> Vec<String> {
        value::select(&section, path).iter().flat_map(|(_, list)| value::strings(list)).collect()
    };
    if value::select(&section, "**/select").is_empty() {
        let defaults = Patterns::new(Codes, &value::words(RUFF_NEWER_DEFAULTS));
        let chosen = Patterns::new(Codes, &codes("**/extend-select"));
        let mut ignored = codes("**/{ignore,extend-ignore}");
        ignored.retain(|code| defaults.matches(code) && !chosen.matches(code));
        value::merge(&mut section, json!({ "ignored_defaults": ignored }));
    }
    section
}

pub(super) static FLAKE8: Tool = Tool {
    programs: &["flake8"],
    sources: &[
        shared("setup.cfg", "flake8"),
        shared("tox.ini", "flake8"),
        shared(".flake8", "flake8"),
    ],
    keys: &[
        key(Includes(Codes), "select +extend-select --select +--extend-select").or("E F W C90"),
        key(Excludes(Codes), "ignore +extend-ignore --ignore +--extend-ignore")
            .or("E121 E123 E126 E226 E24 E704 W503 W504"),
        key(Excludes(Floating), "exclude +extend-exclude --exclude +--extend-exclude"),
        key(Includes(Anchored), "@"),
        key(Waives, "per-file-ignores --per-file-ignores").minor(),
        key(Ceiling, "max-complexity --max-complexity"),
        key(Ceiling, "max-line-length --max-line-length").or("79").note(),
        key(Lax, "--exit-zero"),
    ],
    extensions: "py",
    ..Tool::new("flake8", Role::Lint)
};

pub(super) static PYLINT: Tool = Tool {
    programs: &["pylint"],
    sources: &[
        own("pylintrc", ""),
        shared("pylintrc.toml", "tool/pylint"),
        own(".pylintrc", ""),
        shared(".pylintrc.toml", "tool/pylint"),
        shared("pyproject.toml", "tool/pylint"),
        shared("setup.cfg", "pylint*"),
        shared("tox.ini", "pylint*"),
    ],
    keys: &[
        key(Waives, "**/disable +--disable +-d"),
        key(Keeps, "**/enable"),
        key(Keeps, "**/fail-on --fail-on"),
        key(Floor, "**/fail-under --fail-under").or("10"),
        key(Excludes(Floating), "**/ignore --ignore"),
        key(Excludes(Regex), "**/ignore-paths **/ignore-patterns --ignore-paths --ignore-patterns"),
        key(Lax, "**/exit-zero --exit-zero --errors-only -E"),
    ],
    extensions: "py",
    ..Tool::new("pylint", Role::Lint)
};

pub(super) static MYPY: Tool = Tool {
    programs: &["mypy"],
    sources: &[
        own("mypy.ini", "mypy"),
        own(".mypy.ini", "mypy"),
        shared("pyproject.toml", "tool/mypy"),
        shared("setup.cfg", "mypy"),
    ],
    keys: &[
        key(Strict, "strict --strict"),
        key(
            Strict,
            "{disallow_any_generics,disallow_subclassing_any,disallow_untyped_*,\
             disallow_incomplete_defs,check_untyped_defs,warn_redundant_casts,warn_unused_ignores,\
             warn_return_any,no_implicit_reexport,strict_equality,extra_checks}",
        )
        .following("strict"),
        key(Strict, "{warn_unreachable,disallow_any_expr,disallow_any_explicit}"),
        key(Strict, "{strict_optional,warn_no_return,no_implicit_optional}").or("true"),
        key(Lax, "ignore_errors"),
        key(OneOf("{skip,silent}"), "follow_imports --follow-imports").minor(),
        key(Lax, "ignore_missing_imports --ignore-missing-imports").minor(),
        key(Waives, "disable_error_code +--disable-error-code"),
        key(Keeps, "enable_error_code +--enable-error-code"),
        key(Includes(Anchored), "files @"),
        key(Excludes(Regex), "exclude +--exclude"),
        key(Lax, "overrides/[]/ignore_errors"),
        key(Level, "overrides/[]/{disallow_*,check_*,warn_*,strict*}").minor(),
        key(Waives, "overrides/[]/disable_error_code").minor(),
    ],
    extensions: "py",
    prepare: Some(prepare_mypy),
    switches: Some(mypy_switch),
    ..Tool::new("mypy", Role::Types)
};

/// Reads INI's `[mypy-module]` sections as TOML's `overrides`.
fn prepare_mypy(mut section: Value, side: &Side, folder: &str) -> Value {
    let found = crate::effective::section(&MYPY, side, folder).ok().flatten();
    let root = found.and_then(|found| side.value(&found.file).ok()).unwrap_or_default();
    let overrides = value::entries(&root).filter_map(|(name, options)| {
        let mut options: Map = options.as_object()?.clone();
        options.insert("module".into(), name.strip_prefix("mypy-")?.split(',').collect());
        Some(Value::Object(options))
    });
    let overrides: Vec<Value> = overrides.collect();
    if !overrides.is_empty() {
        value::merge(&mut section, json!({ "overrides": overrides }));
    }
    with_mypy_switches(&section)
}

fn with_mypy_switches(options: &Value) -> Value {
    let mut named = json!({});
    for (name, option) in value::entries(options) {
        let text = value::strings(option).concat();
        let part = if name == "overrides" {
            let overrides: Value = value::elements(option).iter().map(with_mypy_switches).collect();
            json!({ name: overrides })
        } else if value::is_true(&text) || value::is_false(&text) {
            mypy_switch(name, value::is_true(&text))
        } else {
            json!({ name: option })
        };
        value::merge(&mut named, part);
    }
    named
}

/// Each switch has an opposite, and the table uses the one of the two that is stricter when on.
fn mypy_switch(name: &str, is_on: bool) -> Value {
    let name = name.replace('-', "_");
    let opposite = match name.split_once('_') {
        Some(("allow", _)) => format!("dis{name}"),
        Some(("implicit", _)) => format!("no_{name}"),
        Some(("no", rest)) if !rest.starts_with("implicit") => rest.to_owned(),
        _ => return json!({ name: is_on }),
    };
    json!({ opposite: !is_on })
}

pub(super) static PYRIGHT: Tool = Tool {
    programs: &["pyright", "basedpyright", "ty check", "pyrefly check"],
    sources: &[
        own("pyrightconfig.json", ""),
        shared("pyproject.toml", "tool/basedpyright"),
        shared("pyproject.toml", "tool/pyright"),
    ],
    keys: &[
        key(Level, "typeCheckingMode").or("standard"),
        key(Level, "report*"),
        key(Level, "executionEnvironments/[]/report*").minor(),
        key(Strict, "analyzeUnannotatedFunctions").or("true"),
        key(Strict, "--warnings"),
        key(Keeps, "strict"),
        key(Includes(Anchored), "include"),
        key(Excludes(Anchored), "exclude ignore"),
    ],
    extensions: "py",
    extends: Some("extends"),
    ..Tool::new("pyright", Role::Types)
};
