//! Puts the base's inline tests and doctests into the new source, in place of the new ones.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};

use truegreen_core::facts::Role;
use truegreen_syntax::role;

use super::inline::{self, Entry};
use super::{LENIENCY, docs};
use crate::adapt::Adapter;
use crate::imports;
use crate::moves::{Moves, Side};
use crate::need::{self, Need};
use crate::source::{Source, is, is_name, names, walk_into};
use crate::splice::Splices;

/// A source file of the new tree that takes tests in or gives them up.
pub(crate) struct Host {
    pub(crate) path: String,
    /// The base file whose tests it holds.
    pub(crate) base: Option<String>,
    pub(crate) text: String,
    pub(crate) need: Need,
}

#[derive(Default)]
pub(crate) struct Grafts {
    pub(crate) hosts: Vec<Host>,
    /// Whether some of the base's tests have no place in the new source.
    pub(crate) has_strays: bool,
}

#[derive(Default)]
struct Draft {
    base: Option<String>,
    splices: Splices,
    need: Need,
}

/// `is_taken` says which files are put back or taken away whole.
pub(crate) fn graft(moves: &Moves, is_taken: impl Fn(&str) -> bool) -> Grafts {
    let is_source =
        |path: &&str| path.ends_with(".rs") && role(path) == Role::Source && !is_taken(path);
    let may_hold_tests = |side, path: &str| {
        let text = moves.files(side).text(path).unwrap_or_default();
        ["test", "```", "~~~"].iter().any(|sign| text.contains(sign))
    };
    let changed = &moves.change.files;
    let hosts: BTreeSet<&str> =
        changed.iter().filter_map(|file| file.after()).filter(is_source).collect();
    let mut has_strays = false;
    let mut drafts: BTreeMap<&str, Draft> = BTreeMap::new();
    // A file's own tests have the first claim on it, before those of a deleted file.
    let (kept, deleted): (Vec<_>, Vec<_>) = changed.iter().partition(|file| file.after().is_some());
    let bases = kept.into_iter().chain(deleted).filter_map(|file| file.before()).filter(is_source);
    for base in bases.filter(|base| may_hold_tests(Side::Before, base)) {
        let Some(old) = moves.source(Side::Before, base) else { continue };
        let host = moves.file(base).filter(|path| hosts.contains(path));
        let new = host.and_then(|host| moves.source(Side::After, host));
        if let Some(host) = host.filter(|_| new.as_ref().is_some_and(|new| is_untouched(&old, new)))
        {
            drafts.entry(host).or_default().base =
                (!inline::ranges(&old).is_empty()).then(|| base.to_owned());
            continue;
        }
        let adapter =
            Adapter { moves, base, replay: host.unwrap_or(base), successor: new.as_ref() };
        let Some(adapted) = Source::parse(base, &adapter.file(&old.text)) else { continue };
        if !inline::ranges(&old).is_empty() {
            match host
                .zip(new.as_ref())
                .filter(|(host, _)| drafts.get(host).is_none_or(|it| it.base.is_none()))
            {
                Some((host, new)) => {
                    let draft = drafts.entry(host).or_default();
                    draft.base = Some(base.to_owned());
                    draft.need = draft.need.max(need(host, Some([&old, &adapted]), new));
                    swap_items(&inline::outline(&adapted), &adapted, new, &mut draft.splices);
                }
                None => has_strays = true,
            }
        }
        has_strays |= !swap_docs(&adapter, [&old, &adapted], &hosts, &mut drafts);
    }
    for host in hosts.into_iter().filter(|host| may_hold_tests(Side::After, host)) {
        let draft = drafts.entry(host).or_default();
        let Some(new) = moves.source(Side::After, host).filter(|_| draft.base.is_none()) else {
            continue;
        };
        let base =
            changed.iter().find(|file| file.after() == Some(host)).and_then(|file| file.before());
        let old = base.and_then(|base| moves.source(Side::Before, base));
        draft.need = draft.need.max(need(host, None, &new));
        let before = old.as_ref().map(inline::outline).unwrap_or_default();
        swap_items(&before, old.as_ref().unwrap_or(&new), &new, &mut draft.splices);
    }
    let finished = |(path, Draft { base, splices, need }): (&str, Draft)| {
        let text = splices.apply(&moves.after.text(path)?);
        Some(Host { path: path.to_owned(), base, text, need })
    };
    let edited = drafts.into_iter().filter(|(_, draft)| !draft.splices.is_empty());
    Grafts { hosts: edited.filter_map(finished).collect(), has_strays }
}

