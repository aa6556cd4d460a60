use crate::Says::*;
use crate::project;

const GRADLE: &str = "dependencies {\n  testImplementation('a:b:1') { exclude group: 'c' }\n}\n\
    tasks.withType(Test).configureEach {\n  exclude '**/Slow*'\n  maxHeapSize = '1g'\n}\n";
const SBT: &str = "lazy val shop = project.settings(\n  name := \"shop\",\n)\n";

/// The file as a replay has it, without its white space. `None` if it is left alone.
fn restored(file: &str, base: &str, [from, to]: [&str; 2]) -> Option<String> {
    let (_, text) = project(file, base).replace(from, to).restored().pop()?;
    Some(text?.split_whitespace().collect())
}

#[test]
fn what_selects_gradles_tests_goes_back_for_a_replay() {
    let base: String = GRADLE.split_whitespace().collect();
    for edit in [
        ["'**/Slow*'", "'**/Slow*',\n    '**/Cart*'"],
        ["'1g'", "'1g'\n  enabled = false"],
        ["'1g'", "'1g'\n  onlyIf { task ->\n    enabled && false // }\n  }"],
        ["'1g'", "'1g'\n  filter.excludeTestsMatching(\n\"*adds\"\n)"],
        ["dependencies {", "tasks.test.get().isEnabled = false\ndependencies {"],
    ] {
        assert_eq!(restored("build.gradle", GRADLE, edit).as_ref(), Some(&base), "{edit:?}");
    }
}

#[test]
fn other_edits_to_a_gradle_script_cost_no_replay() {
    for edit in [
        ["'c'", "'d'"],
        ["'1g'", "'2g'"],
        ["exclude '**/Slow*'", "exclude(\"**/Slow*\")"],
        ["exclude '**/Slow*'", ""],
        ["dependencies {", "jar { enabled = false }\ndependencies {"],
    ] {
        assert_eq!(restored("build.gradle", GRADLE, edit), None, "{edit:?}");
    }
}

#[test]
fn an_sbt_setting_that_leaves_tests_out_is_found_and_goes_back() {
    for setting in [
        "Test / testOptions += Tests.Filter(_ != \"CartSpec\")",
        "Test / testOptions += Tests.Argument(\"-l\", \"Slow\")",
        "test in Test := {}",
        "Test / unmanagedSources / excludeFilter := \"Cart*\"",
    ] {
        let added = format!("{setting},\n  name");
        project("build.sbt", SBT).replace("name", &added).says(Weakened);
        assert_eq!(
            restored("build.sbt", SBT, ["name", &added]),
            Some(SBT.split_whitespace().collect())
        );
    }
    project("build.sbt", SBT).check(&[
        (Nothing, "name", "assembly / test := {},\n  name"),
        (Nothing, "name", "Test / testOptions += Tests.Argument(\"-oD\"),\n  name"),
    ]);
}

#[test]
fn a_filter_in_mavens_own_flags_goes_back() {
    let edit = ["-B", "-B -Dtest=!CartTest\n-Drevision=2"];
    assert_eq!(restored(".mvn/maven.config", "-B\n", edit).unwrap(), "-B-Drevision=2");
}
