//! Finds the spec that a few words stand for.

use std::io::Read;
use std::path::Path;

use truegreen_core::{decode, path_text, paths};
use truegreen_policy::MOST_CONFIG_BYTES;
use truegreen_system::platform::names;

use super::{FOLDER, Spec, SpecError, name, slug};

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Located {
    /// A file, or the words themselves where `path` is `None`.
    Found(Spec),
    /// The paths that a person has to choose among, newest first. [`Spec::read`] takes the choice.
    Choice(Vec<String>),
    /// There are no words and no spec.
    Nothing,
}

/// Tries `wanted` as a path, then as a short name in `specs`, and then as a description. Without
/// it, takes what is in `specs`, or else `spec.md`.
pub(crate) fn locate(root: &Path, wanted: &str) -> Result<Located, SpecError> {
    let wanted = wanted.trim();
    let listed = list(root);
    let candidates = if listed.is_empty() { Vec::from_iter(fallback(root)) } else { listed };
    if wanted.is_empty() {
        return if candidates.is_empty() { Ok(Located::Nothing) } else { among(root, candidates) };
    }
    // Agent hosts write a mention of a file with "@" before it.
    let path = wanted.trim_matches(['"', '\'', '`']).trim_start_matches('@').replace('\\', "/");
    let mut places = [path.clone(), format!("{FOLDER}/{path}")].into_iter();
    if let Some(path) = places.find(|path| root.join(path).is_file()) {
        return Spec::read(root, &path).map(Located::Found);
    }
    let is_one_word = !wanted.contains(char::is_whitespace);
    let is_path = is_one_word && (path.contains('/') || is_markdown(&path));
    let named = called(&candidates, if is_path { name::stem(&path) } else { wanted }, is_one_word);
    if is_path && (named.is_empty() || path.contains('/')) {
        let hint = match if named.is_empty() { &candidates } else { &named }.first() {
            Some(other) => format!("give a path from the project's root, such as {other}"),
            None => "give a path from the project's root, or describe the feature".to_owned(),
        };
        return Err(SpecError::new(format!("there is no spec at {path}"), hint));
    }
    if !named.is_empty() {
        among(root, named)
    } else if is_one_word && !candidates.is_empty() {
        // A mistyped name must not become a one-word description, nor some other feature.
        Ok(Located::Choice(candidates))
    } else {
        Ok(Located::Found(Spec::described(wanted)))
    }
}

impl Spec {
    /// Reads the file at `path`, which is absolute or from the project's root.
    pub(crate) fn read(root: &Path, path: &str) -> Result<Self, SpecError> {
        let path = within(root, path);
        let refuse = |why: &str, hint| SpecError::new(format!("cannot read {path}: {why}"), hint);
        let mut bytes = Vec::new();
        std::fs::File::open(root.join(&path))
            .and_then(|file| file.take(MOST_CONFIG_BYTES as u64 + 1).read_to_end(&mut bytes))
            .map_err(|error| refuse(&error.to_string(), "check the path and its permissions"))?;
        if bytes.len() > MOST_CONFIG_BYTES {
            return Err(refuse("it is over the limit of 4 MiB", "split it by feature"));
        }
        let text = decode(&bytes).filter(|text| !text.contains(char::REPLACEMENT_CHARACTER));
        let text = text.ok_or_else(|| refuse("it is not UTF-8 text", "save it as UTF-8"))?;
        Self::parse(&path, &text)
    }
}

/// The Markdown files in `specs`, newest first.
pub(super) fn list(root: &Path) -> Vec<String> {
    let is_spec = |name: &String| is_markdown(name) && !name.eq_ignore_ascii_case("readme.md");
    let mut paths: Vec<String> = files_in(&root.join(FOLDER))
        .filter(is_spec)
        .map(|name| format!("{FOLDER}/{name}"))
        .collect();
    paths.sort_by(|a, b| b.cmp(a));
    paths
}

fn fallback(root: &Path) -> Option<String> {
    files_in(root).filter(|name| name.eq_ignore_ascii_case("spec.md")).max()
}

fn files_in(folder: &Path) -> impl Iterator<Item = String> + use<> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let names = entries.filter(|entry| entry.path().is_file()).map(|entry| entry.file_name());
    names.filter_map(|name| name.into_string().ok()).filter(|name| !name.starts_with('.'))
}

fn is_markdown(path: &str) -> bool {
    ["md", "markdown"].contains(&paths::extension(path).to_lowercase().as_str())
}

/// The specs with this very name, or failing that and if `may_be_part`, with it in their file's.
fn called(paths: &[String], wanted: &str, may_be_part: bool) -> Vec<String> {
    let Some(wanted) = slug(wanted) else { return Vec::new() };
    let matching = |fits: &dyn Fn(&str) -> bool| -> Vec<String> {
        paths.iter().filter(|path| fits(path)).cloned().collect()
    };
    let exact = matching(&|path| name::of_file(path).as_ref() == Some(&wanted));
    if exact.is_empty() && may_be_part {
        matching(&|path| slug(name::stem(path)).is_some_and(|stem| stem.contains(&wanted)))
    } else {
        exact
    }
}

fn among(root: &Path, paths: Vec<String>) -> Result<Located, SpecError> {
    match paths.as_slice() {
        [only] => Spec::read(root, only).map(Located::Found),
        _ => Ok(Located::Choice(paths)),
    }
}

/// `path` from the project's root, or absolute if it lies outside.
fn within(root: &Path, path: &str) -> String {
    let tidy = paths::join("", path);
    if !Path::new(path).has_root() && !tidy.starts_with("..") {
        return tidy;
    }
    let real = |path: &Path| names::canonical(path).unwrap_or_else(|_| path.to_owned());
    let file = real(&root.join(path));
    path_text::of(file.strip_prefix(real(root)).unwrap_or(&file))
}
