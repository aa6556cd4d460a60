//! Credentials that the text around them gives away: a setting, an option, a header, a URL or a sentence.

use std::ops::Range;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::value;

/// The end of a name that holds a credential. `password_file` and `max_tokens` end otherwise.
const LABEL: &str = "(?<label>(?i-u:pass(?:word|wd|phrase|code)|[_-]pass|[_-]pwd|secret|token\
    |(?:api|access|secret|private|signing|encryption|account|license|master)[ _-]?key))";
/// After one of these, a label is none: `PublicKeyToken`, `first-pass`.
const NO_LABELS: [&str; 8] =
    ["public", "publishable", "gpg", "first", "second", "final", "single", "must"];
/// What stands before a password in a command or a statement.
const COMMANDS: [&str; 7] = [
    "sshpass -p ?",
    r"mysql(?:dump|admin)? (?:[^\n]*? )?-p",
    r"(?:(?:docker|podman|az|oc|cf|registry) login|mongosh|mongodump) (?:[^\n;|&`]*? )?-p ",
    r"redis-cli (?:[^\n;|&`]*? )?-a ",
    r"sqlcmd (?:[^\n;|&`]*? )?-P ",
    "-pass(?:in|out|word)? pass:",
    r"(?:IDENTIFIED BY|(?:USER|ROLE) [^\n;]*?PASSWORD) ",
];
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
        (Context::Certain, format!("(?:{}){VALUE}", COMMANDS.join("|"))),
        (Context::Certain, r#";(?:Password|Pwd)=(?<bare>[^\s;"'`]+)"#.to_owned()),
        (Context::Likely, format!(r"{LABEL}>(?<double>[^<\n]+)</")),
        (Context::Likely, format!(r#"{LABEL}["']?(?:\s+value: +| value=){VALUE}"#)),
        (Context::Possible, format!(r"{LABEL}:\s*```[a-z]*\s+{VALUE}\s+```")),
        (Context::Possible, format!(r"(?-u:\b)(?<label>pass|(?i-u:pwd))[:=] ?{VALUE}")),
        (Context::Possible, r"(?<label>(?i-u:login|credentials)): +[A-Za-z][A-Za-z0-9.@_-]*(?::| / )(?<bare>[A-Za-z][^\s`]+)".to_owned()),
        (Context::Possible, format!(r"(?<label>_KEY(?:_BASE)?)={VALUE}")),
        (Context::Possible, r#"(?:[?&]sig=|"auth": ?"|Cookie: [A-Za-z_]*(?i-u:session|sid|token)[A-Za-z_]*=)(?<bare>[A-Za-z0-9%+/=._-]{16,})"#.to_owned()),
        (Context::Possible, "https://(?<bare>[A-Za-z0-9]{36,})@".to_owned()),
        (Context::Possible, r"(?:(?i-u:authorization)[^\n]{1,6}(?i-u:basic|token)|Bearer) +(?<bare>[A-Za-z0-9._~+/=-]{12,})".to_owned()),
        (Context::Likely, format!(r#"{LABEL}{OWNER}(?:\\?["'`]|\*\*)?\]?[ \t]*(?::=|=>|[:=])(?:\*\*)?[ \t]*\\?{VALUE}"#)),
        (Context::Likely, format!(r"{LABEL}{OWNER} (?:is|was|will be|should be)(?: now| still| always| set to)?:?\s+{VALUE}")),
        (Context::Possible, format!(r"{LABEL}(?:\*\*)?(?: to| -| \|)?[ \t]+\(?{VALUE}")),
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
    if groups.name("label").is_some_and(|label| is_no_label(&text[..label.start()])) {
        return None;
    }
    let label = groups.name("label").map(|label| label.as_str().to_ascii_lowercase());
    let is_password = match &label {
        Some(label) => !["key", "token", "secret"].iter().any(|word| label.contains(word)),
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
    let is_cut_short = !is_password && written.as_str().ends_with("...");
    if value::stands_for_another(value) || is_cut_short {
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

/// Judges the start of the name, which is at the end of `before`.
fn is_no_label(before: &str) -> bool {
    let name = before.rsplit(|c: char| !c.is_ascii_alphanumeric() && c != '_').next();
    let name = name.unwrap_or_default().to_ascii_lowercase();
    let start = name.trim_end_matches('_').trim_end_matches("key");
    NO_LABELS.contains(&start.rsplit('_').find(|word| !word.is_empty()).unwrap_or_default())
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
