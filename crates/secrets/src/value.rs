//! Tells a credential from the other things that follow a label: placeholders, code and ordinary words.

/// Words that make a value the name or the description of a credential.
const NAMING: &[&str] = &[
    "password",
    "passwd",
    "passphrase",
    "pass",
    "pwd",
    "pw",
    "secret",
    "token",
    "key",
    "apikey",
    "pat",
];
const FILLERS: &[&str] =
    &["your", "example", "placeholder", "redacted", "changeme", "todo", "tbd", "dummy"];
/// The passwords that servers come with, literals, the places where passwords are kept, and log levels.
const COMMON_KNOWLEDGE: &str = "guest minioadmin mysql postgres root test true false \
    1password bitwarden keepass keychain keyring lastpass vault debug info warn warning error";
/// Formats and standards, whose names have a number in them: `base64url`, `SHA-256`.
const STANDARDS: &str = "aes argon base ed erc hs md oauth pbkdf rfc rs rsa sha utf";
/// Types, literals and the words that end a remark about a password.
const ORDINARY: &[&str] = &[
    "absent",
    "available",
    "blank",
    "boolean",
    "bytes",
    "confidential",
    "correct",
    "current",
    "different",
    "elsewhere",
    "empty",
    "false",
    "forgotten",
    "given",
    "hidden",
    "incorrect",
    "inherit",
    "insecure",
    "invalid",
    "known",
    "mandatory",
    "necessary",
    "none",
    "null",
    "number",
    "optional",
    "personal",
    "present",
    "private",
    "prompt",
    "public",
    "random",
    "right",
    "secure",
    "sensitive",
    "short",
    "shown",
    "stale",
    "string",
    "strong",
    "temporary",
    "there",
    "true",
    "unavailable",
    "undefined",
    "unique",
    "unknown",
    "unnecessary",
    "unset",
    "valid",
    "value",
    "visible",
    "written",
    "wrong",
];

/// Whether the value is a placeholder, or says where the credential is: a variable, a call, a path.
pub(crate) fn stands_for_another(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    let has_word = |list: &[&str]| {
        lower.split(|c: char| !c.is_ascii_alphanumeric()).any(|word| list.contains(&word))
    };
    value.len() < 4
        || value.starts_with(['$', '<', '{', '[', '%', '(', '&', '=', '-', '/', '~', '…'])
        || ["${", "$(", "{{", "://", "::", "...", "***"].iter().any(|mark| value.contains(mark))
        || is_masked(value)
        || has_word(FILLERS)
        || COMMON_KNOWLEDGE.split(' ').any(|known| known == lower)
        || is_name(value)
        || is_standard(&lower)
        || is_expression(value)
}

/// `DB_PASSWORD`, `db-password`, `mypassword`; and not `super-secret-password`, which somebody chose.
fn is_name(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    let words: Vec<_> = lower.split(['_', '-', '.']).collect();
    let naming = words.iter().filter(|word| NAMING.contains(word)).count();
    let is_compound = match value.contains('_') {
        true => naming > 0,
        false if value.contains(char::is_uppercase) => false,
        false if words.len() <= 2 => naming > 0,
        false => naming == 1 && words.last().is_some_and(|last| NAMING.contains(last)),
    };
    let noun = ["my", "api"].iter().find_map(|start| lower.strip_prefix(start)).unwrap_or(&lower);
    NAMING.contains(&noun) || (is_compound && is_plain(value, "_-."))
}

fn is_standard(lower: &str) -> bool {
    let Some(digits) = lower.find(|c: char| c.is_ascii_digit()) else { return false };
    let ending = lower[digits..].trim_start_matches(|c: char| c.is_ascii_digit());
    STANDARDS.split(' ').any(|name| name == lower[..digits].trim_end_matches('-'))
        && lower.len() - digits - ending.len() <= 5
        && is_plain(ending, "-")
}

/// Whether a value of the right shape is a sample from documentation.
pub(crate) fn is_masked(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    lower.contains("xxxxxx")
        || lower.contains("example")
        || lower.chars().all(|c| "x*•.".contains(c))
}

/// `os.environ[…]`, `read(…)`, `Option<…>`, `config.db.login`, `vault/staging/db`.
fn is_expression(value: &str) -> bool {
    let is_identifier = |part: &str| {
        let part = part.strip_prefix('#').unwrap_or(part);
        part.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') && is_plain(part, "_-!")
    };
    let head = value.split(['(', '[', '<']).next().unwrap_or(value);
    let parts: Vec<_> = head.trim_start_matches("./").split(['.', '/']).collect();
    (head.len() < value.len() || parts.len() > 1)
        && parts.iter().all(|part| part.len() < 24 && is_identifier(part))
}

/// Letters and these separators only.
fn is_plain(value: &str, separators: &str) -> bool {
    value.chars().all(|c| c.is_alphabetic() || separators.contains(c))
}

/// Whether quoted text is a label or a message about a password.
pub(crate) fn is_wording(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    ORDINARY.contains(&lower.as_str())
        || value.starts_with([' ', ',', ')'])
        || (value.contains(' ') && lower.contains("pass"))
}

/// A word that says nothing about a password, and so is one.
pub(crate) fn is_lone_word(value: &str) -> bool {
    let is_inflected = ["ed", "ing", "ly", "ble"].iter().any(|ending| value.ends_with(ending));
    value.len() >= 5
        && value.starts_with(|c: char| c.is_ascii_alphabetic())
        && value.chars().skip(1).all(|c| c.is_ascii_lowercase())
        && !is_inflected
        && !ORDINARY.contains(&value.to_ascii_lowercase().as_str())
}

/// Whether the value is unlike any word or identifier, as the passwords that people choose are.
pub(crate) fn looks_chosen(value: &str) -> bool {
    let has_digit = value.contains(|c: char| c.is_ascii_digit());
    let is_measure = value.starts_with(|c: char| c.is_ascii_digit())
        && value.split_once('-').is_some_and(|(_, unit)| is_plain(unit, ""));
    let has_symbol = value
        .trim_end_matches(['!', '?', '*'])
        .contains(['!', '@', '#', '$', '%', '^', '&', '*', '+']);
    value.len() >= 6
        && !value.contains(' ')
        && ((has_digit && !is_measure) || has_symbol || is_phrase(value))
}

/// Whether the value is long and mixed, as issued keys are. A lexer's tokens and a cluster's secrets have short names.
pub(crate) fn looks_generated(value: &str) -> bool {
    let is_mixed = |run: &str| {
        run.contains(|c: char| c.is_ascii_digit())
            && run.contains(|c: char| c.is_ascii_alphabetic())
    };
    let has_mixed_run =
        value.split(['-', '_', '.', '/']).any(|run| run.len() >= 8 && is_mixed(run));
    !value.contains(' ')
        && (has_mixed_run || (is_phrase(value) && !value.contains(char::is_lowercase)))
}

/// Words strung together with hyphens: more of them than in a compound, or in capitals.
fn is_phrase(value: &str) -> bool {
    let words = value.split('-').filter(|word| !word.is_empty()).count();
    words >= 4 || (words >= 2 && value.len() >= 10 && !value.contains(char::is_lowercase))
}
