//! Restores the tests that a CMake file declared, and how CTest judged them.
//!
//! What went missing is added at the file's end, where CMake itself can tell whether it is still
//! missing: the change may have moved it into a loop or a function.

use std::ops::Range;

use super::Draft;
use crate::ctest::{DISCOVERERS, is_cmake, properties, silences_tests, test_name};
use crate::path;
use crate::read::cmake::{Command, commands, unquoted};
use crate::value::lists;

/// Commands whose first argument is the target that they set up.
const OF_A_TARGET: &str = "add_executable set_target_properties add_dependencies";

pub(super) fn restore(draft: &mut Draft, from: &str, to: &str) -> Option<()> {
    let (base, text) = (draft.sides.before.text(from)?, draft.text(to)?);
    let touched = draft.sides.change.paths().filter(|file| is_cmake(file));
    let all_new = Vec::from_iter(touched.filter_map(|file| draft.sides.after.text(file)));
    let lists = Lists {
        old: commands(&base),
        new: commands(&text),
        anywhere: all_new.iter().flat_map(|text| commands(text)).collect(),
        moves: Vec::from_iter(
            draft.sides.change.moves().map(|(old, new)| [old, new].map(path::name)),
        ),
        folder: path::folder(from),
    };
    let mut restored = text.clone();
    let edits = lists.new.iter().rev().filter_map(|command| {
        let is_dropped = silences_tests(draft.sides, command, &lists.old);
        is_dropped
            .then(|| (command.span.clone(), String::new()))
            .or_else(|| lists.as_it_was(command))
    });
    for (span, source) in edits {
        restored.replace_range(span, &source);
    }
    let missing = String::from_iter(lists.old.iter().filter_map(|command| lists.missing(command)));
    if !missing.is_empty() {
        restored += &format!("\ncmake_policy(SET CMP0064 NEW)\n{missing}");
    }
    draft.set(to, Some(restored));
    Some(())
}

/// A condition, and the command to run if it holds.
type Guarded = (String, String);

struct Lists<'t> {
    old: Vec<Command<'t>>,
    new: Vec<Command<'t>>,
    /// The commands of every CMake file that the change left different.
    anywhere: Vec<Command<'t>>,
    /// The old and new name of each file that moved.
    moves: Vec<[&'t str; 2]>,
    folder: &'t str,
}

fn subject<'t>(command: &Command<'t>) -> &'t str {
    let mut words = command.arguments.iter().filter(|word| **word != "TARGET");
    words.next().map_or("", |word| unquoted(word))
}

fn is_among(command: &Command<'_>, others: &[Command<'_>]) -> bool {
    others.iter().any(|other| other.is(command) && other.conditions == command.conditions)
}

impl<'t> Lists<'t> {
    /// The edit that takes a new or altered command back to what the base said of its tests.
    fn as_it_was(&self, command: &Command<'t>) -> Option<(Range<usize>, String)> {
        (!self.old.iter().any(|old| old.is(command))).then_some(())?;
        let namesakes = || self.old.iter().filter(|old| old.name == command.name);
        let only =
            |mut found: Vec<&'_ Command<'t>>| found.pop().filter(|_| found.is_empty()).cloned();
        let source = if let Some(name) = test_name(command) {
            let old = only(namesakes().filter(|old| test_name(old) == Some(name)).collect())?;
            Some(self.adapted(&old)).filter(|_| !name.contains('$') && self.can_run(&old))?
        } else if lists(DISCOVERERS, &command.name) {
            only(namesakes().filter(|old| subject(old) == subject(command)).collect())?.text()
        } else {
            self.without_new_properties(command)?
        };
        (source != command.text()).then(|| (command.span.clone(), source))
    }

    fn without_new_properties(&self, command: &Command<'t>) -> Option<String> {
        let at_base = Vec::from_iter(self.old.iter().flat_map(properties));
        let is_added = |test: &&str| {
            self.new.iter().filter_map(test_name).any(|name| name == *test && !name.contains('$'))
                && self.old.iter().filter_map(test_name).all(|name| name != *test)
        };
        let mut new = properties(command);
        new.retain(|own| {
            let had_it = |test: &&str| {
                at_base.iter().any(|old| {
                    (old.name, &old.value) == (own.name, &own.value) && old.tests.contains(test)
                })
            };
            !own.tests.iter().all(|test| is_added(test) || had_it(test))
        });
        let mut kept = command.clone();
        new.iter().rev().for_each(|property| _ = kept.arguments.drain(property.arguments.clone()));
        let is_empty = kept.arguments.last().is_some_and(|word| word.starts_with("PROPERT"));
        new.first().map(|_| if is_empty { String::new() } else { kept.text() })
    }

