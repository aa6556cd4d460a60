//! Workspaces as tiers, and repositories of documents.

use crate::harness::{Project, Ran};

fn tiers(ran: &Ran) -> Vec<&str> {
    ran.each("/tiers", "name")
}

const RATES: &str = "\
/// ```
/// assert_eq!(rates::rate(), 19);
/// ```
pub fn rate() -> u32 { 19 }

#[cfg(feature = \"reduced\")]
#[test]
fn runs_only_with_the_feature_that_app_asks_for() {}
";

const TOOL_TEST: &str =
    "#[test]\nfn has_a_name() {\n    assert_eq!(env!(\"CARGO_PKG_NAME\").is_empty(), false);\n}\n";

fn cargo_workspace() -> Project {
    let package =
        |name: &str, more: &str| format!("[package]\nname = '{name}'\nedition = '2021'\n{more}\n");
    Project::new(&[
        (".gitignore", "target\n"),
        ("Cargo.toml", "[workspace]\nresolver = '2'\nmembers = ['crates/*']\n"),
        (
            "crates/app/Cargo.toml",
            &package(
                "app",
                "[dependencies]\nrates = { path = '../rates', features = ['reduced'] }",
            ),
        ),
        ("crates/app/src/lib.rs", "#[test]\nfn taxes() {\n    assert_eq!(rates::rate(), 19);\n}\n"),
        ("crates/bare/Cargo.toml", &package("bare", "")),
        ("crates/bare/src/lib.rs", "pub const A: u8 = 1;\n"),
        ("crates/rates/Cargo.toml", &package("rates", "[features]\nreduced = []")),
        ("crates/rates/src/lib.rs", RATES),
        ("crates/tool/Cargo.toml", &package("tool", "")),
        ("crates/tool/src/lib.rs", TOOL_TEST),
    ])
}

#[test]
fn cargo_members_run_each_test_once_with_the_workspaces_features() {
    let project = cargo_workspace();
    let whole = project.check().is("PROCEED", &[]);
    assert_eq!(tiers(&whole), ["crates/rates", "crates/app", "crates/bare", "crates/tool"]);
    assert_eq!(whole.at("/summary"), "4 tests passed");

    project.edit("crates/rates/src/lib.rs", "{ 19 }", "{ 20 }");
    let broken = project.check().is("STOP", &["test_broke", "test_broke"]);
    assert_eq!(tiers(&broken), ["crates/rates", "crates/app"]);
    let places = [0, 1].map(|at| broken.at(&format!("/violations/{at}/location/path")));
    assert!(
        places.contains(&"crates/app/src/lib.rs") && places.contains(&"crates/rates/src/lib.rs"),
        "{places:?}"
    );
}

#[test]
fn a_member_that_does_not_compile_keeps_no_other_from_running() {
    let project = cargo_workspace();
    project.append("crates/bare/src/lib.rs", "pub const B: u8 = C;\n");
    project.append("crates/tool/src/lib.rs", "// A comment.\n");
    let ran = project.check().is("STOP", &["build_failed"]);
    assert_eq!(ran.at("/violations/0/location/path"), "crates/bare/src/lib.rs");
    assert_eq!(ran.at("/tiers/1/steps/1/outcome"), "passed");
}

#[test]
fn members_and_their_tests_move_freely_but_a_member_cannot_be_dropped_unseen() {
    let project = cargo_workspace();
    let undo = || project.sh("git reset -q --hard && git clean -qfd");
    project.sh("mv crates/tool crates/helper && rm -r crates/bare");
    assert_eq!(project.check().is("PROCEED", &[]).at("/summary"), "4 tests passed");

    undo();
    project.write("crates/tool/src/lib.rs", "");
    project.append("crates/bare/src/lib.rs", TOOL_TEST);
    assert_eq!(project.check().is("PROCEED", &[]).at("/summary"), "4 tests passed");

    undo();
    project.append("Cargo.toml", "exclude = ['crates/tool']\n");
    let dropped = project.check();
    assert_eq!((dropped.tests("removed"), dropped.code == 0), (vec!["tool > has_a_name"], false));
}

