//! Ruby and PHP.

use super::{gaps, plan};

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
    let needs = r#"{"require-dev": {"phpunit/phpunit": "^11"}}"#;
    assert_eq!(plan(&[("composer.json", needs)]), ["php test: phpunit tests"]);
    assert_eq!(plan(&[("composer.json", "{}")]), [""; 0]);
}
