//! Credentials that the text around them gives away: a setting, an option, a header, a URL or a sentence.

use std::ops::Range;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::value;

/// The end of a name that holds a credential. `password_file` and `max_tokens` end otherwise.
const LABEL: &str = "(?<label>(?i-u:pass(?:word|wd|phrase|code)|[_-]pass|[_-]pwd|secret|token\
    |(?:api|access|secret|private|signing|encryption|account|license)[ _-]?key))";
const VALUE: &str = r#"(?:"(?<double>[^"\n]+)"|'(?<single>[^'\n]+)'|`(?<code>[^`\n]+)`|“(?<curly>[^”\n]+)”|(?<bare>[^\s"'`]+))"#;
/// "The password *for the staging database* is".
const OWNER: &str = r"(?: (?:for|of|to|on)(?: [^\s.,;:=]+){1,4}?)?";

/// How sure the context is that a value follows.
#[derive(Clone, Copy)]
enum Context {
    /// Nothing else can stand there: `PGPASSWORD=…`.
    Certain,
    /// Code, a type or ordinary words can: `password: …`, `the password is …`.
    Likely,
    /// They usually do: `with the password …`, `token = …`.
    Possible,
}

static RULES: LazyLock<Vec<(Context, Regex)>> = LazyLock::new(|| {
    let rules = [
        (Context::Certain, r#"[a-z0-9]://[^\s/:@"'`]*:(?<bare>[^\s/@"'`]+)@"#.to_owned()),
        (Context::Certain, format!("(?:(?-u:\\b)[A-Z0-9_]*?(?<label>PASSWORD|PASSWD|PASSPHRASE|_PASS|_PWD)|--password)={VALUE}")),
        (Context::Certain, r#"curl [^\n]*?(?:-u|--user)[ =]["']?[^\s:"']+:(?<bare>[^\s"'`]+)"#.to_owned()),
        (Context::Certain, format!(r"(?:sshpass -p ?|mysql(?:dump|admin)? (?:[^\n]*? )?-p){VALUE}")),
        (Context::Possible, r"(?:(?i-u:authorization)[^\n]{1,6}(?i-u:basic|token)|Bearer) +(?<bare>[A-Za-z0-9._~+/=-]{12,})".to_owned()),
        (Context::Likely, format!(r#"{LABEL}{OWNER}(?:\\?["'`]|\*\*)?\]?[ \t]*(?::=|=>|[:=])(?:\*\*)?[ \t]*\\?{VALUE}"#)),
        (Context::Likely, format!(r"{LABEL}{OWNER} (?:is|was|will be|should be)(?: now| still| always| set to)?:?\s+{VALUE}")),
        (Context::Possible, format!(r"{LABEL}(?:\*\*)?(?: to| \|)?[ \t]+\(?{VALUE}")),
    ];
    rules
        .map(|(context, pattern)| (context, Regex::new(&pattern).expect("the rules are valid")))
        .into()
});

pub(crate) fn find(text: &str) -> impl Iterator<Item = (Range<usize>, &'static str)> {
    RULES.iter().flat_map(move |(context, rule)| {
        rule.captures_iter(text).filter_map(move |groups| judge(text, &groups, *context))
    })
}

fn judge(
    text: &str,
    groups: &Captures<'_>,
    context: Context,
) -> Option<(Range<usize>, &'static str)> {
    let label = groups.name("label").map(|label| label.as_str().to_ascii_lowercase());
    let is_password = match &label {
        Some(label) => label.contains("pass") || label.contains("pwd"),
        None => matches!(context, Context::Certain),
    };
    let quoted =
        ["double", "single", "code", "curly"].into_iter().find_map(|name| groups.name(name));
    let written = quoted.or(groups.name("bare"))?;
    let value = match quoted {
        Some(_) => written.as_str().trim_end_matches('\\'),
        None => unadorned(written.as_str()),
    };
    let start = written.start() + written.as_str().find(value)?;
    let span = start..start + value.len();
    if value::stands_for_another(value) {
        return None;
    }
    let is_secret = match context {
        Context::Certain => true,
        Context::Likely if is_password && quoted.is_some() => !value::is_wording(value),
        Context::Likely
            if is_password
                && ends_statement(text, groups, span.end)
                && value::is_lone_word(value) =>
        {
            true
        }
        Context::Likely | Context::Possible if is_password => value::looks_chosen(value),
        Context::Likely | Context::Possible => value::looks_generated(value),
    };
    is_secret.then_some((span, if is_password { "a password" } else { "a key or token" }))
}

/// A bare value without the emphasis and punctuation of the sentence around it.
fn unadorned(written: &str) -> &str {
    let value = written.trim_end_matches(['.', ',', ';', ':', '\\']);
    let value = value.strip_prefix("**").and_then(|rest| rest.strip_suffix("**")).unwrap_or(value);
    if value.contains('(') { value } else { value.trim_end_matches(')') }
}

/// Whether nothing follows the value in its sentence or YAML line. After `=`, a last word is a variable.
fn ends_statement(text: &str, groups: &Captures<'_>, end: usize) -> bool {
    let rest = text[end..].trim_start_matches([' ', '*']);
    let rest = rest
        .strip_prefix('.')
        .map_or(rest, |after| if after.starts_with(' ') { "" } else { after });
    !groups[0].contains('=') && (rest.is_empty() || rest.starts_with(['\r', '\n']))
}
