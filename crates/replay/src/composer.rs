//! Gathers the edits of a replay, file by file, with the tests that each can touch.

use std::collections::{BTreeMap, BTreeSet};

use truegreen_core::facts::Role;
use truegreen_syntax::role;

use crate::adapt::Adapter;
use crate::aside::{Aside, Compiled, can_compile};
use crate::layout::{Layout, Returning};
use crate::moves::{Moves, Side};
use crate::need::{self, Need};
use crate::rust::graft::{Host, graft};
use crate::source::{Language, listed};
use crate::{Edit, Reach, Replay, beam, doctests, paths, rust};

/// Code in these folders is the input of tests, and is put back as it was.
const SAMPLE_FOLDERS: &str = "testdata test_data test-data __snapshots__ snapshots resources";

struct Composer<'a> {
    moves: &'a Moves<'a>,
    edits: BTreeMap<String, Edit>,
    bases: BTreeMap<String, String>,
    aside: Aside,
    /// The greatest need of any file.
    need: Need,
    reached: BTreeSet<String>,
    /// Those of them whose helpers other files may use.
    used: BTreeSet<String>,
}

pub(crate) fn compose(moves: &Moves, layout: &Layout) -> Option<Replay> {
    let (edits, bases, aside, need, reached, used) = Default::default();
    let mut composer = Composer { moves, edits, bases, aside, need, reached, used };
    let left_behind =
        layout.returning.iter().filter_map(|file| file.new.filter(|new| *new != file.replay));
    for path in
        left_behind.chain(layout.added.iter().copied()).filter(|it| !layout.needed.contains(it))
    {
        composer.take_away(path);
    }
    layout.added.iter().for_each(|path| composer.weigh_added(path, layout));
    layout.returning.iter().for_each(|file| composer.put_back(file));
    let successors: BTreeSet<&str> = layout.returning.iter().filter_map(|it| it.new).collect();
    let grafts = graft(moves, |path| {
        moves.places.contains_key(path)
            || composer.edits.contains_key(path)
            || layout.needed.contains(path)
            || successors.contains(path)
    });
    grafts.hosts.into_iter().for_each(|host| composer.take_in(host));
    composer.put_back_doctests();
    (composer.need != Need::Nothing || grafts.has_strays).then(|| composer.finish())
}

/// The source file at `path` with the base's doctests or EUnit tests, if it has lost any.
fn with_tests_of(moves: &Moves, base: &str, path: &str) -> Option<String> {
    if beam::has_tests(moves.before, base) {
        return beam::restored(base, &moves.before.text(base)?, &moves.after.text(path)?);
    }
    doctests::are_in(moves.before, base).then(|| doctests::restored(moves, base, path))?
}

