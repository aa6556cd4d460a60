//! Lowers a grammar's tree to the common one, by a language's table.

use tree_sitter::{Parser, Tree};
use truegreen_core::facts::Span;

use super::{Kind, Node, bounded, literal, respell};

pub(crate) type Raw<'t> = tree_sitter::Node<'t>;

/// Every later pass recurses on the common tree, so this bounds their stacks too.
const DEEPEST: usize = 150;

/// How one kind of grammar node is lowered.
#[derive(Clone, Copy)]
pub(crate) enum Shape {
    Skip,
    /// Stands for its only child; several children make a block.
    Through,
    /// Stands for its first child.
    First,
    /// Stands for the child in this field.
    Inner(&'static str),
    Name,
    Number,
    /// A string. Children of the given kind are interpolated code.
    Text(&'static str),
    Constant,
    /// Its parts are its children.
    All(Kind),
    /// Its parts are these fields.
    Fields(Kind, &'static [&'static str]),
    /// Its text is the first field, and its parts are the others.
    Labelled(Kind, &'static str, &'static [&'static str]),
    /// The fields of the callee and of the arguments.
    Call(&'static str, &'static str),
    /// A unary or binary operation, by its number of children.
    Operator,
    Function,
    /// The kinds of the children that list its bases.
    Type(&'static [&'static str]),
    Custom(fn(&mut Lowering, Raw) -> Node),
    Other,
}

pub(crate) struct Comment {
    pub(crate) text: String,
    pub(crate) span: Span,
}

pub(crate) struct Parsed {
    pub(crate) root: Node,
    pub(crate) raw: Tree,
    pub(crate) comments: Vec<Comment>,
    /// What was not understood, and why.
    pub(crate) gaps: Vec<(Span, &'static str)>,
}

pub(crate) fn parse(
    source: &str,
    grammar: &tree_sitter::Language,
    shape: fn(&str) -> Shape,
) -> Option<Parsed> {
    let mut parser = Parser::new();
    parser.set_language(grammar).ok()?;
    let tree = bounded::run(&mut parser, &respell::for_the_grammar(source))?;
    let mut gaps = Vec::new();
    let mut lowering =
        Lowering { source, shape, parser: &mut parser, shift: (0, 0), depth: 0, gaps: &mut gaps };
    let comments = lowering.comments_and_errors(&tree);
    let root = lowering.all(Kind::Block, tree.root_node());
    Some(Parsed { root, raw: tree, comments, gaps })
}

/// Parses code that a comment holds, as [`Lowering::embedded`] does.
pub(crate) fn parse_embedded(
    wrap: [&str; 2],
    code: &str,
    origin: Span,
    grammar: &tree_sitter::Language,
    shape: fn(&str) -> Shape,
) -> Option<Node> {
    let (mut parser, gaps) = (Parser::new(), &mut Vec::new());
    parser.set_language(grammar).ok()?;
    Lowering { source: "", shape, parser: &mut parser, shift: (0, 0), depth: 0, gaps }
        .embedded(wrap, code, origin)
}

pub(crate) struct Lowering<'a> {
    source: &'a str,
    shape: fn(&str) -> Shape,
    parser: &'a mut Parser,
    /// The bytes and lines to add to a position in `source` to find it in the file.
    shift: (isize, u32),
    depth: usize,
    gaps: &'a mut Vec<(Span, &'static str)>,
}

impl<'a> Lowering<'a> {
    pub(crate) fn lower(&mut self, raw: Raw) -> Node {
        if self.depth >= DEEPEST {
            self.gaps.push((self.span(raw), "nested too deeply"));
            return Node::missing().clone();
        }
        self.depth += 1;
        let node = self.by_shape(raw);
        self.depth -= 1;
        node
    }

