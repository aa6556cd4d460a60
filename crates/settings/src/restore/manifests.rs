//! Restores the test switches of Cargo's and Maven's manifests.

use std::ops::Range;

use toml_edit::{DocumentMut, Item, TableLike};

use super::edit::toml_value;
use super::{Draft, essence};
use crate::read::xml::{self, Element};
use crate::value::{self, Value};

const TARGET_SWITCHES: [&str; 4] = ["test", "doctest", "harness", "required-features"];
const PROFILE_SWITCHES: [&str; 2] = ["debug-assertions", "overflow-checks"];

pub(super) fn cargo(draft: &mut Draft, from: &str, to: &str) -> Option<()> {
    let (old, new) = (draft.sides.before.value(from).ok()?, draft.sides.after.value(to).ok()?);
    let mut document: DocumentMut = draft.text(to)?.parse().ok()?;
    let mut is_edited = false;
    let mut restore =
        |table: Option<&mut dyn TableLike>, [old, new]: [&Value; 2], keys: &[&str]| {
            let Some(table) = table else { return };
            // Every one of these switches is on unless it says otherwise.
            let meaning = |value: &Value| if *value == true { Vec::new() } else { essence(value) };
            for key in keys.iter().filter(|key| meaning(&old[key]) != meaning(&new[key])) {
                is_edited = true;
                match toml_value(&old[key]) {
                    Some(value) => table.insert(key, Item::Value(value)),
                    None => table.remove(key),
                };
            }
        };
    let sections = [
        ("package", &["autotests"][..]),
        ("lib", &TARGET_SWITCHES),
        ("profile/dev", &PROFILE_SWITCHES),
        ("profile/test", &PROFILE_SWITCHES),
    ];
    for (at, keys) in sections {
        let table = at
            .split('/')
            .try_fold(document.as_item_mut(), |item, key| item.as_table_like_mut()?.get_mut(key));
        let values = [&old, &new].map(|root| value::get(root, at).unwrap_or(&Value::Null));
        restore(table.and_then(Item::as_table_like_mut), values, keys);
    }
    for (kind, keys) in [("bin", &TARGET_SWITCHES[..3]), ("test", &TARGET_SWITCHES[..])] {
        let tables = document.get_mut(kind).and_then(Item::as_array_of_tables_mut);
        for (table, target) in
            tables.into_iter().flat_map(|t| t.iter_mut()).zip(value::elements(&new[kind]))
        {
            let declared =
                value::elements(&old[kind]).iter().find(|old| old["name"] == target["name"]);
            let found_by_name = format!("tests/{}.rs", target["name"].as_str().unwrap_or_default());
            let file = target["path"].as_str().unwrap_or(&found_by_name);
            // A target that the change added has no switches to go back to.
            let existed =
                draft.sides.before.contains(&crate::path::join(crate::path::folder(from), file));
            if declared.is_some() || existed {
                restore(Some(table), [declared.unwrap_or(&Value::Null), target], keys);
            }
        }
    }
    is_edited.then(|| draft.set(to, Some(document.to_string())))
}

pub(super) const PROPERTIES: [&str; 10] = [
    "skipTests",
    "skipITs",
    "maven.test.skip",
    "maven.test.skip.exec",
    "surefire.excludes",
    "surefire.rerunFailingTestsCount",
    "maven.test.failure.ignore",
    "test",
    "groups",
    "excludedGroups",
];

pub(super) fn maven(draft: &mut Draft, from: &str, to: &str) -> Option<()> {
    let (base, text) = (draft.sides.before.text(from)?, draft.text(to)?);
    let (old, new) = (xml::root(&base).ok()?, xml::root(&text).ok()?);
    let mut edits: Vec<(Range<usize>, &str)> = Vec::new();
    let mut restore = |old: Option<&Element>, new: Option<&Element>, names: &[&str]| {
        let Some(parent) = new else { return };
        for name in names {
            let (wanted, present) = (old.and_then(|old| old.child(name)), parent.child(name));
            if wanted.map(|e| essence(&e.value())) != present.map(|e| essence(&e.value())) {
                let end = parent.children.last().map(|last| last.span.end..last.span.end);
                let span = present.map(|element| element.span.clone()).or(end);
                edits.extend(
                    span.zip(Some(wanted.map_or("", |element| &base[element.span.clone()]))),
                );
            }
        }
    };
    restore(old.child("properties"), new.child("properties"), &PROPERTIES);
    restore(surefire(&old), surefire(&new), &["configuration", "executions"]);

    edits.sort_by_key(|(span, _)| std::cmp::Reverse((span.start, span.end)));
    let mut restored = text;
    edits.into_iter().for_each(|(span, source)| restored.replace_range(span, source));
    draft.set(to, Some(restored));
    Some(())
}

fn surefire(pom: &Element) -> Option<&Element> {
    let build = pom.child("build")?;
    let lists = [Some(build), build.child("pluginManagement")].into_iter().flatten();
    let mut plugins =
        lists.filter_map(|list| list.child("plugins")).flat_map(|list| &list.children);
    plugins.find(|plugin| {
        plugin.child("artifactId").is_some_and(|id| id.text.trim() == "maven-surefire-plugin")
    })
}
