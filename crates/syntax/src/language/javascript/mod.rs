//! JavaScript and TypeScript, with Vitest, Jest, Mocha and `node:test`.

mod aliases;
mod grammar;

use truegreen_core::facts::{Silence, SilenceKind, Span, When};

use self::aliases::Aliases;
use super::{Language, Scope, Setup, Suite};
use crate::tree::{Kind, Link, Node, Parsed, term};
use crate::words::listed;

pub(super) const LANGUAGE: Language = Language {
    extensions: "js jsx mjs cjs ts tsx mts cts",
    grammar: |extension| match extension {
        "ts" | "mts" | "cts" => tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(),
        "tsx" => tree_sitter_typescript::LANGUAGE_TSX.into(),
        _ => tree_sitter_javascript::LANGUAGE.into(),
    },
    shape: grammar::shape,
    discover,
    has_inline_tests: false,
    folder_is_scope: false,
    expected_first: false,
    failure_types: "",
};

const GROUPS: &str = "describe fdescribe xdescribe context xcontext suite";
const TESTS: &str = "it fit xit test xtest specify xspecify";
const MODIFIERS: &str = "skip ignore only todo fixme fails failing fail each for skipIf runIf concurrent \
    if todoIf sequential serial parallel shuffle describe";
const SETUPS: &str = "before beforeAll beforeEach";

fn discover(parsed: &Parsed, _: &str, suite: &mut Suite) {
    let mut file = File { suite, focused: Vec::new(), aliases: Aliases::default() };
    file.block(&parsed.root, &Scope::default());
    let File { suite, focused, .. } = file;
    let Some(&(_, cause)) = focused.first() else { return };
    for draft in &mut suite.drafts {
        if !focused.iter().any(|(reach, _)| reach.contains(draft.span)) {
            let kind = SilenceKind::Unfocused;
            draft.silences.push(Silence { kind, when: When::Always, span: cause });
        }
    }
}

struct File<'a> {
    suite: &'a mut Suite,
    /// Each focused test or group, and the words that focus it.
    focused: Vec<(Span, Span)>,
    aliases: Aliases,
}

