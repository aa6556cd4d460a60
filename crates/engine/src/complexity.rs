//! `complexity`: the worst functions of any tree.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::mpsc;

use ignore::{DirEntry, WalkBuilder, WalkState};
use truegreen_core::facts::Role;
use truegreen_core::touched::{Outline, RankedFunction, Ranking};
use truegreen_core::{NotMeasured, decode, path_text};
use truegreen_syntax::{functions, is_generated, role};

use crate::survey::MOST_SOURCE_BYTES;
use crate::{Error, Result};

pub(crate) const TOO_LARGE: &str = "it is over the limit of 8 MiB";
pub(crate) const TOO_TANGLED: &str = "it is too tangled to parse";

#[derive(Debug, Clone, Default)]
pub struct RankOptions {
    /// Files and folders. None stands for the whole folder.
    pub paths: Vec<PathBuf>,
    /// Whether to leave out tests, examples and settings, as a check does.
    pub production_only: bool,
    pub by_length: bool,
    /// How many to list. `None` for all.
    pub most: Option<usize>,
}

/// A file's outline, or why it has none.
type Measured = std::result::Result<Outline, String>;

/// Measures every function under `folder` that no ignore file leaves out.
pub fn rank(folder: &Path, options: &RankOptions) -> Result<Ranking> {
    let mut ranking = Ranking::default();
    for (path, measured) in measure_all(folder, options)? {
        let outline = match measured {
            Ok(outline) => outline,
            Err(why) => {
                ranking.not_measured.push(NotMeasured::new(path, why));
                continue;
            }
        };
        ranking.file_count += 1;
        ranking.not_measured.extend(outline.misread.first().map(|lines| {
            let why = "not understood by the parser, so counts near it may be low";
            NotMeasured::new(format!("{path}:{}", lines.start()), why)
        }));
        let counted = outline.functions.into_iter();
        let counted = counted.filter(|found| !(options.production_only && found.is_inline_test));
        ranking.functions.extend(counted.map(|function| RankedFunction {
            path: path.clone(),
            line: function.line,
            last_line: function.last_line,
            complexity: function.complexity,
            length: function.length(),
            name: function.name,
        }));
    }
    ranking.function_count = ranking.functions.len();
    ranking.functions.sort_by_key(|function| match options.by_length {
        true => Reverse((function.length, function.complexity)),
        false => Reverse((function.complexity, function.length)),
    });
    ranking.functions.truncate(options.most.unwrap_or(usize::MAX));
    Ok(ranking)
}

fn measure_all(folder: &Path, options: &RankOptions) -> Result<BTreeMap<String, Measured>> {
    let (sender, results) = mpsc::channel();
    walker(folder, &options.paths)?.build_parallel().run(|| {
        Box::new(|entry| {
            let result = match entry {
                Ok(entry) => visit(folder, &entry, options),
                Err(ignore::Error::WithPath { path, err }) => {
                    Some((shown(folder, &path), Err(err.to_string())))
                }
                Err(error) => Some((".".to_owned(), Err(error.to_string()))),
            };
            _ = result.map(|result| sender.send(result));
            WalkState::Continue
        })
    });
    Ok(results.try_iter().collect())
}

fn walker(folder: &Path, paths: &[PathBuf]) -> Result<WalkBuilder> {
    let whole = [PathBuf::new()];
    let paths = if paths.is_empty() { &whole } else { paths };
    for path in paths {
        let (full, name) = (folder.join(path), path.to_string_lossy());
        let found = full.metadata().map_err(|error| {
            let full = full.strip_prefix(".").unwrap_or(&full).display();
            io::Error::new(error.kind(), format!("cannot read {full}: {error}"))
        })?;
        if !(found.is_dir() || found.is_file() && functions::is_measurable(&name)) {
            return Err(Error::usage(
                format!("{name} is not a source file whose functions can be measured"),
                "name a folder, or a Python, JavaScript, TypeScript, Rust, Go, Java or C# file",
            ));
        }
    }
    let mut walker = WalkBuilder::new(folder.join(&paths[0]));
    paths[1..].iter().for_each(|path| _ = walker.add(folder.join(path)));
    walker.require_git(false).filter_entry(|entry| {
        entry.depth() == 0 || !functions::is_foreign(&entry.file_name().to_string_lossy())
    });
    Ok(walker)
}

fn visit(folder: &Path, entry: &DirEntry, options: &RankOptions) -> Option<(String, Measured)> {
    let path = shown(folder, entry.path());
    let is_named = entry.depth() == 0;
    let is_file = if is_named { entry.path().is_file() } else { entry.file_type()?.is_file() };
    let is_left_out = options.production_only && role(&path) != Role::Source;
    if !is_file || !functions::is_measurable(&path) || is_left_out {
        return None;
    }
    let measured = match read(entry.path()) {
        Ok(text) if !is_named && is_generated(&path, &text) => return None,
        Ok(text) => functions::outline(&path, &text).ok_or_else(|| TOO_TANGLED.to_owned()),
        Err(why) => Err(why),
    };
    Some((path, measured))
}

fn read(file: &Path) -> std::result::Result<String, String> {
    if file.metadata().is_ok_and(|found| found.len() > MOST_SOURCE_BYTES) {
        return Err(TOO_LARGE.to_owned());
    }
    let bytes = std::fs::read(file).map_err(|error| error.to_string())?;
    decode(&bytes).ok_or_else(|| "it is not text".to_owned())
}

/// From `folder`, where the file is within it.
fn shown(folder: &Path, file: &Path) -> String {
    let parts = file.strip_prefix(folder).unwrap_or(file).components();
    let path: PathBuf = parts.filter(|part| *part != Component::CurDir).collect();
    path_text::of(&path)
}
