//! Keeps GitHub's tokens from agents, tests, prompts and transcripts.

use std::sync::LazyLock;

use truegreen_github::token_variables;
use truegreen_secrets::REDACTED;

/// A shorter value is no token, and would be found everywhere.
const SHORTEST: usize = 8;

static VALUES: LazyLock<Vec<String>> = LazyLock::new(|| {
    let values = token_variables().filter_map(|name| std::env::var(name).ok());
    values.map(|value| value.trim().to_owned()).filter(|value| value.len() >= SHORTEST).collect()
});

/// The usual variables, and any other that holds one of their values.
pub(crate) fn withheld() -> Vec<String> {
    let copies = std::env::vars_os().filter_map(|(name, value)| {
        let value = value.to_string_lossy();
        VALUES.iter().any(|token| value.contains(token)).then(|| name.into_string().ok())?
    });
    token_variables().map(str::to_owned).chain(copies).collect()
}

/// Whether `text` holds one of the environment's tokens, or the one that is `in_use`.
pub(crate) fn is_in(text: &str, in_use: &str) -> bool {
    let mut tokens = VALUES.iter().map(String::as_str).chain([in_use]);
    tokens.any(|token| token.len() >= SHORTEST && text.contains(token))
}

/// Takes out the tokens alone, as a reviewer has to see any other secret that a change adds.
pub(crate) fn scrub(text: &str) -> String {
    VALUES.iter().fold(text.to_owned(), |text, token| text.replace(token, REDACTED))
}

/// Takes out the tokens, and whatever else looks like a secret.
pub(crate) fn redact(text: &str) -> String {
    truegreen_secrets::redact(&scrub(text), &[])
}
