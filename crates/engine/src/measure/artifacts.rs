//! Sizes what a tier's build leaves in its output folder.

use std::collections::{BTreeMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use flate2::Compression;
use flate2::write::GzEncoder;
use truegreen_core::{Artifacts, Built, WatchedFile, paths};
use truegreen_system::os_path;
use truegreen_toolchains::Output;

use super::guard::FILE_CLOCK_TICK;
use super::tree::Tree;
use crate::Result;
use crate::plan::Tier;

/// Source control's and editors' litter, and debug information. None of it ships.
const LITTER_NAMES: [&str; 9] =
    [".git", ".hg", ".svn", ".idea", ".vs", ".vscode", ".DS_Store", "Thumbs.db", "__pycache__"];
const LITTER_EXTENSIONS: [&str; 3] = ["map", "pdb", "dSYM"];

/// The shortest content hash that bundlers write by default.
const SHORTEST_HASH: usize = 8;

/// `started` is when the step began.
pub(super) fn size(
    tree: &Tree<'_>,
    tier: &Tier,
    output: &Output,
    started: SystemTime,
) -> Result<Built> {
    let dir = tier.path_of(&output.dir);
    let mut files = Vec::new();
    list(&os_path(tree.on_disk(), &dir), "", &mut files)?;
    // A scratch tree is given the working tree's output, which says nothing of its own build.
    let given: HashSet<&str> =
        tree.scratch.iter().flat_map(|scratch| scratch.inputs_written_since(UNIX_EPOCH)).collect();
    files.retain(|file| !given.contains(paths::join(&dir, &file.path).as_str()));
    // A build that does not empty its folder leaves each earlier bundle under its old hash.
    let remade = files.iter().filter(|file| file.written >= started - FILE_CLOCK_TICK);
    let remade: HashSet<String> = remade.map(|file| without_hash(&file.path)).collect();
    files.retain(|file| {
        file.written >= started - FILE_CLOCK_TICK || !remade.contains(&without_hash(&file.path))
    });

    let mut is_watched = vec![false; files.len()];
    let (mut watched, mut missing) = (Vec::new(), Vec::new());
    for name in &output.watch {
        let found = matching(name, &files);
        let (mut bytes, mut gzipped) = (0, 0);
        for &index in &found {
            is_watched[index] = true;
            bytes += files[index].bytes;
            gzipped += gzipped_size(&files[index].on_disk)?;
        }
        match found.is_empty() {
            true => missing.push(name.clone()),
            false => watched.push(WatchedFile {
                name: name.clone(),
                bytes,
                gzipped_bytes: Some(gzipped),
            }),
        }
    }

    let (mut sizes, mut file_count) = (BTreeMap::new(), 0);
    for (file, _) in files
        .iter()
        .zip(is_watched)
        .filter(|(file, is_watched)| *is_watched || !is_litter(&file.path))
    {
        *sizes.entry(without_hash(&file.path)).or_default() += file.bytes;
        file_count += 1;
    }
    let artifacts = Artifacts { dir, file_count, total_bytes: sizes.values().sum(), watched };
    Ok(Built { artifacts, sizes, missing, is_configured: tier.has_configured_artifacts })
}

struct OutputFile {
    /// From the output folder.
    path: String,
    on_disk: PathBuf,
    bytes: u64,
    written: SystemTime,
}

/// Links are not followed, so that nothing is counted twice or from outside.
fn list(folder: &Path, prefix: &str, files: &mut Vec<OutputFile>) -> io::Result<()> {
    if !folder.is_dir() {
        return Ok(());
    }
    for entry in fs_err::read_dir(folder)? {
        let entry = entry?;
        let path = paths::join(prefix, &entry.file_name().to_string_lossy());
        let found = entry.metadata()?;
        if found.is_dir() {
            list(&entry.path(), &path, files)?;
        } else if found.is_file() {
            files.push(OutputFile {
                path,
                on_disk: entry.path(),
                bytes: found.len(),
                written: found.modified()?,
            });
        }
    }
    Ok(())
}

fn is_litter(path: &str) -> bool {
    path.split('/').any(|name| {
        LITTER_NAMES.contains(&name) || LITTER_EXTENSIONS.contains(&paths::extension(name))
    })
}

/// The files that a watched name stands for: by their path if any has it, or else in any folder.
fn matching(name: &str, files: &[OutputFile]) -> Vec<usize> {
    let name = name.trim_start_matches("./");
    let patterns = [name.to_owned(), format!("**/{name}"), format!("**/{}", without_hash(name))];
    let each = patterns.iter().filter_map(|pattern| {
        let glob = paths::glob(pattern).ok()?.compile_matcher();
        let fits = |path: &str| glob.is_match(path) || glob.is_match(without_hash(path));
        let is_asked_for = |path: &str| !is_litter(path) || is_litter(name);
        let found =
            (0..files.len()).filter(|&at| fits(&files[at].path) && is_asked_for(&files[at].path));
        Some(found.collect::<Vec<usize>>())
    });
    each.into_iter().find(|found| !found.is_empty()).unwrap_or_default()
}

/// `assets/index-B7x_k2-a.js` and `main.3f9a1c2e.chunk.js`, without the part that each build changes.
fn without_hash(path: &str) -> String {
    let name = paths::name(path);
    let mut parts: Vec<&str> = name.split('.').collect();
    let extension = parts.pop().filter(|_| !parts.is_empty());
    let Some(extension) = extension else { return path.to_owned() };
    let kept = parts.iter().enumerate().filter_map(|(index, part)| {
        if index > 0 && is_hash(part) {
            return None;
        }
        // A hash in base 64 may hold a dash itself, so its usual length is tried first.
        let usual =
            part.len().checked_sub(SHORTEST_HASH + 1).filter(|&at| part.as_bytes()[at] == b'-');
        let dash =
            usual.into_iter().chain(part.rfind('-')).find(|&at| at > 0 && is_hash(&part[at + 1..]));
        Some(dash.map_or(*part, |at| &part[..at]))
    });
    let name_now: Vec<&str> = kept.chain([extension]).collect();
    format!("{}{}", &path[..path.len() - name.len()], name_now.join("."))
}

/// A word has no digit, and no capital past its first letter. Nearly every hash has one or the other.
fn is_hash(part: &str) -> bool {
    part.len() >= SHORTEST_HASH
        && part.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c))
        && part
            .char_indices()
            .any(|(at, c)| c.is_ascii_digit() || (at > 0 && c.is_ascii_uppercase()))
}

