//! The lines of a `build.sbt` that keep tests from running. The rest is Scala, and is not read.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use truegreen_core::pattern;

use crate::value::{self, Map, Value};

static SWITCH: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?mx)
        ^[\x20\t]* (?<setting> (?:(?:ThisBuild|Test|unmanagedSources)\x20*/\x20*)*
          (?: (?<replaced>test|excludeFilter)\b[\w\x20]*:=.*?
            | (?<filtered>testOptions)\b.*(?:Filter|[Ee]xclude|include|"-[lnz]").*? )
        ) ,?[\x20\t\r]*$"#,
    )
});

/// Each setting's key and its line, unless it goes on in further lines.
pub(crate) fn switches(text: &str) -> Vec<(&str, Range<usize>)> {
    let each = SWITCH.captures_iter(text).filter_map(|found| {
        let (key, line) = (found.name("replaced").or(found.name("filtered"))?, found.get(0)?);
        let count = |brackets: [char; 2]| line.as_str().matches(brackets).count();
        (count(['(', '{']) == count([')', '}'])).then(|| (key.as_str(), line.range()))
    });
    each.collect()
}

pub(super) fn parse(text: &str) -> Value {
    let mut settings = Map::new();
    for found in SWITCH.captures_iter(text) {
        let key = found.name("replaced").map_or("testOptions", |key| key.as_str());
        let (_, value) = found["setting"].split_once('=').unwrap_or_default();
        value::append(&mut settings, key, value.split_whitespace().collect::<String>().into());
    }
    Value::Object(settings)
}
