//! The ways to commit or push past a Git hook.

use super::is_among;

const GLOBAL_WITH_VALUE: &str = "-C -c --git-dir --work-tree --namespace --config-env";
const LONG_WITH_VALUE: &str = "--author --cleanup --date --file --fixup --message --push-option \
    --reedit-message --reuse-message --squash --template --trailer";

/// The hook that this `git` command would pass over.
pub(super) fn skipped_hook(arguments: &[String]) -> Option<&'static str> {
    let (mut words, mut moves_hooks) = (arguments.iter().map(String::as_str), false);
    let verb = loop {
        match words.next()? {
            option if is_among(option, GLOBAL_WITH_VALUE) => {
                moves_hooks |= words.next()?.to_lowercase().starts_with("core.hookspath=");
            }
            option if option.starts_with('-') => {}
            verb => break verb,
        }
    };
    let hook = match verb {
        "commit" => "pre-commit",
        "push" => "pre-push",
        _ => return None,
    };
    (skips_verifying(words, verb == "commit") || moves_hooks).then_some(hook)
}

/// The last word on it counts. For a push, `-n` is a dry run.
fn skips_verifying<'a>(mut words: impl Iterator<Item = &'a str>, is_commit: bool) -> bool {
    let mut skips = false;
    while let Some(word) = words.next().filter(|word| *word != "--") {
        match word {
            // Git takes any prefix that names one option.
            "--no-verify" | "--no-verif" | "--no-veri" => skips = true,
            "--verify" => skips = false,
            _ if is_among(word, LONG_WITH_VALUE) => _ = words.next(),
            _ if is_commit && word.starts_with('-') && !word.starts_with("--") => {
                // From a letter that takes a value on, the rest of the word is that value.
                let end = word.find(['m', 'F', 'c', 'C', 't', 'u', 'S']).unwrap_or(word.len());
                skips |= word[..end].contains('n');
                if is_among(&word[end..], "m F c C t") {
                    words.next();
                }
            }
            _ => {}
        }
    }
    skips
}
