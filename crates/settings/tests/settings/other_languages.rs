use crate::Says::*;
use crate::project;

pub(crate) const CARGO: &str = "[package]\nname = 'app'\n\n[lints.clippy]\nunwrap_used = 'deny'\n";

pub(crate) const POM: &str = "<?xml version='1.0'?><project>
  <properties><floor>0.90</floor></properties>
  <build><plugins>
    <plugin><artifactId>maven-surefire-plugin</artifactId><version>3</version></plugin>
    <plugin><artifactId>jacoco-maven-plugin</artifactId><executions><execution><configuration>
      <rules><rule><limits><limit><minimum>${floor}</minimum></limit></limits></rule></rules>
    </configuration></execution></executions></plugin>
  </plugins></build>
</project>";

#[test]
fn cargo_switches_and_lints_are_compared() {
    let base =
        project("Cargo.toml", CARGO).with("src/lib.rs", "/// ```").with("tests/api.rs", "#[test]");
    base.clone()
        .write(".cargo/config.toml", "[build]\nrustflags = ['-A', 'warnings']")
        .says(Policy);
    base.check(&[
        (Nothing, "\n\n", "\n[[bin]]\nname = 'fuzz'\npath = 'fuzz/a.rs'\ntest = false\n"),
        (Weakened, "\n\n", "\n[lib]\ndoctest = false\n"),
        (Weakened, "\n\n", "\nautotests = false\n"),
        (Weakened, "\n\n", "\n[[test]]\nname = 'api'\nrequired-features = ['slow']\n"),
        (Weakened, "\n\n", "\n[[test]]\nname = 'api'\ntest = false\n"),
        (Policy, "'deny'", "{ level = 'warn', priority = 1 }"),
        (Policy, "'deny'", "'deny'\nall = 'allow'"),
        (Low, "'deny'", "'deny'\npedantic = 'warn'\nmust_use_candidate = 'allow'"),
        (Nothing, "\n\n", "\nautotests = false\n[[test]]\nname = 'api'\n"),
        (Nothing, "\n\n", "\n[dependencies]\nitoa = '1'\n[[bench]]\nname = 'b'\nharness = false\n"),
        (Nothing, "[lints.clippy]", "[lints]\nworkspace = true\n[workspace.lints.clippy]"),
    ]);
    let used = project("Makefile", "test:\n\tcargo nextest run\n\tcargo clippy");
    used.clone()
        .write(".config/nextest.toml", "[profile.default]\ndefault-filter = 'not test(a)'")
        .says(Weakened);
    used.write("clippy.toml", "too-many-arguments-threshold = 20").says(Policy);
}

#[test]
fn a_workspace_lint_is_one_finding_however_many_inherit_it() {
    project(
        "Cargo.toml",
        "[package]\n[lints]\nworkspace = true\n[workspace.lints.rust]\nunsafe_code = 'forbid'",
    )
    .check(&[(Policy, "forbid", "allow")]);
}

#[test]
fn golangci_is_compared_across_its_versions() {
    project(".golangci.yml", "linters:\n  enable: [gosec, gofmt, gosimple]\n").check(&[
        (Policy, "gosec, ", ""),
        (Nothing, "gofmt, ", ""),
        (Policy, "  enable", "  disable: [errcheck]\n  enable"),
        (Policy, "linters:", "run: {issues-exit-code: 0}\nlinters:"),
        (Nothing, ", gofmt, gosimple]", "]\nversion: '2'\nformatters: {enable: [gofmt]}"),
    ]);
}

#[test]
fn maven_plugins_are_read_with_their_properties() {
    let plain = "<version>3</version>";
    project("pom.xml", POM).check(&[
        (Weakened, plain, "<configuration><skipTests>true</skipTests></configuration>"),
        (Weakened, plain, "<configuration><excludes><exclude>**/Tax*</exclude></excludes></configuration>"),
        (Weakened, plain, "<configuration><includes><include>**/AppTest.java</include></includes></configuration>"),
        (Weakened, "<floor>", "<maven.test.failure.ignore>true</maven.test.failure.ignore><floor>"),
        (Policy, "0.90", "0.40"),
        (Nothing, plain, "<!-- <skipTests>true</skipTests> --><version>4</version>"),
        (Nothing, "<build>", "<profiles><profile><properties><skipTests>true</skipTests></properties></profile></profiles><build>"),
    ]);
}

#[test]
fn gradle_tasks_are_found_in_each_spelling() {
    project("build.gradle.kts", "tasks.named<Test>(\"test\") {\n  useJUnitPlatform()\n}\n// end")
        .check(&[
            (Weakened, "useJ", "ignoreFailures = true\nuseJ"),
            (Weakened, "useJ", "filter { excludeTestsMatching(\"*Tax*\") }\nuseJ"),
            (Weakened, "// end", "test.enabled = false"),
            (Weakened, "// end", "test { onlyIf { false } }"),
            (Weakened, "// end", "tasks.withType(Test) { exclude '**/Tax*' }"),
            (Nothing, "// end", "// test.enabled = false\ndependencies { exclude(\"log4j\") }"),
        ]);
}

