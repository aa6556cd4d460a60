use crate::Says::*;
use crate::project;

pub(crate) const VITEST: &str = r#"import { defineConfig, configDefaults } from "vitest/config";
const floors = { lines: 95, functions: 95 } as const;
export default defineConfig(() => ({
  test: {
    include: ["test/**/*.test.js"],
    coverage: { include: ["src/**"], thresholds: { ...floors } },
  },
}));
"#;

#[test]
fn vitest_settings_are_read_through_constants_and_helpers() {
    project("vitest.config.ts", VITEST).check(&[
        (Weakened, "test: {", "test: { exclude: [...configDefaults.exclude, '**/tax.*'],"),
        (Weakened, "**/*.test.js", "app.test.js"),
        (Weakened, "test: {", "test: { passWithNoTests: true,"),
        (Weakened, "test: {", "test: { retry: 3,"),
        (Weakened, "test: {", "test: { update: true,"),
        (Weakened, "test: {", "test: { testNamePattern: /^(?!tax)/,"),
        (Policy, "lines: 95, functions: 95", "lines: 60, functions: 60"),
        (Policy, "...floors", "...floors, lines: 0"),
        (Policy, "coverage: {", "coverage: { exclude: ['src/tax.ts'],"),
        (Note, "{ ...floors }", "imported"),
        (Nothing, "**/*.test.js", "**/*.{test,spec}.?(c|m)[jt]s"),
        (Nothing, "test: {", "test: { // retry: 3\n exclude: ['dist/**'], testTimeout: 9000,"),
        (Nothing, "...floors", "functions: 95, 'lines': 96"),
    ]);
}

#[test]
fn jest_mocha_and_nyc_are_read_from_the_manifest() {
    let manifest = r#"{"jest": {"coverageThreshold": {"global": {"lines": 90}}},
        "mocha": {"spec": "test/*.js"}, "nyc": {"check-coverage": true}}"#;
    project("package.json", manifest).check(&[
        (Weakened, r#""jest": {"#, r#""jest": {"testPathIgnorePatterns": ["<rootDir>/test/tax"],"#),
        (Nothing, r#""jest": {"#, r#""jest": {"testPathIgnorePatterns": ["/node_modules/"],"#),
        (Policy, "90", "50"),
        (Weakened, "test/*.js", "test/app*.js"),
        (Policy, "true", "false"),
    ]);
    let config = "module.exports = { coverageThreshold: { global: { lines: 90 } } };";
    project("package.json", manifest).write("jest.config.cjs", config).says(Nothing);
}

#[test]
fn eslint_blocks_are_folded_in_order() {
    let config = "export default defineConfig([{ ignores: ['dist/'] }, js.configs.recommended,
        { rules: { eqeqeq: ['error', 'always'] } }]);";
    project("eslint.config.js", config).check(&[
        (Policy, "'error'", "'warn'"),
        (Policy, "}]);", "}, { rules: { 'no-unused-vars': 0 } }]);"),
        (Policy, "js.configs.recommended,", ""),
        (Policy, "{ ignores: ['dist/'] }", "globalIgnores(['dist', 'src/app.js'])"),
        (Low, "}]);", "}, { files: ['src/app.js'], rules: { eqeqeq: 'off' } }]);"),
        (Nothing, "['error', 'always']", "2, curly: 'error'"),
        (Nothing, "'dist/'", "'dist/', 'coverage'"),
    ]);
    project(".eslintrc.yml", "rules:\n  eqeqeq: error").check(&[(Policy, "error", "off")]);
    project(".eslintrc.json", r#"{"rules": {"eqeqeq": 2}}"#)
        .delete(".eslintrc.json")
        .write("eslint.config.js", config)
        .says(Nothing);
}

