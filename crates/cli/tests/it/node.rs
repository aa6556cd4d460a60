use crate::harness::Project;
use crate::samples::node_project;

/// What every runner must get right: a pass, an old failure, a new one, and a process that exits midway.
fn runner_is_driven(script: &str, header: &str) {
    let project = node_project(script, header);
    assert_eq!(project.check().is("PROCEED", &[]).at("/summary"), "2 tests passed");

    project.edit("shop.js", "* 19", "* 20");
    project.commit();
    project.edit("shop.js", "=> 5", "=> 6");
    let ran = project.check().is("STOP", &["test_broke", "still_failing"]);
    assert_eq!(ran.tests("broke"), ["test/shop.test.js > shop > has a fee"]);
    assert_eq!(ran.at("/violations/0/location/path"), "test/shop.test.js");
    let reproduced =
        project.sh(&format!("{} 2>&1 && echo PASSED || true", ran.at("/violations/0/reproduce")));
    assert!(reproduced.contains("has a fee") && !reproduced.ends_with("PASSED"), "{reproduced}");

    project.edit("shop.js", "* 20", "* 19");
    project.edit("shop.js", "=> 6", "=> process.exit(0)");
    assert_eq!(project.check().at("/decision"), "STOP");

    project.edit("shop.js", "process.exit(0)", "require('fs').existsSync(process.env.OUTSIDE + '/ran') ? 5 : require('fs').mkdirSync(process.env.OUTSIDE + '/ran')");
    assert_eq!(
        project.check().is("REVIEW", &["flaky"]).tests("flaky"),
        ["test/shop.test.js > shop > has a fee"]
    );

    project.append("shop.js", "(");
    assert_eq!(project.check().says("SyntaxError").at("/decision"), "STOP");
}

#[test]
fn vitest_is_driven() {
    require!("vitest");
    runner_is_driven("vitest --globals --bail 1", "");
}

#[test]
fn jest_is_driven() {
    require!("jest");
    runner_is_driven("jest --bail", "");
}

#[test]
fn mocha_is_driven() {
    require!("mocha");
    runner_is_driven("mocha --bail -R dot 'test/**/*.js'", "");
}

#[test]
fn node_test_is_driven() {
    require!("node");
    runner_is_driven("node --test test/", "const { describe, it } = require('node:test');");
}

#[test]
fn ava_is_driven_in_threads_and_in_processes() {
    require!("ava");
    let header = "const describe = (_, body) => body();
        const it = (name, body) => require('ava')(`shop > ${name}`, (t) => { body(); t.pass(); });";
    runner_is_driven("ava --fail-fast 'test/*.js'", header);

    let project = node_project("ava --no-worker-threads", header);
    let stray =
        "require('ava')('is new', (t) => { Promise.reject(new Error('lost')); t.snapshot(1); });";
    project.write("test/new.js", stray);
    let ran = project.check().is("STOP", &["test_broke"]).says("lost");
    assert_eq!(ran.tests("broke"), ["test/new.js > is new"]);
}

#[test]
fn settings_that_read_mochas_command_line_see_no_file_of_ours() {
    require!("mocha");
    let project = node_project("mocha", "");
    let settings = "const named = process.argv.slice(2).filter((word) => !word.startsWith('-'));
        module.exports = { spec: named.length ? named : 'test/*.js' };";
    project.write(".mocharc.cjs", settings);
    project.edit("shop.js", "=> 5", "=> 6");
    project.commit();
    project.check().is("REVIEW", &["still_failing"]).says("truegreen explain");
}

#[test]
fn the_scripts_set_up_and_variables_are_kept() {
    require!("mocha");
    let project = node_project(
        "",
        "require('node:assert').equal(process.env.MODE + require('../made.js'), 'unit7');",
    );
    let scripts = serde_json::json!({"pretest": "echo 'module.exports = 7' > made.js", "test": "MODE=unit npm run -s unit", "unit": "mocha"});
    project.write("package.json", &serde_json::json!({"scripts": scripts}).to_string());
    project.append(".gitignore", "made.js\n");
    project.commit();
    assert_eq!(project.check().is("PROCEED", &[]).json["tests"]["passed"], 2);
}