    fn by_shape(&mut self, raw: Raw) -> Node {
        let span = self.span(raw);
        match (self.shape)(raw.kind()) {
            Shape::Skip => Node::missing().clone(),
            Shape::Through => self.only(Kind::Block, raw),
            Shape::First => self.optional(children(raw).next()),
            Shape::Inner(field) => self.field(raw, field),
            Shape::Name => Node::leaf(Kind::Name, self.text(raw), span),
            Shape::Number => Node::leaf(Kind::Number, &literal::number(self.text(raw)), span),
            Shape::Text(hole) => self.string(raw, hole),
            Shape::Constant => {
                let word = self.text(raw).to_ascii_lowercase();
                let known = matches!(word.as_str(), "true" | "false");
                Node::leaf(Kind::Constant, if known { &word } else { "null" }, span)
            }
            Shape::All(kind) => self.all(kind, raw),
            Shape::Fields(kind, fields) => self.labelled(kind, "", raw, fields),
            Shape::Labelled(kind, label, fields) => {
                let label = self.field(raw, label);
                self.labelled(kind, &label.text, raw, fields)
            }
            Shape::Call(callee, arguments) => {
                let callee = self.field(raw, callee);
                self.call(callee, raw, arguments)
            }
            Shape::Operator => self.operator(raw),
            Shape::Function => self.function(raw),
            Shape::Type(bases) => self.declared_type(raw, bases),
            Shape::Custom(lower) => lower(self, raw),
            Shape::Other => Node::new(Kind::Other, raw.kind(), self.children(raw), span),
        }
    }

    pub(crate) fn text(&self, raw: Raw) -> &'a str {
        self.source.get(raw.byte_range()).unwrap_or_default()
    }

