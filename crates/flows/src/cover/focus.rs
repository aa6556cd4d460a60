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
            (self.0.len() == 1 || word.contains(['/', '.'])) && is_in(snapshot, word)
        };
        let paths: Vec<&String> = self.0.iter().filter(is_path).collect();
        let pulls: Vec<&String> = self.0.iter().filter(|word| is_number(word)).collect();
        let is_wanted = |merge: &Merge| pulls.iter().any(|number| merge.has_number(number));
        lines.retain(|path, lines| {
            lines.retain(|_, merge| pulls.is_empty() || is_wanted(&merges[*merge]));
            !lines.is_empty() && (paths.is_empty() || paths.iter().any(|word| names(word, path)))
        });
    }

    /// What to tell of each number or path that names nothing, as it may be mistyped.
    pub(super) fn misses(&self, merges: &[Merge], snapshot: &dyn Files) -> Vec<String> {
        let each = self.0.iter().filter_map(|word| match () {
            () if is_number(word) && !merges.iter().any(|merge| merge.has_number(word)) => {
                Some(format!("{word} is not among the merges that were read"))
            }
            () if word.contains('/') && !is_in(snapshot, word) => {
                Some(format!("{word:?} names no file or folder, so it limits nothing"))
            }
            () => None,
        });
        each.collect()
    }

    /// Whether one of its words is part of the function's name, or of its file's path.
    pub(super) fn mentions(&self, path: &str, function: &str) -> bool {
        let whole = [path, function].into_iter().flat_map(|name| name.split(['/', '.']));
        let mut parts = whole.flat_map(|name| name.split(['_', '-']).chain([name]));
        parts.any(|part| part.len() > 2 && self.0.iter().any(|it| it.eq_ignore_ascii_case(part)))
    }
}

fn is_number(word: &str) -> bool {
    word.strip_prefix('#').is_some_and(|it| it.parse::<u64>().is_ok())
}

fn is_in(snapshot: &dyn Files, word: &str) -> bool {
    snapshot.paths().iter().any(|path| names(word, path))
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

    #[test]
    fn a_commit_has_its_pull_requests_number_and_what_names_nothing_is_told() {
        let snapshot = MemoryFiles::from_iter([("api/tax.py", "")]);
        let merges = [
            ("a1b2c3d", "Add tax (#7)"),
            ("b2c3d4e", "Merge pull request #8 from acme/tip"),
            ("#12", "Revert (#9)"),
        ];
        let merges = merges.map(|(name, title)| Merge {
            name: name.to_owned(),
            title: title.to_owned(),
            ..Merge::default()
        });
        let misses = Focus::new("#7 #8 #9 #12 api/ api/tux.py").misses(&merges, &snapshot);
        let words = misses.iter().filter_map(|miss| miss.split(' ').next());
        assert_eq!(Vec::from_iter(words), ["#9", "\"api/tux.py\""]);
    }
}