    /// What stands in for a command of the base that concerns tests and is no longer there.
    fn missing(&self, command: &Command<'t>) -> Option<String> {
        let conditions = command.conditions.as_ref().filter(|_| !is_among(command, &self.new))?;
        let is_in = |others: &[Command<'_>]| others.iter().any(|other| other.is(command));
        let has_moved = is_in(&self.anywhere) && !is_in(&self.new);
        (!has_moved).then_some(())?;
        let (guard, source) = match command.name.as_str() {
            "add_test" => self.test(command)?,
            name if lists(DISCOVERERS, name) => self.discovery(command)?,
            name if lists(OF_A_TARGET, name) || name.starts_with("target_") => {
                self.target(command)?
            }
            _ => {
                let tests = properties(command).into_iter().next()?.tests;
                let guards = Vec::from_iter(tests.iter().map(|test| format!("TEST \"{test}\"")));
                (guards.join(" AND "), command.text())
            }
        };
        let guards = conditions.iter().chain([&guard]).map(|guard| format!("if({guard})\n"));
        let ends = "endif()\n".repeat(conditions.len() + 1);
        Some(format!("{}{source}\n{ends}", String::from_iter(guards)))
    }

    fn test(&self, command: &Command<'t>) -> Option<Guarded> {
        let name = test_name(command)?;
        let is_same = |new: &Command<'_>| {
            test_name(new) == Some(name) && new.conditions == command.conditions
        };
        (self.can_run(command) && !self.new.iter().any(is_same))
            .then(|| (format!("NOT TEST \"{name}\""), self.adapted(command)))
    }

    fn discovery(&self, command: &Command<'t>) -> Option<Guarded> {
        let target = self.successor(subject(command));
        let is_same = |new: &Command<'_>| new.name == command.name && subject(new) == target;
        (!self.anywhere.iter().any(is_same)).then(|| {
            (format!("TARGET {target} AND COMMAND {}", command.name), self.adapted(command))
        })
    }

    /// A program that went comes back whole. One that stayed gets back its test files.
    fn target(&self, command: &Command<'t>) -> Option<Guarded> {
        if self.is_lost(subject(command)) {
            return Some(("TRUE".to_owned(), self.adapted(command)));
        }
        let unlisted = Vec::from_iter(self.test_sources(command).filter(|it| !self.is_listed(it)));
        let target = self.successor(subject(command));
        let source = format!("target_sources({target} PRIVATE {})", unlisted.join(" "));
        (!unlisted.is_empty()).then(|| (format!("TARGET {target}"), source))
    }

    fn test_sources(&self, command: &Command<'t>) -> impl Iterator<Item = &'t str> {
        let has_sources = lists("add_executable target_sources", &command.name);
        command.arguments.iter().copied().filter(move |word| {
            let file = path::join(self.folder, unquoted(word));
            has_sources
                && lists("c cc cpp cxx", path::extension(&file))
                && path::serves_tests(&file)
        })
    }

    /// Whether a command still names a file of the base, under the name that it has now.
    fn names(&self, command: &Command<'_>, file: &str) -> bool {
        let old = path::name(unquoted(file));
        let now = self.moves.iter().find(|[from, _]| *from == old).map_or(old, |[_, to]| to);
        command.arguments.iter().any(|word| path::name(unquoted(word)) == now)
    }

    fn is_listed(&self, file: &str) -> bool {
        self.anywhere.iter().any(|command| self.names(command, file))
    }

    fn program(&self, target: &str) -> Option<&Command<'t>> {
        self.old.iter().find(|old| old.name == "add_executable" && subject(old) == target)
    }

    fn is_named(&self, word: &str) -> bool {
        self.anywhere.iter().any(|new| new.arguments.iter().any(|own| unquoted(own) == word))
    }

    /// Whether a test program went, and none of its sources serves another.
    fn is_lost(&self, target: &str) -> bool {
        let sources =
            Vec::from_iter(self.program(target).into_iter().flat_map(|it| self.test_sources(it)));
        let is_computed =
            |new: &Command<'_>| new.name == "add_executable" && new.conditions.is_none();
        !(sources.is_empty()
            || self.is_named(target)
            || sources.iter().any(|file| self.is_listed(file))
            || self.anywhere.iter().any(|new| is_computed(new) && !is_among(new, &self.old)))
    }

    /// The name that a program has now: that of the one with its first source.
    fn successor(&self, target: &'t str) -> &'t str {
        let programs = || self.anywhere.iter().filter(|new| new.name == "add_executable");
        let gone = self.program(target).filter(|_| programs().all(|new| subject(new) != target));
        let source =
            gone.and_then(|old| self.test_sources(old).next().or(old.arguments.get(1).copied()));
        source.and_then(|file| programs().find(|new| self.names(new, file))).map_or(target, subject)
    }

    /// False if it runs a program of the base that the replay will not have.
    fn can_run(&self, test: &Command<'t>) -> bool {
        let programs = test.arguments.iter().skip(2).filter(|word| self.program(word).is_some());
        programs.into_iter().all(|it| self.is_named(self.successor(it)) || self.is_lost(it))
    }

    /// A command of the base, with the new names of its programs. A test keeps its own.
    fn adapted(&self, command: &Command<'t>) -> String {
        let own = match test_name(command) {
            Some(_) => 1 + usize::from(command.arguments[0] == "NAME"),
            None => 0,
        };
        let words = command.arguments.iter().enumerate().map(|(at, word)| {
            let inner = word.strip_prefix("$<TARGET_FILE:").and_then(|it| it.strip_suffix('>'));
            let target = inner.unwrap_or(word);
            if at < own { (*word).to_owned() } else { word.replace(target, self.successor(target)) }
        });
        format!("{}({})", command.name, words.collect::<Vec<_>>().join(" "))
    }
}
