//! Credentials in text.

use truegreen_secrets::{find, is_secret_file, redact};

pub fn secrets(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    is_secret_file(&text);
    let mut end = 0;
    for secret in find(&text) {
        assert!(end <= secret.span.start && !text[secret.span.clone()].is_empty(), "{secret:?}");
        assert_eq!(secret.line, text[..secret.span.start].matches('\n').count() + 1);
        end = secret.span.end;
    }
    let clean = redact(&text, &[]);
    assert_eq!(redact(&clean, &[]), clean, "a credential was left");
}