/// The usual case, in which nothing has to be adapted.
fn is_untouched(old: &Source, new: &Source) -> bool {
    let tests = |source: &Source| -> Vec<String> {
        let items = inline::ranges(source).into_iter().map(|range| source.text[range].to_owned());
        let examples =
            docs::all(source).into_iter().map(|doc| docs::examples(&doc.text()).concat().concat());
        items.chain(examples.filter(|text| !text.is_empty())).collect()
    };
    tests(old) == tests(new)
}

/// `old` is the base file as it was written, and with the new names.
fn need(path: &str, old: Option<[&Source; 2]>, new: &Source) -> Need {
    let texts = |source: &Source, keep: &dyn Fn(&Entry) -> bool| -> String {
        let entries = inline::outline(source).into_iter().filter(|it| it.is_for_tests && keep(it));
        entries.map(|entry| format!("{}\n", &source.text[entry.item.range()])).collect()
    };
    let all = |source: &Source| texts(source, &|_| true);
    let shared = |source: &Source| {
        texts(source, &|Entry { item, .. }| {
            let text = source.quote(item.node);
            let is_closed =
                is(item.node, "mod_item") && text.ends_with('}') && !text.contains("pub");
            !is_closed && !inline::is_test(source, item)
        })
    };
    let versions = old.map_or(vec![String::new()], |old| old.map(all).to_vec());
    if versions.iter().any(|was| need::only_gains_tests(path, was, &all(new))) {
        Need::Nothing
    } else if old.map(|[old, _]| shared(old)).unwrap_or_default() == shared(new) {
        Need::File
    } else {
        Need::Everything
    }
}

fn swap_items(before: &[Entry], old: &Source, new: &Source, splices: &mut Splices) {
    let now = inline::outline(new);
    let outside_tests = |entry: &Entry| {
        inline::attributes(new, &entry.item)
            .into_iter()
            .find(|(it, _)| it == "cfg(not(test))")
            .map(|(_, node)| node.byte_range())
    };
    let production = production_words(new);
    let mut leaving: Vec<&Entry> = Vec::new();
    for entry in now.iter().filter(|entry| entry.is_for_tests) {
        let twin = now.iter().filter(|it| it.key == entry.key).find_map(outside_tests);
        let at_base =
            |for_tests| before.iter().any(|it| it.key == entry.key && it.is_for_tests == for_tests);
        let stays = match twin {
            _ if at_base(true) => false,
            // The base's tests knew no stand-in, so they are to see the real item.
            Some(condition) => {
                splices.blank(condition);
                false
            }
            None => {
                at_base(false)
                    || !inline::is_test(new, &entry.item) && serves(new, entry, &production)
            }
        };
        leaving.extend((!stays).then_some(entry));
    }
    for entry in before.iter().filter(|entry| entry.is_for_tests) {
        let is_namesake =
            |it: &&Entry| it.key == entry.key && !it.is_for_tests && outside_tests(it).is_none();
        let namesake = now.iter().find(is_namesake);
        let holds_tests =
            inline::is_test(old, &entry.item) || old.quote(entry.item.node).contains("test]");
        if namesake.is_some() && !holds_tests {
            continue; // It is production code now.
        }
        let counterpart =
            leaving.iter().position(|it| it.key == entry.key).map(|index| leaving.remove(index));
        let takes_attributes = !is(entry.item.node, "macro_invocation expression_statement");
        let leniency = if takes_attributes { format!("#[{LENIENCY}] ") } else { String::new() };
        let (above, own) = old.text[entry.item.range()]
            .split_at(entry.item.node.start_byte() - entry.item.range().start);
        let (text, row) = (format!("{above}{leniency}{own}"), entry.item.rows().start);
        match (counterpart.or(namesake), opening(entry, above, &now, new)) {
            (Some(replaced), _) => splices.place(replaced.item.range(), text, row),
            (None, Some(at)) => splices.place(at..at, format!("{text}\n"), row),
            (None, None) => {}
        }
    }
    leaving.into_iter().for_each(|entry| splices.blank(entry.item.range()));
}

