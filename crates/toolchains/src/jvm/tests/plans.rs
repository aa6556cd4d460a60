use std::path::{Path, PathBuf};

use super::{TEST, files, tiers};
use crate::tests::{WellStocked, plan};
use crate::{Machine, detect, detect_at, has_test_files};

const LISTS_CORE: &str =
    "<modules>\r\n<module>core</module><!-- <module>old</module> --></modules>";

fn gaps(project: &[(&str, &str)]) -> Vec<String> {
    let gaps = tiers(project).into_iter().flat_map(|tier| tier.found.not_measured);
    gaps.filter(|gap| gap.what != "coverage")
        .map(|gap| format!("{}: {}", gap.what, gap.why))
        .collect()
}

#[test]
fn a_build_is_one_tier_with_all_its_modules() {
    let maven = [
        ("pom.xml", LISTS_CORE),
        ("mvnw", ""),
        ("core/pom.xml", ""),
        ("core/src/it/sample/pom.xml", ""),
        ("core/src/it/sample/A.java", ""),
        ("old/pom.xml", ""),
        ("old/A.java", ""),
        ("versions/pom.xml", ""),
    ];
    assert_eq!(plan(&maven), ["jvm test: ./mvnw test", "old test: ../mvnw test"]);
    let gradle = [
        ("api/settings.gradle.kts", "includeBuild(\"../lib\")"),
        ("api/gradlew", ""),
        ("api/app/build.gradle.kts", ""),
        ("api/build-logic/settings.gradle.kts", ""),
        ("api/buildSrc/build.gradle.kts", ""),
        ("lib/build.gradle", ""),
    ];
    assert_eq!(plan(&gradle), ["lib test: gradle test", "api test: ./gradlew test"]);
    assert_eq!(plan(&[("build.sbt", ""), ("core/build.sbt", "")]), ["jvm test: sbt test"]);
}

#[test]
fn modules_beside_their_parent_are_its_inputs() {
    let project = [
        ("parent/pom.xml", "<module>../core</module>"),
        ("core/pom.xml", ""),
        ("core/src/main/java/A.java", ""),
    ];
    let [tier] = &tiers(&project)[..] else { panic!("{:?}", plan(&project)) };
    assert_eq!(
        (&*tier.root, &tier.paths[..]),
        ("parent", &["parent/**".into(), "core/**".into()][..])
    );
}

#[test]
fn a_module_that_a_profile_may_leave_out_is_named() {
    let pom = format!("<profiles>{LISTS_CORE}</profiles>");
    let project = [("pom.xml", &*pom), ("core/pom.xml", ""), ("core/src/test/java/A.java", "")];
    assert_eq!(gaps(&project), ["the tests of core: they run only where its profile is active"]);
}

#[test]
fn a_tier_at_a_module_builds_what_it_needs_from_source() {
    let project = files(&[("pom.xml", LISTS_CORE), ("core/pom.xml", ""), ("core/A.java", "")]);
    let found = detect_at(&project, ("core", Some("maven")), &[], &WellStocked);
    assert_eq!(found.steps[0].step.run, "mvn test -f ../ -pl core -am");
}

#[test]
fn of_two_tools_in_one_folder_the_plan_says_which_was_chosen() {
    let both = [("pom.xml", ""), ("build.gradle", "")];
    assert_eq!(plan(&both), ["jvm test: mvn test"]);
    assert_eq!(
        gaps(&both),
        ["the gradle build: maven was chosen; a tier with `toolchain = \"gradle\"` in \
          truegreen.toml runs this one"]
    );
    assert_eq!(plan(&[both[0], both[1], ("gradlew", "")]), ["jvm test: ./gradlew test"]);
    let named = detect_at(&files(&both), ("", Some("gradle")), &[], &WellStocked);
    assert_eq!(named.steps[0].step.run, "gradle test");
}

#[test]
fn a_makefiles_flags_are_kept_and_nothing_is_installed_or_published() {
    for (manifest, recipe, run) in [
        ("pom.xml", "mvn -q -Pdb clean install -ff", "mvn -Pdb verify"),
        (
            "pom.xml",
            "gen\n\tmvn install -DskipTests\n\tmvn -pl app test",
            "gen && mvn -pl app test -am",
        ),
        ("pom.xml", "docker run maven mvn test", "mvn test"),
        ("build.gradle", "gradle clean check publish -x lint --fail-fast", "gradle check -x lint"),
        ("build.gradle", "gradle build -x test", "gradle test"),
        ("build.sbt", "sbt -mem 4096 clean +core/test publishLocal", "sbt -mem 4096 core/test"),
    ] {
        let makefile = format!("test:\n\t{recipe}\n");
        assert_eq!(plan(&[(manifest, ""), ("Makefile", &makefile)]), [format!("jvm test: {run}")]);
    }
}

