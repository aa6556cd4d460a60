//! Where the base's files and symbols are in the replay tree, and what they are called there.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

use truegreen_core::facts::{Audit, CodeChange, FileFacts, Rename, Symbol};
use truegreen_core::{Change, FileChange, Files};

use crate::adapt::Renamings;
use crate::source::{Language, Source};
use crate::{imports, paths};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Side {
    Before,
    After,
}

pub(crate) struct Moves<'a> {
    pub(crate) change: &'a Change,
    pub(crate) before: &'a dyn Files,
    pub(crate) after: &'a dyn Files,
    pub(crate) code: &'a CodeChange,
    pub(crate) renames: Vec<Rename>,
    /// Their places, by the file that each symbol was in, and by the name that it had.
    renames_by_file: HashMap<String, Vec<usize>>,
    renames_by_name: HashMap<String, Vec<usize>>,
    /// Where each changed file of the base is now.
    fates: HashMap<&'a str, Option<&'a str>>,
    /// Those files, by the last part of their module's name.
    namesakes: HashMap<String, Vec<&'a str>>,
    /// The first file that the change writes for each module.
    written: BTreeMap<(Option<Language>, String), &'a str>,
    /// The replay path of each changed test file, by its base path.
    pub(crate) places: BTreeMap<String, String>,
    offers: RefCell<HashMap<(Side, String), Names>>,
    vacancies: RefCell<HashMap<String, Option<String>>>,
    pub(crate) renamings: RefCell<BTreeMap<Language, Rc<Renamings>>>,
}

type Names = Rc<BTreeSet<String>>;

/// What became of a name that a module offered at the base.
pub(crate) enum Whereabouts<'a> {
    /// Where the module itself is now, as far as can be told.
    Same,
    Moved {
        path: &'a str,
        name: &'a str,
    },
    Gone,
}

impl<'a> Moves<'a> {
    pub(crate) fn new(
        change: &'a Change,
        [before, after]: [&'a dyn Files; 2],
        code: &'a CodeChange,
        audit: &Audit,
    ) -> Self {
        let mut renames = audit.renames.clone();
        renames.extend(moved_and_rewritten(code, &audit.renames));
        let places = || renames.iter().enumerate();
        let bases = || change.files.iter().filter_map(FileChange::before);
        let written = change.files.iter().rev().filter_map(FileChange::after);
        Self {
            change,
            before,
            after,
            code,
            renames_by_file: grouped(places().map(|(at, it)| (it.old_path.clone(), at))),
            renames_by_name: grouped(places().map(|(at, it)| (it.old_name.clone(), at))),
            renames,
            fates: change.files.iter().filter_map(|it| Some((it.before()?, it.after()))).collect(),
            namesakes: grouped(bases().map(|it| (paths::name(&paths::module(it)).to_owned(), it))),
            written: written.map(|path| (module_of(path), path)).collect(),
            places: BTreeMap::new(),
            offers: RefCell::default(),
            vacancies: RefCell::default(),
            renamings: RefCell::default(),
        }
    }

    /// The changed files of the base whose module's name ends with this part.
    pub(crate) fn changed_modules(&self, last_part: &str) -> &[&'a str] {
        self.namesakes.get(last_part).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn renames_of(&self, name: &str) -> impl Iterator<Item = &Rename> + Clone + use<'_> {
        self.renames_by_name.get(name).into_iter().flatten().map(|&at| &self.renames[at])
    }

    pub(crate) fn renames_from(&self, base: &str) -> impl Iterator<Item = &Rename> {
        self.renames_by_file.get(base).into_iter().flatten().map(|&at| &self.renames[at])
    }

    pub(crate) fn files(&self, side: Side) -> &'a dyn Files {
        if side == Side::Before { self.before } else { self.after }
    }

    pub(crate) fn source(&self, side: Side, path: &str) -> Option<Source> {
        Source::parse(path, &self.files(side).text(path)?)
    }

    /// The replay path of a base file. What is imported from a deleted one may have an heir.
    pub(crate) fn file<'s>(&'s self, base: &'s str) -> Option<&'s str> {
        if let Some(place) = self.places.get(base) {
            return Some(place);
        }
        if self.after.contains(base) {
            return Some(base);
        }
        self.written.get(&module_of(base)).copied().or_else(|| self.heir(base))
    }

    /// The file that a base file was renamed to, or else that took most of its symbols.
    pub(crate) fn heir<'s>(&'s self, base: &'s str) -> Option<&'s str> {
        let followed = self.fates.get(base).copied().flatten().unwrap_or(base);
        if self.after.contains(followed) {
            return Some(followed);
        }
        commonest(self.renames_from(base).map(|rename| rename.new_path.as_str()))
    }

    /// The production files and symbols that changed their place, as paths before and after.
    pub(crate) fn journeys(&self) -> impl Iterator<Item = (&str, &str)> {
        let files =
            self.change.files.iter().filter_map(|file| Some((file.before()?, file.after()?)));
        let symbols = self.renames.iter().map(|rename| (&*rename.old_path, &*rename.new_path));
        files
            .chain(symbols)
            .filter(|(from, to)| from != to && is_production(from) && is_production(to))
    }

    /// Where a folder's production code went, if none of it is left there.
    pub(crate) fn vacated(&self, folder: &str) -> Option<String> {
        let mut known = self.vacancies.borrow_mut();
        known.entry(folder.to_owned()).or_insert_with(|| self.destination(folder)).clone()
    }

