//! Gives production symbols their new names.
//!
//! Without types, a name alone cannot say which symbol it means. So where the new version of the
//! file still uses an old name, only the uses that it spells with the new name are renamed.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;
use std::rc::Rc;

use tree_sitter::Node;
use truegreen_core::facts::{FileFacts, Rename, Symbol, Test, TestKind};
use truegreen_syntax::analyse;

use super::Adapter;
use crate::imports;
use crate::moves::Moves;
use crate::source::{Language, Source, is, is_name, listed, walk};
use crate::splice::Splices;

/// These take an object and then the name of its member, as a string.
const TAKE_A_MEMBER_NAME: &str = "spyOn spy stub method setattr getattr delattr object";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    TopLevel,
    Member,
    /// A field or a parameter. It has no body to be recognised by, only its place in a list.
    Slot,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Position {
    Bare,
    /// After a dot.
    Member,
    /// After `::`.
    Path,
    /// A keyword argument, a key in a literal, or a method being declared.
    Key,
}

/// How a name is used, the name before its dot or `::`, and the name itself.
type Usage<'a> = (Position, &'a str, &'a str);

/// By the old name.
#[derive(Default)]
pub(crate) struct Renamings(HashMap<String, Vec<Renaming>>);

struct Renaming {
    new: String,
    kind: Kind,
    /// The type that a member belongs to, as named now.
    owner: Option<String>,
}

impl Renamings {
    fn add(&mut self, old: &str, new: &str, kind: Kind, owner: Option<String>) {
        let renaming = Renaming { new: new.to_owned(), kind, owner };
        self.0.entry(old.to_owned()).or_default().push(renaming);
    }

    fn of(&self, old: &str) -> &[Renaming] {
        self.0.get(old).map_or(&[], Vec::as_slice)
    }

    fn now<'a>(&'a self, name: &'a str) -> &'a str {
        self.of(name).first().map_or(name, |renaming| &renaming.new)
    }
}

pub(super) fn rename(adapter: &Adapter, source: &Source) -> Splices {
    let mut splices = Splices::default();
    let renamings = Rc::clone(
        (adapter.moves.renamings.borrow_mut().entry(source.language))
            .or_insert_with(|| Rc::new(renamings(adapter.moves, source.language))),
    );
    if renamings.0.is_empty()
        || usages(source).all(|(.., (.., name))| renamings.of(name).is_empty())
    {
        return splices;
    }
    let later: HashSet<Usage> =
        adapter.successor.into_iter().flat_map(usages).map(|(.., usage)| usage).collect();
    let still_used: HashSet<(Position, &str)> =
        later.iter().map(|&(position, _, name)| (position, name)).collect();
    let bindings = imports::bindings(source);
    let is_alias = |name: &str| bindings.iter().any(|it| it.local == name && it.name != name);
    let is_imported =
        |name: &str| bindings.iter().any(|it| it.local.rsplit('.').next() == Some(name));
    let tests = analyse(adapter.base, &source.text).map(|facts| facts.tests).unwrap_or_default();
    for (node, range, (position, receiver, old)) in usages(source) {
        let applies = |&&Renaming { ref new, kind, ref owner }: &&Renaming| {
            if !fits(source.language, kind, position) {
                return false;
            }
            let now = renamings.now(receiver);
            let is_foreign = match (kind, position) {
                (Kind::Slot, _) => true,
                (Kind::TopLevel, Position::Member) => !is_imported(receiver),
                (Kind::Member, Position::Path) => {
                    owner.as_deref() != Some(now) && receiver != "Self"
                }
                _ => false,
            };
            let is_spelled =
                |name| [receiver, now].iter().any(|it| later.contains(&(position, it, name)));
            !is_foreign && !still_used.contains(&(position, old))
                || is_spelled(new.as_str()) && !is_spelled(old)
        };
        let Some(renaming) = renamings.of(old).iter().find(applies) else { continue };
        if !(names_a_test(node, old, &tests) || position == Position::Bare && is_alias(old)) {
            splices.replace(range, &renaming.new);
        }
    }
    splices
}

/// Every name in a file, with the members that are named by strings.
fn usages(source: &Source) -> impl Iterator<Item = (Node<'_>, Range<usize>, Usage<'_>)> {
    walk(source.root()).filter_map(|node| match source.content(node) {
        Some(range) if names_a_member(source, node) => {
            let object = imports::split_names(source.quote(node.prev_named_sibling()?)).last()?;
            Some((node, range.clone(), (Position::Member, object, source.text.get(range)?)))
        }
        _ => is_name(node).then(|| (node, node.byte_range(), usage(source, node))),
    })
}

/// Whether this is where a test or a group of tests gets its name.
fn names_a_test(node: Node, name: &str, tests: &[Test]) -> bool {
    let Some(declaration) = node.parent().filter(|_| is_declared(node)) else { return false };
    tests.iter().any(|test| {
        test.kind == TestKind::Code
            && declaration.byte_range().contains(&test.span.end.saturating_sub(1))
            && test.names.iter().any(|part| part == name)
    })
}

