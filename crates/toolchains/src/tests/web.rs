//! Bun, Deno, Playwright and the front ends, with the scripts that their generators write.

use truegreen_core::{MemoryFiles, Profile};

use super::{WellStocked, plan, scripts_give};
use crate::{Detected, detect, detect_at};

type Tree<'a> = [(&'a str, &'a str)];

fn manifest(scripts: &str, dependency: &str) -> String {
    format!(r#"{{"scripts": {{{scripts}}}, "devDependencies": {{"{dependency}": "1"}}}}"#)
}

fn found(scripts: &str, dependency: &str, more: &Tree<'_>) -> Detected {
    let manifest = manifest(scripts, dependency);
    let files: MemoryFiles = more.iter().copied().chain([("package.json", &*manifest)]).collect();
    detect(&files, &WellStocked).remove(0).found
}

/// Each test step as its runner and command.
fn runners(mut found: Detected) -> Vec<String> {
    found.steps.retain(|step| step.is_test());
    found.steps.iter_mut().for_each(|step| step.drop_coverage());
    found.steps.iter().map(|it| format!("{}: {}", it.runner.name(), it.step.run)).collect()
}

fn angular(build: &str, test: &str) -> String {
    format!(
        r#"{{"projects": {{"shop": {{"architect": {{"build": {build}, "test": {test},}}}}}}}} // ng"#
    )
}

#[test]
fn each_front_end_has_its_runner_and_none_watches() {
    let ember = r#""test": "concurrently \"npm:lint\" \"npm:test:*\" --names \"lint,test:\"",
        "lint": "concurrently \"npm:lint:*(!fix)\"", "lint:hbs": "ember-template-lint .",
        "lint:hbs:fix": "ember-template-lint . --fix", "test:ember": "ember test --server""#;
    for (scripts, dependency, expected) in [
        (r#""test": "react-scripts test""#, "react", "jest: react-scripts test"),
        (r#""test": "jest --watch""#, "next", "jest: jest"),
        (r#""test:unit": "vitest --root src""#, "vue", "vitest: vitest run --root src"),
        (
            r#""test:unit": "vue-cli-service test:unit""#,
            "@vue/cli-plugin-unit-jest",
            "jest: vue-cli-service test:unit",
        ),
        (r#""test": "tsc && wtr --watch""#, "lit", "web-test-runner: tsc && wtr"),
        (
            r#""test": "karma start k.js --no-single-run""#,
            "a",
            "karma: karma start k.js --single-run",
        ),
        (ember, "ember-cli", "testem: ember test"),
        (
            r#""test": "vite build && testem ci --port 0""#,
            "a",
            "testem: vite build && testem ci --port 0",
        ),
        (
            r#""test": "bun install && bun run unit", "unit": "bun --watch test -u""#,
            "a",
            "bun test: bun test",
        ),
    ] {
        assert_eq!(runners(found(scripts, dependency, &[])), [expected]);
    }
}

#[test]
fn a_unit_script_does_not_stand_for_the_tests_that_another_script_runs() {
    let scripts = r#""test:unit": "jest unit", "test:db": "jest db""#;
    assert_eq!(runners(found(scripts, "jest", &[("a.test.js", "")])), ["jest: npx jest"]);
}

#[test]
fn what_is_run_as_it_is_does_not_watch_either() {
    scripts_give(
        r#""build": "tailwindcss -i a.css -o out/a.css --watch", "test": "tsc -w && ng test && jest""#,
        &["build: tailwindcss -i a.css -o out/a.css", "test: tsc && ng test --watch=false && jest"],
    );
}

#[test]
fn ng_test_is_read_by_the_runner_of_its_builder() {
    for (test, expected) in [
        (r#"{"builder": "@angular-devkit/build-angular:karma"}"#, "karma: ng test --watch=false"),
        (r#"{"builder": "@angular/build:unit-test"}"#, "ng test: ng test --watch=false"),
        (
            r#"{"builder": "@angular/build:unit-test", "options": {"runner": "karma"}}"#,
            "karma: ng test --watch=false",
        ),
        (r#"{"builder": "@angular-builders/jest:run"}"#, "exit code: npm run test"),
    ] {
        let workspace = angular("{}", test);
        let found =
            found(r#""test": "ng test --watch true""#, "a", &[("angular.json", &workspace)]);
        assert_eq!(runners(found), [expected]);
    }
}

#[test]
fn each_front_end_has_its_output_folder_unless_that_is_computed() {
    let application = |options: &str| {
        angular(&format!(r#"{{"builder": "@angular/build:application", {options}}}"#), "{}")
    };
    let usual = application("");
    let moved = application(
        r#""options": {"outputPath": "a"}, "defaultConfiguration": "p",
        "configurations": {"p": {"outputPath": {"base": "./www"}}}"#,
    );
    let none = ("README.md", "");
    let page = ("index.html", "");
    let webpack = ("webpack.config.js", "output: { path: path.resolve(__dirname, 'www'), }");
    let rollup = ("rollup.config.js", "output: { dir: 'dist', }");
    let adapter = ("svelte.config.js", "import adapter from '@sveltejs/adapter-static';");
    for (build, dependency, files, expected) in [
        ("react-scripts build", "react", &[none][..], Some("build")),
        ("next build --turbopack", "next", &[none], Some(".next/static")),
        ("next build", "next", &[("next.config.ts", "{ output: 'export' }")], Some("out")),
        ("next build", "next", &[("next.config.ts", "{ distDir: folder }")], None),
        ("react-router build", "react", &[none], Some("build")),
        ("vue-cli-service build", "vue", &[none], Some("dist")),
        ("nuxt build", "nuxt", &[none], Some(".output")),
        ("vite build", "@sveltejs/kit", &[none], Some(".svelte-kit/output")),
        ("vite build", "@sveltejs/kit", &[adapter], Some("build")),
        ("vinxi build", "@solidjs/start", &[none], Some(".output")),
        ("vite build", "@solidjs/start", &[none], Some(".output")),
        ("tsc -b && vite build", "solid-js", &[page], Some("dist")),
        ("ng build", "@angular/core", &[("angular.json", &usual)], Some("dist/shop")),
        ("ng build", "@angular/core", &[("angular.json", &moved)], Some("www")),
        ("webpack --env production", "aurelia", &[page, webpack], Some("www")),
        ("webpack", "library", &[webpack], None),
        ("parcel build --no-source-maps", "aurelia", &[page], Some("dist")),
        ("rimraf dist && rollup -c rollup.config.js", "lit", &[page, rollup], Some("dist")),
        ("ember build --environment=production", "ember-cli", &[none], Some("dist")),
        ("npx tailwindcss -o static/css/a.css", "htmx.org", &[none], Some("static/css")),
        ("esbuild a.js --outdir=static", "htmx.org", &[("static/logo.svg", "")], None),
    ] {
        let found = found(&format!(r#""build": "{build}""#), dependency, files);
        assert_eq!(found.steps[0].step.name, "build", "{build}");
        assert_eq!(found.artifacts.map(|output| output.dir).as_deref(), expected, "{build}");
    }
}

#[test]
fn a_build_is_followed_through_the_scripts_that_create_vue_writes() {
    let scripts = r#""build": "run-p type-check \"build-only {@}\" --",
        "build-only": "vite build", "type-check": "vue-tsc --build""#;
    assert_eq!(found(scripts, "vue", &[("index.html", "")]).artifacts.unwrap().dir, "dist");
}

#[test]
fn nuxt_2_is_not_expected_to_write_where_later_versions_do() {
    let manifest = manifest(r#""build": "nuxt build""#, "nuxt").replace('1', "^2.16.3");
    let files = MemoryFiles::from_iter([("package.json", &*manifest)]);
    assert!(detect(&files, &WellStocked)[0].found.artifacts.is_none());
}

const SETTINGS: (&str, &str) = ("playwright.config.ts", "webServer: {}, use: { baseURL: 'a' }");

#[test]
fn playwright_beside_the_test_script_runs_from_auto_on_and_within_it_always() {
    let profiles = |scripts: &str| {
        let steps = found(scripts, "@playwright/test", &[SETTINGS]).steps.into_iter();
        Vec::from_iter(steps.map(|it| (it.step.name, it.step.profile)))
    };
    let with_e2e_in = |profile| [("test".to_owned(), Profile::Fast), ("e2e".to_owned(), profile)];
    assert_eq!(profiles(r#""test": "vitest""#), with_e2e_in(Profile::Auto));
    let installing = r#""test": "playwright install && vitest", "playwright": "playwright""#;
    assert_eq!(profiles(installing), with_e2e_in(Profile::Auto));
    let svelte_kit = r#""test": "npm run test:unit -- --run && npm run test:e2e",
        "test:unit": "vitest", "test:e2e": "playwright install && playwright test""#;
    assert_eq!(profiles(svelte_kit), with_e2e_in(Profile::Fast));
}

#[test]
fn playwright_that_cannot_run_beside_other_tests_is_said_to_be_left_out() {
    let page = ("e2e/a.spec.ts", "import '@playwright/test'; test('a', async ({ page }) => {})");
    let remote = ("playwright.config.ts", "// webServer: {}\nbaseURL: 'https://example.com'");
    for (more, files, why) in [
        ("", &[SETTINGS, page][..], "no browser is installed"),
        ("", &[remote], "they visit a server"),
        (r#", "e2e": "serve-and 'playwright test'""#, &[SETTINGS], "`npm run e2e` cannot"),
    ] {
        let found = found(&format!(r#""test": "jest"{more}"#), "@playwright/test", files);
        assert!(found.not_measured.iter().any(|gap| gap.why.starts_with(why)), "{why}");
        assert_eq!(runners(found), ["jest: jest"]);
    }
    let alone = found("", "@playwright/test", &[SETTINGS, page]);
    assert_eq!(runners(alone), ["playwright: playwright test"]);
}

#[test]
fn a_toolchain_chooses_a_runner_and_drops_nothing_that_the_script_ran_after_it() {
    let with = |script: &str, toolchain| {
        let manifest = manifest(&format!(r#""test": "{script}""#), "@playwright/test");
        let files = MemoryFiles::from_iter([("package.json", &*manifest), SETTINGS]);
        runners(detect_at(&files, ("", Some(toolchain)), &[], &WellStocked))
    };
    assert_eq!(with("jest", "jest"), ["jest: jest"]);
    assert_eq!(with("jest", "playwright"), ["playwright: playwright test"]);
    assert_eq!(with("jest && playwright test", "jest").len(), 2);
}

#[test]
fn an_htmx_page_is_tested_by_its_back_end_and_by_playwright() {
    let manifest = manifest("", "@playwright/test");
    let tree = [
        ("app/go.mod", "module a"),
        ("app/a_test.go", ""),
        ("app/index.html", "<button hx-get='/a'>"),
        ("e2e/package.json", &manifest),
        ("e2e/playwright.config.ts", "webServer: { command: 'go run .', cwd: '../app' }"),
    ];
    assert_eq!(plan(&tree), ["e2e e2e: playwright test", "app test: go test ./..."]);
    let tiers = detect(&MemoryFiles::from_iter(tree), &WellStocked);
    assert_eq!(tiers[0].paths, ["e2e/**", "app/**"]);
}

#[test]
fn bun_runs_a_package_without_a_script_and_is_named_where_it_is_passed_over() {
    let tree = [("bunfig.toml", ""), ("a.test.ts", "import 'bun:test'")];
    assert_eq!(runners(found("", "a", &tree)), ["bun test: bun test"]);
    let other = found(r#""test": "vitest""#, "vitest", &tree);
    assert!(other.not_measured.iter().any(|gap| gap.why.contains("toolchain = \"bun\"")));
}

const DENO_TEST: (&str, &str) = ("a_test.ts", "Deno.test('a', f)");

#[test]
fn a_deno_task_is_followed_and_its_type_check_is_a_build() {
    let settings = r#"{"tasks": {"gen": "deno run g.ts", "unit": "deno test -A --watch --coverage --clean src/**/a.ts",
        "test": {"command": "deno fmt && TZ=UTC deno task unit -- --update", "dependencies": ["gen"]}}}"#;
    let expected = [
        "deno build: deno run g.ts && TZ=UTC deno test --no-run -A 'src/**/a.ts'",
        "deno deno-fmt: deno fmt --check",
        "deno test: deno run g.ts && TZ=UTC deno test --no-check -A --coverage --clean 'src/**/a.ts'",
    ];
    assert_eq!(plan(&[("deno.json", settings)]), expected);
}

#[test]
fn deno_grants_only_what_the_project_does() {
    let test = |more: (&str, &str)| plan(&[DENO_TEST, more]).pop().unwrap();
    assert_eq!(test(("README.md", "")), "deno test: deno test --no-check");
    let ci = (".github/workflows/a.yml", "  - run: deno test --allow-read=. --fail-fast");
    assert_eq!(test(ci), "deno test: deno test --no-check --allow-read=.");
    let settings = ("deno.json", r#"{"test": {"permissions": {"env": true}}}"#);
    assert_eq!(test(settings), "deno test: deno test --no-check -P");
}

#[test]
fn beside_a_package_deno_runs_its_own_tests_and_those_once() {
    let with = |script: &str, more: (&str, &str)| {
        let manifest = manifest(&format!(r#""test": "{script}""#), "a");
        let mut steps =
            plan(&[("deno.json", "{}"), ("package.json", &manifest), ("b.test.ts", ""), more]);
        steps.retain(|step| !step.contains(" build: "));
        steps
    };
    assert_eq!(with("vitest", ("README.md", "")), ["node test: vitest run"]);
    assert_eq!(
        with("vitest", DENO_TEST),
        ["node test: vitest run", "deno test: deno test --no-check a_test.ts"]
    );
    assert_eq!(with("deno test -A", DENO_TEST), ["node test: deno test --no-check -A"]);
}

#[test]
fn a_deno_workspace_is_one_tier() {
    let tree = [
        ("deno.json", r#"{"workspace": ["./p/*"]}"#),
        ("p/a/deno.json", "{}"),
        ("p/a/a_test.ts", ""),
    ];
    assert_eq!(plan(&tree).pop().unwrap(), "deno test: deno test --no-check");
    assert_eq!(plan(&tree).len(), 2);
}
