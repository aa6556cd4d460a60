//! Gathers the facts of a change, reading an unchanged file only when a rule needs it.

mod data;
mod helpers;
mod modules;
pub(crate) mod parallel;
mod reach;
mod witnesses;

use std::collections::HashSet;

use truegreen_core::facts::{CodeChange, FileFacts, FilePair, Gap, Role, Span};
use truegreen_core::paths::folder;
use truegreen_core::{Change, FileChange, Files};

use self::reach::Directory;
use crate::facts::facts;
use crate::language::Language;
use crate::role::role;
use crate::unit::Unit;

/// One changed file, before and after.
type Sides = [Option<Unit>; 2];

/// The facts of one file on its own. `None` if its language is not one that is analysed.
pub fn analyse(path: &str, text: &str) -> Option<FileFacts> {
    Some(facts(&Unit::parse(path, role(path), text.to_owned())?, &[], &mut Vec::new()))
}

/// All that the audit needs to know of a change.
pub fn gather(change: &Change, before: &dyn Files, after: &dyn Files) -> CodeChange {
    let mut gaps = Vec::new();
    let changed = parsed(change, [before, after], &mut gaps);
    let shelf = helpers::unchanged(&changed, change, after);
    let side = |side: usize| changed.iter().flat_map(move |sides| &sides[side]).chain(&shelf);
    let [old, new] = [0, 1].map(|index| directory(side(index)));
    let jobs: Vec<_> = changed.iter().flat_map(|[was, is]| [(was, &old), (is, &new)]).collect();
    let results = parallel::map(&jobs, |(unit, side)| {
        let mut gaps = Vec::new();
        (unit.as_ref().map(|unit| facts(unit, &helpers::related(unit, side), &mut gaps)), gaps)
    });
    let (results, unfinished): (Vec<_>, Vec<_>) = results.into_iter().unzip();
    gaps.extend(unfinished.concat());
    let mut files: Vec<FilePair> =
        in_pairs(results).map(|[before, after]| FilePair { before, after }).collect();
    modules::add_dropped(&changed, after, &mut files);
    gaps.dedup();
    let data = data::rewritten(change, before, after);
    let mut code = CodeChange { files, data, not_analysed: gaps, ..CodeChange::default() };
    code.samples = witnesses::samples(&code, change, after);
    let found = witnesses::find(&code, change, after).into_iter();
    let found: Vec<Sides> = found.map(|unit| [None, Some(unit)]).collect();
    let their_helpers = helpers::unchanged(&found, change, after);
    let in_sight = directory(side(1).chain(&their_helpers));
    let witness = |unit| facts(unit, &helpers::related(unit, &in_sight), &mut Vec::new());
    code.witnesses = found.iter().flatten().flatten().map(witness).collect();
    code
}

fn directory<'a>(units: impl Iterator<Item = &'a Unit>) -> Directory<'a, &'a Unit> {
    Directory::new(units.map(|unit| (unit.path.as_str(), unit)))
}

/// The changed files that are analysed.
fn parsed(change: &Change, trees: [&dyn Files; 2], gaps: &mut Vec<Gap>) -> Vec<Sides> {
    let wanted = change.files.iter().map(|file| roles(file, gaps));
    let wanted = wanted.filter(|sides| sides.iter().any(Option::is_some));
    let jobs: Vec<_> = wanted.flat_map(|sides| sides.into_iter().zip(trees)).collect();
    let results =
        parallel::map(&jobs, |(side, files)| side.map(|(path, role)| load(path, role, *files)));
    let readable =
        in_pairs(results).filter_map(|[was, is]| match (was.transpose(), is.transpose()) {
            (Ok(was), Ok(is)) => {
                gaps.extend(is.iter().flat_map(first_gap));
                Some([was, is])
            }
            // What cannot be read is unknown, and must not pass for added or deleted.
            (_, Err(gap)) | (Err(gap), _) => {
                gaps.push(gap);
                None
            }
        });
    readable.collect()
}

/// The path and role of each side of a file, where that side is analysed.
fn roles<'a>(file: &'a FileChange, gaps: &mut Vec<Gap>) -> [Option<(&'a str, Role)>; 2] {
    let was_test = file.before().is_some_and(|path| role(path) == Role::Test);
    [file.before(), file.after()].map(|path| {
        let path = path.filter(|path| !data::is_sample(path))?;
        // A test file that is renamed out of its runner's sight still holds tests.
        let role = Some(role(path))
            .filter(|role| role.is_for_tests() || !was_test)
            .unwrap_or(Role::TestSupport);
        let is_known = Language::of(path).is_some();
        if !is_known && role == Role::Test {
            let why = "tests in a language that the audit does not read";
            gaps.push(Gap { path: path.to_owned(), line: None, why });
        }
        (is_known && role != Role::Other).then_some((path, role))
    })
}

fn load(path: &str, role: Role, files: &dyn Files) -> Result<Unit, Gap> {
    let gap = |why| Gap { path: path.to_owned(), line: None, why };
    let text = files.text(path).ok_or_else(|| gap("binary, or over the limit of 8 MiB"))?;
    Unit::parse(path, role, text).ok_or_else(|| gap("too tangled to parse"))
}

fn first_gap(unit: &Unit) -> Option<Gap> {
    let &(Span { line, .. }, why) = unit.parsed.gaps.first()?;
    Some(Gap { path: unit.path.clone(), line: Some(line), why })
}

fn in_pairs<T>(items: Vec<T>) -> impl Iterator<Item = [T; 2]> {
    let mut items = items.into_iter();
    std::iter::from_fn(move || Some([items.next()?, items.next()?]))
}

/// The number of leading folders that two paths share.
fn closeness(a: &str, b: &str) -> usize {
    a.split('/').zip(b.split('/')).take_while(|(a, b)| a == b).count()
}

fn unchanged_paths<'a>(change: &'a Change, files: &'a dyn Files) -> impl Iterator<Item = &'a str> {
    let changed: HashSet<&str> = change.files.iter().filter_map(FileChange::after).collect();
    files.paths().iter().map(String::as_str).filter(move |path| !changed.contains(path))
}