impl Composer<'_> {
    fn take_away(&mut self, path: &str) {
        if crate::listed::is_required(path, self.moves.after) {
            let stand_in = crate::listed::stand_in(path, self.moves.after);
            return self.edits.extend(stand_in.map(|text| (path.to_owned(), Edit::Write(text))));
        }
        let is_listed = rust::modules::is_listed_target(path, self.moves.after);
        let edit = if is_listed { Edit::Write("fn main() {}\n".to_owned()) } else { Edit::Remove };
        self.edits.insert(path.to_owned(), edit);
    }

    fn weigh_added(&mut self, path: &str, layout: &Layout) {
        match need::snapshot_owner(path) {
            Some(owner) if layout.added.contains(&&*owner) => {}
            Some(owner) => self.note(&owner, Need::File),
            None => self.note(path, need::of_added(path, self.moves.after.text(path).as_deref())),
        }
    }

    fn put_back(&mut self, Returning { base, replay, new }: &Returning) {
        let moves = self.moves;
        let written = moves.before.text(base);
        let current = new.and_then(|new| moves.after.text(new));
        let is_code = Language::of_code(base).is_some()
            && !base.split('/').any(|it| listed(SAMPLE_FOLDERS, it));
        let adapted = written.as_ref().filter(|_| is_code).map(|text| {
            let successor = new.and_then(|new| moves.source(Side::After, new));
            Adapter { moves, base, replay, successor: successor.as_ref() }.file(text)
        });
        let need = match (&adapted, need::snapshot_owner(replay)) {
            (_, Some(_)) => Need::File,
            (Some(_), _) if *new == Some(replay) && adapted == current => Need::Nothing,
            (Some(_), _) if new.is_some() && current.is_none() => Need::Everything,
            (Some(text), _) if *new == Some(replay) => {
                need::of_restored(base, text, current.as_deref())
            }
            (Some(text), _) => need::of_restored(base, text, current.as_deref()).max(Need::File),
            (None, _) => Need::Everything,
        };
        self.note(&need::snapshot_owner(replay).unwrap_or(replay.clone()), need);
        let text = adapted.map(|text| rust::lenient(replay, &text).unwrap_or(text));
        if let Some((text, base_text)) =
            text.clone().zip(written.clone()).filter(|_| can_compile(base))
        {
            let file =
                Compiled { text, base_path: (*base).to_owned(), base_text, is_inline: false };
            self.aside.files.insert(replay.clone(), file);
        }
        let changed = text.filter(|text| Some(text) != written.as_ref());
        self.edits
            .insert(replay.clone(), changed.map_or(Edit::Restore((*base).to_owned()), Edit::Write));
        self.bases.insert(replay.clone(), (*base).to_owned());
    }

    fn put_back_doctests(&mut self) {
        let moves = self.moves;
        for (base, path) in moves.change.files.iter().filter_map(|it| it.before().zip(it.after())) {
            if !role(base).is_for_tests()
                && !self.edits.contains_key(path)
                && let Some(text) = with_tests_of(moves, base, path)
            {
                self.note(path, Need::File);
                self.edits.insert(path.to_owned(), Edit::Write(text));
            }
        }
    }

    fn take_in(&mut self, Host { path, base, text, need }: Host) {
        self.note(&path, need);
        let base_text =
            base.as_ref().and_then(|base| self.moves.before.text(base)).unwrap_or_default();
        self.bases.extend(base.clone().map(|base| (path.clone(), base)));
        let base_path = base.unwrap_or(path.clone());
        let file = Compiled { text: text.clone(), base_path, base_text, is_inline: true };
        self.aside.files.insert(path.clone(), file);
        self.edits.insert(path, Edit::Write(text));
    }

    fn note(&mut self, path: &str, need: Need) {
        self.need = self.need.max(need);
        self.used.extend((need == Need::Users).then(|| path.to_owned()));
        if need != Need::Nothing {
            self.reached.insert(path.to_owned());
        }
    }

    fn finish(mut self) -> Replay {
        let moves = self.moves;
        let kept = moves.change.files.iter().filter_map(|file| file.before().zip(file.after()));
        for (from, to) in kept.filter(|(from, _)| !moves.places.contains_key(*from)) {
            self.bases.entry(to.to_owned()).or_insert(from.to_owned());
        }
        if self.need != Need::Everything {
            self.reached
                .extend(need::users(&self.used, moves.after).into_iter().map(str::to_owned));
        }
        self.shelve_neighbours();
        let Self { edits, bases, aside, need, reached, .. } = self;
        let holds_tests = |path: &String| match edits.get(path) {
            Some(Edit::Remove) => false,
            Some(_) => true,
            None => moves.after.contains(path),
        };
        let files = reached.into_iter().filter(holds_tests).collect();
        let reach = if need == Need::Everything { Reach::Everything } else { Reach::Files(files) };
        Replay { edits, reach, bases, aside }
    }

    /// Unchanged tests stop compiling too when a helper of theirs is set aside.
    fn shelve_neighbours(&mut self) {
        let after = self.moves.after;
        let mut edited: BTreeMap<Option<Language>, BTreeSet<&str>> = BTreeMap::new();
        for path in self.aside.files.keys() {
            edited.entry(Language::of_code(path)).or_default().insert(paths::folder(path));
        }
        let is_near = |path: &&String| {
            let language = Language::of_code(path);
            edited.get(&language).is_some_and(|folders| {
                self.need == Need::Everything
                    || self.reached.contains(*path)
                    || language == Some(Language::Go) && folders.contains(paths::folder(path))
            })
        };
        let mut shelved = Vec::new();
        for path in
            after.paths().iter().filter(is_near).filter(|path| !self.edits.contains_key(*path))
        {
            let is_inline =
                role(path) == Role::Source && Language::of_code(path) == Some(Language::Rust);
            let text = (is_inline || role(path).is_for_tests()).then(|| after.text(path)).flatten();
            let Some(text) = text.filter(|text| !is_inline || text.contains("test")) else {
                continue;
            };
            let base_path = self.bases.get(path).unwrap_or(path).clone();
            let base_text = self.moves.before.text(&base_path).unwrap_or_default();
            shelved.push((path.clone(), Compiled { text, base_path, base_text, is_inline }));
        }
        self.aside.files.extend(shelved);
    }
}
