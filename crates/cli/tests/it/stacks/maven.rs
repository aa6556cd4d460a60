use super::java::{self, TAX, TAX_TEST};
use crate::harness::Project;

const PARENT: &str = "<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>shop</groupId><artifactId>shop</artifactId><version>1</version>
  <packaging>pom</packaging>
  <modules><module>core</module><module>app</module></modules>
  <properties><maven.compiler.release>11</maven.compiler.release></properties>
  <dependencies>
    <dependency>
      <groupId>org.junit.jupiter</groupId><artifactId>junit-jupiter</artifactId>
      <version>debian</version><scope>test</scope>
    </dependency>
  </dependencies>
  <build><plugins>
    <plugin><artifactId>maven-resources-plugin</artifactId><version>3.3.0</version></plugin>
    <plugin><artifactId>maven-compiler-plugin</artifactId><version>3.10.1</version></plugin>
    <plugin><artifactId>maven-surefire-plugin</artifactId><version>2.22.3</version></plugin>
  </plugins></build>
</project>";
const ON_CORE: &str = "<dependencies><dependency>
  <groupId>shop</groupId><artifactId>core</artifactId><version>1</version>
</dependency></dependencies>";

fn module(name: &str, rest: &str) -> String {
    format!(
        "<project><modelVersion>4.0.0</modelVersion>
           <parent><groupId>shop</groupId><artifactId>shop</artifactId><version>1</version></parent>
           <artifactId>{name}</artifactId>{rest}
         </project>"
    )
}

/// It builds offline, from Debian's packages.
fn project(parent: &str) -> Project {
    let project = java::project(&[
        ("pom.xml", parent),
        ("core/pom.xml", &module("core", "")),
        ("app/pom.xml", &module("app", ON_CORE)),
        (".mvn/maven.config", "--offline\n--quiet\n"),
    ]);
    project.sh("mkdir ~/.m2 && cp -rs /usr/share/maven-repo ~/.m2/repository");
    project
}

#[test]
fn maven_tells_new_old_and_hidden_failures_apart_and_installs_nothing() {
    require_all!("mvn");
    let project = project(PARENT);
    java::story("com.example.TaxTest > hasAFee", "com.example.CartTest > Filled > addsTax")
        .tell(&project);
    assert!(!project.outside("home/.m2/repository/shop").exists());
}

#[test]
fn the_replay_follows_a_renamed_method_and_sets_aside_a_test_that_no_longer_compiles() {
    require_all!("mvn");
    let project = project(PARENT);
    for path in [TAX, TAX_TEST] {
        project.edit(path, "fee()", "handling()");
    }
    project.edit(TAX, "return 5", "return 6");
    project.edit(TAX_TEST, "(5,", "(6,");
    project.edit(TAX, "on(int amount)", "on(int amount, int rate)");
    project.edit(TAX, "* 19", "* rate");
    project.edit(TAX_TEST, "on(0)", "on(0, 19)");
    project.edit("app/src/main/java/com/example/Cart.java", "on(net)", "on(net, 19)");
    let verdict = project.check().is("REVIEW", &["behaviour_changed"]);
    verdict.says("hasAFee").says("expected: <5> but was: <6>");
}

#[test]
fn builds_that_no_pom_joins_still_use_each_others_source() {
    require_all!("mvn");
    let project = project(&PARENT.replace("<module>core</module><module>app</module>", ""));
    project.edit(TAX, "* 19", "* 20");
    let verdict = project.check().is("STOP", &["test_broke"]);
    assert_eq!(verdict.at("/violations/0/tier"), "app");
}

#[test]
fn maven_is_not_green_when_a_test_ends_its_process() {
    require_all!("mvn");
    java::assert_an_exit_is_no_evidence(&project(PARENT), "the tests broke off");
}
