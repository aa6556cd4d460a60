//! CMake's language, as far as a list of commands. Nothing is evaluated.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use truegreen_core::pattern;

/// A comment, a bracketed or quoted argument, a parenthesis, or a bare word.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r##"(?s)#?\[\[.*?\]\]|#?\[=+\[.*?\]=+\]|#[^\n]*|[()]|(?:"(?:[^"\\]|\\.)*"|\\.|[^\s()#"\\])+"##,
    )
});

#[derive(Debug, Clone)]
pub(crate) struct Command<'t> {
    /// In lower case.
    pub(crate) name: String,
    /// As written, with their quotes.
    pub(crate) arguments: Vec<&'t str>,
    pub(crate) span: Range<usize>,
    /// The conditions around it, outermost first. `None` in a loop, a function or an `else`.
    pub(crate) conditions: Option<Vec<String>>,
}

impl Command<'_> {
    /// Whether both say the same, wherever they stand.
    pub(crate) fn is(&self, other: &Command<'_>) -> bool {
        self.name == other.name && self.arguments == other.arguments
    }

    pub(crate) fn text(&self) -> String {
        format!("{}({})", self.name, self.arguments.join(" "))
    }
}

pub(crate) fn unquoted(argument: &str) -> &str {
    argument.trim_matches('"')
}

pub(crate) fn commands(text: &str) -> Vec<Command<'_>> {
    let mut tokens = TOKEN.find_iter(text).filter(|token| !token.as_str().starts_with('#'));
    let (mut commands, mut blocks) = (Vec::new(), Vec::<Option<String>>::new());
    while let (Some(name), Some(_)) = (tokens.next(), tokens.next()) {
        let (mut arguments, mut depth, mut end) = (Vec::new(), 1, name.end());
        for token in tokens.by_ref() {
            end = token.end();
            depth += i32::from(token.as_str() == "(") - i32::from(token.as_str() == ")");
            if depth == 0 {
                break;
            }
            arguments.push(token.as_str());
        }
        let (span, name) = (name.start()..end, name.as_str().to_lowercase());
        let conditions = blocks.iter().cloned().collect();
        match name.as_str() {
            "if" => blocks.push(Some(arguments.join(" "))),
            "else" | "elseif" => blocks.last_mut().into_iter().for_each(|block| *block = None),
            "foreach" | "while" | "function" | "macro" => blocks.push(None),
            "endif" | "endforeach" | "endwhile" | "endfunction" | "endmacro" => _ = blocks.pop(),
            _ => commands.push(Command { name, arguments, span, conditions }),
        }
    }
    commands
}