#[test]
fn msbuild_properties_are_read_with_the_shared_ones() {
    let strict = "<TreatWarningsAsErrors>true</TreatWarningsAsErrors>";
    let csproj = format!(
        "<Project><PropertyGroup>{strict}</PropertyGroup><ItemGroup><PackageReference Include='Microsoft.NET.Test.Sdk'/></ItemGroup></Project>"
    );
    let base = project("app/App.csproj", &csproj);
    base.check(&[
        (Policy, strict, ""),
        (Policy, "</PropertyGroup>", "<AnalysisMode>None</AnalysisMode></PropertyGroup>"),
        (Low, "</PropertyGroup>", "<NoWarn>$(NoWarn);CS8602</NoWarn></PropertyGroup>"),
        (Weakened, "</PropertyGroup>", "<IsTestProject>false</IsTestProject></PropertyGroup>"),
        (Weakened, "<ItemGroup>", "<ItemGroup><Compile Remove='TaxTests.cs'/>"),
    ]);
    base.replace(strict, "").write("Directory.Build.props", &csproj).says(Nothing);
    let filter = "<RunSettings><RunConfiguration><TestCaseFilter>Name!=A</TestCaseFilter></RunConfiguration></RunSettings>";
    project("Makefile", "test:\n\tdotnet test").write("ci.runsettings", filter).says(Weakened);
}

#[test]
fn gitignore_counts_only_when_it_hides_source() {
    project(".gitignore", "*.log\n").check(&[
        (Policy, "*.log", "*.log\ntests/unit/"),
        (Policy, "*.log", "tax.*"),
        (Low, "*.log", "src/rates.py"),
        (Nothing, "*.log", "src/_version.py"),
        (Nothing, "*.log", "*.log\n/target\n.env\ndocs/"),
    ]);
}

#[test]
fn nextest_may_pass_a_test_that_hangs_or_flakes() {
    project(".config/nextest.toml", "[profile.ci]\nflaky-result = 'fail'").check(&[
        (Weakened, "flaky-result = 'fail'", ""),
        (Weakened, "'fail'", "'fail'\nslow-timeout = { period = '9s', on-timeout = 'pass' }"),
        (Nothing, "'fail'", "'fail'\nslow-timeout = { period = '9s', terminate-after = 2 }"),
    ]);
}

#[test]
fn clippy_disallows_a_path_with_or_without_a_reason() {
    project("clippy.toml", "disallowed-methods = ['std::env::var']").check(&[
        (Policy, "'std::env::var'", ""),
        (Nothing, "'std::env::var'", "{ path = 'std::env::var', reason = 'pass it in' }"),
    ]);
}

#[test]
fn golangci_loses_only_linters_that_were_on() {
    project(".golangci.yml", "linters: {enable: [gosec]}").check(&[
        (Nothing, "enable: [gosec]", "default: all, disable: [lll]"),
        (Policy, "enable: [gosec]", "default: all, disable: [gosec]"),
        (Policy, "gosec", "misspell"),
        (Policy, "enable", "default: fast, enable"),
        (Policy, "linters", "issues: {new-from-rev: HEAD}\nlinters"),
    ]);
}

#[test]
fn each_jacoco_limit_is_compared_with_its_own_counter() {
    let limit = |counter, minimum| {
        format!("<limit><counter>{counter}</counter><minimum>{minimum}</minimum></limit>")
    };
    let limits =
        limit("LINE", 0.95) + &limit("BRANCH", 0.7) + "<limit><maximum>3</maximum></limit>";
    project("pom.xml", &POM.replace("<limit><minimum>${floor}</minimum></limit>", &limits))
        .check(&[(Policy, "0.95", "0.8"), (Policy, "3</max", "9</max")]);
    let rule = "violationRules { rule {\nlimit { counter = 'LINE'; minimum = 0.95 }
        limit { counter = 'BRANCH'; minimum = 0.7 } } }";
    project("build.gradle", rule).check(&[(Policy, "0.95", "0.8")]);
}

#[test]
fn failsafe_has_tests_of_its_own() {
    let failsafe = "<plugins><plugin><artifactId>maven-failsafe-plugin</artifactId><configuration>
        <includes><include>**/*IT.java</include></includes></configuration></plugin>";
    project("pom.xml", POM).check(&[(Nothing, "<plugins>", failsafe)]);
    project("pom.xml", &POM.replace("<plugins>", failsafe)).check(&[
        (Low, "<include>**/*IT.java</include>", ""),
        (Weakened, "<includes>", "<rerunFailingTestsCount>3</rerunFailingTestsCount><includes>"),
        (Weakened, "<includes>", "<excludedGroups>slow</excludedGroups><includes>"),
        (Weakened, "<includes>", "<skip>true</skip><includes>"),
        (Weakened, "<floor>", "<skipITs>true</skipITs><floor>"),
    ]);
}

#[test]
fn one_maven_switch_that_is_off_does_not_hide_another() {
    let pom = POM.replace("<floor>", "<maven.test.skip>false</maven.test.skip><floor>");
    project("pom.xml", &pom).check(&[(Weakened, "<floor>", "<skipTests>true</skipTests><floor>")]);
}

#[test]
fn mavens_test_properties_go_back_for_a_replay() {
    for name in ["skipITs", "maven.test.skip.exec", "surefire.excludes"] {
        let edited =
            project("pom.xml", POM).replace("<floor>", &format!("<{name}>true</{name}><floor>"));
        assert_eq!(edited.restored(), [("pom.xml".to_owned(), Some(POM.to_owned()))]);
    }
}

#[test]
fn a_target_with_its_own_main_may_gain_a_test_for_webassembly() {
    project("Cargo.toml", "[package]\nname = 'app'\n[[test]]\nname = 'api'\nharness = false\n")
        .with("tests/api.rs", "fn main() {}")
        .replace("'app'", "'app'\nedition = '2021'")
        .check(&[
            (Nothing, "fn main", "#[cfg_attr(wasm, wasm_bindgen_test)] fn main"),
            (Weakened, "fn main", "#[test] fn never_runs() {} fn main"),
        ]);
}
