use super::story::{Bug, Story};
use crate::harness::Project;

const SOURCE: &str = "<?php\nnamespace Shop;\n\nclass Till\n{\n    static function tax($amount)\n    {\n        \
    return $amount * 19 / 100;\n    }\n\n    static function fee()\n    {\n        return 5;\n    }\n}\n";
const TESTS: &str = r#"<?php
namespace Shop\Tests;

use Shop\Till;

class TillTest extends \PHPUnit\Framework\TestCase
{
    function testTaxFee() { $this->assertSame(5, Till::fee()); }

    static function amounts() { return ['none' => [0, 0], 'a (round) sum' => [100, 19]]; }

    /** @dataProvider amounts */
    function testTax($amount, $tax)
    {
        $this->assertSame($tax, Till::tax($amount));
    }
}
"#;
const CONFIG: &str = r#"<phpunit bootstrap="vendor/autoload.php" stopOnFailure="true">
  <testsuites><testsuite name="unit"><directory>tests</directory></testsuite></testsuites>
  <logging><junit outputFile="results.xml"/></logging>
</phpunit>"#;

fn project() -> Project {
    let project = Project::new(&[
        (
            "composer.json",
            r#"{"autoload": {"psr-4": {"Shop\\": "src"}}, "scripts": {"test": "phpunit"}}"#,
        ),
        (".gitignore", "vendor\n"),
        ("phpunit.xml.dist", CONFIG),
        ("src/Till.php", SOURCE),
        ("tests/TillTest.php", TESTS),
    ]);
    project.sh("composer dump-autoload --no-interaction --quiet");
    project
}

#[test]
fn phpunit_tells_new_old_and_hidden_failures_apart() {
    require_all!("phpunit", "composer");
    let green = Story {
        old: Bug {
            edit: ("src/Till.php", "return 5", "return 6"),
            breaks: r"Shop\Tests\TillTest::testTaxFee",
        },
        new: Bug {
            edit: ("src/Till.php", "* 19", "* 20"),
            breaks: r#"Shop\Tests\TillTest::testTax with data set "a (round) sum""#,
        },
        skip: (
            "tests/TillTest.php",
            "    {\n        $this",
            "    {\n        $amount && $this->markTestSkipped(); $this",
        ),
    }
    .tell(&project().with_env("TRUEGREEN_NO_MOUNT", "1"));
    assert_eq!(
        green.json["tiers"][0]["metrics"]["lines"],
        serde_json::json!({"covered": 2, "total": 2})
    );
}

#[test]
fn phpunit_is_not_green_when_tests_do_not_run() {
    require_all!("phpunit", "composer");
    let project = project();
    project.edit("src/Till.php", "return 5", "exit(0)");
    project.check().is("STOP", &["no_evidence"]);

    project.write(
        "tests/OtherTest.php",
        &TESTS.replace("TillTest", "OtherTest").replace("Till::fee()", "5"),
    );
    project.edit("src/Till.php", "exit(0)", "return 5");
    project.commit();
    project.edit("src/Till.php", "return 5", "return 6");
    project.edit(
        "phpunit.xml.dist",
        "</directory>",
        "</directory><exclude>tests/TillTest.php</exclude>",
    );
    assert_eq!(project.check().at("/violations/0/rule"), "failure_hidden");
}