    pub(crate) fn field_text(&self, raw: Raw, field: &str) -> &'a str {
        raw.child_by_field_name(field).map_or("", |child| self.text(child))
    }

    pub(crate) fn span(&self, raw: Raw) -> Span {
        let line = |point: tree_sitter::Point| point.row as u32 + 1 + self.shift.1;
        Span {
            start: raw.start_byte().saturating_add_signed(self.shift.0),
            end: raw.end_byte().saturating_add_signed(self.shift.0),
            line: line(raw.start_position()),
            last_line: line(raw.end_position()),
        }
    }

    pub(crate) fn node(&self, kind: Kind, text: &str, parts: Vec<Node>, raw: Raw) -> Node {
        Node::new(kind, text, parts, self.span(raw))
    }

    pub(crate) fn optional(&mut self, raw: Option<Raw>) -> Node {
        raw.map_or_else(|| Node::missing().clone(), |raw| self.lower(raw))
    }

    pub(crate) fn field(&mut self, raw: Raw, field: &str) -> Node {
        self.optional(raw.child_by_field_name(field))
    }

    /// The children, each with the attributes that precede it.
    pub(crate) fn children(&mut self, raw: Raw) -> Vec<Node> {
        let mut lowered = Vec::new();
        let mut pending = Vec::new();
        for child in children(raw) {
            let node = self.lower(child);
            match node.kind {
                Kind::Missing => {}
                Kind::Attributes if node.text.is_empty() => pending.extend_from_slice(&node.parts),
                _ => lowered.push(node.marked(std::mem::take(&mut pending))),
            }
        }
        lowered
    }

    pub(crate) fn all(&mut self, kind: Kind, raw: Raw) -> Node {
        let parts = self.children(raw);
        self.node(kind, "", parts, raw)
    }

    /// The only child, or else a node of `kind` with all of them.
    pub(crate) fn only(&mut self, kind: Kind, raw: Raw) -> Node {
        let mut parts = self.children(raw);
        if parts.len() == 1 { parts.remove(0) } else { self.node(kind, "", parts, raw) }
    }

    pub(crate) fn labelled(&mut self, kind: Kind, text: &str, raw: Raw, fields: &[&str]) -> Node {
        let parts = fields.iter().map(|field| self.field(raw, field)).collect();
        self.node(kind, text, parts, raw)
    }

    pub(crate) fn call(&mut self, callee: Node, raw: Raw, arguments: &str) -> Node {
        let arguments = self.field(raw, arguments);
        let mut parts = vec![callee];
        match arguments.kind {
            Kind::List | Kind::Missing => parts.extend_from_slice(&arguments.parts),
            _ => parts.push(arguments),
        }
        self.node(Kind::Call, "", parts, raw)
    }

    /// The children of one kind.
    pub(crate) fn of_kind(&mut self, raw: Raw, kind: &str) -> Vec<Node> {
        children(raw).filter(|child| child.kind() == kind).map(|child| self.lower(child)).collect()
    }

    /// All the children in a field that repeats.
    pub(crate) fn repeated(&mut self, raw: Raw, field: &str) -> Vec<Node> {
        let mut cursor = raw.walk();
        let named = raw.children_by_field_name(field, &mut cursor).filter(Raw::is_named);
        named.map(|child| self.lower(child)).collect()
    }

    /// An arm whose children after the first `patterns` make its body.
    pub(crate) fn arm(&mut self, raw: Raw, patterns: usize) -> Node {
        let mut pattern = self.children(raw);
        let body = pattern.split_off(patterns.min(pattern.len()));
        let parts =
            vec![self.node(Kind::List, "", pattern, raw), self.node(Kind::Block, "", body, raw)];
        self.node(Kind::Arm, "", parts, raw)
    }

    /// A switch on the field `subject`, whose arms are the children of its body.
    pub(crate) fn switch(&mut self, raw: Raw, subject: &str) -> Node {
        let mut parts = vec![self.field(raw, subject)];
        parts.extend_from_slice(&self.field(raw, "body").parts);
        self.node(Kind::Switch, "", parts, raw)
    }

    /// An import of every name that the statement holds.
    pub(crate) fn import(&mut self, raw: Raw, module: &str) -> Node {
        let inner = self.all(Kind::List, raw);
        let names = inner.walk().filter(|node| matches!(node.kind, Kind::Name | Kind::Member));
        let names = names.map(|node| Node::leaf(Kind::Name, &node.text, node.span)).collect();
        self.node(Kind::Import, module, names, raw)
    }

    /// `a = b`, or an update such as `a += b`.
    pub(crate) fn assignment(&mut self, raw: Raw) -> Node {
        let plain = matches!(self.field_text(raw, "operator"), "=" | ":=" | "");
        self.labelled(if plain { Kind::Assign } else { Kind::Update }, "", raw, &["left", "right"])
    }

    /// `{ a }`, which is short for `{ a: a }`.
    pub(crate) fn shorthand(&self, raw: Raw) -> Node {
        let name = self.node(Kind::Name, self.text(raw), Vec::new(), raw);
        name.make(Kind::Pair, vec![name.clone(), name.clone()])
    }

    /// The variables that `list` declares, each with the attributes of the declaration.
    pub(crate) fn declarators(&mut self, declaration: Raw, list: Raw) -> Node {
        let attributes = self.own_attributes(declaration);
        let mut variables = self.of_kind(list, "variable_declarator");
        match variables.len() {
            1 => variables.remove(0).marked(attributes),
            _ => self.node(Kind::Block, "", variables, declaration),
        }
    }

    /// A statement such as `assert a, b`, as the call that it amounts to.
    pub(crate) fn keyword_call(&mut self, keyword: &str, raw: Raw) -> Node {
        let mut parts = vec![self.node(Kind::Name, keyword, Vec::new(), raw)];
        parts.extend(self.children(raw));
        self.node(Kind::Call, "", parts, raw)
    }

    /// Parses code that the grammar left as plain tokens or as a comment. `code` must be laid out
    /// like the file's text from `origin` on, and is wrapped in `before` and `after` to be parsed.
    pub(crate) fn embedded(&mut self, wrap: [&str; 2], code: &str, origin: Span) -> Option<Node> {
        let source = [wrap[0], code, wrap[1]].concat();
        let tree =
            bounded::run(self.parser, &source).filter(|tree| !tree.root_node().has_error())?;
        let shift = (origin.start as isize - wrap[0].len() as isize, origin.line - 1);
        let (shape, depth) = (self.shape, self.depth);
        let mut inner =
            Lowering { source: &source, shape, parser: self.parser, shift, depth, gaps: self.gaps };
        Some(inner.all(Kind::Block, tree.root_node()))
    }

    fn string(&mut self, raw: Raw, hole: &str) -> Node {
        let text = self.node(Kind::Text, &literal::text(self.text(raw)), Vec::new(), raw);
        let holes = self.of_kind(raw, hole);
        if holes.is_empty() { text } else { self.node(Kind::Other, &text.text, holes, raw) }
    }

    fn operator(&mut self, raw: Raw) -> Node {
        let mut cursor = raw.walk();
        let signs = raw.children(&mut cursor).filter(|child| !child.is_named());
        let sign = signs.map(|sign| sign.kind()).collect::<Vec<_>>().join(" ");
        let mut parts = self.children(raw);
        if let [operand] = parts.as_slice() {
            return match sign.as_str() {
                "-" if operand.kind == Kind::Number => {
                    self.node(Kind::Number, &format!("-{}", operand.text), Vec::new(), raw)
                }
                "&" | "*" | "+" | "void" => parts.remove(0),
                "++" | "--" => self.node(Kind::Update, "", parts, raw),
                "not" => self.node(Kind::Unary, "!", parts, raw),
                sign => self.node(Kind::Unary, sign, parts, raw),
            };
        }
        let sign = match sign.as_str() {
            "===" | "is" => "==",
            "!==" | "is not" => "!=",
            "and" => "&&",
            "or" => "||",
            sign => sign,
        };
        self.node(if parts.len() == 2 { Kind::Binary } else { Kind::Other }, sign, parts, raw)
    }

    pub(crate) fn function(&mut self, raw: Raw) -> Node {
        let list = raw.child_by_field_name("parameters").or(raw.child_by_field_name("parameter"));
        let mut parameters = self.optional(list);
        if parameters.kind != Kind::List {
            parameters = parameters.make(Kind::List, parameters.statements().to_vec());
        }
        let result = self.node(Kind::Other, self.field_text(raw, "return_type"), Vec::new(), raw);
        let parts = vec![parameters, self.field(raw, "body"), result];
        let function = self.node(Kind::Function, self.field_text(raw, "name"), parts, raw);
        function.marked(self.own_attributes(raw))
    }

    pub(crate) fn declared_type(&mut self, raw: Raw, base_kinds: &[&str]) -> Node {
        let lists = children(raw).filter(|child| base_kinds.contains(&child.kind()));
        let lists: Vec<Node> = lists.map(|child| self.lower(child)).collect();
        let bases = lists.iter().flat_map(|list| list.parts.clone()).collect();
        let parts = vec![self.node(Kind::List, "", bases, raw), self.field(raw, "body")];
        let declared = self.node(Kind::Type, self.field_text(raw, "name"), parts, raw);
        declared.marked(self.own_attributes(raw))
    }

    /// The attributes that a grammar keeps within the declaration that they mark.
    pub(crate) fn own_attributes(&mut self, raw: Raw) -> Vec<Node> {
        let holders = ["modifiers", "modifier", "attribute_list", "decorator"];
        let lists = children(raw).filter(|child| holders.contains(&child.kind()));
        lists.flat_map(|list| self.lower(list).parts.clone()).collect()
    }

    fn comments_and_errors(&mut self, tree: &Tree) -> Vec<Comment> {
        let mut comments = Vec::new();
        let mut cursor = tree.walk();
        loop {
            let raw = cursor.node();
            let aside = is_aside(raw);
            if aside {
                let text = self.text(raw).trim_end().to_owned();
                comments.push(Comment { text, span: self.span(raw) });
            } else if raw.is_error() {
                self.gaps.push((self.span(raw), "not understood by the parser"));
            }
            if !aside && cursor.goto_first_child() {
                continue;
            }
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return comments;
                }
            }
        }
    }
}

/// A comment or a preprocessor line.
fn is_aside(raw: Raw) -> bool {
    raw.is_extra() && !raw.is_error() || raw.kind().starts_with("preproc_")
}

/// The named children, without comments.
pub(crate) fn children(raw: Raw) -> impl Iterator<Item = Raw> {
    let mut cursor = raw.walk();
    let mut more = cursor.goto_first_child();
    let all = std::iter::from_fn(move || {
        let child = more.then(|| cursor.node());
        more = more && cursor.goto_next_sibling();
        child
    });
    all.filter(|child| child.is_named() && !is_aside(*child))
}
