//! Measures the functions and lines that a change touches.

mod outcome;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use truegreen_core::facts::{CodeChange, FileFacts, Role};
use truegreen_core::paths::name;
use truegreen_core::touched::{
    ChangedFunction, ChangedLine, Function, Outline, Touched, TouchedFile, UnreadFile,
};
use truegreen_core::{Change, decode};
use truegreen_syntax::functions::{self, Placed};
use truegreen_syntax::{is_generated, role};
use truegreen_system::Mode;

pub(crate) use outcome::complete_touched;

use crate::complexity::{TOO_LARGE, TOO_TANGLED};
use crate::survey::{MOST_SOURCE_BYTES, Side};

/// A file that is too large to measure may still show that it is binary or generated.
const MOST_PEEKED_BYTES: u64 = 16 * MOST_SOURCE_BYTES;
const HEAD_BYTES: usize = 4096;
/// Code in these helps to build or run the product, and tests seldom load it.
const SCRIPT_FOLDERS: [&str; 7] =
    ["scripts", "script", "hack", "ci", "migrations", "alembic", ".storybook"];
const SCRIPT_NAMES: [&str; 9] = [
    "build.rs",
    "manage.py",
    "wsgi.py",
    "asgi.py",
    "fabfile.py",
    "hatch_build.py",
    "gulpfile.js",
    "Gruntfile.js",
    "magefile.go",
];
const SCRIPT_MARKS: [&str; 3] = [".d.", ".stories.", ".config."];

pub(super) fn read(
    change: &Change,
    (before, after): (&Side<'_>, &Side<'_>),
    changed_lines: &BTreeMap<String, Vec<u32>>,
    code: &CodeChange,
) -> Touched {
    let (old_facts, new_facts) = (by_path(code.before()), by_path(code.after()));
    let (mut olds, mut news, mut unread) = (Vec::new(), Vec::new(), Vec::new());
    for file in &change.files {
        let was = file.before().and_then(|path| Source::load(path, before, &old_facts));
        let is = file.after().and_then(|path| Source::load(path, after, &new_facts));
        // A comment that the change adds cannot exempt a file.
        let is_exempt = |side: &Option<Result<Source<'_>, _>>| {
            side.iter().flatten().all(|source| is_generated(source.path, &source.text))
        };
        match (is, file.after()) {
            (Some(Err(why)), Some(path)) if functions::is_measurable(path) => {
                let was_unread = matches!(was, Some(Err(_)));
                unread.push(UnreadFile { path: path.to_owned(), why, was_unread });
            }
            (is, _) if is_exempt(&is) && is_exempt(&was) => continue,
            (is, _) => news.extend(is.and_then(Result::ok)),
        }
        olds.extend(was.and_then(Result::ok).map(|was| (file.after().unwrap_or(was.path), was)));
    }

    let (base_paths, old_functions): (Vec<&str>, Vec<Placed<'_>>) = olds
        .iter()
        .flat_map(|(now, was)| was.functions().map(|function| (was.path, (*now, function))))
        .unzip();
    let new_functions = news.iter().flat_map(|is| is.functions().map(|found| (is.path, found)));
    let new_functions: Vec<Placed<'_>> = new_functions.collect();
    let mut ancestors = functions::ancestors(&old_functions, &new_functions)
        .into_iter()
        .map(|index| index.map(|index| (base_paths[index], old_functions[index].1)));
    let files = news.iter().map(|source| {
        let lineage = source.functions().zip(&mut ancestors);
        source.touched(changed_lines.get(source.path).map_or(&[], Vec::as_slice), lineage)
    });
    Touched { files: files.collect(), unread, idle_checks: Vec::new() }
}

fn by_path<'a>(files: impl Iterator<Item = &'a FileFacts>) -> BTreeMap<&'a str, &'a FileFacts> {
    files.map(|facts| (facts.path.as_str(), facts)).collect()
}

/// One side of a file of production code.
struct Source<'a> {
    path: &'a str,
    text: Cow<'a, str>,
    /// `None` in a language that is not parsed.
    outline: Option<Cow<'a, Outline>>,
}

