use crate::Says::*;
use crate::project;

#[test]
fn rspecs_options_are_compared() {
    let base =
        project(".rspec", "--color\n").with("Gemfile", "gem 'rspec'").with("spec/a_spec.rb", "");
    base.check(&[
        (Weakened, "--color", "--tag ~slow"),
        (Weakened, "--color", "--color\n--exclude-pattern spec/a_spec.rb"),
        (Weakened, "--color", "--failure-exit-code 0"),
        (Nothing, "--color", "--format documentation\n--require spec_helper"),
    ]);
}

#[test]
fn phpunits_config_is_compared() {
    let config = "<phpunit failOnRisky='true'><testsuites><testsuite name='all'>\
        <directory suffix='Test.php'>./tests</directory></testsuite></testsuites></phpunit>";
    let base = project("phpunit.xml.dist", config)
        .with("tests/ATest.php", "")
        .with("tests/unit/BTest.php", "");
    base.check(&[
        (Weakened, "./tests", "tests/unit"),
        (Weakened, "</directory>", "</directory><exclude>tests/unit</exclude>"),
        (
            Weakened,
            "</phpunit>",
            "<groups><exclude><group>slow</group></exclude></groups></phpunit>",
        ),
        (Weakened, "'true'", "'false'"),
        (Nothing, "./tests", "tests/"),
        (Nothing, "failOnRisky", "colors='true' failOnRisky"),
    ]);
}

#[test]
fn first_settings_count_for_a_runner_that_only_the_tests_name() {
    let groups = "<phpunit><groups><exclude><group>slow</group></exclude></groups></phpunit>";
    for (test, text, file, settings) in [
        ("spec/a_spec.rb", "RSpec.describe A", ".rspec", "-e adds"),
        ("tests/ATest.php", "class ATest extends TestCase", "phpunit.xml", groups),
        ("a.test.ts", "import 'bun:test'", "bunfig.toml", "[test]\nroot = 'test'"),
        ("a_test.ts", "Deno.test(a)", "deno.json", r#"{"test": {"exclude": ["a_test.ts"]}}"#),
    ] {
        let narrowed = project(test, text).write(file, settings);
        narrowed.says(Weakened);
        assert_eq!(narrowed.restored().len(), 1, "{file}");
        project(test, "").write(file, settings).says(Nothing);
    }
}

#[test]
fn usual_first_settings_are_no_finding() {
    let suite = "<phpunit bootstrap='vendor/autoload.php'><testsuites><testsuite name='all'>\
        <directory>tests</directory></testsuite></testsuites>\
        <source><include><directory>src</directory></include></source></phpunit>";
    let php = project("tests/ATest.php", "TestCase").with("src/A.php", "");
    php.write("phpunit.xml", suite).says(Nothing);
    project("spec/a_spec.rb", "describe A").write(".rspec", "--require spec_helper").says(Nothing);
}