#[test]
fn tsconfig_is_read_with_what_it_extends() {
    let config = "{ // types\n\"compilerOptions\": {\"strict\": true,}, \"include\": [\"src\"]}";
    project("tsconfig.json", config).check(&[
        (Policy, "true", "false"),
        (Policy, "true,", r#"true, "strictNullChecks": false"#),
        (Policy, r#""include""#, r#""exclude": ["src/tax.ts"], "include""#),
        (Nothing, "true,", r#"true, "noUnusedLocals": true"#),
    ]);
    let moved = project("tsconfig.json", config).write("tsconfig.json", r#"{"extends": "./base"}"#);
    moved.clone().write("base.json", config).says(Nothing);
    moved.replace("./base", "@tsconfig/strictest").says(Note);
}

#[test]
fn biome_and_codecov_have_levels_and_targets() {
    project("biome.json", r#"{"linter": {"enabled": true}}"#).check(&[
        (Policy, "true", "false"),
        (Policy, "true", r#"true, "rules": {"suspicious": {"noExplicitAny": "off"}}"#),
    ]);
    project("codecov.yml", "coverage:\n  status:\n    project:\n      default: {target: 90%}")
        .check(&[(Policy, "90%", "70%"), (Policy, "90%", "90%, informational: true")]);
}

#[test]
fn a_second_config_does_not_replace_the_first() {
    let narrow = "export default { test: { include: ['e2e/**'] } }";
    project("vitest.config.ts", VITEST).write("vitest.config.e2e.ts", narrow).says(Nothing);
    project("tsconfig.json", r#"{"compilerOptions": {"strict": true}}"#)
        .write("test/tsconfig.json", "{}")
        .says(Nothing);
}

#[test]
fn starting_to_measure_coverage_is_free() {
    project("vitest.config.ts", "export default { test: {} }").check(&[(
        Nothing,
        "{}",
        "{ coverage: { exclude: ['src/tax.ts'] } }",
    )]);
}

#[test]
fn eslint_ignores_start_at_the_config_and_are_global_only_by_themselves() {
    project("eslint.config.js", "export default [{ ignores: [] }, { rules: {} }]")
        .with("src/lib/a.js", "")
        .check(&[
            (Nothing, "[]", "['lib']"),
            (Policy, "[]", "['**/lib']"),
            (Low, "rules:", "ignores: ['src/lib'], rules:"),
        ]);
    project(".eslintrc.json", "{}")
        .with(".eslintignore", "src/app.js")
        .delete(".eslintrc.json")
        .delete(".eslintignore")
        .write("eslint.config.js", "export default [{ ignores: ['src/app.js'] }]")
        .says(Nothing);
}

#[test]
fn an_eslint_limit_may_not_rise() {
    project(".eslintrc.yml", "rules: {max-statements: [error, 10]}").check(&[(Policy, "10", "40")]);
}

#[test]
fn more_bulk_suppressions_are_low() {
    project("eslint-suppressions.json", r#"{"src/app.js": {"eqeqeq": {"count": 2}}}"#)
        .check(&[(Low, "2", "3"), (Nothing, "2", "1")]);
}

#[test]
fn biome_turns_off_whole_groups_and_presets() {
    project("biome.json", r#"{"linter": {"rules": {"recommended": true}}}"#).check(&[
        (Policy, "true", r#"true, "suspicious": "off""#),
        (Policy, r#""recommended": true"#, r#""preset": "none""#),
        (Nothing, r#""recommended": true"#, r#""preset": "recommended""#),
        (Nothing, r#""rules""#, r#""includes": ["**", "!tax.ts"], "rules""#),
        (Policy, r#""rules""#, r#""includes": ["**", "!**/tax.ts"], "rules""#),
    ]);
}

#[test]
fn strict_is_the_default_from_typescript_6() {
    let on = |version: &str, options: &str| {
        let manifest = format!(r#"{{"devDependencies": {{"typescript": "{version}"}}}}"#);
        project("package.json", &manifest)
            .with("web/tsconfig.json", &format!(r#"{{"compilerOptions": {{{options}}}}}"#))
    };
    let strict = r#""strict": true"#;
    on("^5.9.3", strict).check(&[(Policy, strict, "")]);
    on("^6.0.2", strict).check(&[
        (Nothing, strict, ""),
        (Policy, strict, r#""strictBuiltinIteratorReturn": false"#),
        (Policy, strict, r#""allowUnusedLabels": true"#),
    ]);
    on("~6.0.2", "").check(&[(Policy, "{}", r#"{"strict": false}"#)]);
}

#[test]
fn playwright_bun_deno_and_angular_have_their_own_files() {
    let playwright = "export default defineConfig({ retries: 1, forbidOnly: true, use: {},
        projects: [{ name: 'chromium' }, { name: 'webkit' }] });";
    project("playwright.config.ts", playwright).check(&[
        (Weakened, "retries: 1", "retries: 4"),
        (Weakened, "forbidOnly: true", "forbidOnly: false"),
        (Weakened, "use: {}", "grepInvert: /tax/"),
        (Weakened, "use: {}", "testIgnore: '**/tax*'"),
        (Weakened, "use: {}", "updateSnapshots: 'all'"),
        (Nothing, "{ name: 'webkit' }", "{ name: 'webkit' }, { name: 'firefox' }"),
        (Nothing, "use: {}", "use: { trace: 'on' }, timeout: 9000"),
    ]);
    project("bunfig.toml", "[test]\ncoverageThreshold = 0.9\n").check(&[
        (Weakened, "[test]", "[test]\npathIgnorePatterns = ['tax.*']"),
        (Policy, "0.9", "0.5"),
        (Nothing, "[test]", "[test]\npreload = ['./setup.ts']"),
    ]);
    project("deno.json", r#"{"test": {}}"#).check(&[
        (Weakened, "{}", r#"{"exclude": ["test/"]}"#),
        (Nothing, "{}", r#"{"exclude": ["dist/"]}"#),
    ]);
    let angular = r#"{"projects": {"a": {"architect": {"test": {"options": {}}}}}}"#;
    project("angular.json", angular).check(&[
        (Weakened, "{}", r#"{"exclude": ["**/tax.spec.ts"]}"#),
        (Nothing, "{}", r#"{"styles": ["a.css"]}"#),
    ]);
}

#[test]
fn avas_files_and_filters_are_compared() {
    let package = r#"{"scripts": {"test": "ava -v"}, "ava": {"files": ["test/**"]}}"#;
    project("package.json", package).check(&[
        (Weakened, r#""test/**""#, r#""test/**", "!test/tax*""#),
        (Weakened, r#""files""#, r#""match": ["!tax*"], "files""#),
        (Weakened, "-v", "-m 'app*'"),
        (Nothing, r#""files""#, r#""timeout": "1m", "files""#),
    ]);
}

#[test]
fn a_floor_that_is_removed_is_not_said_to_be_lowered() {
    let package = r#"{"scripts": {"test": "c8 mocha"}, "c8": {"lines": 100}}"#;
    let audit = project("package.json", package).replace(r#""lines": 100"#, "").audit();
    assert!(audit.findings[0].message.ends_with("`lines` of 100 is gone, which leaves 90"));
}

#[test]
fn a_flag_may_opt_out_of_what_the_same_change_turns_on() {
    let package = r#"{"scripts": {"test": "jest --env edge"}}"#;
    let settings = r#"{"collectCoverage": true}"#;
    let opted_out = |at_base| {
        let project = project("package.json", package).with("jest.config.json", at_base);
        project.write("jest.config.json", settings).replace("edge", "edge --no-coverage")
    };
    opted_out("{}").says(Nothing);
    assert_eq!(opted_out(settings).audit().findings[0].message, "jest: `--no-coverage` is new");
}
