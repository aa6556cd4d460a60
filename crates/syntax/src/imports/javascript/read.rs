//! Reads a script's imports, the names that it uses, and what it does on being loaded.

use truegreen_core::paths::extension;

use crate::component;
use crate::imports::Timing;
use crate::imports::source::{Code, Request, Source, Takes, has_token};
use crate::tree::{Raw, children};
use crate::words::listed;

const ACCESS: [&str; 2] = ["object", "property"];
const IMPORTERS: &str = "require import require.resolve import.meta.resolve jest.requireActual \
    jest.createMockFromModule vi.importActual vi.importMock proxyquire rewire esmock";
/// Calls that load code by a pattern.
const LOADERS: &str = "import.meta.glob import.meta.globEager require.context";
/// Frameworks that find a project's code by convention, or test it from outside.
const FRAMEWORKS: &str = "@nuxt/test-utils @fastify/autoload @oclif/core @oclif/test require-all \
    require-dir require-directory @playwright/test playwright puppeteer cloudflare:test";
const PROCESS_MODULES: &str = "child_process worker_threads cluster execa cross-spawn shelljs zx \
    tinyexec nano-spawn glob fast-glob globby tinyglobby vite webpack rollup esbuild typescript";

#[derive(Clone, Copy, Default)]
struct Place {
    timing: Timing,
    /// Among the arguments of a call, which may run a function that it is given at once.
    is_argument: bool,
    /// In a function that is an argument: it may run on load, but imports nothing until it does.
    is_callback: bool,
}

struct Reader<'c> {
    code: &'c Code<'c>,
    source: Source,
}

pub(in crate::imports) fn read(path: &str, text: &str) -> Option<Source> {
    let scripts = component::script(path, text);
    let is_component = scripts.is_some();
    let (dialect, text) = match &scripts {
        Some((dialect, scripts)) => (extension(dialect), scripts.as_str()),
        None => (extension(path), text),
    };
    let code = Code::parse(dialect, text)?;
    let source = Source { hides_references: is_component, ..Source::default() };
    let mut reader = Reader { code: &code, source };
    code.walk(Place::default(), |node, place, next| reader.visit(node, place, next));

    let mut source = reader.source;
    let mut requests = std::mem::take(&mut source.requests);
    for request in &mut requests {
        // TypeScript drops an import whose names are all types.
        let is_value = request.local().is_none_or(|local| source.uses_of(local).next().is_some());
        if dialect.contains("ts") && !is_component && !is_value {
            request.timing = Timing::Types;
        }
        let name = request.name.trim_start_matches("node:");
        source.loads_anything |= FRAMEWORKS.split_whitespace().any(|it| name.starts_with(it));
        source.leaves_the_process |= listed(PROCESS_MODULES, name);
    }
    source.requests = requests;
    let forks = source.references.iter().any(|name| name.rsplit('.').next() == Some("fork"));
    source.loads_anything |=
        source.leaves_the_process && (forks || source.references.contains("process.execPath"));
    source.keep_imported_references();
    Some(source)
}