fn gzipped_size(file: &Path) -> io::Result<u64> {
    struct Counter(u64);
    impl io::Write for Counter {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0 += bytes.len() as u64;
            Ok(bytes.len())
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    let mut encoder = GzEncoder::new(Counter(0), Compression::new(6));
    io::copy(&mut fs_err::File::open(file)?, &mut encoder)?;
    Ok(encoder.finish()?.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hashes_go_and_words_stay() {
        for (path, expected) in [
            ("assets/index-B7x_k2-a.js", "assets/index.js"),
            ("assets/my-page-DiwrgTda.css", "assets/my-page.css"),
            ("main.3f9a1c2e.chunk.js", "main.chunk.js"),
            ("app-0123456789abcdef0123.js.map", "app.js.map"),
            ("service-register.js", "service-register.js"),
            ("Inter-Variable.woff2", "Inter-Variable.woff2"),
            ("jquery-3.7.1.min.js", "jquery-3.7.1.min.js"),
            ("v1.2/ferryd", "v1.2/ferryd"),
            ("größe-übersicht.js", "größe-übersicht.js"),
        ] {
            assert_eq!(without_hash(path), expected);
        }
    }

    #[test]
    fn a_watched_name_finds_its_files_across_hashes_and_folders() {
        let paths =
            ["index.html", "a/index.html", "a/index-Ab3dEf9h.js", "a/index-Ab3dEf9h.js.map"];
        let files = paths.map(|path| OutputFile {
            path: path.into(),
            on_disk: path.into(),
            bytes: 1,
            written: UNIX_EPOCH,
        });
        for (name, expected) in [
            ("index.html", &[0][..]),
            ("index.js", &[2]),
            ("a/index-*.js", &[2]),
            ("index-Zz9yXw8v.js", &[2]),
            ("a/*", &[1, 2]),
            ("*.map", &[3]),
            ("app.js", &[]),
        ] {
            assert_eq!(matching(name, &files), expected, "{name}");
        }
    }
}
