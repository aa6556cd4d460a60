//! Ruby and PHP.

use truegreen_core::TestStatus;

use super::{gaps, plan, read_from, steps_of};

#[test]
fn rspec_runs_through_bundler_and_a_gemfile_alone_is_no_project() {
    assert_eq!(plan(&[("Gemfile", ""), ("spec/a_spec.rb", "")]), ["ruby test: bundle exec rspec"]);
    assert_eq!(plan(&[("api/.rspec", "")]), ["api test: rspec"]);
    assert_eq!(plan(&[("Gemfile", "gem 'jekyll'")]), [""; 0]);
    let makefile = "test:\n\tTZ=UTC bin/rspec --fail-fast -f doc spec/unit\n";
    assert_eq!(
        plan(&[(".rspec", ""), ("Makefile", makefile)]),
        ["ruby test: TZ=UTC bin/rspec spec/unit"]
    );
}

#[test]
fn minitest_is_said_to_be_left_out_of_a_verdict_on_the_rest() {
    let says_so = |more: (&str, &str)| {
        let gaps =
            gaps(&[("Gemfile", ""), ("package.json", r#"{"scripts": {"test": "jest"}}"#), more]);
        gaps.iter().any(|why| why.contains("toolchain is not detected"))
    };
    assert!(says_so(("test/models/user_test.rb", "")));
    assert!(says_so(("test/test_user.rb", "")));
    assert!(!says_so(("test/user.test.js", "")));
}

#[test]
fn phpunit_keeps_the_flags_of_composers_script() {
    let scripts = r#"{"scripts": {"test": ["@lint", "@unit"], "lint": "phpcs",
        "unit": "@php vendor/bin/phpunit --stop-on-failure --testsuite unit --coverage-html out"}}"#;
    let files = [("composer.json", scripts), ("phpunit.xml", ""), ("src/part/phpunit.xml", "")];
    assert_eq!(plan(&files), ["php test: php vendor/bin/phpunit --testsuite unit"]);
    assert!(gaps(&files).iter().any(|gap| gap.starts_with("only its test runner is detected")));
    let needs = r#"{"require-dev": {"phpunit/phpunit": "^11"}}"#;
    assert_eq!(plan(&[("composer.json", needs)]), ["php test: phpunit tests"]);
    assert_eq!(plan(&[("composer.json", "{}")]), [""; 0]);
}

#[test]
fn a_risky_test_without_assertions_has_not_failed() {
    let status = |kind: &str, message: &str| {
        let report = format!(
            "<testsuites><testsuite name='ATest'><testcase name='testA' class='ATest' classname='ATest'>\
            <error type='{kind}'>ATest::testA\n{message}</error></testcase></testsuite></testsuites>"
        );
        read_from(&steps_of(&[("phpunit.xml", "")])[0], &[("junit.xml", &report)]).tests[0].status
    };
    let risky = r"PHPUnit\Framework\RiskyTestError";
    assert_eq!(status(risky, "This test did not perform any assertions"), TestStatus::Skipped);
    assert_eq!(status("Error", "Call to undefined method"), TestStatus::Failed);
}