#[test]
fn a_plugin_counts_only_where_every_build_uses_it() {
    let run = |pom: &str| tiers(&[("pom.xml", pom)])[0].found.steps[0].step.run.clone();
    let plugin = |name: &str| format!("<plugin><artifactId>{name}</artifactId></plugin>");
    let failsafe = plugin("maven-failsafe-plugin");
    assert_eq!(run(&failsafe), "mvn verify");
    assert_eq!(run(&format!("<profiles>{failsafe}</profiles>")), "mvn test");
    assert_eq!(
        run(&format!("<pluginManagement>{failsafe}</pluginManagement>{failsafe}")),
        "mvn verify"
    );
    assert_eq!(
        run(&plugin("jacoco-maven-plugin")),
        "mvn org.jacoco:jacoco-maven-plugin:prepare-agent test org.jacoco:jacoco-maven-plugin:report"
    );
}

#[test]
fn gradle_runs_the_suites_that_check_needs_and_names_the_others() {
    let project = [
        (
            "build.gradle.kts",
            "tasks.named(\"check\") {\n  dependsOn(testing.suites.named(\"apiTest\"))\n}",
        ),
        ("src/apiTest/kotlin/A.kt", ""),
        ("src/loadTest/kotlin/B.kt", ""),
    ];
    assert_eq!(plan(&project), ["jvm test: gradle test apiTest"]);
    assert!(gaps(&project)[0].starts_with("the tests in src/loadTest: "));
    let multiplatform =
        [("build.gradle.kts", "kotlin { jvm() }"), ("src/commonTest/kotlin/A.kt", "")];
    assert_eq!(plan(&multiplatform), ["jvm test: gradle jvmTest"]);
}

#[test]
fn android_needs_its_sdk_unless_there_is_nothing_to_test() {
    let shell = [("android/settings.gradle", ""), ("android/app/src/main/AndroidManifest.xml", "")];
    assert_eq!(gaps(&shell), ["all steps: this Android project has no tests"]);
    let tested = [shell[0], shell[1], ("android/app/src/test/java/A.kt", "")];
    assert!(tiers(&tested)[0].found.steps[0].missing.as_ref().unwrap().contains("ANDROID_HOME"));
    let optional =
        [(shell[0].0, "if (System.getenv('ANDROID_HOME')) include 'app'"), shell[1], tested[2]];
    assert_eq!(tiers(&optional)[0].found.steps[0].missing, None);
}

#[test]
fn sbt_2_is_asked_for_all_tests() {
    let project = [("build.sbt", ""), ("project/build.properties", "sbt.version = 2.0.7\r\n")];
    assert_eq!(plan(&project), ["jvm test: sbt testFull"]);
}

#[test]
fn a_package_called_example_holds_tests() {
    let project = [("pom.xml", ""), (TEST, "")];
    assert!(has_test_files(&tiers(&project)[0].found.steps[0], &files(&project), ""));
}

#[test]
fn a_missing_tool_says_how_to_get_it() {
    struct Only(&'static str);
    impl Machine for Only {
        fn project(&self) -> &Path {
            WellStocked.project()
        }
        fn var(&self, _: &str) -> Option<String> {
            None
        }
        fn which(&self, program: &str) -> Option<PathBuf> {
            (program == self.0).then(|| program.into())
        }
        fn ask(&self, _: &Path, _: &[&str], _: &Path) -> Option<String> {
            None
        }
    }
    let missing = |project: &[_], program| {
        detect(&files(project), &Only(program))[0].found.steps[0].missing.clone()
    };
    assert_eq!(
        missing(&[("pom.xml", "")], "mvn").unwrap(),
        "java is not on PATH; install a JDK, or set JAVA_HOME"
    );
    assert_eq!(
        missing(&[("pom.xml", "")], "java").unwrap(),
        "mvn is not on PATH; install maven, or commit its wrapper, mvnw"
    );
    assert_eq!(missing(&[("pom.xml", ""), ("mvnw", "")], "java"), None);
}