    fn destination(&self, folder: &str) -> Option<String> {
        let targets = self.journeys().filter_map(|(from, to)| {
            let is_module = Language::of_code(from) == Some(Language::Rust);
            if is_module && paths::module(from) == folder {
                return Some(paths::module(to));
            }
            let rest = paths::below(folder, paths::folder(from))?;
            let target = paths::folder(to).strip_suffix(rest)?;
            Some(target.trim_end_matches('/').to_owned())
        });
        let target = commonest(targets)?;
        let stays = |path: &String| {
            let is_within = if Language::of_code(path) == Some(Language::Go) {
                paths::folder(path) == folder
            } else {
                paths::below(folder, &paths::module(path)).is_some()
            };
            is_within && is_production(path)
        };
        let all = self.after.paths();
        let from_here = all[all.partition_point(|path| path.as_str() < folder)..].iter();
        (!from_here.take_while(|path| path.starts_with(folder)).any(stays)).then_some(target)
    }

    pub(crate) fn offered(&self, side: Side, path: &str) -> Names {
        let mut offers = self.offers.borrow_mut();
        let read =
            || Rc::new(self.source(side, path).map(|it| imports::offered(&it)).unwrap_or_default());
        offers.entry((side, path.to_owned())).or_insert_with(read).clone()
    }

    /// What became of a name that was imported from a base file.
    pub(crate) fn find<'s>(&'s self, base: &'s str, name: &str) -> Whereabouts<'s> {
        if !self.fates.contains_key(base) || self.places.contains_key(base) {
            return Whereabouts::Same;
        }
        let now = self.file(base);
        let offered = now.map(|path| self.offered(Side::After, path)).unwrap_or_default();
        if offered.contains(name) {
            return Whereabouts::Same;
        }
        let candidates = self.renames_of(name).filter(|rename| {
            rename.owner.is_none() && Language::of_code(&rename.old_path) == Language::of_code(base)
        });
        let was_offered = self.offered(Side::Before, base).contains(name);
        let was_passed_on = |rename: &&Rename| was_offered && offered.contains(&rename.new_name);
        let own = candidates.clone().find(|rename| rename.old_path == base);
        match own.or_else(|| candidates.clone().find(was_passed_on)) {
            Some(Rename { new_name, new_path, .. }) => {
                let path = now.filter(|_| offered.contains(new_name)).unwrap_or(new_path);
                Whereabouts::Moved { path, name: new_name }
            }
            None if now.is_none() || was_offered && !offered.contains("*") => Whereabouts::Gone,
            None => Whereabouts::Same,
        }
    }
}

fn module_of(path: &str) -> (Option<Language>, String) {
    (Language::of_code(path), paths::module(path))
}

fn grouped<T>(items: impl Iterator<Item = (String, T)>) -> HashMap<String, Vec<T>> {
    let mut groups: HashMap<String, Vec<T>> = HashMap::new();
    items.for_each(|(key, item)| groups.entry(key).or_default().push(item));
    groups
}

fn is_production(path: &str) -> bool {
    truegreen_syntax::role(path) == truegreen_core::facts::Role::Source
}

fn commonest<T: Ord>(values: impl Iterator<Item = T>) -> Option<T> {
    let mut counts = BTreeMap::new();
    values.for_each(|value| *counts.entry(value).or_insert(0_usize) += 1);
    counts.into_iter().max_by_key(|(_, count)| *count).map(|(value, _)| value)
}

/// The audit follows a symbol by its body. One that was rewritten on its way still keeps its name.
fn moved_and_rewritten(code: &CodeChange, known: &[Rename]) -> Vec<Rename> {
    let mut arrivals: HashMap<&str, Vec<&str>> = HashMap::new();
    for pair in &code.files {
        for (name, path) in only_in(pair.after.as_ref(), pair.before.as_ref()) {
            arrivals.entry(name).or_default().push(path);
        }
    }
    let left =
        code.files.iter().flat_map(|pair| only_in(pair.before.as_ref(), pair.after.as_ref()));
    let known: BTreeSet<_> = known.iter().map(|it| (&*it.old_name, &*it.old_path)).collect();
    let followed = |(name, from): (&str, &str)| {
        let [to] = arrivals.get(name)?[..] else { return None };
        let is_known = known.contains(&(name, from));
        (!is_known && Language::of_code(from) == Language::of_code(to)).then(|| Rename {
            old_name: name.to_owned(),
            new_name: name.to_owned(),
            old_path: from.to_owned(),
            new_path: to.to_owned(),
            owner: None,
        })
    };
    left.filter_map(followed).collect()
}

/// The top-level names of one file that another lacks, each with the file's path.
fn only_in<'a>(
    file: Option<&'a FileFacts>,
    other: Option<&'a FileFacts>,
) -> Vec<(&'a str, &'a str)> {
    let top_level = |file: Option<&'a FileFacts>| -> BTreeSet<&'a str> {
        let symbols = file.into_iter().flat_map(|file| &file.symbols);
        symbols.filter(|symbol| symbol.owner.is_none()).map(|Symbol { name, .. }| &**name).collect()
    };
    let path = file.map_or("", |file| &file.path);
    top_level(file).difference(&top_level(other)).map(|name| (*name, path)).collect()
}