impl<'c> Reader<'c> {
    fn visit(&mut self, node: Raw<'c>, mut place: Place, next: &mut Vec<(Raw<'c>, Place)>) {
        let code = self.code;
        let is_loading = place.timing == Timing::Load;
        match node.kind() {
            "import_statement" => return self.import(node),
            "export_statement" if node.child_by_field_name("source").is_some() => {
                return self.forward(node);
            }
            "export_statement" => self.export(node),
            "identifier" | "member_expression" => {
                if let Some(name) = code.dotted(node, ACCESS) {
                    self.source.references.insert(name);
                    return;
                }
            }
            "shorthand_property_identifier" => {
                self.source.references.insert(code.quote(node).to_owned());
            }
            // `typeof value` and `module.Type` are types too.
            "type_query" | "nested_type_identifier" if !code.quote(node).contains("import") => {
                return;
            }
            "type_annotation" | "type_alias_declaration" | "interface_declaration" => {
                place.timing = Timing::Types;
            }
            "string_fragment" => return self.source.note_string(code.quote(node)),
            "function_declaration"
            | "generator_function_declaration"
            | "function_expression"
            | "generator_function"
            | "arrow_function"
            | "method_definition" => {
                self.declare(node, place);
                match place.is_argument {
                    true => place.is_callback = true,
                    false => place.timing = place.timing.max(Timing::Later),
                }
            }
            "class_declaration" | "abstract_class_declaration" | "variable_declarator" => {
                self.declare(node, place);
            }
            "expression_statement" if is_loading && !place.is_callback => {
                self.source.on_load.acts |= children(node).any(|part| self.acts(part));
            }
            "decorator" => self.source.on_load.acts |= is_loading,
            "call_expression" | "new_expression" => {
                self.call(node, place);
                place.is_argument = true;
            }
            _ => {}
        }
        next.extend(children(node).map(|part| (part, place)));
    }

    /// Whether a statement is there for what it does to something other than the file's own names.
    fn acts(&self, expression: Raw) -> bool {
        match expression.child_by_field_name("left") {
            Some(left) if expression.kind() == "assignment_expression" => {
                let owner = self.code.first_of(left);
                !matches!(owner, "module" | "exports") && !self.source.on_load.own.contains(owner)
            }
            _ => expression.kind() != "string",
        }
    }

    fn declare(&mut self, declaration: Raw, place: Place) {
        let is_alias = declaration.child_by_field_name("value").is_some_and(|value| {
            matches!(value.kind(), "identifier" | "member_expression")
                || self.code.first_of(value) == "require"
        });
        if place.timing == Timing::Load && !is_alias {
            self.source.on_load.own.insert(self.code.field(declaration, "name").to_owned());
        }
    }

    fn request(&self, statement: Raw, holder: Raw) -> Option<Request> {
        let (name, _) = self.code.leading_text(holder.child_by_field_name("source")?);
        let timing = if has_token(statement, "type") { Timing::Types } else { Timing::Load };
        Some(Request::new(statement, name, timing))
    }

    /// The name in the other module, and the one given here.
    fn names(&self, specifier: Raw) -> (Option<String>, String) {
        let name = self.code.field(specifier, "name").trim_matches(['"', '\'']);
        let alias = specifier.child_by_field_name("alias").map_or(name, |it| self.code.quote(it));
        (Some(name.to_owned()), alias.to_owned())
    }

    fn import(&mut self, statement: Raw) {
        let required = children(statement).find(|part| part.kind() == "import_require_clause");
        let Some(request) = self.request(statement, required.unwrap_or(statement)) else { return };
        let clause =
            children(statement).filter(|part| part.kind() == "import_clause").flat_map(children);
        let mut bound = Vec::new();
        for part in clause {
            let own = |name: Raw| self.code.quote(name).to_owned();
            match part.kind() {
                "named_imports" => bound.extend(children(part).map(|it| self.names(it))),
                "namespace_import" => bound.extend(children(part).map(|name| (None, own(name)))),
                _ => bound.push((Some("default".to_owned()), own(part))),
            }
        }
        if bound.is_empty() {
            self.source.requests.push(request.clone());
        }
        let takes = bound.into_iter().map(|(member, local)| Takes::Bound { local, member });
        self.source.requests.extend(takes.map(|takes| request.clone().taking(takes)));
    }

    fn forward(&mut self, statement: Raw) {
        let Some(request) = self.request(statement, statement) else { return };
        let clause = children(statement).find(|part| part.kind() != "string");
        let Some(clause) = clause.filter(|it| it.kind().contains("export")) else {
            return self.source.requests.push(request.taking(Takes::Star));
        };
        for part in children(clause) {
            let (member, name) = match clause.kind() {
                "export_clause" => self.names(part),
                _ => (None, self.code.quote(part).to_owned()),
            };
            let timing = if has_token(part, "type") { Timing::Types } else { request.timing };
            let takes = Takes::Forwarded { name, member };
            self.source.requests.push(Request { timing, takes, ..request.clone() });
        }
    }

    fn export(&mut self, statement: Raw) {
        let mut names =
            Vec::from_iter(has_token(statement, "default").then(|| "default".to_owned()));
        for part in children(statement) {
            let name_of = |node| self.code.field(node, "name").to_owned();
            match part.kind() {
                "export_clause" => names.extend(children(part).map(|it| self.names(it).1)),
                "lexical_declaration" | "variable_declaration" => {
                    names.extend(children(part).map(name_of));
                }
                _ => names.push(name_of(part)),
            }
        }
        self.source.defined.extend(names);
    }

    fn call(&mut self, node: Raw, place: Place) {
        let callee = self.code.field(node, "function");
        self.source.loads_anything |= LOADERS.split_whitespace().any(|it| it == callee);
        self.source.leaves_the_process |=
            callee.ends_with("readdirSync") || callee.ends_with("readdir");
        self.source.hides_references |= callee == "eval";
        let first = node.child_by_field_name("arguments").and_then(|list| children(list).next());
        match first.filter(|_| IMPORTERS.split_whitespace().any(|it| it == callee)) {
            Some(first) => {
                let (name, is_prefix) = self.code.leading_text(first);
                let is_at_once = callee == "require" && !is_prefix && !place.is_callback;
                let timing =
                    if is_at_once { place.timing } else { place.timing.max(Timing::Later) };
                self.source
                    .requests
                    .push(Request { is_prefix, ..Request::new(node, name, timing) });
            }
            None if place.timing == Timing::Load => {
                self.source.on_load.calls.insert(self.code.first_of(node).to_owned());
            }
            None => {}
        }
    }
}
