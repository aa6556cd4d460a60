//! Takes out the test code that does not compile against the new source, so that the rest can run.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use tree_sitter::Node;
use truegreen_core::Diagnostic;
use truegreen_core::facts::{TestKind, TestRef};
use truegreen_syntax::analyse;

use crate::imports::{self, split_names};
use crate::paths;
use crate::rust::{inline, uses};
use crate::source::{Item, Language, Source, is, items, names, walk};
use crate::splice::Splices;

const CONTAINERS: &str = "mod_item impl_item class_declaration namespace_declaration";
const HEADERS: &str = "package_clause package_declaration identifier qualified_name";
/// Its members are its own children, beside its name.
const FILE_NAMESPACE: &str = "file_scoped_namespace_declaration";

/// A file of the replay tree that holds test code in a compiled language.
#[derive(Debug, Clone)]
pub(crate) struct Compiled {
    pub(crate) text: String,
    pub(crate) base_path: String,
    pub(crate) base_text: String,
    /// Whether the rest of the file is production code.
    pub(crate) is_inline: bool,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Aside {
    pub(crate) files: BTreeMap<String, Compiled>,
    /// The error that took out each helper or import, by its name.
    causes: BTreeMap<String, String>,
}

/// One round's result: the files that changed, and the base tests that they lost.
pub(crate) type Round = (BTreeSet<String>, Vec<(TestRef, String)>);

struct Cut {
    range: Range<usize>,
    /// What is left of it.
    rest: String,
    /// The names that go with it.
    names: Vec<String>,
}

pub(crate) fn can_compile(path: &str) -> bool {
    Language::of_code(path).is_some_and(|it| !matches!(it, Language::Python | Language::JavaScript))
}

impl Aside {
    pub(crate) fn take_out(&mut self, errors: &[Diagnostic]) -> Round {
        let mut by_file: BTreeMap<&str, Vec<(usize, &str)>> = BTreeMap::new();
        for error in errors.iter().filter(|error| error.is_error) {
            if let Some(location) = &error.location
                && let Some(row) = location.line.and_then(|line| (line as usize).checked_sub(1))
            {
                by_file.entry(&location.path).or_default().push((row, &error.message));
            }
        }
        let mut round = Round::default();
        for (path, errors) in by_file {
            let Some(file) = self.files.get(path) else { continue };
            let Some(source) = Source::parse(path, &file.text) else { continue };
            let cuts = cuts(&source, file.is_inline, &errors);
            let cuts: Vec<(Cut, String)> =
                cuts.into_iter().map(|(cut, error)| (cut, self.root_cause(error))).collect();
            let helpers = called_helpers(&source, &cuts);
            self.make(path, &source, cuts, &mut round);
            self.cascade(path, helpers, &mut round);
        }
        round
    }

    /// "cannot find `helper`" says less than the error that took the helper out.
    fn root_cause(&self, error: &str) -> String {
        let first = error.lines().next().unwrap_or_default();
        let is_about_absence = [
            "undefined",
            "cannot find",
            "undeclared",
            "unresolved",
            "no method named",
            "does not exist",
        ]
        .iter()
        .any(|it| first.contains(it));
        let name = quoted(first).or(first.split_once("undefined: ").map(|(_, name)| name));
        let known = name
            .filter(|_| is_about_absence)
            .and_then(|it| self.causes.get(split_names(it).last()?));
        known.map_or(error, String::as_str).to_owned()
    }

    fn make(&mut self, path: &str, source: &Source, cuts: Vec<(Cut, String)>, round: &mut Round) {
        let Some(file) = self.files.get_mut(path).filter(|_| !cuts.is_empty()) else { return };
        let tests = |text: &str| {
            analyse(&file.base_path, text).map(|facts| facts.tests).unwrap_or_default()
        };
        let at_base = tests(&file.base_text);
        for test in tests(&file.text).into_iter().filter(|test| test.kind == TestKind::Code) {
            let cut =
                cuts.iter().find(|(cut, _)| cut.range.contains(&test.span.end.saturating_sub(1)));
            let alike = at_base.iter().filter(|it| it.names == test.names && it.kind == test.kind);
            if let Some(((_, error), base)) =
                cut.zip(alike.min_by_key(|it| it.span.line.abs_diff(test.span.line)))
            {
                let (path, names) = (file.base_path.clone(), test.names);
                round.1.push((
                    TestRef { path, names, kind: base.kind, span: base.span },
                    error.clone(),
                ));
            }
        }
        let mut splices = Splices::default();
        for (cut, error) in cuts {
            self.causes.extend(cut.names.into_iter().map(|name| (name, error.clone())));
            splices.replace(cut.range, cut.rest);
        }
        let text = without_idle_imports(path, source, splices.apply(&file.text));
        if text != file.text {
            file.text = text;
            round.0.insert(path.to_owned());
        }
    }