impl File<'_> {
    fn block(&mut self, block: &Node, scope: &Scope) {
        let mut scope = scope.clone();
        for statement in block.statements() {
            let known = self.suite.drafts.len();
            self.find(statement, &scope);
            if statement.kind == Kind::Return {
                scope.hide(statement);
            } else if self.suite.drafts.len() == known && statement.kind == Kind::Call {
                let is_hook = listed(SETUPS, statement.name());
                let body = if is_hook { statement.last().part(1) } else { statement };
                self.suite.setups.push(Setup { scope: block.span, body: body.clone() });
            }
        }
    }

    fn find(&mut self, node: &Node, scope: &Scope) {
        let with_table = |target: &Node, rows: &Node| {
            let mut scope = scope.clone();
            scope.table(target.clone(), rows.clone());
            scope
        };
        match node.kind {
            Kind::Block => self.block(node, scope),
            Kind::If => {
                let [then, otherwise] = scope.branches(node);
                self.find(node.part(1), &then);
                self.find(node.part(2), &otherwise);
            }
            Kind::Each => self.find(node.part(2), &with_table(node.part(0), node.part(1))),
            Kind::Call if node.name() == "forEach" && node.last().kind == Kind::Function => {
                let callback = node.last();
                self.find(callback.part(1), &with_table(callback.part(0).part(0), node.receiver()));
            }
            Kind::Call if self.declaration(node, scope) => {}
            Kind::Assign => {
                self.aliases.learn(node);
                self.find(node.part(1), scope);
            }
            _ => node.parts.iter().for_each(|part| self.find(part, scope)),
        }
    }

    /// Takes in a test or a group, and says whether the call was one.
    fn declaration(&mut self, call: &Node, outer: &Scope) -> bool {
        let spelled_out = self.aliases.spelled_out(call);
        let call = spelled_out.as_ref().unwrap_or(call);
        let all = call.links();
        let is_deno = all[0].name == "Deno";
        let links = if is_deno { &all[1..] } else { &all };
        let Some((root, modifiers)) = links.split_first() else { return false };
        // Deno may take the name, the function and the options all in one object.
        let field = |name: &str| is_deno.then(|| field_of(call.argument(0), name)).flatten();
        let title = field("name").unwrap_or(call.argument(0));
        let is_group = listed(GROUPS, root.name) || modifiers.iter().any(|m| m.name == "describe");
        let mut functions = call.arguments().iter().chain(field("fn"));
        let function = functions.rfind(|argument| argument.kind == Kind::Function);
        let is_modifier = |link: &Link| link.name.is_empty() || listed(MODIFIERS, link.name);
        if !(is_group || listed(TESTS, root.name))
            || !modifiers.iter().all(is_modifier)
            || function.is_none() && title.kind != Kind::Text
        {
            return false;
        }
        let mut scope = outer.enter(&match title.kind {
            Kind::Text | Kind::Function => title.text.to_string(),
            Kind::Other if title.text.contains("${") => title.text.to_string(),
            _ => term(title).to_string(),
        });
        let function = function.unwrap_or(Node::missing());
        let heading = call.make(Kind::Other, Vec::new()).at(call.span.to(title.span));
        for link in links {
            self.modify(link.name, link.arguments.first(), function, &heading, call, &mut scope);
        }
        let options = call.arguments().iter().skip(usize::from(!is_deno));
        let options = options.filter(|node| node.kind == Kind::List);
        for option in options.flat_map(|options| &options.parts) {
            match (&*option.part(0).text, option.part(1)) {
                ("skip" | "ignore", condition) => scope.on_condition(condition, "skip", option),
                (_, value) if value.is(Kind::Constant, "false") => {}
                (name, _) => self.modify(name, None, function, option, call, &mut scope),
            }
        }
        // Without a function in sight, the last argument names or builds one.
        let named = field("fn").unwrap_or(call.argument(1));
        let body = if function.is_missing() { named } else { function.part(1) };
        if is_group {
            self.block(body, &scope);
        } else {
            if body.is_missing() {
                scope.skip(&heading);
            }
            self.suite.drafts.push(scope.test(body, call.span));
        }
        true
    }

    fn modify(
        &mut self,
        modifier: &str,
        argument: Option<&Node>,
        function: &Node,
        cause: &Node,
        call: &Node,
        scope: &mut Scope,
    ) {
        match (modifier, argument) {
            ("only" | "fit" | "fdescribe", _) => self.focused.push((call.span, cause.span)),
            ("skip" | "ignore" | "todo" | "fixme", _) => scope.skip(cause),
            ("fails" | "failing" | "fail", _) => {
                scope.silence(SilenceKind::ExpectedToFail, When::Always, cause.span);
            }
            ("skipIf" | "todoIf", Some(condition)) => scope.on_condition(condition, "skip", cause),
            ("runIf" | "if", Some(condition)) => scope.skip_unless(condition, cause),
            ("each" | "for", Some(rows)) => {
                let parameters = function.part(0);
                let spread = modifier == "each" && parameters.parts.len() > 1;
                let target = if spread { parameters } else { parameters.part(0) };
                scope.table(target.clone(), template_rows(rows).unwrap_or_else(|| rows.clone()));
            }
            (name, _) if name.starts_with('x') => scope.skip(cause),
            _ => {}
        }
    }
}

/// The value of an object's field, or its method of that name.
fn field_of<'a>(object: &'a Node, name: &str) -> Option<&'a Node> {
    object.parts.iter().filter(|_| object.kind == Kind::List).find_map(|field| match field.kind {
        Kind::Pair if &*field.part(0).text == name => Some(field.part(1)),
        Kind::Function if &*field.text == name => Some(field),
        _ => None,
    })
}

/// The rows of a table written as a template, with a heading line of names parted by `|`.
fn template_rows(table: &Node) -> Option<Node> {
    let heading = table.text.trim_start().lines().next().filter(|_| table.text.contains("${"))?;
    let names: Vec<&str> = heading.split('|').map(str::trim).collect();
    let rows = table.parts.chunks(names.len()).map(|cells| {
        let fields = names.iter().zip(cells).map(|(name, cell)| {
            cell.make(Kind::Pair, vec![Node::leaf(Kind::Name, name, cell.span), cell.clone()])
        });
        cells[0].make(Kind::List, fields.collect())
    });
    Some(table.make(Kind::List, rows.collect()))
}
