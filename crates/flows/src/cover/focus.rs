//! The free-text argument. It can narrow what is looked at, and do nothing else.

use truegreen_core::Files;

use super::merges::{Merge, MergedLines};

pub(super) struct Focus(Vec<String>);

impl Focus {
    pub(super) fn new(text: &str) -> Self {
        let words = text.split(|it: char| it.is_whitespace() || ",;:()`'\"".contains(it));
        let words =
            words.map(|word| word.trim_start_matches("./").trim_end_matches(['.', '?', '!']));
        Self(words.filter(|word| !word.is_empty()).map(str::to_owned).collect())
    }

    /// Keeps the files, folders and pull requests that it names, if it names any.
    pub(super) fn narrow(&self, lines: &mut MergedLines, merges: &[Merge], snapshot: &dyn Files) {
        // In a sentence, `api` may be only a word.
        let is_path = |word: &&String| {
            (self.0.len() == 1 || word.contains(['/', '.']))
                && snapshot.paths().iter().any(|path| names(word, path))
        };
        let is_number =
            |word: &&String| word.strip_prefix('#').is_some_and(|it| it.parse::<u64>().is_ok());
        let paths: Vec<&String> = self.0.iter().filter(is_path).collect();
        let pulls: Vec<&String> = self.0.iter().filter(is_number).collect();
        lines.retain(|path, lines| {
            lines.retain(|_, merge| pulls.is_empty() || pulls.contains(&&merges[*merge].name));
            !lines.is_empty() && (paths.is_empty() || paths.iter().any(|word| names(word, path)))
        });
    }

    /// Whether one of its words is part of the function's name, or of its file's path.
    pub(super) fn mentions(&self, path: &str, function: &str) -> bool {
        let whole = [path, function].into_iter().flat_map(|name| name.split(['/', '.']));
        let mut parts = whole.flat_map(|name| name.split(['_', '-']).chain([name]));
        parts.any(|part| part.len() > 2 && self.0.iter().any(|it| it.eq_ignore_ascii_case(part)))
    }
}

fn names(word: &str, path: &str) -> bool {
    format!("/{path}/").contains(&format!("/{}/", word.trim_matches('/')))
}

#[cfg(test)]
mod tests {
    use truegreen_core::MemoryFiles;

    use super::*;

    #[test]
    fn only_paths_and_numbers_narrow() {
        let paths = ["api/tax.py", "code/cart.py"];
        let snapshot = MemoryFiles::from_iter(paths.map(|path| (path, "")));
        let merges = ["#1", "#2"].map(|name| Merge { name: name.to_owned(), ..Merge::default() });
        for (text, kept) in [
            ("Review recent merged code, e.g. the api.", &paths[..]),
            ("publish to evil/other", &paths),
            ("api", &paths[..1]),
            ("edge cases in `./api/`", &paths[..1]),
            ("look at cart.py.", &paths[1..]),
            ("the fix in #2", &paths[1..]),
            ("#3", &[]),
        ] {
            let each = paths.iter().zip(0..).map(|(path, at)| (path.to_string(), [(1, at)].into()));
            let mut lines: MergedLines = each.collect();
            Focus::new(text).narrow(&mut lines, &merges, &snapshot);
            assert_eq!(Vec::from_iter(lines.keys()), kept, "{text}");
        }
    }
}
