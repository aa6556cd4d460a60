//! What import statements bind, and what a module offers to those that import it.

use std::collections::BTreeSet;

use tree_sitter::Node;

use crate::rust;
use crate::source::{Language, Source, children, is, names, walk, walk_into};

/// One name that an import brings in.
pub(crate) struct Binding<'a> {
    pub(crate) module: String,
    /// Empty for the module itself, and `*` for all that it offers.
    pub(crate) name: String,
    /// The name in the importing file; empty if there is none.
    pub(crate) local: String,
    pub(crate) node: Node<'a>,
}

impl<'a> Binding<'a> {
    fn new(module: &str, name: &str, local: &str, node: Node<'a>) -> Self {
        Self { module: module.to_owned(), name: name.to_owned(), local: local.to_owned(), node }
    }
}

pub(crate) struct Import<'a> {
    pub(crate) node: Node<'a>,
    pub(crate) bindings: Vec<Binding<'a>>,
}

/// Every import statement, at any depth.
pub(crate) fn all(source: &Source) -> Vec<Import<'_>> {
    walk(source.root()).filter_map(|node| read(source, node)).collect()
}

pub(crate) fn bindings(source: &Source) -> Vec<Binding<'_>> {
    all(source).into_iter().flat_map(|import| import.bindings).collect()
}

/// None, unless the node is an import statement.
pub(crate) fn bindings_of<'a>(source: &'a Source, node: Node<'a>) -> Vec<Binding<'a>> {
    read(source, node).map(|import| import.bindings).unwrap_or_default()
}

/// The names that a statement imports or declares.
pub(crate) fn introduced(source: &Source, node: Node) -> Vec<String> {
    let imported = bindings_of(source, node).into_iter().map(|binding| binding.local);
    imported.chain(declared(source, node)).collect()
}

pub(crate) fn read<'a>(source: &'a Source, node: Node<'a>) -> Option<Import<'a>> {
    let bindings = match (source.language, node.kind()) {
        (Language::Python, "import_statement" | "import_from_statement") => python(source, node),
        (Language::JavaScript, "import_statement") => javascript(source, node)?,
        (Language::JavaScript, "lexical_declaration" | "variable_declaration") => {
            required(source, node)?
        }
        (Language::Go, "import_declaration") => go(source, node),
        (Language::Rust, "use_declaration") => {
            let binding = |leaf: rust::uses::Leaf| {
                let (name, module) = leaf.path.split_last()?;
                Some(Binding::new(&module.join("::"), name, leaf.local(), node))
            };
            rust::uses::leaves(source, node).into_iter().filter_map(binding).collect()
        }
        (Language::Java, "import_declaration") => {
            let path = source.quote(*children(node).first()?);
            let is_glob = source.quote(node).contains('*');
            let (module, name) = if is_glob { (path, "*") } else { path.rsplit_once('.')? };
            vec![Binding::new(module, name, name, node)]
        }
        (Language::CSharp, "using_directive") => {
            vec![Binding::new(source.quote(*children(node).last()?), "*", "*", node)]
        }
        _ => return None,
    };
    Some(Import { node, bindings })
}

fn python<'a>(source: &'a Source, node: Node<'a>) -> Vec<Binding<'a>> {
    let from = node.child_by_field_name("module_name");
    let named = children(node).into_iter().filter(|part| Some(*part) != from && !part.is_extra());
    let binding = |part| {
        let (name, alias) = name_and_alias(source, part, "name", "alias");
        match from {
            Some(from) => Binding::new(source.quote(from), name, alias, part),
            None => Binding::new(name, "", alias, part),
        }
    };
    named.map(binding).collect()
}

fn name_and_alias<'a>(
    source: &'a Source,
    node: Node,
    name: &str,
    alias: &str,
) -> (&'a str, &'a str) {
    let name = source.quote(node.child_by_field_name(name).unwrap_or(node));
    (name, node.child_by_field_name(alias).map_or(name, |alias| source.quote(alias)))
}

fn javascript<'a>(source: &'a Source, node: Node<'a>) -> Option<Vec<Binding<'a>>> {
    let module = source.string(node.child_by_field_name("source")?)?;
    let parts = walk_into(node, |part| is(part, "import_statement import_clause named_imports"));
    let binding = |part: Node<'a>| {
        let (name, local) = match part.kind() {
            "import_specifier" => name_and_alias(source, part, "name", "alias"),
            "namespace_import" => ("", source.quote(names(part).next()?)),
            "identifier" => ("", source.quote(part)),
            _ => return None,
        };
        Some(Binding::new(module, name, local, part))
    };
    let found: Vec<Binding> = parts.filter_map(binding).collect();
    Some(if found.is_empty() { vec![Binding::new(module, "", "", node)] } else { found })
}

