//! The tests that stand in Erlang's and Elixir's source files. Neither language is parsed: both
//! are laid out regularly enough to be read by their lines.

mod doctests;
mod eunit;

use truegreen_core::Files;

use crate::paths::extension;

pub(crate) fn has_tests(files: &dyn Files, path: &str) -> bool {
    let mark = match extension(path) {
        "erl" => "_test",
        "ex" => "iex",
        _ => return false,
    };
    files.text(path).is_some_and(|text| text.contains(mark))
}

/// `new` with the tests of `old`. `None` if it has all of those as they were.
pub(crate) fn restored(path: &str, old: &str, new: &str) -> Option<String> {
    match extension(path) {
        "erl" => eunit::restored(old, new),
        _ => doctests::restored(old, new),
    }
}

/// Reformatting changes no test.
fn compact(text: &str) -> String {
    text.split_whitespace().collect()
}
