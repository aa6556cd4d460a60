//! Restores the statements of Gradle's and sbt's scripts, and Maven's flags, that select tests.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use truegreen_core::pattern;

use super::Draft;
use super::manifests::PROPERTIES;
use crate::path;
use crate::read::sbt;

/// What each switch sets, and where it stands.
type Switches<'a> = Vec<(&'a str, Range<usize>)>;

/// What ends a statement or opens a bracket, and what only looks as if it did.
static GRADLE_MARK: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"//.*|/\*(?s:.*?)\*/|"(?:\\.|[^"\n])*"|'[^'\n]*'|,\s*|[{};\n()]"#));
static GRADLE_SWITCH: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?x) ^\s* (?:[\w.()"'<>]+\.)?
        ( (?:set)?(?:[Ee]x|[Ii]n)clude(?:s|Test|TestsMatching|Tags|Categories|Groups|Engines|Patterns)?
        | enabled | isEnabled | onlyIf )\b"#,
    )
});
static TEST_TASK: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:\bt|T)est\b"));

pub(super) fn script(draft: &mut Draft, from: Option<&str>, to: &str) -> Option<()> {
    let switches: fn(&str) -> Switches = match path::name(to) {
        "maven.config" => maven_flags,
        "build.sbt" => sbt::switches,
        name if name.ends_with(".gradle") || name.ends_with(".gradle.kts") => gradle,
        _ => return None,
    };
    let base = from.and_then(|from| draft.sides.before.text(from));
    let (base, mut text) = (base.as_deref().map_or("", |text| text), draft.text(to)?);
    let subject = text.clone();
    let (mut old, mut new) = (switches(base), switches(&subject));
    let bare = |text: &str, span: &Range<usize>| {
        text[span.clone()].replace(|c: char| c.is_whitespace() || "\"'(),".contains(c), "")
    };
    new.retain(|(_, span)| {
        let kept = old.iter().position(|(_, own)| bare(base, own) == bare(&subject, span));
        kept.map(|at| old.remove(at)).is_none()
    });
    // One that the change only dropped stays away: more tests run without it.
    for (key, span) in new.into_iter().rev() {
        let earlier = old.iter().rposition(|(own, _)| *own == key).map(|at| old.remove(at).1);
        text.replace_range(span, earlier.map_or("", |span| &base[span]));
    }
    draft.set(to, Some(text));
    Some(())
}

fn maven_flags(text: &str) -> Switches<'_> {
    static FLAG: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)(?:^| )-D([\w.]+)\S*"));
    let each =
        FLAG.captures_iter(text).filter_map(|it| Some((it.get(1)?.as_str(), it.get(0)?.range())));
    each.filter(|(name, _)| PROPERTIES.contains(name)).collect()
}

/// Those within a test task's block, or that name the task. A switch's own block goes with it.
fn gradle(text: &str) -> Switches<'_> {
    let (mut found, mut open) = (Switches::new(), Vec::<Range<usize>>::new());
    let (mut start, mut parentheses) = (0, 0_usize);
    for mark in
        GRADLE_MARK.find_iter(text).map(|mark| mark.range()).chain(Some(text.len()..text.len()))
    {
        let mut statement = start..mark.start;
        match &text[mark.clone()] {
            "(" => parentheses += 1,
            ")" => parentheses = parentheses.saturating_sub(1),
            _ if parentheses > 0 => {}
            "{" => {
                open.push(statement);
                start = mark.end;
            }
            ending @ ("}" | ";" | "\n" | "") => {
                found.extend(switch(text, &open, statement.clone()));
                if let Some(header) = open.pop_if(|_| ending == "}") {
                    statement = header.start..mark.end;
                    let whole = switch(text, &open, statement.clone());
                    found.retain(|(_, inner)| whole.is_none() || inner.start < statement.start);
                    found.extend(whole);
                }
                start = mark.end;
            }
            _ => {}
        }
    }
    found
}

fn switch<'a>(
    text: &'a str,
    open: &[Range<usize>],
    span: Range<usize>,
) -> Option<(&'a str, Range<usize>)> {
    let key = GRADLE_SWITCH.captures(&text[span.clone()])?.get(1)?;
    let receiver = &text[span.start..span.start + key.start()];
    let mut around = open.iter().map(|header| &text[header.clone()]).chain([receiver]);
    let is_of_tests = around.clone().any(|header| TEST_TASK.is_match(header))
        && !around.any(|header| header.contains("dependencies") || header.contains("jacoco"));
    is_of_tests.then_some((key.as_str(), span))
}
