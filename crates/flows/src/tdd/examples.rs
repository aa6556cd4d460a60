//! Examples in documentation that run as tests. They stand in files that the implementer may edit.

use truegreen_core::facts::{FileFacts, TestKind};
use truegreen_core::paths::{folder, name};
use truegreen_core::{Files, TestResult, defines};
use truegreen_replay::python_examples;

use super::reading::{Reading, source};
use super::results::Problem;

/// A file whose Python doctests differ.
pub(super) struct Doctests {
    path: String,
    /// The first of its examples that is no longer there.
    lost: Option<String>,
}

impl Doctests {
    pub(super) fn of(path: &str, before: &dyn Files, after: &dyn Files) -> Option<Self> {
        let [old, new] =
            [before, after].map(|side| python_examples(&side.text(path).unwrap_or_default()));
        let lost = old.iter().find(|example| !new.contains(example)).cloned();
        (old != new).then(|| Self { path: path.to_owned(), lost })
    }

    /// Runners name a doctest by the dotted path of what it documents, or by its text file.
    pub(super) fn hold(&self, test: &TestResult) -> bool {
        let module = match name(&self.path).split('.').next().unwrap_or_default() {
            "__init__" => name(folder(&self.path)),
            stem => stem,
        };
        matches!(&test.names[..], [dotted] if dotted.split('.').any(|part| part == module))
    }
}

impl Reading {
    /// The examples that are among the `tests` that ran, and were rewritten. Adding one is free.
    pub(super) fn rewritten_examples(&self, tests: &[&TestResult]) -> Vec<Problem> {
        let run = self.doctests.iter().filter(|file| tests.iter().any(|test| file.hold(test)));
        let python = run.filter_map(|file| Some((&file.path, file.lost.as_deref()?)));

        let bare = |file: &FileFacts, span| file.quote(span).replace(char::is_whitespace, "");
        let now =
            self.code.after().flat_map(|file| file.tests.iter().map(|it| bare(file, it.span)));
        let now: Vec<String> = now.collect();
        let old = self.code.before().flat_map(|file| file.tests.iter().map(move |it| (file, it)));
        let rust = old.filter(|&(file, example)| {
            example.kind == TestKind::Example
                && !now.contains(&bare(file, example.span))
                && tests.iter().any(|test| defines(&source((file, example)), test))
        });
        let rust = rust.map(|(file, example)| (&file.path, file.quote(example.span)));

        let problem = |(path, example)| {
            Problem::new(format!("an example in {path} is a frozen test, and changed"))
                .showing(example)
        };
        python.chain(rust).map(problem).collect()
    }
}