#[test]
fn a_package_is_built_by_its_own_tier_for_those_that_need_it() {
    require!("npm");
    let project = Project::new(&[
        (".gitignore", "node_modules\ndist\npackage-lock.json\n"),
        (
            "package.json",
            r#"{"workspaces": ["p/*"], "scripts": {"build": "npm run build -ws --if-present", "test": "npm test -ws"}}"#,
        ),
        (
            "p/app/package.json",
            r#"{"name": "app", "scripts": {"test": "node --test"}, "dependencies": {"rates": "*"}}"#,
        ),
        (
            "p/app/a.test.js",
            "require('node:test')('rate', () => require('node:assert').equal(require('rates'), 19));\n",
        ),
        ("p/idle/package.json", r#"{"name": "idle", "scripts": {"test": "node --test"}}"#),
        (
            "p/rates/package.json",
            r#"{"name": "rates", "version": "1.0.0", "main": "dist/index.js", "scripts": {"build": "mkdir -p dist && cp index.js dist"}}"#,
        ),
        ("p/rates/index.js", "module.exports = 19;\n"),
    ]);
    project.sh("npm install --offline --no-audit --silent");
    project.edit("p/rates/index.js", "19", "20");
    let ran = project.check().is("STOP", &["test_broke"]).says("passed at the base");
    assert_eq!(tiers(&ran), ["p/rates", "p/app"]);
}

#[test]
fn a_uv_workspace_runs_the_members_that_depend_on_the_changed_one() {
    require!("pytest", "uv");
    let member = |name: &str, more: &str| {
        let backend = "[build-system]\nrequires = []\nbuild-backend = 'hatchling.build'";
        format!("{backend}\n[project]\nname = '{name}'\nversion = '1'\n{more}\n")
    };
    let app = member("app", "dependencies = ['rates']\n[tool.uv.sources]\nrates.workspace = true");
    let test =
        |name: &str| format!("import {name}\ndef test_rate():\n    assert {name}.RATE == 19\n");
    let project = Project::new(&[
        (".gitignore", ".venv\nuv.lock\n__pycache__\n"),
        ("pyproject.toml", "[tool.uv.workspace]\nmembers = ['p/*']\n"),
        ("p/app/pyproject.toml", &app),
        ("p/app/src/app/__init__.py", "from rates import RATE\n"),
        ("p/app/tests/test_app.py", &test("app")),
        ("p/idle/pyproject.toml", &member("idle", "")),
        ("p/idle/src/idle/__init__.py", "RATE = 19\n"),
        ("p/idle/tests/test_idle.py", &test("idle")),
        ("p/rates/pyproject.toml", &member("rates", "")),
        ("p/rates/src/rates/__init__.py", "RATE = 19\n"),
        ("p/rates/tests/test_rates.py", &test("rates").replace("== 19", "> 0")),
    ]);
    // The tools' own packages stand in for a registry.
    project.sh(r#"uv venv -q --offline --python "$(command -v python)"
        purelib='import sysconfig; print(sysconfig.get_path("purelib"))'
        python -c "$purelib" > "$(.venv/bin/python -c "$purelib")/tools.pth"
        uv sync -q --offline --all-packages --no-build-isolation"#);
    project.edit("p/rates/src/rates/__init__.py", "19", "20");
    let ran = project.check().is("STOP", &["test_broke"]).says("passed at the base");
    assert_eq!(tiers(&ran), ["p/rates", "p/app"]);
}

#[test]
fn a_go_workspace_runs_the_modules_that_import_the_changed_one() {
    require!("go");
    let test = "package api\n\nimport (\n\t\"testing\"\n\n\t\"shop/rates\"\n)\n\nfunc TestRate(t *testing.T) {\n\tif rates.Rate() != 19 {\n\t\tt.Fail()\n\t}\n}\n";
    let project = Project::new(&[
        ("go.work", "go 1.22\n\nuse (\n\t./api\n\t./idle\n\t./rates\n)\n"),
        ("api/go.mod", "module shop/api\n\ngo 1.22\n"),
        ("api/api_test.go", test),
        ("idle/go.mod", "module shop/idle\n\ngo 1.22\n"),
        ("idle/idle.go", "package idle\n"),
        ("rates/go.mod", "module shop/rates\n\ngo 1.22\n"),
        ("rates/rates.go", "package rates\n\nfunc Rate() int { return 19 }\n"),
    ]);
    project.edit("rates/rates.go", "19", "20");
    assert_eq!(tiers(&project.check().is("STOP", &["test_broke"])), ["rates", "api"]);
}

#[test]
fn in_a_repository_of_documents_only_a_new_lint_finding_counts() {
    require!("markdownlint");
    let project =
        Project::new(&[(".markdownlint.json", "{}\n"), ("guide/old.md", "# Old\n\n#Tight\n")]);
    project.write("guide/new.md", "# New\n");
    project.check().is("PROCEED", &[]);

    project.append("guide/new.md", "\n#Tight too\n");
    let ran = project.check().is("STOP", &["step_failed"]);
    assert_eq!(ran.at("/violations/0/location/path"), "guide/new.md");
}

#[test]
fn deleting_a_package_loosens_no_setting() {
    let project = Project::folder(&[]);
    for (name, file) in [("kept", "a_test.go"), ("tested", "b_test.go"), ("moved", "c_test.go")] {
        project.write(&format!("{name}/go.mod"), &format!("module {name}\n"));
        project.write(&format!("{name}/{file}"), &format!("package {name}\n"));
    }
    project.sh("git init -q -b main");
    project.commit();
    project.sh("rm -r tested");
    project.json("audit").is("REVIEW", &["behaviour_changed"]).says("tested was removed");

    project.commit();
    project.sh("mkdir testdata; mv moved testdata");
    project.json("audit").is("REVIEW", &["policy_changed"]).says("tier moved no longer runs");
}