fn names_a_member(source: &Source, string: Node) -> bool {
    string.prev_named_sibling().is_some_and(|object| object.prev_named_sibling().is_none())
        && listed(TAKE_A_MEMBER_NAME, source.passed_to(string))
}

fn fits(language: Language, kind: Kind, position: Position) -> bool {
    match (language, kind, position) {
        (Language::Java | Language::CSharp, ..) => true,
        (Language::Rust, Kind::TopLevel, Position::Member) => false,
        (_, Kind::TopLevel, _) => position != Position::Key,
        _ => position != Position::Bare,
    }
}

fn usage<'a>(source: &'a Source, node: Node) -> Usage<'a> {
    let name = source.quote(node);
    let before = source.text.get(..node.start_byte()).unwrap_or_default().trim_end();
    let after = source.text.get(node.end_byte()..).unwrap_or_default();
    let receiver = |rest: &'a str| {
        let rest = rest.trim_end();
        &rest[rest.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_').len()..]
    };
    // A comment may end in a full stop too.
    let ends_comment = || {
        let last = source.root().descendant_for_byte_range(before.len() - 1, before.len());
        last.is_some_and(|last| last.kind().contains("comment"))
    };
    if let Some(rest) = before.strip_suffix('.').filter(|it| !it.ends_with('.') && !ends_comment())
    {
        return (Position::Member, receiver(rest), name);
    }
    if let Some(rest) = before.strip_suffix("::") {
        return (Position::Path, receiver(rest), name);
    }
    let is_key = is(node, "property_identifier field_identifier")
        || match source.language {
            Language::Python => is_keyword(node) || is_method(node),
            Language::Rust => {
                is_method(node) || after.starts_with(": ") && is_within(node, "token_tree")
            }
            Language::Go => after.starts_with(": ") && is_within(node, "literal_element"),
            _ => false,
        };
    (if is_key { Position::Key } else { Position::Bare }, "", name)
}

fn is_within(node: Node, kinds: &str) -> bool {
    node.parent().is_some_and(|parent| is(parent, kinds))
}

fn is_declared(name: Node) -> bool {
    name.parent().is_some_and(|parent| {
        let declares =
            ["_definition", "_declaration", "_item"].iter().any(|it| parent.kind().ends_with(it));
        declares && parent.child_by_field_name("name") == Some(name)
    })
}

fn is_keyword(name: Node) -> bool {
    is_within(name, "keyword_argument") && name.prev_sibling().is_none()
}

fn is_method(name: Node) -> bool {
    let owner = || {
        let mut around = std::iter::successors(name.parent()?.parent(), Node::parent);
        around.find(|node| !is(*node, "block declaration_list decorated_definition"))
    };
    is_declared(name) && owner().is_some_and(|owner| is(owner, "class_definition impl_item"))
}

/// Old names that the changed production code no longer declares, with their new ones.
fn renamings(moves: &Moves, language: Language) -> Renamings {
    let speaks = |path: &str| Language::of_code(path) == Some(language);
    let symbols =
        moves.code.after().filter(|file| speaks(&file.path)).flat_map(|file| &file.symbols);
    let declared: HashSet<(&str, bool)> = symbols
        .filter(|symbol| symbol.owner.is_none() || !symbol.body.is_empty())
        .map(|symbol| (&*symbol.name, symbol.owner.is_some()))
        .collect();
    let renamed = moves.renames.iter().filter(|rename| {
        speaks(&rename.old_path)
            && rename.old_name != rename.new_name
            && !declared.contains(&(&*rename.old_name, rename.owner.is_some()))
    });
    let mut found = Renamings::default();
    for Rename { old_name, new_name, owner, .. } in renamed {
        let kind = if owner.is_some() { Kind::Member } else { Kind::TopLevel };
        found.add(old_name, new_name, kind, owner.clone());
    }
    for pair in &moves.code.files {
        let Some((was, is)) = pair.before.as_ref().zip(pair.after.as_ref()) else { continue };
        let now = slots(is);
        for (owner, old) in slots(was).into_iter().filter(|_| speaks(&was.path)) {
            let Some(new) = now.get(found.now(owner)).filter(|new| new.len() == old.len()) else {
                continue;
            };
            let swapped = old.iter().zip(new).filter(|(a, b)| !new.contains(a) && !old.contains(b));
            swapped.for_each(|(old, new)| found.add(old, new, Kind::Slot, None));
        }
    }
    found
}

/// The fields of each type and the parameters of each function, in order.
fn slots(file: &FileFacts) -> BTreeMap<&str, Vec<&str>> {
    let mut found: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for Symbol { name, owner, .. } in &file.symbols {
        if let Some(owner) = owner {
            found.entry(owner).or_default().push(name);
        }
    }
    found
}
