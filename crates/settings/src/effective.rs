//! The settings that a tool would use in a folder: its file, what that extends, and flags.

use std::collections::{BTreeMap, BTreeSet};

use crate::side::{Side, Unreadable};
use crate::table::{Dialect, Kind, Source, Spelling, Tool};
use crate::value::{self, Map, SPREADS, Value};
use crate::{flags, path};

/// Files that extend each other can multiply without bound.
const MOST_GENERATIONS: usize = 4;
const MOST_PARENTS: usize = 8;

/// A tool's section of one file.
pub(crate) struct Section {
    pub(crate) file: String,
    pub(crate) folder: String,
    pub(crate) source: &'static Source,
    pub(crate) value: Value,
}

/// The first of the tool's sources that applies in a folder.
pub(crate) fn section(tool: &Tool, side: &Side, from: &str) -> Result<Option<Section>, Unreadable> {
    for folder in path::and_above(from).take(if tool.inherits { usize::MAX } else { 1 }) {
        for source in tool.sources {
            for file in side.find(folder, source.file) {
                let root = side.value(file)?;
                let found = part(&root, source.at);
                if let Some(value) = found.or_else(|| source.is_own.then(|| Map::new().into())) {
                    let (file, folder) = (file.clone(), folder.to_owned());
                    return Ok(Some(Section { file, folder, source, value }));
                }
            }
        }
    }
    Ok(None)
}

/// `tool:*` gathers INI's `[tool:name]` sections under their names.
fn part(root: &Value, at: &str) -> Option<Value> {
    let Some(prefix) = at.strip_suffix('*') else {
        return value::get(root, at).cloned();
    };
    let sections: Map = value::entries(root)
        .filter_map(|(name, section)| {
            Some((name.strip_prefix(prefix)?.to_owned(), section.clone()))
        })
        .collect();
    (!sections.is_empty()).then(|| sections.into())
}

/// A key's index in its tool's table, and the names that the open parts of its path matched.
pub(crate) type Slot = (usize, String);

#[derive(Debug, Clone, Default)]
pub(crate) struct Setting {
    /// The spelling that the project used.
    pub(crate) name: String,
    /// The value that takes the default's place.
    given: Option<Vec<String>>,
    added: Vec<String>,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Settings {
    pub(crate) file: Option<String>,
    /// What patterns are relative to.
    pub(crate) folder: String,
    pub(crate) values: BTreeMap<Slot, Setting>,
    /// Presets and spreads whose content is out of sight.
    pub(crate) unseen: BTreeSet<String>,
}

impl Settings {
    pub(crate) fn load(tool: &Tool, side: &Side, folder: &str) -> Result<Self, Unreadable> {
        let mut settings = Self { folder: folder.to_owned(), ..Self::default() };
        if let Some(Section { file, folder, value, .. }) = section(tool, side, folder)? {
            let mut value = settings.extended(tool, side, &file, value, 0)?;
            if let Some(prepare) = tool.prepare {
                value = prepare(value, side, &folder);
            }
            settings.read(tool, &value);
            (settings.file, settings.folder) = (Some(file), folder);
        }
        if let Some((holder, key)) = tool.flags_from
            && let Some(section) = section(holder, side, folder)?
            && let Some(flags) = section.value.get(key)
        {
            let words = flags.as_str().map_or_else(|| value::strings(flags), value::words);
            settings.apply_flags(tool, side, &words);
            settings.file.get_or_insert(section.file);
        }
        Ok(settings)
    }

    /// Lays a section over the files of the project that it extends.
    fn extended(
        &mut self,
        tool: &Tool,
        side: &Side,
        file: &str,
        own: Value,
        depth: usize,
    ) -> Result<Value, Unreadable> {
        let parents =
            tool.extends.and_then(|key| own.get(key)).filter(|_| depth < MOST_GENERATIONS);
        let mut merged = Value::Null;
        for name in parents.map(value::strings).unwrap_or_default().into_iter().take(MOST_PARENTS) {
            let plain = path::join(path::folder(file), &name);
            let Some(parent) =
                [format!("{plain}.json"), plain].into_iter().find(|p| side.contains(p))
            else {
                self.unseen.insert(name);
                continue;
            };
            let source = tool.sources.iter().find(|source| source.file == path::name(&parent));
            let root = side.value(&parent)?;
            let section = value::get(&root, source.map_or("", |source| source.at));
            let section = section.cloned().unwrap_or_default();
            value::merge(&mut merged, self.extended(tool, side, &parent, section, depth + 1)?);
        }
        // Ruff's `extend-` lists add to those of the file that is extended.
        value::merge_joining(&mut merged, own, &|key| key.starts_with("extend-"));
        Ok(merged)
    }

