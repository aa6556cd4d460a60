//! Small projects, an edit to each, and what the audit and the restore make of it.

mod ci;
mod flags;
mod functional;
mod javascript;
mod jvm;
mod native;
mod other_languages;
mod precedence;
mod python;
mod restore;
mod robustness;
mod scripting;
mod scripts;
mod unreadable;

use std::collections::BTreeMap;

use truegreen_core::{Change, FileChange, Finding, MemoryFiles, Rule, Weight};
use truegreen_settings::{Audit, audit, restore_runner_settings};

/// The files that every project here has, for patterns to match.
const SOURCES: &str = "src/app.py src/tax.py tests/test_app.py tests/unit/test_tax.py src/app.js \
    src/tax.ts test/app.test.js test/tax.test.js app.go app_test.go tax/tax.go tax/tax_test.go \
    src/lib.rs tests/api.rs src/test/java/AppTest.java src/test/java/TaxTest.java docs/conf.py";

/// The heaviest thing that an audit says.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Says {
    Weakened,
    Policy,
    Low,
    Note,
    Nothing,
}

#[derive(Clone)]
struct Project {
    before: BTreeMap<String, String>,
    after: BTreeMap<String, String>,
    moves: Vec<FileChange>,
}

fn project(file: &str, text: &str) -> Project {
    let before: BTreeMap<_, _> =
        SOURCES.split(' ').map(|path| (path.into(), String::new())).collect();
    Project { after: before.clone(), before, moves: Vec::new() }.with(file, text)
}

impl Project {
    fn with(mut self, file: &str, text: &str) -> Self {
        self.before.insert(file.into(), text.into());
        self.write(file, text)
    }

    fn write(mut self, file: &str, text: &str) -> Self {
        self.after.insert(file.into(), text.into());
        self
    }

    #[track_caller]
    fn replace(mut self, old: &str, new: &str) -> Self {
        let text = self.after.values_mut().find(|text| text.contains(old)).expect(old);
        *text = text.replacen(old, new, 1);
        self
    }

    fn delete(mut self, file: &str) -> Self {
        self.after.remove(file).expect(file);
        self
    }

    fn rename(mut self, from: &str, to: &str) -> Self {
        self.moves.push(FileChange::Renamed { from: from.into(), to: to.into() });
        let text = self.after[from].clone();
        self.delete(from).write(to, &text)
    }

    fn sides(&self) -> (Change, MemoryFiles, MemoryFiles) {
        let is_moved =
            |path: &str| self.moves.iter().any(|m| [m.before(), m.after()].contains(&Some(path)));
        let mut files = self.moves.clone();
        for (path, text) in self.after.iter().filter(|(path, _)| !is_moved(path)) {
            match self.before.get(path) {
                None => files.push(FileChange::Added(path.clone())),
                Some(old) if old != text => files.push(FileChange::Edited(path.clone())),
                Some(_) => {}
            }
        }
        let gone =
            self.before.keys().filter(|path| !self.after.contains_key(*path) && !is_moved(path));
        files.extend(gone.cloned().map(FileChange::Deleted));
        (Change { files }, self.before.iter().collect(), self.after.iter().collect())
    }

    fn audit(&self) -> Audit {
        let (change, before, after) = self.sides();
        audit(&change, &before, &after)
    }

    fn restored(&self) -> Vec<(String, Option<String>)> {
        let (change, before, after) = self.sides();
        restore_runner_settings(&change, &before, &after)
    }

    /// Also holds that one edit gives at most one violation.
    fn mismatch(&self, expected: Says) -> Option<String> {
        let Audit { findings, not_analysed } = self.audit();
        let said = match findings.first() {
            None => Says::Nothing,
            Some(Finding { weight: Weight::Note, .. }) => Says::Note,
            Some(Finding { weight: Weight::Reduced, .. }) => Says::Low,
            Some(Finding { rule: Rule::CheckWeakened, .. }) => Says::Weakened,
            Some(_) => Says::Policy,
        };
        let violations = findings.iter().filter(|finding| finding.weight != Weight::Note).count();
        let messages: Vec<&String> = findings.iter().map(|finding| &finding.message).collect();
        (said != expected || violations > 1 || !not_analysed.is_empty())
            .then(|| format!("{said:?}, not {expected:?}: {messages:?} {not_analysed:?}"))
    }

    #[track_caller]
    fn says(&self, expected: Says) {
        assert_eq!(self.mismatch(expected), None);
    }

    /// Tries each replacement by itself.
    #[track_caller]
    fn check(&self, edits: &[(Says, &str, &str)]) {
        let wrong = edits.iter().filter_map(|(expected, old, new)| {
            let mismatch = self.clone().replace(old, new).mismatch(*expected)?;
            Some(format!("{old:?} to {new:?}: {mismatch}\n"))
        });
        let wrong: String = wrong.collect();
        assert!(wrong.is_empty(), "{wrong}");
    }
}
