//! EUnit's tests within a module: the functions named as tests, and what `-ifdef(TEST)` holds.

use super::compact;

/// These must stand above every function, and so stay as the new module has them.
const HEADING: [&str; 4] = ["-export", "-import", "-compile", "-behavio"];

/// One form, from the end of the last to its own full stop.
struct Form<'a> {
    text: &'a str,
    /// Without comments or spacing.
    code: String,
    is_for_tests: bool,
}

/// The base's test forms go last, where a function, macro, record or header may stand.
pub(super) fn restored(old: &str, new: &str) -> Option<String> {
    let (old, new) = (forms(old), forms(new));
    let tests = || old.iter().filter(|form| form.is_for_tests);
    let is_kept = |form: &Form| new.iter().any(|it| it.is_for_tests && it.code == form.code);
    if tests().all(is_kept) {
        return None;
    }
    // A helper that has become production code is defined already.
    let production = || new.iter().filter(|form| !form.is_for_tests);
    let is_promoted = |form: &&Form| {
        !form.code.starts_with('-') && production().any(|it| name(&it.code) == name(&form.code))
    };
    let returning = tests().filter(|form| !is_promoted(form));
    let texts = production().chain(returning).map(|form| form.text);
    Some(texts.chain(["\n"]).collect())
}

fn name(code: &str) -> &str {
    code.split('(').next().unwrap_or_default().trim_matches('\'')
}

/// Whether the form is a function that EUnit would run, or the spec of one.
fn is_test(code: &str) -> bool {
    let has_no_arguments = code.split_once('(').is_some_and(|(_, rest)| rest.starts_with(')'));
    has_no_arguments && ["_test", "_test_"].iter().any(|ending| name(code).ends_with(ending))
}

fn forms(text: &str) -> Vec<Form<'_>> {
    let mut forms = split(text);
    // For each open condition: where it starts, if it holds for tests alone.
    let mut open: Vec<Option<usize>> = Vec::new();
    for at in 0..forms.len() {
        match forms[at].code.as_str() {
            "-ifdef(TEST)." | "-ifdef(EUNIT)." => open.push(Some(at + 1)),
            code if code.starts_with("-if") => open.push(None),
            // What has a counterpart outside tests is something that production code uses.
            "-else." => open.last_mut().into_iter().for_each(|start| *start = None),
            "-endif." => {
                let inside = open.pop().flatten().map_or(0..0, |start| start..at);
                for form in &mut forms[inside] {
                    form.is_for_tests = !HEADING.iter().any(|it| form.code.starts_with(it));
                }
            }
            code => forms[at].is_for_tests = is_test(code) && text.contains("eunit"),
        }
    }
    forms
}

fn split(text: &str) -> Vec<Form<'_>> {
    let (mut forms, mut start, mut code) = (Vec::new(), 0, String::new());
    let (mut quote, mut is_comment) = (None, false);
    let mut chars = text.char_indices();
    while let Some((at, character)) = chars.next() {
        is_comment = (is_comment || (character == '%' && quote.is_none())) && character != '\n';
        if is_comment {
            continue;
        }
        code.push(character);
        match (character, quote) {
            ('\\', _) => code.extend(chars.next().map(|(_, next)| next)),
            ('$', None) if !text[at + 1..].starts_with('\\') => {
                code.extend(chars.next().map(|(_, next)| next));
            }
            (_, Some(open)) if character == open => quote = None,
            ('"' | '\'', None) => quote = Some(character),
            ('.', None)
                if text[at + 1..]
                    .chars()
                    .next()
                    .is_none_or(|it| it.is_whitespace() || it == '%') =>
            {
                let code = compact(&std::mem::take(&mut code));
                forms.push(Form { text: &text[start..=at], code, is_for_tests: false });
                start = at + 1;
            }
            _ => {}
        }
    }
    forms
}
