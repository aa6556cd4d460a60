//! What source-control programs print, the addresses of remotes, and our patches.

use truegreen_github::Remote;
use truegreen_system::{Content, Difference, Mode};

use crate::input::halves;

pub fn source_control(bytes: &[u8]) {
    truegreen_system::fuzzing::output(bytes);
    let text = crate::text(bytes).replace('\u{feff}', "");
    if let Some(remote) = Remote::parse(&text) {
        assert_eq!(remote.slug.to_string().parse().ok(), Some(remote.slug));
    }
    let (old, new) = halves(&text);
    let [before, after] = [old, new].map(|it| Some(Content { mode: Mode::File, bytes: it.into() }));
    let patch = Difference { path: "a".to_owned(), before, after, is_ignored: false }.diff();
    assert_eq!(patched(old, &patch), new, "{patch}");
}

/// As strict as `git apply`: each hunk must stand where its header says.
fn patched(old: &str, patch: &str) -> String {
    let (mut lines, mut taken, mut new) = (old.split_inclusive('\n'), 0, String::new());
    let mut rows = patch.split_inclusive('\n').skip(3).peekable();
    while let Some(row) = rows.next() {
        let is_unended = rows.next_if(|next| next.starts_with('\\')).is_some();
        let text = &row[1..row.len() - usize::from(is_unended)];
        if let Some(header) = row.strip_prefix("@@ -") {
            let numbers = Vec::from_iter(header.split([',', ' ']).flat_map(str::parse::<usize>));
            let skipped = numbers[0] - usize::from(numbers[1] > 0) - taken;
            new.extend(lines.by_ref().take(skipped));
            taken += skipped + numbers[1];
        }
        if row.starts_with([' ', '-']) {
            assert_eq!(lines.next(), Some(text), "{patch}");
        }
        if row.starts_with([' ', '+']) {
            new.push_str(text);
        }
    }
    new + &String::from_iter(lines)
}
