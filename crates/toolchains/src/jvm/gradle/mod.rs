//! Gradle, with scripts in Groovy or Kotlin. Only Gradle can run those, so they are merely searched.

mod run;

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use truegreen_core::{Files, NotMeasured, pattern};

use self::run::Gradle;
use super::sources::{self, Sources};
use super::{BuildTool, test_step};
use crate::Detected;
use crate::graph::Manifest;
use crate::layout::{self, Folder, file_name, join, paths_under};
use crate::script::{Call, Word};

pub(super) const GRADLE: BuildTool = BuildTool {
    name: "gradle",
    program: "gradle",
    wrapper: "gradlew",
    manifests: &["settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts"],
    members: |files, folders| folders.iter().filter(|it| is_member(files, it)).cloned().collect(),
    manifest,
    as_test_call,
    detect,
};

/// What Kotlin Multiplatform has in place of `test`.
const JVM_TEST: &str = "jvmTest";
const NO_JACOCO: &str = "apply the jacoco plugin in the build script";
const SDK_VARIABLES: [&str; 2] = ["ANDROID_HOME", "ANDROID_SDK_ROOT"];
const NO_SDK: &str = "no Android SDK is set up; set ANDROID_HOME, or sdk.dir in local.properties";

static COMMENT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^\s*(?://.*|/\*(?s:.*?)\*/)"));
static INCLUDED_BUILD: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"includeBuild[ (]+["']([^"']+)["']"#));
static JACOCO: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?m)["']jacoco["']|(?:^|[{;])\s*jacoco\s*(?:$|[;}])"#));
static MULTIPLATFORM: LazyLock<Regex> = LazyLock::new(|| pattern(r"\bjvm\s*(?:\(\)|\{)"));
/// What `check` is made to depend on.
static CHECKED: LazyLock<Regex> = LazyLock::new(|| pattern(r"\bcheck\b[^}]{0,80}?dependsOn(.*)"));

fn settings(files: &dyn Files, folder: &str) -> Option<String> {
    GRADLE.manifests[..2].iter().find_map(|name| files.text(&join(folder, name)))
}

/// A folder with settings of its own is a build, unless it only serves the one around it.
fn is_member(files: &dyn Files, folder: &str) -> bool {
    let has_script = GRADLE.manifests.iter().any(|name| files.contains(&join(folder, name)));
    let is_enclosed = layout::and_above(folder).skip(1).any(|it| settings(files, it).is_some());
    let is_apart =
        || settings(files, folder).is_some() && paths_under(files, folder).any(sources::is_test);
    has_script && (file_name(folder) == "buildSrc" || (is_enclosed && !is_apart()))
}

fn manifest(folder: &Folder<'_>) -> Manifest {
    let text = settings(folder.files, folder.root).unwrap_or_default();
    let built_on = INCLUDED_BUILD.captures_iter(&text).map(|found| join(folder.root, &found[1]));
    Manifest { built_on: built_on.collect(), ..Manifest::default() }
}

/// Whether each of the call's arguments names a task.
fn are_tasks(call: &Call) -> Vec<bool> {
    let takes_value = "-x --exclude-task -p --project-dir -I --init-script -g --gradle-user-home \
        -b -c -D -P --tests --max-workers --console --warning-mode --include-build --priority";
    let before = [""].into_iter().chain(call.arguments.iter().map(|word| word.value.as_str()));
    let is_task = |(word, before): (&Word, &str)| {
        !word.value.starts_with(['-', '$'])
            && !takes_value.split(' ').any(|option| option == before)
    };
    call.arguments.iter().zip(before).map(is_task).collect()
}

fn keeping_tasks(mut call: Call, is_kept: impl Fn(&str) -> bool) -> Call {
    let mut are_tasks = are_tasks(&call).into_iter();
    let name = |word: &Word| word.value.rsplit(':').next().unwrap_or_default().to_owned();
    call.arguments.retain(|word| are_tasks.next() == Some(false) || is_kept(&name(word)));
    call
}

/// A check neither publishes nor waits for edits.
fn as_test_call(call: Call) -> Option<Call> {
    let is_unwanted = |task: &str| {
        ["clean", "publish", "install", "sonar", "coveralls"].iter().any(|it| task.starts_with(it))
    };
    let call = keeping_tasks(call, |task| !is_unwanted(task))
        .without(&["--fail-fast", "-t", "--continuous", "--scan", "--daemon", "--no-daemon"])
        .without(&["--continue", "--configuration-cache"])
        .without_options(&["--console"]);
    let tests =
        |task: &str| matches!(task, "check" | "build") || task.to_lowercase().contains("test");
    let runs_tests =
        keeping_tasks(call.clone(), |task| !tests(task)).arguments.len() < call.arguments.len();
    let is_skipping = call.value_of(&["-x", "--exclude-task"]) == Some("test");
    (runs_tests && !is_skipping).then_some(call)
}

fn detect(folder: &Folder<'_>, mut call: Call) -> Detected {
    let own = || paths_under(folder.files, folder.root);
    let scripts = own().filter(|path| path.ends_with(".gradle") || path.ends_with(".gradle.kts"));
    let scripts: Vec<String> = scripts.map(|path| folder.text(path)).collect();
    let scripts = COMMENT.replace_all(&scripts.join("\n"), "").into_owned();
    let sets: BTreeSet<&str> =
        own().filter(|it| sources::is_test(it)).filter_map(sources::source_set).collect();
    let is_android = own().any(|path| path.ends_with("src/main/AndroidManifest.xml"));
    let mut detected = Detected::default();
    // Such is the native shell of a React Native or Flutter app.
    if is_android && sets.is_empty() && !folder.root.is_empty() {
        detected
            .not_measured
            .push(NotMeasured::new("all steps", "this Android project has no tests"));
        return detected;
    }
    if call.arguments.is_empty() {
        let (tasks, gaps) = tasks(&scripts, &sets);
        call.arguments.extend(tasks.into_iter().map(Word::plain));
        detected.not_measured = gaps;
    }
    // A script that looks for the SDK itself leaves its Android modules out where there is none.
    let needs_sdk = is_android
        && !call.has(&[JVM_TEST])
        && !SDK_VARIABLES.iter().any(|name| scripts.contains(name));
    let covered = match JACOCO.is_match(&scripts) {
        _ if is_android => Err("it is not collected from Android's unit tests"),
        true => Ok(call.line("jacocoTestReport")),
        false => Err(NO_JACOCO),
    };
    let sources = Sources::under(folder.files, [folder.root]);
    detected.absorb(test_step(call.line(""), covered, Gradle { call, sources }));
    if needs_sdk && !has_android_sdk(folder) {
        detected.cannot_start(NO_SDK);
    }
    detected
}

/// The tasks to run for the source sets of tests, and what they leave out.
fn tasks<'a>(scripts: &str, sets: &BTreeSet<&'a str>) -> (Vec<&'a str>, Vec<NotMeasured>) {
    let usual = Vec::from_iter(sets.get("test").copied());
    if (sets.contains("commonTest") || sets.contains(JVM_TEST)) && MULTIPLATFORM.is_match(scripts) {
        let why = "only the JVM's run; give the others a step in truegreen.toml";
        return (
            [usual, vec![JVM_TEST]].concat(),
            vec![NotMeasured::new("the tests of other platforms", why)],
        );
    }
    let lines = CHECKED.captures_iter(scripts).filter_map(|found| found.get(1));
    let checked: BTreeSet<&str> =
        lines.flat_map(|line| line.as_str().split(|c: char| !c.is_alphanumeric())).collect();
    let (further, left): (Vec<&str>, _) =
        sets.iter().filter(|set| **set != "test").partition(|set| checked.contains(**set));
    ([vec!["test"], further].concat(), left.into_iter().map(not_run).collect())
}

fn not_run(set: &str) -> NotMeasured {
    let why = match set {
        "androidTest" => "they need a device; give them a step in truegreen.toml",
        _ => "`check` does not depend on a task of that name; give them a step in truegreen.toml",
    };
    NotMeasured::new(format!("the tests in src/{set}"), why)
}

fn has_android_sdk(folder: &Folder<'_>) -> bool {
    let files = folder.upwards().into_iter().map(|above| above.join("local.properties"));
    let mut texts =
        files.inspect(|file| folder.machine.consult(file)).flat_map(std::fs::read_to_string);
    SDK_VARIABLES.iter().any(|name| folder.machine.var(name).is_some())
        || texts.any(|text| text.contains("sdk.dir"))
}
