//! Production symbols that were renamed or moved, found by comparing their bodies.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use truegreen_core::facts::{
    CodeChange, FileFacts, FilePair, Rename, Role, Symbol, SymbolKind, Token,
};
use truegreen_core::paths;

use crate::pairing::{Pairing, likeness};

/// How alike two bodies must be. Less is asked of a symbol that keeps its file or its name.
const NEAR: f64 = 0.6;
const FAR: f64 = 0.8;
/// For the only symbol that a file lost and the only one that it gained. One edit is much of a short body.
const ALONE: f64 = 0.25;

#[derive(Clone, Copy)]
struct Placed<'a> {
    symbol: &'a Symbol,
    file: &'a FileFacts,
    pair: usize,
}

pub(crate) fn find(code: &CodeChange) -> Vec<Rename> {
    let (mut gone, mut new, mut lone_pairs) = (Vec::new(), Vec::new(), HashSet::new());
    for (pair, files) in code.files.iter().enumerate() {
        let lost = only_in(files.before.as_ref(), files.after.as_ref(), pair);
        let gained = only_in(files.after.as_ref(), files.before.as_ref(), pair);
        lone_pairs.extend((lost.len() == 1 && gained.len() == 1).then_some(pair));
        gone.extend(lost);
        new.extend(gained);
    }
    let score = |from: usize, to: usize| {
        let (old, new) = (gone[from], new[to]);
        let (same_name, same_file) = (old.symbol.name == new.symbol.name, old.pair == new.pair);
        let needed = match same_file && lone_pairs.contains(&old.pair) {
            true => ALONE,
            false if same_name || same_file => NEAR,
            false => FAR,
        };
        let is_telling = same_name || same_file || old.symbol.body.len() > 5;
        let score = likeness(&old.symbol.body, &new.symbol.body);
        (is_telling && score >= needed).then(|| score + f64::from(u8::from(same_name)))
    };
    let mut pairing = Pairing::new(0..gone.len(), 0..new.len(), score);
    if pairing.is_large() {
        let [old, new] = [&gone, &new].map(|side| move |at: usize| side[at]);
        pairing.within(|at| &old(at).symbol.name, |at| &new(at).symbol.name);
        pairing.within(|at| &old(at).symbol.body, |at| &new(at).symbol.body);
        pairing.within(|at| old(at).pair, |at| new(at).pair);
    }
    let renames = pairing.finish().into_iter().map(|(from, to)| Rename {
        old_name: gone[from].symbol.name.clone(),
        new_name: new[to].symbol.name.clone(),
        old_path: gone[from].file.path.clone(),
        new_path: new[to].file.path.clone(),
        owner: new[to].symbol.owner.clone(),
    });
    renames.chain(code.files.iter().flat_map(renamed_fields)).collect()
}

/// A type's fields are known by their order, so one that alone differs was renamed.
fn renamed_fields(files: &FilePair) -> Vec<Rename> {
    let (Some(before), Some(after)) = (&files.before, &files.after) else { return Vec::new() };
    let (old, new) = (fields(before), fields(after));
    let renames = old.iter().filter_map(|(owner, was)| {
        let is = new.get(owner).filter(|is| is.len() == was.len())?;
        let differing: Vec<_> = was.iter().zip(is).filter(|(was, is)| was != is).collect();
        let [(old_name, new_name)] = differing[..] else { return None };
        Some(Rename {
            old_name: (*old_name).to_owned(),
            new_name: (*new_name).to_owned(),
            old_path: before.path.clone(),
            new_path: after.path.clone(),
            owner: Some((*owner).to_owned()),
        })
    });
    renames.collect()
}

fn fields(file: &FileFacts) -> BTreeMap<&str, Vec<&str>> {
    let mut by_owner: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for field in file.symbols.iter().filter(|symbol| symbol.kind == SymbolKind::Field) {
        let Some(owner) = &field.owner else { continue };
        let names = by_owner.entry(owner).or_default();
        if !names.contains(&field.name.as_str()) {
            names.push(&field.name);
        }
    }
    by_owner
}

fn only_in<'a>(
    file: Option<&'a FileFacts>,
    other: Option<&FileFacts>,
    pair: usize,
) -> Vec<Placed<'a>> {
    let Some(file) = file else { return Vec::new() };
    let shared: HashSet<&str> =
        other.iter().flat_map(|other| &other.symbols).map(|s| &*s.name).collect();
    let own = file.symbols.iter().filter(|s| !s.body.is_empty() && !shared.contains(&*s.name));
    own.map(|symbol| Placed { symbol, file, pair }).collect()
}

/// The change with its tests using the new names. Both sides are rewritten, because an unrelated
/// symbol may still go by the old name.
pub(crate) fn applied<'a>(code: &'a CodeChange, renames: &[Rename]) -> Cow<'a, CodeChange> {
    let changed = renames.iter().filter(|rename| rename.old_name != rename.new_name);
    let symbols = changed.map(|rename| (&*rename.old_name, &*rename.new_name));
    // A test may reach a symbol through its module's name.
    let modules = code.files.iter().filter_map(|pair| {
        let (before, after) = pair.before.as_ref().zip(pair.after.as_ref())?;
        let [old, new] = [before, after].map(|file| paths::name(&file.path).split('.').next());
        old.zip(new).filter(|_| before.role == Role::Source && old != new)
    });
    let names: HashMap<&str, Arc<str>> =
        modules.chain(symbols).map(|(old, new)| (old, new.into())).collect();
    if names.is_empty() {
        return Cow::Borrowed(code);
    }
    let renamed = |token: &Token| match token {
        Token::Name(name) => Token::Name(names.get(&**name).unwrap_or(name).clone()),
        other => other.clone(),
    };
    let mut code = code.clone();
    let files =
        code.files.iter_mut().flat_map(|pair| pair.before.iter_mut().chain(&mut pair.after));
    for test in files.flat_map(|file| file.tests.iter_mut().chain(&mut file.helpers)) {
        test.words = test.words.iter().map(renamed).collect();
        let checks = test.conduct.checks.iter_mut();
        let terms = checks.flat_map(|check| [&mut check.subject, &mut check.expected]);
        for token in terms.chain(&mut test.conduct.actions).flat_map(|term| &mut term.0) {
            *token = renamed(token);
        }
    }
    Cow::Owned(code)
}