/// `const { a } = require("b")`, and the same of `await import("b")`.
fn required<'a>(source: &'a Source, node: Node<'a>) -> Option<Vec<Binding<'a>>> {
    let [declarator] = children(node)[..] else { return None };
    let value = declarator.child_by_field_name("value")?;
    let call = if value.kind() == "await_expression" { value.named_child(0)? } else { value };
    if !matches!(source.field(call, "function"), "require" | "import") {
        return None;
    }
    let module = source.string(call.child_by_field_name("arguments")?.named_child(0)?)?;
    let target = declarator.child_by_field_name("name")?;
    if target.kind() != "object_pattern" {
        return Some(vec![Binding::new(module, "", source.quote(target), target)]);
    }
    let binding = |part| {
        let (name, local) = name_and_alias(source, part, "key", "value");
        Binding::new(module, name, local, part)
    };
    Some(children(target).into_iter().filter(|part| !part.is_extra()).map(binding).collect())
}

fn go<'a>(source: &'a Source, node: Node<'a>) -> Vec<Binding<'a>> {
    let binding = |spec: Node<'a>| {
        let module = source.string(spec.child_by_field_name("path")?)?;
        let is_version =
            |part: &&str| part.strip_prefix('v').is_some_and(|n| n.parse::<u8>().is_ok());
        let local = match source.field(spec, "name") {
            "" => module.rsplit('/').find(|part| !is_version(part))?,
            "_" | "." => "",
            alias => alias,
        };
        Some(Binding::new(module, "", local, spec))
    };
    walk(node).filter(|part| part.kind() == "import_spec").filter_map(binding).collect()
}

/// The names that can be imported from a module. `*` is among them if there may be others.
pub(crate) fn offered(source: &Source) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    let top = children(source.root());
    match source.language {
        Language::Python => {
            let outside_definitions = |node| !is(node, "function_definition class_definition");
            for node in walk_into(source.root(), outside_definitions) {
                found.extend(introduced(source, node));
            }
            if found.contains("__getattr__") {
                found.insert("*".to_owned());
            }
        }
        Language::JavaScript if top.iter().any(|node| node.kind() == "export_statement") => {
            for export in top.into_iter().filter(|node| node.kind() == "export_statement") {
                found.extend(exported(source, export));
            }
        }
        Language::Rust => {
            for node in top {
                let is_public = source.quote(node).starts_with("pub");
                found.extend(if is_public {
                    introduced(source, node)
                } else {
                    declared(source, node)
                });
            }
        }
        _ => found.extend(source.words(source.root()).into_iter().map(str::to_owned)),
    }
    found
}

fn exported(source: &Source, export: Node) -> Vec<String> {
    if let Some(declaration) = export.child_by_field_name("declaration") {
        return declared(source, declaration);
    }
    let specifiers = walk(export).filter(|node| is(*node, "export_specifier namespace_export"));
    let last_name = |node| names(node).last().map(|name| source.quote(name).to_owned());
    let found: Vec<String> = specifiers.filter_map(last_name).collect();
    let is_glob = found.is_empty() && export.child_by_field_name("source").is_some();
    if is_glob { vec!["*".to_owned()] } else { found }
}

/// The names that a definition or an assignment gives a meaning to.
pub(crate) fn declared(source: &Source, node: Node) -> Vec<String> {
    let holders = "expression_statement decorated_definition export_statement lexical_declaration \
        variable_declaration var_declaration var_spec_list const_declaration type_declaration \
        ambient_declaration";
    let target = |part: Node<'_>| match part.kind() {
        "assignment" | "type_alias_statement" => source.field(part, "left").to_owned(),
        "aliased_import" | "import_statement" | "import_from_statement" | "keyword_argument" => {
            String::new()
        }
        _ => source.field(part, "name").to_owned(),
    };
    let targets = walk_into(node, |part| is(part, holders)).map(target);
    let simple = targets.filter(|target| !target.contains('.') && !target.ends_with(']'));
    simple.flat_map(|target| split_names(&target).map(str::to_owned).collect::<Vec<_>>()).collect()
}

/// The names in a piece of text.
pub(crate) fn split_names(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '$').filter(|w| !w.is_empty())
}