    /// Go reports ten errors at a time, so the callers of a helper go at once, in the whole package.
    fn cascade(&mut self, origin: &str, mut helpers: Vec<(String, String)>, round: &mut Round) {
        let package: Vec<String> = self
            .files
            .keys()
            .filter(|path| paths::folder(path) == paths::folder(origin))
            .cloned()
            .collect();
        while let Some((helper, error)) = helpers.pop() {
            for path in &package {
                let text = Some(&self.files[path].text).filter(|text| text.contains(&helper));
                let Some(source) = text.and_then(|text| Source::parse(path, text)) else {
                    continue;
                };
                let calls = |item: &Item| {
                    let is_local = |name: Node| {
                        source.quote(name) == helper
                            && source.text[name.end_byte()..].trim_start().starts_with(":=")
                    };
                    walk(item.node).any(|it| {
                        is(it, "call_expression") && source.field(it, "function") == helper
                    }) && !names(item.node).any(is_local)
                };
                let callers = items(source.root()).into_iter().filter(calls);
                let cuts: Vec<_> =
                    callers.map(|item| (whole(&source, &item), error.clone())).collect();
                helpers.extend(called_helpers(&source, &cuts));
                self.make(path, &source, cuts, round);
            }
        }
    }
}

/// The Go functions among the cuts that no other declaration stands in for.
fn called_helpers(source: &Source, cuts: &[(Cut, String)]) -> Vec<(String, String)> {
    let gone = cuts
        .iter()
        .filter(|(_, error)| source.language == Language::Go && !error.contains("redeclared"));
    let named =
        gone.flat_map(|(cut, error)| cut.names.iter().map(|name| (name.clone(), error.clone())));
    named.filter(|(name, _)| source.text.contains(&format!("func {name}("))).collect()
}

fn cuts<'e>(source: &Source, is_inline: bool, errors: &[(usize, &'e str)]) -> Vec<(Cut, &'e str)> {
    let is_production = inline::production(source);
    let mut found: Vec<(Cut, &str)> = Vec::new();
    for &(row, error) in errors {
        let around = enclosing(source, row);
        let Some(item) = around.filter(|it| !(is_inline && is_production(it.node))) else {
            continue;
        };
        let on_its_rows = errors.iter().filter(|(row, _)| item.rows().contains(row));
        let cut = match item.node.kind() {
            "use_declaration" => {
                Some(import_paths(source, &item, on_its_rows.map(|(_, error)| *error)))
            }
            "import_declaration" if source.language == Language::Go => {
                import_spec(source, item.node, row)
            }
            _ => Some(whole(source, &item)),
        };
        found.extend(
            cut.filter(|cut| found.iter().all(|(it, _)| it.range != cut.range))
                .map(|cut| (cut, error)),
        );
    }
    found
}

/// The innermost item on a row that can go by itself.
fn enclosing(source: &Source, row: usize) -> Option<Item<'_>> {
    let on_row = |container| {
        items(container)
            .into_iter()
            .rfind(|item| item.rows().contains(&row) && !is(item.node, HEADERS))
    };
    let mut item = on_row(source.root())?;
    if is(item.node, FILE_NAMESPACE) {
        item = on_row(item.node)?;
    }
    // A trait cannot be implemented in part.
    while is(item.node, CONTAINERS)
        && item.node.child_by_field_name("trait").is_none()
        && let Some(inner) = item.node.child_by_field_name("body").and_then(on_row)
    {
        item = inner;
    }
    Some(item)
}

fn whole(source: &Source, item: &Item) -> Cut {
    Cut { range: item.range(), rest: String::new(), names: imports::declared(source, item.node) }
}

/// A Rust `use` loses the paths that the errors name, or all of them if they name none.
fn import_paths<'e>(source: &Source, item: &Item, errors: impl Iterator<Item = &'e str>) -> Cut {
    let first_lines = errors.filter_map(|error| error.lines().next());
    let named = first_lines.flat_map(|line| {
        let count = if line.contains("unresolved imports") { usize::MAX } else { 1 };
        line.split('`').skip(1).step_by(2).take(count)
    });
    let blamed: BTreeSet<&str> = named.filter_map(|path| path.rsplit("::").next()).collect();
    let is_blamed = |leaf: &uses::Leaf| {
        blamed.contains(leaf.local()) || leaf.path.iter().any(|it| blamed.contains(&**it))
    };
    let (gone, kept): (Vec<_>, Vec<_>) =
        uses::leaves(source, item.node).into_iter().partition(is_blamed);
    let names = gone.iter().map(|leaf| leaf.local().to_owned()).collect();
    match item.node.child_by_field_name("argument").filter(|_| !gone.is_empty() && !kept.is_empty())
    {
        Some(argument) => Cut { range: argument.byte_range(), rest: uses::written(&kept), names },
        None => Cut { names, ..whole(source, item) },
    }
}

fn import_spec(source: &Source, declaration: Node, row: usize) -> Option<Cut> {
    let bindings = imports::read(source, declaration)?.bindings;
    let binding = bindings.into_iter().find(|it| it.node.start_position().row == row)?;
    Some(Cut {
        range: binding.node.byte_range(),
        rest: no_import(binding.node),
        names: vec![binding.local],
    })
}

/// What stands in the place of a Go import, where `import` alone would not parse.
fn no_import(spec: Node) -> String {
    let is_alone = spec.parent().is_some_and(|parent| is(parent, "import_declaration"));
    if is_alone { "()".to_owned() } else { String::new() }
}

/// Go refuses an import whose last use was just taken out.
fn without_idle_imports(path: &str, before: &Source, text: String) -> String {
    let Some(after) = Source::parse(path, &text).filter(|it| it.language == Language::Go) else {
        return text;
    };
    let is_used = |source: &Source, name: &str| {
        let mut uses = names(source.root()).filter(|it| source.quote(*it) == name);
        uses.any(|it| source.text[it.end_byte()..].starts_with('.') && !is(it, "field_identifier"))
    };
    let mut splices = Splices::default();
    for binding in imports::bindings(&after) {
        if is_used(before, &binding.local) && !is_used(&after, &binding.local) {
            splices.replace(binding.node.byte_range(), no_import(binding.node));
        }
    }
    splices.apply(&text)
}

fn quoted(message: &str) -> Option<&str> {
    message.split('`').nth(1)
}
