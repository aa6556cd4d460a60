use std::path::Path;

use tempfile::TempDir;
use truegreen_core::{Report, Scope, TestResult};

use super::{TEST, tiers};
use crate::{Site, ToolStep};

const SUCCESS: &str = "[INFO] BUILD SUCCESS\n";
const SUREFIRE: &str = "target/surefire-reports/TEST-a.xml";

/// A tree on the disk, whose files are in `tree/` and whose output folder is `out/`.
struct Run {
    folder: TempDir,
    step: ToolStep,
}

impl Run {
    fn of(project: &[(&str, &str)]) -> Self {
        let step = tiers(&[project, &[(TEST, "")]].concat()).remove(0).found.steps.remove(0);
        Self { folder: TempDir::new().unwrap(), step }
    }

    fn at_site<T>(&self, action: impl FnOnce(&Site<'_>) -> T) -> T {
        let [on_disk, out] = ["tree", "out"].map(|name| self.folder.path().join(name));
        let tree = Path::new("/my shop");
        action(&Site {
            project: tree,
            tree,
            on_disk: &on_disk,
            tier_root: "",
            out: &out,
            cache: &out,
            placed: |_, _| std::time::SystemTime::now(),
        })
    }

    fn write(&self, path: &str, text: &str) {
        let file = self.folder.path().join(path);
        std::fs::create_dir_all(file.parent().unwrap()).unwrap();
        std::fs::write(file, text).unwrap();
    }

    /// What is read after a run that prints something and writes files into the tree.
    fn giving(&self, printed: &str, written: &[(&str, &str)]) -> Report {
        let surveyed = self.at_site(|site| self.step.runner.survey(site));
        self.write("out/transcript", printed);
        written.iter().for_each(|(path, text)| self.write(&format!("tree/{path}"), text));
        self.at_site(|site| self.step.runner.read(site, &surveyed))
    }

    fn reproduce(&self, test: &TestResult) -> String {
        self.step.runner.reproduce(test).unwrap()
    }
}

fn maven() -> Run {
    Run::of(&[("pom.xml", "")])
}

/// Each case as the end of its class's name, its own name, and what it holds.
fn xml(cases: &[(&str, &str, &str)]) -> String {
    let cases = cases.iter().map(|(class, name, inner)| {
        format!(
            "<testcase classname='com.example.CartTest{class}' name='{name}'>{inner}</testcase>"
        )
    });
    format!("<testsuite>{}</testsuite>", cases.collect::<String>())
}

fn ids(report: &Report) -> Vec<&str> {
    report.tests.iter().map(|test| test.id.trim_start_matches("com.example.")).collect()
}

#[test]
fn every_frameworks_names_come_out_alike_and_select_their_test() {
    let run = maven();
    for (class, name, id, pattern) in [
        ("", "adds()", "CartTest > adds", "CartTest#adds"),
        ("", "rows{int}[2]", "CartTest > rows[2]", "CartTest#rows*"),
        ("", "rows(String[], int)[1][3]", "CartTest > rows[1][3]", "CartTest#rows*"),
        ("", "rows[0: f(1)]", "CartTest > rows[0: f(1)]", "CartTest#rows*"),
        ("$Empty", "zählt", "CartTest > Empty > zählt", "CartTest$Empty#zählt"),
        ("", "adds, twice()", "CartTest > adds, twice", "CartTest,com.example.CartTest$*"),
        ("", "parses f(x)", "CartTest > parses f(x)", "CartTest,com.example.CartTest$*"),
    ] {
        let report = run.giving(SUCCESS, &[(SUREFIRE, &xml(&[(class, name, "")]))]);
        assert_eq!(ids(&report), [id]);
        let line = run.reproduce(&report.tests[0]);
        assert!(line.starts_with(&format!("mvn test '-Dtest=com.example.{pattern}' ")), "{line}");
    }
}

#[test]
fn a_failure_around_a_classs_tests_is_its_suites() {
    for name in ["", "initializationError", "com.example.CartTest"] {
        let report = maven().giving(SUCCESS, &[(SUREFIRE, &xml(&[("", name, "<error/>")]))]);
        assert_eq!((ids(&report), report.tests[0].scope), (vec!["CartTest"], Scope::Suite));
    }
}

#[test]
fn a_failure_is_placed_at_its_line_and_keeps_only_the_projects_frames() {
    let trace = "<failure>was com.example.Cart@6d06d69c
\tat app//org.junit.Assert.fail(Assert.java:89)
\tat app//com.example.CartTest.check(CartTest.java:30)
\tat app//com.example.CartTest.adds(CartTest.java:12)
\tat java.base/jdk.internal.reflect.Accessor.invoke0(Native Method)
\t... 71 more</failure>";
    let report = maven().giving(SUCCESS, &[(SUREFIRE, &xml(&[("", "adds", trace)]))]);
    let test = &report.tests[0];
    assert_eq!(test.location.as_ref().unwrap().to_string(), format!("/my shop/{TEST}:12"));
    assert_eq!(test.message().lines().count(), 3);
    assert!(test.message().starts_with("was com.example.Cart@…\n"));
}

#[test]
fn reports_of_earlier_runs_and_of_other_projects_are_not_read() {
    let (run, passed) = (maven(), xml(&[("", "adds", "")]));
    assert_eq!(run.giving(SUCCESS, &[(SUREFIRE, &passed)]).tests.len(), 1);
    let others = [
        ("target/it/sample/pom.xml", ""),
        ("target/it/sample/target/surefire-reports/TEST-a.xml", &passed),
        ("target/surefire-reports/junitreports/TEST-a.xml", &passed),
        ("target/test-classes/TEST-a.xml", &passed),
    ];
    assert_eq!(run.giving(SUCCESS, &others), Report::default());
}

#[test]
fn integration_tests_are_selected_from_failsafe_alone() {
    let run =
        Run::of(&[("pom.xml", "<plugin><artifactId>maven-failsafe-plugin</artifactId></plugin>")]);
    let report =
        run.giving(SUCCESS, &[("target/failsafe-reports/TEST-a.xml", &xml(&[("", "pays", "")]))]);
    assert_eq!(ids(&report), ["failsafe > com.example.CartTest > pays"]);
    let line = run.reproduce(&report.tests[0]);
    assert!(
        line.contains(" -Dtest=None ") && line.contains("-Dit.test=com.example.CartTest#pays"),
        "{line}"
    );
}

#[test]
fn a_maven_run_with_results_missing_has_trouble() {
    let passed = xml(&[("", "adds", "")]);
    for (printed, ending, trouble) in [
        ("[INFO] Running a.B\n", "", "Maven did not get to the end of its build"),
        (
            "[ERROR] There was a timeout in the fork\n",
            SUCCESS,
            "the tests broke off: there was a timeout in the fork",
        ),
        ("[INFO] app 1.0 ........ SKIPPED\r\n", SUCCESS, "Maven skipped app 1.0"),
        (
            "[ERROR] Tests run: 9, Failures: 1, Errors: 1, Skipped: 0\n",
            SUCCESS,
            "Maven told of 2 failures that no XML report holds",
        ),
    ] {
        let report = maven().giving(&format!("{printed}{ending}"), &[(SUREFIRE, &passed)]);
        assert_eq!(report.trouble, [trouble]);
    }
    let cut = maven().giving(SUCCESS, &[(SUREFIRE, &passed[..40])]);
    assert_eq!(cut.trouble, ["its report TEST-a.xml is cut off"]);
}

#[test]
fn a_goal_that_fails_is_an_error_of_its_own() {
    let printed = "[INFO] BUILD FAILURE\n[ERROR] Failed to execute goal \
        org.apache.maven.plugins:maven-pmd-plugin:3.2:check (default) on project shop: 1 violation\n";
    let found = maven().giving(printed, &[]).diagnostics;
    assert_eq!((&*found[0].code, &*found[0].message), ("check", "shop: 1 violation"));
}

#[test]
fn each_compilers_errors_are_read_once_the_tool_says_that_one_failed() {
    let maven = "[INFO] BUILD FAILURE\n[ERROR] Failed to execute goal a:b:1:testCompile (c) on project d: e";
    let gradle = "Execution failed for task ':app:compileKotlin'.\n> Compilation error";
    let sbt = "[error] (core / Test / compileIncremental) Compilation failed";
    for (manifest, verdict, printed, error) in [
        (
            "pom.xml",
            maven,
            "[ERROR] /my shop/A.java:[3,9] cannot find symbol\n  symbol:  class B",
            "A.java:3 cannot find symbol: class B",
        ),
        ("pom.xml", maven, "[ERROR] file:///my shop/A.kt:3:9 No B", "A.kt:3 No B"),
        (
            "build.gradle",
            gradle,
            "/my shop/A.java:1: warning: old\n/my shop/A.java:3: error: no B",
            "A.java:3 no B",
        ),
        (
            "build.gradle",
            gradle,
            "w: file:///my%20shop/A.kt:1:1 Old\ne: file:///my%20shop/A.kt:3:9 No B",
            "A.kt:3 No B",
        ),
        ("build.gradle", gradle, "e: /my shop/A.kt: (3, 9): No B", "A.kt:3 No B"),
        (
            "build.gradle",
            gradle,
            "/my shop/A.groovy: 3: unable to resolve B",
            "A.groovy:3 unable to resolve B",
        ),
        ("build.sbt", sbt, "[error] /my shop/A.scala:3:9: not found: B", "A.scala:3 not found: B"),
        (
            "build.sbt",
            sbt,
            "[error] -- [E006] Not Found Error: /my shop/A.scala:3:9 ----",
            "A.scala:3 [E006] Not Found Error",
        ),
    ] {
        let run = Run::of(&[(manifest, "")]);
        let errors = |printed: &str| -> Vec<String> {
            let errors = run.step.runner.compile_errors(&run.giving(printed, &[])).into_iter();
            errors.map(|it| format!("{} {}", it.location.unwrap(), it.message)).collect()
        };
        assert_eq!(errors(&format!("{printed}\n{printed}\n{verdict}\n")), [error]);
        assert!(errors(printed).is_empty());
    }
}

#[test]
fn namesakes_in_two_modules_keep_their_own_coverage() {
    let source = "src/main/java/a/A.java";
    let [one, two] = ["one", "two"].map(|module| format!("{module}/{source}"));
    let pom = "<module>one</module><module>two</module>";
    let run = Run::of(&[
        ("pom.xml", pom),
        ("one/pom.xml", ""),
        ("two/pom.xml", ""),
        (&one, ""),
        (&two, ""),
    ]);
    for (module, hits) in [("one", 1), ("two", 0)] {
        let line = format!("<sourcefile name='A.java'><line nr='1' ci='{hits}'/></sourcefile>");
        run.write(&format!("tree/{module}/pom.xml"), "");
        run.write(
            &format!("tree/{module}/target/site/jacoco/jacoco.xml"),
            &format!("<report><package name='a'>{line}</package></report>"),
        );
    }
    let files = run.at_site(|site| run.step.runner.coverage(site)).files;
    let is_covered = |path: &str| files[&format!("/my shop/{path}")].is_covered(1);
    assert_eq!((is_covered(&one), is_covered(&two)), (Some(true), Some(false)));
}

#[test]
fn sbt_gives_each_test_and_runs_a_class_again() {
    let run = Run::of(&[("build.sbt", ""), ("project/build.properties", "sbt.version=2.0.7")]);
    let cases = xml(&[
        ("", "A cart should add", "<failure message='3 did not equal 4'/>"),
        ("", "A cart should wait", "<skipped/>"),
        ("", "(It is not a test it is a sbt.testing.SuiteSelector)", "<error/>"),
    ]);
    let printed = "[error] (Test / testFull) sbt.TestsFailedException: Tests unsuccessful\n";
    let report =
        run.giving(printed, &[("target/out/jvm/scala-3.7.0/shop/test-reports/TEST-a.xml", &cases)]);
    assert_eq!(
        ids(&report),
        ["CartTest > A cart should add", "CartTest > A cart should wait", "CartTest"]
    );
    assert_eq!((report.failures().count(), report.trouble.len()), (2, 0));
    assert_eq!(run.reproduce(&report.tests[0]), "sbt 'testOnly com.example.CartTest'");
    assert!(
        run.at_site(|site| run.step.runner.invocation(site, &[]))
            .line
            .ends_with(" --server testFull")
    );
    assert_eq!(run.giving("[success] elapsed time: 1 s, cache 100%\n", &[]), Report::default());
}

#[test]
fn an_sbt_run_that_breaks_off_has_trouble() {
    for (printed, trouble) in [
        ("[info] CartSpec:\n", "sbt did not get to the end of its run"),
        (
            "[error] \tForked test harness failed: EOF\n[error] Total time: 3 s\n",
            "a forked run of the tests broke off",
        ),
        ("[error] (web / update) no such library\n", "task web / update failed: no such library"),
    ] {
        assert_eq!(Run::of(&[("build.sbt", "")]).giving(printed, &[]).trouble, [trouble]);
    }
}
