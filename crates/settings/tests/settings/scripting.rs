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
