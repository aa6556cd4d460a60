//! Restores a runner's own section, in whichever file each side keeps it.

use std::collections::BTreeSet;

use super::edit::{self, Edits};
use super::{Draft, essence};
use crate::config::is_used;
use crate::effective::{Section, section};
use crate::path;
use crate::side::Side;
use crate::table::Tool;
use crate::value::{self, Value};

pub(super) fn restore(draft: &mut Draft, tool: &Tool, [from, to]: [&str; 2]) -> Option<()> {
    let sides = draft.sides;
    let old = section(tool, &sides.before, from).ok()?;
    let new = section(tool, &sides.after, to).ok()?;
    let is_own = |section: &&Section| section.source.is_own;
    let [before, after] = [&old, &new].map(|s| s.as_ref().map_or(Value::Null, |s| s.value.clone()));

    // A new runner's settings have no counterpart to go back to.
    if old.is_none() && !tool.is_implied && !is_used(tool, &sides.before, from) {
        return None;
    }

    let mut wanted = before.clone();
    value::rewrite(&mut wanted, &|text| draft.with_moves(text, [from, to]));
    let is_kept = |key: &str| {
        tool.replay_keeps.iter().flat_map(|k| k.split_whitespace()).any(|p| value::matches(p, key))
    };
    let keys: BTreeSet<&String> =
        value::entries(&before).chain(value::entries(&after)).map(|(key, _)| key).collect();
    let (kept, restored): (Vec<&String>, Vec<&String>) = keys
        .into_iter()
        .filter(|key| essence(&wanted[key]) != essence(&after[key]))
        .partition(|key| is_kept(key));
    if restored.is_empty() {
        return None;
    }
    let edits: Edits = restored.iter().map(|key| ((*key).clone(), wanted[key].clone())).collect();

    // The base's text is the most faithful, and serves whenever nothing of the new must stay.
    let base_file = |old: &Section| {
        let file = path::join(to, path::within(from, &old.file)?);
        Some((file, draft.with_moves(&sides.before.text(&old.file)?, [from, to])))
    };
    let is_inherited = old.as_ref().is_some_and(|old| old.folder != from);
    let base = old.as_ref().filter(|old| is_own(old) && !is_inherited).and_then(base_file);
    // Whether the new file holds something that must stay, so that only its keys can go back.
    let has_keepers = new.as_ref().is_some_and(|new| {
        let gains = |key: &&String| {
            !after[*key].is_null() || old.as_ref().is_some_and(|old| old.file == new.file)
        };
        kept.iter().any(gains)
            || surroundings(&sides.after, Some(new)) != surroundings(&sides.before, old.as_ref())
    });
    let edited = new.as_ref().filter(|new| new.folder == to).and_then(|new| {
        Some((
            new.file.clone(),
            edit::set_keys(&new.file, &draft.text(&new.file)?, new.source.at, &edits)?,
        ))
    });
    let added = new.as_ref().filter(|new| is_own(new) && !sides.before.contains(&new.file));
    let only_shadows = {
        let is_intact = |old: &Section| sides.before.text(&old.file) == sides.after.text(&old.file);
        !has_keepers && old.as_ref().is_none_or(is_intact)
    };
    match (base, edited) {
        (Some((file, text)), edited) if !has_keepers || edited.is_none() => {
            if let Some(added) = added {
                draft.set(&added.file, None);
            }
            draft.set(&file, Some(text));
        }
        _ if added.is_some() && only_shadows => draft.set(&added?.file, None),
        (_, Some((file, text))) => draft.set(&file, Some(text)),
        _ => {
            // The section is gone from a shared file, so all of it goes back.
            let old = old.filter(|old| old.folder == from)?;
            let edits: Edits =
                value::entries(&wanted).map(|(k, v)| (k.clone(), v.clone())).collect();
            let file = path::join(to, path::name(&old.file));
            let text = draft
                .text(&file)
                .and_then(|text| edit::set_keys(&file, &text, old.source.at, &edits));
            draft.set(&file, text.or_else(|| Some(sides.before.text(&old.file)?.to_string())));
        }
    }
    Some(())
}

/// What a runner's own file holds besides its section, such as Vite's plugins and aliases.
fn surroundings(side: &Side, section: Option<&Section>) -> Vec<String> {
    let own = section.filter(|section| section.source.is_own && !section.source.at.is_empty());
    let Some(section) = own else { return Vec::new() };
    let root = side.value(&section.file).unwrap_or_default();
    let others = value::entries(&root).filter(|(key, _)| *key != section.source.at);
    essence(&others.map(|(key, value)| (key.clone(), value.clone())).collect())
}