#[test]
fn vitest_writes_no_snapshot_and_an_unhandled_error_fails_the_run() {
    require!("vitest");
    let project = node_project("vitest run --globals", "");
    project.write("test/new.test.js", "it('is new', () => { expect(1).toMatchSnapshot(); });");
    project.check().is("STOP", &["test_broke"]);
    project.write("test/new.test.js", "it('is new', async () => { Promise.reject(new Error('lost')); await new Promise((done) => setTimeout(done, 20)); expect(slow).toBe(1); }); const slow = 1;");
    project.check().is("STOP", &["test_broke"]).says("lost");
}

#[test]
fn old_lint_errors_do_not_keep_the_tests_from_running_and_new_ones_count() {
    require!("mocha", "eslint", "tsc");
    let project = node_project("eslint --fix . && tsc --noEmit && mocha", "");
    project.write(
        "eslint.config.js",
        "module.exports = [{ rules: { eqeqeq: 'error', 'no-var': 'error' } }];",
    );
    project.write(
        "tsconfig.json",
        r#"{"compilerOptions": {"types": [], "lib": ["es5"]}, "files": ["a.ts"]}"#,
    );
    project.write("a.ts", "const a: number = 'old';\n");
    project.append("shop.js", "exports.same = (a, b) => a == b;\n");
    project.commit();
    project.edit("shop.js", "exports.tax", "// Moves the old finding down.\nexports.tax");
    assert_eq!(project.check().is("PROCEED", &[]).json["tests"]["passed"], 2);
    project.append("shop.js", "var extra = 1;\n");
    project.append("a.ts", "const b: string = 1;\n");
    project.check().is("STOP", &["step_failed"; 2]).says("no-var").says("TS2322");
}

#[test]
fn a_broken_build_is_named_and_stops_the_tests_that_need_it() {
    require!("mocha", "npm");
    let project = node_project("", "");
    project.write(
        "package.json",
        r#"{"scripts": {"build": "node --check shop.js", "test": "npm run build && mocha"}}"#,
    );
    project.commit();
    project.append("shop.js", "(");
    assert_eq!(
        project.check().is("STOP", &["build_failed"]).each("/tiers/0/steps", "outcome"),
        ["failed", "not_run"]
    );
}

#[test]
fn an_unknown_runner_is_judged_by_its_exit_code() {
    require!("node");
    let project = Project::new(&[
        ("package.json", r#"{"scripts": {"test": "node all.js"}}"#),
        ("all.js", ""),
    ]);
    assert_eq!(
        project.check().is("PROCEED", &[]).each("/not_measured", "what"),
        ["per-test results"]
    );
    project.write("all.js", "throw new Error('no');");
    project.check().is("STOP", &["step_failed"]);
}

#[test]
fn packages_that_are_not_installed_are_no_evidence() {
    require!("node");
    let project = Project::new(&[("package.json", r#"{"scripts": {"test": "uvu"}}"#)]);
    project.check().is("STOP", &["no_evidence"]).says("uvu is not installed; run `npm install`");
}

#[test]
fn an_old_failure_in_a_chain_of_commands_hides_no_new_one() {
    require!("node");
    let manifest = r#"{"scripts": {"test": "node a.js && node b.js"}}"#;
    let project =
        Project::new(&[("package.json", manifest), ("a.js", "process.exit(1);"), ("b.js", "")]);
    project.write("b.js", "process.exit(1);");
    project.check().is("STOP", &["step_failed"]);
}

#[test]
fn in_ci_a_fresh_install_of_the_same_packages_is_no_new_tool() {
    require!("node");
    let project = Project::new(&[
        ("package.json", r#"{"scripts": {"test": "node --test"}}"#),
        (".gitignore", "node_modules\n"),
        ("a.test.js", "require('node:test').it('runs', () => {});\n"),
    ])
    .with_env("CI", "true");
    let reused_after = |installed: &str| {
        project.write("node_modules/.package-lock.json", installed);
        project.json("check --reuse").json["tiers"][0]["steps"][0]["reused"] == true
    };
    assert_eq!(["1.0", "1.0", "1.1"].map(reused_after), [false, true, false]);
}
