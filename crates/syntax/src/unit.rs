//! A parsed file, with an outline of what it declares.

use std::collections::HashMap;
use std::sync::Arc;

use truegreen_core::facts::{Role, Span};

use crate::language::{Language, Suite};
use crate::role::FileName;
use crate::tree::{Kind, Node, Parsed, parse};

pub(crate) struct Unit {
    pub(crate) path: String,
    pub(crate) role: Role,
    pub(crate) text: String,
    pub(crate) language: &'static Language,
    pub(crate) parsed: Parsed,
    pub(crate) suite: Suite,
    pub(crate) items: Vec<Item>,
    pub(crate) imports: Vec<Node>,
    /// Where each name of test code is among the items.
    test_items: HashMap<Arc<str>, Vec<usize>>,
    /// The import that brings in each name.
    imported: HashMap<Arc<str>, usize>,
}

/// A function, type, variable or field that is declared outside any named function or test.
pub(crate) struct Item {
    pub(crate) name: Arc<str>,
    /// The function or type itself, or a variable's value.
    pub(crate) value: Node,
    pub(crate) span: Span,
    /// The type that it is declared in; missing at the top level.
    pub(crate) owner: Node,
    pub(crate) for_tests: bool,
}

impl Item {
    pub(crate) fn is_function(&self) -> bool {
        self.value.kind == Kind::Function
    }

    pub(crate) fn owner_name(&self) -> Option<&str> {
        let receiver = self.value.attribute("receiver").map(|receiver| receiver.argument(0).name());
        receiver.or(Some(&self.owner.text)).filter(|name| !name.is_empty())
    }
}

impl Unit {
    pub(crate) fn parse(path: &str, role: Role, text: String) -> Option<Self> {
        let language = Language::of(path)?;
        let grammar = (language.grammar)(FileName::of(path).extension);
        let parsed = parse(&text, &grammar, language.shape)?;
        let mut suite = Suite::default();
        if role.is_for_tests() || language.has_inline_tests {
            (language.discover)(&parsed, &text, &mut suite);
        }
        suite.drafts.sort_by_key(|draft| draft.span);
        let root = parsed.root.clone();
        let imports: Vec<Node> = root.walk().filter(|n| n.kind == Kind::Import).cloned().collect();
        let imported = imports.iter().enumerate().flat_map(|(index, import)| {
            import.parts.iter().map(move |name| (name.text.clone(), index))
        });
        let mut unit = Self {
            path: path.to_owned(),
            role,
            text,
            language,
            parsed,
            suite,
            items: Vec::new(),
            imported: imported.collect(),
            imports,
            test_items: HashMap::new(),
        };
        unit.outline(&root, Node::missing());
        Some(unit)
    }

    pub(crate) fn is_test_code(&self, span: Span) -> bool {
        self.role.is_for_tests() || self.suite.regions.iter().any(|region| region.contains(span))
    }

    /// The test code's definition of a name. Of several, the nearest one before `position`.
    pub(crate) fn definition(&self, name: &str, position: usize) -> Option<&Item> {
        let mut items = self.test_items.get(name)?.iter().map(|&index| &self.items[index]);
        let here = Span { start: position, end: position, ..Span::default() };
        let sibling = items.clone().find(|item| item.owner.span.contains(here));
        sibling.or(items.clone().rfind(|item| item.span.start <= position)).or(items.next())
    }

    /// As [`Self::definition`], but of overloads the one that takes this many arguments.
    pub(crate) fn overload(&self, name: &str, position: usize, arguments: usize) -> Option<&Item> {
        let nearest = self.definition(name, position)?;
        let fits = |item: &&Item| {
            item.owner.hash == nearest.owner.hash && item.value.part(0).parts.len() == arguments
        };
        let mut all = self.test_items.get(name)?.iter().map(|&index| &self.items[index]);
        Some(nearest).filter(fits).or_else(|| all.find(fits)).or(Some(nearest))
    }

    /// The test code's methods of this name that declare their receiver, as Go's do.
    pub(crate) fn methods(&self, name: &str) -> impl Iterator<Item = &Item> + Clone {
        let items = self.test_items.get(name).into_iter().flatten().map(|&at| &self.items[at]);
        items.filter(|item| item.value.attribute("receiver").is_some())
    }

    /// Whether the name gets a value in one place only, unlike a flag that a failed import sets.
    pub(crate) fn is_set_once(&self, name: &str) -> bool {
        self.import_of(name).is_none()
            && self.test_items.get(name).is_some_and(|items| items.len() == 1)
    }

    pub(crate) fn import_of(&self, name: &str) -> Option<&Node> {
        self.imported.get(name).map(|&index| &self.imports[index])
    }

    fn outline(&mut self, node: &Node, owner: &Node) {
        if self.suite.drafts.binary_search_by_key(&node.span, |draft| draft.span).is_ok() {
            return;
        }
        let (target, value) = (node.part(0), node.part(1));
        match node.kind {
            Kind::Function | Kind::Field if !node.text.is_empty() => {
                self.declare(&node.text, node, node.span, owner);
            }
            Kind::Type => {
                self.declare(&node.text, node, node.span, owner);
                self.outline(node.part(1), node);
            }
            Kind::Assign | Kind::Pair
                if value.kind == Kind::Function && !target.text.is_empty() =>
            {
                self.declare(&target.text, value, node.span, owner);
            }
            Kind::Assign if target.kind == Kind::Name => {
                self.declare(&target.text, value, node.span, owner);
                self.outline(value, owner);
            }
            _ => node.parts.iter().for_each(|part| self.outline(part, owner)),
        }
    }

    fn declare(&mut self, name: &Arc<str>, value: &Node, span: Span, owner: &Node) {
        let for_tests = self.is_test_code(span);
        if for_tests {
            self.test_items.entry(name.clone()).or_default().push(self.items.len());
        }
        let (name, value, owner) = (name.clone(), value.clone(), owner.clone());
        self.items.push(Item { name, value, span, owner, for_tests });
    }
}