/// Where an item goes that replaces none: last in its container, or first if it defines macros.
fn opening(entry: &Entry, attributes: &str, now: &[Entry], new: &Source) -> Option<usize> {
    let (_, around) = entry.key.split_last()?;
    let is_sibling = |it: &&Entry| it.key.split_last().is_some_and(|(_, theirs)| theirs == around);
    if is(entry.item.node, "macro_definition") || attributes.contains("macro_use") {
        let first =
            now.iter().filter(is_sibling).find(|it| !is(it.item.node, "inner_attribute_item"));
        return first.map(|first| first.item.range().start);
    }
    if around.is_empty() {
        return Some(new.text.len());
    }
    let body = now.iter().find(|it| it.key == around)?.item.node.child_by_field_name("body")?;
    Some(body.end_byte() - 1)
}

/// Whether production code names a test-only item, as it may under a `cfg(test)` of its own.
fn serves(source: &Source, entry: &Entry, production: &BTreeSet<&str>) -> bool {
    let node = entry.item.node;
    // Macros such as `thread_local!` declare variables.
    let variables =
        names(node).filter(|name| source.text[..name.start_byte()].ends_with("static "));
    let variables = variables.map(|name| source.quote(name).to_owned());
    let mut given = variables.chain(imports::introduced(source, node));
    // Without such a `cfg`, an import could only be there to shadow what production code means.
    let has_conditional_code =
        source.text.matches("cfg(test)").count() > inline::ranges(source).len();
    (has_conditional_code || !is(node, "use_declaration"))
        && !source.quote(node).contains("test]")
        && given.any(|name| production.contains(&*name))
}

fn production_words(source: &Source) -> BTreeSet<&str> {
    let is_production = inline::production(source);
    let words =
        walk_into(source.root(), &is_production).filter(|it| is_name(*it) && is_production(*it));
    words.map(|word| source.quote(word)).collect()
}

/// Returns whether every example of the base found its item.
fn swap_docs<'a>(
    adapter: &Adapter,
    [old, adapted]: [&Source; 2],
    hosts: &BTreeSet<&'a str>,
    drafts: &mut BTreeMap<&'a str, Draft>,
) -> bool {
    let moves = adapter.moves;
    let heirs = moves.renames_from(adapter.base).map(|it| &*it.new_path);
    let mut places: Vec<(&str, Source)> = Vec::new();
    let mut all_placed = true;
    let documented: Vec<_> = docs::all(old)
        .into_iter()
        .zip(docs::all(adapted))
        .filter(|(doc, _)| !docs::examples(&doc.text()).is_empty())
        .collect();
    for path in [adapter.replay].into_iter().chain(heirs).filter(|_| !documented.is_empty()) {
        if let Some(host) =
            hosts.get(path).filter(|_| places.iter().all(|(known, _)| *known != path))
        {
            places.extend(moves.source(Side::After, host).map(|source| (*host, source)));
        }
    }
    let now: Vec<(&str, docs::Doc)> = places
        .iter()
        .flat_map(|(path, source)| docs::all(source).into_iter().map(|doc| (*path, doc)))
        .collect();
    let mut used = BTreeSet::new();
    for (doc, renamed) in documented {
        let written = doc.text();
        let text = LazyCell::new(|| docs::adapted(&written, adapter));
        let keeps_examples = |index: &usize| {
            let current = now[*index].1.text();
            let kept = docs::examples(&current);
            let is_kept = |was: &str| docs::examples(was).iter().all(|it| kept.contains(it));
            is_kept(&written) || is_kept(&text)
        };
        // Several `impl` blocks, or the variants of one item for several platforms, share a key.
        let alike: Vec<usize> = (0..now.len())
            .filter(|index| {
                [&doc.key, &renamed.key].contains(&&now[*index].1.key) && !used.contains(index)
            })
            .collect();
        if let Some(index) = alike.iter().copied().find(keeps_examples) {
            used.insert(index);
        } else if let Some(&index) = alike.first() {
            used.insert(index);
            let (path, target) = &now[index];
            let draft = drafts.entry(path).or_default();
            draft.need = draft.need.max(Need::File);
            target.comments.iter().for_each(|comment| draft.splices.remove(comment.clone()));
            draft
                .splices
                .insert(target.comments.first().map_or(target.start, |first| first.start), &**text);
        } else {
            all_placed = false;
        }
    }
    all_placed
}
