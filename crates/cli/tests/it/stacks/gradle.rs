use super::java;
use crate::harness::{Project, tools};

const SETTINGS: &str = "rootProject.name = 'shop'\ninclude 'core', 'app'\n";
const SCRIPT: &str = "subprojects {
    apply plugin: 'java'
    apply plugin: 'jacoco'
    repositories { maven { url = 'file:///usr/share/maven-repo' } }
    dependencies {
        testImplementation 'org.junit.jupiter:junit-jupiter:debian'
        testRuntimeOnly 'org.junit.platform:junit-platform-launcher:debian'
    }
    jacoco.toolVersion = 'debian'
    compileJava.options.release = 11
    test {
        useJUnitPlatform()
        failFast = true
        jacoco.includes = ['com.example.Tax', 'com.example.Cart']
    }
}
project(':app') { dependencies { implementation project(':core') } }
";
/// `check` must turn the caches and the daemon off itself. The story's last commands would leave one.
const PROPERTIES: &str =
    "org.gradle.caching=true\norg.gradle.configuration-cache=true\norg.gradle.daemon=false\n";

/// It builds offline, from Debian's packages.
fn project() -> Project {
    java::project(&[
        ("settings.gradle", SETTINGS),
        ("build.gradle", SCRIPT),
        ("gradle.properties", PROPERTIES),
    ])
    .with_env("GRADLE_USER_HOME", tools().join("gradle-home"))
}

#[test]
fn gradle_tells_new_old_and_hidden_failures_apart() {
    require_all!("gradle");
    let green = java::story(
        ":core:test > com.example.TaxTest > hasAFee",
        ":app:test > com.example.CartTest > Filled > addsTax",
    )
    .tell(&project());
    assert_eq!(
        green.json["tiers"][0]["metrics"]["lines"],
        serde_json::json!({"covered": 3, "total": 5})
    );
}

#[test]
fn gradle_is_not_green_when_a_test_ends_its_process() {
    require_all!("gradle");
    java::assert_an_exit_is_no_evidence(&project(), "TaxTest ended its process");
}