    pub(crate) fn read(&mut self, tool: &Tool, root: &Value) {
        let spreads = value::select(root, "**").into_iter().filter_map(|(_, v)| v.get(SPREADS));
        self.unseen.extend(spreads.flat_map(value::strings));
        for (index, key) in tool.keys.iter().enumerate() {
            let paths = key.spellings().filter(|spelling| !spelling.text.starts_with('-'));
            for Spelling { text: spelling, adds, .. } in paths {
                for (label, found) in value::select(root, spelling) {
                    if found.is_null() {
                        continue;
                    }
                    let is_plain = |part: &&str| !part.contains(['*', '{', '[']);
                    let name = spelling.split('/').filter(is_plain).collect::<Vec<_>>().join(".");
                    self.set((index, label), &name, adds, items(key.kind, found));
                }
                // A computed table may hold any of the keys below it.
                let tables = path::and_above(path::folder(spelling)).filter(|p| !p.is_empty());
                let computed = tables.filter_map(|table| value::get(root, table)?.as_str());
                self.unseen.extend(computed.filter(|t| value::is_opaque(t)).map(str::to_owned));
            }
        }
    }

    pub(crate) fn set(&mut self, slot: Slot, name: &str, adds: bool, items: Vec<String>) {
        let setting = self.values.entry(slot).or_default();
        name.clone_into(&mut setting.name);
        if adds { &mut setting.added } else { setting.given.get_or_insert_default() }.extend(items);
    }

    /// Lays what a command line says over what the files say.
    pub(crate) fn apply_flags(&mut self, tool: &Tool, side: &Side, words: &[String]) {
        for (slot, flag) in flags::read(tool, side, &self.folder, words).values {
            let setting = self.values.entry(slot).or_default();
            setting.name = flag.name;
            setting.given = flag.given.or(setting.given.take());
            setting.added.extend(flag.added);
        }
    }

    /// The items of a key that the project wrote, as opposed to those of its default.
    pub(crate) fn written(&self, index: usize) -> Vec<String> {
        let setting = self.values.get(&(index, String::new())).cloned().unwrap_or_default();
        setting.given.into_iter().flatten().chain(setting.added).collect()
    }

    /// A key's value: as given, or else as implied by another key, or else the default.
    pub(crate) fn items(&self, tool: &Tool, index: usize, label: &str) -> Vec<String> {
        let key = &tool.keys[index];
        let setting = self.values.get(&(index, label.to_owned()));
        let leader = |name| tool.keys.iter().position(|key| value::lists(key.names, name));
        let mut items = (setting.and_then(|setting| setting.given.clone()))
            .or_else(|| Some(self.items(tool, leader(key.follows?)?, "")))
            .unwrap_or_else(|| key.default.split_whitespace().map(str::to_owned).collect());
        items.extend(setting.iter().flat_map(|setting| setting.added.clone()));
        items
    }
}

/// A value as the list of items that its kind of key compares.
pub(crate) fn items(kind: Kind, found: &Value) -> Vec<String> {
    use Kind::{Excludes, Includes, Keeps, Level, Waives};
    match (kind, found) {
        (Level, _) => {
            let level = found.get("level").or(found.get(0)).unwrap_or(found);
            if level.is_object() { Vec::new() } else { value::strings(level) }
        }
        (Includes(Dialect::Regex) | Excludes(Dialect::Regex), _) => value::strings(found),
        (Keeps | Waives | Includes(_) | Excludes(_), Value::String(text)) => split_list(text),
        _ => value::strings(found),
    }
}

/// Splits at commas, semicolons and spaces, except inside braces and parentheses.
fn split_list(text: &str) -> Vec<String> {
    let mut depth = 0_usize;
    let is_separator = |c: char| {
        match c {
            '{' | '(' => depth += 1,
            '}' | ')' => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth == 0 && (c == ',' || c == ';' || c.is_whitespace())
    };
    text.split(is_separator).filter(|item| !item.is_empty()).map(str::to_owned).collect()
}
