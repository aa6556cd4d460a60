//! Maven, Gradle and sbt, with their test, coverage and lint plugins.

use serde_json::json;

use crate::side::Side;
use crate::table::Dialect::Floating;
use crate::table::Kind::*;
use crate::table::{Role, Tool, key, own};
use crate::value::{self, Map, Value};

pub(super) static MAVEN: Tool = Tool {
    programs: &["mvn", "mvnw"],
    sources: &[own("pom.xml", "")],
    keys: &[
        // Each property is named ahead of the plugin's own setting, which overrules it.
        key(Lax, "properties/skipTests tests/**/skipTests -DskipTests"),
        key(Lax, "properties/maven.test.skip tests/**/skip -Dmaven.test.skip"),
        key(Lax, "properties/maven.test.skip.exec tests/**/skipExec -Dmaven.test.skip.exec"),
        key(
            Lax,
            "properties/maven.test.failure.ignore tests/**/testFailureIgnore \
             -Dmaven.test.failure.ignore --fail-never -fn",
        ),
        key(Includes(Floating), "tests/**/includes/include").or("Test* *Test *Tests *TestCase"),
        key(Waives, "tests/**/excludes/exclude properties/surefire.excludes -Dsurefire.excludes"),
        key(Waives, "tests/**/excludesFile -Dsurefire.excludesFile"),
        key(Waives, "properties/excludedGroups tests/**/excludedGroups -DexcludedGroups"),
        key(Picks, "properties/groups tests/**/groups -Dgroups"),
        key(Picks, "properties/test tests/**/test -Dtest"),
        key(
            Ceiling,
            "properties/surefire.rerunFailingTestsCount tests/**/rerunFailingTestsCount \
             -Dsurefire.rerunFailingTestsCount",
        )
        .or("0"),
        key(Lax, "properties/skipITs failsafe/**/skipITs -DskipITs"),
        key(Lax, "failsafe/**/{skip,skipTests,skipExec,testFailureIgnore}"),
        key(Waives, "failsafe/**/excludes/exclude failsafe/**/excludedGroups"),
        key(Keeps, "failsafe/**/includes/include").minor(),
        key(Ceiling, "failsafe/**/rerunFailingTestsCount").or("0"),
        key(Strict, "tests/**/enableAssertions").or("true"),
        key(Floor, "jacoco/**/limit/[]/minimum").policy(),
        key(Ceiling, "jacoco/**/limit/[]/maximum").policy(),
        key(Waives, "jacoco/**/excludes/exclude").policy(),
        key(Lax, "jacoco/**/skip lint/**/skip").policy(),
        key(Lax, "properties/{jacoco.skip,checkstyle.skip,pmd.skip,spotbugs.skip}").policy(),
        key(Lax, "-Djacoco.skip -Dcheckstyle.skip -Dpmd.skip -Dspotbugs.skip").policy(),
        key(
            Strict,
            "properties/jacoco.haltOnFailure jacoco/**/haltOnFailure -Djacoco.haltOnFailure",
        )
        .or("true")
        .policy(),
        key(Strict, "lint/**/failOnViolation").or("true").policy(),
        key(Strict, "compiler/**/failOnWarning properties/maven.compiler.failOnWarning").policy(),
        key(Strict, "werror").policy(),
        key(Keeps, "linters").policy(),
    ],
    extensions: "java kt",
    inherits: false,
    prepare: Some(prepare_maven),
    flags_from: Some((&MAVEN_FLAGS, "flags")),
    ..Tool::new("maven", Role::Test)
};

static MAVEN_FLAGS: Tool =
    Tool { sources: &[own(".mvn/maven.config", "")], ..Tool::new("maven", Role::Test) };

/// Files each plugin under its job, and fills in properties. A profile that must be asked for by
/// name changes no ordinary run, and is left out.
fn prepare_maven(mut pom: Value, _: &Side, _: &str) -> Value {
    let properties = pom["properties"].clone();
    value::rewrite(&mut pom, &|text| {
        let name = text.strip_prefix("${").and_then(|rest| rest.strip_suffix('}'));
        name.and_then(|name| properties[name].as_str()).unwrap_or(text).to_owned()
    });
    let profiles = value::elements(&pom["profiles"]["profile"]).iter();
    let active = profiles.filter(|profile| profile["activation"]["activeByDefault"] == "true");
    let mut prepared = Map::new();
    for part in std::iter::once(&pom).chain(active) {
        value::append(&mut prepared, "properties", part["properties"].clone());
        for (_, found) in value::select(part, "build/**/plugin") {
            for plugin in value::elements(found) {
                let name = plugin["artifactId"].as_str().unwrap_or_default();
                let job = match name.trim_start_matches("maven-").split('-').next() {
                    Some("surefire") => "tests",
                    Some("checkstyle" | "pmd" | "spotbugs") => "lint",
                    Some(job @ ("failsafe" | "jacoco" | "compiler")) => job,
                    _ => continue,
                };
                if job == "lint" {
                    value::append(&mut prepared, "linters", name.into());
                }
                if value::strings(plugin).iter().any(|argument| argument.contains("-Werror")) {
                    prepared.insert("werror".to_owned(), json!(true));
                }
                value::append(&mut prepared, job, plugin.clone());
            }
        }
    }
    Value::Object(prepared)
}

const CHECKING_TASKS: &str =
    "{*test,*tests,*check,*verification,*lint,checkstyle*,pmd*,spotbugs*,detekt*}";

pub(super) static GRADLE: Tool = Tool {
    programs: &["gradle", "gradlew"],
    sources: &[own("build.gradle{,.kts}", "")],
    keys: &[
        key(Lax, "**/test/ignoreFailures"),
        key(Strict, "**/test/enabled **/test/isEnabled **/test/onlyIf/result").or("true"),
        key(Waives, "**/test/exclude **/excludeTestsMatching **/excludeTags **/excludeCategories"),
        key(Picks, "**/test/include **/includeTestsMatching **/includeTags --tests"),
        key(OneOf(CHECKING_TASKS), "-x --exclude-task"),
        key(Lax, "--dry-run -m --test-dry-run"),
        key(Ceiling, "**/retry/maxRetries").or("0"),
        key(Floor, "**/violationRules/**/limit/[]/minimum").policy(),
        key(Lax, "**/{checkstyle,pmd,spotbugs,detekt}/{ignoreFailures,isIgnoreFailures}").policy(),
        key(Strict, "**/allWarningsAsErrors").policy(),
    ],
    inherits: false,
    ..Tool::new("gradle", Role::Test)
};

pub(super) static SBT: Tool = Tool {
    sources: &[own("build.sbt", "")],
    keys: &[key(Waives, "test"), key(Waives, "testOptions"), key(Waives, "excludeFilter")],
    inherits: false,
    ..Tool::new("sbt", Role::Test)
};
