//! Finds the edits that a build tool which goes by dates would miss.

use std::path::{Path, PathBuf};

use crate::Site;

/// Whether a source took its place after an output was built, and yet has an earlier date.
/// `mv` and `cp -p` do that, as when an edit is undone from a backup.
pub(crate) fn has_source(site: &Site<'_>, sources: &[String], outputs: &[PathBuf]) -> bool {
    let root = site.on_disk.join(site.tier_root);
    let dates = |file: &Path| {
        let found = file.metadata().ok()?;
        Some((found.modified().ok()?, (site.placed)(file, &found)))
    };
    let built: std::collections::BTreeSet<_> =
        outputs.iter().filter_map(|file| Some(dates(file)?.0)).collect();
    let mut sources = sources.iter().filter_map(|path| dates(&root.join(path)));
    !built.is_empty()
        && sources.any(|(dated, placed)| built.range(dated..).next().is_some_and(|at| *at < placed))
}

#[cfg(test)]
mod tests {
    use std::fs::File;
    use std::time::{Duration, SystemTime};

    #[test]
    fn only_a_source_that_is_dated_before_a_build_and_came_after_it_counts() {
        let folder = tempfile::tempdir().unwrap();
        let (tree, placed) = (folder.path(), |_: &_, _: &_| SystemTime::now());
        let site = crate::Site {
            project: tree,
            tree,
            on_disk: tree,
            tier_root: "",
            out: tree,
            cache: tree,
            placed,
        };
        let date = |name: &str, hours: u64| {
            let date =
                SystemTime::now() - Duration::from_secs(7200) + Duration::from_secs(hours * 3600);
            File::create(folder.path().join(name)).unwrap().set_modified(date).unwrap();
        };
        for (source, output, is_missed) in [(0, 1, true), (1, 0, false), (0, 3, false)] {
            date("a.c", source);
            date("a.o", output);
            let outputs = [folder.path().join("a.o")];
            assert_eq!(super::has_source(&site, &["a.c".to_owned()], &outputs), is_missed);
        }
    }
}