impl<'a> Source<'a> {
    /// `None` for what is not production code. What the audit has parsed is not parsed again.
    fn load(
        path: &'a str,
        side: &Side<'_>,
        parsed: &BTreeMap<&str, &'a FileFacts>,
    ) -> Option<Result<Self, &'static str>> {
        if role(path) != Role::Source || matches!(side.mode(path)?, Mode::Symlink | Mode::Submodule)
        {
            return None;
        }
        if let Some(facts) = parsed.get(path).filter(|facts| facts.role == Role::Source) {
            let (text, outline) = (Cow::from(&facts.text), Some(Cow::Borrowed(&facts.outline)));
            return Some(Ok(Self { path, text, outline }));
        }
        let Some(bytes) = side.bytes(path, MOST_PEEKED_BYTES).ok()? else {
            return Some(Err(TOO_LARGE));
        };
        let refused = |why, text: &str| (!is_generated(path, text)).then_some(Err(why));
        if bytes.len() as u64 > MOST_SOURCE_BYTES {
            return refused(TOO_LARGE, &decode(&bytes[..HEAD_BYTES])?);
        }
        let text = decode(&bytes)?;
        match functions::outline(path, &text) {
            None if functions::is_measurable(path) => refused(TOO_TANGLED, &text),
            outline => Some(Ok(Self { path, text: text.into(), outline: outline.map(Cow::Owned) })),
        }
    }

    fn functions(&self) -> impl Iterator<Item = &Function> {
        let all = self.outline.iter().flat_map(|outline| &outline.functions);
        all.filter(|function| !function.is_inline_test)
    }

    /// `lineage` has each function with the one that it was, and that one's file.
    fn touched<'f>(
        &self,
        changed: &[u32],
        lineage: impl Iterator<Item = (&'f Function, Option<(&'f str, &'f Function)>)>,
    ) -> TouchedFile {
        let (mut functions, mut old_code) = (Vec::new(), Vec::new());
        for (now, before) in lineage {
            if before.is_some_and(|(_, before)| before.shape == now.shape) {
                old_code.extend_from_slice(&now.code_lines);
            } else {
                let before = before.map(|(path, before)| (path.to_owned(), before.clone()));
                functions.push(ChangedFunction { now: now.clone(), before });
            }
        }
        old_code.sort_unstable();

        let texts: Vec<&str> = self.text.lines().map(str::trim).collect();
        let outline = self.outline.as_deref();
        let within = |ranges: fn(&Outline) -> &[RangeInclusive<u32>], number: &u32| {
            outline
                .is_some_and(|outline| ranges(outline).iter().any(|range| range.contains(number)))
        };
        let production = changed.iter().filter(|number| !within(|o| &o.inline_tests, number));
        let lines = production.clone().filter_map(|&number| {
            let text = *texts.get(number as usize - 1)?;
            Some(ChangedLine {
                number,
                text: text.to_owned(),
                starts_statement: match outline {
                    Some(outline) => outline.statements.binary_search(&number).is_ok(),
                    None => looks_like_code(text),
                },
                is_old_code: old_code.binary_search(&number).is_ok(),
            })
        });
        TouchedFile {
            path: self.path.to_owned(),
            line_count: texts.len() as u32,
            lines: lines.collect(),
            functions,
            is_parsed: outline.is_some(),
            misread_at: production.copied().find(|number| within(|o| &o.misread, number)),
            is_script: is_script(self.path),
            is_omitted: false,
        }
    }
}

/// A guess at a statement, for a language that is not parsed.
fn looks_like_code(line: &str) -> bool {
    let first_word = line.split(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
    line.contains(char::is_alphanumeric)
        && !["//", "/*", "*", "#", "--", "%", ";"].iter().any(|mark| line.starts_with(mark))
        && !["end", "else", "import", "package", "use", "using"].contains(&first_word)
}

fn is_script(path: &str) -> bool {
    let mut folders = path.split('/').rev().skip(1);
    folders.any(|folder| SCRIPT_FOLDERS.contains(&folder)) && !path.split('/').any(|f| f == "src")
        || SCRIPT_NAMES.contains(&name(path))
        || SCRIPT_MARKS.iter().any(|mark| name(path).contains(mark))
}
