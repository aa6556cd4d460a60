//! Go: an import names a package, which is a folder of one of the project's modules.

use truegreen_core::paths::{folder, join};

use super::source::{Request, Source, Takes};
use super::{Graph, Module, Target, Timing};
use crate::words::listed;

const PROCESS_PACKAGES: &str = "os/exec plugin go/parser go/build golang.org/x/tools/go/packages \
    github.com/rogpeppe/go-internal/testscript github.com/onsi/gomega/gexec gotest.tools/v3/icmd";
/// How a generator is kept out of the package that it lies in.
const NEVER_BUILT: [&str; 2] = ["//go:build ignore", "// +build ignore"];

/// From tokens, as generated tables of megabytes are common, and too much for the parser.
pub(super) fn read(text: &str) -> Source {
    let (mut source, mut line, mut is_in_head) = (Source::default(), 1, true);
    for token in tokens(text) {
        let quoted = token.starts_with(['"', '`']).then(|| token.trim_matches(['"', '`']));
        match quoted {
            // No string can come before the first declaration, but in an import.
            Some(name) if is_in_head => {
                source.leaves_the_process |= listed(PROCESS_PACKAGES, name);
                let (name, timing) = (name.to_owned(), Timing::Load);
                source.requests.push(Request { line, name, timing, ..Request::default() });
            }
            Some(string) => source.note_string(string),
            None if is_in_head => {
                is_in_head = !matches!(token, "func" | "var" | "const" | "type");
                line += token.matches('\n').count() as u32;
            }
            None => {}
        }
    }
    let mut preamble = tokens(text).take_while(|token| *token != "package");
    source.stands_alone = preamble.any(|token| NEVER_BUILT.contains(&token.trim_end()));
    let embedded = text.lines().filter_map(|line| line.trim_start().strip_prefix("//go:embed "));
    for pattern in embedded.flat_map(str::split_whitespace) {
        source.declared.push(Request { name: pattern.to_owned(), ..Request::default() });
    }
    source
}

/// Comments, literals and words, and each other character alone. Together they are the text.
fn tokens(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let is_in_word = |character: char| character.is_alphanumeric() || character == '_';
        let through = |end: &str| text[end.len()..].find(end).map(|at| at + 2 * end.len());
        let length = match text.chars().next()? {
            '/' if text.starts_with("//") => text.find('\n'),
            '/' if text.starts_with("/*") => through("*/"),
            '`' => through("`"),
            quote @ ('"' | '\'') => quoted_length(text, quote),
            first if is_in_word(first) => text.find(|character| !is_in_word(character)),
            other => Some(other.len_utf8()),
        };
        let (token, rest) = text.split_at(length.unwrap_or(text.len()));
        text = rest;
        Some(token)
    })
}

/// A literal that is left open ends with its line.
fn quoted_length(text: &str, quote: char) -> Option<usize> {
    let mut is_escaped = false;
    let end = text[1..].find(|character| {
        let is_end = character == '\n' || character == quote && !is_escaped;
        is_escaped = character == '\\' && !is_escaped;
        is_end
    });
    end.map(|at| at + 2)
}

/// Each module's path and folder.
pub(super) struct Modules<'a>(Vec<(String, &'a str)>);

impl<'a> Modules<'a> {
    pub(super) fn of(graph: &Graph<'a>) -> Self {
        let named = graph.ending_in("go.mod").filter_map(|manifest| {
            let text = graph.files.text(manifest)?;
            let mut lines = text.lines().map(str::trim_start);
            let path =
                lines.find_map(|line| line.strip_prefix("module")?.split_whitespace().next())?;
            Some((path.trim_matches('"').to_owned(), folder(manifest)))
        });
        Self(named.collect())
    }

    pub(super) fn resolve(&self, graph: &Graph<'a>, path: &'a str, source: &Source) -> Module<'a> {
        let mut module = Module::default();
        for request in &source.requests {
            module.imports.push(request.resolved(self.find(graph, &request.name)));
        }
        let is_test = path.ends_with("_test.go");
        let siblings = files_in(graph, folder(path));
        module.hint(siblings.filter(|file| is_test || !file.ends_with("_test.go")), Takes::All);
        for embedded in &source.declared {
            let pattern = embedded.name.trim_matches('"').trim_start_matches("all:");
            let start = pattern.split(['*', '?', '[']).next().unwrap_or_default();
            let files = graph.starting_with(join(folder(path), start));
            module.hint(files.filter(|file| !file.ends_with(".go")), Takes::All);
        }
        module
    }

    fn find(&self, graph: &Graph<'a>, import: &str) -> Target<'a> {
        let folders = self.0.iter().filter_map(|(module, place)| {
            let rest = import.strip_prefix(module)?;
            (rest.is_empty() || rest.starts_with('/')).then(|| join(place, rest))
        });
        let folders: Vec<String> = folders.collect();
        let files = folders.iter().flat_map(|place| files_in(graph, place));
        match Target::among(files.filter(|file| !file.ends_with("_test.go")).collect()) {
            Some(files) => files,
            None if folders.is_empty() => Target::Package(import.to_owned()),
            None => Target::Unknown,
        }
    }
}

fn files_in<'a>(graph: &Graph<'a>, package: &str) -> impl Iterator<Item = &'a str> {
    let files = graph.under(package).filter(move |it| it.ends_with(".go") && folder(it) == package);
    files.filter(|file| graph.source(file).is_none_or(|source| !source.stands_alone))
}
