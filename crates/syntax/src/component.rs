//! The scripts of a Vue or Svelte component.

use truegreen_core::paths::extension;

use crate::words::listed;

pub(crate) const EXTENSIONS: &str = "vue svelte";

/// A file name that gives the dialect, and the scripts alone, each on the lines that it had.
/// One that is kept in another file becomes an import.
pub(crate) fn script(path: &str, text: &str) -> Option<(&'static str, String)> {
    if !listed(EXTENSIONS, extension(path)) {
        return None;
    }
    let (mut dialect, mut scripts, mut rest) = ("script.ts", String::new(), text);
    while let Some(start) = next_script(rest)
        && let Some(end) = tag_end(&rest[start..])
    {
        let (markup, inside) = rest.split_at(start + end + 1);
        let tag = &markup[start..];
        scripts.extend(markup.matches('\n'));
        if matches!(attribute(tag, "lang"), Some("jsx" | "tsx")) {
            dialect = "script.tsx";
        }
        scripts.extend(attribute(tag, "src").map(|path| format!("import {path:?};")));
        let closed = inside.split_once("</script").filter(|_| !tag.ends_with("/>"));
        let (code, after) = closed.unwrap_or(("", inside));
        match attribute(tag, "type").is_some_and(|it| it.ends_with("json")) {
            true => scripts.extend(code.matches('\n')),
            false => scripts.push_str(code),
        }
        rest = after;
    }
    Some((dialect, scripts))
}

/// Where the first one opens that is not within a comment.
fn next_script(markup: &str) -> Option<usize> {
    let mut comment_end = 0;
    for (at, _) in markup.match_indices('<') {
        match &markup[at..] {
            _ if at < comment_end => {}
            rest if rest.starts_with("<!--") => comment_end = at + rest.find("-->")?,
            rest if rest.starts_with("<script") => return Some(at),
            _ => {}
        }
    }
    None
}

/// An attribute such as `generic="T extends Row<U>"` may hold a bracket.
fn tag_end(tag: &str) -> Option<usize> {
    let mut is_quoted = false;
    tag.find(|character| {
        is_quoted ^= character == '"';
        character == '>' && !is_quoted
    })
}

fn attribute<'t>(tag: &'t str, name: &str) -> Option<&'t str> {
    let mut words = tag.split_ascii_whitespace();
    let value = words.find_map(|word| word.strip_prefix(name)?.strip_prefix('='))?;
    value.split(['"', '\'', '>']).find(|part| !part.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_code_is_kept_and_on_its_own_lines() {
        let text = "<!-- <script>old()</script> -->\n<script src='./a.js' />\n\
            <script type=\"application/ld+json\">{\n}</script>\n\
            <script\n  lang=tsx generic=\"T extends Row<U>\">run()</script>";
        let code = "\nimport \"./a.js\";\n\n\n\nrun()".to_owned();
        assert_eq!(script("a.vue", text), Some(("script.tsx", code)));
    }
}
