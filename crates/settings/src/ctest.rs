//! The tests that CMake files declare, and the properties by which CTest judges them.

use std::ops::Range;

use truegreen_core::{Finding, Rule};

use crate::read::cmake::{Command, commands, unquoted};
use crate::side::Sides;
use crate::table::Class;
use crate::value::lists;
use crate::{path, report};

/// Each takes a test program, and declares all the tests in it.
pub(crate) const DISCOVERERS: &str =
    "gtest_discover_tests gtest_add_tests catch_discover_tests doctest_discover_tests";
const JUDGING: &str = "DISABLED WILL_FAIL SKIP_RETURN_CODE SKIP_REGULAR_EXPRESSION \
    PASS_REGULAR_EXPRESSION FAIL_REGULAR_EXPRESSION LABELS";
/// The build types for which CMake defines `NDEBUG`.
const WITHOUT_ASSERT: &str = "release relwithdebinfo minsizerel";
const COMPILED: &str = "c cc cpp cxx";

/// A property that bears on a result, as one command sets it.
pub(crate) struct Property<'t> {
    pub(crate) tests: Vec<&'t str>,
    pub(crate) name: &'t str,
    pub(crate) value: String,
    /// Its name and value among the command's arguments.
    pub(crate) arguments: Range<usize>,
}

pub(crate) fn properties<'t>(command: &Command<'t>) -> Vec<Property<'t>> {
    let words = Vec::from_iter(command.arguments.iter().map(|word| unquoted(word)));
    let Some(mark) = words.iter().position(|word| lists("PROPERTIES PROPERTY", word)) else {
        return Vec::new();
    };
    let (tests, width) = match (command.name.as_str(), words[0]) {
        ("set_tests_properties", _) => (&words[..mark], 2),
        ("set_property", "TEST") => (&words[1..mark], words.len()),
        _ => return Vec::new(),
    };
    let tests = Vec::from_iter(tests.iter().copied().filter(|word| !word.starts_with("APPEND")));
    let judging = (mark + 1..words.len()).step_by(width).filter(|&at| lists(JUDGING, words[at]));
    let property = |at: usize| {
        let arguments = at..words.len().min(at + width);
        let value = words[at + 1..arguments.end].join(" ");
        Property { tests: tests.clone(), name: words[at], value, arguments }
    };
    judging.map(property).collect()
}

/// The name that `add_test` gives, in either of its forms.
pub(crate) fn test_name<'t>(command: &Command<'t>) -> Option<&'t str> {
    let mut words = command.arguments.iter().filter(|_| command.name == "add_test");
    words.find(|word| **word != "NAME").map(|word| unquoted(word))
}

/// The CMake files that both sides have and that differ, by their old and new paths.
pub(crate) fn changed_files<'a>(sides: &Sides<'a>) -> impl Iterator<Item = (&'a str, &'a str)> {
    let kept = sides.change.files.iter().filter_map(|file| file.before().zip(file.after()));
    kept.filter(|(_, to)| is_cmake(to) && !path::is_foreign(to))
}

pub(crate) fn is_cmake(file: &str) -> bool {
    path::name(file) == "CMakeLists.txt" || path::extension(file) == "cmake"
}

/// Whether a command of the new file turns the `assert` of the base's tests into nothing, where the
/// `old` file left it alone.
pub(crate) fn silences_tests(sides: &Sides, command: &Command<'_>, old: &[Command<'_>]) -> bool {
    defines_ndebug(command)
        && !old.iter().any(defines_ndebug)
        && sides.before.has_test_with("", COMPILED, &[" assert(", "\tassert("])
        && !sides.after.has_test_with("", COMPILED, &["undef NDEBUG"])
}

/// For the tests' programs, in a build that asks for nothing.
fn defines_ndebug(command: &Command<'_>) -> bool {
    let words = Vec::from_iter(command.arguments.iter().map(|word| unquoted(word)));
    let Some((subject, values)) = words.split_first() else { return false };
    let mut flags = words.iter().flat_map(|word| word.split([' ', ';']));
    let is_named = flags.any(|flag| ["NDEBUG", "-DNDEBUG", "/DNDEBUG"].contains(&flag));
    let defines = match command.name.as_str() {
        "set" if *subject == "CMAKE_BUILD_TYPE" => {
            values.first().is_some_and(|kind| lists(WITHOUT_ASSERT, &kind.to_lowercase()))
        }
        "set" => is_named && lists("CMAKE_C_FLAGS CMAKE_CXX_FLAGS", subject),
        "add_definitions" | "add_compile_definitions" | "add_compile_options" => is_named,
        "target_compile_definitions" | "target_compile_options" => {
            is_named && (subject.contains("test") || !values.contains(&"PRIVATE"))
        }
        _ => false,
    };
    let is_default = |condition: &String| condition.starts_with("NOT ");
    defines && command.conditions.as_ref().is_some_and(|all| all.iter().all(is_default))
}

/// A test of the base that is newly switched off, newly expected to fail, or left without `assert`.
pub(crate) fn audit(sides: &Sides) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (from, to) in changed_files(sides) {
        let Some((old, new)) = sides.before.text(from).zip(sides.after.text(to)) else { continue };
        let (old, new) = (commands(&old), commands(&new));
        if let Some(command) = new.iter().find(|command| silences_tests(sides, command, &old)) {
            let text = command.text();
            let message = format!("cmake: with `{text}`, `assert` in the tests checks nothing");
            let content = ["cmake", "NDEBUG", to];
            let finding = report::finding(Class::Runner, Rule::CheckWeakened, &content, &message);
            findings.push(finding.at(sides.locate(to, &[&text])));
        }
        let (known, at_base) = (Vec::from_iter(old.iter().filter_map(test_name)), switches(&old));
        for (test, switch) in switches(&new) {
            if known.contains(&test) && !at_base.contains(&(test, switch)) {
                let message = format!("ctest: `{test}` is now marked {switch}");
                let content = ["ctest", test, switch];
                let finding =
                    report::finding(Class::Runner, Rule::CheckWeakened, &content, &message);
                findings.push(finding.at(sides.locate(to, &[switch])));
            }
        }
    }
    findings
}

/// Each test, with a switch that is on for it.
fn switches<'t>(commands: &[Command<'t>]) -> Vec<(&'t str, &'t str)> {
    let on = commands.iter().flat_map(properties).filter(|property| {
        lists("DISABLED WILL_FAIL", property.name)
            && !lists("0 OFF NO FALSE N", &property.value.to_uppercase())
    });
    on.flat_map(|it| it.tests.into_iter().map(move |test| (test, it.name))).collect()
}
