//! Ruby and PHP.

use super::plan;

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
fn phpunit_keeps_the_flags_of_composers_script() {
    let scripts = r#"{"scripts": {"test": ["@lint", "@unit"], "lint": "phpcs",
        "unit": "@php vendor/bin/phpunit --stop-on-failure --testsuite unit --coverage-html out"}}"#;
    let files = [("composer.json", scripts), ("phpunit.xml", ""), ("src/part/phpunit.xml", "")];
    assert_eq!(plan(&files), ["php test: php vendor/bin/phpunit --testsuite unit"]);
    let needs = r#"{"require-dev": {"phpunit/phpunit": "^11"}}"#;
    assert_eq!(plan(&[("composer.json", needs)]), ["php test: phpunit tests"]);
    assert_eq!(plan(&[("composer.json", "{}")]), [""; 0]);
}
