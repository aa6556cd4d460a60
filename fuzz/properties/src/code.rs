//! Source code: one file, and a change to several.

use truegreen_core::mutation::Language;
use truegreen_core::{Diagnostic, Files, Location};
use truegreen_replay::{Edit, Replay, compose, inline_tests, python_examples};
use truegreen_syntax::imports::{Graph, Suite};
use truegreen_syntax::{
    analyse, functions, gather, is_generated, mutants, operations, role, trace_go,
};

use crate::input::{Sides, files, text};

/// One file, through all that reads it alone.
pub fn source(bytes: &[u8]) {
    let input = text(bytes);
    let Some((path, text)) = files(&input).next() else { return };
    analyse(path, text);
    operations(path, text);
    is_generated(path, text);
    python_examples(text);
    for range in inline_tests(path, text) {
        assert!(text.get(range).is_some());
    }
    outline(path, text);
    if let Some(language) = Language::of(path) {
        mutate(language, path, text);
    }
}

fn line_count(text: &str) -> u32 {
    text.split(['\n', '\r']).count() as u32
}

fn outline(path: &str, text: &str) {
    for function in functions::outline(path, text).into_iter().flat_map(|it| it.functions) {
        let lines = [1, function.line, function.last_line, line_count(text)];
        assert!(lines.is_sorted() && function.complexity > 0, "{function:?}");
    }
}

fn mutate(language: Language, path: &str, text: &str) {
    let found = mutants::find(path, text, |_| true).unwrap_or_default();
    for mutant in &found {
        assert_ne!(mutant.applied(text), text, "{mutant:?} changes nothing");
        assert!((1..=line_count(text)).contains(&mutant.line), "{mutant:?}");
    }
    let watched = Vec::from_iter(found.iter().filter(|it| it.can_be_watched()).enumerate());
    mutants::wire(language, text, &watched, "runtime");
    if let Some(traced) = (language == Language::Go).then(|| trace_go(text, "at", "")).flatten() {
        assert_eq!(line_count(&traced.text), line_count(text), "every line keeps its number");
    }
}

/// The imports, the audit and the replay of a change.
pub fn change(bytes: &[u8]) {
    let sides = Sides::of(&text(bytes));
    let Sides { change, before, after } = &sides;
    imports(&sides);
    let code = gather(change, before, after);
    let audit = truegreen_audit::audit(&code);
    if let Some(replay) = compose(change, before, after, &code, &audit) {
        set_aside(replay, before);
    }

    let idle = truegreen_audit::audit(&gather(&sides.idle(), before, before));
    assert!(idle.findings.is_empty(), "nothing changed, and yet: {:?}", idle.findings);
}

fn imports(Sides { change, after, .. }: &Sides) {
    let graph = Graph::new(after);
    let paths = || after.paths().iter().map(String::as_str);
    for import in paths().filter_map(|path| graph.imports(path)).flatten() {
        assert!(import.files().iter().all(|file| after.contains(file)));
    }
    let tests = Vec::from_iter(paths().filter(|path| role(path).is_for_tests()));
    let changed = Vec::from_iter(change.files.iter().filter_map(|file| file.after()));
    let reached = graph.reached(&Suite { tests: &tests, setup: &[] }, &changed).tests;
    let is_left_out = |path: &&&str| tests.contains(path) && !reached.contains(path);
    assert_eq!(changed.iter().find(is_left_out), None, "an edited test must run");
}

/// As if a compiler had found fault with every third line.
fn set_aside(mut replay: Replay, before: &dyn Files) {
    let mut errors = Vec::new();
    for (path, edit) in replay.edits() {
        assert!(path.split('/').all(|part| !matches!(part, "" | "..")), "{path} leaves the tree");
        let text = match edit {
            Edit::Remove => continue,
            Edit::Write(text) => text.clone(),
            Edit::Restore(base) => before.text(base).expect("only a base file is restored"),
        };
        let at =
            |line| Diagnostic::new("", true, "not found", Some(Location::new(path, Some(line))));
        errors.extend((1..=line_count(&text)).step_by(3).map(at));
    }
    replay.set_aside(&errors);
}
